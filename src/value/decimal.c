#include "value/decimal.h"

#include "value/digits.h"

#include <assert.h>
#include <float.h>
#include <math.h>

typedef unsigned __int128 wide;

enum {
    WORD_DIGITS = 19,
    WORKING_DIGITS = 37, /* two such numbers can be added in 127 bits */
    SPARE_DIGITS = WORKING_DIGITS - PST_DECIMAL_DIGITS,
    LARGEST_SCALE = 360,      /* anything smaller is also 0 as a double */
    LARGEST_PLAIN_SCALE = 44, /* 28 digits after the 16 zeros that a double prints plainly */
    LARGEST_EXACT_POWER = 22,
};

/* A value taken apart, with room for more digits than a value holds. */
typedef struct {
    wide magnitude;
    int scale;
    bool is_negative;
} parts;

/* exponent is from 0 to 38. */
static wide power_of_ten(int exponent)
{
    if (exponent <= WORD_DIGITS)
        return pst_powers_of_ten[exponent];
    return (wide)pst_powers_of_ten[WORD_DIGITS] * pst_powers_of_ten[exponent - WORD_DIGITS];
}

static int count_digits(wide magnitude)
{
    if (magnitude == 0)
        return 0;
    uint64_t high = (uint64_t)(magnitude >> 64);
    int bits = high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)magnitude);
    int at_least = bits * 1233 >> 12;
    return at_least + (magnitude >= power_of_ten(at_least));
}

static int smaller(int left, int right)
{
    return left < right ? left : right;
}

static parts take_apart(pst_decimal value)
{
    __int128 coefficient = pst_decimal_coefficient(value);
    return (parts){(wide)(coefficient < 0 ? -coefficient : coefficient), pst_decimal_scale(value), coefficient < 0};
}

static pst_decimal put_together(parts number)
{
    __int128 magnitude = (__int128)number.magnitude;
    return pst_decimal_make(number.is_negative ? -magnitude : magnitude, number.scale);
}

static parts drop_digits(parts number, int count, pst_rounding rounding)
{
    if (count <= 0)
        return number;
    number.scale -= count;
    if (count > WORKING_DIGITS + 1) {
        number.magnitude = 0;
        return number;
    }
    wide unit = power_of_ten(count);
    number.magnitude = (number.magnitude + (rounding == PST_HALF_AWAY_FROM_ZERO ? unit / 2 : 0)) / unit;
    return number;
}

/* Adds zeros toward a scale, as many as fit in that many digits. */
static parts add_zeros(parts number, int scale, int digits)
{
    if (scale <= number.scale)
        return number;
    if (number.magnitude == 0)
        return (parts){.scale = scale};
    int count = smaller(scale - number.scale, digits - count_digits(number.magnitude));
    if (count > 0) {
        number.magnitude *= power_of_ten(count);
        number.scale += count;
    }
    return number;
}

static parts drop_zeros(parts number, int least_scale)
{
    while (number.scale > least_scale && number.magnitude % 10 == 0) {
        number.magnitude /= 10;
        number.scale--;
    }
    return number;
}

/* Brings any number to 28 digits, with a negative scale only where it has more whole digits than that. */
static bool settle(parts number, pst_rounding rounding, pst_decimal *value)
{
    wide limit = power_of_ten(PST_DECIMAL_DIGITS);
    if (number.magnitude >= limit)
        number = drop_digits(number, count_digits(number.magnitude) - PST_DECIMAL_DIGITS, rounding);
    if (number.magnitude == limit)
        number = drop_digits(number, 1, rounding);
    number = add_zeros(drop_digits(number, number.scale - LARGEST_SCALE, rounding), 0, PST_DECIMAL_DIGITS);
    *value = put_together(number);
    return number.scale >= PST_DECIMAL_DIGITS - DBL_MAX_10_EXP;
}

int pst_decimal_compare(pst_decimal left, pst_decimal right)
{
    if (pst_decimal_scale(left) == pst_decimal_scale(right))
        return (left.packed > right.packed) - (left.packed < right.packed);
    /* A number that runs out of room for zeros is already far larger than the other. */
    parts one = add_zeros(take_apart(left), pst_decimal_scale(right), WORKING_DIGITS);
    parts other = add_zeros(take_apart(right), pst_decimal_scale(left), WORKING_DIGITS);
    if (one.is_negative != other.is_negative)
        return one.is_negative ? -1 : 1;
    int order = (one.magnitude > other.magnitude) - (one.magnitude < other.magnitude);
    return one.is_negative ? -order : order;
}

bool pst_decimal_fit(pst_decimal value, int precision, int scale, pst_decimal *fitted)
{
    if (precision == PST_ANY_DIGITS) {
        *fitted = value;
        return true;
    }
    parts number = take_apart(value);
    number = add_zeros(drop_digits(number, number.scale - scale, PST_HALF_AWAY_FROM_ZERO), scale, WORKING_DIGITS);
    if (number.magnitude >= power_of_ten(smaller(precision, PST_DECIMAL_DIGITS)))
        return false;
    *fitted = put_together(number);
    return true;
}

pst_decimal pst_decimal_round(pst_decimal value, int scale, pst_rounding rounding)
{
    parts number = take_apart(value);
    (void)settle(drop_digits(number, number.scale - scale, rounding), rounding, &value);
    return value;
}

pst_decimal pst_decimal_reduce(pst_decimal value)
{
    return put_together(drop_zeros(take_apart(value), 0));
}

bool pst_decimal_add(pst_decimal left, pst_decimal right, pst_decimal *sum)
{
    bool left_is_finer = pst_decimal_scale(left) > pst_decimal_scale(right);
    parts fine = take_apart(left_is_finer ? left : right);
    parts coarse = add_zeros(take_apart(left_is_finer ? right : left), fine.scale, WORKING_DIGITS);
    bool subtracts = fine.is_negative != coarse.is_negative;
    if (fine.scale > coarse.scale) {
        /* The lost digits lie far below the 28 that are kept; they matter only by borrowing from them. */
        parts kept = drop_digits(fine, fine.scale - coarse.scale, PST_TOWARD_ZERO);
        kept.magnitude += subtracts && add_zeros(kept, fine.scale, WORKING_DIGITS).magnitude != fine.magnitude;
        fine = kept;
    }
    parts total = coarse.magnitude >= fine.magnitude ? coarse : fine;
    wide other = coarse.magnitude >= fine.magnitude ? fine.magnitude : coarse.magnitude;
    total.magnitude = subtracts ? total.magnitude - other : total.magnitude + other;
    return settle(total, PST_HALF_AWAY_FROM_ZERO, sum);
}

/* Multiplies in halves of 14 digits, and keeps as many leading digits of the 56 as there is room for. */
static parts multiply_long(parts product, wide factor)
{
    wide half = power_of_ten(PST_DECIMAL_DIGITS / 2);
    wide middle = product.magnitude / half * (factor % half) + product.magnitude % half * (factor / half);
    wide low = product.magnitude % half * (factor % half) + middle % half * half;
    wide high = product.magnitude / half * (factor / half) + middle / half + low / (half * half);
    int kept = smaller(PST_DECIMAL_DIGITS, WORKING_DIGITS - count_digits(high));
    product.magnitude = high * power_of_ten(kept) + low % (half * half) / power_of_ten(PST_DECIMAL_DIGITS - kept);
    product.scale -= PST_DECIMAL_DIGITS - kept;
    return product;
}

bool pst_decimal_multiply(pst_decimal left, pst_decimal right, pst_decimal *product)
{
    parts number = take_apart(left);
    parts factor = take_apart(right);
    number.scale += factor.scale;
    number.is_negative ^= factor.is_negative;
    if ((number.magnitude | factor.magnitude) >> 63 == 0)
        number.magnitude *= factor.magnitude;
    else
        number = multiply_long(number, factor.magnitude);
    return settle(number, PST_HALF_AWAY_FROM_ZERO, product);
}

bool pst_decimal_divide(pst_decimal left, pst_decimal right, pst_rounding rounding, pst_decimal *quotient)
{
    parts number = take_apart(left);
    parts divisor = take_apart(right);
    int natural_scale = number.scale - divisor.scale;
    wide rest = number.magnitude % divisor.magnitude;
    number = (parts){number.magnitude / divisor.magnitude, natural_scale, number.is_negative != divisor.is_negative};
    while (rest && number.magnitude < power_of_ten(PST_DECIMAL_DIGITS)) {
        rest *= power_of_ten(SPARE_DIGITS);
        number.magnitude = number.magnitude * power_of_ten(SPARE_DIGITS) + rest / divisor.magnitude;
        number.scale += SPARE_DIGITS;
        rest %= divisor.magnitude;
    }
    return settle(rest ? number : drop_zeros(number, natural_scale), rounding, quotient);
}

pst_decimal pst_decimal_remainder(pst_decimal left, pst_decimal right)
{
    parts number = take_apart(left);
    parts divisor = add_zeros(take_apart(right), number.scale, WORKING_DIGITS);
    assert(divisor.magnitude);
    number.magnitude %= divisor.magnitude;
    for (; number.scale < divisor.scale; number.scale++)
        number.magnitude = number.magnitude * 10 % divisor.magnitude;
    (void)settle(number, PST_TOWARD_ZERO, &left);
    return left;
}

/* Later digits than are kept here cannot change a rounding of halves away from zero. */
static parts take_numeral(const pst_numeral *numeral)
{
    parts number = {.is_negative = numeral->is_negative, .scale = (int)numeral->fraction.length - numeral->exponent};
    const pst_string runs[] = {numeral->whole, numeral->fraction};
    wide full = power_of_ten(WORKING_DIGITS - 1);
    for (size_t run = 0; run < 2; run++) {
        for (size_t i = 0; i < runs[run].length; i++) {
            if (number.magnitude < full)
                number.magnitude = number.magnitude * 10 + (unsigned)(runs[run].bytes[i] - '0');
            else
                number.scale--;
        }
    }
    return number;
}

bool pst_decimal_from_numeral(const pst_numeral *numeral, pst_decimal *value)
{
    return settle(take_numeral(numeral), PST_HALF_AWAY_FROM_ZERO, value);
}

bool pst_decimal_fit_numeral(const pst_numeral *numeral, int precision, int scale, pst_decimal *value)
{
    parts number = take_numeral(numeral);
    if (precision != PST_ANY_DIGITS)
        number = drop_digits(number, number.scale - scale, PST_HALF_AWAY_FROM_ZERO);
    return settle(number, PST_HALF_AWAY_FROM_ZERO, value) && pst_decimal_fit(*value, precision, scale, value);
}

bool pst_decimal_from_double(double number, pst_decimal *value)
{
    if (!isfinite(number))
        return false;
    pst_double_digits digits = pst_double_to_digits(number);
    return settle(drop_zeros((parts){digits.coefficient, -digits.exponent, number < 0}, 0), PST_TOWARD_ZERO, value);
}

/* Returns the number of digits, and touches at most 40 bytes. */
static size_t write_magnitude(wide magnitude, char *text)
{
    if (magnitude >> 64 == 0)
        return (size_t)(pst_digits_write((uint64_t)magnitude, text) - text);
    uint64_t group = pst_powers_of_ten[8];
    uint64_t low = (uint64_t)(magnitude % pst_powers_of_ten[16]);
    char *end = pst_digits_write((uint64_t)(magnitude / pst_powers_of_ten[16]), text);
    end = pst_digits_write_last((uint32_t)(low / group), 8, end);
    return (size_t)(pst_digits_write_last((uint32_t)(low % group), 8, end) - text);
}

double pst_decimal_to_double(pst_decimal value)
{
    parts number = take_apart(value);
    if (number.magnitude >> DBL_MANT_DIG == 0 && number.scale >= 0 && number.scale <= LARGEST_EXACT_POWER)
        return (double)(int64_t)pst_decimal_coefficient(value) / pst_exact_powers_of_ten[number.scale];
    char digits[PST_DECIMAL_TEXT_CAPACITY];
    pst_numeral numeral = {
        .is_negative = number.is_negative,
        .whole = {digits, write_magnitude(number.magnitude, digits)},
        .exponent = -number.scale,
    };
    return pst_numeral_to_double(&numeral);
}

bool pst_decimal_to_integer(pst_decimal value, pst_rounding rounding, int64_t *integer)
{
    __int128 whole = pst_decimal_coefficient(pst_decimal_round(value, 0, rounding));
    *integer = (int64_t)whole;
    return whole >= INT64_MIN && whole <= INT64_MAX;
}

size_t pst_decimal_write_scaled(pst_decimal value, int scale, char *text)
{
    parts number = take_apart(value);
    number = drop_digits(number, number.scale - scale, PST_HALF_AWAY_FROM_ZERO);
    char digits[PST_DECIMAL_TEXT_CAPACITY];
    int count = (int)write_magnitude(number.magnitude, digits);
    int point = count - number.scale;
    char *end = text;
    if (number.is_negative && number.magnitude)
        *end++ = '-';
    for (int position = smaller(0, point - 1); position < point + scale; position++) {
        if (position == point)
            *end++ = '.';
        *end++ = (char)(position >= 0 && position < count ? digits[position] : '0');
    }
    return (size_t)(end - text);
}

size_t pst_decimal_write(pst_decimal value, char *text)
{
    int scale = pst_decimal_scale(value);
    if (scale < 0 || scale > LARGEST_PLAIN_SCALE)
        return pst_double_write(pst_decimal_to_double(value), text);
    return pst_decimal_write_scaled(value, scale, text);
}

bool pst_decimal_is_sound(pst_decimal value)
{
    const __int128 limit = (__int128)100000000000000 * 100000000000000;
    __int128 coefficient = pst_decimal_coefficient(value);
    int scale = pst_decimal_scale(value);
    return coefficient > -limit && coefficient < limit && scale <= LARGEST_SCALE &&
           scale >= PST_DECIMAL_DIGITS - DBL_MAX_10_EXP;
}
