/* A table for the store, with the real one's columns, keys, indexes and defaults, but without its foreign keys. */
#include "connect/database/shadow/internal.h"
#include "connect/database/tokens.h"

#include <ctype.h>

typedef struct {
    const pst_real_table *table;
    const char *name;
    const char *sql_name;
    pst_likeness *result;
    pst_arena *arena;
} design;

static const char *quoted(const design *self, const char *name)
{
    return pst_sql_name(self->result->before.dialect, name, self->arena);
}

/* For an index or a trigger, whose name must differ from all others in the store. */
static const char *part_name(const design *self, size_t number)
{
    return pst_arena_format(self->arena, "%.50s_shadow%zu", self->name, number);
}

static void add_sqlite_index(const design *self, bool is_unique, const char *rest)
{
    pst_ddl *after = &self->result->after;
    pst_ddl_add(after, "CREATE %sINDEX %s ON %s %s", is_unique ? "UNIQUE " : "",
                quoted(self, part_name(self, after->statements.count)), self->sql_name, rest);
}

static void add_column(const design *self, const char *name, pst_type type)
{
    *PST_APPEND(self->arena, self->result->columns) = name;
    *PST_APPEND(self->arena, self->result->types) = type;
}

/* Text loses nothing. Only what the two sides may spell differently travels in another form. */
static pst_type type_in_transit(const design *self, pst_type type)
{
    bool is_spelt_alike = self->result->before.dialect->vendor == PST_VENDOR_POSTGRESQL;
    if (type.kind == PST_DOUBLE && !is_spelt_alike)
        return (pst_type){PST_DOUBLE, PST_FLOAT_PRECISION, 0};
    if (type.kind == PST_DATE && !is_spelt_alike)
        return type;
    return (pst_type){type.kind == PST_BINARY ? PST_BINARY : PST_STRING, PST_UNLIMITED, 0};
}

static void design_for_same_vendor(const design *self, pst_schema_table *table)
{
    table->schema = "";
    table->name = self->name;
    table->partition_key = "";
    table->partition_bound = "";
    PST_EACH (index, table->indexes)
        index->name = index->is_constraint ? "" : part_name(self, (size_t)(index - table->indexes.items));
    PST_EACH (check, table->checks)
        check->name = "";
    PST_EACH (column, table->columns) {
        column->owns_sequence = false;
        column->is_not_null &= !column->is_counter || *column->identity_sql || *column->sequence_sql;
        if (!column->is_generated)
            add_column(self, column->name, type_in_transit(self, column->type));
    }
    pst_ddl_add_needs(&self->result->before, table);
    pst_ddl_create_table(&self->result->before, table);
    pst_ddl_complete_table(&self->result->after, table);
    pst_ddl_advance_sequences(&self->result->after, table);
}

/* A constant without its casts, or the time of the insert. NULL for any other default, which SQLite may not know. */
static const char *portable_default(const char *sql, pst_arena *arena)
{
    pst_sql_token token = pst_sql_next(&sql);
    while (pst_sql_is(token, "(") || pst_sql_is(token, "N"))
        token = pst_sql_next(&sql);
    const char *start = token.text.bytes;
    static const char *const clocks[] = {"NOW",     "CURRENT_TIMESTAMP", "CURRENT_DATE", "LOCALTIMESTAMP", "CURDATE",
                                         "GETDATE", "SYSDATETIME",       "SYSDATE",      "SYSTIMESTAMP"};
    const char *text = pst_arena_text_of_length(arena, start, token.text.length);
    if (pst_is_one_of(text, clocks, PST_COUNT_OF(clocks)))
        return "(datetime('now', 'localtime'))";
    if (*start == '\'' || pst_sql_is(token, "TRUE") || pst_sql_is(token, "FALSE"))
        return text;
    bool is_number = isdigit((unsigned char)start[*start == '-']);
    return is_number ? pst_arena_text_of_length(arena, start, strspn(start, "-.0123456789")) : NULL;
}

/* Penstock writes a date with its time, which the server would drop. */
static void keep_to_days(const design *self, const char *column)
{
    pst_ddl *after = &self->result->after;
    for (size_t i = 0; i < 2; i++)
        pst_ddl_add(after,
                    "CREATE TRIGGER %s AFTER %s ON %s WHEN new.%s <> datetime(date(new.%s))"
                    " BEGIN UPDATE %s SET %s = datetime(date(%s)) WHERE rowid = new.rowid; END",
                    quoted(self, part_name(self, after->statements.count)), i == 0 ? "INSERT" : "UPDATE",
                    self->sql_name, column, column, self->sql_name, column, column);
}

/* Unlike a translated table, a copy must compare its decimals as numbers, and refuse what the server would. */
static void add_sqlite_column(const design *self, const pst_schema_column *column, pst_buffer *sql)
{
    static const char *const types[] = {
        [PST_SMALLINT] = "INTEGER", [PST_INTEGER] = "INTEGER", [PST_BIGINT] = "INTEGER", [PST_DOUBLE] = "REAL",
        [PST_DECIMAL] = "NUMERIC",  [PST_DATE] = "TIMESTAMP",  [PST_STRING] = "TEXT",    [PST_BINARY] = "BLOB"};
    const char *name = quoted(self, column->name);
    pst_type type = column->type;
    pst_buffer_add_format(sql, "%s %s", name, types[type.kind]);
    if (type.kind == PST_DECIMAL && type.precision > 0)
        pst_buffer_add_format(sql, "(%d,%d)", type.precision, type.scale);
    if (type.kind == PST_STRING && type.precision != PST_UNLIMITED)
        pst_buffer_add_format(sql, " CHECK (length(rtrim(%s)) <= %d)", name, type.precision);
    if (strcasestr(column->declared_type, "char") && !strcasestr(column->declared_type, "var"))
        pst_buffer_add_text(sql, " COLLATE RTRIM");
    const char *usual = column->is_counter ? NULL : portable_default(column->default_sql, self->arena);
    if (usual)
        pst_buffer_add_format(sql, " DEFAULT %s", usual);
    bool is_left_empty = column->is_counter || column->is_generated || (!usual && *column->default_sql);
    if (column->is_not_null && !is_left_empty)
        pst_buffer_add_text(sql, " NOT NULL");
    if (column->family == PST_FAMILY_DATE)
        keep_to_days(self, name);
}

static void design_for_sqlite(const design *self, const pst_schema_table *table)
{
    const pst_dialect *dialect = self->result->before.dialect;
    pst_buffer body = {0};
    PST_EACH (column, table->columns) {
        pst_buffer_add_text(&body, body.length > 0 ? ", " : "");
        add_sqlite_column(self, column, &body);
        add_column(self, column->name, type_in_transit(self, column->type));
    }
    PST_EACH (index, table->indexes) {
        const char *columns =
            pst_arena_format(self->arena, "(%s)", pst_sql_names(dialect, "", &index->columns, self->arena));
        if (index->kind == PST_INDEX_PRIMARY)
            pst_buffer_add_format(&body, ", PRIMARY KEY %s", columns);
        else if (!index->is_special)
            add_sqlite_index(self, index->kind == PST_INDEX_UNIQUE, columns);
    }
    pst_ddl_add(&self->result->before, "CREATE TABLE %s (%s)", self->sql_name, pst_buffer_finish(&body, self->arena));
}

/* SQLite has the statements that made a table. For the mirror of a view, the columns' types are enough. */
static pst_status design_from_sqlite(const design *self, pst_database *real, pst_error *error)
{
    const pst_real_table *table = self->table;
    pst_arena *arena = self->arena;
    pst_text_rows rows;
    PST_TRY(pst_database_ask(real, "SELECT name, type FROM pragma_table_info(?, ?)",
                             (const char *[]){table->name, table->owner, NULL}, 2, arena, &rows, error));
    pst_text_list columns = {0};
    PST_EACH (row, rows) {
        add_column(self, (*row)[0], (pst_type){PST_STRING, PST_UNLIMITED, 0});
        *PST_APPEND(arena, columns) = pst_arena_format(arena, "%s %s", quoted(self, (*row)[0]), (*row)[1]);
    }
    const char *body = pst_arena_format(arena, "(%s)", pst_join_texts(&columns, ", ", arena));
    const char *sql =
        pst_arena_format(arena, "SELECT type, sql FROM %s.sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql > ''",
                         quoted(self, table->owner));
    PST_TRY(pst_database_ask(real, sql, (const char *[]){table->name, NULL}, 2, arena, &rows, error));
    PST_EACH (row, rows) {
        if (strncmp((*row)[1], "CREATE TABLE", strlen("CREATE TABLE")) == 0)
            body = pst_sql_from_parenthesis((*row)[1]);
        else if (strcmp((*row)[0], "index") == 0)
            add_sqlite_index(self, strncmp((*row)[1], "CREATE UNIQUE", strlen("CREATE UNIQUE")) == 0,
                             pst_sql_from_parenthesis((*row)[1]));
    }
    pst_ddl_add(&self->result->before, "CREATE TABLE %s %s", self->sql_name, body);
    return PST_OK;
}

pst_status pst_describe_likeness(pst_database *real, const pst_real_table *table, const pst_dialect *dialect,
                                 const char *name, pst_arena *arena, pst_likeness *likeness, pst_error *error)
{
    *likeness = (pst_likeness){.before = {dialect, arena, {0}}, .after = {dialect, arena, {0}}};
    design self = {table, name, pst_sql_name(dialect, name, arena), likeness, arena};
    if (real->dialect->vendor == PST_VENDOR_SQLITE)
        return design_from_sqlite(&self, real, error);
    pst_schema_table *described;
    PST_TRY(pst_schema_read_table(real, table->owner, table->name, arena, &described, error));
    if (dialect->vendor == PST_VENDOR_SQLITE)
        design_for_sqlite(&self, described);
    else
        design_for_same_vendor(&self, described);
    return PST_OK;
}
