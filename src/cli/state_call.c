/* What penstock state and penstock runs share: their flags, the store and the exports. */
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/loading.h"
#include "cli/state.h"
#include "session/settings.h"

#include <ctype.h>
#include <unistd.h>

static const char common_help[] = "  --root DIR              the folder above Storage and Jobs (default: .)\n"
                                  "  --service NAME          the section of penstock.yaml to use\n"
                                  "  --json                  print a line of JSON for each\n";

static pst_status read_flag(pst_state_call *call, const char *flags, char ***next, pst_error *error)
{
    const char *text = **next;
    const char *name = pst_arena_text_of_length(call->arena, text, strcspn(text, "="));
    const char *known = pst_arena_format(call->arena, "%s--root --service --json --help -h ", flags);
    if (!strstr(known, pst_arena_format(call->arena, " %s ", name)))
        return pst_fail(error, PST_INVALID, "%s is not a flag of this command", name);
    if (strcmp(text, "--force") == 0) {
        call->is_forced = true;
        (*next)++;
        return PST_OK;
    }
    if (strcmp(name, "--last") != 0 && strcmp(name, "--id") != 0)
        return pst_arguments_read_flag(&call->arguments, next, error);
    const char *value = text[strlen(name)] ? text + strlen(name) + 1 : *++*next;
    if (!pst_is_all_digits(value) || *value == '0')
        return pst_fail(error, PST_INVALID, "%s needs a whole number from 1 on", name);
    *(strcmp(name, "--id") == 0 ? &call->id : &call->last) = value;
    (*next)++;
    return PST_OK;
}

static pst_status read_arguments(pst_state_call *call, char **next, char **end, const char *flags, pst_error *error)
{
    bool takes_flags = true;
    while (next < end) {
        if (takes_flags && strcmp(*next, "--") == 0) {
            takes_flags = false;
            next++;
        } else if (takes_flags && (*next)[0] == '-' && !isdigit((unsigned char)(*next)[1])) {
            PST_TRY(read_flag(call, flags, &next, error));
        } else {
            *PST_APPEND(call->arena, call->arguments.paths) = *next++;
        }
    }
    return call->arguments.wants_help ? PST_OK : pst_arguments_read_service(&call->arguments, error);
}

int pst_state_call_run(int count, char **texts, const char *help, const char *flags, pst_state_work *work)
{
    pst_state_call call = {.arguments = pst_default_arguments(), .arena = &call.arguments.arena};
    pst_error error;
    pst_status status = read_arguments(&call, texts + 1, texts + count, flags, &error);
    if (status == PST_OK && call.arguments.wants_help)
        printf("%s%s", help, common_help);
    else if (status == PST_OK)
        status = work(&call, &error);
    pst_store_close(call.store);
    pst_arena_free(call.arena);
    pst_arena_free(&call.repository.arena);
    if (status == PST_OK)
        return PST_EXIT_SUCCESS;
    if (status != PST_FAILED)
        return pst_refuse_usage(texts[0], &error);
    pst_print_error("%s", error.message);
    return PST_EXIT_FAILURE;
}

pst_status pst_state_call_open(pst_state_call *call, bool may_create, pst_error *error)
{
    const pst_options *options = &call->arguments.options;
    if (access(options->root, F_OK) != 0)
        return pst_fail_system(error, "--root %s", options->root);
    const char *path;
    PST_TRY(pst_state_path(options, call->arena, &path, error));
    if (call->store || (!may_create && access(path, F_OK) != 0))
        return PST_OK;
    return pst_store_open(path, &call->store, error);
}

pst_status pst_state_call_list(pst_state_call *call, pst_state_values *stored, pst_error *error)
{
    PST_TRY(pst_state_call_open(call, false, error));
    return call->store ? pst_store_list_values(call->store, call->arena, stored, error) : PST_OK;
}

pst_status pst_state_call_survey(pst_state_call *call, pst_text_list paths, bool warns, pst_kept_values *kept,
                                 pst_error *error)
{
    pst_arguments *arguments = &call->arguments;
    const char *jobs = pst_path_join(call->arena, arguments->options.root, "Jobs");
    bool are_given = paths.count > 0;
    if (!are_given && access(jobs, F_OK) == 0)
        *PST_APPEND(call->arena, paths) = jobs;
    arguments->paths = paths;
    pst_text_list warnings = {0};
    pst_arguments_load(arguments, &call->repository, &warnings);
    if (are_given && warnings.count > 0)
        return pst_fail(error, PST_INVALID, "%s", warnings.items[0]);
    *kept = pst_list_kept_values(&call->repository, &arguments->options, call->arena, &warnings);
    for (size_t i = 0; warns && i < warnings.count; i++)
        pst_print_warning("%s", warnings.items[i]);
    return PST_OK;
}

bool pst_state_call_wants(const pst_state_call *call, const pst_state_value *value)
{
    const pst_request *request = &call->arguments.request;
    return pst_is_wanted_name(request->folder, value->folder) && pst_is_wanted_name(request->mapping, value->mapping) &&
           pst_is_wanted_name(request->workflow, value->workflow) && pst_is_wanted_name(request->session, value->task);
}

void pst_state_call_print(const pst_state_call *call, const pst_state_value *value, const char *note)
{
    const char *kind = value->is_variable ? "variable" : "sequence";
    if (!call->arguments.wants_json) {
        printf("%s %s = %s", kind, pst_state_value_path(value, call->arena), value->value);
        if (note)
            printf("  (%s)", note);
        putchar('\n');
        return;
    }
    pst_print_json(json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o*}", "kind", kind, "folder",
                             pst_json_text(value->folder), "mapping", pst_json_text(value->mapping), "workflow",
                             pst_json_text(value->workflow), "task", pst_json_text(value->task), "name",
                             pst_json_text(value->name), "value", pst_json_text(value->value), "note",
                             note ? pst_json_text(note) : NULL));
}
