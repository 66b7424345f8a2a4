#include "connect/database/reader/ranges.h"

#include "base/packing.h"
#include "connect/database/snapshot.h"
#include "connect/database/texts.h"

#include <stdlib.h>

enum {
    MOST_PARTS = 64 /* each is a connection, of which servers allow few */
};

static const char *range_sql(const pst_keyed_query *query, const char *conditions, pst_arena *arena)
{
    return pst_arena_format(arena, "%s%s%s ORDER BY %s", query->select, query->from, conditions, query->key);
}

const char *pst_keyed_query_sql(const pst_keyed_query *query, pst_arena *arena)
{
    return range_sql(query, "", arena);
}

/* The rows before each bound, then those with a key, then all. */
static pst_status count_rows(pst_database *database, const pst_keyed_query *query, const pst_text_list *bounds,
                             pst_arena *arena, uint64_t *counts, pst_error *error)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT ");
    PST_EACH (bound, *bounds)
        pst_buffer_add_format(&sql, "COUNT(CASE WHEN %s < %s THEN 1 END), ", query->key, *bound);
    pst_buffer_add_format(&sql, "COUNT(%s), COUNT(*)%s", query->key, query->from);
    const char **row = NULL;
    PST_TRY(pst_database_first_row(database, pst_buffer_finish(&sql, arena), bounds->count + 2, arena, &row, error));
    for (size_t i = 0; i < bounds->count + 2; i++)
        counts[i] = strtoull(row[i], NULL, 10);
    return PST_OK;
}

static const char *range_conditions(const char *key, const pst_text_list *bounds, size_t range, pst_arena *arena)
{
    pst_buffer sql = {0};
    if (range > 0)
        pst_buffer_add_format(&sql, " AND %s >= %s", key, bounds->items[range - 1]);
    if (range < bounds->count)
        pst_buffer_add_format(&sql, " AND %s < %s", key, bounds->items[range]);
    return pst_buffer_finish(&sql, arena);
}

pst_status pst_find_table_parts(pst_database *database, const pst_keyed_query *query, size_t count, pst_arena *arena,
                                pst_table_parts *parts, pst_error *error)
{
    const char *joining_sql = "";
    pst_text_list bounds = {0};
    PST_TRY(pst_share_snapshot(database, arena, &joining_sql, error));
    /* The first and the last range are open, so the bounds decide only how evenly the rows are dealt. */
    const char *extremes = pst_arena_format(arena, "SELECT MIN(%s), MAX(%s)%s", query->key, query->key, query->from);
    PST_TRY(
        pst_database_even_bounds(database, extremes, count < MOST_PARTS ? count : MOST_PARTS, arena, &bounds, error));
    uint64_t *counts = PST_TAKE_ARRAY(arena, uint64_t, bounds.count + 2);
    PST_TRY(count_rows(database, query, &bounds, arena, counts, error));
    bool has_null_keys = counts[bounds.count] != counts[bounds.count + 1];
    for (size_t i = 0; !has_null_keys && i <= bounds.count; i++) {
        const char *sql = range_sql(query, range_conditions(query->key, &bounds, i, arena), arena);
        uint64_t before = i > 0 ? counts[i - 1] : 0;
        *PST_APPEND(arena, *parts) =
            (pst_table_part){sql, joining_sql, .rows_before = before, .row_count = counts[i] - before};
    }
    return PST_OK;
}

pst_string pst_pack_table_part(const pst_table_part *part, pst_arena *arena)
{
    pst_buffer packed = {0};
    pst_put_text(&packed, part->sql);
    pst_put_text(&packed, part->joining_sql);
    pst_put_number(&packed, part->input);
    pst_put_number(&packed, part->rows_before);
    pst_put_number(&packed, part->row_count);
    size_t length = packed.length;
    return (pst_string){pst_buffer_finish(&packed, arena), length};
}

pst_table_part pst_unpack_table_part(pst_string packed)
{
    pst_table_part part = {.sql = pst_take_text(&packed)};
    part.joining_sql = pst_take_text(&packed);
    part.input = (uint32_t)pst_take_number(&packed);
    part.rows_before = pst_take_number(&packed);
    part.row_count = pst_take_number(&packed);
    return part;
}
