/* placing.h - how the hidden file of a local pst_output becomes its target, or the end of it.
 *
 * What takes more than one step is undone if a step fails, and by a watchdog if the process is killed. While rows are
 * appended, their hidden file is the target's journal. So if the watchdog is killed too, the next writer of the target
 * can tell those rows from any other program's, and cuts them off.
 */
#pragma once

#include "connect/flat_file/output.h"

/* On success no hidden file is left. */
PST_MUST_USE pst_status pst_place_rows(pst_output *output, const pst_last_step *last, pst_error *error);
/* Takes back an append to the target that a killed run did not finish. */
PST_MUST_USE pst_status pst_mend_target(const char *path, pst_arena *arena, pst_error *error);
