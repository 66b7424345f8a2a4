/* An automatic delivery. A database gets the rows and a receipt for each batch in one transaction, so it knows what it
 * has even when the hub does not. The receipt's key also keeps out a second copy while the first is still committing.
 */
#include "hub/book/tables.h"
#include "hub/internal.h"

#define RECEIPTS "penstock_hub_receipts"
#define MADE_BY_HUB 0 /* in place of an event, with a table in place of the subscription */
#define SCALES 100

static pst_status open_target(pst_hub *hub, const pst_party *party, pst_book *target, pst_error *error)
{
    *target = (pst_book){.clock = &hub->options.clock, .arena = hub->arena};
    PST_TRY(pst_hub_connection(hub, party->database, PST_FAR_CONNECTION(party), &target->connection, error));
    target->connection.may_create = true;
    return PST_OK;
}

/* Two subscribers may share a database and start together, so a failure counts only if the table is still missing. */
static void create_unless_there(pst_book *target, const char *name, const pst_fields *fields, bool with_key)
{
    pst_book_create_table(target, name, fields, with_key, "");
    pst_error refusal;
    if (pst_book_end(target, &refusal) != PST_OK && !pst_book_has(target, pst_book_name(target, name), "1"))
        pst_book_fail(target, PST_FAILED, "%s", refusal.message);
}

static const char *receipt_sql(const pst_hub *hub, pst_book *target, const char *holder, int64_t event, int64_t batch)
{
    return pst_arena_format(hub->arena,
                            "INSERT INTO " RECEIPTS
                            " (hub_id, holder, event_id, batch_id, format_version) VALUES ('%s', %s, %" PRId64
                            ", %" PRId64 ", %d)",
                            hub->id, pst_book_text(target, holder), event, batch, PST_BOOK_VERSION);
}

/* Each column that the hub made has a receipt, with its size in place of a batch. */
static void follow_column(const pst_hub *hub, const pst_hub_end *end, const pst_field *field, const pst_text_rows *made,
                          pst_book *target)
{
    const char *holder = pst_arena_format(hub->arena, "%s.%s", end->place, field->name);
    int64_t size = (int64_t)(field->precision - field->scale) * SCALES + field->scale;
    PST_EACH (receipt, *made) {
        if (strcmp((*receipt)[0], holder) != 0)
            continue;
        int64_t old = pst_whole_number((*receipt)[1]);
        if (size <= old || field->scale < old % SCALES)
            return;
        pst_book_widen_column(target, end->place, field);
        pst_book_do(target, "UPDATE " RECEIPTS " SET batch_id = %" PRId64 " WHERE hub_id = '%s' AND holder = %s", size,
                    hub->id, pst_book_text(target, holder));
        return;
    }
    pst_book_try(target, "%s", receipt_sql(hub, target, holder, MADE_BY_HUB, size));
}

/* A table that the hub made grows with its topic. One of the user's is left as it is. */
static void prepare_table(const pst_hub *hub, const pst_party *party, const pst_hub_end *end, pst_book *target)
{
    pst_fields fields = pst_far_fields(end, hub->arena);
    pst_text_rows made =
        pst_book_rows(target, 2, "SELECT holder, batch_id FROM " RECEIPTS " WHERE hub_id = '%s' AND event_id = %d",
                      hub->id, MADE_BY_HUB);
    bool is_own = false;
    PST_EACH (receipt, made)
        is_own |= strcmp((*receipt)[0], end->place) == 0;
    if (!pst_book_has(target, pst_book_name(target, end->place), "1")) {
        pst_book_try(target, "%s", receipt_sql(hub, target, end->place, MADE_BY_HUB, 0));
        create_unless_there(target, end->place, &fields, party->mode == PST_UPSERT_ROWS);
    } else if (is_own) {
        pst_book_extend_table(target, end->place, &fields);
    } else {
        return;
    }
    PST_EACH (field, fields)
        follow_column(hub, end, field, &made, target);
}

/* Children come after their parents in a topic, so they are emptied first. */
static pst_text_list opening_statements(const pst_hub *hub, const pst_hub_run *run, pst_book *target)
{
    pst_text_list statements = {0};
    if (run->deliveries.count == 0)
        *PST_APPEND(hub->arena, statements) =
            receipt_sql(hub, target, run->root.party, run->root.origin, run->root.batch);
    PST_EACH (delivery, run->deliveries)
        *PST_APPEND(hub->arena, statements) =
            receipt_sql(hub, target, delivery->party, delivery->origin, delivery->batch);
    for (size_t i = run->party->ends.count; run->party->mode == PST_OVERWRITE_ROWS && i-- > 0;) {
        const pst_hub_end *end = &run->party->ends.items[i];
        if (pst_hub_delivers(run->party, end, &run->batches))
            *PST_APPEND(hub->arena, statements) =
                pst_arena_format(hub->arena, "DELETE FROM %s", pst_book_name(target, end->place));
    }
    return statements;
}

static pst_status run_job(pst_hub *hub, pst_hub_run *run, const pst_connection *target, pst_error *error)
{
    pst_hub_job job = {.parameters = pst_hub_parameters(hub, run->party, run->request, run->root.id)};
    pst_book_connect(&hub->book);
    pst_hub_build_subscription(hub, run->party, &run->batches, &job);
    pst_add_batch_parameters(hub->book.dialect, &run->party->topics, &run->batches, &job.parameters, hub->arena);
    if (target)
        *PST_APPEND(hub->arena, job.connections) = *target;
    pst_status status = pst_book_end(&hub->book, error);
    if (status == PST_OK && job.entry.mapping->instances.count > 0)
        status = pst_hub_run_job(hub, &job, &run->counts, error);
    pst_arena_free(&job.repository.arena);
    return status;
}

static pst_status deliver_to(pst_hub *hub, pst_hub_run *run, pst_book *target, pst_error *error)
{
    if (!pst_book_has(target, RECEIPTS, "1")) {
        pst_fields fields = pst_fields_of("hub_id string(32) key, event_id bigint key, holder string(200) key, "
                                          "batch_id bigint, format_version bigint",
                                          hub->arena);
        create_unless_there(target, RECEIPTS, &fields, true);
    }
    PST_EACH (end, run->party->ends)
        prepare_table(hub, run->party, end, target);
    pst_text_list statements = opening_statements(hub, run, target);
    PST_TRY(pst_book_end(target, error));
    pst_book_close(target);
    pst_connection loading = target->connection;
    loading.transaction_sql = pst_arena_format(hub->arena, "%s;\n%s", loading.transaction_sql,
                                               pst_join_texts(&statements, ";\n", hub->arena));
    PST_TRY(run_job(hub, run, &loading, error));
    if (run->counts.rows_written > 0)
        return PST_OK;
    /* Without a row the load began no transaction. */
    pst_book_connect(target);
    if (target->status == PST_OK)
        target->status = pst_database_begin(target->database, &target->error);
    PST_EACH (statement, statements)
        pst_book_do(target, "%s", *statement);
    return pst_book_end(target, error);
}

pst_status pst_hub_deliver_automatically(pst_hub *hub, pst_hub_run *run, pst_error *error)
{
    if (run->party->has_files)
        return run_job(hub, run, NULL, error);
    pst_book target;
    PST_TRY(open_target(hub, run->party, &target, error));
    pst_status status = deliver_to(hub, run, &target, error);
    pst_book_close(&target);
    return status;
}

static void complete_received(pst_hub *hub, const pst_events *failed, const pst_text_rows *receipts)
{
    const char *comment = "the target turned out to have it";
    PST_EACH (receipt, *receipts) {
        PST_EACH (known, *failed) {
            pst_event event =
                known->origin == pst_whole_number((*receipt)[0]) ? pst_event_get(&hub->book, known->id) : *known;
            if (known->origin != pst_whole_number((*receipt)[0]) ||
                !(pst_event_is(&event, PST_IN_ERROR) || pst_event_is(&event, PST_DELAYED)))
                continue;
            pst_event_move(&hub->book, &event, PST_COMPLETE, comment);
            pst_event root = event.run ? pst_event_get(&hub->book, event.run) : event;
            if (pst_event_is(&root, PST_IN_ERROR))
                pst_event_move(&hub->book, &root, PST_COMPLETE, comment);
        }
    }
}

pst_status pst_hub_read_receipts(pst_hub *hub, const pst_party *party, pst_error *error)
{
    pst_events tried =
        pst_events_find(&hub->book, "party = %s AND " PST_IS_OWED " AND (event_status = 'Error' OR attempt > 0)",
                        pst_hub_key(hub, party));
    PST_TRY(pst_book_end(&hub->book, error));
    if (!party->database || tried.count == 0)
        return PST_OK;
    pst_text_list origins = {0};
    PST_EACH (event, tried)
        *PST_APPEND(hub->arena, origins) = pst_arena_format(hub->arena, "%" PRId64, event->origin);
    pst_book target;
    PST_TRY(open_target(hub, party, &target, error));
    pst_text_rows receipts = {0};
    if (pst_book_has(&target, RECEIPTS, "1"))
        receipts = pst_book_rows(
            &target, 1, "SELECT event_id FROM " RECEIPTS " WHERE hub_id = '%s' AND holder = %s AND %s", hub->id,
            pst_book_text(&target, tried.items[0].party), pst_in_list("event_id", &origins, hub->arena));
    /* If the target cannot be reached, the delivery that follows says so in its event. */
    pst_book_close(&target);
    if (receipts.count > 0)
        pst_book_begin(&hub->book);
    complete_received(hub, &tried, &receipts);
    return pst_book_end(&hub->book, error);
}
