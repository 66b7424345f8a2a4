/* The one handle that a process has on each SQLite file. */
#include "base/memory.h"
#include "base/sqlite_error.h"
#include "connect/database/sqlite/stand_ins.h"

#include <unistd.h>

enum {
    LOCK_WAIT_SECONDS = 60,
};

static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static pst_sqlite_file *files;

pst_sqlite_file *pst_sqlite_lock(pst_database *database)
{
    pst_sqlite_file *file = pst_sqlite_file_of(database);
    pthread_mutex_lock(&file->lock);
    file->rules = database->spec.rules;
    return file;
}

void pst_sqlite_unlock(pst_database *database)
{
    pthread_mutex_unlock(&pst_sqlite_file_of(database)->lock);
}

pst_database_fault pst_sqlite_fatal_kind(sqlite3 *handle)
{
    int code = sqlite3_errcode(handle);
    bool is_of_system = code == SQLITE_IOERR || code == SQLITE_CORRUPT || code == SQLITE_FULL || code == SQLITE_NOMEM ||
                        code == SQLITE_CANTOPEN;
    return is_of_system ? PST_FAULT_SYSTEM : PST_FAULT_FATAL;
}

pst_status pst_sqlite_fail(pst_database *database, pst_error *error)
{
    const pst_sqlite_file *file = pst_sqlite_file_of(database);
    const char *words = sqlite3_errmsg(file->handle);
    switch (sqlite3_errcode(file->handle)) {
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_TOOBIG:
        return pst_driver_fail(database, PST_FAULT_ROW, error, "%s", words);
    case SQLITE_BUSY:
        return pst_driver_fail(database, PST_FAULT_DEADLOCK, error, "%s: another process is using %s", words,
                               file->path);
    case SQLITE_ERROR:
        return pst_driver_fail(database, PST_FAULT_FATAL, error, "%s", words);
    default:
        return pst_driver_fail(database, pst_sqlite_fatal_kind(file->handle), error, "%s: %s", file->path,
                               pst_sqlite_error(file->handle).message);
    }
}

static pst_sqlite_file *join_file(const char *path, bool is_read_only)
{
    pthread_mutex_lock(&files_lock);
    pst_sqlite_file *file = files;
    while (file && (strcmp(file->path, path) != 0 || file->is_read_only != is_read_only))
        file = file->next;
    if (!file) {
        file = pst_allocate_zeroed(1, sizeof *file);
        file->path = pst_arena_text(&file->arena, path);
        file->is_read_only = is_read_only;
        pthread_mutex_init(&file->lock, NULL);
        file->next = files;
        files = file;
    }
    file->users++;
    pthread_mutex_unlock(&files_lock);
    return file;
}

static void leave_file(pst_sqlite_file *file)
{
    pthread_mutex_lock(&files_lock);
    if (--file->users == 0) {
        pst_sqlite_file **link = &files;
        while (*link != file)
            link = &(*link)->next;
        *link = file->next;
        sqlite3_close(file->handle);
        pthread_mutex_destroy(&file->lock);
        pst_buffer_free(&file->guest_changes);
        pst_arena_free(&file->arena);
        pst_free(file);
    }
    pthread_mutex_unlock(&files_lock);
}

static pst_status open_handle(pst_database *database, pst_sqlite_file *file, pst_error *error)
{
    const pst_connection *connection = database->spec.connection;
    bool is_scratch = strcmp(connection->url, PST_SCRATCH_URL) == 0;
    bool may_create =
        !connection->is_read_only && (is_scratch || database->spec.use == PST_DATABASE_WRITE || connection->may_create);
    bool is_imagined = connection->may_create && connection->is_read_only && access(file->path, F_OK) != 0;
    if (!may_create && !is_imagined && access(file->path, R_OK) != 0)
        return pst_fail_system(error, "cannot open %s", file->path);
    int flags = (connection->is_read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_NOMUTEX |
                (may_create ? SQLITE_OPEN_CREATE : 0);
    if (sqlite3_open_v2(is_scratch || is_imagined ? "" : file->path, &file->handle, flags, NULL) == SQLITE_OK &&
        sqlite3_busy_timeout(file->handle, LOCK_WAIT_SECONDS * 1000) == SQLITE_OK &&
        pst_sqlite_add_stand_ins(file) == SQLITE_OK && pst_sqlite_add_variants(file->handle) == SQLITE_OK &&
        sqlite3_create_function(file->handle, PST_SQLITE_EMIT, 1, SQLITE_UTF8 | SQLITE_DIRECTONLY, file,
                                pst_sqlite_emit, NULL, NULL) == SQLITE_OK &&
        sqlite3_exec(file->handle, "PRAGMA foreign_keys = ON; PRAGMA schema_version", NULL, NULL, NULL) == SQLITE_OK)
        return PST_OK;
    pst_status status = pst_sqlite_fail(database, error);
    sqlite3_close(file->handle);
    file->handle = NULL;
    return status;
}

/* SQL such as ATTACH fails if the shared handle is given it twice. */
static bool note_environment(pst_sqlite_file *file, const char *sql)
{
    PST_EACH (known, file->environments) {
        if (strcmp(*known, sql) == 0)
            return true;
    }
    *PST_APPEND(&file->arena, file->environments) = pst_arena_text(&file->arena, sql);
    return false;
}

pst_status pst_sqlite_open(pst_database *database, pst_error *error)
{
    const pst_connection *connection = database->spec.connection;
    ((pst_sqlite_database *)database)->file =
        join_file(pst_url_real_path(connection->url, &database->arena), connection->is_read_only);
    pst_sqlite_file *file = pst_sqlite_lock(database);
    pst_status status = file->handle ? PST_OK : open_handle(database, file, error);
    if (status == PST_OK && connection->connection_sql)
        database->is_set_up = note_environment(file, connection->connection_sql);
    pst_sqlite_unlock(database);
    return status;
}

void pst_sqlite_close(pst_database *database)
{
    pst_sqlite_file *file = pst_sqlite_lock(database);
    PST_EACH (statement, database->statements)
        pst_sqlite_free_program(&((pst_sqlite_statement *)*statement)->program);
    pst_sqlite_unlock(database);
    leave_file(file);
}
