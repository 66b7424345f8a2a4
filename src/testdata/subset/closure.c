/* The search for a subset's rows. */
#include "testdata/subset/subset.h"

static const char *name_in(const pst_test_table *table, const char *name, pst_arena *arena)
{
    return pst_sql_name(table->rows->place->dialect, name, arena);
}

/* The parent's column comes first, so that SQLite compares with its collation, as it does for a foreign key. */
const char *pst_relation_condition(const pst_relation *relation, pst_arena *arena)
{
    pst_text_list parts = {0};
    for (size_t i = 0; i < relation->columns.count; i++)
        *PST_APPEND(arena, parts) =
            pst_arena_format(arena, "p.%s = c.%s", name_in(relation->parent, relation->parent_columns.items[i], arena),
                             name_in(relation->child, relation->columns.items[i], arena));
    return pst_join_texts(&parts, " AND ", arena);
}

const char *pst_choice_order(const pst_test_table *table, pst_arena *arena)
{
    const pst_schema_index *key = table->form == PST_FORM_TABLE ? pst_schema_primary_key(table->shape) : NULL;
    return key ? pst_sql_names(table->rows->place->dialect, "", &key->columns, arena)
               : pst_join_texts(&table->rows->columns, ", ", arena);
}

static pst_status add_first_rows(const pst_test_plan *plan, const pst_criterion *criterion, pst_error *error)
{
    pst_arena *arena = plan->arena;
    const pst_test_table *table = criterion->table;
    pst_row_choice choice = criterion->choice;
    bool is_partial = choice.share < PST_WHOLE_SHARE || choice.every > 1 || choice.limit > 0;
    /* Spark would take WHERE (name) for an alias with a list of columns. */
    const char *sql = pst_arena_format(arena, "SELECT %s FROM %s WHERE 1 = 1 AND (%s\n)%s%s",
                                       pst_row_set_select_list(table->rows, "", arena), table->sql_name,
                                       *criterion->where ? criterion->where : "1 = 1", is_partial ? " ORDER BY " : "",
                                       is_partial ? pst_choice_order(table, arena) : "");
    pst_error fault;
    if (pst_row_set_read(table->rows, sql, choice, &fault) != PST_OK)
        return pst_yaml_fail(criterion->node, error, "the rows of %s: %s", table->name, fault.message);
    return PST_OK;
}

/* Adds the rows at the other end of the relation, for the members of the table that the condition finds. */
static pst_status cross(const pst_relation *relation, bool goes_up, const char *condition, pst_arena *arena,
                        pst_error *error)
{
    pst_row_set *found = goes_up ? relation->parent->rows : relation->child->rows;
    if (found->is_whole)
        return PST_OK;
    const char *sql =
        pst_arena_format(arena, "SELECT %s%s FROM %s c JOIN %s p ON %s WHERE %s", goes_up ? "DISTINCT " : "",
                         pst_row_set_select_list(found, goes_up ? "p" : "c", arena), relation->child->sql_name,
                         relation->parent->sql_name, pst_relation_condition(relation, arena), condition);
    return pst_in_context(pst_row_set_read(found, sql, PST_EVERY_ROW, error), error, "the relation of %s to %s",
                          relation->child->name, relation->parent->name);
}

static bool leads_on(const pst_relation *relation, const pst_test_table *table, bool goes_up)
{
    return goes_up ? relation->child == table && relation->severity != PST_NOT_FOLLOWED
                   : relation->parent == table && relation->severity == PST_MAJOR;
}

static pst_status take_step(const pst_test_plan *plan, const pst_test_table *table, bool goes_up, pst_error *error)
{
    pst_row_set *set = table->rows;
    size_t *followed = goes_up ? &set->followed_up : &set->followed_down;
    size_t first = *followed;
    size_t count =
        set->members.count - first < pst_row_set_step(set) ? set->members.count - first : pst_row_set_step(set);
    *followed += count;
    pst_arena scratch = {0};
    const char *condition =
        set->is_whole ? "1 = 1" : pst_row_set_condition(set, first, count, goes_up ? "c" : "p", &scratch);
    pst_status status = PST_OK;
    PST_EACH (relation, plan->relations) {
        if (status == PST_OK && leads_on(relation, table, goes_up))
            status = cross(relation, goes_up, condition, &scratch, error);
    }
    pst_arena_free(&scratch);
    return status;
}

static pst_status follow(const pst_test_plan *plan, bool goes_up, bool goes_down, pst_error *error)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        PST_EACH (table, plan->tables) {
            const pst_row_set *set = (*table)->rows;
            bool steps_down = goes_down && set->followed_down < set->members.count;
            bool steps_up = goes_up && !set->is_whole && set->followed_up < set->members.count;
            if (steps_down)
                PST_TRY(take_step(plan, *table, false, error));
            if (steps_up)
                PST_TRY(take_step(plan, *table, true, error));
            has_moved |= steps_down || steps_up;
        }
    }
    return PST_OK;
}

static pst_status add_entities(const pst_test_plan *plan, const pst_criteria *criteria, bool is_transactional,
                               pst_error *error)
{
    PST_EACH (criterion, *criteria) {
        if (!criterion->is_group && criterion->is_transactional == is_transactional)
            PST_TRY(add_first_rows(plan, criterion, error));
    }
    return follow(plan, is_transactional, true, error);
}

pst_status pst_choose_rows(pst_test_plan *plan, const pst_criteria *criteria, pst_error *error)
{
    PST_EACH (table, plan->tables) {
        (*table)->rows = pst_row_set_new(plan, *table, (*table)->from->folder ? plan->scratch : (*table)->from);
        if ((*table)->rows->columns.count == 0)
            return pst_yaml_fail(plan->file->subset, error, "nothing tells the rows of %s apart; give it a key",
                                 (*table)->name);
    }
    /* The transactional rows come first: they need nothing more, and nothing that is added later may lead down again.
     */
    PST_TRY(add_entities(plan, criteria, true, error));
    PST_TRY(add_entities(plan, criteria, false, error));
    bool is_empty = true;
    PST_EACH (criterion, *criteria) {
        criterion->table->rows->is_whole |= criterion->is_group;
        is_empty &= !criterion->is_group && criterion->table->rows->members.count == 0;
    }
    if (is_empty)
        pst_test_plan_warn(plan, "the subset finds no row");
    PST_EACH (criterion, *criteria) {
        if (criterion->is_group)
            PST_TRY(take_step(plan, criterion->table, true, error));
    }
    return follow(plan, true, false, error);
}

pst_status pst_count_rows(const pst_test_plan *plan, const pst_test_table *table, uint64_t *count, pst_error *error)
{
    const pst_row_set *set = table->rows;
    bool is_whole = !set || set->is_whole;
    *count = set ? set->members.count : 0;
    if (!is_whole && set->is_exact)
        return PST_OK;
    const pst_place *place = table->from->folder ? plan->scratch : table->from;
    const char *condition = is_whole ? "1 = 1" : pst_row_set_condition(set, 0, set->members.count, "", plan->arena);
    return pst_database_count(
        place->database, pst_arena_format(plan->arena, "SELECT COUNT(*) FROM %s WHERE %s", table->sql_name, condition),
        count, error);
}
