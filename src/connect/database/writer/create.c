#include "connect/database/writer/create.h"

#include "connect/database/schema/ddl.h"
#include "expr/call.h"

static const char *declared_type(const pst_field *field, pst_arena *arena)
{
    pst_type type = {0};
    pst_type_from_name(field->datatype, 1, 0, true, &type);
    switch (type.kind) {
    case PST_DOUBLE:
        return "double precision";
    case PST_DECIMAL:
        return field->precision == PST_ANY_DIGITS
                   ? "numeric"
                   : pst_arena_format(arena, "decimal(%d,%d)", field->precision, field->scale);
    case PST_DATE:
        return pst_same_name(field->datatype, "date") ? "date" : "timestamp";
    case PST_STRING:
        return field->precision >= PST_LONGEST_STRING ? "text"
                                                      : pst_arena_format(arena, "varchar(%d)", field->precision);
    case PST_BINARY:
        return "blob";
    default:
        return type.kind == PST_BIGINT ? "bigint" : "integer";
    }
}

/* The writer's own statements quote only the names that need it, so the table is made in the same way. */
const char *pst_columns_sql(const pst_dialect *dialect, const pst_fields *fields, bool with_key, pst_arena *arena)
{
    bool has_constraints = dialect->vendor != PST_VENDOR_HIVE;
    pst_schema_table *described = pst_schema_new_table("", "", arena);
    pst_schema_index key = {.name = "", .kind = PST_INDEX_PRIMARY, .is_constraint = true, .definition = ""};
    PST_EACH (field, *fields) {
        pst_schema_add_column(described, field->name, declared_type(field, arena), arena);
        if (with_key && has_constraints && field->is_primary_key)
            *PST_APPEND(arena, key.columns) = field->name;
    }
    if (key.columns.count > 0)
        *PST_APPEND(arena, described->indexes) = key;
    const pst_schema_table *translated = pst_schema_translate(described, NULL, dialect, arena, &(pst_text_list){0});
    pst_buffer sql = {0};
    for (size_t i = 0; i < fields->count; i++) {
        const pst_field *field = &fields->items[i];
        pst_buffer_add_text(&sql, i ? ", " : "");
        pst_dialect_add_name(dialect, field->name, &sql);
        /* Translation keeps all digits as text, but a user's own table should compare and add them. */
        bool is_any_number =
            dialect->vendor == PST_VENDOR_SQLITE && strcmp(declared_type(field, arena), "numeric") == 0;
        pst_buffer_add_format(&sql, " %s%s", is_any_number ? "NUMERIC" : translated->columns.items[i].declared_type,
                              has_constraints && (field->is_not_null || field->is_primary_key) ? " NOT NULL" : "");
    }
    PST_EACH (name, key.columns) {
        pst_buffer_add_text(&sql, name == key.columns.items ? ", PRIMARY KEY (" : ", ");
        pst_dialect_add_name(dialect, *name, &sql);
    }
    pst_buffer_add_text(&sql, key.columns.count > 0 ? ")" : "");
    return pst_buffer_finish(&sql, arena);
}

pst_status pst_table_create(const pst_table *table, pst_database *database, pst_arena *arena, pst_error *error)
{
    const pst_dialect *dialect = pst_database_dialect(database);
    const char *columns = pst_columns_sql(dialect, &table->spec->definition->fields, true, arena);
    const char *sql =
        pst_arena_format(arena, "CREATE TABLE %s (%s)%s", table->sql_name, columns, pst_table_storage_sql(dialect));
    return pst_database_execute(database, sql, NULL, error);
}
