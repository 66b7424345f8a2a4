/* decimal.h - exact numbers of up to 28 digits, for sessions with high precision on.
 *
 * A value carries its own scale, so 1.50 and 1.5 are equal but print differently. Values are plain data. A result
 * that needs more than 28 digits is rounded to 28, half away from zero; one beyond the range of a double fails.
 */
#pragma once

#include "value/number_text.h"

#include <stdint.h>

enum {
    PST_DECIMAL_DIGITS = 28,
    PST_ANY_DIGITS = 0, /* the precision of a type that keeps each value as it is */
    PST_DECIMAL_TEXT_CAPACITY = PST_NUMBER_TEXT_CAPACITY,
};

/* The value is coefficient * 10^-scale. Both are packed into 16 bytes; all bits zero is the number 0. */
typedef struct {
    __int128 packed;
} pst_decimal;

static inline pst_decimal pst_decimal_make(__int128 coefficient, int scale)
{
    return (pst_decimal){coefficient * 65536 + (uint16_t)scale};
}

static inline __int128 pst_decimal_coefficient(pst_decimal value)
{
    return value.packed >> 16;
}

/* Negative for a number too large for 28 whole digits. */
static inline int pst_decimal_scale(pst_decimal value)
{
    return (int16_t)(uint16_t)value.packed;
}

/* For bits from a file: whether they are a value that these calls could have made. */
bool pst_decimal_is_sound(pst_decimal value);
int pst_decimal_compare(pst_decimal left, pst_decimal right);
/* Rounds half away from zero, or adds zeros, to reach the type's scale. False when the digits do not fit. */
bool pst_decimal_fit(pst_decimal value, int precision, int scale, pst_decimal *fitted);
/* To at most scale decimals. A negative scale works left of the point. */
pst_decimal pst_decimal_round(pst_decimal value, int scale, pst_rounding rounding);
/* Without trailing zeros, so that equal numbers have equal bits. */
pst_decimal pst_decimal_reduce(pst_decimal value);

static inline pst_decimal pst_decimal_negate(pst_decimal value)
{
    return pst_decimal_make(-pst_decimal_coefficient(value), pst_decimal_scale(value));
}

/* These fail when the result is too large. A divisor must not be 0. */
bool pst_decimal_add(pst_decimal left, pst_decimal right, pst_decimal *sum);
bool pst_decimal_multiply(pst_decimal left, pst_decimal right, pst_decimal *product);
bool pst_decimal_divide(pst_decimal left, pst_decimal right, pst_rounding rounding, pst_decimal *quotient);
/* Exact, with the sign of left. */
pst_decimal pst_decimal_remainder(pst_decimal left, pst_decimal right);

/* Keeps the scale as written, as far as 28 digits allow. False when the number is too large. */
bool pst_decimal_from_numeral(const pst_numeral *numeral, pst_decimal *value);
/* Rounds once, straight to the scale. False when the digits do not fit the precision. */
bool pst_decimal_fit_numeral(const pst_numeral *numeral, int precision, int scale, pst_decimal *value);
/* The 15 digits of a double, without trailing zeros. False unless it is finite. */
bool pst_decimal_from_double(double number, pst_decimal *value);
double pst_decimal_to_double(pst_decimal value);
/* False when the result does not fit. */
bool pst_decimal_to_integer(pst_decimal value, pst_rounding rounding, int64_t *integer);

/* As TO_CHAR does: every digit up to the value's scale, or a double's form beyond 28 whole digits. Adds no NUL. */
size_t pst_decimal_write(pst_decimal value, char *text);
/* As a file target does: rounded or padded to scale >= 0 decimals. text needs PST_SCALED_TEXT_CAPACITY + scale. */
size_t pst_decimal_write_scaled(pst_decimal value, int scale, char *text);
