/* What Workflow Manager makes, and the settings that each step ends up with. */
#include "migrate/convert/portrait.h"

#include "format/job/tidy.h"
#include "format/job/wiring.h"
#include "format/job/words.h"
#include "migrate/convert/sketch.h"
#include "model/mapplets.h"
#include "session/settings_internal.h"

#include <stdlib.h>

static const pst_options no_options = {.root = "/"};

static void sketch_properties(pst_sketch *sketch, const char *place, const pst_job_settings *settings,
                              const pst_properties *properties, unsigned owners)
{
    bool is_unmerged = (owners & PST_OF_FILE_WRITER) && pst_property_is(properties, "Merge Type", "No Merge");
    pst_property_list all = pst_properties_with_keys(owners, sketch->arena);
    PST_EACH (each, all) {
        const pst_property *property = *each;
        const char *value = pst_job_paste(settings, pst_property_text(properties, property->name));
        /* A folder may or may not end in a slash. */
        size_t length = strlen(value);
        while (strncmp(property->default_value, "$PM", strlen("$PM")) == 0 && length > 0 &&
               strchr("/\\", value[length - 1]))
            length--;
        value = pst_tidy_setting(property, pst_arena_text_of_length(sketch->arena, value, length), sketch->arena);
        if (!is_unmerged || strncmp(property->name, "Merge File", strlen("Merge File")) != 0)
            pst_sketch_line(sketch, "%s: '%s' is %s", place, property->name, value);
    }
}

static void sketch_findings(pst_sketch *sketch, const char *place, const pst_findings *findings)
{
    PST_EACH (finding, *findings)
        pst_sketch_line(sketch, "%s: %s", place, finding->message);
}

static void sketch_partitions(pst_sketch *sketch, const char *place, const pst_instance_changes *changes)
{
    pst_sketch_line(sketch, "%s has %zu partitions of type %s", place, changes->partitions.count,
                    changes->partition_type);
    pst_sketch_pairs(sketch, place, &changes->group_partition_types);
    PST_EACH (key, changes->hash_keys)
        pst_sketch_line(sketch, "%s: hash key %td is %s", place, key - changes->hash_keys.items, *key);
    PST_EACH (partition, changes->partitions) {
        PST_EACH (range, partition->ranges)
            pst_sketch_line(sketch, "%s: %s has %s.%s from %s to %s", place, partition->name, range->source,
                            range->port, range->start, range->end);
    }
}

static void sketch_step(pst_sketch *sketch, const char *job_name, pst_job_settings *settings,
                        const pst_instance *instance)
{
    const pst_mapping *mapping = settings->job->mapping;
    const pst_definition *definition = pst_find_definition(sketch->repository, mapping, instance);
    const pst_transformation *transformation = pst_find_transformation(sketch->repository, mapping, instance);
    if (!definition && !transformation)
        return;
    const char *place =
        pst_arena_format(sketch->arena, "%s, %s #%zu", job_name, instance->name, instance->partition + 1);
    const char *connector = definition ? pst_job_connector_name(settings, instance, definition) : "";
    unsigned owners = pst_changes_owners(transformation ? transformation->type : instance->type, connector);
    pst_settings own = definition ? definition->settings : transformation->settings;
    own.capacity = own.count;
    for (size_t i = 0; (owners & PST_OF_SQL) && transformation && i < transformation->extensions.count; i++)
        *PST_APPEND(sketch->arena, own) = transformation->extensions.items[i];
    pst_findings findings = {0};
    sketch_properties(sketch, place, settings, pst_instance_properties(settings, instance, &own, owners, &findings),
                      owners);
    sketch_findings(sketch, place, &findings);
    const pst_connection_reference *reference = pst_job_connection_reference(settings, instance);
    pst_sketch_line(sketch, "%s goes through %s %s %s", place, connector,
                    reference ? (*reference->variable ? reference->variable : reference->name) : "",
                    reference ? reference->subtype : "");
}

static void sketch_value_pairs(pst_sketch *sketch, const char *place, const pst_value_pairs *pairs)
{
    size_t numbers[2] = {0};
    PST_EACH (pair, *pairs)
        pst_sketch_line(sketch, "%s: pair %d.%zu is %s = %s", place, pair->is_reversed, ++numbers[pair->is_reversed],
                        pair->name, pair->value);
}

static void sketch_schedule(pst_sketch *sketch, const char *place, const pst_settings *schedule)
{
    PST_EACH (setting, *schedule) {
        if (*setting->value && (schedule->count > 1 || !pst_same_name(setting->value, "ONDEMAND")))
            pst_sketch_line(sketch, "%s: %s is %s", place, setting->name, setting->value);
    }
}

static pst_job_settings *settings_for(pst_sketch *sketch, const pst_job *job)
{
    pst_job_settings *settings = NULL;
    pst_error ignored;
    pst_job *kept = pst_arena_copy(sketch->arena, job, sizeof *job);
    kept->repository = sketch->repository;
    return pst_job_settings_new(kept, &no_options, false, sketch->arena, &settings, &ignored) == PST_OK ? settings
                                                                                                        : NULL;
}

static void sketch_task(pst_sketch *sketch, const char *place, const pst_task *task, const pst_settings *changes)
{
    pst_sketch_line(sketch, "%s is the %s %s, %s", place, task->type, task->name,
                    pst_tidy_prose(task->description, sketch->arena));
    sketch_value_pairs(sketch, place, &task->pairs);
    sketch_schedule(sketch, place, &task->timer);
    pst_findings findings = {0};
    const pst_job_settings *settings = settings_for(sketch, &(pst_job){.name = ""});
    if (settings)
        sketch_properties(sketch, place, settings, pst_task_properties(settings, &task->settings, changes, &findings),
                          PST_OF_TASK);
    sketch_findings(sketch, place, &findings);
}

static const pst_task *shared_task(const pst_sketch *sketch, const pst_folder *folder, const char *name)
{
    const pst_object *object =
        pst_resolve(sketch->repository, folder, (pst_reference){PST_OBJECT_TASK, name, ""}).object;
    return object ? object->task : NULL;
}

static void sketch_components(pst_sketch *sketch, const char *job_name, const pst_job_settings *settings)
{
    for (const pst_word *word = pst_component_words; word->word; word++) {
        const pst_component *last = NULL;
        PST_EACH (layer, settings->layers) {
            PST_EACH (component, (*layer)->components)
                last = pst_same_name(component->type, word->powercenter) ? component : last;
        }
        if (!last || last->is_none)
            continue;
        const char *place = pst_arena_format(sketch->arena, "%s, %s", job_name, word->powercenter);
        const pst_task *task =
            last->task ? last->task : shared_task(sketch, settings->job->session->folder, last->task_name);
        if (!word->owners)
            sketch_value_pairs(sketch, place, &last->assignments);
        else if (task)
            sketch_task(sketch, place, task, &last->settings);
        else if (*last->task_name)
            pst_sketch_line(sketch, "%s is %s", place, last->task_name);
    }
}

/* Nothing can be said of the steps when the mapping was not given. */
static void sketch_job(pst_sketch *sketch, pst_job job)
{
    pst_error ignored;
    if (job.session) {
        pst_sketch_line(sketch, "%s is the session %s of %s, %s", job.name, job.session->name,
                        job.session->mapping_name, pst_tidy_prose(job.session->description, sketch->arena));
        job.mapping = pst_mapping_of_session(sketch->repository, job.session, sketch->arena);
    } else if (pst_expand_mapplets(sketch->repository, job.mapping, sketch->arena, &job.mapping, &ignored) != PST_OK) {
        job.mapping = NULL;
    }
    pst_job_settings *settings = job.mapping ? settings_for(sketch, &job) : NULL;
    if (!settings)
        return;
    pst_findings findings = {0};
    sketch_properties(sketch, job.name, settings, pst_session_properties(settings, &findings), PST_OF_SESSION);
    sketch_findings(sketch, job.name, &findings);
    sketch_components(sketch, job.name, settings);
    size_t most_partitions = 1;
    PST_EACH (instance, job.mapping->instances) {
        const pst_instance_changes *changes = pst_job_partitioning(settings, instance);
        if (changes && changes->partitions.count > 1)
            sketch_partitions(sketch, pst_arena_format(sketch->arena, "%s, %s", job.name, instance->name), changes);
        if (changes && changes->partitions.count > most_partitions)
            most_partitions = changes->partitions.count;
    }
    PST_EACH (instance, job.mapping->instances) {
        for (pst_instance copy = *instance; copy.partition < most_partitions; copy.partition++)
            sketch_step(sketch, job.name, settings, &copy);
    }
}

static void sketch_workflow(pst_sketch *sketch, const char *prefix, const pst_workflow *workflow);

static void sketch_task_instance(pst_sketch *sketch, const char *path, const pst_workflow *parent,
                                 const pst_task_instance *instance)
{
    pst_sketch_line(sketch, "%s is the %s %s %d%d%d%d, %s", path, instance->type, instance->task_name,
                    instance->is_enabled, instance->needs_all_links, instance->fails_parent_on_failure,
                    instance->fails_parent_when_not_run, pst_tidy_prose(instance->description, sketch->arena));
    sketch_value_pairs(sketch, path, &instance->assignments);
    pst_job job = {.name = path, .task = instance};
    const pst_workflow *worklet;
    pst_error ignored;
    if (pst_same_name(instance->type, "Session")) {
        if (pst_require_session(sketch->repository, parent, instance, &job.session, &ignored) == PST_OK)
            sketch_job(sketch, job);
    } else if (pst_same_name(instance->type, "Worklet")) {
        if (pst_require_worklet(sketch->repository, parent, instance, &worklet, &ignored) == PST_OK && worklet->parent)
            sketch_workflow(sketch, pst_arena_format(sketch->arena, "%s.", path), worklet);
    } else {
        const pst_task *task = shared_task(sketch, parent->folder, instance->task_name);
        PST_EACH (own, parent->tasks)
            task = !instance->is_reusable && pst_same_name((*own)->name, instance->task_name) ? *own : task;
        if (task)
            sketch_task(sketch, path, task, &instance->changes.settings);
    }
}

static void sketch_workflow(pst_sketch *sketch, const char *prefix, const pst_workflow *workflow)
{
    const char *place = pst_arena_format(sketch->arena, "%s%s: ", prefix, workflow->name);
    pst_sketch_line(sketch, "%s%s", place, pst_tidy_prose(workflow->description, sketch->arena));
    pst_sketch_variables(sketch, place, &workflow->variables);
    PST_EACH (event, workflow->events)
        pst_sketch_line(sketch, "%sevent %s", place, *event);
    pst_job_settings *settings =
        workflow->is_worklet ? NULL : settings_for(sketch, &(pst_job){.name = "", .workflow = workflow});
    if (settings) {
        pst_findings findings = {0};
        pst_sketch_line(sketch, "%son %s %d%d, scheduled by %s", place, workflow->service_name, workflow->is_enabled,
                        workflow->suspends_on_error,
                        workflow->schedule.count || !workflow->has_reusable_scheduler ? "" : workflow->scheduler_name);
        sketch_properties(sketch, workflow->name, settings, pst_workflow_properties(settings, &findings),
                          PST_OF_WORKFLOW);
        sketch_findings(sketch, workflow->name, &findings);
        sketch_schedule(sketch, workflow->name, &workflow->schedule);
        PST_EACH (instance, workflow->run_instances)
            pst_sketch_line(sketch, "%sruns as %s with %s", place, instance->name, instance->value);
    }
    PST_EACH (instance, workflow->instances) {
        if (pst_same_name(instance->type, "Start"))
            pst_sketch_line(sketch, "%sstarts at %s", place, instance->name);
        else
            sketch_task_instance(sketch, pst_arena_format(sketch->arena, "%s%s", prefix, instance->name), workflow,
                                 instance);
    }
    PST_EACH (link, workflow->links)
        pst_sketch_line(sketch, "%s%s leads to %s if %s", place, link->from, link->to,
                        pst_tidy_code(link->condition, sketch->arena));
}

static void sketch_function(pst_sketch *sketch, const pst_user_function *function)
{
    pst_sketch_line(sketch, "it is %s %d, %s", pst_tidy_code(function->body, sketch->arena), function->is_private,
                    pst_tidy_prose(function->description, sketch->arena));
    PST_EACH (argument, function->arguments)
        pst_sketch_line(sketch, "argument %td is %s", argument - function->arguments.items, *argument);
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A configuration shows in the sessions that use it. */
pst_text_list pst_portrait(const pst_repository *repository, const pst_object *object, pst_arena *arena)
{
    pst_sketch sketch = {repository, arena, {0}};
    pst_object_kind kind = object->identity.kind;
    const char *name = object->identity.name;
    if (object->shortcut)
        pst_sketch_line(&sketch, "it leads to %s %s %s", object->shortcut->folder_name, object->shortcut->target.name,
                        object->shortcut->target.database_name);
    else if (kind == PST_OBJECT_SOURCE || kind == PST_OBJECT_TARGET)
        pst_sketch_definition(&sketch, name, object->definition);
    else if (kind == PST_OBJECT_TRANSFORMATION)
        pst_sketch_transformation(&sketch, name, object->transformation);
    else if (kind == PST_OBJECT_MAPPLET || kind == PST_OBJECT_MAPPING)
        pst_sketch_mapping(&sketch, object->mapping);
    else if (kind == PST_OBJECT_FUNCTION)
        sketch_function(&sketch, object->function);
    else if (kind == PST_OBJECT_SCHEDULER)
        sketch_schedule(&sketch, name, &object->named_settings->settings);
    else if (kind == PST_OBJECT_TASK)
        sketch_task(&sketch, name, object->task, &(pst_settings){0});
    else if (kind == PST_OBJECT_SESSION)
        sketch_job(&sketch, (pst_job){.name = name, .session = object->session});
    else if (kind != PST_OBJECT_CONFIG)
        sketch_workflow(&sketch, "", object->workflow);
    if (!object->shortcut && kind == PST_OBJECT_MAPPING)
        sketch_job(&sketch, (pst_job){.name = name, .mapping = object->mapping});
    if (sketch.lines.count > 0)
        qsort(sketch.lines.items, sketch.lines.count, sizeof *sketch.lines.items, compare_lines);
    return sketch.lines;
}
