#include "testdata/tables.h"

static bool are_same_names(const pst_text_list *left, const pst_text_list *right)
{
    bool are_same = left->count == right->count;
    PST_EACH (name, *left)
        are_same = are_same && pst_schema_lists(right, *name);
    return are_same;
}

static bool has_columns(const pst_test_table *table, const pst_text_list *names)
{
    bool has_all = true;
    PST_EACH (name, *names)
        has_all = has_all && pst_column_named(table, *name);
    return has_all;
}

/* The partitions of a table may each have the same foreign key. */
static void add_declared(pst_test_plan *plan, pst_relation relation)
{
    PST_EACH (known, plan->relations) {
        if (known->child == relation.child && known->parent == relation.parent &&
            are_same_names(&known->columns, &relation.columns))
            return;
    }
    if (relation.columns.count == relation.parent_columns.count &&
        has_columns(relation.parent, &relation.parent_columns))
        *PST_APPEND(plan->arena, plan->relations) = relation;
}

static void add_foreign_keys(pst_test_plan *plan, pst_test_table *child, pst_severity severity)
{
    PST_EACH (shape, child->catalog->tables) {
        for (size_t i = 0; pst_partition_root(*shape) == child->shape && i < (*shape)->foreign_keys.count; i++) {
            const pst_schema_foreign_key *key = &(*shape)->foreign_keys.items[i];
            pst_test_table *parent =
                pst_table_of_shape(plan, pst_schema_find_table(child->catalog, key->parent_schema, key->parent_table));
            if (parent)
                add_declared(plan, (pst_relation){child, parent, key->columns, key->parent_columns, severity,
                                                  .is_declared = true});
        }
    }
}

/* An end is TABLE, TABLE.COLUMN, or a list of the latter. */
static pst_status read_end(const pst_test_plan *plan, const pst_yaml *node, pst_test_table **table,
                           pst_text_list *columns, pst_error *error)
{
    pst_text_list names = {0};
    pst_error as_table;
    PST_TRY(pst_plan_texts(node, plan->arena, &names, error));
    if (names.count == 1 && !strchr(names.items[0], '.'))
        return pst_require_table(plan, node, names.items[0], table, error);
    if (names.count == 1 && pst_require_table(plan, node, names.items[0], table, &as_table) == PST_OK)
        return PST_OK;
    *table = NULL;
    PST_EACH (name, names) {
        pst_test_column *column = NULL;
        PST_TRY(pst_require_column(plan, node, *name, &column, error));
        if (*table && *table != column->table)
            return pst_yaml_fail(node, error, "the columns of %s must be in one table", node->key);
        *table = column->table;
        *PST_APPEND(plan->arena, *columns) = column->shape->name;
    }
    return PST_OK;
}

static pst_status read_severity(const pst_yaml *node, pst_severity *severity, pst_error *error)
{
    static const char *const names[] = {[PST_MAJOR] = "major", [PST_MINOR] = "minor", [PST_NOT_FOLLOWED] = "off"};
    const char *text = names[*severity];
    PST_TRY(pst_yaml_text(node, &text, error));
    for (*severity = 0; *severity < PST_COUNT_OF(names); ++*severity) {
        if (pst_same_name(text, names[*severity]))
            return PST_OK;
    }
    return pst_yaml_fail(node, error, "severity must be major, minor or off");
}

static bool describes(const pst_relation *given, const pst_relation *known)
{
    return known->child == given->child && (!given->parent || known->parent == given->parent) &&
           (given->columns.count == 0 || are_same_names(&known->columns, &given->columns)) &&
           (given->parent_columns.count == 0 || are_same_names(&known->parent_columns, &given->parent_columns));
}

static pst_status read_relation(pst_test_plan *plan, const pst_yaml *node, pst_severity severity, pst_error *error)
{
    static const char *const keys[] = {"child", "parent", "severity", NULL};
    PST_TRY(pst_yaml_check_keys(node, keys, plan->arena, error));
    pst_relation given = {.severity = severity};
    PST_TRY(read_end(plan, pst_yaml_find(node, "child"), &given.child, &given.columns, error));
    PST_TRY(read_end(plan, pst_yaml_find(node, "parent"), &given.parent, &given.parent_columns, error));
    PST_TRY(read_severity(pst_yaml_find(node, "severity"), &given.severity, error));
    bool is_known = false;
    PST_EACH (known, plan->relations) {
        if (!describes(&given, known))
            continue;
        if (known->is_nesting && given.severity == PST_NOT_FOLLOWED)
            return pst_yaml_fail(node, error, "%s lies inside %s, so their relation cannot be off", known->child->name,
                                 known->parent->name);
        known->severity = given.severity;
        is_known = true;
    }
    if (is_known)
        return PST_OK;
    const pst_schema_index *key = given.parent ? pst_schema_primary_key(given.parent->shape) : NULL;
    if (key && given.parent_columns.count == 0)
        given.parent_columns = key->columns;
    if (given.columns.count == 0 || given.columns.count != given.parent_columns.count)
        return pst_yaml_fail(
            node, error,
            "no foreign key is like this, and a logical one needs as many columns in parent as in child, as in "
            "{child: Invoice.CustomerId, parent: Customer.CustomerId}");
    *PST_APPEND(plan->arena, plan->relations) = given;
    return PST_OK;
}

static void add_nesting(pst_test_plan *plan, pst_test_table *child)
{
    pst_relation nesting = {child, child->outer, .severity = PST_MAJOR, .is_nesting = true};
    *PST_APPEND(plan->arena, nesting.columns) = PST_OUTER_ROW_NUMBER;
    *PST_APPEND(plan->arena, nesting.parent_columns) = PST_ROW_NUMBER;
    *PST_APPEND(plan->arena, plan->relations) = nesting;
}

pst_status pst_list_relations(pst_test_plan *plan, pst_error *error)
{
    pst_severity severity = pst_level_is(&plan->file->level, "severity", "Minor") ? PST_MINOR : PST_MAJOR;
    PST_EACH (table, plan->tables) {
        if ((*table)->catalog)
            add_foreign_keys(plan, *table, severity);
        if ((*table)->outer)
            add_nesting(plan, *table);
    }
    const pst_yaml *relations = plan->file->relations;
    if (!relations || relations->kind == PST_YAML_EMPTY)
        return PST_OK;
    if (relations->kind != PST_YAML_SEQUENCE)
        return pst_yaml_fail(relations, error, "relations must be a list, with a dash before each");
    PST_EACH (node, relations->children)
        PST_TRY(read_relation(plan, node, severity, error));
    return PST_OK;
}
