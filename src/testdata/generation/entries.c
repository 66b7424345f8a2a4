/* The entries of the generate section: how many rows each table gets, and the rules of columns. */
#include "testdata/generation/generation.h"
#include "testdata/masks/masks.h"
#include "testdata/named_rules.h"
#include "testdata/tables.h"

enum {
    USUAL_ROWS = 100,
    USUAL_MOST_CHILDREN = 3,
};

typedef struct {
    size_t rows;
    size_t least_children;
    size_t most_children;
    bool counts_children;
    const pst_yaml *per;
} amount;

static pst_made_table *made_of(const pst_test_plan *plan, const pst_making *making, const pst_test_table *table)
{
    size_t place = 0;
    while (plan->tables.items[place] != table)
        place++;
    return making->tables.items[place];
}

static pst_made_columns columns_named(const pst_made_table *table, const pst_text_list *names, pst_arena *arena)
{
    pst_made_columns columns = {0};
    PST_EACH (name, *names)
        *PST_APPEND(arena, columns) = pst_made_column_named(table, *name);
    return columns;
}

static void add_table(pst_making *making, const pst_test_table *table, const pst_yaml *node)
{
    pst_made_table *made = PST_NEW(making->arena, pst_made_table);
    *made = (pst_made_table){.name = table->name, .shape = table->shape, .node = node, .may_shrink = true};
    PST_EACH (each, table->columns) {
        pst_made_column *column = PST_NEW(making->arena, pst_made_column);
        *column = (pst_made_column){.table = made, .shape = (*each)->shape};
        *PST_APPEND(making->arena, made->columns) = column;
    }
    *PST_APPEND(making->arena, making->tables) = made;
}

static void add_link(const pst_test_plan *plan, const pst_making *making, const pst_relation *relation)
{
    pst_made_link *link = PST_NEW(plan->arena, pst_made_link);
    link->child = made_of(plan, making, relation->child);
    link->parent = made_of(plan, making, relation->parent);
    link->columns = columns_named(link->child, &relation->columns, plan->arena);
    link->parent_columns = columns_named(link->parent, &relation->parent_columns, plan->arena);
    if (!relation->is_declared && link->parent_columns.count == 1)
        link->parent_columns.items[0]->must_be_unique = true;
    *PST_APPEND(plan->arena, link->child->links) = link;
}

static pst_status read_amount(const pst_yaml *node, pst_arena *arena, amount *read, pst_error *error)
{
    static const char *const keys[] = {"rows", "per", "min", "max", NULL};
    if (node->kind != PST_YAML_MAPPING) {
        read->counts_children = false;
        return pst_yaml_count(node, &read->rows, error);
    }
    PST_TRY(pst_yaml_check_keys(node, keys, arena, error));
    read->per = pst_yaml_find(node, "per");
    read->counts_children = read->per || pst_yaml_find(node, "min") || pst_yaml_find(node, "max");
    PST_TRY(pst_yaml_count(pst_yaml_find(node, "rows"), &read->rows, error));
    PST_TRY(pst_yaml_count(pst_yaml_find(node, "max"), &read->most_children, error));
    read->least_children = read->least_children < read->most_children ? read->least_children : read->most_children;
    PST_TRY(pst_yaml_count(pst_yaml_find(node, "min"), &read->least_children, error));
    if (read->least_children > read->most_children && pst_yaml_find(node, "max"))
        return pst_yaml_fail(node, error, "min is above max");
    read->most_children = read->most_children > read->least_children ? read->most_children : read->least_children;
    return PST_OK;
}

static void count_per(pst_made_table *table, pst_made_link *link, const amount *given)
{
    table->per = link;
    table->least_children = given->least_children;
    table->most_children = given->most_children;
}

static pst_status choose_parent(pst_made_table *table, const pst_yaml *node, const amount *given, pst_error *error)
{
    const char *name = NULL;
    size_t match_count = 0;
    PST_TRY(pst_yaml_text(given->per, &name, error));
    PST_EACH (link, table->links) {
        bool is_named = pst_is_wanted_name(name, (*link)->parent->name);
        PST_EACH (column, (*link)->columns)
            is_named = is_named || pst_same_name((*column)->shape->name, name);
        if (is_named) {
            count_per(table, *link, given);
            match_count++;
        }
    }
    if (match_count == 0)
        return pst_yaml_fail(node, error, "%s has no foreign key%s%s", table->name, name ? " to or in " : "",
                             name ? name : "");
    return match_count == 1
               ? PST_OK
               : pst_yaml_fail(node, error, "%s has several such keys; name the column of one with per", table->name);
}

/* A mapplet runs in the job, on rows in which the column has its default rule's value. */
static pst_status read_rule(pst_test_plan *plan, const pst_making *making, const pst_yaml *node, pst_error *error)
{
    pst_test_column *column = NULL;
    PST_TRY(pst_require_column(plan, node, node->key, &column, error));
    if (column->rule_node || column->shape->is_generated)
        return pst_yaml_fail(node, error, "%s %s", node->key,
                             column->rule_node ? "has a rule already" : "is computed by the database");
    column->rule_node = node;
    column->rule_origin = "generate";
    const pst_yaml *rule = pst_with_named_rule(node, plan->file->rules, plan->arena);
    if (pst_rule_is_mapplet(rule))
        return pst_assign_mapplet(plan, rule, column, error);
    pst_made_column_named(made_of(plan, making, column->table), column->shape->name)->node = rule;
    return PST_OK;
}

static pst_status read_entry(pst_test_plan *plan, const pst_making *making, const pst_yaml *node, amount given,
                             pst_error *error)
{
    pst_test_table *table = NULL;
    if (pst_require_table(plan, node, node->key, &table, error) != PST_OK)
        return strchr(node->key, '.') ? read_rule(plan, making, node, error) : PST_INVALID;
    pst_made_table *made = made_of(plan, making, table);
    PST_TRY(read_amount(node, plan->arena, &given, error));
    if (given.counts_children && pst_yaml_find(node, "rows"))
        return pst_yaml_fail(node, error, "give rows, or children per a parent, not both");
    made->node = node;
    made->row_count = given.rows;
    made->may_shrink = false;
    return given.counts_children ? choose_parent(made, node, &given, error) : PST_OK;
}

static bool descends_from(const pst_made_table *table, const pst_made_table *ancestor, size_t most_steps)
{
    for (; table != ancestor && table->per && most_steps > 0; most_steps--)
        table = table->per->parent;
    return table == ancestor;
}

static void give_usual_amount(const pst_making *making, pst_made_table *table, const amount *usual)
{
    table->row_count = table->shape->ancestors.count > 0 ? 0 : usual->rows;
    for (size_t i = 0; usual->counts_children && table->row_count > 0 && !table->per && i < table->links.count; i++) {
        pst_made_link *link = table->links.items[i];
        if (link->columns.items[0]->shape->is_not_null && !descends_from(link->parent, table, making->tables.count))
            count_per(table, link, usual);
    }
}

pst_status pst_read_generation(pst_test_plan *plan, pst_making *making, pst_error *error)
{
    const pst_yaml *section = plan->file->generate;
    PST_EACH (table, plan->tables)
        add_table(making, *table, section);
    PST_EACH (relation, plan->relations)
        add_link(plan, making, relation);
    amount usual = {USUAL_ROWS, 1, USUAL_MOST_CHILDREN, .per = NULL};
    const pst_yaml *others = section->kind == PST_YAML_TEXT ? section : pst_yaml_find(section, "*");
    if (others != section)
        PST_TRY(pst_yaml_check_keys(section, NULL, plan->arena, error));
    if (others)
        PST_TRY(read_amount(others, plan->arena, &usual, error));
    if (usual.per)
        return pst_yaml_fail(usual.per, error, "per is for a table that is named");
    PST_EACH (entry, section->children) {
        if (entry != others)
            PST_TRY(read_entry(plan, making, entry, usual, error));
    }
    PST_EACH (table, making->tables) {
        if ((*table)->may_shrink)
            give_usual_amount(making, *table, &usual);
    }
    return PST_OK;
}
