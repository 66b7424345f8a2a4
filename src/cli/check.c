/* penstock check: whether each mapping, session and workflow can run. */
#include "workflow/check.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/loading.h"
#include "cli/overrides.h"
#include "migrate/parameter_needs.h"
#include "migrate/preflight.h"
#include <fcntl.h>

static const char help[] =
    "Usage: penstock check PATH... [FLAG...]\n\n"
    "Builds the plan of every mapping, session and workflow in the exports, as run would, and touches no data.\n"
    "Each is ready, blocked, or incomplete: it refers to an object that was not given. The exit status is 0 when all\n"
    "are ready, and otherwise 2.\n\n"
    "Example:\n  penstock check exports/\n\n"
    "It takes these flags, and then those of run:\n"
    "  --live                  also verify parameter files, paths, scripts, tables, columns and SQL; writes nothing\n"
    "  --param-template FILE   write a new parameter file that names each parameter of the jobs\n";

typedef enum {
    READY,
    BLOCKED,
    INCOMPLETE,
    VERDICT_COUNT,
} verdict;

static const char *const verdict_names[] = {[READY] = "ready", [BLOCKED] = "blocked", [INCOMPLETE] = "incomplete"};

static verdict verdict_of(const pst_findings *findings)
{
    PST_EACH (finding, *findings) {
        if (finding->status == PST_INCOMPLETE)
            return INCOMPLETE;
    }
    return findings->count > 0 ? BLOCKED : READY;
}

static void print_as_json(const pst_entry *entry, const pst_findings *findings, const pst_text_list *warnings)
{
    json_t *remarks = warnings->count > 0 ? pst_json_texts(warnings) : NULL;
    json_t *reasons = json_array();
    PST_EACH (finding, *findings)
        json_array_append_new(reasons, pst_json_text(finding->message));
    pst_print_json(json_pack("{s:o, s:o, s:s, s:o, s:s, s:o, s:o*}", "file", pst_json_text(entry->folder->file),
                             "folder", pst_json_text(entry->folder->name), "kind", pst_object_kind_name(entry->kind),
                             "name", pst_json_text(entry->name), "status", verdict_names[verdict_of(findings)],
                             "reasons", reasons, "warnings", remarks));
}

static void print_as_text(const pst_entry *entry, const pst_findings *findings, const pst_text_list *warnings,
                          bool starts_folder)
{
    static const pst_colour colours[] = {[READY] = PST_GREEN, [BLOCKED] = PST_RED, [INCOMPLETE] = PST_YELLOW};
    const int verdict_width = 12;
    if (starts_folder)
        printf("%s, folder %s\n", entry->folder->file, entry->folder->name);
    fputs("  ", stdout);
    pst_print_coloured(stdout, colours[verdict_of(findings)], verdict_width, verdict_names[verdict_of(findings)]);
    printf("%s %s\n", pst_object_kind_name(entry->kind), entry->name);
    PST_EACH (finding, *findings)
        pst_print_indented("", finding->message);
    PST_EACH (warning, *warnings)
        pst_print_indented("warning: ", *warning);
}

static pst_status list_wanted(const pst_repository *repository, pst_arguments *arguments, pst_entries *wanted,
                              pst_error *error)
{
    const pst_request *request = &arguments->request;
    pst_arena *arena = &arguments->arena;
    if (request->workflow || request->session || request->mapping) {
        pst_entries choices;
        return pst_catalog_choose(repository, request, arena, PST_APPEND(arena, *wanted), &choices, error);
    }
    pst_entries all = pst_catalog_list(repository, arena);
    PST_EACH (entry, all) {
        if (pst_is_wanted_name(request->folder, entry->folder->name))
            *PST_APPEND(arena, *wanted) = *entry;
    }
    if (request->folder && wanted->count == 0)
        return pst_fail(error, PST_INVALID, "there is no job in a folder named %s", request->folder);
    return PST_OK;
}

/* Returns whether all are ready. */
static bool check_entries(const pst_repository *repository, const pst_entries *entries, pst_arguments *arguments)
{
    size_t counts[VERDICT_COUNT] = {0};
    const pst_entry_verdict *verdicts = (arguments->is_live ? pst_preflight_entries : pst_check_entries)(
        repository, entries, &arguments->options, &arguments->arena);
    PST_EACH (entry, *entries) {
        const pst_entry_verdict *own = &verdicts[entry - entries->items];
        counts[verdict_of(&own->findings)]++;
        if (arguments->wants_json)
            print_as_json(entry, &own->findings, &own->warnings);
        else
            print_as_text(entry, &own->findings, &own->warnings,
                          entry == entries->items || entry->folder != entry[-1].folder);
    }
    if (!arguments->wants_json)
        printf("%zu ready, %zu blocked, %zu incomplete\n", counts[READY], counts[BLOCKED], counts[INCOMPLETE]);
    return counts[READY] == entries->count;
}

/* It never replaces a file, which may hold the values that somebody has filled in. */
static pst_status write_template(const pst_repository *repository, const pst_entries *entries, pst_arguments *arguments,
                                 pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    pst_entries startable = pst_startable_entries(repository, entries, arena);
    pst_buffer sections = {0};
    PST_EACH (entry, startable)
        pst_add_parameter_template(repository, entry, &arguments->options, arena, &sections);
    const char *text = pst_buffer_finish(&sections, arena);
    pst_file file = {0};
    PST_TRY(pst_file_open(&file, arguments->template_file, O_WRONLY | O_CREAT | O_EXCL, error));
    pst_status status = pst_file_write(&file, PST_NEXT_BYTES, text, strlen(text), error);
    if (status == PST_OK)
        return pst_file_finish(&file, error);
    pst_file_close(&file);
    return status;
}

static int check_paths(pst_arguments *arguments, pst_repository *repository)
{
    pst_text_list problems = {0};
    arguments->loads_one_workflow = arguments->request.workflow != NULL;
    if (!pst_arguments_load_some(arguments, repository, &problems))
        return PST_EXIT_REFUSAL;
    pst_repository_index(repository);
    pst_entries entries = {0};
    pst_error error;
    if (list_wanted(repository, arguments, &entries, &error) != PST_OK ||
        pst_overrides_confirm_instances(repository, &entries, &arguments->options, &arguments->arena, &error) != PST_OK)
        return pst_refuse_usage("check", &error);
    if (arguments->template_file && write_template(repository, &entries, arguments, &error) != PST_OK)
        return pst_refuse_usage("check", &error);
    if (arguments->is_live)
        entries = pst_startable_entries(repository, &entries, &arguments->arena);
    if (!check_entries(repository, &entries, arguments) || problems.count > 0)
        return PST_EXIT_REFUSAL;
    if (pst_overrides_confirm(repository, &entries, &arguments->options, &arguments->arena, &error) != PST_OK)
        return pst_refuse_usage("check", &error);
    return PST_EXIT_SUCCESS;
}

int pst_check_command(int count, char **arguments)
{
    return pst_job_command(count, arguments, help, check_paths);
}
