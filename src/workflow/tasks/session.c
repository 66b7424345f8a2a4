/* The Session task. */
#include "workflow/tasks/task.h"
#include "workflow/variables.h"

static void show_in_layer(pst_container *container, const pst_session_layer *layer)
{
    PST_EACH (component, layer->components) {
        PST_EACH (pair, component->assignments) {
            const pst_parameter *variable =
                strchr(pair->value, '.') ? pst_find_workflow_parameter(container, pair->value) : NULL;
            if (variable)
                pst_settings_put(&container->texts, pair->value, variable->text, container->graph->arena);
        }
    }
}

void pst_show_task_variables(pst_activity *session)
{
    show_in_layer(session->parent, &session->job.session->layer);
    show_in_layer(session->parent, &session->instance->changes);
}

/* Each of the sessions that could ever run beside this one counts on no more for itself, so the shares fit the whole.
 */
static size_t memory_share(pst_activity *activity)
{
    pst_graph *graph = activity->parent->graph;
    size_t mark = ++graph->visit_count;
    pst_mark_followers(activity, mark, true);
    size_t sharers = 1;
    PST_EACH (item, graph->activities) {
        const pst_activity *other = *item;
        const pst_activity *owner = other->parent->owner;
        bool may_run =
            other->phase <= PST_PHASE_RUNNING && !other->is_left_out && !(owner && owner->phase > PST_PHASE_RUNNING);
        sharers += other != activity && sharers < graph->options->parallel_sessions &&
                   other->type == &pst_session_task && may_run && other->visit != mark;
    }
    return graph->options->memory_bytes / sharers;
}

static pst_status start_session(pst_activity *activity, pst_error *error)
{
    (void)error;
    pst_show_task_variables(activity);
    activity->memory_bytes = memory_share(activity);
    pst_log_line(&activity->parent->graph->log, "WORKFLOW", "Session task instance [%s]: It may use [%zu] MB.",
                 activity->job.name, activity->memory_bytes >> 20);
    return PST_OK;
}

static void run_session(void *context, const atomic_bool *stop_requested, pst_arena *arena, pst_session_result *result)
{
    const pst_activity *activity = context;
    pst_options options = *activity->parent->graph->options;
    options.memory_bytes = activity->memory_bytes;
    options.stop_requested = stop_requested;
    pst_session_run(&activity->job, &options, arena, result);
}

static pst_status assign_to_parent(pst_activity *activity, pst_error *error)
{
    pst_settings assignments = activity->result.assignments;
    activity->result.assignments = (pst_settings){0};
    PST_EACH (pair, assignments) {
        pst_workflow_variable *variable = pst_find_variable(activity->parent, pair->name);
        if (!variable)
            return pst_fail(error, PST_INVALID, "%s cannot be assigned", pair->name);
        variable->was_assigned = true;
        PST_TRY(pst_set_variable_from_text(activity->parent, variable, pair->value, error));
    }
    return PST_OK;
}

const pst_task_type pst_session_task = {
    .name = "Session",
    .start = start_session,
    .work = run_session,
    .finish = assign_to_parent,
    .has_recovery_strategy = true,
};
