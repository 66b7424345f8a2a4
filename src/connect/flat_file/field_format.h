/* field_format.h - how one column looks in a file: its date format or separators, and its place in a fixed record. */
#pragma once

#include "engine/connector.h"

typedef struct {
    const char *name;
    const char *heading; /* what a header calls it */
    pst_type type;       /* of the values exchanged with the engine */
    bool is_used;
    bool is_file_name; /* CurrentlyProcessedFileName, which is not in the file */

    size_t offset; /* fixed width only; in the file's bytes */
    size_t width;

    const pst_date_format *date_format;
    const char *date_format_text;
    char thousand_separator; /* NUL when there is none */
    char decimal_separator;
    bool is_floating; /* a number with no scale of its own */
    int scale;        /* the file's, which the type's need not be */
} pst_field_format;

typedef enum {
    PST_FILE_READ,
    PST_FILE_WRITE,
} pst_file_use;

/* One format for each of the spec's columns, in the spec's arena. */
PST_MUST_USE pst_status pst_field_formats_bind(const pst_connector_spec *spec, pst_file_use use,
                                               const pst_field_format **formats, pst_error *error);
