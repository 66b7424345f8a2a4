/* Promised files. Their table is made on first use, and most state files never have it. */
#include "state/store_internal.h"

static pst_status run(pst_store *store, const char *sql, const char *path, uint64_t checksum, bool *has_row,
                      pst_error *error)
{
    PST_TRY(pst_store_execute(store,
                              "CREATE TABLE IF NOT EXISTS promises (path TEXT PRIMARY KEY, checksum INTEGER)"
                              " WITHOUT ROWID",
                              error));
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(store, sql, &path, 1, &statement, error));
    if (sqlite3_bind_parameter_count(statement) > 1)
        sqlite3_bind_int64(statement, 2, (int64_t)checksum);
    *has_row = sqlite3_step(statement) == SQLITE_ROW;
    return pst_store_finish(store, statement, error);
}

pst_status pst_store_promise_file(pst_store *store, const char *path, uint64_t checksum, pst_error *error)
{
    return run(store, "REPLACE INTO promises VALUES (?, ?)", path, checksum, &(bool){false}, error);
}

pst_status pst_store_is_promised(pst_store *store, const char *path, uint64_t checksum, bool *is_promised,
                                 pst_error *error)
{
    return run(store, "SELECT 1 FROM promises WHERE path = ? AND checksum = ?", path, checksum, is_promised, error);
}

pst_status pst_store_forget_promise(pst_store *store, const char *path, pst_error *error)
{
    return run(store, "DELETE FROM promises WHERE path = ?", path, 0, &(bool){false}, error);
}
