/* scratch.h - the jobs that fill the scratch database, in this process: files, so that SQL can search them, and
 * samples.
 *
 * That database has no name on disk and ends with the process, so the real values in it cannot be left behind.
 */
#pragma once

#include "testdata/job/job.h"

/* Gives each table of a file its sql_name. It does nothing for a plan without files. */
PST_MUST_USE pst_status pst_stage_files(pst_test_plan *plan, pst_error *error);

typedef struct {
    const pst_test_table *table;
    pst_text_list columns;
    pst_text_rows rows; /* each value is a literal of SQL */
} pst_samples;

typedef PST_LIST(pst_samples) pst_sample_list;

PST_MUST_USE pst_status pst_take_samples(pst_test_plan *plan, pst_sample_list *samples, pst_error *error);
