/* Connections, transactions and statements, as far as they are alike for all drivers. */
#include "base/memory.h"
#include "connect/database/driver.h"
#include "connect/database/shadow/internal.h"
#include "connect/database/tokens.h"

#include <ctype.h>

static const pst_driver *const drivers[] = {
    [PST_SCHEME_SQLITE] = &pst_sqlite_driver,
    [PST_SCHEME_POSTGRESQL] = &pst_postgresql_driver,
    [PST_SCHEME_ODBC] = &pst_odbc_driver,
    [PST_SCHEME_HIVE] = &pst_hive_driver,
};

static size_t secret_length(const pst_database *database, const char *text)
{
    size_t longest = 0;
    PST_EACH (secret, database->secrets) {
        size_t length = strlen(*secret);
        if (length > longest && strncmp(text, *secret, length) == 0)
            longest = length;
    }
    return longest;
}

static void add_on_one_line(const pst_database *database, const char *text, pst_buffer *message)
{
    while (*text) {
        size_t hidden = secret_length(database, text);
        if (hidden > 0)
            pst_buffer_add_text(message, "***");
        else if (!isspace((unsigned char)*text))
            pst_buffer_add_byte(message, *text);
        else if (text[1] && !isspace((unsigned char)text[1]))
            pst_buffer_add_byte(message, ' ');
        text += hidden > 0 ? hidden : 1;
    }
}

const char *pst_sql_to_show(const char *sql, const pst_rules *rules, pst_arena *arena)
{
    const char *at = sql;
    for (pst_sql_token token = pst_sql_next(&at); rules->is_confidential && token.kind != PST_SQL_END;
         token = pst_sql_next(&at)) {
        if (pst_sql_is(token, "WHERE"))
            return pst_arena_format(arena, "%.*s " PST_WITHHELD, (int)(at - sql), sql);
    }
    return sql;
}

pst_status pst_database_explain(pst_database *database, pst_status status, const char *sql, pst_error *error)
{
    if (status == PST_OK || database->driver->explains_itself)
        return status;
    pst_buffer message = {0};
    pst_buffer_add_format(&message, "connection %s: ", database->spec.connection->name);
    add_on_one_line(database, error->message, &message);
    if (sql) {
        pst_arena arena = {0};
        pst_buffer_add_text(&message, "; the statement was: ");
        add_on_one_line(database, pst_sql_to_show(sql, database->spec.rules, &arena), &message);
        pst_arena_free(&arena);
    }
    pst_error_set(error, "%.*s", (int)message.length, message.bytes);
    pst_buffer_free(&message);
    return status;
}

static pst_status run_environment_sql(pst_database *database, const char *script, pst_error *error)
{
    pst_arena arena = {0};
    pst_text_list statements = pst_split_sql(script ? script : "", &arena);
    pst_status status = PST_OK;
    for (size_t i = 0; i < statements.count && status == PST_OK; i++)
        status = pst_database_execute(database, statements.items[i], NULL, error);
    pst_arena_free(&arena);
    if (database->fault == PST_FAULT_ROW)
        database->fault = PST_FAULT_FATAL;
    return pst_in_context(status, error, "environment SQL");
}

/* SQLite's file is opened for reading. A server that has no such mode gets a transaction that is never committed. */
static pst_status forbid_changes(pst_database *database, pst_error *error)
{
    switch (database->dialect->vendor) {
    case PST_VENDOR_POSTGRESQL:
        return pst_database_execute(database, "SET default_transaction_read_only = on", NULL, error);
    case PST_VENDOR_MYSQL:
        return pst_database_execute(database, "SET SESSION TRANSACTION READ ONLY", NULL, error);
    default:
        if (database->driver == &pst_sqlite_driver)
            return PST_OK;
        PST_TRY(pst_database_explain(database, database->driver->transact(database, PST_BEGIN, error), NULL, error));
        database->is_in_transaction = true;
        return database->dialect->vendor == PST_VENDOR_ORACLE
                   ? pst_database_execute(database, "SET TRANSACTION READ ONLY", NULL, error)
                   : PST_OK;
    }
}

pst_status pst_database_open(const pst_database_spec *spec, pst_database **database, pst_error *error)
{
    const pst_connection *connection = spec->connection;
    *database = NULL;
    PST_TRY(pst_in_context(pst_url_check(connection->url, error), error, "connection %s", connection->name));
    if (pst_url_scheme(connection->url) == PST_SCHEME_WEBHDFS)
        return pst_fail(error, PST_INVALID,
                        "connection %s leads to HDFS, which has files and no tables; Hive's URL starts with hive://",
                        connection->name);
    const pst_driver *driver = connection->shadow ? &pst_shadow_driver : drivers[pst_url_scheme(connection->url)];
    pst_database *opened = pst_allocate_zeroed(1, driver->database_size);
    *opened = (pst_database){.driver = driver, .dialect = pst_dialect_guess(connection->url), .spec = *spec};
    pst_status status = pst_database_explain(opened, driver->open(opened, error), NULL, error);
    if (status == PST_OK && connection->is_read_only)
        status = forbid_changes(opened, error);
    if (status == PST_OK && !opened->is_set_up)
        status = run_environment_sql(opened, connection->connection_sql, error);
    if (status == PST_OK)
        *database = opened;
    else
        pst_database_close(opened);
    return status;
}

void pst_database_close(pst_database *database)
{
    if (!database)
        return;
    pst_error ignored;
    if (database->is_in_transaction)
        database->driver->transact(database, PST_ROLLBACK, &ignored);
    database->driver->close(database);
    pst_arena_free(&database->arena);
    pst_free(database);
}

const pst_dialect *pst_database_dialect(const pst_database *database)
{
    return database->dialect;
}

pst_database_fault pst_database_last_fault(const pst_database *database)
{
    return database->fault;
}

static pst_status transact(pst_database *database, pst_transaction_step step, const char *sql, pst_error *error)
{
    database->fault = PST_FAULT_FATAL;
    return pst_database_explain(database, database->driver->transact(database, step, error), sql, error);
}

pst_status pst_database_begin(pst_database *database, pst_error *error)
{
    if (database->is_in_transaction)
        return PST_OK;
    PST_TRY(transact(database, PST_BEGIN, "BEGIN", error));
    database->is_in_transaction = true;
    database->has_savepoint = false;
    return run_environment_sql(database, database->spec.connection->transaction_sql, error);
}

pst_status pst_database_commit(pst_database *database, pst_error *error)
{
    if (!database->is_in_transaction)
        return PST_OK;
    PST_TRY(transact(database, PST_COMMIT, "COMMIT", error));
    database->is_in_transaction = false;
    return PST_OK;
}

pst_status pst_database_rollback(pst_database *database, pst_error *error)
{
    if (!database->is_in_transaction)
        return PST_OK;
    database->is_in_transaction = false;
    return transact(database, PST_ROLLBACK, "ROLLBACK", error);
}

static pst_status require_savepoints(pst_database *database, pst_error *error)
{
    if (database->dialect->set_savepoint)
        return PST_OK;
    database->fault = PST_FAULT_FATAL;
    return pst_database_explain(
        database, pst_fail(error, PST_UNSUPPORTED, "%s has no savepoints", database->dialect->name), NULL, error);
}

pst_status pst_database_set_savepoint(pst_database *database, pst_error *error)
{
    PST_TRY(require_savepoints(database, error));
    PST_TRY(transact(database, PST_SET_SAVEPOINT, database->dialect->set_savepoint, error));
    database->has_savepoint = true;
    return PST_OK;
}

pst_status pst_database_return_to_savepoint(pst_database *database, pst_error *error)
{
    PST_TRY(require_savepoints(database, error));
    return transact(database, PST_RETURN_TO_SAVEPOINT, database->dialect->return_to_savepoint, error);
}

pst_status pst_driver_savepoint(pst_database *database, pst_transaction_step step,
                                pst_status (*run)(pst_database *database, const char *sql, pst_error *error),
                                pst_error *error)
{
    const pst_dialect *dialect = database->dialect;
    if (step == PST_RETURN_TO_SAVEPOINT)
        return run(database, dialect->return_to_savepoint, error);
    if (database->has_savepoint && dialect->release_savepoint)
        PST_TRY(run(database, dialect->release_savepoint, error));
    return run(database, dialect->set_savepoint, error);
}

pst_status pst_database_probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    database->fault = PST_FAULT_FATAL;
    return pst_database_explain(database, database->driver->probe(database, sql, columns, error), sql, error);
}

pst_status pst_database_prepare(pst_database *database, const char *sql, const pst_type *types, size_t count,
                                pst_statement **statement, pst_error *error)
{
    pst_statement *prepared = pst_arena_take_zeroed(&database->arena, database->driver->statement_size);
    *prepared = (pst_statement){
        .database = database,
        .sql = pst_arena_text(&database->arena, sql),
        .types = count > 0 ? pst_arena_copy(&database->arena, types, count * sizeof *types) : NULL,
        .count = count,
    };
    *PST_APPEND(&database->arena, database->statements) = prepared;
    database->fault = PST_FAULT_FATAL;
    pst_status status = database->driver->prepare(prepared, error);
    /* No row has been sent, so none is at fault. */
    if (database->fault != PST_FAULT_SYSTEM)
        database->fault = PST_FAULT_FATAL;
    prepared->is_ready = status == PST_OK;
    *statement = status == PST_OK ? prepared : NULL;
    return pst_database_explain(database, status, sql, error);
}

pst_status pst_statement_execute(pst_statement *statement, const pst_vector *columns, pst_selection rows,
                                 uint64_t *affected, pst_error *error)
{
    if (rows.count == 0)
        return PST_OK;
    pst_database *database = statement->database;
    database->fault = PST_FAULT_FATAL;
    pst_status status = database->driver->execute(statement, columns, rows, affected, error);
    return pst_database_explain(database, status, statement->sql, error);
}
