/* split.h - PowerCenter's rules for delimiters, quotes and escapes, applied to one record at a time. */
#pragma once

#include "connect/flat_file/chunk.h"
#include "connect/flat_file/dialect.h"

/* Adds the record that begins at *position to the chunk, and moves past its row delimiter. False, with nothing
 * added, when the chunk ends first. Fields after the first most_fields are counted but not kept. */
bool pst_split_record(const pst_file_dialect *dialect, size_t most_fields, pst_chunk *chunk, size_t *position);
