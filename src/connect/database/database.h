/* database.h - one connection to SQLite, PostgreSQL, Hive or an ODBC data source.
 *
 * SQL goes to the database as written, and row data is always bound: a statement that takes values marks them with ?,
 * outside quotes and comments. A failure's message has the connection's name, the driver's words and the statement,
 * and never a password. A database and its cursor belong to one thread at a time.
 */
#pragma once

#include "connect/database/dialect.h"
#include "connect/database/url.h"
#include "value/row_error.h"
#include "value/rules.h"

typedef struct pst_database pst_database;
typedef struct pst_cursor pst_cursor;
typedef struct pst_statement pst_statement;

typedef enum {
    PST_DATABASE_READ,  /* sources, lookups and SQL transformations: it may change data, but never creates a database */
    PST_DATABASE_WRITE, /* targets: on a SQLite file, its transaction goes before those of the others */
} pst_database_use;

typedef struct {
    const pst_connection *connection;
    pst_database_use use;
    const pst_rules *rules;
    const char *scratch_folder;
} pst_database_spec;

/* Borrows what the spec points to. Runs the connection's environment SQL. */
PST_MUST_USE pst_status pst_database_open(const pst_database_spec *spec, pst_database **database, pst_error *error);
/* Rolls back what was not committed. Accepts NULL. */
void pst_database_close(pst_database *database);
const pst_dialect *pst_database_dialect(const pst_database *database);

/* What kind of failure the last one was. */
pst_database_fault pst_database_last_fault(const pst_database *database);

/* Outside a transaction each statement commits by itself, and commit and rollback do nothing. Begin runs the
 * transaction environment SQL. After a failed statement, roll back or return to the savepoint before going on. */
PST_MUST_USE pst_status pst_database_begin(pst_database *database, pst_error *error);
PST_MUST_USE pst_status pst_database_commit(pst_database *database, pst_error *error);
PST_MUST_USE pst_status pst_database_rollback(pst_database *database, pst_error *error);
/* A transaction has one savepoint at a time. Setting it again moves it, and returning to it keeps it.
 * Where the dialect's set_savepoint is NULL, both fail with PST_UNSUPPORTED. */
PST_MUST_USE pst_status pst_database_set_savepoint(pst_database *database, pst_error *error);
PST_MUST_USE pst_status pst_database_return_to_savepoint(pst_database *database, pst_error *error);

/* One statement without values. affected may be NULL. */
PST_MUST_USE pst_status pst_database_execute(pst_database *database, const char *sql, uint64_t *affected,
                                             pst_error *error);
/* For a log or a message. In a confidential session it ends where its conditions start. */
const char *pst_sql_to_show(const char *sql, const pst_rules *rules, pst_arena *arena);
/* Splits pre and post SQL into statements as PowerCenter does. */
pst_text_list pst_split_sql(const char *script, pst_arena *arena);

/* A double is sent as its 15 significant digits, which is what a decimal or an integer column expects, unless its type
 * has this precision. */
enum {
    PST_FLOAT_PRECISION = 53
};

/* A column of the DATATYPE variant takes values that carry their own type, as SQLite's penstock_pack() gives them. Each
 * starts with a letter: i or r before the 8 bytes of an integer or a double, t before text, b before a blob, and n
 * before a double's digits. Their type to bind has this scale. */
enum {
    PST_VARIANT_SCALE = -1
};

/* The type to bind for a column with this DATATYPE, so that a floating-point column gets every bit. */
pst_type pst_type_for_column(pst_type type, const char *datatype);

/* What a column makes of the values that it is given. */
typedef struct {
    /* Most databases round a number to its column. SQLite keeps it as it is, and PostgreSQL's integers refuse it. */
    bool needs_rounding;
    int scale;
    bool drops_time; /* it holds days */
} pst_column_storage;

/* Fails unless the query, which must give no row, finds its table and columns. Fills in what is known of each column.
 */
PST_MUST_USE pst_status pst_database_probe(pst_database *database, const char *sql, pst_column_storage *columns,
                                           pst_error *error);

/* Prepared once, for values of these types, and run any number of times. It ends with its database. */
PST_MUST_USE pst_status pst_database_prepare(pst_database *database, const char *sql, const pst_type *types,
                                             size_t count, pst_statement **statement, pst_error *error);
/* Runs it for each row, in order and in as few round trips as the driver allows. affected is NULL, or gets the count of
 * each row by its position in rows. After a failure any number of the rows may have been applied. */
PST_MUST_USE pst_status pst_statement_execute(pst_statement *statement, const pst_vector *columns, pst_selection rows,
                                              uint64_t *affected, pst_error *error);

/* These two start a result whose first columns are read as the given types. pst_database_query streams, in bounded
 * memory, and sees none of the changes that this process makes afterwards. A statement that is no query gives a cursor
 * without columns. A database has one open cursor at a time. */
PST_MUST_USE pst_status pst_database_query(pst_database *database, const char *sql, const pst_type *types, size_t count,
                                           pst_cursor **cursor, pst_error *error);
PST_MUST_USE pst_status pst_statement_query(pst_statement *statement, const pst_vector *columns, size_t row,
                                            const pst_type *types, size_t count, pst_cursor **cursor, pst_error *error);

typedef enum {
    PST_INQUIRE_TABLES,
    PST_INQUIRE_COLUMNS,
    PST_INQUIRE_PRIMARY_KEY,
    PST_INQUIRE_INDEXES,
    PST_INQUIRE_FOREIGN_KEYS,
} pst_inquiry_kind;

typedef struct {
    pst_inquiry_kind kind;
    const char *schema; /* may be empty */
    const char *table;
} pst_inquiry;

/* ODBC only: starts the result of one of its catalog functions. */
PST_MUST_USE pst_status pst_database_inquire(pst_database *database, const pst_inquiry *inquiry, const pst_type *types,
                                             size_t count, pst_cursor **cursor, pst_error *error);

size_t pst_cursor_column_count(const pst_cursor *cursor);
const char *pst_cursor_column_name(const pst_cursor *cursor, size_t column);
/* For a statement that is no query. */
uint64_t pst_cursor_affected(const pst_cursor *cursor);

typedef struct {
    size_t row_count;      /* 0 at the end */
    pst_vector *columns;   /* one for each type; those that the result lacks are all NULL */
    pst_row_errors errors; /* values that do not fit their type; port is the result column's name */
} pst_fetched;

/* All that is fetched lives in the arena. Strings are cut to their precision. Wide rows come fewer at a
 * time, but never fewer than two where two are left and wanted. */
PST_MUST_USE pst_status pst_cursor_fetch(pst_cursor *cursor, size_t most_rows, pst_arena *arena, pst_fetched *fetched,
                                         pst_error *error);
void pst_cursor_close(pst_cursor *cursor); /* accepts NULL */

typedef enum {
    PST_ARGUMENT_IN,
    PST_ARGUMENT_OUT,
    PST_ARGUMENT_IN_OUT,
    PST_ARGUMENT_RETURN,
} pst_argument_mode;

typedef struct {
    pst_argument_mode mode;
    pst_type type;
    pst_value value; /* outputs are set by the call, with their bytes in the arena */
} pst_argument;

/* Calls a stored procedure or function in the vendor's way. name is as the job wrote it. */
PST_MUST_USE pst_status pst_database_call(pst_database *database, const char *name, pst_argument *arguments,
                                          size_t count, pst_arena *arena, pst_error *error);
