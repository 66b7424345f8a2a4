/* Starting what is due. The cause of each party's last start is in the repository, so none is served twice, whether the
 * server is restarted or there are two. */
#include "base/file.h"
#include "base/threads.h"
#include "hub/serve/internal.h"
#include "workflow/process.h"

#include <stdlib.h>
#include <xxhash.h>

#define SECONDS_PER_LOOK 0.5
#define SECONDS_PER_CLEANING 60.0
#define SECONDS_AT_REST 1.0 /* for which files must not have changed */

typedef struct {
    const char *key;
    pid_t worker;
    uint64_t files; /* the hash of their signature */
    double files_changed;
    double files_came; /* the first of them; 0 while there is none */
} watch;

typedef struct {
    const pst_hub *model;
    pst_arena arena;
    PST_LIST(watch) watches;
    pst_children children;
    pid_t cleaner;
    double cleaned;
    pst_error last_error;

    pst_hub hub;          /* stays connected from one look to the next, and works in the arena of each */
    pst_arena hub_arena;  /* for its plan and its connection's URL */
    pst_string file_text; /* that the hub was made from; no bytes while there is no hub */
} scheduler;

static watch *watch_of(scheduler *self, const char *key)
{
    PST_EACH (each, self->watches) {
        if (strcmp(each->key, key) == 0)
            return each;
    }
    watch *added = PST_APPEND(&self->arena, self->watches);
    *added = (watch){.key = pst_arena_text(&self->arena, key)};
    return added;
}

/* Once the wait is over, the run starts without the missing files, and its event names them. */
static int64_t cause_in_files(pst_hub *hub, const pst_party *party, watch *state)
{
    const char *signature = pst_hub_files_signature(party, hub->arena);
    uint64_t files = XXH3_64bits(signature, strlen(signature));
    double now = pst_seconds_now();
    state->files_changed = files == state->files ? state->files_changed : now;
    state->files = files;
    if (!strchr(signature, '.'))
        state->files_came = 0;
    else if (state->files_came == 0)
        state->files_came = now;
    bool is_late = state->files_came > 0 && party->waits_seconds != PST_FOR_EVER &&
                   now - state->files_came >= (double)party->waits_seconds;
    bool is_ready = (!strchr(signature, '-') || is_late) && now - state->files_changed >= SECONDS_AT_REST;
    return is_ready ? (int64_t)(files >> 1) : 0;
}

/* A number that is new for each reason to start, or 0. */
static int64_t cause_of(pst_hub *hub, const pst_party *party, watch *state)
{
    const pst_hub_schedule *schedule = &party->schedule;
    if (schedule->trigger == PST_START_BY_CLOCK)
        return pst_date_to_epoch(pst_hub_schedule_last_due(schedule, pst_clock_now(&hub->options.clock)));
    if (schedule->trigger != PST_START_AFTER_OTHER)
        return party->is_publication ? cause_in_files(hub, party, state) : 0;
    const pst_party *followed =
        pst_find_party(&hub->plan, pst_find_party(&hub->plan, true, schedule->after) != NULL, schedule->after);
    return pst_book_number(&hub->book,
                           "SELECT MAX(id) FROM penstock_hub_events WHERE event_status = 'Complete' AND party = %s",
                           pst_hub_key(hub, followed));
}

static pst_status take_cause(pst_hub *hub, const pst_party *party, int64_t cause, bool *is_due, pst_error *error)
{
    pst_book *book = &hub->book;
    const char *query = pst_arena_format(hub->arena, "SELECT last_cause FROM penstock_hub_parties WHERE party = %s",
                                         pst_hub_key(hub, party));
    if (cause == 0 || cause == pst_book_number(book, "%s", query))
        return pst_book_end(book, error);
    pst_book_begin(book);
    int64_t last = pst_book_number(book, "%s", query);
    pst_book_do(book, "UPDATE penstock_hub_parties SET last_cause = %" PRId64 " WHERE party = %s", cause,
                pst_hub_key(hub, party));
    /* A new schedule owes nothing for the times before it. */
    *is_due |= last != cause && (last != 0 || party->schedule.trigger != PST_START_BY_CLOCK);
    return pst_book_end(book, error);
}

static bool has_due_deliveries(pst_hub *hub, const pst_party *party)
{
    pst_book *book = &hub->book;
    const char *owed =
        pst_arena_format(hub->arena, "SELECT COUNT(*) FROM penstock_hub_events WHERE party = %s AND " PST_IS_OWED,
                         pst_hub_key(hub, party));
    int64_t failed = pst_book_number(book, "%s AND event_status = 'Error'", owed);
    if (failed > 0)
        return failed == pst_book_number(book, "%s AND event_status = 'Error' AND retry_at BETWEEN 1 AND %" PRId64,
                                         owed, pst_book_now(book));
    return party->schedule.trigger == PST_START_WHEN_READY && pst_book_number(book, "%s", owed) > 0;
}

/* party is NULL to clean. */
static pid_t start_worker(scheduler *self, pst_hub *hub, const pst_party *party)
{
    pst_hub_close(hub);
    pid_t worker = pst_children_add(&self->children);
    if (worker != 0)
        return worker;
    const pst_hub_request request = {.is_scheduled = true};
    pst_error error;
    pst_status status;
    if (!party)
        status = pst_hub_clean(hub, &error);
    else if (party->is_publication)
        status = pst_hub_publish(hub, party, &request, &error);
    else
        status = pst_hub_consume(hub, party, &request, &(size_t){0}, &error);
    if (status != PST_OK)
        pst_hub_warn(hub, "%s", error.message);
    pst_hub_close(hub);
    exit(status == PST_OK ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool is_running(const scheduler *self, pid_t worker)
{
    return worker > 0 && pst_children_has(&self->children, worker);
}

static pst_status look_at(scheduler *self, pst_hub *hub, const pst_party *party, pst_error *error)
{
    watch *state = watch_of(self, pst_party_key(party->is_publication, party->name, hub->arena));
    if (party->schedule.trigger == PST_START_BY_HAND || !party->is_enabled || is_running(self, state->worker) ||
        !pst_children_has(&self->children, 0))
        return PST_OK;
    if (pst_hub_is_paused(hub, party) ||
        pst_events_find(&hub->book, PST_IS_RUNNING " AND party = %s", pst_hub_key(hub, party)).count > 0)
        return pst_book_end(&hub->book, error);
    bool is_due = !party->is_publication && has_due_deliveries(hub, party);
    PST_TRY(take_cause(hub, party, cause_of(hub, party, state), &is_due, error));
    if (is_due)
        state->worker = start_worker(self, hub, party);
    return PST_OK;
}

static void drop_hub(scheduler *self)
{
    pst_hub_close(&self->hub);
    pst_arena_free(&self->hub_arena);
    self->hub = (pst_hub){.listener = self->model->listener};
    self->file_text = (pst_string){0};
}

/* The text is taken before the file is parsed, so a change in between shows at the next look. */
static pst_status follow_file(scheduler *self, pst_arena *arena, pst_error *error)
{
    pst_string text;
    PST_TRY(pst_file_load(self->model->plan.path, arena, &text, error));
    if (self->file_text.bytes && pst_string_equals(text, self->file_text))
        return PST_OK;
    drop_hub(self);
    self->file_text = (pst_string){pst_arena_text_of_length(&self->hub_arena, text.bytes, text.length), text.length};
    return pst_hub_reload(self->model, &self->hub_arena, &self->hub, error);
}

static pst_status start_what_is_due(scheduler *self, pst_error *error)
{
    pst_hub *hub = &self->hub;
    PST_TRY(pst_hub_open(hub, error));
    PST_EACH (party, hub->plan.parties)
        PST_TRY(look_at(self, hub, *party, error));
    if (!is_running(self, self->cleaner) && pst_seconds_now() - self->cleaned >= SECONDS_PER_CLEANING) {
        self->cleaned = pst_seconds_now();
        self->cleaner = start_worker(self, hub, NULL);
    }
    return PST_OK;
}

static pst_status look(scheduler *self, pst_arena *arena, pst_error *error)
{
    pst_children_reap(&self->children);
    pst_status status = follow_file(self, arena, error);
    self->hub.arena = arena;
    self->hub.book.arena = arena;
    PST_TRY(status);
    PST_TRY(start_what_is_due(self, error));
    /* A file is quick to open, and another may take its place. */
    if (pst_url_scheme(self->hub.book.connection.url) == PST_SCHEME_SQLITE)
        pst_hub_close(&self->hub);
    return PST_OK;
}

/* False when asked to stop. A worker that ends does not cut it short, or one that finds nothing to do would spin. */
static bool rest(void)
{
    double left = SECONDS_PER_LOOK;
    double end = pst_seconds_now() + left;
    while (left > 0) {
        int number = pst_signals_await(left);
        if (number == SIGTERM || number == SIGINT)
            return false;
        left = end - pst_seconds_now();
    }
    return true;
}

void pst_hub_keep_schedules(const pst_hub *model)
{
    scheduler self = {.model = model, .cleaned = -SECONDS_PER_CLEANING};
    drop_hub(&self);
    do {
        pst_arena arena = {0};
        pst_error error = {0};
        if (look(&self, &arena, &error) != PST_OK) {
            if (strcmp(error.message, self.last_error.message) != 0)
                pst_hub_warn(&self.hub, "nothing is started while this lasts: %s", error.message);
            drop_hub(&self);
        }
        self.last_error = error;
        pst_arena_free(&arena);
    } while (rest());
    drop_hub(&self);
    pst_children_stop(&self.children);
    pst_arena_free(&self.arena);
}
