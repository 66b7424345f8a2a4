/* penstock run: choose a job, check all of it, run it, and report. */
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/loading.h"
#include "cli/overrides.h"
#include "cli/summary.h"
#include "cluster/cluster.h"
#include "migrate/shadow_run.h"
#include "session/plan/blueprint.h"
#include "workflow/check.h"

#include <unistd.h>

static const char help[] =
    "Usage: penstock run PATH... [--workflow NAME | --session NAME | --mapping NAME] [FLAG...]\n\n"
    "Runs a job from PowerCenter exports. A PATH is an export or a folder of them. With no name, it runs the only\n"
    "workflow, else the only session, else the only mapping. The exit status is 0 for success, 1 when a session\n"
    "failed, 2 for bad usage or a job that cannot be run, and 3 when a workflow is suspended.\n\n"
    "Example:\n  penstock run wf_orders.XML --source-dir in --target-dir out --param '$$REGION=EU'\n\n"
    "Flags:\n"
    "  --shadow DIR            read the real sources, but send every write to DIR; run only allowed commands\n"
    "  --spark MASTER          run the sessions on Apache Spark, such as spark://host:7077\n"
    "  --explain               show what --spark would run in its tasks and what as one task, and run nothing\n";

static int refuse_job(const pst_arguments *arguments, const pst_text_list *reasons)
{
    json_t *list = json_array();
    PST_EACH (reason, *reasons) {
        pst_print_error("%s", *reason);
        json_array_append_new(list, pst_json_text(*reason));
    }
    if (arguments->wants_json)
        pst_print_json(json_pack("{s:s, s:[], s:O}", "status", "failed", "sessions", "reasons", list));
    json_decref(list);
    return PST_EXIT_REFUSAL;
}

static void print_choices(const pst_entries *choices)
{
    PST_EACH (choice, *choices) {
        fputs(" ", stderr);
        if (choice->session && choice->workflow)
            fprintf(stderr, " --workflow %s", choice->workflow->name);
        fprintf(stderr, " --%s %s    (folder %s, in %s)\n", pst_object_kind_name(choice->kind), choice->name,
                choice->folder->name, choice->folder->file);
    }
}

static void list_obstacles(pst_launch *launch, pst_text_list *reasons)
{
    pst_arena *arena = launch->arena;
    const pst_entry *entry = &launch->entry;
    pst_entries jobs = {0};
    *PST_APPEND(arena, jobs) = *entry;
    pst_error error;
    pst_findings findings = {0};
    pst_status status = pst_overrides_confirm_instances(launch->repository, &jobs, &launch->options, arena, &error);
    pst_text_list remarks = {0};
    if (status == PST_OK)
        status = launch->options.shadow ? pst_shadow_check(launch, &findings, &remarks, &error)
                                        : pst_launch_check(launch, &findings, &error);
    /* What has ended already is not checked, so an override for it would seem to apply to nothing. */
    if (status == PST_OK && findings.count == 0 && !launch->request.recovers && !launch->request.goes_on)
        status = pst_overrides_confirm(launch->repository, &jobs, &launch->options, arena, &error);
    if (status == PST_OK && findings.count == 0 && launch->options.shadow) {
        PST_EACH (remark, remarks)
            pst_print_warning("%s", *remark);
        status = pst_shadow_start(&launch->options, arena, &error);
    }
    if (status == PST_OK && findings.count == 0)
        status = pst_launch_admit(launch, &error);
    if (status != PST_OK)
        *PST_APPEND(arena, *reasons) = pst_arena_text(arena, error.message);
    PST_EACH (finding, findings)
        *PST_APPEND(arena, *reasons) = pst_arena_format(arena, "%s: %s %s: %s", entry->folder->file,
                                                        launch->record.kind, launch->record.name, finding->message);
}

static int run_admitted(pst_launch *launch, bool wants_json)
{
    if (isatty(STDERR_FILENO))
        launch->options.show_progress = pst_show_progress;
    pst_run_result result;
    pst_launch_run(launch, &result);
    pst_print_summary(&launch->entry, &result, wants_json, launch->arena);
    if (result.outcome == PST_SUSPENDED)
        return PST_EXIT_SUSPENDED;
    bool has_failed = result.outcome != PST_SUCCEEDED;
    PST_EACH (session, result.sessions)
        has_failed |= (*session)->outcome != PST_SUCCEEDED;
    return has_failed ? PST_EXIT_FAILURE : PST_EXIT_SUCCESS;
}

static void print_fragments(void *self, pst_blueprint *blueprint)
{
    (void)self;
    pst_text_list lines = pst_cluster_explain(blueprint);
    flockfile(stdout);
    printf("Session %s\n", blueprint->job->name);
    PST_EACH (line, lines)
        printf("  %s\n", *line);
    funlockfile(stdout);
}

static int explain(const pst_arguments *arguments, pst_launch *launch)
{
    pst_inspector inspector = {.look_at_session = print_fragments};
    launch->options.inspector = &inspector;
    launch->options.threads = 1;
    pst_findings findings = {0};
    pst_entry_check(launch->repository, &launch->entry, &launch->options, false, launch->arena, &findings,
                    &(pst_text_list){0});
    launch->options.inspector = NULL;
    pst_text_list reasons = {0};
    PST_EACH (finding, findings)
        *PST_APPEND(launch->arena, reasons) = finding->message;
    return reasons.count > 0 ? refuse_job(arguments, &reasons) : PST_EXIT_SUCCESS;
}

static void send_to_spark(pst_arguments *arguments, const pst_repository *repository)
{
    pst_cluster *cluster = PST_NEW(&arguments->arena, pst_cluster);
    *cluster = (pst_cluster){.master = arguments->spark_master, .only_workflow = arguments->request.workflow};
    PST_EACH (folder, repository->folders) {
        pst_text_list *files = &cluster->files;
        if (files->count == 0 || strcmp(files->items[files->count - 1], (*folder)->file) != 0)
            *PST_APPEND(&arguments->arena, *files) = (*folder)->file;
    }
    pst_cluster_attach(cluster, &arguments->options);
}

static int run_paths(pst_arguments *arguments, pst_repository *repository)
{
    pst_error error;
    if (arguments->shadow_folder &&
        pst_shadow_set_up(arguments->shadow_folder, &arguments->options, &arguments->arena, &error) != PST_OK)
        return pst_refuse_usage("run", &error);
    if (arguments->spark_master && !arguments->explains && pst_cluster_check(&error) != PST_OK)
        return pst_refuse_usage("run", &error);
    pst_text_list reasons = {0};
    arguments->loads_one_workflow = arguments->request.workflow != NULL;
    pst_arguments_load(arguments, repository, &reasons);
    if (reasons.count > 0)
        return refuse_job(arguments, &reasons);
    pst_entry entry;
    pst_entries choices;
    if (pst_catalog_choose(repository, &arguments->request, &arguments->arena, &entry, &choices, &error) != PST_OK) {
        *PST_APPEND(&arguments->arena, reasons) = error.message;
        int status = refuse_job(arguments, &reasons);
        print_choices(&choices);
        return status;
    }
    if (arguments->spark_master)
        send_to_spark(arguments, repository);
    pst_launch launch = {repository, entry, arguments->options, arguments->run, .arena = &arguments->arena};
    if (arguments->explains)
        return explain(arguments, &launch);
    list_obstacles(&launch, &reasons);
    int status = reasons.count > 0 ? refuse_job(arguments, &reasons) : run_admitted(&launch, arguments->wants_json);
    pst_launch_close(&launch);
    return status;
}

int pst_run_command(int count, char **arguments)
{
    return pst_job_command(count, arguments, help, run_paths);
}
