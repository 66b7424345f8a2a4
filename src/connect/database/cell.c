#include "connect/database/cell.h"

#include "base/utf8.h"
#include "connect/database/database.h"
#include "value/calendar.h"
#include "value/digits.h"

#include <math.h>
#include <stdio.h>

enum {
    FRACTION_DIGITS = 9,
    MICROSECOND_DIGITS = 6,
    MILLISECOND_DIGITS = 3,
};

static const char out_of_range[] = "the number is too large for its port";

typedef struct {
    const char *at;
    const char *end;
} scanner;

static bool take(scanner *text, char byte)
{
    if (text->at == text->end || *text->at != byte)
        return false;
    text->at++;
    return true;
}

static bool take_digits(scanner *text, int count, int *number)
{
    if (text->end - text->at < count)
        return false;
    *number = 0;
    for (int i = 0; i < count; i++) {
        if (!pst_is_digit(text->at[i]))
            return false;
        *number = *number * 10 + text->at[i] - '0';
    }
    text->at += count;
    return true;
}

static bool take_time(scanner *text, pst_date_parts *parts)
{
    if (!take_digits(text, 2, &parts->hour) || !take(text, ':') || !take_digits(text, 2, &parts->minute))
        return false;
    if (take(text, ':') && !take_digits(text, 2, &parts->second))
        return false;
    int digit;
    if (take(text, '.')) {
        for (int worth = (int)pst_powers_of_ten[FRACTION_DIGITS - 1]; take_digits(text, 1, &digit); worth /= 10)
            parts->nanosecond += digit * worth;
    }
    take(text, ' ');
    if (take(text, '+') || take(text, '-')) {
        while (take_digits(text, 2, &digit))
            take(text, ':');
    } else {
        take(text, 'Z');
    }
    return text->at == text->end;
}

bool pst_iso_date_read(pst_string text, pst_date *date)
{
    scanner rest = {text.bytes, text.bytes + text.length};
    pst_date_parts parts = {0};
    if (!take_digits(&rest, 4, &parts.year) || !take(&rest, '-') || !take_digits(&rest, 2, &parts.month) ||
        !take(&rest, '-') || !take_digits(&rest, 2, &parts.day))
        return false;
    if (rest.at < rest.end && !((take(&rest, ' ') || take(&rest, 'T')) && take_time(&rest, &parts)))
        return false;
    return pst_date_from_parts(&parts, date);
}

/* A TIME column's value gets the day on which the session started. */
static bool read_time_of_day(pst_string text, const pst_rules *rules, pst_date *date)
{
    pst_date_parts today = pst_date_to_parts(rules->session_start);
    pst_date_parts parts = {.year = today.year, .month = today.month, .day = today.day};
    scanner rest = {text.bytes, text.bytes + text.length};
    return take_time(&rest, &parts) && pst_date_from_parts(&parts, date);
}

static const char *read_date(pst_string text, const pst_rules *rules, pst_date *date)
{
    if (!pst_iso_date_read(text, date) && !read_time_of_day(text, rules, date))
        return "not a date of the form YYYY-MM-DD HH:MM:SS between the years 1 and 9999";
    if (rules->drops_subseconds)
        date->nanoseconds = 0;
    return NULL;
}

static const char *store_integer(int64_t value, pst_kind kind, int64_t *integer)
{
    *integer = value;
    return pst_integer_fits(kind, value) ? NULL : out_of_range;
}

static const char *read_number(pst_string text, pst_type type, pst_vector column, size_t row)
{
    while (text.length > 0 && text.bytes[text.length - 1] == ' ')
        text.length--;
    pst_numeral numeral = pst_numeral_scan(text, true);
    if (numeral.length == 0 || numeral.length != text.length)
        return "not a number";
    if (type.kind == PST_DECIMAL)
        return pst_decimal_fit_numeral(&numeral, type.precision, type.scale, &column.decimals[row]) ? NULL
                                                                                                    : out_of_range;
    if (type.kind == PST_DOUBLE) {
        column.doubles[row] = pst_numeral_to_double(&numeral);
        return isfinite(column.doubles[row]) ? NULL : out_of_range;
    }
    int64_t integer;
    if (!pst_numeral_to_integer(&numeral, PST_HALF_AWAY_FROM_ZERO, &integer))
        return out_of_range;
    return store_integer(integer, type.kind, &column.integers[row]);
}

static const char *read_bytes(pst_string text, pst_type type, const pst_rules *rules, pst_arena *arena,
                              pst_string *kept)
{
    size_t precision = (size_t)type.precision;
    if (type.kind == PST_STRING && rules->is_unicode && precision > 0) {
        if (!pst_utf8_is_valid(text))
            return "the text is not valid UTF-8";
        if (text.length > precision)
            text = pst_utf8_cut(text, precision);
    } else if (text.length > precision) {
        text.length = precision;
    }
    *kept = (pst_string){pst_arena_copy(arena, text.bytes, text.length), text.length};
    return NULL;
}

static const char *read_text(pst_string text, pst_type type, const pst_rules *rules, pst_arena *arena,
                             pst_vector column, size_t row)
{
    if (pst_kind_has_bytes(type.kind))
        return read_bytes(text, type, rules, arena, &column.strings[row]);
    if (type.kind == PST_DATE)
        return read_date(text, rules, &column.dates[row]);
    return read_number(text, type, column, row);
}

/* Without an exponent wherever an integer or a decimal column could hold it. */
static size_t write_double(double number, char *text)
{
    if (fabs(number) >= 1e14 && fabs(number) < 1e38 && number == trunc(number))
        return pst_double_write_scaled(number, 0, text);
    return pst_double_write(number, text);
}

const char *pst_cell_read(const pst_cell *cell, pst_type type, const pst_rules *rules, pst_arena *arena,
                          pst_vector column, size_t row)
{
    column.nulls[row] = cell->kind == PST_CELL_NULL;
    if (cell->kind == PST_CELL_NULL)
        return NULL;
    if (cell->kind == PST_CELL_BYTES)
        return read_text(cell->bytes, type, rules, arena, column, row);
    bool is_integer = cell->kind == PST_CELL_INTEGER;
    if (!is_integer && !isfinite(cell->number))
        return "not a finite number";
    if (type.kind == PST_DOUBLE) {
        column.doubles[row] = is_integer ? (double)cell->integer : cell->number;
        return NULL;
    }
    if (pst_kind_is_integer(type.kind) && (is_integer || fabs(cell->number) < 0x1p63))
        return store_integer(is_integer ? cell->integer : llround(cell->number), type.kind, &column.integers[row]);
    char text[PST_SQL_TEXT_CAPACITY];
    size_t length = is_integer ? pst_integer_write(cell->integer, text) : write_double(cell->number, text);
    return read_text((pst_string){text, length}, type, rules, arena, column, row);
}

static char *write_pair(int number, char after, char *text)
{
    memcpy(text, pst_digit_pairs + 2 * number, 2);
    text[2] = after;
    return text + 3;
}

size_t pst_iso_date_write(pst_date date, char *text)
{
    pst_date_parts parts = pst_calendar_parts(date);
    char *at = write_pair(parts.year / 100, ' ', text) - 1;
    at = write_pair(parts.year % 100, '-', at);
    at = write_pair(parts.month, '-', at);
    at = write_pair(parts.day, ' ', at);
    at = write_pair(parts.hour, ':', at);
    at = write_pair(parts.minute, ':', at);
    at = write_pair(parts.second, '.', at);
    if (parts.nanosecond == 0)
        return (size_t)(at - 1 - text);
    uint32_t tens = (uint32_t)parts.nanosecond / 10;
    pst_digits_write_last(tens, FRACTION_DIGITS - 1, at)[0] = (char)('0' + parts.nanosecond % 10);
    size_t digits = parts.nanosecond % 1000 ? FRACTION_DIGITS : MICROSECOND_DIGITS;
    return (size_t)(at - text) + (parts.nanosecond % 1000000 ? digits : MILLISECOND_DIGITS);
}

size_t pst_sql_text_write(pst_type type, pst_value value, const pst_rules *rules, char *text)
{
    if (pst_kind_is_integer(type.kind))
        return pst_integer_write(value.integer, text);
    if (type.kind == PST_DECIMAL)
        return pst_decimal_write(value.decimal, text);
    if (type.kind == PST_DOUBLE && type.precision == PST_FLOAT_PRECISION)
        return (size_t)snprintf(text, PST_SQL_TEXT_CAPACITY, "%.17g", value.number);
    if (type.kind == PST_DOUBLE)
        return write_double(value.number, text);
    if (rules->drops_subseconds)
        value.date.nanoseconds = 0;
    return pst_iso_date_write(value.date, text);
}

pst_type pst_type_for_column(pst_type type, const char *datatype)
{
    if (type.kind == PST_DOUBLE &&
        (strcasestr(datatype, "float") || strcasestr(datatype, "double") || strcasestr(datatype, "real")))
        type.precision = PST_FLOAT_PRECISION;
    if (type.kind == PST_BINARY && pst_same_name(datatype, "variant"))
        type.scale = PST_VARIANT_SCALE;
    return type;
}
