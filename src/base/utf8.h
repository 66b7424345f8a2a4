/* utf8.h - UTF-8 text, measured as PowerCenter measures it: in UTF-16 units, so a character past U+FFFF counts twice.
 *
 * Only the calls before pst_utf8_units accept any bytes. The others expect valid text, and stay inside it.
 */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum {
    PST_UTF8_MOST_BYTES = 4,
    PST_REPLACEMENT_CHARACTER = 0xFFFD,
};

/* How many bytes at the start are below 128. */
size_t pst_ascii_prefix(pst_string text);
/* How many bytes at the start are well-formed UTF-8. */
size_t pst_utf8_valid_prefix(pst_string text);

static inline bool pst_is_ascii(pst_string text)
{
    return pst_ascii_prefix(text) == text.length;
}

static inline bool pst_utf8_is_valid(pst_string text)
{
    return pst_utf8_valid_prefix(text) == text.length;
}

static inline bool pst_utf8_is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static inline pst_string pst_without_byte_order_mark(pst_string text)
{
    bool is_marked = text.length >= 3 && memcmp(text.bytes, "\xEF\xBB\xBF", 3) == 0;
    return is_marked ? (pst_string){text.bytes + 3, text.length - 3} : text;
}

size_t pst_utf8_units(pst_string text);
/* The longest start of text that has at most this many units. A character is never split. */
pst_string pst_utf8_cut(pst_string text, size_t units);

/* Reads the character at *offset, which must lie inside text, and moves past it. A bad sequence gives U+FFFD. */
uint32_t pst_utf8_decode(pst_string text, size_t *offset);
/* Returns the number of bytes written: 0 for a surrogate or a number past U+10FFFF. */
size_t pst_utf8_encode(uint32_t character, char bytes[PST_UTF8_MOST_BYTES]);
