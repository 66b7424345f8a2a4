#include "hub/book/events.h"

#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
    const char *column;
    size_t offset;
    bool is_text;
} event_column;

#define TEXT(column, field)                                                                                            \
    {                                                                                                                  \
        (column), offsetof(pst_event, field), true                                                                     \
    }
#define NUMBER(column, field)                                                                                          \
    {                                                                                                                  \
        (column), offsetof(pst_event, field), false                                                                    \
    }

static const event_column columns[] = {
    NUMBER("id", id),
    TEXT("event_type", type),
    TEXT("party", party),
    TEXT("party_name", name),
    TEXT("topic", topic),
    NUMBER("parent_id", parent),
    NUMBER("batch_id", batch),
    NUMBER("origin_id", origin),
    NUMBER("attempt", attempt),
    TEXT("event_status", status),
    TEXT("remark", message),
    NUMBER("run_id", run),
    NUMBER("retry_at", retry_at),
    NUMBER("started_at", started),
    NUMBER("ended_at", ended),
    NUMBER("rows_read", rows_read),
    NUMBER("rows_written", rows_written),
    NUMBER("rows_failed", rows_failed),
};

enum {
    FIRST_CHANGING_COLUMN = 9
};

const char *pst_party_key(bool is_publication, const char *name, pst_arena *arena)
{
    char *key = pst_arena_format(arena, "%s %s", is_publication ? "publication" : "subscription", name);
    for (char *next = key; *next; next++)
        *next = (char)tolower((unsigned char)*next);
    return key;
}

bool pst_event_is(const pst_event *event, const char *status)
{
    return strcmp(event->status, status) == 0;
}

bool pst_event_is_final(const pst_event *event)
{
    static const char *const statuses[] = {PST_COMPLETE, PST_IN_ERROR, PST_DISCARDED, PST_REPROCESSED};
    return pst_is_one_of(event->status, statuses, PST_COUNT_OF(statuses));
}

static const char *value_sql(pst_book *book, const pst_event *event, const event_column *column)
{
    const void *field = (const char *)event + column->offset;
    return column->is_text ? pst_book_text(book, *(const char *const *)field)
                           : pst_arena_format(book->arena, "%" PRId64, *(const int64_t *)field);
}

static const char *column_list(pst_book *book)
{
    pst_text_list names = {0};
    for (size_t i = 0; i < PST_COUNT_OF(columns); i++)
        *PST_APPEND(book->arena, names) = columns[i].column;
    return pst_join_texts(&names, ", ", book->arena);
}

static void add_history(pst_book *book, const pst_event *event)
{
    pst_book_do(book,
                "INSERT INTO penstock_hub_history (event_id, step, changed_at, event_status, remark) "
                "SELECT %" PRId64 ", COUNT(*), %" PRId64 ", %s, %s FROM penstock_hub_history WHERE event_id = %" PRId64,
                event->id, pst_book_now(book), pst_book_text(book, event->status), pst_book_text(book, event->message),
                event->id);
}

pst_event pst_event_add(pst_book *book, pst_event event)
{
    pst_book_do(book, "UPDATE penstock_hub SET last_id = last_id + 1");
    event.id = pst_book_number(book, "SELECT last_id FROM penstock_hub");
    event.origin = event.origin ? event.origin : event.id;
    event.topic = event.topic ? event.topic : "";
    event.message = event.message ? event.message : "";
    event.started = pst_book_now(book);
    event.ended = pst_event_is_final(&event) ? event.started : 0;
    pst_text_list values = {0};
    for (size_t i = 0; i < PST_COUNT_OF(columns); i++)
        *PST_APPEND(book->arena, values) = value_sql(book, &event, &columns[i]);
    pst_book_do(book, "INSERT INTO penstock_hub_events (%s) VALUES (%s)", column_list(book),
                pst_join_texts(&values, ", ", book->arena));
    add_history(book, &event);
    return event;
}

void pst_event_move(pst_book *book, pst_event *event, const char *status, const char *message)
{
    event->status = status;
    event->message = pst_arena_text(book->arena, message);
    event->ended = pst_event_is_final(event) ? pst_book_now(book) : 0;
    pst_text_list changes = {0};
    for (size_t i = FIRST_CHANGING_COLUMN; i < PST_COUNT_OF(columns); i++)
        *PST_APPEND(book->arena, changes) =
            pst_arena_format(book->arena, "%s = %s", columns[i].column, value_sql(book, event, &columns[i]));
    pst_book_do(book, "UPDATE penstock_hub_events SET %s WHERE id = %" PRId64,
                pst_join_texts(&changes, ", ", book->arena), event->id);
    add_history(book, event);
}

pst_events pst_events_find(pst_book *book, const char *condition, ...)
{
    va_list arguments;
    va_start(arguments, condition);
    const char *sql = pst_arena_format_list(book->arena, condition, arguments);
    va_end(arguments);
    pst_text_rows rows =
        pst_book_rows(book, PST_COUNT_OF(columns), "SELECT %s FROM penstock_hub_events WHERE %s ORDER BY origin_id, id",
                      column_list(book), sql);
    pst_events events = {0};
    PST_EACH (row, rows) {
        char *event = (char *)PST_APPEND(book->arena, events);
        for (size_t i = 0; i < PST_COUNT_OF(columns); i++) {
            void *field = event + columns[i].offset;
            if (columns[i].is_text)
                *(const char **)field = (*row)[i];
            else
                *(int64_t *)field = pst_whole_number((*row)[i]);
        }
    }
    return events;
}

pst_event pst_event_get(pst_book *book, int64_t id)
{
    pst_events found = pst_events_find(book, "id = %" PRId64, id);
    if (found.count > 0)
        return found.items[0];
    pst_book_fail(book, PST_INVALID, "there is no event %" PRId64, id);
    return (pst_event){.type = "", .party = "", .name = "", .topic = "", .status = "", .message = ""};
}

pst_text_rows pst_event_history(pst_book *book, int64_t id)
{
    return pst_book_rows(book, 3,
                         "SELECT changed_at, event_status, remark FROM penstock_hub_history WHERE event_id = %" PRId64
                         " ORDER BY step",
                         id);
}

void pst_event_set_attribute(pst_book *book, int64_t id, const char *name, const char *value)
{
    pst_book_do(book, "DELETE FROM penstock_hub_attributes WHERE event_id = %" PRId64 " AND label = %s", id,
                pst_book_text(book, name));
    pst_book_do(book, "INSERT INTO penstock_hub_attributes (event_id, label, content) VALUES (%" PRId64 ", %s, %s)", id,
                pst_book_text(book, name), pst_book_text(book, value));
}

pst_text_rows pst_event_attributes(pst_book *book, int64_t id)
{
    return pst_book_rows(
        book, 2, "SELECT label, content FROM penstock_hub_attributes WHERE event_id = %" PRId64 " ORDER BY label", id);
}

const char *pst_event_attribute(pst_book *book, int64_t id, const char *name)
{
    pst_text_rows rows = pst_event_attributes(book, id);
    PST_EACH (row, rows) {
        if (pst_same_name((*row)[0], name))
            return (*row)[1];
    }
    return NULL;
}

const char *pst_consumption_status(pst_book *book, int64_t id)
{
    static const char *const ranked[] = {PST_PROCESSING, PST_IN_ERROR, PST_DELAYED};
    pst_events deliveries = pst_events_find(book, "batch_id = %" PRId64 " AND event_type = 'Subscription'", id);
    for (size_t i = 0; i < PST_COUNT_OF(ranked); i++) {
        PST_EACH (delivery, deliveries) {
            if (pst_event_is(delivery, ranked[i]))
                return ranked[i];
        }
    }
    return "Final";
}

static int compare_ids(const void *left, const void *right)
{
    return ((const pst_event *)left)->id < ((const pst_event *)right)->id ? -1 : 1;
}

pst_events pst_events_latest(pst_book *book, const char *name, int64_t count)
{
    pst_book_connect(book);
    pst_events events;
    if (name)
        events = pst_events_find(book, "LOWER(%s) IN (LOWER(party_name), LOWER(topic))", pst_book_text(book, name));
    else
        events =
            pst_events_find(book, "id > %" PRId64, pst_book_number(book, "SELECT last_id FROM penstock_hub") - count);
    if (events.count > 1)
        qsort(events.items, events.count, sizeof(pst_event), compare_ids);
    size_t passed = events.count > (size_t)count ? events.count - (size_t)count : 0;
    return passed ? (pst_events){events.items + passed, (size_t)count, (size_t)count} : events;
}

const char *pst_event_time(int64_t milliseconds, pst_arena *arena)
{
    struct tm parts;
    char text[sizeof "YYYYYY-MM-DD HH:MM:SS"] = "";
    if (milliseconds && localtime_r(&(time_t){milliseconds / 1000}, &parts))
        strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &parts);
    return pst_arena_text(arena, text);
}
