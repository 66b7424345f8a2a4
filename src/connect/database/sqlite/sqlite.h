/* sqlite.h - the parts of the SQLite driver.
 *
 * Two handles on one file lock each other out, so all databases of a process that lead to a file share one handle, and
 * take turns at it. Two rules keep them apart:
 *
 *  - Before anything is changed, each query in progress is read to its end, into a scratch file if it is long.
 *  - One database at a time owns the transaction. What a guest changes meanwhile counts as committed: its statements
 *    are noted, and run again if the owner rolls back.
 */
#pragma once

#include "base/file.h"
#include "connect/database/driver.h"

#include <pthread.h>
#include <sqlite3.h>

typedef struct pst_sqlite_file pst_sqlite_file;
typedef struct pst_sqlite_cursor pst_sqlite_cursor;

typedef struct {
    pst_database base;
    pst_sqlite_file *file;
    bool has_loose_changes; /* its transaction changed something as a guest, which it cannot undo */
} pst_sqlite_database;

struct pst_sqlite_file {
    pst_sqlite_file *next;
    size_t users;
    const char *path;
    bool is_read_only;
    pthread_mutex_t lock; /* guards all below, and the handle's statements */
    pst_arena arena;
    sqlite3 *handle;
    const pst_rules *rules;     /* of the database that holds the lock */
    pst_text_list owner_names;  /* SQLite borrows the name of its schema */
    pst_text_list environments; /* the connection SQL that has been run */
    pst_sqlite_cursor *running; /* the queries in progress */
    pst_sqlite_database *owner; /* of the transaction, or NULL */
    int64_t changes_at_begin;
    pst_buffer guest_changes; /* an owner name and a statement for each, both ended by NUL */
    size_t guest_changes_at_savepoint;
};

#define PST_SQLITE_EMIT "penstock_emit"

/* A compiled statement. */
typedef struct {
    sqlite3_stmt *handle;      /* NULL if the SQL holds only comments */
    const char *owner_name;    /* what it calls the file's schema */
    sqlite3_stmt *description; /* unless NULL, the query is enclosed, and emits the columns that this has */
} pst_sqlite_program;

typedef struct {
    pst_statement base;
    pst_sqlite_program program;
} pst_sqlite_statement;

struct pst_sqlite_cursor {
    pst_cursor base;
    pst_sqlite_program program;
    bool owns_program;
    pst_cell *cells;
    pst_buffer chunk; /* encoded rows, which the cursor's thread reads without the lock */
    size_t chunk_offset;
    /* The file's lock guards the rest. */
    bool is_running;
    pst_sqlite_cursor *next_running;
    pst_file scratch; /* chunks that were read ahead, each after its length */
    int64_t scratch_read;
    int64_t scratch_written;
    size_t emitted_cells;
    pst_error *failure; /* met while reading ahead */
    pst_database_fault failure_kind;
};

/* file.c. All calls after these four need the lock. */
PST_MUST_USE pst_status pst_sqlite_open(pst_database *database, pst_error *error);
void pst_sqlite_close(pst_database *database);
pst_sqlite_file *pst_sqlite_lock(pst_database *database);
void pst_sqlite_unlock(pst_database *database);
/* Sets the fault and the message from the handle's last error. */
PST_MUST_USE pst_status pst_sqlite_fail(pst_database *database, pst_error *error);
/* Of a last failure that was neither a row's nor a lock's. */
pst_database_fault pst_sqlite_fatal_kind(sqlite3 *handle);

static inline pst_sqlite_file *pst_sqlite_file_of(const pst_database *database)
{
    return ((const pst_sqlite_database *)database)->file;
}

/* compile.c */
PST_MUST_USE pst_status pst_sqlite_compile(pst_database *database, const char *sql, pst_sqlite_program *program,
                                           pst_error *error);
void pst_sqlite_free_program(pst_sqlite_program *program);
/* Needed before each run, since SQLite compiles a statement again when the schema has changed. */
void pst_sqlite_name_schema(pst_sqlite_file *file, const char *owner_name);

/* transfer.c. It takes the locks itself, and insert belongs to another file. */
PST_MUST_USE pst_status pst_sqlite_pass_rows(pst_database *from, const char *query, pst_statement *insert,
                                             pst_error *error);

/* pitfalls.c */
PST_MUST_USE pst_status pst_sqlite_refuse_pitfalls(const char *sql, pst_error *error);

/* dual.c. Returns SQLite's result code. */
int pst_sqlite_add_dual(sqlite3 *handle);

/* variants.c. Both return SQLite's result code. */
int pst_sqlite_add_variants(sqlite3 *handle);
int pst_sqlite_bind_variant(sqlite3_stmt *handle, int marker, pst_string packed);

/* transaction.c */
PST_MUST_USE pst_status pst_sqlite_transact(pst_database *database, pst_transaction_step step, pst_error *error);
/* These two stand around each run of a statement that may change something. */
PST_MUST_USE pst_status pst_sqlite_before_change(pst_database *database, pst_error *error);
void pst_sqlite_after_change(pst_database *database, const pst_sqlite_program *program);

/* driver.c */
PST_MUST_USE pst_status pst_sqlite_bind(pst_statement *statement, const pst_vector *columns, size_t row,
                                        pst_error *error);
/* Runs a statement to its end, and drops any rows. */
PST_MUST_USE pst_status pst_sqlite_run(pst_database *database, const pst_sqlite_program *program, uint64_t *affected,
                                       pst_error *error);

/* cursor.c. The first three take the lock themselves. */
PST_MUST_USE pst_status pst_sqlite_start(pst_cursor *base, pst_statement *statement, const pst_vector *columns,
                                         size_t row, pst_error *error);
PST_MUST_USE pst_status pst_sqlite_next(pst_cursor *base, const pst_cell **cells, pst_error *error);
void pst_sqlite_finish(pst_cursor *base);
/* The SQL function that takes the cells of an enclosed query, for the cursor that started last. */
void pst_sqlite_emit(sqlite3_context *context, int count, sqlite3_value **arguments);
/* A query that fails here reports it when its reader gets that far. */
void pst_sqlite_read_ahead(pst_sqlite_file *file);
