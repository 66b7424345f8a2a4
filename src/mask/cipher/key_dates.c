/* Dates as keys. Year, month and day move together, as one number; each part of the time moves by itself. */
#include "mask/cipher/cycle.h"
#include "mask/cipher/keys.h"
#include "value/calendar.h"

enum {
    DAY,
    MINUTE,
    SECOND,
    MILLISECOND,
    MICROSECOND,
    NANOSECOND,
    PART_COUNT,
};

/* A year stays in its era, so that it stays in the range of SQL Server's DATETIME or MySQL's TIMESTAMP. */
static const int era_starts[] = {1, 1753, 1900, 1970, 2038, 2401, 10000};

static const struct {
    int count;
    int months[7];
} month_kinds[] = {{1, {2}}, {4, {4, 6, 9, 11}}, {7, {1, 3, 5, 7, 8, 10, 12}}};

/* The days that a day may become. */
typedef struct {
    size_t era;
    bool is_leap;
    size_t month_kind;
    int day_count;
} day_kind;

/* How many years before this one are leap years, or how many are not. */
static int years_before(int year, bool are_leap)
{
    int leap_count = (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    return are_leap ? leap_count : year - 1 - leap_count;
}

static pst_cycle_place place_of_day(const pst_date_parts *parts, day_kind *kind)
{
    *kind = (day_kind){.is_leap = pst_days_in_month(parts->year, 2) == 29,
                       .day_count = pst_days_in_month(parts->year, parts->month)};
    kind->month_kind = kind->day_count < 30 ? 0 : (size_t)kind->day_count - 29;
    while (era_starts[kind->era + 1] <= parts->year)
        kind->era++;
    int month = 0;
    while (month_kinds[kind->month_kind].months[month] != parts->month)
        month++;
    int first = years_before(era_starts[kind->era], kind->is_leap);
    int year = years_before(parts->year, kind->is_leap) - first;
    int year_count = years_before(era_starts[kind->era + 1], kind->is_leap) - first;
    int month_count = month_kinds[kind->month_kind].count;
    return (pst_cycle_place){(uint64_t)((year * month_count + month) * kind->day_count + parts->day - 1),
                             (uint64_t)(year_count * month_count * kind->day_count), kind->era};
}

static int64_t midnight_at(const day_kind *kind, int place)
{
    int month_count = month_kinds[kind->month_kind].count;
    int year = era_starts[kind->era];
    int wanted = years_before(year, kind->is_leap) + place / kind->day_count / month_count;
    for (int high = era_starts[kind->era + 1] - 1; year < high;) {
        int middle = (year + high) / 2;
        if (years_before(middle + 1, kind->is_leap) <= wanted)
            year = middle + 1;
        else
            high = middle;
    }
    int month = month_kinds[kind->month_kind].months[place / kind->day_count % month_count];
    return pst_calendar_midnight(year, month, place % kind->day_count + 1);
}

static void split_time(const pst_date_parts *parts, int times[PART_COUNT])
{
    times[MINUTE] = parts->hour * 60 + parts->minute;
    times[SECOND] = parts->second;
    times[MILLISECOND] = parts->nanosecond / 1000000;
    times[MICROSECOND] = parts->nanosecond / 1000 % 1000;
    times[NANOSECOND] = parts->nanosecond % 1000;
}

void pst_permute_dates(const pst_cipher_work *work, const pst_date *in, pst_selection rows, pst_date *out)
{
    static const uint64_t sizes[PART_COUNT] = {0, 1440, 60, 1000, 1000, 1000};
    pst_arena_mark mark = pst_arena_position(work->scratch);
    pst_cycle_place *places = PST_TAKE_ARRAY(work->scratch, pst_cycle_place, rows.count * PART_COUNT);
    day_kind *kinds = PST_TAKE_ARRAY(work->scratch, day_kind, rows.count);
    int times[PART_COUNT];
    pst_cycle_place *next = places;
    for (size_t i = 0; i < rows.count; i++) {
        pst_date_parts parts = pst_calendar_parts(in[rows.rows[i]]);
        *next++ = place_of_day(&parts, &kinds[i]);
        split_time(&parts, times);
        uint64_t tweak = (uint64_t)in[rows.rows[i]].seconds / PST_SECONDS_PER_DAY;
        for (size_t part = MINUTE; part < PART_COUNT; tweak = pst_mix(tweak, (uint64_t)times[part++])) {
            if (times[part] > 0)
                *next++ = (pst_cycle_place){(uint64_t)times[part] - 1, sizes[part] - 1, tweak};
        }
    }
    pst_cycle_advance(work->aes, places, (size_t)(next - places));
    next = places;
    for (size_t i = 0; i < rows.count; i++) {
        pst_date_parts parts = pst_calendar_parts(in[rows.rows[i]]);
        int64_t midnight = midnight_at(&kinds[i], (int)(next++)->value);
        split_time(&parts, times);
        for (size_t part = MINUTE; part < PART_COUNT; part++)
            times[part] = times[part] > 0 ? (int)(next++)->value + 1 : 0;
        out[rows.rows[i]] = (pst_date){midnight + times[MINUTE] * 60 + times[SECOND],
                                       (times[MILLISECOND] * 1000 + times[MICROSECOND]) * 1000 + times[NANOSECOND]};
    }
    pst_arena_rewind(work->scratch, mark);
}
