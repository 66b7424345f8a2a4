#include "connect/database/texts.h"

#include "connect/database/tokens.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    ROWS_AT_ONCE = 256
};

const pst_type *pst_text_types(size_t count, pst_arena *arena)
{
    pst_type *types = PST_TAKE_ARRAY(arena, pst_type, count);
    for (size_t i = 0; i < count; i++)
        types[i] = (pst_type){.kind = PST_STRING, .precision = PST_UNLIMITED};
    return types;
}

static const char **copy_row(const pst_fetched *fetched, size_t row, size_t column_count, pst_arena *arena)
{
    const char **values = PST_TAKE_ARRAY(arena, const char *, column_count);
    for (size_t i = 0; i < column_count; i++) {
        pst_vector column = fetched->columns[i];
        values[i] = column.nulls[row]
                        ? ""
                        : pst_arena_text_of_length(arena, column.strings[row].bytes, column.strings[row].length);
    }
    return values;
}

pst_status pst_cursor_texts(pst_cursor *cursor, size_t column_count, pst_arena *arena, pst_text_rows *rows,
                            pst_error *error)
{
    *rows = (pst_text_rows){0};
    pst_arena scratch = {0};
    pst_fetched fetched = {0};
    pst_status status;
    do {
        pst_arena_reset(&scratch);
        status = pst_cursor_fetch(cursor, ROWS_AT_ONCE, &scratch, &fetched, error);
        if (status == PST_OK && fetched.errors.count > 0)
            status = pst_fail(error, PST_FAILED, "%s: %s", fetched.errors.items->port, fetched.errors.items->message);
        for (size_t row = 0; status == PST_OK && row < fetched.row_count; row++)
            *PST_APPEND(arena, *rows) = copy_row(&fetched, row, column_count, arena);
    } while (status == PST_OK && fetched.row_count > 0);
    pst_arena_free(&scratch);
    pst_cursor_close(cursor);
    return status;
}

pst_status pst_database_texts(pst_database *database, const char *sql, size_t column_count, pst_arena *arena,
                              pst_text_rows *rows, pst_error *error)
{
    pst_cursor *cursor = NULL;
    *rows = (pst_text_rows){0};
    PST_TRY(pst_database_query(database, sql, pst_text_types(column_count, arena), column_count, &cursor, error));
    return pst_cursor_texts(cursor, column_count, arena, rows, error);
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
    const pst_type *types = pst_text_types(column_count + markers.count, arena);
    pst_statement *statement;
    pst_cursor *cursor;
    PST_TRY(pst_database_prepare(database, sql, types, markers.count, &statement, error));
    PST_TRY(pst_statement_query(statement, markers.items, 0, types, column_count, &cursor, error));
    return pst_cursor_texts(cursor, column_count, arena, rows, error);
}

pst_status pst_database_count(pst_database *database, const char *sql, uint64_t *count, pst_error *error)
{
    pst_arena arena = {0};
    pst_text_rows rows;
    pst_status status = pst_database_texts(database, sql, 1, &arena, &rows, error);
    *count = rows.count > 0 ? strtoull(rows.items[0][0], NULL, 10) : 0;
    pst_arena_free(&arena);
    return status;
}

pst_status pst_database_first_row(pst_database *database, const char *sql, size_t column_count, pst_arena *arena,
                                  const char ***row, pst_error *error)
{
    pst_text_rows rows;
    PST_TRY(pst_database_texts(database, sql, column_count, arena, &rows, error));
    if (rows.count == 0)
        return pst_fail(error, PST_FAILED, "the database gave no row for a query of aggregates");
    *row = rows.items[0];
    return PST_OK;
}

pst_status pst_database_even_bounds(pst_database *database, const char *sql, size_t count, pst_arena *arena,
                                    pst_text_list *bounds, pst_error *error)
{
    const char **extremes = NULL;
    PST_TRY(pst_database_first_row(database, sql, 2, arena, &extremes, error));
    __int128 least = strtoll(extremes[0], NULL, 10);
    __int128 span = strtoll(extremes[1], NULL, 10) - least;
    for (size_t i = 1; i < count; i++)
        *PST_APPEND(arena, *bounds) = pst_arena_format(arena, "%" PRId64, (int64_t)(least + (span + 1) * i / count));
    return PST_OK;
}

pst_status pst_database_execute_all(pst_database *database, const pst_text_list *statements, pst_error *error)
{
    PST_EACH (statement, *statements)
        PST_TRY(pst_database_execute(database, *statement, NULL, error));
    return PST_OK;
}

static const char *enclose(const char *text, const char *quotes, bool doubles_backslashes, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_buffer_add_byte(&sql, quotes[0]);
    for (; *text; text++) {
        if (*text == quotes[1] || (doubles_backslashes && *text == '\\'))
            pst_buffer_add_byte(&sql, *text);
        pst_buffer_add_byte(&sql, *text);
    }
    pst_buffer_add_byte(&sql, quotes[1]);
    return pst_buffer_finish(&sql, arena);
}

const char *pst_sql_name(const pst_dialect *dialect, const char *name, pst_arena *arena)
{
    pst_buffer sql = {0};
    pst_dialect_add_name(dialect, name, &sql);
    bool is_plain = sql.length == strlen(name);
    pst_buffer_free(&sql);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        is_plain = is_plain && (isalnum(*at) || *at == '_') && (!dialect->fold || dialect->fold(*at) == *at);
    return is_plain ? name : enclose(name, dialect->quotes, false, arena);
}

const char *pst_sql_table_name(const pst_dialect *dialect, const char *schema, const char *name, pst_arena *arena)
{
    const char *own = pst_sql_name(dialect, name, arena);
    return *schema ? pst_arena_format(arena, "%s.%s", pst_sql_name(dialect, schema, arena), own) : own;
}

const char *pst_sql_names(const pst_dialect *dialect, const char *prefix, const pst_text_list *names, pst_arena *arena)
{
    pst_buffer sql = {0};
    PST_EACH (name, *names)
        pst_buffer_add_format(&sql, "%s%s%s", sql.length ? ", " : "", prefix, pst_sql_name(dialect, *name, arena));
    return pst_buffer_finish(&sql, arena);
}

/* Hive drops a doubled quote, and replaces ${name} even between quotes. */
static const char *hive_literal(const char *text, pst_arena *arena)
{
    pst_buffer sql = {0};
    for (; *text; text++) {
        if (strchr("'\\$;", *text))
            pst_buffer_add_format(&sql, "\\u%04X", *text);
        else
            pst_buffer_add_byte(&sql, *text);
    }
    return pst_arena_format(arena, "'%s'", pst_buffer_finish(&sql, arena));
}

const char *pst_sql_literal(const pst_dialect *dialect, const char *text, pst_arena *arena)
{
    if (dialect->vendor == PST_VENDOR_HIVE)
        return hive_literal(text, arena);
    /* With the E, a backslash means the same whatever standard_conforming_strings says. */
    if (dialect->vendor == PST_VENDOR_POSTGRESQL && strchr(text, '\\'))
        return pst_arena_format(arena, "E%s", enclose(text, "''", true, arena));
    return enclose(text, "''", dialect->vendor == PST_VENDOR_MYSQL, arena);
}

bool pst_sql_mentions(const char *sql, const char *name)
{
    for (pst_sql_token token = pst_sql_next(&sql); token.kind != PST_SQL_END; token = pst_sql_next(&sql)) {
        if (token.kind == PST_SQL_QUOTED && token.text.bytes[0] != '\'' && token.text.length > 1)
            token.text = (pst_string){token.text.bytes + 1, token.text.length - 2};
        if (pst_sql_is(token, "[") && strchr(sql, ']'))
            token.text = (pst_string){sql, strcspn(sql, "]")};
        if (pst_sql_is(token, name))
            return true;
    }
    return false;
}

const char *pst_join_texts(const pst_text_list *texts, const char *separator, pst_arena *arena)
{
    pst_buffer joined = {0};
    PST_EACH (text, *texts) {
        pst_buffer_add_text(&joined, text == texts->items ? "" : separator);
        pst_buffer_add_text(&joined, *text);
    }
    return pst_buffer_finish(&joined, arena);
}

pst_text_list pst_split_text(const char *text, char separator, pst_arena *arena)
{
    pst_text_list parts = {0};
    for (char *rest = *text ? pst_arena_text(arena, text) : NULL; rest;)
        *PST_APPEND(arena, parts) = strsep(&rest, (const char[]){separator, '\0'});
    return parts;
}
