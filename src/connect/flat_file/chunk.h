/* chunk.h - a stretch of a file that starts with a record, and where its records and fields lie.
 *
 * All of it lives in the arena of one morsel. PST_CHUNK_PADDING bytes may be read after the text and after every
 * field, so that loops can take a word or a block at a time.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"

#include <stdint.h>

enum {
    PST_CHUNK_PADDING = 64
};

typedef struct {
    uint32_t start;
    uint32_t length;      /* without the line end */
    uint32_t line;        /* the line ends before it in the chunk */
    uint32_t first_field; /* delimited only: an index into split_fields if is_split, and otherwise into field_ends */
    uint32_t field_count : 29;
    uint32_t is_split : 1;
    uint32_t has_open_quote : 1;
    uint32_t has_text_after_quote : 1; /* which its field lacks */
} pst_file_record;

typedef struct {
    pst_arena *memory;
    char *bytes;
    size_t length;

    pst_file_record *records;
    size_t record_count;
    size_t line_count;
    size_t even_field_count; /* when the scanner gave every record this many fields; otherwise 0 */

    uint32_t *field_ends;              /* from the scanner; a field starts after the end before it, quotes included */
    PST_LIST(pst_string) split_fields; /* from the splitter; finished values */
    char *split_end;                   /* where the splitter puts the next one's bytes */
} pst_chunk;

static inline pst_string pst_record_text(const pst_chunk *chunk, const pst_file_record *record)
{
    return (pst_string){chunk->bytes + record->start, record->length};
}
