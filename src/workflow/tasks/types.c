/* The table of task types, and the settings that all tasks have. */
#include "workflow/tasks/task.h"

const pst_task_type pst_start_task = {.name = "Start"};

const pst_task_type *const pst_task_types[] = {
    &pst_start_task,      &pst_session_task,     &pst_command_task, &pst_email_task,
    &pst_decision_task,   &pst_assignment_task,  &pst_control_task, &pst_timer_task,
    &pst_event_wait_task, &pst_event_raise_task, &pst_worklet_task, NULL,
};

const pst_task_type *pst_find_task_type(const char *name)
{
    const pst_task_type *const *type = pst_task_types;
    while (*type && !pst_same_name((*type)->name, name))
        type++;
    return *type;
}

void pst_resolve_task_properties(pst_activity *activity, pst_findings *findings)
{
    static const pst_settings none = {0};
    if (activity->settings)
        activity->properties =
            pst_task_properties(activity->settings, activity->definition ? &activity->definition->settings : &none,
                                &activity->instance->changes.settings, findings);
}

const char *pst_recovery_strategy(pst_activity *activity)
{
    const pst_graph *graph = activity->parent->graph;
    pst_findings known = {0};
    pst_resolve_task_properties(activity, &known);
    if (activity->properties)
        return pst_property_text(activity->properties, "Recovery Strategy");
    return pst_session_recovery_strategy(&activity->job, graph->options, graph->arena);
}
