/* codec.h - the byte form of rows: what is kept in pages and written to scratch files.
 *
 * A row is its columns one after another, in the host's byte order. A fixed-width value has a byte that says it is
 * present; a string has its length plus one. So a run of zeros reads as a row of NULLs.
 */
#pragma once

#include "value/vector.h"

enum {
    PST_ROW_CODEC_VERSION = 1
};

typedef struct {
    size_t from; /* the column that is written */
    size_t to;   /* the column that is read into */
    pst_kind kind;
} pst_coded_column;

typedef PST_LIST(pst_coded_column) pst_row_layout;

/* The size of a row whose strings are all empty. */
size_t pst_row_layout_least_size(const pst_row_layout *layout);

/* Of one encoded row. */
size_t pst_row_length(const pst_row_layout *layout, const char *bytes);

/* For bytes from a file: whether they are one row of the layout, no more and no less. */
bool pst_row_is_sound(const pst_row_layout *layout, pst_string row);

/* In these three, entry i of the array belongs to row rows.rows[i]. */

/* Adds the size of each row to sizes. */
void pst_rows_measure(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows, size_t *sizes);
/* Moves each cursor past its row. */
void pst_rows_encode(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows, char **cursors);
/* Makes the layout's columns, with room for row_count rows. Strings are views of the encoded bytes. */
void pst_rows_decode(const pst_row_layout *layout, const char **cursors, pst_selection rows, size_t row_count,
                     pst_vector *columns, pst_arena *arena);

/* One row, into columns that exist. */
void pst_row_decode_into(const pst_row_layout *layout, const char *bytes, pst_row row, const pst_vector *columns);

/* Each row as a string of its own in the arena. Together they are one run of bytes. */
pst_string *pst_rows_pack(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows,
                          pst_arena *arena);

/* Text after its length. Returns where the next bytes go. */
static inline char *pst_put_counted(char *bytes, pst_string text)
{
    uint32_t length = (uint32_t)text.length;
    memcpy(bytes, &length, sizeof length);
    return mempcpy(bytes + sizeof length, text.bytes, text.length);
}

static inline pst_string pst_counted_at(const char *bytes)
{
    uint32_t length;
    memcpy(&length, bytes, sizeof length);
    return (pst_string){bytes + sizeof length, length};
}
