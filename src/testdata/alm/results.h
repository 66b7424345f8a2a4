/* results.h - which of a plan's files go to which ALM project: those of each source that has an alm section. */
#pragma once

#include "testdata/test_plan.h"

/* After the targets are matched. It reaches no server, and needs the sections' variables only for a run. */
PST_MUST_USE pst_status pst_check_attachments(const pst_test_plan *plan, bool is_for_run, pst_error *error);
/* After the files are published. */
PST_MUST_USE pst_status pst_attach_results(const pst_test_plan *plan, pst_error *error);
