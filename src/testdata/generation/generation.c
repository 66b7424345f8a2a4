#include "testdata/generation/generation.h"

#include "mask/rule.h"
#include "testdata/places.h"
#include "testdata/tables.h"

#include <stdlib.h>

enum {
    BATCH_ROWS = 2048,
};

pst_status pst_admit_generation(pst_test_plan *plan, pst_error *error)
{
    pst_plan_file *file = plan->file;
    if (!file->generate)
        return PST_OK;
    const pst_yaml *const others[] = {file->subset, file->mask, file->policies, file->cascade};
    for (size_t i = 0; i < PST_COUNT_OF(others); i++) {
        if (others[i])
            return pst_yaml_fail(others[i], error, "a plan that generates rows cannot also have %s", others[i]->key);
    }
    PST_EACH (source, file->level.inner) {
        if (pst_level_flag(*source, "in_place"))
            return pst_refuse_setting(plan, *source, "in_place", error, "generated rows go to a target, not in place");
        pst_plan_value value = pst_level_value(*source, "target");
        value.setting = pst_level_value(*source, "source").setting;
        if (!*pst_level_text(*source, "source") && value.node)
            *PST_APPEND(plan->arena, (*source)->values) = value;
    }
    return PST_OK;
}

bool pst_generates_in_own_schema(const pst_test_table *table)
{
    return pst_level_value(table->level, "source").node == pst_level_value(table->level, "target").node;
}

static pst_status find_connection(void *self, const pst_made_table *table, const char *name,
                                  const pst_connection **connection, pst_error *error)
{
    pst_test_plan *plan = self;
    pst_place *place = NULL;
    PST_EACH (each, plan->tables) {
        if ((*each)->shape == table->shape && pst_same_name(name, PST_DICTIONARY_CONNECTION))
            PST_TRY(pst_find_place(plan, (*each)->level, "dictionary_connection", &place, error));
    }
    *connection = place && !place->folder ? &place->connection : pst_connections_find(&plan->options.connections, name);
    return *connection ? PST_OK
                       : pst_fail(error, PST_INVALID, "a table of values needs the plan's dictionary_connection");
}

/* What the target keeps, which the new rows must not repeat. */
static pst_status note_existing_rows(const pst_test_plan *plan, const pst_test_table *table, pst_made_table *made,
                                     pst_error *error)
{
    if (!table->target || table->is_new || pst_level_flag(table->level, "truncate"))
        return PST_OK;
    pst_place *to = table->to;
    PST_TRY(pst_place_open(plan, to, error));
    const char *name = pst_sql_table_name(to->dialect, table->target->schema, table->target->name, plan->arena);
    PST_TRY(pst_database_count(to->database, pst_arena_format(plan->arena, "SELECT COUNT(*) FROM %s", name),
                               &made->existing_rows, error));
    for (size_t i = 0; i < table->columns.count && made->existing_rows > 0; i++) {
        const pst_schema_column *target = table->columns.items[i]->target;
        if (!target || (target->family != PST_FAMILY_INTEGER && target->family != PST_FAMILY_DECIMAL))
            continue;
        const char **row = NULL;
        const char *sql = pst_arena_format(plan->arena, "SELECT MAX(%s) FROM %s",
                                           pst_sql_name(to->dialect, target->name, plan->arena), name);
        PST_TRY(pst_database_first_row(to->database, sql, 1, plan->arena, &row, error));
        made->columns.items[i]->largest = strtoll(row[0], NULL, 10);
    }
    return PST_OK;
}

static pst_status add_batch(pst_statement *insertion, const pst_made_table *made, uint64_t first_row, pst_arena *arena,
                            pst_error *error)
{
    size_t count = made->row_count - first_row < BATCH_ROWS ? made->row_count - first_row : BATCH_ROWS;
    uint64_t *rows = PST_TAKE_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = first_row + i;
    pst_vector *columns = PST_TAKE_ARRAY(arena, pst_vector, made->columns.count);
    for (size_t place = 0; place < made->columns.count; place++) {
        const char **texts = NULL;
        PST_TRY(pst_make_column(made->columns.items[place], (pst_wanted_rows){rows, count, arena}, &texts, error));
        columns[place] = pst_vector_new(arena, PST_STRING, count);
        for (size_t i = 0; i < count; i++)
            pst_vector_set(columns[place], PST_STRING, i,
                           (pst_value){.string = pst_string_of(texts[i] ? texts[i] : ""), .is_null = !texts[i]});
    }
    return pst_statement_execute(insertion, columns, pst_select_all(arena, count), NULL, error);
}

static pst_status fill_table(const pst_test_plan *plan, const pst_test_table *table, const pst_made_table *made,
                             pst_error *error)
{
    pst_database *database = plan->scratch->database;
    pst_type *types = PST_TAKE_ARRAY(plan->arena, pst_type, made->columns.count);
    pst_text_list marks = {0};
    PST_EACH (column, made->columns) {
        types[marks.count] =
            (pst_type){(*column)->shape->family == PST_FAMILY_BINARY ? PST_BINARY : PST_STRING, PST_UNLIMITED, 0};
        *PST_APPEND(plan->arena, marks) = "?";
    }
    const char *sql = pst_arena_format(plan->arena, "INSERT INTO %s VALUES (%s)", table->sql_name,
                                       pst_join_texts(&marks, ", ", plan->arena));
    pst_statement *insertion = NULL;
    PST_TRY(pst_database_prepare(database, sql, types, marks.count, &insertion, error));
    PST_TRY(pst_database_begin(database, error));
    pst_arena batch = {0};
    pst_status status = PST_OK;
    for (uint64_t row = 0; row < made->row_count && status == PST_OK; row += BATCH_ROWS) {
        pst_arena_reset(&batch);
        status = add_batch(insertion, made, row, &batch, error);
    }
    pst_arena_free(&batch);
    return status == PST_OK ? pst_database_commit(database, error) : status;
}

static bool feeds_other_mapplet(const pst_test_column *column)
{
    PST_EACH (use, column->table->mapplets) {
        bool reads_it = false;
        bool fills_it = false;
        PST_EACH (input, use->inputs)
            reads_it |= pst_column_named(column->table, input->value) == column;
        PST_EACH (output, use->outputs)
            fills_it |= pst_column_named(column->table, output->value) == column;
        if (reads_it && !fills_it)
            return true;
    }
    return false;
}

/* Mapplets run last and side by side, so whatever rested on one's column would rest on a value that is not loaded. */
static pst_status check_mapplets(const pst_test_plan *plan, const pst_test_table *table, const pst_made_table *made,
                                 pst_error *error)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const pst_test_column *column = table->columns.items[i];
        const pst_made_column *values = made->columns.items[i];
        const char *obstacle = NULL;
        if (column->shape->is_generated)
            obstacle = "is computed by the database";
        else if (values->is_in_key || values->link)
            obstacle = "is part of a key";
        else if (values->is_read_by_rule || feeds_other_mapplet(column))
            obstacle = "is read by another column's rule";
        if (column->is_masked && obstacle)
            return pst_yaml_fail(column->rule_node, error, "%s %s, so a mapplet cannot fill it",
                                 pst_column_title(plan, column), obstacle);
    }
    return PST_OK;
}

static pst_status stand_in(pst_test_plan *plan, pst_test_table *table, const pst_made_table *made, pst_error *error)
{
    pst_text_list names = {0};
    PST_TRY(pst_scratch_place(plan, &table->from, error));
    for (size_t i = 0; i < made->columns.count; i++) {
        *PST_APPEND(plan->arena, names) = made->columns.items[i]->shape->name;
        pst_test_column *column = table->columns.items[i];
        if (!column->is_masked)
            column->rule_text = pst_made_rule_text(made->columns.items[i], plan->arena);
        if (!column->rule_node)
            column->rule_origin = "default";
    }
    table->sql_name = pst_arena_format(plan->arena, "generated_%s", table->label);
    table->rows_generated = made->row_count;
    const char *sql = pst_arena_format(plan->arena, "CREATE TABLE %s (%s)", table->sql_name,
                                       pst_sql_names(table->from->dialect, "", &names, plan->arena));
    return pst_database_execute(table->from->database, sql, NULL, error);
}

pst_status pst_generate_tables(pst_test_plan *plan, bool makes_rows, pst_error *error)
{
    const char *seed = "";
    if (!plan->file->generate)
        return PST_OK;
    PST_TRY(pst_pasted_setting(plan, &plan->file->level, "seed", &seed, error));
    if (seed[strspn(seed, "0123456789")])
        return pst_refuse_setting(plan, &plan->file->level, "seed", error, "seed must be a whole number");
    pst_making *making = PST_NEW(plan->arena, pst_making);
    *making = (pst_making){plan->arena,
                           &plan->rules,
                           *seed ? strtoull(seed, NULL, 10) : 1,
                           .scratch_folder = plan->scratch_folder,
                           .self = plan,
                           .find_connection = find_connection};
    PST_EACH (table, plan->tables) {
        if ((*table)->from->folder)
            return pst_yaml_fail(plan->file->generate, error,
                                 "generation takes its tables from a database, and %s is a file", (*table)->name);
    }
    PST_TRY(pst_read_generation(plan, making, error));
    for (size_t i = 0; i < plan->tables.count; i++)
        PST_TRY(note_existing_rows(plan, plan->tables.items[i], making->tables.items[i], error));
    PST_TRY(pst_making_prepare(making, error));
    for (size_t i = 0; i < plan->tables.count; i++)
        PST_TRY(check_mapplets(plan, plan->tables.items[i], making->tables.items[i], error));
    for (size_t i = 0; i < plan->tables.count; i++) {
        PST_TRY(stand_in(plan, plan->tables.items[i], making->tables.items[i], error));
        if (makes_rows)
            PST_TRY(pst_in_context(fill_table(plan, plan->tables.items[i], making->tables.items[i], error), error, "%s",
                                   plan->file->path));
    }
    return PST_OK;
}
