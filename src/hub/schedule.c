#include "hub/schedule.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    DAYS_PER_WEEK = 7,
    LAST_WEEK = 5,
    LONGEST_MONTH = 31,
    MOST_UNITS = 1000000,
};

static bool is_start_of(const char *word, const char *name, size_t fewest)
{
    return strlen(word) >= fewest && strncasecmp(word, name, strlen(word)) == 0;
}

bool pst_read_duration(const char *text, int64_t *seconds)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", PST_SECONDS_PER_DAY}};
    char *unit;
    long long count = strtoll(text, &unit, 10);
    unit += strspn(unit, " ");
    for (size_t i = 0; i < PST_COUNT_OF(units) && isdigit((unsigned char)*text) && count <= MOST_UNITS; i++) {
        *seconds = count * units[i].seconds;
        if (is_start_of(unit, units[i].name, 1) || (count == 0 && !*unit))
            return true;
    }
    return false;
}

static bool read_time(const char *word, int64_t *second_of_day)
{
    char *end;
    long hour = strtol(word, &end, 10);
    if (!isdigit((unsigned char)*word) || *end != ':' || strlen(end) != strlen(":00") ||
        !isdigit((unsigned char)end[1]))
        return false;
    long minute = strtol(end + 1, &end, 10);
    if (*end || hour > 23 || minute > 59)
        return false;
    *second_of_day = (hour * 60 + minute) * 60;
    return true;
}

static bool read_day(const char *word, pst_hub_schedule *schedule)
{
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    static const char *const weeks[] = {"first", "second", "third", "fourth", "last"};
    for (size_t i = 0; i < PST_COUNT_OF(weekdays); i++) {
        if (is_start_of(word, weekdays[i], 3) || (i < PST_COUNT_OF(weeks) && pst_same_name(word, weeks[i]))) {
            *(is_start_of(word, weekdays[i], 3) ? &schedule->weekdays : &schedule->weeks) |=
                is_start_of(word, weekdays[i], 3) ? 1U << i : 2U << i;
            return true;
        }
    }
    char *end;
    long day = strtol(word, &end, 10);
    if (*end || day < 1 || day > LONGEST_MONTH)
        return false;
    schedule->month_days |= 1U << day;
    return true;
}

static bool read_calendar(const char *kind, char *rest, pst_hub_schedule *schedule)
{
    bool has_time = false;
    schedule->period = PST_SECONDS_PER_DAY;
    for (const char *word = strtok_r(NULL, " ,", &rest); word; word = strtok_r(NULL, " ,", &rest)) {
        if (has_time)
            return false;
        has_time = read_time(word, &schedule->second_of_day);
        if (!has_time && !read_day(word, schedule))
            return false;
    }
    if (schedule->weeks == 1U << LAST_WEEK && !schedule->weekdays) {
        schedule->weeks = 0;
        schedule->month_days |= 1U << LONGEST_MONTH;
    }
    bool has_weekdays = schedule->weekdays && !schedule->month_days;
    if (pst_same_name(kind, "daily"))
        return has_time && !(schedule->weekdays | schedule->month_days | schedule->weeks);
    if (pst_same_name(kind, "weekly"))
        return has_time && has_weekdays && !schedule->weeks;
    return pst_same_name(kind, "monthly") && has_time &&
           (schedule->weeks ? has_weekdays : schedule->month_days && !schedule->weekdays);
}

bool pst_hub_schedule_read(const char *text, pst_arena *arena, pst_hub_schedule *schedule)
{
    char *rest = NULL;
    const char *kind = strtok_r(pst_arena_text(arena, text), " ", &rest);
    *schedule = (pst_hub_schedule){.trigger = PST_START_BY_CLOCK};
    if (!kind)
        return false;
    rest += strspn(rest, " ");
    if (pst_same_name(kind, "manual") || pst_same_name(kind, "ready")) {
        schedule->trigger = pst_same_name(kind, "ready") ? PST_START_WHEN_READY : PST_START_BY_HAND;
        return !*rest;
    }
    if (pst_same_name(kind, "after")) {
        *schedule = (pst_hub_schedule){.trigger = PST_START_AFTER_OTHER, .after = rest};
        return *rest;
    }
    if (pst_same_name(kind, "every"))
        return pst_read_duration(rest, &schedule->period) && schedule->period > 0 &&
               schedule->period <= PST_SECONDS_PER_DAY;
    return read_calendar(kind, rest, schedule);
}

/* Day 0 of the calendar is a Monday. */
static bool is_due_on(const pst_hub_schedule *schedule, int64_t day)
{
    pst_date_parts parts = pst_date_to_parts((pst_date){.seconds = day * PST_SECONDS_PER_DAY});
    int month_length = pst_days_in_month(parts.year, parts.month);
    unsigned as_day = parts.day == month_length ? ~0U << parts.day : 1U << parts.day;
    int week = (parts.day - 1) / DAYS_PER_WEEK + 1;
    unsigned as_week =
        (week < LAST_WEEK ? 1U << week : 0) | (parts.day + DAYS_PER_WEEK > month_length ? 1U << LAST_WEEK : 0);
    return (!schedule->weekdays || schedule->weekdays & 1U << day % DAYS_PER_WEEK) &&
           (!schedule->month_days || schedule->month_days & as_day) && (!schedule->weeks || schedule->weeks & as_week);
}

pst_date pst_hub_schedule_last_due(const pst_hub_schedule *schedule, pst_date now)
{
    int64_t day = (now.seconds - schedule->second_of_day) / PST_SECONDS_PER_DAY;
    int64_t since_first = (now.seconds - schedule->second_of_day) % PST_SECONDS_PER_DAY;
    while (day > 0 && !is_due_on(schedule, day))
        day--;
    return (pst_date){.seconds = day * PST_SECONDS_PER_DAY + schedule->second_of_day +
                                 since_first / schedule->period * schedule->period};
}
