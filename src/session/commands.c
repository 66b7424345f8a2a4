#include "session/commands.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/shadow_paths.h"
#include "session/settings_internal.h"

#include <fnmatch.h>
#include <pcre2.h>

/* The first group of each match. */
static void add_matches(const char *pattern, const char *text, pst_arena *arena, pst_text_list *found)
{
    int fault;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pst_must_have(pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &fault, &offset, NULL));
    pcre2_match_data *match = pst_must_have(pcre2_match_data_create_from_pattern(code, NULL));
    offset = 0;
    int outcome;
    while ((outcome = pcre2_match(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, offset, 0, match, NULL)) > 1) {
        const PCRE2_SIZE *places = pcre2_get_ovector_pointer(match);
        *PST_APPEND(arena, *found) = pst_arena_text_of_length(arena, text + places[2], places[3] - places[2]);
        offset = places[1];
    }
    if (outcome == PCRE2_ERROR_NOMEMORY)
        pst_out_of_memory();
    pcre2_match_data_free(match);
    pcre2_code_free(code);
}

#define WORD "(?|\"([^\"]+)\"|'([^']+)'|([^\\s;\"']+))"
#define TAKES_DASH_P "(?:pmcmd|pmrep|infacmd|sshpass|isql|sqlcmd|bcp|mysql|mariadb)"
#define COMMAND_START "(?:^|[;&|\\n(])\\s*@?"

static void find_secrets(const char *text, pst_arena *arena, pst_text_list *secrets)
{
    static const char *const patterns[] = {
        "(?i)\\b" TAKES_DASH_P "\\b[^;|\\n]*?\\s-(?:[px]\\s+|p(?!v\\s|aramfile|assword))" WORD,
        "(?i)\\s--?(?:pw|password|passphrase|token)\\s+" WORD,
        "(?i)(?:password|passwd|passphrase|pwd|secret|token)\\w*=" WORD,
        "(?i)\\b(?:sqlplus|sqlldr|impdp|expdp)\\b[^;|\\n]*?[\\s=\"']\\w+/([^\\s@\"']+)",
        "://[^\\s/:@]+:([^\\s/@]+)@",
        "\\s(?:-u|--user)\\s+[\"']?[^\\s:]+:([^\\s\"']+)",
        "(?i)\\b(?:bearer|basic)\\s+([\\w.=+/-]{8,})",
    };
    for (size_t i = 0; i < PST_COUNT_OF(patterns); i++)
        add_matches(patterns[i], text, arena, secrets);
}

static pst_status refuse_windows_command(const pst_command *command, pst_arena *arena, pst_error *error)
{
    static const char *const patterns[] = {
        "(?i)" COMMAND_START "((?:del|erase|copy|xcopy|robocopy|move|ren|md|rd|cls|call|cmd|powershell)(?=\\s)|"
        "(?:dir|cd|mkdir|rmdir)\\s+/[a-z](?=\\s)|if\\s+(?:not\\s+)?(?:exist|errorlevel)\\b|echo(?:\\.|\\s+off\\b))",
        COMMAND_START "(ECHO|Echo|DIR|CD|TYPE|MKDIR|RENAME|Rename|SET)\\s",
        "(?i)" COMMAND_START "(?:\"[^\"]*|[^\\s\"]*)(\\.(?:bat|cmd|exe|ps1|vbs))\\b",
        "(?:^|[\\s\"<>=])([A-Za-z]:\\\\\\w{2,}|\\\\\\\\[\\w.-]{2,}\\\\\\w)",
        "(?i)(%(?:date|time|errorlevel|cd)[%:])",
    };
    pst_text_list signs = {0};
    const char *shown = pst_command_shown(command, arena);
    for (size_t i = 0; i < PST_COUNT_OF(patterns); i++)
        add_matches(patterns[i], shown, arena, &signs);
    if (signs.count == 0)
        return PST_OK;
    return pst_fail(
        error, PST_UNSUPPORTED,
        "the command [%s] is written for Windows' cmd.exe (it has \"%s\"); replace it under overrides in %s", shown,
        signs.items[0], PST_SERVICE_FILE_NAME);
}

static const char *replacement_of(const pst_job_settings *settings, const char *label, const char *text)
{
    const char *written = pst_trimmed(text, settings->arena);
    PST_EACH (override, settings->overrides) {
        const char *replacement = pst_settings_find(&(*override)->commands, written);
        replacement = replacement ? replacement : pst_settings_find(&(*override)->commands, label);
        if (replacement) {
            text = replacement;
            *(*override)->was_applied = true;
        }
    }
    return text;
}

/* By its text as the export has it, or as the service file replaces it. */
static bool is_barred_by_shadow(const pst_job_settings *settings, const char *label, const char *text)
{
    if (!settings->options->shadow)
        return false;
    const char *written = pst_trimmed(replacement_of(settings, label, text), settings->arena);
    PST_EACH (pattern, settings->options->service.shadow.commands) {
        if (fnmatch(pst_trimmed(*pattern, settings->arena), written, FNM_NOESCAPE) == 0)
            return false;
    }
    return true;
}

/* A command that handles what the sessions wrote must find it in the shadow. */
static const pst_job_settings *with_shadow_folders(const pst_job_settings *settings, const char *text)
{
    static const char *const names[] = {"$PMTargetFileDir", "$PMBadFileDir",     "$PMCacheDir",  "$PMTempDir",
                                        "$PMSessionLogDir", "$PMWorkflowLogDir", "$PMStorageDir"};
    pst_job_settings *own = pst_arena_copy(settings->arena, settings, sizeof *settings);
    own->start_values = (pst_settings){0};
    PST_EACH (value, settings->start_values)
        *PST_APPEND(own->arena, own->start_values) = *value;
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        pst_path path;
        pst_error ignored;
        if (pst_job_path(settings, names[i], "", PST_PATH_OTHER, NULL, &path, &ignored) != PST_OK)
            path.path = settings->options->service.path_rules.shadow_folder;
        /* If it cannot be made, the command will say so. */
        if (strcasestr(text, names[i]))
            (void)!pst_make_folders(path.path, &ignored);
        pst_job_define(own, names[i], path.path);
    }
    return own;
}

pst_status pst_prepare_command(const pst_job_settings *settings, const char *label, const char *text,
                               const pst_command **command, pst_error *error)
{
    pst_arena *arena = settings->arena;
    *command = NULL;
    const pst_options *options = settings->options;
    bool is_left_out = options->no_commands || is_barred_by_shadow(settings, label, text);
    if (options->shadow && !is_left_out)
        settings = with_shadow_folders(settings, replacement_of(settings, label, text));
    text = replacement_of(settings, label, text);
    if (pst_text_is_blank(text))
        return PST_OK;
    pst_command *made = PST_NEW(arena, pst_command);
    /* Workflow Manager runs on Windows, and a shell takes its carriage returns for letters. */
    made->text = pst_job_paste_command(settings, pst_replace_all(text, "\r\n", "\n", arena), &made->secrets);
    made->shell = settings->options->service.shell;
    made->folder = options->shadow ? options->service.path_rules.shadow_folder : settings->root;
    find_secrets(made->text, arena, &made->secrets);
    *command = made;
    if (is_left_out)
        return PST_OK;
    PST_TRY(refuse_windows_command(made, arena, error));
    const pst_inspector *inspector = options->inspector;
    return inspector && inspector->look_at_command ? inspector->look_at_command(inspector->self, made, error) : PST_OK;
}

pst_status pst_prepare_file_command(const pst_job_settings *settings, const char *label, const char *text,
                                    const pst_command **command, pst_error *error)
{
    PST_TRY(pst_prepare_command(settings, label, text, command, error));
    if (*command && is_barred_by_shadow(settings, label, text))
        return pst_fail(error, PST_UNSUPPORTED,
                        "--shadow cannot isolate its command [%s]; allow it under shadow, commands in %s, or override "
                        "its settings with --set",
                        pst_command_shown(*command, settings->arena), PST_SERVICE_FILE_NAME);
    return PST_OK;
}

const pst_command *pst_command_at_root(const pst_job_settings *settings, const pst_command *command)
{
    pst_command *moved = pst_arena_copy(settings->arena, command, sizeof *command);
    moved->folder = settings->root;
    return moved;
}

pst_status pst_check_commands(const pst_job_settings *settings, const pst_value_pairs *commands, pst_error *error)
{
    pst_status status = PST_OK;
    PST_EACH (written, *commands) {
        const pst_command *command;
        pst_error fault;
        /* On to the end, so that every replacement is seen to apply. */
        pst_status own = pst_prepare_command(settings, written->name, written->value, &command, &fault);
        if (status == PST_OK && own != PST_OK) {
            status = own;
            *error = fault;
        }
    }
    return status;
}

/* An unknown name is left to the shell, as in PowerCenter. But a path below an empty one would start at the root. */
static pst_status require_folders(const pst_job_settings *settings, const pst_command *command, pst_error *error)
{
    const char *rest = command->text;
    for (const char *name = pst_job_unset_parameter(settings, rest); name;
         name = pst_job_unset_parameter(settings, rest)) {
        rest = strstr(rest, name) + strlen(name);
        bool is_shells = getenv(name + 1) || strstr(command->text, pst_arena_format(settings->arena, "%s=", name + 1));
        if (*rest == '/' && !is_shells)
            return pst_fail(error, PST_FAILED,
                            "%s in the command [%s] has no value; give one with --param or --param-file", name,
                            pst_command_shown(command, settings->arena));
    }
    return PST_OK;
}

static pst_status run_one(const pst_job_settings *settings, const pst_value_pair *written, pst_command_series *series,
                          pst_error *error)
{
    pst_arena *arena = settings->arena;
    const pst_command *command;
    PST_TRY(pst_prepare_command(settings, written->name, written->value, &command, error));
    if (!command)
        return PST_OK;
    const char *shown = pst_command_shown(command, arena);
    bool is_forbidden = settings->options->no_commands;
    if (is_forbidden || is_barred_by_shadow(settings, written->name, written->value)) {
        *PST_APPEND(arena, series->warnings) = pst_arena_format(arena, "%s leaves out the command [%s]",
                                                                is_forbidden ? "--no-commands" : "--shadow", shown);
        return PST_OK;
    }
    PST_TRY(require_folders(settings, command, error));
    pst_log_line(series->log, "DIRECTOR", "CMN_1954 Running the command [%s].", shown);
    pst_log_flush(series->log);
    pst_command_end end;
    pst_command_ties ties = {.stop_requested = series->stop_requested};
    pst_status status = pst_command_run(command, ties, arena, &end, error);
    if (*end.messages)
        pst_log_line(series->log, "DIRECTOR", "%s", end.messages);
    if (status != PST_OK)
        series->wait_status = end.wait_status;
    return status;
}

pst_status pst_run_commands(const pst_job_settings *settings, const pst_value_pairs *commands,
                            pst_command_series *series, pst_error *error)
{
    PST_EACH (written, *commands) {
        pst_status status = run_one(settings, written, series, error);
        if (series->stop_requested && *series->stop_requested)
            return pst_fail(error, PST_FAILED, "stopped on request");
        if (status != PST_OK && series->stops_at_failure)
            return status;
        if (status != PST_OK) {
            series->failure = pst_arena_text(settings->arena, error->message);
            *PST_APPEND(settings->arena, series->warnings) = series->failure;
        }
    }
    return PST_OK;
}
