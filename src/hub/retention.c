/* Deleting batches. One is first doomed in the book, where no subscription can then take it, and deleted afterwards. */
#include "hub/internal.h"

/* Returns whether its time is up. */
static bool has_expired(pst_hub *hub, const pst_topic *topic, const pst_hub_batch *batch, int64_t now)
{
    pst_events events = pst_events_find(&hub->book, "batch_id = %" PRId64, batch->id);
    int64_t published = now;
    int64_t last_end = 0;
    bool is_owed = false;
    PST_EACH (event, events) {
        if (!pst_event_is_final(event) && !pst_event_is(event, PST_DELAYED))
            return false;
        published = event->id == batch->id ? event->started : published;
        last_end = event->ended > last_end ? event->ended : last_end;
        is_owed |= strcmp(event->type, PST_SUBSCRIPTION_EVENT) == 0 &&
                   (pst_event_is(event, PST_DELAYED) || pst_event_is(event, PST_IN_ERROR));
    }
    if (!is_owed)
        return now - last_end >= topic->keeps_consumed_seconds * 1000;
    return topic->keeps_unconsumed_seconds != PST_FOR_EVER && now - published >= topic->keeps_unconsumed_seconds * 1000;
}

/* An unbound subscription reads all the batches, and has no event for each. */
static bool is_being_read_whole(pst_hub *hub, const pst_topic *topic)
{
    pst_events running = pst_events_find(&hub->book, PST_IS_RUNNING " AND event_type = '" PST_UNBOUND_EVENT "'");
    PST_EACH (event, running) {
        const pst_party *party = pst_find_party(&hub->plan, false, event->name);
        if (!party || pst_find_topic(&party->topics, topic->name))
            return true;
    }
    return false;
}

static void doom(pst_hub *hub, const pst_hub_batch *batch)
{
    pst_book_do(&hub->book, "UPDATE penstock_hub_batches SET batch_state = " PST_BATCH_DOOMED " WHERE id = %" PRId64,
                batch->id);
    pst_events owed = pst_events_find(&hub->book, "batch_id = %" PRId64 " AND " PST_IS_OWED, batch->id);
    PST_EACH (event, owed) {
        pst_event_move(&hub->book, event, PST_DISCARDED, "the batch expired before it was consumed");
        pst_hub_warn(hub, "batch %" PRId64 " of %s has expired, and %s never consumed it", batch->id, batch->topic,
                     event->name);
    }
}

/* The query passes over the batches that are young, or owed and not yet old, so that they cost nothing each. */
static pst_hub_batches find_candidates(pst_hub *hub, const pst_topic *topic, int64_t now)
{
    int64_t consumed_before = now - topic->keeps_consumed_seconds * 1000;
    int64_t unconsumed_before =
        topic->keeps_unconsumed_seconds == PST_FOR_EVER ? INT64_MIN + 1 : now - topic->keeps_unconsumed_seconds * 1000;
    return pst_hub_find_batches(
        hub,
        "batch_state = " PST_BATCH_COMPLETE " AND topic = %s AND published_at <= %" PRId64
        " AND (published_at <= %" PRId64 " OR NOT EXISTS "
        "(SELECT 1 FROM penstock_hub_events WHERE batch_id = penstock_hub_batches.id AND ((" PST_IS_OWED
        ") OR ended_at > %" PRId64 ")))",
        pst_book_text(&hub->book, topic->name),
        consumed_before > unconsumed_before ? consumed_before : unconsumed_before, unconsumed_before, consumed_before);
}

static pst_status expire(pst_hub *hub, const pst_topic *topic, pst_error *error)
{
    int64_t now = pst_book_now(&hub->book);
    if (find_candidates(hub, topic, now).count == 0)
        return pst_book_end(&hub->book, error);
    pst_book_begin(&hub->book);
    pst_hub_batches candidates =
        is_being_read_whole(hub, topic) ? (pst_hub_batches){0} : find_candidates(hub, topic, now);
    size_t count = 0;
    PST_EACH (batch, candidates) {
        if (!has_expired(hub, topic, batch, now))
            continue;
        doom(hub, batch);
        count++;
    }
    PST_TRY(pst_book_end(&hub->book, error));
    if (count > 0)
        pst_hub_note(hub, "%zu %s of %s expired", count, count == 1 ? "batch" : "batches", topic->name);
    return PST_OK;
}

/* A partition whose day has no other batch goes whole, unless someone is using its table just then. */
static void drop_partitions(pst_hub *hub, const pst_topic *topic, const pst_hub_batch *batch)
{
    pst_book *book = &hub->book;
    pst_book_begin(book);
    pst_book_do(book, "SET LOCAL lock_timeout = '100ms'");
    pst_hub_batches others = pst_hub_find_batches(
        hub,
        "topic = %s AND published_on LIKE '%.*s%%' AND batch_state IN (" PST_BATCH_OPEN ", " PST_BATCH_COMPLETE ")",
        pst_book_text(book, topic->name), PST_BATCH_DAY_LENGTH, batch->date);
    for (size_t i = 0; others.count == 0 && i < topic->tables.count; i++)
        pst_book_do(book, "DROP TABLE IF EXISTS %s",
                    pst_partition_name(&topic->tables.items[i], batch->date, hub->arena));
    pst_error ignored;
    (void)!pst_book_end(book, &ignored);
}

pst_status pst_hub_delete_doomed(pst_hub *hub, pst_error *error)
{
    pst_book *book = &hub->book;
    pst_hub_batches doomed = pst_hub_find_batches(hub, "batch_state = " PST_BATCH_DOOMED);
    PST_EACH (batch, doomed) {
        const pst_topic *topic = pst_find_topic(&hub->plan.topics, batch->topic);
        if (topic && hub->plan.is_partitioned)
            drop_partitions(hub, topic, batch);
        for (size_t i = 0; topic && i < topic->tables.count; i++)
            pst_book_do(book, "DELETE FROM %s WHERE " PST_BATCH_ID_COLUMN " = %" PRId64,
                        pst_book_name(book, topic->tables.items[i].name), batch->id);
        pst_book_do(book, "UPDATE penstock_hub_batches SET batch_state = " PST_BATCH_GONE " WHERE id = %" PRId64,
                    batch->id);
        PST_TRY(pst_book_end(book, error));
    }
    return pst_book_end(book, error);
}

pst_status pst_hub_clean(pst_hub *hub, pst_error *error)
{
    PST_EACH (topic, hub->plan.topics)
        PST_TRY(expire(hub, *topic, error));
    return pst_hub_delete_doomed(hub, error);
}
