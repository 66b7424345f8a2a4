/* Tasks, sessions, worklets and workflows. A task that a workflow alone uses is defined where it stands. */
#include "base/text.h"
#include "format/job/reader.h"

/* A key may have several values, as a schedule has weekdays. */
pst_settings pst_job_read_schedule(pst_job_reader *reader, const pst_yaml *node)
{
    pst_settings schedule = {0};
    pst_text_list known = {0};
    for (const pst_word *word = pst_schedule_words; word->word; word++)
        *PST_APPEND(reader->arena, known) = word->word;
    const pst_yaml *entries = pst_job_entries(reader, node);
    PST_EACH (entry, entries->children) {
        const pst_word *word = pst_word_find(pst_schedule_words, entry->key);
        if (!word && !strchr(entry->key, '.'))
            pst_job_refuse_name(reader, entry, "the key", entry->key, &known);
        pst_text_list values = pst_job_names(reader, entry);
        PST_EACH (value, values)
            *PST_APPEND(reader->arena, schedule) = (pst_setting){word ? word->powercenter : entry->key, *value};
    }
    return schedule;
}

static const char *own_name(pst_job_reader *reader, const pst_yaml *node, const pst_task_instance *instance)
{
    return instance ? pst_job_text_at(reader, node, "own_name", node->key) : node->key;
}

/* Without an instance, it ends a list of parts. */
static pst_part instance_part(pst_task_instance *instance)
{
    return (pst_part){instance ? &pst_task_instance_shape : NULL, instance};
}

pst_task *pst_job_read_task(pst_job_reader *reader, const pst_yaml *node, pst_task_instance *instance)
{
    pst_task *task = PST_NEW(reader->arena, pst_task);
    pst_job_fill(reader, node, PST_PARTS({&pst_task_shape, task}, instance_part(instance)), PST_OF_TASK,
                 &task->settings);
    const pst_yaml *commands = pst_yaml_find(node, "commands");
    const char *type = pst_job_type(reader, node, pst_task_words);
    if (!type && !commands)
        pst_job_fault(reader, node, "%s needs a type, such as command or mail%s", node->key,
                      instance ? ", or else a mapping, session, worklet or task" : "");
    task->name = own_name(reader, node, instance);
    task->type = type ? type : "Command";
    task->pairs = pst_job_read_value_pairs(reader, commands ? commands : pst_yaml_find(node, "assignments"));
    task->timer = pst_job_read_schedule(reader, pst_yaml_find(node, "timer"));
    if (reader->has_own_defaults)
        pst_add_own_defaults(&task->settings, PST_OF_TASK, reader->arena);
    return task;
}

pst_session *pst_job_read_session(pst_job_reader *reader, const pst_yaml *node, const pst_workflow *parent,
                                  pst_task_instance *instance)
{
    pst_session *session = PST_NEW(reader->arena, pst_session);
    *session = (pst_session){
        .folder = reader->folder,
        .parent = parent,
        .name = own_name(reader, node, instance),
        .mapping_name = pst_job_text_at(reader, node, "mapping", ""),
        .sort_order = "",
    };
    pst_job_read_layer(reader, node,
                       PST_PARTS({&pst_session_shape, session}, {&pst_layer_shape, NULL}, instance_part(instance)),
                       session, &session->layer);
    if (!*session->mapping_name)
        pst_job_fault(reader, node, "the session %s needs a mapping", node->key);
    return session;
}

static const char *shared_task_type(pst_job_reader *reader, const pst_yaml *node, const char *name)
{
    const pst_object *object =
        pst_resolve(reader->repository, reader->folder, (pst_reference){PST_OBJECT_TASK, name, ""}).object;
    const char *type = object ? object->task->type : pst_job_type(reader, node, pst_task_words);
    return type ? type : "Command";
}

/* The node's own settings change the shared definition. */
static void read_shared_task(pst_job_reader *reader, const pst_yaml *node, const pst_workflow *parent,
                             pst_task_instance *instance)
{
    const pst_yaml *session = pst_yaml_find(node, "session");
    const pst_yaml *worklet = pst_yaml_find(node, "worklet");
    const pst_yaml *named = session ? session : (worklet ? worklet : pst_yaml_find(node, "task"));
    instance->is_reusable = true;
    instance->task_name = pst_job_text(reader, named, node->key);
    const pst_part parts[] = {
        instance_part(instance), {&pst_shared_task_shape, NULL}, {session ? &pst_layer_shape : NULL, NULL}, {0}};
    if (!session) {
        instance->type = worklet ? "Worklet" : shared_task_type(reader, node, instance->task_name);
        pst_job_fill(reader, node, parts, worklet ? PST_OF_WORKFLOW : PST_OF_TASK, &instance->changes.settings);
        return;
    }
    const pst_session *changed = NULL;
    pst_error ignored;
    instance->type = "Session";
    if (pst_require_session(reader->repository, parent, instance, &changed, &ignored) != PST_OK)
        changed = NULL;
    pst_job_read_layer(reader, node, parts, changed, &instance->changes);
}

static void read_own_task(pst_job_reader *reader, const pst_yaml *node, pst_workflow *parent,
                          pst_task_instance *instance)
{
    const pst_yaml *changes = pst_yaml_find(node, "changes");
    instance->task_name = own_name(reader, node, instance);
    if (pst_yaml_find(node, "mapping")) {
        const pst_session *session = pst_job_read_session(reader, node, parent, instance);
        *PST_APPEND(reader->arena, parent->sessions) = session;
        instance->type = "Session";
        if (changes)
            pst_job_read_layer(reader, changes, PST_PARTS({&pst_layer_shape, NULL}), session, &instance->changes);
        return;
    }
    if (pst_yaml_find(node, "tasks")) {
        const pst_workflow *worklet = pst_job_read_workflow(reader, node, true, parent, instance);
        *PST_APPEND(reader->arena, parent->worklets) = worklet;
        instance->type = "Worklet";
    } else {
        const pst_task *task = pst_job_read_task(reader, node, instance);
        *PST_APPEND(reader->arena, parent->tasks) = task;
        instance->type = task->type;
    }
    pst_job_fill(reader, changes, PST_PARTS({0}), PST_OF_TASK | PST_OF_WORKFLOW, &instance->changes.settings);
}

static pst_task_instance read_task_instance(pst_job_reader *reader, const pst_yaml *node, pst_workflow *parent)
{
    pst_task_instance instance = {.name = node->key, .changes = {.config_name = ""}};
    if (pst_yaml_find(node, "session") || pst_yaml_find(node, "worklet") || pst_yaml_find(node, "task"))
        read_shared_task(reader, node, parent, &instance);
    else
        read_own_task(reader, node, parent, &instance);
    instance.assignments = pst_job_read_value_pairs(reader, pst_yaml_find(node, "pass_in"));
    pst_value_pairs returned = pst_job_read_value_pairs(reader, pst_yaml_find(node, "pass_out"));
    PST_EACH (pair, returned)
        *PST_APPEND(reader->arena, instance.assignments) = (pst_value_pair){pair->name, pair->value, true};
    if (reader->has_own_defaults && !pst_yaml_find(node, "fails_parent"))
        instance.fails_parent_on_failure = true;
    return instance;
}

/* It is implied by the first link from it. */
static void add_start(pst_job_reader *reader, pst_workflow *workflow)
{
    *PST_APPEND(reader->arena, workflow->instances) = (pst_task_instance){
        .name = PST_USUAL_START,
        .description = "",
        .task_name = PST_USUAL_START,
        .type = "Start",
        .is_enabled = true,
        .needs_all_links = true,
        .changes = {.config_name = ""},
    };
}

static void add_link(pst_job_reader *reader, const pst_yaml *place, pst_workflow *workflow, pst_task_link link)
{
    pst_text_list known = {0};
    PST_EACH (instance, workflow->instances)
        *PST_APPEND(reader->arena, known) = instance->name;
    bool is_known = pst_is_one_of(link.from, known.items, known.count);
    if (!is_known && pst_same_name(link.from, PST_USUAL_START))
        add_start(reader, workflow);
    else if (!is_known)
        pst_job_refuse_name(reader, place, "the task", link.from, &known);
    *PST_APPEND(reader->arena, workflow->links) = link;
}

/* In a job written by hand, a link without a condition asks for success. */
static const char *usual_condition(pst_job_reader *reader, const pst_workflow *workflow, const char *from)
{
    PST_EACH (instance, workflow->instances) {
        if (reader->has_own_defaults && pst_same_name(instance->name, from) && !pst_same_name(instance->type, "Start"))
            return pst_arena_format(reader->arena, "$%s.Status = SUCCEEDED", from);
    }
    return "";
}

static void read_links(pst_job_reader *reader, const pst_yaml *node, const char *previous, pst_workflow *workflow)
{
    const pst_yaml *after = pst_yaml_find(node, "after");
    if (!after)
        add_link(reader, node, workflow,
                 (pst_task_link){previous, node->key, usual_condition(reader, workflow, previous)});
    const pst_yaml *items = pst_job_items(reader, after);
    PST_EACH (item, items->children) {
        if (item->kind != PST_YAML_MAPPING) {
            const char *from = pst_job_text(reader, item, "");
            add_link(reader, item, workflow, (pst_task_link){from, node->key, usual_condition(reader, workflow, from)});
            continue;
        }
        PST_EACH (entry, item->children)
            add_link(reader, entry, workflow, (pst_task_link){entry->key, node->key, pst_job_text(reader, entry, "")});
    }
}

static const char *find_start(pst_job_reader *reader, const pst_yaml *tasks)
{
    PST_EACH (entry, tasks->children) {
        const char *type = pst_job_type(reader, entry, pst_task_words);
        if (type && pst_same_name(type, "Start"))
            return entry->key;
    }
    return PST_USUAL_START;
}

static void read_tasks(pst_job_reader *reader, const pst_yaml *tasks, pst_workflow *workflow)
{
    const char *start = find_start(reader, tasks);
    PST_EACH (entry, tasks->children) {
        pst_task_instance instance = read_task_instance(reader, entry, workflow);
        *PST_APPEND(reader->arena, workflow->instances) = instance;
    }
    const char *previous = start;
    PST_EACH (entry, tasks->children) {
        if (entry->key != start)
            read_links(reader, entry, previous, workflow);
        previous = entry->key;
    }
}

pst_workflow *pst_job_read_workflow(pst_job_reader *reader, const pst_yaml *node, bool is_worklet,
                                    const pst_workflow *parent, pst_task_instance *instance)
{
    pst_workflow *workflow = PST_NEW(reader->arena, pst_workflow);
    *workflow = (pst_workflow){
        .folder = reader->folder,
        .parent = parent,
        .name = own_name(reader, node, instance),
        .service_name = "",
        .scheduler_name = "",
        .is_worklet = is_worklet,
        .is_enabled = true,
    };
    pst_part more = is_worklet ? instance_part(instance) : (pst_part){&pst_workflow_shape, workflow};
    pst_job_fill(reader, node, PST_PARTS({&pst_worklet_shape, workflow}, more), PST_OF_WORKFLOW, &workflow->settings);
    workflow->variables = pst_job_read_variables(reader, node);
    const pst_yaml *schedule = pst_yaml_find(node, "schedule");
    workflow->has_reusable_scheduler = schedule && schedule->kind == PST_YAML_TEXT;
    if (workflow->has_reusable_scheduler)
        workflow->scheduler_name = schedule->text;
    else
        workflow->schedule = pst_job_read_schedule(reader, schedule);
    read_tasks(reader, pst_job_entries(reader, pst_yaml_find(node, "tasks")), workflow);
    return workflow;
}
