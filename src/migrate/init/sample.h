/* sample.h - the start of a data file, cut into rows by the layout that suits it best. It lives in the arena. */
#pragma once

#include "connect/flat_file/chunk.h"
#include "connect/flat_file/dialect.h"

typedef struct {
    const char *code_page; /* NULL for UTF-8 */
    bool is_code_page_guessed;
    bool is_whole;
    pst_file_dialect dialect;
    pst_chunk chunk;
    size_t field_count; /* of most rows */
} pst_sample;

PST_MUST_USE pst_status pst_sample_take(const char *path, pst_arena *arena, pst_sample *sample, pst_error *error);
/* Without the blanks around it. Empty for a field that the row lacks. */
pst_string pst_sample_field(const pst_sample *sample, size_t row, size_t field);
