/* spark.h - one Spark application: spark-submit running driver.py, which takes its requests from a socket.
 *
 * Order: start, run any number of stages, stop. The application ends when the socket closes, however this process
 * ends. A zeroed application may be stopped.
 */
#pragma once

#include "base/buffer.h"
#include "base/file.h"

#include <stdatomic.h>
#include <sys/types.h>

/* The first group of fields is the caller's, and is borrowed. */
typedef struct {
    pst_arena *arena;
    const char *master;
    const char *name;
    const char *log_path;              /* takes what Spark prints */
    const atomic_bool *stop_requested; /* may be NULL */

    size_t cores;
    const char *folder; /* private, on this host */
    pid_t process;
    pst_file socket;
} pst_spark;

typedef struct {
    const char *name;
    size_t task_count;
    const char *input_stage; /* whose shuffle it reads; NULL for none */
    size_t first_partition;  /* the one of that shuffle which its first task reads */
    size_t partition_count;  /* of its own shuffle */
} pst_spark_stage;

/* The path of spark-submit: on the PATH, or else under $SPARK_HOME. */
PST_MUST_USE pst_status pst_spark_find(pst_arena *arena, const char **path, pst_error *error);
PST_MUST_USE pst_status pst_spark_start(pst_spark *spark, const pst_buffer *briefing, pst_error *error);
/* Returns when every task has succeeded once. */
PST_MUST_USE pst_status pst_spark_run(pst_spark *spark, pst_spark_stage stage, pst_error *error);
void pst_spark_stop(pst_spark *spark);
