#include "mask/ranges.h"

#include "value/calendar.h"

enum {
    MONTHS_IN_A_YEAR = 12,
    LAST_YEAR = 9999,
};

static __int128 power_of_ten(int exponent)
{
    __int128 power = 1;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

pst_number_range pst_range_of_type(pst_type type, int free_scale)
{
    if (pst_kind_is_integer(type.kind)) {
        int64_t most = type.kind == PST_BIGINT ? INT64_MAX : type.kind == PST_INTEGER ? INT32_MAX : INT16_MAX;
        return (pst_number_range){-(__int128)most - 1, most, 0, true};
    }
    int most_digits = type.kind == PST_DOUBLE ? PST_DOUBLE_DIGITS : PST_DECIMAL_DIGITS;
    bool is_fixed =
        type.precision != PST_ANY_DIGITS && (type.kind == PST_DECIMAL || (type.kind == PST_DOUBLE && type.scale > 0));
    __int128 most = power_of_ten(is_fixed && type.precision < most_digits ? type.precision : most_digits) - 1;
    return (pst_number_range){-most, most, is_fixed ? type.scale : free_scale, is_fixed};
}

bool pst_units_of(pst_decimal number, int scale, __int128 *units)
{
    if (pst_decimal_scale(number) != scale && !pst_decimal_fit(number, PST_DECIMAL_DIGITS, scale, &number))
        return false;
    *units = pst_decimal_coefficient(number);
    return true;
}

pst_value pst_value_of_units(pst_kind kind, __int128 units, int scale, pst_arena *arena)
{
    if (pst_kind_is_integer(kind))
        return (pst_value){.integer = (int64_t)units};
    pst_decimal number = pst_decimal_make(units, scale);
    if (kind != PST_STRING)
        return kind == PST_DECIMAL ? (pst_value){.decimal = number}
                                   : (pst_value){.number = pst_decimal_to_double(number)};
    char text[PST_SCALED_TEXT_CAPACITY + PST_DECIMAL_DIGITS];
    size_t length = pst_decimal_write_scaled(number,
                                             scale < 0                    ? 0
                                             : scale > PST_DECIMAL_DIGITS ? PST_DECIMAL_DIGITS
                                                                          : scale,
                                             text);
    return (pst_value){.string = {pst_arena_copy(arena, text, length), length}};
}

const char *pst_units_text(__int128 units, int scale, pst_arena *arena)
{
    pst_string text = pst_value_of_units(PST_STRING, units, scale, arena).string;
    return pst_arena_text_of_length(arena, text.bytes, text.length);
}

__int128 pst_draw_between(pst_block *state, __int128 least, __int128 most)
{
    unsigned __int128 count = (unsigned __int128)(most - least) + 1;
    if (count <= UINT64_MAX)
        return least + pst_draw_below(state, (uint64_t)count);
    unsigned __int128 bits = (unsigned __int128)pst_draw_below(state, UINT64_MAX) << 64;
    return least + (__int128)((bits | pst_draw_below(state, UINT64_MAX)) % count);
}

static int64_t clamped(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t seconds_in(const char *unit)
{
    if (strcmp(unit, "hour") == 0)
        return 3600;
    if (strcmp(unit, "minute") == 0)
        return 60;
    return strcmp(unit, "second") == 0 ? 1 : PST_SECONDS_PER_DAY;
}

int64_t pst_date_step(const char *unit)
{
    return seconds_in(unit) < PST_SECONDS_PER_DAY ? 1 : PST_SECONDS_PER_DAY;
}

pst_date pst_date_moved(pst_date date, const char *unit, int64_t count)
{
    const int64_t last_midnight = pst_calendar_midnight(LAST_YEAR, MONTHS_IN_A_YEAR, 31);
    int64_t time_of_day = date.seconds % PST_SECONDS_PER_DAY;
    count = clamped(count, -last_midnight, last_midnight);
    bool is_year = strcmp(unit, "year") == 0;
    if (!is_year && strcmp(unit, "month") != 0) {
        bool keeps_time = seconds_in(unit) == PST_SECONDS_PER_DAY;
        date.seconds = clamped(date.seconds + count * seconds_in(unit), keeps_time ? time_of_day : 0,
                               last_midnight + (keeps_time ? time_of_day : PST_SECONDS_PER_DAY - 1));
        return date;
    }
    pst_date_parts parts = pst_calendar_parts(date);
    int64_t months = parts.year * MONTHS_IN_A_YEAR + parts.month - 1 + count * (is_year ? MONTHS_IN_A_YEAR : 1);
    months = clamped(months, MONTHS_IN_A_YEAR, (LAST_YEAR + 1) * MONTHS_IN_A_YEAR - 1);
    int year = (int)(months / MONTHS_IN_A_YEAR);
    int month = (int)(months % MONTHS_IN_A_YEAR) + 1;
    int day = (int)clamped(parts.day, 1, pst_days_in_month(year, month));
    date.seconds = pst_calendar_midnight(year, month, day) + time_of_day;
    return date;
}
