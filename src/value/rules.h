/* rules.h - the settings of a service and a session that change what a value means.
 *
 * Filled before a plan is built and read-only afterwards. Plans borrow it.
 */
#pragma once

#include "base/buffer.h"
#include "base/code_page.h"
#include "base/collation.h"
#include "value/date.h"
#include "value/date_format.h"
#include "value/vector.h"

typedef enum {
    PST_NULL_COMPARES_AS_NULL,
    PST_NULL_COMPARES_HIGH,
    PST_NULL_COMPARES_LOW,
} pst_null_comparison;

typedef struct {
    bool is_unicode; /* strings are valid UTF-8, counted in UTF-16 units; otherwise they are bytes */
    bool high_precision;
    bool divides_exactly;  /* also by a constant */
    bool drops_subseconds; /* Pre 85 Timestamp Compatibility */
    bool is_confidential;  /* no value of a row may reach a message, a log or a reject file */
    bool aggregates_null_as_zero;
    bool aggregates_rows_as_inserts;
    pst_null_comparison null_comparison;
    const char *hash_code_page;     /* the bytes that MD5, CRC32 and ENC_BASE64 see in Unicode mode; NULL when unset */
    const pst_collation *collation; /* the session's sort order; NULL for binary */
    const pst_code_page *service_code_page; /* NULL for UTF-8 */
    const pst_code_page *literal_code_page; /* ASCII mode: the bytes of the strings in expressions; NULL for UTF-8 */
    pst_clock clock;
    bool is_clock_held; /* it is pinned only so that a recovery can repeat the rows */
    pst_date session_start;
    pst_date workflow_start;
    const pst_date_format *date_writer; /* the session's DateTime Format String */
    const pst_date_format *date_reader;
    const pst_date_format *log_date_writer; /* DateDisplayFormat; may be NULL */
} pst_rules;

/* What a confidential session shows in the place of a value. */
#define PST_WITHHELD "(withheld)"

#define PST_DEFAULT_DATE_FORMAT "MM/DD/YYYY HH24:MI:SS.US"

/* High or Low; any other name, and NULL, give the default. */
pst_null_comparison pst_null_comparison_named(const char *name);
/* Sets date_writer and date_reader. The clock must be set already. */
PST_MUST_USE pst_status pst_rules_set_date_format(pst_rules *rules, const char *format, pst_arena *arena,
                                                  pst_error *error);

/* Adds a value that is not NULL, as logs and reject files show it. */
void pst_rules_add_text(const pst_rules *rules, pst_kind kind, pst_value value, pst_buffer *line);

/* Orders two values that are not NULL, strings by the session's sort order. */
static inline int pst_rules_compare(const pst_rules *rules, pst_kind kind, pst_value left, pst_value right)
{
    if (kind == PST_STRING && rules->collation)
        return pst_collation_compare(rules->collation, left.string, right.string);
    return pst_value_compare(kind, left, right);
}

/* What logs and reject files are converted to. NULL where their bytes stay as they are. */
static inline const pst_code_page *pst_rules_report_code_page(const pst_rules *rules)
{
    return rules->is_unicode ? rules->service_code_page : NULL;
}
