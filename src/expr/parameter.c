/* The values of parameters and variables, to and from text. */
#include "expr/characters.h"
#include "expr/function.h"

#include <math.h>
#include <stdlib.h>

static const char *const date_formats[] = {"MM/DD/YYYY HH24:MI:SS.NS", "MM/DD/YYYY HH24:MI", "MM/DD/RR HH24:MI:SS.NS",
                                           "MM/DD/RR HH24:MI"};

static bool read_date(pst_string text, const pst_rules *rules, pst_arena *arena, pst_date *date)
{
    int year = pst_date_to_parts(pst_clock_now(&rules->clock)).year;
    for (size_t i = 0; i < PST_COUNT_OF(date_formats); i++) {
        const pst_date_format *format;
        pst_error unused;
        pst_string picture = pst_string_of(date_formats[i]);
        if (pst_date_format_compile(picture, PST_DATE_READ_SESSION, year, arena, &format, &unused) == PST_OK &&
            pst_date_read(format, text, date))
            return true;
    }
    return pst_date_read(rules->date_reader, text, date);
}

static bool read_number(pst_string text, pst_type type, pst_value *value)
{
    pst_numeral numeral = pst_numeral_scan(text, true);
    if (numeral.length == 0 || numeral.length < text.length)
        return false;
    if (type.kind == PST_DECIMAL)
        return pst_decimal_fit_numeral(&numeral, type.precision, type.scale, &value->decimal);
    if (type.kind == PST_DOUBLE) {
        value->number = pst_numeral_to_double(&numeral);
        return isfinite(value->number);
    }
    return pst_numeral_to_integer(&numeral, PST_HALF_AWAY_FROM_ZERO, &value->integer) &&
           pst_integer_fits(type.kind, value->integer);
}

pst_status pst_parameter_value_read(const char *text, pst_type type, const pst_rules *rules, pst_arena *arena,
                                    pst_value *value, pst_error *error)
{
    *value = pst_value_zero(type.kind);
    pst_string whole = pst_string_of(pst_arena_text(arena, text));
    if (pst_kind_has_bytes(type.kind)) {
        if (rules->is_unicode && !pst_utf8_is_valid(whole))
            return pst_fail(error, PST_INVALID, "the value is not valid UTF-8");
        value->string = pst_first_characters(whole, (size_t)type.precision, rules->is_unicode);
    } else if (type.kind == PST_DATE) {
        if (!read_date(pst_string_trim(whole, " \t\r\n\v\f"), rules, arena, &value->date))
            return pst_fail(error, PST_INVALID, "'%s' is not a date of the form MM/DD/YYYY [HH24:MI:SS]", text);
    } else if (!read_number(pst_string_trim(whole, " \t\r\n\v\f"), type, value)) {
        return pst_fail(error, PST_INVALID, "'%s' is not a number that fits type %s", text, pst_kind_name(type.kind));
    }
    return PST_OK;
}

static const char *write_date(pst_date date, pst_arena *arena)
{
    pst_date_parts parts = pst_date_to_parts(date);
    const char *text = pst_arena_format(arena, "%02d/%02d/%04d %02d:%02d:%02d", parts.month, parts.day, parts.year,
                                        parts.hour, parts.minute, parts.second);
    return parts.nanosecond ? pst_arena_format(arena, "%s.%09d", text, parts.nanosecond) : text;
}

/* Seventeen digits always lead back to the same double, but fifteen read better. */
static const char *write_double(double number, pst_arena *arena)
{
    char digits[PST_NUMBER_TEXT_CAPACITY];
    const char *text = pst_arena_text_of_length(arena, digits, pst_double_write(number, digits));
    return strtod(text, NULL) == number ? text : pst_arena_format(arena, "%.17g", number);
}

const char *pst_parameter_value_write(pst_value value, pst_type type, pst_arena *arena)
{
    char digits[PST_DECIMAL_TEXT_CAPACITY];
    if (value.is_null)
        return "";
    if (pst_kind_has_bytes(type.kind))
        return pst_arena_text_of_length(arena, value.string.bytes, value.string.length);
    if (type.kind == PST_DATE)
        return write_date(value.date, arena);
    if (type.kind == PST_DOUBLE)
        return write_double(value.number, arena);
    if (type.kind == PST_DECIMAL)
        return pst_arena_text_of_length(arena, digits, pst_decimal_write(value.decimal, digits));
    return pst_arena_text_of_length(arena, digits, pst_integer_write(value.integer, digits));
}
