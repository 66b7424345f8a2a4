/* Connections and transactions on libpq. */
#include "base/memory.h"
#include "connect/database/postgresql/postgresql.h"

#include <stdlib.h>

/* The server puts values in a message's detail. Its main line has them only for bad data, in quotes or after a colon,
 * and in what a routine raises. */
static pst_status fail_without_values(pst_database *database, const PGresult *result, const char *sqlstate,
                                      const char *words, pst_error *error)
{
    const char *context = PQresultErrorField(result, PG_DIAG_CONTEXT);
    bool is_copy = context && strncmp(context, "COPY ", strlen("COPY ")) == 0;
    const char *column = is_copy ? strstr(context, ", column ") : NULL;
    if (!column || column > context + strcspn(context, ":"))
        column = "";
    size_t length = strlen(words);
    if ((context && !is_copy && strstr(context, "function")) || sqlstate[0] == 'P' || sqlstate[0] == 'X')
        length = 0;
    else if (strncmp(sqlstate, "22", 2) == 0)
        length = strcspn(words, ":\"");
    return pst_driver_fail(database, pst_dialect_fault(database->dialect, sqlstate, 0), error,
                           "%.*s%s%.*s (SQLSTATE %s)", (int)length, words, words[length] ? " " PST_WITHHELD : "",
                           (int)strcspn(column, ":"), column, sqlstate);
}

pst_status pst_postgresql_fail(pst_database *database, const PGresult *result, pst_error *error)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *words = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    /* Then it is libpq's own: it has lost the connection, or found no memory. */
    if (!sqlstate || !words)
        return pst_driver_fail(database, PST_FAULT_SYSTEM, error, "%s",
                               PQerrorMessage(pst_postgresql_connection(database)));
    if (database->spec.rules->is_confidential)
        return fail_without_values(database, result, sqlstate, words, error);
    return pst_driver_fail(database, pst_dialect_fault(database->dialect, sqlstate, 0), error, "%s%s%s (SQLSTATE %s)",
                           words, detail ? ": " : "", detail ? detail : "", sqlstate);
}

pst_status pst_postgresql_check(pst_database *database, PGresult *result, pst_error *error)
{
    ExecStatusType outcome = PQresultStatus(result);
    bool has_failed = outcome == PGRES_FATAL_ERROR || outcome == PGRES_BAD_RESPONSE;
    pst_status status = has_failed ? pst_postgresql_fail(database, result, error) : PST_OK;
    PQclear(result);
    return status;
}

uint64_t pst_postgresql_affected(PGresult *result)
{
    return strtoull(PQcmdTuples(result), NULL, 10);
}

pst_status pst_postgresql_describe(pst_database *database, const char *sql, PGresult **result, pst_error *error)
{
    PGconn *connection = pst_postgresql_connection(database);
    PST_TRY(pst_postgresql_check(database, PQprepare(connection, "", sql, 0, NULL), error));
    *result = PQdescribePrepared(connection, "");
    return PQresultStatus(*result) == PGRES_COMMAND_OK ? PST_OK : pst_postgresql_check(database, *result, error);
}

static pst_status probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    PGresult *result = NULL;
    PST_TRY(pst_postgresql_describe(database, sql, &result, error));
    for (int i = 0; i < PQnfields(result); i++) {
        Oid type = PQftype(result, i);
        columns[i].needs_rounding = type == PST_OID_SMALLINT || type == PST_OID_INTEGER || type == PST_OID_BIGINT;
        columns[i].drops_time = type == PST_OID_DATE;
    }
    PQclear(result);
    return PST_OK;
}

static pst_status run(pst_database *database, const char *sql, pst_error *error)
{
    return pst_postgresql_check(database, PQexec(pst_postgresql_connection(database), sql), error);
}

/* libpq would take the rest of such a password for a host, a port or a database, and then name it in its message. */
static bool has_stray_sign(const char *url)
{
    const char *rest = pst_url_rest(url);
    const char *after_user = rest + strcspn(rest, "@/");
    const char *sign = *after_user ? strchr(after_user + 1, '@') : NULL;
    return sign && !memchr(after_user, '=', (size_t)(sign - after_user));
}

static pst_status find_secrets(pst_database *database, pst_error *error)
{
    const char *url = database->spec.connection->url;
    /* libpq's own complaint would quote the URL. */
    PQconninfoOption *options = has_stray_sign(url) ? NULL : PQconninfoParse(url, NULL);
    if (!options)
        return pst_fail(error, PST_INVALID,
                        "the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE with "
                        "libpq's options; in a name or a password, write @ as %%40, / as %%2F and %% as %%25");
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        if (option->val && strstr(option->keyword, "password"))
            *PST_APPEND(&database->arena, database->secrets) = pst_arena_text(&database->arena, option->val);
    }
    PQconninfoFree(options);
    return PST_OK;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static pst_status open_database(pst_database *database, pst_error *error)
{
    PST_TRY(find_secrets(database, error));
    /* The URL overrides what stands before it. SQL_ASCII asks the server to convert nothing. */
    const char *const keywords[] = {"connect_timeout", "fallback_application_name", "dbname", "client_encoding", NULL};
    const char *const values[] = {"60", "penstock", database->spec.connection->url,
                                  database->spec.rules->is_unicode ? "UTF8" : "SQL_ASCII", NULL};
    PGconn *connection = PQconnectdbParams(keywords, values, true);
    if (!connection)
        pst_out_of_memory();
    ((pst_postgresql_database *)database)->connection = connection;
    if (PQstatus(connection) != CONNECTION_OK)
        return pst_postgresql_fail(database, NULL, error);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);
    return run(database, "SET DateStyle = ISO; SET extra_float_digits = 3", error);
}

static void close_database(pst_database *database)
{
    PST_EACH (statement, database->statements)
        pst_buffer_free(&((pst_postgresql_statement *)*statement)->text);
    PQfinish(pst_postgresql_connection(database));
}

static pst_status transact(pst_database *database, pst_transaction_step step, pst_error *error)
{
    switch (step) {
    case PST_BEGIN:
        return run(database, "BEGIN", error);
    case PST_COMMIT:
        /* The server would roll back, and call that a success. */
        if (PQtransactionStatus(pst_postgresql_connection(database)) == PQTRANS_INERROR)
            return pst_fail(error, PST_FAILED, "the transaction cannot be committed, because a statement in it failed");
        return run(database, "COMMIT", error);
    case PST_ROLLBACK:
        return run(database, "ROLLBACK", error);
    default:
        return pst_driver_savepoint(database, step, run, error);
    }
}

const pst_driver pst_postgresql_driver = {
    .database_size = sizeof(pst_postgresql_database),
    .statement_size = sizeof(pst_postgresql_statement),
    .cursor_size = sizeof(pst_postgresql_cursor),
    .open = open_database,
    .close = close_database,
    .transact = transact,
    .prepare = pst_postgresql_prepare,
    .execute = pst_postgresql_execute,
    .start = pst_postgresql_start,
    .next = pst_postgresql_next,
    .probe = probe,
    .finish = pst_postgresql_finish,
};
