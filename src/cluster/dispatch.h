/* dispatch.h - the driver's side of one session: it has the tasks run each fragment, and plays their tapes.
 *
 * Until a tape is played nothing has been counted or delivered. So a fragment can still run in the driver instead, and
 * does where its input turns out not to suit the tasks. The session log says when.
 */
#pragma once

#include "cluster/spark.h"
#include "cluster/stage.h"
#include "engine/execute.h"

/* What the tasks of one fragment have shuffled to those of another. */
typedef struct {
    const char *stage; /* NULL unless they have, and the rows that they came from were all played */
    size_t first_partition;
    size_t range_count;
    uint64_t *checksums; /* by range */
} pst_shuffled_rows;

typedef struct {
    pst_blueprint *blueprint;
    pst_fragments fragments;
    pst_shuffled_rows *shuffled; /* by fragment */
    const char *folder;
    pst_spark spark;
    pst_pipeline_runner runner;
} pst_dispatcher;

/* The run of a pst_pipeline_runner. */
pst_end pst_dispatch_pipeline(void *dispatcher, pst_pipeline *pipeline, pst_error *error);

/* The session log's name for what is said of the cluster. */
#define PST_SPARK_THREAD "SPARK"
