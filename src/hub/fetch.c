/* Pages of rows for a subscriber that calls for them. Between calls nothing runs, so the deliveries stay Delayed, and
 * their attributes say how far they have come. */
#include "hub/internal.h"

#define ROWS_SENT "Rows sent"

typedef struct {
    pst_hub *hub;
    const pst_party *party;
    const pst_hub_fetching *call;
    pst_events deliveries;
    int64_t offset;
    int64_t passed; /* the rows of the tables so far, sent or not */
    int64_t taken;
} paging;

static void find_begun(paging *self)
{
    pst_book *book = &self->hub->book;
    self->deliveries =
        pst_events_find(book,
                        "party = %s AND " PST_IS_OWED
                        " AND id IN (SELECT event_id FROM penstock_hub_attributes WHERE label = '" ROWS_SENT "')",
                        pst_hub_key(self->hub, self->party));
    const char *sent =
        self->deliveries.count > 0 ? pst_event_attribute(book, self->deliveries.items[0].id, ROWS_SENT) : NULL;
    self->offset = sent ? pst_whole_number(sent) : 0;
}

static void choose(paging *self)
{
    pst_book *book = &self->hub->book;
    const pst_hub_fetching *call = self->call;
    find_begun(self);
    pst_event old = call->repeats ? pst_event_get(book, call->repeats) : (pst_event){0};
    if (call->repeats && self->deliveries.count > 0 && self->deliveries.items[0].batch != old.batch)
        pst_book_fail(book, PST_INVALID, "the rest of event %" PRId64 " must be fetched first",
                      self->deliveries.items[0].id);
    if (self->deliveries.count > 0)
        return;
    if (call->repeats && (!pst_event_is(&old, call->repeated_status) || !pst_same_name(old.name, self->party->name)))
        pst_book_fail(book, PST_INVALID, "event %" PRId64 " is not a %s event of %s", old.id, call->repeated_status,
                      self->party->name);
    self->deliveries = call->repeats
                           ? pst_hub_owe_run_again(self->hub, self->party, call->repeats)
                           : pst_events_find(book, "party = %s AND " PST_IS_OWED, pst_hub_key(self->hub, self->party));
    if (!call->is_aggregated && !call->repeats && self->deliveries.count > 1)
        self->deliveries.count = 1;
    PST_EACH (delivery, self->deliveries)
        pst_event_set_attribute(book, delivery->id, ROWS_SENT, "0");
}

/* Databases print a time with any number of decimals. Callers get three, and more only where there are more. */
static json_t *value_of(const pst_field *field, pst_string text, pst_arena *arena)
{
    const size_t whole = strlen("YYYY-MM-DD HH:MI:SS");
    const char *value = pst_arena_text_of_length(arena, text.bytes, text.length);
    pst_type type = {0};
    pst_type_from_name(field->datatype, 1, 0, true, &type);
    if (type.kind != PST_DATE || text.length < whole)
        return pst_json_text(value);
    if (pst_same_name(field->datatype, "date"))
        return json_stringn(value, strlen("YYYY-MM-DD"));
    char *padded = pst_arena_format(arena, "%s%s000", value, text.length == whole ? "." : "");
    for (size_t length = strlen(padded); length > whole + strlen(".SSS") && padded[length - 1] == '0'; length--)
        padded[length - 1] = '\0';
    return pst_json_text(padded);
}

static void add_rows(const pst_hub_end *end, const pst_fetched *fetched, pst_arena *arena, json_t *rows)
{
    pst_fields fields = pst_far_fields(end, arena);
    for (size_t row = 0; row < fetched->row_count; row++) {
        json_t *object = json_object();
        for (size_t i = 0; i < end->columns.count; i++) {
            pst_vector column = fetched->columns[i];
            json_object_set_new(object, end->columns.items[i].value,
                                column.nulls[row] ? json_null()
                                                  : value_of(&fields.items[i], column.strings[row], arena));
        }
        json_array_append_new(rows, object);
    }
}

static pst_status read_rows(pst_book *book, const pst_hub_end *end, const char *sql, json_t *rows, pst_error *error)
{
    const size_t rows_at_once = 1000;
    pst_cursor *cursor = NULL;
    PST_TRY(pst_database_query(book->database, sql, pst_text_types(end->columns.count, book->arena), end->columns.count,
                               &cursor, error));
    pst_fetched fetched = {0};
    pst_status status;
    do {
        status = pst_cursor_fetch(cursor, rows_at_once, book->arena, &fetched, error);
        if (status == PST_OK && fetched.errors.count > 0)
            status = pst_fail(error, PST_FAILED, "%s: %s", end->table->name, fetched.errors.items->message);
        if (status == PST_OK)
            add_rows(end, &fetched, book->arena, rows);
    } while (status == PST_OK && fetched.row_count > 0);
    pst_cursor_close(cursor);
    return status;
}

static json_t *read_table(paging *self, const pst_hub_end *end, const pst_hub_batches *batches)
{
    pst_hub *hub = self->hub;
    pst_book *book = &hub->book;
    int64_t count =
        pst_book_number(book, "SELECT COUNT(*) FROM %s WHERE %s AND (%s\n)", pst_book_name(book, end->table->name),
                        pst_hub_batch_filter(hub, batches, end->topic), *end->filter ? end->filter : "1 = 1");
    int64_t skipped = self->offset + self->taken - self->passed;
    int64_t room = self->call->most_rows - self->taken;
    self->passed += count;
    json_t *rows = json_array();
    if (book->status != PST_OK || skipped >= count || room == 0)
        return rows;
    pst_vendor vendor = book->dialect->vendor;
    const char *range =
        vendor == PST_VENDOR_SQLITE || vendor == PST_VENDOR_MYSQL
            ? pst_arena_format(hub->arena, "LIMIT %" PRId64 " OFFSET %" PRId64, room, skipped)
            : pst_arena_format(hub->arena, "OFFSET %" PRId64 " ROWS FETCH NEXT %" PRId64 " ROWS ONLY", skipped, room);
    book->status =
        read_rows(book, end, pst_arena_format(hub->arena, "%s %s", pst_hub_query(hub, end, batches, true, true), range),
                  rows, &book->error);
    self->taken += (int64_t)json_array_size(rows);
    return rows;
}

static json_t *read_page(paging *self)
{
    pst_hub *hub = self->hub;
    pst_text_list ids = {0};
    json_t *events = json_array();
    PST_EACH (delivery, self->deliveries) {
        *PST_APPEND(hub->arena, ids) = pst_arena_format(hub->arena, "%" PRId64, delivery->batch);
        json_array_append_new(events, json_integer(delivery->id));
    }
    pst_hub_batches batches = pst_hub_find_batches(hub, "%s", pst_in_list("id", &ids, hub->arena));
    json_t *tables = json_object();
    PST_EACH (end, self->party->ends)
        json_object_set_new(tables, end->place, read_table(self, end, &batches));
    /* Retention may have taken a batch between two pages, or during this one. */
    PST_EACH (delivery, self->deliveries)
        pst_hub_confirm(hub, delivery);
    return json_pack("{s:s, s:O?, s:o, s:I, s:I, s:b, s:o}", "responseCode", "SUCCESS", "eventId",
                     json_array_get(events, 0), "eventIds", events, "offset", (json_int_t)self->offset, "totalRows",
                     (json_int_t)self->passed, "isLast", self->offset + self->taken >= self->passed, "data", tables);
}

static void record_page(paging *self)
{
    pst_book *book = &self->hub->book;
    int64_t sent = self->offset + self->taken;
    PST_EACH (delivery, self->deliveries) {
        pst_hub_confirm(self->hub, delivery);
        pst_event_set_attribute(book, delivery->id, ROWS_SENT, pst_arena_format(book->arena, "%" PRId64, sent));
        delivery->rows_read = delivery->rows_written = delivery == self->deliveries.items ? sent : 0;
        if (sent >= self->passed)
            pst_event_move(book, delivery, PST_COMPLETE, "");
    }
}

static pst_status send_page(paging *self, pst_error *error)
{
    pst_book *book = &self->hub->book;
    pst_book_begin(book);
    choose(self);
    if (self->call->offset > self->offset)
        pst_book_fail(book, PST_INVALID, "offset is %" PRId64 ", but only %" PRId64 " rows have been sent",
                      self->call->offset, self->offset);
    PST_TRY(pst_book_end(book, error));
    self->offset = self->call->offset >= 0 ? self->call->offset : self->offset;
    json_t *page = read_page(self);
    pst_status status = pst_book_end(book, error);
    bool is_sent = status == PST_OK && self->call->send(self->call->self, page);
    json_decref(page);
    if (!is_sent)
        return status;
    pst_book_begin(book);
    record_page(self);
    return pst_book_end(book, error);
}

pst_status pst_hub_fetch(pst_hub *hub, const pst_party *subscription, const pst_hub_fetching *fetching,
                         pst_error *error)
{
    if (!pst_party_uses_rest(subscription))
        return pst_fail(error, PST_INVALID, "%s has a target, files or a workflow, so its rows cannot be fetched",
                        subscription->name);
    pst_hub_lock lock;
    pst_status status = pst_hub_claim(hub, subscription, false, &lock, error);
    if (status == PST_OK)
        status = send_page(&(paging){.hub = hub, .party = subscription, .call = fetching}, error);
    pst_hub_lock_release(&lock);
    return status;
}
