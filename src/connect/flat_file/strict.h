/* strict.h - Strict Rows: what PowerCenter would load by cutting, padding or rounding is a row error with its cause. */
#pragma once

#include "connect/flat_file/misfits.h"
#include "connect/flat_file/values.h"
#include "value/number_text.h"

/* Takes blank lines, and rows whose fields are all empty, out of the frame's records from first on. */
void pst_drop_empty_rows(pst_misfits *misfits, const pst_file_layout *layout, pst_file_frame *frame, size_t first);
void pst_refuse_misshapen_rows(pst_conversion *conversion, const pst_file_frame *frame, const pst_file_record *records);

/* The cause, with the setting that would make the text a number if there is one. */
const char *pst_explain_bad_number(const pst_field_format *field, pst_string text);
/* NULL, or why the field's type cannot hold the number as it is written. */
const char *pst_find_lost_digits(const pst_field_format *field, pst_string text, const pst_numeral *numeral);
