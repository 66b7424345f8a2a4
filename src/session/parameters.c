/* Parameters, service variables and built-ins: their values, and pasting them into text. */
#include "base/buffer.h"
#include "base/file.h"
#include "model/mapplets.h"
#include "session/settings_internal.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

enum {
    MOST_PASTED_NAMES = 1000,
    MOST_PASTED_MEGABYTES = 64,
};

static const char *absolute_root(const char *root, pst_arena *arena)
{
    char current[PATH_MAX];
    if (root[0] != '/' && getcwd(current, sizeof current))
        root = strcmp(root, ".") == 0 ? current : pst_path_join(arena, current, root);
    size_t length = strlen(root);
    while (length > 1 && root[length - 1] == '/')
        length--;
    return pst_arena_text_of_length(arena, root, length);
}

static void add_table_names(pst_job_settings *settings)
{
    const pst_job *job = settings->job;
    PST_EACH (instance, job->mapping->instances) {
        const pst_definition *definition = pst_find_definition(job->repository, job->mapping, instance);
        if (definition)
            pst_settings_put(&settings->built_ins, pst_arena_format(settings->arena, "$PM%s@TableName", instance->name),
                             definition->name, settings->arena);
    }
}

static void add_all(pst_settings *settings, const pst_setting *values, size_t count, pst_arena *arena)
{
    for (size_t i = 0; i < count; i++)
        *PST_APPEND(arena, *settings) = values[i];
}

void pst_job_hold_files(const pst_job_settings *settings, pst_held_values *held)
{
    held->file_values = settings->file.values;
    held->own_file_values = settings->file.own;
}

void pst_job_note_run(pst_job_settings *settings)
{
    const char *id = pst_arena_format(settings->arena, "%" PRId64, settings->job->run.id);
    pst_settings_put(&settings->built_ins, "$PMWorkflowRunId", id, settings->arena);
}

void pst_job_set_up_parameters(pst_job_settings *settings)
{
    const pst_job *job = settings->job;
    static const pst_folder no_folder = {.name = "", .repository_name = ""};
    const pst_folder *folder = job->mapping ? job->mapping->folder : &no_folder;
    folder = job->workflow ? job->workflow->folder : folder;
    const char *service = settings->options->service.name;
    const char *own_service = job->workflow ? job->workflow->service_name : "";
    const char *last_dot = job->task ? strrchr(job->name, '.') : NULL;
    settings->root = absolute_root(settings->options->root, settings->arena);
    const pst_setting built_ins[] = {
        {"$PMFolderName", folder->name},
        {"$PMRepositoryServiceName", folder->repository_name},
        {"$PMRepositoryUserName", "penstock"},
        {"$PMIntegrationServiceName", service ? service : own_service},
        {"$PMWorkflowName", job->workflow ? job->workflow->name : ""},
        {"$PMWorkflowRunInstanceName", job->run.instance ? job->run.instance : ""},
        {"$PMSessionName", last_dot ? last_dot + 1 : job->name},
        {"$PMSessionRunMode", job->is_resumed ? "Recovery" : "Normal"},
        {"$PMMappingName", job->mapping ? job->mapping->name : ""},
    };
    const pst_setting service_defaults[] = {
        {"$PMRootDir", settings->root},
        {"$PMSourceFileDir", "$PMRootDir/SrcFiles"},
        {"$PMTargetFileDir", "$PMRootDir/TgtFiles"},
        {"$PMLookupFileDir", "$PMRootDir/LkpFiles"},
        {"$PMBadFileDir", "$PMRootDir/BadFiles"},
        {"$PMExtProcDir", "$PMRootDir/ExtProc"},
        {"$PMCacheDir", "$PMRootDir/Cache"},
        {"$PMTempDir", "$PMRootDir/Temp"},
        {"$PMSessionLogDir", "$PMRootDir/SessLogs"},
        {"$PMWorkflowLogDir", "$PMRootDir/WorkflowLogs"},
        {"$PMStorageDir", "$PMRootDir/Storage"},
        {"$PMSessionErrorThreshold", "0"},
        {"$PMSessionLogCount", "0"},
        {"$PMWorkflowLogCount", "0"},
        {"$PMSuccessEmailUser", ""},
        {"$PMFailureEmailUser", ""},
        {"$PMSessionLogFile", pst_arena_format(settings->arena, "%s.log", job->name)},
    };
    add_all(&settings->built_ins, built_ins, PST_COUNT_OF(built_ins), settings->arena);
    add_all(&settings->service_defaults, service_defaults, PST_COUNT_OF(service_defaults), settings->arena);
    pst_job_note_run(settings);
    if (job->mapping)
        add_table_names(settings);
}

static const char *find_value(const pst_job_settings *settings, const char *name)
{
    const pst_settings *places[] = {
        &settings->options->parameters,        &settings->built_ins,        &settings->file.values, &settings->assigned,
        &settings->options->service.variables, &settings->service_defaults,
    };
    const char *value = NULL;
    for (size_t i = 0; i < PST_COUNT_OF(places) && !value; i++)
        value = pst_settings_find(places[i], name);
    return value;
}

const char *pst_job_parent_variable(const pst_job_settings *settings, const char *name)
{
    const char *value = settings->job->parent ? pst_settings_find(settings->job->parent, name) : NULL;
    const char *own = value ? pst_settings_find(&settings->file.own, name) : NULL;
    return own ? own : value;
}

/* Unlike an expression, a setting also sees the variables of its workflow. */
static const char *find_value_to_paste(const pst_job_settings *settings, const char *name)
{
    const char *value = pst_settings_find(&settings->start_values, name);
    value = value ? value : pst_job_parent_variable(settings, name);
    value = value ? value : find_value(settings, name);
    if (value || !settings->job->workflow || settings->job->parent)
        return value;
    PST_EACH (variable, settings->job->workflow->variables) {
        if (pst_same_name(variable->name, name))
            return variable->initial_value;
    }
    return NULL;
}

/* text starts with a dollar sign. */
static size_t name_length(const char *text)
{
    size_t length = strspn(text, "$");
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || (unsigned char)text[length] >= 0x80)
        length++;
    static const char *const suffixes[] = {"@TableName", "@numAppliedRows", "@numAffectedRows", "@numRejectedRows"};
    for (size_t i = 0; i < PST_COUNT_OF(suffixes); i++) {
        if (strncasecmp(text + length, suffixes[i], strlen(suffixes[i])) == 0)
            return length + strlen(suffixes[i]);
    }
    return length;
}

/* The names whose values are being pasted. One that comes up again inside its own value is left as it is. */
typedef struct pasting {
    const char *name;
    const struct pasting *outer;
    const pst_mapping *mapplet; /* whose own parameters come first; may be NULL */
    pst_text_list *secrets;     /* not NULL in a command */
} pasting;

static bool is_being_pasted(const pasting *chain, const char *name)
{
    while (chain && !pst_same_name(chain->name, name))
        chain = chain->outer;
    return chain != NULL;
}

static bool has_any_part(const char *name, const char *const *parts)
{
    while (*parts && !strcasestr(name, *parts))
        parts++;
    return *parts != NULL;
}

static bool is_folder(const pst_job_settings *settings, const char *name, const char *value)
{
    static const char *const parts[] = {"Dir", "Path", "Root", "Folder", NULL};
    return has_any_part(name, parts) || value[0] == '/' || strncmp(value, "$PM", strlen("$PM")) == 0 ||
           pst_find_moved_folder(&settings->options->service.path_rules, value);
}

static bool is_in_quotes(const pst_buffer *command)
{
    bool is_inside = false;
    for (size_t i = 0; i < command->length; i++)
        is_inside ^= command->bytes[i] == '"';
    return is_inside;
}

/* text follows a folder in a command. Gives it slashes up to the end of the word, but leaves escapes such as \\( alone.
 */
static const char *with_mended_path(const char *text, const pst_buffer *command, pst_arena *arena)
{
    if (*text != '\\' && *text != '/')
        return text;
    char *mended = pst_arena_text(arena, text);
    bool is_quoted = is_in_quotes(command);
    for (char *next = mended; *next && (is_quoted || !strchr(" \t\n;|&<>()'", *next)); next++) {
        is_quoted ^= *next == '"';
        if (*next == '"' && !is_quoted && next[1] != '\\')
            break;
        if (*next == '\\' && next[1] && strchr(" ()&'", next[1]))
            next++;
        else if (*next == '\\')
            *next = '/';
    }
    return mended;
}

/* Copies the text up to its next dollar sign, and returns the rest. */
static const char *add_plain_text(const pst_job_settings *settings, const char *text, const pasting *outer,
                                  pst_buffer *result)
{
    while (*text && *text != '$') {
        bool starts_word =
            outer->secrets && (result->length == 0 || strchr(" \t\n\"'<>=", result->bytes[result->length - 1]));
        const pst_moved_folder *moved =
            starts_word ? pst_find_moved_folder(&settings->options->service.path_rules, text) : NULL;
        if (moved) {
            const char *rest = with_mended_path(text + strlen(moved->old_prefix), result, settings->arena);
            text = pst_arena_format(settings->arena, "%s%s", moved->new_prefix, rest);
        }
        pst_buffer_add_byte(result, *text++);
    }
    return text;
}

static void paste(const pst_job_settings *settings, const char *text, const pasting *outer, pst_buffer *result)
{
    static const char *const secret_parts[] = {"pass", "pwd", "psw", "secret", "token", "credential", "_key", NULL};
    for (text = add_plain_text(settings, text, outer, result); *text;
         text = add_plain_text(settings, text, outer, result)) {
        pasting current = {pst_arena_text_of_length(settings->arena, text, name_length(text)), outer, NULL,
                           outer->secrets};
        text += strlen(current.name);
        const char *scoped = pst_scoped_parameter_name(outer->mapplet, current.name, settings->arena);
        const char *value = scoped == current.name ? NULL : find_value_to_paste(settings, scoped);
        if (!value && !is_being_pasted(outer, current.name))
            value = find_value_to_paste(settings, current.name);
        if (value && value != settings->root)
            paste(settings, value, &current, result);
        else
            pst_buffer_add_text(result, value ? value : current.name);
        if (value && outer->secrets && has_any_part(current.name, secret_parts))
            *PST_APPEND(settings->arena, *outer->secrets) = value;
        if (value && outer->secrets && is_folder(settings, current.name, value))
            text = with_mended_path(text, result, settings->arena);
    }
}

typedef struct {
    size_t names;
    size_t bytes;
} pasted_size;

/* Goes where paste would go, until a limit is passed. */
static bool is_within_limits(const pst_job_settings *settings, const char *text, const pasting *outer,
                             pasted_size *size, pst_arena *scratch)
{
    size->bytes += strlen(text);
    for (text = strchr(text, '$'); text; text = strchr(text + name_length(text), '$')) {
        pasting current = {.name = pst_arena_text_of_length(scratch, text, name_length(text)), .outer = outer};
        const char *value = is_being_pasted(outer, current.name) ? NULL : find_value_to_paste(settings, current.name);
        if (value && value != settings->root &&
            (++size->names > MOST_PASTED_NAMES || !is_within_limits(settings, value, &current, size, scratch)))
            return false;
    }
    return size->bytes <= MOST_PASTED_MEGABYTES << 20;
}

static pst_status check_value(const pst_job_settings *settings, const char *name, const char *value, pst_error *error)
{
    pst_arena scratch = {0};
    bool is_within = is_within_limits(settings, value, &(pasting){.name = name}, &(pasted_size){0}, &scratch);
    pst_arena_free(&scratch);
    if (is_within)
        return PST_OK;
    return pst_fail(error, PST_INVALID,
                    "with the parameters in it written out, %s passes the limit of %d names or %d MB", name,
                    MOST_PASTED_NAMES, MOST_PASTED_MEGABYTES);
}

pst_status pst_job_check_values(const pst_job_settings *settings, pst_error *error)
{
    const pst_job *job = settings->job;
    const pst_settings *places[] = {&settings->options->parameters, &settings->file.values, &settings->start_values,
                                    &settings->options->service.variables,
                                    job->parent ? job->parent : &settings->assigned};
    for (size_t i = 0; i < PST_COUNT_OF(places); i++) {
        PST_EACH (setting, *places[i])
            PST_TRY(check_value(settings, setting->name, setting->value, error));
    }
    for (size_t i = 0; job->workflow && i < job->workflow->variables.count; i++) {
        const pst_variable *variable = &job->workflow->variables.items[i];
        PST_TRY(check_value(settings, variable->name, variable->initial_value, error));
    }
    return PST_OK;
}

const char *pst_job_paste_command(const pst_job_settings *settings, const char *text, pst_text_list *secrets)
{
    pst_buffer result = {0};
    paste(settings, text, &(pasting){.name = "", .secrets = secrets}, &result);
    return pst_buffer_finish(&result, settings->arena);
}

const char *pst_job_paste_within(const pst_job_settings *settings, const pst_mapping *mapplet, const char *text)
{
    pst_buffer result = {0};
    paste(settings, text, &(pasting){.name = "", .mapplet = mapplet}, &result);
    return pst_buffer_finish(&result, settings->arena);
}

const char *pst_job_paste(const pst_job_settings *settings, const char *text)
{
    return pst_job_paste_within(settings, NULL, text);
}

const char *pst_job_parameter(const pst_job_settings *settings, const char *name)
{
    const char *value = find_value(settings, name);
    return value && !strstr(name, "$$") ? pst_job_paste(settings, name) : value;
}

void pst_job_define(pst_job_settings *settings, const char *name, const char *value)
{
    pst_arena *arena = settings->arena;
    pst_settings_put(&settings->start_values, pst_arena_text(arena, name), pst_arena_text(arena, value), arena);
}

const char *pst_job_unset_parameter(const pst_job_settings *settings, const char *text)
{
    static const char *const prefixes[] = {
        "$$", "$PM", "$Param", "$InputFile", "$OutputFile", "$LookupFile", "$BadFile", "$DynamicPartitionCount",
    };
    for (const char *dollar = strchr(text, '$'); dollar; dollar = strchr(dollar + name_length(dollar), '$')) {
        size_t length = name_length(dollar);
        for (size_t i = 0; i < PST_COUNT_OF(prefixes); i++) {
            if (length > strspn(dollar, "$") && strncasecmp(dollar, prefixes[i], strlen(prefixes[i])) == 0)
                return pst_arena_text_of_length(settings->arena, dollar, length);
        }
    }
    return NULL;
}
