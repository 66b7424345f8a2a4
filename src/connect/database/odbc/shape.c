/* A table's columns and indexes, through ODBC's catalogue functions. */
#include "connect/database/shape.h"
#include "connect/database/odbc/odbc.h"

enum {
    TEXT_BYTES = 4096,
    LONGEST_SIZED_STRING = 4000,
};

/* The places of what is needed in the results of SQLColumns, SQLPrimaryKeys and SQLStatistics. */
enum {
    TABLE_NAME = 3,
    COLUMN_NAME = 4,
    COLUMN_DEFAULT = 13,
    INDEX_IS_NOT_UNIQUE = 4,
    INDEX_NAME = 6,
    INDEX_COLUMN = 9,
    INDEX_FILTER = 13,
};

typedef struct {
    pst_database *database;
    SQLHSTMT handle;
    pst_arena *arena;
    pst_shape *shape;
} inquiry;

static SQLLEN attribute(const inquiry *self, SQLSMALLINT column, SQLUSMALLINT field)
{
    SQLLEN value = 0;
    SQLColAttribute(self->handle, (SQLUSMALLINT)column, field, NULL, 0, NULL, &value);
    return value;
}

static pst_type type_of(SQLSMALLINT type, SQLULEN size, SQLSMALLINT digits)
{
    int precision = size <= LONGEST_SIZED_STRING ? (int)size : 0;
    switch (type) {
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
    case SQL_BIT:
        return (pst_type){.kind = PST_BIGINT};
    case SQL_NUMERIC:
    case SQL_DECIMAL:
        return (pst_type){PST_DECIMAL, precision, digits};
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return (pst_type){.kind = PST_DOUBLE};
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIMESTAMP:
        return (pst_type){.kind = PST_DATE};
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return (pst_type){PST_BINARY, precision, 0};
    case SQL_CHAR:
    case SQL_WCHAR:
    case SQL_VARCHAR:
    case SQL_WVARCHAR:
        return (pst_type){PST_STRING, precision, 0};
    default:
        return (pst_type){.kind = PST_STRING};
    }
}

static pst_status describe_columns(const inquiry *self, const char *sql_name, pst_error *error)
{
    const char *sql = pst_arena_format(self->arena, "SELECT * FROM %s WHERE 1 = 0", sql_name);
    PST_TRY(pst_odbc_run(self->database, self->handle, sql, error));
    SQLSMALLINT count = 0;
    SQLNumResultCols(self->handle, &count);
    for (SQLSMALLINT i = 1; i <= count; i++) {
        char name[TEXT_BYTES] = "";
        SQLSMALLINT length;
        SQLSMALLINT type;
        SQLULEN size;
        SQLSMALLINT digits;
        SQLSMALLINT nullable;
        SQLRETURN result = SQLDescribeCol(self->handle, (SQLUSMALLINT)i, (SQLCHAR *)name, sizeof name, &length, &type,
                                          &size, &digits, &nullable);
        PST_TRY(pst_odbc_check_statement(self->database, self->handle, result, error));
        *PST_APPEND(self->arena, self->shape->columns) = (pst_shape_column){
            .name = pst_arena_text(self->arena, name),
            .type = type_of(type, size, digits),
            .declared = type == SQL_TYPE_DATE ? "DATE" : NULL,
            .default_sql = "",
            .is_required = nullable == SQL_NO_NULLS,
            .is_identity = attribute(self, i, SQL_DESC_AUTO_UNIQUE_VALUE) == SQL_TRUE,
            .is_padded = type == SQL_CHAR || type == SQL_WCHAR,
            .holds_days = type == SQL_TYPE_DATE,
        };
    }
    SQLFreeStmt(self->handle, SQL_CLOSE);
    return PST_OK;
}

/* Item i of a row is its column i, counted from 1. The table's name was a pattern, so other tables are left out. */
static pst_status take_rows(const inquiry *self, SQLRETURN result, const char *table, SQLUSMALLINT last_column,
                            pst_text_rows *rows, pst_error *error)
{
    *rows = (pst_text_rows){0};
    PST_TRY(pst_odbc_check_statement(self->database, self->handle, result, error));
    while (SQL_SUCCEEDED(result = SQLFetch(self->handle))) {
        const char **texts = PST_NEW_ARRAY(self->arena, const char *, last_column + 1U);
        for (SQLUSMALLINT i = 1; i <= last_column; i++) {
            char text[TEXT_BYTES] = "";
            SQLLEN length = SQL_NULL_DATA;
            SQLGetData(self->handle, i, SQL_C_CHAR, text, sizeof text, &length);
            texts[i] = length == SQL_NULL_DATA ? "" : pst_arena_text(self->arena, text);
        }
        if (pst_same_name(texts[TABLE_NAME], table))
            *PST_APPEND(self->arena, *rows) = texts;
    }
    pst_status status = pst_odbc_check_statement(self->database, self->handle, result, error);
    SQLFreeStmt(self->handle, SQL_CLOSE);
    return status;
}

static pst_status describe_rest(const inquiry *self, const char *owner, const char *name, pst_error *error)
{
    /* What MySQL's SQL treats as an owner is a catalogue to ODBC. */
    bool is_catalog = self->database->dialect->vendor == PST_VENDOR_MYSQL;
    SQLCHAR *catalog = is_catalog && *owner ? (SQLCHAR *)owner : NULL;
    SQLCHAR *schema = !is_catalog && *owner ? (SQLCHAR *)owner : NULL;
    SQLSMALLINT catalog_length = catalog ? SQL_NTS : 0;
    SQLSMALLINT schema_length = schema ? SQL_NTS : 0;
    pst_text_rows rows;
    SQLRETURN result =
        SQLColumns(self->handle, catalog, catalog_length, schema, schema_length, (SQLCHAR *)name, SQL_NTS, NULL, 0);
    PST_TRY(take_rows(self, result, name, COLUMN_DEFAULT, &rows, error));
    PST_EACH (row, rows) {
        PST_EACH (column, self->shape->columns) {
            if (pst_same_name(column->name, (*row)[COLUMN_NAME]))
                column->default_sql = (*row)[COLUMN_DEFAULT];
        }
    }
    result = SQLPrimaryKeys(self->handle, catalog, catalog_length, schema, schema_length, (SQLCHAR *)name, SQL_NTS);
    PST_TRY(take_rows(self, result, name, COLUMN_NAME, &rows, error));
    PST_EACH (row, rows)
        pst_shape_add_indexed(self->shape, (pst_shape_index){.name = "", .is_primary = true, .is_unique = true},
                              (*row)[COLUMN_NAME], self->arena);
    result = SQLStatistics(self->handle, catalog, catalog_length, schema, schema_length, (SQLCHAR *)name, SQL_NTS,
                           SQL_INDEX_ALL, SQL_QUICK);
    PST_TRY(take_rows(self, result, name, INDEX_FILTER, &rows, error));
    PST_EACH (row, rows) {
        pst_shape_index index = {.name = (*row)[INDEX_NAME], .is_unique = *(*row)[INDEX_IS_NOT_UNIQUE] == '0'};
        if (*index.name && !*(*row)[INDEX_FILTER])
            pst_shape_add_indexed(self->shape, index, (*row)[INDEX_COLUMN], self->arena);
    }
    return PST_OK;
}

pst_status pst_odbc_shape(pst_database *database, const char *sql_name, const char *owner, const char *name,
                          pst_arena *arena, pst_shape *shape, pst_error *error)
{
    inquiry self = {.database = database, .arena = arena, .shape = shape};
    PST_TRY(pst_odbc_new_handle(database, &self.handle, error));
    pst_status status = describe_columns(&self, sql_name, error);
    if (status == PST_OK)
        status = describe_rest(&self, owner, name, error);
    SQLFreeHandle(SQL_HANDLE_STMT, self.handle);
    return status;
}
