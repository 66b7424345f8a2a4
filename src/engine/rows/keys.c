#include "engine/rows/keys.h"

#include <endian.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* Each part starts with one of the first three. A string ends with TERMINATOR, so the two lowest bytes are escaped. */
enum {
    LOW_NULL = 0,
    PRESENT = 1,
    HIGH_NULL = 2,
    TERMINATOR = 0,
    ESCAPE = 1,
};

static const uint64_t sign_bit = UINT64_C(1) << 63;

/* With the leading byte. For a string, that and the terminator. */
static size_t fixed_length(pst_kind kind)
{
    if (pst_kind_has_bytes(kind))
        return 2;
    if (kind == PST_DECIMAL)
        return 1 + 16;
    return kind == PST_DATE ? 1 + 12 : 1 + 8;
}

static char *put_64(char *to, uint64_t value)
{
    value = htobe64(value);
    memcpy(to, &value, sizeof value);
    return to + sizeof value;
}

static char *put_double(char *to, double value)
{
    /* Adding zero turns -0 into 0. */
    value += 0.0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_64(to, bits & sign_bit ? ~bits : bits | sign_bit);
}

static char *put_date(char *to, pst_date date)
{
    uint32_t nanoseconds = htobe32((uint32_t)date.nanoseconds);
    memcpy(put_64(to, (uint64_t)date.seconds), &nanoseconds, sizeof nanoseconds);
    return to + 12;
}

/* As a float with 29 digits: the exponent above the coefficient, and the whole negated for a negative value. */
static char *put_decimal(char *to, pst_decimal value)
{
    const __int128 smallest_normal = (__int128)100000000000000 * 100000000000000;
    __int128 coefficient = pst_decimal_coefficient(value);
    __int128 ordered = coefficient < 0 ? -coefficient : coefficient;
    if (ordered != 0) {
        int exponent = INT16_MAX + 64 - pst_decimal_scale(value);
        for (; ordered < smallest_normal; exponent--)
            ordered *= 10;
        ordered |= (__int128)exponent << 100;
    }
    if (coefficient < 0)
        ordered = -ordered;
    return put_64(put_64(to, (uint64_t)(ordered >> 64) ^ sign_bit), (uint64_t)ordered);
}

static char *put_byte(char *to, unsigned char byte)
{
    if (byte <= ESCAPE) {
        *to++ = ESCAPE;
        byte++;
    }
    *to = (char)byte;
    return to + 1;
}

static char *put_upper_case(char *to, pst_string text, bool is_unicode)
{
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    for (size_t next = 0; next < text.length;) {
        if (bytes[next] < 0x80 || !is_unicode) {
            unsigned char byte = bytes[next++];
            to = put_byte(to, byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A') : byte);
            continue;
        }
        UChar32 character;
        size_t length = 0;
        U8_NEXT_OR_FFFD(bytes, next, text.length, character);
        U8_APPEND_UNSAFE(to, length, u_toupper(character));
        to += length;
    }
    return to;
}

static char *put_string(char *to, pst_string text, bool ignores_case, bool is_unicode)
{
    if (ignores_case) {
        to = put_upper_case(to, text, is_unicode);
    } else {
        for (size_t i = 0; i < text.length; i++)
            to = put_byte(to, (unsigned char)text.bytes[i]);
    }
    *to = TERMINATOR;
    return to + 1;
}

/* A NULL is written as the kind's zero, so the bytes that are the same in all keys stay so, and a sort can skip them.
 */
static inline char *put_value(char *to, const pst_key_part *part, pst_kind kind, pst_vector column, size_t row,
                              bool is_unicode)
{
    bool is_null = column.nulls[row];
    *to++ = (char)(is_null ? (part->null_is_low ? LOW_NULL : HIGH_NULL) : PRESENT);
    switch (kind) {
    case PST_DOUBLE:
        return put_double(to, is_null ? 0 : column.doubles[row]);
    case PST_DECIMAL:
        return put_decimal(to, is_null ? pst_decimal_make(0, 0) : column.decimals[row]);
    case PST_DATE:
        return put_date(to, is_null ? (pst_date){0} : column.dates[row]);
    case PST_STRING:
    case PST_BINARY:
        return put_string(to, is_null ? pst_string_of("") : column.strings[row],
                          part->ignores_case && kind == PST_STRING, is_unicode);
    default:
        return put_64(to, (is_null ? 0 : (uint64_t)column.integers[row]) ^ sign_bit);
    }
}

static inline void append_part(pst_string *keys, pst_key_part part, pst_kind kind, pst_vector column,
                               pst_selection rows, bool is_unicode)
{
    for (size_t i = 0; i < rows.count; i++) {
        char *start = (char *)keys[i].bytes + keys[i].length;
        char *end = put_value(start, &part, kind, column, rows.rows[i], is_unicode);
        keys[i].length += (size_t)(end - start);
        for (; part.is_descending && start < end; start++)
            *start = (char)~*start;
    }
}

/* Gives each key room for its worst case, in which every byte of a string doubles. */
static void reserve(pst_string *keys, const pst_key_layout *layout, const pst_vector *columns, pst_selection rows,
                    pst_arena *arena)
{
    size_t fixed = 0;
    PST_EACH (part, layout->parts)
        fixed += fixed_length(part->kind);
    for (size_t i = 0; i < rows.count; i++)
        keys[i].length = fixed;

    size_t total = fixed * rows.count;
    PST_EACH (part, layout->parts) {
        pst_vector column = columns[part->column];
        for (size_t i = 0; pst_kind_has_bytes(part->kind) && i < rows.count; i++) {
            size_t room = column.nulls[rows.rows[i]] ? 0 : 2 * column.strings[rows.rows[i]].length;
            keys[i].length += room;
            total += room;
        }
    }

    const char *next = pst_arena_take(arena, total);
    for (size_t i = 0; i < rows.count; i++) {
        size_t room = keys[i].length;
        keys[i] = (pst_string){next, 0};
        next += room;
    }
}

static pst_string *encode_in_binary_order(const pst_key_layout *layout, const pst_vector *columns, pst_selection rows,
                                          pst_arena *arena)
{
    pst_string *keys = PST_TAKE_ARRAY(arena, pst_string, rows.count);
    reserve(keys, layout, columns, rows, arena);
    PST_EACH (part, layout->parts) {
        /* The commonest kind gets a loop of its own. */
        if (pst_kind_is_integer(part->kind))
            append_part(keys, *part, PST_BIGINT, columns[part->column], rows, false);
        else
            append_part(keys, *part, part->kind, columns[part->column], rows, layout->is_unicode);
    }
    return keys;
}

static pst_vector collate(const pst_collation *collation, bool ignores_case, pst_vector column, pst_selection rows,
                          pst_arena *arena)
{
    pst_vector keys = {.nulls = column.nulls};
    keys.strings = PST_TAKE_ARRAY(arena, pst_string, rows.rows[rows.count - 1] + 1);
    PST_EACH_ROW (row, rows) {
        if (column.nulls[row])
            continue;
        pst_string text = column.strings[row];
        if (ignores_case) {
            char *upper = pst_arena_take(arena, 2 * text.length);
            text = (pst_string){upper, (size_t)(put_upper_case(upper, text, true) - upper)};
        }
        keys.strings[row] = pst_collation_key(collation, text, arena);
    }
    return keys;
}

/* With a sort order, each string gives way to bytes that sort as it should. */
pst_string *pst_keys_encode(const pst_key_layout *layout, const pst_vector *columns, pst_selection rows,
                            pst_arena *arena)
{
    if (!layout->collation || rows.count == 0)
        return encode_in_binary_order(layout, columns, rows, arena);
    pst_key_layout binary = {0};
    pst_vector *own_columns = PST_TAKE_ARRAY(arena, pst_vector, layout->parts.count);
    for (size_t i = 0; i < layout->parts.count; i++) {
        pst_key_part *part = PST_APPEND(arena, binary.parts);
        *part = layout->parts.items[i];
        own_columns[i] = columns[part->column];
        part->column = i;
        if (part->kind != PST_STRING)
            continue;
        own_columns[i] = collate(layout->collation, part->ignores_case, own_columns[i], rows, arena);
        part->kind = PST_BINARY;
    }
    return encode_in_binary_order(&binary, own_columns, rows, arena);
}

size_t pst_key_part_length(const pst_key_part *part, const char *bytes)
{
    if (!pst_kind_has_bytes(part->kind))
        return fixed_length(part->kind);
    const char *terminator = rawmemchr(bytes + 1, part->is_descending ? UINT8_MAX : TERMINATOR);
    return (size_t)(terminator - bytes) + 1;
}

bool pst_key_part_is_null(const pst_key_part *part, const char *bytes)
{
    return (unsigned char)bytes[0] != (part->is_descending ? UINT8_MAX - PRESENT : PRESENT);
}
