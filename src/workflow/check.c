#include "workflow/check.h"

#include "base/threads.h"
#include "workflow/expression.h"
#include "workflow/tasks/task.h"
#include <pthread.h>

static bool follows_other_work(const pst_activity *activity)
{
    for (; activity && !activity->is_entry; activity = activity->parent->owner) {
        PST_EACH (route, activity->inputs) {
            if ((*route)->from->type != &pst_start_task)
                return true;
        }
    }
    return false;
}

/* An earlier task may write the session's parameter file, or choose its files and connections through variables. Then
 * what only a run needs is judged when its turn comes. */
static bool knows_its_parameters(const pst_activity *activity)
{
    if (!follows_other_work(activity))
        return true;
    const pst_session_layer *layers[] = {&activity->job.session->layer, &activity->instance->changes};
    for (size_t i = 0; i < PST_COUNT_OF(layers); i++) {
        PST_EACH (component, layers[i]->components) {
            PST_EACH (pair, component->assignments) {
                if (!strstr(pair->name, "$$"))
                    return false;
            }
        }
    }
    pst_arena scratch = {0};
    pst_job_settings *settings;
    pst_error ignored;
    pst_status status =
        pst_job_settings_new(&activity->job, activity->parent->graph->options, true, &scratch, &settings, &ignored);
    pst_arena_free(&scratch);
    return status == PST_OK;
}

static void check_task(pst_activity *activity, pst_findings *findings)
{
    pst_graph *graph = activity->parent->graph;
    pst_findings own = {0};
    pst_error error;
    if (activity->fault.status != PST_OK) {
        *PST_APPEND(graph->arena, own) = activity->fault;
    } else if (activity->type == &pst_session_task) {
        pst_show_task_variables(activity);
        pst_session_check(&activity->job, graph->options, graph->for_run && knows_its_parameters(activity),
                          graph->arena, &own, &(pst_text_list){0});
    } else if (activity->type) {
        pst_resolve_task_properties(activity, &own);
        if (activity->type->check)
            pst_findings_add(&own, activity->type->check(activity, &error), &error, graph->arena);
    }
    PST_EACH (finding, own)
        pst_add_task_finding(activity, finding->status, finding->message, findings);
}

static void check_routes(const pst_activity *activity, pst_findings *findings)
{
    PST_EACH (route, activity->outputs) {
        pst_error error;
        pst_status status = (*route)->to->is_left_out
                                ? PST_OK
                                : pst_evaluate_condition(activity->parent, (*route)->condition, NULL, &error);
        status = pst_in_context(status, &error, "link from %s to %s", activity->job.name, (*route)->to->job.name);
        pst_findings_add(findings, status, &error, activity->parent->graph->arena);
    }
}

pst_status pst_find_suspension_mail(const pst_graph *graph, const pst_task **task, pst_error *error)
{
    const pst_workflow *workflow = graph->top->definition;
    pst_reference reference = {PST_OBJECT_TASK, pst_property_text(graph->properties, "Suspension Email"), ""};
    *task = NULL;
    if (!*reference.name || !workflow->suspends_on_error)
        return PST_OK;
    const pst_object *object;
    PST_TRY(pst_in_context(pst_require(graph->repository, workflow->folder, reference, &object, error), error,
                           "Suspension Email"));
    *task = object->task;
    return PST_OK;
}

static bool is_in_stray(const pst_activity *activity)
{
    return activity && (activity->is_stray || is_in_stray(activity->parent->owner));
}

void pst_graph_check(pst_graph *graph, pst_findings *findings)
{
    PST_EACH (activity, graph->activities) {
        if ((*activity)->is_left_out || is_in_stray(*activity))
            continue;
        if (!(*activity)->is_restored)
            check_task(*activity, findings);
        check_routes(*activity, findings);
    }
    const pst_task *mail;
    pst_error error;
    if (!graph->only && !graph->options->no_commands)
        pst_findings_add(findings, pst_find_suspension_mail(graph, &mail, &error), &error, graph->arena);
}

void pst_entry_check(const pst_repository *repository, const pst_entry *entry, const pst_options *options, bool for_run,
                     pst_arena *arena, pst_findings *findings, pst_text_list *warnings)
{
    pst_job job;
    pst_error error;
    pst_status status = pst_entry_job(repository, entry, &job, &error);
    pst_findings_add(findings, status, &error, arena);
    if (status != PST_OK)
        return;
    job.workflow_start = pst_clock_now(&options->clock);
    if (entry->kind != PST_OBJECT_WORKFLOW) {
        pst_session_check(&job, options, for_run, arena, findings, warnings);
        return;
    }
    job.name = "";
    pst_graph graph = {.repository = repository, .options = options, .for_run = for_run, .arena = arena};
    if (pst_graph_build(&graph, &job, findings))
        pst_graph_check(&graph, findings);
}

typedef struct {
    const pst_repository *repository;
    const pst_entries *entries;
    const pst_options *options;
    pthread_mutex_t lock; /* of the arena */
    pst_arena *arena;
    pst_entry_verdict *verdicts;
} joint_check;

static void check_one(void *state, size_t position)
{
    joint_check *self = state;
    pst_arena scratch = {0};
    pst_entry_verdict found = {0};
    pst_entry_check(self->repository, &self->entries->items[position], self->options, false, &scratch, &found.findings,
                    &found.warnings);
    pst_entry_verdict *kept = &self->verdicts[position];
    pthread_mutex_lock(&self->lock);
    PST_EACH (finding, found.findings)
        *PST_APPEND(self->arena, kept->findings) =
            (pst_finding){finding->status, pst_arena_text(self->arena, finding->message)};
    PST_EACH (warning, found.warnings)
        *PST_APPEND(self->arena, kept->warnings) = pst_arena_text(self->arena, *warning);
    pthread_mutex_unlock(&self->lock);
    pst_arena_free(&scratch);
}

const pst_entry_verdict *pst_check_entries(const pst_repository *repository, const pst_entries *entries,
                                           const pst_options *options, pst_arena *arena)
{
    joint_check self = {repository, entries,
                        options,    PTHREAD_MUTEX_INITIALIZER,
                        arena,      PST_NEW_ARRAY(arena, pst_entry_verdict, entries->count + 1)};
    pst_parallel_for(options->threads, entries->count, check_one, &self);
    return self.verdicts;
}
