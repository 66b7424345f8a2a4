/* Compiles SQL that was written for another database, without changing it.
 *
 * An owner name is served by giving the file's schema that name for as long as the statement runs.
 *
 * A bare SYSDATE can only be a column to SQLite, and a query sees the columns of a query around it. So a query that
 * lacks that column is enclosed in one that has it. A subquery yields one value, so the rows leave through a function.
 */
#include "connect/database/sqlite/sqlite.h"
#include "connect/database/tokens.h"

static const char own_name[] = "main";

void pst_sqlite_name_schema(pst_sqlite_file *file, const char *owner_name)
{
    sqlite3_db_config(file->handle, SQLITE_DBCONFIG_MAINDBNAME, owner_name);
}

static const char *keep_name(pst_sqlite_file *file, pst_string name)
{
    PST_EACH (known, file->owner_names) {
        if (pst_string_equals(pst_string_of(*known), name))
            return *known;
    }
    const char *kept = pst_arena_text_of_length(&file->arena, name.bytes, name.length);
    *PST_APPEND(&file->arena, file->owner_names) = kept;
    return kept;
}

/* The owner name that the last error complains of, if it is no schema's name; or NULL. */
static const char *unknown_owner(pst_sqlite_file *file)
{
    const char *words = sqlite3_errmsg(file->handle);
    const char *table = pst_after_prefix(words, "no such table: ");
    const char *schema = pst_after_prefix(words, "unknown database ");
    const char *name = NULL;
    if (table && strchr(table, '.'))
        name = keep_name(file, (pst_string){table, strcspn(table, ".")});
    else if (schema)
        name = keep_name(file, pst_string_of(schema));
    return name && sqlite3_db_readonly(file->handle, name) < 0 ? name : NULL;
}

static bool is_clock(pst_sql_token token)
{
    return pst_sql_is(token, "SYSDATE") || pst_sql_is(token, "SYSTIMESTAMP");
}

static bool lacks_clock(const pst_sqlite_file *file)
{
    const char *column = pst_after_prefix(sqlite3_errmsg(file->handle), "no such column: ");
    return column && is_clock(pst_sql_next(&column));
}

/* Whether a name of three parts, or DATABASE..TABLE, stands where SQLite has found a syntax error. */
static bool has_database_name(const pst_sqlite_file *file)
{
    return pst_after_prefix(sqlite3_errmsg(file->handle), "near \".\"") != NULL;
}

static pst_status explain_refusal(pst_database *database, const pst_sqlite_program *program, pst_error *error)
{
    pst_sqlite_file *file = pst_sqlite_file_of(database);
    const char *second_owner = unknown_owner(file);
    if (second_owner)
        return pst_fail(error, PST_FAILED, "on SQLite a statement can name one owner, and this one names %s and %s",
                        program->owner_name, second_owner);
    if (lacks_clock(file))
        return pst_fail(error, PST_FAILED, "%s; in this place SQLite needs it written as a function, with () after it",
                        sqlite3_errmsg(file->handle));
    if (has_database_name(file))
        return pst_fail(error, PST_FAILED, "%s; on SQLite a table's name can have an owner before it, but no database",
                        sqlite3_errmsg(file->handle));
    return pst_sqlite_fail(database, error);
}

/* rest may be NULL. */
static bool compile_with_owner(pst_sqlite_file *file, const char *sql, pst_sqlite_program *program, const char **rest)
{
    pst_sqlite_name_schema(file, program->owner_name);
    if (sqlite3_prepare_v2(file->handle, sql, -1, &program->handle, rest) == SQLITE_OK)
        return true;
    const char *owner_name = program->owner_name == own_name ? unknown_owner(file) : NULL;
    if (!owner_name)
        return false;
    program->owner_name = owner_name;
    return compile_with_owner(file, sql, program, rest);
}

/* OFFSET keeps SQLite from merging the two queries, which could change the order of the rows. */
static bool compile_enclosed(pst_sqlite_file *file, pst_string query, pst_sqlite_program *program)
{
    pst_buffer sql = {0};
    pst_buffer_add_text(&sql, "SELECT 1 FROM (SELECT sysdate() AS SYSDATE, systimestamp() AS SYSTIMESTAMP LIMIT 1 "
                              "OFFSET 0) WHERE (WITH penstock(");
    for (int i = 0; i < sqlite3_column_count(program->description); i++)
        pst_buffer_add_format(&sql, "%sc%d", i > 0 ? ", " : "", i);
    pst_buffer_add_format(&sql, ") AS (%.*s\n) SELECT 1 FROM (SELECT * FROM penstock LIMIT -1 OFFSET 0) WHERE CASE",
                          (int)query.length, query.bytes);
    for (int i = 0; i < sqlite3_column_count(program->description); i++)
        pst_buffer_add_format(&sql, " WHEN " PST_SQLITE_EMIT "(c%d) THEN 1", i);
    pst_buffer_add(&sql, " END)", sizeof " END)");
    bool is_compiled = compile_with_owner(file, sql.bytes, program, NULL);
    pst_buffer_free(&sql);
    return is_compiled;
}

/* The enclosure hides the columns, so they are learnt from a copy that is never run, with a string for the clock. */
static bool describe(pst_sqlite_file *file, const char *query, pst_sqlite_program *program)
{
    pst_buffer copy = {0};
    const char *at = query;
    for (pst_sql_token token = pst_sql_next(&at); token.kind != PST_SQL_END; token = pst_sql_next(&at)) {
        const char *after_token = at;
        if (!is_clock(token) || pst_sql_is(pst_sql_next(&after_token), "("))
            continue;
        pst_buffer_add_format(&copy, "%.*s'%.*s'", (int)(token.text.bytes - query), query, (int)token.text.length,
                              token.text.bytes);
        query = at;
    }
    pst_buffer_add(&copy, query, strlen(query) + 1);
    bool is_compiled = compile_with_owner(file, copy.bytes, program, NULL);
    pst_buffer_free(&copy);
    program->description = program->handle;
    program->handle = NULL;
    return is_compiled;
}

void pst_sqlite_free_program(pst_sqlite_program *program)
{
    sqlite3_finalize(program->handle);
    sqlite3_finalize(program->description);
}

pst_status pst_sqlite_compile(pst_database *database, const char *sql, pst_sqlite_program *program, pst_error *error)
{
    pst_sqlite_file *file = pst_sqlite_file_of(database);
    *program = (pst_sqlite_program){.owner_name = own_name};
    PST_TRY(pst_sqlite_refuse_pitfalls(sql, error));
    const char *rest;
    if (compile_with_owner(file, sql, program, &rest))
        return pst_sql_is_empty(rest) ? PST_OK : pst_fail(error, PST_FAILED, "there is more than one statement");
    pst_string query = pst_sql_plain_query(sql);
    if (lacks_clock(file) && query.length > 0 && describe(file, sql, program) && compile_enclosed(file, query, program))
        return PST_OK;
    return explain_refusal(database, program, error);
}
