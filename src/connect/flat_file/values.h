/* values.h - turns the text of fields into values, a column at a time.
 *
 * Unlike the expression language, a reader is strict: text that is not wholly a number or a date costs the row. Only
 * the first fault of each row is kept. All texts must have the padding of a chunk after them.
 */
#pragma once

#include "connect/flat_file/layout.h"

/* The work on one batch. Fill in the first group of fields, and zero the rest. */
typedef struct {
    const pst_file_layout *layout;
    pst_arena *memory;
    size_t row_count;
    bool is_decoded; /* see pst_text_is_decoded */
    bool has_nul;    /* somewhere in the text that the fields come from */

    pst_row_error *faults; /* by row, with no message where there is none; NULL until the first */
    pst_converter *decoder;
    pst_buffer decoded;
} pst_conversion;

/* Whether every field cut from this text is already valid text in the engine's encoding. */
bool pst_text_is_decoded(const pst_file_layout *layout, pst_string text);

/* Trims delimited fields and finds those that stand for NULL, as far as the layout asks. */
void pst_conversion_clean(const pst_conversion *conversion, pst_string *texts, bool *nulls);
/* Replaces the file's bytes with the engine's. */
void pst_conversion_decode(pst_conversion *conversion, size_t column, pst_string *texts, bool *nulls);
/* Decodes the texts and fills values, whose NULL flags are set already. Strings are converted in place. */
void pst_conversion_fill(pst_conversion *conversion, size_t column, pst_string *texts, pst_vector values);
/* The message reads "cause: [text]". column is SIZE_MAX for a fault of the whole row. */
void pst_conversion_fail(pst_conversion *conversion, size_t row, size_t column, const char *cause, pst_string text);
/* Moves the faults to errors in row order, and releases the rest. */
void pst_conversion_finish(pst_conversion *conversion, pst_row_errors *errors);
