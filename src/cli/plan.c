/* penstock plan: run a test-data plan, preview it, or write it as a job. */
#include "cli/plan.h"

#include "base/file.h"
#include "base/threads.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/summary.h"

#include <fcntl.h>
#include <unistd.h>

static const char help[] =
    "Usage: penstock plan run PLAN.yaml [FLAG...]\n"
    "       penstock plan preview PLAN.yaml [FLAG...]\n"
    "       penstock plan discover URL      proposes a plan; it has a --help of its own\n\n"
    "Copies a subset of a database or of files and masks it, or fills a schema with made-up rows.\n"
    "run changes a target only if all of the plan succeeds.\n"
    "preview writes nothing, and shows each table's rows, masks, masked samples and settings. The secret of the masks\n"
    "comes from PENSTOCK_MASK_KEY. The exit status is 0 for success, 1 for a failure and 2 for a plan that is "
    "refused.\n\n"
    "Example:\n  PENSTOCK_MASK_KEY=\"$(cat secret)\" penstock plan run plan.yaml --param '$$COUNTRY=Brazil'\n\n"
    "Flags:\n"
    "  --emit FILE             write the job as YAML for penstock run, and run nothing\n"
    "  --param 'NAME=VALUE'    one parameter; repeatable\n"
    "  --param-file FILE       a PowerCenter parameter file, in place of the plan's own\n"
    "  --connection NAME=URL   for a connection that the plan only names; repeatable\n"
    "  --root DIR              where the service file, the logs and the history of runs are (default: .)\n"
    "  --service NAME          the section of penstock.yaml to use\n"
    "  --threads N             for each table (default: all cores)\n"
    "  --parallel N            tables at once (default: the cores, and at least 4)\n"
    "  --memory SIZE           such as 256MB or 2GB (default: half of what is available)\n"
    "  --spark MASTER          run the masks on Apache Spark, such as spark://host:7077\n"
    "  --json                  print the result as JSON\n";

static pst_status read_flag(pst_arguments *arguments, char ***next, const char **job_path, pst_error *error)
{
    static const char *const flags[] = {"--param",   "--param-file", "--connection", "--root", "--service",
                                        "--threads", "--parallel",   "--memory",     "--json", "--help",
                                        "-h",        "--batch-rows", "--now",        "--spark"};
    const char *text = **next;
    const char *name = pst_arena_text_of_length(&arguments->arena, text, strcspn(text, "="));
    if (pst_is_one_of(name, flags, PST_COUNT_OF(flags)))
        return pst_arguments_read_flag(arguments, next, error);
    if (strcmp(name, "--emit") != 0)
        return pst_fail(error, PST_INVALID, "%s is not a flag of penstock plan", name);
    *job_path = strchr(text, '=') ? strchr(text, '=') + 1 : *++*next;
    if (!*job_path || !**job_path || strncmp(*job_path, "--", 2) == 0)
        return pst_fail(error, PST_INVALID, "--emit needs the name of a file");
    ++*next;
    return PST_OK;
}

static pst_status read_arguments(int count, char **texts, pst_arguments *arguments, const char **job_path,
                                 pst_error *error)
{
    for (char **next = texts + 1; next < texts + count;) {
        if (**next == '-')
            PST_TRY(read_flag(arguments, &next, job_path, error));
        else
            *PST_APPEND(&arguments->arena, arguments->paths) = *next++;
    }
    if (arguments->wants_help)
        return PST_OK;
    const pst_text_list *words = &arguments->paths;
    if (words->count != 2 || (strcmp(words->items[0], "run") != 0 && strcmp(words->items[0], "preview") != 0))
        return pst_fail(error, PST_INVALID, "say run or preview and name one plan, or say discover");
    if (arguments->spark_master && (*job_path || strcmp(words->items[0], "run") != 0))
        return pst_fail(error, PST_INVALID, "--spark goes neither with preview nor with --emit");
    if (arguments->spark_master)
        PST_TRY(pst_cluster_check(error));
    return pst_arguments_read_service(arguments, error);
}

static pst_status emit(pst_plan_run *run, const char *path, pst_error *error)
{
    const char *text = NULL;
    pst_file file = {0};
    pst_arena *arena = run->plan->arena;
    if (strcmp(pst_url_real_path(path, arena), pst_url_real_path(run->plan->file->path, arena)) == 0)
        return pst_fail(error, PST_INVALID, "--emit would replace the plan itself");
    PST_TRY(pst_emit_plan(run, &text, error));
    PST_TRY(pst_file_open(&file, path, O_WRONLY | O_CREAT | O_TRUNC, error));
    pst_status status = pst_file_write(&file, PST_NEXT_BYTES, text, strlen(text), error);
    if (status == PST_OK)
        status = pst_file_finish(&file, error);
    pst_file_close(&file);
    PST_TRY(status);
    fprintf(stderr, "Nothing was run. The job runs with:\n  penstock run %s", path);
    PST_EACH (place, run->plan->places) {
        if ((*place)->connection.url && *place != run->plan->scratch)
            fprintf(stderr, " --connection %s=URL", (*place)->connection.name);
    }
    fputc('\n', stderr);
    return PST_OK;
}

static void print_outcome(const pst_plan_run *run, pst_status status, const pst_error *error, bool as_json,
                          double seconds)
{
    const pst_test_plan *plan = run->plan;
    if (as_json) {
        json_t *tables = json_array();
        for (size_t i = 0; status == PST_OK && i < plan->tables.count; i++)
            json_array_append_new(tables, pst_plan_table_json(plan, plan->tables.items[i]));
        pst_print_json(json_pack("{s:s, s:o, s:o}", "status", status == PST_OK ? "succeeded" : "failed", "tables",
                                 tables, "reasons",
                                 status == PST_OK ? json_array() : json_pack("[o]", pst_json_text(error->message))));
    } else if (status == PST_OK) {
        printf("Plan %s ", plan->file->path);
        pst_print_coloured(stdout, PST_GREEN, 0, "succeeded");
        printf(" in %.2f s%s\n", seconds, run->was_resumed ? ", from where an earlier run had ended" : "");
        pst_print_plan_tables(plan, false);
    }
}

static int follow_plan(pst_arguments *arguments, pst_repository *repository, const char *job_path)
{
    double started = pst_seconds_now();
    bool is_run = strcmp(arguments->paths.items[0], "run") == 0 && !job_path;
    pst_plan_run run = {.cluster.master = arguments->spark_master};
    pst_sample_list samples = {0};
    pst_error error;
    if (is_run && isatty(STDERR_FILENO))
        arguments->options.show_progress = pst_show_progress;
    pst_status status =
        pst_test_plan_new(arguments->paths.items[1], &arguments->options, repository, &run.plan, &error);
    if (status == PST_OK && job_path)
        status = emit(&run, job_path, &error);
    else if (status == PST_OK)
        status = is_run ? pst_run_plan(&run, &error) : pst_preview_plan(&run, &samples, &error);
    PST_EACH (warning, run.plan->warnings)
        pst_print_warning("%s", *warning);
    if (status != PST_OK)
        pst_print_error("%s%s%s", error.message, run.aftermath ? "\n  " : "", run.aftermath ? run.aftermath : "");
    if (is_run)
        print_outcome(&run, status, &error, arguments->wants_json, pst_seconds_now() - started);
    else if (status == PST_OK && !job_path)
        pst_print_plan_preview(run.plan, &samples, arguments->wants_json);
    if (status == PST_OK)
        return PST_EXIT_SUCCESS;
    return run.has_started ? PST_EXIT_FAILURE : PST_EXIT_REFUSAL;
}

int pst_plan_command(int count, char **texts)
{
    if (count > 1 && strcmp(texts[1], "discover") == 0)
        return pst_discover_command(count - 1, texts + 1);
    pst_arguments arguments = pst_default_arguments();
    pst_repository repository = {0};
    const char *job_path = NULL;
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_arguments(count, texts, &arguments, &job_path, &error) != PST_OK)
        status = pst_refuse_usage("plan", &error);
    else if (arguments.wants_help)
        fputs(help, stdout);
    else
        status = follow_plan(&arguments, &repository, job_path);
    pst_arena_free(&repository.arena);
    pst_arena_free(&arguments.arena);
    return status;
}
