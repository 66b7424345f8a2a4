/* penstock report: one HTML page about all the jobs. */
#include "migrate/report/report.h"
#include "base/shadow_paths.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/loading.h"

static const char help[] =
    "Usage: penstock report PATH... -o FILE.html [FLAG...]\n\n"
    "Writes one page that works offline: the share of the jobs that is ready, what blocks the rest, the connections\n"
    "and parameters to supply, a diagram of each mapping and workflow, column lineage, and the root's recent runs.\n"
    "It touches no data. The exit status is 0 when the page is written, even if jobs are blocked or a file is "
    "faulty.\n\n"
    "Example:\n  penstock report exports/ -o assessment.html\n\n"
    "It takes this flag, and those of run:\n"
    "  -o FILE, --output FILE  the page\n";

static pst_status choose(const pst_repository *repository, pst_arguments *arguments, pst_entries *entries,
                         pst_error *error)
{
    const pst_request *request = &arguments->request;
    if (request->workflow || request->session || request->mapping)
        return pst_fail(error, PST_INVALID, "a report is about all the jobs, or about those of one --folder");
    const char *page = pst_path_resolved(arguments->output_file, &arguments->arena);
    pst_entries all = pst_catalog_list(repository, &arguments->arena);
    PST_EACH (entry, all) {
        if (pst_is_wanted_name(request->folder, entry->folder->name))
            *PST_APPEND(&arguments->arena, *entries) = *entry;
    }
    PST_EACH (folder, repository->folders) {
        if (strcmp(pst_path_resolved((*folder)->file, &arguments->arena), page) == 0)
            return pst_fail(error, PST_INVALID, "-o names %s, which is one of the exports", (*folder)->file);
    }
    if (request->folder && entries->count == 0)
        return pst_fail(error, PST_INVALID, "there is no job in a folder named %s", request->folder);
    return PST_OK;
}

static int report_paths(pst_arguments *arguments, pst_repository *repository)
{
    pst_error error;
    if (!arguments->output_file) {
        pst_error_set(&error, "name the page with -o FILE.html");
        return pst_refuse_usage("report", &error);
    }
    pst_text_list problems = {0};
    if (!pst_arguments_load_some(arguments, repository, &problems))
        return PST_EXIT_REFUSAL;
    pst_repository_index(repository);
    pst_entries entries = {0};
    if (choose(repository, arguments, &entries, &error) != PST_OK)
        return pst_refuse_usage("report", &error);
    pst_report_request request = {repository, &entries, &arguments->options, &problems};
    pst_report_totals totals;
    if (pst_write_report(&request, arguments->output_file, &totals, &error) != PST_OK) {
        pst_print_error("%s", error.message);
        return PST_EXIT_FAILURE;
    }
    if (arguments->wants_json)
        pst_print_json(json_pack("{s:o, s:I, s:I}", "file", pst_json_text(arguments->output_file), "mappings",
                                 (json_int_t)totals.mappings, "ready", (json_int_t)totals.ready_mappings));
    else
        printf("%s: %zu of %zu mappings are ready\n", arguments->output_file, totals.ready_mappings, totals.mappings);
    return PST_EXIT_SUCCESS;
}

int pst_report_command(int count, char **arguments)
{
    return pst_job_command(count, arguments, help, report_paths);
}
