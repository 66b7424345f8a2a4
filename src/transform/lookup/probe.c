#include "transform/lookup/probe.h"

pst_record_id *pst_choose_matches(pst_finder finder, pst_match_policy policy, pst_evaluation *evaluation,
                                  const pst_vector *operands, pst_selection *rows, pst_arena *arena)
{
    pst_matches *matches = finder.methods->search(finder.self, evaluation, operands, rows, arena);
    pst_record_id *ids = PST_TAKE_ARRAY(arena, pst_record_id, rows->count);
    pst_row *answered = PST_TAKE_ARRAY(arena, pst_row, rows->count);
    pst_record_id (*take)(const void *, pst_matches *) =
        policy == PST_TAKE_LAST ? finder.methods->take_last : finder.methods->take_first;
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        ids[count] = take(finder.self, &matches[i]);
        if (policy == PST_TAKE_ONLY && take(finder.self, &matches[i])) {
            *PST_APPEND(evaluation->memory, *evaluation->errors) = (pst_row_error){
                .row = rows->rows[i],
                .message = "the lookup found several matches, and its policy is Report Error",
            };
            continue;
        }
        answered[count++] = rows->rows[i];
    }
    if (count < rows->count)
        *rows = (pst_selection){answered, count};
    return ids;
}

const pst_vector *pst_probe_operands(const pst_probe *probe, pst_frame *frame)
{
    pst_vector *operands = PST_TAKE_ARRAY(frame->memory, pst_vector, probe->operand_columns.count);
    for (size_t i = 0; i < probe->operand_columns.count; i++)
        operands[i] = frame->batch.columns[probe->operand_columns.items[i]];
    return operands;
}

static void put_outputs(const pst_probe *probe, pst_frame *frame, const pst_record_id *ids, pst_selection rows)
{
    pst_batch *batch = &frame->batch;
    const pst_vector *outputs =
        probe->finder.methods->read(probe->finder.self, ids, rows, batch->row_count, frame->memory);
    memcpy(batch->columns + probe->first_output_column, outputs, probe->output_count * sizeof *outputs);

    pst_row *missed = PST_TAKE_ARRAY(frame->memory, pst_row, rows.count);
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        missed[count] = rows.rows[i];
        count += ids[i] == 0;
    }
    batch->edges[probe->missed_edge].rows = (pst_selection){missed, count};
}

static void take_one(void *self, pst_frame *frame)
{
    const pst_probe *probe = self;
    pst_evaluation evaluation = pst_frame_evaluation(frame, probe->input.edge);
    pst_edge edge = frame->batch.edges[probe->input.edge];
    const pst_record_id *ids = pst_choose_matches(probe->finder, probe->policy, &evaluation,
                                                  pst_probe_operands(probe, frame), &edge.rows, frame->memory);
    put_outputs(probe, frame, ids, edge.rows);
    frame->batch.edges[probe->output.edge] = edge;
}

static bool emit_matches(const pst_probe *probe, pst_frame *frame, pst_selection parents, const pst_record_id *ids,
                         size_t *marks_passed, bool is_last)
{
    pst_frame *child = pst_frame_new_child(frame, probe->input.edge, probe->output.stream, parents.rows, parents.count);
    pst_frame_pass_marks(child, probe->input.edge, marks_passed, is_last);
    pst_carry_columns(&probe->passed, frame, parents.rows, child);
    put_outputs(probe, child, ids, child->batch.edges[0].rows);
    return pst_frame_emit(child, is_last);
}

typedef struct {
    pst_selection rows;
    pst_matches *matches;
} search;

static void search_all(void *self, pst_frame *frame)
{
    const pst_probe *probe = self;
    pst_evaluation evaluation = pst_frame_evaluation(frame, probe->input.edge);
    search *found = PST_NEW(frame->memory, search);
    found->rows = frame->batch.edges[probe->input.edge].rows;
    found->matches = probe->finder.methods->search(probe->finder.self, &evaluation, pst_probe_operands(probe, frame),
                                                   &found->rows, frame->memory);
    *frame->kept = found;
}

static void take_all(void *self, pst_frame *frame)
{
    const pst_probe *probe = self;
    size_t capacity = frame->morsel->batch_rows;
    const search *found = *frame->kept;
    pst_selection rows = found->rows;
    pst_matches *matches = found->matches;
    pst_row *parents = PST_TAKE_ARRAY(frame->memory, pst_row, capacity);
    pst_record_id *ids = PST_TAKE_ARRAY(frame->memory, pst_record_id, capacity);
    size_t marks_passed = 0;
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        /* A row without a match still comes out once. */
        pst_record_id id = probe->finder.methods->take_first(probe->finder.self, &matches[i]);
        do {
            if (count == capacity) {
                if (!emit_matches(probe, frame, (pst_selection){parents, count}, ids, &marks_passed, false))
                    return;
                count = 0;
            }
            parents[count] = rows.rows[i];
            ids[count++] = id;
            id = probe->finder.methods->take_first(probe->finder.self, &matches[i]);
        } while (id);
    }
    emit_matches(probe, frame, (pst_selection){parents, count}, ids, &marks_passed, true);
}

static const pst_operator taking_one = {.run = take_one, .spread = pst_spread_anywhere};
static const pst_operator taking_all = {.run = search_all, .emit = take_all, .spread = pst_spread_anywhere};

void pst_add_probe(pst_binder *binder, pst_node *node, pst_probe *probe)
{
    bool takes_all = probe->policy == PST_TAKE_ALL;
    pst_add_step(binder, node, probe->input.stream, takes_all ? &taking_all : &taking_one, probe);
    if (takes_all)
        pst_stream_feed(binder->plan, probe->input.stream, probe->output.stream);
}

static void keep_strings(pst_vector values, pst_selection rows, pst_arena *memory)
{
    PST_EACH_ROW (row, rows) {
        if (!values.nulls[row])
            values.strings[row].bytes = pst_arena_copy(memory, values.strings[row].bytes, values.strings[row].length);
    }
}

void pst_call_lookup(void *self, pst_evaluation *evaluation, const pst_vector *arguments, pst_selection rows,
                     pst_vector result)
{
    const pst_lookup_call *call = self;
    pst_arena *scratch = evaluation->scratch;
    pst_arena_mark mark = pst_arena_position(scratch);
    pst_evaluation of_arguments = *evaluation;
    of_arguments.columns = arguments;
    pst_vector *operands = PST_TAKE_ARRAY(scratch, pst_vector, call->operands.count);
    for (size_t i = 0; i < call->operands.count; i++) {
        pst_call_operand operand = call->operands.items[i];
        operands[i] = arguments[operand.argument];
        if (!operand.conversion)
            continue;
        operands[i] = pst_vector_new(scratch, pst_expr_type(operand.conversion).kind, evaluation->row_count);
        pst_expr_evaluate_into(operand.conversion, &of_arguments, &rows, operands[i]);
    }

    const pst_record_id *ids = pst_choose_matches(call->finder, call->policy, evaluation, operands, &rows, scratch);
    const pst_vector *outputs =
        call->finder.methods->read(call->finder.self, ids, rows, evaluation->row_count, scratch);
    pst_vector_copy(result, outputs[0], call->returned_kind, rows);
    bool (*reads_into_arena)(const void *) = call->finder.methods->reads_into_arena;
    if (pst_kind_has_bytes(call->returned_kind) && reads_into_arena && reads_into_arena(call->finder.self))
        keep_strings(result, rows, evaluation->memory);
    pst_arena_rewind(scratch, mark);
}
