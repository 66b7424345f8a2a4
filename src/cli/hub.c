/* penstock hub: its actions and their flags. */
#include "base/file.h"
#include "base/spelling.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/hub_print.h"
#include "hub/serve/serve.h"

#include <stdlib.h>

#define TOKEN_VARIABLE "PENSTOCK_HUB_TOKEN"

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
    "  --token-file FILE       the token that every call needs, in place of $" TOKEN_VARIABLE "\n"
    "  --tls-certificate FILE, --tls-key FILE\n"
    "  --connection, --param, --root (default: the hub file's folder), --threads and the other flags of run\n";

typedef struct {
    pst_arguments arguments;
    pst_hub hub;
    const char *name; /* what follows the action, or NULL */
    bool is_forced;
    const char *file;
    const char *last;
    const char *from;
    const char *format;
    const char *address;
    const char *token_file;
    const char *certificate_file;
    const char *key_file;
} hub_call;

static void print_note(void *self, const char *message)
{
    FILE *stream = ((const hub_call *)self)->arguments.wants_json ? stderr : stdout;
    fprintf(stream, "%s\n", message);
    fflush(stream);
}

static void print_warning(void *self, const char *message)
{
    (void)self;
    pst_print_warning("%s", message);
}

/* The message of a failure follows as the error. */
static void print_end(void *self, const pst_event *event)
{
    hub_call *call = self;
    pst_event shown = *event;
    if (!call->arguments.wants_json && pst_event_is(event, PST_IN_ERROR))
        shown.message = "";
    pst_print_event(&call->hub, &shown, false, call->arguments.wants_json);
    fflush(stdout);
}

static bool is_number(const char *text)
{
    return text && *text && !text[strspn(text, "0123456789")];
}

static pst_status apply(hub_call *call, pst_error *error)
{
    return pst_hub_apply(&call->hub, error);
}

static pst_status clean(hub_call *call, pst_error *error)
{
    return pst_hub_clean(&call->hub, error);
}

/* The run has succeeded whatever becomes of this. */
static pst_status clean_afterwards(hub_call *call)
{
    pst_error error;
    if (pst_hub_clean(&call->hub, &error) != PST_OK)
        pst_print_warning("old batches were not deleted: %s", error.message);
    return PST_OK;
}

static pst_status publish(hub_call *call, pst_error *error)
{
    pst_hub *hub = &call->hub;
    pst_text_list names = {0};
    PST_EACH (party, hub->plan.parties) {
        if ((*party)->is_publication)
            *PST_APPEND(hub->arena, names) = (*party)->name;
    }
    if (!call->name && names.count != 1)
        return pst_fail(error, PST_INVALID, "publish needs the name of a publication: %s",
                        names.count ? pst_join_texts(&names, ", ", hub->arena) : "the file has none");
    const pst_party *party;
    PST_TRY(pst_require_party(&hub->plan, true, call->name ? call->name : names.items[0], hub->arena, &party, error));
    PST_TRY(pst_hub_publish(hub, party, &(pst_hub_request){.is_forced = call->is_forced}, error));
    return clean_afterwards(call);
}

static pst_status consume_one(hub_call *call, const pst_party *party, pst_error *error)
{
    size_t runs = 0;
    PST_TRY(pst_hub_consume(&call->hub, party, &(pst_hub_request){.is_forced = call->is_forced}, &runs, error));
    if (runs == 0)
        print_note(call, pst_arena_format(call->hub.arena, "%s has nothing to consume", party->name));
    return PST_OK;
}

static pst_status consume(hub_call *call, pst_error *error)
{
    pst_hub *hub = &call->hub;
    if (call->name) {
        const pst_party *party;
        PST_TRY(pst_require_party(&hub->plan, false, call->name, hub->arena, &party, error));
        PST_TRY(consume_one(call, party, error));
        return clean_afterwards(call);
    }
    size_t failures = 0;
    PST_EACH (party, hub->plan.parties) {
        if ((*party)->is_publication || pst_party_uses_rest(*party) ||
            strcmp(pst_hub_backlog(hub, *party).state, "enabled") != 0 || consume_one(call, *party, error) == PST_OK)
            continue;
        pst_print_error("%s", error->message);
        failures++;
    }
    return failures ? pst_fail(error, PST_FAILED, "%zu of the subscriptions failed", failures) : clean_afterwards(call);
}

static pst_status list_events(hub_call *call, pst_error *error)
{
    pst_hub *hub = &call->hub;
    if (call->last && !is_number(call->last))
        return pst_fail(error, PST_INVALID, "--last must be a number");
    bool is_one = is_number(call->name);
    pst_event one = is_one ? pst_event_get(&hub->book, pst_whole_number(call->name)) : (pst_event){0};
    pst_events events =
        is_one ? (pst_events){&one, 1, 1}
               : pst_events_latest(&hub->book, call->name, call->last ? pst_whole_number(call->last) : INT64_MAX);
    PST_TRY(pst_book_end(&hub->book, error));
    if (events.count == 0 && call->name && !pst_find_topic(&hub->plan.topics, call->name) &&
        !pst_find_party(&hub->plan, true, call->name) && !pst_find_party(&hub->plan, false, call->name))
        return pst_fail(error, PST_INVALID, "%s has nothing named %s", hub->plan.path, call->name);
    PST_EACH (event, events)
        pst_print_event(hub, event, is_one, call->arguments.wants_json);
    return pst_book_end(&hub->book, error);
}

static pst_status show_status(hub_call *call, pst_error *error)
{
    pst_print_hub_status(&call->hub, call->arguments.wants_json);
    return pst_book_end(&call->hub.book, error);
}

static pst_status set_paused(hub_call *call, bool is_paused, pst_error *error)
{
    pst_hub *hub = &call->hub;
    bool is_publication =
        !pst_find_party(&hub->plan, false, call->name) && pst_find_party(&hub->plan, true, call->name);
    const pst_party *party;
    PST_TRY(pst_require_party(&hub->plan, is_publication, call->name, hub->arena, &party, error));
    PST_TRY(pst_hub_pause(hub, party, is_paused, error));
    print_note(call, pst_arena_format(hub->arena, "The %s %s is %s", pst_party_kind(is_publication), party->name,
                                      is_paused ? "paused" : "not paused"));
    return PST_OK;
}

static pst_status pause_party(hub_call *call, pst_error *error)
{
    return set_paused(call, true, error);
}

static pst_status resume_party(hub_call *call, pst_error *error)
{
    return set_paused(call, false, error);
}

static pst_status reprocess(hub_call *call, pst_error *error)
{
    return pst_hub_repeat(&call->hub, pst_whole_number(call->name), PST_IN_ERROR, error);
}

static pst_status reconsume(hub_call *call, pst_error *error)
{
    return pst_hub_repeat(&call->hub, pst_whole_number(call->name), PST_COMPLETE, error);
}

static pst_status discard(hub_call *call, pst_error *error)
{
    return pst_hub_discard(&call->hub, pst_whole_number(call->name), error);
}

static pst_status backfill(hub_call *call, pst_error *error)
{
    if (call->from && !is_number(call->from))
        return pst_fail(error, PST_INVALID, "--from must be the id of a batch");
    const pst_party *party;
    PST_TRY(pst_require_party(&call->hub.plan, false, call->name, call->hub.arena, &party, error));
    return pst_hub_backfill(&call->hub, party, call->from ? pst_whole_number(call->from) : 0, error);
}

static pst_status print_definitions(hub_call *call, pst_error *error)
{
    const pst_topic *topic = pst_find_topic(&call->hub.plan.topics, call->name);
    if (!topic)
        return pst_fail(error, PST_INVALID, "%s has no topic named %s", call->file, call->name);
    if (!pst_same_name(call->format, "xml") && !pst_same_name(call->format, "yaml"))
        return pst_fail(error, PST_INVALID, "--format must be xml or yaml");
    const char *text;
    PST_TRY(pst_hub_definitions(&call->hub, topic, pst_same_name(call->format, "yaml"), &text, error));
    fputs(text, stdout);
    return PST_OK;
}

static pst_status load_secret(hub_call *call, const char *path, const char **text, pst_error *error)
{
    pst_string content;
    if (path && pst_file_load(path, call->hub.arena, &content, error) != PST_OK)
        return PST_INVALID;
    *text = path ? content.bytes : *text;
    return PST_OK;
}

static pst_status serve(hub_call *call, pst_error *error)
{
    pst_hub_service service = {.address = call->address, .token = getenv(TOKEN_VARIABLE)};
    PST_TRY(load_secret(call, call->token_file, &service.token, error));
    PST_TRY(load_secret(call, call->certificate_file, &service.certificate, error));
    PST_TRY(load_secret(call, call->key_file, &service.key, error));
    pst_string token = pst_string_trim(pst_string_of(service.token ? service.token : ""), " \t\r\n");
    service.token = pst_arena_text_of_length(call->hub.arena, token.bytes, token.length);
    /* The commands of custom workflows have no need of it. */
    unsetenv(TOKEN_VARIABLE);
    if (token.length == 0)
        return pst_fail(error, PST_INVALID,
                        "serve needs a token in $" TOKEN_VARIABLE " or --token-file; 'openssl rand -hex 24' makes one");
    if (!service.certificate != !service.key)
        return pst_fail(error, PST_INVALID, "--tls-certificate and --tls-key go together");
    return pst_hub_serve(&call->hub, &service, error);
}

typedef enum {
    TAKES_NOTHING,
    MAY_TAKE_NAME,
    TAKES_NAME,
    TAKES_EVENT,
} operand;

typedef struct {
    const char *name;
    pst_status (*act)(hub_call *call, pst_error *error);
    operand takes;
    bool opens; /* the repository, which must have been applied */
} action;

static const action actions[] = {
    {"apply", apply, TAKES_NOTHING, false},
    {"publish", publish, MAY_TAKE_NAME, true},
    {"consume", consume, MAY_TAKE_NAME, true},
    {"events", list_events, MAY_TAKE_NAME, true},
    {"status", show_status, TAKES_NOTHING, true},
    {"pause", pause_party, TAKES_NAME, true},
    {"resume", resume_party, TAKES_NAME, true},
    {"reprocess", reprocess, TAKES_EVENT, true},
    {"reconsume", reconsume, TAKES_EVENT, true},
    {"discard", discard, TAKES_EVENT, true},
    {"backfill", backfill, TAKES_NAME, true},
    {"clean", clean, TAKES_NOTHING, true},
    {"definitions", print_definitions, TAKES_NAME, false},
    {"serve", serve, TAKES_NOTHING, true},
};

static pst_status choose_action(hub_call *call, const action **chosen, pst_error *error)
{
    const pst_text_list *words = &call->arguments.paths;
    pst_text_list names = {0};
    const char *word = words->count > 0 ? words->items[0] : "";
    for (*chosen = actions; *chosen < actions + PST_COUNT_OF(actions) && strcmp((*chosen)->name, word) != 0;
         (*chosen)++)
        *PST_APPEND(&call->arguments.arena, names) = (*chosen)->name;
    if (names.count == PST_COUNT_OF(actions))
        return pst_fail(error, PST_INVALID, "hub needs an action, such as apply, publish or consume%s",
                        pst_suggestion(word, &names, &call->arguments.arena));
    operand takes = (*chosen)->takes;
    call->name = words->count > 1 ? words->items[1] : NULL;
    if (words->count > (takes == TAKES_NOTHING ? 1 : 2))
        return pst_fail(error, PST_INVALID, "'%s' is more than %s takes", words->items[words->count - 1], word);
    if ((takes == TAKES_NAME && !call->name) || (takes == TAKES_EVENT && !is_number(call->name)))
        return pst_fail(error, PST_INVALID, "%s needs %s", word, takes == TAKES_NAME ? "a name" : "the id of an event");
    return PST_OK;
}

static pst_status read_flags(hub_call *call, char **next, pst_error *error)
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

static pst_status load_hub(hub_call *call, pst_error *error)
{
    pst_arena *arena = &call->arguments.arena;
    call->hub = (pst_hub){.arena = arena, .listener = {call, print_note, print_warning, NULL, print_end}};
    PST_TRY(pst_hub_plan_load(call->file, arena, &call->hub.plan, error));
    PST_TRY(pst_arguments_read_service(&call->arguments, error));
    call->hub.options = call->arguments.options;
    return pst_hub_prepare(&call->hub, error);
}

static int carry_out(hub_call *call, const action *chosen)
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
    hub_call call = {
        .arguments = pst_default_arguments(), .file = "hub.yaml", .format = "xml", .address = "127.0.0.1:18080"};
    const action *chosen = NULL;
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
