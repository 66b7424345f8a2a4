/* pmcmd: picks the command, hands those for other workflows to PowerCenter's own, and frames the output. */
#include "cli/pmcmd/pmcmd.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
    "Usage: pmcmd COMMAND [-sv SERVICE] [-f FOLDER] [OPTION...] NAME\n\n"
    "Penstock's pmcmd runs the workflows that are exported under Jobs in $PENSTOCK_ROOT. It needs no service.\n\n"
    "Commands for a workflow:\n"
    "  startworkflow, recoverworkflow    take -paramfile, -localparamfile, -rin, -startfrom, -recover, -wait, -nowait\n"
    "  waitworkflow, getworkflowdetails  take -rin and -wfrunid\n"
    "  stopworkflow, abortworkflow       take those, and -wait\n"
    "Commands for a task, with -w WORKFLOW:\n"
    "  starttask, gettaskdetails, getsessionstatistics\n"
    "Others:\n  pingservice, version, help\n\n"
    "-d, -u, -p, -uv, -pv, -usd, -usdv, -osprofile and -timeout are accepted and ignored.\n\n"
    "Example:\n  pmcmd startworkflow -f SALES -wait wf_orders\n";

typedef enum {
    NAMES_NOTHING,
    NAMES_WORKFLOW,
    NAMES_TASK,
} last_argument;

/* It has one of the two calls. */
typedef struct {
    const char *name;
    last_argument last;
    pst_pmcmd_code (*execute)(pst_pmcmd_call *call);
    pst_pmcmd_code (*execute_on_run)(pst_pmcmd_call *call, pst_pmcmd_run *run);
    bool needs_one_run;
} command;

static pst_pmcmd_code ping(pst_pmcmd_call *call)
{
    (void)call;
    puts("Integration Service is alive.");
    return PMCMD_SUCCESS;
}

static const command commands[] = {
    {"startworkflow", NAMES_WORKFLOW, .execute = pst_pmcmd_start},
    {"starttask", NAMES_TASK, .execute = pst_pmcmd_start},
    {"recoverworkflow", NAMES_WORKFLOW, .execute = pst_pmcmd_recover},
    {"waitworkflow", NAMES_WORKFLOW, .execute_on_run = pst_pmcmd_wait, .needs_one_run = true},
    {"stopworkflow", NAMES_WORKFLOW, .execute_on_run = pst_pmcmd_stop, .needs_one_run = true},
    {"abortworkflow", NAMES_WORKFLOW, .execute_on_run = pst_pmcmd_abort, .needs_one_run = true},
    {"getworkflowdetails", NAMES_WORKFLOW, .execute_on_run = pst_pmcmd_workflow_details},
    {"gettaskdetails", NAMES_TASK, .execute_on_run = pst_pmcmd_task_details},
    {"getsessionstatistics", NAMES_TASK, .execute_on_run = pst_pmcmd_session_statistics},
    {"pingservice", NAMES_NOTHING, .execute = ping},
};

pst_pmcmd_code pst_pmcmd_fail(pst_pmcmd_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("ERROR: ", stdout);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    return code;
}

static const command *find_command(const char *name)
{
    for (size_t i = 0; i < PST_COUNT_OF(commands); i++) {
        if (pst_same_name(commands[i].name, name))
            return &commands[i];
    }
    return NULL;
}

static pst_status place_names(const command *chosen, pst_pmcmd_call *call, pst_error *error)
{
    pst_arguments *arguments = &call->arguments;
    pst_request *request = &arguments->request;
    arguments->run.goes_on = chosen->last == NAMES_WORKFLOW && arguments->run.task;
    if (chosen->last == NAMES_WORKFLOW && call->name)
        request->workflow = call->name;
    if (chosen->last == NAMES_TASK)
        arguments->run.task = call->name;
    if (chosen->last != NAMES_NOTHING && (!request->workflow || (chosen->last == NAMES_TASK && !call->name)))
        return pst_fail(error, PST_INVALID, "%s needs the name of a workflow%s.", chosen->name,
                        chosen->last == NAMES_TASK ? " after -w, and that of a task" : "");
    const char *dot = request->workflow ? strrchr(request->workflow, '.') : NULL;
    if (dot) {
        request->folder =
            pst_arena_text_of_length(&arguments->arena, request->workflow, (size_t)(dot - request->workflow));
        request->workflow = dot + 1;
    }
    return PST_OK;
}

/* A call without a folder is ours if a pattern has its workflow in any. */
static bool is_migrated(pst_arguments *arguments)
{
    const pst_request *request = &arguments->request;
    PST_EACH (pattern, arguments->options.service.migrated) {
        const char *dot = strrchr(*pattern, '.');
        const char *folder =
            dot ? pst_arena_text_of_length(&arguments->arena, *pattern, (size_t)(dot - *pattern)) : "*";
        bool fits_folder =
            request->folder ? fnmatch(folder, request->folder, FNM_CASEFOLD) == 0 : !dot || !strchr(dot, '*');
        if (request->workflow && fits_folder && fnmatch(dot ? dot + 1 : *pattern, request->workflow, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

/* Returns only if it cannot. */
static pst_pmcmd_code become_real_pmcmd(const pst_service *service, char **texts)
{
    if (pst_is_same_file("/proc/self/exe", service->real_pmcmd))
        return pst_pmcmd_fail(PMCMD_NO_SERVICE, "%s: the real pmcmd that it names is Penstock's own.", service->path);
    texts[0] = (char *)service->real_pmcmd;
    execv(service->real_pmcmd, texts);
    return pst_pmcmd_fail(PMCMD_NO_SERVICE, "%s: cannot run the real pmcmd, %s: %m", service->path,
                          service->real_pmcmd);
}

static void print_time(pst_pmcmd_call *call, const char *label)
{
    printf("\n%s at %s\n\n", label,
           pst_log_time(pst_clock_now(&call->arguments.options.clock), &call->arguments.arena));
}

static pst_pmcmd_code execute(const command *chosen, pst_pmcmd_call *call)
{
    const pst_options *options = &call->arguments.options;
    if (access(options->root, R_OK | X_OK) != 0)
        return pst_pmcmd_fail(PMCMD_NO_SERVICE, "Cannot connect to Integration Service: $PENSTOCK_ROOT is %s: %m",
                              options->root);
    printf("Connected to Integration Service: [%s].\n", options->service.name ? options->service.name : "penstock");
    pst_pmcmd_run run = {0};
    pst_pmcmd_code code =
        chosen->execute ? chosen->execute(call) : pst_pmcmd_find_run(call, chosen->needs_one_run, &run);
    if (chosen->execute_on_run && code == PMCMD_SUCCESS)
        code = chosen->execute_on_run(call, &run);
    pst_store_close(run.store);
    puts("Disconnecting from Integration Service");
    return code;
}

static pst_pmcmd_code answer_without_service(const char *name, bool wants_help)
{
    static const char *const help_names[] = {"help", "-help", "--help", "-h"};
    if (wants_help || pst_is_one_of(name, help_names, PST_COUNT_OF(help_names))) {
        fputs(help, stdout);
        return PMCMD_SUCCESS;
    }
    if (pst_same_name(name, "version") || pst_same_name(name, "--version"))
        return PMCMD_SUCCESS;
    if (!*name)
        return pst_pmcmd_fail(PMCMD_USAGE, "The interactive mode is not supported. 'pmcmd help' lists the commands.");
    return pst_pmcmd_fail(PMCMD_USAGE, "The command [%s] is not supported. 'pmcmd help' lists the commands.", name);
}

static pst_pmcmd_code answer(int count, char **texts, pst_pmcmd_call *call)
{
    const char *name = count > 1 ? texts[1] : "";
    const command *chosen = find_command(name);
    pst_error usage_fault;
    pst_error service_fault;
    pst_status usage = pst_pmcmd_read_flags(texts + (count > 1 ? 2 : count), call, &usage_fault);
    /* PowerCenter must not run a migrated workflow by a command that is unknown here, but may take it off its schedule.
     */
    command unknown = {name, pst_same_name(name, "scheduleworkflow") ? NAMES_WORKFLOW : NAMES_NOTHING, .execute = NULL};
    if (place_names(chosen ? chosen : &unknown, call, &usage_fault) != PST_OK)
        usage = PST_INVALID;
    pst_status service = pst_arguments_read_service(&call->arguments, &service_fault);
    const pst_service *settings = &call->arguments.options.service;
    bool is_readable = service == PST_OK || settings->lacks_section;
    if (is_readable && settings->real_pmcmd && !is_migrated(&call->arguments))
        return become_real_pmcmd(settings, texts);
    /* A run can last for hours, and ps shows its arguments. */
    if (call->password)
        memset(call->password, '*', strlen(call->password));
    puts("\nPenstock PMCMD, version [" PENSTOCK_VERSION "]\nRuns PowerCenter exports without PowerCenter.\n"
         "Penstock is independent of Informatica.");
    if (!chosen || call->arguments.wants_help)
        return answer_without_service(name, call->arguments.wants_help);
    if (usage != PST_OK)
        return pst_pmcmd_fail(PMCMD_USAGE, "%s", usage_fault.message);
    if (service != PST_OK)
        return pst_pmcmd_fail(PMCMD_NO_SERVICE, "Cannot connect to Integration Service: %s", service_fault.message);
    print_time(call, "Invoked");
    pst_pmcmd_code code = execute(chosen, call);
    print_time(call, "Completed");
    return code;
}

int main(int count, char **texts)
{
    pst_pmcmd_call call = {.arguments = pst_default_arguments()};
    const char *root = getenv("PENSTOCK_ROOT");
    if (root && *root)
        call.arguments.options.root = root;
    pst_pmcmd_code code = answer(count, texts, &call);
    pst_arena_free(&call.arguments.arena);
    pst_arena_free(&call.repository.arena);
    return (int)code;
}
