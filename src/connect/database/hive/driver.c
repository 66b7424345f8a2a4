/* Sessions and calls of HiveServer2's TCLIService, and what stands in for transactions. */
#include "connect/database/hive/internal.h"

#include "connect/database/texts.h"
#include "connect/database/tokens.h"

enum {
    ASKED_PROTOCOL = 7,    /* HIVE_CLI_SERVICE_PROTOCOL_V8 */
    COLUMNAR_PROTOCOL = 5, /* V6 */
    LAST_GOOD_STATUS = 1,
    LONGEST_COMPLAINT = 900,
};

/* The numbers of fields in TCLIService.thrift. */
enum {
    RESPONSE_STATUS = 1,
    STATUS_CODE = 1,
    STATUS_SQLSTATE = 3,
    STATUS_MESSAGE = 5,
    OPEN_PROTOCOL = 1,
    OPEN_USER = 2,
    OPENED_PROTOCOL = 2,
    OPENED_SESSION = 3,
    CLOSE_SESSION = 1,
};

pst_buffer *pst_hive_begin_call(pst_hive *hive, const char *method)
{
    hive->method = method;
    hive->message.length = 0;
    hive->sequence = hive->sequence % INT32_MAX + 1;
    pst_thrift_begin_call(&hive->message, method, hive->sequence);
    return &hive->message;
}

pst_status pst_hive_fail(const pst_hive *hive, pst_thrift status, pst_error *error)
{
    pst_string words = pst_thrift_string(pst_thrift_field(status, STATUS_MESSAGE));
    pst_string state = pst_thrift_string(pst_thrift_field(status, STATUS_SQLSTATE));
    const char *stack = memmem(words.bytes, words.length, "\n\tat ", strlen("\n\tat "));
    if (stack)
        words.length = (size_t)(stack - words.bytes);
    /* The server quotes values and statements as it likes. */
    if (hive->base.spec.rules->is_confidential)
        words = pst_string_of("the server refused it " PST_WITHHELD);
    if (words.length == 0)
        words = pst_string_of("the server ended it, and gave no reason");
    int length = (int)(words.length < LONGEST_COMPLAINT ? words.length : LONGEST_COMPLAINT);
    if (state.length != strlen("00000"))
        return pst_fail(error, PST_FAILED, "%.*s", length, words.bytes);
    return pst_fail(error, PST_FAILED, "%.*s (SQLSTATE %.5s)", length, words.bytes, state.bytes);
}

pst_status pst_hive_call(pst_hive *hive, pst_buffer *reply, pst_thrift *response, pst_error *error)
{
    pst_thrift_end_call(&hive->message);
    PST_TRY(pst_hive_exchange(&hive->transport, &hive->message, reply, error));
    PST_TRY(pst_thrift_read_reply((pst_string){reply->bytes, reply->length}, hive->method, hive->sequence, response,
                                  error));
    pst_thrift status = pst_thrift_field(*response, RESPONSE_STATUS);
    pst_thrift code = pst_thrift_field(status, STATUS_CODE);
    bool is_good = code.type == PST_THRIFT_I32 && (uint64_t)pst_thrift_integer(code) <= LAST_GOOD_STATUS;
    return is_good ? PST_OK : pst_hive_fail(hive, status, error);
}

static pst_status open_session(pst_hive *hive, pst_error *error)
{
    pst_buffer *request = pst_hive_begin_call(hive, "OpenSession");
    pst_thrift_add_integer(request, OPEN_PROTOCOL, PST_THRIFT_I32, ASKED_PROTOCOL);
    pst_thrift_add_text(request, OPEN_USER, hive->address.user);
    pst_thrift response;
    PST_TRY(pst_hive_call(hive, &hive->reply, &response, error));
    pst_thrift session = pst_thrift_field(response, OPENED_SESSION);
    if (session.type != PST_THRIFT_STRUCT)
        return pst_fail(error, PST_FAILED, "the server opened no session");
    hive->session = session;
    hive->session.bytes.bytes = pst_arena_copy(&hive->base.arena, session.bytes.bytes, session.bytes.length);
    if (pst_thrift_integer(pst_thrift_field(response, OPENED_PROTOCOL)) < COLUMNAR_PROTOCOL)
        return pst_fail(error, PST_UNSUPPORTED, "a server older than Hive 0.13 is not supported");
    return PST_OK;
}

static pst_status open_database(pst_database *database, pst_error *error)
{
    pst_hive *hive = (pst_hive *)database;
    pst_arena *arena = &database->arena;
    PST_TRY(pst_hadoop_address_read(database->spec.connection->url, arena, &hive->address, error));
    *PST_APPEND(arena, database->secrets) = hive->address.password;
    PST_TRY(pst_hive_connect(&hive->transport, &hive->address, arena, error));
    PST_TRY(open_session(hive, error));
    if (!*hive->address.path)
        return PST_OK;
    const char *name = pst_sql_name(database->dialect, hive->address.path + 1, arena);
    return pst_hive_run(hive, pst_arena_format(arena, "USE %s", name), error);
}

static void close_database(pst_database *database)
{
    pst_hive *hive = (pst_hive *)database;
    if (hive->session.type) {
        pst_thrift response;
        pst_error ignored;
        pst_thrift_add_value(pst_hive_begin_call(hive, "CloseSession"), CLOSE_SESSION, hive->session);
        (void)!pst_hive_call(hive, &hive->reply, &response, &ignored);
    }
    PST_EACH (stage, hive->stages)
        pst_file_close(&(*stage)->rows);
    pst_hdfs_close(hive->staging);
    pst_hive_disconnect(&hive->transport);
    pst_buffer_free(&hive->message);
    pst_buffer_free(&hive->reply);
}

static pst_status transact(pst_database *database, pst_transaction_step step, pst_error *error)
{
    pst_hive *hive = (pst_hive *)database;
    if (step == PST_COMMIT)
        PST_TRY(pst_hive_load_stages(hive, error));
    PST_EACH (each, hive->stages) {
        pst_hive_stage *stage = *each;
        if (step == PST_SET_SAVEPOINT)
            stage->saved_size = stage->size;
        else if (step == PST_RETURN_TO_SAVEPOINT)
            stage->size = stage->saved_size;
        else
            stage->size = stage->saved_size = 0;
    }
    bool is_too_late = hive->has_changed && (step == PST_ROLLBACK || step == PST_RETURN_TO_SAVEPOINT);
    if (step != PST_SET_SAVEPOINT)
        hive->has_changed = false;
    return is_too_late ? pst_fail(error, PST_FAILED, "Hive cannot undo the statements that have run") : PST_OK;
}

/* The protocol has no prepared statements. Where a job is being verified, the server is asked for a plan instead. */
static pst_status prepare(pst_statement *statement, pst_error *error)
{
    pst_database *database = statement->database;
    const char *sql;
    PST_TRY(pst_hive_bind(statement, NULL, 0, &database->arena, &sql, error));
    if (!database->spec.connection->is_read_only || pst_sql_plain_query(sql).length == 0)
        return PST_OK;
    pst_text_rows plan;
    PST_TRY(pst_database_texts(database, pst_arena_format(&database->arena, "EXPLAIN %s", sql), 1, &database->arena,
                               &plan, error));
    /* Spark gives its complaint in place of the plan. */
    if (plan.count == 0 || !strstr(plan.items[0][0], "Error occurred during query planning"))
        return PST_OK;
    const char *words = plan.items[plan.count > 1][0];
    return pst_fail(error, PST_FAILED, "%.*s", LONGEST_COMPLAINT,
                    database->spec.rules->is_confidential ? PST_WITHHELD : words);
}

/* Values are fitted to their columns as they are staged. */
static pst_status probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    (void)columns;
    return pst_hive_run((pst_hive *)database, sql, error);
}

const pst_driver pst_hive_driver = {
    .database_size = sizeof(pst_hive),
    .statement_size = sizeof(pst_hive_statement),
    .cursor_size = sizeof(pst_hive_cursor),
    .open = open_database,
    .close = close_database,
    .transact = transact,
    .prepare = prepare,
    .execute = pst_hive_insert,
    .start = pst_hive_start,
    .next = pst_hive_next,
    .probe = probe,
    .finish = pst_hive_finish,
};
