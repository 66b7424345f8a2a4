/* Makes a table in a store like the real one, with its keys, indexes, defaults and rows. */
#include "connect/database/shadow/internal.h"
#include "connect/database/sqlite/sqlite.h"
#include "connect/database/tokens.h"

#include <ctype.h>

enum {
    ROWS_AT_ONCE = 4096,
};

typedef struct {
    pst_database *real;
    const pst_real_table *table;
    pst_database *store;
    const char *name;
    pst_arena arena;
    pst_shape shape;
    pst_text_list afterwards; /* the statements that follow the rows */
} copying;

static bool is_to_sqlite(const copying *self)
{
    return self->store->dialect->vendor == PST_VENDOR_SQLITE;
}

static const char *quoted(copying *self, const pst_database *database, const char *name)
{
    const char *quotes = database->dialect->quotes;
    const char *doubled = pst_arena_format(&self->arena, "%c%c", quotes[1], quotes[1]);
    return pst_arena_format(&self->arena, "%c%s%c", quotes[0], pst_replace_all(name, quotes + 1, doubled, &self->arena),
                            quotes[1]);
}

static const char *listed(copying *self, const pst_database *database, const pst_text_list *names)
{
    pst_buffer list = {0};
    PST_EACH (name, *names)
        pst_buffer_add_format(&list, "%s%s", name == names->items ? "" : ", ", quoted(self, database, *name));
    return pst_buffer_finish(&list, &self->arena);
}

/* For an index or a trigger, whose name must differ from all others in the store. */
static const char *next_name(copying *self)
{
    const char *table = self->name + strspn(self->name, "\"[`");
    return quoted(self, self->store,
                  pst_arena_format(&self->arena, "%.*s_shadow%zu", (int)strcspn(table, "\"]`"), table,
                                   self->afterwards.count));
}

static void add_index(copying *self, bool is_unique, const char *rest)
{
    const char *sql = pst_arena_format(&self->arena, "CREATE %sINDEX %s ON %s %s", is_unique ? "UNIQUE " : "",
                                       next_name(self), self->name, rest);
    *PST_APPEND(&self->arena, self->afterwards) = sql;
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

/* SQLite is told what the server would refuse or cut by itself. */
static void add_sqlite_column(copying *self, const pst_shape_column *column, const char *name, pst_buffer *sql)
{
    static const char *const types[] = {[PST_BIGINT] = "INTEGER", [PST_DOUBLE] = "REAL", [PST_DECIMAL] = "NUMERIC",
                                        [PST_DATE] = "TIMESTAMP", [PST_STRING] = "TEXT", [PST_BINARY] = "BLOB"};
    pst_type type = column->type;
    pst_buffer_add_text(sql, types[type.kind]);
    if (type.kind == PST_DECIMAL && type.precision > 0)
        pst_buffer_add_format(sql, "(%d,%d)", type.precision, type.scale);
    if (type.kind == PST_STRING && type.precision > 0)
        pst_buffer_add_format(sql, " CHECK (length(rtrim(%s)) <= %d)", name, type.precision);
    if (column->is_padded)
        pst_buffer_add_text(sql, " COLLATE RTRIM");
    const char *usual = column->is_identity ? NULL : portable_default(column->default_sql, &self->arena);
    if (usual)
        pst_buffer_add_format(sql, " DEFAULT %s", usual);
    bool has_lost_default = !usual && *column->default_sql && !pst_same_name(column->default_sql, "NULL");
    if (column->is_required && !column->is_identity && !has_lost_default)
        pst_buffer_add_text(sql, " NOT NULL");
    for (size_t i = 0; column->holds_days && i < 2; i++) {
        const char *trigger = pst_arena_format(
            &self->arena,
            "CREATE TRIGGER %s AFTER %s ON %s WHEN new.%s <> datetime(date(new.%s))"
            " BEGIN UPDATE %s SET %s = datetime(date(%s)) WHERE rowid = new.rowid; END",
            next_name(self), i == 0 ? "INSERT" : "UPDATE", self->name, name, name, self->name, name, name);
        *PST_APPEND(&self->arena, self->afterwards) = trigger;
    }
}

static void add_identity(copying *self, const pst_shape_column *column, const char *name, pst_buffer *sql)
{
    pst_vendor vendor = self->store->dialect->vendor;
    if (vendor == PST_VENDOR_MYSQL)
        pst_buffer_add_text(sql, " AUTO_INCREMENT");
    if (vendor != PST_VENDOR_POSTGRESQL)
        return;
    pst_buffer_add_text(sql, " GENERATED BY DEFAULT AS IDENTITY");
    *PST_APPEND(&self->arena, self->afterwards) = pst_arena_format(
        &self->arena, "SELECT setval(pg_get_serial_sequence('%s', '%s'), greatest(max(%s), 0) + 1, false) FROM %s",
        pst_replace_all(self->name, "'", "''", &self->arena), pst_replace_all(column->name, "'", "''", &self->arena),
        name, self->name);
}

static void add_server_column(copying *self, const pst_shape_column *column, const char *name, pst_buffer *sql)
{
    pst_type type = column->type;
    if (type.precision == 0)
        type = type.kind == PST_DECIMAL ? (pst_type){.kind = PST_DOUBLE} : (pst_type){type.kind, PST_UNLIMITED, 0};
    if (column->declared)
        pst_buffer_add_text(sql, column->declared);
    else
        pst_dialect_add_type(self->store->dialect, type, sql);
    if (column->is_identity && type.kind == PST_BIGINT)
        add_identity(self, column, name, sql);
    else if (*column->default_sql && !column->is_identity)
        pst_buffer_add_format(sql, " DEFAULT %s", column->default_sql);
    if (column->is_required && !column->is_identity)
        pst_buffer_add_text(sql, " NOT NULL");
}

static const char *definition_from_shape(copying *self)
{
    pst_buffer sql = {0};
    PST_EACH (column, self->shape.columns) {
        const char *name = quoted(self, self->store, column->name);
        pst_buffer_add_format(&sql, "%s%s ", column == self->shape.columns.items ? " (" : ", ", name);
        (is_to_sqlite(self) ? add_sqlite_column : add_server_column)(self, column, name, &sql);
    }
    const char *key = "";
    PST_EACH (index, self->shape.indexes) {
        const char *columns = listed(self, self->store, &index->columns);
        if (index->is_primary) {
            key = columns;
            pst_buffer_add_format(&sql, ", PRIMARY KEY (%s)", key);
        }
    }
    PST_EACH (index, self->shape.indexes) {
        const char *columns = listed(self, self->store, &index->columns);
        if (strcmp(columns, key) != 0 && !pst_is_one_of("", index->columns.items, index->columns.count))
            add_index(self, index->is_unique, pst_arena_format(&self->arena, "(%s)", columns));
    }
    pst_buffer_add_byte(&sql, ')');
    return pst_buffer_finish(&sql, &self->arena);
}

static const char *from_parenthesis(const char *sql)
{
    pst_sql_token token = pst_sql_next(&sql);
    while (token.kind != PST_SQL_END && !pst_sql_is(token, "("))
        token = pst_sql_next(&sql);
    return token.text.bytes;
}

/* A view has no definition of its columns, and its mirror needs none. */
static pst_status read_sqlite_definition(copying *self, const char **definition, pst_error *error)
{
    const pst_real_table *table = self->table;
    pst_text_rows rows;
    PST_TRY(pst_database_ask(self->real, "SELECT name, type FROM pragma_table_info(?, ?)",
                             (const char *[]){table->name, table->owner, NULL}, 2, &self->arena, &rows, error));
    pst_buffer columns = {0};
    PST_EACH (row, rows) {
        PST_APPEND(&self->arena, self->shape.columns)->name = (*row)[0];
        pst_buffer_add_format(&columns, "%s%s %s", row == rows.items ? "(" : ", ", quoted(self, self->store, (*row)[0]),
                              (*row)[1]);
    }
    pst_buffer_add_byte(&columns, ')');
    *definition = pst_buffer_finish(&columns, &self->arena);
    const char *sql = pst_arena_format(&self->arena, "SELECT type, sql FROM %s.sqlite_master WHERE tbl_name = ? AND sql > ''",
                                       quoted(self, self->real, table->owner));
    PST_TRY(pst_database_ask(self->real, sql, (const char *[]){table->name, NULL}, 2, &self->arena, &rows, error));
    PST_EACH (row, rows) {
        if (strncmp((*row)[1], "CREATE TABLE", strlen("CREATE TABLE")) == 0)
            *definition = from_parenthesis((*row)[1]);
        else if (strcmp((*row)[0], "index") == 0)
            add_index(self, strncmp((*row)[1], "CREATE UNIQUE", strlen("CREATE UNIQUE")) == 0,
                      from_parenthesis((*row)[1]));
    }
    return PST_OK;
}

/* Text loses nothing. Only what the two sides spell differently travels in another form. */
static pst_type type_in_transit(const copying *self, pst_type type)
{
    bool is_spelt_alike = self->store->dialect->vendor == PST_VENDOR_POSTGRESQL;
    if (type.kind == PST_DOUBLE && !is_spelt_alike)
        return (pst_type){PST_DOUBLE, PST_FLOAT_PRECISION, 0};
    if (type.kind == PST_DATE && !is_spelt_alike)
        return (pst_type){PST_DATE, 29, 9};
    return (pst_type){type.kind == PST_BINARY ? PST_BINARY : PST_STRING, PST_UNLIMITED, 0};
}

static pst_status pass_rows(pst_cursor *cursor, pst_statement *insert, pst_error *error)
{
    pst_arena arena = {0};
    pst_fetched fetched;
    pst_status status;
    do {
        pst_arena_reset(&arena);
        status = pst_cursor_fetch(cursor, ROWS_AT_ONCE, &arena, &fetched, error);
        if (status == PST_OK && fetched.errors.count > 0)
            status = pst_fail(error, PST_FAILED, "%s: %s", fetched.errors.items->port, fetched.errors.items->message);
        if (status == PST_OK)
            status = pst_statement_execute(insert, fetched.columns, pst_select_all(&arena, fetched.row_count), NULL, error);
    } while (status == PST_OK && fetched.row_count > 0);
    pst_arena_free(&arena);
    return status;
}

static pst_status copy_rows(copying *self, pst_error *error)
{
    pst_arena *arena = &self->arena;
    pst_text_list names = {0};
    PST_LIST(pst_type) types = {0};
    pst_buffer markers = {0};
    PST_EACH (column, self->shape.columns) {
        pst_buffer_add_text(&markers, names.count == 0 ? "?" : ", ?");
        *PST_APPEND(arena, names) = column->name;
        *PST_APPEND(arena, types) = type_in_transit(self, column->type);
    }
    const char *query = pst_arena_format(arena, "SELECT %s FROM %s", listed(self, self->real, &names), self->table->written);
    const char *sql = pst_arena_format(arena, "INSERT INTO %s (%s) VALUES (%s)", self->name,
                                       listed(self, self->store, &names), pst_buffer_finish(&markers, arena));
    pst_statement *insert;
    PST_TRY(pst_database_prepare(self->store, sql, types.items, types.count, &insert, error));
    if (self->real->driver == &pst_sqlite_driver)
        return pst_sqlite_pass_rows(self->real, query, insert, error);
    pst_cursor *cursor;
    PST_TRY(pst_database_query(self->real, query, types.items, types.count, &cursor, error));
    pst_status status = pass_rows(cursor, insert, error);
    pst_cursor_close(cursor);
    return status;
}

static pst_status copy(copying *self, bool has_rows, pst_error *error)
{
    const pst_real_table *table = self->table;
    const char *definition;
    if (self->real->driver == &pst_sqlite_driver) {
        PST_TRY(read_sqlite_definition(self, &definition, error));
    } else {
        PST_TRY(pst_database_shape(self->real, table->written, table->owner, table->name, &self->arena, &self->shape, error));
        definition = definition_from_shape(self);
    }
    PST_TRY(pst_database_begin(self->store, error));
    PST_TRY(pst_database_execute(self->store, pst_arena_format(&self->arena, "CREATE TABLE %s %s", self->name, definition),
                                 NULL, error));
    if (has_rows)
        PST_TRY(copy_rows(self, error));
    PST_EACH (sql, self->afterwards)
        PST_TRY(pst_database_execute(self->store, *sql, NULL, error));
    return pst_database_commit(self->store, error);
}

pst_status pst_copy_table(pst_database *real, const pst_real_table *table, pst_database *store, const char *name,
                          bool has_rows, pst_error *error)
{
    copying self = {.real = real, .table = table, .store = store, .name = name};
    pst_status status = copy(&self, has_rows, error);
    pst_arena_free(&self.arena);
    return status;
}
