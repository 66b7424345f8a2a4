/* job.h - a plan as mappings, sessions and a workflow.
 *
 * Each table, or each partition of one, has a session: read, keep the subset's rows, mapplets, masks, and write. Tables
 * that share a file on both sides share a session. The job is a folder of the plan's repository.
 */
#pragma once

#include "model/builder.h"
#include "testdata/subset/subset.h"
#include "testdata/target/publication.h"

typedef enum {
    PST_FOR_LOADING,
    PST_FOR_EMITTING, /* it runs without the plan: it makes the tables itself, and holds no value of the data */
    PST_FOR_STAGING,  /* files go to the scratch database as they are */
    PST_FOR_SAMPLES,  /* the masked columns of a few rows go to the scratch database */
} pst_job_purpose;

/* Stands before the name of a target file until the whole plan has succeeded. */
#define PST_HIDING_PREFIX ".penstock."

enum {
    PST_SAMPLE_ROWS = 3
};

typedef struct {
    pst_test_table *table;
    const char *label;
    pst_mapping *mapping;
    pst_session *session;
    size_t partition;
    const char *share;       /* the condition of its partition, or empty */
    const char *target_name; /* of the target's instance */
    pst_settings outputs;    /* the path of each file that it makes, with the path under which it writes that */
} pst_test_load;

typedef struct {
    /* Filled by the caller. */
    pst_test_plan *plan;
    pst_job_purpose purpose;
    const pst_criteria *criteria;
    const pst_publications *publications; /* for loading and emitting */

    pst_builder builder;
    pst_workflow *workflow;
    PST_LIST(pst_test_load *) loads;
} pst_test_job;

PST_MUST_USE pst_status pst_build_test_job(pst_test_job *job, pst_error *error);
/* The name, as SQL, of the scratch database's table for a table's samples. */
const char *pst_sample_table(const pst_test_table *table, pst_arena *arena);

/* partitions.c: a condition for each partition of the table. There is at least one. */
PST_MUST_USE pst_status pst_share_table(pst_test_plan *plan, const pst_test_table *table, pst_text_list *shares,
                                        pst_error *error);
