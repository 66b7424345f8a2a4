/* What a session says of one instance of its mapping: connector, connection, partitions and settings. */
#include "session/layering.h"

/* A source and a target may have one name. */
static bool is_for_instance(const char *name, const char *type, const pst_instance *instance)
{
    if (!pst_same_name(name, instance->name))
        return false;
    if (!*type || pst_same_name(type, instance->type))
        return true;
    return instance->kind == PST_INSTANCE_TRANSFORMATION && !strcasestr(type, " Definition");
}

const char *pst_job_connector_name(const pst_job_settings *settings, const pst_instance *instance,
                                   const pst_definition *definition)
{
    bool is_source = instance->kind == PST_INSTANCE_SOURCE;
    pst_layering self = {.job = settings, .owners = is_source ? PST_OF_SOURCE : PST_OF_TARGET};
    pst_layering_add_overrides(&self, instance->name);
    const char *name = pst_settings_find(&self.values, is_source ? "Reader" : "Writer");
    if (name && *name)
        return name;
    name = pst_default_connector(definition, is_source);
    PST_EACH (layer, settings->layers) {
        PST_EACH (extension, (*layer)->extensions) {
            if (is_for_instance(extension->instance, extension->instance_type, instance))
                name = extension->subtype;
        }
    }
    return name;
}

const pst_instance_changes *pst_job_partitioning(const pst_job_settings *settings, const pst_instance *instance)
{
    const pst_instance_changes *found = NULL;
    PST_EACH (layer, settings->layers) {
        PST_EACH (changes, (*layer)->instances) {
            if (changes->partitions.count > 0 && is_for_instance(changes->instance, changes->instance_type, instance))
                found = changes;
        }
    }
    return found;
}

/* A source lists no partitions of its own, so any instance's list will do for the names. */
static bool is_for_partition(const pst_job_settings *settings, const char *name, const pst_instance *instance)
{
    size_t index = instance->partition;
    PST_EACH (layer, settings->layers) {
        PST_EACH (changes, (*layer)->instances) {
            if (index < changes->partitions.count && pst_same_name(changes->partitions.items[index].name, name))
                return true;
        }
    }
    return pst_same_name(name, pst_arena_format(settings->arena, "Partition #%zu", index + 1));
}

/* A partition without a connection of its own has the first one. */
static const pst_connection_reference *
reference_of(const pst_job_settings *settings, const pst_session_extension *extension, const pst_instance *instance)
{
    const pst_connection_reference *first = NULL;
    PST_EACH (reference, extension->connections) {
        if (!*reference->name && !*reference->variable)
            continue;
        if (*reference->partition && is_for_partition(settings, reference->partition, instance))
            return reference;
        first = first ? first : reference;
    }
    return first;
}

const pst_connection_reference *pst_job_connection_reference(const pst_job_settings *settings,
                                                             const pst_instance *instance)
{
    const pst_connection_reference *reference = NULL;
    PST_EACH (layer, settings->layers) {
        PST_EACH (extension, (*layer)->extensions) {
            bool applies = is_for_instance(extension->instance, extension->instance_type, instance);
            if (applies && reference_of(settings, extension, instance))
                reference = reference_of(settings, extension, instance);
        }
    }
    return reference;
}

static void lay_partition(pst_layering *self, const pst_partition_settings *partitions, const pst_instance *instance)
{
    PST_EACH (partition, *partitions) {
        if (is_for_partition(self->job, partition->name, instance))
            pst_layering_add(self, &partition->settings);
    }
}

/* A Lookup's connection in the session replaces the one in the mapping. */
static void lay_extension(pst_layering *self, const pst_session_extension *extension, const pst_instance *instance)
{
    pst_layering_add(self, &extension->settings);
    lay_partition(self, &extension->partition_settings, instance);
    const pst_connection_reference *reference = reference_of(self->job, extension, instance);
    if (reference && (self->owners & PST_OF_LOOKUP))
        pst_layering_put(self, "Connection Information", *reference->variable ? reference->variable : reference->name);
}

static void replace_file_layout(pst_layering *self, const pst_settings *layout)
{
    size_t kept = 0;
    PST_EACH (setting, self->values) {
        const pst_property *property = pst_property_find(setting->name, self->owners);
        if (!property || !pst_property_is_file_layout(property))
            self->values.items[kept++] = *setting;
    }
    self->values.count = kept;
    pst_layering_add(self, layout);
}

/* PowerExchange keeps a reader's settings with the source's qualifier. */
static void lay_qualifier_extension(pst_layering *self, const pst_session_layer *layer, const pst_instance *source)
{
    const char *qualifier = "";
    PST_EACH (other, self->job->layers) {
        PST_EACH (extension, (*other)->extensions) {
            if (*extension->qualifier && is_for_instance(extension->instance, extension->instance_type, source))
                qualifier = extension->qualifier;
        }
    }
    PST_EACH (extension, layer->extensions) {
        if (pst_same_name(extension->instance, qualifier))
            lay_extension(self, extension, source);
    }
}

/* connector is NULL for a transformation. The settings of a connector that --set has replaced are dropped. */
static void lay_session_changes(pst_layering *self, const pst_session_layer *layer, const pst_instance *instance,
                                const char *connector)
{
    PST_EACH (changes, layer->instances) {
        if (!is_for_instance(changes->instance, changes->instance_type, instance))
            continue;
        if (changes->flat_file.count > 0)
            replace_file_layout(self, &changes->flat_file);
        pst_layering_add(self, &changes->settings);
        lay_partition(self, &changes->partition_settings, instance);
    }
    PST_EACH (extension, layer->extensions) {
        if (is_for_instance(extension->instance, extension->instance_type, instance) &&
            pst_is_wanted_name(connector, extension->subtype))
            lay_extension(self, extension, instance);
    }
    if (instance->kind == PST_INSTANCE_SOURCE && (self->owners & PST_OF_SEQUENTIAL_FILE))
        lay_qualifier_extension(self, layer, instance);
}

/* What is said for all partitions is done once: only the first runs the scripts, and reads the common input. */
static void leave_to_first_partition(pst_layering *self, const pst_instance *instance)
{
    pst_layering own = {.job = self->job, .owners = self->owners};
    PST_EACH (layer, self->job->layers) {
        PST_EACH (extension, (*layer)->extensions) {
            if (is_for_instance(extension->instance, extension->instance_type, instance))
                lay_partition(&own, &extension->partition_settings, instance);
        }
        PST_EACH (changes, (*layer)->instances) {
            if (is_for_instance(changes->instance, changes->instance_type, instance))
                lay_partition(&own, &changes->partition_settings, instance);
        }
    }
    static const char *const inputs[] = {"Source filename", "Command"};
    for (size_t i = 0; i < PST_COUNT_OF(inputs) && instance->kind == PST_INSTANCE_SOURCE; i++) {
        const char *value = pst_settings_find(&own.values, inputs[i]);
        pst_layering_put(self, inputs[i], value ? value : "");
    }
    pst_layering_put(self, "Pre SQL", "");
    pst_layering_put(self, "Post SQL", "");
}

static void set_own_defaults(pst_properties *properties, unsigned owners, const pst_instance *instance,
                             const pst_definition *definition, pst_arena *arena)
{
    const char *table = owners & PST_OF_LOOKUP ? pst_property_text(properties, "Lookup table name") : "";
    const char *lookup_name = *table ? table : instance->name;
    const char *input = pst_arena_format(arena, "%s.dat", definition ? definition->name : lookup_name);
    pst_properties_set_default(properties, "Source filename", instance->partition == 0 ? input : "");
    pst_properties_set_default(properties, "Lookup source filename", input);
    pst_properties_set_default(properties, "Output filename", pst_arena_format(arena, "%s.out", instance->name));
    pst_properties_set_default(properties, "Merge File Name", pst_arena_format(arena, "%s.out", instance->name));
    pst_properties_set_default(properties, "Reject filename", pst_arena_format(arena, "%s.bad", instance->name));
    if (definition && instance->kind == PST_INSTANCE_TARGET && !pst_same_name(definition->database_type, "Flat File"))
        pst_properties_set_default(properties, "DELIMITED", "NO");
}

const pst_properties *pst_instance_properties(pst_job_settings *settings, const pst_instance *instance,
                                              const pst_settings *definition, unsigned owners, pst_findings *findings)
{
    const pst_definition *table = pst_find_definition(settings->job->repository, settings->job->mapping, instance);
    const char *connector = table ? pst_job_connector_name(settings, instance, table) : NULL;
    pst_layering self = {.job = settings, .mapplet = instance->mapplet, .owners = owners};
    pst_layering_add(&self, definition);
    pst_layering_add(&self, &instance->settings);
    PST_EACH (layer, settings->layers)
        lay_session_changes(&self, *layer, instance, connector);
    pst_layering_add_overrides(&self, instance->name);
    if (instance->partition > 0)
        leave_to_first_partition(&self, instance);
    const char *code_page = pst_settings_find(&self.values, "Codepage Parameter");
    if (code_page && *code_page &&
        (settings->for_run || !pst_job_unset_parameter(settings, pst_job_paste(settings, code_page))))
        pst_layering_put(&self, "CODEPAGE", code_page);
    pst_properties *properties = pst_layering_resolve(&self, findings);
    set_own_defaults(properties, owners, instance, table, settings->arena);
    return properties;
}
