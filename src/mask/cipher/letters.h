/* letters.h - which characters may take the place of which.
 *
 * A character stays in its alphabet: a digit among digits, a Greek capital among Greek capitals. So its mask has as
 * many bytes, and exists in the same code pages. The two cases of an alphabet run in step.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    PST_ASCII_SIZE = 128,
    PST_LARGEST_ALPHABET = 1 << 15,
};

/* A character, as a place in its alphabet. One that is kept has an alphabet of its own, of size 1. */
typedef struct {
    uint32_t index;
    uint32_t size;
    uint32_t first; /* of an alphabet that is a run of characters */
    uint32_t mark;  /* what the mask of the other characters may depend on, besides index */
    uint64_t reciprocal;
    const uint32_t *members; /* of any other alphabet */
} pst_letter;

static inline pst_letter pst_letter_in_run(uint32_t character, uint32_t first, uint32_t size)
{
    return (pst_letter){.index = character - first,
                        .size = size,
                        .first = first,
                        .mark = size > 1 ? size : first,
                        .reciprocal = (UINT64_C(1) << 63) / size + 1};
}

static inline pst_letter pst_letter_kept(uint32_t character)
{
    return pst_letter_in_run(character, character, 1);
}

static inline uint32_t pst_letter_character(const pst_letter *letter, uint32_t index)
{
    return letter->members ? letter->members[index] : letter->first + index;
}

/* Letters and digits of any script have alphabets. Blanks, punctuation and symbols are kept. */
pst_letter pst_letter_of(uint32_t character);
/* The members must ascend, and are borrowed. A character that is none of them gets some place, and is its own mark. */
pst_letter pst_letter_among(uint32_t character, const uint32_t *members, uint32_t count);
/* The same for a hexadecimal digit, in the case that is given. Any other character is kept. */
pst_letter pst_letter_hexadecimal(uint32_t character, bool is_upper);
