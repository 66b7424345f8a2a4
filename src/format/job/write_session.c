/* What a session says, or what a task changes in one, without what the layers beneath say already. */
#include "base/text.h"
#include "format/job/writer.h"

#include <assert.h>

#define FIRST_PARTITION "Partition #1"

typedef struct {
    pst_job_writer *writer;
    const pst_session_layer *layer;
    const pst_session_layer *base; /* NULL unless the layer is a task's */
    const pst_mapping *mapping;    /* NULL when it was not given */
    bool is_own;
    bool has_partitions;
} layer_writing;

/* All that the layer says of one instance. */
typedef struct {
    const char *name;
    const char *type;
    const pst_instance *instance; /* may be NULL */
    pst_instance_changes changes;
    pst_session_extension extension; /* its subtype is NULL when there is none */
    unsigned owners;
} step_changes;

pst_yaml pst_job_value_pairs_node(pst_job_writer *writer, const pst_value_pairs *pairs, bool is_reversed)
{
    pst_yaml mapping = PST_YAML_NEW_MAPPING;
    pst_yaml list = PST_YAML_NEW_LIST;
    bool repeats_name = false;
    PST_EACH (pair, *pairs) {
        if (pair->is_reversed != is_reversed)
            continue;
        repeats_name = repeats_name || pst_yaml_find(&mapping, pair->name);
        pst_yaml item = PST_YAML_NEW_MAPPING;
        pst_yaml_add(&item, pair->name, pst_yaml_scalar(pair->value), writer->arena);
        pst_yaml_add(&mapping, pair->name, pst_yaml_scalar(pair->value), writer->arena);
        pst_yaml_add(&list, NULL, item, writer->arena);
    }
    return repeats_name ? list : mapping;
}

static pst_yaml component_node(pst_job_writer *writer, const pst_component *component, const pst_word *word)
{
    if (component->is_none || (word->owners && !component->task && !*component->task_name))
        return pst_yaml_scalar("none");
    if (!word->owners)
        return pst_job_value_pairs_node(writer, &component->assignments, false);
    pst_yaml node = PST_YAML_NEW_MAPPING;
    pst_settings settings = {0};
    const pst_task *task = component->task;
    pst_yaml_add_text(&node, task ? "name" : "task", task ? task->name : component->task_name, writer->arena);
    if (task) {
        pst_yaml_add_text(&node, "description", pst_tidy_prose(task->description, writer->arena), writer->arena);
        pst_yaml_add_filled(&node, "commands", pst_job_value_pairs_node(writer, &task->pairs, false), writer->arena);
        pst_job_lay(writer, &settings, &task->settings, PST_OF_TASK);
    }
    pst_job_lay(writer, &settings, &component->settings, PST_OF_TASK);
    pst_job_put_settings(
        writer, &node, &settings,
        (pst_settings_place){PST_OF_TASK, task ? &(pst_settings){0} : NULL, .shapes = {&pst_component_shape}});
    node.is_inline = !task;
    return node;
}

static void put_components(const layer_writing *self, pst_yaml *node)
{
    for (const pst_word *word = pst_component_words; word->word; word++) {
        const pst_component *last = NULL;
        PST_EACH (component, self->layer->components)
            last = pst_same_name(component->type, word->powercenter) ? component : last;
        pst_yaml entry = last ? component_node(self->writer, last, word) : PST_YAML_NEW_MAPPING;
        if (last && (!self->is_own || entry.children.count > 0))
            pst_yaml_add(node, word->word, entry, self->writer->arena);
    }
}

static bool is_for(const char *name, const char *type, const step_changes *step)
{
    bool is_definition = strcasestr(type, " Definition") || strcasestr(step->type, " Definition");
    return pst_same_name(name, step->name) && (!is_definition || !*type || pst_same_name(type, step->type));
}

static step_changes gather(const layer_writing *self, const char *name, const char *type)
{
    pst_job_writer *writer = self->writer;
    step_changes step = {name, type, self->mapping ? pst_find_step(self->mapping, name, type) : NULL, .owners = 0};
    PST_EACH (changes, self->layer->instances)
        step.changes = is_for(changes->instance, changes->instance_type, &step) ? *changes : step.changes;
    PST_EACH (extension, self->layer->extensions)
        step.extension = is_for(extension->instance, extension->instance_type, &step) ? *extension : step.extension;
    const pst_transformation *transformation =
        step.instance ? pst_find_transformation(writer->repository, self->mapping, step.instance) : NULL;
    if (transformation || (step.instance && !*type))
        step.type = transformation ? transformation->type : step.instance->type;
    return step;
}

static void lay_partition(const layer_writing *self, const step_changes *step, const pst_partition_settings *all,
                          const char *name, pst_settings *merged)
{
    PST_EACH (partition, *all) {
        if (pst_same_name(partition->name, name))
            pst_job_lay(self->writer, merged, &partition->settings, step->owners);
    }
}

static const pst_connection_reference *find_connection(const step_changes *step, const char *partition)
{
    PST_EACH (reference, step->extension.connections) {
        if ((*reference->name || *reference->variable) && pst_is_wanted_name(partition, reference->partition))
            return reference;
    }
    return NULL;
}

static void put_connection(const layer_writing *self, pst_yaml *node, const pst_connection_reference *reference)
{
    if (reference)
        pst_yaml_add_text(node, "connection", *reference->variable ? reference->variable : reference->name,
                          self->writer->arena);
}

static void put_partition(const layer_writing *self, pst_yaml *partitions, const step_changes *step, const char *name,
                          const pst_partition *declared)
{
    pst_job_writer *writer = self->writer;
    if (!*name || pst_yaml_find(partitions, name))
        return;
    pst_yaml node = PST_YAML_NEW_MAPPING;
    pst_yaml_add_text(&node, "declared", declared ? "" : "false", writer->arena);
    put_connection(self, &node, find_connection(step, name));
    pst_settings settings = {0};
    lay_partition(self, step, &step->changes.partition_settings, name, &settings);
    lay_partition(self, step, &step->extension.partition_settings, name, &settings);
    pst_job_put_settings(writer, &node, &settings,
                         (pst_settings_place){step->owners, NULL, .shapes = {&pst_partition_shape}});
    pst_yaml ranges = PST_YAML_NEW_LIST;
    for (size_t i = 0; declared && i < declared->ranges.count; i++) {
        pst_yaml range = {.kind = PST_YAML_MAPPING, .is_inline = true};
        pst_job_put_members(writer, &range, &pst_key_range_shape, &declared->ranges.items[i]);
        pst_yaml_add(&ranges, NULL, range, writer->arena);
    }
    pst_yaml_add_filled(&node, "ranges", ranges, writer->arena);
    pst_yaml_add(partitions, name, node, writer->arena);
}

static void put_partitions(const layer_writing *self, pst_yaml *node, const step_changes *step)
{
    pst_job_put_members(self->writer, node, &pst_changes_shape, &step->changes);
    pst_yaml partitions = PST_YAML_NEW_MAPPING;
    PST_EACH (partition, step->changes.partitions)
        put_partition(self, &partitions, step, partition->name, partition);
    PST_EACH (partition, step->changes.partition_settings)
        put_partition(self, &partitions, step, partition->name, NULL);
    PST_EACH (partition, step->extension.partition_settings)
        put_partition(self, &partitions, step, partition->name, NULL);
    PST_EACH (reference, step->extension.connections)
        put_partition(self, &partitions, step, reference->partition, NULL);
    pst_yaml_add_filled(node, "partitions", partitions, self->writer->arena);
}

static bool is_same_layout(pst_job_writer *writer, const pst_settings *layout, const pst_settings *beneath)
{
    pst_property_list properties = pst_properties_with_keys(PST_OF_FLAT_FILE, writer->arena);
    PST_EACH (each, properties) {
        const char *new = pst_settings_find(layout, (*each)->name);
        const char *old = pst_settings_find(beneath, (*each)->name);
        if ((new || pst_property_is_file_layout(*each)) &&
            strcmp(pst_tidy_setting(*each, new ? new : (*each)->default_value, writer->arena),
                   pst_tidy_setting(*each, old ? old : (*each)->default_value, writer->arena)) != 0)
            return false;
    }
    return pst_settings_find(beneath, "DELIMITED") != NULL;
}

/* A session's layout replaces the whole of the definition's. */
static void put_layout(const layer_writing *self, pst_yaml *node, const step_changes *step, pst_settings *beneath)
{
    const pst_settings *layout = &step->changes.flat_file;
    if (layout->count == 0 || (beneath && is_same_layout(self->writer, layout, beneath)))
        return;
    pst_settings others = {0};
    for (size_t i = 0; beneath && i < beneath->count; i++) {
        const pst_property *property = pst_property_find(beneath->items[i].name, step->owners);
        if (!property || !pst_property_is_file_layout(property))
            *PST_APPEND(self->writer->arena, others) = beneath->items[i];
    }
    pst_yaml entries = {.kind = PST_YAML_MAPPING, .is_inline = true};
    pst_job_put_settings(self->writer, &entries, layout,
                         (pst_settings_place){PST_OF_FLAT_FILE, &others, .shapes = {NULL}});
    pst_yaml_add(node, "layout", entries, self->writer->arena);
    pst_job_lay(self->writer, &others, layout, step->owners);
    if (beneath)
        *beneath = others;
}

static pst_settings settings_of(const layer_writing *self, const step_changes *step)
{
    const char *folded = self->has_partitions ? "" : FIRST_PARTITION;
    pst_settings settings = {0};
    pst_job_lay(self->writer, &settings, &step->changes.settings, step->owners);
    lay_partition(self, step, &step->changes.partition_settings, folded, &settings);
    pst_job_lay(self->writer, &settings, &step->extension.settings, step->owners);
    lay_partition(self, step, &step->extension.partition_settings, folded, &settings);
    const char *merge = pst_settings_find(&settings, "Merge Type");
    bool merges = !merge || !pst_same_name(merge, "No Merge") || !self->is_own;
    pst_settings kept = {0};
    PST_EACH (setting, settings) {
        bool is_replaced = (step->owners & PST_OF_LOOKUP) && find_connection(step, NULL) &&
                           pst_same_name(setting->name, "Connection Information");
        if (!is_replaced && (merges || strncmp(setting->name, "Merge File", strlen("Merge File")) != 0))
            *PST_APPEND(self->writer->arena, kept) = *setting;
    }
    return kept;
}

static void put_step_changes(const layer_writing *self, pst_yaml *node, step_changes *step)
{
    pst_job_writer *writer = self->writer;
    const char *usual = pst_connector_beneath(writer->repository, self->mapping, step->instance, self->base);
    const char *connector = step->extension.subtype ? step->extension.subtype : usual;
    step->owners = pst_changes_owners(step->type, connector);
    if ((step->owners & (PST_OF_SOURCE | PST_OF_TARGET)) && !pst_same_name(connector, usual))
        pst_yaml_add_text(node, step->owners & PST_OF_SOURCE ? "reader" : "writer", connector, writer->arena);
    if (step->owners & PST_OF_SEQUENTIAL_FILE)
        pst_yaml_add_text(node, "qualifier", step->extension.qualifier, writer->arena);
    const pst_connection_reference *reference = find_connection(step, NULL);
    put_connection(self, node, reference);
    pst_yaml_add_text(node, "vendor", reference ? reference->subtype : "", writer->arena);
    pst_settings *beneath = step->instance && self->is_own
                                ? pst_job_definition_settings(writer, self->mapping, step->instance, step->owners)
                                : NULL;
    if (beneath)
        pst_job_lay(writer, beneath, &step->instance->settings, step->owners);
    put_layout(self, node, step, beneath);
    pst_settings settings = settings_of(self, step);
    pst_job_put_settings(writer, node, &settings,
                         (pst_settings_place){step->owners, beneath, .shapes = {&pst_changes_shape}, self->is_own});
    if (self->has_partitions)
        put_partitions(self, node, step);
}

static void put_step(const layer_writing *self, pst_yaml *steps, pst_text_list *seen, const char *name,
                     const char *type)
{
    pst_job_writer *writer = self->writer;
    const char *identity = pst_arena_format(writer->arena, "%s/%s", name, strcasestr(type, " Definition") ? type : "");
    if (pst_is_one_of(identity, seen->items, seen->count))
        return;
    *PST_APPEND(writer->arena, *seen) = identity;
    step_changes step = gather(self, name, type);
    pst_yaml node = {.kind = PST_YAML_MAPPING, .is_inline = true};
    if (!step.instance || !pst_outline_step(writer->repository, self->mapping, step.instance, writer->arena).is_known)
        pst_job_put_type(writer, &node, pst_step_words, step.type);
    size_t identifying = node.children.count;
    put_step_changes(self, &node, &step);
    if (node.children.count > identifying && (step.instance || !self->mapping))
        pst_job_put_named(writer, steps, name, node);
}

/* A single partition is how PowerCenter spells none. */
static bool has_partitions(const pst_session_layer *layer)
{
    PST_EACH (changes, layer->instances) {
        PST_EACH (partition, changes->partitions) {
            if (changes->partitions.count > 1 || partition->ranges.count > 0 ||
                !pst_same_name(partition->name, FIRST_PARTITION))
                return true;
        }
    }
    return false;
}

static bool may_set_row_types(const pst_mapping *mapping)
{
    for (size_t i = 0; mapping && i < mapping->instances.count; i++) {
        if (pst_same_name(mapping->instances.items[i].type, "Update Strategy"))
            return true;
    }
    return !mapping;
}

static void put_own_settings(const layer_writing *self, pst_yaml *node, const pst_session *session)
{
    pst_job_writer *writer = self->writer;
    const char *config_name = self->layer->config_name;
    pst_settings settings = {0};
    pst_settings beneath = {0};
    const pst_object *config = NULL;
    if (self->is_own) {
        config = pst_resolve(writer->repository, session->folder, (pst_reference){PST_OBJECT_CONFIG, config_name, ""})
                     .object;
        pst_settings_put(&settings, "Session Sort Order", session->sort_order, writer->arena);
    }
    if (config)
        pst_job_lay(writer, &beneath, &config->named_settings->settings, PST_OF_SESSION);
    if (may_set_row_types(self->mapping))
        pst_settings_put(&beneath, "Treat source rows as", PST_ANOTHER_VALUE, writer->arena);
    pst_job_lay(writer, &settings, &self->layer->config_changes, PST_OF_SESSION);
    pst_job_lay(writer, &settings, &self->layer->settings, PST_OF_SESSION);
    if (!pst_same_name(config_name, self->is_own ? PST_USUAL_CONFIGURATION : ""))
        pst_yaml_add(node, "configuration", pst_yaml_scalar(config_name), writer->arena);
    bool is_known = self->is_own && (config || !*config_name || pst_same_name(config_name, PST_USUAL_CONFIGURATION));
    /* A configuration that was not given may yet come with the run, and what the session changes in it must win. */
    PST_EACH (change, self->layer->config_changes) {
        const pst_property *property = pst_property_find(change->name, PST_OF_SESSION);
        if (!config && property)
            pst_settings_put(&beneath, property->name, PST_ANOTHER_VALUE, writer->arena);
    }
    pst_job_put_settings(
        writer, node, &settings,
        (pst_settings_place){PST_OF_SESSION, is_known ? &beneath : NULL, .shapes = {&pst_layer_shape}});
}

void pst_job_put_layer(pst_job_writer *writer, pst_yaml *node, const pst_session *session,
                       const pst_session_layer *layer)
{
    bool is_own = session && layer == &session->layer;
    layer_writing self = {
        .writer = writer,
        .layer = layer,
        .base = session && !is_own ? &session->layer : NULL,
        .mapping = session ? pst_mapping_of_session(writer->repository, session, writer->arena) : NULL,
        .is_own = is_own,
        .has_partitions = has_partitions(layer) || (!is_own && (!session || has_partitions(&session->layer))),
    };
    put_own_settings(&self, node, session);
    pst_yaml steps = PST_YAML_NEW_MAPPING;
    pst_text_list seen = {0};
    PST_EACH (changes, layer->instances)
        put_step(&self, &steps, &seen, changes->instance, changes->instance_type);
    PST_EACH (extension, layer->extensions)
        put_step(&self, &steps, &seen, extension->instance, extension->instance_type);
    pst_yaml_add_filled(node, "steps", steps, writer->arena);
    put_components(&self, node);
}

void pst_job_put_session(pst_job_writer *writer, pst_yaml *node, const pst_session *session)
{
    assert(session);
    pst_job_put_members(writer, node, &pst_session_shape, session);
    pst_job_put_layer(writer, node, session, &session->layer);
}
