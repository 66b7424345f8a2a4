/* layout.h - the mask format and the source and result characters of key and random masking.
 *
 * A layout lives in its arena and is read-only.
 */
#pragma once

#include "mask/technique.h"

#define PST_LAYOUT_OPTIONS                                                                                             \
    {"format", .kind = PST_OPTION_TEXT}, {"mask_only", .kind = PST_OPTION_TEXT},                                       \
        {"mask_except", .kind = PST_OPTION_TEXT}, {"use_only", .kind = PST_OPTION_TEXT},                               \
    {                                                                                                                  \
        "use_except", .kind = PST_OPTION_TEXT                                                                          \
    }

typedef struct pst_mask_layout pst_mask_layout;

/* *layout is NULL for a rule that has none of the options. */
PST_MUST_USE pst_status pst_mask_layout_read(const pst_mask *mask, const pst_mask_layout **layout, pst_error *error);
/* The alphabet for the character at a position, as a scrambler's classify. */
pst_letter pst_mask_layout_classify(const void *layout, pst_string text, size_t position, uint32_t character);
/* Whether each character that is replaced could also be a replacement. Only then are the masks sure to be unique. */
bool pst_mask_layout_holds(const pst_mask_layout *layout, pst_string text);
