/* The Data Masking transformation: each input/output port that has a rule in its settings leaves with its mask. */
#include "mask/masker.h"
#include "transform/binder.h"
#include "transform/types.h"

typedef struct {
    pst_binder *binder;
    pst_node *node;
    pst_masker *masker;
    pst_budget budget;
} masking;

/* One pass over the rows: to see the whole column, or to mask. */
typedef struct {
    masking *whole;
    size_t edge;
    size_t *columns; /* by port */
    size_t output_edge;
    pst_turn turn;
} pass;

static pst_masker_input input_of(const pass *step, pst_frame *frame)
{
    const masking *whole = step->whole;
    pst_vector *columns = PST_NEW_ARRAY(frame->memory, pst_vector, whole->node->ports.count);
    for (size_t i = 0; i < whole->node->ports.count; i++) {
        if (pst_masker_reads(whole->masker, i))
            columns[i] = frame->batch.columns[step->columns[i]];
    }
    pst_masker_input input = {pst_frame_evaluation(frame, step->edge), .rows = frame->batch.edges[step->edge].rows};
    int64_t *lines = PST_TAKE_ARRAY(frame->memory, int64_t, frame->batch.row_count);
    PST_EACH_ROW (row, input.rows)
        lines[row] = (int64_t)pst_origin_line(frame->batch.columns[PST_ORIGIN_COLUMN].integers[row]);
    input.evaluation.columns = columns;
    input.row_numbers = lines;
    return input;
}

static pst_status masking_open(void *self, pst_run *run, pst_error *error)
{
    masking *whole = ((pass *)self)->whole;
    whole->budget = pst_budget_share(&run->budget, whole->node->name, "a shuffled column or a store of masks");
    pst_mask_environment environment = {.budget = &whole->budget, .scratch_folder = run->scratch_folder};
    PST_TRY(pst_mask_secret(&environment.secret, error));
    return pst_in_context(pst_masker_open(whole->masker, &environment, error), error, "%s", whole->node->name);
}

static void masking_close(void *self)
{
    pst_masker_close(((pass *)self)->whole->masker);
}

static void masking_run(void *self, pst_frame *frame)
{
    const pass *step = self;
    const masking *whole = step->whole;
    bool is_ordered = pst_masker_is_ordered(whole->masker);
    pst_masker_input input = input_of(step, frame);
    pst_vector *masked = PST_NEW_ARRAY(frame->memory, pst_vector, whole->node->ports.count);
    if (is_ordered && !pst_frame_enter_turn(frame, step->turn))
        return;
    frame->batch.edges[step->output_edge] = frame->batch.edges[step->edge];
    frame->batch.edges[step->output_edge].rows = pst_masker_apply(whole->masker, &input, masked);
    if (is_ordered)
        pst_frame_leave_turn(frame, step->turn);
    for (size_t i = 0; i < whole->node->ports.count; i++) {
        if (masked[i].nulls)
            frame->batch.columns[whole->node->ports.items[i].column] = masked[i];
    }
}

static pst_status observing_deliver(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    pst_masker_input input = input_of(self, frame);
    input.rows = pst_selection_before(input.rows, frame->row_limit);
    pst_masker_observe(((pass *)self)->whole->masker, &input);
    return PST_OK;
}

static pst_status observing_finish(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    (void)error;
    pst_masker_seal(((pass *)self)->whole->masker);
    return PST_OK;
}

static pst_spread masking_spread(void *self, pst_arena *arena)
{
    const masking *whole = ((const pass *)self)->whole;
    if (pst_masker_is_ordered(whole->masker))
        return (pst_spread){.obstacle = "a mask needs every earlier row"};
    PST_EACH (port, whole->node->ports) {
        const pst_settings *rule = &port->definition->settings;
        bool needs_driver = rule->count > 0 && pst_mask_rule_traits(rule, arena).connections.count > 0;
        PST_EACH (setting, *rule)
            needs_driver = needs_driver || strcasestr(setting->name, "key_variable");
        if (needs_driver)
            return (pst_spread){.obstacle = "a mask uses a database, or a key of its own"};
    }
    return pst_spread_anywhere(self, arena);
}

static const pst_operator at_once = {
    .open = masking_open, .run = masking_run, .close = masking_close, .spread = masking_spread};
static const pst_operator observing = {.open = masking_open, .deliver = observing_deliver, .finish = observing_finish};
static const pst_operator afterwards = {.run = masking_run, .close = masking_close};

static pst_status masking_accept(const pst_transformation *transformation, pst_error *error)
{
    PST_EACH (port, transformation->ports) {
        if (pst_settings_find(&port->settings, "rule"))
            return PST_OK;
    }
    return pst_fail(error, PST_UNSUPPORTED,
                    "the transformation type Data Masking is not supported in an export, whose rules cannot be "
                    "decoded; give its ports rules in a YAML job, or mask with a test-data plan");
}

static pst_status find_connection(void *self, const char *name, const pst_connection **connection, pst_error *error)
{
    const masking *whole = self;
    return whole->binder->find_connection(whole->binder->session, whole->node, name, connection, error);
}

static pst_status masking_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    masking *whole = PST_NEW(binder->arena, masking);
    *whole = (masking){.binder = binder, .node = node};
    node->self = whole;
    pst_mask_column *columns = PST_NEW_ARRAY(binder->arena, pst_mask_column, node->ports.count);
    for (size_t i = 0; i < node->ports.count; i++) {
        const pst_node_port *port = &node->ports.items[i];
        if (!pst_port_is(port, PST_PORT_INPUT))
            return pst_fail(error, PST_INVALID,
                            "port %s must be an input too: a mask leaves by the port that its value entered by",
                            port->name);
        columns[i] = (pst_mask_column){.name = port->name, .type = port->type, .rule = port->definition->settings};
    }
    pst_masker_spec spec = {columns, node->ports.count, binder->rules, whole, find_connection};
    PST_TRY(pst_masker_new(&spec, binder->arena, &whole->masker, error));
    if (pst_masker_needs_whole_column(whole->masker) && node->partition_count > 1)
        return pst_fail(error, PST_UNSUPPORTED, "a shuffle needs all the rows in one partition");
    for (size_t i = 0; i < node->ports.count; i++)
        node->ports.items[i].is_read = node->ports.items[i].is_wanted || pst_masker_reads(whole->masker, i);
    return binder->uses_state ? pst_mask_require_secret(error) : PST_OK;
}

static pass *add_pass(pst_binder *binder, pst_node *node, pst_flow flow, const pst_operator *methods)
{
    pass *step = PST_NEW(binder->arena, pass);
    *step = (pass){.whole = node->self, .edge = flow.edge};
    step->columns = PST_NEW_ARRAY(binder->arena, size_t, node->ports.count);
    for (size_t i = 0; i < node->ports.count; i++)
        step->columns[i] = node->ports.items[i].inner_column;
    pst_add_step(binder, node, flow.stream, methods, step);
    return step;
}

static pst_status masking_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)error;
    const masking *whole = node->self;
    bool waits = pst_masker_needs_whole_column(whole->masker);
    if (waits) {
        add_pass(binder, node, node->inputs[0], &observing);
        pst_order_input_after(binder, node, 0, &node->inputs[0].stream->feeders);
    }
    pst_flow flow = node->inputs[0];
    pass *step = add_pass(binder, node, flow, waits ? &afterwards : &at_once);
    if (pst_masker_is_ordered(whole->masker))
        step->turn = pst_plan_add_turn(binder->plan);
    flow.edge = step->output_edge = pst_stream_add_edge(flow.stream);
    pst_pass_through(node, flow);
    PST_EACH (port, node->ports) {
        if (port->definition->settings.count > 0)
            port->column = pst_stream_add_column(flow.stream);
    }
    return PST_OK;
}

const pst_transform_type pst_data_masking_type = {
    .name = PST_DATA_MASKING,
    .owners = PST_OF_EXPRESSION,
    .accept = masking_accept,
    .prepare = masking_prepare,
    .bind = masking_bind,
};
