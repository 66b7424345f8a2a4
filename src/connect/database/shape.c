#include "connect/database/shape.h"

#include "connect/database/driver.h"

#include <stdlib.h>

enum {
    ROWS_AT_ONCE = 64,
};

static pst_status take_rows(pst_cursor *cursor, size_t column_count, pst_arena *arena, pst_text_rows *rows,
                            pst_error *error)
{
    pst_fetched fetched;
    do {
        PST_TRY(pst_cursor_fetch(cursor, ROWS_AT_ONCE, arena, &fetched, error));
        for (size_t row = 0; row < fetched.row_count; row++) {
            const char **texts = PST_NEW_ARRAY(arena, const char *, column_count);
            for (size_t i = 0; i < column_count; i++) {
                pst_value value = pst_vector_get(fetched.columns[i], PST_STRING, row);
                texts[i] = value.is_null ? "" : pst_arena_text_of_length(arena, value.string.bytes, value.string.length);
            }
            *PST_APPEND(arena, *rows) = texts;
        }
    } while (fetched.row_count > 0);
    return PST_OK;
}

pst_status pst_database_ask(pst_database *database, const char *sql, const char *const *values, size_t column_count,
                            pst_arena *arena, pst_text_rows *rows, pst_error *error)
{
    *rows = (pst_text_rows){0};
    PST_LIST(pst_vector) markers = {0};
    for (; *values; values++) {
        pst_vector marker = pst_vector_new(arena, PST_STRING, 1);
        pst_vector_set(marker, PST_STRING, 0, (pst_value){.string = pst_string_of(*values)});
        *PST_APPEND(arena, markers) = marker;
    }
    pst_type *types = PST_NEW_ARRAY(arena, pst_type, column_count + markers.count);
    for (size_t i = 0; i < column_count + markers.count; i++)
        types[i] = (pst_type){PST_STRING, PST_UNLIMITED, 0};
    pst_statement *statement;
    pst_cursor *cursor;
    PST_TRY(pst_database_prepare(database, sql, types, markers.count, &statement, error));
    PST_TRY(pst_statement_query(statement, markers.items, 0, types, column_count, &cursor, error));
    pst_status status = take_rows(cursor, column_count, arena, rows, error);
    pst_cursor_close(cursor);
    return status;
}

void pst_shape_add_indexed(pst_shape *shape, pst_shape_index index, const char *column, pst_arena *arena)
{
    if (shape->indexes.count == 0 || strcmp(shape->indexes.items[shape->indexes.count - 1].name, index.name) != 0)
        *PST_APPEND(arena, shape->indexes) = index;
    *PST_APPEND(arena, shape->indexes.items[shape->indexes.count - 1].columns) = column;
}

static pst_type postgresql_type(const char *declared)
{
    static const struct {
        const char *start;
        pst_kind kind;
    } kinds[] = {
        {"smallint", PST_BIGINT}, {"integer", PST_BIGINT},  {"bigint", PST_BIGINT}, {"boolean", PST_BIGINT},
        {"numeric", PST_DECIMAL}, {"double", PST_DOUBLE},   {"real", PST_DOUBLE},   {"timestamp", PST_DATE},
        {"date", PST_DATE},       {"character", PST_STRING}, {"bytea", PST_BINARY},
    };
    for (size_t i = 0; i < PST_COUNT_OF(kinds) && !strchr(declared, '['); i++) {
        size_t length = strlen(kinds[i].start);
        if (strncmp(declared, kinds[i].start, length) != 0 || !strchr(" (", declared[length]))
            continue;
        const char *size = strchr(declared, '(');
        const char *scale = strchr(declared, ',');
        return (pst_type){kinds[i].kind, size ? (int)strtol(size + 1, NULL, 10) : 0,
                          scale ? (int)strtol(scale + 1, NULL, 10) : 0};
    }
    return (pst_type){.kind = PST_STRING};
}

static pst_status postgresql_shape(pst_database *database, const char *sql_name, pst_arena *arena, pst_shape *shape,
                                   pst_error *error)
{
    static const char columns[] =
        "SELECT CAST(attname AS text), format_type(atttypid, atttypmod), CAST(attnotnull AS text),"
        " CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, adrelid) END, CAST(attidentity AS text)"
        " FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
        " WHERE attrelid = to_regclass(CAST(? AS text)) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
    static const char indexes[] =
        "SELECT CAST(indexrelid AS text), CAST(indisprimary AS text), CAST(indisunique AS text), CAST(attname AS text)"
        " FROM pg_index, unnest(CAST(indkey AS int2[])) WITH ORDINALITY AS k(number, place), pg_attribute"
        " WHERE indrelid = to_regclass(CAST(? AS text)) AND indexprs IS NULL AND indpred IS NULL AND indisvalid"
        " AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number ORDER BY indexrelid, place";
    const char *values[] = {sql_name, NULL};
    pst_text_rows rows;
    PST_TRY(pst_database_ask(database, columns, values, 5, arena, &rows, error));
    PST_EACH (row, rows) {
        const char *declared = (*row)[1];
        *PST_APPEND(arena, shape->columns) = (pst_shape_column){
            .name = (*row)[0],
            .type = postgresql_type(declared),
            .declared = declared,
            .is_required = *(*row)[2] == 't',
            .default_sql = (*row)[3],
            .is_identity = *(*row)[4] || strstr((*row)[3], "nextval("),
            .is_padded = strncmp(declared, "character(", strlen("character(")) == 0,
            .holds_days = strcmp(declared, "date") == 0,
        };
    }
    PST_TRY(pst_database_ask(database, indexes, values, 4, arena, &rows, error));
    PST_EACH (row, rows) {
        pst_shape_index index = {.name = (*row)[0], .is_primary = *(*row)[1] == 't', .is_unique = *(*row)[2] == 't'};
        pst_shape_add_indexed(shape, index, (*row)[3], arena);
    }
    return PST_OK;
}

pst_status pst_database_shape(pst_database *database, const char *sql_name, const char *owner, const char *name,
                              pst_arena *arena, pst_shape *shape, pst_error *error)
{
    *shape = (pst_shape){0};
    if (database->dialect->vendor == PST_VENDOR_POSTGRESQL)
        return postgresql_shape(database, sql_name, arena, shape, error);
    return pst_database_explain(database, pst_odbc_shape(database, sql_name, owner, name, arena, shape, error), NULL,
                                error);
}
