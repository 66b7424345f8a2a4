/* execute.h - runs a plan, one target load order group at a time.
 *
 * Order: open and run for each group in turn, then close once, whatever happened.
 */
#pragma once

#include "engine/plan.h"

/* Why a group ended before its input did. After the first two, the rows already read still reach their targets. */
typedef enum {
    PST_END_OF_INPUT,
    PST_END_STOP_REQUEST,
    PST_END_READER_THRESHOLD,
    PST_END_FAILURE, /* ABORT, any other threshold, or a fault that is not a row's */
} pst_end;

/* Takes the place of pst_pipeline_run. */
typedef struct pst_pipeline_runner {
    void *self;
    pst_end (*run)(void *self, pst_pipeline *pipeline, pst_error *error);
} pst_pipeline_runner;

/* Runs one pipeline on the run's threads. It neither finishes streams nor closes the source. */
PST_MUST_USE pst_end pst_pipeline_run(const pst_plan *plan, pst_pipeline *pipeline, pst_run *run, pst_error *error);

/* Opens the group's sources, and only then its steps. */
PST_MUST_USE pst_status pst_plan_open_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error);
/* error describes any end but PST_END_OF_INPUT. */
PST_MUST_USE pst_end pst_plan_run_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error);
/* For a group whose targets have all been published. */
PST_MUST_USE pst_status pst_plan_conclude_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error);
/* In place of open and run, for a group that an earlier attempt loaded and that is only to be concluded. */
PST_MUST_USE pst_status pst_plan_reopen_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error);
void pst_plan_close(pst_plan *plan);
