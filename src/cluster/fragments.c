#include "cluster/fragments.h"

#include "transform/sequence.h"
#include "transform/types.h"

typedef struct {
    const pst_blueprint *blueprint;
    pst_arena *arena;
    pst_fragments *all;
    pst_fragment *fragment;
    PST_LIST(pst_placed_step) steps;
    pst_placement *by_node; /* node is NULL for one that has no part in the pipeline */
} planner;

static void plan_fragment(const pst_blueprint *blueprint, pst_fragments *all, pst_fragment *fragment);

static bool has_pipeline(const pst_pipelines *pipelines, const pst_pipeline *wanted)
{
    PST_EACH (pipeline, *pipelines) {
        if (*pipeline == wanted)
            return true;
    }
    return false;
}

static bool is_inside(const planner *self, const pst_node_port *port)
{
    return port && port->flow.stream && has_pipeline(&port->flow.stream->feeders, self->fragment->pipeline);
}

static bool has_input_inside(const planner *self, const pst_node *node)
{
    PST_EACH (port, node->ports) {
        if (is_inside(self, port->upstream))
            return true;
    }
    return false;
}

static pst_placed_step place_step(const planner *self, pst_stream *stream, size_t position, pst_spread *spread)
{
    pst_placed_step placed = {stream, position, stream->steps.items[position], spread, NULL};
    if (placed.step.methods->spread)
        *spread = placed.step.methods->spread(placed.step.self, self->arena);
    PST_EACH (node, self->blueprint->binder.nodes) {
        if (placed.step.tally == &(*node)->tally || placed.step.tally == &(*node)->endpoint.tally)
            placed.node = *node;
    }
    return placed;
}

static void add_lane(planner *self, pst_stream *stream)
{
    pst_lane *lane = PST_APPEND(self->arena, self->fragment->lanes);
    lane->stream = stream;
    lane->spreads.count = stream->steps.count;
    lane->spreads.items = PST_NEW_ARRAY(self->arena, pst_spread, stream->steps.count);
    for (size_t i = 0; i < stream->steps.count; i++)
        *PST_APPEND(self->arena, self->steps) = place_step(self, stream, i, &lane->spreads.items[i]);
}

static pst_placement *placement_of(const planner *self, const pst_node *node)
{
    const pst_nodes *nodes = &self->blueprint->binder.nodes;
    size_t position = 0;
    while (position < nodes->count && nodes->items[position] != node)
        position++;
    return &self->by_node[position];
}

static void gather(planner *self)
{
    const pst_pipeline *pipeline = self->fragment->pipeline;
    add_lane(self, pipeline->stream);
    PST_EACH (stream, self->blueprint->plan.streams) {
        if (*stream != pipeline->stream && has_pipeline(&(*stream)->feeders, pipeline))
            add_lane(self, *stream);
    }
    PST_EACH (step, self->steps)
        *placement_of(self, step->node) = (pst_placement){step->node, true, NULL};
    PST_EACH (node, self->blueprint->binder.nodes) {
        PST_EACH (port, (*node)->ports) {
            if (is_inside(self, port) || is_inside(self, port->upstream))
                *placement_of(self, *node) = (pst_placement){*node, true, NULL};
        }
    }
}

/* Returns whether that is a change. */
static bool keep_in_driver(const planner *self, const pst_node *node, const char *obstacle)
{
    pst_placement *placement = placement_of(self, node);
    bool was_in_tasks = placement->is_in_tasks;
    placement->is_in_tasks = false;
    placement->obstacle = placement->obstacle ? placement->obstacle : obstacle;
    return was_in_tasks;
}

static pst_fragment *fragment_after(const planner *self, const pst_placed_step *keeper)
{
    PST_EACH (fragment, *self->all) {
        if (fragment->pipeline->source.self == keeper->step.self)
            return fragment;
    }
    return NULL;
}

static void try_shuffle(const planner *self, const pst_placed_step *keeper)
{
    if (keeper->stream->feeders.count > 1) {
        keep_in_driver(self, keeper->node, "its rows come from several pipelines");
        return;
    }
    pst_fragment *after = fragment_after(self, keeper);
    *after = (pst_fragment){after->number, after->pipeline, .input = PST_SHUFFLED, .parent = self->fragment,
                            .keeper = *keeper};
    plan_fragment(self->blueprint, self->all, after);
    if (!after->has_tasks)
        keep_in_driver(self, keeper->node, "its results need every earlier row");
}

static void keep_unspread_steps(planner *self)
{
    PST_EACH (step, self->steps) {
        const pst_spread *spread = step->spread;
        if (spread->kind == PST_IN_DRIVER)
            keep_in_driver(self, step->node, spread->obstacle ? spread->obstacle : "it takes all its rows in order");
        else if (spread->kind == PST_BROADCAST)
            keep_in_driver(self, step->node, "it keeps these rows, to be broadcast");
        else if (spread->kind == PST_BY_KEY)
            try_shuffle(self, step);
        else if (spread->kind == PST_COUNTED && self->fragment->counted.spread)
            keep_in_driver(self, step->node, "the tasks draw from one sequence at most");
        else if (spread->kind == PST_COUNTED)
            self->fragment->counted = *step;
    }
}

/* A sequence and its consumers go together. */
static bool follow_sequence(const planner *self, const pst_node_port *port)
{
    const pst_node *sequence = ((const pst_sequence *)port->upstream->node->self)->node;
    const pst_placement *drawn = placement_of(self, sequence);
    if (!drawn->node || drawn->is_in_tasks == placement_of(self, port->node)->is_in_tasks)
        return false;
    keep_in_driver(self, sequence, NULL);
    keep_in_driver(self, port->node, NULL);
    return true;
}

static bool follow_links(const planner *self)
{
    bool has_changed = false;
    PST_EACH (node, self->blueprint->binder.nodes) {
        PST_EACH (port, (*node)->ports) {
            if (pst_port_is_fed_by_sequence(port) && has_input_inside(self, *node))
                has_changed |= follow_sequence(self, port);
            else if (is_inside(self, port->upstream) && !placement_of(self, port->upstream->node)->is_in_tasks)
                has_changed |= keep_in_driver(self, *node, NULL);
        }
    }
    return has_changed;
}

/* Links are all that is cut, so a node that gets its rows in any other way must be in the tasks. */
static bool can_be_cut(const planner *self)
{
    PST_EACH (placement, self->fragment->placements) {
        const pst_node *node = placement->node;
        if (!placement->is_in_tasks && node->type != &pst_sequence_type && !has_input_inside(self, node))
            return false;
    }
    PST_EACH (step, self->steps) {
        if (!step->node)
            return false;
    }
    return true;
}

static pst_cut *cut_at(const planner *self, const pst_stream *stream, size_t edge)
{
    pst_lane *lane = self->fragment->lanes.items;
    while (lane->stream != stream)
        lane++;
    PST_EACH (cut, lane->cuts) {
        if (cut->edge == edge)
            return cut;
    }
    pst_cut *added = PST_APPEND(self->arena, lane->cuts);
    added->edge = edge;
    return added;
}

static void cut_links_to(const planner *self, const pst_node *node)
{
    PST_EACH (port, node->ports) {
        const pst_node_port *from = port->upstream;
        if (!is_inside(self, from) || !placement_of(self, from->node)->is_in_tasks)
            continue;
        pst_cut *cut = cut_at(self, from->flow.stream, from->flow.edge);
        if (port->is_read)
            pst_layout_include(&cut->columns, from->column, from->type.kind, self->arena);
    }
}

static void cut(const planner *self)
{
    pst_fragment *fragment = self->fragment;
    cut_at(self, fragment->pipeline->stream, 0);
    PST_EACH (placement, fragment->placements) {
        if (!placement->is_in_tasks)
            cut_links_to(self, placement->node);
    }
    if (fragment->counted.spread && !placement_of(self, fragment->counted.node)->is_in_tasks)
        fragment->counted = (pst_placed_step){0};
    PST_EACH (step, self->steps) {
        if (!placement_of(self, step->node)->is_in_tasks)
            ((pst_spread *)step->spread)->kind = PST_IN_DRIVER;
        else if (step->spread->kind == PST_BY_KEY)
            *PST_APPEND(self->arena, fragment->shuffles) = fragment_after(self, step);
    }
    if (fragment->counted.spread) {
        PST_EACH (edge, fragment->counted.spread->edges)
            cut_at(self, fragment->counted.stream, *edge);
    }
}

static bool waits_for(const pst_pipeline *pipeline, const pst_stream *stream)
{
    PST_EACH (feeder, stream->feeders) {
        if (!has_pipeline(&pipeline->waits_for, *feeder))
            return false;
    }
    return true;
}

/* Expressions call Lookups without links, and an Aggregator's arguments are evaluated again after the shuffle. */
static bool is_needed(const planner *self, const pst_placed_step *step)
{
    const pst_fragment *fragment = self->fragment;
    bool is_awaited = waits_for(fragment->pipeline, step->stream);
    if (step->node && step->node->type == &pst_joiner_type)
        return is_awaited && placement_of(self, step->node)->is_in_tasks;
    return is_awaited ||
           (fragment->parent && fragment->keeper.spread->screen && waits_for(fragment->parent->pipeline, step->stream));
}

static void find_broadcasts(const planner *self)
{
    PST_EACH (stream, self->blueprint->plan.streams) {
        const pst_fragment *parent = self->fragment->parent;
        if (!waits_for(self->fragment->pipeline, *stream) && !(parent && waits_for(parent->pipeline, *stream)))
            continue;
        for (size_t i = 0; i < (*stream)->steps.count; i++) {
            pst_placed_step step = place_step(self, *stream, i, PST_NEW(self->arena, pst_spread));
            if (step.spread->kind == PST_BROADCAST && is_needed(self, &step))
                *PST_APPEND(self->arena, self->fragment->broadcasts) = step;
        }
    }
}

static const char *general_obstacle(const pst_blueprint *blueprint, const pst_pipeline *pipeline)
{
    if (blueprint->error_log)
        return "a row error log shows each row's ports";
    if (pst_property_flag(blueprint->properties, "Enable Test Load"))
        return "a test load reads only the first rows";
    if (blueprint->options->profiles)
        return "--profile measures one process";
    if (pipeline->is_row_by_row)
        return "each row must pass all its steps before the next starts";
    return NULL;
}

static void plan_fragment(const pst_blueprint *blueprint, pst_fragments *all, pst_fragment *fragment)
{
    planner self = {.blueprint = blueprint, .arena = blueprint->arena, .all = all, .fragment = fragment};
    size_t node_count = blueprint->binder.nodes.count;
    self.by_node = PST_NEW_ARRAY(self.arena, pst_placement, node_count + 1);
    gather(&self);
    fragment->obstacle = general_obstacle(blueprint, fragment->pipeline);
    keep_unspread_steps(&self);
    while (follow_links(&self)) {
    }
    for (size_t i = 0; i < node_count; i++) {
        if (self.by_node[i].node)
            *PST_APPEND(self.arena, fragment->placements) = self.by_node[i];
    }
    if (fragment->obstacle || !can_be_cut(&self))
        return;
    cut(&self);
    find_broadcasts(&self);
    bool can_relay = fragment->pipeline->columns.count > 0 && pst_fragment_has_work(fragment);
    fragment->has_tasks = fragment->input != PST_RELAYED || can_relay;
}

bool pst_fragment_has_work(const pst_fragment *fragment)
{
    PST_EACH (placement, fragment->placements) {
        if (placement->is_in_tasks && placement->node->input_count > 0)
            return true;
    }
    return false;
}

/* A shuffle is tried before it is known whether its rows will be in the tasks. */
static bool is_fed_by_tasks(const pst_fragment *fragment)
{
    if (!fragment->parent)
        return fragment->pipeline->tally && fragment->pipeline->tally->role == PST_ROLE_READER;
    PST_EACH (shuffle, fragment->parent->shuffles) {
        if (*shuffle == fragment)
            return fragment->parent->has_tasks && is_fed_by_tasks(fragment->parent);
    }
    return false;
}

pst_fragments pst_plan_fragments(const pst_blueprint *blueprint)
{
    pst_fragments all = {0};
    PST_EACH (pipeline, blueprint->plan.pipelines) {
        pst_fragment added = {.number = all.count + 1, .pipeline = *pipeline};
        added.input = (*pipeline)->source.methods->splitter ? PST_SPLIT : PST_RELAYED;
        *PST_APPEND(blueprint->arena, all) = added;
    }
    PST_EACH (fragment, all) {
        if (fragment->lanes.count == 0)
            plan_fragment(blueprint, &all, fragment);
    }
    PST_EACH (fragment, all)
        fragment->has_tasks = fragment->has_tasks && is_fed_by_tasks(fragment);
    return all;
}

pst_lanes pst_relay_lanes(const pst_fragment *fragment, pst_arena *arena)
{
    pst_lanes lanes = {0};
    pst_lane *lane = PST_APPEND(arena, lanes);
    lane->stream = fragment->pipeline->stream;
    *PST_APPEND(arena, lane->cuts) = (pst_cut){0, fragment->pipeline->columns};
    return lanes;
}
