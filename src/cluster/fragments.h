/* fragments.h - which steps of each pipeline run in a cluster's tasks, and what passes to the driver.
 *
 * A transformation runs in the tasks if all its steps can and all that feed it do. The rest run in the driver, as one
 * task with every row in order. The result depends only on the plan, so the driver and each task work it out alike.
 * It lives in the blueprint's arena.
 */
#pragma once

#include "engine/exchange/tape.h"
#include "session/plan/blueprint.h"

typedef enum {
    PST_SPLIT,    /* each task reads a part of the files or the table; what turns out not to split is relayed */
    PST_RELAYED,  /* the driver reads the source, and each task takes some of its batches */
    PST_SHUFFLED, /* each task has a range of the keys of an Aggregator, a Rank or a Sorter */
} pst_fragment_input;

/* A step as the plan has it. */
typedef struct {
    pst_stream *stream;
    size_t position;
    pst_step step;
    const pst_spread *spread;
    const pst_node *node;
} pst_placed_step;

typedef struct {
    const pst_node *node;
    bool is_in_tasks;
    const char *obstacle; /* NULL where it is in the driver only because of another */
} pst_placement;

typedef struct pst_fragment pst_fragment;
struct pst_fragment {
    size_t number; /* its pipeline's place in the plan, from 1 */
    pst_pipeline *pipeline;
    bool has_tasks;
    const char *obstacle; /* may say why it has none */
    pst_fragment_input input;
    const pst_fragment *parent; /* the one whose rows are shuffled to it, and the step that takes them */
    pst_placed_step keeper;

    PST_LIST(pst_placement) placements;
    pst_lanes lanes;
    PST_LIST(pst_placed_step) broadcasts; /* the caches and Joiner masters that its tasks build */
    PST_LIST(pst_fragment *) shuffles;
    pst_placed_step counted; /* zeroed unless its tasks draw from a sequence */
};

typedef PST_LIST(pst_fragment) pst_fragments; /* by pipeline */

pst_fragments pst_plan_fragments(const pst_blueprint *blueprint);
/* Whether the tasks do more than read. Relaying rows to them is pointless otherwise. */
bool pst_fragment_has_work(const pst_fragment *fragment);
/* The one lane, without steps, of a relayed source. */
pst_lanes pst_relay_lanes(const pst_fragment *fragment, pst_arena *arena);

/* Lines for people. */
pst_text_list pst_explain_fragments(const pst_fragments *fragments, pst_arena *arena);
