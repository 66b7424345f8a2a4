/* Results on unixODBC, in row arrays. Their widths come from the ports, since drivers misjudge those of columns. */
#include "connect/database/odbc/odbc.h"

enum {
    WIDEST_ARRAY = 32 * 1024,
    NAME_CAPACITY = 256,
};

static pst_status check(pst_odbc_cursor *cursor, SQLRETURN result, pst_error *error)
{
    return pst_odbc_check_statement(cursor->base.database, cursor->handle, result, error);
}

static pst_status describe_column(pst_odbc_cursor *cursor, size_t column, pst_error *error)
{
    pst_cursor *base = &cursor->base;
    SQLWCHAR name[NAME_CAPACITY + 1] = {0};
    SQLUSMALLINT number = (SQLUSMALLINT)(column + 1);
    SQLSMALLINT sql_type = 0;
    SQLSMALLINT unused;
    SQLULEN size;
    bool is_wide = pst_odbc_is_wide(base->database);
    SQLRETURN result = is_wide ? SQLDescribeColW(cursor->handle, number, name, NAME_CAPACITY, &unused, &sql_type, &size,
                                                 &unused, &unused)
                               : SQLDescribeCol(cursor->handle, number, (SQLCHAR *)name, NAME_CAPACITY, &unused,
                                                &sql_type, &size, &unused, &unused);
    PST_TRY(check(cursor, result, error));
    *PST_APPEND(&base->arena, base->names) =
        is_wide ? pst_odbc_narrow(name, &base->arena) : pst_arena_text(&base->arena, (const char *)name);
    if (column < cursor->column_count)
        cursor->arrays[column] = pst_odbc_array_for(base->database, base->types[column], sql_type);
    return PST_OK;
}

static pst_status bind_arrays(pst_odbc_cursor *cursor, pst_error *error)
{
    size_t row_width = 1;
    cursor->is_bound = true;
    for (size_t i = 0; i < cursor->column_count; i++) {
        row_width += cursor->arrays[i].width;
        cursor->is_bound = cursor->is_bound && cursor->arrays[i].width <= WIDEST_ARRAY;
    }
    /* A prepared query runs once for each row of a pipeline, and seldom finds more than one. */
    size_t rows = cursor->is_bound && cursor->owns_handle ? PST_ODBC_ARRAY_BYTES / row_width + 1 : 1;
    rows = rows < PST_ODBC_ARRAY_ROWS ? rows : PST_ODBC_ARRAY_ROWS;
    /* A driver that takes fewer rows says how many it has fetched. */
    pst_odbc_set(cursor->handle, SQL_ATTR_ROW_ARRAY_SIZE, rows);
    PST_TRY(check(cursor, SQLSetStmtAttr(cursor->handle, SQL_ATTR_ROWS_FETCHED_PTR, &cursor->row_count, 0), error));
    for (size_t i = 0; i < cursor->column_count; i++) {
        pst_odbc_array *array = &cursor->arrays[i];
        array->width = array->width < WIDEST_ARRAY ? array->width : WIDEST_ARRAY;
        pst_odbc_array_allocate(array, rows, &cursor->base.arena);
        if (cursor->is_bound)
            PST_TRY(check(cursor,
                          SQLBindCol(cursor->handle, (SQLUSMALLINT)(i + 1), array->c_type, array->bytes,
                                     (SQLLEN)array->width, array->lengths),
                          error));
    }
    return PST_OK;
}

/* Passes the row counts that a batch of statements may give before its rows. *count stays 0 if no rows follow. */
static pst_status find_rows(pst_odbc_cursor *cursor, SQLSMALLINT *count, pst_error *error)
{
    for (;;) {
        PST_TRY(check(cursor, SQLNumResultCols(cursor->handle, count), error));
        if (*count > 0)
            return PST_OK;
        SQLLEN affected = 0;
        if (SQL_SUCCEEDED(SQLRowCount(cursor->handle, &affected)) && affected > 0)
            cursor->base.affected += (uint64_t)affected;
        SQLRETURN result = SQLMoreResults(cursor->handle);
        if (result == SQL_NO_DATA)
            return PST_OK;
        PST_TRY(check(cursor, result, error));
    }
}

/* What the others call a schema is a catalog to MariaDB and MySQL. */
static pst_status inquire(pst_odbc_cursor *cursor, const pst_inquiry *inquiry, pst_error *error)
{
    SQLHSTMT handle = cursor->handle;
    SQLCHAR *owner = *inquiry->schema ? (SQLCHAR *)inquiry->schema : NULL;
    bool is_catalog = cursor->base.database->dialect->vendor == PST_VENDOR_MYSQL;
    SQLCHAR *catalog = is_catalog ? owner : NULL;
    SQLCHAR *schema = is_catalog ? NULL : owner;
    SQLCHAR *table = (SQLCHAR *)inquiry->table;
    SQLSMALLINT catalog_length = catalog ? SQL_NTS : 0;
    SQLSMALLINT schema_length = schema ? SQL_NTS : 0;
    SQLRETURN result;
    if (inquiry->kind == PST_INQUIRE_TABLES)
        result = SQLTables(handle, catalog, catalog_length, schema, schema_length, table, SQL_NTS, (SQLCHAR *)"TABLE",
                           SQL_NTS);
    else if (inquiry->kind == PST_INQUIRE_COLUMNS)
        result =
            SQLColumns(handle, catalog, catalog_length, schema, schema_length, table, SQL_NTS, (SQLCHAR *)"%", SQL_NTS);
    else if (inquiry->kind == PST_INQUIRE_PRIMARY_KEY)
        result = SQLPrimaryKeys(handle, catalog, catalog_length, schema, schema_length, table, SQL_NTS);
    else if (inquiry->kind == PST_INQUIRE_INDEXES)
        result = SQLStatistics(handle, catalog, catalog_length, schema, schema_length, table, SQL_NTS, SQL_INDEX_ALL,
                               SQL_QUICK);
    else
        result = SQLForeignKeys(handle, NULL, 0, NULL, 0, NULL, 0, catalog, catalog_length, schema, schema_length,
                                table, SQL_NTS);
    return check(cursor, result, error);
}

pst_status pst_odbc_start(pst_cursor *base, pst_statement *statement, const pst_vector *columns, size_t row,
                          pst_error *error)
{
    pst_odbc_cursor *cursor = (pst_odbc_cursor *)base;
    cursor->owns_handle = !statement;
    if (statement) {
        pst_odbc_statement *prepared = (pst_odbc_statement *)statement;
        cursor->handle = prepared->handle;
        PST_TRY(pst_odbc_send(prepared, columns, (pst_selection){&(pst_row){(pst_row)row}, 1}, error));
    } else {
        PST_TRY(pst_odbc_new_handle(base->database, &cursor->handle, error));
        PST_TRY(base->inquiry ? inquire(cursor, base->inquiry, error)
                              : pst_odbc_run(base->database, cursor->handle, base->sql, error));
    }
    SQLSMALLINT found = 0;
    PST_TRY(find_rows(cursor, &found, error));
    size_t count = (size_t)found;
    if (count == 0)
        return PST_OK;
    cursor->column_count = count < base->type_count ? count : base->type_count;
    cursor->arrays = PST_NEW_ARRAY(&base->arena, pst_odbc_array, cursor->column_count);
    cursor->cells = PST_NEW_ARRAY(&base->arena, pst_cell, count);
    for (size_t i = 0; i < count; i++)
        PST_TRY(describe_column(cursor, i, error));
    return bind_arrays(cursor, error);
}

/* Gathers a value piece by piece. One that its port would cut anyway is asked for once. */
static pst_status ask_for_cell(pst_odbc_cursor *cursor, size_t column, pst_error *error)
{
    const pst_odbc_array *piece = &cursor->arrays[column];
    size_t ending = pst_odbc_ending(piece->c_type);
    size_t room = piece->width - ending;
    pst_buffer *whole = &cursor->long_value;
    whole->length = 0;
    for (bool has_more = true; has_more;) {
        SQLRETURN result = SQLGetData(cursor->handle, (SQLUSMALLINT)(column + 1), piece->c_type, piece->bytes,
                                      (SQLLEN)piece->width, piece->lengths);
        if (result == SQL_NO_DATA)
            break;
        PST_TRY(check(cursor, result, error));
        SQLLEN told = piece->lengths[0];
        if (told == SQL_NULL_DATA || piece->width < WIDEST_ARRAY) {
            cursor->cells[column] = pst_odbc_cell(piece, 0, &cursor->row_arena);
            return PST_OK;
        }
        has_more = told == SQL_NO_TOTAL || (size_t)told > room;
        pst_buffer_add(whole, piece->bytes, has_more ? room : (size_t)told);
    }
    SQLLEN length = (SQLLEN)whole->length;
    pst_buffer_add(whole, "\0", sizeof(SQLWCHAR));
    pst_odbc_array gathered = {piece->c_type, whole->length,
                               pst_arena_copy(&cursor->row_arena, whole->bytes, whole->length), &length};
    cursor->cells[column] = pst_odbc_cell(&gathered, 0, &cursor->row_arena);
    return PST_OK;
}

pst_status pst_odbc_next(pst_cursor *base, const pst_cell **cells, pst_error *error)
{
    pst_odbc_cursor *cursor = (pst_odbc_cursor *)base;
    if (cursor->next_row == cursor->row_count) {
        SQLRETURN result = SQLFetch(cursor->handle);
        if (result == SQL_NO_DATA)
            return pst_odbc_take_rest(base->database, cursor->handle, NULL, error);
        PST_TRY(check(cursor, result, error));
        cursor->next_row = 0;
    }
    pst_arena_reset(&cursor->row_arena);
    for (size_t i = 0; i < cursor->column_count; i++) {
        if (cursor->is_bound)
            cursor->cells[i] = pst_odbc_cell(&cursor->arrays[i], cursor->next_row, &cursor->row_arena);
        else
            PST_TRY(ask_for_cell(cursor, i, error));
    }
    cursor->next_row++;
    *cells = cursor->cells;
    return PST_OK;
}

void pst_odbc_finish(pst_cursor *base)
{
    pst_odbc_cursor *cursor = (pst_odbc_cursor *)base;
    if (!cursor->owns_handle) {
        SQLFreeStmt(cursor->handle, SQL_CLOSE);
        SQLFreeStmt(cursor->handle, SQL_UNBIND);
        SQLSetStmtAttr(cursor->handle, SQL_ATTR_ROWS_FETCHED_PTR, NULL, 0);
    } else if (cursor->handle) {
        SQLFreeHandle(SQL_HANDLE_STMT, cursor->handle);
    }
    pst_arena_free(&cursor->row_arena);
    pst_buffer_free(&cursor->long_value);
}
