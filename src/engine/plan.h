/* plan.h - a mapping in the form that the engine runs: streams of steps, and the pipelines that feed them.
 *
 * A pipeline is one source and all the streams that its rows reach without being kept. Pipelines run one after another,
 * each on all threads. A plan lives in its arena, and is run once.
 */
#pragma once

#include "engine/operator.h"
#include "engine/rows/codec.h"

typedef struct pst_pipeline pst_pipeline;
typedef PST_LIST(pst_pipeline *) pst_pipelines;

typedef struct {
    const pst_operator *methods;
    void *self;
    pst_tally *tally; /* who answers for the step's row errors */
} pst_step;

struct pst_stream {
    size_t group; /* the target load order group */
    size_t column_count;
    size_t edge_count;
    PST_LIST(pst_step) steps;
    pst_pipelines feeders; /* the pipelines whose rows arrive here */
    uint64_t rows_delivered;
};

struct pst_pipeline {
    pst_source source;
    pst_tally *tally; /* NULL unless the source is a reader */
    pst_cost *cost;   /* whom its source works for; may be NULL */
    pst_stream *stream;
    pst_row_layout columns; /* those that a reader fills; empty where that is not known */
    pst_pipelines waits_for;
    bool is_row_by_row; /* its steps share state, so each row must pass all of them before the next starts */
    bool is_pre_built;  /* its source may be hastened, and has not been */
    bool has_run;
    size_t visit; /* marks it during a search */
};

struct pst_plan {
    pst_arena *arena;
    PST_LIST(pst_stream *) streams;
    pst_pipelines pipelines;
    size_t most_hastened; /* at a time */
    size_t turn_count;
    size_t visit_count;
    const struct pst_pipeline_runner *runner; /* NULL: pipelines run in this process */
};

pst_stream *pst_plan_add_stream(pst_plan *plan, size_t group);
/* The new pipeline feeds the stream. */
pst_pipeline *pst_plan_add_pipeline(pst_plan *plan, pst_stream *stream, pst_source source, pst_tally *tally);
void pst_stream_add_step(pst_plan *plan, pst_stream *stream, pst_step step);
size_t pst_stream_add_column(pst_stream *stream);
/* Returns the first of them. */
size_t pst_stream_add_columns(pst_stream *stream, size_t count);
size_t pst_stream_add_edge(pst_stream *stream);
/* Records that a step of from emits into to. */
void pst_stream_feed(pst_plan *plan, const pst_stream *from, pst_stream *to);
bool pst_streams_share_feeder(const pst_stream *left, const pst_stream *right);
void pst_stream_require_row_by_row(const pst_stream *stream);

/* False when one of earlier is, or already waits for, one of later. */
bool pst_plan_can_order(pst_plan *plan, const pst_pipelines *earlier, const pst_pipelines *later);
void pst_plan_order(pst_plan *plan, const pst_pipelines *earlier, const pst_pipelines *later);
