#include "transform/binder.h"

#include "engine/spool.h"
#include "transform/common/transactions.h"

void pst_read_wanted_inputs(pst_node *node)
{
    PST_EACH (port, node->ports) {
        if (port->is_wanted && pst_port_is(port, PST_PORT_INPUT))
            port->is_read = true;
    }
}

void pst_pass_through(pst_node *node, pst_flow flow)
{
    PST_EACH (port, node->ports) {
        port->flow = flow;
        port->column = port->inner_column;
    }
}

void pst_add_step(pst_binder *binder, pst_node *node, pst_stream *stream, const pst_operator *methods, void *self)
{
    pst_stream_add_step(binder->plan, stream, (pst_step){.methods = methods, .self = self, .tally = &node->tally});
}

void pst_add_blocking_step(pst_binder *binder, pst_node *node, pst_stream *from, const pst_operator *methods,
                           pst_source source, pst_stream *to)
{
    pst_add_step(binder, node, from, methods, source.self);
    pst_plan_add_pipeline(binder->plan, to, source, NULL);
    pst_plan_order(binder->plan, &from->feeders, &to->feeders);
}

pst_flow pst_new_stream(pst_binder *binder)
{
    return (pst_flow){.stream = pst_plan_add_stream(binder->plan, binder->group), .branch = ++binder->branch_count};
}

pst_flow pst_new_branch(pst_binder *binder, pst_flow from)
{
    from.edge = pst_stream_add_edge(from.stream);
    from.branch = ++binder->branch_count;
    return from;
}

size_t pst_layout_carry(pst_binder *binder, pst_row_layout *layout, size_t column, pst_kind kind, pst_stream *to)
{
    pst_coded_column coded = {.from = column, .to = pst_stream_add_column(to), .kind = kind};
    *PST_APPEND(binder->arena, *layout) = coded;
    return coded.to;
}

void pst_layout_carry_origin(pst_binder *binder, pst_row_layout *layout)
{
    *PST_APPEND(binder->arena, *layout) = (pst_coded_column){PST_ORIGIN_COLUMN, PST_ORIGIN_COLUMN, PST_BIGINT};
}

void pst_layout_carry_outputs(pst_binder *binder, pst_row_layout *layout, pst_node *node, size_t input_group,
                              pst_stream *to)
{
    PST_EACH (port, node->ports) {
        if (port->is_wanted && port->input_group == input_group)
            port->column = pst_layout_carry(binder, layout, port->inner_column, port->type.kind, to);
    }
}

void pst_carry_columns(const pst_row_layout *layout, const pst_frame *parent, const pst_row *parent_rows,
                       pst_frame *child)
{
    PST_EACH (coded, *layout) {
        child->batch.columns[coded->to] = pst_vector_gather(child->memory, parent->batch.columns[coded->from],
                                                            coded->kind, parent_rows, child->batch.row_count);
    }
}

static void spool_input(pst_binder *binder, pst_node *node, size_t input_group)
{
    pst_flow from = node->inputs[input_group];
    pst_flow to = pst_new_stream(binder);
    pst_row_layout layout = {0};
    pst_layout_carry_origin(binder, &layout);
    pst_keep_row_types(binder, node, from, &layout, &to);
    PST_EACH (port, node->ports) {
        if (port->is_read && port->input_group == input_group)
            port->inner_column = pst_layout_carry(binder, &layout, port->inner_column, port->type.kind, to.stream);
    }
    pst_plan_add_spool(binder->plan, &node->tally, from.stream, from.edge, layout, to.stream);
    node->inputs[input_group] = to;
}

void pst_order_input_after(pst_binder *binder, pst_node *node, size_t input_group, const pst_pipelines *earlier)
{
    if (!pst_plan_can_order(binder->plan, earlier, &node->inputs[input_group].stream->feeders))
        spool_input(binder, node, input_group);
    pst_plan_order(binder->plan, earlier, &node->inputs[input_group].stream->feeders);
}

pst_flow pst_add_reader(pst_binder *binder, pst_node *node, pst_source source, size_t column_count, pst_role role)
{
    pst_flow flow = pst_new_stream(binder);
    flow.stream->column_count += column_count;
    pst_tally *tally = &node->endpoint.tally;
    *tally = (pst_tally){.name = node->name, .role = role};
    pst_plan_add_pipeline(binder->plan, flow.stream, source, tally);
    *PST_APPEND(binder->arena, binder->readers) = node;
    return flow;
}

void pst_note_read_column(pst_binder *binder, pst_flow reader, size_t position, pst_kind kind)
{
    pst_layout_include(&reader.stream->feeders.items[0]->columns, PST_FIRST_DATA_COLUMN + position, kind,
                       binder->arena);
}

static bool claim_nothing(void *self, pst_morsel *morsel)
{
    (void)self;
    (void)morsel;
    return false;
}

pst_source pst_empty_source(void)
{
    static const pst_source_methods emptiness = {.claim = claim_nothing};
    return (pst_source){.methods = &emptiness};
}

pst_status pst_bind_reader(pst_binder *binder, pst_node *node, const pst_column *columns, pst_role role, pst_flow *flow,
                           pst_error *error)
{
    return pst_bind_columns(binder, node, columns, node->endpoint.spec.definition->fields.count, role, flow, error);
}

pst_status pst_bind_columns(pst_binder *binder, pst_node *node, const pst_column *columns, size_t column_count,
                            pst_role role, pst_flow *flow, pst_error *error)
{
    pst_connector_spec *spec = &node->endpoint.spec;
    spec->columns = columns;
    spec->column_count = column_count;
    pst_source source = pst_empty_source();
    if (!node->endpoint.has_no_input)
        PST_TRY(node->endpoint.connector->bind_reader(spec, &source, error));
    *flow = pst_add_reader(binder, node, source, spec->column_count, role);
    for (size_t i = 0; i < column_count; i++) {
        if (columns[i].is_used)
            pst_note_read_column(binder, *flow, i, columns[i].type.kind);
    }
    return PST_OK;
}

pst_evaluation pst_frame_evaluation(pst_frame *frame, size_t edge)
{
    return (pst_evaluation){
        .memory = frame->memory,
        .scratch = frame->scratch,
        .row_count = frame->batch.row_count,
        .columns = frame->batch.columns,
        .row_types = frame->batch.edges[edge].row_types,
        .errors = &frame->batch.errors,
        .host = frame,
    };
}
