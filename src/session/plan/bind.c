/* The last stage of a blueprint: a walk upstream to learn what is needed, and one downstream to build the plan. */
#include "session/plan/blueprint.h"
#include "session/plan/code_pages.h"
#include "session/plan/inputs.h"
#include "session/plan/load_order.h"
#include "session/plan/profile.h"
#include "session/plan/tracing.h"
#include "transform/common/scope.h"
#include "transform/sequence.h"
#include "transform/target/table_feed.h"
#include "transform/types.h"

typedef pst_status (*node_action)(pst_binder *binder, pst_node *node, pst_error *error);

static bool apply(pst_blueprint *blueprint, pst_node *node, node_action action)
{
    pst_error error;
    blueprint->binding = node;
    return pst_blueprint_accept(blueprint, node->name, action(&blueprint->binder, node, &error), &error);
}

/* ERROR or ABORT as the default of an input acts on NULL, whether or not anything uses the value. */
static bool has_guarding_default(const pst_node_port *port)
{
    const char *text = port->definition->default_value;
    return port->upstream && (strcasestr(text, "ABORT") || (strcasestr(text, "ERROR") && !pst_is_system_default(text)));
}

static bool prepare_nodes(pst_blueprint *blueprint, const pst_nodes *upstream_first)
{
    bool are_prepared = true;
    for (size_t i = upstream_first->count; i-- > 0;) {
        pst_node *node = upstream_first->items[i];
        if (node->type)
            are_prepared &= apply(blueprint, node, node->type->prepare);
        PST_EACH (port, node->ports) {
            port->is_read = port->is_read || has_guarding_default(port);
            if (port->is_read && port->upstream)
                port->upstream->is_wanted = true;
        }
    }
    return are_prepared;
}

static bool is_ready(const pst_node *node)
{
    if (!node->type || node->inputs)
        return false;
    PST_EACH (port, node->ports) {
        const pst_node *upstream = port->upstream ? port->upstream->node : NULL;
        if (upstream && upstream->type && upstream->type->bind && !upstream->inputs)
            return false;
    }
    return true;
}

static bool draws_from_sequence(const pst_node *node)
{
    PST_EACH (port, node->ports) {
        if (pst_port_is_fed_by_sequence(port))
            return true;
    }
    return false;
}

/* The next nodes to bind. Those that draw from a sequence wait as long as they can, so that they draw together. */
static pst_nodes next_wave(pst_blueprint *blueprint, const pst_nodes *group)
{
    pst_nodes consumers = {0};
    PST_EACH (node, *group) {
        if (!is_ready(*node))
            continue;
        if (!draws_from_sequence(*node))
            return (pst_nodes){.items = node, .count = 1};
        *PST_APPEND(blueprint->arena, consumers) = *node;
    }
    return consumers;
}

static bool bind_wave(pst_blueprint *blueprint, const pst_nodes *wave)
{
    PST_EACH (node, *wave) {
        if (!apply(blueprint, *node, pst_join_input_flows))
            return false;
    }
    pst_bind_draws(&blueprint->binder, wave);
    PST_EACH (node, *wave) {
        pst_profile_inputs(blueprint, *node);
        pst_watch_node(blueprint, *node, false);
        if (!apply(blueprint, *node, pst_convert_inputs) || !apply(blueprint, *node, (*node)->type->bind))
            return false;
        pst_watch_node(blueprint, *node, true);
        pst_profile_pipelines(blueprint, *node);
    }
    return true;
}

static bool bind_group(pst_blueprint *blueprint, const pst_nodes *group)
{
    for (pst_nodes wave = next_wave(blueprint, group); wave.count > 0; wave = next_wave(blueprint, group)) {
        if (!bind_wave(blueprint, &wave))
            return false;
    }
    return true;
}

bool pst_blueprint_bind(pst_blueprint *blueprint)
{
    pst_error error;
    pst_load_order order = {0};
    bool is_one_group = pst_property_flag(blueprint->binder.session_properties, "Commit Only On Success");
    pst_status status = pst_find_load_order(&blueprint->binder.nodes, is_one_group, blueprint->arena, &order, &error);
    if (!pst_blueprint_accept(blueprint, NULL, status, &error) || !prepare_nodes(blueprint, &order.nodes))
        return false;

    bool are_bound = true;
    blueprint->group_count = order.groups.count;
    for (size_t group = 0; group < order.groups.count; group++) {
        blueprint->binder.group = group;
        are_bound &= bind_group(blueprint, &order.groups.items[group]);
    }
    pst_bind_table_feeds(&blueprint->binder);
    PST_EACH (node, blueprint->binder.nodes) {
        if ((*node)->type && (*node)->type->bind_alone && !(*node)->inputs)
            are_bound &= apply(blueprint, *node, (*node)->type->bind_alone);
    }
    pst_check_code_pages(blueprint);
    return are_bound;
}
