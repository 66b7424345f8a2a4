/* A task's side of a briefing: it builds the driver's plan again. */
#include "base/machine.h"
#include "cluster/briefing_form.h"
#include "format/export.h"
#include "format/job/job.h"
#include "workflow/catalog.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pst_status enter_surroundings(const pst_briefing_rest *rest, pst_briefed_session *session, pst_error *error)
{
    if (chdir(rest->folder) != 0)
        return pst_fail_system(error, "every host must share the driver's folder, %s", rest->folder);
    for (size_t i = 0; i < PST_BRIEFED_VARIABLE_COUNT; i++) {
        if (rest->values[i])
            setenv(pst_briefed_variables[i], rest->values[i], true);
        else
            unsetenv(pst_briefed_variables[i]);
    }
    tzset();
    pst_options *options = &session->options;
    pst_connections connections = options->service.connections;
    PST_TRY(pst_service_load(options->root, options->service.name, &session->arena, &options->service, error));
    options->service.connections = connections;
    options->threads = 1;
    size_t share = pst_available_memory() / 2 / pst_usable_cores();
    options->memory_bytes = share < options->memory_bytes ? share : options->memory_bytes;
    return PST_OK;
}

static pst_status load_model(const pst_cluster *cluster, pst_briefed_session *session, pst_error *error)
{
    if (pst_stamp_files(cluster, &session->options.service) != cluster->stamp)
        return pst_fail(error, PST_FAILED,
                        "an export, a job or the service file has changed since the run began, or this host lacks it");
    pst_repository *repository = &session->repository;
    if (cluster->job_text)
        return pst_job_read(repository, cluster->job_name, cluster->job_text, error);
    pst_text_list exports = {0};
    pst_text_list jobs = {0};
    pst_text_list problems = {0};
    PST_EACH (file, cluster->files) {
        pst_text_list *kind = pst_job_has_extension(*file) ? &jobs : &exports;
        *PST_APPEND(&session->arena, *kind) = *file;
    }
    if (!cluster->only_workflow || jobs.count > 0 ||
        !pst_export_load_workflow(repository, &exports, cluster->only_workflow))
        pst_export_load_all(repository, &exports, 1, &session->arena, &problems);
    if (problems.count == 0)
        pst_job_files_load(repository, &jobs, &problems);
    return problems.count == 0 ? PST_OK : pst_fail(error, PST_FAILED, "%s", problems.items[0]);
}

static pst_status find_job(const char *identity, pst_briefed_session *session, pst_error *error)
{
    pst_entries entries = pst_catalog_list(&session->repository, &session->arena);
    PST_EACH (entry, entries) {
        pst_entries parts = pst_entry_parts(&session->repository, entry, &session->arena);
        PST_EACH (part, parts) {
            pst_job job = {&session->repository, part->mapping, part->session,
                           part->workflow,       part->task,    .name = part->name};
            if (strcmp(pst_job_identity(&job, &session->arena), identity) != 0)
                continue;
            job.name = session->job.name;
            job.workflow_start = session->job.workflow_start;
            job.run = session->job.run;
            job.is_resumed = session->job.is_resumed;
            session->job = job;
            return job.session ? pst_require_mapping(job.repository, job.session, &session->job.mapping, error)
                               : PST_OK;
        }
    }
    return pst_fail(error, PST_FAILED, "the task cannot find %s in what it has loaded", session->job.name);
}

pst_status pst_follow_briefing(pst_packed briefing, pst_briefed_session *session, pst_error *error)
{
    pst_cluster cluster = {0};
    pst_briefing_rest rest = {0};
    PST_TRY(pst_unpack_briefing(briefing, &cluster, session, &rest, error));
    PST_TRY(enter_surroundings(&rest, session, error));
    PST_TRY(load_model(&cluster, session, error));
    PST_TRY(find_job(rest.job_identity, session, error));
    session->job.parent = rest.has_parent ? &session->parent : NULL;
    session->job.held = &session->held;
    session->blueprint = (pst_blueprint){
        .job = &session->job,
        .options = &session->options,
        .is_for_run = true,
        .arena = &session->arena,
        .findings = &session->findings,
    };
    pst_blueprint_build(&session->blueprint);
    if (session->findings.count > 0)
        return pst_fail(error, PST_FAILED, "%s", session->findings.items[0].message);
    if (pst_plan_shape(&session->blueprint) != rest.plan_shape)
        return pst_fail(error, PST_FAILED,
                        "the task's plan differs from the driver's; run this session without --spark");
    PST_EACH (pipeline, session->blueprint.plan.pipelines) {
        if (pst_source_address(*pipeline))
            *pst_source_address(*pipeline) = *rest.addresses.items++;
    }
    return PST_OK;
}
