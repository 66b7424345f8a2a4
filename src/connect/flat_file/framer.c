#include "connect/flat_file/framer.h"

#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/fixed_width.h"

enum {
    HEADROOM = 4096,
    KEPT_EXCESS = 256,         /* of a line that is too long: enough to show its start in a message */
    QUOTED_EXCESS = 256 << 10, /* how far past the longest row a closing quote is awaited */
};

/* One more byte is for the row delimiter that a last line may lack. */
static void make_room(pst_file_frame *frame, size_t headroom, size_t length)
{
    frame->headroom = headroom;
    frame->chunk.bytes = pst_arena_take(frame->chunk.memory, headroom + length + 1 + PST_CHUNK_PADDING);
    frame->chunk.bytes += headroom;
}

static void set_text(pst_file_frame *frame, size_t headroom, pst_string text)
{
    make_room(frame, headroom, text.length);
    frame->chunk.length = text.length;
    if (text.length)
        memcpy(frame->chunk.bytes, text.bytes, text.length);
}

static pst_string text_of(const pst_file_frame *frame)
{
    return (pst_string){frame->chunk.bytes, frame->chunk.length};
}

static pst_status read_piece(pst_file_frame *frame, pst_error *error)
{
    PST_TRY(pst_piece_read(frame->piece, frame->chunk.bytes, error));
    frame->chunk.length = frame->piece->size;
    return PST_OK;
}

pst_status pst_frame_begin(pst_file_frame *frame, pst_piece *piece, pst_arena *memory, pst_error *error)
{
    *frame = (pst_file_frame){.piece = piece, .chunk = {.memory = memory}};
    make_room(frame, HEADROOM, piece->size);
    return piece->file->is_stream ? PST_OK : read_piece(frame, error);
}

static void decode(pst_framer *framer, pst_file_frame *frame)
{
    if (!framer->decoder)
        framer->decoder = pst_converter_open(framer->layout->code_page);
    /* Bytes that cannot be decoded leave a mark, for which the row is skipped if the field is used. */
    framer->decoded.length = 0;
    pst_converter_decode(framer->decoder, text_of(frame), frame->piece->is_last, &framer->decoded);
    set_text(frame, HEADROOM, (pst_string){framer->decoded.bytes, framer->decoded.length});
}

static void drop_start(pst_file_frame *frame, size_t length)
{
    frame->chunk.bytes += length;
    frame->chunk.length -= length;
}

/* The code page that a UTF-16 byte-order mark calls for, or NULL. */
static const char *marked_code_page(pst_string text)
{
    if (text.length >= 2 && memcmp(text.bytes, "\xFF\xFE", 2) == 0)
        return "UTF-16LE";
    return text.length >= 2 && memcmp(text.bytes, "\xFE\xFF", 2) == 0 ? "UTF-16BE" : NULL;
}

/* Each file of a list may have its own byte order. */
static pst_status follow_mark(pst_framer *framer, pst_file_frame *frame, const char *marked, pst_error *error)
{
    const char *path = frame->piece->file->path;
    if (!marked)
        return pst_fail(error, PST_FAILED,
                        "%s has no byte-order mark, which the code page UTF-16 needs; set "
                        "CODEPAGE=UTF-16LE or CODEPAGE=UTF-16BE",
                        path);
    pst_code_page page = *framer->layout->code_page;
    page.icu_name = marked;
    pst_converter_close(framer->decoder);
    framer->decoder = pst_converter_open(&page);
    drop_start(frame, 2);
    return PST_OK;
}

/* Read in any other code page, a UTF-16 file would lose every row and the session would still succeed. */
static pst_status take_wide_mark(pst_framer *framer, pst_file_frame *frame, pst_error *error)
{
    const pst_file_layout *layout = framer->layout;
    const char *marked = marked_code_page(text_of(frame));
    const pst_code_page *page = layout->code_page;
    if (page && page->is_marked && frame->chunk.length > 0 && (layout->is_delimited || !marked))
        return follow_mark(framer, frame, marked, error);
    if (!marked || (page && page->least_bytes > 2))
        return PST_OK;
    if (page && strcmp(page->icu_name, marked) == 0) {
        drop_start(frame, 2);
        return PST_OK;
    }
    /* In other fixed-width files those two bytes may be data. */
    if (!layout->is_delimited && (!page || page->least_bytes == 1))
        return PST_OK;
    return pst_fail(error, PST_FAILED, "%s starts with the byte-order mark of %s; set %s%s%s", frame->piece->file->path,
                    marked, layout->is_strict ? "code_page: " : "CODEPAGE=", marked,
                    page ? "" : " and use Unicode mode");
}

static void prepend_unfinished(pst_framer *framer, pst_file_frame *frame)
{
    size_t length = framer->unfinished.length;
    if (length == 0)
        return;
    if (length > frame->headroom)
        set_text(frame, length, text_of(frame));
    frame->chunk.bytes -= length;
    frame->chunk.length += length;
    memcpy(frame->chunk.bytes, framer->unfinished.bytes, length);
    framer->unfinished.length = 0;
}

static bool has_row_for_each_line(const pst_file_layout *layout)
{
    return layout->is_delimited ? !layout->dialect.quotes_span_lines : layout->is_line_sequential;
}

/* A line that is too long stays so without its middle. Its last byte is kept, since that may be a CR. */
static void keep_unfinished(pst_framer *framer, pst_file_frame *frame, size_t whole)
{
    pst_buffer *kept = &framer->unfinished;
    pst_buffer_add(kept, frame->chunk.bytes + whole, frame->chunk.length - whole);
    frame->chunk.length = whole;
    size_t most = framer->layout->longest_row + KEPT_EXCESS;
    if (has_row_for_each_line(framer->layout) && kept->length > most) {
        kept->bytes[most] = kept->bytes[kept->length - 1];
        kept->length = most + 1;
    }
}

static size_t cut_delimited(pst_file_frame *frame, const pst_file_layout *layout)
{
    size_t most_fields = layout->has_header || layout->is_strict ? SIZE_MAX : layout->stored_field_count;
    return pst_delimited_cut(pst_best_vectors(), &layout->dialect, most_fields, frame->line_ends, &frame->chunk);
}

/* Returns the bytes that whole records take. */
static size_t find_records(const pst_file_layout *layout, pst_file_frame *frame)
{
    pst_chunk *chunk = &frame->chunk;
    if (!layout->is_delimited)
        return pst_fixed_width_cut(layout, frame->piece->is_last, chunk);
    char row_delimiter = layout->dialect.row_delimiter;
    if (frame->piece->is_last && chunk->length && chunk->bytes[chunk->length - 1] != row_delimiter)
        chunk->bytes[chunk->length++] = row_delimiter;
    frame->line_ends = pst_count_byte(text_of(frame), row_delimiter);
    if (layout->dialect.quotes_span_lines)
        return cut_delimited(frame, layout);
    const char *last_end = memrchr(chunk->bytes, row_delimiter, chunk->length);
    return last_end ? (size_t)(last_end + 1 - chunk->bytes) : 0;
}

/* After a quote that is never closed nobody can tell where rows begin, so the session must not go on. */
static pst_status check_quotes_close(const pst_framer *framer, pst_file_frame *frame, pst_error *error)
{
    pst_chunk *chunk = &frame->chunk;
    const char *path = frame->piece->file->path;
    size_t most = framer->layout->longest_row + QUOTED_EXCESS;
    size_t good = 0;
    while (good < chunk->record_count && chunk->records[good].length <= most)
        good++;
    bool is_whole = good == chunk->record_count;
    unsigned long long line = frame->first_line + (is_whole ? chunk->line_count : chunk->records[good].line);
    chunk->record_count = good;
    if (!is_whole || framer->unfinished.length > most + 1)
        return pst_fail(error, PST_FAILED,
                        "%s, line %llu: the row does not end within %zu bytes; it lacks a closing quote or a line end, "
                        "or needs a larger Line Sequential buffer length",
                        path, line, most);
    if (frame->piece->is_last && framer->unfinished.length)
        return pst_fail(error, PST_FAILED, "%s, line %llu: a quote is still open at the end of the file", path, line);
    return PST_OK;
}

static pst_status prepare_text(pst_framer *framer, pst_file_frame *frame, pst_error *error)
{
    bool is_first = frame->piece->offset == 0;
    if (frame->piece->file->is_stream)
        PST_TRY(read_piece(frame, error));
    if (frame->piece->is_last)
        pst_file_close(&frame->piece->file->file);
    if (is_first) {
        framer->lines = framer->records = framer->searched = framer->unfinished.length = 0;
        pst_status status = take_wide_mark(framer, frame, error);
        if (status != PST_OK) {
            frame->chunk.length = 0;
            return status;
        }
    }
    bool has_utf8_mark = is_first && pst_without_byte_order_mark(text_of(frame)).length < frame->chunk.length;
    if (has_utf8_mark && !pst_layout_is_native(framer->layout) && !framer->first_utf8_file)
        framer->first_utf8_file = frame->piece->file->path;
    if (framer->layout->decodes_first)
        decode(framer, frame);
    if (is_first)
        drop_start(frame, frame->chunk.length - pst_without_byte_order_mark(text_of(frame)).length);
    return PST_OK;
}

static bool holds(const pst_file_frame *frame, char byte)
{
    return memchr(frame->chunk.bytes, byte, frame->chunk.length) != NULL;
}

/* To copy and search a long record once for each of its pieces would take time that grows with its square. */
static bool is_worth_searching(const pst_framer *framer, const pst_file_frame *frame)
{
    const pst_file_layout *layout = framer->layout;
    if (frame->piece->is_last)
        return true;
    if (!has_row_for_each_line(layout))
        return framer->unfinished.length + frame->chunk.length >= framer->searched + framer->searched / 4;
    if (layout->is_delimited)
        return holds(frame, layout->dialect.row_delimiter);
    /* A CR ends such a line too, but only once the byte after it is known. */
    char carriage_return = layout->carriage_return.bytes[0];
    const pst_buffer *kept = &framer->unfinished;
    return holds(frame, layout->line_feed.bytes[0]) || holds(frame, carriage_return) ||
           (kept->length > 0 && kept->bytes[kept->length - 1] == carriage_return);
}

pst_status pst_framer_advance(pst_framer *framer, pst_file_frame *frame, pst_error *error)
{
    const pst_file_layout *layout = framer->layout;
    PST_TRY(prepare_text(framer, frame, error));
    frame->first_line = framer->lines + 1;
    frame->records_before = framer->records;
    if (!is_worth_searching(framer, frame)) {
        keep_unfinished(framer, frame, 0);
        return PST_OK;
    }
    prepend_unfinished(framer, frame);
    keep_unfinished(framer, frame, find_records(layout, frame));
    framer->searched = framer->unfinished.length;
    bool is_cut = frame->chunk.records != NULL;
    framer->lines += is_cut ? frame->chunk.line_count : frame->line_ends;
    framer->records += is_cut ? frame->chunk.record_count : frame->line_ends;
    return is_cut && layout->dialect.quotes_span_lines ? check_quotes_close(framer, frame, error) : PST_OK;
}

void pst_frame_finish(pst_file_frame *frame, const pst_file_layout *layout)
{
    if (!frame->chunk.records && frame->chunk.length)
        cut_delimited(frame, layout);
}

size_t pst_frame_first_row(const pst_file_frame *frame, const pst_file_layout *layout)
{
    uint64_t first = layout->skipped_rows > frame->records_before ? layout->skipped_rows - frame->records_before : 0;
    if (first < frame->records_of_heading)
        first = frame->records_of_heading;
    return first < frame->chunk.record_count ? (size_t)first : frame->chunk.record_count;
}

void pst_framer_close(pst_framer *framer)
{
    pst_converter_close(framer->decoder);
    pst_buffer_free(&framer->decoded);
    pst_buffer_free(&framer->unfinished);
    *framer = (pst_framer){.layout = framer->layout};
}
