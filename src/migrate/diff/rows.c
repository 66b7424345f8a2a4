/* When two values count as equal, and what is kept of those that do not. */
#include "base/utf8.h"
#include "migrate/diff/comparison.h"

static pst_string without_last_zeros(pst_string text)
{
    if (text.length == 0 || text.bytes[text.length - 1] != '0')
        return text;
    pst_numeral numeral = pst_numeral_scan(text, false);
    if (numeral.length != text.length || numeral.whole.length == 0 || numeral.fraction.length == 0)
        return text;
    while (text.bytes[text.length - 1] == '0')
        text.length--;
    text.length -= text.bytes[text.length - 1] == '.';
    return text;
}

pst_string pst_comparison_plain_value(const pst_comparison *comparison, pst_string value)
{
    if (!value.bytes)
        return comparison->has_two_tables ? value : pst_string_of("");
    return without_last_zeros(comparison->trims ? pst_string_trim(value, " ") : value);
}

bool pst_diff_read_number(pst_string text, pst_decimal *number)
{
    const int most_exponent = 200; /* well within a decimal's range, so that nothing becomes 0 */
    pst_numeral numeral = pst_numeral_scan(text, true);
    size_t whole_digits = numeral.whole.length;
    for (size_t i = 0; i < numeral.whole.length && numeral.whole.bytes[i] == '0'; i++)
        whole_digits--;
    return text.length > 0 && numeral.length == text.length && numeral.exponent < most_exponent &&
           numeral.exponent > -most_exponent && whole_digits + numeral.fraction.length <= PST_DECIMAL_DIGITS &&
           pst_decimal_from_numeral(&numeral, number);
}

static bool are_near(pst_string a, pst_string b, pst_decimal tolerance)
{
    pst_decimal left;
    pst_decimal right;
    pst_decimal gap;
    return pst_diff_read_number(a, &left) && pst_diff_read_number(b, &right) &&
           pst_decimal_add(left, pst_decimal_negate(right), &gap) && pst_decimal_compare(gap, tolerance) <= 0 &&
           pst_decimal_compare(pst_decimal_negate(gap), tolerance) <= 0;
}

/* A database spells its dates in its own way. A date that starts with two digits has its month first only in the
 * form that PowerCenter writes, with the time. */
static bool read_date(const pst_comparison *comparison, pst_string text, pst_date *date)
{
    return pst_date_read(comparison->iso_dates, text, date) ||
           (text.length >= strlen("MM/DD/YYYY HH:MI:SS") && text.bytes[2] == '/' &&
            pst_date_read(comparison->powercenter_dates, text, date));
}

static pst_sameness compare_values(const pst_comparison *comparison, pst_string a, pst_string b)
{
    if (a.bytes && b.bytes ? pst_string_equals(a, b) : a.bytes == b.bytes)
        return PST_SAME;
    pst_string plain_a = pst_comparison_plain_value(comparison, a);
    pst_string plain_b = pst_comparison_plain_value(comparison, b);
    if (!plain_a.bytes || !plain_b.bytes)
        return PST_DIFFERENT;
    if (pst_string_equals(plain_a, plain_b)) {
        if (!a.bytes || !b.bytes)
            return PST_SAME_BUT_NULL;
        return pst_string_equals(pst_string_trim(a, " "), pst_string_trim(b, " ")) ? PST_SAME_BUT_BLANKS
                                                                                   : PST_SAME_BUT_ZEROS;
    }
    pst_date left;
    pst_date right;
    if (!comparison->has_two_files && read_date(comparison, plain_a, &left) && read_date(comparison, plain_b, &right) &&
        left.seconds == right.seconds && left.nanoseconds == right.nanoseconds)
        return PST_SAME_BUT_DATE_FORMAT;
    bool is_near = comparison->request->tolerance && are_near(plain_a, plain_b, comparison->tolerance);
    return is_near ? PST_SAME_WITHIN_TOLERANCE : PST_DIFFERENT;
}

/* NUL and bytes that are not UTF-8 become \xNN, so that two values that differ also look different. */
static void add_legible(pst_string text, pst_buffer *shown)
{
    for (size_t i = 0, valid_end = 0; i < text.length; i++) {
        if (i >= valid_end)
            valid_end = i + pst_utf8_valid_prefix((pst_string){text.bytes + i, text.length - i});
        if (i < valid_end && text.bytes[i])
            pst_buffer_add_byte(shown, text.bytes[i]);
        else
            pst_buffer_add_format(shown, "\\x%02X", (unsigned char)text.bytes[i]);
    }
}

static const char *show_fields(const pst_string *fields, size_t count, pst_arena *arena)
{
    pst_buffer shown = {0};
    for (size_t i = 0; i < count; i++) {
        if (i)
            pst_buffer_add_byte(&shown, ',');
        add_legible(fields[i], &shown);
    }
    return pst_buffer_finish(&shown, arena);
}

/* NULL when there are enough. */
static pst_diff_example *new_example(pst_comparison *comparison, size_t side, const pst_diff_row *row)
{
    pst_diff_result *result = comparison->result;
    if (result->examples.count == comparison->request->most_examples)
        return NULL;
    pst_diff_example *example = PST_APPEND(comparison->arena, result->examples);
    example->lines[side] = row->form.line;
    PST_LIST(pst_string) parts = {0};
    PST_EACH (key, comparison->keys)
        *PST_APPEND(comparison->arena, parts) = pst_diff_field(row, result->columns.items[*key].fields[side]);
    if (parts.count)
        example->key = show_fields(parts.items, parts.count, comparison->arena);
    return example;
}

static void add_difference(pst_comparison *comparison, pst_diff_column *column, const pst_diff_row *const *rows)
{
    column->differences++;
    pst_diff_example *example = new_example(comparison, PST_DIFF_A, rows[PST_DIFF_A]);
    if (!example)
        return;
    example->column = column->name;
    for (size_t side = 0; side < PST_DIFF_SIDES; side++) {
        pst_string value = pst_diff_field(rows[side], column->fields[side]);
        example->lines[side] = rows[side]->form.line;
        example->lacks_field[side] = column->fields[side] >= rows[side]->fields.count;
        example->values[side] = value.bytes ? show_fields(&value, 1, comparison->arena) : NULL;
    }
}

static pst_sameness compare_fields(const pst_comparison *comparison, const pst_diff_column *column,
                                   const pst_diff_row *a, const pst_diff_row *b)
{
    size_t in_a = column->fields[PST_DIFF_A];
    size_t in_b = column->fields[PST_DIFF_B];
    pst_sameness likeness = PST_DIFFERENT;
    if ((in_a < a->fields.count) == (in_b < b->fields.count))
        likeness = compare_values(comparison, pst_diff_field(a, in_a), pst_diff_field(b, in_b));
    return column->is_ignored && likeness != PST_SAME ? PST_SAME_BUT_IGNORED : likeness;
}

void pst_comparison_add_pair(pst_comparison *comparison, const pst_diff_row *a, const pst_diff_row *b)
{
    while (a->fields.count > comparison->known_fields[PST_DIFF_A] ||
           b->fields.count > comparison->known_fields[PST_DIFF_B])
        pst_comparison_add_column(comparison);
    bool differs = false;
    PST_EACH (column, comparison->result->columns) {
        if (!pst_diff_column_is_shared(column))
            continue;
        pst_sameness likeness = compare_fields(comparison, column, a, b);
        if (likeness == PST_DIFFERENT)
            add_difference(comparison, column, (const pst_diff_row *[]){a, b});
        else
            comparison->overlooked[likeness]++;
        differs |= likeness == PST_DIFFERENT;
    }
    comparison->result->changed_rows += differs;
    comparison->result->equal_rows += !differs;
    if (!comparison->has_two_files)
        return;
    comparison->overlooked[PST_SAME_BUT_QUOTES] += !differs && a->form.quoting != b->form.quoting;
    comparison->overlooked[PST_SAME_BUT_LINE_END] += a->form.ends_in_return != b->form.ends_in_return;
    comparison->overlooked[PST_SAME_BUT_POSITION] += a->form.number != b->form.number;
}

void pst_comparison_add_unpaired(pst_comparison *comparison, size_t side, const pst_diff_row *row)
{
    comparison->result->unpaired_rows[side]++;
    pst_diff_example *example = new_example(comparison, side, row);
    if (example)
        example->values[side] = show_fields(row->fields.items, row->fields.count, comparison->arena);
}
