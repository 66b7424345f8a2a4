/* The partitions of a table, each of which has a session of its own. */
#include "testdata/job/job.h"
#include "testdata/masks/masks.h"
#include "testdata/tables.h"

#include <stdlib.h>

enum {
    MOST_PARTITIONS = 64
};

/* Each share starts at a bound, and the first also has the rows without a value. */
static void add_ranges(const char *key, const pst_text_list *bounds, bool may_be_null, pst_arena *arena,
                       pst_text_list *shares)
{
    const char *first = pst_arena_format(arena, "%s < %s", key, bounds->items[0]);
    *PST_APPEND(arena, *shares) = may_be_null ? pst_arena_format(arena, "(%s OR %s IS NULL)", first, key) : first;
    for (size_t i = 1; i < bounds->count; i++)
        *PST_APPEND(arena, *shares) =
            pst_arena_format(arena, "%s >= %s AND %s < %s", key, bounds->items[i - 1], key, bounds->items[i]);
    *PST_APPEND(arena, *shares) = pst_arena_format(arena, "%s >= %s", key, bounds->items[bounds->count - 1]);
}

static pst_status share_by_key(const pst_test_plan *plan, const pst_test_table *table, size_t count,
                               pst_text_list *shares, pst_error *error)
{
    pst_arena *arena = plan->arena;
    const pst_dialect *dialect = table->from->dialect;
    const pst_schema_index *primary = pst_schema_primary_key(table->shape);
    pst_plan_value named = pst_level_value(table->level, "partition_key");
    pst_test_column *column = primary ? pst_column_named(table, primary->columns.items[0]) : NULL;
    if (named.node)
        PST_TRY(pst_require_own_column(plan, named.node, table, named.text, &column, error));
    pst_text_list bounds = {0};
    PST_TRY(pst_plan_texts(pst_level_section(table->level, "partition_bounds"), arena, &bounds, error));
    if (!column || (bounds.count == 0 && (column->shape->family != PST_FAMILY_INTEGER || count < 2)))
        return pst_refuse_setting(
            plan, table->level, "partitions", error,
            "to be partitioned, %s needs a partition_key of whole numbers, or one with partition_bounds", table->name);
    const char *key = pst_sql_name(dialect, column->shape->name, arena);
    PST_EACH (bound, bounds) {
        if (!pst_kind_is_number(column->shape->type.kind) || (*bound)[strspn(*bound, "-.0123456789")])
            *bound = pst_sql_literal(dialect, *bound, arena);
    }
    for (size_t i = 1; i < bounds.count; i++) {
        bool are_numbers = *bounds.items[i - 1] != '\'';
        if (are_numbers ? strtod(bounds.items[i - 1], NULL) >= strtod(bounds.items[i], NULL)
                        : strcmp(bounds.items[i - 1], bounds.items[i]) >= 0)
            return pst_yaml_fail(pst_level_section(table->level, "partition_bounds"), error,
                                 "partition_bounds must rise");
    }
    if (bounds.count == 0)
        PST_TRY(pst_database_even_bounds(
            table->from->database,
            pst_arena_format(arena, "SELECT MIN(%s), MAX(%s) FROM %s", key, key, table->sql_name), count, arena,
            &bounds, error));
    add_ranges(key, &bounds, true, arena, shares);
    return PST_OK;
}

static pst_status share_by_position(const pst_test_plan *plan, const pst_test_table *table, size_t count,
                                    pst_text_list *shares, pst_error *error)
{
    pst_arena *arena = plan->arena;
    const char *row_id = table->shape->row_id;
    bool is_postgresql = pst_place_is(table->from, PST_VENDOR_POSTGRESQL);
    const char *sql = is_postgresql
                          ? pst_arena_format(arena,
                                             "SELECT 0, coalesce((SELECT pg_relation_size(tableoid) FROM %s LIMIT 1), "
                                             "0) / current_setting('block_size')::int",
                                             table->sql_name)
                          : pst_arena_format(arena, "SELECT MIN(%s), MAX(%s) FROM %s", row_id, row_id, table->sql_name);
    pst_text_list bounds = {0};
    PST_TRY(pst_database_even_bounds(table->from->database, sql, count, arena, &bounds, error));
    for (size_t i = 0; is_postgresql && i < bounds.count; i++)
        bounds.items[i] = pst_arena_format(arena, "'(%s,0)'::tid", bounds.items[i]);
    add_ranges(row_id, &bounds, false, arena, shares);
    return PST_OK;
}

pst_status pst_share_table(pst_test_plan *plan, const pst_test_table *table, pst_text_list *shares, pst_error *error)
{
    const pst_level *level = table->level;
    size_t count = pst_level_count(level, "partitions");
    bool has_bounds = pst_level_section(level, "partition_bounds") != NULL;
    bool is_enabled = !pst_level_value(level, "partitioning").node || pst_level_flag(level, "partitioning");
    bool is_wanted = is_enabled && (count > 1 || has_bounds) && table->form == PST_FORM_TABLE;
    if (count == 0 || count > MOST_PARTITIONS)
        return pst_refuse_setting(plan, level, "partitions", error, "partitions must be from 1 to %d", MOST_PARTITIONS);
    if (is_wanted && (table->is_updated_in_batches || pst_table_traits(plan, table).needs_whole_column)) {
        pst_test_plan_warn(plan, "%s is read in one partition, since %s", table->name,
                           table->is_updated_in_batches ? "it is masked in place"
                                                        : "a rule needs all its rows together");
        is_wanted = false;
    }
    if (!is_wanted) {
        *PST_APPEND(plan->arena, *shares) = "";
        return PST_OK;
    }
    pst_level_imply(table->level, "partitioning", "YES", "partitions", plan->arena);
    if (has_bounds || pst_level_is(level, "partition_type", "Key Range") || !*table->shape->row_id ||
        pst_place_is(table->from, PST_VENDOR_ORACLE))
        return share_by_key(plan, table, count, shares, error);
    if (!*table->shape->partition_key)
        return share_by_position(plan, table, count, shares, error);
    /* The database's own partitions are dealt out in turn. */
    const char *name = pst_sql_literal(table->from->dialect, table->sql_name, plan->arena);
    for (size_t i = 0; i < count; i++)
        *PST_APPEND(plan->arena, *shares) =
            pst_arena_format(plan->arena,
                             "tableoid IN (SELECT relid FROM (SELECT relid, row_number() OVER (ORDER BY relid) AS n "
                             "FROM pg_partition_tree(%s) WHERE isleaf) leaves WHERE n %% %zu = %zu)",
                             name, count, i);
    return PST_OK;
}
