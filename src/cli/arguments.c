#include "cli/arguments.h"

#include "base/machine.h"
#include "base/spelling.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/overrides.h"
#include "connect/database/url.h"
#include "format/export.h"
#include "format/job/job.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_THREADS = 1024,
    MOST_BATCH_ROWS = 65536,
};

static const char flags_help[] =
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

static pst_status read_mode(pst_arguments *arguments, const char *text, pst_error *error)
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
        {"--mode", .read = read_mode},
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

static pst_status check_together(const pst_arguments *arguments, pst_error *error)
{
    const pst_request *request = &arguments->request;
    if (arguments->paths.count == 0)
        return pst_fail(error, PST_INVALID, "name an export, or a folder of them");
    if (request->mapping && (request->workflow || request->session))
        return pst_fail(error, PST_INVALID, "--mapping cannot go with --workflow or --session");
    if (arguments->run.task && (request->mapping || request->session))
        return pst_fail(error, PST_INVALID, "--start-from is for a workflow");
    PST_EACH (parameter, arguments->options.parameters) {
        if (arguments->options.is_unicode && !pst_utf8_is_valid(pst_string_of(parameter->value)))
            return pst_fail(error, PST_INVALID, "--param: the value of %s is not UTF-8", parameter->name);
    }
    return PST_OK;
}

pst_status pst_arguments_read_service(pst_arguments *arguments, pst_error *error)
{
    const size_t fewest_parallel_sessions = 4; /* many only wait for a database */
    pst_options *options = &arguments->options;
    pst_service *service = &options->service;
    PST_TRY(pst_service_load(options->root, arguments->service_name, &arguments->arena, service, error));
    if (service->lacks_section)
        return pst_fail(error, PST_INVALID, "%s has no section for the service %s", service->path, service->name);
    /* Sessions and their commands inherit it. */
    if (service->time_zone) {
        setenv("TZ", service->time_zone, true);
        tzset();
    }
    /* Sessions that share the file of their copies would wait for each other's transactions. */
    if (options->parallel_sessions == 0 && arguments->shadow_folder)
        options->parallel_sessions = 1;
    if (options->parallel_sessions == 0)
        options->parallel_sessions = service->parallel_sessions;
    if (options->parallel_sessions == 0)
        options->parallel_sessions =
            pst_usable_cores() > fewest_parallel_sessions ? pst_usable_cores() : fewest_parallel_sessions;
    return service->mode && !options->is_mode_chosen ? read_mode(arguments, service->mode, error) : PST_OK;
}

pst_arguments pst_default_arguments(void)
{
    return (pst_arguments){
        .options = {.root = ".",
                    .is_unicode = true,
                    .threads = pst_usable_cores(),
                    .memory_bytes = pst_available_memory() / 2},
    };
}

static pst_status read_arguments(int count, char **texts, pst_arguments *arguments, pst_error *error)
{
    *arguments = pst_default_arguments();
    bool takes_flags = true;
    for (char **next = texts + 1; next < texts + count;) {
        if (takes_flags && strcmp(*next, "--") == 0) {
            takes_flags = false;
            next++;
        } else if (takes_flags && (*next)[0] == '-') {
            PST_TRY(pst_arguments_read_flag(arguments, &next, error));
        } else {
            *PST_APPEND(&arguments->arena, arguments->paths) = *next++;
        }
    }
    if (arguments->wants_help)
        return PST_OK;
    if (arguments->wants_systemd && strcmp(texts[0], "schedule") != 0)
        return pst_fail(error, PST_INVALID, "--systemd is a flag of penstock schedule");
    if (arguments->shadow_folder && strcmp(texts[0], "run") != 0)
        return pst_fail(error, PST_INVALID, "--shadow is a flag of penstock run");
    if ((arguments->spark_master || arguments->explains) && strcmp(texts[0], "run") != 0)
        return pst_fail(error, PST_INVALID, "--spark and --explain are flags of penstock run");
    if ((arguments->spark_master || arguments->explains) && arguments->shadow_folder)
        return pst_fail(error, PST_INVALID,
                        "--spark and --explain cannot go with --shadow, which keeps a run on this machine");
    if ((arguments->is_live || arguments->template_file) && strcmp(texts[0], "check") != 0)
        return pst_fail(error, PST_INVALID, "--live and --param-template are flags of penstock check");
    if (arguments->output_file && strcmp(texts[0], "report") != 0)
        return pst_fail(error, PST_INVALID, "-o is a flag of penstock report");
    arguments->run.goes_on = arguments->run.task != NULL;
    PST_TRY(pst_arguments_read_service(arguments, error));
    return check_together(arguments, error);
}

static bool is_repeated(const pst_text_list *files, const char *const *file)
{
    for (const char *const *earlier = files->items; earlier < file; earlier++) {
        if (strcmp(*earlier, *file) == 0)
            return true;
    }
    return false;
}

/* The connections that a job gives by their URLs lie beneath those of the service file. */
static void load_jobs(pst_arguments *arguments, const pst_text_list *files, pst_repository *repository,
                      pst_text_list *problems)
{
    pst_text_list own_problems = {0};
    pst_job_files_load(repository, files, &own_problems);
    PST_EACH (problem, own_problems)
        *PST_APPEND(&arguments->arena, *problems) = *problem;
    pst_connections *known = &arguments->options.service.connections;
    pst_connections of_service = *known;
    PST_EACH (folder, repository->folders) {
        PST_EACH (connection, (*folder)->connections) {
            const pst_connection *namesake = pst_connections_find(known, connection->name);
            if (!namesake)
                *PST_APPEND(&arguments->arena, *known) = *connection;
            else if (!pst_connections_find(&of_service, connection->name) &&
                     strcmp(namesake->url, connection->url) != 0)
                *PST_APPEND(&arguments->arena, *problems) = pst_arena_format(
                    &arguments->arena, "%s: another job of the same name has another database; give this one a name",
                    (*folder)->file);
        }
    }
}

void pst_arguments_load(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems)
{
    pst_arena *arena = &arguments->arena;
    pst_text_list files = {0};
    pst_error error;
    PST_EACH (path, arguments->paths) {
        if (pst_export_list(*path, arena, &files, &error) != PST_OK)
            *PST_APPEND(arena, *problems) = pst_arena_text(arena, error.message);
    }
    pst_text_list exports = {0};
    pst_text_list jobs = {0};
    PST_EACH (file, files) {
        bool is_found = !pst_is_one_of(*file, arguments->paths.items, arguments->paths.count);
        bool is_job = pst_job_has_extension(*file);
        if (!is_repeated(&files, file) && !(is_job && is_found && arguments->leaves_out_jobs))
            *PST_APPEND(arena, *(is_job ? &jobs : &exports)) = *file;
    }
    /* A job may refer to any object of the exports. */
    bool is_loaded = arguments->loads_one_workflow && jobs.count == 0 &&
                     pst_export_load_workflow(repository, &exports, arguments->request.workflow);
    if (!is_loaded)
        pst_export_load_all(repository, &exports, arguments->options.threads, arena, problems);
    load_jobs(arguments, &jobs, repository, problems);
    PST_EACH (warning, repository->warnings)
        pst_print_warning("%s", *warning);
}

bool pst_arguments_load_some(pst_arguments *arguments, pst_repository *repository, pst_text_list *problems)
{
    pst_arguments_load(arguments, repository, problems);
    PST_EACH (problem, *problems)
        pst_print_error("%s", *problem);
    return repository->folders.count > 0;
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

int pst_refuse_usage(const char *command, const pst_error *error)
{
    pst_print_error("%s", error->message);
    fprintf(stderr, "'penstock %s --help' explains the command.\n", command);
    return PST_EXIT_REFUSAL;
}

int pst_job_command(int count, char **texts, const char *help,
                    int (*work)(pst_arguments *arguments, pst_repository *repository))
{
    pst_arguments arguments;
    pst_repository repository = {0};
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_arguments(count, texts, &arguments, &error) != PST_OK)
        status = pst_refuse_usage(texts[0], &error);
    else if (arguments.wants_help)
        printf("%s%s", help, flags_help);
    else
        status = work(&arguments, &repository);
    pst_arena_free(&arguments.arena);
    pst_arena_free(&repository.arena);
    return status;
}
