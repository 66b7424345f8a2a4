/* startworkflow, starttask and recoverworkflow. The run is this process, or with -nowait one that it leaves behind. */
#include "cli/command.h"
#include "cli/loading.h"
#include "cli/pmcmd/pmcmd.h"
#include "cli/summary.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

pst_pmcmd_code pst_pmcmd_find_workflow(pst_pmcmd_call *call, pst_entry *workflow)
{
    pst_arguments *arguments = &call->arguments;
    pst_text_list problems = {0};
    *PST_APPEND(&arguments->arena, arguments->paths) =
        pst_path_join(&arguments->arena, arguments->options.root, "Jobs");
    arguments->loads_one_workflow = true;
    pst_arguments_load(arguments, &call->repository, &problems);
    PST_EACH (problem, problems)
        pst_print_warning("%s", *problem);
    pst_entries choices;
    pst_error error;
    if (pst_catalog_choose(&call->repository, &arguments->request, &arguments->arena, workflow, &choices, &error) ==
        PST_OK)
        return PMCMD_SUCCESS;
    bool is_ambiguous = choices.count > 1 && pst_same_name(choices.items[0].name, choices.items[1].name) &&
                        pst_same_name(choices.items[0].name, arguments->request.workflow);
    for (size_t i = 0; is_ambiguous && i < choices.count; i++)
        pst_print_warning("one is in folder %s, in %s", choices.items[i].folder->name, choices.items[i].folder->file);
    pst_pmcmd_code code = problems.count > 0 ? PMCMD_REPOSITORY_ERROR : PMCMD_NOT_FOUND;
    return pst_pmcmd_fail(is_ambiguous ? PMCMD_NOT_UNIQUE : code, "Workflow [%s]: %s", arguments->request.workflow,
                          error.message);
}

pst_pmcmd_code pst_pmcmd_report_end(const char *workflow, pst_task_status status)
{
    if (status == PST_SUCCEEDED) {
        printf("INFO: Workflow [%s]: Execution succeeded.\n", workflow);
        return PMCMD_SUCCESS;
    }
    return pst_pmcmd_fail(PMCMD_RUN_FAILED,
                          "Workflow [%s]: Execution %s. Please check the Integration Service log for more information.",
                          workflow, pst_task_status_name(status));
}

/* The name after -paramfile is the service's to read: it may hold variables, and starts at the root. */
static pst_status find_parameter_file(pst_pmcmd_call *call, pst_error *error)
{
    pst_options *options = &call->arguments.options;
    const char *name = call->server_parameter_file;
    if (name) {
        PST_TRY(pst_service_path(options, "", name, &call->arguments.arena, &options->parameter_file, error));
        if (access(options->parameter_file, F_OK) != 0 && access(name, F_OK) == 0)
            options->parameter_file = name;
    }
    if (options->parameter_file && access(options->parameter_file, R_OK) != 0)
        return pst_fail_system(error, "cannot open %s", options->parameter_file);
    return PST_OK;
}

static pst_pmcmd_code admit(pst_launch *launch)
{
    const char *name = launch->entry.name;
    pst_findings findings = {0};
    pst_error error;
    pst_status status = pst_launch_check(launch, &findings, &error);
    pst_pmcmd_code code = launch->request.recovers ? PMCMD_CANNOT_RECOVER : PMCMD_RUN_FAILED;
    if (status == PST_OK && findings.count == 0)
        status = pst_launch_admit(launch, &error);
    if (status != PST_OK)
        return pst_pmcmd_fail(status == PST_INCOMPLETE ? PMCMD_NOT_FOUND : code, "Workflow [%s]: %s", name,
                              error.message);
    code = PMCMD_SUCCESS;
    PST_EACH (finding, findings) {
        bool lacks_file =
            strstr(finding->message, PST_PARAMETER_FILE_CONTEXT) && strstr(finding->message, "cannot open");
        code = pst_pmcmd_fail(lacks_file ? PMCMD_NO_PARAMETER_FILE : PMCMD_RUN_FAILED, "Workflow [%s]: %s: %s", name,
                              launch->entry.folder->file, finding->message);
    }
    return code;
}

static void report_start(const pst_launch *launch)
{
    printf("Workflow %s with run instance name [%s] and run id [%" PRId64 "] started successfully.\n",
           launch->record.name, launch->record.instance, launch->record.id);
}

static pst_pmcmd_code run_and_wait(pst_launch *launch)
{
    printf("Waiting for workflow [%s] to complete\n", launch->entry.name);
    fflush(stdout);
    pst_run_result result;
    pst_launch_run(launch, &result);
    pst_print_messages(&launch->entry, &result, launch->arena);
    pst_pmcmd_code code = pst_pmcmd_report_end(launch->entry.name, result.outcome);
    report_start(launch);
    return code;
}

/* A caller that reads the output waits until every copy of its pipes is closed. */
static void detach(const pst_launch *launch)
{
    setsid();
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    close_range(STDERR_FILENO + 1, (unsigned)launch->lock.descriptor - 1, 0);
    close_range((unsigned)launch->lock.descriptor + 1, ~0U, 0);
}

/* The child goes on only when its process number is recorded, which the closing of the pipe tells it. */
static pst_pmcmd_code run_in_background(pst_launch *launch)
{
    int gate[2];
    fflush(NULL);
    pid_t child = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return pst_pmcmd_fail(PMCMD_RUN_FAILED, "Workflow [%s]: cannot start a process: %m", launch->entry.name);
    if (child == 0) {
        close(gate[1]);
        char byte;
        (void)!read(gate[0], &byte, 1);
        detach(launch);
        launch->record.process = getpid();
        pst_run_result result;
        pst_launch_run(launch, &result);
        exit(result.outcome == PST_SUCCEEDED ? PMCMD_SUCCESS : PMCMD_RUN_FAILED);
    }
    pst_error error;
    if (pst_launch_hand_over(launch, child, &error) != PST_OK)
        pst_print_warning("%s", error.message);
    close(gate[0]);
    close(gate[1]);
    report_start(launch);
    return PMCMD_SUCCESS;
}

pst_pmcmd_code pst_pmcmd_start(pst_pmcmd_call *call)
{
    pst_arguments *arguments = &call->arguments;
    pst_launch launch = {.repository = &call->repository, .request = arguments->run, .arena = &arguments->arena};
    pst_pmcmd_code code = pst_pmcmd_find_workflow(call, &launch.entry);
    if (code != PMCMD_SUCCESS)
        return code;
    pst_error error;
    if (find_parameter_file(call, &error) != PST_OK)
        return pst_pmcmd_fail(PMCMD_NO_PARAMETER_FILE, "Parameter file not found: %s", error.message);
    launch.options = arguments->options;
    printf("%s workflow [%s]\n", launch.request.recovers ? "Recovering" : "Starting", launch.entry.name);
    pst_survive_failed_writes();
    code = admit(&launch);
    if (code == PMCMD_SUCCESS)
        code = call->waits ? run_and_wait(&launch) : run_in_background(&launch);
    pst_launch_close(&launch);
    return code;
}

pst_pmcmd_code pst_pmcmd_recover(pst_pmcmd_call *call)
{
    call->arguments.run.recovers = true;
    return pst_pmcmd_start(call);
}
