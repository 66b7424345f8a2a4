/* The REST calls, with the paths and the fields that Data Integration Hub's callers use. */
#include "hub/serve/internal.h"

#define API "/dih-console/api/v1"

enum {
    USUAL_PAGE_ROWS = 500,
    MOST_PAGE_ROWS = 5000,
};

typedef struct {
    pst_hub hub;
    pst_hub_listener log;
    pst_http *http;
    json_t *body;
    const char *name; /* what stands for the * of the route */
    unsigned refusal; /* the status for PST_INVALID */
    void (*tell_start)(pst_http *http, const pst_event *event);
    pst_event last;
} call;

static void reply(pst_http *http, unsigned status, json_t *value)
{
    pst_http_reply_json(http, status, value);
    json_decref(value);
}

static void pass_note(void *self, const char *message)
{
    const call *own = self;
    own->log.note(own->log.self, message);
}

static void pass_warning(void *self, const char *message)
{
    const call *own = self;
    own->log.warn(own->log.self, message);
}

static void note_start(void *self, const pst_event *event)
{
    const call *own = self;
    if (own->tell_start)
        own->tell_start(own->http, event);
}

static void note_end(void *self, const pst_event *event)
{
    call *own = self;
    own->last = *event;
    own->log.ended(own->log.self, event);
}

static void tell_event(pst_http *http, const pst_event *event)
{
    reply(http, MHD_HTTP_OK, json_pack("{s:s, s:I}", "responseCode", "SUCCESS", "eventId", (json_int_t)event->id));
}

static void tell_reprocessing(pst_http *http, const pst_event *event)
{
    reply(http, MHD_HTTP_OK,
          json_pack("{s:i, s:I, s:s}", "responseCode", 0, "reprocessEventId", (json_int_t)event->id, "message",
                    "started"));
}

/* Callers send numbers and flags as text too. */
static const char *field(call *self, const char *name, const char *usual)
{
    const json_t *value = json_object_get(self->body, name);
    if (json_is_integer(value))
        return pst_arena_format(self->hub.arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    if (!value || json_is_null(value))
        return usual;
    return json_is_string(value) ? json_string_value(value) : "";
}

static pst_status read_number(const char *name, const char *text, int64_t *number, pst_error *error)
{
    if (!pst_is_all_digits(text))
        return pst_fail(error, PST_INVALID, "%s must be a whole number", name);
    *number = pst_whole_number(text);
    return PST_OK;
}

/* What is refused after this is refused for the state of the hub, and not for the form of the call. */
static pst_status find_party(call *self, bool is_publication, const char *name, const pst_party **party,
                             pst_error *error)
{
    self->refusal = MHD_HTTP_NOT_FOUND;
    PST_TRY(pst_require_party(&self->hub.plan, is_publication, name, self->hub.arena, party, error));
    self->refusal = MHD_HTTP_CONFLICT;
    return PST_OK;
}

static pst_status start(call *self, bool is_publication, pst_error *error)
{
    const char *key = is_publication ? "publicationName" : "subscriptionName";
    if (!*field(self, key, ""))
        return pst_fail(error, PST_INVALID, "the body needs %s", key);
    const pst_party *party;
    PST_TRY(find_party(self, is_publication, field(self, key, ""), &party, error));
    const pst_hub_request request = {.is_forced =
                                         !party->is_enabled && pst_same_name(field(self, "runDisabled", ""), "true")};
    self->tell_start = tell_event;
    size_t runs = 0;
    PST_TRY(is_publication ? pst_hub_publish(&self->hub, party, &request, error)
                           : pst_hub_consume(&self->hub, party, &request, &runs, error));
    return self->http->response ? PST_OK
                                : pst_fail(error, PST_INVALID, "%s has nothing to %s", party->name,
                                           is_publication ? "publish" : "consume");
}

static pst_status start_publication(call *self, pst_error *error)
{
    return start(self, true, error);
}

static pst_status start_subscription(call *self, pst_error *error)
{
    return start(self, false, error);
}

static pst_status reprocess(call *self, pst_error *error)
{
    int64_t id = 0;
    PST_TRY(read_number("eventId", field(self, "eventId", NULL), &id, error));
    self->refusal = MHD_HTTP_CONFLICT;
    self->tell_start = tell_reprocessing;
    return pst_hub_repeat(&self->hub, id, PST_IN_ERROR, error);
}

static pst_status show_event(call *self, pst_error *error)
{
    pst_book *book = &self->hub.book;
    int64_t id = 0;
    PST_TRY(read_number("the event's id", self->name, &id, error));
    self->refusal = MHD_HTTP_NOT_FOUND;
    pst_event event = pst_event_get(book, id);
    pst_events covered =
        pst_events_find(book, "party = %s AND run_id = %" PRId64, pst_book_text(book, event.party), id);
    PST_TRY(pst_book_end(book, error));
    pst_text_list ids = {0};
    PST_EACH (each, covered)
        *PST_APPEND(book->arena, ids) = pst_arena_format(book->arena, "%" PRId64, each->id);
    bool is_publication = strcmp(event.party, pst_party_key(true, event.name, book->arena)) == 0;
    const pst_party *party = pst_find_party(&self->hub.plan, is_publication, event.name);
    reply(self->http, MHD_HTTP_OK,
          json_pack("{s:s, s:I, s:s, s:s, s:s, s:s, s:s, s:I, s:o, s:s, s:b, s:b, s:I, s:I, s:I, s:o}", "responseCode",
                    "SUCCESS", "eventId", (json_int_t)id, "eventType", event.type, "topicName", event.topic,
                    is_publication ? "publicationName" : "subscriptionName", event.name, "applicationName",
                    party ? party->application : "", "eventStatus", event.status, "eventStartTimeLong",
                    (json_int_t)event.started, "eventEndTimeLong",
                    event.ended ? json_integer(event.ended) : json_null(), "referencedEventsList",
                    pst_join_texts(&ids, ",", book->arena), "isFinal", pst_event_is_final(&event), "isError",
                    pst_event_is(&event, PST_IN_ERROR), "sourceSuccessRows", (json_int_t)event.rows_read,
                    "targetSuccessRows", (json_int_t)event.rows_written, "targetFailedRows",
                    (json_int_t)event.rows_failed, "message", pst_json_text(event.message)));
    return PST_OK;
}

/* The answer waits for the batch, since the caller may then forget its rows. */
static pst_status publish_rows(call *self, pst_error *error)
{
    const pst_party *party;
    PST_TRY(find_party(self, true, self->name, &party, error));
    if (!pst_party_uses_rest(party))
        return pst_fail(error, PST_INVALID, "%s has files, a source or a workflow, so it takes no rows", party->name);
    self->refusal = MHD_HTTP_BAD_REQUEST;
    pst_hub_ends ends = {0};
    PST_TRY(pst_hub_take_rows(&self->hub, party, self->body, &ends, error));
    self->refusal = MHD_HTTP_CONFLICT;
    pst_status status = pst_hub_publish(&self->hub, party, &(pst_hub_request){.ends = &ends}, error);
    if (status == PST_OK)
        tell_event(self->http, &self->last);
    else if (self->last.id)
        self->refusal = MHD_HTTP_UNPROCESSABLE_CONTENT;
    return status != PST_OK && self->last.id ? PST_INVALID : status;
}

static bool send_page(void *http, const json_t *page)
{
    return pst_http_reply_json(http, MHD_HTTP_OK, page);
}

static pst_status fetch_rows(call *self, pst_error *error)
{
    pst_hub_fetching fetching = {pst_same_name(field(self, "aggregated", ""), "true"), USUAL_PAGE_ROWS, -1,
                                 .self = self->http, .send = send_page};
    const char *type = field(self, "requestType", "PROCESS");
    if (!pst_is_one_of(type, (const char *const[]){"PROCESS", "REPROCESS", "RECONSUME"}, 3))
        return pst_fail(error, PST_INVALID, "requestType must be PROCESS, REPROCESS or RECONSUME");
    fetching.repeated_status = pst_same_name(type, "RECONSUME") ? PST_COMPLETE : PST_IN_ERROR;
    if (!pst_same_name(type, "PROCESS"))
        PST_TRY(read_number("eventId", field(self, "eventId", NULL), &fetching.repeats, error));
    if (field(self, "offset", NULL))
        PST_TRY(read_number("offset", field(self, "offset", NULL), &fetching.offset, error));
    if (field(self, "batchSize", NULL))
        PST_TRY(read_number("batchSize", field(self, "batchSize", NULL), &fetching.most_rows, error));
    if (fetching.most_rows < 1 || fetching.most_rows > MOST_PAGE_ROWS)
        return pst_fail(error, PST_INVALID, "batchSize must be from 1 to %d", MOST_PAGE_ROWS);
    const pst_party *party;
    PST_TRY(find_party(self, false, self->name, &party, error));
    return pst_hub_fetch(&self->hub, party, &fetching, error);
}

static pst_status show_page(call *self, pst_error *error)
{
    const char *page = pst_hub_page(&self->hub);
    PST_TRY(pst_book_end(&self->hub.book, error));
    pst_http_reply(self->http, MHD_HTTP_OK, "text/html; charset=utf-8", page);
    return PST_OK;
}

typedef struct {
    const char *method;
    const char *path;
    pst_status (*answer)(call *self, pst_error *error);
} route;

static const route routes[] = {
    {"GET", "/", show_page},
    {"POST", API "/publication/start", start_publication},
    {"POST", API "/subscription/start", start_subscription},
    {"POST", API "/event/reprocess", reprocess},
    {"GET", API "/event/*", show_event},
    {"POST", API "/publication/*/data", publish_rows},
    {"POST", API "/subscription/*/data", fetch_rows},
};

static bool matches(call *self, const char *pattern, pst_arena *arena)
{
    const char *path = self->http->path;
    size_t before = strcspn(pattern, "*");
    if (!pattern[before] || strncmp(path, pattern, before) != 0)
        return strcmp(path, pattern) == 0;
    size_t length = strcspn(path + before, "/");
    self->name = pst_arena_text_of_length(arena, path + before, length);
    return strcmp(path + before + length, pattern + before + 1) == 0;
}

static pst_status answer(call *self, const pst_hub *model, pst_arena *arena, pst_error *error)
{
    const route *found = routes;
    while (found < routes + PST_COUNT_OF(routes) && !matches(self, found->path, arena))
        found++;
    self->refusal = MHD_HTTP_NOT_FOUND;
    if (found == routes + PST_COUNT_OF(routes))
        return pst_fail(error, PST_INVALID, "the hub has no such path");
    self->refusal = MHD_HTTP_METHOD_NOT_ALLOWED;
    if (strcmp(self->http->method, found->method) != 0)
        return pst_fail(error, PST_INVALID, "this path takes %s", found->method);
    self->refusal = MHD_HTTP_BAD_REQUEST;
    const pst_buffer *body = &self->http->body;
    json_error_t fault = {0};
    self->body = body->length ? json_loadb(body->bytes, body->length, JSON_REJECT_DUPLICATES, &fault) : json_object();
    if (!self->body)
        return pst_fail(error, PST_INVALID, "the body is not JSON: line %d, column %d: %s", fault.line, fault.column,
                        fault.text);
    if (!json_is_object(self->body))
        return pst_fail(error, PST_INVALID, "the body must be a JSON object");
    if (pst_hub_reload(model, arena, &self->hub, error) != PST_OK || pst_hub_open(&self->hub, error) != PST_OK)
        return PST_FAILED;
    self->hub.listener = (pst_hub_listener){self, pass_note, pass_warning, note_start, note_end};
    return found->answer(self, error);
}

void pst_hub_answer(const pst_hub *model, pst_http *http)
{
    pst_arena arena = {0};
    call self = {.log = model->listener, .http = http};
    pst_error error;
    pst_status status = answer(&self, model, &arena, &error);
    if (status != PST_OK && (status != PST_INVALID || http->response))
        pst_hub_warn(model, "%s", error.message);
    if (status != PST_OK)
        reply(http, status == PST_INVALID ? self.refusal : MHD_HTTP_INTERNAL_SERVER_ERROR,
              pst_http_failure(error.message));
    json_decref(self.body);
    pst_hub_close(&self.hub);
    pst_arena_free(&arena);
}
