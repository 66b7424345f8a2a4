#include "session/plan/load_order.h"

#include "transform/sequence.h"
#include "transform/types.h"

typedef enum {
    UNSEEN,
    ON_PATH,
    PLACED,
} visit_state;

typedef struct {
    const pst_nodes *nodes;
    pst_arena *arena;
    pst_load_order *order;
    visit_state *states; /* these two go by node */
    size_t *leaders;     /* following them ends at the same node for a whole group */
} search;

static size_t leader_of(const search *state, const pst_node *node)
{
    size_t position = node->position;
    while (state->leaders[position] != position)
        position = state->leaders[position];
    return position;
}

static pst_status visit(search *state, pst_node *node, pst_error *error)
{
    visit_state *seen = &state->states[node->position];
    if (*seen == PLACED)
        return PST_OK;
    *seen = ON_PATH;
    if (node->type == &pst_target_type)
        state->leaders[leader_of(state, node)] = leader_of(state, node->first_partition);
    PST_EACH (port, node->ports) {
        if (!port->upstream)
            continue;
        pst_node *upstream = port->upstream->node;
        if (state->states[upstream->position] == ON_PATH)
            return pst_fail(error, PST_INVALID, "the links form a cycle: %s.%s feeds %s.%s, which leads back to %s",
                            upstream->name, port->upstream->name, node->name, port->name, upstream->name);
        port->upstream->is_linked_onward = true;
        /* The qualifiers of one source read it apart, as the consumers of a sequence draw from it. */
        if (upstream->type && !pst_port_is_fed_by_sequence(port))
            state->leaders[leader_of(state, node)] = leader_of(state, upstream);
        PST_TRY(visit(state, upstream, error));
    }
    *seen = PLACED;
    *PST_APPEND(state->arena, state->order->nodes) = node;
    return PST_OK;
}

static bool is_linked_target(const pst_node *node)
{
    PST_EACH (port, node->ports) {
        if (port->upstream)
            return node->type == &pst_target_type;
    }
    return false;
}

/* Of the targets that are in no group yet. */
static const pst_node *first_target(const search *state)
{
    const pst_node *first = NULL;
    PST_EACH (item, *state->nodes) {
        const pst_node *node = *item;
        bool is_left = node->type == &pst_target_type && state->states[node->position] == PLACED;
        if (is_left && (!first || node->instance->load_order < first->instance->load_order))
            first = node;
    }
    return first;
}

static void make_groups(search *state)
{
    for (const pst_node *target = first_target(state); target; target = first_target(state)) {
        pst_nodes *group = PST_APPEND(state->arena, state->order->groups);
        PST_EACH (node, *state->nodes) {
            if (leader_of(state, *node) != leader_of(state, target))
                continue;
            *PST_APPEND(state->arena, *group) = *node;
            state->states[(*node)->position] = UNSEEN;
        }
    }
}

pst_status pst_find_load_order(const pst_nodes *nodes, bool is_one_group, pst_arena *arena, pst_load_order *order,
                               pst_error *error)
{
    search state = {
        .nodes = nodes,
        .arena = arena,
        .order = order,
        .states = PST_NEW_ARRAY(arena, visit_state, nodes->count),
        .leaders = PST_NEW_ARRAY(arena, size_t, nodes->count),
    };
    for (size_t i = 0; i < nodes->count; i++)
        state.leaders[i] = i;
    PST_EACH (node, *nodes) {
        if (is_linked_target(*node))
            PST_TRY(visit(&state, *node, error));
    }
    if (order->nodes.count == 0)
        return pst_fail(error, PST_INVALID, "no target of the mapping has a link");
    const pst_node *first = first_target(&state);
    PST_EACH (node, *nodes) {
        if (is_one_group && is_linked_target(*node))
            state.leaders[leader_of(&state, *node)] = leader_of(&state, first);
    }
    make_groups(&state);
    return PST_OK;
}
