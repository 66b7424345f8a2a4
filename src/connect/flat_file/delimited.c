#include "connect/flat_file/delimited.h"

#include "connect/flat_file/split.h"

/* Makes a record of each whole row among the ends from first to end, and returns the first end that is left over. */
static size_t add_scanned_records(char row_delimiter, pst_chunk *chunk, size_t first, size_t end, size_t *position)
{
    const char *bytes = chunk->bytes;
    uint32_t *ends = chunk->field_ends;
    while (end > first && bytes[ends[end - 1]] != row_delimiter)
        end--;
    pst_file_record *record = chunk->records + chunk->record_count;
    uint32_t start = (uint32_t)*position;
    uint32_t line = (uint32_t)chunk->line_count;
    while (first < end) {
        size_t last = first;
        while (bytes[ends[last]] != row_delimiter)
            last++;
        uint32_t line_end = ends[last];
        if (row_delimiter == '\n' && line_end > start && bytes[line_end - 1] == '\r')
            ends[last]--;
        *record++ = (pst_file_record){.start = start,
                                      .length = ends[last] - start,
                                      .line = line++,
                                      .first_field = (uint32_t)first,
                                      .field_count = (uint32_t)(last + 1 - first)};
        start = line_end + 1;
        first = last + 1;
    }
    chunk->record_count = (size_t)(record - chunk->records);
    chunk->line_count = line;
    *position = start;
    return end;
}

static size_t even_field_count(const pst_chunk *chunk)
{
    if (chunk->record_count == 0 || chunk->split_end)
        return 0;
    for (size_t i = 1; i < chunk->record_count; i++) {
        if (chunk->records[i].field_count != chunk->records[0].field_count)
            return 0;
    }
    return chunk->records[0].field_count;
}

size_t pst_delimited_cut(pst_vector_kind method, const pst_file_dialect *dialect, size_t most_fields, size_t line_ends,
                         pst_chunk *chunk)
{
    bool scans = pst_scan_serves(dialect);
    chunk->records = PST_TAKE_ARRAY(chunk->memory, pst_file_record, line_ends);
    chunk->field_ends = PST_TAKE_ARRAY(chunk->memory, uint32_t, scans ? chunk->length + PST_SCAN_BLOCK : 0);
    pst_string text = {chunk->bytes, chunk->length};
    size_t position = 0;
    size_t used_ends = 0;
    do {
        if (scans) {
            size_t found = pst_scan(method, dialect, text, position, chunk->field_ends + used_ends);
            used_ends = add_scanned_records(dialect->row_delimiter, chunk, used_ends, used_ends + found, &position);
        }
    } while (position < chunk->length && pst_split_record(dialect, most_fields, chunk, &position));
    chunk->even_field_count = even_field_count(chunk);
    return position;
}

/* quote is wider than a byte when there is none. */
static inline pst_string scanned_field(const char *bytes, size_t start, size_t end, int quote)
{
    if (__builtin_expect(bytes[start] == quote, false))
        return (pst_string){bytes + start + 1, end - start - 2};
    return (pst_string){bytes + start, end - start};
}

static inline pst_string any_field(const pst_chunk *chunk, const pst_file_record *record, size_t field, int quote)
{
    if (field >= record->field_count)
        return (pst_string){chunk->bytes, 0};
    if (record->is_split)
        return chunk->split_fields.items[record->first_field + field];
    const uint32_t *end = chunk->field_ends + record->first_field + field;
    return scanned_field(chunk->bytes, field ? end[-1] + 1 : record->start, *end, quote);
}

void pst_delimited_gather(const pst_file_dialect *dialect, const pst_chunk *chunk, const pst_file_record *records,
                          size_t count, size_t field, pst_string *texts, bool *nulls)
{
    const int quote = dialect->quote ? dialect->quote : INT32_MAX;
    const size_t stride = chunk->even_field_count;
    if (field >= stride) {
        for (size_t row = 0; row < count; row++) {
            texts[row] = any_field(chunk, &records[row], field, quote);
            nulls[row] = texts[row].length == 0;
        }
        return;
    }
    const char *bytes = chunk->bytes;
    const uint32_t *end = chunk->field_ends + records->first_field + field;
    for (size_t row = 0; row < count; row++, end += stride) {
        texts[row] = scanned_field(bytes, field ? end[-1] + 1 : records[row].start, *end, quote);
        nulls[row] = texts[row].length == 0;
    }
}
