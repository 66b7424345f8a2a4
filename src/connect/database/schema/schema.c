#include "connect/database/schema/readers.h"

#include <stdlib.h>

typedef struct {
    const char *names; /* each between bars */
    pst_type_family family;
    pst_kind kind;
} known_type;

static const known_type known_types[] = {
    {"|smallint|int2|tinyint|byteint|small integer|smallserial|year|", PST_FAMILY_INTEGER, PST_SMALLINT},
    {"|integer|int|int4|mediumint|serial|", PST_FAMILY_INTEGER, PST_INTEGER},
    {"|bigint|int8|bigserial|", PST_FAMILY_INTEGER, PST_BIGINT},
    {"|decimal|numeric|number|dec|", PST_FAMILY_DECIMAL, PST_DECIMAL},
    {"|double|double precision|real|float|float4|float8|binary_double|binary_float|", PST_FAMILY_FLOAT, PST_DOUBLE},
    {"|boolean|bool|", PST_FAMILY_BOOLEAN, PST_SMALLINT},
    {"|date|", PST_FAMILY_DATE, PST_DATE},
    {"|time|time without time zone|", PST_FAMILY_TIME, PST_STRING},
    {"|timestamp|timestamp without time zone|datetime|datetime2|smalldatetime|date/time|", PST_FAMILY_TIMESTAMP,
     PST_DATE},
    {"|timestamptz|timestamp with time zone|datetimeoffset|", PST_FAMILY_ZONED_TIMESTAMP, PST_STRING},
    {"|string|text|char|character|varchar|character varying|nchar|nvarchar|varchar2|nvarchar2|bpchar|citext|name|clob|"
     "nclob|ntext|tinytext|mediumtext|longtext|",
     PST_FAMILY_TEXT, PST_STRING},
    {"|bytea|blob|binary|varbinary|raw|image|tinyblob|mediumblob|longblob|", PST_FAMILY_BINARY, PST_BINARY},
    {"|uuid|uniqueidentifier|", PST_FAMILY_UUID, PST_STRING},
};

static known_type find_type(const char *type_name, pst_vendor vendor)
{
    pst_arena arena = {0};
    size_t length = strcspn(type_name, "(");
    const char *after = strchr(type_name, ')');
    const char *bare = pst_trimmed(pst_arena_text_of_length(&arena, type_name, length), &arena);
    const char *wanted = pst_arena_format(&arena, "|%s%s|", bare, after ? after + 1 : "");
    known_type found = {.family = PST_FAMILY_OTHER, .kind = PST_STRING};
    for (size_t i = 0; i < PST_COUNT_OF(known_types); i++) {
        if (strcasestr(known_types[i].names, wanted))
            found = known_types[i];
    }
    pst_arena_free(&arena);
    if (vendor != PST_VENDOR_SQLITE)
        return found;
    /* SQLite's rules of affinity. Every integer there has 64 bits. */
    if (strcasestr(type_name, "INT"))
        return (known_type){.family = PST_FAMILY_INTEGER, .kind = PST_BIGINT};
    if (strcasestr(type_name, "CHAR") || strcasestr(type_name, "CLOB") || strcasestr(type_name, "TEXT"))
        return (known_type){.family = PST_FAMILY_TEXT, .kind = PST_STRING};
    if (!*type_name || pst_same_name(type_name, "ANY"))
        found.family = PST_FAMILY_UNTYPED;
    return found;
}

void pst_schema_classify(pst_schema_column *column, const char *type_name, pst_vendor vendor)
{
    known_type known = find_type(type_name, vendor);
    const char *bracket = strchr(type_name, '(');
    const char *comma = bracket ? strchr(bracket, ',') : NULL;
    long size = bracket ? strtol(bracket + 1, NULL, 10) : 0;
    column->family = known.family;
    column->type = (pst_type){.kind = known.kind, .precision = PST_UNLIMITED};
    if (known.kind <= PST_DOUBLE || known.kind == PST_DATE)
        column->type = pst_widest_type(known.kind);
    else if (known.kind == PST_DECIMAL)
        column->type = (pst_type){PST_DECIMAL, (int32_t)size, comma ? (int32_t)strtol(comma + 1, NULL, 10) : 0};
    else if (size > 0 && size < PST_UNLIMITED && (known.family == PST_FAMILY_TEXT || known.kind == PST_BINARY))
        column->type.precision = (int32_t)size;
}

pst_schema_table *pst_schema_new_table(const char *schema_name, const char *name, pst_arena *arena)
{
    pst_schema_table *table = PST_NEW(arena, pst_schema_table);
    *table = (pst_schema_table){
        .schema = schema_name,
        .name = name,
        .definition = "",
        .row_id = "",
        .partition_key = "",
        .partition_bound = "",
    };
    return table;
}

pst_schema_table *pst_schema_add_table(const pst_schema_reading *reading, const char *schema_name, const char *name)
{
    pst_schema_table *table = pst_schema_new_table(schema_name, name, reading->arena);
    bool is_own = strncasecmp(name, PST_OWN_TABLE_PREFIX, strlen(PST_OWN_TABLE_PREFIX)) == 0;
    pst_schema_tables *list = is_own ? &reading->schema->own_tables : &reading->schema->tables;
    *PST_APPEND(reading->arena, *list) = table;
    return table;
}

pst_schema_column *pst_schema_add_column(pst_schema_table *table, const char *name, const char *declared_type,
                                         pst_arena *arena)
{
    pst_schema_column *column = PST_APPEND(arena, table->columns);
    *column = (pst_schema_column){
        .name = name,
        .declared_type = declared_type,
        .default_sql = "",
        .generated_sql = "",
        .identity_sql = "",
        .collation_sql = "",
        .sequence_sql = "",
    };
    pst_schema_classify(column, declared_type, PST_VENDOR_OTHER);
    return column;
}

pst_status pst_schema_read(pst_database *database, const char *home, pst_arena *arena, pst_schema *schema,
                           pst_error *error)
{
    *schema = (pst_schema){.dialect = pst_database_dialect(database), .home = home};
    pst_schema_reading reading = {database, schema, arena, NULL};
    if (schema->dialect->vendor == PST_VENDOR_SQLITE)
        return pst_schema_read_sqlite(&reading, error);
    if (schema->dialect->vendor == PST_VENDOR_POSTGRESQL)
        return pst_schema_read_postgresql(&reading, error);
    if (schema->dialect->vendor == PST_VENDOR_HIVE)
        return pst_schema_read_hive(&reading, error);
    return pst_schema_read_odbc(&reading, error);
}

pst_status pst_schema_read_table(pst_database *database, const char *owner, const char *name, pst_arena *arena,
                                 pst_schema_table **table, pst_error *error)
{
    pst_schema schema = {.dialect = pst_database_dialect(database), .home = owner};
    pst_schema_reading reading = {database, &schema, arena, name};
    PST_TRY(schema.dialect->vendor == PST_VENDOR_POSTGRESQL ? pst_schema_read_postgresql(&reading, error)
            : schema.dialect->vendor == PST_VENDOR_HIVE     ? pst_schema_read_hive(&reading, error)
                                                            : pst_schema_read_odbc(&reading, error));
    *table = pst_schema_find_table(&schema, NULL, name);
    return *table && (*table)->columns.count > 0
               ? PST_OK
               : pst_fail(error, PST_FAILED, "the database's catalog shows no columns of %s", name);
}

pst_schema_table *pst_schema_find_table(const pst_schema *schema, const char *schema_name, const char *name)
{
    pst_schema_table *found = NULL;
    PST_EACH (table, schema->tables) {
        if (!pst_same_name((*table)->name, name) || !pst_is_wanted_name(schema_name, (*table)->schema))
            continue;
        if (!found || (strcmp((*table)->name, name) == 0 && strcmp(found->name, name) != 0))
            found = *table;
    }
    return found;
}

pst_schema_column *pst_schema_find_column(const pst_schema_table *table, const char *name)
{
    pst_schema_column *found = NULL;
    PST_EACH (column, table->columns) {
        if (strcmp(column->name, name) == 0)
            return column;
        if (!found && pst_same_name(column->name, name))
            found = column;
    }
    return found;
}

const pst_schema_index *pst_schema_primary_key(const pst_schema_table *table)
{
    PST_EACH (index, table->indexes) {
        if (index->kind == PST_INDEX_PRIMARY)
            return index;
    }
    return NULL;
}

bool pst_schema_lists(const pst_text_list *names, const char *name)
{
    return pst_is_one_of(name, names->items, names->count);
}
