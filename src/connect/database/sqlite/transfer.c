/* Rows from one SQLite file to another, each value in the storage class that it has. */
#include "connect/database/sqlite/sqlite.h"

static pst_status insert_row(sqlite3_stmt *row, pst_statement *insert, pst_error *error)
{
    const pst_sqlite_program *program = &((pst_sqlite_statement *)insert)->program;
    pst_sqlite_name_schema(pst_sqlite_lock(insert->database), program->owner_name);
    for (int i = 0; i < sqlite3_column_count(row); i++)
        sqlite3_bind_value(program->handle, i + 1, sqlite3_column_value(row, i));
    pst_status status = pst_sqlite_run(insert->database, program, NULL, error);
    pst_sqlite_unlock(insert->database);
    return pst_database_explain(insert->database, status, insert->sql, error);
}

pst_status pst_sqlite_pass_rows(pst_database *from, const char *query, pst_statement *insert, pst_error *error)
{
    pst_sqlite_program program;
    pst_sqlite_lock(from);
    pst_status status = pst_database_explain(from, pst_sqlite_compile(from, query, &program, error), query, error);
    int result = SQLITE_DONE;
    while (status == PST_OK && (result = sqlite3_step(program.handle)) == SQLITE_ROW)
        status = insert_row(program.handle, insert, error);
    if (status == PST_OK && result != SQLITE_DONE)
        status = pst_database_explain(from, pst_sqlite_fail(from, error), query, error);
    pst_sqlite_free_program(&program);
    pst_sqlite_unlock(from);
    return status;
}
