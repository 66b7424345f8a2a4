/* header.h - finds the row of names in each file, and in it the columns of the definition.
 *
 * The header is the first row that names every column, so a title may stand above it and its order is free. A search
 * needs only its layout set. Headers last until it is closed.
 */
#pragma once

#include "connect/flat_file/framer.h"

typedef struct pst_header {
    const size_t *places; /* for each field of the layout, its place in a row */
    size_t field_count;
    pst_string text;
} pst_header;

typedef struct {
    const pst_file_layout *layout;
    pst_arena arena;
    const pst_input_file *file;
    const pst_header *header; /* of that file; NULL until it is found */
    size_t rows_seen;
    size_t titles_seen;
    const char *closest_fault; /* why the row that came closest is no header */
    size_t closest_score;
    const char *titled_file; /* the first with text above its header */
    uint64_t titled_header_line;
} pst_header_search;

/* Follows pst_framer_advance, in the same order, and takes its status. Sets the frame's header and heading. */
PST_MUST_USE pst_status pst_header_follow(pst_header_search *search, pst_file_frame *frame, pst_status status,
                                          pst_error *error);
void pst_header_report(const pst_header_search *search, const char *instance, pst_run *run);
void pst_header_search_close(pst_header_search *search);

/* NULL, or what a file that starts so is instead of text, with advice. */
const char *pst_foreign_format(pst_string start);
