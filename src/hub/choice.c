/* Which batches a subscription's next run takes. It goes by the deliveries that are owed, never by the highest id so
 * far, so a batch that finishes after a later one is not passed over. */
#include "hub/internal.h"

enum {
    LONGEST_ORACLE_LIST = 1000,
};

/* For a delivery in error, the new attempt takes the old one's place. */
static pst_event owe_again(pst_hub *hub, pst_event *old)
{
    bool is_retry = pst_event_is(old, PST_IN_ERROR);
    pst_event again = {
        .type = old->type,
        .party = old->party,
        .name = old->name,
        .topic = old->topic,
        .status = PST_DELAYED,
        .message = pst_arena_format(hub->arena, "it repeats event %" PRId64, old->id),
        .parent = old->parent,
        .batch = old->batch,
        .origin = is_retry ? old->origin : 0,
        .attempt = is_retry ? old->attempt + 1 : 0,
    };
    if (pst_hub_find_batches(hub, "id = %" PRId64 " AND batch_state = " PST_BATCH_COMPLETE, old->batch).count == 0)
        pst_book_fail(&hub->book, PST_INVALID, "the batch %" PRId64 " of event %" PRId64 " is no longer kept",
                      old->batch, old->id);
    again = pst_event_add(&hub->book, again);
    if (!is_retry)
        return again;
    pst_event_move(&hub->book, old, PST_REPROCESSED,
                   pst_arena_format(hub->arena, "as event %" PRId64 ", after: %s", again.id, old->message));
    pst_event root = old->run ? pst_event_get(&hub->book, old->run) : *old;
    if (pst_event_is(&root, PST_IN_ERROR))
        pst_event_move(&hub->book, &root, PST_REPROCESSED, root.message);
    return again;
}

/* Later batches never overtake one that failed, so they wait while it does. */
static pst_events find_waiting(pst_hub *hub, const pst_hub_run *run, bool is_first)
{
    pst_events owed = pst_events_find(&hub->book, "party = %s AND " PST_IS_OWED, pst_hub_key(hub, run->party));
    int64_t now = pst_book_now(&hub->book);
    PST_EACH (event, owed) {
        bool is_due = !run->request->is_scheduled || (event->retry_at && event->retry_at <= now);
        if (pst_event_is(event, PST_IN_ERROR) && !(is_first && is_due))
            return (pst_events){0};
    }
    PST_EACH (event, owed) {
        if (pst_event_is(event, PST_IN_ERROR))
            *event = owe_again(hub, event);
    }
    return owed;
}

pst_events pst_hub_owe_run_again(pst_hub *hub, const pst_party *party, int64_t id)
{
    pst_event old = pst_event_get(&hub->book, id);
    pst_events chosen = pst_events_find(
        &hub->book, "party = %s AND event_type = 'Subscription' AND (id = %" PRId64 " OR run_id = %" PRId64 ")",
        pst_hub_key(hub, party), old.id, old.id);
    PST_EACH (event, chosen) {
        if (!pst_event_is(event, old.status) || pst_event_is(event, PST_REPROCESSED))
            pst_book_fail(&hub->book, PST_INVALID, "event %" PRId64 " has become %s meanwhile", event->id,
                          event->status);
        *event = owe_again(hub, event);
    }
    return chosen;
}

static const pst_topic *find_missing_topic(const pst_party *party, const pst_events *waiting)
{
    PST_EACH (topic, party->topics) {
        bool is_there = pst_is_one_of((*topic)->name, party->optional_topics.items, party->optional_topics.count);
        PST_EACH (event, *waiting)
            is_there = is_there || pst_same_name(event->topic, (*topic)->name);
        if (!is_there)
            return *topic;
    }
    return NULL;
}

static void wait_or_give_up(pst_hub *hub, const pst_hub_run *run, const pst_events *waiting, const pst_topic *missing)
{
    const pst_party *party = run->party;
    int64_t now = pst_book_now(&hub->book);
    if (party->waits_seconds == PST_FOR_EVER || now - waiting->items[0].started < party->waits_seconds * 1000) {
        if (!run->request->is_scheduled)
            pst_hub_note(hub, "%s waits for a batch of %s", party->name, missing->name);
        return;
    }
    pst_event alarm = pst_hub_event(hub, party, PST_SYSTEM_EVENT, PST_IN_ERROR);
    alarm.message = pst_arena_format(hub->arena, "no batch of %s came in time", missing->name);
    pst_event_add(&hub->book, alarm);
    PST_EACH (event, *waiting)
        pst_event_move(&hub->book, event, PST_DISCARDED, alarm.message);
    pst_hub_warn(hub, "%s: %s, so its %zu waiting batches are discarded", party->name, alarm.message, waiting->count);
}

static size_t count_of_topic(const pst_event *first, const pst_event *end, const char *topic)
{
    size_t count = 0;
    for (; first < end && count <= LONGEST_ORACLE_LIST; first++)
        count += pst_same_name(first->topic, topic);
    return count;
}

static pst_events take_share(pst_hub *hub, const pst_party *party, const pst_events *waiting)
{
    bool has_limit = pst_party_is_custom(party) && hub->book.dialect->vendor == PST_VENDOR_ORACLE;
    pst_events chosen = {0};
    PST_EACH (event, *waiting) {
        bool is_taken = !has_limit || chosen.count < LONGEST_ORACLE_LIST;
        if (party->delivery == PST_DELIVER_EACH)
            is_taken =
                chosen.count == 0 || count_of_topic(chosen.items, chosen.items + chosen.count, event->topic) == 0;
        else if (party->delivery == PST_DELIVER_LATEST)
            is_taken = count_of_topic(event + 1, waiting->items + waiting->count, event->topic) == 0;
        if (is_taken)
            *PST_APPEND(hub->arena, chosen) = *event;
        else if (party->delivery == PST_DELIVER_LATEST)
            pst_event_move(&hub->book, event, PST_DISCARDED, "a later batch took its place");
    }
    return chosen;
}

static void begin_run(pst_hub *hub, pst_hub_run *run, pst_events chosen)
{
    const pst_party *party = run->party;
    bool has_root = party->topics.count > 1 || party->delivery == PST_DELIVER_AGGREGATED;
    if (has_root)
        run->root = pst_event_add(
            &hub->book, pst_hub_event(hub, party, party->topics.count > 1 ? PST_COMPOUND_EVENT : PST_AGGREGATED_EVENT,
                                      PST_PROCESSING));
    pst_text_list ids = {0};
    PST_EACH (event, chosen) {
        event->run = has_root ? run->root.id : 0;
        pst_event_move(&hub->book, event, PST_PROCESSING, "");
        *PST_APPEND(hub->arena, ids) = pst_arena_format(hub->arena, "%" PRId64, event->batch);
        *(has_root ? PST_APPEND(hub->arena, run->deliveries) : &run->root) = *event;
    }
    run->batches = pst_hub_find_batches(hub, "%s", pst_in_list("id", &ids, hub->arena));
}

static void begin_unbound_run(pst_hub *hub, pst_hub_run *run)
{
    pst_text_list topics = {0};
    PST_EACH (topic, run->party->topics)
        *PST_APPEND(hub->arena, topics) = pst_book_text(&hub->book, (*topic)->name);
    pst_event old =
        run->request->repeats ? pst_event_get(&hub->book, run->request->repeats) : (pst_event){.status = ""};
    run->root = pst_event_add(&hub->book, pst_hub_event(hub, run->party, PST_UNBOUND_EVENT, PST_PROCESSING));
    if (pst_event_is(&old, PST_IN_ERROR))
        pst_event_move(&hub->book, &old, PST_REPROCESSED, old.message);
    run->batches = pst_hub_find_batches(hub, "batch_state = " PST_BATCH_COMPLETE " AND %s",
                                        pst_in_list("topic", &topics, hub->arena));
}

bool pst_hub_choose(pst_hub *hub, pst_hub_run *run, bool is_first)
{
    bool runs_once = run->request->repeats || run->party->delivery == PST_DELIVER_UNBOUND;
    if (runs_once && !is_first)
        return false;
    if (run->party->delivery == PST_DELIVER_UNBOUND) {
        begin_unbound_run(hub, run);
        return true;
    }
    pst_events waiting =
        runs_once ? pst_hub_owe_run_again(hub, run->party, run->request->repeats) : find_waiting(hub, run, is_first);
    if (waiting.count == 0)
        return false;
    const pst_topic *missing = runs_once ? NULL : find_missing_topic(run->party, &waiting);
    if (missing)
        wait_or_give_up(hub, run, &waiting, missing);
    else
        begin_run(hub, run, runs_once ? waiting : take_share(hub, run->party, &waiting));
    return !missing;
}
