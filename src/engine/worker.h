/* worker.h - the threads of one running pipeline. Internal to the engine.
 *
 * The last gate is the delivery turn. A morsel keeps it from its first delivery to its end, so its holder knows that
 * every earlier morsel is done, and may change counts and the pipeline's end without a lock.
 */
#pragma once

#include "engine/execute.h"
#include "engine/turns.h"

typedef struct {
    pst_pipeline *pipeline;
    pst_run *run;
    size_t thread_limit;
    size_t batch_rows;
    pst_turns turns;

    pthread_mutex_t claim_lock; /* over the next four */
    uint64_t next_sequence;
    bool is_exhausted;
    pthread_t *helpers;
    size_t helper_count;

    pst_end end;
    pst_error *error;
} pst_crew;

typedef struct {
    pst_morsel morsel; /* first, so that a morsel leads back to its worker */
    pst_crew *crew;
    pst_arena memory;
    pst_arena scratch;
    bool has_failed_to_apply;
    bool has_ended_pipeline;
} pst_worker;

/* False when the morsel has been dropped. */
PST_MUST_USE bool pst_worker_take_delivery(pst_worker *worker);
/* Needs the delivery turn. The first end stands, unless the later one is graver. */
void pst_worker_end_pipeline(pst_worker *worker, pst_end end, const char *message);
