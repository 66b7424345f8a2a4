#include "connect/database/database.h"

#include <criterion/criterion.h>

static pst_arena arena;

static void free_arena(void)
{
    pst_arena_free(&arena);
}

TestSuite(dialect, .fini = free_arena);

Test(dialect, names_are_quoted_only_where_needed)
{
    static const struct {
        pst_vendor vendor;
        const char *name;
        const char *wanted;
    } cases[] = {
        {PST_VENDOR_ORACLE, "hr.Emp$1", "hr.Emp$1"},
        {PST_VENDOR_ORACLE, "Level._x", "\"LEVEL\".\"_x\""},
        {PST_VENDOR_POSTGRESQL, "ORDER.Level", "\"order\".Level"},
        {PST_VENDOR_POSTGRESQL, "\"a.b\".x\"; --", "\"a.b\".\"x\"\"; --\""},
        {PST_VENDOR_SQL_SERVER, "db..Unit]Price", "db..[Unit]]Price]"},
        {PST_VENDOR_MYSQL, "Key", "`Key`"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(cases); i++) {
        pst_buffer sql = {0};
        pst_dialect_add_dotted_name(pst_dialect_of(cases[i].vendor), cases[i].name, &sql);
        cr_expect_str_eq(pst_buffer_finish(&sql, &arena), cases[i].wanted);
    }
}

Test(dialect, each_vendor_is_in_its_place_and_writes_dates)
{
    pst_date date;
    pst_date_from_parts(&(pst_date_parts){2024, 3, 5, 6, 7, 8, 9}, &date);
    for (pst_vendor vendor = 0; vendor <= PST_VENDOR_OTHER; vendor++) {
        pst_buffer sql = {0};
        cr_expect_eq(pst_dialect_of(vendor)->vendor, vendor);
        pst_dialect_add_session_start(pst_dialect_of(vendor), date, &sql);
        pst_dialect_add_date(pst_dialect_of(vendor), date, &sql);
        const char *text = pst_buffer_finish(&sql, &arena);
        cr_expect(strstr(text, "'2024-03-05 06:07:08'"));
        cr_expect(vendor != PST_VENDOR_ORACLE ||
                  strcmp(text, "03/05/2024 06:07:08TIMESTAMP '2024-03-05 06:07:08'") == 0);
    }
}

Test(dialect, the_vendor_is_guessed_from_the_driver_alone)
{
    cr_expect_eq(pst_dialect_guess("odbc:Pwd={a;}}Driver=db2}; driver = {ODBC Driver 18 for SQL Server}")->vendor,
                 PST_VENDOR_SQL_SERVER);
    cr_expect_eq(pst_dialect_guess("odbc:DSN=x;Uid=oracle")->vendor, PST_VENDOR_OTHER);
    cr_expect_eq(pst_dialect_guess("postgres://h/d")->vendor, PST_VENDOR_POSTGRESQL);
    cr_expect_eq(pst_dialect_named("DB2/LINUXX8664")->vendor, PST_VENDOR_DB2);
    pst_error error;
    cr_expect_eq(pst_url_check("oracle://u:secret@h", &error), PST_INVALID);
    cr_expect_null(strstr(error.message, "secret"));
}

Test(dialect, faults_follow_the_state_and_the_native_code)
{
    const pst_dialect *oracle = pst_dialect_of(PST_VENDOR_ORACLE);
    cr_expect_eq(pst_dialect_fault(oracle, "HY000", 12899), PST_FAULT_ROW);
    cr_expect_eq(pst_dialect_fault(oracle, "HY000", 60), PST_FAULT_DEADLOCK);
    cr_expect_eq(pst_dialect_fault(oracle, "HY000", 1653), PST_FAULT_FATAL);
    cr_expect_eq(pst_dialect_fault(pst_dialect_of(PST_VENDOR_OTHER), "23000", 0), PST_FAULT_ROW);
    cr_expect_eq(pst_dialect_fault(pst_dialect_of(PST_VENDOR_MYSQL), "00000", 0), PST_FAULT_SYSTEM);
}

Test(dialect, one_file_has_many_spellings)
{
    pst_connection plain = {.url = "sqlite:/tmp/penstock-absent.db"};
    cr_expect(
        pst_connections_are_one_file(&plain, &(pst_connection){.url = "sqlite:///tmp/../tmp/penstock-absent.db"}));
    cr_expect_not(pst_connections_are_one_file(&plain, &(pst_connection){.url = "sqlite:/tmp/penstock-other.db"}));
}

Test(dialect, scripts_split_at_semicolons_outside_block_comments)
{
    pst_text_list statements = pst_split_sql(" a /* ; */ b ;\r\n; begin c\\; end\\;;/* last */ -- one", &arena);
    cr_assert_eq(statements.count, 2);
    cr_expect_str_eq(statements.items[0], "a /* ; */ b");
    cr_expect_str_eq(statements.items[1], "begin c; end;");
}
