/* The second half of a launch: the run itself, its log, and its last record. */
#include "base/threads.h"
#include "session/mail.h"
#include "workflow/check.h"
#include "workflow/launch.h"
#include "workflow/scheduler.h"
#include "workflow/tasks/task.h"
#include "workflow/variables.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static void warn_of_history(const pst_launch *launch, const pst_error *error, pst_run_result *result)
{
    *PST_APPEND(launch->arena, result->warnings) =
        pst_arena_format(launch->arena, "the run is not recorded: %s", error->message);
}

static pst_status record_session(pst_launch *launch, pst_store *store, const pst_session_result *session,
                                 pst_error *error)
{
    pst_task_record task = {session->name,  "Session",    session->outcome,
                            session->start, session->end, pst_facts_of_result(*session, launch->arena)};
    launch->record.status = session->outcome;
    launch->record.end = session->end;
    PST_TRY(pst_store_begin(store, error));
    PST_TRY(pst_store_put_run(store, &launch->record, error));
    PST_TRY(pst_store_put_task(store, launch->record.id, &task, error));
    return pst_store_commit(store, error);
}

static void run_alone(pst_launch *launch, pst_run_result *result)
{
    pst_session_result *session = PST_NEW(launch->arena, pst_session_result);
    launch->options.stop_requested = pst_signals_to_flag();
    pst_session_run(&launch->job, &launch->options, launch->arena, session);
    *PST_APPEND(launch->arena, result->sessions) = session;
    result->outcome = session->outcome;
    pst_store *store;
    pst_error error;
    if (pst_store_open(launch->state_path, &store, &error) != PST_OK ||
        record_session(launch, store, session, &error) != PST_OK)
        warn_of_history(launch, &error, result);
    pst_store_close(store);
}

static pst_status open_workflow(pst_launch *launch, pst_error *error)
{
    pst_graph *graph = &launch->graph;
    graph->started_seconds = pst_seconds_now();
    graph->top->start = launch->record.start;
    PST_TRY(pst_log_open(&graph->log, graph->top->settings, graph->properties, error));
    launch->notes.log_path = graph->log.path;
    pst_log_line(&graph->log, "WORKFLOW",
                 "LM_36435 %s execution of workflow [%s] in folder [%s] with run id [%" PRId64 "] at [%s].",
                 launch->request.recovers ? "Recovering" : "Starting", launch->record.name, launch->record.folder,
                 launch->record.id, pst_log_time(pst_clock_now(&launch->options.clock), launch->arena));
    return pst_load_variables(graph->top, error);
}

static void send_suspension_mail(pst_graph *graph)
{
    const pst_task *task;
    pst_error ignored;
    if (pst_find_suspension_mail(graph, &task, &ignored) != PST_OK || !task)
        return;
    pst_job job = graph->top->job;
    job.name = task->name;
    job.parent = &graph->top->texts;
    const pst_job_settings *settings = pst_job_settings_of_task(graph->top->settings, &job);
    pst_findings unknown = {0};
    pst_mailing mailing = {.log = &graph->log, .warnings = graph->warnings};
    pst_job_send_mail(settings, pst_task_properties(settings, &task->settings, &(pst_settings){0}, &unknown), &mailing);
    graph->warnings = mailing.warnings;
}

static int compare_starts(const void *left, const void *right)
{
    return (*(pst_activity *const *)left)->ordinal < (*(pst_activity *const *)right)->ordinal ? -1 : 1;
}

static void report_task(pst_activity *activity, pst_arena *arena, pst_run_result *result)
{
    const char *name = activity->job.name;
    if (activity->why_not_run || activity->status == PST_DISABLED) {
        *PST_APPEND(arena, result->warnings) = pst_arena_format(
            arena, "%s did not run: %s", name, activity->why_not_run ? activity->why_not_run : "it is disabled");
    } else if (activity->type == &pst_session_task) {
        *PST_APPEND(arena, result->sessions) = &activity->result;
    } else {
        PST_EACH (warning, activity->result.warnings)
            *PST_APPEND(arena, result->warnings) = pst_arena_format(arena, "%s: %s", name, *warning);
        if (activity->result.failure)
            *PST_APPEND(arena, result->warnings) = pst_arena_format(
                arena, "task %s %s: %s", name, pst_task_status_name(activity->status), activity->result.failure);
    }
}

static void report_tasks(pst_graph *graph, pst_run_result *result)
{
    pst_activities met = {0};
    PST_EACH (activity, graph->activities) {
        if ((*activity)->ordinal > 0)
            *PST_APPEND(graph->arena, met) = *activity;
    }
    if (met.count > 1)
        qsort(met.items, met.count, sizeof(pst_activity *), compare_starts);
    PST_EACH (activity, met)
        report_task(*activity, graph->arena, result);
}

static void close_log(pst_launch *launch, const pst_run_result *result)
{
    pst_graph *graph = &launch->graph;
    PST_EACH (warning, graph->warnings)
        pst_log_line(&graph->log, "WORKFLOW", "Warning: %s", *warning);
    pst_log_line(&graph->log, "WORKFLOW", "%s Workflow [%s]: Execution %s%s%s",
                 result->failure ? "LM_36320" : "LM_36318", launch->record.name, pst_task_status_name(result->outcome),
                 result->failure ? ": " : ".", result->failure ? result->failure : "");
    pst_error error;
    if (pst_log_close(&graph->log, &error) != PST_OK)
        *PST_APPEND(launch->arena, graph->warnings) =
            pst_arena_format(launch->arena, "the workflow log is incomplete: %s", error.message);
    launch->notes.log_path = graph->log.path;
}

static void run_workflow(pst_launch *launch, pst_run_result *result)
{
    pst_graph *graph = &launch->graph;
    pst_error error;
    if (open_workflow(launch, &error) == PST_OK) {
        result->outcome = pst_schedule(graph, &launch->record);
    } else {
        result->outcome = PST_RUN_FAILED;
        graph->top->failure = pst_arena_text(launch->arena, error.message);
    }
    result->failure = graph->top->failure;
    *PST_APPEND(launch->arena, graph->completed) = graph->top;
    if (result->outcome == PST_SUSPENDED)
        send_suspension_mail(graph);
    close_log(launch, result);
    result->warnings = graph->warnings;
    report_tasks(graph, result);

    /* Recovering one task leaves the rest of the run as it was. */
    bool is_partial = launch->request.recovers && graph->only && !launch->notes.task;
    launch->record.status = is_partial ? launch->earlier_status : result->outcome;
    launch->record.end = pst_clock_now(&launch->options.clock);
    launch->notes.failure = result->failure;
    if (pst_save_progress(graph, &launch->record, &error) == PST_OK)
        return;
    /* Its variables are lost, and the next run would repeat its work. */
    warn_of_history(launch, &error, result);
    if (result->outcome == PST_SUCCEEDED) {
        result->outcome = PST_RUN_FAILED;
        result->failure = pst_arena_format(launch->arena, "its state could not be stored: %s", error.message);
    }
}

void pst_launch_run(pst_launch *launch, pst_run_result *result)
{
    *result = (pst_run_result){0};
    /* For the commands that call pmcmd themselves. */
    char root[PATH_MAX];
    if (realpath(launch->options.root, root))
        setenv("PENSTOCK_ROOT", root, true);
    if (launch->entry.workflow)
        run_workflow(launch, result);
    else
        run_alone(launch, result);
}
