/* The Router transformation: one selection of the same columns for each group. */
#include "transform/common/scope.h"
#include "transform/types.h"

typedef struct {
    const char *name;
    const char *what; /* for messages */
    const pst_syntax *syntax;
    const pst_expr *condition; /* NULL for the default group */
    pst_flow flow;
} route;

typedef struct {
    PST_LIST(route) routes;
    size_t input_edge;
    bool is_ordered;
    pst_turn turn;
} router;

/* Returns the rows for which no condition failed. */
static pst_selection test_conditions(const router *step, pst_frame *frame, pst_edge input)
{
    pst_evaluation evaluation = pst_frame_evaluation(frame, step->input_edge);
    pst_selection evaluated = input.rows;
    PST_EACH (group, step->routes) {
        pst_edge *output = &frame->batch.edges[group->flow.edge];
        *output = input;
        if (group->condition)
            output->rows = pst_expr_select(group->condition, &evaluation, &evaluated);
    }
    return evaluated;
}

static void router_run(void *self, pst_frame *frame)
{
    const router *step = self;
    if (step->is_ordered && !pst_frame_enter_turn(frame, step->turn))
        return;
    pst_edge input = frame->batch.edges[step->input_edge];
    pst_selection evaluated = test_conditions(step, frame, input);
    if (step->is_ordered)
        pst_frame_leave_turn(frame, step->turn);

    pst_selection unclaimed = evaluated;
    PST_EACH (group, step->routes) {
        pst_selection *rows = &frame->batch.edges[group->flow.edge].rows;
        if (!group->condition)
            continue;
        /* An error in one condition takes the row from the groups before it too. */
        if (evaluated.count < input.rows.count)
            *rows = pst_selection_intersect(frame->memory, *rows, evaluated);
        unclaimed = pst_selection_subtract(frame->memory, unclaimed, *rows);
    }
    PST_EACH (group, step->routes) {
        if (!group->condition)
            frame->batch.edges[group->flow.edge].rows = unclaimed;
    }
}

static pst_spread router_spread(void *self, pst_arena *arena)
{
    (void)arena;
    return pst_spread_unless_ordered(((const router *)self)->is_ordered);
}

static const pst_operator routing = {.run = router_run, .spread = router_spread};

static const route *route_of(const router *step, const pst_node_port *port)
{
    PST_EACH (group, step->routes) {
        if (pst_same_name(group->name, port->definition->group))
            return group;
    }
    return NULL;
}

static pst_status prepare_output(const router *step, const pst_node_port *port, pst_error *error)
{
    pst_node_port *input = pst_find_port(port->node, port->definition->referenced_port);
    if (!input || !pst_port_is(input, PST_PORT_INPUT))
        return pst_fail(error, PST_INVALID, "port %s repeats the unknown input port \"%s\"", port->name,
                        port->definition->referenced_port);
    if (!route_of(step, port))
        return pst_fail(error, PST_INVALID, "port %s is in the unknown group \"%s\"", port->name,
                        port->definition->group);
    input->is_read = input->is_read || port->is_wanted;
    return PST_OK;
}

static pst_status router_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    router *step = PST_NEW(binder->arena, router);
    node->self = step;
    PST_EACH (group, node->transformation->groups) {
        if (group->kind == PST_GROUP_INPUT)
            continue;
        route *added = PST_APPEND(binder->arena, step->routes);
        added->name = group->name;
        added->what = pst_arena_format(binder->arena, "condition of group %s", group->name);
        if (group->kind == PST_GROUP_OUTPUT)
            PST_TRY(pst_prepare_condition(binder, node, group->condition, added->what, &added->syntax, error));
    }
    PST_EACH (port, node->ports) {
        if (port->is_linked_onward)
            PST_TRY(prepare_output(step, port, error));
    }
    return PST_OK;
}

static pst_status router_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    router *step = node->self;
    pst_flow input = node->inputs[0];
    pst_scope *scope = pst_scope_new(binder, node, input.stream);
    PST_EACH (group, step->routes) {
        group->flow = pst_new_branch(binder, input);
        if (!group->syntax)
            continue;
        PST_TRY(pst_scope_compile_condition(scope, group->syntax, group->what, &group->condition, error));
        step->is_ordered = step->is_ordered || pst_expr_is_ordered(group->condition);
    }
    step->input_edge = input.edge;
    step->turn = pst_plan_add_turn(binder->plan);
    pst_add_step(binder, node, input.stream, &routing, step);

    PST_EACH (port, node->ports) {
        if (!port->is_linked_onward)
            continue;
        const pst_node_port *repeated = pst_find_port(node, port->definition->referenced_port);
        port->flow = route_of(step, port)->flow;
        port->column = repeated->inner_column;
        port->type = repeated->type;
    }
    return PST_OK;
}

const pst_transform_type pst_router_type = {
    .name = "Router",
    .owners = PST_OF_ROUTER,
    .prepare = router_prepare,
    .bind = router_bind,
};
