#include "cli/arguments.h"

#include "base/machine.h"
#include "base/utf8.h"
#include "cli/command.h"
#include "cli/flags.h"

#include <stdlib.h>
#include <time.h>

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
    return service->mode && !options->is_mode_chosen ? pst_read_mode(arguments, service->mode, error) : PST_OK;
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
    if (arguments->wants_json && strcmp(texts[0], "schedule") == 0)
        return pst_fail(error, PST_INVALID, "penstock schedule has no --json");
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
        printf("%s%s", help, pst_flags_help);
    else
        status = work(&arguments, &repository);
    pst_arena_free(&arguments.arena);
    pst_arena_free(&repository.arena);
    return status;
}
