/* A shadow's state follows the real one, value by value, until the shadow changes that value itself. */
#include "base/buffer.h"
#include "state/store_internal.h"

#include <unistd.h>

static pst_status take_real_rows(pst_store *store, pst_store *real, const char *table, pst_error *error)
{
    sqlite3_stmt *rows;
    sqlite3_stmt *insert = NULL;
    PST_TRY(pst_store_prepare(real, pst_arena_format(&store->arena, "SELECT * FROM %s", table), NULL, 0, &rows, error));
    const char *sql = pst_arena_format(&store->arena, "REPLACE INTO %s VALUES (?, ?, ?, ?, ?)", table);
    pst_status status = pst_store_prepare(store, sql, NULL, 0, &insert, error);
    while (status == PST_OK && sqlite3_step(rows) == SQLITE_ROW) {
        sqlite3_reset(insert);
        for (int i = 0; i < sqlite3_column_count(rows); i++)
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
        if (sqlite3_step(insert) != SQLITE_DONE)
            break;
    }
    if (status == PST_OK)
        status = pst_store_finish(store, insert, error);
    pst_status reading = pst_store_finish(real, rows, error);
    return status == PST_OK ? reading : status;
}

/* seeded_TABLE has the rows that came from the real state and have not changed since. */
static pst_status seed_table(pst_store *store, pst_store *real, const char *table, pst_error *error)
{
    static const char before[] = "CREATE TABLE IF NOT EXISTS seeded_@ AS SELECT * FROM @ WHERE 0;"
                                 "CREATE TEMP TABLE own AS SELECT * FROM @ EXCEPT SELECT * FROM seeded_@;"
                                 "DELETE FROM @; DELETE FROM seeded_@";
    static const char after[] = "REPLACE INTO @ SELECT * FROM own;"
                                "INSERT INTO seeded_@ SELECT * FROM @ EXCEPT SELECT * FROM own; DROP TABLE own";
    PST_TRY(pst_store_execute(store, pst_replace_all(before, "@", table, &store->arena), error));
    PST_TRY(take_real_rows(store, real, table, error));
    return pst_store_execute(store, pst_replace_all(after, "@", table, &store->arena), error);
}

static pst_status seed(pst_store *store, pst_store *real, pst_error *error)
{
    PST_TRY(pst_store_begin(store, error));
    PST_TRY(seed_table(store, real, "sequences", error));
    PST_TRY(seed_table(store, real, "variables", error));
    return pst_store_commit(store, error);
}

pst_status pst_store_seed(pst_store *store, const char *real_path, pst_error *error)
{
    if (access(real_path, F_OK) != 0)
        return PST_OK;
    pst_store real = {.path = real_path};
    bool is_empty = false;
    pst_status status = pst_store_connect_for_reading(&real, &is_empty, error);
    if (status == PST_OK && !is_empty)
        status = seed(store, &real, error);
    sqlite3_close(real.database);
    return status;
}
