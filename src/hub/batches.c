/* Batches: their records, and the SQL and the parameters that name them. */
#include "hub/internal.h"

#include <xxhash.h>

enum {
    LONGEST_LIST = 1000, /* Oracle's limit */
};

#define NO_BATCH "0"
#define NO_DATE "1900-01-01 00:00:00"

pst_hub_batches pst_hub_find_batches(pst_hub *hub, const char *condition, ...)
{
    va_list arguments;
    va_start(arguments, condition);
    const char *sql = pst_arena_format_list(hub->arena, condition, arguments);
    va_end(arguments);
    pst_text_rows rows = pst_book_rows(
        &hub->book, 3, "SELECT id, topic, published_on FROM penstock_hub_batches WHERE %s ORDER BY id", sql);
    pst_hub_batches batches = {0};
    PST_EACH (row, rows)
        *PST_APPEND(hub->arena, batches) = (pst_hub_batch){pst_whole_number((*row)[0]), (*row)[1], (*row)[2]};
    return batches;
}

const char *pst_in_list(const char *column, const pst_text_list *ids, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "(%s IN (%s", column, ids->count ? "" : NO_BATCH);
    for (size_t i = 0; i < ids->count; i++) {
        if (i > 0 && i % LONGEST_LIST == 0)
            pst_buffer_add_format(&sql, ") OR %s IN (", column);
        pst_buffer_add_format(&sql, "%s%s", i % LONGEST_LIST ? "," : "", ids->items[i]);
    }
    pst_buffer_add_text(&sql, "))");
    return pst_buffer_finish(&sql, arena);
}

static pst_text_list batch_ids(const pst_hub_batches *batches, const pst_topic *topic, pst_arena *arena)
{
    pst_text_list ids = {0};
    PST_EACH (batch, *batches) {
        if (!topic || pst_same_name(batch->topic, topic->name))
            *PST_APPEND(arena, ids) = pst_arena_format(arena, "%" PRId64, batch->id);
    }
    return ids;
}

const char *pst_date_literal(const pst_dialect *dialect, const char *date, pst_arena *arena)
{
    if (dialect->vendor == PST_VENDOR_ORACLE)
        return pst_arena_format(arena, "to_date('%s', 'YYYY-MM-DD HH24:MI:SS')", date);
    if (dialect->vendor == PST_VENDOR_SQL_SERVER)
        return pst_arena_format(arena, "CONVERT(datetime, '%s', 120)", date);
    return pst_arena_format(arena, "%s%s%s", dialect->date_literal[0], date, dialect->date_literal[1]);
}

/* With a dialect they are literals. There is always one, since SQL has no empty list. */
static pst_text_list dates_of(const pst_hub_batches *batches, const pst_topic *topic, const pst_dialect *dialect,
                              pst_arena *arena)
{
    pst_text_list dates = {0};
    PST_EACH (batch, *batches) {
        if (pst_same_name(batch->topic, topic->name))
            *PST_APPEND(arena, dates) = batch->date;
    }
    if (dates.count == 0)
        *PST_APPEND(arena, dates) = NO_DATE;
    for (size_t i = 0; dialect && i < dates.count; i++)
        dates.items[i] = pst_date_literal(dialect, dates.items[i], arena);
    return dates;
}

const char *pst_hub_batch_filter(const pst_hub *hub, const pst_hub_batches *batches, const pst_topic *topic)
{
    pst_text_list ids = batch_ids(batches, topic, hub->arena);
    const char *filter = pst_in_list(PST_BATCH_ID_COLUMN, &ids, hub->arena);
    if (!hub->plan.is_partitioned)
        return filter;
    pst_text_list dates = dates_of(batches, topic, hub->book.dialect, hub->arena);
    return pst_arena_format(hub->arena, "%s AND %s", filter, pst_in_list(PST_BATCH_DATE_COLUMN, &dates, hub->arena));
}

void pst_add_batch_parameters(const pst_dialect *dialect, const pst_topics *topics, const pst_hub_batches *batches,
                              pst_settings *parameters, pst_arena *arena)
{
    PST_EACH (each, *topics) {
        const pst_topic *topic = *each;
        pst_text_list ids = batch_ids(batches, topic, arena);
        pst_text_list literals = dates_of(batches, topic, dialect, arena);
        pst_text_list dates = dates_of(batches, topic, NULL, arena);
        const pst_setting values[] = {
            {"IDs", ids.count ? pst_join_texts(&ids, ",", arena) : NO_BATCH},
            {"DatesSQL", pst_join_texts(&literals, ",", arena)},
            {"Dates", pst_join_texts(&dates, ",", arena)},
        };
        for (size_t i = 0; i < PST_COUNT_OF(values); i++)
            pst_settings_put(parameters,
                             pst_arena_format(arena, "$$%s__PublicationInstance%s", topic->name, values[i].name),
                             values[i].value, arena);
    }
}

const char *pst_partition_name(const pst_topic_table *table, const char *date, pst_arena *arena)
{
    return pst_arena_format(arena, "penstock_%016" PRIx64 "_%.4s%.2s%.2s",
                            (uint64_t)XXH3_64bits(table->name, strlen(table->name)), date, date + strlen("YYYY-"),
                            date + strlen("YYYY-MM-"));
}

/* Attaching, unlike creating a partition in place, does not wait for those who read or write the table. */
static void make_partition(pst_hub *hub, const pst_topic_table *table, const char *date)
{
    pst_book *book = &hub->book;
    const char *name = pst_partition_name(table, date, hub->arena);
    if (pst_book_number(book, "SELECT COUNT(to_regclass('%s'))", name) > 0)
        return;
    pst_book_do(book, "CREATE TABLE %s (LIKE %s)", name, pst_book_name(book, table->name));
    pst_book_do(book, "ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM ('%.*s') TO (DATE '%.*s' + 1)",
                pst_book_name(book, table->name), name, PST_BATCH_DAY_LENGTH, date, PST_BATCH_DAY_LENGTH, date);
}

pst_hub_batch pst_hub_open_batch(pst_hub *hub, const pst_topic *topic, int64_t id)
{
    pst_book *book = &hub->book;
    pst_date_parts now = pst_date_to_parts(pst_clock_now(&hub->options.clock));
    const char *date = pst_arena_format(hub->arena, "%04d-%02d-%02d %02d:%02d:%02d", now.year, now.month, now.day,
                                        now.hour, now.minute, now.second);
    pst_book_do(book,
                "INSERT INTO penstock_hub_batches (id, topic, published_on, published_at, batch_state) VALUES (%" PRId64
                ", %s, '%s', %" PRId64 ", " PST_BATCH_OPEN ")",
                id, pst_book_text(book, topic->name), date, pst_book_now(book));
    for (size_t i = 0; hub->plan.is_partitioned && i < topic->tables.count; i++)
        make_partition(hub, &topic->tables.items[i], date);
    return (pst_hub_batch){id, topic->name, date};
}
