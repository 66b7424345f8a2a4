/* penstock rehearse: runs every mapping on made-up rows. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/loading.h"
#include "migrate/rehearsal.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_SECONDS = 60,
};

static const char help[] =
    "Usage: penstock rehearse PATH... [FLAG...]\n\n"
    "Runs every mapping in the exports on made-up rows and stand-in SQLite tables, in a scratch folder. It runs no\n"
    "command, sends no mail, opens no real connection and writes nowhere else. Each mapping ran, needs-database, is\n"
    "blocked or incomplete, or failed by a fault of Penstock's own. The exit status is 1 if one failed, otherwise 2 "
    "if\n"
    "one is blocked or incomplete, and otherwise 0.\n\n"
    "Example:\n  penstock rehearse exports/ --keep scratch\n\n"
    "  --mapping NAME, --folder NAME\n"
    "                          only this mapping, or those of this repository folder\n"
    "  --keep DIR              keep the made-up rows, the targets and the logs under DIR\n"
    "  --seed N                other made-up rows; 0 by default\n"
    "  --time-limit SECONDS    for each mapping; 60 by default\n"
    "  --json                  one line for each mapping\n\n"
    "--param, --param-file, --set, --mode, --now, --threads, --memory and --batch-rows are as for run.\n";

static const struct {
    const char *name;
    pst_colour colour;
} verdicts[] = {
    [PST_REHEARSAL_FAILED] = {"failed", PST_RED},
    [PST_REHEARSAL_RAN] = {"ran", PST_GREEN},
    [PST_REHEARSAL_NEEDS_DATABASE] = {"needs-database", PST_YELLOW},
    [PST_REHEARSAL_BLOCKED] = {"blocked", PST_RED},
    [PST_REHEARSAL_INCOMPLETE] = {"incomplete", PST_YELLOW},
};

static pst_status read_number(const char *flag, const char *text, uint64_t least, uint64_t *number, pst_error *error)
{
    char *end;
    *number = strtoull(text, &end, 10);
    if (*end || *number < least || *number > INT32_MAX)
        return pst_fail(error, PST_INVALID, "%s needs a whole number from %" PRIu64 " to %d", flag, least, INT32_MAX);
    return PST_OK;
}

static pst_status read_flag(pst_arguments *arguments, pst_rehearsal *rehearsal, char ***next, pst_error *error)
{
    static const char *const shared[] = {"--mapping", "--folder",     "--param",   "--param-file", "--set",
                                         "--mode",    "--now",        "--threads", "--memory",     "--json",
                                         "--help",    "--batch-rows", "-h",        "--no-commands"};
    static const char *const own[] = {"--keep", "--seed", "--time-limit"};
    const char *equals = strchr(**next, '=');
    const char *name = pst_arena_text_of_length(&arguments->arena, **next, strcspn(**next, "="));
    if (pst_is_one_of(name, shared, PST_COUNT_OF(shared)))
        return pst_arguments_read_flag(arguments, next, error);
    if (!pst_is_one_of(name, own, PST_COUNT_OF(own)))
        return pst_fail(error, PST_INVALID, "%s is not a flag of rehearse", name);
    const char *value = equals ? equals + 1 : (*next)[1];
    if (!value || !*value || *value == '-')
        return pst_fail(error, PST_INVALID, "%s needs a value", name);
    *next += equals ? 1 : 2;
    if (pst_same_name(name, "--seed"))
        return read_number(name, value, 0, &rehearsal->seed, error);
    if (pst_same_name(name, "--time-limit"))
        return read_number(name, value, 1, &rehearsal->most_seconds, error);
    rehearsal->kept_folder = value;
    return PST_OK;
}

/* Unlike the other commands, it does not read the service file. */
static pst_status read_arguments(char **texts, pst_arguments *arguments, pst_rehearsal *rehearsal, pst_error *error)
{
    for (char **next = texts + 1; *next;) {
        if (**next == '-')
            PST_TRY(read_flag(arguments, rehearsal, &next, error));
        else
            *PST_APPEND(&arguments->arena, arguments->paths) = *next++;
    }
    if (arguments->paths.count == 0 && !arguments->wants_help)
        return pst_fail(error, PST_INVALID, "name an export, or a folder of them");
    return PST_OK;
}

static pst_status list_wanted(const pst_repository *repository, pst_arguments *arguments, pst_entries *wanted,
                              pst_error *error)
{
    const pst_request *request = &arguments->request;
    pst_arena *arena = &arguments->arena;
    pst_entries all = pst_catalog_list(repository, arena);
    if (request->mapping)
        return pst_catalog_choose(repository, request, arena, PST_APPEND(arena, *wanted), &all, error);
    PST_EACH (entry, all) {
        if (entry->mapping && pst_is_wanted_name(request->folder, entry->folder->name))
            *PST_APPEND(arena, *wanted) = *entry;
    }
    if (request->folder && wanted->count == 0)
        return pst_fail(error, PST_INVALID, "there is no mapping in a folder named %s", request->folder);
    return PST_OK;
}

static void print_as_json(const pst_entry *entry, const pst_rehearsal_result *result)
{
    json_t *reasons = pst_json_texts(&result->reasons);
    pst_print_json(json_pack("{s:o, s:o, s:o, s:s, s:I, s:I, s:o, s:o*}", "file", pst_json_text(entry->folder->file),
                             "folder", pst_json_text(entry->folder->name), "name", pst_json_text(entry->name), "status",
                             verdicts[result->verdict].name, "rows_read", (json_int_t)result->rows_read, "rows_written",
                             (json_int_t)result->rows_written, "reasons", reasons, "kept",
                             result->folder ? pst_json_text(result->folder) : NULL));
}

static void print_as_text(const pst_entry *entry, const pst_rehearsal_result *result, bool starts_folder)
{
    const int verdict_width = 16;
    if (starts_folder)
        printf("%s, folder %s\n", entry->folder->file, entry->folder->name);
    fputs("  ", stdout);
    pst_print_coloured(stdout, verdicts[result->verdict].colour, verdict_width, verdicts[result->verdict].name);
    fputs(entry->name, stdout);
    if (result->verdict == PST_REHEARSAL_RAN)
        printf(": %" PRIu64 " rows read, %" PRIu64 " written", result->rows_read, result->rows_written);
    putchar('\n');
    PST_EACH (reason, result->reasons)
        pst_print_indented("", *reason);
    if (result->folder)
        pst_print_indented("kept in ", result->folder);
}

static int rehearse_all(pst_rehearsal *rehearsal, const pst_entries *entries, bool wants_json)
{
    size_t counts[PST_REHEARSAL_VERDICT_COUNT] = {0};
    size_t writers = 0;
    for (size_t i = 0; i < entries->count && !rehearsal->was_interrupted && !ferror(stdout); i++) {
        const pst_entry *entry = &entries->items[i];
        pst_arena arena = {0};
        pst_rehearsal_result result = pst_rehearse(rehearsal, entry, &arena);
        counts[result.verdict]++;
        writers += result.verdict == PST_REHEARSAL_RAN && result.rows_written > 0;
        if (rehearsal->was_interrupted)
            pst_print_error("the rehearsal was stopped at %s", entry->name);
        else if (wants_json)
            print_as_json(entry, &result);
        else
            print_as_text(entry, &result, i == 0 || entry->folder != entry[-1].folder);
        pst_arena_free(&arena);
    }
    if (!wants_json && !rehearsal->was_interrupted)
        printf("%zu ran (%zu wrote rows), %zu need a database, %zu blocked, %zu incomplete, %zu failed\n",
               counts[PST_REHEARSAL_RAN], writers, counts[PST_REHEARSAL_NEEDS_DATABASE], counts[PST_REHEARSAL_BLOCKED],
               counts[PST_REHEARSAL_INCOMPLETE], counts[PST_REHEARSAL_FAILED]);
    if (counts[PST_REHEARSAL_FAILED] > 0 || rehearsal->was_interrupted)
        return PST_EXIT_FAILURE;
    return counts[PST_REHEARSAL_BLOCKED] + counts[PST_REHEARSAL_INCOMPLETE] > 0 ? PST_EXIT_REFUSAL : PST_EXIT_SUCCESS;
}

static int rehearse_paths(pst_arguments *arguments, pst_rehearsal *rehearsal, pst_repository *repository)
{
    pst_text_list problems = {0};
    if (!pst_arguments_load_some(arguments, repository, &problems))
        return PST_EXIT_REFUSAL;
    pst_entries entries = {0};
    pst_error error;
    if (list_wanted(repository, arguments, &entries, &error) != PST_OK)
        return pst_refuse_usage("rehearse", &error);
    int status = PST_EXIT_FAILURE;
    if (pst_rehearsal_begin(rehearsal, &error) == PST_OK)
        status = rehearse_all(rehearsal, &entries, arguments->wants_json);
    else
        pst_print_error("%s", error.message);
    pst_rehearsal_end(rehearsal);
    return status == PST_EXIT_SUCCESS && problems.count > 0 ? PST_EXIT_REFUSAL : status;
}

int pst_rehearse_command(int count, char **arguments)
{
    (void)count;
    pst_arguments read = pst_default_arguments();
    pst_repository repository = {0};
    pst_rehearsal rehearsal = {.repository = &repository, .options = &read.options, .most_seconds = DEFAULT_SECONDS};
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_arguments(arguments, &read, &rehearsal, &error) != PST_OK)
        status = pst_refuse_usage("rehearse", &error);
    else if (read.wants_help)
        fputs(help, stdout);
    else
        status = rehearse_paths(&read, &rehearsal, &repository);
    pst_arena_free(&read.arena);
    pst_arena_free(&repository.arena);
    return status;
}
