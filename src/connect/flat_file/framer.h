/* framer.h - turns the pieces of a file into chunks of whole records, and numbers their lines.
 *
 * This is the only part of reading that goes in order, so it does as little as the layout allows. For most delimited
 * files that is to put the unfinished line of the piece before in front, and to count line ends. What it carries
 * from piece to piece is bounded by the longest row allowed. A framer needs only its layout set.
 */
#pragma once

#include "connect/flat_file/chunk.h"
#include "connect/flat_file/input.h"
#include "connect/flat_file/layout.h"

typedef struct {
    const pst_file_layout *layout;
    pst_converter *decoder;
    pst_buffer decoded;
    pst_buffer unfinished;
    size_t searched; /* the bytes of that in which no record ends */
    uint64_t lines;  /* of the current file so far */
    uint64_t records;
    const char *first_utf8_file; /* one that has UTF-8's byte-order mark, but is read in another code page */
} pst_framer;

typedef struct {
    pst_piece *piece;
    pst_chunk chunk;
    size_t headroom;  /* free bytes before the chunk's */
    size_t line_ends; /* of a delimited chunk */
    uint64_t first_line;
    uint64_t records_before;         /* in the file */
    const struct pst_header *header; /* of the file, where columns go by name */
    size_t records_of_heading;       /* in this chunk: the header and what stands above it */
} pst_file_frame;

/* The three steps for each piece. Only the second must go in order. When it fails, the chunk holds the records that
 * come before the fault, and the third step still applies. */
PST_MUST_USE pst_status pst_frame_begin(pst_file_frame *frame, pst_piece *piece, pst_arena *memory, pst_error *error);
PST_MUST_USE pst_status pst_framer_advance(pst_framer *framer, pst_file_frame *frame, pst_error *error);
void pst_frame_finish(pst_file_frame *frame, const pst_file_layout *layout);
/* The first record that is neither skipped nor part of the heading. */
size_t pst_frame_first_row(const pst_file_frame *frame, const pst_file_layout *layout);

void pst_framer_close(pst_framer *framer);
