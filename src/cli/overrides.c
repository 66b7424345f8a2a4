#include "cli/overrides.h"

#include "base/buffer.h"
#include "base/spelling.h"
#include "cli/command.h"
#include "model/mapplets.h"
#include "model/property.h"

/* No setting has a dot in its name, so the last one ends the instance. */
static pst_override split_at(const char *text, const char *equals, pst_arena *arena)
{
    const char *dot = memrchr(text, '.', (size_t)(equals - text));
    const char *name = dot ? dot + 1 : text;
    return (pst_override){
        .instance = dot ? pst_arena_text_of_length(arena, text, (size_t)(dot - text)) : NULL,
        .name = pst_trimmed(pst_arena_text_of_length(arena, name, (size_t)(equals - name)), arena),
        .value = equals + 1,
        .was_applied = PST_NEW(arena, atomic_bool),
    };
}

pst_status pst_override_read(const char *text, pst_arena *arena, pst_override *override, pst_error *error)
{
    const char *first = strchr(text, '=');
    if (!first)
        return pst_fail(error, PST_INVALID, "'%s' is not [INSTANCE.]NAME=VALUE; quote it if it has spaces", text);
    /* An instance's name may hold an equals sign too. */
    for (const char *equals = first; equals; equals = strchr(equals + 1, '=')) {
        *override = split_at(text, equals, arena);
        if (pst_property_find(override->name, PST_OF_ANYTHING))
            return PST_OK;
    }
    return pst_property_require(split_at(text, first, arena).name, arena, error);
}

typedef struct {
    pst_text_list objects;
    pst_text_list variables;
    bool is_complete;
} job_names;

static void add_variables(const pst_variables *variables, pst_arena *arena, job_names *names)
{
    PST_EACH (variable, *variables)
        *PST_APPEND(arena, names->variables) = variable->name;
}

static void add_names(const pst_repository *repository, const pst_entry *part, pst_arena *arena, job_names *names)
{
    pst_job job;
    pst_error ignored;
    *PST_APPEND(arena, names->objects) = part->name;
    if (part->workflow) {
        *PST_APPEND(arena, names->objects) = part->workflow->name;
        add_variables(&part->workflow->variables, arena, names);
        PST_EACH (task, part->workflow->instances)
            *PST_APPEND(arena, names->objects) = task->name;
    }
    if (part->session && part->session->parent) {
        add_variables(&part->session->parent->variables, arena, names);
    }
    if (pst_entry_job(repository, part, &job, &ignored) != PST_OK ||
        pst_expand_mapplets(repository, job.mapping, arena, &job.mapping, &ignored) != PST_OK) {
        names->is_complete = false;
        return;
    }
    PST_EACH (instance, job.mapping->instances)
        *PST_APPEND(arena, names->objects) = instance->name;
    add_variables(&job.mapping->variables, arena, names);
}

static job_names list_names(const pst_repository *repository, const pst_entries *jobs, pst_arena *arena)
{
    job_names names = {.is_complete = true};
    PST_EACH (entry, *jobs) {
        pst_entries parts = pst_entry_parts(repository, entry, arena);
        if (entry->kind == PST_OBJECT_WORKFLOW)
            add_variables(&entry->workflow->variables, arena, &names);
        names.is_complete &= parts.count > 0;
        PST_EACH (part, parts)
            add_names(repository, part, arena, &names);
    }
    return names;
}

static bool is_among(const char *name, const pst_text_list *names)
{
    PST_EACH (other, *names) {
        if (pst_same_name(name, *other))
            return true;
    }
    return false;
}

pst_status pst_overrides_confirm_instances(const pst_repository *repository, const pst_entries *jobs,
                                           const pst_options *options, pst_arena *arena, pst_error *error)
{
    job_names names = list_names(repository, jobs, arena);
    PST_EACH (override, options->overrides) {
        if (override->instance && names.is_complete && !is_among(override->instance, &names.objects))
            return pst_fail(error, PST_INVALID, "--set: the job has no instance named '%s'%s", override->instance,
                            pst_suggestion(override->instance, &names.objects, arena));
    }
    return PST_OK;
}

/* The file serves all jobs, so only an override that names one of these workflows is sure to be meant for it. */
static pst_status confirm_service_overrides(const pst_entries *jobs, const pst_options *options, pst_error *error)
{
    PST_EACH (override, options->service.overrides) {
        PST_EACH (job, *jobs) {
            bool is_named = job->kind == PST_OBJECT_WORKFLOW && override->workflow &&
                            pst_same_name(override->workflow, job->name) &&
                            pst_is_wanted_name(override->folder, job->folder->name);
            if (is_named && !*override->was_applied)
                return pst_fail(error, PST_INVALID, "%s: the override applies to nothing in workflow %s",
                                override->place, job->name);
        }
    }
    return PST_OK;
}

pst_status pst_overrides_confirm(const pst_repository *repository, const pst_entries *jobs, const pst_options *options,
                                 pst_arena *arena, pst_error *error)
{
    PST_TRY(pst_overrides_confirm_instances(repository, jobs, options, arena, error));
    PST_EACH (override, options->overrides) {
        if (!*override->was_applied)
            return pst_fail(error, PST_INVALID,
                            "--set: '%s' applies to nothing in %s; 'penstock settings' says what has it",
                            override->name, override->instance ? override->instance : "the job");
    }
    PST_TRY(confirm_service_overrides(jobs, options, error));
    job_names names = list_names(repository, jobs, arena);
    PST_EACH (parameter, options->parameters) {
        if (strncmp(parameter->name, "$$", 2) == 0 && !is_among(parameter->name, &names.variables))
            pst_print_warning("--param: the job does not declare %s%s", parameter->name,
                              pst_suggestion(parameter->name, &names.variables, arena));
    }
    return PST_OK;
}
