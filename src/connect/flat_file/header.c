#include "connect/flat_file/header.h"

#include "base/name_index.h"
#include "base/spelling.h"
#include "base/utf8.h"
#include "connect/flat_file/delimited.h"
#include "connect/flat_file/misfits.h"

#include <inttypes.h>
#include <unicode/uchar.h>

enum {
    MOST_ROWS_ABOVE = 50,
};

/* What two spellings of one name share: letters in lower case and digits, with _ for what stands between them. */
static const char *heading_key(const char *heading, pst_arena *arena)
{
    pst_string text = pst_string_of(heading);
    pst_buffer key = {0};
    bool is_parted = false;
    for (size_t offset = 0; offset < text.length;) {
        UChar32 character = (UChar32)pst_utf8_decode(text, &offset);
        if (!u_isalnum(character) && !(U_GET_GC_MASK(character) & U_GC_M_MASK)) {
            is_parted = key.length > 0;
            continue;
        }
        if (is_parted)
            pst_buffer_add_byte(&key, '_');
        is_parted = false;
        char *room = pst_buffer_reserve(&key, PST_UTF8_MOST_BYTES);
        key.length += pst_utf8_encode((uint32_t)u_foldCase(character, U_FOLD_CASE_DEFAULT), room);
    }
    return pst_buffer_finish(&key, arena);
}

const char *pst_foreign_format(pst_string start)
{
    static const pst_setting marks[] = {
        {"\x1F\x8B", "compressed with gzip; give it a name that ends in .gz"},
        {"\x28\xB5\x2F\xFD", "compressed with Zstandard; give it a name that ends in .zst"},
        {"PK\x03\x04", "a zip archive or a spreadsheet; save it as CSV"},
        {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
        {"SQLite format 3", "a database; name it as sqlite:PATH"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(marks); i++) {
        if (start.length >= strlen(marks[i].name) && memcmp(start.bytes, marks[i].name, strlen(marks[i].name)) == 0)
            return marks[i].value;
    }
    return NULL;
}

static pst_text_list names_in(const pst_file_layout *layout, const pst_file_frame *frame, const pst_file_record *record)
{
    pst_arena *memory = frame->chunk.memory;
    pst_text_list names = {0};
    for (size_t i = 0; i < record->field_count; i++) {
        pst_string field;
        bool is_empty;
        pst_delimited_gather(&layout->dialect, &frame->chunk, record, 1, i, &field, &is_empty);
        pst_buffer text = {0};
        pst_buffer_add(&text, field.bytes, field.length);
        if (!layout->decodes_first && !pst_layout_is_native(layout))
            pst_code_page_decode(layout->code_page, &text);
        *PST_APPEND(memory, names) = pst_buffer_finish(&text, memory);
    }
    return names;
}

/* The number of names that are the heading, in the nearest way that any is: exactly, but for case, or by key. */
static size_t find_heading(const pst_name_index *names, const pst_name_index *keys, const char *heading, size_t *place,
                           pst_arena *memory)
{
    const char *key = heading_key(heading, memory);
    size_t count = 0;
    for (int way = 0; way < (*key ? 3 : 2) && count == 0 && names->names.count > 0; way++) {
        PST_EACH_NAMESAKE (i, way == 2 ? keys : names, way == 2 ? key : heading) {
            if (way == 0 && strcmp(names->names.items[i], heading) != 0)
                continue;
            *place = i;
            count++;
        }
    }
    return count;
}

static const char *layout_fault(const pst_file_layout *layout, pst_string line, const pst_file_record *record,
                                pst_arena *arena)
{
    const char *delimiter = pst_likely_delimiter(&layout->dialect, line, record->field_count);
    if (memchr(line.bytes, '\r', line.length) && layout->dialect.row_delimiter == '\n')
        return "its lines seem to end in CR alone; set row_delimiter: 13";
    if (memchr(line.bytes, '\0', line.length))
        return "it has NUL bytes, as UTF-16 has; set code_page: UTF-16LE";
    if (delimiter)
        return pst_arena_format(arena, "it seems to need delimiter: \"%s\"", delimiter[1] ? "tab" : delimiter);
    if (layout->code_page && layout->code_page->is_utf8 && !pst_utf8_is_valid(line))
        return "it is not UTF-8; set code_page, such as MS1252";
    return NULL;
}

/* A row in which more names stand, even if the delimiter does not part them, comes closer. */
static void note_miss(pst_header_search *search, const pst_file_frame *frame, const pst_file_record *record,
                      const pst_text_list *names, const char *missing, size_t found)
{
    const pst_file_layout *layout = search->layout;
    pst_string line = pst_record_text(&frame->chunk, record);
    const char *text = pst_arena_text_of_length(frame->chunk.memory, line.bytes, line.length);
    size_t score = 1 + found;
    for (size_t i = 0; i < layout->field_count; i++)
        score += strcasestr(text, layout->fields[i].heading) != NULL;
    if (score <= search->closest_score)
        return;
    search->closest_score = score;
    const char *cause = layout_fault(layout, line, record, &search->arena);
    const char *suggestion = pst_suggestion(missing, names, &search->arena);
    if (!cause && found == 0 && !*suggestion)
        cause = "if the file has no header, set header: false";
    search->closest_fault =
        pst_arena_format(&search->arena, "line %" PRIu64 " has no column named %s%s%s",
                         frame->first_line + record->line, missing, cause ? "; " : "", cause ? cause : suggestion);
}

static bool is_padded(const pst_text_list *names)
{
    size_t padded = 0;
    PST_EACH (name, *names)
        padded += **name == ' ';
    return padded > 0 && padded + 1 >= names->count;
}

static pst_status try_record(pst_header_search *search, const pst_file_frame *frame, const pst_file_record *record,
                             pst_error *error)
{
    const pst_file_layout *layout = search->layout;
    pst_arena *memory = frame->chunk.memory;
    uint64_t line = frame->first_line + record->line;
    pst_text_list names = names_in(layout, frame, record);
    pst_name_index index = {0};
    pst_name_index keys = {0};
    PST_EACH (name, names) {
        pst_name_index_add(&index, *name, memory);
        pst_name_index_add(&keys, heading_key(*name, memory), memory);
    }
    size_t *places = PST_NEW_ARRAY(&search->arena, size_t, layout->field_count);
    const char *missing = NULL;
    const char *repeated = NULL;
    size_t found = 0;
    for (size_t i = layout->field_count; i-- > 0;) {
        const pst_field_format *field = &layout->fields[i];
        size_t count = field->is_file_name ? 1 : find_heading(&index, &keys, field->heading, &places[i], memory);
        missing = count == 0 ? field->heading : missing;
        repeated = count > 1 ? field->heading : repeated;
        found += count > 0;
    }
    if (missing) {
        note_miss(search, frame, record, &names, missing, found);
        return PST_OK;
    }
    if (repeated)
        return pst_fail(error, PST_FAILED,
                        "%s, line %" PRIu64
                        ": two columns are named %s; rename one, or set header: false and skip_rows",
                        search->file->path, line, repeated);
    if (is_padded(&names) && !layout->has_chosen_trimming)
        return pst_fail(error, PST_FAILED,
                        "%s, line %" PRIu64
                        ": a blank follows each delimiter; set trim: true, or trim: false to keep the blanks",
                        search->file->path, line);
    pst_string text = pst_record_text(&frame->chunk, record);
    pst_header header = {
        places, record->field_count, {pst_arena_copy(&search->arena, text.bytes, text.length), text.length}};
    search->header = pst_arena_copy(&search->arena, &header, sizeof header);
    if (search->titles_seen > 0 && !search->titled_file) {
        search->titled_file = search->file->path;
        search->titled_header_line = line;
    }
    return PST_OK;
}

static pst_status look_for_header(pst_header_search *search, pst_file_frame *frame, pst_error *error)
{
    pst_chunk *chunk = &frame->chunk;
    size_t next = pst_frame_first_row(frame, search->layout);
    for (; next < chunk->record_count && !search->header && search->rows_seen < MOST_ROWS_ABOVE; next++) {
        if (chunk->records[next].length == 0)
            continue;
        PST_TRY(try_record(search, frame, &chunk->records[next], error));
        search->rows_seen++;
        search->titles_seen += !search->header;
    }
    frame->records_of_heading = next;
    if (search->header || (!frame->piece->is_last && search->rows_seen < MOST_ROWS_ABOVE))
        return PST_OK;
    if (!search->closest_fault)
        return pst_fail(error, PST_FAILED, "%s is empty, without even a header", search->file->path);
    return pst_fail(error, PST_FAILED, "%s: %s", search->file->path, search->closest_fault);
}

pst_status pst_header_follow(pst_header_search *search, pst_file_frame *frame, pst_status status, pst_error *error)
{
    if (search->file != frame->piece->file) {
        const char *foreign = pst_foreign_format((pst_string){frame->chunk.bytes, frame->chunk.length});
        if (foreign)
            status = pst_fail(error, PST_FAILED, "%s is %s", frame->piece->file->path, foreign);
        search->file = frame->piece->file;
        search->header = NULL;
        search->closest_fault = NULL;
        search->rows_seen = search->titles_seen = search->closest_score = 0;
    }
    if (!search->header) {
        pst_frame_finish(frame, search->layout);
        pst_error own;
        pst_status found = look_for_header(search, frame, &own);
        if (status == PST_OK && found != PST_OK)
            status = pst_fail(error, found, "%s", own.message);
    }
    frame->header = search->header;
    if (!frame->header)
        frame->records_of_heading = SIZE_MAX;
    return status;
}

void pst_header_report(const pst_header_search *search, const char *instance, pst_run *run)
{
    if (search->titled_file)
        pst_run_warn(run, "%s: the header of %s is on line %" PRIu64 ", and what stands above it was left out",
                     instance, search->titled_file, search->titled_header_line);
}

void pst_header_search_close(pst_header_search *search)
{
    pst_arena_free(&search->arena);
    *search = (pst_header_search){.layout = search->layout};
}
