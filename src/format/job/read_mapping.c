/* A mapping or a mapplet. Its steps may stand in any order: each is read when the first that it feeds needs it. */
#include "base/spelling.h"
#include "base/text.h"
#include "format/job/reader.h"

typedef struct {
    const pst_yaml *node;
    pst_instance *instance;
    pst_outline_of_step outline;
    bool is_started;
    bool is_done;
} step;

typedef struct {
    pst_job_reader *reader;
    pst_mapping *mapping;
    PST_LIST(step) steps;
    pst_name_index step_names;
    size_t port_count;
} assembly;

/* The inputs that one `from` and `links` serve: those of a step, or of one group of a Union. */
typedef struct {
    step *step;
    const pst_yaml *node;
    pst_feeders feeders;
    const char *prefix; /* of the ports' real names */
    unsigned direction; /* of the ports that name the inputs */
} inlet;

static void read_step(assembly *self, step *current);

static const pst_outline_of_step *find_step(assembly *self, const pst_yaml *place, const char *name)
{
    PST_EACH_NAMESAKE (position, &self->step_names, name) {
        step *each = &self->steps.items[position];
        if (each->instance->kind == PST_INSTANCE_TARGET)
            continue;
        if (each->is_started && !each->is_done)
            pst_job_fault(self->reader, place, "the rows of %s would run in a circle", name);
        read_step(self, each);
        return &each->outline;
    }
    pst_job_refuse_name(self->reader, place, "the step", name, &self->step_names.names);
    return NULL;
}

static const char *take_part(assembly *self, const char **path)
{
    size_t length = strcspn(*path, ".");
    const char *part = pst_arena_text_of_length(self->reader->arena, *path, length);
    *path += length + ((*path)[length] == '.');
    return part;
}

/* Takes the step, and a Router's group, from the start of the path. */
static bool take_feeder(assembly *self, const pst_yaml *place, const char **path, pst_feeder *feeder)
{
    *feeder = (pst_feeder){find_step(self, place, take_part(self, path)), NULL};
    if (!feeder->step || !feeder->step->is_router)
        return feeder->step != NULL;
    feeder->group = take_part(self, path);
    pst_text_list known = {0};
    PST_EACH (port, feeder->step->ports) {
        if ((port->flags & PST_PORT_OUTPUT) && pst_same_name(port->group, feeder->group))
            return true;
        if (port->flags & PST_PORT_OUTPUT)
            *PST_APPEND(self->reader->arena, known) = port->group;
    }
    if (!*feeder->group)
        pst_job_fault(self->reader, place, "name a group of the router, as in %s.%s", feeder->step->instance->name,
                      known.count ? known.items[0] : "GROUP");
    pst_job_refuse_name(self->reader, place, "the group", feeder->group, &known);
    return false;
}

static void add_feeder(assembly *self, const pst_yaml *item, pst_feeders *feeders)
{
    const char *path = pst_job_text(self->reader, item, "");
    pst_feeder feeder;
    if (!take_feeder(self, item, &path, &feeder))
        return;
    if (*path && feeder.step->is_known)
        pst_job_fault(self->reader, item, "from takes whole steps; give single ports under links");
    *PST_APPEND(self->reader->arena, *feeders) = feeder;
}

static pst_feeders read_feeders(assembly *self, const pst_yaml *node)
{
    pst_feeders feeders = {0};
    const pst_yaml *items = pst_job_items(self->reader, node ? pst_yaml_find(node, "from") : NULL);
    PST_EACH (item, items->children)
        add_feeder(self, item, &feeders);
    return feeders;
}

/* port is NULL in a step whose definition was not given. Such a job is incomplete, and the types do not matter. */
static void add_link(assembly *self, const inlet *to, const char *name, pst_port *port, pst_feeder from,
                     const pst_port *output)
{
    if (port && !*port->datatype)
        PST_STATE_TYPE(port, PST_STATED_TYPE(output));
    *PST_APPEND(self->reader->arena, self->mapping->links) = (pst_link){
        .from_instance = from.step->instance->name,
        .from_port = output->name,
        .to_instance = to->step->instance->name,
        .to_port = *to->prefix ? pst_arena_format(self->reader->arena, "%s%s", to->prefix, name) : name,
    };
}

static void refuse_port(assembly *self, const pst_yaml *place, const pst_outline_of_step *holder, const char *name,
                        unsigned direction)
{
    pst_text_list known = {0};
    PST_EACH (port, holder->ports) {
        if (port->flags & direction)
            *PST_APPEND(self->reader->arena, known) =
                direction == PST_PORT_OUTPUT ? pst_output_name(holder, port) : port->name;
    }
    pst_job_fault(self->reader, place, "%s has no %s '%s'%s", holder->instance->name,
                  direction == PST_PORT_OUTPUT ? "output" : "input", name,
                  pst_suggestion(name, &known, self->reader->arena));
}

static void read_link(assembly *self, const inlet *to, const pst_yaml *entry)
{
    const pst_outline_of_step *own = &to->step->outline;
    pst_port *port = (pst_port *)pst_find_step_port(own, entry->key);
    if (own->is_known && (!port || !(port->flags & to->direction)))
        refuse_port(self, entry, own, entry->key, to->direction);
    const char *path = pst_job_text(self->reader, entry, "");
    pst_feeder from;
    if (strcmp(path, "none") == 0)
        return;
    if (!strchr(path, '.'))
        pst_job_fault(self->reader, entry, "a link names a step and its port, as in STEP.%s, or is none", path);
    if (!take_feeder(self, entry, &path, &from))
        return;
    pst_port unknown = pst_plain_port(path, pst_usual_type("string"), PST_PORT_OUTPUT);
    const pst_port *output = from.step->is_known ? pst_find_output(from, path) : &unknown;
    if (output)
        add_link(self, to, port ? port->name : entry->key, port, from, output);
    else
        refuse_port(self, entry, from.step, path, PST_PORT_OUTPUT);
}

static bool is_listed(const pst_yaml *links, const pst_outline_of_step *own, const pst_port *port)
{
    const pst_yaml *entry = pst_yaml_find(links, port->name);
    return entry && pst_find_step_port(own, entry->key) == port;
}

static bool are_all_known(const inlet *to)
{
    bool are_known = to->step->outline.is_known;
    PST_EACH (feeder, to->feeders)
        are_known = are_known && feeder->step->is_known && feeder->step->ports.count > 0;
    return are_known;
}

static void link_inlet(assembly *self, const inlet *to)
{
    const pst_yaml *links = pst_job_entries(self->reader, pst_yaml_find(to->node, "links"));
    const pst_ports *ports = &to->step->outline.ports;
    PST_EACH (entry, links->children)
        read_link(self, to, entry);
    size_t implied = 0;
    PST_EACH (port, *ports) {
        pst_feeder from;
        const pst_port *output;
        if (!(port->flags & to->direction) || is_listed(links, &to->step->outline, port))
            continue;
        size_t count = pst_find_outputs(&to->feeders, port->name, &from, &output);
        if (count > 1)
            pst_job_fault(self->reader, to->node,
                          "%s can come from %zu steps; say which under links, as in '%s: %s.%s'", port->name, count,
                          port->name, from.step->instance->name, port->name);
        if (count > 0)
            add_link(self, to, port->name, port, from, output);
        else if (!*port->datatype && !are_all_known(to))
            PST_STATE_TYPE(port, pst_usual_type("string"));
        else if (self->reader->has_own_defaults && to->feeders.count > 0 && are_all_known(to))
            pst_job_fault(self->reader, to->node,
                          "nothing in 'from' gives %s; add '%s: STEP.PORT' or '%s: none' under links", port->name,
                          port->name, port->name);
        implied += count;
    }
    if (implied == 0 && links->children.count == 0 && to->feeders.count > 0 && are_all_known(to))
        pst_job_fault(self->reader, to->node, "%s has no input with the name of an output of the steps in 'from'",
                      to->step->instance->name);
}

static void link_union(assembly *self, step *current, const pst_transformation *transformation)
{
    const pst_yaml *groups = pst_yaml_find(current->node, "groups");
    const pst_yaml *from = pst_job_items(self->reader, pst_yaml_find(current->node, "from"));
    for (size_t i = 0; i < transformation->groups.count && self->reader->status == PST_OK; i++) {
        const char *prefix = pst_arena_format(self->reader->arena, "%s.", transformation->groups.items[i].name);
        bool is_named = groups && i < groups->children.count;
        inlet to = {current, is_named ? &groups->children.items[i] : current->node, {0}, prefix, PST_PORT_OUTPUT};
        if (is_named && to.node->kind == PST_YAML_MAPPING) {
            pst_job_fill(self->reader, to.node, PST_PARTS({&pst_feed_shape, NULL}), 0, NULL);
            to.feeders = read_feeders(self, to.node);
        } else if (!is_named) {
            add_feeder(self, &from->children.items[i], &to.feeders);
        }
        link_inlet(self, &to);
    }
}

/* A Union that lists no ports has those of its first group. */
static pst_feeders feeders_for_ports(assembly *self, const pst_yaml *node)
{
    const char *type = pst_job_type(self->reader, node, pst_step_words);
    if (!type || !pst_same_name(type, "Union Transformation"))
        return read_feeders(self, node);
    const pst_yaml *groups = pst_yaml_find(node, "groups");
    if (groups && groups->children.count > 0)
        return read_feeders(self, groups->children.items);
    pst_feeders feeders = read_feeders(self, node);
    feeders.count = feeders.count > 0;
    return feeders;
}

static void read_own_step(assembly *self, step *current)
{
    pst_job_reader *reader = self->reader;
    pst_feeders feeders = feeders_for_ports(self, current->node);
    /* The steps that wait for their feeders must not go on past a limit. */
    if (reader->status != PST_OK)
        return;
    pst_transformation *made = pst_job_read_transformation(reader, current->node, &feeders, current->instance);
    *PST_APPEND(reader->arena, self->mapping->transformations) = made;
    current->instance->type = made->type;
    if (pst_same_name(made->type, "Mapplet"))
        current->instance->definition_name = made->name = self->mapping->name;
    current->outline = pst_outline_step(reader->repository, self->mapping, current->instance, reader->arena);
    if (pst_has_implied_groups(made) && !current->outline.is_router)
        link_union(self, current, made);
    else
        link_inlet(self, &(inlet){current, current->node, read_feeders(self, current->node), "", PST_PORT_INPUT});
    pst_job_finish_ports(reader, current->node, made);
    current->outline = pst_outline_step(reader->repository, self->mapping, current->instance, reader->arena);
    if (pst_same_name(made->type, "Mapplet"))
        current->instance->kind = PST_INSTANCE_MAPPLET;
}

/* What the folder lacks may be in an export that was not given, so only a near name is taken for a slip. */
static void check_spelling(assembly *self, const step *current)
{
    pst_reference reference = pst_instance_reference(current->instance);
    pst_text_list known = {0};
    PST_EACH (object, self->reader->folder->objects) {
        if (object->identity.kind != reference.kind)
            continue;
        if (pst_same_name(object->identity.name, reference.name))
            return;
        *PST_APPEND(self->reader->arena, known) = object->identity.name;
    }
    if (self->reader->has_own_defaults && pst_nearest_name(reference.name, &known))
        pst_job_refuse_name(self->reader, current->node, pst_object_kind_name(reference.kind), reference.name, &known);
}

static void read_shared_step(assembly *self, step *current)
{
    pst_job_reader *reader = self->reader;
    pst_instance *instance = current->instance;
    instance->database_name = pst_job_text_at(reader, current->node, "database", "");
    const pst_definition *definition = pst_find_definition(reader->repository, self->mapping, instance);
    const pst_transformation *shared = pst_find_transformation(reader->repository, self->mapping, instance);
    const char *type = shared ? shared->type : pst_job_type(reader, current->node, pst_step_words);
    instance->type = type ? type : instance->type;
    current->outline = pst_outline_step(reader->repository, self->mapping, instance, reader->arena);
    bool is_source = instance->kind == PST_INSTANCE_SOURCE;
    unsigned owners = definition ? pst_connector_owners(pst_default_connector(definition, is_source), is_source)
                                 : pst_step_owners(instance->type);
    if (!current->outline.is_known)
        check_spelling(self, current);
    pst_job_fill(reader, current->node,
                 PST_PARTS({&pst_shared_instance_shape, instance}, {&pst_instance_shape, instance},
                           {&pst_feed_shape, NULL}, {&pst_named_shape, NULL}),
                 owners || current->outline.is_known ? owners : PST_OF_ANYTHING, &instance->settings);
    if (instance->kind == PST_INSTANCE_TARGET)
        instance->load_order = pst_job_number_at(reader, current->node, "load_order", 1);
    link_inlet(self, &(inlet){current, current->node, read_feeders(self, current->node), "", PST_PORT_INPUT});
}

static void read_step(assembly *self, step *current)
{
    if (current->is_started)
        return;
    current->is_started = true;
    current->outline.instance = current->instance;
    if (self->reader->status != PST_OK)
        return;
    if (current->instance->kind == PST_INSTANCE_TRANSFORMATION && !current->instance->is_reusable)
        read_own_step(self, current);
    else
        read_shared_step(self, current);
    current->instance->associated_sources = pst_job_names(self->reader, pst_yaml_find(current->node, "also_reads"));
    current->is_done = true;
    self->port_count += current->outline.ports.count;
    pst_job_check_size(self->reader, current->node, self->steps.count, self->port_count);
}

static pst_instance start_instance(pst_job_reader *reader, const pst_yaml *node)
{
    static const struct {
        const char *key;
        const char *type;
    } shared[] = {
        [PST_INSTANCE_SOURCE] = {"source", "Source Definition"},
        [PST_INSTANCE_TARGET] = {"target", "Target Definition"},
        [PST_INSTANCE_TRANSFORMATION] = {"transformation", ""},
        [PST_INSTANCE_MAPPLET] = {"mapplet", "Mapplet"},
    };
    const char *name = pst_job_name(reader, node);
    pst_instance instance = {name, PST_INSTANCE_TRANSFORMATION, name, "", "", .line = node->line};
    for (size_t kind = 0; kind < PST_COUNT_OF(shared); kind++) {
        const pst_yaml *entry = pst_yaml_find(node, shared[kind].key);
        if (!entry)
            continue;
        if (instance.definition_name != name)
            pst_job_fault(reader, entry, "a step is one of source, target, transformation and mapplet");
        instance.kind = (pst_instance_kind)kind;
        instance.definition_name = pst_arena_text(reader->arena, pst_job_text(reader, entry, name));
        instance.type = shared[kind].type;
        instance.is_reusable = kind >= PST_INSTANCE_TRANSFORMATION;
    }
    return instance;
}

/* The steps that the list names go first, in its order. */
static void apply_tie_order(assembly *self, const pst_yaml *node)
{
    pst_instance *instances = self->mapping->instances.items;
    size_t placed = 0;
    const pst_yaml *items = pst_job_items(self->reader, node);
    PST_EACH (item, items->children) {
        const char *name = pst_job_text(self->reader, item, "");
        size_t found = placed;
        while (found < self->mapping->instances.count && !pst_same_name(instances[found].name, name))
            found++;
        if (found == self->mapping->instances.count) {
            pst_job_fault(self->reader, item, "tie_order names '%s', which is no step, or names it twice", name);
            return;
        }
        pst_instance moved = instances[found];
        memmove(instances + placed + 1, instances + placed, (found - placed) * sizeof *instances);
        instances[placed++] = moved;
    }
}

static void add_face(pst_job_reader *reader, pst_mapping *mapplet)
{
    pst_transformation *face = PST_NEW(reader->arena, pst_transformation);
    *face = (pst_transformation){.folder = reader->folder, .name = mapplet->name, .description = "", .type = "Mapplet"};
    pst_ports ports = pst_implied_mapplet_ports(mapplet, reader->arena);
    PST_EACH (port, ports)
        *PST_APPEND(reader->arena, face->ports) = *port;
    *PST_APPEND(reader->arena, mapplet->transformations) = face;
}

pst_mapping *pst_job_read_mapping(pst_job_reader *reader, const pst_yaml *node, bool is_mapplet)
{
    pst_mapping *mapping = PST_NEW(reader->arena, pst_mapping);
    mapping->folder = reader->folder;
    mapping->name = node->key;
    pst_job_fill(reader, node, PST_PARTS({&pst_mapping_shape, mapping}), 0, &mapping->settings);
    mapping->variables = pst_job_read_variables(reader, node);
    assembly self = {.reader = reader, .mapping = mapping};
    const pst_yaml *entries = pst_job_entries(reader, pst_yaml_find(node, "steps"));
    pst_job_check_size(reader, node, entries->children.count, 0);
    PST_EACH (entry, entries->children) {
        pst_instance instance = start_instance(reader, entry);
        *PST_APPEND(reader->arena, mapping->instances) = instance;
        pst_name_index_add(&self.step_names, instance.name, reader->arena);
    }
    for (size_t i = 0; i < entries->children.count; i++)
        *PST_APPEND(reader->arena, self.steps) =
            (step){.node = &entries->children.items[i], .instance = &mapping->instances.items[i]};
    PST_EACH (each, self.steps)
        read_step(&self, each);
    apply_tie_order(&self, pst_yaml_find(node, "tie_order"));
    if (is_mapplet && !pst_mapplet_face(mapping))
        add_face(reader, mapping);
    return mapping;
}
