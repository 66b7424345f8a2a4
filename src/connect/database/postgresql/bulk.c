#include "connect/database/postgresql/bulk.h"

#include "connect/database/postgresql/binary.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 32 << 10, /* small, so that the server works while the next piece is made */
    BINARY_FORMAT = 1,
};

typedef struct {
    pst_bulk_column given;
    Oid type;
    pst_binary_column sent; /* its values are those of the current call */
} bulk_column;

struct pst_bulk_table {
    pst_database *database;
    PST_LIST(bulk_column) columns;
    bool is_binary; /* every column has a binary form */
    const char *copy_sql;
    const char *update_sql; /* NULL where there is none */
    pst_buffer bytes;
    bool is_copying;
    size_t copied_count;
};

bool pst_database_has_bulk_paths(const pst_database *database)
{
    return pst_postgresql_connection(database) != NULL;
}

static const char *list_columns(const pst_bulk_table *table)
{
    pst_buffer list = {0};
    PST_EACH (column, table->columns)
        pst_buffer_add_format(&list, "%s%s", list.length ? ", " : "", column->given.sql_name);
    return pst_buffer_finish(&list, &table->database->arena);
}

static pst_status read_column_types(pst_bulk_table *table, const char *sql, Oid *relation, pst_error *error)
{
    PGresult *result = NULL;
    PST_TRY(pst_postgresql_describe(table->database, sql, &result, error));
    table->is_binary = true;
    for (int i = 0; i < PQnfields(result); i++) {
        bulk_column *column = &table->columns.items[i];
        column->type = PQftype(result, i);
        column->sent.form = pst_binary_form_for(column->given.type, column->type);
        column->sent.type = column->given.type;
        column->sent.rules = table->database->spec.rules;
        table->is_binary = table->is_binary && column->sent.form;
        *relation = PQftable(result, i);
    }
    PQclear(result);
    return PST_OK;
}

/* A foreign key to the table itself is checked when a statement ends, so a row could lean on a later one. */
static pst_status ask_whether_plain(pst_database *database, Oid relation, bool *is_plain, pst_error *error)
{
    const char *sql = pst_arena_format(
        &database->arena,
        "SELECT 1 FROM pg_catalog.pg_class c WHERE c.oid = %u AND relkind IN ('r', 'p') AND NOT relhasrules"
        " AND NOT relrowsecurity"
        " AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND confrelid = c.oid)"
        " AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_trigger WHERE NOT tgisinternal AND (tgrelid = c.oid"
        "  OR tgrelid IN (SELECT relid FROM pg_catalog.pg_partition_tree(c.oid))))"
        " AND NOT EXISTS (SELECT 1 FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attidentity = 'a')",
        relation);
    PGresult *result = PQexec(pst_postgresql_connection(database), sql);
    *is_plain = PQntuples(result) > 0;
    return pst_postgresql_check(database, result, error);
}

/* The subqueries hide the arrays' length from the planner, which would otherwise scan the whole table each time. */
static const char *write_update(const pst_bulk_table *table, const char *sql_name)
{
    pst_arena *arena = &table->database->arena;
    pst_buffer changes = {0};
    pst_buffer arrays = {0};
    pst_buffer names = {0};
    pst_buffer keys = {0};
    size_t number = 0;
    PST_EACH (column, table->columns) {
        number++;
        pst_buffer_add_format(&arrays, "%s(SELECT $%zu)", arrays.length ? ", " : "", number);
        pst_buffer_add_format(&names, "v%zu, ", number);
        if (column->given.is_key)
            pst_buffer_add_format(&keys, "%st.%s = u.v%zu", keys.length ? " AND " : "", column->given.sql_name, number);
        else
            pst_buffer_add_format(&changes, "%s%s = u.v%zu", changes.length ? ", " : "", column->given.sql_name,
                                  number);
    }
    bool is_possible = table->is_binary && keys.length > 0 && changes.length > 0;
    const char *sql =
        pst_arena_format(arena, "UPDATE %s t SET %s FROM unnest(%s) WITH ORDINALITY u(%sn) WHERE %s RETURNING u.n",
                         sql_name, pst_buffer_finish(&changes, arena), pst_buffer_finish(&arrays, arena),
                         pst_buffer_finish(&names, arena), pst_buffer_finish(&keys, arena));
    return is_possible ? sql : NULL;
}

static void free_bytes(void *bytes)
{
    pst_buffer_free(bytes);
}

pst_status pst_bulk_open(pst_database *database, const char *sql_name, const pst_bulk_column *columns, size_t count,
                         pst_bulk_table **table, pst_error *error)
{
    pst_arena *arena = &database->arena;
    pst_bulk_table *opened = PST_NEW(arena, pst_bulk_table);
    opened->database = database;
    pst_arena_defer(arena, free_bytes, &opened->bytes);
    for (size_t i = 0; i < count; i++)
        *PST_APPEND(arena, opened->columns) = (bulk_column){.given = columns[i]};
    const char *list = list_columns(opened);
    const char *sql = pst_arena_format(arena, "SELECT %s FROM %s", list, sql_name);
    Oid relation = InvalidOid;
    bool is_plain = false;
    PST_TRY(pst_database_explain(database, read_column_types(opened, sql, &relation, error), sql, error));
    PST_TRY(pst_database_explain(database, ask_whether_plain(database, relation, &is_plain, error), NULL, error));
    opened->copy_sql = pst_arena_format(arena, "COPY %s (%s) FROM STDIN%s", sql_name, list,
                                        opened->is_binary ? " (FORMAT binary)" : "");
    opened->update_sql = write_update(opened, sql_name);
    *table = is_plain ? opened : NULL;
    return PST_OK;
}

static void take_values(pst_bulk_table *table, const pst_vector *columns)
{
    PST_EACH (column, table->columns)
        column->sent.values = columns[column->given.position];
}

static bool add_binary_row(pst_bulk_table *table, size_t row)
{
    pst_binary_add_integer(&table->bytes, (int64_t)table->columns.count, sizeof(int16_t));
    PST_EACH (column, table->columns) {
        if (!pst_binary_add(&column->sent, row, &table->bytes))
            return false;
    }
    return true;
}

static void add_escaped(pst_buffer *bytes, pst_string text)
{
    char *start = pst_buffer_reserve(bytes, text.length * strlen("\\000"));
    char *at = start;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        if (byte >= ' ' && byte != '\\') {
            *at++ = (char)byte;
            continue;
        }
        const char escape[] = {'\\', (char)('0' + byte / 64), (char)('0' + byte / 8 % 8), (char)('0' + byte % 8)};
        at = mempcpy(at, escape, sizeof escape);
    }
    bytes->length += (size_t)(at - start);
}

static void add_hexadecimal(pst_buffer *bytes, pst_string data)
{
    static const char digits[] = "0123456789abcdef";
    pst_buffer_add_text(bytes, "\\\\x");
    char *at = pst_buffer_reserve(bytes, 2 * data.length);
    for (size_t i = 0; i < data.length; i++) {
        *at++ = digits[(unsigned char)data.bytes[i] / 16];
        *at++ = digits[(unsigned char)data.bytes[i] % 16];
    }
    bytes->length += 2 * data.length;
}

/* For a table with a type that has no binary form here, such as boolean or uuid. */
static bool add_text_row(pst_bulk_table *table, size_t row)
{
    pst_buffer *bytes = &table->bytes;
    PST_EACH (column, table->columns) {
        pst_type type = column->given.type;
        pst_value value = pst_vector_get(column->sent.values, type.kind, row);
        if (value.is_null)
            pst_buffer_add_text(bytes, "\\N");
        else if (type.kind == PST_BINARY && column->type != PST_OID_BYTEA)
            return false;
        else if (type.kind == PST_BINARY)
            add_hexadecimal(bytes, value.string);
        else if (type.kind == PST_STRING)
            add_escaped(bytes, value.string);
        else
            bytes->length += pst_postgresql_text_write(type, value, table->database->spec.rules,
                                                       pst_buffer_reserve(bytes, PST_SQL_TEXT_CAPACITY));
        pst_buffer_add_byte(bytes, '\t');
    }
    bytes->bytes[bytes->length - 1] = '\n';
    return true;
}

/* A failure to send shows in the result. */
static void send_piece(pst_bulk_table *table)
{
    PQputCopyData(pst_postgresql_connection(table->database), table->bytes.bytes, (int)table->bytes.length);
    table->bytes.length = 0;
}

static pst_status start_copy(pst_bulk_table *table, pst_error *error)
{
    static const char binary_header[19] = "PGCOPY\n\377\r\n";
    PGconn *connection = pst_postgresql_connection(table->database);
    PST_TRY(pst_postgresql_check(table->database, PQexec(connection, table->copy_sql), error));
    table->is_copying = true;
    table->copied_count = 0;
    table->bytes.length = 0;
    if (table->is_binary)
        pst_buffer_add(&table->bytes, binary_header, sizeof binary_header);
    return PST_OK;
}

/* Stops before a row that only a prepared statement can send. */
static void copy_rows(pst_bulk_table *table, pst_selection rows)
{
    for (; table->copied_count < rows.count; table->copied_count++) {
        size_t length = table->bytes.length;
        if (!(table->is_binary ? add_binary_row : add_text_row)(table, rows.rows[table->copied_count])) {
            table->bytes.length = length;
            return;
        }
        if (table->bytes.length >= PIECE_BYTES)
            send_piece(table);
    }
}

static pst_status end_copy(pst_bulk_table *table, pst_error *error)
{
    PGconn *connection = pst_postgresql_connection(table->database);
    if (table->is_binary)
        pst_binary_add_integer(&table->bytes, -1, sizeof(int16_t));
    send_piece(table);
    table->is_copying = false;
    if (PQputCopyEnd(connection, NULL) < 0)
        return pst_postgresql_fail(table->database, NULL, error);
    pst_status status = pst_postgresql_check(table->database, PQgetResult(connection), error);
    PQclear(PQgetResult(connection));
    return status;
}

pst_status pst_bulk_insert_ahead(pst_bulk_table *table, const pst_vector *columns, pst_selection rows, pst_error *error)
{
    if (!table->is_copying)
        PST_TRY(pst_database_explain(table->database, start_copy(table, error), table->copy_sql, error));
    take_values(table, columns);
    copy_rows(table, rows);
    return PST_OK;
}

pst_status pst_bulk_insert(pst_bulk_table *table, const pst_vector *columns, pst_selection rows, size_t *done_count,
                           pst_error *error)
{
    PST_TRY(pst_bulk_insert_ahead(table, columns, rows, error));
    *done_count = table->copied_count;
    return pst_database_explain(table->database, end_copy(table, error), table->copy_sql, error);
}

static bool add_array(pst_bulk_table *table, const bulk_column *column, pst_selection rows)
{
    /* One dimension, which may hold NULLs and is numbered from 1. */
    const int64_t header[] = {1, true, column->type, (int64_t)rows.count, 1};
    for (size_t i = 0; i < PST_COUNT_OF(header); i++)
        pst_binary_add_integer(&table->bytes, header[i], sizeof(int32_t));
    PST_EACH_ROW (row, rows) {
        if (!pst_binary_add(&column->sent, row, &table->bytes))
            return false;
    }
    return true;
}

/* NULL when a value has no binary form. */
static PGresult *run_update(pst_bulk_table *table, pst_selection rows, pst_arena *arena)
{
    size_t count = table->columns.count;
    Oid *types = PST_TAKE_ARRAY(arena, Oid, count);
    int *lengths = PST_TAKE_ARRAY(arena, int, count);
    int *formats = PST_TAKE_ARRAY(arena, int, count);
    const char **values = PST_TAKE_ARRAY(arena, const char *, count);
    table->bytes.length = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = table->bytes.length;
        if (!add_array(table, &table->columns.items[i], rows))
            return NULL;
        types[i] = pst_binary_array_type(table->columns.items[i].sent.form);
        lengths[i] = (int)(table->bytes.length - start);
        formats[i] = BINARY_FORMAT;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = i == 0 ? table->bytes.bytes : values[i - 1] + lengths[i - 1];
    return PQexecParams(pst_postgresql_connection(table->database), table->update_sql, (int)count, types, values,
                        lengths, formats, 0);
}

pst_status pst_bulk_update(pst_bulk_table *table, const pst_vector *columns, pst_selection rows, uint64_t *affected,
                           size_t *done_count, pst_error *error)
{
    take_values(table, columns);
    pst_arena arena = {0};
    PGresult *result = table->update_sql ? run_update(table, rows, &arena) : NULL;
    pst_arena_free(&arena);
    *done_count = result ? rows.count : 0;
    if (!result)
        return PST_OK;
    for (int i = 0; i < PQntuples(result); i++)
        affected[strtoul(PQgetvalue(result, i, 0), NULL, 10) - 1]++;
    return pst_database_explain(table->database, pst_postgresql_check(table->database, result, error),
                                table->update_sql, error);
}

pst_status pst_bulk_hasten_commit(pst_database *database, pst_error *error)
{
    return database->is_in_transaction
               ? pst_database_execute(database, "SET LOCAL synchronous_commit = off", NULL, error)
               : PST_OK;
}

/* Only a commit that has written something waits for the log. If the user may not make a temporary table, the server
 * still writes the log within a second. */
void pst_bulk_await_commits(pst_database *database)
{
    PQclear(PQexec(pst_postgresql_connection(database), "CREATE TEMPORARY TABLE penstock_flush () ON COMMIT DROP"));
}
