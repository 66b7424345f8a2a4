/* Queries on a shared handle. Rows are copied out in chunks, so that the lock is free while they are converted, and so
 * that a query can be read ahead by whichever thread wants to change the file.
 */
#include "base/memory.h"
#include "base/sqlite_error.h"
#include "connect/database/sqlite/sqlite.h"

enum {
    CHUNK_SIZE = 64 * 1024,
};

/* A cell is a byte for its kind, then nothing, a number, or a length and that many bytes. */
static void encode(sqlite3_value *value, pst_buffer *chunk)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL) {
        pst_buffer_add_byte(chunk, PST_CELL_NULL);
        return;
    }
    pst_cell cell = {.kind = PST_CELL_BYTES};
    const void *bytes = NULL;
    if (type == SQLITE_INTEGER) {
        cell = (pst_cell){PST_CELL_INTEGER, .integer = sqlite3_value_int64(value)};
    } else if (type == SQLITE_FLOAT) {
        cell = (pst_cell){PST_CELL_DOUBLE, .number = sqlite3_value_double(value)};
    } else {
        bytes = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
        cell.integer = sqlite3_value_bytes(value);
    }
    pst_buffer_add_byte(chunk, (char)cell.kind);
    pst_buffer_add(chunk, &cell.integer, sizeof cell.integer);
    if (bytes)
        pst_buffer_add(chunk, bytes, (size_t)cell.integer);
}

static const char *decode(const char *at, pst_cell *cell)
{
    cell->kind = (pst_cell_kind)*at++;
    if (cell->kind == PST_CELL_NULL)
        return at;
    memcpy(&cell->integer, at, sizeof cell->integer);
    at += sizeof cell->integer;
    if (cell->kind != PST_CELL_BYTES)
        return at;
    cell->bytes = (pst_string){at, (size_t)cell->integer};
    return at + cell->bytes.length;
}

static void stop(pst_sqlite_cursor *cursor)
{
    if (!cursor->is_running)
        return;
    pst_sqlite_cursor **link = &pst_sqlite_file_of(cursor->base.database)->running;
    while (*link != cursor)
        link = &(*link)->next_running;
    *link = cursor->next_running;
    cursor->is_running = false;
    sqlite3_reset(cursor->program.handle);
}

static void keep_failure(pst_sqlite_cursor *cursor, pst_database_fault kind, const char *words)
{
    if (!cursor->failure) {
        cursor->failure = pst_allocate(sizeof *cursor->failure);
        pst_error_set(cursor->failure, "%s", words);
        cursor->failure_kind = kind;
    }
    stop(cursor);
}

static void fill(pst_sqlite_cursor *cursor, pst_buffer *chunk, size_t size)
{
    sqlite3_stmt *handle = cursor->program.handle;
    sqlite3 *connection = sqlite3_db_handle(handle);
    int column_count = sqlite3_column_count(handle);
    while (cursor->is_running && chunk->length < size) {
        int result = sqlite3_step(handle);
        if (result == SQLITE_DONE)
            stop(cursor);
        else if (result != SQLITE_ROW)
            keep_failure(cursor, pst_sqlite_fatal_kind(connection), pst_sqlite_error(connection).message);
        else if (sqlite3_column_count(handle) != column_count)
            keep_failure(cursor, PST_FAULT_FATAL,
                         "the columns of the result have changed since the statement was prepared");
        for (int i = 0; i < column_count && cursor->is_running; i++)
            encode(sqlite3_column_value(handle, i), chunk);
    }
}

static pst_status save_chunk(pst_sqlite_cursor *cursor, const pst_buffer *chunk, pst_error *error)
{
    if (!cursor->scratch.is_open)
        PST_TRY(pst_file_open_scratch(&cursor->scratch, cursor->base.database->spec.scratch_folder, error));
    PST_TRY(pst_file_write(&cursor->scratch, PST_NEXT_BYTES, &chunk->length, sizeof chunk->length, error));
    PST_TRY(pst_file_write(&cursor->scratch, PST_NEXT_BYTES, chunk->bytes, chunk->length, error));
    cursor->scratch_written += (int64_t)(sizeof chunk->length + chunk->length);
    return PST_OK;
}

static pst_status load_chunk(pst_sqlite_cursor *cursor, pst_error *error)
{
    size_t length;
    size_t got;
    PST_TRY(pst_file_read(&cursor->scratch, cursor->scratch_read, &length, sizeof length, &got, error));
    cursor->scratch_read += (int64_t)sizeof length;
    char *bytes = pst_buffer_reserve(&cursor->chunk, length);
    PST_TRY(pst_file_read(&cursor->scratch, cursor->scratch_read, bytes, length, &cursor->chunk.length, error));
    cursor->scratch_read += (int64_t)length;
    return PST_OK;
}

void pst_sqlite_read_ahead(pst_sqlite_file *file)
{
    while (file->running) {
        pst_sqlite_cursor *cursor = file->running;
        pst_buffer chunk = {0};
        pst_error error;
        fill(cursor, &chunk, CHUNK_SIZE);
        if (chunk.length > 0 && save_chunk(cursor, &chunk, &error) != PST_OK)
            keep_failure(cursor, PST_FAULT_SYSTEM, error.message);
        pst_buffer_free(&chunk);
    }
}

void pst_sqlite_emit(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    pst_sqlite_cursor *cursor = ((pst_sqlite_file *)sqlite3_user_data(context))->running;
    if (!cursor || !cursor->program.description)
        return;
    encode(arguments[0], &cursor->chunk);
    if (++cursor->emitted_cells % cursor->base.names.count != 0 || cursor->chunk.length < CHUNK_SIZE)
        return;
    pst_error error;
    if (save_chunk(cursor, &cursor->chunk, &error) != PST_OK)
        sqlite3_result_error(context, error.message, -1);
    cursor->chunk.length = 0;
}

/* An enclosed query runs to its end in one step. What is left in its chunk comes after what was saved. */
static pst_status run_enclosed(pst_sqlite_cursor *cursor, pst_error *error)
{
    pst_status status =
        sqlite3_step(cursor->program.handle) == SQLITE_DONE ? PST_OK : pst_sqlite_fail(cursor->base.database, error);
    stop(cursor);
    if (status == PST_OK && cursor->scratch.is_open && cursor->chunk.length > 0) {
        status = save_chunk(cursor, &cursor->chunk, error);
        cursor->chunk.length = 0;
    }
    return status;
}

static void name_columns(pst_sqlite_cursor *cursor)
{
    pst_arena *arena = &cursor->base.arena;
    sqlite3_stmt *handle = cursor->program.description ? cursor->program.description : cursor->program.handle;
    int count = sqlite3_column_count(handle);
    for (int i = 0; i < count; i++)
        *PST_APPEND(arena, cursor->base.names) = pst_arena_text(arena, sqlite3_column_name(handle, i));
    cursor->cells = PST_TAKE_ARRAY(arena, pst_cell, (size_t)count);
}

static pst_status run_query(pst_sqlite_cursor *cursor, pst_sqlite_file *file, pst_error *error)
{
    pst_database *database = cursor->base.database;
    /* A change with RETURNING must be over before the lock is given up. */
    bool is_change = !sqlite3_stmt_readonly(cursor->program.handle);
    if (is_change)
        PST_TRY(pst_sqlite_before_change(database, error));
    name_columns(cursor);
    cursor->is_running = true;
    cursor->next_running = file->running;
    file->running = cursor;
    if (cursor->program.description)
        return run_enclosed(cursor, error);
    fill(cursor, &cursor->chunk, is_change ? SIZE_MAX : CHUNK_SIZE);
    if (cursor->failure && (is_change || cursor->chunk.length == 0))
        return pst_sqlite_fail(database, error);
    if (is_change)
        pst_sqlite_after_change(database, &cursor->program);
    return PST_OK;
}

static pst_status start(pst_sqlite_cursor *cursor, pst_statement *statement, const pst_vector *columns, size_t row,
                        pst_error *error)
{
    pst_database *database = cursor->base.database;
    pst_sqlite_file *file = pst_sqlite_file_of(database);
    cursor->owns_program = !statement;
    if (statement) {
        cursor->program = ((pst_sqlite_statement *)statement)->program;
        pst_sqlite_name_schema(file, cursor->program.owner_name);
        PST_TRY(pst_sqlite_bind(statement, columns, row, error));
    } else {
        PST_TRY(pst_sqlite_compile(database, cursor->base.sql, &cursor->program, error));
    }
    if (!cursor->program.handle)
        return PST_OK;
    if (sqlite3_column_count(cursor->program.handle) == 0)
        return pst_sqlite_run(database, &cursor->program, &cursor->base.affected, error);
    return run_query(cursor, file, error);
}

pst_status pst_sqlite_start(pst_cursor *base, pst_statement *statement, const pst_vector *columns, size_t row,
                            pst_error *error)
{
    pst_sqlite_lock(base->database);
    pst_status status = start((pst_sqlite_cursor *)base, statement, columns, row, error);
    pst_sqlite_unlock(base->database);
    return status;
}

static pst_status next_chunk(pst_sqlite_cursor *cursor, pst_error *error)
{
    cursor->chunk.length = 0;
    cursor->chunk_offset = 0;
    if (cursor->scratch_read < cursor->scratch_written)
        return load_chunk(cursor, error);
    fill(cursor, &cursor->chunk, CHUNK_SIZE);
    if (cursor->chunk.length == 0 && cursor->failure)
        return pst_driver_fail(cursor->base.database, cursor->failure_kind, error, "%s", cursor->failure->message);
    return PST_OK;
}

pst_status pst_sqlite_next(pst_cursor *base, const pst_cell **cells, pst_error *error)
{
    pst_sqlite_cursor *cursor = (pst_sqlite_cursor *)base;
    if (cursor->chunk_offset == cursor->chunk.length) {
        pst_sqlite_lock(base->database);
        pst_status status = next_chunk(cursor, error);
        pst_sqlite_unlock(base->database);
        if (status != PST_OK || cursor->chunk.length == 0)
            return status;
    }
    const char *at = cursor->chunk.bytes + cursor->chunk_offset;
    for (size_t i = 0; i < base->names.count; i++)
        at = decode(at, &cursor->cells[i]);
    cursor->chunk_offset = (size_t)(at - cursor->chunk.bytes);
    *cells = cursor->cells;
    return PST_OK;
}

void pst_sqlite_finish(pst_cursor *base)
{
    pst_sqlite_cursor *cursor = (pst_sqlite_cursor *)base;
    pst_sqlite_lock(base->database);
    stop(cursor);
    if (cursor->owns_program)
        pst_sqlite_free_program(&cursor->program);
    pst_sqlite_unlock(base->database);
    pst_file_close(&cursor->scratch);
    pst_buffer_free(&cursor->chunk);
    pst_free(cursor->failure);
}
