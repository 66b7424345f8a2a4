/* source.h - where the batches of a pipeline come from: a reader, or an operator that has kept rows.
 *
 * Workers claim morsels one after another, each a piece of the input, and then read them at the same time. A morsel
 * gives any number of batches, ideally one. Work that needs input order, such as joining a line that two pieces
 * share, goes between pst_turn_enter and pst_turn_leave. The morsel's memory is released when read returns.
 */
#pragma once

#include "base/buffer.h"
#include "engine/batch.h"
#include "engine/run.h"

typedef struct pst_plan pst_plan;

/* A gate that the morsels of a pipeline pass in sequence order. */
typedef struct {
    size_t index;
} pst_turn;

typedef struct {
    uint64_t sequence; /* from 0 in each pipeline */
    size_t batch_rows; /* the most rows that a batch may have; aim a little below, so that one batch is enough */
    pst_arena *memory;
    void *claimed; /* the source's own, from claim to read */
} pst_morsel;

typedef PST_LIST(pst_string) pst_parts;

/* For a source of which each task of a cluster can read a part. Parts and findings are packed bytes. */
typedef struct {
    const char *manner; /* such as "key range" */
    /* Follows open, and leaves the source as it was. It aims at count parts or more, in order. False when this input
     * must be read whole. */
    bool (*split)(void *self, size_t count, pst_arena *arena, pst_parts *parts);
    /* In a task, in the place of open. */
    pst_status (*open_part)(void *self, pst_string part, pst_run *run, pst_error *error);
    /* Optional. Where it keeps the URL of its database, which a task is otherwise not told. */
    const char **(*address)(void *self);
    /* Optional. What finish will report, from a task to the driver. */
    void (*pack_findings)(void *self, pst_buffer *findings);
    void (*merge_findings)(void *self, pst_string findings);
} pst_splitter;

typedef struct {
    /* Optional. Called when the load order group starts, before any target is opened: fail here on a missing file. */
    pst_status (*open)(void *self, pst_run *run, pst_error *error);
    /* Optional. Called when every source of the group is open, and still before any target is. */
    pst_status (*check)(void *self, pst_run *run, pst_error *error);
    /* Optional. For a pre-built cache, the slow part of start, on a thread beside those of other sources. It leaves
     * its messages and its failure to start. */
    void (*hasten)(void *self, const pst_run *run);
    /* Optional. Called just before the first claim, when the pipelines that this one waits for have ended. */
    pst_status (*start)(void *self, pst_run *run, pst_error *error);
    /* Called under a lock, in sequence order, so it must be quick. False when there is nothing left. */
    bool (*claim)(void *self, pst_morsel *morsel);
    /* Makes the morsel's batches and gives each to pst_morsel_emit. */
    pst_status (*read)(void *self, pst_morsel *morsel, pst_error *error);
    /* Optional. Called after the last morsel of a pipeline that ran to its end: the place for warnings. */
    void (*finish)(void *self, pst_run *run);
    /* Optional. Called when the group ends, however it ends, and also when open was never reached. */
    void (*close)(void *self);
    /* Optional. Called last, when the targets of a group that has succeeded have committed. */
    pst_status (*conclude)(void *self, pst_run *run, pst_error *error);
    const pst_splitter *splitter; /* may be NULL */
} pst_source_methods;

typedef struct {
    const pst_source_methods *methods;
    void *self;
} pst_source;

pst_turn pst_plan_add_turn(pst_plan *plan);
/* Waits until every earlier morsel has left the turn or has ended. False when the pipeline stopped before this
 * morsel: drop the work, and return PST_OK. A morsel need not take a turn, nor leave one that it took. */
PST_MUST_USE bool pst_turn_enter(pst_morsel *morsel, pst_turn turn);
void pst_turn_leave(pst_morsel *morsel, pst_turn turn);

/* A batch of the pipeline's first stream with every row selected. Column PST_ORIGIN_COLUMN has room and must be
 * filled; the source makes the other columns. Memory taken from the morsel after this call is released by emit. */
pst_batch *pst_morsel_new_batch(pst_morsel *morsel, size_t row_count);
/* Carries the batch through the pipeline. Rows in batch->errors are skipped, counted and logged. is_last lets the
 * next morsel follow closely. False when the pipeline has stopped: return PST_OK. */
bool pst_morsel_emit(pst_morsel *morsel, pst_batch *batch, bool is_last);
