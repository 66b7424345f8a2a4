/* store_internal.h - what the files behind store.h and runs.h share. */
#pragma once

#include "base/file.h"
#include "state/store.h"

#include <sqlite3.h>

struct pst_store {
    pst_arena arena;
    const char *path;
    sqlite3 *database;
    pst_file locks; /* a byte for each sequence and each run; a lock on it goes with the process, however that ends */
};

PST_MUST_USE pst_status pst_store_connect_for_reading(pst_store *store, bool *is_empty, pst_error *error);
PST_MUST_USE pst_status pst_store_execute(pst_store *store, const char *sql, pst_error *error);
/* The texts are bound to the first placeholders, and must last until the statement is finished. */
PST_MUST_USE pst_status pst_store_prepare(pst_store *store, const char *sql, const char *const *texts, size_t count,
                                          sqlite3_stmt **statement, pst_error *error);
/* Reports a failure of any step before it. */
PST_MUST_USE pst_status pst_store_finish(pst_store *store, sqlite3_stmt *statement, pst_error *error);
PST_MUST_USE pst_status pst_store_open_locks(pst_store *store, pst_error *error);
