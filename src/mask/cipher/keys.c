#include "mask/cipher/keys.h"

#include "mask/cipher/cycle.h"
#include "value/digits.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_WORD_DIGITS = 19,
    UUID_LENGTH = 36,
    UUID_VERSION = 14,
    UUID_VARIANT = 19,
};

/* Magnitudes move within a band, which ends at each power of ten and wherever some database's integer type does. */
static pst_cycle_place place_in_band(uint64_t magnitude, bool is_negative, uint64_t *first)
{
    static const int type_bits[] = {7, 8, 15, 16, 23, 24, 31, 32, 63};
    if (magnitude == 0) {
        *first = 0;
        return (pst_cycle_place){.size = 1};
    }
    size_t digits = (size_t)(64 - __builtin_clzll(magnitude)) * 1233 >> 12;
    digits += magnitude >= pst_powers_of_ten[digits];
    uint64_t low = pst_powers_of_ten[digits - 1];
    uint64_t end = pst_powers_of_ten[digits];
    for (size_t i = 0; i < PST_COUNT_OF(type_bits); i++) {
        uint64_t edge = (UINT64_C(1) << type_bits[i]) + is_negative;
        low = edge <= magnitude && edge > low ? edge : low;
        end = edge > magnitude && edge < end ? edge : end;
    }
    *first = low;
    return (pst_cycle_place){magnitude - low, end - low, is_negative};
}

static void permute_integers(const pst_cipher_work *work, const int64_t *in, pst_selection rows, int64_t *out)
{
    pst_cycle_place *places = PST_TAKE_ARRAY(work->scratch, pst_cycle_place, rows.count);
    uint64_t *firsts = PST_TAKE_ARRAY(work->scratch, uint64_t, rows.count);
    pst_cycle_place band = {0};
    uint64_t first = 0;
    for (size_t i = 0; i < rows.count; i++) {
        bool is_negative = in[rows.rows[i]] < 0;
        uint64_t magnitude = is_negative ? -(uint64_t)in[rows.rows[i]] : (uint64_t)in[rows.rows[i]];
        /* Most keys lie in the band of the one before. */
        if (magnitude - first >= band.size || band.tweak != is_negative)
            band = place_in_band(magnitude, is_negative, &first);
        places[i] = (pst_cycle_place){magnitude - first, band.size, band.tweak};
        firsts[i] = first;
    }
    pst_cycle_advance(work->aes, places, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        uint64_t magnitude = firsts[i] + places[i].value;
        out[rows.rows[i]] = (int64_t)(in[rows.rows[i]] < 0 ? -magnitude : magnitude);
    }
}

/* Text that spells a plain number: where its significant digits are. */
typedef struct {
    char *text; /* the copy that becomes the mask */
    pst_string whole;
    pst_string fraction;
    uint64_t band_start;
} numeral;

static bool find_digits(pst_string text, numeral *found)
{
    const char *next = text.bytes;
    const char *end = next + pst_without_trailing_blanks(text).length;
    next += next < end && *next == '-';
    if (next == end || !pst_is_digit(*next))
        return false;
    while (next < end && *next == '0')
        next++;
    found->whole.bytes = next;
    while (next < end && pst_is_digit(*next))
        next++;
    found->whole.length = (size_t)(next - found->whole.bytes);
    next += next < end && *next == '.';
    found->fraction = (pst_string){next, 0};
    for (; next < end && pst_is_digit(*next); next++) {
        if (*next != '0')
            found->fraction.length = (size_t)(next + 1 - found->fraction.bytes);
    }
    return next == end;
}

/* self is non-NULL for a fraction, whose last digit is never 0, as the first is never in a whole number. */
static pst_letter classify_digit(const void *self, pst_string text, size_t position, uint32_t character)
{
    bool is_outermost = position == (self ? text.length - 1 : 0);
    return is_outermost ? pst_letter_in_run(character, '1', 9) : pst_letter_in_run(character, '0', 10);
}

static void scramble_digits(const pst_cipher_work *work, pst_string digits, bool is_fraction, uint64_t tweak, char *to)
{
    static const pst_row first_row = 0;
    const pst_scrambler scrambler = {.classify = classify_digit, .self = is_fraction ? &first_row : NULL};
    pst_scramble(&scrambler, work, &digits, &tweak, (pst_selection){&first_row, 1}, &digits);
    memcpy(to, digits.bytes, digits.length);
}

static void write_numeral(const pst_cipher_work *work, const numeral *number, const char *source, uint64_t magnitude)
{
    char *whole = number->text + (number->whole.bytes - source);
    if (number->fraction.length > 0)
        scramble_digits(work, number->fraction, true, magnitude, number->text + (number->fraction.bytes - source));
    if (number->whole.length > MOST_WORD_DIGITS) {
        scramble_digits(work, number->whole, false, 0, whole);
        return;
    }
    for (size_t i = number->whole.length; i-- > 0; magnitude /= 10)
        whole[i] = (char)('0' + magnitude % 10);
}

static void permute_numerals(const pst_cipher_work *work, const pst_string *in, numeral *numbers, pst_selection rows,
                             pst_string *out)
{
    pst_cycle_place *places = PST_TAKE_ARRAY(work->scratch, pst_cycle_place, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        pst_string whole = numbers[i].whole;
        uint64_t magnitude = 0;
        for (size_t digit = 0; digit < whole.length && whole.length <= MOST_WORD_DIGITS; digit++)
            magnitude = magnitude * 10 + (uint64_t)(whole.bytes[digit] - '0');
        places[i] = place_in_band(magnitude, *in[rows.rows[i]].bytes == '-', &numbers[i].band_start);
    }
    pst_cycle_advance(work->aes, places, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        pst_string text = in[rows.rows[i]];
        numbers[i].text = pst_arena_copy(work->memory, text.bytes, text.length);
        write_numeral(work, &numbers[i], text.bytes, numbers[i].band_start + places[i].value);
        out[rows.rows[i]] = (pst_string){numbers[i].text, text.length};
    }
}

static bool is_uuid(pst_string text)
{
    if (pst_without_trailing_blanks(text).length != UUID_LENGTH)
        return false;
    for (size_t i = 0; i < UUID_LENGTH; i++) {
        bool is_gap = i == 8 || i == 13 || i == 18 || i == 23;
        if (is_gap ? text.bytes[i] != '-' : !isxdigit((uint8_t)text.bytes[i]))
            return false;
    }
    return true;
}

/* The first letter says which case the UUID is written in. */
static pst_letter classify_in_uuid(const void *self, pst_string text, size_t position, uint32_t character)
{
    (void)self;
    size_t first_letter = 0;
    while (first_letter < text.length - 1 && !isalpha((uint8_t)text.bytes[first_letter]))
        first_letter++;
    bool is_upper = isupper((uint8_t)text.bytes[first_letter]);
    if (position != UUID_VERSION && position != UUID_VARIANT)
        return pst_letter_hexadecimal((uint32_t)(is_upper ? toupper((int)character) : tolower((int)character)),
                                      is_upper);
    pst_letter letter = pst_letter_kept(character);
    letter.mark = (uint32_t)tolower((int)character);
    return letter;
}

static void permute_texts(const pst_scrambler *standard, const pst_cipher_work *work, const pst_string *in,
                          pst_selection rows, pst_string *out)
{
    numeral *numbers = PST_TAKE_ARRAY(work->scratch, numeral, rows.count);
    pst_row *numeral_rows = PST_TAKE_ARRAY(work->scratch, pst_row, rows.count);
    pst_row *uuid_rows = PST_TAKE_ARRAY(work->scratch, pst_row, rows.count);
    pst_row *other_rows = PST_TAKE_ARRAY(work->scratch, pst_row, rows.count);
    pst_selection numerals = {numeral_rows, 0};
    pst_selection uuids = {uuid_rows, 0};
    pst_selection others = {other_rows, 0};
    PST_EACH_ROW (row, rows) {
        if (find_digits(in[row], &numbers[numerals.count]))
            numeral_rows[numerals.count++] = (pst_row)row;
        else if (is_uuid(in[row]))
            uuid_rows[uuids.count++] = (pst_row)row;
        else
            other_rows[others.count++] = (pst_row)row;
    }
    permute_numerals(work, in, numbers, numerals, out);
    pst_scramble(&(pst_scrambler){.classify = classify_in_uuid}, work, in, NULL, uuids, out);
    pst_scramble(standard, work, in, NULL, others, out);
}

/* A number's digits as plain text, and the power of ten that they lack. */
static pst_string spell(pst_kind kind, pst_value value, pst_arena *arena, int *exponent)
{
    pst_decimal number = value.decimal;
    if (kind == PST_DOUBLE && !pst_decimal_from_double(value.number, &number))
        return pst_string_of("");
    int scale = pst_decimal_scale(number);
    int written_scale = scale < 0 || scale > PST_DECIMAL_DIGITS ? 0 : scale;
    *exponent = written_scale - scale;
    char *text = pst_arena_take(arena, PST_SCALED_TEXT_CAPACITY + PST_DECIMAL_DIGITS);
    number = pst_decimal_make(pst_decimal_coefficient(number), written_scale);
    return (pst_string){text, pst_decimal_write_scaled(number, written_scale, text)};
}

static pst_value read_back(pst_kind kind, pst_string text, int exponent, pst_value original)
{
    pst_numeral digits = pst_numeral_scan(text, false);
    digits.exponent = exponent;
    pst_value value = original;
    if (kind == PST_DECIMAL)
        pst_decimal_from_numeral(&digits, &value.decimal);
    else if (text.length > 0)
        value.number = fmax(fmin(pst_numeral_to_double(&digits), __DBL_MAX__), -__DBL_MAX__);
    return value;
}

static void permute_fractions(const pst_scrambler *standard, const pst_cipher_work *work, pst_kind kind, pst_vector in,
                              pst_selection rows, pst_vector out)
{
    size_t end = rows.count ? (size_t)rows.rows[rows.count - 1] + 1 : 0;
    pst_string *texts = PST_TAKE_ARRAY(work->scratch, pst_string, end);
    int *exponents = PST_NEW_ARRAY(work->scratch, int, end);
    PST_EACH_ROW (row, rows)
        texts[row] = spell(kind, pst_vector_get(in, kind, row), work->scratch, &exponents[row]);
    permute_texts(standard, work, texts, rows, texts);
    PST_EACH_ROW (row, rows)
        pst_vector_set(out, kind, row, read_back(kind, texts[row], exponents[row], pst_vector_get(in, kind, row)));
}

/* Most keys in decimal columns are whole numbers, which need no detour through text. Returns the other rows. */
static pst_selection permute_whole_decimals(const pst_cipher_work *work, const pst_decimal *in, pst_selection rows,
                                            pst_decimal *out)
{
    int64_t *integers = PST_TAKE_ARRAY(work->scratch, int64_t, (size_t)rows.rows[rows.count - 1] + 1);
    pst_row *whole_rows = PST_TAKE_ARRAY(work->scratch, pst_row, rows.count);
    pst_selection wholes = {whole_rows, 0};
    PST_EACH_ROW (row, rows) {
        integers[row] = (int64_t)pst_decimal_coefficient(in[row]);
        if (pst_decimal_scale(in[row]) == 0 && integers[row] == pst_decimal_coefficient(in[row]))
            whole_rows[wholes.count++] = (pst_row)row;
    }
    permute_integers(work, integers, wholes, integers);
    PST_EACH_ROW (row, wholes)
        out[row] = pst_decimal_make(integers[row], 0);
    return pst_selection_subtract(work->scratch, rows, wholes);
}

void pst_permute_values(const pst_scrambler *standard, const pst_cipher_work *work, pst_kind kind, pst_vector in,
                        pst_selection rows, pst_vector out)
{
    if (rows.count == 0)
        return;
    pst_arena_mark mark = pst_arena_position(work->scratch);
    if (kind == PST_DECIMAL)
        rows = permute_whole_decimals(work, in.decimals, rows, out.decimals);
    if (pst_kind_is_integer(kind))
        permute_integers(work, in.integers, rows, out.integers);
    else if (pst_kind_is_number(kind))
        permute_fractions(standard, work, kind, in, rows, out);
    else if (kind == PST_DATE)
        pst_permute_dates(work, in.dates, rows, out.dates);
    else
        permute_texts(standard, work, in.strings, rows, out.strings);
    pst_arena_rewind(work->scratch, mark);
}
