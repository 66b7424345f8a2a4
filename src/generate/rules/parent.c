/* A foreign key: the key of a row of the parent. */
#include "generate/rules/maker.h"

#define NO_ROW UINT64_MAX

static pst_status parent_compile(pst_maker *maker, pst_error *error)
{
    pst_made_column *column = maker->column;
    if (!column->link)
        return pst_fail(error, PST_INVALID, "the rule parent is for foreign keys; declare one under relations");
    return pst_compile_made_column(maker->making, column->parent, error);
}

static bool may_be_empty(const pst_made_link *link)
{
    PST_EACH (column, link->columns) {
        if (!(*column)->shape->is_not_null && (*column)->link == link)
            return true;
    }
    return false;
}

/* Within one table the parent comes earlier, which makes a tree. Its root has no parent, or else itself. */
static uint64_t pick_row(const pst_made_link *link, pst_lot *lot)
{
    if (link == link->child->per)
        return pst_parent_row_of(link->child, lot->row);
    if (link->parent != link->child || link->dimension.group)
        return link->parent->row_count > 0 ? lot->index : NO_ROW;
    return lot->row == 0 && may_be_empty(link) ? NO_ROW : pst_draw_below(&lot->draw, lot->row);
}

/* Sets agrees[i] to whether row i has, in the columns that other links fill, what its parent has. */
static pst_status compare_shared(const pst_maker *maker, pst_wanted_rows children, const uint64_t *parents,
                                 bool *agrees, pst_error *error)
{
    const pst_made_link *link = maker->column->link;
    memset(agrees, true, children.count);
    for (size_t place = 0; place < link->columns.count; place++) {
        const char **own = NULL;
        const char **theirs = NULL;
        if (link->columns.items[place]->link == link)
            continue;
        PST_TRY(pst_make_column(link->columns.items[place], children, &own, error));
        PST_TRY(pst_make_column(link->parent_columns.items[place],
                                (pst_wanted_rows){parents, children.count, children.arena}, &theirs, error));
        for (size_t i = 0; i < children.count; i++)
            agrees[i] = agrees[i] && (!own[i] || (theirs[i] && strcmp(own[i], theirs[i]) == 0));
    }
    return PST_OK;
}

/* Each row that disagrees with its parent tries the next, until it has tried them all. */
static pst_status find_agreeing(const pst_maker *maker, pst_wanted_rows wanted, uint64_t *parents, pst_error *error)
{
    const pst_made_link *link = maker->column->link;
    size_t *places = PST_TAKE_ARRAY(wanted.arena, size_t, wanted.count);
    uint64_t *children = PST_TAKE_ARRAY(wanted.arena, uint64_t, wanted.count);
    uint64_t *tried = PST_TAKE_ARRAY(wanted.arena, uint64_t, wanted.count);
    bool *agrees = PST_TAKE_ARRAY(wanted.arena, bool, wanted.count);
    size_t count = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        if (parents[i] != NO_ROW)
            places[count++] = i;
    }
    for (uint64_t round = 0; count > 0 && round < link->parent->row_count; round++) {
        for (size_t i = 0; i < count; i++) {
            children[i] = wanted.rows[places[i]];
            tried[i] = parents[places[i]] = (parents[places[i]] + (round > 0)) % link->parent->row_count;
        }
        pst_arena_mark mark = pst_arena_position(wanted.arena);
        PST_TRY(compare_shared(maker, (pst_wanted_rows){children, count, wanted.arena}, tried, agrees, error));
        pst_arena_rewind(wanted.arena, mark);
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            if (!agrees[i])
                places[left++] = places[i];
        }
        count = left;
    }
    if (count > 0 && !may_be_empty(link))
        return pst_fail(error, PST_INVALID,
                        "no row of %s agrees with the other foreign keys; give it rows per their parent",
                        link->parent->name);
    for (size_t i = 0; i < count; i++)
        parents[places[i]] = NO_ROW;
    return PST_OK;
}

static pst_status parent_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    const pst_made_column *column = maker->column;
    const pst_made_link *link = column->link;
    pst_lot *lots = pst_draw_lots(maker->making, column->table, &link->dimension, wanted);
    uint64_t *parents = PST_TAKE_ARRAY(wanted.arena, uint64_t, wanted.count);
    bool *has_key = PST_TAKE_ARRAY(wanted.arena, bool, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        parents[i] = pick_row(link, &lots[i]);
    PST_TRY(find_agreeing(maker, wanted, parents, error));
    /* Where a key has no parent, one NULL says so, and its other columns may hold anything. */
    for (size_t i = 0; i < wanted.count; i++) {
        has_key[i] = parents[i] != NO_ROW || column->shape->is_not_null;
        parents[i] = parents[i] == NO_ROW ? 0 : parents[i];
        values[i] = NULL;
    }
    if (link->parent->row_count == 0 && column->shape->is_not_null)
        return pst_fail(error, PST_INVALID, "%s gets no rows", link->parent->name);
    return pst_maker_run_some(column->parent->maker, (pst_wanted_rows){parents, wanted.count, wanted.arena}, has_key,
                              values, error);
}

const pst_maker_kind pst_parent_maker = {
    .form = {"parent", NULL, NULL},
    .compile = parent_compile,
    .make_all = parent_make,
};
