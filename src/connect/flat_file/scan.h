/* scan.h - finds the ends of delimited fields, 64 bytes at a time.
 *
 * The scanner knows only regular rows: no escape character, and quotes only as the first and the last byte of a
 * field. Within those, whether a byte is quoted follows from the number of quotes before it, so nothing needs a
 * branch. It stops where that might not hold, and leaves the row to the splitter.
 */
#pragma once

#include "base/machine.h"
#include "connect/flat_file/dialect.h"

#include <stdint.h>

enum {
    PST_SCAN_BLOCK = 64
};

/* False when delimiters are many, long or merged, and every row needs the splitter. */
bool pst_scan_serves(const pst_file_dialect *dialect);

/* Lists the positions of the delimiters and row delimiters from start, where a row begins, up to the first irregular
 * byte, and returns their number. Reads up to a block past the text, and writes up to a block of entries too many. */
size_t pst_scan(pst_vector_kind method, const pst_file_dialect *dialect, pst_string text, size_t start, uint32_t *ends);

size_t pst_count_byte(pst_string text, char byte);
