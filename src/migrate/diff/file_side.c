/* A delimited or fixed-width file, cut into rows by the framer that sessions use. */
#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/framer.h"
#include "migrate/diff/side.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    PIECE_BYTES = 128 << 10,
    SAMPLE_BYTES = 16 << 10,
    LONGEST_ROW = 16 << 20,
    QUOTING_MULTIPLIER = 1000003,
};

typedef struct {
    pst_file_layout layout;
    PST_LIST(size_t) widths;
    pst_input input;
    pst_framer framer;
    pst_file_frame frame;
    pst_arena memory;
    size_t next_record;
} file_side;

static void close_file(void *self)
{
    file_side *file = self;
    pst_framer_close(&file->framer);
    pst_input_close(&file->input);
    pst_arena_free(&file->memory);
}

static size_t count_quotes(pst_string text, char quote)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.bytes[i] == quote;
    return count;
}

/* False when the fields do not account for the whole line: a session drops what follows a closing quote. */
static bool take_delimited(pst_diff_side *side, const pst_file_record *record, pst_string line)
{
    const file_side *file = side->self;
    const pst_file_dialect *dialect = &file->layout.dialect;
    size_t offset = 0;
    for (size_t i = 0; i < record->field_count; i++) {
        pst_string *field = PST_APPEND(side->arena, side->row.fields);
        bool is_empty;
        pst_delimited_gather(dialect, &file->frame.chunk, record, 1, i, field, &is_empty);
        offset += i ? dialect->delimiters.items[0].length : 0;
        if (dialect->quote && offset < line.length && line.bytes[offset] == dialect->quote) {
            offset += 2 + count_quotes(*field, dialect->quote);
            side->row.form.quoting = side->row.form.quoting * QUOTING_MULTIPLIER + i + 1;
        }
        offset += field->length;
    }
    return offset == line.length;
}

/* What lies past the last field is one more. */
static void take_fixed(pst_diff_side *side, pst_string line)
{
    const file_side *file = side->self;
    PST_EACH (width, file->widths) {
        pst_string field = {line.bytes, *width < line.length ? *width : line.length};
        if (file->layout.code_page)
            field = pst_utf8_cut(line, *width);
        *PST_APPEND(side->arena, side->row.fields) = field;
        line = (pst_string){line.bytes + field.length, line.length - field.length};
    }
    if (line.length)
        *PST_APPEND(side->arena, side->row.fields) = line;
}

static pst_status take_record(pst_diff_side *side, const pst_file_record *record, pst_error *error)
{
    const file_side *file = side->self;
    pst_string line = pst_record_text(&file->frame.chunk, record);
    side->row.form = (pst_row_form){.line = file->frame.first_line + record->line,
                                    .ends_in_return = record->start + line.length < file->frame.chunk.length &&
                                                      line.bytes[line.length] == '\r'};
    if (line.length > LONGEST_ROW)
        return pst_fail(error, PST_FAILED, "the row is longer than %d bytes", LONGEST_ROW);
    if (file->layout.code_page && memchr(line.bytes, PST_UNDECODABLE, line.length))
        return pst_fail(error, PST_FAILED, "the text is not valid %s; give another --code-page", side->code_page);
    if (!side->header_line.bytes)
        side->header_line = (pst_string){pst_arena_text_of_length(side->arena, line.bytes, line.length), line.length};
    if (!file->layout.is_delimited)
        take_fixed(side, line);
    else if (!take_delimited(side, record, line))
        return pst_fail(error, PST_FAILED, "text follows a closing quote; give --quote none, or another --delimiter");
    return PST_OK;
}

static pst_status read_row(pst_diff_side *side, pst_error *error)
{
    file_side *file = side->self;
    side->row.fields.count = 0;
    while (file->next_record == file->frame.chunk.record_count) {
        pst_arena_reset(&file->memory);
        pst_piece *piece = pst_input_claim(&file->input, PIECE_BYTES, &file->memory);
        if (!piece)
            return PST_OK;
        PST_TRY(pst_frame_begin(&file->frame, piece, &file->memory, error));
        PST_TRY(pst_framer_advance(&file->framer, &file->frame, error));
        pst_frame_finish(&file->frame, &file->layout);
        side->bytes_read += piece->size;
        file->next_record = 0;
    }
    pst_status status = take_record(side, &file->frame.chunk.records[file->next_record++], error);
    if (status == PST_OK)
        return PST_OK;
    return pst_in_context(status, error, "%s, line %" PRIu64, side->name, side->row.form.line);
}

static pst_status read_hdfs_sample(const pst_input_file *input, pst_buffer *sample, pst_error *error)
{
    pst_hdfs *client;
    pst_string bytes;
    PST_TRY(pst_hdfs_open(input->hdfs, &client, error));
    pst_status status =
        pst_hdfs_read(client, input->path, 0, input->size < SAMPLE_BYTES ? input->size : SAMPLE_BYTES, &bytes, error);
    pst_buffer_add(sample, bytes.bytes, bytes.length);
    pst_hdfs_close(client);
    return status;
}

/* A pipe can be read only once, so it gives none. */
static pst_status read_sample(const pst_input_file *input, pst_buffer *sample, pst_error *error)
{
    char *bytes = pst_buffer_reserve(sample, SAMPLE_BYTES);
    if (input->hdfs)
        return read_hdfs_sample(input, sample, error);
    if (input->is_stream)
        return PST_OK;
    pst_file file = {0};
    PST_TRY(pst_file_open(&file, input->path, O_RDONLY, error));
    pst_status status = pst_file_read(&file, 0, bytes, SAMPLE_BYTES, &sample->length, error);
    pst_file_close(&file);
    return status;
}

/* The one that the first line has most often outside quotes. */
static const char *likely_delimiter(const pst_buffer *sample, char quote)
{
    static const char *const candidates[] = {",", ";", "\t", "|"};
    size_t counts[UINT8_MAX + 1] = {0};
    bool is_quoted = false;
    for (size_t i = 0; i < sample->length && (is_quoted || sample->bytes[i] != '\n'); i++) {
        is_quoted ^= quote && sample->bytes[i] == quote;
        counts[(uint8_t)sample->bytes[i]] += !is_quoted;
    }
    const char *best = candidates[0];
    for (size_t i = 1; i < PST_COUNT_OF(candidates); i++) {
        if (counts[(uint8_t)*candidates[i]] > counts[(uint8_t)*best])
            best = candidates[i];
    }
    return best;
}

static pst_status set_delimited(pst_diff_side *side, const pst_diff_input *input, const pst_buffer *sample,
                                pst_error *error)
{
    pst_file_layout *layout = &((file_side *)side->self)->layout;
    pst_file_dialect *dialect = &layout->dialect;
    if (!input->quote || pst_same_name(input->quote, "double"))
        dialect->quote = '"';
    else if (pst_same_name(input->quote, "single"))
        dialect->quote = '\'';
    else if (!pst_same_name(input->quote, "none"))
        return pst_fail(error, PST_INVALID, "--quote is double, single or none");
    const char *delimiter = input->delimiter ? input->delimiter : likely_delimiter(sample, dialect->quote);
    if (pst_same_name(delimiter, "tab") || strcmp(delimiter, "\\t") == 0)
        delimiter = "\t";
    if (strpbrk(delimiter, "\r\n") || (dialect->quote && strchr(delimiter, dialect->quote)))
        return pst_fail(error, PST_INVALID, "--delimiter cannot hold a line end or the quote");
    *PST_APPEND(side->arena, dialect->delimiters) = pst_string_of(delimiter);
    dialect->row_delimiter = '\n';
    dialect->quotes_span_lines = dialect->quote != '\0';
    layout->is_delimited = true;
    side->layout =
        pst_arena_format(side->arena, "delimited by '%s'", pst_replace_all(delimiter, "\t", "\\t", side->arena));
    return PST_OK;
}

static pst_status set_fixed(pst_diff_side *side, const char *widths, pst_error *error)
{
    file_side *file = side->self;
    pst_text_list texts = {0};
    pst_diff_add_names(widths, side->arena, &texts);
    PST_EACH (text, texts) {
        char *end;
        size_t width = strtoul(*text, &end, 10);
        if (*end || width == 0 || width > LONGEST_ROW)
            return pst_fail(error, PST_INVALID, "--widths needs whole numbers between commas, such as 10,30,8");
        *PST_APPEND(side->arena, file->widths) = width;
    }
    file->layout.is_line_sequential = true;
    file->layout.line_feed = pst_string_of("\n");
    file->layout.carriage_return = pst_string_of("\r");
    side->layout = pst_arena_format(side->arena, "in widths of %s", widths);
    return PST_OK;
}

static pst_status set_layout(pst_diff_side *side, const pst_diff_input *input, pst_buffer *sample, pst_error *error)
{
    file_side *file = side->self;
    PST_TRY(read_sample(file->input.files.items[0], sample, error));
    pst_string start = {sample->bytes, sample->length};
    bool is_wide =
        start.length >= 2 && (memcmp(start.bytes, "\xFF\xFE", 2) == 0 || memcmp(start.bytes, "\xFE\xFF", 2) == 0);
    side->has_byte_order_mark = is_wide || pst_without_byte_order_mark(start).length < start.length;
    side->code_page = input->code_page;
    if (is_wide && !side->code_page)
        side->code_page = *start.bytes == '\xFF' ? "UTF-16LE" : "UTF-16BE";
    if (side->code_page) {
        PST_TRY(pst_code_page_find(side->code_page, side->arena, &file->layout.code_page, error));
        file->layout.decodes_first = true;
        pst_code_page_decode(file->layout.code_page, sample);
    }
    return input->widths ? set_fixed(side, input->widths, error) : set_delimited(side, input, sample, error);
}

pst_status pst_diff_open_file(pst_diff_side *side, const pst_diff_input *input, pst_run *run, pst_error *error)
{
    file_side *file = PST_NEW(side->arena, file_side);
    pst_arena_defer(side->arena, close_file, file);
    file->layout = (pst_file_layout){.stored_field_count = SIZE_MAX, .longest_row = LONGEST_ROW};
    file->framer.layout = &file->layout;
    side->self = file;
    side->read = read_row;
    side->name = input->place;
    PST_TRY(pst_input_open(&file->input, &(pst_connector_spec){.path = input->place, .hdfs = input->hdfs}, run, error));
    if (file->input.files.count == 0)
        return pst_fail(error, PST_FAILED, "the folder %s holds no files", input->place);
    pst_buffer sample = {0};
    pst_status status = set_layout(side, input, &sample, error);
    pst_buffer_free(&sample);
    return status;
}
