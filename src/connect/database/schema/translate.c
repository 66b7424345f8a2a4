/* A table in another vendor's dialect. SQL is never translated, so of defaults only constants and the clock cross. */
#include "connect/database/schema/ddl.h"
#include "connect/database/texts.h"
#include "connect/database/tokens.h"

enum {
    LONGEST_VARCHAR = 4000,
    LONGEST_INDEXED_TEXT = 255,
    WIDEST_DECIMAL = 38,
    UNCONSTRAINED_SCALE = 10,
    UUID_LENGTH = 36,
};

#define COPY_LIST(arena, list)                                                                                         \
    ((list).capacity = (list).count,                                                                                   \
     (list).items = (list).count ? pst_arena_copy((arena), (list).items, (list).count * sizeof *(list).items) : NULL)

static const char *own_type_name(pst_vendor vendor, pst_type_family family)
{
    static const char *const names[PST_VENDOR_OTHER + 1][PST_FAMILY_UNTYPED + 1] = {
        [PST_VENDOR_POSTGRESQL] = {[PST_FAMILY_BOOLEAN] = "boolean",
                                   [PST_FAMILY_TIME] = "time",
                                   [PST_FAMILY_ZONED_TIMESTAMP] = "timestamptz",
                                   [PST_FAMILY_UUID] = "uuid"},
        [PST_VENDOR_SQLITE] = {[PST_FAMILY_BOOLEAN] = "BOOLEAN"},
        [PST_VENDOR_HIVE] = {[PST_FAMILY_BOOLEAN] = "BOOLEAN"},
        [PST_VENDOR_MYSQL] = {[PST_FAMILY_BOOLEAN] = "BOOLEAN", [PST_FAMILY_TIME] = "TIME(6)"},
        [PST_VENDOR_SQL_SERVER] = {[PST_FAMILY_BOOLEAN] = "BIT", [PST_FAMILY_TIME] = "TIME"},
    };
    return family == PST_FAMILY_DATE ? "DATE" : names[vendor][family];
}

static const char *long_text_type(pst_vendor vendor)
{
    static const char *const names[PST_VENDOR_OTHER + 1] = {
        [PST_VENDOR_POSTGRESQL] = "TEXT",          [PST_VENDOR_SQLITE] = "TEXT",    [PST_VENDOR_MYSQL] = "LONGTEXT",
        [PST_VENDOR_SQL_SERVER] = "NVARCHAR(MAX)", [PST_VENDOR_SYBASE] = "UNITEXT", [PST_VENDOR_HIVE] = "STRING",
    };
    return names[vendor] ? names[vendor] : "CLOB";
}

static const char *type_sql(const pst_schema_column *column, bool is_indexed, const pst_dialect *to, pst_arena *arena)
{
    bool has_no_limits = to->vendor == PST_VENDOR_POSTGRESQL || to->vendor == PST_VENDOR_SQLITE;
    pst_type type = column->type;
    if (own_type_name(to->vendor, column->family))
        return own_type_name(to->vendor, column->family);
    if (type.kind == PST_DECIMAL && type.precision == 0 && to->vendor == PST_VENDOR_POSTGRESQL)
        return "NUMERIC";
    if (type.kind == PST_DECIMAL && type.precision == 0)
        type = (pst_type){PST_DECIMAL, WIDEST_DECIMAL, UNCONSTRAINED_SCALE};
    if (column->family == PST_FAMILY_UUID)
        type.precision = UUID_LENGTH;
    if (type.kind == PST_STRING && type.precision == PST_UNLIMITED && is_indexed && !has_no_limits)
        type.precision = LONGEST_INDEXED_TEXT;
    if (type.kind == PST_STRING && type.precision > (has_no_limits ? PST_UNLIMITED - 1 : LONGEST_VARCHAR))
        return long_text_type(to->vendor);
    pst_buffer sql = {0};
    pst_dialect_add_type(to, type, &sql);
    return pst_buffer_finish(&sql, arena);
}

static bool is_clock(const char *sql)
{
    static const char *const spellings[] = {"CURRENT_TIMESTAMP", "current_timestamp()", "now()",          "(getdate())",
                                            "SYSDATE",           "LOCALTIMESTAMP",      "datetime('now')"};
    return pst_is_one_of(sql, spellings, PST_COUNT_OF(spellings));
}

/* NULL when it has no counterpart. */
static const char *default_sql(const pst_schema_column *column, const pst_dialect *to, pst_arena *arena)
{
    const char *sql = column->default_sql;
    if (!*sql || column->is_counter || strncasecmp(sql, "NULL", strlen("NULL")) == 0)
        return "";
    if (is_clock(sql))
        return column->family == PST_FAMILY_TIMESTAMP || to->vendor == PST_VENDOR_SQLITE ? "CURRENT_TIMESTAMP" : NULL;
    bool is_true = pst_same_name(sql, "true") || strcmp(sql, "1") == 0;
    if (column->family == PST_FAMILY_BOOLEAN && (is_true || pst_same_name(sql, "false") || strcmp(sql, "0") == 0))
        return is_true ? "'1'" : "'0'";
    if (!sql[strspn(sql, "-.0123456789")])
        return sql;
    const char *rest = sql;
    pst_sql_token token = pst_sql_next(&rest);
    bool is_constant = *sql == '\'' && (!*rest || (strncmp(rest, "::", 2) == 0 && !strpbrk(rest, "('|+")));
    return is_constant && !strchr(sql, '\\') ? pst_arena_text_of_length(arena, sql, token.text.length) : NULL;
}

static bool is_indexed(const pst_schema_table *table, const char *name)
{
    bool is_listed = false;
    PST_EACH (index, table->indexes)
        is_listed |= !index->is_special && pst_schema_lists(&index->columns, name);
    PST_EACH (key, table->foreign_keys)
        is_listed |= pst_schema_lists(&key->columns, name);
    return is_listed;
}

static void translate_columns(pst_schema_table *table, const pst_dialect *to, pst_arena *arena, pst_text_list *lost)
{
    pst_schema_table original = *table;
    const pst_schema_index *key = pst_schema_primary_key(table);
    table->columns = (__typeof__(table->columns)){0};
    PST_EACH (from, original.columns) {
        const char *type = type_sql(from, is_indexed(table, from->name), to, arena);
        pst_schema_column *column = pst_schema_add_column(table, from->name, type, arena);
        bool is_key = key && pst_schema_lists(&key->columns, from->name);
        column->is_not_null = from->is_not_null || is_key;
        const char *constant = default_sql(from, to, arena);
        column->default_sql = constant ? constant : "";
        if (!constant)
            *PST_APPEND(arena, *lost) = pst_arena_format(arena, "the default of %s", from->name);
        if (from->is_generated)
            *PST_APPEND(arena, *lost) = pst_arena_format(arena, "the formula of %s", from->name);
        column->is_counter =
            from->is_counter && from->family == PST_FAMILY_INTEGER && is_key && key->columns.count == 1;
        if (column->is_counter && to->vendor == PST_VENDOR_POSTGRESQL)
            column->identity_sql = "GENERATED BY DEFAULT AS IDENTITY";
        if (column->is_counter && to->vendor == PST_VENDOR_MYSQL)
            column->identity_sql = "AUTO_INCREMENT";
    }
}

/* MySQL's index names need be unique only within their table. */
static void translate_indexes(pst_schema_table *table, const pst_dialect *from, pst_arena *arena, pst_text_list *lost)
{
    size_t kept = 0;
    PST_EACH (index, table->indexes) {
        if (index->is_special) {
            *PST_APPEND(arena, *lost) = pst_arena_format(arena, "the index %s", index->name);
            continue;
        }
        index->definition = "";
        if (index->is_constraint)
            index->name = "";
        else if (from && from->vendor != PST_VENDOR_SQLITE && from->vendor != PST_VENDOR_POSTGRESQL)
            index->name = pst_arena_format(arena, "%s_%s", table->name, index->name);
        table->indexes.items[kept++] = *index;
    }
    table->indexes.count = kept;
}

static const char *portable_options(const char *options, const pst_dialect *to, pst_arena *arena)
{
    static const char *const actions[] = {" ON DELETE CASCADE", " ON DELETE SET NULL", " ON UPDATE CASCADE",
                                          " ON UPDATE SET NULL"};
    bool lacks_updates = to->vendor == PST_VENDOR_ORACLE || to->vendor == PST_VENDOR_DB2;
    pst_buffer kept = {0};
    for (size_t i = 0; i < PST_COUNT_OF(actions); i++) {
        if (strstr(options, actions[i]) && !(lacks_updates && strstr(actions[i], "UPDATE")))
            pst_buffer_add_text(&kept, actions[i]);
    }
    return pst_buffer_finish(&kept, arena);
}

/* Hive enforces nothing, and older versions refuse the words for it. */
static pst_schema_table *with_columns_alone(const pst_schema_table *table, bool keeps_types, const pst_dialect *to,
                                            pst_arena *arena)
{
    pst_schema_table *bare = pst_schema_new_table(table->schema, table->name, arena);
    PST_EACH (column, table->columns)
        pst_schema_add_column(bare, column->name,
                              keeps_types ? column->declared_type : type_sql(column, false, to, arena), arena);
    return bare;
}

pst_schema_table *pst_schema_translate(const pst_schema_table *table, const pst_dialect *from, const pst_dialect *to,
                                       pst_arena *arena, pst_text_list *notes)
{
    if (to->vendor == PST_VENDOR_HIVE)
        return with_columns_alone(table, from == to, to, arena);
    pst_schema_table *copy = pst_arena_copy(arena, table, sizeof *table);
    COPY_LIST(arena, copy->columns);
    COPY_LIST(arena, copy->indexes);
    COPY_LIST(arena, copy->foreign_keys);
    COPY_LIST(arena, copy->needs);
    COPY_LIST(arena, copy->ancestors);
    copy->triggers.count = 0;
    copy->rules.count = 0;
    if (from == to)
        return copy;
    pst_text_list lost = {0};
    translate_columns(copy, to, arena, &lost);
    translate_indexes(copy, from, arena, &lost);
    PST_EACH (key, copy->foreign_keys) {
        key->name = "";
        key->options = portable_options(key->options, to, arena);
    }
    if (copy->checks.count > 0)
        *PST_APPEND(arena, lost) = copy->checks.count > 1 ? "its checks" : "its check";
    if (lost.count > 0)
        *PST_APPEND(arena, *notes) = pst_arena_format(arena, "%s is made in %s without %s", table->name, to->name,
                                                      pst_join_texts(&lost, ", ", arena));
    pst_schema_table *bare = pst_schema_new_table(table->schema, table->name, arena);
    bare->columns = copy->columns;
    bare->indexes = copy->indexes;
    bare->foreign_keys = copy->foreign_keys;
    return bare;
}
