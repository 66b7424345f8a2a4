#include "session/plan/inputs.h"

#include "transform/common/compute.h"
#include "transform/sequence.h"

/* A row that an error took out of one branch is gone after the rejoin. */
typedef struct {
    PST_LIST(size_t) edges;
    size_t output_edge;
} rejoin;

static void rejoin_run(void *self, pst_frame *frame)
{
    const rejoin *step = self;
    pst_edge joined = frame->batch.edges[step->edges.items[0]];
    PST_EACH (edge, step->edges)
        joined.rows = pst_selection_intersect(frame->memory, joined.rows, frame->batch.edges[*edge].rows);
    frame->batch.edges[step->output_edge] = joined;
}

static const pst_operator rejoining = {.run = rejoin_run, .spread = pst_spread_anywhere};

static void add_edge(pst_binder *binder, rejoin *step, size_t added)
{
    PST_EACH (edge, step->edges) {
        if (*edge == added)
            return;
    }
    *PST_APPEND(binder->arena, step->edges) = added;
}

static pst_status join_group(pst_binder *binder, pst_node *node, size_t input_group, pst_error *error)
{
    rejoin *step = PST_NEW(binder->arena, rejoin);
    const pst_node_port *first = NULL;
    PST_EACH (port, node->ports) {
        if (!port->upstream || port->input_group != input_group || pst_port_is_fed_by_sequence(port))
            continue;
        first = first ? first : port->upstream;
        if (port->upstream->flow.branch != first->flow.branch)
            return pst_fail(error, PST_INVALID,
                            "it takes ports from %s.%s and %s.%s, whose rows do not line up because they come from "
                            "different active transformations; bring them together with a Joiner",
                            first->node->name, first->name, port->upstream->node->name, port->upstream->name);
        add_edge(binder, step, port->upstream->flow.edge);
    }
    if (!first)
        return PST_OK;
    pst_flow *flow = &node->inputs[input_group];
    *flow = first->flow;
    if (step->edges.count > 1) {
        flow->edge = pst_stream_add_edge(flow->stream);
        step->output_edge = flow->edge;
        pst_add_step(binder, node, flow->stream, &rejoining, step);
    }
    return PST_OK;
}

pst_status pst_join_input_flows(pst_binder *binder, pst_node *node, pst_error *error)
{
    node->inputs = PST_NEW_ARRAY(binder->arena, pst_flow, node->input_count);
    bool has_rows = node->input_count == 0;
    for (size_t group = 0; group < node->input_count; group++) {
        PST_TRY(join_group(binder, node, group, error));
        has_rows = has_rows || node->inputs[group].stream;
    }
    PST_EACH (port, node->ports) {
        if (pst_port_is_fed_by_sequence(port) && (node->input_count == 0 || !node->inputs[port->input_group].stream))
            return pst_fail(error, PST_INVALID, "port %s is linked to a sequence, but no rows come with it",
                            port->name);
    }
    return has_rows ? PST_OK : pst_fail(error, PST_INVALID, "it leads to a target, but nothing is linked to it");
}

static pst_status convert_port(pst_compute *compute, pst_node_port *port, size_t edge, pst_error *error)
{
    const pst_node_port *upstream = port->upstream;
    if (!upstream) {
        port->inner_column = pst_compute_null(compute, port);
    } else {
        if (!pst_port_is_fed_by_sequence(port))
            port->inner_column = upstream->column;
        pst_status status = pst_compute_convert(compute, port, upstream->type, port->type, &port->inner_column, error);
        PST_TRY(pst_in_context(status, error, "link from %s.%s", upstream->node->name, upstream->name));
    }
    return pst_compute_default(compute, port, edge, &port->inner_column, error);
}

pst_status pst_convert_inputs(pst_binder *binder, pst_node *node, pst_error *error)
{
    for (size_t group = 0; group < node->input_count; group++) {
        pst_flow *flow = &node->inputs[group];
        if (!flow->stream)
            continue;
        pst_compute *compute = pst_compute_start(binder, node, *flow);
        PST_EACH (port, node->ports) {
            if (port->is_read && port->input_group == group && pst_port_is(port, PST_PORT_INPUT))
                PST_TRY(convert_port(compute, port, flow->edge, error));
        }
        *flow = pst_compute_finish(compute);
    }
    return PST_OK;
}
