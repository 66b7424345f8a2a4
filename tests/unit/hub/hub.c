#include "hub/internal.h"

#include <criterion/criterion.h>

static pst_arena arena;

static void release(void)
{
    pst_arena_free(&arena);
}

TestSuite(hub, .fini = release);

static pst_date date_of(int month, int day, int hour, int minute)
{
    pst_date date = {0};
    cr_assert(pst_date_from_parts(
        &(pst_date_parts){.year = 2024, .month = month, .day = day, .hour = hour, .minute = minute}, &date));
    return date;
}

/* 15 March 2024 is a Friday. */
Test(hub, when_a_schedule_was_last_due)
{
    static const struct {
        const char *text;
        int month, day, hour, minute;
    } cases[] = {
        {"every 15m", 3, 15, 10, 15},
        {"every 7h", 3, 15, 7, 0},
        {"daily 10:20", 3, 15, 10, 20},
        {"daily 10:21", 3, 14, 10, 21},
        {"weekly mon,thu 02:30", 3, 14, 2, 30},
        {"weekly fri 11:00", 3, 8, 11, 0},
        {"monthly 1,16 02:30", 3, 1, 2, 30},
        {"monthly 31 02:30", 2, 29, 2, 30},
        {"monthly last fri 02:30", 2, 23, 2, 30},
    };
    for (size_t i = 0; i < PST_COUNT_OF(cases); i++) {
        pst_hub_schedule schedule;
        cr_assert(pst_hub_schedule_read(cases[i].text, &arena, &schedule), "%s", cases[i].text);
        pst_date expected = date_of(cases[i].month, cases[i].day, cases[i].hour, cases[i].minute);
        cr_expect_eq(pst_date_compare(pst_hub_schedule_last_due(&schedule, date_of(3, 15, 10, 20)), expected), 0, "%s",
                     cases[i].text);
    }
}

static const char *parameter(pst_vendor vendor, const char *name)
{
    const pst_topic *topics[] = {&(pst_topic){.name = "Sales"}, &(pst_topic){.name = "Empty"}};
    pst_hub_batch batches[] = {{INT64_MAX, "Sales", "2024-03-15 22:20:30"}, {7, "Sales", "2024-03-16 01:02:03"}};
    pst_settings parameters = {0};
    pst_add_batch_parameters(&(pst_dialect){.vendor = vendor}, &(pst_topics){topics, 2, 2},
                             &(pst_hub_batches){batches, 2, 2}, &parameters, &arena);
    return pst_settings_find(&parameters, name);
}

Test(hub, lists_for_oracle_and_sql_server)
{
    cr_expect_str_eq(parameter(PST_VENDOR_ORACLE, "$$Sales__PublicationInstanceIDs"), "9223372036854775807,7");
    cr_expect_str_eq(parameter(PST_VENDOR_ORACLE, "$$Empty__PublicationInstanceIDs"), "0");
    cr_expect_str_eq(parameter(PST_VENDOR_ORACLE, "$$Sales__PublicationInstanceDates"),
                     "2024-03-15 22:20:30,2024-03-16 01:02:03");
    cr_expect_str_eq(parameter(PST_VENDOR_ORACLE, "$$Sales__PublicationInstanceDatesSQL"),
                     "to_date('2024-03-15 22:20:30', 'YYYY-MM-DD HH24:MI:SS'),to_date('2024-03-16 01:02:03', "
                     "'YYYY-MM-DD HH24:MI:SS')");
    cr_expect_str_eq(parameter(PST_VENDOR_SQL_SERVER, "$$Sales__PublicationInstanceDatesSQL"),
                     "CONVERT(datetime, '2024-03-15 22:20:30', 120),CONVERT(datetime, '2024-03-16 01:02:03', 120)");
}
