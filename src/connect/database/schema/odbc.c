/* Any other database's catalog, through ODBC's functions. MariaDB and MySQL are asked for what those leave out. */
#include "connect/database/schema/readers.h"

#include <sqlext.h>
#include <stdlib.h>

/* The positions in ODBC's results. */
enum {
    TABLE_SCHEMA = 1,
    TABLE_NAME = 2,
    COLUMN_NAME = 3,
    COLUMN_DATA_TYPE = 4,
    COLUMN_TYPE_NAME = 5,
    COLUMN_SIZE = 6,
    COLUMN_DIGITS = 8,
    COLUMN_NULLABLE = 10,
    COLUMN_DEFAULT = 12,
    INDEX_NON_UNIQUE = 3,
    INDEX_NAME = 5,
    INDEX_POSITION = 7,
    INDEX_COLUMN = 8,
    KEY_POSITION = 4,
    FOREIGN_COLUMN = 7,
    FOREIGN_POSITION = 8,
    FOREIGN_ON_UPDATE = 9,
    FOREIGN_ON_DELETE = 10,
    FOREIGN_NAME = 11,
    WIDEST_RESULT = 13,
};

static pst_status inquire(const pst_schema_reading *reading, pst_inquiry_kind kind, const char *table,
                          pst_text_rows *rows, pst_error *error)
{
    pst_inquiry inquiry = {kind, reading->schema->home, table};
    pst_cursor *cursor = NULL;
    PST_TRY(pst_database_inquire(reading->database, &inquiry, pst_text_types(WIDEST_RESULT, reading->arena),
                                 WIDEST_RESULT, &cursor, error));
    return pst_cursor_texts(cursor, WIDEST_RESULT, reading->arena, rows, error);
}

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

/* In a spelling that pst_schema_classify knows. */
static const char *standard_type(const char **row, pst_arena *arena)
{
    static const struct {
        long code;
        const char *name;
    } types[] = {
        {SQL_BIT, "boolean"},
        {SQL_TINYINT, "smallint"},
        {SQL_SMALLINT, "smallint"},
        {SQL_INTEGER, "integer"},
        {SQL_BIGINT, "bigint"},
        {SQL_DECIMAL, "decimal"},
        {SQL_NUMERIC, "decimal"},
        {SQL_REAL, "double"},
        {SQL_FLOAT, "double"},
        {SQL_DOUBLE, "double"},
        {SQL_TYPE_DATE, "date"},
        {SQL_TYPE_TIME, "time"},
        {SQL_CHAR, "char"},
        {SQL_WCHAR, "char"},
        {SQL_VARCHAR, "varchar"},
        {SQL_WVARCHAR, "varchar"},
        {SQL_LONGVARCHAR, "text"},
        {SQL_WLONGVARCHAR, "text"},
        {SQL_BINARY, "binary"},
        {SQL_VARBINARY, "varbinary"},
        {SQL_LONGVARBINARY, "blob"},
        {SQL_GUID, "uuid"},
        {SQL_TYPE_TIMESTAMP, "timestamp"},
    };
    const char *name = row[COLUMN_TYPE_NAME];
    for (size_t i = 0; i < PST_COUNT_OF(types); i++)
        name = types[i].code == number(row[COLUMN_DATA_TYPE]) ? types[i].name : name;
    if (strcmp(name, "decimal") == 0 && number(row[COLUMN_SIZE]) > 0)
        return pst_arena_format(arena, "decimal(%ld,%ld)", number(row[COLUMN_SIZE]), number(row[COLUMN_DIGITS]));
    if ((strstr(name, "char") || strstr(name, "binary")) && number(row[COLUMN_SIZE]) > 0)
        return pst_arena_format(arena, "%s(%ld)", name, number(row[COLUMN_SIZE]));
    return name;
}

static pst_status read_columns(const pst_schema_reading *reading, pst_schema_table *table, pst_error *error)
{
    pst_text_rows rows;
    PST_TRY(inquire(reading, PST_INQUIRE_COLUMNS, table->name, &rows, error));
    PST_EACH (item, rows) {
        const char **row = *item;
        /* The name is taken for a pattern. */
        if (reading->only ? !pst_same_name(row[TABLE_NAME], table->name) : strcmp(row[TABLE_NAME], table->name) != 0)
            continue;
        const char *standard = standard_type(row, reading->arena);
        pst_schema_column *column = pst_schema_add_column(table, row[COLUMN_NAME], standard, reading->arena);
        const char *size = strchr(standard, '(');
        const char *own = pst_replace_all(row[COLUMN_TYPE_NAME], " identity", "", reading->arena);
        column->declared_type = pst_arena_format(reading->arena, "%s%s", own, size && !strchr(own, '(') ? size : "");
        column->is_counter = strcmp(own, row[COLUMN_TYPE_NAME]) != 0;
        column->is_not_null = *row[COLUMN_NULLABLE] == '0';
        column->default_sql = pst_same_name(row[COLUMN_DEFAULT], "NULL") ? "" : row[COLUMN_DEFAULT];
    }
    return PST_OK;
}

static void refine_column(pst_schema_column *column, const char **row, pst_arena *arena)
{
    column->declared_type = row[1];
    column->is_counter = strcasestr(row[2], "auto_increment") != NULL;
    column->is_not_null = pst_same_name(row[5], "NO");
    column->identity_sql = column->is_counter ? "AUTO_INCREMENT" : "";
    column->is_generated = *row[3] != '\0';
    column->generated_sql = column->is_generated ? pst_arena_format(arena, "(%s)", row[3]) : "";
    column->collation_sql = row[4];
    const char *wider = column->type.kind == PST_BIGINT ? "decimal(20,0)" : "bigint";
    if (column->family == PST_FAMILY_INTEGER && strstr(row[1], "unsigned"))
        pst_schema_classify(column, wider, PST_VENDOR_MYSQL);
    if (strncmp(row[1], "enum(", strlen("enum(")) == 0 || strncmp(row[1], "set(", strlen("set(")) == 0)
        pst_schema_classify(column, row[1], PST_VENDOR_MYSQL);
}

static pst_status refine_for_mysql(const pst_schema_reading *reading, pst_schema_table *table, pst_error *error)
{
    pst_arena *arena = reading->arena;
    const char *schema = pst_sql_literal(reading->schema->dialect, table->schema, arena);
    const char *name = pst_sql_literal(reading->schema->dialect, table->name, arena);
    pst_text_rows rows;
    const char *sql =
        pst_arena_format(arena,
                         "SELECT column_name, column_type, extra, generation_expression, collation_name,"
                         " is_nullable FROM information_schema.columns WHERE table_schema = %s AND table_name = %s",
                         schema, name);
    PST_TRY(pst_database_texts(reading->database, sql, 6, arena, &rows, error));
    PST_EACH (row, rows) {
        pst_schema_column *column = pst_schema_find_column(table, (*row)[0]);
        if (column)
            refine_column(column, *row, arena);
    }
    /* Only MariaDB's view has the table's name. */
    sql = pst_arena_format(arena,
                           "SELECT check_clause FROM information_schema.check_constraints NATURAL JOIN"
                           " information_schema.table_constraints WHERE table_schema = %s AND table_name = %s",
                           schema, name);
    PST_TRY(pst_database_texts(reading->database, sql, 1, arena, &rows, error));
    PST_EACH (row, rows)
        *PST_APPEND(arena, table->checks) = (pst_schema_clause){"", pst_arena_format(arena, "CHECK (%s)", (*row)[0])};
    return PST_OK;
}

static void put_at(pst_text_list *names, const char *position, const char *name, pst_arena *arena)
{
    size_t place = number(position) > 0 ? (size_t)number(position) : names->count + 1;
    while (names->count < place)
        *PST_APPEND(arena, *names) = name;
    names->items[place - 1] = name;
}

static bool is_primary_key(const pst_schema_table *table, const pst_schema_index *index)
{
    const pst_schema_index *key = pst_schema_primary_key(table);
    bool is_same = key && index->kind == PST_INDEX_UNIQUE && key->columns.count == index->columns.count;
    PST_EACH (name, index->columns)
        is_same = is_same && pst_schema_lists(&key->columns, *name);
    return is_same;
}

static pst_status read_indexes(const pst_schema_reading *reading, pst_schema_table *table, pst_error *error)
{
    pst_arena *arena = reading->arena;
    pst_text_rows rows;
    PST_TRY(inquire(reading, PST_INQUIRE_PRIMARY_KEY, table->name, &rows, error));
    pst_schema_index key = {.name = "", .kind = PST_INDEX_PRIMARY, .is_constraint = true, .definition = ""};
    PST_EACH (row, rows)
        put_at(&key.columns, (*row)[KEY_POSITION], (*row)[COLUMN_NAME], arena);
    if (key.columns.count > 0)
        *PST_APPEND(arena, table->indexes) = key;
    PST_TRY(inquire(reading, PST_INQUIRE_INDEXES, table->name, &rows, error));
    PST_LIST(pst_schema_index) indexes = {0};
    PST_EACH (item, rows) {
        const char **row = *item;
        if (!*row[INDEX_NAME])
            continue;
        if (indexes.count == 0 || strcmp(indexes.items[indexes.count - 1].name, row[INDEX_NAME]) != 0)
            *PST_APPEND(arena, indexes) = (pst_schema_index){
                row[INDEX_NAME], *row[INDEX_NON_UNIQUE] == '0' ? PST_INDEX_UNIQUE : PST_INDEX_PLAIN, .definition = ""};
        pst_schema_index *index = &indexes.items[indexes.count - 1];
        const pst_schema_column *column = pst_schema_find_column(table, row[INDEX_COLUMN]);
        index->is_special |= !column || (index->kind == PST_INDEX_PLAIN && column->type.precision == PST_UNLIMITED);
        if (column)
            *PST_APPEND(arena, index->columns) = column->name;
    }
    PST_EACH (index, indexes) {
        if (!is_primary_key(table, index))
            *PST_APPEND(arena, table->indexes) = *index;
    }
    return PST_OK;
}

static const char *action(const char *event, const char *code, pst_arena *arena)
{
    long rule = *code ? number(code) : SQL_NO_ACTION;
    if (rule != SQL_CASCADE && rule != SQL_SET_NULL)
        return "";
    return pst_arena_format(arena, " ON %s %s", event, rule == SQL_CASCADE ? "CASCADE" : "SET NULL");
}

/* MariaDB's driver leaves out those that lead to a unique key, so the server is asked for the same result. */
static pst_status ask_for_foreign_keys(const pst_schema_reading *reading, const pst_schema_table *table,
                                       pst_text_rows *rows, pst_error *error)
{
    const pst_dialect *dialect = reading->schema->dialect;
    if (dialect->vendor != PST_VENDOR_MYSQL)
        return inquire(reading, PST_INQUIRE_FOREIGN_KEYS, table->name, rows, error);
    const char *schema = pst_sql_literal(dialect, table->schema, reading->arena);
    const char *name = pst_sql_literal(dialect, table->name, reading->arena);
    const char *sql = pst_arena_format(
        reading->arena,
        "SELECT '', referenced_table_schema, k.referenced_table_name, referenced_column_name, '', '', '', column_name,"
        " ordinal_position, FIELD(update_rule, 'CASCADE', 'RESTRICT', 'SET NULL') - 1,"
        " FIELD(delete_rule, 'CASCADE', 'RESTRICT', 'SET NULL') - 1, k.constraint_name"
        " FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r"
        " ON r.constraint_name = k.constraint_name WHERE k.table_schema = %s AND k.table_name = %s"
        " AND r.constraint_schema = %s AND r.table_name = %s AND referenced_column_name IS NOT NULL",
        schema, name, schema, name);
    return pst_database_texts(reading->database, sql, FOREIGN_NAME + 1, reading->arena, rows, error);
}

static pst_status read_foreign_keys(const pst_schema_reading *reading, pst_schema_table *table, pst_error *error)
{
    pst_arena *arena = reading->arena;
    pst_text_rows rows;
    PST_TRY(ask_for_foreign_keys(reading, table, &rows, error));
    PST_EACH (item, rows) {
        const char **row = *item;
        pst_schema_foreign_key *key = NULL;
        PST_EACH (known, table->foreign_keys) {
            if (strcmp(known->name, row[FOREIGN_NAME]) == 0 && strcmp(known->parent_table, row[TABLE_NAME]) == 0)
                key = known;
        }
        if (!key) {
            key = PST_APPEND(arena, table->foreign_keys);
            key->name = row[FOREIGN_NAME];
            key->parent_schema = *row[TABLE_SCHEMA] ? row[TABLE_SCHEMA] : table->schema;
            key->parent_table = row[TABLE_NAME];
            key->options = pst_arena_format(arena, "%s%s", action("UPDATE", row[FOREIGN_ON_UPDATE], arena),
                                            action("DELETE", row[FOREIGN_ON_DELETE], arena));
        }
        put_at(&key->columns, row[FOREIGN_POSITION], row[FOREIGN_COLUMN], arena);
        put_at(&key->parent_columns, row[FOREIGN_POSITION], row[COLUMN_NAME], arena);
    }
    return PST_OK;
}

static pst_status read_mysql_triggers(const pst_schema_reading *reading, pst_schema_table *table, pst_error *error)
{
    const pst_dialect *dialect = reading->schema->dialect;
    const char *sql = pst_arena_format(reading->arena,
                                       "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema "
                                       "= %s AND event_object_table = %s",
                                       pst_sql_literal(dialect, table->schema, reading->arena),
                                       pst_sql_literal(dialect, table->name, reading->arena));
    pst_text_rows rows;
    PST_TRY(pst_database_texts(reading->database, sql, 1, reading->arena, &rows, error));
    PST_EACH (row, rows)
        *PST_APPEND(reading->arena, table->triggers) = (pst_schema_clause){(*row)[0], ""};
    return PST_OK;
}

static pst_status find_home(const pst_schema_reading *reading, pst_error *error)
{
    static const char *const questions[PST_VENDOR_OTHER + 1] = {
        [PST_VENDOR_ORACLE] = "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM DUAL",
        [PST_VENDOR_SQL_SERVER] = "SELECT SCHEMA_NAME()",
        [PST_VENDOR_SYBASE] = "SELECT USER_NAME()",
        [PST_VENDOR_DB2] = "SELECT TRIM(CURRENT SCHEMA) FROM SYSIBM.SYSDUMMY1",
        [PST_VENDOR_TERADATA] = "SELECT DATABASE",
        [PST_VENDOR_NETEZZA] = "SELECT CURRENT_SCHEMA",
        [PST_VENDOR_MYSQL] = "SELECT DATABASE()",
    };
    const char *question = questions[reading->schema->dialect->vendor];
    pst_text_rows rows = {0};
    if (!*reading->schema->home && question)
        PST_TRY(pst_database_texts(reading->database, question, 1, reading->arena, &rows, error));
    if (rows.count > 0)
        reading->schema->home = rows.items[0][0];
    return PST_OK;
}

static pst_status read_table(const pst_schema_reading *reading, const char *name, pst_error *error)
{
    pst_vendor vendor = reading->schema->dialect->vendor;
    pst_schema_table *table = pst_schema_add_table(reading, reading->schema->home, name);
    table->row_id = vendor == PST_VENDOR_ORACLE ? "ROWID" : "";
    PST_TRY(read_columns(reading, table, error));
    if (vendor == PST_VENDOR_MYSQL) {
        PST_TRY(refine_for_mysql(reading, table, error));
        PST_TRY(read_mysql_triggers(reading, table, error));
    }
    PST_TRY(read_indexes(reading, table, error));
    PST_TRY(read_foreign_keys(reading, table, error));
    return PST_OK;
}

pst_status pst_schema_read_odbc(const pst_schema_reading *reading, pst_error *error)
{
    PST_TRY(find_home(reading, error));
    if (reading->only)
        return read_table(reading, reading->only, error);
    pst_text_rows rows;
    PST_TRY(inquire(reading, PST_INQUIRE_TABLES, "%", &rows, error));
    PST_EACH (row, rows)
        PST_TRY(read_table(reading, (*row)[TABLE_NAME], error));
    return PST_OK;
}
