/* date_format.h - PowerCenter's date format strings, compiled once and then used for any number of values.
 *
 * A compiled format lives in its arena and is read-only, so threads may share it.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "value/date.h"

typedef struct pst_date_format pst_date_format;

/* In place of a format: YYYY-MM-DD, then a blank or T and the time as far as it goes. Written with the seconds, and
 * with a fraction only where there is one. */
#define PST_ISO_DATE_FORMAT "ISO"

typedef enum {
    PST_DATE_WRITE,
    PST_DATE_READ,
    PST_DATE_READ_SESSION, /* the session's own format: text may also stop after the date or after the seconds */
} pst_date_use;

/* current_year settles YY and RR on reading. Fails with PST_INVALID on a format that does not serve the use. */
PST_MUST_USE pst_status pst_date_format_compile(pst_string text, pst_date_use use, int current_year, pst_arena *arena,
                                                const pst_date_format **format, pst_error *error);
/* The most bytes that pst_date_write can write. */
size_t pst_date_format_capacity(const pst_date_format *format);
/* Returns the number of bytes written; adds no NUL. */
size_t pst_date_write(const pst_date_format *format, pst_date date, char *text);
/* False when the text does not fit the format or names no real date. */
bool pst_date_read(const pst_date_format *format, pst_string text, pst_date *date);
