/* Variable ports: evaluated from top to bottom, and remembered from row to row.
 *
 * Most variables only name a part of a formula, and run like outputs. Only the stretch from the first to the last one
 * that involves an earlier row takes a turn. Even there, "the previous row's value" is just a column moved down by one,
 * so only variables that feed back into themselves are evaluated a row at a time. That shortcut holds as long as no
 * row fails, since a failed row leaves the variables below the fault unassigned; then the batch is done again, by rows.
 */
#include "transform/common/ports.h"
#include "transform/common/saved_value.h"

typedef struct variable variable;
typedef PST_LIST(variable *) variable_list;

struct variable {
    pst_node_port *port;
    const pst_expr *expr;
    variable_list reads;
    bool reads_earlier_row;
    size_t previous_column; /* 0 unless some variable reads this one's value from the row before */
    bool is_scheduled;

    pst_saved_value saved; /* after the last batch */
    pst_value latest;      /* while a batch has the turn */
};

typedef struct {
    size_t input_edge;
    size_t output_edge;
    pst_turn turn;
    variable_list all;       /* in port order */
    variable_list by_column; /* each after those that it reads */
    variable_list by_row;    /* the others, in port order */
} ordered_stretch;

static void recall(const ordered_stretch *stretch, pst_frame *frame)
{
    PST_EACH (port, stretch->all)
        (*port)->latest = pst_saved_value_load(&(*port)->saved, frame->memory);
}

static void remember(const ordered_stretch *stretch)
{
    PST_EACH (port, stretch->all)
        pst_saved_value_store(&(*port)->saved, (*port)->latest);
}

static void evaluate_column(variable *port, pst_evaluation *evaluation, pst_selection *rows)
{
    pst_kind kind = port->port->type.kind;
    pst_vector values = evaluation->columns[port->port->inner_column];
    pst_expr_evaluate_into(port->expr, evaluation, rows, values);
    if (!port->previous_column || rows->count == 0)
        return;
    pst_vector previous = evaluation->columns[port->previous_column];
    pst_vector_set(previous, kind, rows->rows[0], port->latest);
    for (size_t i = 1; i < rows->count; i++)
        pst_vector_set(previous, kind, rows->rows[i], pst_vector_get(values, kind, rows->rows[i - 1]));
    port->latest = pst_vector_get(values, kind, rows->rows[rows->count - 1]);
}

static bool evaluate_row(const variable_list *ports, pst_evaluation *evaluation, const pst_row *row)
{
    const pst_vector *columns = evaluation->columns;
    PST_EACH (port, *ports) {
        if ((*port)->previous_column)
            pst_vector_set(columns[(*port)->previous_column], (*port)->port->type.kind, *row, (*port)->latest);
    }
    PST_EACH (item, *ports) {
        variable *port = *item;
        pst_vector values = columns[port->port->inner_column];
        pst_selection only = {row, 1};
        size_t first_error = evaluation->errors->count;
        pst_expr_evaluate_into(port->expr, evaluation, &only, values);
        if (only.count == 0) {
            pst_blame_port(evaluation->errors, first_error, port->port->name);
            return false;
        }
        if (port->previous_column)
            port->latest = pst_vector_get(values, port->port->type.kind, *row);
    }
    return true;
}

static pst_selection evaluate_rows(const variable_list *ports, pst_evaluation *evaluation, pst_selection rows)
{
    if (ports->count == 0)
        return rows;
    pst_row *passed = PST_TAKE_ARRAY(evaluation->memory, pst_row, rows.count);
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        passed[count] = rows.rows[i];
        count += evaluate_row(ports, evaluation, &rows.rows[i]);
    }
    return (pst_selection){passed, count};
}

static void make_columns(const ordered_stretch *stretch, pst_frame *frame)
{
    pst_batch *batch = &frame->batch;
    PST_EACH (item, stretch->all) {
        const pst_node_port *port = (*item)->port;
        batch->columns[port->inner_column] = pst_vector_new(frame->memory, port->type.kind, batch->row_count);
        if ((*item)->previous_column)
            batch->columns[(*item)->previous_column] = pst_vector_new(frame->memory, port->type.kind, batch->row_count);
    }
}

static void stretch_run(void *self, pst_frame *frame)
{
    const ordered_stretch *stretch = self;
    pst_edge edge = frame->batch.edges[stretch->input_edge];
    make_columns(stretch, frame);
    if (!pst_frame_enter_turn(frame, stretch->turn))
        return;

    recall(stretch, frame);
    pst_evaluation evaluation = pst_frame_evaluation(frame, stretch->input_edge);
    pst_selection rows = edge.rows;
    PST_EACH (port, stretch->by_column)
        evaluate_column(*port, &evaluation, &rows);
    rows = evaluate_rows(&stretch->by_row, &evaluation, rows);
    if (stretch->by_column.count > 0 && rows.count < edge.rows.count) {
        frame->batch.errors.count = 0;
        recall(stretch, frame);
        rows = evaluate_rows(&stretch->all, &evaluation, edge.rows);
    }
    remember(stretch);
    pst_frame_leave_turn(frame, stretch->turn);

    edge.rows = rows;
    frame->batch.edges[stretch->output_edge] = edge;
}

static void stretch_close(void *self)
{
    const ordered_stretch *stretch = self;
    PST_EACH (port, stretch->all)
        pst_saved_value_free(&(*port)->saved);
}

static pst_spread stretch_spread(void *self, pst_arena *arena)
{
    (void)self;
    (void)arena;
    return (pst_spread){.obstacle = "a variable port reads the row before"};
}

static const pst_operator remembering = {.run = stretch_run, .close = stretch_close, .spread = stretch_spread};

/* A variable without an expression changes only when a procedure gives it an output, and then rows come one by one. */
static void load_receiver(void *self, pst_frame *frame)
{
    const pst_node_port *port = self;
    pst_vector column = pst_vector_new(frame->memory, port->type.kind, frame->batch.row_count);
    pst_vector_fill(column, port->type.kind, frame->batch.edges[0].rows,
                    pst_saved_value_load(port->saved, frame->memory));
    frame->batch.columns[port->inner_column] = column;
}

static void close_receiver(void *self)
{
    pst_saved_value_free(((pst_node_port *)self)->saved);
}

static const pst_operator receiving = {.run = load_receiver, .close = close_receiver};

static pst_saved_value initial_value(const pst_node_port *port)
{
    return (pst_saved_value){.kind = port->type.kind, .value = pst_value_zero(port->type.kind)};
}

static void add_columns(pst_binder *binder, pst_node *node, pst_stream *stream)
{
    PST_EACH (port, node->ports) {
        if (!pst_port_is(port, PST_PORT_VARIABLE) || !port->is_read)
            continue;
        port->inner_column = pst_stream_add_column(stream);
        if (port->expression)
            continue;
        port->saved = PST_NEW(binder->arena, pst_saved_value);
        *port->saved = initial_value(port);
        pst_add_step(binder, node, stream, &receiving, port);
    }
}

typedef struct {
    pst_scope *scope;
    variable *by_port; /* an entry for every port of the node */
    variable_list used;
    variable *compiling;
} variable_compiler;

static size_t locate(void *owner, pst_node_port *port)
{
    variable_compiler *compiler = owner;
    if (!pst_port_is(port, PST_PORT_VARIABLE) || port->saved)
        return port->inner_column;
    variable *read = &compiler->by_port[port - port->node->ports.items];
    *PST_APPEND(compiler->scope->binder->arena, compiler->compiling->reads) = read;
    if (read < compiler->compiling)
        return port->inner_column;
    compiler->compiling->reads_earlier_row = true;
    port->is_remembered = true;
    if (!read->previous_column)
        read->previous_column = pst_stream_add_column(compiler->scope->stream);
    return read->previous_column;
}

static pst_status compile_variables(variable_compiler *compiler, pst_node *node, pst_error *error)
{
    PST_EACH (port, node->ports) {
        if (!pst_port_is(port, PST_PORT_VARIABLE) || !port->is_read || port->saved)
            continue;
        variable *compiled = &compiler->by_port[port - node->ports.items];
        compiled->port = port;
        compiled->saved = initial_value(port);
        compiler->compiling = compiled;
        PST_TRY(pst_scope_compile_port(compiler->scope, port, &compiled->expr, error));
        *PST_APPEND(compiler->scope->binder->arena, compiler->used) = compiled;
    }
    return PST_OK;
}

static bool can_be_scheduled(const variable *port)
{
    PST_EACH (read, port->reads) {
        if (!(*read)->is_scheduled)
            return false;
    }
    return !port->is_scheduled;
}

static void schedule(ordered_stretch *stretch, pst_arena *arena)
{
    /* A function with state of its own cannot be evaluated twice, which the shortcut may need. */
    bool may_schedule = true;
    PST_EACH (port, stretch->all)
        may_schedule = may_schedule && !pst_expr_is_ordered((*port)->expr);

    while (may_schedule) {
        size_t count_before = stretch->by_column.count;
        PST_EACH (port, stretch->all) {
            if (!can_be_scheduled(*port))
                continue;
            (*port)->is_scheduled = true;
            *PST_APPEND(arena, stretch->by_column) = *port;
        }
        may_schedule = stretch->by_column.count > count_before;
    }
    PST_EACH (port, stretch->all) {
        if (!(*port)->is_scheduled)
            *PST_APPEND(arena, stretch->by_row) = *port;
    }
}

static pst_flow add_ordered(pst_binder *binder, pst_node *node, pst_flow flow, variable **ports, size_t count)
{
    if (count == 0)
        return flow;
    ordered_stretch *stretch = PST_NEW(binder->arena, ordered_stretch);
    stretch->all = (variable_list){.items = ports, .count = count};
    stretch->turn = pst_plan_add_turn(binder->plan);
    stretch->input_edge = flow.edge;
    flow.edge = pst_stream_add_edge(flow.stream);
    stretch->output_edge = flow.edge;
    schedule(stretch, binder->arena);
    pst_add_step(binder, node, flow.stream, &remembering, stretch);
    return flow;
}

static pst_flow add_plain(pst_binder *binder, pst_node *node, pst_flow flow, variable **ports, size_t count)
{
    pst_compute *compute = pst_compute_start(binder, node, flow);
    for (size_t i = 0; i < count; i++) {
        pst_compute_assign(compute, ports[i]->port, ports[i]->expr, NULL, ports[i]->port->inner_column);
        ports[i]->is_scheduled = true;
    }
    return pst_compute_finish(compute);
}

static bool involves_earlier_row(const variable *port)
{
    return port->reads_earlier_row || port->previous_column;
}

pst_status pst_bind_variables(pst_binder *binder, pst_node *node, pst_flow *flow, pst_error *error)
{
    variable_compiler compiler = {
        .scope = pst_scope_new(binder, node, flow->stream),
        .by_port = PST_NEW_ARRAY(binder->arena, variable, node->ports.count),
    };
    compiler.scope->locate = locate;
    compiler.scope->owner = &compiler;
    add_columns(binder, node, flow->stream);
    PST_TRY(compile_variables(&compiler, node, error));
    if (compiler.used.count == 0)
        return PST_OK;

    variable **ports = compiler.used.items;
    size_t first = 0;
    size_t end = compiler.used.count;
    while (first < end && !involves_earlier_row(ports[first]))
        first++;
    while (end > first && !involves_earlier_row(ports[end - 1]))
        end--;
    *flow = add_plain(binder, node, *flow, ports, first);
    *flow = add_ordered(binder, node, *flow, ports + first, end - first);
    *flow = add_plain(binder, node, *flow, ports + end, compiler.used.count - end);
    return PST_OK;
}
