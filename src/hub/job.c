/* The jobs that the hub runs on the engine: loading a custom one, checking, and running. */
#include "format/job/job.h"
#include "format/export.h"
#include "hub/internal.h"
#include "session/settings.h"
#include "workflow/check.h"

#define FIRST_INEXACT_ID INT64_C(1000000000000000) /* a double shows 15 digits */

static pst_status load_paths(const pst_hub_workflow *workflow, pst_repository *repository, pst_error *error)
{
    pst_text_list files = {0};
    pst_text_list jobs = {0};
    PST_EACH (path, workflow->paths)
        PST_TRY(pst_export_list(*path, &repository->arena, &files, error));
    PST_EACH (file, files) {
        if (pst_job_has_extension(*file))
            *PST_APPEND(&repository->arena, jobs) = *file;
        else
            PST_TRY(pst_export_load(repository, *file, error));
    }
    pst_text_list problems = {0};
    pst_job_files_load(repository, &jobs, &problems);
    return problems.count > 0 ? pst_fail(error, PST_INVALID, "%s", problems.items[0]) : PST_OK;
}

pst_status pst_hub_load_job(const pst_hub_workflow *workflow, pst_hub_job *job, pst_error *error)
{
    pst_entries choices;
    pst_status status = load_paths(workflow, &job->repository, error);
    if (status == PST_OK)
        status = pst_catalog_choose(&job->repository, &(pst_request){.workflow = workflow->name},
                                    &job->repository.arena, &job->entry, &choices, error);
    return status == PST_OK ? PST_OK : PST_INVALID;
}

static pst_connection staging_of(const pst_hub *hub, const pst_hub_job *job, const char *name)
{
    pst_connection staging = hub->book.connection;
    staging.name = name;
    if (job->staging_sql)
        staging.connection_sql = pst_arena_format(hub->arena, "%s;\n%s", staging.connection_sql, job->staging_sql);
    return staging;
}

void pst_hub_lend_staging(pst_hub *hub, pst_hub_job *job, const char *name)
{
    if (job->entry.kind == PST_OBJECT_MAPPING)
        *PST_APPEND(hub->arena, job->connections) = staging_of(hub, job, name);
}

typedef PST_LIST(pst_variable *) declarations;

static declarations declarations_of(pst_hub_job *job, const char *name)
{
    declarations found = {0};
    PST_EACH (folder, job->repository.folders) {
        PST_EACH (object, (*folder)->objects) {
            if (object->identity.kind != PST_OBJECT_MAPPING || object->shortcut)
                continue;
            PST_EACH (variable, object->mapping->variables) {
                if (pst_same_name(variable->name, name))
                    *PST_APPEND(&job->repository.arena, found) = variable;
            }
        }
    }
    return found;
}

const pst_variable *pst_hub_declared(pst_hub_job *job, const char *name)
{
    declarations found = declarations_of(job, name);
    return found.count > 0 ? found.items[0] : NULL;
}

/* The guide has users declare a list of ids as a number, and no declared length holds every list. */
static void fit_declarations(pst_hub_job *job)
{
    PST_EACH (parameter, job->parameters) {
        declarations found = strcasestr(parameter->name, "PublicationInstance") ? declarations_of(job, parameter->name)
                                                                                : (declarations){0};
        PST_EACH (each, found) {
            pst_variable *declared = *each;
            pst_type type = {0};
            pst_type_from_name(declared->datatype, 1, 0, false, &type);
            bool is_text = strchr(parameter->value, ',') || strstr(parameter->name, "__PublicationInstanceDates");
            if (type.kind != PST_STRING && !is_text)
                continue;
            declared->datatype = "string";
            declared->precision = (int)strlen(parameter->value);
            declared->scale = 0;
        }
    }
}

/* The hub's own parameters and connections win over the user's. */
static pst_options options_for(const pst_hub *hub, pst_hub_job *job)
{
    pst_arena *arena = &job->repository.arena;
    pst_options options = hub->options;
    fit_declarations(job);
    options.hub_calls = job->calls;
    options.parameters = (pst_settings){0};
    options.connections = (pst_connections){0};
    options.service.connections = (pst_connections){0};
    PST_EACH (parameter, job->parameters)
        pst_settings_put(&options.parameters, parameter->name, parameter->value, arena);
    PST_EACH (folder, job->repository.folders) {
        PST_EACH (connection, (*folder)->connections)
            *PST_APPEND(arena, options.service.connections) = *connection;
    }
    PST_EACH (connection, hub->options.service.connections)
        *PST_APPEND(arena, options.service.connections) = *connection;
    PST_EACH (connection, hub->options.connections)
        *PST_APPEND(arena, options.connections) = *connection;
    PST_EACH (connection, job->connections)
        *PST_APPEND(arena, options.connections) = *connection;
    *PST_APPEND(arena, options.connections) = staging_of(hub, job, PST_STAGING_CONNECTION);
    return options;
}

static pst_status refuse(const pst_hub_job *job, const pst_findings *findings, pst_error *error)
{
    if (findings->count == 0)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "%s: %s: %s", job->entry.folder->file, job->entry.name,
                    findings->items[0].message);
}

static pst_status require_precision(pst_hub_job *job, const pst_options *options, int64_t id, pst_error *error)
{
    pst_arena *arena = &job->repository.arena;
    pst_entries parts = pst_entry_parts(&job->repository, &job->entry, arena);
    PST_EACH (part, parts) {
        pst_job session;
        pst_job_settings *settings;
        PST_TRY(pst_entry_job(&job->repository, part, &session, error));
        PST_TRY(pst_job_settings_new(&session, options, false, arena, &settings, error));
        if (!pst_property_flag(pst_session_properties(settings, &(pst_findings){0}), "Enable high precision"))
            return pst_fail(error, PST_INVALID,
                            "%s: %s needs 'Enable high precision', or it would round the batch's id %" PRId64,
                            job->entry.folder->file, part->name, id);
    }
    return PST_OK;
}

pst_status pst_hub_check_job(pst_hub *hub, pst_hub_job *job, int64_t largest_id, pst_error *error)
{
    pst_options options = options_for(hub, job);
    pst_findings findings = {0};
    pst_entry_check(&job->repository, &job->entry, &options, false, &job->repository.arena, &findings,
                    &(pst_text_list){0});
    PST_TRY(refuse(job, &findings, error));
    return largest_id >= FIRST_INEXACT_ID ? require_precision(job, &options, largest_id, error) : PST_OK;
}

static bool is_topic_table(const pst_hub *hub, const char *name)
{
    name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    PST_EACH (topic, hub->plan.topics) {
        PST_EACH (table, (*topic)->tables) {
            if (pst_same_name(table->name, name))
                return true;
        }
    }
    return false;
}

/* The words that PowerCenter's log has for a row would mislead where the whole batch fails. */
static const char *cause_of(const pst_session_result *session, pst_arena *arena)
{
    const char *cause = session->failure ? session->failure : pst_task_status_name(session->outcome);
    return pst_replace_all(cause, " The row will be skipped.", "", arena);
}

static pst_status take_result(const pst_hub *hub, const pst_run_result *result, pst_hub_counts *counts,
                              pst_error *error)
{
    pst_status status = PST_OK;
    PST_EACH (warning, result->warnings)
        pst_hub_warn(hub, "%s", *warning);
    PST_EACH (each, result->sessions) {
        const pst_session_result *session = *each;
        counts->rows_read += (int64_t)session->rows_read;
        counts->rows_written += (int64_t)session->rows_written;
        counts->rows_failed += (int64_t)(session->rows_rejected + session->rows_skipped);
        PST_EACH (target, session->targets)
            counts->rows_into_topics +=
                target->table && is_topic_table(hub, target->table) ? (int64_t)target->rows_written : 0;
        PST_EACH (warning, session->warnings)
            pst_hub_warn(hub, "%s: %s", session->name, *warning);
        if (session->outcome != PST_SUCCEEDED && status == PST_OK)
            status = pst_fail(error, PST_FAILED, "%s: %s", session->name, cause_of(session, hub->arena));
        else if (session->first_error)
            pst_hub_warn(hub, "%s lost rows, first: %s", session->name, session->first_error);
    }
    if (status == PST_OK && result->outcome != PST_SUCCEEDED)
        return pst_fail(error, PST_FAILED, "the workflow did not succeed: %s",
                        result->failure ? result->failure : pst_task_status_name(result->outcome));
    return status;
}

pst_status pst_hub_run_job(pst_hub *hub, pst_hub_job *job, pst_hub_counts *counts, pst_error *error)
{
    pst_book_close(&hub->book);
    pst_launch launch = {&job->repository, job->entry, options_for(hub, job), .arena = &job->repository.arena};
    pst_findings findings = {0};
    pst_status status = pst_launch_check(&launch, &findings, error);
    if (status == PST_OK)
        status = refuse(job, &findings, error);
    if (status == PST_OK)
        status = pst_launch_admit(&launch, error);
    if (status == PST_OK) {
        pst_run_result result;
        pst_launch_run(&launch, &result);
        status = take_result(hub, &result, counts, error);
    }
    pst_launch_close(&launch);
    return status;
}
