#include "connect/flat_file/values.h"

#include "base/utf8.h"
#include "connect/flat_file/chunk.h"
#include "connect/flat_file/plain_number.h"
#include "connect/flat_file/strict.h"
#include "value/number_text.h"
#include "value/numeral_value.h"

#include <math.h>

enum {
    SHOWN_BYTES = 100
};

/* The start of the text, with whatever would damage a log or a terminal spelt out. */
static void add_shown(pst_buffer *message, pst_string text)
{
    size_t offset = 0;
    while (offset < text.length && offset < SHOWN_BYTES) {
        size_t start = offset;
        uint32_t character = pst_utf8_decode(text, &offset);
        if (character >= ' ' && (character < 0x7F || character >= 0xA0) && character != PST_REPLACEMENT_CHARACTER) {
            pst_buffer_add(message, text.bytes + start, offset - start);
        } else {
            pst_buffer_add_format(message, "\\x%02X", (unsigned char)text.bytes[start]);
            offset = start + 1;
        }
    }
    if (offset < text.length)
        pst_buffer_add_text(message, "...");
}

void pst_conversion_fail(pst_conversion *conversion, size_t row, size_t column, const char *cause, pst_string text)
{
    if (!conversion->faults)
        conversion->faults = PST_NEW_ARRAY(conversion->memory, pst_row_error, conversion->row_count);
    pst_row_error *fault = &conversion->faults[row];
    if (fault->message)
        return;
    pst_buffer message = {0};
    if (column != SIZE_MAX) {
        fault->port = conversion->layout->fields[column].name;
        pst_buffer_add_format(&message, "FR_3065 Column %zu: ", column + 1);
    }
    pst_buffer_add_format(&message, "%s: [", cause);
    add_shown(&message, conversion->layout->is_confidential ? pst_string_of(PST_WITHHELD) : text);
    pst_buffer_add_text(&message, "]. The row will be skipped.");
    fault->row = (pst_row)row;
    fault->message = pst_buffer_finish(&message, conversion->memory);
}

void pst_conversion_finish(pst_conversion *conversion, pst_row_errors *errors)
{
    for (size_t row = 0; conversion->faults && row < conversion->row_count; row++) {
        if (conversion->faults[row].message)
            *PST_APPEND(conversion->memory, *errors) = conversion->faults[row];
    }
    pst_converter_close(conversion->decoder);
    pst_buffer_free(&conversion->decoded);
}

static bool is_utf8_text(const pst_file_layout *layout)
{
    return layout->decodes_first || layout->code_page->is_utf8;
}

bool pst_text_is_decoded(const pst_file_layout *layout, pst_string text)
{
    if (!layout->code_page)
        return true;
    /* Fixed widths can split a character that is valid in the whole. */
    if (layout->is_delimited && is_utf8_text(layout))
        return pst_utf8_is_valid(text);
    return layout->code_page->extends_ascii && pst_is_ascii(text);
}

/* A quick test that looks at whole words, and so at some of what follows the text. */
static bool is_amid_ascii(pst_string text)
{
    uint64_t seen = 0;
    for (size_t offset = 0; offset < text.length; offset += 32) {
        const char *bytes = text.bytes + offset;
        seen |= pst_load_word(bytes) | pst_load_word(bytes + 8) | pst_load_word(bytes + 16) | pst_load_word(bytes + 24);
    }
    return !(seen & PST_EVERY_BYTE(0x80));
}

static bool decode(pst_conversion *conversion, pst_string *text)
{
    const pst_file_layout *layout = conversion->layout;
    if (is_utf8_text(layout))
        return pst_utf8_is_valid(*text);
    if (layout->code_page->extends_ascii && pst_is_ascii(*text))
        return true;
    if (!conversion->decoder)
        conversion->decoder = pst_converter_open(layout->code_page);
    pst_buffer *decoded = &conversion->decoded;
    decoded->length = 0;
    if (pst_converter_decode(conversion->decoder, *text, true, decoded) > 0)
        return false;
    char *bytes = pst_arena_take(conversion->memory, decoded->length + PST_CHUNK_PADDING);
    *text = (pst_string){memcpy(bytes, decoded->bytes, decoded->length), decoded->length};
    return true;
}

void pst_conversion_decode(pst_conversion *conversion, size_t column, pst_string *texts, bool *nulls)
{
    const pst_file_layout *layout = conversion->layout;
    if (conversion->is_decoded)
        return;
    bool keeps_ascii = layout->decodes_first || layout->code_page->extends_ascii;
    bool may_be_split = !layout->is_delimited && layout->code_page->most_bytes > 1;
    for (size_t row = 0; row < conversion->row_count; row++) {
        if (nulls[row] || (keeps_ascii && is_amid_ascii(texts[row])) || decode(conversion, &texts[row]))
            continue;
        const char *cause = pst_arena_format(conversion->memory, "%s in the code page %s (%s)",
                                             may_be_split ? "Misaligned or invalid character" : "Invalid character",
                                             layout->code_page->name, pst_layout_setting_name(layout, "CODEPAGE"));
        pst_conversion_fail(conversion, row, column, cause, texts[row]);
        nulls[row] = true;
    }
}

static void check_nul_bytes(pst_conversion *conversion, size_t column, pst_vector values)
{
    for (size_t row = 0; row < conversion->row_count; row++) {
        pst_string *text = &values.strings[row];
        const char *nul = values.nulls[row] ? NULL : memchr(text->bytes, '\0', text->length);
        if (nul && conversion->layout->cuts_at_nul)
            text->length = (size_t)(nul - text->bytes);
        else if (nul)
            pst_conversion_fail(conversion, row, column, "NUL character in a string", *text);
    }
}

static void fill_strings(pst_conversion *conversion, size_t column, pst_vector values)
{
    const pst_file_layout *layout = conversion->layout;
    pst_type type = layout->fields[column].type;
    bool is_text = type.kind == PST_STRING;
    if (is_text && conversion->has_nul)
        check_nul_bytes(conversion, column, values);
    size_t precision = (size_t)type.precision;
    for (size_t row = 0, count = conversion->row_count; row < count; row++) {
        pst_string *text = &values.strings[row];
        if (text->length <= precision || values.nulls[row])
            continue;
        size_t kept = is_text && layout->code_page ? pst_utf8_cut(*text, precision).length : precision;
        if (layout->is_strict && kept < text->length)
            pst_conversion_fail(
                conversion, row, column,
                pst_arena_format(conversion->memory, "Longer than its type's %zu characters", precision), *text);
        text->length = kept;
    }
    for (size_t row = 0; is_text && layout->strips_blanks && row < conversion->row_count; row++) {
        pst_string *text = &values.strings[row];
        while (text->length && text->bytes[text->length - 1] == ' ')
            text->length--;
    }
}

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Takes the blanks off a number or a date, which is NULL if nothing else is there. */
static void trim(pst_string *text, bool *is_null)
{
    while (text->length && is_blank(text->bytes[text->length - 1]))
        text->length--;
    while (text->length && is_blank(text->bytes[0])) {
        text->bytes++;
        text->length--;
    }
    *is_null |= text->length == 0;
}

void pst_conversion_clean(const pst_conversion *conversion, pst_string *texts, bool *nulls)
{
    const pst_file_layout *layout = conversion->layout;
    for (size_t row = 0; row < conversion->row_count; row++) {
        if (layout->trims)
            trim(&texts[row], &nulls[row]);
        nulls[row] = nulls[row] || (layout->null_text.length && pst_string_equals(texts[row], layout->null_text));
    }
}

/* The same number with a plain point and no thousand separators. A separator out of place becomes a question mark. */
static pst_string without_separators(const pst_field_format *field, pst_string text, pst_arena *memory)
{
    if (!field->thousand_separator && field->decimal_separator == '.')
        return text;
    char *plain = pst_arena_take(memory, text.length);
    size_t length = 0;
    bool has_point = false;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        has_point |= byte == field->decimal_separator;
        if (byte == field->decimal_separator)
            plain[length++] = '.';
        else if (byte != field->thousand_separator || byte == '\0' || has_point)
            plain[length++] = (char)(byte == '.' ? '?' : byte);
    }
    return (pst_string){plain, length};
}

/* In a fixed-width file, a number without a point has one implied by its scale. */
static int implied_decimals(const pst_file_layout *layout, const pst_field_format *field)
{
    return layout->is_delimited ? 0 : field->scale;
}

static int64_t largest_of(pst_kind kind)
{
    if (kind == PST_SMALLINT)
        return INT16_MAX;
    return kind == PST_INTEGER ? INT32_MAX : INT64_MAX;
}

static bool is_within(int64_t value, int64_t largest)
{
    return value <= largest && value >= -largest - 1;
}

/* Every form of number; the loops below come here for all but the plain ones. */
PST_OUT_OF_LINE static void fill_number(pst_conversion *conversion, size_t column, pst_string text, pst_vector values,
                                        size_t row)
{
    const pst_field_format *field = &conversion->layout->fields[column];
    trim(&text, &values.nulls[row]);
    if (values.nulls[row])
        return;
    pst_string plain = without_separators(field, text, conversion->memory);
    pst_numeral numeral = pst_numeral_scan(plain, true);
    const char *digits_end = numeral.whole.bytes + numeral.whole.length;
    const char *cause = NULL;
    if (numeral.length == 0 || numeral.length != plain.length)
        cause = conversion->layout->is_strict ? pst_explain_bad_number(field, text) : "Invalid number";
    else if (conversion->layout->is_strict)
        cause = pst_find_lost_digits(field, text, &numeral);
    if (!cause) {
        if (digits_end == plain.bytes + plain.length)
            numeral.exponent = -implied_decimals(conversion->layout, field);
        if (!pst_numeral_store(&numeral, field->type, values, row))
            cause = pst_arena_format(conversion->memory, "Number too large for the %s port",
                                     pst_kind_name(field->type.kind));
    }
    if (cause) {
        pst_conversion_fail(conversion, row, column, cause, text);
        values.nulls[row] = true;
    }
}

PST_OUT_OF_LINE static void fill_integers(pst_conversion *conversion, size_t column, const pst_string *texts,
                                          pst_vector values)
{
    const pst_field_format *field = &conversion->layout->fields[column];
    int64_t largest = largest_of(field->type.kind);
    bool is_whole = implied_decimals(conversion->layout, field) == 0;
    for (size_t row = 0, count = conversion->row_count; row < count; row++) {
        int64_t value = 0;
        if (values.nulls[row])
            continue;
        if (is_whole && pst_plain_integer(texts[row], &value) && is_within(value, largest))
            values.integers[row] = value;
        else
            fill_number(conversion, column, texts[row], values, row);
    }
}

PST_OUT_OF_LINE static void fill_doubles(pst_conversion *conversion, size_t column, const pst_string *texts,
                                         pst_vector values)
{
    const pst_field_format *field = &conversion->layout->fields[column];
    char point = field->decimal_separator;
    size_t implied = (size_t)implied_decimals(conversion->layout, field);
    bool is_exact = implied < PST_COUNT_OF(pst_exact_powers_of_ten);
    for (size_t row = 0, count = conversion->row_count; row < count; row++) {
        pst_plain_decimal number;
        if (values.nulls[row])
            continue;
        if (is_exact && pst_plain_read_decimal(texts[row], point, &number)) {
            double magnitude = (double)(int64_t)number.coefficient /
                               pst_exact_powers_of_ten[number.has_point ? number.decimals : implied];
            values.doubles[row] = number.is_negative ? -magnitude : magnitude;
        } else {
            fill_number(conversion, column, texts[row], values, row);
        }
    }
}

static void fill_decimals(pst_conversion *conversion, size_t column, const pst_string *texts, pst_vector values)
{
    const pst_field_format *field = &conversion->layout->fields[column];
    int implied = implied_decimals(conversion->layout, field);
    size_t most_decimals = conversion->layout->is_strict && !field->is_floating ? (size_t)field->scale : SIZE_MAX;
    for (size_t row = 0; row < conversion->row_count; row++) {
        pst_plain_decimal number;
        if (values.nulls[row])
            continue;
        if (pst_plain_read_decimal(texts[row], field->decimal_separator, &number) && number.decimals <= most_decimals) {
            int64_t coefficient = number.is_negative ? -(int64_t)number.coefficient : (int64_t)number.coefficient;
            pst_decimal value = pst_decimal_make(coefficient, number.has_point ? (int)number.decimals : implied);
            if (pst_decimal_fit(value, field->type.precision, field->type.scale, &values.decimals[row]))
                continue;
        }
        fill_number(conversion, column, texts[row], values, row);
    }
}

PST_OUT_OF_LINE static void fill_dates(pst_conversion *conversion, size_t column, const pst_string *texts,
                                       pst_vector values)
{
    const pst_field_format *field = &conversion->layout->fields[column];
    for (size_t row = 0, count = conversion->row_count; row < count; row++) {
        pst_string text = texts[row];
        if (values.nulls[row] || pst_date_read(field->date_format, text, &values.dates[row]))
            continue;
        trim(&text, &values.nulls[row]);
        if (values.nulls[row] || pst_date_read(field->date_format, text, &values.dates[row]))
            continue;
        const char *cause =
            pst_arena_format(conversion->memory, "Invalid date for the format %s%s", field->date_format_text,
                             conversion->layout->is_strict ? " (date_format, or the column's format)" : "");
        pst_conversion_fail(conversion, row, column, cause, text);
        values.nulls[row] = true;
    }
    for (size_t row = 0; conversion->layout->drops_subseconds && row < conversion->row_count; row++)
        values.dates[row].nanoseconds = 0;
}

void pst_conversion_fill(pst_conversion *conversion, size_t column, pst_string *texts, pst_vector values)
{
    pst_kind kind = conversion->layout->fields[column].type.kind;
    /* A number that is not ASCII is invalid in any case. */
    bool may_skip_decoding =
        pst_kind_is_number(kind) && (conversion->layout->is_delimited || pst_layout_extends_ascii(conversion->layout));
    if (kind != PST_BINARY && !may_skip_decoding)
        pst_conversion_decode(conversion, column, texts, values.nulls);
    if (pst_kind_has_bytes(kind)) {
        fill_strings(conversion, column, values);
        return;
    }
    for (size_t row = 0; !conversion->layout->is_delimited && row < conversion->row_count; row++)
        trim(&texts[row], &values.nulls[row]);
    if (kind == PST_DATE)
        fill_dates(conversion, column, texts, values);
    else if (kind == PST_DOUBLE)
        fill_doubles(conversion, column, texts, values);
    else if (kind == PST_DECIMAL)
        fill_decimals(conversion, column, texts, values);
    else
        fill_integers(conversion, column, texts, values);
}
