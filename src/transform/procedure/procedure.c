#include "transform/procedure/procedure.h"

#include "transform/types.h"

static pst_procedure_moment read_moment(const pst_node *node)
{
    /* Exports and the manual spell them differently. */
    static const char *const names[][2] = {
        {"Source Pre Load", "Source Pre-load"},
        {"Target Pre Load", "Target Pre-load"},
        {"Source Post Load", "Source Post-load"},
        {"Target Post Load", "Target Post-load"},
    };
    const char *type = pst_property_text(node->properties, "Stored Procedure Type");
    for (size_t moment = 0; moment < PST_COUNT_OF(names); moment++) {
        if (pst_same_name(type, names[moment][0]) || pst_same_name(type, names[moment][1]))
            return (pst_procedure_moment)moment;
    }
    return PST_FOR_EACH_ROW;
}

static pst_argument_mode mode_of(const pst_node_port *port)
{
    if (pst_port_is(port, PST_PORT_RETURN))
        return PST_ARGUMENT_RETURN;
    if (!pst_port_is(port, PST_PORT_INPUT))
        return PST_ARGUMENT_OUT;
    return pst_port_is(port, PST_PORT_OUTPUT) ? PST_ARGUMENT_IN_OUT : PST_ARGUMENT_IN;
}

static pst_status describe(pst_binder *binder, pst_node *node, pst_error *error)
{
    pst_procedure *procedure = PST_NEW(binder->arena, pst_procedure);
    const char *name = pst_property_text(node->properties, "Stored Procedure Name");
    procedure->node = node;
    procedure->name = *name ? name : node->transformation->name;
    procedure->moment = read_moment(node);
    PST_EACH (port, node->ports) {
        pst_argument argument = {.mode = mode_of(port), .type = port->type, .value = {.is_null = true}};
        *PST_APPEND(binder->arena, procedure->arguments) = argument;
    }
    node->self = procedure;

    return pst_own_database_bind(&procedure->own, binder, node, pst_procedure_connection(node->properties), error);
}

const char *pst_procedure_connection(const pst_properties *properties)
{
    const char *connection = pst_property_text(properties, "Connection Information");
    bool is_at_source = strcasestr(pst_property_text(properties, "Stored Procedure Type"), "Source") != NULL;
    if (*connection)
        return connection;
    return is_at_source ? "$Source" : "$Target";
}

bool pst_procedure_call(pst_procedure *procedure, pst_evaluation *evaluation, size_t row)
{
    pst_database *database = procedure->own.database;
    pst_error error;
    if (pst_database_call(database, procedure->name, procedure->arguments.items, procedure->arguments.count,
                          evaluation->memory, &error) == PST_OK)
        return true;
    pst_database_fault kind = pst_database_last_fault(database);
    pst_row_error fault = {
        .row = (pst_row)row,
        .is_abort = kind == PST_FAULT_FATAL || kind == PST_FAULT_SYSTEM,
        .message = pst_arena_text(evaluation->memory, error.message),
    };
    *PST_APPEND(evaluation->memory, *evaluation->errors) = fault;
    return false;
}

static pst_status procedure_open(void *self, pst_run *run, pst_error *error)
{
    return pst_own_database_open(&((pst_procedure *)self)->own, run, error);
}

static void procedure_close(void *self)
{
    pst_own_database_close(&((pst_procedure *)self)->own);
}

static bool call_for_row(pst_procedure *procedure, pst_frame *frame, size_t row)
{
    const pst_node *node = procedure->node;
    pst_argument *arguments = procedure->arguments.items;
    pst_vector *columns = frame->batch.columns;
    for (size_t i = 0; i < node->ports.count; i++) {
        const pst_node_port *port = &node->ports.items[i];
        if (port->is_read)
            arguments[i].value = pst_vector_get(columns[port->inner_column], port->type.kind, row);
    }
    pst_evaluation evaluation = pst_frame_evaluation(frame, node->inputs[0].edge);
    if (!pst_procedure_call(procedure, &evaluation, row))
        return false;
    for (size_t i = 0; i < node->ports.count; i++) {
        const pst_node_port *port = &node->ports.items[i];
        if (port->is_wanted)
            pst_vector_set(columns[port->column], port->type.kind, row, arguments[i].value);
    }
    return true;
}

static void procedure_run(void *self, pst_frame *frame)
{
    pst_procedure *procedure = self;
    const pst_node *node = procedure->node;
    PST_EACH (port, node->ports) {
        if (port->is_wanted)
            frame->batch.columns[port->column] = pst_vector_new(frame->memory, port->type.kind, frame->batch.row_count);
    }
    /* The batch has one row at most. */
    pst_edge edge = frame->batch.edges[node->inputs[0].edge];
    if (edge.rows.count > 0 && !call_for_row(procedure, frame, edge.rows.rows[0]))
        edge.rows.count = 0;
    frame->batch.edges[node->ports.items[0].flow.edge] = edge;
}

static const pst_operator calling = {.open = procedure_open, .run = procedure_run, .close = procedure_close};
static const pst_operator connecting = {.open = procedure_open, .close = procedure_close};

static pst_status procedure_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    if (read_moment(node) != PST_FOR_EACH_ROW)
        return pst_fail(error, PST_INVALID, "only a Stored Procedure of the type Normal can have links");
    PST_EACH (port, node->ports)
        port->is_read = pst_port_is(port, PST_PORT_INPUT);
    return describe(binder, node, error);
}

static pst_status procedure_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)error;
    pst_flow output = node->inputs[0];
    output.edge = pst_stream_add_edge(output.stream);
    PST_EACH (port, node->ports) {
        port->flow = output;
        port->column = pst_stream_add_column(output.stream);
    }
    pst_add_actor(binder, node, output.stream);
    pst_add_step(binder, node, output.stream, &calling, node->self);
    return PST_OK;
}

static pst_status procedure_bind_call(pst_binder *binder, pst_node *node, pst_stream *caller,
                                      const pst_callable **callable, pst_error *error)
{
    if (read_moment(node) != PST_FOR_EACH_ROW || node->inputs)
        return pst_fail(error, PST_INVALID, "only a Stored Procedure of the type Normal without links can be called");
    if (!node->self)
        PST_TRY(describe(binder, node, error));
    pst_add_actor(binder, node, caller);
    pst_add_step(binder, node, caller, &connecting, node->self);
    *callable = pst_procedure_callable(binder, node->self);
    return PST_OK;
}

static pst_status procedure_bind_alone(pst_binder *binder, pst_node *node, pst_error *error)
{
    if (read_moment(node) == PST_FOR_EACH_ROW)
        return PST_OK;
    PST_TRY(describe(binder, node, error));
    *PST_APPEND(binder->arena, binder->load_procedures) = node->self;
    return pst_in_context(pst_read_call_text(binder, node->self, error), error, "Call Text");
}

const pst_transform_type pst_procedure_type = {
    .name = "Stored Procedure",
    .owners = PST_OF_PROCEDURE,
    .prepare = procedure_prepare,
    .bind = procedure_bind,
    .bind_alone = procedure_bind_alone,
    .call_qualifier = "SP",
    .bind_call = procedure_bind_call,
};
