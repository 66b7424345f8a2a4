#include "migrate/parameter_needs.h"

#include "model/mapplets.h"
#include "session/settings.h"

#include <ctype.h>

typedef struct {
    const pst_job *job;
    pst_arena *arena;
    pst_parameter_needs needs;
} search;

static bool declares(const pst_variables *variables, const char *name)
{
    PST_EACH (variable, *variables) {
        const char *bare = strstr(variable->name, "$$");
        if (bare && pst_same_name(bare, name))
            return true;
    }
    return false;
}

static void add_name(search *self, const char *name)
{
    PST_EACH (need, self->needs) {
        if (pst_same_name(need->name, name))
            return;
    }
    const pst_job *job = self->job;
    bool is_of_parent = (job->workflow && declares(&job->workflow->variables, name)) ||
                        (job->session && job->session->parent && declares(&job->session->parent->variables, name));
    if (!is_of_parent && !declares(&job->mapping->variables, name))
        PST_APPEND(self->arena, self->needs)->name = name;
}

static void search_text(search *self, const char *text)
{
    static const char *const prefixes[] = {
        "$$",       "$Param",        "$InputFile",     "$OutputFile",           "$LookupFile",
        "$BadFile", "$DBConnection", "$AppConnection", "$DynamicPartitionCount"};
    for (const char *start = strchr(text, '$'); start; start = strchr(text, '$')) {
        const char *word = start + strspn(start, "$");
        for (text = word; isalnum((unsigned char)*text) || *text == '_' || (*text & 0x80);)
            text++;
        for (size_t i = 0; i < PST_COUNT_OF(prefixes) && text > word && word - start <= 2; i++) {
            if (strncasecmp(start, prefixes[i], strlen(prefixes[i])) == 0)
                add_name(self, pst_arena_text_of_length(self->arena, start, (size_t)(text - start)));
        }
    }
}

static void search_settings(search *self, const pst_settings *settings)
{
    PST_EACH (setting, *settings)
        search_text(self, setting->value);
}

static void search_layer(search *self, const pst_session_layer *layer)
{
    search_settings(self, &layer->settings);
    search_settings(self, &layer->config_changes);
    PST_EACH (changes, layer->instances) {
        search_settings(self, &changes->settings);
        PST_EACH (partition, changes->partition_settings)
            search_settings(self, &partition->settings);
    }
    PST_EACH (extension, layer->extensions) {
        search_settings(self, &extension->settings);
        PST_EACH (partition, extension->partition_settings)
            search_settings(self, &partition->settings);
        PST_EACH (connection, extension->connections)
            search_text(self, connection->variable);
    }
    PST_EACH (component, layer->components) {
        for (size_t i = 0; component->task && i < component->task->pairs.count; i++)
            search_text(self, component->task->pairs.items[i].value);
    }
}

static void search_mapping(search *self)
{
    const pst_job *job = self->job;
    PST_EACH (variable, job->mapping->variables) {
        if (variable->is_parameter)
            *PST_APPEND(self->arena, self->needs) = (pst_parameter_need){.name = variable->name, .declared = variable};
    }
    PST_EACH (instance, job->mapping->instances) {
        search_settings(self, &instance->settings);
        const pst_transformation *transformation =
            instance->kind == PST_INSTANCE_TRANSFORMATION
                ? pst_find_transformation(job->repository, job->mapping, instance)
                : NULL;
        if (transformation)
            search_settings(self, &transformation->settings);
    }
}

pst_parameter_needs pst_list_parameter_needs(const pst_job *job, const pst_options *options, pst_arena *arena)
{
    pst_job *own = pst_arena_copy(arena, job, sizeof *job);
    pst_error ignored;
    if (pst_expand_mapplets(job->repository, job->mapping, arena, &own->mapping, &ignored) != PST_OK)
        own->mapping = job->mapping;
    search self = {.job = own, .arena = arena};
    search_mapping(&self);
    if (job->session)
        search_layer(&self, &job->session->layer);
    if (job->task)
        search_layer(&self, &job->task->changes);
    pst_job_settings *settings;
    if (pst_job_settings_new(own, options, true, arena, &settings, &ignored) != PST_OK &&
        pst_job_settings_new(own, options, false, arena, &settings, &ignored) != PST_OK)
        return self.needs;
    PST_EACH (need, self.needs)
        need->has_value = pst_job_parameter(settings, need->name) != NULL;
    return self.needs;
}

static void add_heading(const pst_job *job, pst_buffer *text)
{
    if (!job->session) {
        pst_buffer_add_text(text, "[Global]\n");
    } else if (!job->workflow) {
        pst_buffer_add_format(text, "[%s.%s]\n", pst_folder_name(job->session->folder), job->name);
    } else {
        pst_buffer_add_format(text, "[%s.WF:%s", pst_folder_name(job->workflow->folder), job->workflow->name);
        const char *rest = job->name;
        for (const char *dot = strchr(rest, '.'); dot; dot = strchr(rest, '.')) {
            pst_buffer_add_format(text, ".WT:%.*s", (int)(dot - rest), rest);
            rest = dot + 1;
        }
        pst_buffer_add_format(text, ".ST:%s]\n", rest);
    }
}

/* A line with an equals sign would be read as a parameter. */
static void add_remark(const pst_variable *declared, pst_arena *arena, pst_buffer *text)
{
    char *remark =
        pst_arena_format(arena, "# %s%s%s%s%s", declared->datatype, *declared->initial_value ? ", by default " : "",
                         declared->initial_value, *declared->description ? ": " : "", declared->description);
    for (char *odd = strpbrk(remark, "=\r\n"); odd; odd = strpbrk(odd, "=\r\n"))
        *odd = ' ';
    pst_buffer_add_format(text, "%s\n", remark);
}

void pst_add_parameter_template(const pst_repository *repository, const pst_entry *entry, const pst_options *options,
                                pst_arena *arena, pst_buffer *text)
{
    pst_entries parts = pst_entry_parts(repository, entry, arena);
    PST_EACH (part, parts) {
        pst_job job;
        pst_error ignored;
        if (pst_entry_job(repository, part, &job, &ignored) != PST_OK)
            continue;
        pst_parameter_needs needs = pst_list_parameter_needs(&job, options, arena);
        if (needs.count == 0)
            continue;
        pst_buffer_add_text(text, text->length > 0 ? "\n" : "");
        add_heading(&job, text);
        PST_EACH (need, needs) {
            if (need->declared)
                add_remark(need->declared, arena, text);
            pst_buffer_add_format(text, "%s=\n", need->name);
        }
    }
}
