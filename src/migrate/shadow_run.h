/* shadow_run.h - a run beside the real one, whose writes all go to a folder.
 *
 * Order: set up, check in place of pst_launch_check, start, and then admit and run as usual.
 */
#pragma once

#include "workflow/launch.h"

/* Changes the options, with what they borrow in the arena. Makes nothing yet. */
PST_MUST_USE pst_status pst_shadow_set_up(const char *folder, pst_options *options, pst_arena *arena, pst_error *error);
/* Also adds a finding for each thing that cannot be isolated, for which it reads the databases' catalogues. Adds to
 * remarks, in the launch's arena, where the shadow will differ from a real run. */
PST_MUST_USE pst_status pst_shadow_check(pst_launch *launch, pst_findings *findings, pst_text_list *remarks,
                                         pst_error *error);
/* Makes the folder, and seeds its state. */
PST_MUST_USE pst_status pst_shadow_start(const pst_options *options, pst_arena *arena, pst_error *error);
