/* penstock hub: its flags, and the choice of an action. */
#include "base/file.h"
#include "base/spelling.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/hub_actions.h"

static const char help[] =
    "Usage: penstock hub ACTION [NAME] [--hub FILE] [FLAG...]\n\n"
    "Publications write batches to topics, and every subscription gets each batch once. The default file is "
    "hub.yaml.\n\n"
    "Actions:\n"
    "  apply                   create and extend the repository; it refuses a change that would lose data\n"
    "  publish [NAME]          run a publication, or without a name the only one\n"
    "  consume [NAME]          deliver all that waits for a subscription, or for each that is enabled\n"
    "  events [NAME | EVENT]   list events, those of a name, or one with its history; --last N limits them\n"
    "  status                  show each topic's size and each subscription's backlog\n"
    "  pause NAME              keep a publication or a subscription from running\n"
    "  resume NAME             let it run again\n"
    "  reprocess EVENT         run an event in Error again\n"
    "  reconsume EVENT         deliver a consumed batch again\n"
    "  discard EVENT           give up a delivery that waits or has failed\n"
    "  backfill NAME           owe a subscription the earlier batches that are kept; --from BATCH is the first\n"
    "  clean                   delete the batches whose time is up\n"
    "  definitions TOPIC       print its sources and targets; --format is xml (the default) or yaml\n"
    "  serve                   keep the schedules, and answer REST calls and the page\n\n"
    "Example:\n  penstock hub apply && penstock hub publish shop && penstock hub consume billing\n\n"
    "Flags:\n"
    "  --force                 publish or consume although it is paused or disabled\n"
    "  --json                  print a line of JSON for each event\n"
    "  --listen [HOST:]PORT    (default: 127.0.0.1:18080)\n"
    "  --token-file FILE       the token that every call needs, in place of $" PST_TOKEN_VARIABLE "\n"
    "  --tls-certificate FILE, --tls-key FILE\n"
    "  --connection, --param, --root (default: the hub file's folder), --threads and the other flags of run\n";

static pst_status choose_action(pst_hub_call *call, const pst_hub_action **chosen, pst_error *error)
{
    const pst_text_list *words = &call->arguments.paths;
    pst_text_list names = {0};
    const char *word = words->count > 0 ? words->items[0] : "";
    for (*chosen = pst_hub_actions; (*chosen)->name && strcmp((*chosen)->name, word) != 0; (*chosen)++)
        *PST_APPEND(&call->arguments.arena, names) = (*chosen)->name;
    if (!(*chosen)->name)
        return pst_fail(error, PST_INVALID, "hub needs an action, such as apply, publish or consume%s",
                        pst_suggestion(word, &names, &call->arguments.arena));
    pst_hub_operand takes = (*chosen)->takes;
    call->name = words->count > 1 ? words->items[1] : NULL;
    if (words->count > (takes == PST_TAKES_NOTHING ? 1 : 2))
        return pst_fail(error, PST_INVALID, "'%s' is more than %s takes", words->items[words->count - 1], word);
    if ((takes == PST_TAKES_NAME && !call->name) || (takes == PST_TAKES_EVENT && !pst_is_all_digits(call->name)))
        return pst_fail(error, PST_INVALID, "%s needs %s", word,
                        takes == PST_TAKES_NAME ? "a name" : "the id of an event");
    return PST_OK;
}

static pst_status read_flags(pst_hub_call *call, char **next, pst_error *error)
{
    pst_arguments *arguments = &call->arguments;
    const pst_plain_flag own[] = {
        {"--hub", &call->file},
        {"--last", &call->last},
        {"--from", &call->from},
        {"--format", &call->format},
        {"--listen", &call->address},
        {"--token-file", &call->token_file},
        {"--tls-certificate", &call->certificate_file},
        {"--tls-key", &call->key_file},
        {NULL, NULL},
    };
    const char *usual_root = arguments->options.root;
    while (*next) {
        const pst_plain_flag *flag = own;
        size_t length = strcspn(*next, "=");
        while (flag->name && !pst_string_equals(pst_string_of(flag->name), (pst_string){*next, length}))
            flag++;
        if (strcmp(*next, "--force") == 0) {
            call->is_forced = true;
            next++;
        } else if (flag->name || **next != '-') {
            int count = flag->name && !(*next)[length] && next[1] ? 2 : 1;
            PST_TRY(pst_read_plain_arguments(count + 1, next - 1, own, arguments, error));
            next += count;
        } else {
            PST_TRY(pst_arguments_read_flag(arguments, &next, error));
        }
    }
    if (arguments->shadow_folder || arguments->is_live || arguments->run.recovers || arguments->run.task ||
        arguments->request.workflow || arguments->request.session || arguments->request.mapping)
        return pst_fail(error, PST_INVALID, "the hub takes no flag that chooses, shadows or recovers a job");
    if (arguments->options.root == usual_root)
        arguments->options.root = pst_path_whole(&arguments->arena, pst_path_folder(&arguments->arena, call->file));
    return PST_OK;
}

static pst_status load_hub(pst_hub_call *call, pst_error *error)
{
    pst_arena *arena = &call->arguments.arena;
    call->hub = (pst_hub){.arena = arena, .listener = pst_hub_printer(call)};
    PST_TRY(pst_hub_plan_load(call->file, arena, &call->hub.plan, error));
    PST_TRY(pst_arguments_read_service(&call->arguments, error));
    call->hub.options = call->arguments.options;
    return pst_hub_prepare(&call->hub, error);
}

static int carry_out(pst_hub_call *call, const pst_hub_action *chosen)
{
    pst_error error;
    pst_status status = load_hub(call, &error) == PST_OK ? PST_OK : PST_INVALID;
    if (status == PST_OK && chosen->opens)
        status = pst_hub_open(&call->hub, &error);
    if (status == PST_OK)
        status = chosen->act(call, &error);
    pst_hub_close(&call->hub);
    if (status == PST_OK)
        return PST_EXIT_SUCCESS;
    pst_print_error("%s", error.message);
    return status == PST_INVALID ? PST_EXIT_REFUSAL : PST_EXIT_FAILURE;
}

int pst_hub_command(int count, char **arguments)
{
    (void)count;
    pst_hub_call call = {
        .arguments = pst_default_arguments(), .file = "hub.yaml", .format = "xml", .address = "127.0.0.1:18080"};
    const pst_hub_action *chosen = NULL;
    pst_error error;
    int status = PST_EXIT_SUCCESS;
    if (read_flags(&call, arguments + 1, &error) != PST_OK ||
        (!call.arguments.wants_help && choose_action(&call, &chosen, &error) != PST_OK))
        status = pst_refuse_usage("hub", &error);
    else if (call.arguments.wants_help)
        fputs(help, stdout);
    else
        status = carry_out(&call, chosen);
    pst_arena_free(&call.arguments.arena);
    return status;
}
