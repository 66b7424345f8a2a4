/* The Filter transformation: a narrower selection of the same columns. */
#include "transform/common/scope.h"
#include "transform/types.h"

static const char setting[] = "Filter Condition";

typedef struct {
    const pst_syntax *syntax;
    const pst_expr *condition;
    size_t input_edge;
    size_t output_edge;
    pst_turn turn; /* taken only for an ordered condition */
} filter;

static void filter_run(void *self, pst_frame *frame)
{
    const filter *step = self;
    bool is_ordered = pst_expr_is_ordered(step->condition);
    if (is_ordered && !pst_frame_enter_turn(frame, step->turn))
        return;
    pst_evaluation evaluation = pst_frame_evaluation(frame, step->input_edge);
    pst_edge edge = frame->batch.edges[step->input_edge];
    pst_selection evaluated = edge.rows;
    edge.rows = pst_expr_select(step->condition, &evaluation, &evaluated);
    frame->batch.edges[step->output_edge] = edge;
    if (is_ordered)
        pst_frame_leave_turn(frame, step->turn);
}

static pst_spread filter_spread(void *self, pst_arena *arena)
{
    (void)arena;
    return pst_spread_unless_ordered(pst_expr_is_ordered(((const filter *)self)->condition));
}

static const pst_operator filtering = {.run = filter_run, .spread = filter_spread};

static pst_status filter_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    filter *step = PST_NEW(binder->arena, filter);
    node->self = step;
    pst_read_wanted_inputs(node);
    return pst_prepare_condition(binder, node, pst_property_text(node->properties, setting), setting, &step->syntax,
                                 error);
}

static pst_status filter_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    filter *step = node->self;
    pst_flow input = node->inputs[0];
    pst_scope *scope = pst_scope_new(binder, node, input.stream);
    PST_TRY(pst_scope_compile_condition(scope, step->syntax, setting, &step->condition, error));
    pst_flow output = pst_new_branch(binder, input);
    step->input_edge = input.edge;
    step->output_edge = output.edge;
    step->turn = pst_plan_add_turn(binder->plan);
    pst_add_step(binder, node, input.stream, &filtering, step);
    pst_pass_through(node, output);
    return PST_OK;
}

const pst_transform_type pst_filter_type = {
    .name = "Filter",
    .owners = PST_OF_FILTER,
    .prepare = filter_prepare,
    .bind = filter_bind,
};
