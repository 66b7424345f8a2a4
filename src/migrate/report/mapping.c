/* The instances of a mapping with their ports and their SQL, and the files and tables that they stand for. */
#include "base/buffer.h"
#include "base/file.h"
#include "migrate/report/internal.h"
#include "model/mapplets.h"

#include <ctype.h>

typedef struct {
    pst_reporting *report;
    size_t position;
    pst_arena arena;
    pst_report_nodes nodes;
} drawing;

static const char *const shown_settings[] = {
    "Sql Query",
    "Source Filter",
    "User Defined Join",
    "Pre SQL",
    "Post SQL",
    "Update Override",
    "Lookup Sql Override",
    "Lookup Source Filter",
    "Lookup condition",
    "Filter Condition",
    "Join Condition",
    "Join Type",
    "Update Strategy Expression",
    "Transaction Control Condition",
    "Stored Procedure Name",
    "SQL_Query",
};

static const char *filled(const pst_settings *settings, const char *name, const char *otherwise)
{
    const char *value = pst_settings_find(settings, name);
    return value && !pst_text_is_blank(value) ? value : otherwise;
}

static const char *in_layer(const pst_session_layer *layer, const char *instance, const char *name, const char *value)
{
    PST_EACH (changes, layer->instances) {
        if (pst_same_name(changes->instance, instance))
            value = filled(&changes->settings, name, value);
    }
    PST_EACH (extension, layer->extensions) {
        if (pst_same_name(extension->instance, instance))
            value = filled(&extension->settings, name, value);
    }
    return value;
}

/* As it is written, without pasting parameters. session may be NULL, and so may the result. */
static const char *setting_of(const pst_report_node *node, const pst_entry *session, const char *name)
{
    const char *value = node->definition ? filled(&node->definition->settings, name, NULL) : NULL;
    if (node->transformation)
        value = filled(&node->transformation->settings, name, filled(&node->transformation->extensions, name, NULL));
    value = filled(&node->instance->settings, name, value);
    if (session)
        value = in_layer(&session->session->layer, node->instance->name, name, value);
    return session && session->task ? in_layer(&session->task->changes, node->instance->name, name, value) : value;
}

static void add_settings(const drawing *self, const pst_report_node *node, json_t *item)
{
    for (size_t i = 0; i < PST_COUNT_OF(shown_settings); i++) {
        const char *own = setting_of(node, NULL, shown_settings[i]);
        if (own)
            pst_report_note(item, "settings", json_pack("[s, o]", shown_settings[i], pst_json_text(own)));
        PST_EACH (session, self->report->sessions_of_mappings[self->position]) {
            const char *value = setting_of(node, session, shown_settings[i]);
            if (value && (!own || strcmp(value, own) != 0))
                pst_report_note(
                    item, "settings",
                    json_pack("[s, o, o]", shown_settings[i], pst_json_text(value), pst_json_text(session->name)));
        }
    }
    for (size_t i = 0; node->transformation && i < node->transformation->groups.count; i++) {
        const pst_group *group = &node->transformation->groups.items[i];
        if (!pst_text_is_blank(group->condition))
            pst_report_note(item, "settings",
                            json_pack("[o, o]", pst_json_text(group->name), pst_json_text(group->condition)));
    }
}

static const char *first_setting(const pst_report_node *node, const pst_entry *session, const char *const names[3])
{
    const char *value = NULL;
    for (size_t i = 0; i < 3 && !value; i++)
        value = setting_of(node, session, names[i]);
    return value;
}

/* A table goes by its name without the owner, and a file by its base name. A parameter says nothing of either. */
static const char *dataset_name(const pst_report_node *node, const pst_entry *session, bool *is_file, pst_arena *arena)
{
    static const char *const files[] = {"Source filename", "Output filename", "Lookup source filename"};
    static const char *const tables[] = {"Source Table Name", "Target Table Name", "Lookup table name"};
    static const char *const file_types[] = {"Flat File", "XML", "VSAM"};
    const char *type = node->definition ? node->definition->database_type : setting_of(node, session, "Source Type");
    const char *name = first_setting(node, session, files);
    *is_file = (name && node->definition) || (type && pst_is_one_of(type, file_types, PST_COUNT_OF(file_types)));
    if (*is_file && name) {
        name = pst_path_base_name(pst_replace_all(name, "\\", "/", arena));
    } else if (!*is_file && (name = first_setting(node, session, tables))) {
        name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
        name = pst_arena_text_of_length(arena, name + strspn(name, "\"["), strcspn(name + strspn(name, "\"["), "\"]"));
    }
    if (name && *name && *name != '$')
        return name;
    return node->definition ? node->definition->name : node->instance->definition_name;
}

static void add_dataset(drawing *self, const pst_report_node *node, const pst_entry *session, json_t *item)
{
    pst_reporting *report = self->report;
    bool is_file;
    const char *name = dataset_name(node, session, &is_file, &self->arena);
    char *key = pst_arena_format(&self->arena, "%d%s", is_file, name);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    json_int_t position = pst_report_position(report, "datasets", key);
    if (position < 0)
        position =
            pst_report_add(report, "datasets", key,
                           json_pack("{s:o, s:b, s:[]}", "name", pst_json_text(name), "isFile", is_file, "columns"));
    json_t *dataset = pst_report_item(report, "datasets", position);
    pst_report_note(dataset, node->instance->kind == PST_INSTANCE_TARGET ? "writers" : "readers",
                    json_integer((json_int_t)self->position));
    pst_report_note(item, "datasets", json_integer(position));
    const json_t *ports = json_object_get(item, "ports");
    for (size_t i = 0; i < json_array_size(ports); i++) {
        if (node->definition || (node->transformation->ports.items[i].flags & PST_PORT_LOOKUP))
            pst_report_note(dataset, "columns", json_incref(json_array_get(json_array_get(ports, i), 0)));
    }
}

/* A name, a type, letters for its kinds, and perhaps an expression. */
static json_t *describe_port(const pst_port *port, pst_arena *arena)
{
    bool has_size = port->precision > 0 && !strcasestr(port->datatype, "int") && !strcasestr(port->datatype, "date");
    const char *scale = port->scale > 0 ? pst_arena_format(arena, ",%d", port->scale) : "";
    const char *type =
        has_size ? pst_arena_format(arena, "%s(%d%s)", port->datatype, port->precision, scale) : port->datatype;
    const char *kinds = pst_arena_format(
        arena, "%s%s%s%s", port->flags & PST_PORT_INPUT ? "I" : "", port->flags & PST_PORT_OUTPUT ? "O" : "",
        port->flags & PST_PORT_VARIABLE ? "V" : "", port->flags & PST_PORT_LOOKUP ? "L" : "");
    bool computes = port->expression && *port->expression && !pst_same_name(port->expression, port->name);
    return json_pack("[o, o, s, o*]", pst_json_text(port->name), pst_json_text(type), kinds,
                     computes ? pst_json_text(port->expression) : NULL);
}

static json_t *describe_ports(drawing *self, const pst_report_node *node)
{
    json_t *ports = json_array();
    for (size_t i = 0; node->transformation && i < node->transformation->ports.count; i++)
        json_array_append_new(ports, describe_port(&node->transformation->ports.items[i], &self->arena));
    pst_fields fields = pst_report_fields(node->definition, &self->arena);
    PST_EACH (field, fields) {
        pst_port port = {field->name, .datatype = field->datatype, .precision = field->precision,
                         .scale = field->scale};
        json_array_append_new(ports, describe_port(&port, &self->arena));
    }
    return ports;
}

static json_t *describe_node(drawing *self, const pst_report_node *node)
{
    static const char *const kinds[] = {[PST_INSTANCE_SOURCE] = "Source",
                                        [PST_INSTANCE_TARGET] = "Target",
                                        [PST_INSTANCE_TRANSFORMATION] = NULL,
                                        [PST_INSTANCE_MAPPLET] = "Mapplet"};
    const char *type = node->transformation ? node->transformation->type : node->instance->type;
    type = kinds[node->instance->kind] ? kinds[node->instance->kind] : type;
    json_t *item = json_pack("{s:o, s:o, s:o}", "name", pst_json_text(node->instance->name), "type",
                             pst_json_text(type), "ports", describe_ports(self, node));
    const char *description = node->transformation ? node->transformation->description : NULL;
    description = node->definition ? node->definition->description : description;
    if (description && *description)
        json_object_set_new(item, "description", pst_json_text(description));
    add_settings(self, node, item);
    if (!node->definition && !(node->transformation && pst_same_name(type, "Lookup Procedure")))
        return item;
    const pst_entries *sessions = &self->report->sessions_of_mappings[self->position];
    PST_EACH (session, *sessions)
        add_dataset(self, node, session, item);
    if (sessions->count == 0)
        add_dataset(self, node, NULL, item);
    return item;
}

static json_int_t node_of_port(const drawing *self, const json_t *port)
{
    size_t position = self->nodes.count - 1;
    while (self->nodes.items[position].first_port > (size_t)json_integer_value(port))
        position--;
    return (json_int_t)position;
}

static json_int_t node_named(const drawing *self, const char *name)
{
    PST_EACH (node, self->nodes) {
        if (pst_same_name(node->instance->name, name))
            return node - self->nodes.items;
    }
    return -1;
}

/* One for each two instances between which a value passes, and for links to an instance that was not given. */
static json_t *links_between_nodes(const drawing *self, const pst_mapping *mapping, const json_t *pairs)
{
    json_t *holder = json_pack("{s:[]}", "links");
    for (size_t i = 0; i < json_array_size(pairs); i += 2) {
        json_int_t from = node_of_port(self, json_array_get(pairs, i));
        json_int_t to = node_of_port(self, json_array_get(pairs, i + 1));
        if (from != to)
            pst_report_note(holder, "links", json_pack("[I, I]", from, to));
    }
    PST_EACH (link, mapping->links) {
        json_int_t from = node_named(self, link->from_instance);
        json_int_t to = node_named(self, link->to_instance);
        bool is_unknown = from >= 0 && to >= 0 &&
                          !((self->nodes.items[from].definition || self->nodes.items[from].transformation) &&
                            (self->nodes.items[to].definition || self->nodes.items[to].transformation));
        if (is_unknown && from != to)
            pst_report_note(holder, "links", json_pack("[I, I]", from, to));
    }
    json_t *links = json_incref(json_object_get(holder, "links"));
    json_decref(holder);
    return links;
}

json_t *pst_report_mapping(pst_reporting *self, size_t position)
{
    drawing work = {.report = self, .position = position};
    const pst_mapping *mapping;
    pst_error ignored;
    if (pst_expand_mapplets(self->repository, self->mappings.items[position], &work.arena, &mapping, &ignored) !=
        PST_OK)
        mapping = self->mappings.items[position];
    json_t *nodes = json_array();
    size_t port_count = 0;
    PST_EACH (instance, mapping->instances) {
        pst_report_node node = {instance, pst_find_definition(self->repository, mapping, instance),
                                pst_find_transformation(self->repository, mapping, instance), port_count};
        *PST_APPEND(&work.arena, work.nodes) = node;
        json_t *item = describe_node(&work, &node);
        port_count += json_array_size(json_object_get(item, "ports"));
        json_array_append_new(nodes, item);
    }
    json_t *pairs = pst_report_port_pairs(mapping, &work.nodes, &work.arena);
    json_t *links = links_between_nodes(&work, mapping, pairs);
    json_object_set_new(pst_report_item(self, "mappings", (json_int_t)position), "size",
                        json_integer((json_int_t)work.nodes.count));
    json_t *piece =
        json_pack("{s:o, s:o, s:o, s:o, s:o}", "description", pst_json_text(mapping->description), "layout",
                  pst_lay_out(self->layouter, nodes, links), "nodes", nodes, "links", links, "pairs", pairs);
    pst_arena_free(&work.arena);
    return piece;
}
