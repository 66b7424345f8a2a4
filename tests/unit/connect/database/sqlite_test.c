/* The stand-ins' results are those of the examples and rules in Oracle's and Microsoft's SQL references. */
#include "connect/database/fixture.h"

#include <pthread.h>
#include <unistd.h>

TestSuite(sqlite, .init = bed_open_sqlite, .fini = bed_close, .timeout = 120);

#define EXPECT_REFUSAL(sql, part) cr_expect(strstr(bed_refusal(sql), (part)), "%s", bed.error.message)
#define NUMBERS "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 30000) SELECT n FROM s"

Test(sqlite, stand_ins)
{
    static const char *const cases[][2] = {
        {"NVL(NULL, 2) || NVL(1, 2) || NVL2(NULL, 1, 2) || NVL2(0, 1, 2)", "2121"},
        {"DECODE(NULL, 1, 'a', NULL, 'b') || DECODE('2', 1, 'a', 2, 'b') || DECODE(3, 1, 'a', 'c')", "bbc"},
        {"DECODE(3, 1, 'a')", "~"},
        {"GREATEST(2, 10, 9.5) || LEAST('HARRY', 'HARRIOT', 'HAROLD')", "10HAROLD"},
        {"GREATEST(1, NULL)", "~"},
        {"TO_NUMBER(' 007 ') + TO_NUMBER('1.5')", "8.5"},
        {"TRUNC(15.79, 1) || ' ' || TRUNC(15.79, -1) || ' ' || TRUNC(-2.9)", "15.7 10 -2"},
        {"TO_CHAR(5.0) || TO_CHAR(12)", "512"},
        {"LPAD('Page 1', 15, '*.') || RPAD('é', 3, 'ñ') || LPAD('abc', 2)", "*.*.*.*.*Page 1éññab"},
        {"INSTR('CORPORATE FLOOR', 'OR', 3, 2) || INSTR('CORPORATE FLOOR', 'OR', -3, 2) || INSTR('aé', 'x', -1)",
         "1420"},
        {"CHARINDEX('is', 'This is a string', 4) || LEN('é b  ') || CONCAT('a', NULL, CHR(66))", "63aB"},
        {"SYSDATE", "2024-03-15 10:20:30"},
        {"GETDATE() = systimestamp", "1"},
        {"TRUNC(SYSDATE)", "2024-03-15 00:00:00"},
        {"TRUNC(SYSDATE, 'MM') || TRUNC(SYSDATE, 'q')", "2024-03-01 00:00:002024-01-01 00:00:00"},
        {"TRUNC(SYSDATE, 'IW') || TRUNC(SYSDATE, 'DAY')", "2024-03-11 00:00:002024-03-10 00:00:00"},
        {"TO_DATE('01/02/2023', 'MM/DD/YYYY HH24:MI:SS')", "2023-01-02 00:00:00"},
        {"TO_DATE('1/2/2023 13:04:05', 'mm/dd/yyyy hh24:mi:ss')", "2023-01-02 13:04:05"},
        {"TO_DATE('17-DEC-80')", "1980-12-17 00:00:00"},
        {"TO_DATE(20230102, 'YYYYMMDD')", "2023-01-02 00:00:00"},
        {"TO_TIMESTAMP('2002-09-10 14:10:10.123', 'YYYY-MM-DD HH24:MI:SS.FF')", "2002-09-10 14:10:10.123"},
        {"TO_CHAR(SYSDATE, 'DD-MON-YY Mon mon Month| HH:MI AM \"at\" Q')",
         "15-MAR-24 Mar mar March    | 10:20 AM at 1"},
        {"TO_CHAR('2024-05-06', 'FMDay, Month DD')", "Monday, May 6"},
        {"ADD_MONTHS('2023-02-28', 1) || ADD_MONTHS('2024-01-30 01:02', 1)", "2023-03-31 00:00:002024-02-29 01:02:00"},
        {"LAST_DAY('2024-02-03T04:05:06Z')", "2024-02-29 04:05:06"},
        {"ROUND(MONTHS_BETWEEN('1995-02-02', '1995-01-01'), 8)", "1.03225806"},
        {"(YEAR(GETDATE()) - 1) || MONTH('2020-07-09') || DAY('2020-07-09')", "202379"},
        {"DUMMY", "X"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(cases); i++) {
        const char *got = bed_rows(bed.database, pst_arena_format(&bed.arena, "SELECT %s FROM DUAL", cases[i][0]), 1);
        cr_expect_str_eq(got, cases[i][1], "%s gives %s", cases[i][0], got);
    }
}

Test(sqlite, what_would_go_wrong_is_refused)
{
    bed_run("CREATE TABLE t (d)");
    EXPECT_REFUSAL("SELECT TO_NUMBER('12x')", "'12x' is not a number");
    EXPECT_REFUSAL("SELECT TO_DATE('13/01/2020', 'MM/DD/YYYY')", "is not a date in the format");
    EXPECT_REFUSAL("SELECT TO_CHAR(SYSDATE, 'IW')", "does not know the format 'IW'");
    EXPECT_REFUSAL("SELECT TO_CHAR(5, '999')", "no number formats");
    EXPECT_REFUSAL("SELECT ADD_MONTHS('9999-12-01', 1)", "between the years");
    EXPECT_REFUSAL("SELECT * FROM t WHERE d > trunc(sysdate, 'MM') - 1", "cannot add to a date");
    EXPECT_REFUSAL("SELECT (GETDATE()) - 1", "cannot add to a date");
    EXPECT_REFUSAL("SELECT d - TO_DATE('2020-01-01') FROM t", "cannot add to a date");
    EXPECT_REFUSAL("SELECT CAST(d AS DATE) FROM t", "CAST to a date");
    EXPECT_REFUSAL("UPDATE t SET d = SYSDATE", "with () after it");
    EXPECT_REFUSAL("SELECT * FROM a.t, b.t", "names a and b");
    EXPECT_REFUSAL("SELECT * FROM sales.dbo.t", "but no database");
    EXPECT_REFUSAL("SELECT * FROM dbo.absent", "no such table: dbo.absent");
    EXPECT_REFUSAL("SELECT 1; DROP TABLE t", "more than one statement");
}

Test(sqlite, an_owner_names_the_file)
{
    bed_run("CREATE TABLE dbo.t (n)");
    MUST(bed_run_for_numbers(bed.database, "INSERT INTO HR.T VALUES (?)", 1, 2, NULL));
    cr_expect_str_eq(bed_rows(bed.database, "SELECT apps.t.n, u.n FROM APPS.t JOIN t u USING (n)", 2), "1|1;2|2");
    cr_expect_str_eq(bed_rows(bed.database, "SELECT SYSDATE FROM SYS.DUAL", 1), "2024-03-15 10:20:30");
}

Test(sqlite, a_query_with_sysdate_keeps_its_rows_and_their_order)
{
    bed_run("CREATE TABLE t AS " NUMBERS);
    const char *sql = "SELECT n, NULL, n % 2 FROM hr.t WHERE SYSDATE > '2024' ORDER BY n DESC;";
    cr_expect_eq(strncmp(bed_rows(bed.database, sql, 3), "30000|~|0;29999|~|1;", 20), 0);
    pst_cursor *cursor;
    pst_fetched fetched;
    MUST(pst_database_query(bed.database, sql, &bigint_type, 1, &cursor, &bed.error));
    cr_expect_str_eq(pst_cursor_column_name(cursor, 0), "n");
    MUST(pst_cursor_fetch(cursor, 40000, &bed.arena, &fetched, &bed.error));
    pst_cursor_close(cursor);
    cr_expect(fetched.row_count == 30000 && fetched.columns[0].integers[29999] == 1);
    cr_expect_str_eq(bed_rows(bed.database, "SELECT 1, 2 FROM t WHERE n < 3 AND SYSDATE > ''", 2), "1|2;1|2");
    cr_expect_str_eq(bed_rows(bed.database, "SELECT COUNT(*) FROM t WHERE n < 3 AND SYSDATE > ''", 1), "2");
}

Test(sqlite, invalid_text_and_dates_are_row_errors)
{
    pst_cursor *cursor;
    pst_fetched fetched;
    MUST(pst_database_query(bed.database, "VALUES (CAST(x'E9' AS TEXT), NULL), ('', '2023-02-29'), ('', '2024-02-29')",
                            (pst_type[]){text_type, {PST_DATE, 29, 9}}, 2, &cursor, &bed.error));
    MUST(pst_cursor_fetch(cursor, 10, &bed.arena, &fetched, &bed.error));
    pst_cursor_close(cursor);
    cr_assert_eq(fetched.errors.count, 2);
    cr_expect(strstr(fetched.errors.items[0].message, "UTF-8") &&
              strstr(fetched.errors.items[1].message, "not a date"));
}

Test(sqlite, foreign_keys_are_enforced_and_a_full_file_is_the_systems_fault)
{
    bed_run("CREATE TABLE parent (n INTEGER PRIMARY KEY)");
    bed_run("CREATE TABLE t (n REFERENCES parent)");
    EXPECT_REFUSAL("INSERT INTO t VALUES (1)", "FOREIGN KEY");
    cr_expect_eq(pst_database_last_fault(bed.database), PST_FAULT_ROW);
    bed_run("PRAGMA max_page_count = 5");
    EXPECT_REFUSAL("INSERT INTO parent " NUMBERS, "disk is full");
    cr_expect_eq(pst_database_last_fault(bed.database), PST_FAULT_SYSTEM);
}

Test(sqlite, reading_creates_no_file)
{
    const char *path = pst_arena_format(&bed.arena, "%s.absent", pst_url_rest(bed.connection.url));
    pst_connection absent = {.name = "X", .url = pst_arena_format(&bed.arena, "sqlite:%s", path)};
    pst_database *database;
    cr_expect_eq(
        pst_database_open(&(pst_database_spec){&absent, PST_DATABASE_READ, &bed.rules, "/tmp"}, &database, &bed.error),
        PST_FAILED);
    EXPECT_MESSAGE(path);
    cr_expect_neq(access(path, F_OK), 0);
}

Test(sqlite, a_guests_changes_outlive_the_owners_rollback)
{
    bed_run("CREATE TABLE t (n)");
    pst_database *guest = bed_connect(PST_DATABASE_READ);
    MUST(pst_database_begin(guest, &bed.error));
    MUST(bed_run_for_numbers(guest, "INSERT INTO t VALUES (?)", 1, 1, NULL));
    MUST(pst_database_begin(bed.database, &bed.error));
    bed_run("INSERT INTO t VALUES (20)");
    MUST(bed_run_for_numbers(guest, "INSERT INTO t VALUES (?)", 2, 1, NULL));
    MUST(pst_database_set_savepoint(bed.database, &bed.error));
    bed_run("INSERT INTO t VALUES (30)");
    MUST(bed_run_for_numbers(guest, "INSERT INTO dbo.t VALUES (?)", 3, 1, NULL));
    MUST(pst_database_return_to_savepoint(bed.database, &bed.error));
    cr_expect_str_eq(bed_rows(bed.database, "SELECT n FROM t ORDER BY n", 1), "1;2;3;20");
    MUST(pst_database_rollback(bed.database, &bed.error));
    cr_expect_str_eq(bed_rows(bed.database, "SELECT n FROM t ORDER BY n", 1), "1;2;3");
    cr_expect_eq(pst_database_rollback(guest, &bed.error), PST_FAILED);
    EXPECT_MESSAGE("cannot be undone");
    pst_database_close(guest);
}

typedef struct {
    pst_cursor *cursor;
    int64_t sum;
} reading;

static void *add_up(void *context)
{
    reading *self = context;
    pst_arena arena = {0};
    pst_error error;
    pst_fetched fetched;
    while (pst_cursor_fetch(self->cursor, 100, &arena, &fetched, &error) == PST_OK && fetched.row_count > 0) {
        for (size_t i = 0; i < fetched.row_count; i++)
            self->sum += fetched.columns[0].integers[i];
    }
    pst_cursor_close(self->cursor);
    pst_arena_free(&arena);
    return NULL;
}

Test(sqlite, readers_on_other_threads_see_nothing_of_a_writer)
{
    bed_run("CREATE TABLE t AS " NUMBERS);
    pst_database *readers[3];
    reading readings[3] = {0};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        readers[i] = bed_connect(PST_DATABASE_READ);
        MUST(pst_database_query(readers[i], "SELECT n FROM t", &bigint_type, 1, &readings[i].cursor, &bed.error));
    }
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, add_up, &readings[i]);
    bed_run("UPDATE t SET n = 0");
    bed_run("DROP TABLE t");
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(readings[i].sum, 30000L * 30001 / 2);
        pst_database_close(readers[i]);
    }
}
