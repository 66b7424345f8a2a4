/* run.h - what can be done with a plan: run it, preview it, or write it as a job.
 *
 * Each starts from a plan that was just read, and all that can be refused is refused before a target is touched. What
 * is reported lives in the plan's arena.
 */
#pragma once

#include "cluster/cluster.h"
#include "testdata/scratch.h"
#include "workflow/launch.h"

typedef struct {
    pst_test_plan *plan; /* filled by the caller */
    pst_cluster cluster; /* the caller sets its master, or leaves it zeroed */
    pst_criteria criteria;
    pst_publications publications;
    pst_test_job job;
    pst_launch launch;
    pst_run_result result;
    bool has_started;      /* so a failure is no refusal */
    bool was_resumed;      /* masking in place went on from an earlier run */
    const char *aftermath; /* after a failure, what the targets hold */
} pst_plan_run;

PST_MUST_USE pst_status pst_run_plan(pst_plan_run *run, pst_error *error);
/* Writes nothing. Each table's rows_written becomes the rows that it would get. Without a secret there are no samples.
 */
PST_MUST_USE pst_status pst_preview_plan(pst_plan_run *run, pst_sample_list *samples, pst_error *error);
/* The text of a YAML job, which names its connections and holds neither their URLs nor the secret. */
PST_MUST_USE pst_status pst_emit_plan(pst_plan_run *run, const char **text, pst_error *error);

/* The settings that matter to the table, with their values as they may be shown. */
typedef PST_LIST(pst_plan_value) pst_plan_values;
pst_plan_values pst_effective_settings(const pst_test_plan *plan, const pst_test_table *table);
/* The table or the file that it goes to, or NULL. */
const char *pst_destination_of(const pst_test_plan *plan, const pst_test_table *table);

/* The steps that those three share. */
PST_MUST_USE pst_status pst_plan_resolve(pst_plan_run *run, pst_job_purpose purpose, pst_error *error);
PST_MUST_USE pst_status pst_plan_choose(pst_plan_run *run, bool stages_files, pst_error *error);
/* Builds the job, and checks it as penstock check does. */
PST_MUST_USE pst_status pst_plan_compile(pst_plan_run *run, pst_error *error);
/* The job that was built, as YAML. */
PST_MUST_USE pst_status pst_write_plan_job(pst_plan_run *run, const char **text, pst_error *error);
