/* A subset as one recursive query, for a job that is written down: it finds the rows of the day on which it runs, and
 * holds no value of the data. Each row of the query is a table's number, a row's identity, and how it may lead on. */
#include "testdata/subset/subset.h"

#include <inttypes.h>

enum {
    LEADS_UP,
    LEADS_DOWN_THEN_UP,
    LEADS_BOTH_WAYS,
};

static size_t number_of(const pst_test_plan *plan, const pst_test_table *table)
{
    size_t number = 0;
    while (plan->tables.items[number] != table)
        number++;
    return number;
}

/* A partition and a ctid, or 0 and a rowid. */
static const char *identity_of(const pst_test_table *table, const char *alias, pst_arena *arena)
{
    const char *list = pst_row_set_select_list(table->rows, alias, arena);
    if (table->rows->identity == PST_BY_PARTITION_AND_CTID)
        return list;
    return pst_arena_format(arena, "%s, %s", table->rows->identity == PST_BY_CTID ? "0::oid" : "0", list);
}

static const char *first_rows(const pst_test_plan *plan, const pst_criterion *criterion)
{
    pst_arena *arena = plan->arena;
    const pst_test_table *table = criterion->table;
    pst_row_choice choice = criterion->choice;
    int leads = criterion->is_transactional ? LEADS_BOTH_WAYS : LEADS_DOWN_THEN_UP;
    return pst_arena_format(
        arena,
        "SELECT * FROM (WITH found(part, id, n) AS (SELECT %s, row_number() OVER (ORDER BY %s) - 1 FROM %s WHERE "
        "(%s\n))"
        " SELECT %zu AS t, part, id, %d AS leads FROM found WHERE n %% %" PRIu64 " = 0 AND n * %" PRIu64 " %% %" PRIu64
        " < %" PRIu64 " ORDER BY n LIMIT %" PRIu64 ") chosen",
        identity_of(table, "", arena), pst_choice_order(table, arena), table->sql_name,
        *criterion->where ? criterion->where : "1 = 1", number_of(plan, table), criterion->is_group ? LEADS_UP : leads,
        choice.every, choice.share, PST_WHOLE_SHARE, choice.share, choice.limit ? choice.limit : INT64_MAX);
}

static const char *step(const pst_test_plan *plan, const pst_relation *relation, bool goes_up, const char *earlier)
{
    pst_arena *arena = plan->arena;
    const pst_test_table *from = goes_up ? relation->child : relation->parent;
    const pst_test_table *to = goes_up ? relation->parent : relation->child;
    const char *leads =
        goes_up ? pst_arena_format(arena, "CASE r.leads WHEN %d THEN r.leads ELSE %d END", LEADS_BOTH_WAYS, LEADS_UP)
                : "r.leads";
    return pst_arena_format(
        arena,
        "SELECT %zu, %s, %s FROM %s r, %s c, %s p WHERE r.t = %zu AND r.leads >= %d AND (%s) = (r.part, r.id) AND %s",
        number_of(plan, to), identity_of(to, goes_up ? "p" : "c", arena), leads, earlier, relation->child->sql_name,
        relation->parent->sql_name, number_of(plan, from), goes_up ? LEADS_UP : LEADS_DOWN_THEN_UP,
        identity_of(from, goes_up ? "c" : "p", arena), pst_relation_condition(relation, arena));
}

pst_status pst_lasting_condition(const pst_test_plan *plan, const pst_criteria *criteria, const pst_test_table *table,
                                 const char **condition, pst_error *error)
{
    pst_arena *arena = plan->arena;
    PST_EACH (other, plan->tables) {
        if ((*other)->from->folder || (*other)->rows->identity == PST_BY_VALUES)
            return pst_yaml_fail(
                plan->file->subset, error,
                "a subset can be written as a job only where every table has a rowid or a ctid, and %s has none",
                (*other)->name);
    }
    bool is_sqlite = pst_place_is(table->from, PST_VENDOR_SQLITE);
    const char *earlier = is_sqlite ? "penstock_rows" : "penstock_earlier";
    pst_text_list parts = {0};
    pst_text_list steps = {0};
    PST_EACH (criterion, *criteria) {
        if (criterion->table->from == table->from)
            *PST_APPEND(arena, parts) = first_rows(plan, criterion);
    }
    PST_EACH (relation, plan->relations) {
        if (relation->child->from == table->from && relation->severity != PST_NOT_FOLLOWED)
            *PST_APPEND(arena, steps) = step(plan, relation, true, earlier);
        if (relation->child->from == table->from && relation->severity == PST_MAJOR)
            *PST_APPEND(arena, steps) = step(plan, relation, false, earlier);
    }
    *condition = "1 = 0";
    if (parts.count == 0)
        return PST_OK;
    /* PostgreSQL lets a recursive query name itself only once. */
    const char *all_steps = pst_join_texts(&steps, "\nUNION ", arena);
    if (steps.count > 0)
        *PST_APPEND(arena, parts) =
            is_sqlite ? all_steps
                      : pst_arena_format(arena, "(WITH %s AS (SELECT * FROM penstock_rows)\n%s)", earlier, all_steps);
    *condition = pst_arena_format(arena,
                                  "(%s) IN (WITH RECURSIVE penstock_rows(t, part, id, leads) AS (\n%s)\nSELECT part, "
                                  "id FROM penstock_rows WHERE t = %zu)",
                                  identity_of(table, "", arena), pst_join_texts(&parts, "\nUNION ", arena),
                                  number_of(plan, table));
    return PST_OK;
}
