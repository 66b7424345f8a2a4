/* The rows and the transactions of a load: when units are sent, and what a commit, a rollback and a deadlock do. */
#include "connect/database/writer/transaction.h"

#include "connect/database/hive/hive.h"
#include "connect/database/writer/checkpoint.h"
#include "connect/database/writer/commit_log.h"
#include "connect/database/writer/refusals.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    MOST_DEADLOCK_RETRIES = 10,
    MICROSECONDS_BETWEEN_RETRIES = 100000,
    ROWS_SENT_AHEAD = 256,
    ROLLED_BACK_INDICATOR = 4, /* for an insert; an update and a delete follow */
};

static pst_unit *open_unit(const pst_load *load)
{
    return load->units.items[load->units.count - 1];
}

static void add_unit(pst_load *load)
{
    /* One source row may give a row to every table, and is never split. */
    pst_unit *unit = pst_unit_new(&load->tables, load->unit_rows + load->tables.count);
    *PST_APPEND(load->spec->arena, load->units) = unit;
}

static void keep_first_units(pst_load *load, size_t count)
{
    while (load->units.count > count)
        pst_unit_free(load->units.items[--load->units.count]);
    load->sent_units = 0;
    pst_budget_recount(&load->budget, &load->charged_bytes, 0);
}

static uint64_t count_watched_errors(const pst_load *load)
{
    uint64_t count = 0;
    PST_EACH (tally, load->watched)
        count += (*tally)->errors;
    return count;
}

static void forget_attempts(pst_load *load)
{
    load->sent_units = 0;
    load->has_savepoint = false;
    load->wants_savepoint = false;
    load->is_deadlocked = false;
    PST_EACH (table, load->tables)
        memset((*table)->open_counts, 0, sizeof(*table)->open_counts);
}

void pst_transaction_start(pst_load *load)
{
    keep_first_units(load, 1);
    if (load->units.count == 0)
        add_unit(load);
    pst_unit_clear(open_unit(load));
    forget_attempts(load);
    load->errors_before = count_watched_errors(load);
    load->is_commit_due = false;
    PST_EACH (table, load->tables)
        (*table)->open_rows = 0;
}

typedef enum {
    COMMITTED,
    REJECTED,
    ABANDONED,
} fate;

static void close_counts(pst_table *table, fate end)
{
    for (size_t i = 0; i < PST_COUNT_OF(table->counts); i++) {
        pst_write_counts open = table->open_counts[i];
        table->open_counts[i] = (pst_write_counts){0};
        table->counts[i].requested += open.applied;
        if (end == COMMITTED) {
            table->counts[i].applied += open.applied;
            table->counts[i].affected += open.affected;
            table->tally->rows += open.applied;
        } else if (end == REJECTED) {
            table->counts[i].rejected += open.applied;
            table->tally->dropped += open.applied;
        }
    }
}

void pst_transaction_abandon(pst_load *load)
{
    PST_EACH (table, load->tables)
        close_counts(*table, ABANDONED);
    keep_first_units(load, 0);
}

static void dispatch_duplicate(pst_dispatch *dispatch, pst_duplicate_rule rule)
{
    if (rule == PST_DUPLICATES_KEEP_FIRST)
        dispatch->refusal = "an earlier row has the same primary key, and Duplicate Row Handling is FIRST";
    else if (dispatch->action == PST_ACTION_INSERT)
        dispatch->action = PST_ACTION_UPDATE_ELSE_INSERT;
}

void pst_load_add(pst_table *table, const pst_offered_row *offered)
{
    pst_load *load = table->load;
    pst_dispatch dispatch = table->dispatch[offered->type];
    bool stores_key = !dispatch.refusal && !offered->misfit && dispatch.action != PST_ACTION_DELETE;
    if (table->duplicates && stores_key && !pst_seen_keys_add(&table->seen_keys, offered->columns, offered->row))
        dispatch_duplicate(&dispatch, table->duplicates);
    if (load->token && pst_checkpoint_pass(table, offered)) {
        load->errors_before = count_watched_errors(load);
        return;
    }
    pst_unit *unit = open_unit(load);
    pst_unit_row *row = pst_unit_add(unit, table, offered);
    row->action = (uint8_t)dispatch.action;
    if (dispatch.refusal)
        pst_unit_reject(unit, row, (pst_rejection){.message = dispatch.refusal});
    else if (offered->misfit)
        pst_unit_reject(unit, row, *offered->misfit);
    if (++table->open_rows >= table->commit_interval && table->commit_interval > 0)
        load->is_commit_due = true;
}

static pst_status send_units(pst_load *load, pst_error *error)
{
    for (; load->sent_units < load->units.count; load->sent_units++)
        PST_TRY(pst_apply_unit(load, load->units.items[load->sent_units], error));
    return PST_OK;
}

static bool is_spoilt(const pst_load *load)
{
    return load->rolls_back_on_errors && count_watched_errors(load) != load->errors_before;
}

static pst_status commit(pst_load *load, pst_error *error)
{
    /* Even without rows, its commit may have a table to empty. */
    bool is_hive = pst_connection_is_hive(load->spec->connection);
    if (is_hive)
        PST_TRY(pst_database_begin(load->database, error));
    PST_TRY(pst_checkpoint_write(load, error));
    if (load->hastens_commits)
        PST_TRY(pst_bulk_hasten_commit(load->database, error));
    PST_TRY(pst_database_commit(load->database, error));
    pst_checkpoint_advance(load);
    PST_EACH (table, load->tables)
        (*table)->was_truncated |= is_hive && (*table)->truncates && !load->is_test;
    return PST_OK;
}

static pst_status send_and_commit(pst_load *load, pst_error *error)
{
    PST_TRY(send_units(load, error));
    if (is_spoilt(load))
        return PST_OK;
    PST_TRY(load->before_commit(load->session, error));
    pst_status status = commit(load, error);
    load->is_deadlocked = status != PST_OK && pst_database_last_fault(load->database) == PST_FAULT_DEADLOCK;
    return status;
}

static pst_status in_context_of_targets(const pst_load *load, pst_status status, pst_error *error)
{
    if (load->tables.count > 1)
        return pst_in_context(status, error, "targets on connection %s", load->spec->connection->name);
    return pst_in_context(status, error, "target %s", load->spec->instance);
}

/* A transaction that lost a deadlock is sent again from its first row. */
static pst_status persist(pst_load *load, pst_status (*work)(pst_load *load, pst_error *error), pst_error *error)
{
    pst_status status = work(load, error);
    for (unsigned retry = 1; retry <= MOST_DEADLOCK_RETRIES && load->is_deadlocked && load->retries_deadlocks;
         retry++) {
        pst_run_warn(load->run, "a transaction on connection %s lost a deadlock, and was tried again",
                     load->spec->connection->name);
        forget_attempts(load);
        status = pst_database_rollback(load->database, error);
        usleep(retry * MICROSECONDS_BETWEEN_RETRIES);
        if (status == PST_OK)
            status = work(load, error);
    }
    load->has_failed = status != PST_OK;
    return in_context_of_targets(load, status, error);
}

pst_status pst_load_flush(pst_load *load, pst_error *error)
{
    if (load->has_failed || open_unit(load)->count == 0)
        return PST_OK;
    PST_TRY(persist(load, send_units, error));
    if (load->keeps_units) {
        pst_budget_recount(&load->budget, &load->charged_bytes, load->charged_bytes + open_unit(load)->bytes);
        add_unit(load);
    } else {
        pst_unit_clear(open_unit(load));
        load->sent_units = 0;
    }
    return PST_OK;
}

/* Otherwise the server would stand idle while a unit is filled. A Normal load does not keep a statement open. */
static bool sends_ahead(const pst_load *load)
{
    const pst_table *table = load->tables.items[0];
    return load->tables.count == 1 && table->is_bulk && table->bulk && !load->keeps_units;
}

/* A session that resumes commits nothing until the rows of all its tables have proved to be the same. */
static bool puts_off_commits(const pst_load *load)
{
    if (load->has_rollback_marks || load->rolls_back_on_errors)
        return false;
    PST_EACH (peer, load->peers) {
        if (pst_checkpoint_is_ahead(*peer) || (*peer)->differing_table)
            return true;
    }
    return false;
}

static pst_status start_open_unit(pst_load *load, pst_error *error)
{
    return pst_start_unit(load, open_unit(load), error);
}

static pst_status verify_position(pst_load *load, bool is_last, pst_error *error)
{
    pst_status status = pst_checkpoint_verify(load, is_last, error);
    load->has_failed |= status != PST_OK;
    return status;
}

pst_status pst_load_end_row(pst_load *load, pst_error *error)
{
    if (load->differing_table)
        return verify_position(load, false, error);
    if (load->is_commit_due && !puts_off_commits(load))
        return pst_load_end_transaction(load, PST_MARK_COMMIT, error);
    size_t count = open_unit(load)->count;
    if (count >= load->unit_rows || open_unit(load)->bytes > PST_UNIT_BYTES)
        return pst_load_flush(load, error);
    bool is_due = count > 0 && count % ROWS_SENT_AHEAD == 0 && sends_ahead(load);
    return is_due ? persist(load, start_open_unit, error) : PST_OK;
}

static void reject_unit(const pst_unit *unit)
{
    for (const pst_unit_row *row = unit->rows; row < unit->rows + unit->count; row++) {
        if (!row->rejection)
            row->table->write_reject(row->table->target, ROLLED_BACK_INDICATOR + row->type,
                                     pst_unit_columns(unit, row->table), &(pst_rejection){.row = row->slot});
    }
}

static void log_rollback(const pst_table *table)
{
    const pst_write_counts *open = table->open_counts;
    if (open[PST_ACTION_INSERT].applied + open[PST_ACTION_UPDATE].applied + open[PST_ACTION_DELETE].applied == 0)
        return;
    pst_run_log(table->load->run, "WRITER_1_*_1",
                "WRT_8330 Rolled back [%" PRIu64 "] inserted, [%" PRIu64 "] deleted, [%" PRIu64
                "] updated rows for the target [%s]",
                open[PST_ACTION_INSERT].applied, open[PST_ACTION_DELETE].applied, open[PST_ACTION_UPDATE].applied,
                table->spec->instance);
}

static pst_status roll_back(pst_load *load, pst_error *error)
{
    pst_status status = pst_database_rollback(load->database, error);
    load->has_failed = status != PST_OK;
    PST_TRY(in_context_of_targets(load, status, error));
    if (!load->is_test) {
        PST_EACH (unit, load->units)
            reject_unit(*unit);
    }
    PST_EACH (table, load->tables) {
        log_rollback(*table);
        close_counts(*table, load->is_test ? ABANDONED : REJECTED);
    }
    return PST_OK;
}

static pst_status end_transaction(pst_load *load, bool may_commit, pst_error *error)
{
    /* Its tables were committed together, so one cannot have new rows while another still passes over old ones. */
    if (load->token && (load->units.count > 1 || load->wants_savepoint || open_unit(load)->count > 0))
        PST_TRY(verify_position(load, true, error));
    PST_TRY(persist(load, may_commit ? send_and_commit : send_units, error));
    if (may_commit && !is_spoilt(load)) {
        PST_EACH (table, load->tables)
            close_counts(*table, COMMITTED);
        pst_log_commit(load);
    } else {
        PST_TRY(roll_back(load, error));
    }
    pst_transaction_start(load);
    return PST_OK;
}

/* A test load is one transaction, so that each row meets the ones before it. */
pst_status pst_load_end_transaction(pst_load *load, pst_mark_kind kind, pst_error *error)
{
    if (puts_off_commits(load))
        return PST_OK;
    load->is_commit_due = false;
    return load->is_test ? pst_load_flush(load, error) : end_transaction(load, kind == PST_MARK_COMMIT, error);
}

pst_status pst_load_finish(pst_load *load, pst_error *error)
{
    PST_TRY(end_transaction(load, load->commits_at_end && !load->is_test, error));
    if (load->hastens_commits)
        pst_bulk_await_commits(load->database);
    return PST_OK;
}
