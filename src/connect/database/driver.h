/* driver.h - what database.c asks of a driver, and what it offers in return.
 *
 * A driver's own database, statement and cursor each start with the common part below. database.c allocates them
 * zeroed, and adds the connection's name and the statement to the driver's words when something fails.
 */
#pragma once

#include "connect/database/cell.h"
#include "connect/database/database.h"

typedef struct pst_driver pst_driver;

struct pst_database {
    const pst_driver *driver;
    const pst_dialect *dialect;
    pst_database_spec spec;
    pst_arena arena;
    pst_text_list secrets; /* taken out of every message */
    PST_LIST(pst_statement *) statements;
    pst_database_fault fault;
    bool is_in_transaction;
    bool has_savepoint;
    bool is_set_up; /* the driver has found the connection's environment SQL in force already */
};

struct pst_statement {
    pst_database *database;
    const char *sql;
    const pst_type *types;
    size_t count;
    bool is_ready;
};

struct pst_cursor {
    pst_database *database;
    pst_arena arena;
    const char *sql;
    const pst_inquiry *inquiry; /* while it starts, in place of the SQL; usually NULL */
    const pst_type *types;
    size_t type_count;
    pst_text_list names; /* one for each column of the result */
    uint64_t affected;
    bool is_at_end;
};

typedef enum {
    PST_BEGIN,
    PST_COMMIT,
    PST_ROLLBACK,
    PST_SET_SAVEPOINT,
    PST_RETURN_TO_SAVEPOINT,
} pst_transaction_step;

struct pst_driver {
    size_t database_size;
    size_t statement_size;
    size_t cursor_size;
    bool explains_itself; /* its messages are those of other databases, and complete */
    pst_status (*open)(pst_database *database, pst_error *error);
    void (*close)(pst_database *database); /* also after a failed open; it ends the statements too */
    pst_status (*transact)(pst_database *database, pst_transaction_step step, pst_error *error);
    pst_status (*prepare)(pst_statement *statement, pst_error *error);
    pst_status (*execute)(pst_statement *statement, const pst_vector *columns, pst_selection rows, uint64_t *affected,
                          pst_error *error);
    /* Runs the cursor's SQL if statement is NULL. Sets the cursor's names, or else its affected count. */
    pst_status (*start)(pst_cursor *cursor, pst_statement *statement, const pst_vector *columns, size_t row,
                        pst_error *error);
    /* Gives a cell for each column, which lasts until the next call, or NULL at the end. */
    pst_status (*next)(pst_cursor *cursor, const pst_cell **cells, pst_error *error);
    void (*finish)(pst_cursor *cursor); /* also after a failed start */
    pst_status (*probe)(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error);
    /* ODBC only: a call with output parameters, one for each marker. */
    pst_status (*call)(pst_database *database, const char *sql, pst_argument **arguments, size_t count,
                       pst_arena *arena, pst_error *error);
};

extern const pst_driver pst_sqlite_driver;
extern const pst_driver pst_postgresql_driver;
extern const pst_driver pst_odbc_driver;
extern const pst_driver pst_hive_driver;

static inline bool pst_argument_is_input(const pst_argument *argument)
{
    return argument->mode == PST_ARGUMENT_IN || argument->mode == PST_ARGUMENT_IN_OUT;
}

/* The argument's value as a column of one row. */
static inline pst_vector pst_argument_column(pst_argument *argument)
{
    return (pst_vector){.values = &argument->value, .nulls = &argument->value.is_null};
}

/* Records the kind of fault, sets the message and yields PST_FAILED. */
#define pst_driver_fail(database, kind, error, ...)                                                                    \
    ((database)->fault = (kind), pst_fail((error), PST_FAILED, __VA_ARGS__))

/* Completes the message of a failure, on one line and without secrets. sql may be NULL. Returns status. */
PST_MUST_USE pst_status pst_database_explain(pst_database *database, pst_status status, const char *sql,
                                             pst_error *error);
/* Sets the savepoint or returns to it with the dialect's statements. */
PST_MUST_USE pst_status pst_driver_savepoint(pst_database *database, pst_transaction_step step,
                                             pst_status (*run)(pst_database *database, const char *sql,
                                                               pst_error *error),
                                             pst_error *error);
