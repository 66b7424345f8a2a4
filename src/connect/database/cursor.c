/* Results: a driver's rows of cells become typed columns. */
#include "base/memory.h"
#include "connect/database/driver.h"

#include <assert.h>

static pst_cursor *new_cursor(pst_database *database, const pst_type *types, size_t count)
{
    pst_cursor *cursor = pst_allocate_zeroed(1, database->driver->cursor_size);
    cursor->database = database;
    cursor->types = count > 0 ? pst_arena_copy(&cursor->arena, types, count * sizeof *types) : NULL;
    cursor->type_count = count;
    return cursor;
}

static pst_status start(pst_cursor *started, pst_statement *statement, const pst_vector *columns, size_t row,
                        pst_cursor **cursor, pst_error *error)
{
    pst_database *database = started->database;
    database->fault = PST_FAULT_FATAL;
    pst_status status = database->driver->start(started, statement, columns, row, error);
    if (status != PST_OK) {
        *cursor = NULL;
        status = pst_database_explain(database, status, started->sql, error);
        pst_cursor_close(started);
        return status;
    }
    started->is_at_end = started->names.count == 0;
    *cursor = started;
    return PST_OK;
}

pst_status pst_database_query(pst_database *database, const char *sql, const pst_type *types, size_t count,
                              pst_cursor **cursor, pst_error *error)
{
    pst_cursor *started = new_cursor(database, types, count);
    started->sql = pst_arena_text(&started->arena, sql);
    return start(started, NULL, NULL, 0, cursor, error);
}

pst_status pst_statement_query(pst_statement *statement, const pst_vector *columns, size_t row, const pst_type *types,
                               size_t count, pst_cursor **cursor, pst_error *error)
{
    pst_cursor *started = new_cursor(statement->database, types, count);
    started->sql = statement->sql;
    return start(started, statement, columns, row, cursor, error);
}

pst_status pst_database_inquire(pst_database *database, const pst_inquiry *inquiry, const pst_type *types, size_t count,
                                pst_cursor **cursor, pst_error *error)
{
    assert(database->driver == &pst_odbc_driver);
    pst_cursor *started = new_cursor(database, types, count);
    started->inquiry = inquiry;
    return start(started, NULL, NULL, 0, cursor, error);
}

/* Gives NULL at the end. */
static pst_status next_row(pst_cursor *cursor, const pst_cell **cells, pst_error *error)
{
    *cells = NULL;
    if (cursor->is_at_end)
        return PST_OK;
    pst_database *database = cursor->database;
    database->fault = PST_FAULT_FATAL;
    pst_status status = database->driver->next(cursor, cells, error);
    cursor->is_at_end = status != PST_OK || !*cells;
    return pst_database_explain(database, status, cursor->sql, error);
}

pst_status pst_database_execute(pst_database *database, const char *sql, uint64_t *affected, pst_error *error)
{
    pst_cursor *cursor;
    PST_TRY(pst_database_query(database, sql, NULL, 0, &cursor, error));
    /* A query is run to its end, for the sake of the functions that it calls. */
    pst_status status = PST_OK;
    const pst_cell *cells;
    assert(cursor);
    while (status == PST_OK && !cursor->is_at_end)
        status = next_row(cursor, &cells, error);
    if (affected)
        *affected = cursor->affected;
    pst_cursor_close(cursor);
    return status;
}

size_t pst_cursor_column_count(const pst_cursor *cursor)
{
    return cursor->names.count;
}

const char *pst_cursor_column_name(const pst_cursor *cursor, size_t column)
{
    return cursor->names.items[column];
}

uint64_t pst_cursor_affected(const pst_cursor *cursor)
{
    return cursor->affected;
}

/* A row has one error at most, that of its first bad value. A bad value is left NULL. Returns the bytes of its strings.
 */
static size_t read_row(const pst_cursor *cursor, const pst_cell *cells, pst_arena *arena, pst_fetched *fetched)
{
    static const pst_cell absent = {.kind = PST_CELL_NULL};
    size_t row = fetched->row_count++;
    bool has_error = false;
    size_t size = 0;
    for (size_t i = 0; i < cursor->type_count; i++) {
        const pst_cell *cell = i < cursor->names.count ? &cells[i] : &absent;
        const char *misfit =
            pst_cell_read(cell, cursor->types[i], cursor->database->spec.rules, arena, fetched->columns[i], row);
        if (!misfit) {
            if (pst_kind_has_bytes(cursor->types[i].kind) && !fetched->columns[i].nulls[row])
                size += fetched->columns[i].strings[row].length;
            continue;
        }
        fetched->columns[i].nulls[row] = true;
        if (!has_error) {
            const char *port = pst_arena_text(arena, cursor->names.items[i]);
            *PST_APPEND(arena, fetched->errors) = (pst_row_error){.row = (pst_row)row, .port = port, .message = misfit};
        }
        has_error = true;
    }
    return size;
}

pst_status pst_cursor_fetch(pst_cursor *cursor, size_t most_rows, pst_arena *arena, pst_fetched *fetched,
                            pst_error *error)
{
    *fetched = (pst_fetched){.columns = PST_TAKE_ARRAY(arena, pst_vector, cursor->type_count)};
    for (size_t i = 0; i < cursor->type_count; i++)
        fetched->columns[i] = pst_vector_new(arena, cursor->types[i].kind, most_rows);
    const size_t most_bytes = 4 << 20;
    size_t size = 0;
    while (fetched->row_count < most_rows && (size < most_bytes || fetched->row_count < 2)) {
        const pst_cell *cells;
        PST_TRY(next_row(cursor, &cells, error));
        if (!cells)
            break;
        size += read_row(cursor, cells, arena, fetched);
    }
    return PST_OK;
}

void pst_cursor_close(pst_cursor *cursor)
{
    if (!cursor)
        return;
    cursor->database->driver->finish(cursor);
    pst_arena_free(&cursor->arena);
    pst_free(cursor);
}
