/* The settings of a session, a workflow and a task. */
#include "base/buffer.h"
#include "session/layering.h"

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

static pst_layering lay_session(const pst_job_settings *settings)
{
    pst_layering self = {.job = settings, .owners = PST_OF_SESSION};
    const pst_job *job = settings->job;
    const pst_folder *folder = job->session ? job->session->folder : (job->mapping ? job->mapping->folder : NULL);
    if (folder)
        pst_layering_add(&self, &folder->session_defaults);
    const pst_named_settings *config = find_config(settings);
    if (config)
        pst_layering_add(&self, &config->settings);
    if (settings->job->session)
        pst_layering_put(&self, "Session Sort Order", settings->job->session->sort_order);
    PST_EACH (layer, settings->layers) {
        pst_layering_add(&self, &(*layer)->config_changes);
        pst_layering_add(&self, &(*layer)->settings);
    }
    pst_layering_add_overrides(&self, settings->job->name);
    return self;
}

static pst_layering lay_workflow(const pst_job_settings *settings)
{
    pst_layering self = {.job = settings, .owners = PST_OF_WORKFLOW};
    if (settings->job->workflow) {
        const pst_job *job = settings->job;
        const char *own_file =
            job->run.instance ? pst_settings_find(&job->workflow->run_instances, job->run.instance) : NULL;
        pst_layering_add(&self, &job->workflow->settings);
        if (own_file && *own_file)
            pst_layering_put(&self, "Parameter Filename", own_file);
        pst_layering_add_overrides(&self, settings->job->workflow->name);
    }
    return self;
}

static void lay_under_custom_properties(pst_layering *self, const pst_settings *service)
{
    const char *own = pst_settings_find(&self->values, "Custom Properties");
    pst_buffer all = {0};
    PST_EACH (pair, *service)
        pst_buffer_add_format(&all, "%s=%s;", pair->name, pair->value);
    pst_buffer_add_text(&all, own ? own : "");
    pst_layering_put(self, "Custom Properties", pst_buffer_finish(&all, self->job->arena));
}

const pst_properties *pst_session_properties(pst_job_settings *settings, pst_findings *findings)
{
    pst_layering self = lay_session(settings);
    lay_under_custom_properties(&self, &settings->options->service.custom_properties);
    pst_properties *properties = pst_layering_resolve(&self, findings);
    pst_properties_set_default(properties, "Session Log File Name",
                               pst_arena_format(settings->arena, "%s.log", settings->job->name));
    return properties;
}

const pst_properties *pst_workflow_properties(pst_job_settings *settings, pst_findings *findings)
{
    pst_layering self = lay_workflow(settings);
    pst_properties *properties = pst_layering_resolve(&self, findings);
    pst_properties_set_default(properties, "Workflow Log File Name",
                               pst_arena_format(settings->arena, "%s.log", settings->job->workflow->name));
    return properties;
}

const pst_properties *pst_task_properties(const pst_job_settings *settings, const pst_settings *definition,
                                          const pst_settings *changes, pst_findings *findings)
{
    pst_layering self = {.job = settings, .owners = PST_OF_TASK};
    pst_layering_add(&self, definition);
    pst_layering_add(&self, changes);
    pst_layering_add_overrides(&self, settings->job->name);
    return pst_layering_resolve(&self, findings);
}

static const char *parameter_file_of(pst_layering layers)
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
