#include "transform/common/compute.h"

#include "transform/common/scope.h"

typedef enum {
    EVALUATE,
    FILL_WITH_NULL,
    REPLACE_NULL,
} assignment_action;

typedef struct {
    assignment_action action;
    const char *port;
    pst_kind kind;
    size_t column;
    const pst_expr *expr;
    const pst_expr *on_error; /* EVALUATE */
    size_t from_column;       /* REPLACE_NULL */
    size_t only_edge;         /* REPLACE_NULL */
} assignment;

struct pst_compute {
    pst_binder *binder;
    pst_node *node;
    pst_flow input;
    size_t output_edge;
    PST_LIST(assignment) assignments;
    /* The turn covers the assignments from the first ordered one to the last. Both are NULL when none is. */
    const assignment *first_ordered;
    const assignment *last_ordered;
    pst_turn turn;
};

void pst_blame_port(pst_row_errors *errors, size_t first_error, const char *port)
{
    for (size_t i = first_error; i < errors->count; i++)
        errors->items[i].port = port;
}

/* Takes back the errors that a default value may replace, which are all but ABORT, and returns their rows. */
static pst_selection withdraw_errors(pst_evaluation *evaluation, size_t first_error, pst_selection rows)
{
    pst_row_errors *errors = evaluation->errors;
    bool *has_failed = PST_NEW_ARRAY(evaluation->memory, bool, evaluation->row_count);
    size_t kept = first_error;
    for (size_t i = first_error; i < errors->count; i++) {
        if (errors->items[i].is_abort)
            errors->items[kept++] = errors->items[i];
        else
            has_failed[errors->items[i].row] = true;
    }
    pst_row *failed = PST_TAKE_ARRAY(evaluation->memory, pst_row, errors->count - kept);
    errors->count = kept;
    size_t count = 0;
    PST_EACH_ROW (row, rows) {
        if (has_failed[row])
            failed[count++] = (pst_row)row;
    }
    return (pst_selection){failed, count};
}

static pst_vector evaluate_with_default(const assignment *task, pst_evaluation *evaluation, pst_selection *rows)
{
    pst_arena *memory = evaluation->memory;
    pst_vector result = pst_vector_new(memory, task->kind, evaluation->row_count);
    size_t first_error = evaluation->errors->count;
    pst_selection evaluated = *rows;
    pst_expr_evaluate_into(task->expr, evaluation, &evaluated, result);
    if (evaluated.count == rows->count)
        return result;

    pst_selection replaced = withdraw_errors(evaluation, first_error, *rows);
    pst_expr_evaluate_into(task->on_error, evaluation, &replaced, result);
    pst_selection lost = pst_selection_subtract(memory, pst_selection_subtract(memory, *rows, evaluated), replaced);
    *rows = pst_selection_subtract(memory, *rows, lost);
    return result;
}

static pst_vector replace_null(const assignment *task, pst_frame *frame, pst_evaluation *evaluation,
                               pst_selection *rows)
{
    pst_vector from = frame->batch.columns[task->from_column];
    pst_selection candidates = pst_selection_intersect(frame->memory, *rows, frame->batch.edges[task->only_edge].rows);
    pst_row *null_rows = PST_TAKE_ARRAY(frame->memory, pst_row, candidates.count);
    pst_selection nulls = {null_rows, 0};
    PST_EACH_ROW (row, candidates) {
        null_rows[nulls.count] = (pst_row)row;
        nulls.count += from.nulls[row];
    }
    if (nulls.count == 0)
        return from;

    pst_vector result = pst_vector_new(frame->memory, task->kind, frame->batch.row_count);
    pst_vector_copy(result, from, task->kind, *rows);
    pst_selection replaced = nulls;
    pst_expr_evaluate_into(task->expr, evaluation, &replaced, result);
    *rows = pst_selection_subtract(frame->memory, *rows, pst_selection_subtract(frame->memory, nulls, replaced));
    return result;
}

static pst_vector carry_out(const assignment *task, pst_frame *frame, pst_evaluation *evaluation, pst_selection *rows)
{
    if (task->action == REPLACE_NULL)
        return replace_null(task, frame, evaluation, rows);
    if (task->action == FILL_WITH_NULL) {
        pst_vector nulls = pst_vector_new(frame->memory, task->kind, frame->batch.row_count);
        pst_vector_fill(nulls, task->kind, *rows, (pst_value){.is_null = true});
        return nulls;
    }
    if (task->on_error)
        return evaluate_with_default(task, evaluation, rows);
    return pst_expr_evaluate(task->expr, evaluation, rows);
}

static void compute_run(void *self, pst_frame *frame)
{
    const pst_compute *compute = self;
    pst_evaluation evaluation = pst_frame_evaluation(frame, compute->input.edge);
    pst_edge edge = frame->batch.edges[compute->input.edge];
    PST_EACH (task, compute->assignments) {
        if (task == compute->first_ordered && !pst_frame_enter_turn(frame, compute->turn))
            return;
        size_t first_error = frame->batch.errors.count;
        frame->batch.columns[task->column] = carry_out(task, frame, &evaluation, &edge.rows);
        pst_blame_port(&frame->batch.errors, first_error, task->port);
        if (task == compute->last_ordered)
            pst_frame_leave_turn(frame, compute->turn);
    }
    frame->batch.edges[compute->output_edge] = edge;
}

static pst_spread compute_spread(void *self, pst_arena *arena)
{
    (void)arena;
    return pst_spread_unless_ordered(((const pst_compute *)self)->first_ordered != NULL);
}

static const pst_operator computing = {.run = compute_run, .spread = compute_spread};

pst_compute *pst_compute_start(pst_binder *binder, pst_node *node, pst_flow input)
{
    pst_compute *compute = PST_NEW(binder->arena, pst_compute);
    *compute = (pst_compute){.binder = binder, .node = node, .input = input};
    return compute;
}

pst_flow pst_compute_finish(pst_compute *compute)
{
    pst_flow output = compute->input;
    if (compute->assignments.count == 0)
        return output;
    PST_EACH (task, compute->assignments) {
        if (!task->expr || !pst_expr_is_ordered(task->expr))
            continue;
        compute->first_ordered = compute->first_ordered ? compute->first_ordered : task;
        compute->last_ordered = task;
    }
    if (compute->first_ordered)
        compute->turn = pst_plan_add_turn(compute->binder->plan);
    output.edge = pst_stream_add_edge(output.stream);
    compute->output_edge = output.edge;
    pst_add_step(compute->binder, compute->node, output.stream, &computing, compute);
    return output;
}

static assignment *add_assignment(pst_compute *compute, assignment_action action, const pst_node_port *port,
                                  size_t column)
{
    assignment *task = PST_APPEND(compute->binder->arena, compute->assignments);
    *task = (assignment){.action = action, .port = port->name, .kind = port->type.kind, .column = column};
    return task;
}

void pst_compute_assign(pst_compute *compute, const pst_node_port *port, const pst_expr *expr, const pst_expr *on_error,
                        size_t column)
{
    assignment *task = add_assignment(compute, EVALUATE, port, column);
    task->expr = expr;
    task->on_error = on_error;
}

size_t pst_compute_null(pst_compute *compute, const pst_node_port *port)
{
    return add_assignment(compute, FILL_WITH_NULL, port, pst_stream_add_column(compute->input.stream))->column;
}

pst_status pst_compute_convert(pst_compute *compute, const pst_node_port *port, pst_type from, pst_type to,
                               size_t *column, pst_error *error)
{
    const pst_expr *conversion = NULL;
    pst_status status =
        pst_expr_link(*column, from, to, compute->binder->rules, compute->binder->arena, &conversion, error);
    PST_TRY(pst_in_context(status, error, "port %s", port->name));
    if (conversion) {
        *column = pst_stream_add_column(compute->input.stream);
        pst_compute_assign(compute, port, conversion, NULL, *column);
    }
    return PST_OK;
}

pst_status pst_compute_default(pst_compute *compute, const pst_node_port *port, size_t edge, size_t *column,
                               pst_error *error)
{
    const pst_expr *replacement = NULL;
    PST_TRY(pst_compile_default(compute->binder, port, &replacement, error));
    if (!replacement)
        return PST_OK;
    assignment *task = add_assignment(compute, REPLACE_NULL, port, pst_stream_add_column(compute->input.stream));
    task->expr = replacement;
    task->from_column = *column;
    task->only_edge = edge;
    *column = task->column;
    return PST_OK;
}
