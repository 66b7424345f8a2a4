/* A load before its first row and after its last: the order of tables, the connection, scripts and truncation. */
#include "connect/database/writer/load.h"

#include "connect/database/dialect.h"
#include "connect/database/hive/hive.h"
#include "connect/database/script.h"
#include "connect/database/shadow/shadow.h"
#include "connect/database/url.h"
#include "connect/database/writer/create.h"
#include "connect/database/writer/statements.h"
#include "connect/database/writer/transaction.h"

void pst_load_join(pst_load *load, pst_table *table)
{
    table->load = load;
    *PST_APPEND(load->spec->arena, load->tables) = table;
}

static bool refers_to_any(const pst_table *child, pst_table *const *tables, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pst_table_refers_to(child, tables[i]))
            return true;
    }
    return false;
}

/* Otherwise the order stays as it is, also among tables whose keys form a circle. */
static void put_parents_first(pst_table **tables, size_t count)
{
    for (; count > 1; tables++, count--) {
        size_t next = 0;
        while (next < count && refers_to_any(tables[next], tables, count))
            next++;
        if (next == count)
            continue;
        pst_table *parent = tables[next];
        memmove(tables + 1, tables, next * sizeof(pst_table *));
        tables[0] = parent;
    }
}

void pst_load_arrange(pst_load *load)
{
    if (pst_property_flag(load->spec->session, "Constraint based load ordering"))
        put_parents_first(load->tables.items, load->tables.count);
    for (size_t i = 0; i < load->tables.count; i++) {
        pst_table *table = load->tables.items[i];
        table->position = i;
        table->first_instance = 0;
        while (!pst_same_name(load->tables.items[table->first_instance]->name, table->name))
            table->first_instance++;
    }
}

static void open_table(pst_table *table)
{
    pst_table_quote_name(table);
    memset(table->statements, 0, sizeof table->statements);
    table->bulk = NULL;
    table->load->hastens_commits &= table->is_bulk && table->commit_interval > 0;
    table->seen_keys = (pst_seen_keys){0};
    if (!table->duplicates)
        return;
    PST_EACH (key, table->keys) {
        pst_key_part part = {.column = *key, .kind = table->spec->columns[*key].type.kind};
        *PST_APPEND(table->spec->arena, table->seen_keys.layout.parts) = part;
    }
    pst_seen_keys_open(&table->seen_keys, &table->load->budget);
}

pst_status pst_load_connect(pst_load *load, pst_run *run, pst_error *error)
{
    const pst_connector_spec *spec = load->spec;
    pst_database_spec database = {spec->connection, PST_DATABASE_WRITE, spec->rules, run->scratch_folder};
    PST_TRY(pst_in_context(pst_database_open(&database, &load->database, error), error, "target %s", spec->instance));
    load->run = run;
    load->budget = pst_budget_share(&run->budget, spec->instance, "the uncommitted rows and the keys of a load");
    load->is_test = run->is_test_load;
    load->rolls_back_on_errors = pst_property_flag(spec->session, "Rollback Transactions on Errors");
    load->retries_deadlocks = pst_property_flag(spec->session, "Session retry on deadlock");
    load->keeps_units = load->has_rollback_marks || !load->commits_at_end || load->rolls_back_on_errors ||
                        load->retries_deadlocks || !pst_database_dialect(load->database)->set_savepoint;
    load->hastens_commits = pst_database_has_bulk_paths(load->database);
    load->unit_rows = pst_unit_rows_for(&load->tables);
    PST_EACH (table, load->tables)
        open_table(*table);
    pst_transaction_start(load);
    if (!pst_connection_is_hive(spec->connection))
        return PST_OK;
    return pst_in_context(pst_hive_check_staging(load->database, error), error, "target %s", spec->instance);
}

static pst_status run_script(const pst_table *table, const char *setting, pst_error *error)
{
    const pst_connector_spec *spec = table->spec;
    pst_script script = {spec->instance, setting, spec->properties, spec->session, spec->rules};
    pst_status status = pst_script_run(&script, table->load->database, table->load->run, error);
    return pst_in_context(status, error, "target %s", spec->instance);
}

pst_status pst_load_run_script(pst_load *load, const char *setting, pst_error *error)
{
    PST_EACH (table, load->tables)
        PST_TRY(run_script(*table, setting, error));
    return PST_OK;
}

static pst_status verify(pst_table *table, pst_error *error)
{
    pst_status status = pst_table_probe(table, error);
    pst_error refusal;
    if (status != PST_OK && table->creates)
        status = pst_table_create(table, table->load->database, &table->load->scratch, &refusal) == PST_OK
                     ? pst_table_probe(table, error)
                     : pst_in_context(status, error, "it cannot be created (%s)", refusal.message);
    PST_TRY(status);
    return pst_table_open_bulk(table, error);
}

pst_status pst_load_verify(pst_load *load, pst_error *error)
{
    PST_EACH (table, load->tables)
        PST_TRY(pst_in_context(verify(*table, error), error, "target %s", (*table)->spec->instance));
    return PST_OK;
}

/* After truncation, which spares copying the rows. A copy may store values in its own way, so it is probed again. */
static pst_status take_copies(pst_load *load, pst_error *error)
{
    PST_EACH (table, load->tables)
        PST_TRY(pst_in_context(pst_shadow_take(load->database, (*table)->sql_name, error), error, "target %s",
                               (*table)->spec->instance));
    return pst_load_verify(load, error);
}

pst_status pst_load_truncate(pst_load *load, pst_error *error)
{
    size_t count = load->tables.count;
    pst_table **tables = pst_arena_copy(&load->scratch, load->tables.items, count * sizeof(pst_table *));
    put_parents_first(tables, count);
    while (count-- > 0) {
        pst_table *table = tables[count];
        if (!table->truncates || load->is_test)
            continue;
        PST_TRY(pst_in_context(pst_table_truncate(table, error), error, "target %s", table->spec->instance));
        table->was_truncated = !pst_connection_is_hive(load->spec->connection);
    }
    return pst_database_is_shadowed(load->database) ? take_copies(load, error) : PST_OK;
}

void pst_load_close(pst_load *load)
{
    if (!load->database)
        return;
    pst_database_close(load->database);
    load->database = NULL;
    pst_transaction_abandon(load);
    PST_EACH (table, load->tables)
        pst_seen_keys_free(&(*table)->seen_keys);
    pst_arena_free(&load->scratch);
}
