#include "transform/sql/runner.h"

#include "base/file.h"
#include "transform/sql/template.h"

enum {
    FETCH_ROWS = 256
};

struct pst_prepared_sql {
    const char *text;
    pst_statement *statement;
};

/* The work for one input row. */
typedef struct {
    pst_sql_runner *runner;
    pst_frame *frame;
    size_t row;
    pst_sql_answers answers;
    uint64_t row_count; /* of its queries */
    bool has_queried;
    bool is_unguarded; /* the fault is in the transaction around the statement */
    bool is_mismatch;  /* the fault is that the result does not fit the ports */
} request;

pst_status pst_sql_runner_open(pst_sql_runner *runner, const pst_run *run, pst_error *error)
{
    return runner->connection_port ? PST_OK : pst_own_database_open(&runner->own, run, error);
}

void pst_sql_runner_close(pst_sql_runner *runner)
{
    memset(&runner->prepared, 0, sizeof runner->prepared);
    pst_arena_free(&runner->arena);
    pst_own_database_close(&runner->own);
}

pst_status pst_sql_runner_end_transaction(pst_sql_runner *runner, pst_mark_kind kind, pst_error *error)
{
    if (!runner->is_in_transaction)
        return PST_OK;
    runner->is_in_transaction = false;
    pst_database *database = runner->own.database;
    return kind == PST_MARK_COMMIT ? pst_database_commit(database, error) : pst_database_rollback(database, error);
}

static const char *text_of(const request *work, const pst_node_port *port)
{
    pst_value value = pst_vector_get(work->frame->batch.columns[port->inner_column], PST_STRING, work->row);
    return value.is_null ? "" : pst_arena_text_of_length(work->frame->memory, value.string.bytes, value.string.length);
}

static pst_status connect_for_row(const request *work, pst_error *error)
{
    pst_sql_runner *runner = work->runner;
    const char *name = text_of(work, runner->connection_port);
    if (runner->own.database && pst_same_name(name, runner->own.spec.connection->name))
        return PST_OK;
    if (!*name)
        return pst_fail(error, PST_FAILED, "%s names no connection", runner->connection_port->name);
    pst_sql_runner_close(runner);
    name = pst_arena_text(runner->binder->arena, name);
    PST_TRY(pst_own_database_bind(&runner->own, runner->binder, runner->node, name, error));
    return pst_own_database_open(&runner->own, work->frame->run, error);
}

static pst_status find_text(const request *work, const char **text, pst_error *error)
{
    const pst_sql_runner *runner = work->runner;
    pst_frame *frame = work->frame;
    *text = runner->query;
    if (runner->pastes)
        *text = pst_template_paste(runner->node, runner->query, frame->batch.columns, work->row, frame->memory);
    if (!runner->script_port)
        return PST_OK;
    const pst_binder *binder = runner->binder;
    const char *path = binder->find_script_path(binder->session, text_of(work, runner->script_port), frame->memory);
    pst_string script;
    PST_TRY(pst_file_load(path, frame->memory, &script, error));
    *text = script.bytes + (strncmp(script.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    return PST_OK;
}

static pst_status prepare_once(pst_sql_runner *runner, const char *text, pst_bound_sql bound, pst_statement **statement,
                               pst_error *error)
{
    PST_EACH (prepared, runner->prepared) {
        *statement = (*prepared)->statement;
        if (strcmp((*prepared)->text, text) == 0)
            return PST_OK;
    }
    pst_type *types = PST_NEW_ARRAY(&runner->arena, pst_type, bound.ports.count);
    for (size_t i = 0; i < bound.ports.count; i++)
        types[i] = bound.ports.items[i]->type;
    PST_TRY(pst_database_prepare(runner->own.database, bound.sql, types, bound.ports.count, statement, error));
    pst_prepared_sql *prepared = PST_NEW(&runner->arena, pst_prepared_sql);
    *prepared = (pst_prepared_sql){pst_arena_text(&runner->arena, text), *statement};
    *PST_APPEND(&runner->arena, runner->prepared) = prepared;
    return PST_OK;
}

static pst_status start_statement(const request *work, const char *text, pst_cursor **cursor, pst_error *error)
{
    pst_sql_runner *runner = work->runner;
    const pst_type *types = runner->result_types.items;
    pst_bound_sql bound = pst_template_bind(runner->node, text, work->frame->memory);
    if (runner->script_port || bound.ports.count == 0)
        return pst_database_query(runner->own.database, text, types, runner->result_types.count, cursor, error);
    pst_statement *statement = NULL;
    PST_TRY(prepare_once(runner, text, bound, &statement, error));
    pst_vector *values = PST_NEW_ARRAY(work->frame->memory, pst_vector, bound.ports.count);
    for (size_t i = 0; i < bound.ports.count; i++)
        values[i] = work->frame->batch.columns[bound.ports.items[i]->inner_column];
    return pst_statement_query(statement, values, work->row, types, runner->result_types.count, cursor, error);
}

static void add_answer(request *work, pst_sql_answer answer)
{
    *PST_APPEND(work->frame->memory, work->answers) = answer;
}

static pst_status take_rows(request *work, pst_cursor *cursor, pst_error *error)
{
    const pst_sql_runner *runner = work->runner;
    work->has_queried = true;
    work->is_mismatch = pst_cursor_column_count(cursor) > runner->result_types.count;
    if (work->is_mismatch)
        return pst_fail(error, PST_FAILED, "the query gives %zu columns, but there are only %zu output ports for them",
                        pst_cursor_column_count(cursor), runner->result_types.count);
    for (;;) {
        uint64_t room = runner->most_rows ? runner->most_rows - work->row_count : FETCH_ROWS;
        pst_fetched fetched = {0};
        PST_TRY(pst_cursor_fetch(cursor, room > 0 && room < FETCH_ROWS ? room : FETCH_ROWS, work->frame->memory,
                                 &fetched, error));
        if (fetched.row_count > 0 && room == 0)
            pst_run_warn(work->frame->run, "%s: rows beyond its Max Output Row Count were dropped", runner->node->name);
        if (fetched.row_count == 0 || room == 0)
            return PST_OK;
        work->is_mismatch = fetched.errors.count > 0;
        if (work->is_mismatch)
            return pst_fail(error, PST_FAILED, "%s: %s", fetched.errors.items[0].port, fetched.errors.items[0].message);
        work->row_count += fetched.row_count;
        for (size_t row = 0; row < fetched.row_count; row++)
            add_answer(work, (pst_sql_answer){.columns = fetched.columns, .row = row});
    }
}

static pst_status execute(request *work, const char *statement, pst_error *error)
{
    pst_cursor *cursor = NULL;
    PST_TRY(start_statement(work, statement, &cursor, error));
    pst_status status = PST_OK;
    bool is_query = pst_cursor_column_count(cursor) > 0;
    if (is_query && !work->runner->script_port)
        status = take_rows(work, cursor, error);
    else if (!is_query && work->runner->reports_counts)
        add_answer(work, (pst_sql_answer){.affected = {.integer = (int64_t)pst_cursor_affected(cursor)}});
    pst_cursor_close(cursor);
    return status;
}

static pst_status begin_statement(pst_sql_runner *runner, pst_error *error)
{
    if (!runner->is_in_transaction)
        PST_TRY(pst_database_begin(runner->own.database, error));
    runner->is_in_transaction = true;
    return pst_database_set_savepoint(runner->own.database, error);
}

/* In a transaction, a savepoint keeps one statement's failure from undoing the others. */
static pst_status execute_guarded(request *work, const char *statement, pst_error *error)
{
    pst_database *database = work->runner->own.database;
    if (work->runner->commits_itself)
        return execute(work, statement, error);
    work->is_unguarded = begin_statement(work->runner, error) != PST_OK;
    if (work->is_unguarded)
        return PST_FAILED;
    pst_status status = execute(work, statement, error);
    if (status != PST_OK && pst_database_last_fault(database) != PST_FAULT_SYSTEM)
        work->is_unguarded = pst_database_return_to_savepoint(database, error) != PST_OK;
    return status;
}

static void add_fault(request *work, const pst_error *error, bool is_counted, bool is_fatal)
{
    const char *message = pst_arena_text(work->frame->memory, error->message);
    if (!work->is_mismatch && !is_fatal)
        add_answer(work, (pst_sql_answer){.error = message, .affected = {.is_null = true}});
    if (is_counted)
        pst_frame_add_error(work->frame,
                            (pst_row_error){.row = (pst_row)work->row, .is_abort = is_fatal, .message = message});
    else
        pst_run_log(work->frame->run, "TRANSF_1_1_1", "%s: %s", work->runner->node->name, message);
}

/* A bad statement is the row's own affair, but a failing disk or a connection that no longer answers ends the session.
 */
static bool is_out_of_order(const pst_sql_runner *runner)
{
    pst_database *database = runner->own.database;
    if (pst_database_last_fault(database) != PST_FAULT_FATAL)
        return pst_database_last_fault(database) == PST_FAULT_SYSTEM;
    pst_vendor vendor = pst_database_dialect(database)->vendor;
    const char *probe = vendor == PST_VENDOR_ORACLE ? "SELECT 1 FROM DUAL" : "SELECT 1";
    pst_error ignored;
    return pst_database_execute(database, vendor == PST_VENDOR_DB2 ? "VALUES 1" : probe, NULL, &ignored) != PST_OK;
}

static void run_statements(request *work, pst_text_list statements)
{
    pst_sql_runner *runner = work->runner;
    PST_EACH (statement, statements) {
        pst_error error;
        if (execute_guarded(work, *statement, &error) == PST_OK)
            continue;
        bool is_fatal = work->is_unguarded || is_out_of_order(runner);
        bool goes_on = runner->continues && !work->is_mismatch && !is_fatal;
        add_fault(work, &error, !goes_on, is_fatal);
        if (work->is_mismatch)
            work->answers.count = 0;
        if (!goes_on)
            return;
    }
    if (work->answers.count == 0 && (!work->has_queried || runner->has_passed_ports))
        add_answer(work, (pst_sql_answer){.affected = {.integer = 0}});
}

pst_sql_answers pst_sql_runner_run(pst_sql_runner *runner, pst_frame *frame, size_t row)
{
    request work = {.runner = runner, .frame = frame, .row = row};
    pst_error error;
    const char *text = NULL;
    if (runner->connection_port && connect_for_row(&work, &error) != PST_OK) {
        add_fault(&work, &error, true, runner->must_connect);
    } else if (find_text(&work, &text, &error) != PST_OK) {
        add_fault(&work, &error, true, false);
    } else {
        run_statements(&work, pst_split_sql(text, frame->memory));
    }
    return work.answers;
}
