/* Connections, diagnostics and transactions on unixODBC. */
#include "connect/database/odbc/odbc.h"

#include <stdlib.h>

enum {
    MOST_DIAGNOSTICS = 2 * PST_ODBC_ARRAY_ROWS,
    LOGIN_SECONDS = 60,
    COUNTS_FOUND_ROWS = 2,
};

typedef struct {
    const char *sqlstate;
    SQLINTEGER native_code;
    const char *words;
} diagnostic;

/* ODBC passes numbers in the place of pointers. */
static SQLPOINTER as_pointer(size_t number)
{
    return (SQLPOINTER)number; /* NOLINT(performance-no-int-to-ptr) */
}

static bool read_diagnostic(const pst_database *database, SQLSMALLINT kind, SQLHANDLE handle, int number,
                            pst_arena *arena, diagnostic *found)
{
    SQLWCHAR *sqlstate = PST_NEW_ARRAY(arena, SQLWCHAR, SQL_SQLSTATE_SIZE + 1);
    SQLWCHAR *words = PST_NEW_ARRAY(arena, SQLWCHAR, PST_ERROR_CAPACITY + 1);
    SQLSMALLINT length;
    if (!pst_odbc_is_wide(database)) {
        *found = (diagnostic){.sqlstate = (const char *)sqlstate, .words = (const char *)words};
        return SQL_SUCCEEDED(SQLGetDiagRec(kind, handle, (SQLSMALLINT)number, (SQLCHAR *)sqlstate, &found->native_code,
                                           (SQLCHAR *)words, PST_ERROR_CAPACITY, &length));
    }
    SQLRETURN result = SQLGetDiagRecW(kind, handle, (SQLSMALLINT)number, sqlstate, &found->native_code, words,
                                      PST_ERROR_CAPACITY, &length);
    found->sqlstate = pst_odbc_narrow(sqlstate, arena);
    found->words = pst_odbc_narrow(words, arena);
    return SQL_SUCCEEDED(result);
}

/* PostgreSQL gives some of its remarks the state of an error, as for CREATE TABLE IF NOT EXISTS. */
static bool is_warning(const diagnostic *found)
{
    return (found->sqlstate[0] == '0' && found->sqlstate[1] <= '2') ||
           strncmp(found->words, "NOTICE:", strlen("NOTICE:")) == 0 ||
           strncmp(found->words, "WARNING:", strlen("WARNING:")) == 0;
}

/* Each vendor quotes values in its own way, so a confidential session keeps only the words about connections and names.
 */
static const char *words_to_show(const pst_database *database, const diagnostic *found, pst_arena *arena)
{
    bool is_about_data = pst_dialect_fault(database->dialect, found->sqlstate, found->native_code) == PST_FAULT_ROW ||
                         strncmp(found->sqlstate, "01", 2) == 0 || strstr(found->words, "syntax");
    if (!database->spec.rules->is_confidential || !is_about_data ||
        !((const pst_odbc_database *)database)->is_connected)
        return found->words;
    const char *kind =
        strncmp(found->sqlstate, "23", 2) == 0 ? "a constraint is violated" : "a value or the SQL is refused";
    return pst_arena_format(arena, "%s, with the code %d " PST_WITHHELD, kind, (int)found->native_code);
}

pst_status pst_odbc_check(pst_database *database, SQLSMALLINT kind, SQLHANDLE handle, SQLRETURN result,
                          pst_error *error)
{
    if (result == SQL_SUCCESS || result == SQL_NO_DATA || (result == SQL_SUCCESS_WITH_INFO && kind != SQL_HANDLE_STMT))
        return PST_OK;
    pst_status status = PST_OK;
    if (result != SQL_SUCCESS_WITH_INFO)
        status = pst_driver_fail(database, PST_FAULT_SYSTEM, error, "the ODBC driver failed and gave no reason");
    pst_arena arena = {0};
    diagnostic found;
    /* The first error is reported. Failing that, the last warning, which is how unixODBC says that a driver is missing.
     */
    for (int i = 1; i <= MOST_DIAGNOSTICS && read_diagnostic(database, kind, handle, i, &arena, &found); i++) {
        if (status != PST_OK || !is_warning(&found))
            status =
                pst_driver_fail(database, pst_dialect_fault(database->dialect, found.sqlstate, found.native_code),
                                error, "%s (SQLSTATE %s)", words_to_show(database, &found, &arena), found.sqlstate);
        if (!is_warning(&found))
            break;
        pst_arena_reset(&arena);
    }
    pst_arena_free(&arena);
    return status;
}

static pst_status check_connection(pst_database *database, SQLRETURN result, pst_error *error)
{
    return pst_odbc_check(database, SQL_HANDLE_DBC, ((pst_odbc_database *)database)->connection, result, error);
}

bool pst_odbc_set(SQLHSTMT handle, SQLINTEGER attribute, size_t value)
{
    return SQLSetStmtAttr(handle, attribute, as_pointer(value), 0) == SQL_SUCCESS;
}

pst_status pst_odbc_new_handle(pst_database *database, SQLHSTMT *handle, pst_error *error)
{
    return check_connection(
        database, SQLAllocHandle(SQL_HANDLE_STMT, ((pst_odbc_database *)database)->connection, handle), error);
}

pst_status pst_odbc_run(pst_database *database, SQLHSTMT handle, const char *sql, pst_error *error)
{
    pst_arena arena = {0};
    SQLRETURN result = pst_odbc_is_wide(database) ? SQLExecDirectW(handle, pst_odbc_widen(sql, &arena), SQL_NTS)
                                                  : SQLExecDirect(handle, (SQLCHAR *)sql, SQL_NTS);
    pst_arena_free(&arena);
    return pst_odbc_check_statement(database, handle, result, error);
}

pst_status pst_odbc_take_rest(pst_database *database, SQLHSTMT handle, uint64_t *affected, pst_error *error)
{
    SQLLEN count = 0;
    if (affected)
        *affected = SQL_SUCCEEDED(SQLRowCount(handle, &count)) && count > 0 ? (uint64_t)count : 0;
    pst_status status = PST_OK;
    for (SQLRETURN result = SQL_SUCCESS; result != SQL_NO_DATA && status == PST_OK;) {
        result = SQLMoreResults(handle);
        status = pst_odbc_check_statement(database, handle, result, error);
    }
    SQLFreeStmt(handle, SQL_CLOSE);
    return status;
}

static pst_status run(pst_database *database, const char *sql, pst_error *error)
{
    SQLHSTMT handle;
    PST_TRY(pst_odbc_new_handle(database, &handle, error));
    pst_status status = pst_odbc_run(database, handle, sql, error);
    SQLFreeHandle(SQL_HANDLE_STMT, handle);
    return status;
}

static pst_status probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    SQLHSTMT handle;
    PST_TRY(pst_odbc_new_handle(database, &handle, error));
    pst_status status = pst_odbc_run(database, handle, sql, error);
    SQLSMALLINT count = 0;
    if (status == PST_OK)
        SQLNumResultCols(handle, &count);
    for (SQLSMALLINT i = 0; i < count; i++) {
        SQLLEN type = SQL_UNKNOWN_TYPE;
        SQLColAttribute(handle, (SQLUSMALLINT)(i + 1), SQL_DESC_CONCISE_TYPE, NULL, 0, NULL, &type);
        bool is_integer = type == SQL_SMALLINT || type == SQL_INTEGER || type == SQL_BIGINT;
        columns[i].needs_rounding = is_integer && database->dialect->vendor == PST_VENDOR_POSTGRESQL;
        columns[i].drops_time = type == SQL_TYPE_DATE;
    }
    SQLFreeHandle(SQL_HANDLE_STMT, handle);
    return status;
}

static void find_secrets(pst_database *database)
{
    pst_odbc_attributes attributes = pst_url_attributes(database->spec.connection->url, &database->arena);
    PST_EACH (attribute, attributes) {
        if (pst_odbc_is_secret(attribute))
            *PST_APPEND(&database->arena, database->secrets) = attribute->value;
    }
}

/* With its closing brace missing, a value takes in the password after it, and a driver's complaint repeats both. */
static pst_status check_braces(pst_database *database, pst_error *error)
{
    pst_odbc_attributes attributes = pst_url_attributes(database->spec.connection->url, &database->arena);
    PST_EACH (attribute, attributes) {
        if (strcasestr(attribute->value, "pwd=") || strcasestr(attribute->value, "password="))
            return pst_fail(error, PST_INVALID,
                            "the password is inside another value; look for a missing ; or } in the connection string");
    }
    return PST_OK;
}

static pst_status connect_to(pst_odbc_database *self, const char *text, pst_error *error)
{
    pst_database *database = &self->base;
    SQLSetConnectAttr(self->connection, SQL_ATTR_LOGIN_TIMEOUT, as_pointer(LOGIN_SECONDS), 0);
    SQLRETURN result =
        pst_odbc_is_wide(database)
            ? SQLDriverConnectW(self->connection, NULL, pst_odbc_widen(text, &database->arena), SQL_NTS, NULL, 0, NULL,
                                SQL_DRIVER_NOPROMPT)
            : SQLDriverConnect(self->connection, NULL, (SQLCHAR *)text, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT);
    self->is_connected = SQL_SUCCEEDED(result);
    return check_connection(database, self->is_connected ? SQL_SUCCESS : SQL_ERROR, error);
}

/* Unless told otherwise, MariaDB and MySQL count the rows that an update changes and not those that it finds. Update
 * else insert would then insert a row that is there. Each of their drivers has its own setting. */
static const char *connection_string(pst_database *database)
{
    const char *url = database->spec.connection->url;
    if (database->dialect->vendor != PST_VENDOR_MYSQL)
        return pst_url_rest(url);
    unsigned long options = COUNTS_FOUND_ROWS;
    pst_odbc_attributes attributes = pst_url_attributes(url, &database->arena);
    PST_EACH (attribute, attributes) {
        if (pst_same_name(attribute->key, "OPTION") || pst_same_name(attribute->key, "OPTIONS"))
            options |= strtoul(attribute->value, NULL, 10);
    }
    const char *separator = url[strlen(url) - 1] == ';' ? "" : ";";
    return pst_arena_format(&database->arena, "%s%sOPTION=%lu;FOUND_ROWS=1%s", pst_url_rest(url), separator, options,
                            database->spec.rules->is_unicode ? ";CHARSET=utf8mb4" : "");
}

static pst_status open_database(pst_database *database, pst_error *error)
{
    pst_odbc_database *self = (pst_odbc_database *)database;
    find_secrets(database);
    PST_TRY(check_braces(database, error));
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &self->environment)) ||
        !SQL_SUCCEEDED(SQLSetEnvAttr(self->environment, SQL_ATTR_ODBC_VERSION, as_pointer(SQL_OV_ODBC3), 0)) ||
        !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, self->environment, &self->connection)))
        return pst_fail(error, PST_FAILED, "unixODBC cannot be started");
    PST_TRY(connect_to(self, connection_string(database), error));
    char server[256] = "";
    SQLSMALLINT length;
    SQLGetInfo(self->connection, SQL_DBMS_NAME, server, sizeof server - 1, &length);
    const pst_dialect *dialect = pst_dialect_named(server);
    if (dialect->vendor == PST_VENDOR_OTHER || dialect == database->dialect)
        return PST_OK;
    database->dialect = dialect;
    if (dialect->vendor != PST_VENDOR_MYSQL)
        return PST_OK;
    SQLDisconnect(self->connection);
    return connect_to(self, connection_string(database), error);
}

static void close_database(pst_database *database)
{
    pst_odbc_database *self = (pst_odbc_database *)database;
    PST_EACH (base, database->statements) {
        pst_odbc_statement *statement = (pst_odbc_statement *)*base;
        if (statement->handle)
            SQLFreeHandle(SQL_HANDLE_STMT, statement->handle);
        pst_arena_free(&statement->row_values);
        pst_arena_free(&statement->array_values);
    }
    if (self->is_connected)
        SQLDisconnect(self->connection);
    if (self->connection)
        SQLFreeHandle(SQL_HANDLE_DBC, self->connection);
    if (self->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, self->environment);
}

static pst_status set_autocommit(pst_database *database, size_t setting, pst_error *error)
{
    SQLHDBC connection = ((pst_odbc_database *)database)->connection;
    return check_connection(database, SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, as_pointer(setting), 0),
                            error);
}

static pst_status transact(pst_database *database, pst_transaction_step step, pst_error *error)
{
    if (step == PST_BEGIN)
        return set_autocommit(database, SQL_AUTOCOMMIT_OFF, error);
    if (step != PST_COMMIT && step != PST_ROLLBACK)
        return pst_driver_savepoint(database, step, run, error);
    SQLHDBC connection = ((pst_odbc_database *)database)->connection;
    /* Some drivers commit without complaint on a connection that they know to be lost. */
    SQLUINTEGER state = SQL_CD_FALSE;
    SQLGetConnectAttr(connection, SQL_ATTR_CONNECTION_DEAD, &state, 0, NULL);
    if (state == SQL_CD_TRUE)
        return pst_fail(error, PST_FAILED, "the connection is lost");
    SQLRETURN result = SQLEndTran(SQL_HANDLE_DBC, connection, step == PST_COMMIT ? SQL_COMMIT : SQL_ROLLBACK);
    PST_TRY(check_connection(database, result, error));
    return set_autocommit(database, SQL_AUTOCOMMIT_ON, error);
}

const pst_driver pst_odbc_driver = {
    .database_size = sizeof(pst_odbc_database),
    .statement_size = sizeof(pst_odbc_statement),
    .cursor_size = sizeof(pst_odbc_cursor),
    .open = open_database,
    .close = close_database,
    .transact = transact,
    .prepare = pst_odbc_prepare,
    .execute = pst_odbc_execute,
    .start = pst_odbc_start,
    .next = pst_odbc_next,
    .probe = probe,
    .finish = pst_odbc_finish,
    .call = pst_odbc_call,
};
