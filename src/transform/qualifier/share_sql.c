#include "transform/qualifier/share_sql.h"

#include "connect/database/texts.h"

/* text has been read as a value of the type, so that of a number is a number. */
static const char *literal(const pst_dialect *dialect, const char *text, pst_type type, pst_value value,
                           pst_arena *arena)
{
    if (pst_kind_is_number(type.kind))
        return text;
    if (type.kind != PST_DATE)
        return pst_sql_literal(dialect, text, arena);
    pst_buffer sql = {0};
    pst_dialect_add_date(dialect, value.date, &sql);
    return pst_buffer_finish(&sql, arena);
}

pst_status pst_range_condition(const pst_key_range *range, const char *column, pst_type type,
                               const pst_dialect *dialect, const pst_rules *rules, pst_arena *arena,
                               const char **condition, pst_error *error)
{
    pst_value start;
    pst_value end;
    PST_TRY(pst_read_bound(range, range->start, type, rules, arena, &start, error));
    PST_TRY(pst_read_bound(range, range->end, type, rules, arena, &end, error));
    pst_buffer sql = {0};
    if (!start.is_null)
        pst_buffer_add_format(&sql, "%s <= %s", literal(dialect, range->start, type, start, arena), column);
    if (!end.is_null)
        pst_buffer_add_format(&sql, "%s%s < %s", start.is_null ? "" : " AND ", column,
                              literal(dialect, range->end, type, end, arena));
    *condition = pst_buffer_finish(&sql, arena);
    return PST_OK;
}

/* The first takes what the others leave, which is everything when the table is not partitioned. */
static const char *postgresql_condition(const pst_node *node, const pst_shared_table *table, const pst_dialect *dialect,
                                        pst_arena *arena)
{
    bool is_first = node->partition == 0;
    return pst_arena_format(arena,
                            "%s.tableoid %s (SELECT relid::oid FROM (SELECT relid, row_number() OVER (ORDER BY "
                            "relid::text) - 1 AS n FROM pg_catalog.pg_partition_tree(%s) WHERE isleaf) leaves WHERE "
                            "mod(n, %zu) %s %zu)",
                            table->reference, is_first ? "NOT IN" : "IN",
                            pst_sql_literal(dialect, table->full_name, arena), node->partition_count,
                            is_first ? "<>" : "=", node->partition);
}

const char *pst_database_partition_condition(const pst_node *node, const pst_shared_table *table,
                                             const pst_dialect *dialect, pst_arena *arena)
{
    switch (dialect->vendor) {
    case PST_VENDOR_POSTGRESQL:
        return postgresql_condition(node, table, dialect, arena);
    case PST_VENDOR_ORACLE:
        return pst_arena_format(arena, "MOD(DBMS_ROWID.ROWID_OBJECT(%s.ROWID), %zu) = %zu", table->reference,
                                node->partition_count, node->partition);
    case PST_VENDOR_DB2:
        return pst_arena_format(arena, "MOD(DBPARTITIONNUM(%s), %zu) = %zu", table->any_column, node->partition_count,
                                node->partition);
    default:
        return node->partition == 0 ? "" : "1 = 0";
    }
}
