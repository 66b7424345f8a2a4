#include "migrate/preflight.h"

#include "migrate/parameter_needs.h"

typedef PST_LIST(const void *) part_list;

static bool is_listed(const part_list *parts, const void *object)
{
    PST_EACH (part, *parts) {
        if (*part == object)
            return true;
    }
    return false;
}

pst_entries pst_startable_entries(const pst_repository *repository, const pst_entries *entries, pst_arena *arena)
{
    part_list held = {0};
    PST_EACH (entry, *entries) {
        pst_entries parts =
            entry->kind == PST_OBJECT_MAPPING ? (pst_entries){0} : pst_entry_parts(repository, entry, arena);
        PST_EACH (part, parts) {
            pst_job job;
            pst_error ignored;
            if (entry->kind == PST_OBJECT_WORKFLOW)
                *PST_APPEND(arena, held) = part->session;
            if (pst_entry_job(repository, part, &job, &ignored) == PST_OK)
                *PST_APPEND(arena, held) = job.mapping;
        }
    }
    pst_entries startable = {0};
    PST_EACH (entry, *entries) {
        const void *object = entry->kind == PST_OBJECT_MAPPING ? (const void *)entry->mapping : entry->session;
        if (entry->kind == PST_OBJECT_WORKFLOW || !is_listed(&held, object))
            *PST_APPEND(arena, startable) = *entry;
    }
    return startable;
}

void pst_preflight_warn(pst_preflight *preflight, const pst_blueprint *blueprint, const char *format, ...)
{
    pst_arena *arena = &preflight->prober.arena;
    va_list arguments;
    va_start(arguments, format);
    const char *warning = pst_arena_format_list(arena, format, arguments);
    va_end(arguments);
    if (blueprint->job->task)
        warning = pst_arena_format(arena, "session %s: %s", blueprint->job->name, warning);
    if (!pst_is_one_of(warning, preflight->warnings.items, preflight->warnings.count))
        *PST_APPEND(arena, preflight->warnings) = warning;
}

static void look_at_parameters(pst_preflight *self, pst_blueprint *blueprint)
{
    pst_text_list ignored_lines = {0};
    pst_job_list_warnings(blueprint->settings, &ignored_lines);
    PST_EACH (warning, ignored_lines)
        pst_preflight_warn(self, blueprint, "%s", *warning);
    pst_parameter_needs needs = pst_list_parameter_needs(blueprint->job, blueprint->options, blueprint->arena);
    PST_EACH (need, needs) {
        if (need->declared && !need->has_value && !*need->declared->initial_value)
            pst_preflight_warn(self, blueprint, "%s has no value and no initial value, so it gets its type's default",
                               need->name);
    }
}

/* A run lets such a session wait for its turn, since a task before it may write its parameter file. */
static void explain_unknown_parameters(pst_preflight *self, pst_blueprint *blueprint)
{
    pst_job_settings *settings;
    pst_error error;
    if (pst_job_settings_new(blueprint->job, blueprint->options, true, blueprint->arena, &settings, &error) == PST_OK) {
        pst_preflight_warn(self, blueprint, "not verified, since variables of its workflow choose its settings");
        return;
    }
    bool may_be_made = self->runs_commands;
    PST_EACH (path, self->made_files)
        may_be_made |= strstr(error.message, *path) != NULL;
    if (may_be_made)
        pst_preflight_warn(self, blueprint, "not verified, since an earlier task must write this: %s", error.message);
    else
        pst_blueprint_accept(blueprint, NULL, PST_INVALID, &error);
}

static void look_at_session(void *state, pst_blueprint *blueprint)
{
    pst_preflight *self = state;
    if (!blueprint->is_for_run) {
        explain_unknown_parameters(self, blueprint);
        return;
    }
    look_at_parameters(self, blueprint);
    pst_preflight_files(self, blueprint);
    pst_preflight_databases(self, blueprint);
}

static pst_entry_verdict check(pst_preflight *self, const pst_repository *repository, const pst_entry *entry,
                               const pst_options *options, pst_arena *arena)
{
    pst_inspector inspector = {self, look_at_session, pst_preflight_command};
    pst_options own = *options;
    own.inspector = &inspector;
    self->warnings.count = 0;
    self->runs_commands = false;
    pst_entry_verdict verdict = {0};
    pst_entry_check(repository, entry, &own, true, arena, &verdict.findings, &verdict.warnings);
    PST_EACH (warning, self->warnings)
        *PST_APPEND(arena, verdict.warnings) = pst_arena_text(arena, *warning);
    return verdict;
}

const pst_entry_verdict *pst_preflight_entries(const pst_repository *repository, const pst_entries *entries,
                                               const pst_options *options, pst_arena *arena)
{
    pst_preflight self = {.is_surveying = true};
    PST_EACH (entry, *entries) {
        pst_arena scratch = {0};
        check(&self, repository, entry, options, &scratch);
        pst_arena_free(&scratch);
    }
    self.is_surveying = false;
    pst_entry_verdict *verdicts = PST_NEW_ARRAY(arena, pst_entry_verdict, entries->count + 1);
    PST_EACH (entry, *entries)
        verdicts[entry - entries->items] = check(&self, repository, entry, options, arena);
    pst_arena_free(&self.prober.arena);
    return verdicts;
}
