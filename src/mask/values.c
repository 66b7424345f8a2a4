#include "mask/values.h"

#include "base/utf8.h"
#include "connect/database/cell.h"
#include "mask/cipher/scramble.h"
#include "value/digits.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    LONGEST_FOLDED = 256,
};

static pst_block digest_number(__int128 coefficient, int scale)
{
    if (coefficient != (int64_t)coefficient) {
        pst_decimal reduced = pst_decimal_reduce(pst_decimal_make(coefficient, scale));
        coefficient = pst_decimal_coefficient(reduced);
        scale = pst_decimal_scale(reduced);
    }
    for (; scale > 0 && coefficient == (int64_t)coefficient && (int64_t)coefficient % 10 == 0; scale--)
        coefficient = (int64_t)coefficient / 10;
    return (pst_block){(uint64_t)coefficient, (uint64_t)(coefficient >> 64) << 16 | (uint16_t)scale};
}

static pst_block digest_text(pst_string text, bool ignores_case)
{
    char folded[LONGEST_FOLDED];
    text = pst_without_trailing_blanks(text);
    if (ignores_case && text.length <= sizeof folded) {
        for (size_t i = 0; i < text.length; i++)
            folded[i] = (char)(text.bytes[i] | ((uint8_t)(text.bytes[i] - 'A') < 26) << 5);
        text.bytes = folded;
    }
    XXH128_hash_t hash = XXH3_128bits(text.bytes, text.length);
    return (pst_block){hash.low64, hash.high64};
}

pst_block pst_mask_digest(pst_kind kind, pst_value value, bool ignores_case)
{
    if (value.is_null)
        return (pst_block){UINT64_MAX, INT64_MAX};
    if (pst_kind_has_bytes(kind))
        return digest_text(value.string, ignores_case);
    if (kind == PST_DATE)
        return (pst_block){(uint64_t)value.date.seconds, (uint64_t)value.date.nanoseconds};
    if (pst_kind_is_integer(kind))
        return digest_number(value.integer, 0);
    pst_decimal number = value.decimal;
    if (kind == PST_DOUBLE && !pst_decimal_from_double(value.number, &number))
        return (pst_block){(uint64_t)value.integer, INT64_MAX};
    return digest_number(pst_decimal_coefficient(number), pst_decimal_scale(number));
}

bool pst_mask_read_number(pst_string text, pst_decimal *number)
{
    text = pst_without_trailing_blanks(text);
    pst_numeral numeral = pst_numeral_scan(text, false);
    return numeral.length > 0 && numeral.length == text.length && pst_decimal_from_numeral(&numeral, number);
}

bool pst_mask_value_read(pst_string text, pst_type type, pst_mask_content content, pst_value *value)
{
    *value = (pst_value){.string = text};
    pst_decimal number;
    pst_date date;
    if (type.kind == PST_BINARY)
        return text.length <= (size_t)type.precision;
    if (type.kind == PST_STRING)
        return pst_utf8_units(text) <= (size_t)type.precision &&
               (content != PST_HOLDS_NUMBER_TEXT || pst_mask_read_number(text, &number)) &&
               (content != PST_HOLDS_DATE_TEXT || pst_iso_date_read(text, &date));
    if (type.kind == PST_DATE)
        return pst_iso_date_read(text, &value->date);
    if (!pst_mask_read_number(text, &number))
        return false;
    if (type.kind == PST_DECIMAL)
        return pst_decimal_fit(number, type.precision, type.scale, &value->decimal);
    if (type.kind == PST_DOUBLE) {
        value->number = pst_decimal_to_double(number);
        return true;
    }
    return pst_decimal_scale(pst_decimal_reduce(number)) <= 0 &&
           pst_decimal_to_integer(number, PST_TOWARD_ZERO, &value->integer) &&
           pst_integer_fits(type.kind, value->integer);
}

pst_string pst_mask_value_text(pst_kind kind, pst_value value, pst_arena *arena)
{
    if (pst_kind_has_bytes(kind))
        return value.string;
    char text[PST_SQL_TEXT_CAPACITY];
    size_t length;
    if (kind == PST_DATE)
        length = pst_iso_date_write(value.date, text);
    else if (kind == PST_DECIMAL)
        length = pst_decimal_write(pst_decimal_reduce(value.decimal), text);
    else
        length = kind == PST_DOUBLE ? pst_double_write(value.number, text) : pst_integer_write(value.integer, text);
    return (pst_string){pst_arena_copy(arena, text, length), length};
}

pst_string pst_mask_rewrite_date(pst_string model, pst_date date, pst_arena *arena)
{
    static const char layout[] = "0000-00-00 00:00:00.000000000";
    const size_t before_time = strlen("0000-00-00");
    char written[PST_SQL_TEXT_CAPACITY];
    size_t length = pst_iso_date_write(date, written);
    char *text = pst_arena_copy(arena, model.bytes, model.length);
    for (size_t i = 0; i < model.length && layout[i]; i++) {
        if (layout[i] == '0' && pst_is_digit(text[i]))
            text[i] = (char)(i < length ? written[i] : '0');
        else if (text[i] != layout[i] && i != before_time)
            break;
    }
    return (pst_string){text, model.length};
}
