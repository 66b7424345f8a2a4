#include "connect/database/schema/ddl.h"

#include "connect/database/texts.h"

static bool is_for(const pst_ddl *ddl, pst_vendor vendor)
{
    return ddl->dialect->vendor == vendor;
}

static const char *name_of(const pst_ddl *ddl, const char *name)
{
    return pst_sql_name(ddl->dialect, name, ddl->arena);
}

static const char *names_of(const pst_ddl *ddl, const pst_text_list *names)
{
    return pst_sql_names(ddl->dialect, "", names, ddl->arena);
}

void pst_ddl_add(pst_ddl *ddl, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *statement = pst_arena_format_list(ddl->arena, format, arguments);
    va_end(arguments);
    *PST_APPEND(ddl->arena, ddl->statements) = statement;
}

const char *pst_ddl_table_name(const pst_ddl *ddl, const pst_schema_table *table)
{
    return pst_sql_table_name(ddl->dialect, table->schema, table->name, ddl->arena);
}

static void add_block_once(pst_ddl *ddl, const char *body)
{
    const char *statement = pst_arena_format(ddl->arena, "DO %s", pst_sql_literal(ddl->dialect, body, ddl->arena));
    PST_EACH (earlier, ddl->statements) {
        if (strcmp(*earlier, statement) == 0)
            return;
    }
    *PST_APPEND(ddl->arena, ddl->statements) = statement;
}

/* IF NOT EXISTS would demand the right to make a schema even where it is there. */
static void add_schema(pst_ddl *ddl, const char *schema)
{
    const char *name = name_of(ddl, schema);
    add_block_once(ddl, pst_arena_format(ddl->arena,
                                         "BEGIN IF to_regnamespace(%s) IS NULL THEN CREATE SCHEMA %s; END IF; END",
                                         pst_sql_literal(ddl->dialect, name, ddl->arena), name));
}

void pst_ddl_add_needs(pst_ddl *ddl, const pst_schema_table *table)
{
    if (!is_for(ddl, PST_VENDOR_POSTGRESQL))
        return;
    if (*table->schema)
        add_schema(ddl, table->schema);
    PST_EACH (need, table->needs) {
        add_schema(ddl, need->schema);
        const char *name = pst_sql_table_name(ddl->dialect, need->schema, need->name, ddl->arena);
        if (strcmp(need->kind, "EXTENSION") == 0)
            name = pst_arena_format(ddl->arena, "%s SCHEMA %s", name_of(ddl, need->name), name_of(ddl, need->schema));
        add_block_once(ddl,
                       pst_arena_format(ddl->arena,
                                        "BEGIN SET LOCAL check_function_bodies = off; CREATE %s %s%s; EXCEPTION WHEN"
                                        " duplicate_object OR duplicate_table OR duplicate_function THEN NULL; END",
                                        need->kind, name, need->definition));
    }
}

static const char *column_sql(const pst_ddl *ddl, const pst_schema_column *column)
{
    pst_buffer sql = {0};
    pst_buffer_add_format(&sql, "%s %s", name_of(ddl, column->name), column->declared_type);
    if (*column->collation_sql)
        pst_buffer_add_format(&sql, " COLLATE %s", column->collation_sql);
    if (column->is_generated)
        pst_buffer_add_format(&sql, " GENERATED ALWAYS AS %s STORED", column->generated_sql);
    else if (*column->default_sql)
        pst_buffer_add_format(&sql, is_for(ddl, PST_VENDOR_SQLITE) ? " DEFAULT (%s)" : " DEFAULT %s",
                              column->default_sql);
    if (column->is_not_null)
        pst_buffer_add_text(&sql, " NOT NULL");
    if (*column->identity_sql && !is_for(ddl, PST_VENDOR_POSTGRESQL))
        pst_buffer_add_format(&sql, " %s", column->identity_sql);
    return pst_buffer_finish(&sql, ddl->arena);
}

static const char *constraint_sql(const pst_ddl *ddl, const char *name, const char *definition)
{
    return *name ? pst_arena_format(ddl->arena, "CONSTRAINT %s %s", name_of(ddl, name), definition) : definition;
}

static const char *key_sql(const pst_ddl *ddl, const pst_schema_index *key)
{
    const char *plain = pst_arena_format(
        ddl->arena, "%s (%s)", key->kind == PST_INDEX_PRIMARY ? "PRIMARY KEY" : "UNIQUE", names_of(ddl, &key->columns));
    return constraint_sql(ddl, key->name, *key->definition ? key->definition : plain);
}

static const char *foreign_key_sql(const pst_ddl *ddl, const pst_schema_foreign_key *key)
{
    const char *parent = pst_sql_table_name(ddl->dialect, key->parent_schema, key->parent_table, ddl->arena);
    return constraint_sql(ddl, key->name,
                          pst_arena_format(ddl->arena, "FOREIGN KEY (%s) REFERENCES %s (%s)%s",
                                           names_of(ddl, &key->columns), parent, names_of(ddl, &key->parent_columns),
                                           key->options));
}

static const char *table_body(const pst_ddl *ddl, const pst_schema_table *table)
{
    pst_text_list parts = {0};
    PST_EACH (column, table->columns)
        *PST_APPEND(ddl->arena, parts) = column_sql(ddl, column);
    if (is_for(ddl, PST_VENDOR_POSTGRESQL))
        return pst_join_texts(&parts, ", ", ddl->arena);
    PST_EACH (index, table->indexes) {
        if (index->is_constraint)
            *PST_APPEND(ddl->arena, parts) = key_sql(ddl, index);
    }
    PST_EACH (check, table->checks)
        *PST_APPEND(ddl->arena, parts) = constraint_sql(ddl, check->name, check->definition);
    for (size_t i = 0; is_for(ddl, PST_VENDOR_SQLITE) && i < table->foreign_keys.count; i++)
        *PST_APPEND(ddl->arena, parts) = foreign_key_sql(ddl, &table->foreign_keys.items[i]);
    return pst_join_texts(&parts, ", ", ddl->arena);
}

/* Hive's default is a text file, in which a value's line break would end its row. */
const char *pst_table_storage_sql(const pst_dialect *dialect)
{
    return dialect->vendor == PST_VENDOR_HIVE ? " STORED AS ORC" : "";
}

void pst_ddl_create_table(pst_ddl *ddl, const pst_schema_table *table)
{
    const char *name = pst_ddl_table_name(ddl, table);
    const char *by = *table->partition_key ? " PARTITION BY " : "";
    if (*table->definition)
        pst_ddl_add(ddl, "%s", table->definition);
    else if (*table->partition_bound)
        pst_ddl_add(ddl, "CREATE TABLE %s PARTITION OF %s %s%s%s", name,
                    pst_ddl_table_name(ddl, table->ancestors.items[0]), table->partition_bound, by,
                    table->partition_key);
    else
        pst_ddl_add(ddl, "CREATE TABLE %s (%s)%s%s%s", name, table_body(ddl, table), by, table->partition_key,
                    pst_table_storage_sql(ddl->dialect));
}

void pst_ddl_add_index(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_index *index)
{
    const char *name = pst_ddl_table_name(ddl, table);
    const char *plain = pst_arena_format(ddl->arena, "(%s)", names_of(ddl, &index->columns));
    if (index->is_constraint)
        pst_ddl_add(ddl, "ALTER TABLE %s ADD %s", name, key_sql(ddl, index));
    else if (index->statement && *table->definition)
        pst_ddl_add(ddl, "%s", index->statement);
    else
        pst_ddl_add(ddl, "CREATE %sINDEX %s ON %s %s", index->kind == PST_INDEX_PLAIN ? "" : "UNIQUE ",
                    name_of(ddl, index->name), name, *index->definition ? index->definition : plain);
}

void pst_ddl_drop_index(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_index *index)
{
    if (is_for(ddl, PST_VENDOR_MYSQL) || is_for(ddl, PST_VENDOR_SQL_SERVER))
        pst_ddl_add(ddl, "DROP INDEX %s ON %s", name_of(ddl, index->name), pst_ddl_table_name(ddl, table));
    else
        pst_ddl_add(ddl, "DROP INDEX %s", pst_sql_table_name(ddl->dialect, table->schema, index->name, ddl->arena));
}

void pst_ddl_complete_table(pst_ddl *ddl, const pst_schema_table *table)
{
    PST_EACH (index, table->indexes) {
        if (!index->is_constraint || is_for(ddl, PST_VENDOR_POSTGRESQL))
            pst_ddl_add_index(ddl, table, index);
    }
    if (!is_for(ddl, PST_VENDOR_POSTGRESQL))
        return;
    const char *name = pst_ddl_table_name(ddl, table);
    PST_EACH (check, table->checks)
        pst_ddl_add(ddl, "ALTER TABLE %s ADD %s", name, constraint_sql(ddl, check->name, check->definition));
    PST_EACH (column, table->columns) {
        if (*column->identity_sql)
            pst_ddl_add(ddl, "ALTER TABLE %s ALTER %s ADD %s", name, name_of(ddl, column->name), column->identity_sql);
        if (column->owns_sequence)
            pst_ddl_add(ddl, "ALTER SEQUENCE %s OWNED BY %s.%s", column->sequence_sql, name,
                        name_of(ddl, column->name));
    }
}

void pst_ddl_add_foreign_key(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_foreign_key *key)
{
    if (!is_for(ddl, PST_VENDOR_SQLITE))
        pst_ddl_add(ddl, "ALTER TABLE %s ADD %s", pst_ddl_table_name(ddl, table), foreign_key_sql(ddl, key));
}

void pst_ddl_drop_foreign_key(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_foreign_key *key)
{
    if (!is_for(ddl, PST_VENDOR_SQLITE))
        pst_ddl_add(ddl, "ALTER TABLE %s DROP %s %s", pst_ddl_table_name(ddl, table),
                    is_for(ddl, PST_VENDOR_MYSQL) ? "FOREIGN KEY" : "CONSTRAINT", name_of(ddl, key->name));
}

void pst_ddl_add_foreign_keys(pst_ddl *ddl, const pst_schema_table *table)
{
    PST_EACH (key, table->foreign_keys)
        pst_ddl_add_foreign_key(ddl, table, key);
    for (size_t i = 0; !*table->partition_bound && i < table->ancestors.count; i++)
        pst_ddl_add(ddl, "ALTER TABLE %s INHERIT %s", pst_ddl_table_name(ddl, table),
                    pst_ddl_table_name(ddl, table->ancestors.items[i]));
}

/* A sequence only moves on, since other tables may share it. */
void pst_ddl_advance_sequences(pst_ddl *ddl, const pst_schema_table *table)
{
    const pst_dialect *dialect = ddl->dialect;
    pst_arena *arena = ddl->arena;
    const char *name = pst_ddl_table_name(ddl, table);
    PST_EACH (column, table->columns) {
        if (!column->is_counter || !is_for(ddl, PST_VENDOR_POSTGRESQL) || *table->partition_bound)
            continue;
        const char *sequence = *column->sequence_sql ? pst_sql_literal(dialect, column->sequence_sql, arena)
                                                     : pst_arena_format(arena, "pg_get_serial_sequence(%s, %s)",
                                                                        pst_sql_literal(dialect, name, arena),
                                                                        pst_sql_literal(dialect, column->name, arena));
        pst_ddl_add(
            ddl,
            "SELECT setval(seqrelid, least(top, seqmax)::bigint) FROM pg_sequence, (SELECT max(%s) AS top FROM %s) t"
            " WHERE seqrelid = %s::regclass AND seqincrement > 0"
            " AND top >= coalesce(pg_sequence_last_value(seqrelid), seqstart)",
            name_of(ddl, column->name), name, sequence);
    }
}
