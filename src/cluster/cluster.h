/* cluster.h - runs sessions on Apache Spark.
 *
 * The session's own process is the driver. Its tasks are this program again, which build the same plan, run the steps
 * of one fragment on some of its rows, and leave a tape in a folder that all hosts share. The driver plays the tapes in
 * order. Only it counts errors, writes targets and stores state, so a task may run any number of times.
 */
#pragma once

#include "base/packing.h"
#include "session/job.h"

/* All that a task needs to load the model. It borrows what it points to. */
typedef struct {
    const char *master;
    pst_text_list files;       /* exports and jobs */
    const char *only_workflow; /* NULL when all of the files were loaded */
    const char *job_name;      /* these two stand in for files where the model was made in memory */
    const char *job_text;
    uint64_t stamp; /* of the files and the service file, when they were read */
    pst_delegate delegate;
} pst_cluster;

/* Fails when spark-submit is nowhere to be found. */
PST_MUST_USE pst_status pst_cluster_check(pst_error *error);
/* Sends the sessions that run with these options to the cluster, which must last as long as they do. */
void pst_cluster_attach(pst_cluster *cluster, pst_options *options);
/* The same as the session log shows, a line for each entry. */
pst_text_list pst_cluster_explain(const struct pst_blueprint *blueprint);

/* Runs one task of a stage, with the standard input and output that the Spark driver gives it. */
PST_MUST_USE pst_status pst_cluster_run_task(const char *stage, size_t index, pst_error *error);
