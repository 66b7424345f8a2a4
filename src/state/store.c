#include "base/memory.h"
#include "base/sqlite_error.h"
#include "state/store_internal.h"

#include <ctype.h>
#include <fcntl.h>
#include <xxhash.h>

enum {
    APPLICATION_ID = 0x5053544B, /* PSTK */
    FORMAT_VERSION = 1,
    BUSY_MILLISECONDS = 60000,
};

static const char schema[] = "CREATE TABLE sequences (folder TEXT COLLATE NOCASE, mapping TEXT COLLATE NOCASE,"
                             "  name TEXT COLLATE NOCASE, next_value INTEGER NOT NULL, is_exhausted INTEGER NOT NULL,"
                             "  PRIMARY KEY (folder, mapping, name)) WITHOUT ROWID;"
                             "CREATE TABLE variables (folder TEXT COLLATE NOCASE, workflow TEXT COLLATE NOCASE,"
                             "  task TEXT COLLATE NOCASE, name TEXT COLLATE NOCASE, value TEXT NOT NULL,"
                             "  PRIMARY KEY (folder, workflow, task, name)) WITHOUT ROWID;"
                             "CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT COLLATE NOCASE,"
                             "  name TEXT COLLATE NOCASE, kind TEXT, instance TEXT COLLATE NOCASE, host TEXT,"
                             "  process INTEGER, status TEXT, started INTEGER, ended INTEGER, facts BLOB);"
                             "CREATE INDEX runs_by_name ON runs (name);"
                             "CREATE TABLE tasks (run INTEGER, path TEXT COLLATE NOCASE, type TEXT, status TEXT,"
                             "  started INTEGER, ended INTEGER, facts BLOB, PRIMARY KEY (run, path));"
                             "CREATE TABLE journals (job TEXT COLLATE NOCASE, run INTEGER, token TEXT NOT NULL,"
                             "  state INTEGER, succeeded INTEGER, facts BLOB, PRIMARY KEY (job, run));"
                             "CREATE TRIGGER forget_tasks AFTER DELETE ON runs"
                             "  BEGIN DELETE FROM tasks WHERE run = old.id; END;";

static pst_status fail_with_cause(const pst_store *store, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "state file %s: %s", store->path, pst_sqlite_error(store->database).message);
}

pst_status pst_store_execute(pst_store *store, const char *sql, pst_error *error)
{
    return sqlite3_exec(store->database, sql, NULL, NULL, NULL) == SQLITE_OK ? PST_OK : fail_with_cause(store, error);
}

pst_status pst_store_prepare(pst_store *store, const char *sql, const char *const *texts, size_t count,
                             sqlite3_stmt **statement, pst_error *error)
{
    if (sqlite3_prepare_v2(store->database, sql, -1, statement, NULL) != SQLITE_OK)
        return fail_with_cause(store, error);
    for (size_t i = 0; i < count; i++)
        sqlite3_bind_text(*statement, (int)i + 1, texts[i], -1, SQLITE_STATIC);
    return PST_OK;
}

pst_status pst_store_finish(pst_store *store, sqlite3_stmt *statement, pst_error *error)
{
    return sqlite3_finalize(statement) == SQLITE_OK ? PST_OK : fail_with_cause(store, error);
}

static pst_status check_format(pst_store *store, bool *is_new, pst_error *error)
{
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(store,
                              "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                              " FROM pragma_application_id, pragma_user_version",
                              NULL, 0, &statement, error));
    sqlite3_step(statement);
    int application = sqlite3_column_int(statement, 0);
    int version = sqlite3_column_int(statement, 1);
    *is_new = application == 0 && sqlite3_column_int(statement, 2) == 0;
    PST_TRY(pst_store_finish(store, statement, error));
    if (!*is_new && application != APPLICATION_ID)
        return pst_fail(error, PST_FAILED, "state file %s: it is another program's database", store->path);
    if (version > FORMAT_VERSION)
        return pst_fail(error, PST_FAILED, "state file %s: it has format %d, from a later Penstock; this one reads %d",
                        store->path, version, FORMAT_VERSION);
    return PST_OK;
}

static pst_status create_tables(pst_store *store, pst_error *error)
{
    PST_TRY(pst_store_begin(store, error));
    /* Another process may have done it while this one waited. */
    bool is_new;
    PST_TRY(check_format(store, &is_new, error));
    if (is_new) {
        const char *sql = pst_arena_format(&store->arena, "%s PRAGMA application_id = %d; PRAGMA user_version = %d",
                                           schema, APPLICATION_ID, FORMAT_VERSION);
        PST_TRY(pst_store_execute(store, sql, error));
    }
    return pst_store_commit(store, error);
}

static pst_status connect_to_file(pst_store *store, pst_error *error)
{
    PST_TRY(pst_make_folders(pst_path_folder(&store->arena, store->path), error));
    if (sqlite3_open(store->path, &store->database) != SQLITE_OK)
        return fail_with_cause(store, error);
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    bool is_new;
    PST_TRY(check_format(store, &is_new, error));
    return is_new ? create_tables(store, error) : PST_OK;
}

pst_status pst_store_connect_for_reading(pst_store *store, bool *is_empty, pst_error *error)
{
    if (sqlite3_open_v2(store->path, &store->database, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK)
        return fail_with_cause(store, error);
    sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
    return check_format(store, is_empty, error);
}

pst_status pst_store_open(const char *path, pst_store **store, pst_error *error)
{
    *store = pst_allocate_zeroed(1, sizeof **store);
    (*store)->path = pst_arena_text(&(*store)->arena, path);
    pst_status status = connect_to_file(*store, error);
    if (status != PST_OK) {
        pst_store_close(*store);
        *store = NULL;
    }
    return status;
}

void pst_store_close(pst_store *store)
{
    if (!store)
        return;
    sqlite3_close(store->database);
    pst_file_close(&store->locks);
    pst_arena_free(&store->arena);
    pst_free(store);
}

pst_status pst_store_begin(pst_store *store, pst_error *error)
{
    return pst_store_execute(store, "BEGIN IMMEDIATE", error);
}

pst_status pst_store_commit(pst_store *store, pst_error *error)
{
    return pst_store_execute(store, "COMMIT", error);
}

void pst_store_roll_back(pst_store *store)
{
    sqlite3_exec(store->database, "ROLLBACK", NULL, NULL, NULL);
}

static off_t lock_position(pst_store *store, pst_sequence_key key)
{
    char *text = pst_arena_format(&store->arena, "%s\n%s\n%s", key.folder, key.mapping, key.name);
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return (off_t)(XXH3_64bits(text, strlen(text)) >> 2);
}

pst_status pst_store_open_locks(pst_store *store, pst_error *error)
{
    if (store->locks.is_open)
        return PST_OK;
    return pst_file_open(&store->locks, pst_arena_format(&store->arena, "%s.lock", store->path), O_RDWR | O_CREAT,
                         error);
}

pst_status pst_store_lock_sequence(pst_store *store, pst_sequence_key key, pst_error *error)
{
    PST_TRY(pst_store_open_locks(store, error));
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock_position(store, key), .l_len = 1};
    /* A signal ends the wait, so that a stop request is heard. */
    if (fcntl(store->locks.descriptor, F_OFD_SETLKW, &lock) != 0)
        return pst_fail_system(error, "cannot lock sequence %s in %s", key.name, store->locks.path);
    return PST_OK;
}

pst_status pst_store_get_sequence(pst_store *store, pst_sequence_key key, pst_sequence_position *position,
                                  bool *is_stored, pst_error *error)
{
    const char *texts[] = {key.folder, key.mapping, key.name};
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(
        store, "SELECT next_value, is_exhausted FROM sequences WHERE folder = ? AND mapping = ? AND name = ?", texts,
        PST_COUNT_OF(texts), &statement, error));
    *is_stored = sqlite3_step(statement) == SQLITE_ROW;
    if (*is_stored)
        *position = (pst_sequence_position){sqlite3_column_int64(statement, 0), sqlite3_column_int(statement, 1) != 0};
    return pst_store_finish(store, statement, error);
}

pst_status pst_store_set_sequence(pst_store *store, pst_sequence_key key, pst_sequence_position position,
                                  pst_error *error)
{
    const char *texts[] = {key.folder, key.mapping, key.name};
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(store, "REPLACE INTO sequences VALUES (?, ?, ?, ?, ?)", texts, PST_COUNT_OF(texts),
                              &statement, error));
    sqlite3_bind_int64(statement, 4, position.next);
    sqlite3_bind_int(statement, 5, position.is_exhausted);
    sqlite3_step(statement);
    return pst_store_finish(store, statement, error);
}

pst_status pst_store_get_variable(pst_store *store, pst_variable_key key, pst_arena *arena, const char **value,
                                  pst_error *error)
{
    const char *texts[] = {key.folder, key.workflow, key.task, key.name};
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(store,
                              "SELECT value FROM variables WHERE folder = ? AND workflow = ? AND task = ? AND name = ?",
                              texts, PST_COUNT_OF(texts), &statement, error));
    const char *stored = sqlite3_step(statement) == SQLITE_ROW ? (const char *)sqlite3_column_text(statement, 0) : NULL;
    *value = stored ? pst_arena_text(arena, stored) : NULL;
    return pst_store_finish(store, statement, error);
}

pst_status pst_store_set_variable(pst_store *store, pst_variable_key key, const char *value, pst_error *error)
{
    const char *texts[] = {key.folder, key.workflow, key.task, key.name, value};
    sqlite3_stmt *statement;
    PST_TRY(pst_store_prepare(store, "REPLACE INTO variables VALUES (?, ?, ?, ?, ?)", texts, PST_COUNT_OF(texts),
                              &statement, error));
    sqlite3_step(statement);
    return pst_store_finish(store, statement, error);
}
