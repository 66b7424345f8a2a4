/* The ways in which a real value could pass beside the masks. */
#include "testdata/files/files.h"
#include "testdata/masks/masks.h"
#include "testdata/tables.h"

enum {
    MOST_NAMED_COLUMNS = 40
};

/* A masked column that this one shares its bytes with, or is computed from however indirectly; or NULL. */
static const pst_test_column *masked_origin(const pst_test_column *column, size_t depth)
{
    PST_EACH (other, column->table->columns) {
        if (column->table->form == PST_FORM_RECORDS && !pst_keeps_its_form(column->table) && (*other)->is_masked &&
            pst_fields_overlap(&column->field, &(*other)->field))
            return *other;
    }
    if (!column->shape->is_generated || depth > column->table->columns.count)
        return NULL;
    PST_EACH (other, column->table->columns) {
        if (*other == column || !pst_sql_mentions(column->shape->generated_sql, (*other)->shape->name))
            continue;
        const pst_test_column *origin = (*other)->is_masked ? *other : masked_origin(*other, depth + 1);
        if (origin)
            return origin;
    }
    return NULL;
}

static bool is_left_to_database(const pst_test_column *column)
{
    const pst_schema_table *target = column->table->target;
    const pst_schema_column *same = target ? pst_schema_find_column(target, column->shape->name) : NULL;
    return same ? same->is_generated : target != NULL;
}

static pst_status check_generated(pst_test_plan *plan, pst_test_column *column, pst_error *error)
{
    const pst_test_column *origin = masked_origin(column, 0);
    if (is_left_to_database(column)) {
        if (column->is_masked && !(column->is_by_policy && origin))
            return pst_yaml_fail(column->rule_node, error,
                                 "the database computes %s; mask the columns that it is computed from",
                                 pst_column_title(plan, column));
        column->is_masked = false;
        column->rule = (pst_settings){0};
        return PST_OK;
    }
    if (!origin || (column->rule_node && (column->is_masked || !column->is_by_policy)))
        return PST_OK;
    pst_test_plan_warn(
        plan,
        "%s would give away the masked %s, which it derives from, so it becomes NULL; give it a rule to change that",
        pst_column_title(plan, column), origin->shape->name);
    column->rule = (pst_settings){0};
    pst_settings_put(&column->rule, "rule", "nullify", plan->arena);
    column->rule_node = origin->rule_node;
    column->rule_text = "nullify";
    column->rule_origin = pst_arena_format(plan->arena, "derives from %s", origin->shape->name);
    column->is_masked = true;
    column->leader = column;
    return PST_OK;
}

static pst_status check_strictly(const pst_test_plan *plan, pst_error *error)
{
    pst_text_list open = {0};
    const pst_level *level = NULL;
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->rule_node || (*column)->is_structure || is_left_to_database(*column) ||
                !pst_level_flag((*table)->level, "strict"))
                continue;
            level = (*table)->level;
            *PST_APPEND(plan->arena, open) = pst_column_title(plan, *column);
        }
    }
    size_t count = open.count;
    if (count == 0)
        return PST_OK;
    open.count = count < MOST_NAMED_COLUMNS ? count : MOST_NAMED_COLUMNS;
    return pst_refuse_setting(plan, level, "strict", error,
                              "the plan is strict, and %zu %s no rule; mask each, or mark it safe with keep: %s%s",
                              count, count == 1 ? "column has" : "columns have",
                              pst_join_texts(&open, ", ", plan->arena), open.count < count ? " and more" : "");
}

pst_status pst_close_gaps(pst_test_plan *plan, pst_error *error)
{
    PST_EACH (table, plan->tables) {
        PST_EACH (item, (*table)->columns) {
            pst_test_column *column = *item;
            PST_TRY(check_generated(plan, column, error));
            bool is_search_index =
                strcmp(column->shape->declared_type, "tsvector") == 0 && !column->shape->is_generated;
            if (is_search_index && !column->rule_node && pst_table_has_masks(*table))
                pst_test_plan_warn(
                    plan, "%s is copied as it is, and may hold the words of masked columns; give it a rule, or keep",
                    pst_column_title(plan, column));
        }
    }
    return check_strictly(plan, error);
}
