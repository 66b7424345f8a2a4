#include "connect/flat_file/value_text.h"

#include "value/digits.h"
#include "value/number_text.h"

size_t pst_value_text_capacity(const pst_field_format *field)
{
    if (field->type.kind == PST_DATE)
        return pst_date_format_capacity(field->date_format);
    return PST_SCALED_TEXT_CAPACITY * 4 / 3 + (size_t)field->scale;
}

bool pst_has_plain_separators(const pst_field_format *field)
{
    return !field->thousand_separator && field->decimal_separator == '.';
}

static size_t apply_separators(const pst_field_format *field, char *text, size_t length)
{
    size_t start = text[0] == '-';
    size_t end = start;
    while (end < length && pst_is_digit(text[end]))
        end++;
    if (end < length && text[end] == '.')
        text[end] = field->decimal_separator;
    while (field->thousand_separator && end > start + 3) {
        end -= 3;
        memmove(text + end + 1, text + end, length++ - end);
        text[end] = field->thousand_separator;
    }
    return length;
}

static size_t write_number(const pst_field_format *field, pst_vector values, size_t row, char *text)
{
    if (field->type.kind == PST_DECIMAL && field->is_floating)
        return pst_decimal_write(values.decimals[row], text);
    if (field->type.kind == PST_DECIMAL)
        return pst_decimal_write_scaled(values.decimals[row], field->scale, text);
    if (field->type.kind != PST_DOUBLE)
        return pst_integer_write(values.integers[row], text);
    if (field->is_floating)
        return pst_double_write(values.doubles[row], text);
    return pst_double_write_scaled(values.doubles[row], field->scale, text);
}

size_t pst_value_text_write(const pst_field_format *field, pst_vector values, size_t row, char *text)
{
    if (field->type.kind == PST_DATE)
        return pst_date_write(field->date_format, values.dates[row], text);
    size_t length = write_number(field, values, row, text);
    return pst_has_plain_separators(field) ? length : apply_separators(field, text, length);
}
