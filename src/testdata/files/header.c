/* The columns of a flat file: those of its header, with the types that the plan declares. */
#include "base/file.h"
#include "base/utf8.h"
#include "testdata/files/files.h"
#include "testdata/files/storage.h"
#include "testdata/tables.h"

#include <stdlib.h>

enum {
    HEADER_BYTES = 256 << 10
};

/* The character that \ooo stands for, or the text itself. */
static const char *character_of(const char *text, pst_arena *arena)
{
    return text[0] == '\\' && strlen(text) >= 4 ? pst_arena_format(arena, "%c", (int)strtol(text + 1, NULL, 8)) : text;
}

static pst_status read_start(const pst_test_plan *plan, const pst_level *level, const char *path, const char **text,
                             pst_error *error)
{
    const pst_code_page *page = NULL;
    pst_text_list paths = {0};
    PST_TRY(pst_code_page_find(pst_level_text(level, "source_encoding"), plan->arena, &page, error));
    PST_TRY(pst_list_source_files(plan, level, path, &paths, error));
    pst_buffer start = {0};
    pst_status status = pst_read_stored_start(plan, paths.items[0], HEADER_BYTES, &start, error);
    bool is_wide =
        start.length >= 2 && memchr(start.bytes, '\0', start.length < 4 ? start.length : 4) && page->extends_ascii;
    if (!page->is_utf8)
        pst_code_page_decode(page, &start);
    *text = pst_without_byte_order_mark(pst_string_of(pst_buffer_finish(&start, plan->arena))).bytes;
    if (status == PST_OK && is_wide)
        return pst_fail(error, PST_INVALID, "%s seems to be UTF-16; set source_encoding: UTF-16LE or UTF-16BE", path);
    return status;
}

static pst_text_list split_header(const char *text, const char *delimiter, char quote, char row_end, pst_arena *arena)
{
    pst_text_list names = {0};
    pst_buffer name = {0};
    bool is_quoted = false;
    for (text += strspn(text, "\r\n"); *text && (is_quoted || *text != row_end);) {
        if (!is_quoted && strncmp(text, delimiter, strlen(delimiter)) == 0) {
            *PST_APPEND(arena, names) = pst_buffer_finish(&name, arena);
            text += strlen(delimiter);
            continue;
        }
        if (*text == quote && is_quoted && text[1] == quote)
            pst_buffer_add_byte(&name, *text++);
        else if (*text == quote && (is_quoted || name.length == 0))
            is_quoted = !is_quoted;
        else if (*text != '\r' || text[1] != '\n')
            pst_buffer_add_byte(&name, *text);
        text++;
    }
    *PST_APPEND(arena, names) = pst_buffer_finish(&name, arena);
    return names;
}

/* The first row may be data, so no message repeats it. A file that is cut wrongly would pass as one column, unmasked.
 */
static const char *header_fault(const pst_text_list *names, const pst_schema_table *shape, const char *name)
{
    if (!pst_utf8_is_valid(pst_string_of(name)))
        return "is not valid in its encoding; set source_encoding, such as MS1252";
    if (strchr(name, '\r'))
        return "seems to end in CR alone; set row_separator: CR";
    if (names->count == 1 && strpbrk(name, ",;\t|"))
        return "seems to have another delimiter; set delimiter";
    if (pst_text_is_blank(name))
        return "has a column without a name; name it, or set header: false and give columns";
    return pst_schema_find_column(shape, name)
               ? "has two columns of one name; rename one, or set header: false and give columns"
               : NULL;
}

static pst_status read_header(pst_test_plan *plan, const pst_level *level, const pst_place *place, const char *path,
                              pst_schema_table *shape, pst_error *error)
{
    const char *text = "";
    PST_TRY(read_start(plan, level, path, &text, error));
    if (pst_text_is_blank(text))
        return pst_fail(error, PST_INVALID, "%s is empty, without even a header", path);
    const char *quotes = pst_quotes_in(level, place);
    char quote = pst_same_name(quotes, "None") ? '\0' : "\"'"[pst_same_name(quotes, "Single")];
    char row_end = pst_level_is(level, "row_separator", "\\015\\012")
                       ? '\n'
                       : *character_of(pst_level_text(level, "row_separator"), plan->arena);
    pst_text_list names =
        split_header(text, character_of(pst_level_text(level, "delimiter"), plan->arena), quote, row_end, plan->arena);
    PST_EACH (name, names) {
        pst_string trimmed = pst_string_trim(pst_string_of(*name), " ");
        *name = pst_arena_text_of_length(plan->arena, trimmed.bytes, trimmed.length);
        const char *fault = header_fault(&names, shape, *name);
        if (fault)
            return pst_fail(error, PST_INVALID, "the header of %s %s", path, fault);
        pst_schema_add_column(shape, *name, "text", plan->arena)->declared_type = "";
    }
    return PST_OK;
}

pst_status pst_describe_flat_file(pst_test_plan *plan, const pst_level *level, const pst_place *place, const char *path,
                                  pst_schema_table *shape, pst_error *error)
{
    bool has_names = pst_level_flag(level, "header") && pst_level_is(level, "format", "Delimited");
    if (!*pst_level_text(level, "delimiter"))
        return pst_refuse_setting(plan, level, "delimiter", error, "delimiter is empty");
    if (has_names)
        PST_TRY(read_header(plan, level, place, path, shape, error));
    PST_TRY(pst_read_declarations(plan, level, shape, !has_names, error));
    if (shape->columns.count == 0)
        return pst_refuse_setting(plan, level, "header", error,
                                  "%s has no delimited header, so its table needs columns", path);
    return PST_OK;
}
