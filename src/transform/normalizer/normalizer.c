/* The Normalizer: a row for each occurrence of its columns, with generated keys and column ids. A pipeline Normalizer
 * has an input port for each occurrence; a VSAM Normalizer reads them from its COBOL source. */
#include "connect/cobol/cobol.h"
#include "transform/common/generated_keys.h"
#include "transform/common/transactions.h"
#include "transform/normalizer/shape.h"
#include "transform/normalizer/unfold.h"
#include "transform/types.h"

typedef struct {
    pst_shape_item *item;
    size_t *columns;       /* of a value: one for each element, once the input is bound */
    pst_sequence *counter; /* of a key */
} port_plan;

typedef struct {
    pst_node *source; /* NULL for a pipeline Normalizer */
    pst_record_shape *shape;
    port_plan *ports; /* by position in the node */
} normalizer;

bool pst_is_vsam_normalizer(const pst_node *node)
{
    return node->type == &pst_normalizer_type && pst_property_flag(node->properties, "ISVSAM_NORMALIZER");
}

static port_plan *plan_of(const pst_node_port *port)
{
    const normalizer *self = port->node->self;
    return &self->ports[port - port->node->ports.items];
}

static bool is_generated(const pst_node_port *port)
{
    return pst_port_is(port, PST_PORT_GENERATED_KEY) || pst_port_is(port, PST_PORT_GENERATED_COLUMN_ID);
}

static pst_status find_source(pst_node *node, pst_node **source, pst_error *error)
{
    PST_EACH (port, node->ports) {
        if (!port->upstream)
            continue;
        pst_node *linked = port->upstream->node;
        if (linked->endpoint.connector != &pst_cobol_reader_connector || (*source && *source != linked))
            return pst_fail(error, PST_INVALID, "port %s is linked to %s, but a VSAM Normalizer reads one COBOL file",
                            port->name, linked->name);
        *source = linked;
    }
    return *source ? PST_OK : pst_fail(error, PST_INVALID, "no COBOL source is linked to it");
}

static pst_status find_item(const normalizer *self, pst_node_port *port, pst_error *error)
{
    const char *name = pst_settings_find(&port->definition->settings, "REF_SOURCE_FIELD");
    if (self->source && port->upstream)
        name = port->upstream->name;
    pst_shape_item *item = pst_shape_find(self->shape, name ? name : port->name);
    /* A key that names no field belongs to the record. */
    if (!item && pst_port_is(port, PST_PORT_GENERATED_KEY))
        item = &self->shape->record;
    plan_of(port)->item = item;
    if (!item || (item->children.count > 0 && !is_generated(port)))
        return pst_fail(error, PST_INVALID, "port %s belongs to none of the fields that hold data", port->name);
    if (port->is_linked_onward && !pst_port_is(port, PST_PORT_GENERATED_KEY))
        pst_shape_mark_used(item);
    return PST_OK;
}

static bool supplies(const pst_node_port *input, const pst_node_port *output)
{
    return pst_port_is(input, PST_PORT_INPUT) && plan_of(input)->item == plan_of(output)->item;
}

static pst_status read_inputs_of(const pst_node_port *output, pst_error *error)
{
    size_t count = 0;
    PST_EACH (input, output->node->ports) {
        if (!supplies(input, output))
            continue;
        if (input->is_read && input->type.kind != output->type.kind)
            return pst_fail(error, PST_INVALID, "port %s has outputs of different datatypes", input->name);
        input->is_read = true;
        input->type = output->type;
        count++;
    }
    const pst_shape_item *item = plan_of(output)->item;
    if (count != item->element_count)
        return pst_fail(error, PST_INVALID, "field %s occurs %zu times, but has %zu input ports", item->field->name,
                        item->element_count, count);
    return PST_OK;
}

static pst_status prepare_output(pst_binder *binder, pst_node_port *port, pst_error *error)
{
    const normalizer *self = port->node->self;
    if (is_generated(port))
        port->type = (pst_type){.kind = PST_BIGINT, .precision = 19};
    if (pst_port_is(port, PST_PORT_GENERATED_KEY))
        return pst_find_key_counter(binder, port->node, port, &plan_of(port)->counter, error);
    return is_generated(port) || self->source ? PST_OK : read_inputs_of(port, error);
}

static pst_status normalizer_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    normalizer *self = PST_NEW(binder->arena, normalizer);
    self->ports = PST_NEW_ARRAY(binder->arena, port_plan, node->ports.count);
    node->self = self;
    const pst_fields *fields = &node->transformation->fields;
    if (pst_is_vsam_normalizer(node)) {
        PST_TRY(find_source(node, &self->source, error));
        fields = &self->source->endpoint.spec.definition->fields;
        node->input_count = 0;
    }
    PST_TRY(pst_shape_make(fields, binder->arena, &self->shape, error));
    PST_EACH (port, node->ports)
        PST_TRY(find_item(self, port, error));
    PST_EACH (port, node->ports) {
        if (port->is_wanted)
            PST_TRY(prepare_output(binder, port, error));
    }
    return PST_OK;
}

static void take_input_columns(pst_binder *binder, pst_node *node)
{
    PST_EACH (output, node->ports) {
        if (!output->is_wanted || is_generated(output))
            continue;
        size_t *next = PST_NEW_ARRAY(binder->arena, size_t, plan_of(output)->item->element_count);
        plan_of(output)->columns = next;
        PST_EACH (input, node->ports) {
            if (supplies(input, output))
                *next++ = input->inner_column;
        }
    }
}

/* The reader gets a column for each occurrence of each wanted field, in the port's own type. */
static pst_status bind_source(pst_binder *binder, pst_node *node, pst_flow *flow, pst_error *error)
{
    const normalizer *self = node->self;
    pst_node *source = self->source;
    if (source->endpoint.spec.columns)
        source = pst_arena_copy(binder->arena, source, sizeof *source);
    PST_LIST(pst_column) columns = {0};
    PST_EACH (port, node->ports) {
        if (!port->is_wanted || is_generated(port))
            continue;
        port_plan *plan = plan_of(port);
        plan->columns = PST_NEW_ARRAY(binder->arena, size_t, plan->item->element_count);
        for (size_t element = 0; element < plan->item->element_count; element++) {
            plan->columns[element] = PST_FIRST_DATA_COLUMN + columns.count;
            *PST_APPEND(binder->arena, columns) =
                (pst_column){.field = plan->item->field, .type = port->type, .is_used = true, .element = element};
        }
    }
    pst_status status = pst_bind_columns(binder, source, columns.items, columns.count, PST_ROLE_READER, flow, error);
    PST_TRY(pst_in_context(status, error, "source %s", source->name));
    pst_start_transactions(binder, node, flow);
    return PST_OK;
}

static pst_unfolded_cell *place_cells(pst_binder *binder, const pst_node_port *port, pst_flow input, size_t row_count)
{
    const port_plan *plan = plan_of(port);
    /* A key tells apart the occurrences of what lies around its field: usually, the records. */
    const pst_shape_item *item = plan->counter && plan->item->parent ? plan->item->parent : plan->item;
    size_t keys =
        plan->counter ? pst_bind_generated_keys(binder, port->node, plan->counter, input, item->element_count) : 0;
    pst_unfolded_cell *cells = PST_NEW_ARRAY(binder->arena, pst_unfolded_cell, row_count);
    for (size_t row = 0; row < row_count; row++) {
        size_t element = pst_shape_element(item, row);
        if (element == PST_ABSENT)
            cells[row].is_null = !pst_port_is(port, PST_PORT_GENERATED_COLUMN_ID);
        else if (plan->counter)
            cells[row] = (pst_unfolded_cell){.column = keys, .added = (int64_t)element};
        else if (plan->columns)
            cells[row].column = plan->columns[element];
        else
            cells[row].added = (int64_t)(element % item->occurs + 1);
    }
    return cells;
}

static pst_status normalizer_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    const normalizer *self = node->self;
    pst_flow input = {0};
    if (self->source) {
        PST_TRY(bind_source(binder, node, &input, error));
    } else {
        input = node->inputs[0];
        take_input_columns(binder, node);
    }
    pst_flow output = pst_new_stream(binder);
    output.has_marks = input.has_marks;
    output.has_row_types = input.has_row_types;
    pst_unfolding *step = PST_NEW(binder->arena, pst_unfolding);
    *step =
        (pst_unfolding){.edge = input.edge, .rows_per_record = pst_shape_arrange(self->shape), .stream = output.stream};
    PST_EACH (port, node->ports) {
        port->flow = output;
        if (!port->is_wanted)
            continue;
        port->column = pst_stream_add_column(output.stream);
        *PST_APPEND(binder->arena, step->outputs) = (pst_unfolded_output){
            port->column, port->type.kind, place_cells(binder, port, input, step->rows_per_record)};
    }
    pst_add_step(binder, node, input.stream, &pst_unfolding_operator, step);
    pst_stream_feed(binder->plan, input.stream, output.stream);
    return PST_OK;
}

const pst_transform_type pst_normalizer_type = {
    .name = "Normalizer",
    .owners = PST_OF_NORMALIZER,
    .prepare = normalizer_prepare,
    .bind = normalizer_bind,
};
