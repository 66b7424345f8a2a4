/* layout.h - all the settings of one flat file, checked and put in the form that reading or writing needs.
 *
 * A layout lives in the plan's arena and is read-only. Only the settings of its own kind of file are looked at,
 * since exports keep junk in the others.
 */
#pragma once

#include "base/code_page.h"
#include "connect/flat_file/dialect.h"
#include "connect/flat_file/field_format.h"

typedef struct {
    const pst_field_format *fields;
    size_t field_count;
    size_t stored_field_count;      /* those that are in the file */
    const pst_code_page *code_page; /* NULL in ASCII mode, where bytes move unconverted */
    bool is_delimited;
    bool is_confidential;
    pst_file_dialect dialect;
    bool has_header; /* a plain one, which is matched by name */
    bool quotes_where_needed;
    bool may_be_compressed;

    /* Reading. */
    bool decodes_first; /* the code page hides the delimiters, so the whole text becomes UTF-8 before it is cut */
    uint64_t skipped_rows;
    size_t longest_row;
    bool cuts_at_nul;
    bool drops_subseconds;
    bool is_strict;
    bool trims;
    bool has_chosen_trimming;
    pst_string null_text;

    /* Fixed width. Its characters are in the file's own bytes. */
    size_t record_width;
    size_t pad_bytes;
    bool is_line_sequential;
    bool strips_blanks;
    bool repeats_null;
    bool rejects_cut_text; /* whose characters fit its field, while their bytes do not */
    pst_string null_character;
    pst_string space;
    pst_string line_feed;
    pst_string carriage_return;
} pst_file_layout;

PST_MUST_USE pst_status pst_file_layout_bind(const pst_connector_spec *spec, pst_file_use use,
                                             const pst_file_layout **layout, pst_error *error);

/* NULL_CHARACTER in the file's own bytes, for other kinds of fixed records. */
PST_MUST_USE pst_status pst_find_null_character(const pst_connector_spec *spec, const pst_code_page *code_page,
                                                pst_string *bytes, pst_error *error);

/* For messages: a setting's name as the job spells it. Only YAML jobs have strict rows. */
const char *pst_layout_setting_name(const pst_file_layout *layout, const char *name);

/* Whether a field's bytes may be taken for ASCII wherever they are below 128. */
static inline bool pst_layout_extends_ascii(const pst_file_layout *layout)
{
    return !layout->code_page || layout->code_page->extends_ascii;
}

/* Whether the file's bytes are already what the engine keeps in strings. */
static inline bool pst_layout_is_native(const pst_file_layout *layout)
{
    return !layout->code_page || layout->code_page->is_utf8;
}
