/* Date to text, by a compiled format. */
#include "value/calendar.h"
#include "value/date_items.h"
#include "value/digits.h"

/* Writes the last width digits. */
static void write_number(uint32_t number, size_t width, char *text)
{
    for (size_t i = width; i > 0; i--) {
        text[i - 1] = (char)('0' + number % 10);
        number /= 10;
    }
}

static void write_pair(unsigned number, char *text)
{
    memcpy(text, pst_digit_pairs + 2 * (size_t)number, 2);
}

static uint32_t fraction_of(pst_date date, size_t width)
{
    return (uint32_t)date.nanoseconds / (uint32_t)pst_powers_of_ten[9 - width];
}

static void write_layout_time(const pst_date_layout *layout, pst_date date, char *text)
{
    const size_t *offsets = layout->offsets;
    pst_date_parts parts = pst_calendar_parts(date);
    if (offsets[PST_ITEM_HOUR] != PST_LAYOUT_CAPACITY)
        write_pair((unsigned)parts.hour, text + offsets[PST_ITEM_HOUR]);
    if (offsets[PST_ITEM_MINUTE] != PST_LAYOUT_CAPACITY)
        write_pair((unsigned)parts.minute, text + offsets[PST_ITEM_MINUTE]);
    if (offsets[PST_ITEM_SECOND] != PST_LAYOUT_CAPACITY)
        write_pair((unsigned)parts.second, text + offsets[PST_ITEM_SECOND]);
    size_t width = layout->fraction_width;
    if (width && date.nanoseconds)
        write_number(fraction_of(date, width), width, text + offsets[PST_ITEM_FRACTION]);
}

static size_t write_layout(const pst_date_layout *layout, pst_date date, char *text)
{
    const size_t *offsets = layout->offsets;
    pst_date_parts parts = pst_calendar_parts(date);
    memcpy(text, layout->pattern, PST_LAYOUT_CAPACITY);
    write_pair((unsigned)parts.year / 100, text + offsets[PST_ITEM_YEAR]);
    write_pair((unsigned)parts.year % 100, text + offsets[PST_ITEM_YEAR] + 2);
    write_pair((unsigned)parts.month, text + offsets[PST_ITEM_MONTH]);
    write_pair((unsigned)parts.day, text + offsets[PST_ITEM_DAY]);
    if (layout->has_time)
        write_layout_time(layout, date, text);
    return layout->length;
}

static int days_of(pst_date date)
{
    return (int)(date.seconds / PST_SECONDS_PER_DAY);
}

/* From 0 for Sunday. The first day of the year 1 was a Monday. */
static int weekday_of(pst_date date)
{
    return (days_of(date) + 1) % 7;
}

static int day_of_year(const pst_date_parts *parts)
{
    int day = parts->day;
    for (int month = 1; month < parts->month; month++)
        day += pst_days_in_month(parts->year, month);
    return day;
}

static int number_of(const pst_date_item *item, pst_date date, const pst_date_parts *parts)
{
    switch (item->kind) {
    case PST_ITEM_MONTH:
        return parts->month;
    case PST_ITEM_DAY:
        return parts->day;
    case PST_ITEM_HOUR:
        return parts->hour;
    case PST_ITEM_MINUTE:
        return parts->minute;
    case PST_ITEM_SECOND:
        return parts->second;
    case PST_ITEM_FRACTION:
        return (int)fraction_of(date, item->width);
    case PST_ITEM_DAY_OF_YEAR:
        return day_of_year(parts);
    case PST_ITEM_JULIAN_DAY:
        return days_of(date) + PST_JULIAN_DAY_OF_YEAR_1;
    case PST_ITEM_HOUR_OF_12:
        return (parts->hour + 11) % 12 + 1;
    case PST_ITEM_SECOND_OF_DAY:
        return (int)(date.seconds % PST_SECONDS_PER_DAY);
    case PST_ITEM_QUARTER:
        return (parts->month + 2) / 3;
    case PST_ITEM_WEEKDAY:
        return weekday_of(date) + 1;
    case PST_ITEM_WEEK_OF_MONTH:
        return (parts->day + 6) / 7;
    case PST_ITEM_WEEK_OF_YEAR:
        return (day_of_year(parts) + 6) / 7;
    default:
        return parts->year;
    }
}

static size_t write_name(const char *name, size_t width, char *text)
{
    size_t length = strnlen(name, width);
    memcpy(text, name, length);
    return length;
}

static size_t write_item(const pst_date_item *item, pst_date date, const pst_date_parts *parts, char *text)
{
    switch (item->kind) {
    case PST_ITEM_LITERAL:
        *text = item->literal;
        return 1;
    case PST_ITEM_MONTH_NAME:
        return write_name(pst_month_names[parts->month - 1], item->width, text);
    case PST_ITEM_DAY_NAME:
        return write_name(pst_day_names[weekday_of(date)], item->width, text);
    case PST_ITEM_MERIDIAN:
        return write_name(parts->hour < 12 ? "AM" : "PM", item->width, text);
    default:
        write_number((uint32_t)number_of(item, date, parts), item->width, text);
        return item->width;
    }
}

PST_OUT_OF_LINE static size_t write_items(const pst_date_format *format, pst_date date, char *text)
{
    pst_date_parts parts = pst_date_to_parts(date);
    size_t length = 0;
    PST_EACH (item, format->items)
        length += write_item(item, date, &parts, text + length);
    return length;
}

size_t pst_date_write(const pst_date_format *format, pst_date date, char *text)
{
    size_t length = format->layout.length ? write_layout(&format->layout, date, text) : write_items(format, date, text);
    if (!format->is_iso)
        return length;
    if (date.nanoseconds == 0)
        return format->layout.offsets[PST_ITEM_FRACTION] - 1;
    while (memcmp(text + length - 3, "000", 3) == 0)
        length -= 3;
    return length;
}
