#include "connect/flat_file/strict.h"

#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/header.h"
#include "value/digits.h"

enum {
    DOS_END_OF_FILE = 0x1A,
};

static bool is_blank(pst_string text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] != ' ' && text.bytes[i] != '\t' && text.bytes[i] != '\r' && text.bytes[i] != DOS_END_OF_FILE)
            return false;
    }
    return true;
}

static bool is_blank_from(const pst_file_layout *layout, const pst_chunk *chunk, const pst_file_record *record,
                          size_t first)
{
    for (size_t i = first; i < record->field_count; i++) {
        pst_string field;
        bool is_empty;
        pst_delimited_gather(&layout->dialect, chunk, record, 1, i, &field, &is_empty);
        if (!is_blank(field))
            return false;
    }
    return true;
}

static size_t expected_fields(const pst_file_layout *layout, const pst_file_frame *frame)
{
    return frame->header ? frame->header->field_count : layout->stored_field_count;
}

void pst_drop_empty_rows(pst_misfits *misfits, const pst_file_layout *layout, pst_file_frame *frame, size_t first)
{
    pst_chunk *chunk = &frame->chunk;
    size_t kept = first;
    for (size_t i = first; i < chunk->record_count; i++) {
        const pst_file_record *record = &chunk->records[i];
        if (layout->is_delimited ? !is_blank_from(layout, chunk, record, 0) : record->length > 0)
            chunk->records[kept++] = *record;
        else if (layout->is_delimited && record->field_count >= expected_fields(layout, frame))
            pst_misfits_add(misfits, PST_MISFIT_LEFT_OUT, frame, record);
    }
    if (kept < chunk->record_count)
        chunk->even_field_count = 0;
    chunk->record_count = kept;
}

static const char *count_fault(const pst_conversion *conversion, const pst_file_frame *frame,
                               const pst_file_record *record)
{
    const pst_file_layout *layout = conversion->layout;
    size_t expected = expected_fields(layout, frame);
    const char *advice = "";
    const char *delimiter =
        pst_likely_delimiter(&layout->dialect, pst_record_text(&frame->chunk, record), record->field_count);
    if (record->field_count > expected)
        advice = "; a value that holds the delimiter needs quotes";
    else if (delimiter && !frame->header)
        advice = pst_arena_format(conversion->memory, "; the file seems to need delimiter: \"%s\"",
                                  delimiter[1] ? "tab" : delimiter);
    return pst_arena_format(conversion->memory, "The row has %u field%s, where the %s has %zu%s", record->field_count,
                            record->field_count == 1 ? "" : "s", frame->header ? "header" : "definition", expected,
                            advice);
}

static const char *shape_fault(const pst_conversion *conversion, const pst_file_frame *frame,
                               const pst_file_record *record)
{
    const pst_file_layout *layout = conversion->layout;
    pst_string text = pst_record_text(&frame->chunk, record);
    if (!layout->is_delimited) {
        bool is_long = text.length > layout->record_width &&
                       !is_blank((pst_string){text.bytes + layout->record_width, text.length - layout->record_width});
        bool is_askew =
            !layout->is_line_sequential &&
            (text.length < layout->record_width ||
             (layout->line_feed.length == 1 && memchr(text.bytes, layout->line_feed.bytes[0], text.length)));
        return is_long || is_askew
                   ? "The row is not as wide as its columns; see line_sequential and bytes_between_records"
                   : NULL;
    }
    size_t expected = expected_fields(layout, frame);
    if (record->has_open_quote)
        return "A quote is not closed";
    if (record->has_text_after_quote)
        return "Text follows a closing quote; a quote within quotes is doubled, unless you set escape or quote: none";
    if (record->field_count < expected || !is_blank_from(layout, &frame->chunk, record, expected))
        return count_fault(conversion, frame, record);
    bool repeats_header = frame->header && pst_string_equals(pst_without_byte_order_mark(text), frame->header->text);
    return repeats_header ? "The header comes again, as in files that were joined" : NULL;
}

void pst_refuse_misshapen_rows(pst_conversion *conversion, const pst_file_frame *frame, const pst_file_record *records)
{
    for (size_t row = 0; row < conversion->row_count; row++) {
        const char *cause = shape_fault(conversion, frame, &records[row]);
        if (cause)
            pst_conversion_fail(conversion, row, SIZE_MAX, cause, pst_record_text(&frame->chunk, &records[row]));
    }
}

const char *pst_explain_bad_number(const pst_field_format *field, pst_string text)
{
    size_t digits = 0;
    size_t others = 0;
    for (size_t i = 0; i < text.length; i++) {
        digits += pst_is_digit(text.bytes[i]);
        others += !pst_is_digit(text.bytes[i]) && !strchr("+-.,", text.bytes[i]);
    }
    if (digits == 0)
        return "Invalid number (if this stands for NULL, set null_text)";
    if (others == 0 && memchr(text.bytes, field->decimal_separator == '.' ? ',' : '.', text.length))
        return "Invalid number (see decimal_separator and thousands_separator)";
    return "Invalid number";
}

/* Otherwise 1,5 would be read as 15. */
static bool has_groups_of_three(const pst_field_format *field, pst_string text)
{
    const size_t group = 3;
    for (size_t i = 0; field->thousand_separator && i < text.length; i++) {
        size_t digits = 0;
        if (text.bytes[i] != field->thousand_separator)
            continue;
        while (i + 1 + digits < text.length && pst_is_digit(text.bytes[i + 1 + digits]))
            digits++;
        if (digits != group || i == 0 || !pst_is_digit(text.bytes[i - 1]))
            return false;
    }
    return true;
}

const char *pst_find_lost_digits(const pst_field_format *field, pst_string text, const pst_numeral *numeral)
{
    if (!has_groups_of_three(field, text))
        return "Invalid number (its thousands_separator does not part groups of three digits)";
    pst_decimal exact;
    if (field->type.kind == PST_DOUBLE || field->is_floating || !pst_decimal_from_numeral(numeral, &exact) ||
        pst_decimal_scale(pst_decimal_reduce(exact)) <= field->scale)
        return NULL;
    return "More decimals than the column's type has";
}
