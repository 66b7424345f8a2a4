/* record.h - the layout of a mainframe file: where each column lies, how it is stored, and how records are parted.
 *
 * It comes from a COBOL definition with its FLATFILE, or from a PowerExchange definition with the settings that stand
 * in for its data map. A layout lives in the plan's arena and is read-only.
 */
#pragma once

#include "base/code_page.h"
#include "connect/cobol/numbers.h"
#include "engine/connector.h"

enum {
    PST_DESCRIPTOR_BYTES = 4, /* a record descriptor word: the length, itself included, and two zeros */
    PST_LONGEST_RECORD = 1 << 24,
};

typedef struct {
    const char *name;
    pst_type type; /* of the values exchanged */
    bool is_used;
    size_t offset;
    pst_cobol_number form;
    bool is_national; /* PIC N or G: two bytes a character, without shift codes */
    bool is_record;   /* all the bytes of the record, however many it has; only the first field can be */
    bool is_overlaid; /* other fields have the same bytes, so it is normal for them to mean nothing here */
} pst_record_field;

typedef enum {
    PST_RECORDS_FIXED,
    PST_RECORDS_IN_LINES,
    PST_RECORDS_DESCRIBED,
} pst_record_framing;

typedef struct {
    pst_record_field *fields; /* by column */
    size_t field_count;
    size_t width;
    bool has_binary; /* so a byte that looks like a line break may be data */

    const pst_code_page *code_page;
    bool is_ebcdic;
    bool is_unicode;
    char space;
    char line_feed;

    pst_record_framing framing;
    size_t pad_bytes;  /* after a fixed record */
    pst_string ending; /* what a writer puts there */

    uint64_t skipped_records;
    pst_string null_character; /* empty for none */
    bool repeats_null;
    bool strips_blanks;
    bool cuts_at_nul;
} pst_record_layout;

PST_MUST_USE pst_status pst_layout_from_copybook(const pst_connector_spec *spec, pst_record_layout *layout,
                                                 pst_error *error);
PST_MUST_USE pst_status pst_layout_from_data_map(const pst_connector_spec *spec, bool is_target,
                                                 pst_record_layout *layout, pst_error *error);

/* For those two. Sets the code page and what follows from it, and makes room for the fields. */
PST_MUST_USE pst_status pst_record_layout_start(const pst_connector_spec *spec, const char *code_page,
                                                pst_record_layout *layout, pst_error *error);
/* Checks the field's form against its width and its column's type. */
PST_MUST_USE pst_status pst_record_field_check(const pst_record_field *field, pst_error *error);

/* Whether text must be converted. In ASCII mode only EBCDIC is, and to Latin-1. */
static inline bool pst_record_converts_text(const pst_record_layout *layout)
{
    return layout->is_unicode || layout->is_ebcdic;
}
