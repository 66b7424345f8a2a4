/* A starter job for a table, from the database's catalog. */
#include "base/buffer.h"
#include "base/spelling.h"
#include "connect/database/schema/schema.h"
#include "migrate/init/starter.h"
#include "value/decimal.h"

/* What has no exact counterpart is read as the database's own text. */
static const char *type_of(const pst_schema_column *column)
{
    switch (column->family) {
    case PST_FAMILY_INTEGER:
        return "bigint";
    case PST_FAMILY_DECIMAL:
        return column->type.precision > PST_DECIMAL_DIGITS ? "string" : "decimal";
    case PST_FAMILY_FLOAT:
        return "double";
    case PST_FAMILY_DATE:
        return "date";
    case PST_FAMILY_TIMESTAMP:
        return "timestamp";
    default:
        return "string";
    }
}

static pst_status choose_table(const pst_schema *schema, const char *wanted, pst_arena *arena,
                               const pst_schema_table **table, pst_error *error)
{
    const char *dot = wanted ? strrchr(wanted, '.') : NULL;
    const char *owner = dot ? pst_arena_text_of_length(arena, wanted, (size_t)(dot - wanted)) : NULL;
    if (!wanted && schema->tables.count == 1) {
        *table = schema->tables.items[0];
        return PST_OK;
    }
    *table = wanted ? pst_schema_find_table(schema, owner, dot ? dot + 1 : wanted) : NULL;
    if (*table)
        return PST_OK;
    pst_text_list names = {0};
    pst_buffer list = {0};
    PST_EACH (each, schema->tables) {
        *PST_APPEND(arena, names) = (*each)->name;
        pst_buffer_add_format(&list, "%s%s", list.length ? ", " : "", (*each)->name);
    }
    const char *all = pst_buffer_finish(&list, arena);
    if (wanted)
        return pst_fail(error, PST_INVALID, "the database has no table %s%s", wanted,
                        pst_suggestion(wanted, &names, arena));
    return pst_fail(error, PST_INVALID, "%s%.1500s", *all ? "name a table with --table: " : "the database has no table",
                    all);
}

static pst_status read_schema(const pst_connection *connection, const char *table, pst_arena *arena, pst_schema *schema,
                              pst_error *error)
{
    const char *dot = table ? strrchr(table, '.') : NULL;
    const pst_rules rules = {.is_unicode = true};
    pst_database *database;
    PST_TRY(pst_database_open(&(pst_database_spec){.connection = connection, .rules = &rules}, &database, error));
    pst_status status = pst_schema_read(
        database, dot ? pst_arena_text_of_length(arena, table, (size_t)(dot - table)) : "", arena, schema, error);
    pst_database_close(database);
    return status;
}

pst_status pst_starter_of_table(const pst_connection *connection, const char *written, const char *table,
                                pst_arena *arena, pst_starter *starter, pst_error *error)
{
    pst_schema schema = {0};
    const pst_schema_table *found;
    PST_TRY(read_schema(connection, table, arena, &schema, error));
    PST_TRY(choose_table(&schema, table, arena, &found, error));
    bool is_elsewhere = *found->schema && (strcmp(found->schema, schema.home) != 0 || (table && strchr(table, '.')));
    *starter = (pst_starter){
        .name = pst_replace_all(found->name, "/", "_", arena),
        .origin = is_elsewhere ? pst_arena_format(arena, "%s.%s", found->schema, found->name) : found->name,
        .summary = pst_arena_format(arena, "Reads the table %s.", found->name),
    };
    pst_settings_put(&starter->settings, "connection", pst_url_without_password(written, arena), arena);
    if (strstr(starter->settings.items[0].value, PST_PASSWORD_VARIABLE))
        *PST_APPEND(arena, starter->doubts) = "The password is left out: set the environment variable DB_PASSWORD.";
    PST_EACH (column, found->columns) {
        if (column->family == PST_FAMILY_BINARY)
            *PST_APPEND(arena, starter->doubts) =
                pst_arena_format(arena, "%s is binary, and is left out since a CSV file cannot hold it.", column->name);
        else
            *PST_APPEND(arena, starter->columns) = (pst_starter_column){.name = column->name, .type = type_of(column)};
    }
    return starter->columns.count > 0
               ? PST_OK
               : pst_fail(error, PST_INVALID, "%s has no column that a CSV file can hold", found->name);
}
