#include "transform/aggregator/states.h"

#include "transform/common/compute.h"

void pst_lay_out_states(pst_grouping_spec *spec)
{
    size_t size = 0;
    PST_EACH (aggregate, spec->aggregates) {
        aggregate->offset = size;
        size += aggregate->call->state_size;
    }
    spec->last_row_offset = size;
    spec->history_offset = size + (spec->last_row.count ? sizeof(pst_last_row) : 0);
    spec->state_size = spec->history_offset + (spec->history ? sizeof(pst_group_history) : 0);
}

bool pst_has_ordered_argument(const pst_grouping_spec *spec)
{
    PST_EACH (aggregate, spec->aggregates) {
        const pst_expr *parts[] = {aggregate->call->argument, aggregate->call->parameter, aggregate->call->filter};
        for (size_t i = 0; i < PST_COUNT_OF(parts); i++) {
            if (parts[i] && pst_expr_is_ordered(parts[i]))
                return true;
        }
    }
    return false;
}

/* Rows that fail leave *rows. Those that the filter refuses only leave this aggregate. */
static pst_aggregate_input evaluate_arguments(const pst_grouping_spec *spec, const pst_aggregate *aggregate,
                                              pst_frame *frame, pst_selection *rows)
{
    const pst_aggregate_call *call = aggregate->call;
    pst_evaluation evaluation = pst_frame_evaluation(frame, spec->input_edge);
    size_t first_error = frame->batch.errors.count;
    pst_selection chosen = call->filter ? pst_expr_select(call->filter, &evaluation, rows) : *rows;
    pst_aggregate_input input = {.rows = chosen, .row_types = spec->takes_inserts ? NULL : evaluation.row_types};
    if (call->argument)
        input.values = pst_expr_evaluate(call->argument, &evaluation, &input.rows);
    if (call->parameter)
        input.parameters = pst_expr_evaluate(call->parameter, &evaluation, &input.rows);
    if (input.rows.count < chosen.count)
        *rows = pst_selection_subtract(frame->memory, *rows, pst_selection_subtract(frame->memory, chosen, input.rows));
    pst_blame_port(&frame->batch.errors, first_error, aggregate->port);
    return input;
}

pst_selection pst_rows_with_arguments(const pst_grouping_spec *spec, pst_frame *frame)
{
    pst_selection rows = frame->batch.edges[spec->input_edge].rows;
    PST_EACH (aggregate, spec->aggregates)
        evaluate_arguments(spec, aggregate, frame, &rows);
    return rows;
}

pst_arrival pst_prepare_arrival(const pst_grouping_spec *spec, pst_frame *frame)
{
    pst_arrival batch = {
        .rows = frame->batch.edges[spec->input_edge].rows,
        .inputs = PST_NEW_ARRAY(frame->memory, pst_aggregate_input, spec->aggregates.count),
        .states = PST_TAKE_ARRAY(frame->memory, void *, frame->batch.row_count),
    };
    for (size_t i = 0; i < spec->aggregates.count; i++) {
        batch.inputs[i] = evaluate_arguments(spec, &spec->aggregates.items[i], frame, &batch.rows);
        batch.inputs[i].states = batch.states;
        batch.inputs[i].state_offset = spec->aggregates.items[i].offset;
    }
    batch.keys = pst_keys_encode(&spec->key, frame->batch.columns, batch.rows, frame->memory);
    if (spec->last_row.count)
        batch.last_rows = pst_rows_pack(&spec->last_row, frame->batch.columns, batch.rows, frame->memory);
    return batch;
}

void pst_keep_last_row(pst_last_row *kept, pst_string row, pst_arena *memory)
{
    if (row.length > kept->capacity) {
        kept->capacity = (uint32_t)(kept->capacity ? 2 * row.length : row.length);
        kept->bytes = pst_arena_take(memory, kept->capacity);
    }
    kept->length = (uint32_t)row.length;
    memcpy(kept->bytes, row.bytes, row.length);
}

static void update_histories(const pst_grouping_spec *spec, const pst_edge *edge, const pst_arrival *batch,
                             pst_selection rows)
{
    PST_EACH_ROW (row, rows) {
        pst_group_history *history = pst_history_of(spec, batch->states[row]);
        pst_row_type type = spec->takes_inserts ? PST_ROW_INSERT : pst_edge_row_type(edge, row);
        history->row_count += type == PST_ROW_DELETE ? -1 : type != PST_ROW_REJECT;
        history->is_touched = true;
    }
}

void pst_update_states(const pst_grouping_spec *spec, pst_frame *frame, const pst_arrival *batch,
                       pst_selection positions, pst_arena *memory)
{
    pst_row *own_rows = PST_TAKE_ARRAY(frame->memory, pst_row, positions.count);
    for (size_t i = 0; i < positions.count; i++)
        own_rows[i] = batch->rows.rows[positions.rows[i]];
    pst_selection own = {own_rows, positions.count};

    for (size_t i = 0; batch->last_rows && i < own.count; i++)
        pst_keep_last_row(pst_last_row_of(spec, batch->states[own_rows[i]]), batch->last_rows[positions.rows[i]],
                          memory);
    for (size_t i = 0; i < spec->aggregates.count; i++) {
        const pst_aggregate_call *call = spec->aggregates.items[i].call;
        pst_aggregate_input input = batch->inputs[i];
        input.rows = call->filter ? pst_selection_intersect(frame->memory, own, input.rows) : own;
        input.memory = memory;
        call->update(call, &input);
    }
    if (spec->history)
        update_histories(spec, &frame->batch.edges[spec->input_edge], batch, own);
}

char *pst_copy_state(const pst_grouping_spec *spec, const char *state, pst_arena *memory)
{
    char *copy = pst_arena_copy(memory, state, spec->state_size);
    PST_EACH (aggregate, spec->aggregates) {
        pst_string outside = pst_aggregate_outside(aggregate->call, copy + aggregate->offset);
        pst_aggregate_point_at(aggregate->call, copy + aggregate->offset,
                               pst_arena_copy(memory, outside.bytes, outside.length));
    }
    if (spec->last_row.count) {
        pst_last_row *kept = pst_last_row_of(spec, copy);
        kept->bytes = pst_arena_copy(memory, kept->bytes, kept->length);
        kept->capacity = kept->length;
    }
    return copy;
}

static char *state_of_row(const pst_grouping_spec *spec, const pst_frame *frame, size_t row)
{
    return ((char **)frame->batch.columns[spec->state_column].values)[row];
}

/* Returns the rows that have a result. */
static pst_selection finish_aggregate(const pst_grouping_spec *spec, const pst_aggregate *aggregate, pst_frame *frame,
                                      pst_selection rows)
{
    const pst_aggregate_call *call = aggregate->call;
    pst_vector results = pst_vector_new(frame->memory, call->result_type.kind, frame->batch.row_count);
    frame->batch.columns[aggregate->column] = results;
    pst_row *finished = PST_TAKE_ARRAY(frame->memory, pst_row, rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, rows) {
        pst_value result = {0};
        const char *fault = call->finish(call, state_of_row(spec, frame, row) + aggregate->offset, &result);
        if (fault) {
            pst_frame_add_error(frame, (pst_row_error){.row = (pst_row)row, .port = aggregate->port, .message = fault});
            continue;
        }
        pst_vector_set(results, call->result_type.kind, row, result);
        finished[count++] = (pst_row)row;
    }
    return (pst_selection){finished, count};
}

static const int64_t *changes_to_target(const pst_grouping_spec *spec, pst_frame *frame)
{
    int64_t *types = PST_TAKE_ARRAY(frame->memory, int64_t, frame->batch.row_count);
    for (size_t row = 0; row < frame->batch.row_count; row++) {
        const pst_group_history *history = pst_history_of(spec, state_of_row(spec, frame, row));
        types[row] = history->is_old ? PST_ROW_UPDATE : PST_ROW_INSERT;
        if (pst_group_is_removed(history))
            types[row] = PST_ROW_DELETE;
    }
    return types;
}

static void make_results(void *self, pst_frame *frame)
{
    const pst_grouping_spec *spec = self;
    pst_batch *batch = &frame->batch;
    pst_edge edge = batch->edges[0];
    if (spec->last_row.count) {
        const char **cursors = PST_TAKE_ARRAY(frame->memory, const char *, edge.rows.count);
        PST_EACH_ROW (row, edge.rows)
            cursors[row] = pst_last_row_of(spec, state_of_row(spec, frame, row))->bytes;
        pst_rows_decode(&spec->last_row, cursors, edge.rows, batch->row_count, batch->columns, frame->memory);
    }
    PST_EACH (aggregate, spec->aggregates)
        edge.rows = finish_aggregate(spec, aggregate, frame, edge.rows);
    if (spec->history)
        edge.row_types = changes_to_target(spec, frame);
    else if (spec->gives_inserts)
        edge.row_types = NULL;
    batch->edges[spec->result_edge] = edge;
}

static const pst_operator finishing = {.run = make_results, .spread = pst_spread_anywhere};

void pst_add_results(pst_binder *binder, pst_node *node, const pst_grouping_spec *spec, pst_stream *output)
{
    pst_add_step(binder, node, output, &finishing, (void *)spec);
}
