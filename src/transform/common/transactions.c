#include "transform/common/transactions.h"

typedef PST_LIST(pst_mark) mark_list;

static void put_marks(pst_edge *edge, mark_list marks)
{
    edge->marks = marks.items;
    edge->mark_count = marks.count;
}

typedef struct {
    pst_turn turn;
    uint64_t interval;
    uint64_t row_count;
} source_commits;

static void mark_intervals(void *self, pst_frame *frame)
{
    source_commits *step = self;
    pst_edge *edge = &frame->batch.edges[0];
    if (!pst_frame_enter_turn(frame, step->turn))
        return;
    uint64_t rows_before = step->row_count;
    step->row_count += edge->rows.count;
    pst_frame_leave_turn(frame, step->turn);

    mark_list marks = {0};
    for (uint64_t end = step->interval - rows_before % step->interval; end <= edge->rows.count; end += step->interval)
        *PST_APPEND(frame->memory, marks) = (pst_mark){edge->rows.rows[end - 1] + 1, PST_MARK_COMMIT};
    put_marks(edge, marks);
}

static const pst_operator marking_intervals = {.run = mark_intervals};

void pst_start_transactions(pst_binder *binder, pst_node *node, pst_flow *flow)
{
    if (binder->source_commit_interval == 0)
        return;
    source_commits *step = PST_NEW(binder->arena, source_commits);
    *step = (source_commits){.turn = pst_plan_add_turn(binder->plan), .interval = binder->source_commit_interval};
    pst_add_step(binder, node, flow->stream, &marking_intervals, step);
    flow->has_marks = true;
}

/* Transaction n is the one that mark n ends. */
typedef struct {
    size_t input_edge;
    size_t input_column;
    size_t output_column;
    pst_turn turn;
    pst_arena arena;
    PST_LIST(pst_mark_kind) kinds;
    size_t restored_count;
} kept_transactions;

static void number_transactions(void *self, pst_frame *frame)
{
    kept_transactions *step = self;
    pst_edge edge = frame->batch.edges[step->input_edge];
    if (!pst_frame_enter_turn(frame, step->turn))
        return;
    size_t first = step->kinds.count;
    for (size_t i = 0; i < edge.mark_count; i++)
        *PST_APPEND(&step->arena, step->kinds) = edge.marks[i].kind;
    pst_frame_leave_turn(frame, step->turn);

    pst_vector numbers = pst_vector_new(frame->memory, PST_BIGINT, frame->batch.row_count);
    size_t passed = 0;
    PST_EACH_ROW (row, edge.rows) {
        while (passed < edge.mark_count && edge.marks[passed].before <= row)
            passed++;
        pst_vector_set(numbers, PST_BIGINT, row, (pst_value){.integer = (int64_t)(first + passed)});
    }
    frame->batch.columns[step->input_column] = numbers;
}

static void restore_marks(void *self, pst_frame *frame)
{
    kept_transactions *step = self;
    pst_batch *batch = &frame->batch;
    if (!pst_frame_enter_turn(frame, step->turn))
        return;
    const int64_t *numbers = batch->columns[step->output_column].integers;
    mark_list marks = {0};
    for (size_t row = 0; row < batch->row_count + batch->ends_stream; row++) {
        size_t ended_count = row < batch->row_count ? (size_t)numbers[row] : step->kinds.count;
        for (; step->restored_count < ended_count; step->restored_count++)
            *PST_APPEND(frame->memory, marks) = (pst_mark){(pst_row)row, step->kinds.items[step->restored_count]};
    }
    pst_frame_leave_turn(frame, step->turn);
    put_marks(&batch->edges[0], marks);
}

static void forget_transactions(void *self)
{
    pst_arena_free(&((kept_transactions *)self)->arena);
}

static const pst_operator numbering = {.run = number_transactions, .close = forget_transactions};
static const pst_operator restoring_marks = {.run = restore_marks};

static kept_transactions *add_numbering(pst_binder *binder, pst_node *node, pst_flow input)
{
    kept_transactions *step = PST_NEW(binder->arena, kept_transactions);
    step->input_edge = input.edge;
    step->input_column = pst_stream_add_column(input.stream);
    step->turn = pst_plan_add_turn(binder->plan);
    pst_add_step(binder, node, input.stream, &numbering, step);
    return step;
}

size_t pst_number_transactions(pst_binder *binder, pst_node *node, pst_flow input)
{
    return add_numbering(binder, node, input)->input_column;
}

void pst_keep_transactions(pst_binder *binder, pst_node *node, pst_flow input, pst_key_layout *key, pst_row_layout *row,
                           pst_flow *output)
{
    if (!input.has_marks || pst_property_is(node->properties, "Transformation Scope", "All Input")) {
        pst_start_transactions(binder, node, output);
        return;
    }
    kept_transactions *step = add_numbering(binder, node, input);
    step->output_column = pst_layout_carry(binder, row, step->input_column, PST_BIGINT, output->stream);
    *PST_APPEND(binder->arena, key->parts) = (pst_key_part){.column = step->input_column, .kind = PST_BIGINT};
    pst_add_step(binder, node, output->stream, &restoring_marks, step);
    output->has_marks = true;
}

typedef struct {
    size_t input_edge;
    size_t input_column;
    size_t output_column;
} kept_row_types;

static void row_types_to_column(void *self, pst_frame *frame)
{
    const kept_row_types *step = self;
    pst_edge edge = frame->batch.edges[step->input_edge];
    pst_vector types = pst_vector_new(frame->memory, PST_BIGINT, frame->batch.row_count);
    PST_EACH_ROW (row, edge.rows)
        pst_vector_set(types, PST_BIGINT, row, (pst_value){.integer = pst_edge_row_type(&edge, row)});
    frame->batch.columns[step->input_column] = types;
}

static void row_types_from_column(void *self, pst_frame *frame)
{
    const kept_row_types *step = self;
    frame->batch.edges[0].row_types = frame->batch.columns[step->output_column].integers;
}

static const pst_operator keeping_row_types = {.run = row_types_to_column, .spread = pst_spread_anywhere};
static const pst_operator restoring_row_types = {.run = row_types_from_column, .spread = pst_spread_anywhere};

void pst_keep_row_types(pst_binder *binder, pst_node *node, pst_flow input, pst_row_layout *row, pst_flow *output)
{
    if (!input.has_row_types)
        return;
    kept_row_types *step = PST_NEW(binder->arena, kept_row_types);
    step->input_edge = input.edge;
    step->input_column = pst_stream_add_column(input.stream);
    step->output_column = pst_layout_carry(binder, row, step->input_column, PST_BIGINT, output->stream);
    pst_add_step(binder, node, input.stream, &keeping_row_types, step);
    pst_add_step(binder, node, output->stream, &restoring_row_types, step);
    output->has_row_types = true;
}
