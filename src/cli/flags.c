#include "cli/flags.h"

#include "base/spelling.h"
#include "cli/overrides.h"
#include "connect/database/url.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_THREADS = 1024,
    MOST_BATCH_ROWS = 65536,
};

const char pst_flags_help[] =
    "  --workflow NAME, --session NAME, --mapping NAME\n"
    "                          the job; a session in a worklet is worklet.session\n"
    "  --folder NAME           the repository folder that holds it\n"
    "  --root DIR              $PMRootDir, above SrcFiles, TgtFiles, SessLogs and the rest (default: .)\n"
    "  --source-dir DIR        read every source and lookup file from DIR, by its base name\n"
    "  --target-dir DIR        write every target file to DIR, by its base name\n"
    "  --param-file FILE       a PowerCenter parameter file, in place of the job's own\n"
    "  --param 'NAME=VALUE'    one parameter, such as '$$REGION=EU'; repeatable\n"
    "  --set '[INSTANCE.]NAME=VALUE'\n"
    "                          override a setting by its PowerCenter name; repeatable\n"
    "  --connection NAME=URL   sqlite:PATH, postgresql://... or odbc:...; the name * serves the rest; repeatable\n"
    "  --mode ascii|unicode    the data movement mode (default: unicode)\n"
    "  --threads N             (default: all cores)\n"
    "  --memory SIZE           such as 256MB or 2GB (default: half of what is available)\n"
    "  --batch-rows N          rows in a batch, for testing; it never changes the output\n"
    "  --now 'YYYY-MM-DD HH:MM:SS'\n"
    "                          pin the clock\n"
    "  --no-commands           run no shell command and send no mail; log what would have run\n"
    "  --service NAME          the section of penstock.yaml to use\n"
    "  --parallel N            sessions of a workflow that may run at once (default: the cores, and at least 4)\n"
    "  --instance NAME         the run instance name\n"
    "  --start-from TASK       leave out what comes before this task of the workflow\n"
    "  --recover               go on with the job's last run, which did not succeed\n"
    "  --profile               show the rows, time and memory of each transformation\n"
    "  --json                  print the result as JSON\n";

static pst_status read_count(const char *text, size_t most, size_t *count, pst_error *error)
{
    char *end;
    *count = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || *count < 1 || *count > most)
        return pst_fail(error, PST_INVALID, "'%s' is not a whole number from 1 to %zu", text, most);
    return PST_OK;
}

static pst_status read_threads(pst_arguments *arguments, const char *text, pst_error *error)
{
    return read_count(text, MOST_THREADS, &arguments->options.threads, error);
}

static pst_status read_parallel(pst_arguments *arguments, const char *text, pst_error *error)
{
    return read_count(text, MOST_THREADS, &arguments->options.parallel_sessions, error);
}

static pst_status read_batch_rows(pst_arguments *arguments, const char *text, pst_error *error)
{
    return read_count(text, MOST_BATCH_ROWS, &arguments->options.batch_rows, error);
}

static pst_status read_memory(pst_arguments *arguments, const char *text, pst_error *error)
{
    static const char *const units[][3] = {
        {"", "B", "B"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}, {"T", "TB", "TiB"},
    };
    char *unit;
    double number = strtod(text, &unit);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < PST_COUNT_OF(units); i++) {
        double bytes = number * (double)(1ULL << (10 * i));
        bool is_unit =
            pst_same_name(unit, units[i][0]) || pst_same_name(unit, units[i][1]) || pst_same_name(unit, units[i][2]);
        if (is_unit && bytes >= 1 && bytes < (double)INT64_MAX) {
            arguments->options.memory_bytes = (size_t)bytes;
            return PST_OK;
        }
    }
    return pst_fail(error, PST_INVALID, "'%s' is not a size such as 256MB or 2GB", text);
}

pst_status pst_read_mode(pst_arguments *arguments, const char *text, pst_error *error)
{
    arguments->options.is_mode_chosen = true;
    arguments->options.is_unicode = pst_same_name(text, "unicode");
    if (!arguments->options.is_unicode && !pst_same_name(text, "ascii"))
        return pst_fail(error, PST_INVALID, "'%s' is neither ascii nor unicode", text);
    return PST_OK;
}

static pst_status read_now(pst_arguments *arguments, const char *text, pst_error *error)
{
    const pst_date_format *format;
    PST_TRY(pst_date_format_compile(pst_string_of("YYYY-MM-DD HH24:MI:SS"), PST_DATE_READ_SESSION, 0, &arguments->arena,
                                    &format, error));
    arguments->options.clock.is_pinned = true;
    if (!pst_date_read(format, pst_string_of(text), &arguments->options.clock.pinned))
        return pst_fail(error, PST_INVALID, "'%s' is not a time such as '2024-01-31 23:59:00'", text);
    return PST_OK;
}

static pst_status read_parameter(pst_arguments *arguments, const char *text, pst_error *error)
{
    const char *equals = strchr(text, '=');
    /* A shell turns an unquoted $$ into its process number, and an unquoted $Name into nothing. */
    if (!equals || equals == text || isdigit((unsigned char)*text))
        return pst_fail(error, PST_INVALID, "expected NAME=VALUE in single quotes, as in '$$REGION=EU'");
    const char *name = pst_arena_text_of_length(&arguments->arena, text, (size_t)(equals - text));
    if (strpbrk(name, " \t"))
        return pst_fail(error, PST_INVALID, "the name '%s' has a blank in it", name);
    if (!strchr(name, '$'))
        name = pst_arena_format(&arguments->arena, "$$%s", name);
    pst_settings_put(&arguments->options.parameters, name, equals + 1, &arguments->arena);
    return PST_OK;
}

static pst_status read_override(pst_arguments *arguments, const char *text, pst_error *error)
{
    return pst_override_read(text, &arguments->arena, PST_APPEND(&arguments->arena, arguments->options.overrides),
                             error);
}

/* The URL may hold a password, so the message leaves it out. */
static pst_status read_connection(pst_arguments *arguments, const char *text, pst_error *error)
{
    size_t length = strcspn(text, "=:");
    if (length == 0 || text[length] != '=')
        return pst_fail(error, PST_INVALID, "expected NAME=URL in single quotes, as in '$Target=sqlite:dw.db'");
    const char *name = pst_arena_text_of_length(&arguments->arena, text, length);
    const char *url = text + length + 1;
    *PST_APPEND(&arguments->arena, arguments->options.connections) =
        (pst_connection){.name = name, .url = url, .connection_sql = "", .transaction_sql = ""};
    return pst_in_context(pst_url_check(url, error), error, "%s", name);
}

/* A flag has one of the three ways to take its value. */
typedef struct {
    const char *name;
    bool *presence;
    const char **text;
    pst_status (*read)(pst_arguments *arguments, const char *text, pst_error *error);
} flag;

static pst_status find_flag(pst_arguments *arguments, const char *name, flag *found, pst_error *error)
{
    const flag flags[] = {
        {"--workflow", .text = &arguments->request.workflow},
        {"--session", .text = &arguments->request.session},
        {"--mapping", .text = &arguments->request.mapping},
        {"--folder", .text = &arguments->request.folder},
        {"--root", .text = &arguments->options.root},
        {"--source-dir", .text = &arguments->options.source_dir},
        {"--target-dir", .text = &arguments->options.target_dir},
        {"--param-file", .text = &arguments->options.parameter_file},
        {"--param", .read = read_parameter},
        {"--set", .read = read_override},
        {"--connection", .read = read_connection},
        {"--mode", .read = pst_read_mode},
        {"--threads", .read = read_threads},
        {"--memory", .read = read_memory},
        {"--batch-rows", .read = read_batch_rows},
        {"--batch-size", .read = read_batch_rows},
        {"--parallel", .read = read_parallel},
        {"--service", .text = &arguments->service_name},
        {"--instance", .text = &arguments->run.instance},
        {"--start-from", .text = &arguments->run.task},
        {"--recover", .presence = &arguments->run.recovers},
        {"--now", .read = read_now},
        {"--shadow", .text = &arguments->shadow_folder},
        {"-o", .text = &arguments->output_file},
        {"--output", .text = &arguments->output_file},
        {"--live", .presence = &arguments->is_live},
        {"--param-template", .text = &arguments->template_file},
        {"--spark", .text = &arguments->spark_master},
        {"--explain", .presence = &arguments->explains},
        {"--no-commands", .presence = &arguments->options.no_commands},
        {"--systemd", .presence = &arguments->wants_systemd},
        {"--profile", .presence = &arguments->options.profiles},
        {"--json", .presence = &arguments->wants_json},
        {"--help", .presence = &arguments->wants_help},
        {"-h", .presence = &arguments->wants_help},
    };
    pst_text_list names = {0};
    for (size_t i = 0; i < PST_COUNT_OF(flags); i++) {
        if (strcmp(name, flags[i].name) == 0) {
            *found = flags[i];
            return PST_OK;
        }
        *PST_APPEND(&arguments->arena, names) = flags[i].name;
    }
    return pst_fail(error, PST_INVALID, "%s is not a flag%s", name, pst_suggestion(name, &names, &arguments->arena));
}

pst_status pst_arguments_read_flag(pst_arguments *arguments, char ***next, pst_error *error)
{
    const char *text = *(*next)++;
    const char *equals = strchr(text, '=');
    flag found;
    PST_TRY(find_flag(arguments, pst_arena_text_of_length(&arguments->arena, text, strcspn(text, "=")), &found, error));
    if (found.presence) {
        *found.presence = true;
        return equals ? pst_fail(error, PST_INVALID, "%s takes no value", found.name) : PST_OK;
    }
    const char *value = equals ? equals + 1 : **next;
    if (!value || !*value || (!equals && strncmp(value, "--", 2) == 0))
        return pst_fail(error, PST_INVALID, "%s needs a value", found.name);
    *next += !equals;
    if (found.read)
        return pst_in_context(found.read(arguments, value, error), error, "%s", found.name);
    *found.text = value;
    return PST_OK;
}

pst_status pst_read_plain_arguments(int count, char **texts, const pst_plain_flag *flags, pst_arguments *arguments,
                                    pst_error *error)
{
    for (char **next = texts + 1; next < texts + count; next++) {
        const char *name = pst_arena_text_of_length(&arguments->arena, *next, strcspn(*next, "="));
        pst_text_list names = {0};
        const pst_plain_flag *found = flags;
        for (; found->name && strcmp(found->name, name) != 0; found++)
            *PST_APPEND(&arguments->arena, names) = found->name;
        if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0)
            arguments->wants_help = true;
        else if (**next != '-')
            *PST_APPEND(&arguments->arena, arguments->paths) = *next;
        else if (!found->name)
            return pst_fail(error, PST_INVALID, "%s is not a flag%s", name,
                            pst_suggestion(name, &names, &arguments->arena));
        else if (!(*found->value = strchr(*next, '=') ? strchr(*next, '=') + 1 : *++next) || !**found->value)
            return pst_fail(error, PST_INVALID, "%s needs a value", name);
    }
    return PST_OK;
}
