/* The SQLite driver's statements, and the forms in which it stores values. */
#include "connect/database/sqlite/sqlite.h"

#include <math.h>
#include <stdlib.h>

static int bind_double(sqlite3_stmt *handle, int marker, double number)
{
    /* A whole number goes as an integer, or a text column would get 5.0 for 5. */
    if (number == trunc(number) && fabs(number) < 0x1p53)
        return sqlite3_bind_int64(handle, marker, (int64_t)number);
    return sqlite3_bind_double(handle, marker, number);
}

/* As a number where SQLite has one that holds all its digits, and otherwise as text. */
static int bind_numeral(sqlite3_stmt *handle, int marker, pst_string text, bool is_double)
{
    pst_numeral numeral = pst_numeral_scan(text, true);
    pst_decimal decimal;
    if (!pst_decimal_from_numeral(&numeral, &decimal))
        return bind_double(handle, marker, pst_numeral_to_double(&numeral));
    decimal = pst_decimal_reduce(decimal);
    int64_t integer;
    if (pst_decimal_scale(decimal) <= 0 && pst_decimal_to_integer(decimal, PST_TOWARD_ZERO, &integer))
        return sqlite3_bind_int64(handle, marker, integer);
    if (is_double || fabs((double)pst_decimal_coefficient(decimal)) < 1e15)
        return sqlite3_bind_double(handle, marker, pst_numeral_to_double(&numeral));
    return sqlite3_bind_text(handle, marker, text.bytes, (int)text.length, SQLITE_TRANSIENT);
}

static int bind_value(sqlite3_stmt *handle, int marker, pst_type type, pst_value value, const pst_rules *rules)
{
    if (value.is_null)
        return sqlite3_bind_null(handle, marker);
    if (pst_kind_is_integer(type.kind))
        return sqlite3_bind_int64(handle, marker, value.integer);
    if (type.kind == PST_STRING)
        return sqlite3_bind_text64(handle, marker, value.string.bytes, value.string.length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    if (type.kind == PST_BINARY && type.scale == PST_VARIANT_SCALE)
        return pst_sqlite_bind_variant(handle, marker, value.string);
    if (type.kind == PST_BINARY)
        return sqlite3_bind_blob64(handle, marker, value.string.bytes, value.string.length, SQLITE_TRANSIENT);
    if (type.kind == PST_DOUBLE && type.precision == PST_FLOAT_PRECISION)
        return bind_double(handle, marker, value.number);
    char text[PST_SQL_TEXT_CAPACITY];
    size_t length = pst_sql_text_write(type, value, rules, text);
    if (type.kind == PST_DATE)
        return sqlite3_bind_text(handle, marker, text, (int)length, SQLITE_TRANSIENT);
    return bind_numeral(handle, marker, (pst_string){text, length}, type.kind == PST_DOUBLE);
}

pst_status pst_sqlite_bind(pst_statement *statement, const pst_vector *columns, size_t row, pst_error *error)
{
    sqlite3_stmt *handle = ((pst_sqlite_statement *)statement)->program.handle;
    for (size_t i = 0; i < statement->count; i++) {
        pst_type type = statement->types[i];
        pst_value value = pst_vector_get(columns[i], type.kind, row);
        if (bind_value(handle, (int)i + 1, type, value, statement->database->spec.rules) != SQLITE_OK)
            return pst_sqlite_fail(statement->database, error);
    }
    return PST_OK;
}

pst_status pst_sqlite_run(pst_database *database, const pst_sqlite_program *program, uint64_t *affected,
                          pst_error *error)
{
    sqlite3 *handle = pst_sqlite_file_of(database)->handle;
    PST_TRY(pst_sqlite_before_change(database, error));
    int64_t changes_before = sqlite3_total_changes64(handle);
    int result = sqlite3_step(program->handle);
    while (result == SQLITE_ROW)
        result = sqlite3_step(program->handle);
    pst_status status = result == SQLITE_DONE ? PST_OK : pst_sqlite_fail(database, error);
    /* A statement that counts no rows leaves the count of the one before it. */
    if (affected)
        *affected = sqlite3_total_changes64(handle) == changes_before ? 0 : (uint64_t)sqlite3_changes64(handle);
    if (status == PST_OK && !sqlite3_stmt_readonly(program->handle))
        pst_sqlite_after_change(database, program);
    sqlite3_reset(program->handle);
    return status;
}

static pst_status prepare(pst_statement *statement, pst_error *error)
{
    pst_sqlite_program *program = &((pst_sqlite_statement *)statement)->program;
    pst_sqlite_lock(statement->database);
    pst_status status = pst_sqlite_compile(statement->database, statement->sql, program, error);
    size_t markers = (size_t)sqlite3_bind_parameter_count(program->handle);
    pst_sqlite_unlock(statement->database);
    if (status == PST_OK && !program->handle)
        return pst_fail(error, PST_FAILED, "the statement is empty");
    if (status == PST_OK && markers != statement->count)
        return pst_fail(error, PST_FAILED, "%zu values are given for %zu markers", statement->count, markers);
    return status;
}

static pst_status execute(pst_statement *statement, const pst_vector *columns, pst_selection rows, uint64_t *affected,
                          pst_error *error)
{
    const pst_sqlite_program *program = &((pst_sqlite_statement *)statement)->program;
    pst_sqlite_name_schema(pst_sqlite_lock(statement->database), program->owner_name);
    pst_status status = PST_OK;
    for (size_t i = 0; i < rows.count && status == PST_OK; i++) {
        status = pst_sqlite_bind(statement, columns, rows.rows[i], error);
        if (status == PST_OK)
            status = pst_sqlite_run(statement->database, program, affected ? &affected[i] : NULL, error);
    }
    pst_sqlite_unlock(statement->database);
    return status;
}

/* A type counts as it would on a server: INTEGER and its like, or NUMERIC, DECIMAL or NUMBER with a precision. */
static pst_column_storage storage_of(const char *type)
{
    static const char *const integers[] = {"INT", "INTEGER", "TINYINT", "SMALLINT", "BIGINT"};
    for (size_t i = 0; i < PST_COUNT_OF(integers); i++) {
        if (pst_same_name(type, integers[i]))
            return (pst_column_storage){.needs_rounding = true};
    }
    const char *comma = strchr(type, ',');
    bool is_exact = strncasecmp(type, "NUM", strlen("NUM")) == 0 || strncasecmp(type, "DEC", strlen("DEC")) == 0;
    long scale = comma ? strtol(comma + 1, NULL, 10) : 0;
    return (pst_column_storage){
        .needs_rounding = is_exact && strchr(type, '(') && scale >= 0 && scale <= PST_DECIMAL_DIGITS,
        .scale = (int)scale,
    };
}

static pst_status probe(pst_database *database, const char *sql, pst_column_storage *columns, pst_error *error)
{
    pst_sqlite_program program;
    pst_sqlite_lock(database);
    pst_status status = pst_sqlite_compile(database, sql, &program, error);
    for (int i = 0; status == PST_OK && i < sqlite3_column_count(program.handle); i++) {
        const char *type = sqlite3_column_decltype(program.handle, i);
        columns[i] = storage_of(type ? type : "");
    }
    pst_sqlite_free_program(&program);
    pst_sqlite_unlock(database);
    return status;
}

const pst_driver pst_sqlite_driver = {
    .database_size = sizeof(pst_sqlite_database),
    .statement_size = sizeof(pst_sqlite_statement),
    .cursor_size = sizeof(pst_sqlite_cursor),
    .open = pst_sqlite_open,
    .close = pst_sqlite_close,
    .transact = pst_sqlite_transact,
    .prepare = prepare,
    .execute = execute,
    .start = pst_sqlite_start,
    .next = pst_sqlite_next,
    .probe = probe,
    .finish = pst_sqlite_finish,
};
