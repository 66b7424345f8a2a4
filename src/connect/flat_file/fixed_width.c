#include "connect/flat_file/fixed_width.h"

#include "connect/flat_file/scan.h"

static void add_record(pst_chunk *chunk, size_t start, size_t length)
{
    chunk->records[chunk->record_count++] =
        (pst_file_record){.start = (uint32_t)start, .length = (uint32_t)length, .line = (uint32_t)chunk->line_count++};
}

/* The chunk's length when there is none. */
static size_t find_byte(const pst_chunk *chunk, size_t start, char byte)
{
    const char *found = memchr(chunk->bytes + start, byte, chunk->length - start);
    return found ? (size_t)(found - chunk->bytes) : chunk->length;
}

static size_t cut_lines(const pst_file_layout *layout, bool is_last, pst_chunk *chunk)
{
    char line_feed = layout->line_feed.bytes[0];
    char carriage_return = layout->carriage_return.bytes[0];
    pst_string text = {chunk->bytes, chunk->length};
    size_t most_records = pst_count_byte(text, line_feed) + pst_count_byte(text, carriage_return) + 1;
    chunk->records = PST_TAKE_ARRAY(chunk->memory, pst_file_record, most_records);
    size_t start = 0;
    size_t next_feed = find_byte(chunk, 0, line_feed);
    size_t next_return = find_byte(chunk, 0, carriage_return);
    while (start < chunk->length) {
        if (next_feed < start)
            next_feed = find_byte(chunk, start, line_feed);
        if (next_return < start)
            next_return = find_byte(chunk, start, carriage_return);
        size_t end = next_feed < next_return ? next_feed : next_return;
        size_t last_byte = next_feed == end + 1 ? next_feed : end; /* a final CR waits to see whether LF follows */
        if (last_byte == chunk->length && !is_last)
            return start;
        add_record(chunk, start, end - start);
        start = last_byte + 1;
    }
    return chunk->length;
}

static bool holds_at(const char *bytes, size_t length, size_t offset, pst_string character)
{
    return offset + character.length <= length && bytes[offset] == character.bytes[0] &&
           (character.length == 1 || memcmp(bytes + offset, character.bytes, character.length) == 0);
}

static pst_string without_suffix(pst_string text, pst_string suffix)
{
    if (text.length >= suffix.length && holds_at(text.bytes, text.length, text.length - suffix.length, suffix))
        text.length -= suffix.length;
    return text;
}

/* Where the pad has room for an LF, a CR LF serves as well. */
static size_t pad_at(const pst_file_layout *layout, const pst_chunk *chunk, size_t offset)
{
    size_t pad = layout->pad_bytes;
    bool is_two_characters = pad == layout->line_feed.length &&
                             holds_at(chunk->bytes, chunk->length, offset, layout->carriage_return) &&
                             holds_at(chunk->bytes, chunk->length, offset + pad, layout->line_feed);
    return is_two_characters ? 2 * pad : pad;
}

static size_t cut_by_width(const pst_file_layout *layout, bool is_last, pst_chunk *chunk)
{
    size_t width = layout->record_width;
    chunk->records = PST_TAKE_ARRAY(chunk->memory, pst_file_record, chunk->length / (width + layout->pad_bytes) + 1);
    size_t needed = width + (is_last ? 0 : 2 * layout->pad_bytes);
    size_t start = 0;
    while (start + needed <= chunk->length) {
        add_record(chunk, start, width);
        start += width + pad_at(layout, chunk, start + width);
    }
    if (is_last && start < chunk->length) {
        pst_string rest = {chunk->bytes + start, chunk->length - start};
        rest = without_suffix(without_suffix(rest, layout->line_feed), layout->carriage_return);
        if (rest.length)
            add_record(chunk, start, rest.length);
    }
    return is_last ? chunk->length : start;
}

size_t pst_fixed_width_cut(const pst_file_layout *layout, bool is_last, pst_chunk *chunk)
{
    return layout->is_line_sequential ? cut_lines(layout, is_last, chunk) : cut_by_width(layout, is_last, chunk);
}

static bool is_null(const pst_file_layout *layout, const pst_field_format *field, pst_string text)
{
    pst_string null = layout->null_character;
    if (!layout->repeats_null)
        return holds_at(text.bytes, text.length, 0, null);
    for (size_t offset = 0; offset < field->width; offset += null.length) {
        if (!holds_at(text.bytes, text.length, offset, null))
            return false;
    }
    return true;
}

void pst_fixed_width_gather(const pst_file_layout *layout, const pst_chunk *chunk, const pst_file_record *records,
                            size_t count, const pst_field_format *field, pst_string *texts, bool *nulls)
{
    for (size_t row = 0; row < count; row++) {
        const pst_file_record *record = &records[row];
        pst_string text = {chunk->bytes, 0};
        if (record->length > field->offset) {
            size_t rest = record->length - field->offset;
            text =
                (pst_string){chunk->bytes + record->start + field->offset, rest < field->width ? rest : field->width};
        }
        texts[row] = text;
        nulls[row] = text.length == 0 || is_null(layout, field, text);
    }
}
