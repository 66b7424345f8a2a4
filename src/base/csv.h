/* csv.h - a small CSV file that a person or a spreadsheet wrote, row by row. Data files have connect/flat_file.
 *
 * Blanks around a cell are dropped. Until the first row with content has been read, each line chooses the delimiter:
 * the first of comma, semicolon, tab and bar that it has. Cells live in the arena.
 */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *at; /* the rest of the text, which ends with NUL */
    size_t line;    /* of the next row */
    char ends[4];   /* of a cell: the delimiter and the line breaks */
    bool has_delimiter;
    pst_arena *arena;
} pst_csv;

pst_csv pst_csv_start(const char *text, pst_arena *arena);
/* A row whose cells are all empty gives none. */
PST_MUST_USE pst_status pst_csv_read_row(pst_csv *csv, pst_text_list *cells, pst_error *error);
