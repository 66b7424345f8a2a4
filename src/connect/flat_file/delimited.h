/* delimited.h - the records and fields of a delimited chunk: the scanner's where it can, the splitter's elsewhere. */
#pragma once

#include "connect/flat_file/chunk.h"
#include "connect/flat_file/scan.h"

/* Finds the chunk's whole records, and returns the bytes that they take. line_ends is its number of row delimiters. */
size_t pst_delimited_cut(pst_vector_kind method, const pst_file_dialect *dialect, size_t most_fields, size_t line_ends,
                         pst_chunk *chunk);

/* The text of one field in each record, without quotes and escapes. An empty or missing field is NULL. */
void pst_delimited_gather(const pst_file_dialect *dialect, const pst_chunk *chunk, const pst_file_record *records,
                          size_t count, size_t field, pst_string *texts, bool *nulls);
