/* From the names in a plan to its tables and columns. */
#include "base/spelling.h"
#include "testdata/tables.h"

static bool is_prefixed(const char *name, const char *prefix, const char *rest)
{
    size_t length = strlen(prefix);
    return strncasecmp(name, prefix, length) == 0 && name[length] == '.' && pst_same_name(name + length + 1, rest);
}

/* How well the name fits: 0 for not at all. */
static int closeness(const pst_test_table *table, const char *name)
{
    if (strcmp(table->name, name) == 0)
        return 3;
    if (pst_same_name(table->name, name))
        return 2;
    return pst_same_name(table->shape->name, name) || is_prefixed(name, table->shape->schema, table->shape->name) ||
           is_prefixed(name, table->level->outer->name, table->name);
}

/* *rival is another that fits as well, or NULL. */
static pst_test_table *find_table(const pst_test_plan *plan, const char *name, const pst_test_table **rival)
{
    pst_test_table *found = NULL;
    int best = 0;
    *rival = NULL;
    PST_EACH (table, plan->tables) {
        int fit = closeness(*table, name);
        if (fit > 0 && fit == best)
            *rival = *table;
        if (fit > best) {
            found = *table;
            best = fit;
            *rival = NULL;
        }
    }
    return found;
}

pst_status pst_require_table(const pst_test_plan *plan, const pst_yaml *node, const char *name, pst_test_table **table,
                             pst_error *error)
{
    const pst_test_table *rival = NULL;
    *table = find_table(plan, name, &rival);
    if (*table && rival)
        return pst_yaml_fail(node, error, "%s could mean %s or %s", name, (*table)->name, rival->name);
    if (*table)
        return PST_OK;
    pst_text_list known = {0};
    PST_EACH (each, plan->tables)
        *PST_APPEND(plan->arena, known) = (*each)->name;
    return pst_yaml_fail(node, error, "the plan has no table %s%s", name, pst_suggestion(name, &known, plan->arena));
}

pst_test_column *pst_column_named(const pst_test_table *table, const char *name)
{
    const pst_schema_column *shape = pst_schema_find_column(table->shape, name);
    return shape ? table->columns.items[shape - table->shape->columns.items] : NULL;
}

pst_status pst_require_own_column(const pst_test_plan *plan, const pst_yaml *node, const pst_test_table *table,
                                  const char *name, pst_test_column **column, pst_error *error)
{
    *column = pst_column_named(table, name);
    if (*column)
        return PST_OK;
    pst_text_list known = {0};
    PST_EACH (shape, table->shape->columns)
        *PST_APPEND(plan->arena, known) = shape->name;
    return pst_yaml_fail(node, error, "%s has no column %s%s", table->name, name,
                         pst_suggestion(name, &known, plan->arena));
}

/* Both names may hold dots of their own. */
pst_status pst_require_column(const pst_test_plan *plan, const pst_yaml *node, const char *name,
                              pst_test_column **column, pst_error *error)
{
    const char *chosen = strrchr(name, '.');
    if (!chosen)
        return pst_yaml_fail(node, error, "%s must be of the form TABLE.COLUMN", name);
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        const pst_test_table *rival = NULL;
        const pst_test_table *table =
            find_table(plan, pst_arena_text_of_length(plan->arena, name, (size_t)(dot - name)), &rival);
        if (table && pst_column_named(table, dot + 1))
            chosen = dot;
    }
    pst_test_table *table = NULL;
    PST_TRY(pst_require_table(plan, node, pst_arena_text_of_length(plan->arena, name, (size_t)(chosen - name)), &table,
                              error));
    return pst_require_own_column(plan, node, table, chosen + 1, column, error);
}

const pst_schema_table *pst_partition_root(const pst_schema_table *shape)
{
    while (*shape->partition_bound && shape->ancestors.count > 0)
        shape = shape->ancestors.items[0];
    return shape;
}

pst_test_table *pst_table_of_shape(const pst_test_plan *plan, const pst_schema_table *shape)
{
    const pst_schema_table *root = shape ? pst_partition_root(shape) : NULL;
    PST_EACH (table, plan->tables) {
        if ((*table)->shape == root)
            return *table;
    }
    return NULL;
}

const char *pst_column_title(const pst_test_plan *plan, const pst_test_column *column)
{
    return pst_arena_format(plan->arena, "%s.%s", column->table->name, column->shape->name);
}
