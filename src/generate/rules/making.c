#include "base/spelling.h"
#include "generate/rules/maker.h"
#include "mask/rule.h"

#include <inttypes.h>

#define MOST_ROWS UINT64_C(1000000000)

pst_made_column *pst_made_column_named(const pst_made_table *table, const char *name)
{
    const pst_schema_column *shape = pst_schema_find_column(table->shape, name);
    PST_EACH (column, table->columns) {
        if ((*column)->shape == shape)
            return *column;
    }
    return NULL;
}

pst_type pst_made_type(const pst_made_column *column)
{
    return column->shape->family == PST_FAMILY_ZONED_TIMESTAMP ? pst_widest_type(PST_DATE) : column->shape->type;
}

pst_status pst_maker_find_column(const pst_maker *maker, const char *name, pst_made_column **column, pst_error *error)
{
    const pst_made_table *table = maker->column->table;
    *column = pst_made_column_named(table, name);
    if (*column) {
        (*column)->is_read_by_rule = true;
        return pst_compile_made_column(maker->making, *column, error);
    }
    pst_text_list known = {0};
    PST_EACH (each, table->columns)
        *PST_APPEND(maker->arena, known) = (*each)->shape->name;
    return pst_fail(error, PST_INVALID, "the table has no column %s%s", name,
                    pst_suggestion(name, &known, maker->arena));
}

static pst_status try_rule(pst_making *making, pst_made_column *column, const pst_settings *settings, pst_error *error)
{
    const pst_rule *rule = NULL;
    pst_maker *maker = NULL;
    PST_TRY(pst_rule_from_settings(&pst_generation_language, settings, making->arena, &rule, error));
    if (column->link && rule->form != &pst_parent_maker.form && rule->form != &pst_null_maker.form)
        return pst_fail(error, PST_INVALID, "it is a foreign key, so its rule can only be parent or null");
    column->must_be_unique |= pst_rule_flag(rule, "unique", false);
    PST_TRY(pst_maker_new(making, column, NULL, rule, &maker, error));
    column->maker = maker;
    return PST_OK;
}

static pst_status try_defaults(pst_making *making, pst_made_column *column, pst_error *error)
{
    pst_rule_candidates candidates = pst_default_rules(making, column);
    PST_EACH (candidate, candidates) {
        if (try_rule(making, column, candidate, error) != PST_OK)
            continue;
        const pst_maker *maker = column->maker;
        if (!column->must_be_unique || maker->is_unique_by_row ||
            maker->dimension.size >= column->table->row_count + column->table->existing_rows)
            break;
    }
    if (column->maker)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "no default rule suits its type %s; give it one", column->shape->declared_type);
}

pst_status pst_compile_made_column(pst_making *making, pst_made_column *column, pst_error *error)
{
    if (column->maker)
        return PST_OK;
    if (column->is_being_compiled)
        return pst_fail(error, PST_INVALID, "the values of %s depend on themselves", column->shape->name);
    column->is_being_compiled = true;
    pst_settings settings = {0};
    if (column->node)
        PST_TRY(pst_rule_settings_from_yaml(&pst_generation_language, column->node, making->arena, &settings, error));
    pst_status status = column->node ? try_rule(making, column, &settings, error) : try_defaults(making, column, error);
    const pst_yaml *node = column->node ? column->node : column->table->node;
    return pst_in_context(status, error, "%s, line %zu: %s.%s", node->path, node->line, column->table->name,
                          column->shape->name);
}

/* A link that shares a column with an earlier one must find a parent that agrees. */
static void attach_link(pst_made_link *link)
{
    for (size_t i = 0; i < link->columns.count; i++) {
        pst_made_column *column = link->columns.items[i];
        link->parent_columns.items[i]->is_in_key = true;
        if (column->link || column == link->parent_columns.items[i])
            continue;
        column->link = link;
        column->parent = link->parent_columns.items[i];
    }
}

/* Of a key with several columns, one that is free to count is enough. */
static void mark_keys(const pst_making *making, pst_made_table *table)
{
    if (table->per)
        attach_link(table->per);
    PST_EACH (link, table->links)
        attach_link(*link);
    pst_made_keys keys = pst_unique_keys_of(table, making->arena);
    PST_EACH (key, keys) {
        pst_made_column *free_column = NULL;
        bool is_settled = false;
        PST_EACH (column, *key) {
            (*column)->is_in_key = true;
            is_settled = is_settled || (*column)->must_be_unique;
            bool counts = (*column)->shape->family == PST_FAMILY_INTEGER;
            if (!(*column)->link && !(*column)->node &&
                (counts || (!free_column && (*column)->shape->family == PST_FAMILY_TEXT)))
                free_column = *column;
        }
        if (key->count == 1)
            key->items[0]->must_be_unique = true;
        else if (free_column && !is_settled && free_column->shape->family == PST_FAMILY_INTEGER && table->per &&
                 pst_key_holds(key, &table->per->columns))
            free_column->counts_within_parent = true;
        else if (free_column && !is_settled)
            free_column->must_be_unique = true;
    }
}

static pst_status count_rows(pst_making *making, pst_made_table *table, pst_error *error)
{
    if (!table->per || table->is_counted)
        return PST_OK;
    if (table->is_being_counted)
        return pst_yaml_fail(table->node, error,
                             "the rows of %s are counted per its own; give one table of the circle a number of rows",
                             table->name);
    table->is_being_counted = true;
    pst_made_table *parent = table->per->parent;
    PST_TRY(count_rows(making, parent, error));
    if (parent->row_count > 0 && table->most_children > MOST_ROWS / parent->row_count)
        return pst_yaml_fail(table->node, error, "%s could get more than %" PRIu64 " rows", table->name, MOST_ROWS);
    if (!table->first_children)
        table->first_children = PST_NEW_ARRAY(making->arena, uint64_t, parent->row_count + 1);
    pst_block draw = {table->existing_rows, pst_salt_of(table->name, 0)};
    pst_aes_encrypt(making->aes, &draw, 1);
    for (uint64_t row = 0; row < parent->row_count; row++)
        table->first_children[row + 1] = table->first_children[row] + table->least_children +
                                         pst_draw_below(&draw, table->most_children - table->least_children + 1);
    table->row_count = table->first_children[parent->row_count];
    table->is_counted = true;
    return PST_OK;
}

static pst_status count_all_rows(pst_making *making, uint64_t *total, pst_error *error)
{
    *total = 0;
    PST_EACH (table, making->tables)
        (*table)->is_counted = (*table)->is_being_counted = false;
    PST_EACH (table, making->tables) {
        PST_TRY(count_rows(making, *table, error));
        *total += (*table)->row_count;
    }
    return PST_OK;
}

static pst_status check_parents(pst_made_table *table, pst_error *error)
{
    PST_EACH (link, table->links) {
        bool needs_parent = true;
        PST_EACH (column, (*link)->columns)
            needs_parent = needs_parent && (*column)->shape->is_not_null;
        if (!needs_parent || (*link)->parent->row_count > 0 || table->row_count == 0)
            continue;
        if (!table->may_shrink || table->per)
            return pst_yaml_fail(table->node, error, "each row of %s needs one of %s, which gets none", table->name,
                                 (*link)->parent->name);
        table->row_count = 0;
    }
    return PST_OK;
}

static void close_cipher(void *aes)
{
    pst_aes_close(aes);
}

static void begin(pst_making *making)
{
    if (making->aes)
        return;
    pst_aes_key key = pst_aes_derive_key("", "generation", making->seed);
    making->aes = pst_aes_open(&key);
    pst_arena_defer(making->arena, close_cipher, making->aes);
    making->meanings = pst_meanings_new(making->arena);
}

pst_status pst_making_prepare(pst_making *making, pst_error *error)
{
    begin(making);
    uint64_t total = 0;
    PST_TRY(count_all_rows(making, &total, error));
    PST_EACH (table, making->tables)
        mark_keys(making, *table);
    PST_EACH (table, making->tables) {
        PST_EACH (column, (*table)->columns)
            PST_TRY(pst_compile_made_column(making, *column, error));
    }
    /* A table that shrinks leaves its children fewer parents. */
    for (uint64_t before = UINT64_MAX; total != before;) {
        before = total;
        PST_EACH (table, making->tables) {
            PST_TRY(check_parents(*table, error));
            PST_TRY(pst_group_unique_keys(making, *table, error));
        }
        PST_TRY(count_all_rows(making, &total, error));
    }
    return PST_OK;
}

pst_status pst_make_column(const pst_made_column *column, pst_wanted_rows wanted, const char ***values,
                           pst_error *error)
{
    *values = PST_NEW_ARRAY(wanted.arena, const char *, wanted.count);
    return pst_in_context(pst_maker_run(column->maker, wanted, *values, error), error, "%s.%s", column->table->name,
                          column->shape->name);
}

const char *pst_made_rule_text(const pst_made_column *column, pst_arena *arena)
{
    const pst_rule *rule = column->maker->rule;
    pst_settings settings = {0};
    pst_settings_put(&settings, "rule", rule->form->name, arena);
    PST_EACH (option, rule->options)
        *PST_APPEND(arena, settings) = *option;
    return pst_mask_rule_text(&settings, arena);
}

static pst_made_column *lone_column(const char *name, pst_type type, size_t count, pst_arena *arena)
{
    pst_schema_table *shape = pst_schema_new_table("", "", arena);
    pst_schema_column *described = pst_schema_add_column(shape, name, "", arena);
    described->type = type;
    pst_made_table *table = PST_NEW(arena, pst_made_table);
    *table = (pst_made_table){"", shape, .row_count = count};
    pst_made_column *column = PST_NEW(arena, pst_made_column);
    *column = (pst_made_column){table, described, .must_be_unique = true};
    *PST_APPEND(arena, table->columns) = column;
    return column;
}

const char **pst_make_by_name(pst_making *making, const char *name, pst_type type, size_t count)
{
    begin(making);
    pst_made_column *column = lone_column(name, type, count, making->arena);
    pst_rule_candidates candidates = pst_rules_by_name(making, column);
    pst_error ignored;
    if (candidates.count == 0 || try_rule(making, column, candidates.items, &ignored) != PST_OK ||
        (!column->maker->is_unique_by_row && column->maker->dimension.size < count))
        return NULL;
    uint64_t *rows = PST_TAKE_ARRAY(making->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    const char **values = NULL;
    bool is_made = pst_group_unique_keys(making, column->table, &ignored) == PST_OK &&
                   pst_make_column(column, (pst_wanted_rows){rows, count, making->arena}, &values, &ignored) == PST_OK;
    return is_made ? values : NULL;
}
