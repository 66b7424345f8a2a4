/* Who may run, and what becomes of the events of a process that has ended without a word. */
#include "hub/internal.h"

enum {
    MOST_CRASHES = 3, /* after so many, it may be the batch that ends the process */
};

/* An automatic delivery to a database can safely be tried again at once, since the target knows what it has. */
static pst_status mark_abandoned(pst_hub *hub, const char *key, pst_error *error)
{
    pst_book *book = &hub->book;
    pst_book_begin(book);
    pst_events abandoned = pst_events_find(book, PST_IS_RUNNING " AND party = %s", pst_book_text(book, key));
    PST_EACH (event, abandoned) {
        const pst_party *party = pst_find_party(&hub->plan, false, event->name);
        if (strcmp(event->type, PST_PUBLICATION_EVENT) == 0)
            pst_book_do(book, "UPDATE penstock_hub_batches SET batch_state = " PST_BATCH_DOOMED " WHERE id = %" PRId64,
                        event->id);
        else if (party && event->attempt < (int64_t)party->retries + (party->database ? MOST_CRASHES : 0))
            event->retry_at = pst_book_now(book);
        pst_event_move(book, event, PST_IN_ERROR, "its process ended before it did");
    }
    return pst_book_end(book, error);
}

pst_status pst_hub_recover(pst_hub *hub, pst_error *error)
{
    pst_text_rows busy =
        pst_book_rows(&hub->book, 1, "SELECT DISTINCT party FROM penstock_hub_events WHERE " PST_IS_RUNNING);
    PST_TRY(pst_book_end(&hub->book, error));
    PST_EACH (row, busy) {
        pst_hub_lock lock;
        bool is_free;
        pst_status status = pst_hub_lock_take(&lock, &hub->book, (*row)[0], false, &is_free, error);
        if (status == PST_OK && is_free)
            status = mark_abandoned(hub, (*row)[0], error);
        pst_hub_lock_release(&lock);
        PST_TRY(status);
    }
    return PST_OK;
}

pst_status pst_hub_claim(pst_hub *hub, const pst_party *party, bool is_forced, pst_hub_lock *lock, pst_error *error)
{
    *lock = (pst_hub_lock){0};
    const char *kind = pst_party_kind(party->is_publication);
    bool is_paused = pst_hub_is_paused(hub, party);
    PST_TRY(pst_book_end(&hub->book, error));
    if (!is_forced && (is_paused || !party->is_enabled))
        return pst_fail(error, PST_INVALID, "the %s %s is %s", kind, party->name,
                        party->is_enabled ? "paused" : "disabled");
    const char *key = pst_party_key(party->is_publication, party->name, hub->arena);
    bool is_taken;
    PST_TRY(pst_hub_lock_take(lock, &hub->book, key, true, &is_taken, error));
    if (!is_taken)
        return pst_fail(error, PST_INVALID, "the %s %s is running already", kind, party->name);
    bool has_abandoned =
        pst_events_find(&hub->book, PST_IS_RUNNING " AND party = %s", pst_hub_key(hub, party)).count > 0;
    return has_abandoned ? mark_abandoned(hub, key, error) : pst_book_end(&hub->book, error);
}

void pst_hub_confirm(pst_hub *hub, const pst_event *event)
{
    pst_event stored = pst_event_get(&hub->book, event->id);
    if (!pst_event_is(&stored, event->status))
        pst_book_fail(&hub->book, PST_FAILED,
                      "event %" PRId64 " became %s while it ran, as when the repository's connection is lost",
                      event->id, stored.status);
}
