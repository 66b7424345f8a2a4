#include "connect/database/fixture.h"

#include <stdlib.h>
#include <unistd.h>

test_bed bed;
const pst_type text_type = {PST_STRING, 200, 0};
const pst_type bigint_type = {PST_BIGINT, 19, 0};

static char path[] = "/tmp/penstock-database-XXXXXX";

static void open_url(const char *url)
{
    bed.rules = (pst_rules){.is_unicode = true, .clock.is_pinned = true};
    pst_date_from_parts(&(pst_date_parts){2024, 3, 15, 10, 20, 30, 0}, &bed.rules.clock.pinned);
    bed.connection = (pst_connection){.name = "DB", .url = url, .connection_sql = "", .transaction_sql = ""};
    bed.database = bed_connect(PST_DATABASE_WRITE);
    bed.vendor = pst_database_dialect(bed.database)->vendor;
    bed_run("DROP TABLE IF EXISTS t");
}

void bed_open_sqlite(void)
{
    close(mkstemp(path));
    open_url(pst_arena_format(&bed.arena, "sqlite:%s", path));
    bed_run("PRAGMA synchronous = OFF");
}

void bed_open(void)
{
    const char *url = getenv("PENSTOCK_TEST_URL");
    if (url)
        open_url(url);
    else
        bed_open_sqlite();
}

void bed_close(void)
{
    pst_database_close(bed.database);
    unlink(path);
    pst_arena_free(&bed.arena);
}

pst_database *bed_connect(pst_database_use use)
{
    pst_database *database;
    MUST(pst_database_open(&(pst_database_spec){&bed.connection, use, &bed.rules, "/tmp"}, &database, &bed.error));
    return database;
}

void bed_run(const char *sql)
{
    MUST(pst_database_execute(bed.database, sql, NULL, &bed.error));
}

const char *bed_rows(pst_database *database, const char *sql, size_t column_count)
{
    pst_type *types = PST_TAKE_ARRAY(&bed.arena, pst_type, column_count);
    for (size_t i = 0; i < column_count; i++)
        types[i] = text_type;
    pst_cursor *cursor;
    pst_fetched fetched;
    MUST(pst_database_query(database, sql, types, column_count, &cursor, &bed.error));
    MUST(pst_cursor_fetch(cursor, 100, &bed.arena, &fetched, &bed.error));
    pst_cursor_close(cursor);
    pst_buffer text = {0};
    for (size_t row = 0; row < fetched.row_count; row++) {
        for (size_t i = 0; i < column_count; i++) {
            pst_string value = fetched.columns[i].nulls[row] ? pst_string_of("~") : fetched.columns[i].strings[row];
            pst_buffer_add_format(&text, "%s%.*s", i > 0 ? "|" : row > 0 ? ";" : "", (int)value.length, value.bytes);
        }
    }
    return pst_buffer_finish(&text, &bed.arena);
}

const char *bed_refusal(const char *sql)
{
    cr_assert_neq(pst_database_execute(bed.database, sql, NULL, &bed.error), PST_OK, "%s", sql);
    return bed.error.message;
}

pst_status bed_run_for_numbers(pst_database *database, const char *sql, int64_t first, size_t count, uint64_t *affected)
{
    pst_statement *statement;
    PST_TRY(pst_database_prepare(database, sql, &bigint_type, 1, &statement, &bed.error));
    pst_vector column = pst_vector_new(&bed.arena, PST_BIGINT, count);
    for (size_t i = 0; i < count; i++)
        pst_vector_set(column, PST_BIGINT, i, (pst_value){.integer = first + (int64_t)i});
    return pst_statement_execute(statement, &column, pst_select_all(&bed.arena, count), affected, &bed.error);
}
