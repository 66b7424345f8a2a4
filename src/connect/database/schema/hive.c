/* Hive's catalog: tables and their columns. It enforces no keys, so none are read. */
#include "connect/database/hive/hive.h"
#include "connect/database/schema/readers.h"

static pst_status read_table(const pst_schema_reading *reading, const char *name, pst_error *error)
{
    const pst_schema *schema = reading->schema;
    pst_hive_columns columns;
    PST_TRY(pst_hive_describe(reading->database,
                              pst_sql_table_name(schema->dialect, schema->home, name, reading->arena), reading->arena,
                              &columns, error));
    pst_schema_table *table = pst_schema_add_table(reading, schema->home, name);
    PST_EACH (column, columns)
        pst_schema_add_column(table, column->name, column->type, reading->arena);
    return PST_OK;
}

pst_status pst_schema_read_hive(const pst_schema_reading *reading, pst_error *error)
{
    pst_schema *schema = reading->schema;
    pst_text_rows rows;
    if (!*schema->home) {
        PST_TRY(pst_database_texts(reading->database, "SELECT current_database()", 1, reading->arena, &rows, error));
        schema->home = rows.count ? rows.items[0][0] : "default";
    }
    if (reading->only)
        return read_table(reading, reading->only, error);
    const char *sql = pst_arena_format(reading->arena, "SHOW TABLES IN %s",
                                       pst_sql_name(schema->dialect, schema->home, reading->arena));
    PST_TRY(pst_database_texts(reading->database, sql, 2, reading->arena, &rows, error));
    /* Spark puts the database before the name. */
    PST_EACH (row, rows) {
        const char *name = *(*row)[1] ? (*row)[1] : (*row)[0];
        if (strncmp(name, PST_HIVE_STAGE_PREFIX, strlen(PST_HIVE_STAGE_PREFIX)) != 0)
            PST_TRY(read_table(reading, name, error));
    }
    return PST_OK;
}
