/* What applies to a job from outside its export: parameter files, and the overrides of the service file. */
#include "base/shadow_paths.h"
#include "session/settings_internal.h"

const char *pst_job_state_owner(const pst_job *job, pst_arena *arena)
{
    if (!job->workflow)
        return "";
    if (job->run.may_overlap && job->run.instance)
        return pst_arena_format(arena, "%s[%s]", job->workflow->name, job->run.instance);
    return job->workflow->name;
}

static pst_status load_parameters(pst_job_settings *settings, const char *file, pst_error *error)
{
    const pst_job *job = settings->job;
    pst_parameter_scope scope = {
        .service = pst_job_parameter(settings, "$PMIntegrationServiceName"),
        .folder = pst_job_parameter(settings, "$PMFolderName"),
        .workflow = pst_job_parameter(settings, "$PMWorkflowName"),
        .task = job->name,
        .session = job->session ? job->session->name : "",
        .is_unicode = settings->options->is_unicode,
        .code_page = settings->options->service.code_page,
    };
    file = pst_path_to_read(&settings->options->service.path_rules, file, settings->arena);
    PST_TRY(pst_parameters_load(file, &scope, settings->arena, &settings->file, error));
    return pst_in_context(pst_job_check_values(settings, error), error, "%s", file);
}

static pst_status load_named_parameters(pst_job_settings *settings, const char *name, pst_error *error)
{
    pst_path path;
    pst_status status = pst_job_path(settings, "", name, PST_PATH_OTHER_INPUT, NULL, &path, error);
    if (status == PST_OK)
        status = load_parameters(settings, path.path, error);
    return pst_in_context(status, error, PST_PARAMETER_FILE_CONTEXT);
}

static pst_status read_parameter_files(pst_job_settings *settings, pst_error *error)
{
    bool reads_own = !settings->options->is_confined;
    const char *workflow_file = reads_own ? pst_workflow_parameter_file(settings) : NULL;
    const char *session_file = reads_own ? pst_session_parameter_file(settings) : NULL;
    if (settings->options->parameter_file)
        PST_TRY(load_parameters(settings, settings->options->parameter_file, error));
    else if (workflow_file && settings->for_run)
        PST_TRY(load_named_parameters(settings, workflow_file, error));
    const char *merge = pst_job_parameter(settings, "$PMMergeSessParamFile");
    bool is_displaced = settings->options->parameter_file || workflow_file;
    if (session_file && settings->for_run && (!is_displaced || (merge && pst_same_name(merge, "TRUE"))))
        PST_TRY(load_named_parameters(settings, session_file, error));
    return PST_OK;
}

static bool is_for_job(const pst_service_override *override, const pst_job_settings *settings)
{
    const pst_job *job = settings->job;
    bool is_for_task = pst_is_wanted_name(override->task, job->name) ||
                       (job->session && pst_is_wanted_name(override->task, job->session->name)) ||
                       (job->task && (pst_is_wanted_name(override->task, job->task->name) ||
                                      pst_is_wanted_name(override->task, job->task->task_name)));
    return is_for_task && pst_is_wanted_name(override->folder, pst_job_parameter(settings, "$PMFolderName")) &&
           pst_is_wanted_name(override->workflow, job->workflow ? job->workflow->name : "") &&
           pst_is_wanted_name(override->mapping, job->mapping ? job->mapping->name : "");
}

static void choose_overrides(pst_job_settings *settings)
{
    memset(&settings->overrides, 0, sizeof settings->overrides);
    PST_EACH (override, settings->options->service.overrides) {
        if (is_for_job(override, settings))
            *PST_APPEND(settings->arena, settings->overrides) = override;
    }
}

pst_status pst_job_settings_new(const pst_job *job, const pst_options *options, bool for_run, pst_arena *arena,
                                pst_job_settings **settings, pst_error *error)
{
    pst_job_settings *self = PST_NEW(arena, pst_job_settings);
    *self = (pst_job_settings){.job = job, .options = options, .for_run = for_run, .arena = arena};
    if (job->session)
        *PST_APPEND(arena, self->layers) = &job->session->layer;
    if (job->session && job->task)
        *PST_APPEND(arena, self->layers) = &job->task->changes;
    pst_job_set_up_parameters(self);
    choose_overrides(self);
    *settings = self;
    PST_TRY(pst_job_check_values(self, error));
    if (!job->held)
        return read_parameter_files(self, error);
    self->file = (pst_parameters){.values = job->held->file_values, .own = job->held->own_file_values};
    return PST_OK;
}

pst_job_settings *pst_job_settings_of_task(const pst_job_settings *parent, const pst_job *task)
{
    pst_job_settings *self = pst_arena_copy(parent->arena, parent, sizeof *parent);
    self->job = task;
    choose_overrides(self);
    return self;
}
