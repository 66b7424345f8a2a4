/* A mapping or a mapplet: its steps in the order of the flow, each with the links that names do not imply. */
#include "base/text.h"
#include "format/job/writer.h"

typedef struct {
    pst_job_writer *writer;
    const pst_mapping *mapping;
    PST_LIST(pst_outline_of_step) steps;
} drawing;

/* An input, under the name that the file gives it, and what is linked to it. */
typedef struct {
    const char *name;
    pst_feeder from; /* its step is NULL when nothing is linked */
    const char *from_name;
    const pst_port *output; /* NULL also when the feeder's definition was not given */
} input;

typedef PST_LIST(input) inputs;

static drawing draw(pst_job_writer *writer, const pst_mapping *mapping)
{
    drawing self = {.writer = writer, .mapping = mapping};
    PST_EACH (instance, mapping->instances) {
        bool is_itself = instance->kind == PST_INSTANCE_MAPPLET && pst_mapplet_face(mapping) &&
                         pst_same_name(instance->definition_name, mapping->name);
        if (!is_itself)
            *PST_APPEND(writer->arena, self.steps) =
                pst_outline_step(writer->repository, mapping, instance, writer->arena);
    }
    return self;
}

static const pst_outline_of_step *step_named(const drawing *self, const char *name)
{
    PST_EACH (step, self->steps) {
        if (pst_same_name(step->instance->name, name))
            return step;
    }
    return NULL;
}

static bool has_end(const drawing *self, const char *instance, const char *name, unsigned direction)
{
    const pst_outline_of_step *step = step_named(self, instance);
    const pst_port *port = step ? pst_find_step_port(step, name) : NULL;
    return step && (!step->is_known || (port && (port->flags & direction)));
}

const char *pst_job_mapping_defect(pst_job_writer *writer, const pst_mapping *mapping)
{
    drawing self = draw(writer, mapping);
    PST_EACH (step, self.steps) {
        const pst_instance *instance = step->instance;
        if (step_named(&self, instance->name) != step)
            return pst_arena_format(writer->arena, "it has two instances named %s", instance->name);
        if (instance->kind == PST_INSTANCE_TRANSFORMATION && !instance->is_reusable && !step->is_known &&
            !pst_resolve(writer->repository, mapping->folder, pst_instance_reference(instance)).object)
            return pst_arena_format(writer->arena, "it lacks the transformation %s", instance->definition_name);
    }
    PST_EACH (link, mapping->links) {
        if (!has_end(&self, link->from_instance, link->from_port, PST_PORT_OUTPUT) ||
            !has_end(&self, link->to_instance, link->to_port, PST_PORT_INPUT))
            return pst_arena_format(writer->arena, "its link from %s.%s to %s.%s lacks an end", link->from_instance,
                                    link->from_port, link->to_instance, link->to_port);
    }
    return NULL;
}

static input input_from(const drawing *self, const char *name, const pst_link *link)
{
    if (!link)
        return (input){.name = name};
    const pst_outline_of_step *step = step_named(self, link->from_instance);
    const pst_port *output = pst_find_step_port(step, link->from_port);
    return (input){
        .name = name,
        .from = {step, step->is_router ? output->group : NULL},
        .from_name = output ? pst_output_name(step, output) : link->from_port,
        .output = output,
    };
}

/* One for each port, or for each link where the ports are not known. */
static inputs inputs_of(const drawing *self, const pst_outline_of_step *step)
{
    pst_arena *arena = self->writer->arena;
    inputs all = {0};
    PST_EACH (port, step->ports)
        *PST_APPEND(arena, all) = (input){.name = port->name};
    PST_EACH (link, self->mapping->links) {
        if (!pst_same_name(link->to_instance, step->instance->name))
            continue;
        const pst_port *port = pst_find_step_port(step, link->to_port);
        input *place = port ? &all.items[port - step->ports.items] : PST_APPEND(arena, all);
        *place = input_from(self, port ? port->name : link->to_port, link);
    }
    return all;
}

static bool is_same_feeder(pst_feeder left, pst_feeder right)
{
    return left.step == right.step && (!left.group || pst_same_name(left.group, right.group));
}

/* Whether naming it under from saves more lines under links than it costs. */
static bool is_worth_naming(const inputs *all, pst_feeder feeder)
{
    int gain = 0;
    PST_EACH (each, *all) {
        const pst_port *namesake = pst_find_output(feeder, each->name);
        if (namesake)
            gain += namesake == each->output ? 1 : -1;
    }
    return gain > 0;
}

static pst_feeders choose_feeders(const drawing *self, const inputs *all)
{
    pst_feeders chosen = {0};
    for (size_t i = 0; i < all->count; i++) {
        pst_feeder feeder = all->items[i].from;
        bool is_new = feeder.step != NULL;
        for (size_t earlier = 0; is_new && earlier < i; earlier++)
            is_new = !is_same_feeder(all->items[earlier].from, feeder);
        if (is_new && is_worth_naming(all, feeder))
            *PST_APPEND(self->writer->arena, chosen) = feeder;
    }
    return chosen;
}

static const char *path_of(const drawing *self, pst_feeder feeder)
{
    const char *name = feeder.step->instance->name;
    return feeder.group ? pst_arena_format(self->writer->arena, "%s.%s", name, feeder.group) : name;
}

/* Adds from, and returns the links, which go after the ports. */
static pst_yaml put_feed(const drawing *self, pst_yaml *node, const inputs *all, const pst_feeders *feeders)
{
    pst_arena *arena = self->writer->arena;
    pst_text_list paths = {0};
    PST_EACH (feeder, *feeders)
        *PST_APPEND(arena, paths) = path_of(self, *feeder);
    pst_job_put_names(self->writer, node, "from", &paths);
    pst_yaml links = PST_YAML_NEW_MAPPING;
    PST_EACH (each, *all) {
        pst_feeder from;
        const pst_port *implied = NULL;
        size_t count = pst_find_outputs(feeders, each->name, &from, &implied);
        if (!each->from.step && count > 0)
            pst_yaml_add_text(&links, each->name, "none", arena);
        else if (each->from.step && (count != 1 || implied != each->output))
            pst_yaml_add_text(&links, each->name,
                              pst_arena_format(arena, "%s.%s", path_of(self, each->from), each->from_name), arena);
    }
    return links;
}

static inputs only_inputs(const drawing *self, const pst_outline_of_step *step, const inputs *all,
                          const pst_transformation *union_of, const pst_group *group)
{
    inputs kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        const pst_port *port = step->is_known ? &step->ports.items[i] : NULL;
        if (port && (!(port->flags & PST_PORT_INPUT) || (group && !pst_same_name(port->group, group->name))))
            continue;
        input *added = PST_APPEND(self->writer->arena, kept);
        *added = all->items[i];
        if (group)
            added->name = pst_job_union_output(union_of, port)->name;
    }
    return kept;
}

static pst_yaml union_groups_node(const drawing *self, const pst_outline_of_step *step, const inputs *all,
                                  const pst_transformation *transformation, pst_feeders *first_feeders)
{
    pst_yaml groups = PST_YAML_NEW_MAPPING;
    PST_EACH (group, transformation->groups) {
        if (group->kind != PST_GROUP_INPUT)
            continue;
        inputs own = only_inputs(self, step, all, transformation, group);
        pst_yaml feed = PST_YAML_NEW_MAPPING;
        pst_feeders feeders = choose_feeders(self, &own);
        pst_yaml links = put_feed(self, &feed, &own, &feeders);
        pst_yaml_add_filled(&feed, "links", links, self->writer->arena);
        feed.is_inline = true;
        if (groups.children.count == 0)
            *first_feeders = feeders;
        pst_yaml_add(&groups, group->name, feed, self->writer->arena);
    }
    return groups;
}

static void put_reference(const drawing *self, pst_yaml *node, const pst_outline_of_step *step)
{
    static const char *const keys[] = {[PST_INSTANCE_SOURCE] = "source",
                                       [PST_INSTANCE_TARGET] = "target",
                                       [PST_INSTANCE_TRANSFORMATION] = "transformation",
                                       [PST_INSTANCE_MAPPLET] = "mapplet"};
    pst_job_writer *writer = self->writer;
    const pst_instance *instance = step->instance;
    pst_yaml_add_text(node, keys[instance->kind], instance->definition_name, writer->arena);
    pst_reference any = {PST_OBJECT_SOURCE, instance->definition_name, ""};
    if (instance->kind == PST_INSTANCE_SOURCE &&
        (!step->is_known || pst_resolve(writer->repository, self->mapping->folder, any).rival))
        pst_yaml_add_text(node, "database", instance->database_name, writer->arena);
    if (instance->kind == PST_INSTANCE_TRANSFORMATION && !step->is_known)
        pst_job_put_type(writer, node, pst_step_words, instance->type);
    if (instance->kind == PST_INSTANCE_TARGET && instance->load_order != 1)
        pst_yaml_add_text(node, "load_order", pst_arena_format(writer->arena, "%d", instance->load_order),
                          writer->arena);
    node->is_inline = true;
}

static void put_shared_settings(const drawing *self, pst_yaml *node, const pst_instance *instance)
{
    pst_job_writer *writer = self->writer;
    const pst_transformation *shared = pst_find_transformation(writer->repository, self->mapping, instance);
    const char *connector = pst_connector_beneath(writer->repository, self->mapping, instance, NULL);
    unsigned owners = pst_changes_owners(shared ? shared->type : instance->type, connector);
    pst_job_put_settings(writer, node, &instance->settings,
                         (pst_settings_place){owners,
                                              pst_job_definition_settings(writer, self->mapping, instance, owners),
                                              .shapes = {&pst_shared_instance_shape, &pst_feed_shape}});
}

static void put_unlinked_sources(const drawing *self, pst_yaml *node, const pst_instance *instance, const inputs *all)
{
    pst_text_list names = {0};
    PST_EACH (name, instance->associated_sources) {
        bool is_linked = false;
        PST_EACH (each, *all)
            is_linked = is_linked || (each->from.step && pst_same_name(each->from.step->instance->name, *name));
        if (!is_linked)
            *PST_APPEND(self->writer->arena, names) = *name;
    }
    pst_job_put_names(self->writer, node, "also_reads", &names);
}

static pst_yaml step_node(const drawing *self, const pst_outline_of_step *step)
{
    pst_job_writer *writer = self->writer;
    const pst_instance *instance = step->instance;
    const pst_transformation *own =
        instance->is_reusable ? NULL : pst_find_transformation(writer->repository, self->mapping, instance);
    pst_yaml node = PST_YAML_NEW_MAPPING;
    if (own)
        pst_job_put_type(writer, &node, pst_step_words, own->type);
    else
        put_reference(self, &node, step);
    inputs all = inputs_of(self, step);
    pst_job_inputs feed = {0};
    pst_yaml links = PST_YAML_NEW_MAPPING;
    if (own && !step->is_router && pst_job_groups_are_regular(own)) {
        pst_yaml_add(&node, "groups", union_groups_node(self, step, &all, own, &feed.feeders), writer->arena);
    } else {
        inputs taken = only_inputs(self, step, &all, NULL, NULL);
        feed.feeders = step->is_known ? choose_feeders(self, &taken) : (pst_feeders){0};
        links = put_feed(self, &node, &taken, &feed.feeders);
    }
    const pst_port **sources = PST_NEW_ARRAY(writer->arena, const pst_port *, all.count);
    for (size_t i = 0; i < all.count; i++)
        sources[i] = all.items[i].output;
    feed.sources = sources;
    put_unlinked_sources(self, &node, instance, &all);
    if (own)
        pst_job_put_transformation(writer, &node, own, &instance->settings, &feed);
    else
        put_shared_settings(self, &node, instance);
    pst_yaml_add_filled(&node, "links", links, writer->arena);
    node.is_inline = node.is_inline && links.children.count == 0;
    return node;
}

/* The usual one need not be written. Any other keeps the names by which mappings know the ports. */
static void put_face(const drawing *self, pst_yaml *steps)
{
    const pst_transformation *face = pst_mapplet_face(self->mapping);
    pst_ports implied = pst_implied_mapplet_ports(self->mapping, self->writer->arena);
    bool is_usual = !face || face->ports.count == implied.count;
    for (size_t i = 0; face && is_usual && i < face->ports.count; i++) {
        const pst_port *port = &face->ports.items[i];
        const pst_port *usual = pst_find_named_port(&implied, port->name);
        const char *group = pst_settings_find(&port->settings, "MAPPLETGROUP");
        is_usual = usual && group && pst_same_name(group, usual->settings.items[0].value) &&
                   pst_same_name(port->referenced_port, usual->referenced_port) &&
                   pst_stated_types_match(PST_STATED_TYPE(port), PST_STATED_TYPE(usual)) && usual == implied.items + i;
    }
    if (is_usual)
        return;
    pst_yaml node = PST_YAML_NEW_MAPPING;
    pst_job_put_type(self->writer, &node, pst_step_words, face->type);
    pst_job_put_transformation(self->writer, &node, face, NULL, &(pst_job_inputs){0});
    pst_job_put_named(self->writer, steps, self->mapping->name, node);
}

/* In a chain, each step leads to the next, so there is no tie for the order of the instances to break. */
static void put_tie_order(const drawing *self, pst_yaml *node, const bool *leads, const size_t *order)
{
    size_t count = self->steps.count;
    size_t connections = 0;
    bool is_chain = true;
    bool has_moved = false;
    for (size_t i = 0; i < count * count; i++)
        connections += leads[i];
    pst_text_list names = {0};
    for (size_t i = 0; i < count; i++) {
        is_chain = is_chain && (i == 0 || PST_LEADS(leads, count, order[i - 1], order[i]));
        has_moved = has_moved || order[i] != i;
        *PST_APPEND(self->writer->arena, names) = self->steps.items[i].instance->name;
    }
    if (has_moved && !(is_chain && connections + 1 == count))
        pst_job_put_names(self->writer, node, "tie_order", &names);
}

pst_yaml pst_job_mapping_node(pst_job_writer *writer, const pst_mapping *mapping)
{
    drawing self = draw(writer, mapping);
    pst_yaml node = PST_YAML_NEW_MAPPING;
    pst_job_put_members(writer, &node, &pst_mapping_shape, mapping);
    pst_job_put_settings(writer, &node, &mapping->settings, (pst_settings_place){0});
    pst_job_put_variables(writer, &node, &mapping->variables);
    size_t count = self.steps.count;
    bool *leads = PST_NEW_ARRAY(writer->arena, bool, count *count);
    PST_EACH (link, mapping->links)
        PST_LEADS(leads, count, step_named(&self, link->from_instance) - self.steps.items,
                  step_named(&self, link->to_instance) - self.steps.items) = true;
    const size_t *order = pst_job_flow_order(writer, count, leads);
    pst_yaml steps = PST_YAML_NEW_MAPPING;
    for (size_t i = 0; i < count; i++) {
        const pst_outline_of_step *step = &self.steps.items[order[i]];
        pst_yaml_add(&steps, step->instance->name, step_node(&self, step), writer->arena);
    }
    put_face(&self, &steps);
    pst_yaml_add(&node, "steps", steps, writer->arena);
    put_tie_order(&self, &node, leads, order);
    return node;
}
