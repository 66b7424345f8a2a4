/* Statements and their results, which come in pages and by column. */
#include "connect/database/hive/internal.h"

#include "connect/database/tokens.h"

#include <unistd.h>

enum {
    PAGE_ROWS = 10000,
    FETCH_NEXT = 0,
    LONGEST_PAUSE_MICROSECONDS = 500000,
    FIRST_PAUSE_MICROSECONDS = 2000,
};

enum {
    STATE_INITIALIZED = 0,
    STATE_RUNNING = 1,
    STATE_FINISHED = 2,
    STATE_PENDING = 7,
};

/* The numbers of fields in TCLIService.thrift. */
enum {
    REQUEST_HANDLE = 1,
    EXECUTE_STATEMENT = 2,
    EXECUTE_ASYNCHRONOUSLY = 4,
    EXECUTED_OPERATION = 2,
    OPERATION_STATE = 2,
    METADATA_SCHEMA = 2,
    SCHEMA_COLUMNS = 1,
    COLUMN_NAME = 1,
    FETCH_ORIENTATION = 2,
    FETCH_MOST_ROWS = 3,
    FETCHED_RESULTS = 3,
    RESULTS_ROWS = 2,
    RESULTS_COLUMNS = 3,
    RESULTS_PACKED_COLUMNS = 4,
    LAST_COLUMN_KIND = 8,
    COLUMN_VALUES = 1,
    COLUMN_NULLS = 2,
};

static pst_status ask_about(pst_hive *hive, const char *method, pst_thrift operation, pst_thrift *response,
                            pst_error *error)
{
    pst_thrift_add_value(pst_hive_begin_call(hive, method), REQUEST_HANDLE, operation);
    return pst_hive_call(hive, &hive->reply, response, error);
}

/* Asking again and again lets a query take hours while a silent server is still noticed. */
static pst_status await_end(pst_hive *hive, pst_thrift operation, pst_error *error)
{
    for (unsigned pause = FIRST_PAUSE_MICROSECONDS;; pause += pause < LONGEST_PAUSE_MICROSECONDS ? pause : 0) {
        pst_thrift response;
        PST_TRY(ask_about(hive, "GetOperationStatus", operation, &response, error));
        pst_thrift field = pst_thrift_field(response, OPERATION_STATE);
        int64_t state = field.type ? pst_thrift_integer(field) : -1;
        if (state == STATE_FINISHED)
            return PST_OK;
        if (state != STATE_INITIALIZED && state != STATE_RUNNING && state != STATE_PENDING)
            return pst_hive_fail(hive, response, error);
        usleep(pause);
    }
}

static const char *without_semicolon(const char *sql, pst_arena *arena)
{
    const char *end = sql;
    while (!pst_sql_is_empty(end))
        pst_sql_next(&end);
    return pst_arena_text_of_length(arena, sql, (size_t)(end - sql));
}

static pst_status execute(pst_hive *hive, const char *sql, pst_arena *arena, pst_thrift *operation, pst_error *error)
{
    pst_buffer *request = pst_hive_begin_call(hive, "ExecuteStatement");
    pst_thrift_add_value(request, REQUEST_HANDLE, hive->session);
    /* A string with a backslash may mislead the search for the end. */
    pst_thrift_add_text(request, EXECUTE_STATEMENT, strchr(sql, '\\') ? sql : without_semicolon(sql, arena));
    pst_thrift_add_integer(request, EXECUTE_ASYNCHRONOUSLY, PST_THRIFT_BOOL, true);
    pst_thrift response;
    PST_TRY(pst_hive_call(hive, &hive->reply, &response, error));
    pst_thrift handle = pst_thrift_field(response, EXECUTED_OPERATION);
    if (handle.type != PST_THRIFT_STRUCT)
        return pst_fail(error, PST_FAILED, "the server started no operation");
    handle.bytes.bytes = pst_arena_copy(arena, handle.bytes.bytes, handle.bytes.length);
    *operation = handle;
    return await_end(hive, handle, error);
}

static void close_operation(pst_hive *hive, pst_thrift operation)
{
    pst_thrift response;
    pst_error ignored;
    if (operation.type)
        (void)!ask_about(hive, "CloseOperation", operation, &response, &ignored);
}

pst_status pst_hive_run(pst_hive *hive, const char *sql, pst_error *error)
{
    pst_arena arena = {0};
    pst_thrift operation = {0};
    pst_status status = execute(hive, sql, &arena, &operation, error);
    close_operation(hive, operation);
    pst_arena_free(&arena);
    return status;
}

static bool starts_with_any(const char *sql, const char *const *words)
{
    pst_sql_token first = pst_sql_next(&sql);
    while (*words && !pst_sql_is(first, *words))
        words++;
    return *words != NULL;
}

/* WITH and FROM may also lead up to an INSERT. */
static bool gives_rows(const char *sql)
{
    if (starts_with_any(sql, (const char *[]){"SELECT", "VALUES", "SHOW", "DESCRIBE", "DESC", NULL}))
        return true;
    bool is_query = starts_with_any(sql, (const char *[]){"WITH", "FROM", "(", "EXPLAIN", NULL});
    for (pst_sql_token token = pst_sql_next(&sql); is_query && token.kind != PST_SQL_END; token = pst_sql_next(&sql))
        is_query = !pst_sql_is(token, "INSERT") && !pst_sql_is(token, "MERGE") && !pst_sql_is(token, "UPDATE") &&
                   !pst_sql_is(token, "DELETE");
    return is_query;
}

static pst_status allow_change(pst_hive *hive, pst_error *error)
{
    if (hive->base.spec.connection->is_read_only)
        return pst_fail(error, PST_FAILED, "the connection is open for reading only");
    PST_EACH (stage, hive->stages) {
        if ((*stage)->size > 0)
            return pst_fail(error, PST_FAILED, "Hive would run it before the uncommitted rows of %s", (*stage)->table);
    }
    hive->has_changed = hive->base.is_in_transaction;
    return PST_OK;
}

static pst_status read_names(pst_hive_cursor *cursor, pst_error *error)
{
    pst_arena *arena = &cursor->base.arena;
    pst_thrift response;
    PST_TRY(ask_about((pst_hive *)cursor->base.database, "GetResultSetMetadata", cursor->operation, &response, error));
    pst_thrift_list columns =
        pst_thrift_items(pst_thrift_field(pst_thrift_field(response, METADATA_SCHEMA), SCHEMA_COLUMNS));
    if (columns.count == 0 || columns.count > UINT16_MAX)
        return pst_fail(error, PST_FAILED, "the server describes a result of %zu columns", columns.count);
    cursor->columns = PST_NEW_ARRAY(arena, pst_hive_result_column, columns.count);
    cursor->cells = PST_NEW_ARRAY(arena, pst_cell, columns.count);
    while (columns.count > 0) {
        pst_string text = pst_thrift_string(pst_thrift_field(pst_thrift_next(&columns), COLUMN_NAME));
        const char *name = pst_arena_text_of_length(arena, text.bytes, text.length);
        /* Hive puts the table's name before those that * gives. */
        *PST_APPEND(arena, cursor->base.names) = strchr(name, '.') ? strchr(name, '.') + 1 : name;
    }
    return PST_OK;
}

pst_status pst_hive_start(pst_cursor *base, pst_statement *statement, const pst_vector *columns, size_t row,
                          pst_error *error)
{
    pst_hive_cursor *cursor = (pst_hive_cursor *)base;
    pst_hive *hive = (pst_hive *)base->database;
    const char *sql = base->sql;
    if (statement)
        PST_TRY(pst_hive_bind(statement, columns, row, &base->arena, &sql, error));
    bool is_query = gives_rows(sql);
    if (!is_query && !starts_with_any(sql, (const char *[]){"SET", "USE", "RESET", "ADD", NULL}))
        PST_TRY(allow_change(hive, error));
    PST_TRY(execute(hive, sql, &base->arena, &cursor->operation, error));
    return is_query ? read_names(cursor, error) : PST_OK;
}

/* A TColumn is a union, with a field for each type. */
static bool read_column(pst_thrift choice, pst_hive_result_column *column)
{
    pst_thrift chosen = {0};
    for (int kind = 1; kind <= LAST_COLUMN_KIND && !chosen.type; kind++)
        chosen = pst_thrift_field(choice, kind);
    pst_thrift values = pst_thrift_field(chosen, COLUMN_VALUES);
    column->values = pst_thrift_items(values);
    column->nulls = pst_thrift_string(pst_thrift_field(chosen, COLUMN_NULLS));
    return values.type == PST_THRIFT_LIST && column->values.type <= PST_THRIFT_STRING;
}

static pst_status fetch_page(pst_hive_cursor *cursor, pst_error *error)
{
    pst_hive *hive = (pst_hive *)cursor->base.database;
    pst_buffer *request = pst_hive_begin_call(hive, "FetchResults");
    pst_thrift_add_value(request, REQUEST_HANDLE, cursor->operation);
    pst_thrift_add_integer(request, FETCH_ORIENTATION, PST_THRIFT_I32, FETCH_NEXT);
    pst_thrift_add_integer(request, FETCH_MOST_ROWS, PST_THRIFT_I64, PAGE_ROWS);
    pst_thrift response;
    PST_TRY(pst_hive_call(hive, &cursor->page, &response, error));
    pst_thrift results = pst_thrift_field(response, FETCHED_RESULTS);
    pst_thrift_list columns = pst_thrift_items(pst_thrift_field(results, RESULTS_COLUMNS));
    cursor->row_count = 0;
    cursor->next_row = 0;
    if (columns.count == 0 && pst_thrift_string(pst_thrift_field(results, RESULTS_PACKED_COLUMNS)).length > 0)
        return pst_fail(
            error, PST_UNSUPPORTED,
            "the server packs its results; put "
            "SET hive.server2.thrift.resultset.serialize.in.tasks=false in the connection's environment SQL");
    if (results.type && columns.count == 0 && pst_thrift_items(pst_thrift_field(results, RESULTS_ROWS)).count == 0)
        return PST_OK;
    bool is_sound = columns.count == cursor->base.names.count;
    for (size_t i = 0; is_sound && columns.count > 0; i++)
        is_sound = read_column(pst_thrift_next(&columns), &cursor->columns[i]) &&
                   cursor->columns[i].values.count == cursor->columns[0].values.count;
    if (!is_sound)
        return pst_fail(error, PST_FAILED, "a page of the result does not have the columns that the server described");
    cursor->row_count = cursor->columns[0].values.count;
    return PST_OK;
}

static pst_cell next_cell(pst_hive_result_column *column, size_t row)
{
    pst_thrift value = pst_thrift_next(&column->values);
    if (row / 8 < column->nulls.length && ((unsigned char)column->nulls.bytes[row / 8] >> (row % 8) & 1))
        return (pst_cell){.kind = PST_CELL_NULL};
    if (value.type == PST_THRIFT_STRING)
        return (pst_cell){PST_CELL_BYTES, .bytes = pst_thrift_string(value)};
    if (value.type == PST_THRIFT_DOUBLE)
        return (pst_cell){PST_CELL_DOUBLE, .number = pst_thrift_double(value)};
    return (pst_cell){PST_CELL_INTEGER, .integer = pst_thrift_integer(value)};
}

/* Servers always deny having more rows, so the end is an empty page. */
pst_status pst_hive_next(pst_cursor *base, const pst_cell **cells, pst_error *error)
{
    pst_hive_cursor *cursor = (pst_hive_cursor *)base;
    if (cursor->next_row == cursor->row_count)
        PST_TRY(fetch_page(cursor, error));
    if (cursor->row_count == 0)
        return PST_OK;
    for (size_t i = 0; i < base->names.count; i++)
        cursor->cells[i] = next_cell(&cursor->columns[i], cursor->next_row);
    cursor->next_row++;
    *cells = cursor->cells;
    return PST_OK;
}

void pst_hive_finish(pst_cursor *base)
{
    pst_hive_cursor *cursor = (pst_hive_cursor *)base;
    close_operation((pst_hive *)base->database, cursor->operation);
    pst_buffer_free(&cursor->page);
}
