/* The statements that empty a table, and that take rows to it from its work table. */
#include "testdata/places.h"
#include "testdata/subset/rows.h"
#include "testdata/tables.h"
#include "testdata/target/matching.h"
#include "testdata/target/publication.h"

static bool is_for(const pst_ddl *ddl, pst_vendor vendor)
{
    return ddl->dialect->vendor == vendor;
}

static const char *own_rows(const pst_ddl *ddl, const pst_test_table *table)
{
    return pst_own_rows_name(ddl->dialect, table->target->schema, table->target, ddl->arena);
}

/* Only PostgreSQL can roll a TRUNCATE back, and only once the foreign keys that lead to the table are out of the way.
 */
void pst_add_emptying(pst_ddl *ddl, const pst_test_table *table)
{
    const pst_row_set *rows = table->rows;
    if (pst_table_is_in_place(table) && rows && !rows->is_whole)
        pst_ddl_add(ddl, "DELETE FROM %s WHERE %s", own_rows(ddl, table),
                    pst_row_set_condition(rows, 0, rows->members.count, "", ddl->arena));
    else if (is_for(ddl, PST_VENDOR_POSTGRESQL) && pst_level_flag(table->level, "work_tables"))
        pst_ddl_add(ddl, "TRUNCATE %s", own_rows(ddl, table));
    else
        pst_ddl_add(ddl, "DELETE FROM %s", own_rows(ddl, table));
}

static const char *name_of(const pst_ddl *ddl, const char *name)
{
    return pst_sql_name(ddl->dialect, name, ddl->arena);
}

/* Between the table under this alias and its work table as w. SQLite allows NULL in a primary key. */
static const char *same_row(const pst_ddl *ddl, const pst_test_table *table, const char *alias)
{
    pst_text_list parts = {0};
    for (size_t i = 0; i < table->row_id.count; i++)
        *PST_APPEND(ddl->arena, parts) =
            pst_arena_format(ddl->arena, "%s.%s = w.%s", alias, table->row_id.items[i],
                             name_of(ddl, pst_arena_format(ddl->arena, PST_ROW_ID_PREFIX "%zu", i + 1)));
    for (size_t i = 0; table->row_id.count == 0 && i < pst_update_key(table)->columns.count; i++) {
        const char *column =
            name_of(ddl, pst_schema_find_column(table->target, pst_update_key(table)->columns.items[i])->name);
        *PST_APPEND(ddl->arena, parts) = pst_arena_format(ddl->arena, "%s.%s %s w.%s", alias, column,
                                                          is_for(ddl, PST_VENDOR_SQLITE) ? "IS" : "=", column);
    }
    return pst_join_texts(&parts, " AND ", ddl->arena);
}

static bool is_changed(const pst_test_column *column)
{
    const pst_test_table *table = column->table;
    if (!column->target || pst_table_is_in_place(table))
        return column->target && column->is_masked;
    return !column->target->is_always_identity &&
           !pst_schema_lists(&pst_update_key(table)->columns, column->target->name);
}

void pst_add_update(pst_ddl *ddl, const pst_test_table *table, const char *condition)
{
    bool can_join =
        is_for(ddl, PST_VENDOR_POSTGRESQL) || is_for(ddl, PST_VENDOR_SQLITE) || is_for(ddl, PST_VENDOR_MYSQL);
    const char *name = own_rows(ddl, table);
    const char *work = pst_ddl_table_name(ddl, table->written);
    const char *match = pst_arena_format(ddl->arena, "%s%s%s", same_row(ddl, table, can_join ? "t" : name),
                                         *condition ? " AND " : "", condition);
    pst_text_list changes = {0};
    PST_EACH (column, table->columns) {
        if (!is_changed(*column))
            continue;
        const char *own = name_of(ddl, (*column)->target->name);
        *PST_APPEND(ddl->arena, changes) =
            can_join ? pst_arena_format(ddl->arena, "%s%s = w.%s", is_for(ddl, PST_VENDOR_MYSQL) ? "t." : "", own, own)
                     : pst_arena_format(ddl->arena, "%s = (SELECT w.%s FROM %s w WHERE %s)", own, own, work, match);
    }
    const char *set = pst_join_texts(&changes, ", ", ddl->arena);
    if (changes.count == 0)
        return;
    if (is_for(ddl, PST_VENDOR_MYSQL))
        pst_ddl_add(ddl, "UPDATE %s t JOIN %s w ON %s SET %s", name, work, match, set);
    else if (can_join)
        pst_ddl_add(ddl, "UPDATE %s%s AS t SET %s FROM %s w WHERE %s",
                    is_for(ddl, PST_VENDOR_SQLITE) ? "OR ABORT " : "", name, set, work, match);
    else
        pst_ddl_add(ddl, "UPDATE %s SET %s WHERE EXISTS (SELECT 1 FROM %s w WHERE %s)", name, set, work, match);
}

static void add_insert(pst_ddl *ddl, const pst_test_table *table, const char *condition)
{
    const char *name = pst_ddl_table_name(ddl, table->target);
    pst_text_list names = {0};
    bool has_identity = false;
    PST_EACH (column, table->columns) {
        if (!(*column)->target)
            continue;
        *PST_APPEND(ddl->arena, names) = (*column)->target->name;
        has_identity |= (*column)->target->is_counter && !table->is_new;
    }
    bool must_allow = has_identity && (is_for(ddl, PST_VENDOR_SQL_SERVER) || is_for(ddl, PST_VENDOR_SYBASE));
    const char *list = pst_sql_names(ddl->dialect, "", &names, ddl->arena);
    if (must_allow)
        pst_ddl_add(ddl, "SET IDENTITY_INSERT %s ON", name);
    /* A table's own ON CONFLICT clause could drop rows without a word. */
    pst_ddl_add(ddl, "INSERT %sINTO %s (%s)%s SELECT %s FROM %s w%s", is_for(ddl, PST_VENDOR_SQLITE) ? "OR ABORT " : "",
                name, list, is_for(ddl, PST_VENDOR_POSTGRESQL) ? " OVERRIDING SYSTEM VALUE" : "", list,
                pst_ddl_table_name(ddl, table->written), condition);
    if (must_allow)
        pst_ddl_add(ddl, "SET IDENTITY_INSERT %s OFF", name);
}

void pst_add_move(pst_ddl *ddl, const pst_test_table *table)
{
    if (!pst_table_is_updated(table) || table->is_new) {
        add_insert(ddl, table, "");
        return;
    }
    pst_add_update(ddl, table, "");
    if (pst_level_is(table->level, "update_as", "Update else Insert"))
        add_insert(ddl, table,
                   pst_arena_format(ddl->arena, " WHERE NOT EXISTS (SELECT 1 FROM %s t WHERE %s)", own_rows(ddl, table),
                                    same_row(ddl, table, "t")));
}
