#include "testdata/target/narrowing.h"

#include "testdata/places.h"
#include "testdata/tables.h"

/* A double that is off only beyond one of these, as sums are, is taken for the decimal. */
enum {
    NOISE_PLACES = 6, /* after the column's last */
    SURE_DIGITS = 14,
};

static bool is_copied_to_server(const pst_test_plan *plan, const pst_test_column *column)
{
    const pst_test_table *table = column->table;
    return column->target && table->catalog && table->from != plan->scratch && !table->to->folder &&
           !pst_place_is(table->to, PST_VENDOR_SQLITE);
}

static bool has_fixed_places(const pst_schema_column *column)
{
    return column->family == PST_FAMILY_INTEGER || (column->family == PST_FAMILY_DECIMAL && column->type.precision > 0);
}

/* A day, a time of day and a zone, as far as it has them. */
static int date_parts(const pst_schema_column *column)
{
    static const int counts[PST_FAMILY_UNTYPED + 1] = {
        [PST_FAMILY_DATE] = 1, [PST_FAMILY_TIMESTAMP] = 2, [PST_FAMILY_ZONED_TIMESTAMP] = 3};
    return counts[column->family];
}

static bool holds_less(const pst_schema_column *target, const pst_schema_column *source)
{
    if (date_parts(target) > 0)
        return date_parts(target) < date_parts(source);
    if (!has_fixed_places(target))
        return false;
    if (has_fixed_places(source))
        return target->type.scale < source->type.scale;
    return source->family == PST_FAMILY_DECIMAL || source->family == PST_FAMILY_FLOAT;
}

void pst_warn_of_narrowing(pst_test_plan *plan, const pst_test_column *column)
{
    if (is_copied_to_server(plan, column) && !pst_place_is(column->table->from, PST_VENDOR_SQLITE) &&
        holds_less(column->target, column->shape))
        pst_test_plan_warn(plan, "%s is %s, and the target's %s may round or cut its values",
                           pst_column_title(plan, column), column->shape->declared_type, column->target->declared_type);
}

static const char *excess_places_condition(const char *sql, int scale, pst_arena *arena)
{
    const char *rounded = pst_arena_format(arena, "round(%s, %d)", sql, scale);
    return pst_arena_format(
        arena, "typeof(%s) <> 'integer' AND round(%s, %d) <> %s AND printf('%%.%dg', %s) <> printf('%%.%dg', %s)", sql,
        sql, scale + NOISE_PLACES, rounded, SURE_DIGITS, sql, SURE_DIGITS, rounded);
}

/* In SQLite's SQL, or NULL. A server would guess at 01/02/2020, and read the clock for "now". */
static const char *misfit_condition(const pst_schema_column *target, const char *sql, pst_arena *arena)
{
    static const char *const lost_ends[PST_FAMILY_UNTYPED + 1] = {
        [PST_FAMILY_DATE] = "*[1-9]*", [PST_FAMILY_TIMESTAMP] = "*[+-]*[1-9]*"};
    if (has_fixed_places(target))
        return excess_places_condition(sql, target->type.scale, arena);
    if (date_parts(target) == 0)
        return NULL;
    const char *lacks_year =
        pst_arena_format(arena, "%s NOT GLOB '[0-9][0-9][0-9][0-9][-/]*' AND %s NOT GLOB '*infinity'", sql, sql);
    if (!lost_ends[target->family])
        return lacks_year;
    return pst_arena_format(arena, "(%s) OR substr(%s, 11) GLOB '%s'", lacks_year, sql, lost_ends[target->family]);
}

const char *pst_guard_against_narrowing(const pst_test_plan *plan, const pst_test_column *column, const char *sql)
{
    const pst_place *from = column->table->from;
    if (!is_copied_to_server(plan, column) || pst_url_scheme(from->written) != PST_SCHEME_SQLITE)
        return sql;
    const char *condition = misfit_condition(column->target, sql, plan->arena);
    if (!condition)
        return sql;
    const char *complaint = pst_arena_format(
        plan->arena, "%s has a value that the target's %s would change; give the target a column that holds it",
        pst_column_title(plan, column), column->target->declared_type);
    return pst_arena_format(plan->arena, "CASE WHEN %s THEN penstock_fail(%s) ELSE %s END", condition,
                            pst_sql_literal(from->dialect, complaint, plan->arena), sql);
}
