/* Classes of columns that must have one mask. */
#include "testdata/masks/masks.h"
#include "testdata/tables.h"

static pst_test_column *leader_of(pst_test_column *column)
{
    while (column->leader != column)
        column = column->leader;
    return column;
}

/* A rule that was given by name outweighs one by a pattern. Among those, a mask outweighs keep. */
static int weight_of(const pst_test_column *column)
{
    if (!column->rule_node)
        return 0;
    return column->is_by_policy ? 1 + column->is_masked : 3;
}

static bool is_emptied(const pst_test_column *column)
{
    return strcmp(column->rule_text, "nullify") == 0;
}

static pst_status unite(const pst_test_plan *plan, pst_test_column *first, pst_test_column *second, pst_error *error)
{
    pst_test_column *stronger = leader_of(first);
    pst_test_column *weaker = leader_of(second);
    if (weight_of(weaker) > weight_of(stronger)) {
        stronger = weaker;
        weaker = leader_of(first);
    }
    if (weaker->rule_node && weight_of(weaker) == weight_of(stronger) &&
        strcmp(weaker->rule_text, stronger->rule_text) != 0)
        return pst_yaml_fail(
            weaker->rule_node, error, "%s and %s must hold the same values, so they cannot have the rules %s and %s",
            pst_column_title(plan, stronger), pst_column_title(plan, weaker), stronger->rule_text, weaker->rule_text);
    weaker->leader = stronger;
    return PST_OK;
}

/* A foreign key that becomes NULL refers to nothing, whatever becomes of its parent. */
static pst_status follow_relation(const pst_test_plan *plan, const pst_relation *relation, pst_error *error)
{
    bool cascades = pst_level_flag(&plan->file->level, "auto_cascade");
    for (size_t i = 0; i < relation->columns.count; i++) {
        pst_test_column *child = pst_column_named(relation->child, relation->columns.items[i]);
        pst_test_column *parent = pst_column_named(relation->parent, relation->parent_columns.items[i]);
        parent->is_unique = true;
        bool have_same_rule = child->is_masked == parent->is_masked &&
                              (!child->is_masked || strcmp(child->rule_text, parent->rule_text) == 0);
        if (is_emptied(child))
            continue;
        if (cascades || (have_same_rule && child->is_masked))
            PST_TRY(unite(plan, parent, child, error));
        else if (!have_same_rule && relation->is_declared)
            return pst_yaml_fail(child->is_masked ? child->rule_node : parent->rule_node, error,
                                 "%s refers to %s, so without auto_cascade both need the same rule",
                                 pst_column_title(plan, child), pst_column_title(plan, parent));
    }
    return PST_OK;
}

/* A foreign key is not inherited, but the values in its columns mean the same. */
static pst_status follow_into_heirs(const pst_test_plan *plan, const pst_relation *relation, pst_error *error)
{
    PST_TRY(follow_relation(plan, relation, error));
    PST_EACH (table, plan->tables) {
        PST_EACH (ancestor, (*table)->shape->ancestors) {
            pst_relation inherited = *relation;
            inherited.child = *table;
            if (*ancestor == relation->child->shape)
                PST_TRY(follow_into_heirs(plan, &inherited, error));
        }
    }
    return PST_OK;
}

/* A list of columns, or a column with the list of those that follow it. */
static pst_status read_cascade(const pst_test_plan *plan, const pst_yaml *node, pst_error *error)
{
    pst_text_list names = {0};
    if (node->key)
        *PST_APPEND(plan->arena, names) = node->key;
    PST_TRY(pst_plan_texts(node, plan->arena, &names, error));
    if (names.count < 2)
        return pst_yaml_fail(node, error,
                             "a cascade needs at least two columns, as in - [Customer.City, Invoice.BillingCity]");
    pst_test_column *first = NULL;
    PST_EACH (name, names) {
        pst_test_column *column = NULL;
        PST_TRY(pst_require_column(plan, node, *name, &column, error));
        first = first ? first : column;
        PST_TRY(unite(plan, first, column, error));
    }
    return PST_OK;
}

static pst_status take_leaders_rule(const pst_test_plan *plan, pst_test_column *column, pst_error *error)
{
    pst_test_column *leader = column->leader = leader_of(column);
    if (leader == column || !leader->rule_node)
        return PST_OK;
    if (pst_column_is_by_mapplet(leader) && !pst_column_is_by_mapplet(column))
        return pst_yaml_fail(
            leader->rule_node, error,
            "%s must hold the same values as %s, and a mapplet does not cascade; give it the same rule",
            pst_column_title(plan, column), pst_column_title(plan, leader));
    if (leader->rule.count > 0 && leader->is_masked && !pst_mask_rule_traits(&leader->rule, plan->arena).is_repeatable)
        return pst_yaml_fail(leader->rule_node, error,
                             "%s must hold the same values as %s, but the rule %s does not give a value the same mask "
                             "everywhere; key does",
                             pst_column_title(plan, column), pst_column_title(plan, leader), leader->rule_text);
    if (weight_of(column) < weight_of(leader)) {
        column->rule_node = leader->rule_node;
        column->rule_origin = pst_arena_format(plan->arena, "follows %s", pst_column_title(plan, leader));
    }
    column->rule = leader->rule;
    column->rule_text = leader->rule_text;
    column->is_masked = leader->is_masked;
    return PST_OK;
}

static void mark_unique_columns(const pst_test_table *table, const pst_schema_table *shape)
{
    PST_EACH (index, shape->indexes) {
        for (size_t i = 0; index->kind != PST_INDEX_PLAIN && i < index->columns.count; i++)
            pst_column_named(table, index->columns.items[i])->is_unique = true;
    }
}

/* One of SQLite's columns without a type holds what those of its class hold. */
static void share_with_leader(pst_test_column *column)
{
    pst_test_column *leader = column->leader;
    leader->is_unique |= column->is_unique;
    if (leader->typed_like->family == PST_FAMILY_UNTYPED)
        leader->typed_like = column->shape;
}

pst_status pst_cascade_masks(pst_test_plan *plan, pst_error *error)
{
    const pst_yaml *cascade = plan->file->cascade;
    PST_EACH (relation, plan->relations)
        PST_TRY(follow_into_heirs(plan, relation, error));
    if (cascade && cascade->kind == PST_YAML_TEXT)
        return pst_yaml_fail(
            cascade, error,
            "cascade must be a list of lists of columns, such as - [Customer.City, Invoice.BillingCity]");
    for (size_t i = 0; cascade && i < cascade->children.count; i++)
        PST_TRY(read_cascade(plan, &cascade->children.items[i], error));
    PST_EACH (table, plan->tables) {
        mark_unique_columns(*table, (*table)->shape);
        for (size_t i = 0; *(*table)->shape->partition_key && i < (*table)->catalog->tables.count; i++) {
            if (pst_partition_root((*table)->catalog->tables.items[i]) == (*table)->shape)
                mark_unique_columns(*table, (*table)->catalog->tables.items[i]);
        }
        PST_EACH (column, (*table)->columns) {
            PST_TRY(take_leaders_rule(plan, *column, error));
            share_with_leader(*column);
        }
    }
    PST_EACH (table, plan->tables) {
        PST_EACH (item, (*table)->columns) {
            pst_test_column *column = *item;
            column->is_unique = column->leader->is_unique;
            if (column->shape->family == PST_FAMILY_UNTYPED)
                column->typed_like = column->leader->typed_like;
        }
    }
    return PST_OK;
}
