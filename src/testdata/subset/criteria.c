/* The subset section of a plan. */
#include "testdata/subset/subset.h"
#include "testdata/tables.h"

#include <math.h>
#include <stdlib.h>

static pst_status read_positive(const pst_test_plan *plan, const pst_yaml *node, double most, bool is_whole,
                                double *number, pst_error *error)
{
    const char *text = "";
    if (!node)
        return PST_OK;
    PST_TRY(pst_yaml_text(node, &text, error));
    PST_TRY(pst_test_plan_paste(plan, node, &text, error));
    char *end = NULL;
    *number = strtod(text, &end);
    end += !is_whole && *end == '%';
    if (*end || !(*number > 0 && *number <= most) || (is_whole && *number != floor(*number)))
        return pst_yaml_fail(node, error, "%s must be %s", node->key,
                             is_whole ? "a whole number from 1 up" : "a number above 0 and up to 100");
    return PST_OK;
}

static pst_status read_choice(const pst_test_plan *plan, const pst_yaml *node, pst_row_choice *choice, pst_error *error)
{
    const double most_rows = 1e15;
    double percent = 100;
    double every = 1;
    double limit = 0;
    PST_TRY(read_positive(plan, pst_yaml_find(node, "percent"), 100, false, &percent, error));
    PST_TRY(read_positive(plan, pst_yaml_find(node, "every"), most_rows, true, &every, error));
    PST_TRY(read_positive(plan, pst_yaml_find(node, "limit"), most_rows, true, &limit, error));
    if (percent < 100 && every > 1)
        return pst_yaml_fail(node, error, "give either percent or every");
    *choice =
        (pst_row_choice){(uint64_t)fmax(1, round(percent / 100 * PST_WHOLE_SHARE)), (uint64_t)every, (uint64_t)limit};
    return PST_OK;
}

static pst_status read_group(pst_test_plan *plan, const pst_yaml *node, pst_criteria *criteria, pst_error *error)
{
    static const char *const keys[] = {"group", NULL};
    pst_text_list names = {0};
    PST_TRY(pst_yaml_check_keys(node, keys, plan->arena, error));
    PST_TRY(pst_plan_texts(pst_yaml_find(node, "group"), plan->arena, &names, error));
    if (names.count == 0)
        return pst_yaml_fail(node, error, "the group names no table");
    PST_EACH (name, names) {
        pst_criterion criterion = {.node = node, .where = "", .choice = PST_EVERY_ROW, .is_group = true};
        PST_TRY(pst_require_table(plan, node, *name, &criterion.table, error));
        *PST_APPEND(plan->arena, *criteria) = criterion;
    }
    return PST_OK;
}

static pst_status read_entity(pst_test_plan *plan, const pst_yaml *node, pst_criteria *criteria, pst_error *error)
{
    static const char *const keys[] = {"table", "where", "percent", "every", "limit", "integrity", "group", NULL};
    PST_TRY(pst_yaml_check_keys(node, keys, plan->arena, error));
    if (pst_yaml_find(node, "group"))
        return read_group(plan, node, criteria, error);
    const pst_yaml *where = pst_yaml_find(node, "where");
    pst_criterion criterion = {.node = where ? where : node, .where = ""};
    const char *name = NULL;
    const char *integrity = pst_level_text(&plan->file->level, "integrity");
    PST_TRY(pst_yaml_text(pst_yaml_find(node, "table"), &name, error));
    if (!name)
        return pst_yaml_fail(node, error, "each part of a subset needs a table or a group");
    PST_TRY(pst_require_table(plan, node, name, &criterion.table, error));
    PST_TRY(pst_yaml_text(where, &criterion.where, error));
    PST_TRY(pst_test_plan_paste(plan, where, &criterion.where, error));
    if (where && pst_text_is_blank(criterion.where))
        return pst_yaml_fail(where, error, "where has no condition");
    PST_TRY(pst_yaml_text(pst_yaml_find(node, "integrity"), &integrity, error));
    criterion.is_transactional = pst_same_name(integrity, "transactional");
    if (!criterion.is_transactional && !pst_same_name(integrity, "referential"))
        return pst_yaml_fail(pst_yaml_find(node, "integrity"), error, "integrity must be referential or transactional");
    PST_TRY(read_choice(plan, node, &criterion.choice, error));
    *PST_APPEND(plan->arena, *criteria) = criterion;
    return PST_OK;
}

static bool reach(pst_test_plan *plan, pst_test_tables *reached, pst_test_table *table)
{
    PST_EACH (known, *reached) {
        if (*known == table)
            return false;
    }
    *PST_APPEND(plan->arena, *reached) = table;
    return true;
}

/* Breadth first from the entities, a relation stays major only where it is the first to reach its child. */
static void optimize_relations(pst_test_plan *plan, const pst_criteria *criteria)
{
    pst_test_tables reached = {0};
    bool *is_needed = PST_NEW_ARRAY(plan->arena, bool, plan->relations.count);
    PST_EACH (criterion, *criteria) {
        if (!criterion->is_group)
            reach(plan, &reached, criterion->table);
    }
    for (size_t next = 0; next < reached.count; next++) {
        PST_EACH (relation, plan->relations) {
            if (relation->child == reached.items[next] && relation->severity != PST_NOT_FOLLOWED)
                reach(plan, &reached, relation->parent);
            if (relation->parent == reached.items[next] && relation->severity == PST_MAJOR &&
                reach(plan, &reached, relation->child))
                is_needed[relation - plan->relations.items] = true;
        }
    }
    PST_EACH (relation, plan->relations) {
        if (relation->severity == PST_MAJOR && !is_needed[relation - plan->relations.items])
            relation->severity = PST_MINOR;
    }
}

pst_status pst_read_criteria(pst_test_plan *plan, pst_criteria *criteria, pst_error *error)
{
    const pst_yaml *subset = plan->file->subset;
    if (!subset || (subset->kind != PST_YAML_TEXT && subset->children.count == 0))
        return PST_OK;
    if (subset->kind != PST_YAML_SEQUENCE)
        PST_TRY(read_entity(plan, subset, criteria, error));
    for (size_t i = 0; subset->kind == PST_YAML_SEQUENCE && i < subset->children.count; i++)
        PST_TRY(read_entity(plan, &subset->children.items[i], criteria, error));
    PST_EACH (relation, plan->relations) {
        const pst_place *child = relation->child->from;
        const pst_place *parent = relation->parent->from;
        if (relation->severity != PST_NOT_FOLLOWED && child != parent && !(child->folder && parent->folder))
            return pst_yaml_fail(
                subset, error,
                "a subset cannot follow the relation of %s to %s, which leaves a database; give it severity: off",
                relation->child->name, relation->parent->name);
    }
    if (pst_level_flag(&plan->file->level, "optimize_relations"))
        optimize_relations(plan, criteria);
    return PST_OK;
}
