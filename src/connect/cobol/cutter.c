#include "connect/cobol/cutter.h"
#include "base/utf8.h"

#include <inttypes.h>

enum {
    EBCDIC_NEW_LINE = 0x15,
    END_OF_FILE_MARK = 0x1A,
};

/* The search for one record. */
typedef struct {
    pst_cutter *cutter;
    const pst_record_layout *layout;
    pst_string rest;
    bool is_last;

    pst_string record; /* has no bytes when those taken are no record */
    size_t taken;      /* 0 when more bytes are needed */
} cut;

static bool is_plain_text(const pst_record_layout *layout)
{
    return !layout->has_binary && !layout->is_ebcdic;
}

static bool starts_as_utf16(pst_string text)
{
    return text.length >= 2 && (memcmp(text.bytes, "\xFF\xFE", 2) == 0 || memcmp(text.bytes, "\xFE\xFF", 2) == 0);
}

static bool is_line_feed(const pst_record_layout *layout, char byte)
{
    return byte == layout->line_feed || (layout->is_ebcdic && (byte == EBCDIC_NEW_LINE || byte == '\n'));
}

/* Its length, or 0 when there is none at the offset. */
static size_t line_break_at(const cut *next, size_t offset)
{
    size_t length = offset < next->rest.length && next->rest.bytes[offset] == '\r';
    bool is_there =
        offset + length < next->rest.length && is_line_feed(next->layout, next->rest.bytes[offset + length]);
    return is_there ? length + 1 : 0;
}

/* Editors and transfers add a line break or an end-of-file mark after the last record. */
static bool is_only_trailer(const cut *next)
{
    if (next->layout->framing == PST_RECORDS_FIXED && next->rest.length >= next->layout->width)
        return false;
    size_t length = next->layout->framing == PST_RECORDS_IN_LINES ? 0 : line_break_at(next, 0);
    length += length < next->rest.length && next->rest.bytes[length] == END_OF_FILE_MARK;
    return next->is_last && length == next->rest.length;
}

static pst_status check_alignment(const cut *next, pst_error *error)
{
    const pst_record_layout *layout = next->layout;
    pst_cutter *cutter = next->cutter;
    size_t width = layout->width;
    size_t line_break = line_break_at(next, width);
    if (cutter->record_count == 0)
        cutter->records_end_lines = line_break > 0 && (layout->pad_bytes > 0 || is_plain_text(layout));
    const char *inside = is_plain_text(layout) && layout->pad_bytes ? memchr(next->rest.bytes, '\n', width) : NULL;
    if (inside)
        return pst_fail(error, PST_FAILED,
                        "it is misaligned: a line ends after %zu of its %zu bytes. For lines of different lengths, set "
                        "LINESEQUENTIAL=YES",
                        (size_t)(inside - next->rest.bytes), width);
    if (!cutter->records_end_lines || width + line_break == next->rest.length)
        return PST_OK;
    if (line_break == 0)
        return pst_fail(error, PST_FAILED, "it is misaligned: no line break follows its %zu bytes", width);
    if (layout->pad_bytes == 0)
        return pst_fail(error, PST_FAILED, "a line break follows it, but records are set to have nothing between them");
    return PST_OK;
}

static pst_status cut_fixed(cut *next, pst_error *error)
{
    size_t width = next->layout->width;
    size_t pad = next->layout->pad_bytes;
    /* The bytes after the pad tell CR LF from LF, and a last line break from one between records. */
    if (next->rest.length < width + pad + 3 && !next->is_last)
        return PST_OK;
    /* An empty line between records of plain text holds nothing. */
    next->taken = is_plain_text(next->layout) ? line_break_at(next, 0) : 0;
    if (next->taken > 0)
        return PST_OK;
    if (next->rest.length < width)
        return pst_fail(error, PST_FAILED, "it is short: the file ends after %zu of its %zu bytes", next->rest.length,
                        width);
    PST_TRY(check_alignment(next, error));
    if (next->cutter->records_end_lines && pad <= 2)
        pad = line_break_at(next, width);
    next->record = (pst_string){next->rest.bytes, width};
    next->taken = width + pad < next->rest.length ? width + pad : next->rest.length;
    return PST_OK;
}

static size_t find_line_feed(const cut *next)
{
    if (!next->layout->is_ebcdic) {
        const char *found = memchr(next->rest.bytes, '\n', next->rest.length);
        return found ? (size_t)(found - next->rest.bytes) : next->rest.length;
    }
    size_t end = 0;
    while (end < next->rest.length && !is_line_feed(next->layout, next->rest.bytes[end]))
        end++;
    return end;
}

static pst_status cut_line(cut *next, pst_error *error)
{
    size_t end = find_line_feed(next);
    bool has_end = end < next->rest.length;
    /* Otherwise a file without line breaks would pass for one record. */
    if (end > 2 * next->layout->width + 1024)
        return pst_fail(error, PST_FAILED, "its fields take %zu bytes, but no line break comes near their end",
                        next->layout->width);
    if (!has_end && !next->is_last)
        return PST_OK;
    next->record = (pst_string){next->rest.bytes, end - (end > 0 && next->rest.bytes[end - 1] == '\r')};
    next->taken = end + has_end;
    return PST_OK;
}

static pst_status cut_described(cut *next, pst_error *error)
{
    const uint8_t *word = (const uint8_t *)next->rest.bytes;
    size_t length = PST_DESCRIPTOR_BYTES;
    if (next->rest.length >= PST_DESCRIPTOR_BYTES) {
        length = (size_t)word[0] << 8 | word[1];
        if (length < PST_DESCRIPTOR_BYTES || word[2] || word[3])
            return pst_fail(error, PST_FAILED, "it is misaligned: %02X%02X%02X%02X is no record descriptor word",
                            word[0], word[1], word[2], word[3]);
    }
    if (next->rest.length < length && next->is_last)
        return pst_fail(error, PST_FAILED, "it is short: the file ends after %zu of its %zu bytes", next->rest.length,
                        length);
    if (next->rest.length < length)
        return PST_OK;
    next->record = (pst_string){next->rest.bytes + PST_DESCRIPTOR_BYTES, length - PST_DESCRIPTOR_BYTES};
    next->taken = length;
    return PST_OK;
}

static pst_status cut_record(cut *next, pst_error *error)
{
    if (next->layout->framing == PST_RECORDS_FIXED)
        return cut_fixed(next, error);
    return next->layout->framing == PST_RECORDS_IN_LINES ? cut_line(next, error) : cut_described(next, error);
}

static void count_odd_record(pst_odd_records *odd, const char *path, uint64_t offset)
{
    if (odd->count++ > 0)
        return;
    odd->first_file = path;
    odd->first_offset = offset;
}

static void add_record(const cut *next, const char *path, pst_arena *memory, pst_cut_records *records)
{
    pst_cutter *cutter = next->cutter;
    pst_cut_record record = {next->record, cutter->offset, ++cutter->record_count};
    if (record.number <= next->layout->skipped_records)
        return;
    while (record.bytes.length > next->layout->width &&
           record.bytes.bytes[record.bytes.length - 1] == next->layout->space)
        record.bytes.length--;
    if (record.bytes.length < cutter->least_width)
        count_odd_record(&cutter->short_records, path, record.offset);
    if (record.bytes.length > next->layout->width) {
        count_odd_record(&cutter->long_records, path, record.offset);
        record.bytes.length = next->layout->width;
    }
    if (next->layout->framing == PST_RECORDS_DESCRIBED)
        record.offset += PST_DESCRIPTOR_BYTES;
    *PST_APPEND(memory, *records) = record;
}

static pst_string join_unfinished(pst_cutter *cutter, const pst_piece *piece, const char *bytes, pst_arena *memory)
{
    pst_string text = {bytes, piece->size};
    if (piece->offset == 0) {
        text = is_plain_text(cutter->layout) ? pst_without_byte_order_mark(text) : text;
        cutter->offset = piece->size - text.length;
        cutter->record_count = 0;
        cutter->unfinished.length = 0;
    }
    size_t carried = cutter->unfinished.length;
    if (carried == 0)
        return text;
    char *joined = pst_arena_take(memory, carried + text.length);
    memcpy(mempcpy(joined, cutter->unfinished.bytes, carried), text.bytes, text.length);
    return (pst_string){joined, carried + text.length};
}

pst_status pst_cutter_advance(pst_cutter *cutter, const pst_piece *piece, const char *bytes, pst_arena *memory,
                              pst_cut_records *records, pst_error *error)
{
    cut next = {.cutter = cutter, .layout = cutter->layout, .is_last = piece->is_last};
    next.rest = join_unfinished(cutter, piece, bytes, memory);
    if (piece->offset == 0 && is_plain_text(next.layout) && starts_as_utf16(next.rest))
        return pst_fail(error, PST_FAILED, "%s starts with the byte-order mark of UTF-16; save it in the code page %s",
                        piece->file->path, next.layout->code_page->name);
    while (next.rest.length > 0 && !is_only_trailer(&next)) {
        next.taken = 0;
        next.record.bytes = NULL;
        PST_TRY(pst_in_context(cut_record(&next, error), error, "%s, record %" PRIu64 " at offset %" PRIu64,
                               piece->file->path, cutter->record_count + 1, cutter->offset));
        if (next.taken == 0)
            break;
        if (next.record.bytes)
            add_record(&next, piece->file->path, memory, records);
        next.rest = (pst_string){next.rest.bytes + next.taken, next.rest.length - next.taken};
        cutter->offset += next.taken;
    }
    cutter->unfinished.length = 0;
    pst_buffer_add(&cutter->unfinished, next.rest.bytes, next.rest.length);
    return PST_OK;
}

void pst_cutter_close(pst_cutter *cutter)
{
    pst_buffer_free(&cutter->unfinished);
}
