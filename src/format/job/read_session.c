/* What a session says, or what a task changes in one. */
#include "base/text.h"
#include "format/job/reader.h"

/* One entry under steps: it makes the instance's changes, and an extension if its reader or writer has any. */
typedef struct {
    pst_job_reader *reader;
    unsigned owners;
    pst_instance_changes changes;
    pst_session_extension extension;
} step_changes;

static void add_value_pair(pst_job_reader *reader, const char *name, const pst_yaml *value, pst_value_pairs *pairs)
{
    if (!name)
        name = pst_arena_format(reader->arena, "Command%zu", pairs->count + 1);
    *PST_APPEND(reader->arena, *pairs) = (pst_value_pair){name, pst_job_text(reader, value, ""), false};
}

pst_value_pairs pst_job_read_value_pairs(pst_job_reader *reader, const pst_yaml *node)
{
    pst_value_pairs pairs = {0};
    const pst_yaml *items = pst_job_items(reader, node);
    PST_EACH (item, items->children) {
        if (item->kind != PST_YAML_MAPPING) {
            add_value_pair(reader, NULL, item, &pairs);
            continue;
        }
        PST_EACH (entry, item->children)
            add_value_pair(reader, entry->key, entry, &pairs);
    }
    return pairs;
}

static pst_component read_component(pst_job_reader *reader, const pst_yaml *node, const pst_word *word)
{
    pst_component component = {.type = word->powercenter, .task_name = ""};
    component.is_none = node->kind == PST_YAML_TEXT && strcmp(node->text, "none") == 0;
    if (component.is_none)
        return component;
    if (!word->owners) {
        component.assignments = pst_job_read_value_pairs(reader, node);
        return component;
    }
    bool is_mail = strstr(word->word, "mail") != NULL;
    bool is_line = !is_mail && node->kind == PST_YAML_TEXT;
    pst_job_fill(reader, is_line ? NULL : node, PST_PARTS({&pst_component_shape, NULL}), PST_OF_TASK,
                 &component.settings);
    if (pst_yaml_find(node, "task")) {
        component.task_name = pst_job_text_at(reader, node, "task", "");
        return component;
    }
    pst_task *task = PST_NEW(reader->arena, pst_task);
    *task = (pst_task){
        .name = pst_job_name(reader, node),
        .description = pst_job_text_at(reader, node, "description", ""),
        .type = is_mail ? "Email" : "Command",
        .settings = component.settings,
        .pairs = pst_job_read_value_pairs(reader, is_line ? node : pst_yaml_find(node, "commands")),
    };
    if (reader->has_own_defaults)
        pst_add_own_defaults(&task->settings, PST_OF_TASK, reader->arena);
    return (pst_component){.type = word->powercenter, .task_name = task->name, .task = task};
}

static void share_out(step_changes *self, const pst_settings *settings, pst_settings *own, pst_settings *connector)
{
    PST_EACH (setting, *settings) {
        const pst_property *property = pst_property_find(setting->name, self->owners);
        pst_settings *place = property && !pst_belongs_to_connector(property) ? own : connector;
        *PST_APPEND(self->reader->arena, *place) = *setting;
    }
}

static void read_connection(step_changes *self, const pst_yaml *node, const char *partition, const char *vendor)
{
    const char *name = pst_job_text_at(self->reader, node, "connection", "");
    if (!*name)
        return;
    bool is_variable = name[0] == '$';
    *PST_APPEND(self->reader->arena, self->extension.connections) = (pst_connection_reference){
        .role = "DB Connection",
        .name = is_variable ? "" : name,
        .variable = is_variable ? name : "",
        .type = "Relational",
        .subtype = vendor,
        .partition = partition,
    };
}

static void read_partition(step_changes *self, const pst_yaml *entry, const char *vendor)
{
    pst_job_reader *reader = self->reader;
    pst_settings settings = {0};
    pst_job_fill(reader, entry, PST_PARTS({&pst_partition_shape, NULL}), self->owners, &settings);
    pst_named_settings own = {.name = entry->key};
    pst_named_settings connector = {.name = entry->key};
    share_out(self, &settings, &own.settings, &connector.settings);
    *PST_APPEND(reader->arena, self->changes.partition_settings) = own;
    if (connector.settings.count > 0)
        *PST_APPEND(reader->arena, self->extension.partition_settings) = connector;
    read_connection(self, entry, entry->key, vendor);
    pst_partition partition = {.name = entry->key};
    const pst_yaml *ranges = pst_job_items(reader, pst_yaml_find(entry, "ranges"));
    PST_EACH (range, ranges->children)
        pst_job_fill(reader, range, PST_PARTS({&pst_key_range_shape, PST_APPEND(reader->arena, partition.ranges)}), 0,
                     NULL);
    if (pst_job_flag(reader, pst_yaml_find(entry, "declared"), true))
        *PST_APPEND(reader->arena, self->changes.partitions) = partition;
}

static void read_layout(step_changes *self, const pst_yaml *node)
{
    pst_settings *layout = &self->changes.flat_file;
    pst_job_fill(self->reader, node, PST_PARTS({0}), PST_OF_FLAT_FILE, layout);
    if (node && !pst_settings_find(layout, "DELIMITED"))
        pst_settings_put(layout, "DELIMITED", "YES", self->reader->arena);
    if (node && self->reader->has_own_defaults && !pst_settings_find(layout, "QUOTE_CHARACTER"))
        pst_settings_put(layout, "QUOTE_CHARACTER", "DOUBLE", self->reader->arena);
}

static void refuse_step(pst_job_reader *reader, const pst_yaml *entry, const pst_mapping *mapping)
{
    pst_text_list known = {0};
    PST_EACH (instance, mapping->instances)
        *PST_APPEND(reader->arena, known) = instance->name;
    pst_job_refuse_name(reader, entry, "the step", pst_job_name(reader, entry), &known);
}

static void read_step(pst_job_reader *reader, const pst_yaml *entry, const pst_mapping *mapping,
                      const pst_session_layer *base, pst_session_layer *layer)
{
    const char *name = pst_job_name(reader, entry);
    const char *type = pst_job_type(reader, entry, pst_step_words);
    const pst_instance *instance = mapping ? pst_find_step(mapping, name, type ? type : "") : NULL;
    if (mapping && !instance && !type)
        refuse_step(reader, entry, mapping);
    if (!instance && !type)
        return;
    type = type ? type : instance->type;
    bool is_source = pst_same_name(type, "Source Definition");
    const char *named = pst_job_text_at(reader, entry, is_source ? "reader" : "writer", NULL);
    const char *connector = named ? named : pst_connector_beneath(reader->repository, mapping, instance, base);
    step_changes self = {
        .reader = reader,
        .owners = pst_changes_owners(type, connector),
        .changes = {.instance = name, .instance_type = type},
        .extension = {name, type, "", connector, .qualifier = pst_job_text_at(reader, entry, "qualifier", "")},
    };
    bool is_missing = instance && !pst_outline_step(reader->repository, mapping, instance, reader->arena).is_known;
    pst_settings settings = {0};
    pst_job_fill(reader, entry, PST_PARTS({&pst_changes_shape, &self.changes}),
                 is_missing && !named && !pst_yaml_find(entry, "type") ? PST_OF_ANYTHING : self.owners, &settings);
    share_out(&self, &settings, &self.changes.settings, &self.extension.settings);
    read_layout(&self, pst_yaml_find(entry, "layout"));
    const char *vendor = pst_job_text_at(reader, entry, "vendor", "");
    read_connection(&self, entry, "", vendor);
    const pst_yaml *partitions = pst_job_entries(reader, pst_yaml_find(entry, "partitions"));
    PST_EACH (partition, partitions->children)
        read_partition(&self, partition, vendor);
    *PST_APPEND(reader->arena, layer->instances) = self.changes;
    const pst_session_extension *extension = &self.extension;
    if (named || *extension->qualifier ||
        extension->settings.count + extension->connections.count + extension->partition_settings.count > 0)
        *PST_APPEND(reader->arena, layer->extensions) = *extension;
}

void pst_job_read_layer(pst_job_reader *reader, const pst_yaml *node, const pst_part *parts, const pst_session *session,
                        pst_session_layer *layer)
{
    pst_job_fill(reader, node, parts, PST_OF_SESSION, &layer->settings);
    bool is_own = session && layer == &session->layer;
    layer->config_name = pst_job_text_at(reader, node, "configuration", is_own ? PST_USUAL_CONFIGURATION : "");
    const pst_mapping *mapping = session ? pst_mapping_of_session(reader->repository, session, reader->arena) : NULL;
    const pst_yaml *steps = pst_job_entries(reader, pst_yaml_find(node, "steps"));
    PST_EACH (entry, steps->children)
        read_step(reader, entry, mapping, session && !is_own ? &session->layer : NULL, layer);
    for (const pst_word *word = pst_component_words; word->word; word++) {
        const pst_yaml *entry = pst_yaml_find(node, word->word);
        if (entry)
            *PST_APPEND(reader->arena, layer->components) = read_component(reader, entry, word);
    }
}
