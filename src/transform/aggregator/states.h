/* states.h - what an Aggregator keeps for each group, and the steps from rows to that state and from there to results.
 *
 * A group's state is those of its aggregates, then its last row, then its history. Groups leave as a stream of their
 * own, whose rows point at their states.
 */
#pragma once

#include "engine/rows/keys.h"
#include "expr/aggregate.h"
#include "transform/binder.h"

typedef struct {
    const pst_aggregate_call *call;
    const char *port; /* in whose expression it stands */
    size_t column;    /* of its result, in the output stream */
    size_t offset;    /* of its state */
} pst_aggregate;

/* Borrowed by the steps. It may grow until pst_lay_out_states. */
typedef struct {
    size_t input_edge;
    bool has_sorted_input;
    bool gives_inserts; /* whatever the session treats its rows as */
    bool takes_inserts; /* whatever its rows are flagged as */
    pst_key_layout key;
    pst_row_layout first_row; /* the group-by ports */
    pst_row_layout last_row;  /* other ports that are read outside an aggregate */
    PST_LIST(pst_aggregate) aggregates;
    struct pst_history *history; /* NULL unless the aggregation is incremental */
    size_t state_column;         /* of the output stream: the address of each row's state */
    size_t result_edge;          /* of the output stream: the groups whose aggregates all have a result */

    size_t last_row_offset;
    size_t history_offset;
    size_t state_size;
} pst_grouping_spec;

typedef struct {
    char *bytes;
    uint32_t length;
    uint32_t capacity;
} pst_last_row;

typedef struct {
    int64_t row_count; /* of all runs, less the deletes */
    bool is_old;
    bool is_touched;
} pst_group_history;

void pst_lay_out_states(pst_grouping_spec *spec);

static inline pst_last_row *pst_last_row_of(const pst_grouping_spec *spec, char *state)
{
    return (pst_last_row *)(state + spec->last_row_offset);
}

static inline pst_group_history *pst_history_of(const pst_grouping_spec *spec, char *state)
{
    return (pst_group_history *)(state + spec->history_offset);
}

static inline bool pst_group_is_removed(const pst_group_history *history)
{
    return history->is_old && history->is_touched && history->row_count == 0;
}

/* A batch with its arguments evaluated. The first two arrays go by position in rows. */
typedef struct {
    pst_selection rows;
    const pst_string *keys;
    const pst_string *last_rows; /* NULL when none is kept */
    pst_aggregate_input *inputs; /* for each aggregate */
    void **states;               /* by row; the caller fills it */
} pst_arrival;

/* Whether batches must be evaluated in row order. */
bool pst_has_ordered_argument(const pst_grouping_spec *spec);
/* The rows that an arrival would have. The others get their errors. */
pst_selection pst_rows_with_arguments(const pst_grouping_spec *spec, pst_frame *frame);
pst_arrival pst_prepare_arrival(const pst_grouping_spec *spec, pst_frame *frame);
/* Adds the rows at those positions to their states. What the states keep goes into memory. */
void pst_update_states(const pst_grouping_spec *spec, pst_frame *frame, const pst_arrival *batch,
                       pst_selection positions, pst_arena *memory);
void pst_keep_last_row(pst_last_row *kept, pst_string row, pst_arena *memory);
/* A state that owes nothing to the memory of the original. */
char *pst_copy_state(const pst_grouping_spec *spec, const char *state, pst_arena *memory);

/* The step that makes the results. It must come before any other that reads the output stream's columns. */
void pst_add_results(pst_binder *binder, pst_node *node, const pst_grouping_spec *spec, pst_stream *output);
