/* dialect.h - the characters that give a delimited file its structure, in the encoding in which it is scanned. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef struct {
    PST_LIST(pst_string) delimiters; /* any one of them separates */
    pst_string escape;               /* empty when there is none */
    char quote;                      /* NUL when there is none */
    char row_delimiter;
    bool merges_delimiters;
    bool keeps_escape;
    bool quotes_span_lines;
} pst_file_dialect;
