#include "migrate/init/sample.h"

#include "base/compression.h"
#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/header.h"

#include <fcntl.h>

enum {
    SAMPLE_BYTES = 16 << 20,
    TRIAL_BYTES = 256 << 10,
};

static pst_status read_start(const char *path, pst_buffer *text, pst_error *error)
{
    pst_file file = {0};
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    pst_codec *codec = pst_compression_of(path) ? pst_decompressor_new(pst_compression_of(path)) : NULL;
    char *bytes = pst_buffer_reserve(text, SAMPLE_BYTES);
    pst_status status = codec ? pst_codec_read(codec, &file, bytes, SAMPLE_BYTES, &text->length, error)
                              : pst_file_read(&file, PST_NEXT_BYTES, bytes, SAMPLE_BYTES, &text->length, error);
    pst_codec_free(&codec);
    pst_file_close(&file);
    return status;
}

static pst_status decode(const char *path, pst_buffer *text, pst_arena *arena, pst_sample *sample, pst_error *error)
{
    pst_string bytes = {text->bytes, text->length};
    const char *foreign = pst_foreign_format(bytes);
    if (foreign)
        return pst_fail(error, PST_INVALID, "%s is %s", path, foreign);
    sample->is_whole = text->length < SAMPLE_BYTES;
    if (text->length >= 2 && (memcmp(text->bytes, "\xFF\xFE", 2) == 0 || memcmp(text->bytes, "\xFE\xFF", 2) == 0))
        sample->code_page = *text->bytes == '\xFF' ? "UTF-16LE" : "UTF-16BE";
    else if (memchr(text->bytes, '\0', text->length))
        return pst_fail(error, PST_INVALID,
                        "%s has NUL bytes, so it is not delimited text, or is UTF-16 without a byte-order mark", path);
    else if (pst_utf8_valid_prefix(bytes) + (sample->is_whole ? 0 : PST_UTF8_MOST_BYTES) < bytes.length)
        sample->code_page = "MS1252";
    if (!sample->code_page)
        return PST_OK;
    const pst_code_page *page;
    PST_TRY(pst_code_page_find(sample->code_page, arena, &page, error));
    sample->is_code_page_guessed = page->most_bytes == 1;
    pst_code_page_decode(page, text);
    return PST_OK;
}

static size_t cut(pst_sample *sample, const char *delimiter, size_t most_bytes, pst_arena *arena)
{
    sample->dialect.delimiters.count = 0;
    *PST_APPEND(arena, sample->dialect.delimiters) = pst_string_of(delimiter);
    pst_chunk *chunk = &sample->chunk;
    *chunk = (pst_chunk){
        .memory = arena, .bytes = chunk->bytes, .length = chunk->length < most_bytes ? chunk->length : most_bytes};
    size_t line_ends = pst_count_byte((pst_string){chunk->bytes, chunk->length}, sample->dialect.row_delimiter);
    return pst_delimited_cut(pst_best_vectors(), &sample->dialect, SIZE_MAX, line_ends, chunk);
}

/* Sets the most common number of fields. Returns the rows that have it, or 0 if the delimiter parts none. */
static size_t count_even_rows(pst_sample *sample, pst_arena *arena)
{
    size_t most_fields = 1;
    const pst_file_record *end = sample->chunk.records + sample->chunk.record_count;
    for (const pst_file_record *record = sample->chunk.records; record < end; record++)
        most_fields = record->field_count > most_fields ? record->field_count : most_fields;
    size_t *rows = PST_NEW_ARRAY(arena, size_t, most_fields + 1);
    for (const pst_file_record *record = sample->chunk.records; record < end; record++)
        rows[record->field_count] += record->length > 0 && !record->has_text_after_quote;
    sample->field_count = 1;
    for (size_t count = 1; count <= most_fields; count++)
        sample->field_count = rows[count] >= rows[sample->field_count] ? count : sample->field_count;
    return sample->field_count > 1 ? rows[sample->field_count] : 0;
}

/* The comma comes last and loses a tie, since it is also found in numbers. */
static const char *choose_delimiter(const pst_sample *sample, pst_arena *arena)
{
    static const char *const candidates[] = {"\t", ";", "|", ","};
    const char *best = ",";
    size_t best_rows = 0;
    size_t best_fields = 0;
    for (size_t i = 0; i < PST_COUNT_OF(candidates); i++) {
        pst_sample trial = *sample;
        cut(&trial, candidates[i], TRIAL_BYTES, arena);
        size_t rows = count_even_rows(&trial, arena);
        if (rows > best_rows || (rows > 0 && rows == best_rows && trial.field_count > best_fields + 1)) {
            best = candidates[i];
            best_rows = rows;
            best_fields = trial.field_count;
        }
    }
    return best;
}

static pst_status frame(const char *path, pst_string text, pst_arena *arena, pst_sample *sample, pst_error *error)
{
    bool has_only_returns = !memchr(text.bytes, '\n', text.length) && memchr(text.bytes, '\r', text.length);
    sample->dialect =
        (pst_file_dialect){.quote = '"', .row_delimiter = has_only_returns ? '\r' : '\n', .quotes_span_lines = true};
    pst_chunk *chunk = &sample->chunk;
    chunk->bytes = pst_arena_take_zeroed(arena, text.length + 1 + PST_CHUNK_PADDING);
    memcpy(chunk->bytes, text.bytes, text.length);
    chunk->length = text.length;
    if (sample->is_whole)
        chunk->bytes[chunk->length++] = sample->dialect.row_delimiter;
    size_t taken = cut(sample, choose_delimiter(sample, arena), SIZE_MAX, arena);
    count_even_rows(sample, arena);
    if (sample->is_whole && taken < chunk->length)
        return pst_fail(error, PST_INVALID, "%s, line %zu: a quote is still open at the end of the file", path,
                        chunk->line_count + 1);
    return PST_OK;
}

pst_status pst_sample_take(const char *path, pst_arena *arena, pst_sample *sample, pst_error *error)
{
    *sample = (pst_sample){0};
    pst_buffer text = {0};
    pst_status status = read_start(path, &text, error);
    if (status == PST_OK)
        status = decode(path, &text, arena, sample, error);
    if (status == PST_OK)
        status = frame(path, pst_without_byte_order_mark((pst_string){text.bytes, text.length}), arena, sample, error);
    pst_buffer_free(&text);
    return status;
}

pst_string pst_sample_field(const pst_sample *sample, size_t row, size_t field)
{
    pst_string text;
    bool is_empty;
    pst_delimited_gather(&sample->dialect, &sample->chunk, &sample->chunk.records[row], 1, field, &text, &is_empty);
    return pst_string_trim(text, " \t\r\x1A");
}
