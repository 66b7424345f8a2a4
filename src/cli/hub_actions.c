#include "cli/hub_actions.h"

#include "base/file.h"
#include "cli/command.h"
#include "cli/hub_print.h"
#include "hub/serve/serve.h"

#include <stdlib.h>

static void print_note(void *self, const char *message)
{
    FILE *stream = ((const pst_hub_call *)self)->arguments.wants_json ? stderr : stdout;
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
    pst_hub_call *call = self;
    pst_event shown = *event;
    if (!call->arguments.wants_json && pst_event_is(event, PST_IN_ERROR))
        shown.message = "";
    pst_print_event(&call->hub, &shown, false, call->arguments.wants_json);
    fflush(stdout);
}

pst_hub_listener pst_hub_printer(pst_hub_call *call)
{
    return (pst_hub_listener){call, print_note, print_warning, NULL, print_end};
}

static pst_status apply(pst_hub_call *call, pst_error *error)
{
    return pst_hub_apply(&call->hub, error);
}

static pst_status clean(pst_hub_call *call, pst_error *error)
{
    return pst_hub_clean(&call->hub, error);
}

/* The run has succeeded whatever becomes of this. */
static pst_status clean_afterwards(pst_hub_call *call)
{
    pst_error error;
    if (pst_hub_clean(&call->hub, &error) != PST_OK)
        pst_print_warning("old batches were not deleted: %s", error.message);
    return PST_OK;
}

static pst_status publish(pst_hub_call *call, pst_error *error)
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

static pst_status consume_one(pst_hub_call *call, const pst_party *party, pst_error *error)
{
    size_t runs = 0;
    PST_TRY(pst_hub_consume(&call->hub, party, &(pst_hub_request){.is_forced = call->is_forced}, &runs, error));
    if (runs == 0)
        print_note(call, pst_arena_format(call->hub.arena, "%s has nothing to consume", party->name));
    return PST_OK;
}

static pst_status consume(pst_hub_call *call, pst_error *error)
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

static pst_status list_events(pst_hub_call *call, pst_error *error)
{
    pst_hub *hub = &call->hub;
    if (call->last && !pst_is_all_digits(call->last))
        return pst_fail(error, PST_INVALID, "--last must be a number");
    bool is_one = pst_is_all_digits(call->name);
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

static pst_status show_status(pst_hub_call *call, pst_error *error)
{
    pst_print_hub_status(&call->hub, call->arguments.wants_json);
    return pst_book_end(&call->hub.book, error);
}

static pst_status set_paused(pst_hub_call *call, bool is_paused, pst_error *error)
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

static pst_status pause_party(pst_hub_call *call, pst_error *error)
{
    return set_paused(call, true, error);
}

static pst_status resume_party(pst_hub_call *call, pst_error *error)
{
    return set_paused(call, false, error);
}

static pst_status reprocess(pst_hub_call *call, pst_error *error)
{
    return pst_hub_repeat(&call->hub, pst_whole_number(call->name), PST_IN_ERROR, error);
}

static pst_status reconsume(pst_hub_call *call, pst_error *error)
{
    return pst_hub_repeat(&call->hub, pst_whole_number(call->name), PST_COMPLETE, error);
}

static pst_status discard(pst_hub_call *call, pst_error *error)
{
    return pst_hub_discard(&call->hub, pst_whole_number(call->name), error);
}

static pst_status backfill(pst_hub_call *call, pst_error *error)
{
    if (call->from && !pst_is_all_digits(call->from))
        return pst_fail(error, PST_INVALID, "--from must be the id of a batch");
    const pst_party *party;
    PST_TRY(pst_require_party(&call->hub.plan, false, call->name, call->hub.arena, &party, error));
    return pst_hub_backfill(&call->hub, party, call->from ? pst_whole_number(call->from) : 0, error);
}

static pst_status print_definitions(pst_hub_call *call, pst_error *error)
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

static pst_status load_secret(pst_hub_call *call, const char *path, const char **text, pst_error *error)
{
    pst_string content;
    if (path && pst_file_load(path, call->hub.arena, &content, error) != PST_OK)
        return PST_INVALID;
    *text = path ? content.bytes : *text;
    return PST_OK;
}

static pst_status serve(pst_hub_call *call, pst_error *error)
{
    pst_hub_service service = {.address = call->address, .token = getenv(PST_TOKEN_VARIABLE)};
    PST_TRY(load_secret(call, call->token_file, &service.token, error));
    PST_TRY(load_secret(call, call->certificate_file, &service.certificate, error));
    PST_TRY(load_secret(call, call->key_file, &service.key, error));
    pst_string token = pst_string_trim(pst_string_of(service.token ? service.token : ""), " \t\r\n");
    service.token = pst_arena_text_of_length(call->hub.arena, token.bytes, token.length);
    /* The commands of custom workflows have no need of it. */
    unsetenv(PST_TOKEN_VARIABLE);
    if (token.length == 0)
        return pst_fail(error, PST_INVALID,
                        "serve needs a token in $" PST_TOKEN_VARIABLE
                        " or --token-file; 'openssl rand -hex 24' makes one");
    if (!service.certificate != !service.key)
        return pst_fail(error, PST_INVALID, "--tls-certificate and --tls-key go together");
    return pst_hub_serve(&call->hub, &service, error);
}

const pst_hub_action pst_hub_actions[] = {
    {"apply", apply, PST_TAKES_NOTHING, false},
    {"publish", publish, PST_MAY_TAKE_NAME, true},
    {"consume", consume, PST_MAY_TAKE_NAME, true},
    {"events", list_events, PST_MAY_TAKE_NAME, true},
    {"status", show_status, PST_TAKES_NOTHING, true},
    {"pause", pause_party, PST_TAKES_NAME, true},
    {"resume", resume_party, PST_TAKES_NAME, true},
    {"reprocess", reprocess, PST_TAKES_EVENT, true},
    {"reconsume", reconsume, PST_TAKES_EVENT, true},
    {"discard", discard, PST_TAKES_EVENT, true},
    {"backfill", backfill, PST_TAKES_NAME, true},
    {"clean", clean, PST_TAKES_NOTHING, true},
    {"definitions", print_definitions, PST_TAKES_NAME, false},
    {"serve", serve, PST_TAKES_NOTHING, true},
    {0},
};
