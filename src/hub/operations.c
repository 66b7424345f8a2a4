/* What an operator does by hand, and looks at. */
#include "hub/internal.h"

pst_status pst_hub_repeat(pst_hub *hub, int64_t id, const char *status, pst_error *error)
{
    pst_event event = pst_event_get(&hub->book, id);
    PST_TRY(pst_book_end(&hub->book, error));
    bool is_publication = strcmp(event.type, PST_PUBLICATION_EVENT) == 0;
    bool is_again = strcmp(status, PST_COMPLETE) == 0;
    if (!strstr(event.type, PST_SUBSCRIPTION_EVENT) && (is_again || !is_publication))
        return pst_fail(error, PST_INVALID, "event %" PRId64 " is of the type %s, which cannot be %s", id, event.type,
                        is_again ? "consumed again" : "reprocessed");
    if (!pst_event_is(&event, status) && !(is_again && pst_event_is(&event, PST_DISCARDED)))
        return pst_fail(error, PST_INVALID, "event %" PRId64 " is %s, not %s", id, event.status, status);
    const pst_party *party;
    PST_TRY(pst_require_party(&hub->plan, is_publication, event.name, hub->arena, &party, error));
    pst_hub_request request = {.is_forced = party->is_enabled, .repeats = id, .repeated_status = event.status};
    size_t runs;
    return is_publication ? pst_hub_publish(hub, party, &request, error)
                          : pst_hub_consume(hub, party, &request, &runs, error);
}

pst_status pst_hub_discard(pst_hub *hub, int64_t id, pst_error *error)
{
    pst_book *book = &hub->book;
    pst_book_begin(book);
    pst_event event = pst_event_get(book, id);
    /* For a publication, all that is still owed of its batch. */
    pst_events chosen = pst_events_find(book,
                                        "event_status IN ('Delayed', 'Error') AND (id = %" PRId64
                                        " OR run_id = %" PRId64 " OR batch_id = %" PRId64 ")",
                                        id, id, id);
    if (chosen.count == 0)
        pst_book_fail(book, PST_INVALID,
                      "event %" PRId64 " is %s, and only what is Delayed or in Error can be discarded", id,
                      event.status);
    PST_EACH (each, chosen)
        pst_event_move(book, each, PST_DISCARDED, "by an operator");
    PST_TRY(pst_book_end(book, error));
    PST_EACH (each, chosen)
        pst_hub_tell(hub, each);
    return PST_OK;
}

pst_status pst_hub_pause(pst_hub *hub, const pst_party *party, bool is_paused, pst_error *error)
{
    pst_book_begin(&hub->book);
    pst_book_do(&hub->book, "UPDATE penstock_hub_parties SET is_paused = %d WHERE party = %s", is_paused,
                pst_hub_key(hub, party));
    return pst_book_end(&hub->book, error);
}

pst_status pst_hub_backfill(pst_hub *hub, const pst_party *subscription, int64_t first_batch, pst_error *error)
{
    if (subscription->delivery == PST_DELIVER_UNBOUND)
        return pst_fail(error, PST_INVALID, "%s is unbound, so each of its runs reads every batch", subscription->name);
    pst_book *book = &hub->book;
    size_t count = 0;
    pst_book_begin(book);
    pst_hub_batches batches = pst_hub_find_batches(
        hub,
        "batch_state = " PST_BATCH_COMPLETE " AND id >= %" PRId64 " AND NOT EXISTS "
        "(SELECT 1 FROM penstock_hub_events WHERE batch_id = penstock_hub_batches.id AND party = %s)",
        first_batch, pst_hub_key(hub, subscription));
    PST_EACH (batch, batches) {
        if (!pst_find_topic(&subscription->topics, batch->topic))
            continue;
        pst_event event = pst_hub_event(hub, subscription, PST_SUBSCRIPTION_EVENT, PST_DELAYED);
        event.topic = batch->topic;
        event.parent = event.batch = batch->id;
        event.message = "an earlier publication";
        pst_event_add(book, event);
        count++;
    }
    PST_TRY(pst_book_end(book, error));
    pst_hub_note(hub, "%zu earlier %s for %s", count, count == 1 ? "batch waits" : "batches wait", subscription->name);
    return PST_OK;
}

pst_backlog pst_hub_backlog(pst_hub *hub, const pst_party *subscription)
{
    pst_backlog backlog = {.party = subscription, .state = pst_hub_is_paused(hub, subscription) ? "paused" : "enabled"};
    backlog.state = subscription->is_enabled ? backlog.state : "disabled";
    pst_text_rows rows = pst_book_rows(&hub->book, 4,
                                       "SELECT D.event_status, COUNT(*), SUM(P.rows_written), MIN(P.ended_at) FROM "
                                       "penstock_hub_events D JOIN penstock_hub_events P ON P.id = D.batch_id "
                                       "WHERE D.party = %s AND D.event_status IN ('Delayed', 'Error', 'Processing') "
                                       "AND D.event_type = 'Subscription' GROUP BY D.event_status",
                                       pst_hub_key(hub, subscription));
    PST_EACH (each, rows) {
        const char **row = *each;
        int64_t since = pst_whole_number(row[3]);
        int64_t *count = strcmp(row[0], PST_DELAYED) == 0 ? &backlog.waiting : &backlog.failed;
        *(strcmp(row[0], PST_PROCESSING) == 0 ? &backlog.running : count) = pst_whole_number(row[1]);
        backlog.waiting_rows += pst_whole_number(row[2]);
        if (!backlog.waiting_since || since < backlog.waiting_since)
            backlog.waiting_since = since;
    }
    return backlog;
}

void pst_hub_measure_topic(pst_hub *hub, const pst_topic *topic, int64_t *batches, int64_t *rows)
{
    pst_text_rows found =
        pst_book_rows(&hub->book, 2,
                      "SELECT COUNT(*), SUM(E.rows_written) FROM penstock_hub_batches B JOIN penstock_hub_events E ON "
                      "E.id = B.id WHERE B.batch_state = " PST_BATCH_COMPLETE " AND B.topic = %s",
                      pst_book_text(&hub->book, topic->name));
    *batches = found.count ? pst_whole_number(found.items[0][0]) : 0;
    *rows = found.count ? pst_whole_number(found.items[0][1]) : 0;
}

static json_t *number_or_null(int64_t number)
{
    return number ? json_integer(number) : json_null();
}

json_t *pst_hub_event_json(pst_hub *hub, const pst_event *event, bool with_history)
{
    json_t *object = json_pack("{s:I, s:s, s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:I, s:o, s:I, s:I, s:I}", "id",
                               (json_int_t)event->id, "type", event->type, "name", event->name, "status", event->status,
                               "topic", event->topic, "message", pst_json_text(event->message), "batch",
                               number_or_null(event->batch), "parent", number_or_null(event->parent), "run",
                               number_or_null(event->run), "started", (json_int_t)event->started, "ended",
                               number_or_null(event->ended), "rows_read", (json_int_t)event->rows_read, "rows_written",
                               (json_int_t)event->rows_written, "rows_failed", (json_int_t)event->rows_failed);
    if (!with_history)
        return object;
    json_t *history = json_array();
    pst_text_rows steps = pst_event_history(&hub->book, event->id);
    PST_EACH (step, steps)
        json_array_append_new(history, json_pack("{s:I, s:s, s:o}", "time", (json_int_t)pst_whole_number((*step)[0]),
                                                 "status", (*step)[1], "comment", pst_json_text((*step)[2])));
    json_t *attributes = json_object();
    pst_text_rows pairs = pst_event_attributes(&hub->book, event->id);
    PST_EACH (pair, pairs)
        json_object_set_new(attributes, (*pair)[0], pst_json_text((*pair)[1]));
    json_object_set_new(object, "history", history);
    json_object_set_new(object, "attributes", attributes);
    if (strcmp(event->type, PST_PUBLICATION_EVENT) == 0)
        json_object_set_new(object, "consumption", json_string(pst_consumption_status(&hub->book, event->id)));
    return object;
}
