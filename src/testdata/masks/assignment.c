/* The mask, rules and policies sections. */
#include "base/file.h"
#include "testdata/masks/masks.h"
#include "testdata/named_rules.h"
#include "testdata/tables.h"

#include <fnmatch.h>

typedef struct {
    const pst_yaml *node;
    const pst_yaml *named_rules; /* may be NULL */
    const char *origin;
    bool is_by_policy;
} assignment;

static pst_status assign(pst_test_plan *plan, const assignment *given, pst_test_column *column, pst_error *error)
{
    if (column->is_structure)
        return pst_yaml_fail(given->node, error, "%s only numbers the rows, and takes no rule",
                             pst_column_title(plan, column));
    const pst_yaml *node = pst_with_named_rule(given->node, given->named_rules, plan->arena);
    column->rule_node = given->node;
    column->rule_origin = given->origin;
    column->is_by_policy = given->is_by_policy;
    if (pst_rule_is_mapplet(node))
        return pst_assign_mapplet(plan, node, column, error);
    PST_TRY(pst_mask_rule_read(node, plan->arena, &column->rule, error));
    column->rule_text = pst_mask_rule_text(&column->rule, plan->arena);
    column->is_masked = !pst_mask_rule_traits(&column->rule, plan->arena).keeps_values;
    return PST_OK;
}

static bool matches(const pst_test_plan *plan, const char *pattern, const pst_test_column *column)
{
    const char *dot = strrchr(pattern, '.');
    const char *table = dot ? pst_arena_text_of_length(plan->arena, pattern, (size_t)(dot - pattern)) : "*";
    return fnmatch(dot ? dot + 1 : pattern, column->shape->name, FNM_CASEFOLD) == 0 &&
           (fnmatch(table, column->table->name, FNM_CASEFOLD) == 0 ||
            fnmatch(table, column->table->shape->name, FNM_CASEFOLD) == 0);
}

/* A column keeps the first rule that it gets. */
static pst_status assign_by_pattern(pst_test_plan *plan, const assignment *given, size_t *match_count, pst_error *error)
{
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns) {
            if ((*column)->is_structure || !matches(plan, given->node->key, *column))
                continue;
            ++*match_count;
            if (!(*column)->rule_node)
                PST_TRY(assign(plan, given, *column, error));
        }
    }
    return PST_OK;
}

static pst_status assign_by_name(pst_test_plan *plan, const pst_yaml *node, pst_error *error)
{
    pst_test_column *column = NULL;
    PST_TRY(pst_require_column(plan, node, node->key, &column, error));
    if (column->rule_node)
        return pst_yaml_fail(node, error, "%s has a rule on line %zu already", pst_column_title(plan, column),
                             column->rule_node->line);
    return assign(plan, &(assignment){node, plan->file->rules, "mask", false}, column, error);
}

static pst_status read_mask(pst_test_plan *plan, const pst_yaml *mask, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(mask, NULL, plan->arena, error));
    PST_EACH (node, mask->children) {
        if (!strchr(node->key, '*'))
            PST_TRY(assign_by_name(plan, node, error));
    }
    PST_EACH (node, mask->children) {
        size_t match_count = 0;
        if (!strchr(node->key, '*'))
            continue;
        PST_TRY(assign_by_pattern(plan, &(assignment){node, plan->file->rules, node->key, true}, &match_count, error));
        if (match_count == 0)
            return pst_yaml_fail(node, error, "%s matches no column", node->key);
    }
    return PST_OK;
}

/* A policy serves many databases, so one of its patterns may match nothing. */
static pst_status read_policy(pst_test_plan *plan, const pst_yaml *policy, pst_error *error)
{
    static const char *const keys[] = {"mask", "rules", NULL};
    const char *origin = pst_arena_format(plan->arena, "policy %s", policy->key);
    const pst_yaml *patterns = policy;
    const pst_yaml *rules = plan->file->rules;
    if (policy->kind == PST_YAML_TEXT) {
        pst_yaml *top = PST_NEW(plan->arena, pst_yaml);
        PST_TRY(pst_yaml_load(pst_path_join(plan->arena, plan->file->folder, policy->text), plan->arena, top, error));
        PST_TRY(pst_yaml_check_keys(top, keys, plan->arena, error));
        patterns = pst_yaml_find(top, "mask");
        rules = pst_yaml_find(top, "rules");
    }
    if (!patterns || patterns->kind != PST_YAML_MAPPING)
        return pst_yaml_fail(policy, error,
                             "a policy holds lines of the form 'pattern: rule', or names a file with those under mask");
    size_t match_count = 0;
    PST_EACH (node, patterns->children)
        PST_TRY(assign_by_pattern(plan, &(assignment){node, rules, origin, true}, &match_count, error));
    if (match_count == 0)
        pst_test_plan_warn(plan, "the %s matches no column", origin);
    return PST_OK;
}

static const pst_test_column *inherited_from(const pst_test_plan *plan, const pst_schema_table *shape, const char *name)
{
    PST_EACH (ancestor, shape->ancestors) {
        const pst_test_table *table = pst_table_of_shape(plan, *ancestor);
        const pst_test_column *column = table ? pst_column_named(table, name) : NULL;
        if (!column || !column->rule_node)
            column = inherited_from(plan, *ancestor, name);
        if (column)
            return column;
    }
    return NULL;
}

/* A query of a table also gives the rows of those that inherit from it, so its rule is meant for them too. */
static pst_status pass_to_heir(const pst_test_plan *plan, pst_test_column *column, pst_error *error)
{
    const pst_test_column *first = inherited_from(plan, column->table->shape, column->shape->name);
    if (!first || (column->rule_node && (!column->is_by_policy || first->is_by_policy)))
        return PST_OK;
    if (pst_column_is_by_mapplet(first))
        return pst_yaml_fail(first->rule_node, error, "%s inherits this column, and needs a rule of its own",
                             column->table->name);
    column->rule_node = first->rule_node;
    column->rule = first->rule;
    column->rule_text = first->rule_text;
    column->rule_origin = pst_arena_format(plan->arena, "inherited from %s", first->table->name);
    column->is_by_policy = first->is_by_policy;
    column->is_masked = first->is_masked;
    return PST_OK;
}

static pst_status pass_to_heirs(const pst_test_plan *plan, pst_error *error)
{
    PST_EACH (table, plan->tables) {
        PST_EACH (column, (*table)->columns)
            PST_TRY(pass_to_heir(plan, *column, error));
    }
    return PST_OK;
}

pst_status pst_assign_masks(pst_test_plan *plan, pst_error *error)
{
    const pst_plan_file *file = plan->file;
    if (file->rules)
        PST_TRY(pst_yaml_check_keys(file->rules, NULL, plan->arena, error));
    if (file->mask)
        PST_TRY(read_mask(plan, file->mask, error));
    if (file->policies)
        PST_TRY(pst_yaml_check_keys(file->policies, NULL, plan->arena, error));
    for (size_t i = 0; file->policies && i < file->policies->children.count; i++)
        PST_TRY(read_policy(plan, &file->policies->children.items[i], error));
    PST_TRY(pass_to_heirs(plan, error));
    return pst_cascade_masks(plan, error);
}

bool pst_column_is_by_mapplet(const pst_test_column *column)
{
    return column->is_masked && column->rule.count == 0;
}

bool pst_table_has_masks(const pst_test_table *table)
{
    bool has_masks = false;
    PST_EACH (column, table->columns)
        has_masks |= (*column)->is_masked;
    return has_masks;
}

bool pst_plan_has_masks(const pst_test_plan *plan)
{
    if (plan->file->generate)
        return false;
    bool has_masks = false;
    PST_EACH (table, plan->tables)
        has_masks |= pst_table_has_masks(*table);
    return has_masks;
}

pst_mask_traits pst_table_traits(const pst_test_plan *plan, const pst_test_table *table)
{
    pst_mask_traits all = {0};
    PST_EACH (column, table->columns) {
        if ((*column)->rule.count == 0)
            continue;
        pst_mask_traits own = pst_mask_rule_traits(&(*column)->rule, plan->arena);
        all.needs_whole_column |= own.needs_whole_column || ((*column)->is_unique && !own.is_repeatable);
        PST_EACH (name, own.columns)
            *PST_APPEND(plan->arena, all.columns) = *name;
        PST_EACH (name, own.connections)
            *PST_APPEND(plan->arena, all.connections) = *name;
    }
    return all;
}
