/* The layers of a job's settings. */
#include "base/buffer.h"
#include "session/settings_internal.h"

/* The settings of one object while its layers are laid, each under the table's name for it. */
typedef struct {
    const pst_job_settings *job;
    const pst_mapping *mapplet;
    unsigned owners;
    pst_settings values;
} layering;

static void lay_one(layering *self, const char *name, const char *value)
{
    const pst_property *property = pst_property_find(name, self->owners);
    pst_settings_put(&self->values, property ? property->name : name, value, self->job->arena);
}

static void lay(layering *self, const pst_settings *layer)
{
    PST_EACH (setting, *layer)
        lay_one(self, setting->name, setting->value);
}

static void lay_override(layering *self, const pst_override *override)
{
    if (!pst_property_find(override->name, self->owners))
        return;
    lay_one(self, override->name, override->value);
    if (pst_same_name(override->name, "CODEPAGE") && pst_settings_find(&self->values, "Codepage Parameter"))
        lay_one(self, "Codepage Parameter", "");
    if (override->was_applied)
        *override->was_applied = true;
}

static bool holds_sql(const char *name)
{
    static const char *const others[] = {"Source Filter", "Lookup Source Filter", "User Defined Join",
                                         "Update Override"};
    return strcasestr(name, "SQL") || pst_is_one_of(name, others, PST_COUNT_OF(others));
}

static void lay_service_override(layering *self, const pst_service_override *override)
{
    /* A session and its workflow both have a parameter file. */
    if (self->owners == PST_OF_WORKFLOW && (override->task || override->mapping))
        return;
    PST_EACH (setting, override->settings)
        lay_override(self, &(pst_override){NULL, setting->name, setting->value, override->was_applied});
    PST_EACH (replacement, override->sql) {
        PST_EACH (setting, self->values) {
            if (!holds_sql(setting->name) || !strstr(setting->value, replacement->name))
                continue;
            setting->value = pst_replace_all(setting->value, replacement->name, replacement->value, self->job->arena);
            *override->was_applied = true;
        }
    }
}

/* The command line wins over the service file. In each, one that names the object wins over one for all. */
static void lay_overrides(layering *self, const char *object)
{
    PST_EACH (override, self->job->overrides) {
        if (!(*override)->instance)
            lay_service_override(self, *override);
    }
    PST_EACH (override, self->job->overrides) {
        if ((*override)->instance && pst_same_name((*override)->instance, object))
            lay_service_override(self, *override);
    }
    PST_EACH (override, self->job->options->overrides) {
        if (!override->instance)
            lay_override(self, override);
    }
    PST_EACH (override, self->job->options->overrides) {
        if (override->instance && pst_same_name(override->instance, object))
            lay_override(self, override);
    }
}

static pst_status resolve_one(const layering *self, pst_setting setting, pst_properties *properties, pst_error *error)
{
    const pst_property *property = pst_property_find(setting.name, self->owners);
    if (!property || property->type == PST_PROPERTY_EXPRESSION)
        return pst_properties_set(properties, setting.name, setting.value, error);
    const char *value = pst_job_paste_within(self->job, self->mapplet, setting.value);
    pst_status status = pst_properties_set(properties, setting.name, value, error);
    const char *parameter = pst_job_unset_parameter(self->job, value);
    if (status != PST_INVALID || !parameter)
        return status;
    if (!self->job->for_run)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "%s in '%s' has no value; give one with --param or --param-file", parameter,
                    setting.name);
}

static pst_properties *resolve(const layering *self, pst_findings *findings)
{
    pst_properties *properties = pst_properties_new(self->owners, self->job->arena);
    PST_EACH (setting, self->values) {
        pst_error error;
        pst_findings_add(findings, resolve_one(self, *setting, properties, &error), &error, self->job->arena);
    }
    return properties;
}

static const pst_named_settings *find_config(const pst_job_settings *settings)
{
    const char *name = "";
    PST_EACH (layer, settings->layers) {
        if (*(*layer)->config_name)
            name = (*layer)->config_name;
    }
    if (!*name || !settings->job->session)
        return NULL;
    const pst_job *job = settings->job;
    pst_reference reference = {PST_OBJECT_CONFIG, name, ""};
    const pst_object *config = pst_resolve(job->repository, job->session->folder, reference).object;
    return config ? config->named_settings : NULL;
}

static layering lay_session(const pst_job_settings *settings)
{
    layering self = {.job = settings, .owners = PST_OF_SESSION};
    const pst_job *job = settings->job;
    const pst_folder *folder = job->session ? job->session->folder : (job->mapping ? job->mapping->folder : NULL);
    if (folder)
        lay(&self, &folder->session_defaults);
    const pst_named_settings *config = find_config(settings);
    if (config)
        lay(&self, &config->settings);
    if (settings->job->session)
        lay_one(&self, "Session Sort Order", settings->job->session->sort_order);
    PST_EACH (layer, settings->layers) {
        lay(&self, &(*layer)->config_changes);
        lay(&self, &(*layer)->settings);
    }
    lay_overrides(&self, settings->job->name);
    return self;
}

static layering lay_workflow(const pst_job_settings *settings)
{
    layering self = {.job = settings, .owners = PST_OF_WORKFLOW};
    if (settings->job->workflow) {
        const pst_job *job = settings->job;
        const char *own_file =
            job->run.instance ? pst_settings_find(&job->workflow->run_instances, job->run.instance) : NULL;
        lay(&self, &job->workflow->settings);
        if (own_file && *own_file)
            lay_one(&self, "Parameter Filename", own_file);
        lay_overrides(&self, settings->job->workflow->name);
    }
    return self;
}

static void lay_under_custom_properties(layering *self, const pst_settings *service)
{
    const char *own = pst_settings_find(&self->values, "Custom Properties");
    pst_buffer all = {0};
    PST_EACH (pair, *service)
        pst_buffer_add_format(&all, "%s=%s;", pair->name, pair->value);
    pst_buffer_add_text(&all, own ? own : "");
    lay_one(self, "Custom Properties", pst_buffer_finish(&all, self->job->arena));
}

const pst_properties *pst_session_properties(pst_job_settings *settings, pst_findings *findings)
{
    layering self = lay_session(settings);
    lay_under_custom_properties(&self, &settings->options->service.custom_properties);
    pst_properties *properties = resolve(&self, findings);
    pst_properties_set_default(properties, "Session Log File Name",
                               pst_arena_format(settings->arena, "%s.log", settings->job->name));
    return properties;
}

const pst_properties *pst_workflow_properties(pst_job_settings *settings, pst_findings *findings)
{
    layering self = lay_workflow(settings);
    pst_properties *properties = resolve(&self, findings);
    pst_properties_set_default(properties, "Workflow Log File Name",
                               pst_arena_format(settings->arena, "%s.log", settings->job->workflow->name));
    return properties;
}

const pst_properties *pst_task_properties(const pst_job_settings *settings, const pst_settings *definition,
                                          const pst_settings *changes, pst_findings *findings)
{
    layering self = {.job = settings, .owners = PST_OF_TASK};
    lay(&self, definition);
    lay(&self, changes);
    lay_overrides(&self, settings->job->name);
    return resolve(&self, findings);
}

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
    layering self = {.job = settings, .owners = is_source ? PST_OF_SOURCE : PST_OF_TARGET};
    lay_overrides(&self, instance->name);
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

static void lay_partition(layering *self, const pst_partition_settings *partitions, const pst_instance *instance)
{
    PST_EACH (partition, *partitions) {
        if (is_for_partition(self->job, partition->name, instance))
            lay(self, &partition->settings);
    }
}

/* A Lookup's connection in the session replaces the one in the mapping. */
static void lay_extension(layering *self, const pst_session_extension *extension, const pst_instance *instance)
{
    lay(self, &extension->settings);
    lay_partition(self, &extension->partition_settings, instance);
    const pst_connection_reference *reference = reference_of(self->job, extension, instance);
    if (reference && (self->owners & PST_OF_LOOKUP))
        lay_one(self, "Connection Information", *reference->variable ? reference->variable : reference->name);
}

static void replace_file_layout(layering *self, const pst_settings *layout)
{
    size_t kept = 0;
    PST_EACH (setting, self->values) {
        const pst_property *property = pst_property_find(setting->name, self->owners);
        if (!property || !pst_property_is_file_layout(property))
            self->values.items[kept++] = *setting;
    }
    self->values.count = kept;
    lay(self, layout);
}

/* PowerExchange keeps a reader's settings with the source's qualifier. */
static void lay_qualifier_extension(layering *self, const pst_session_layer *layer, const pst_instance *source)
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
static void lay_session_changes(layering *self, const pst_session_layer *layer, const pst_instance *instance,
                                const char *connector)
{
    PST_EACH (changes, layer->instances) {
        if (!is_for_instance(changes->instance, changes->instance_type, instance))
            continue;
        if (changes->flat_file.count > 0)
            replace_file_layout(self, &changes->flat_file);
        lay(self, &changes->settings);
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
static void leave_to_first_partition(layering *self, const pst_instance *instance)
{
    layering own = {.job = self->job, .owners = self->owners};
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
        lay_one(self, inputs[i], value ? value : "");
    }
    lay_one(self, "Pre SQL", "");
    lay_one(self, "Post SQL", "");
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
    layering self = {.job = settings, .mapplet = instance->mapplet, .owners = owners};
    lay(&self, definition);
    lay(&self, &instance->settings);
    PST_EACH (layer, settings->layers)
        lay_session_changes(&self, *layer, instance, connector);
    lay_overrides(&self, instance->name);
    if (instance->partition > 0)
        leave_to_first_partition(&self, instance);
    const char *code_page = pst_settings_find(&self.values, "Codepage Parameter");
    if (code_page && *code_page &&
        (settings->for_run || !pst_job_unset_parameter(settings, pst_job_paste(settings, code_page))))
        lay_one(&self, "CODEPAGE", code_page);
    pst_properties *properties = resolve(&self, findings);
    set_own_defaults(properties, owners, instance, table, settings->arena);
    return properties;
}

static const char *parameter_file_of(layering layers)
{
    const char *name = pst_settings_find(&layers.values, "Parameter Filename");
    return name && !pst_text_is_blank(name) ? name : NULL;
}

const char *pst_workflow_parameter_file(const pst_job_settings *settings)
{
    return parameter_file_of(lay_workflow(settings));
}

const char *pst_session_parameter_file(const pst_job_settings *settings)
{
    return settings->job->mapping ? parameter_file_of(lay_session(settings)) : NULL;
}
