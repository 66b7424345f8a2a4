/* Text to date, by a compiled format. */
#include "value/calendar.h"
#include "value/date_items.h"
#include "value/digits.h"

#include <ctype.h>

typedef struct {
    pst_string rest;
    pst_date_parts parts;
    int day_of_year; /* 0 when not given */
    int meridian;    /* the hours that it adds; negative when not given */
} reading;

static int number_at(const char *digits, size_t count)
{
    int number = 0;
    for (size_t i = 0; i < count; i++)
        number = number * 10 + (digits[i] - '0');
    return number;
}

static int pair_at(const char *text, size_t offset)
{
    return text[offset] * 10 + text[offset + 1] - '0' * 11;
}

static int optional_pair_at(const char *text, size_t offset)
{
    return offset == PST_LAYOUT_CAPACITY ? 0 : pair_at(text, offset);
}

static uint64_t misfits_at(const pst_date_layout *layout, const char *text, size_t offset)
{
    uint64_t difference = pst_load_word(text + offset) ^ pst_load_word(layout->pattern + offset);
    return difference | (difference + pst_load_word(layout->headroom + offset));
}

/* Whether the text has the format's own literals, and a digit in every other place. */
static bool fits_layout(const pst_date_layout *layout, pst_string text)
{
    if (text.length != layout->length || text.length == 0)
        return false;
    uint64_t misfits = misfits_at(layout, text.bytes, text.length - 8);
    for (size_t offset = 0; offset + 8 < text.length; offset += 8)
        misfits |= misfits_at(layout, text.bytes, offset);
    return (misfits & PST_EVERY_BYTE(0x80)) == 0;
}

static int nanoseconds_of(int fraction, size_t digit_count)
{
    return fraction * (int)pst_powers_of_ten[9 - digit_count];
}

static bool add_layout_time(const pst_date_layout *layout, const char *text, pst_date *date)
{
    int hour = optional_pair_at(text, layout->offsets[PST_ITEM_HOUR]);
    int minute = optional_pair_at(text, layout->offsets[PST_ITEM_MINUTE]);
    int second = optional_pair_at(text, layout->offsets[PST_ITEM_SECOND]);
    date->seconds += hour * 3600 + minute * 60 + second;
    size_t width = layout->fraction_width;
    if (width)
        date->nanoseconds = nanoseconds_of(number_at(text + layout->offsets[PST_ITEM_FRACTION], width), width);
    return hour < 24 && minute < 60 && second < 60;
}

static bool read_layout(const pst_date_layout *layout, const char *text, pst_date *date)
{
    const size_t *offsets = layout->offsets;
    int year = pair_at(text, offsets[PST_ITEM_YEAR]) * 100 + pair_at(text, offsets[PST_ITEM_YEAR] + 2);
    int month = pair_at(text, offsets[PST_ITEM_MONTH]);
    int day = pair_at(text, offsets[PST_ITEM_DAY]);
    if (!pst_calendar_has_day(year, month, day))
        return false;
    *date = (pst_date){pst_calendar_midnight(year, month, day), 0};
    return !layout->has_time || add_layout_time(layout, text, date);
}

static void advance(reading *state, size_t length)
{
    state->rest.bytes += length;
    state->rest.length -= length;
}

/* Returns the index of the name that was taken, or -1. */
static int take_name(reading *state, const char *const *names, int count, size_t width)
{
    for (int i = 0; i < count; i++) {
        size_t length = strnlen(names[i], width);
        if (length <= state->rest.length && strncasecmp(state->rest.bytes, names[i], length) == 0) {
            advance(state, length);
            return i;
        }
    }
    return -1;
}

static bool is_separator(unsigned char byte)
{
    return byte < 0x80 && !isalnum(byte);
}

/* Any separator stands for any other. */
static bool take_literal(reading *state, unsigned char literal)
{
    if (state->rest.length == 0)
        return false;
    unsigned char byte = (unsigned char)state->rest.bytes[0];
    advance(state, 1);
    return is_separator(literal) ? is_separator(byte) : toupper(byte) == toupper(literal);
}

/* RR: the year within about fifty of this one. */
static int near_year(int ending, int current_year)
{
    return current_year - current_year % 100 + ending + 100 * ((current_year % 100 >= 50) - (ending >= 50));
}

static bool set_julian_day(pst_date_parts *parts, int day)
{
    pst_date date = {(int64_t)(day - PST_JULIAN_DAY_OF_YEAR_1) * PST_SECONDS_PER_DAY, 0};
    if (!pst_date_is_in_range(date))
        return false;
    pst_date_parts midnight = pst_date_to_parts(date);
    parts->year = midnight.year;
    parts->month = midnight.month;
    parts->day = midnight.day;
    return true;
}

static bool set_number(reading *state, const pst_date_item *item, int number, size_t digit_count)
{
    pst_date_parts *parts = &state->parts;
    int *plain_parts[] = {&parts->year, &parts->month, &parts->day, &parts->hour, &parts->minute, &parts->second};
    switch (item->kind) {
    case PST_ITEM_FRACTION:
        parts->nanosecond = nanoseconds_of(number, digit_count);
        return true;
    case PST_ITEM_YEAR_END:
        parts->year += number - parts->year % (int)pst_powers_of_ten[item->width];
        return true;
    case PST_ITEM_NEAR_YEAR:
        parts->year = near_year(number, parts->year);
        return true;
    case PST_ITEM_DAY_OF_YEAR:
        state->day_of_year = number;
        return number > 0;
    case PST_ITEM_JULIAN_DAY:
        return set_julian_day(parts, number);
    case PST_ITEM_HOUR_OF_12:
        parts->hour = number;
        return number >= 1 && number <= 12;
    case PST_ITEM_SECOND_OF_DAY:
        parts->hour = number / 3600;
        parts->minute = number / 60 % 60;
        parts->second = number % 60;
        return true;
    default:
        *plain_parts[item->kind] = number;
        return true;
    }
}

static bool take_number(reading *state, const pst_date_item *item)
{
    size_t count = 0;
    while (count < item->width && count < state->rest.length && pst_is_digit(state->rest.bytes[count]))
        count++;
    if (count < (item->may_be_short ? 1 : item->width))
        return false;
    int number = number_at(state->rest.bytes, count);
    advance(state, count);
    return set_number(state, item, number, count);
}

static bool take_item(reading *state, const pst_date_item *item)
{
    static const char *const meridians[] = {"AM", "PM", "A.M.", "P.M."};
    switch (item->kind) {
    case PST_ITEM_LITERAL:
        return take_literal(state, (unsigned char)item->literal);
    case PST_ITEM_MONTH_NAME:
        state->parts.month = take_name(state, pst_month_names, 12, item->width) + 1;
        return state->parts.month > 0;
    case PST_ITEM_DAY_NAME:
        return take_name(state, pst_day_names, 7, item->width) >= 0;
    case PST_ITEM_MERIDIAN:
        state->meridian = take_name(state, meridians, 4, 4) % 2 * 12;
        return state->meridian >= 0;
    default:
        return take_number(state, item);
    }
}

PST_OUT_OF_LINE static bool read_items(const pst_date_format *format, pst_string text, pst_date *date)
{
    reading state = {.rest = text, .parts = {.year = format->current_year, .month = 1, .day = 1}, .meridian = -1};
    PST_EACH (item, format->items) {
        if (state.rest.length == 0 && item->may_end_here)
            break;
        if (!take_item(&state, item))
            return false;
    }
    pst_date_parts *parts = &state.parts;
    if (state.meridian >= 0)
        parts->hour = parts->hour % 12 + state.meridian;
    if (state.day_of_year) {
        parts->day = state.day_of_year;
        while (parts->month < 12 && parts->day > pst_days_in_month(parts->year, parts->month))
            parts->day -= pst_days_in_month(parts->year, parts->month++);
    }
    return state.rest.length == 0 && pst_date_from_parts(parts, date);
}

/* The text is completed to the whole form, from the end of its day, minute or second, or within its fraction. */
static bool read_iso(const pst_date_format *format, pst_string text, pst_date *date)
{
    enum {
        DAY_END = 10,
        MINUTE_END = 16,
        SECOND_END = 19,
    };
    char whole[PST_LAYOUT_CAPACITY] = "0000-00-00 00:00:00.000000000";
    bool ends_well = text.length == DAY_END || text.length == MINUTE_END || text.length == SECOND_END ||
                     (text.length > SECOND_END + 1 && text.length <= format->layout.length);
    if (!ends_well)
        return false;
    memcpy(whole, text.bytes, text.length);
    if (whole[DAY_END] == 'T')
        whole[DAY_END] = ' ';
    return fits_layout(&format->layout, (pst_string){whole, format->layout.length}) &&
           read_layout(&format->layout, whole, date);
}

bool pst_date_read(const pst_date_format *format, pst_string text, pst_date *date)
{
    if (format->is_iso)
        return read_iso(format, text, date);
    if (fits_layout(&format->layout, text))
        return read_layout(&format->layout, text.bytes, date);
    return read_items(format, text, date);
}
