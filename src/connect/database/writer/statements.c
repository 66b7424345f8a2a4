#include "connect/database/writer/statements.h"

#include "connect/database/dialect.h"
#include "connect/database/hive/hive.h"
#include "connect/database/writer/load.h"

static const pst_dialect *dialect_of(const pst_table *table)
{
    return pst_database_dialect(table->load->database);
}

void pst_table_quote_name(pst_table *table)
{
    pst_buffer name = {0};
    pst_dialect_add_dotted_name(dialect_of(table), table->name, &name);
    table->sql_name = pst_buffer_finish(&name, table->spec->arena);
}

static pst_type bound_type(const pst_table *table, size_t position)
{
    const pst_column *column = &table->spec->columns[position];
    return pst_type_for_column(column->type, column->field->datatype);
}

pst_status pst_table_open_bulk(pst_table *table, pst_error *error)
{
    if (!pst_database_has_bulk_paths(table->load->database))
        return PST_OK;
    pst_bulk_column *columns = PST_NEW_ARRAY(table->spec->arena, pst_bulk_column, table->linked.count);
    for (size_t i = 0; i < table->linked.count; i++) {
        size_t position = table->linked.items[i];
        const pst_field *field = table->spec->columns[position].field;
        pst_buffer name = {0};
        pst_dialect_add_name(dialect_of(table), field->name, &name);
        columns[i] = (pst_bulk_column){pst_buffer_finish(&name, table->spec->arena), bound_type(table, position),
                                       position, field->is_primary_key};
    }
    return pst_bulk_open(table->load->database, table->sql_name, columns, table->linked.count, &table->bulk, error);
}

typedef struct {
    const char *before;
    const char *after;
    const char *between;
} list_form;

static void add_names(const pst_table *table, const pst_column_list *columns, list_form form, pst_buffer *sql)
{
    PST_EACH (column, *columns) {
        pst_buffer_add_text(sql, column == columns->items ? "" : form.between);
        pst_buffer_add_text(sql, form.before);
        pst_dialect_add_name(dialect_of(table), table->spec->columns[*column].field->name, sql);
        pst_buffer_add_text(sql, form.after);
    }
}

static void add_values(const pst_table *table, const pst_column_list *columns, pst_column_list *values)
{
    PST_EACH (column, *columns)
        *PST_APPEND(table->spec->arena, *values) = *column;
}

static const char *conflict_clause(const pst_table *table)
{
    return table->overrides_conflict_clauses && dialect_of(table)->vendor == PST_VENDOR_SQLITE ? "OR ABORT " : "";
}

static void write_insert(const pst_table *table, pst_buffer *sql, pst_column_list *values)
{
    pst_buffer_add_format(sql, "INSERT %sINTO %s (", conflict_clause(table), table->sql_name);
    add_names(table, &table->linked, (list_form){"", "", ", "}, sql);
    pst_buffer_add_text(sql, ") VALUES (?");
    for (size_t i = 1; i < table->linked.count; i++)
        pst_buffer_add_text(sql, ", ?");
    pst_buffer_add_byte(sql, ')');
    add_values(table, &table->linked, values);
}

static void write_key_condition(const pst_table *table, pst_buffer *sql, pst_column_list *values)
{
    pst_buffer_add_text(sql, " WHERE ");
    add_names(table, &table->keys, (list_form){"", " = ?", " AND "}, sql);
    add_values(table, &table->keys, values);
    if (table->has_unlinked_key)
        pst_run_warn(table->load->run, "%s: a part of the primary key is not linked, so rows are matched on the rest",
                     table->spec->instance);
}

static void write_update(const pst_table *table, pst_buffer *sql, pst_column_list *values)
{
    if (table->update_override) {
        pst_buffer_add_text(sql, table->update_override);
        add_values(table, &table->override_values, values);
        return;
    }
    /* With nothing but keys linked, the statement still tells whether the row is there. */
    const pst_column_list *changed = table->other.count > 0 ? &table->other : &table->keys;
    pst_buffer_add_format(sql, "UPDATE %s%s SET ", conflict_clause(table), table->sql_name);
    add_names(table, changed, (list_form){"", " = ?", ", "}, sql);
    add_values(table, changed, values);
    write_key_condition(table, sql, values);
}

static void write_delete(const pst_table *table, pst_buffer *sql, pst_column_list *values)
{
    pst_buffer_add_format(sql, "DELETE FROM %s", table->sql_name);
    write_key_condition(table, sql, values);
}

static pst_status prepare(pst_table *table, pst_action action, pst_error *error)
{
    static void (*const writers[])(const pst_table *, pst_buffer *, pst_column_list *) = {
        [PST_ACTION_INSERT] = write_insert,
        [PST_ACTION_UPDATE] = write_update,
        [PST_ACTION_DELETE] = write_delete,
    };
    pst_table_statement *statement = &table->statements[action];
    if (statement->prepared)
        return PST_OK;
    pst_arena *scratch = &table->load->scratch;
    pst_buffer sql = {0};
    statement->values.count = 0;
    writers[action](table, &sql, &statement->values);
    pst_type *types = PST_TAKE_ARRAY(scratch, pst_type, statement->values.count);
    for (size_t i = 0; i < statement->values.count; i++)
        types[i] = bound_type(table, statement->values.items[i]);
    return pst_database_prepare(table->load->database, pst_buffer_finish(&sql, scratch), types, statement->values.count,
                                &statement->prepared, error);
}

static const pst_vector *values_for(const pst_table *table, pst_action action, const pst_vector *columns)
{
    const pst_column_list *positions = &table->statements[action].values;
    pst_vector *values = PST_TAKE_ARRAY(&table->load->scratch, pst_vector, positions->count);
    for (size_t i = 0; i < positions->count; i++)
        values[i] = columns[positions->items[i]];
    return values;
}

pst_status pst_table_execute(pst_table *table, pst_action action, const pst_vector *columns, pst_selection rows,
                             uint64_t *affected, pst_error *error)
{
    if (rows.count == 0)
        return PST_OK;
    PST_TRY(prepare(table, action, error));
    return pst_statement_execute(table->statements[action].prepared, values_for(table, action, columns), rows, affected,
                                 error);
}

static pst_status execute(const pst_table *table, pst_buffer *sql, pst_error *error)
{
    return pst_database_execute(table->load->database, pst_buffer_finish(sql, &table->load->scratch), NULL, error);
}

pst_status pst_table_probe(pst_table *table, pst_error *error)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT ");
    add_names(table, &table->linked, (list_form){"T.", "", ", "}, &sql);
    pst_buffer_add_format(&sql, " FROM %s T WHERE 1 = 0", table->sql_name);
    pst_arena *scratch = &table->load->scratch;
    pst_column_storage *found = PST_NEW_ARRAY(scratch, pst_column_storage, table->linked.count);
    PST_TRY(pst_database_probe(table->load->database, pst_buffer_finish(&sql, scratch), found, error));
    table->storage = PST_NEW_ARRAY(table->spec->arena, pst_column_storage, table->spec->column_count);
    for (size_t i = 0; i < table->linked.count; i++)
        table->storage[table->linked.items[i]] = found[i];
    return PST_OK;
}

pst_status pst_table_truncate(const pst_table *table, pst_error *error)
{
    if (pst_connection_is_hive(table->spec->connection))
        return pst_hive_replace_rows(table->load->database, table->sql_name, error);
    pst_buffer sql = {0};
    pst_dialect_add_truncate(dialect_of(table), table->sql_name, &sql);
    if (execute(table, &sql, error) == PST_OK)
        return PST_OK;
    /* TRUNCATE needs more rights than DELETE, and is refused for a table that a foreign key leads to. */
    pst_buffer_add_format(&sql, "DELETE FROM %s", table->sql_name);
    return execute(table, &sql, error);
}
