/* comparison.h - what the parts of one comparison share.
 *
 * Order: read the first row of each side, match the columns, then hand over every row, paired or alone.
 */
#pragma once

#include "migrate/diff/side.h"
#include "value/rules.h"

/* How two values or rows relate. Those between the first and the last are overlooked. */
typedef enum {
    PST_SAME,
    PST_SAME_BUT_BLANKS,
    PST_SAME_BUT_NULL,
    PST_SAME_BUT_ZEROS,
    PST_SAME_BUT_DATE_FORMAT,
    PST_SAME_WITHIN_TOLERANCE,
    PST_SAME_BUT_IGNORED,
    PST_SAME_BUT_QUOTES,
    PST_SAME_BUT_LINE_END,
    PST_SAME_BUT_POSITION,
    PST_DIFFERENT,
} pst_sameness;

typedef struct {
    const pst_diff_request *request;
    pst_arena *arena;
    pst_diff_result *result;
    pst_run run;
    pst_diff_side sides[PST_DIFF_SIDES];
    PST_LIST(size_t) keys;               /* among the result's columns */
    size_t known_fields[PST_DIFF_SIDES]; /* a longer row adds columns */
    bool trims;
    bool has_two_files;
    bool has_two_tables;
    pst_decimal tolerance;
    const pst_date_format *iso_dates;
    const pst_date_format *powercenter_dates;
    uint64_t overlooked[PST_DIFFERENT];
} pst_comparison;

PST_MUST_USE pst_status pst_comparison_advance(pst_comparison *comparison, size_t side, pst_error *error);

/* Moves past the headers. */
PST_MUST_USE pst_status pst_comparison_match_columns(pst_comparison *comparison, pst_error *error);
/* Adds a column for the next field of each side. */
void pst_comparison_add_column(pst_comparison *comparison);

/* Without what is overlooked, tolerance apart. */
pst_string pst_comparison_plain_value(const pst_comparison *comparison, pst_string value);
/* False unless the whole text is a number that a decimal holds exactly. */
bool pst_diff_read_number(pst_string text, pst_decimal *number);
void pst_comparison_add_pair(pst_comparison *comparison, const pst_diff_row *a, const pst_diff_row *b);
void pst_comparison_add_unpaired(pst_comparison *comparison, size_t side, const pst_diff_row *row);

PST_MUST_USE pst_status pst_comparison_pair_by_key(pst_comparison *comparison, pst_error *error);

/* A field that the row lacks is NULL. */
static inline pst_string pst_diff_field(const pst_diff_row *row, size_t field)
{
    return field < row->fields.count ? row->fields.items[field] : (pst_string){0};
}

static inline bool pst_diff_column_is_shared(const pst_diff_column *column)
{
    return column->fields[PST_DIFF_A] != PST_NO_FIELD && column->fields[PST_DIFF_B] != PST_NO_FIELD;
}
