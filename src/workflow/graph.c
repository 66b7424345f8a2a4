#include "workflow/graph.h"

#include "base/spelling.h"
#include "model/limits.h"
#include "workflow/tasks/task.h"
#include "workflow/variables.h"

typedef struct {
    pst_graph *graph;
    pst_findings *findings;
    bool is_sound;
    size_t task_count;
} building;

void pst_add_task_finding(const pst_activity *activity, pst_status status, const char *message, pst_findings *findings)
{
    if (status == PST_OK)
        return;
    pst_arena *arena = activity->parent->graph->arena;
    const char *kind = activity->type == &pst_session_task ? "session" : "task";
    message = pst_arena_format(arena, "%s %s: %s", kind, activity->job.name, message);
    *PST_APPEND(arena, *findings) = (pst_finding){status, message};
}

static void accept_shape(building *self, const pst_container *container, pst_status status, const pst_error *error)
{
    self->is_sound = self->is_sound && status == PST_OK;
    if (container->owner)
        pst_add_task_finding(container->owner, status, error->message, self->findings);
    else
        pst_findings_add(self->findings, status, error, self->graph->arena);
}

static pst_status find_definition(pst_activity *activity, pst_error *error)
{
    const pst_workflow *parent = activity->parent->definition;
    const pst_task_instance *instance = activity->instance;
    PST_EACH (own, parent->tasks) {
        if (!instance->is_reusable && pst_same_name((*own)->name, instance->task_name)) {
            activity->definition = *own;
            return PST_OK;
        }
    }
    const pst_object *object;
    pst_reference reference = {PST_OBJECT_TASK, instance->task_name, ""};
    PST_TRY(pst_require(activity->job.repository, parent->folder, reference, &object, error));
    activity->definition = object->task;
    return PST_OK;
}

static pst_container *build_container(building *self, const pst_workflow *definition, pst_activity *owner, pst_job job);

static pst_status open_worklet(building *self, pst_activity *activity, pst_error *error)
{
    const pst_workflow *worklet;
    PST_TRY(pst_require_worklet(self->graph->repository, activity->parent->definition, activity->instance, &worklet,
                                error));
    size_t depth = 0;
    for (const pst_activity *outer = activity; outer; outer = outer->parent->owner) {
        if (outer->parent->definition == worklet)
            return pst_fail(error, PST_INVALID, "the worklet %s holds itself", worklet->name);
        if (++depth > PST_DEEPEST_WORKLET)
            return pst_fail(error, PST_UNSUPPORTED, "worklets are nested past the limit of %d levels",
                            PST_DEEPEST_WORKLET);
    }
    pst_job job = activity->parent->job;
    job.name = pst_arena_format(self->graph->arena, "%s.", activity->job.name);
    activity->inner = build_container(self, worklet, activity, job);
    return PST_OK;
}

static pst_status resolve(building *self, pst_activity *activity, pst_error *error)
{
    pst_job *job = &activity->job;
    activity->type = pst_find_task_type(activity->instance->type);
    if (!activity->type)
        return pst_fail(error, PST_UNSUPPORTED, "%s tasks are not supported", activity->instance->type);
    if (activity->type == &pst_session_task) {
        PST_TRY(pst_require_session(job->repository, activity->parent->definition, activity->instance, &job->session,
                                    error));
        return pst_require_mapping(job->repository, job->session, &job->mapping, error);
    }
    activity->settings = pst_job_settings_of_task(activity->parent->settings, job);
    if (activity->type == &pst_worklet_task)
        return open_worklet(self, activity, error);
    return activity->type == &pst_start_task ? PST_OK : find_definition(activity, error);
}

static void add_activity(building *self, pst_container *container, const pst_task_instance *instance)
{
    pst_arena *arena = self->graph->arena;
    pst_activity *activity = PST_NEW(arena, pst_activity);
    *activity = (pst_activity){.instance = instance, .parent = container, .job = container->job};
    activity->condition.is_null = true;
    activity->job.name = pst_arena_format(arena, "%s%s", container->job.name, instance->name);
    activity->job.task = instance;
    activity->job.parent = &container->texts;
    *PST_APPEND(arena, container->activities) = activity;
    *PST_APPEND(arena, self->graph->activities) = activity;
    if (!instance->is_enabled && !pst_same_name(instance->type, "Start"))
        return;
    pst_error error;
    pst_status status = resolve(self, activity, &error);
    if (status == PST_OK)
        return;
    /* It is reported by whoever would check it, which a run of another task does not. */
    activity->fault = (pst_finding){status, pst_arena_text(arena, error.message)};
}

static pst_activity *find_activity(const pst_container *container, const char *name)
{
    PST_EACH (activity, container->activities) {
        if (pst_same_name((*activity)->instance->name, name))
            return *activity;
    }
    return NULL;
}

static pst_status add_routes(pst_container *container, pst_error *error)
{
    pst_arena *arena = container->graph->arena;
    PST_EACH (link, container->definition->links) {
        pst_route *route = PST_NEW(arena, pst_route);
        *route = (pst_route){find_activity(container, link->from), find_activity(container, link->to), link->condition,
                             PST_UNDECIDED};
        if (!route->from || !route->to)
            return pst_fail(error, PST_INVALID, "the link from %s to %s names %s, which is not one of its tasks",
                            link->from, link->to, route->from ? link->to : link->from);
        *PST_APPEND(arena, route->from->outputs) = route;
        *PST_APPEND(arena, route->to->inputs) = route;
    }
    return PST_OK;
}

/* A task has the first mark while those after it are visited, and the next one afterwards. */
static pst_status visit(pst_activity *activity, size_t mark, pst_error *error)
{
    activity->visit = mark;
    PST_EACH (route, activity->outputs) {
        pst_activity *next = (*route)->to;
        if (next->visit == mark)
            return pst_fail(error, PST_INVALID, "the link from %s to %s closes a cycle", activity->instance->name,
                            next->instance->name);
        if (next->visit != mark + 1)
            PST_TRY(visit(next, mark, error));
    }
    activity->visit = mark + 1;
    return PST_OK;
}

static pst_status link_tasks(pst_container *container, pst_error *error)
{
    pst_activity *start = NULL;
    PST_EACH (activity, container->activities)
        start = !start && (*activity)->type == &pst_start_task ? *activity : start;
    if (!start)
        return pst_fail(error, PST_INVALID, "it has no Start task");
    PST_TRY(add_routes(container, error));
    size_t mark = ++container->graph->visit_count;
    container->graph->visit_count++;
    PST_TRY(visit(start, mark, error));
    PST_EACH (activity, container->activities)
        (*activity)->is_stray = (*activity)->visit != mark + 1;
    return PST_OK;
}

/* Worklets that each hold the next twice make a small export into any number of tasks. */
static bool count_tasks(building *self, const pst_container *container)
{
    bool was_within = self->task_count <= PST_MOST_TASKS;
    self->task_count += container->definition->instances.count;
    if (was_within && self->task_count > PST_MOST_TASKS) {
        pst_error error;
        pst_error_set(&error, "with those of its worklets, the workflow passes the limit of %d tasks", PST_MOST_TASKS);
        accept_shape(self, container, PST_UNSUPPORTED, &error);
    }
    return self->task_count <= PST_MOST_TASKS;
}

static pst_container *build_container(building *self, const pst_workflow *definition, pst_activity *owner, pst_job job)
{
    pst_graph *graph = self->graph;
    pst_container *container = PST_NEW(graph->arena, pst_container);
    *container = (pst_container){.graph = graph, .definition = definition, .owner = owner, .job = job};
    pst_error error;
    pst_status status = pst_job_settings_new(&container->job, graph->options, graph->for_run, graph->arena,
                                             &container->settings, &error);
    if (status == PST_OK)
        status = pst_declare_variables(container, &error);
    accept_shape(self, container, status, &error);
    /* Without the parameter file, every task would only repeat that. */
    if (status != PST_OK || !count_tasks(self, container))
        return container;
    PST_EACH (instance, definition->instances)
        add_activity(self, container, instance);
    accept_shape(self, container, link_tasks(container, &error), &error);
    return container;
}

bool pst_graph_build(pst_graph *graph, const pst_job *job, pst_findings *findings)
{
    building self = {graph, findings, true, 0};
    graph->rules = (pst_rules){
        .is_unicode = graph->options->is_unicode,
        .null_comparison = pst_null_comparison_named(
            pst_settings_find(&graph->options->service.custom_properties, "TreatNullInComparisonOperatorsAs")),
        .clock = graph->options->clock,
        .session_start = job->workflow_start,
        .workflow_start = job->workflow_start,
    };
    pst_error error;
    pst_status status = pst_rules_set_date_format(&graph->rules, PST_DEFAULT_DATE_FORMAT, graph->arena, &error);
    pst_findings_add(findings, status, &error, graph->arena);
    graph->top = build_container(&self, job->workflow, NULL, *job);
    graph->properties = pst_workflow_properties(graph->top->settings, findings);
    return self.is_sound;
}

static void set_run(pst_job *job, pst_job_settings *settings, pst_run_identity run)
{
    job->run = run;
    if (settings)
        pst_job_note_run(settings);
}

void pst_graph_set_run(pst_graph *graph, pst_run_identity run)
{
    set_run(&graph->top->job, graph->top->settings, run);
    PST_EACH (activity, graph->activities) {
        set_run(&(*activity)->job, (*activity)->settings, run);
        if ((*activity)->inner)
            set_run(&(*activity)->inner->job, (*activity)->inner->settings, run);
    }
}

static void mark_within(pst_activity *activity, size_t mark)
{
    activity->visit = mark;
    for (size_t i = 0; activity->inner && i < activity->inner->activities.count; i++)
        mark_within(activity->inner->activities.items[i], mark);
}

static void mark_after(const pst_activity *activity, size_t mark, bool surely)
{
    PST_EACH (route, activity->outputs) {
        pst_activity *next = (*route)->to;
        if (next->visit == mark || (surely && !next->instance->needs_all_links && next->inputs.count > 1))
            continue;
        mark_within(next, mark);
        mark_after(next, mark, surely);
    }
}

void pst_mark_followers(pst_activity *activity, size_t mark, bool surely)
{
    for (; activity; activity = activity->parent->owner)
        mark_after(activity, mark, surely);
}

static pst_status find_by_path(const pst_graph *graph, const char *path, pst_activity **found, pst_error *error)
{
    pst_text_list paths = {0};
    PST_EACH (activity, graph->activities) {
        *found = *activity;
        if (pst_same_name((*activity)->job.name, path))
            return PST_OK;
        *PST_APPEND(graph->arena, paths) = (*activity)->job.name;
    }
    return pst_fail(error, PST_INCOMPLETE, "it has no task %s%s", path, pst_suggestion(path, &paths, graph->arena));
}

pst_status pst_graph_narrow(pst_graph *graph, const char *path, bool goes_on, pst_error *error)
{
    pst_activity *entry = NULL;
    PST_TRY(find_by_path(graph, path, &entry, error));
    size_t mark = ++graph->visit_count;
    mark_within(entry, mark);
    if (goes_on)
        pst_mark_followers(entry, mark, false);
    else
        graph->only = entry;
    for (; entry; entry = entry->parent->owner) {
        entry->visit = mark;
        entry->is_entry = true;
        entry->is_stray = false;
    }
    PST_EACH (activity, graph->activities)
        (*activity)->is_left_out = (*activity)->visit != mark;
    return PST_OK;
}
