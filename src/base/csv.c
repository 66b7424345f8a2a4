#include "base/csv.h"

#include "base/buffer.h"

#include <string.h>

pst_csv pst_csv_start(const char *text, pst_arena *arena)
{
    return (pst_csv){.at = text, .line = 1, .ends = ",\r\n", .arena = arena};
}

static pst_status read_quoted(pst_csv *csv, const char **cell, pst_error *error)
{
    const char *start = csv->at + 1;
    const char *end = strchr(start, '"');
    while (end && end[1] == '"')
        end = strchr(end + 2, '"');
    const char *after = end ? end + 1 + strspn(end + 1, " ") : NULL;
    if (!after || !strchr(csv->ends, *after))
        return pst_fail(error, PST_INVALID, "a quoted cell does not end with a quote");
    for (const char *letter = start; letter < end; letter++)
        csv->line += *letter == '\n';
    *cell =
        pst_replace_all(pst_arena_text_of_length(csv->arena, start, (size_t)(end - start)), "\"\"", "\"", csv->arena);
    csv->at = after;
    return PST_OK;
}

static pst_status read_cell(pst_csv *csv, const char **cell, pst_error *error)
{
    csv->at += strspn(csv->at, " ");
    if (*csv->at == '"')
        return read_quoted(csv, cell, error);
    size_t length = strcspn(csv->at, csv->ends);
    *cell = pst_trimmed(pst_arena_text_of_length(csv->arena, csv->at, length), csv->arena);
    csv->at += length;
    return PST_OK;
}

pst_status pst_csv_read_row(pst_csv *csv, pst_text_list *cells, pst_error *error)
{
    if (!csv->has_delimiter) {
        char found = csv->at[strcspn(csv->at, ",;\t|\r\n")];
        csv->ends[0] = (char)(strchr("\r\n", found) ? ',' : found);
    }
    *cells = (pst_text_list){0};
    PST_TRY(read_cell(csv, PST_APPEND(csv->arena, *cells), error));
    while (*csv->at == csv->ends[0]) {
        csv->at++;
        PST_TRY(read_cell(csv, PST_APPEND(csv->arena, *cells), error));
    }
    csv->at += *csv->at == '\r';
    csv->at += *csv->at == '\n';
    csv->line++;
    bool is_empty = true;
    PST_EACH (cell, *cells)
        is_empty &= **cell == '\0';
    cells->count = is_empty ? 0 : cells->count;
    csv->has_delimiter |= !is_empty;
    return PST_OK;
}
