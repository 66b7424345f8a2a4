/* ranges.h - a query in the order of a numeric key, cut into ranges of it for the tasks of a cluster.
 *
 * The ranges' rows, one after another, are those of the whole query. Each range is counted beforehand, so that its rows
 * get the numbers that they have in the whole, and so that a table which changes meanwhile is noticed. Results live in
 * the arena.
 */
#pragma once

#include "connect/database/database.h"
#include "engine/source.h"

/* Three pieces of SQL. */
typedef struct {
    const char *select;
    const char *from; /* with a WHERE clause to which AND can add a condition */
    const char *key;
} pst_keyed_query;

typedef struct {
    const char *sql;
    const char *joining_sql; /* see snapshot.h */
    uint32_t input;          /* for pst_origin */
    uint64_t rows_before;
    uint64_t row_count;
} pst_table_part;

const char *pst_keyed_query_sql(const pst_keyed_query *query, pst_arena *arena);

typedef PST_LIST(pst_table_part) pst_table_parts;

/* Gives at most count parts, and none where a key is NULL, since vendors differ on where those rows go. The database
 * must stay open until the parts have been read. */
PST_MUST_USE pst_status pst_find_table_parts(pst_database *database, const pst_keyed_query *query, size_t count,
                                             pst_arena *arena, pst_table_parts *parts, pst_error *error);

pst_string pst_pack_table_part(const pst_table_part *part, pst_arena *arena);
pst_table_part pst_unpack_table_part(pst_string packed);
