/* Makes a table in a store, and fills it from the real one, in one transaction. */
#include "connect/database/shadow/internal.h"
#include "connect/database/sqlite/sqlite.h"

enum {
    ROWS_AT_ONCE = 4096,
};

typedef struct {
    pst_database *real;
    const pst_real_table *table;
    pst_database *store;
    const char *name;
    pst_arena arena;
    pst_likeness likeness;
} copying;

static pst_status pass_rows(pst_cursor *cursor, pst_statement *insert, pst_error *error)
{
    pst_arena arena = {0};
    pst_fetched fetched;
    pst_status status;
    do {
        pst_arena_reset(&arena);
        status = pst_cursor_fetch(cursor, ROWS_AT_ONCE, &arena, &fetched, error);
        if (status == PST_OK && fetched.errors.count > 0)
            status = pst_fail(error, PST_FAILED, "%s: %s", fetched.errors.items->port, fetched.errors.items->message);
        if (status == PST_OK)
            status =
                pst_statement_execute(insert, fetched.columns, pst_select_all(&arena, fetched.row_count), NULL, error);
    } while (status == PST_OK && fetched.row_count > 0);
    pst_arena_free(&arena);
    return status;
}

static pst_status copy_rows(copying *self, pst_error *error)
{
    pst_arena *arena = &self->arena;
    const pst_likeness *likeness = &self->likeness;
    const pst_dialect *dialect = self->store->dialect;
    pst_buffer markers = {0};
    for (size_t i = 0; i < likeness->columns.count; i++)
        pst_buffer_add_text(&markers, i == 0 ? "?" : ", ?");
    const char *query =
        pst_arena_format(arena, "SELECT %s FROM %s", pst_sql_names(self->real->dialect, "", &likeness->columns, arena),
                         self->table->written);
    const char *sql =
        pst_arena_format(arena, "INSERT INTO %s (%s) VALUES (%s)", pst_sql_name(dialect, self->name, arena),
                         pst_sql_names(dialect, "", &likeness->columns, arena), pst_buffer_finish(&markers, arena));
    pst_statement *insert;
    PST_TRY(pst_database_prepare(self->store, sql, likeness->types.items, likeness->types.count, &insert, error));
    if (self->real->driver == &pst_sqlite_driver)
        return pst_sqlite_pass_rows(self->real, query, insert, error);
    pst_cursor *cursor;
    PST_TRY(pst_database_query(self->real, query, likeness->types.items, likeness->types.count, &cursor, error));
    pst_status status = pass_rows(cursor, insert, error);
    pst_cursor_close(cursor);
    return status;
}

static pst_status copy(copying *self, bool has_rows, pst_error *error)
{
    PST_TRY(pst_describe_likeness(self->real, self->table, self->store->dialect, self->name, &self->arena,
                                  &self->likeness, error));
    PST_TRY(pst_database_begin(self->store, error));
    PST_TRY(pst_database_execute_all(self->store, &self->likeness.before.statements, error));
    if (has_rows)
        PST_TRY(copy_rows(self, error));
    PST_TRY(pst_database_execute_all(self->store, &self->likeness.after.statements, error));
    return pst_database_commit(self->store, error);
}

pst_status pst_copy_table(pst_database *real, const pst_real_table *table, pst_database *store, const char *name,
                          bool has_rows, pst_error *error)
{
    copying self = {.real = real, .table = table, .store = store, .name = name};
    pst_status status = copy(&self, has_rows, error);
    pst_arena_free(&self.arena);
    return status;
}
