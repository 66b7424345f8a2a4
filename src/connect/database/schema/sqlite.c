/* SQLite's catalog, from its pragmas. */
#include "connect/database/schema/readers.h"
#include "connect/database/tokens.h"

typedef struct {
    const pst_schema_reading *reading;
    pst_schema_table *table;
    const char *literal; /* its name */
} table_reading;

static pst_status ask(const table_reading *self, const char *sql, size_t count, pst_text_rows *rows, pst_error *error)
{
    pst_arena *arena = self->reading->arena;
    return pst_database_texts(self->reading->database, pst_replace_all(sql, "?", self->literal, arena), count, arena,
                              rows, error);
}

static pst_status read_columns(const table_reading *self, pst_error *error)
{
    pst_arena *arena = self->reading->arena;
    pst_text_rows rows;
    PST_TRY(
        ask(self, "SELECT name, type, \"notnull\", dflt_value, hidden FROM pragma_table_xinfo(?)", 5, &rows, error));
    PST_EACH (row, rows) {
        pst_schema_column *column = pst_schema_add_column(self->table, (*row)[0], (*row)[1], arena);
        pst_schema_classify(column, column->declared_type, PST_VENDOR_SQLITE);
        column->is_not_null = *(*row)[2] == '1';
        column->default_sql = (*row)[3];
        column->is_generated = *(*row)[4] != '0';
    }
    PST_TRY(ask(self, "SELECT name FROM pragma_table_xinfo(?) WHERE pk ORDER BY pk", 1, &rows, error));
    pst_schema_index key = {.name = "", .kind = PST_INDEX_PRIMARY, .is_constraint = true, .definition = ""};
    PST_EACH (row, rows) {
        *PST_APPEND(arena, key.columns) = (*row)[0];
        pst_schema_column *column = pst_schema_find_column(self->table, (*row)[0]);
        column->is_counter = rows.count == 1 && *self->table->row_id && pst_same_name(column->declared_type, "INTEGER");
        column->is_not_null |= column->is_counter;
    }
    if (key.columns.count > 0)
        *PST_APPEND(arena, self->table->indexes) = key;
    return PST_OK;
}

static pst_status read_indexes(const table_reading *self, pst_error *error)
{
    pst_arena *arena = self->reading->arena;
    pst_text_rows rows;
    PST_TRY(ask(self,
                "SELECT l.name, l.\"unique\", m.sql, l.partial OR EXISTS (SELECT 1 FROM pragma_index_info(l.name) WHERE"
                " name IS NULL), (SELECT group_concat(name, char(1)) FROM pragma_index_info(l.name))"
                " FROM pragma_index_list(?) l LEFT JOIN sqlite_master m ON m.name = l.name AND m.type = 'index'"
                " WHERE l.origin <> 'pk' ORDER BY m.rowid",
                5, &rows, error));
    PST_EACH (row, rows) {
        pst_schema_index index = {
            .name = *(*row)[2] ? (*row)[0] : "",
            .kind = *(*row)[1] == '1' ? PST_INDEX_UNIQUE : PST_INDEX_PLAIN,
            .is_constraint = !*(*row)[2],
            .is_special = *(*row)[3] == '1',
            .definition = pst_sql_from_parenthesis((*row)[2]),
            .statement = (*row)[2],
            .columns = pst_split_text((*row)[4], '\1', arena),
        };
        PST_EACH (column, self->table->columns) {
            if (index.is_special && !pst_schema_lists(&index.columns, column->name) &&
                pst_sql_mentions(index.definition, column->name))
                *PST_APPEND(arena, index.columns) = column->name;
        }
        *PST_APPEND(arena, self->table->indexes) = index;
    }
    return PST_OK;
}

static pst_status read_foreign_keys(const table_reading *self, pst_error *error)
{
    pst_arena *arena = self->reading->arena;
    pst_text_rows rows;
    PST_TRY(
        ask(self,
            "SELECT seq, \"table\", \"from\", \"to\", replace(replace(' ON UPDATE ' || on_update || ' ON DELETE ' ||"
            " on_delete, ' ON UPDATE NO ACTION', ''), ' ON DELETE NO ACTION', '')"
            " FROM pragma_foreign_key_list(?) ORDER BY id DESC, seq",
            5, &rows, error));
    PST_EACH (row, rows) {
        if (strcmp((*row)[0], "0") == 0)
            *PST_APPEND(arena, self->table->foreign_keys) = (pst_schema_foreign_key){
                .name = "", .parent_schema = "", .parent_table = (*row)[1], .options = (*row)[4]};
        pst_schema_foreign_key *key = &self->table->foreign_keys.items[self->table->foreign_keys.count - 1];
        *PST_APPEND(arena, key->columns) = (*row)[2];
        if (*(*row)[3])
            *PST_APPEND(arena, key->parent_columns) = (*row)[3];
    }
    return PST_OK;
}

static pst_status read_triggers(const table_reading *self, pst_error *error)
{
    pst_text_rows rows;
    PST_TRY(ask(self, "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE", 2,
                &rows, error));
    PST_EACH (row, rows)
        *PST_APPEND(self->reading->arena, self->table->triggers) = (pst_schema_clause){(*row)[0], (*row)[1]};
    return PST_OK;
}

/* A column of the same name hides each of the three. */
static const char *visible_row_id(const pst_schema_table *table)
{
    static const char *const names[] = {"rowid", "_rowid_", "oid"};
    for (size_t i = 0; i < PST_COUNT_OF(names) && *table->row_id; i++) {
        if (!pst_schema_find_column(table, names[i]))
            return names[i];
    }
    return "";
}

/* The text of the brackets that come next, which *at moves past. Empty if none come. */
static const char *take_brackets(const char **at, pst_arena *arena)
{
    const char *ahead = *at;
    pst_sql_token token = pst_sql_next(&ahead);
    if (!pst_sql_is(token, "("))
        return "";
    const char *start = token.text.bytes;
    for (int depth = 1; depth > 0 && token.kind != PST_SQL_END;) {
        token = pst_sql_next(&ahead);
        depth += pst_sql_is(token, "(") - pst_sql_is(token, ")");
    }
    *at = ahead;
    return pst_arena_text_of_length(arena, start, (size_t)(ahead - start));
}

/* For what no pragma tells. The columns come first in the statement, and in their order. */
static void scan_definition(pst_schema_table *table, pst_arena *arena)
{
    const char *at = pst_sql_from_parenthesis(table->definition);
    pst_sql_next(&at);
    size_t position = 0;
    for (pst_sql_token token = pst_sql_next(&at); token.kind != PST_SQL_END; token = pst_sql_next(&at)) {
        position += pst_sql_is(token, ",");
        pst_schema_column *column = position < table->columns.count ? &table->columns.items[position] : NULL;
        const char *brackets = take_brackets(&at, arena);
        if (pst_sql_is(token, "CHECK")) {
            *PST_APPEND(arena, table->checks) = (pst_schema_clause){"", pst_arena_format(arena, "CHECK %s", brackets)};
        } else if (column && pst_sql_is(token, "AS")) {
            column->generated_sql = brackets;
        } else if (column && pst_sql_is(token, "COLLATE")) {
            token = pst_sql_next(&at);
            column->collation_sql = pst_arena_text_of_length(arena, token.text.bytes, token.text.length);
        }
    }
}

static pst_status read_table(const pst_schema_reading *reading, const char **row, pst_error *error)
{
    pst_schema_table *table = pst_schema_add_table(reading, "", row[0]);
    table->definition = row[2];
    table->row_id = *row[3] == '1' ? "" : "rowid";
    table_reading self = {reading, table, pst_sql_literal(reading->schema->dialect, table->name, reading->arena)};
    PST_TRY(read_columns(&self, error));
    table->row_id = visible_row_id(table);
    scan_definition(table, reading->arena);
    PST_TRY(read_indexes(&self, error));
    PST_TRY(read_foreign_keys(&self, error));
    return read_triggers(&self, error);
}

/* A foreign key names its parent in any case, and may leave out the columns of its primary key. */
static void resolve_parent(const pst_schema *schema, pst_schema_foreign_key *key)
{
    const pst_schema_table *parent = pst_schema_find_table(schema, NULL, key->parent_table);
    if (!parent)
        return;
    key->parent_table = parent->name;
    PST_EACH (name, key->parent_columns) {
        const pst_schema_column *column = pst_schema_find_column(parent, *name);
        *name = column ? column->name : *name;
    }
    const pst_schema_index *primary = pst_schema_primary_key(parent);
    if (key->parent_columns.count == 0 && primary)
        key->parent_columns = primary->columns;
}

pst_status pst_schema_read_sqlite(const pst_schema_reading *reading, pst_error *error)
{
    pst_schema *schema = reading->schema;
    schema->home = "";
    pst_text_rows rows;
    PST_TRY(pst_database_texts(reading->database,
                               "SELECT m.name, l.type, m.sql, l.wr FROM sqlite_master m JOIN pragma_table_list l ON"
                               " l.name = m.name AND l.schema <> 'temp' WHERE m.type = 'table' AND l.type <> 'shadow'"
                               " AND substr(m.name, 1, 7) <> 'sqlite_' ORDER BY m.name",
                               4, reading->arena, &rows, error));
    PST_EACH (row, rows) {
        if (strcmp((*row)[1], "virtual") == 0)
            *PST_APPEND(reading->arena, schema->derived) = (*row)[0];
        else
            PST_TRY(read_table(reading, *row, error));
    }
    PST_EACH (table, schema->tables) {
        PST_EACH (key, (*table)->foreign_keys)
            resolve_parent(schema, key);
    }
    return PST_OK;
}
