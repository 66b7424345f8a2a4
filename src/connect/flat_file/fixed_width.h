/* fixed_width.h - the records and fields of a fixed-width chunk, in the file's own bytes. */
#pragma once

#include "connect/flat_file/chunk.h"
#include "connect/flat_file/layout.h"

/* Finds the chunk's whole records, and returns the bytes that they take. is_last says that the file ends here. */
size_t pst_fixed_width_cut(const pst_file_layout *layout, bool is_last, pst_chunk *chunk);

/* The bytes of one field in each record, and whether they stand for NULL. */
void pst_fixed_width_gather(const pst_file_layout *layout, const pst_chunk *chunk, const pst_file_record *records,
                            size_t count, const pst_field_format *field, pst_string *texts, bool *nulls);
