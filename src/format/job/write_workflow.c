/* Tasks, worklets and workflows. A task stands after those that lead to it, with its definition if that is its own. */
#include "base/text.h"
#include "format/job/writer.h"

pst_yaml pst_job_schedule_node(pst_job_writer *writer, const pst_settings *schedule)
{
    pst_yaml node = {.kind = PST_YAML_MAPPING, .is_inline = true};
    PST_EACH (setting, *schedule) {
        const pst_word *word = pst_word_for(pst_schedule_words, setting->name);
        const char *key = word ? word->word : setting->name;
        pst_text_list values = {0};
        PST_EACH (other, *schedule) {
            if (*other->value && pst_same_name(other->name, setting->name))
                *PST_APPEND(writer->arena, values) = other->value;
        }
        if (!pst_yaml_find(&node, key))
            pst_job_put_names(writer, &node, key, &values);
    }
    return node;
}

void pst_job_put_task(pst_job_writer *writer, pst_yaml *node, const pst_task *task)
{
    pst_job_put_type(writer, node, pst_task_words, task->type);
    pst_job_put_members(writer, node, &pst_task_shape, task);
    pst_job_put_settings(writer, node, &task->settings,
                         (pst_settings_place){PST_OF_TASK, &(pst_settings){0}, .shapes = {&pst_task_shape}});
    pst_yaml_add_filled(node, pst_same_name(task->type, "Assignment") ? "assignments" : "commands",
                        pst_job_value_pairs_node(writer, &task->pairs, false), writer->arena);
    pst_yaml_add_filled(node, "timer", pst_job_schedule_node(writer, &task->timer), writer->arena);
}

static const pst_task *own_task(const pst_workflow *workflow, const pst_task_instance *instance)
{
    PST_EACH (task, workflow->tasks) {
        if (!instance->is_reusable && pst_same_name((*task)->name, instance->task_name))
            return *task;
    }
    return NULL;
}

/* changes is the node itself for a shared definition. */
static void put_definition(pst_job_writer *writer, pst_yaml *node, const pst_workflow *workflow,
                           const pst_task_instance *instance)
{
    const pst_session *session = NULL;
    const pst_workflow *worklet = NULL;
    const pst_task *task = NULL;
    pst_error ignored;
    bool is_session = pst_same_name(instance->type, "Session");
    bool is_worklet = pst_same_name(instance->type, "Worklet");
    if (is_session && pst_require_session(writer->repository, workflow, instance, &session, &ignored) != PST_OK)
        session = NULL;
    else if (is_worklet && pst_require_worklet(writer->repository, workflow, instance, &worklet, &ignored) != PST_OK)
        worklet = NULL;
    else if (!is_session && !is_worklet)
        task = own_task(workflow, instance);
    bool is_own =
        task || (session && session->parent) || (worklet && worklet->parent) || pst_same_name(instance->type, "Start");
    if (!is_own || strcmp(instance->task_name, instance->name) != 0)
        pst_yaml_add_text(node, is_own ? "own_name" : (is_session ? "session" : (is_worklet ? "worklet" : "task")),
                          instance->task_name, writer->arena);
    if (task)
        pst_job_put_task(writer, node, task);
    else if (is_own && session)
        pst_job_put_session(writer, node, session);
    else if (is_own && worklet)
        pst_job_put_workflow(writer, node, worklet);
    else if (!is_session && !is_worklet)
        pst_job_put_type(writer, node, pst_task_words, instance->type);
    pst_yaml changes = PST_YAML_NEW_MAPPING;
    if (is_session)
        pst_job_put_layer(writer, is_own ? &changes : node, session, &instance->changes);
    else
        pst_job_put_settings(writer, is_own ? &changes : node, &instance->changes.settings,
                             (pst_settings_place){is_worklet ? PST_OF_WORKFLOW : PST_OF_TASK, NULL,
                                                  .shapes = {&pst_task_instance_shape}});
    pst_yaml_add_filled(node, "changes", changes, writer->arena);
}

static void put_after(pst_job_writer *writer, pst_yaml *node, const pst_workflow *workflow, const char *name)
{
    pst_text_list plain = {0};
    pst_value_pairs all = {0};
    PST_EACH (link, workflow->links) {
        if (!pst_same_name(link->to, name))
            continue;
        const char *condition = pst_tidy_code(link->condition, writer->arena);
        *PST_APPEND(writer->arena, all) = (pst_value_pair){link->from, condition, false};
        if (!*condition)
            *PST_APPEND(writer->arena, plain) = link->from;
    }
    if (all.count > 0 && plain.count == all.count)
        pst_job_put_names(writer, node, "after", &plain);
    else
        pst_yaml_add(node, "after", pst_job_value_pairs_node(writer, &all, false), writer->arena);
}

static size_t position_of(const pst_workflow *workflow, const char *name)
{
    size_t position = 0;
    while (position < workflow->instances.count && !pst_same_name(workflow->instances.items[position].name, name))
        position++;
    return position;
}

static pst_yaml tasks_node(pst_job_writer *writer, const pst_workflow *workflow)
{
    size_t count = workflow->instances.count;
    bool *leads = PST_NEW_ARRAY(writer->arena, bool, count *count);
    PST_EACH (link, workflow->links) {
        if (position_of(workflow, link->from) < count && position_of(workflow, link->to) < count)
            PST_LEADS(leads, count, position_of(workflow, link->from), position_of(workflow, link->to)) = true;
    }
    const size_t *order = pst_job_flow_order(writer, count, leads);
    pst_yaml tasks = PST_YAML_NEW_MAPPING;
    for (size_t i = 0; i < count; i++) {
        const pst_task_instance *instance = &workflow->instances.items[order[i]];
        bool is_start = pst_same_name(instance->type, "Start");
        if (is_start && strcmp(instance->name, PST_USUAL_START) == 0 &&
            memchr(&PST_LEADS(leads, count, order[i], 0), true, count))
            continue;
        pst_yaml node = PST_YAML_NEW_MAPPING;
        if (!is_start)
            put_after(writer, &node, workflow, instance->name);
        pst_job_put_members(writer, &node, &pst_task_instance_shape, instance);
        pst_yaml_add_filled(&node, "pass_in", pst_job_value_pairs_node(writer, &instance->assignments, false),
                            writer->arena);
        pst_yaml_add_filled(&node, "pass_out", pst_job_value_pairs_node(writer, &instance->assignments, true),
                            writer->arena);
        put_definition(writer, &node, workflow, instance);
        pst_yaml_add(&tasks, instance->name, node, writer->arena);
    }
    return tasks;
}

static void put_schedule(pst_job_writer *writer, pst_yaml *node, const pst_workflow *workflow)
{
    const char *mode = pst_settings_find(&workflow->schedule, "SCHEDULEINFO.SCHEDULETYPE");
    if (workflow->schedule.count == 0 && workflow->has_reusable_scheduler)
        pst_yaml_add_text(node, "schedule", workflow->scheduler_name, writer->arena);
    else if (workflow->schedule.count > 1 || !mode || !pst_same_name(mode, "ONDEMAND"))
        pst_yaml_add_filled(node, "schedule", pst_job_schedule_node(writer, &workflow->schedule), writer->arena);
}

void pst_job_put_workflow(pst_job_writer *writer, pst_yaml *node, const pst_workflow *workflow)
{
    pst_job_put_members(writer, node, &pst_worklet_shape, workflow);
    if (!workflow->is_worklet) {
        pst_job_put_members(writer, node, &pst_workflow_shape, workflow);
        put_schedule(writer, node, workflow);
    }
    pst_job_put_settings(writer, node, &workflow->settings,
                         (pst_settings_place){PST_OF_WORKFLOW, &(pst_settings){0}, .shapes = {&pst_worklet_shape}});
    pst_job_put_variables(writer, node, &workflow->variables);
    pst_yaml_add(node, "tasks", tasks_node(writer, workflow), writer->arena);
}
