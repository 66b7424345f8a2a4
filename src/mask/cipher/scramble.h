/* scramble.h - a keyed permutation of text, in which every character stays in its alphabet.
 *
 * The first characters, up to 48 bits' worth, spell one number, which moves along a cycle that the rest of the text
 * chooses. The rest is then shifted by a stream that the masked number chooses. Both steps can be undone, so distinct
 * texts stay distinct, and a change anywhere changes everything. Trailing blanks are kept, and have no influence, so
 * CHAR and VARCHAR columns agree. Text that is not UTF-8 is taken as Latin 1.
 */
#pragma once

#include "mask/cipher/aes.h"
#include "mask/cipher/letters.h"
#include "value/vector.h"

/* Read-only once it is made. */
typedef struct {
    /* position counts characters from 0. */
    pst_letter (*classify)(const void *self, pst_string text, size_t position, uint32_t character);
    const void *self;
    const pst_letter *ascii; /* NULL, or what classify gives for each ASCII character wherever it stands */
    bool ignores_layout;     /* the kept characters among the first have no influence */
    bool may_grow;           /* an alphabet may have characters of more bytes than the one that they replace */
} pst_scrambler;

/* For a scrambler that looks at nothing but the character, and gives runs of ASCII for ASCII. */
void pst_scrambler_tabulate(pst_scrambler *scrambler, pst_arena *arena);
/* By pst_letter_of. */
pst_scrambler pst_standard_scrambler(pst_arena *arena);

typedef struct {
    pst_aes *aes;
    pst_arena *memory;  /* for the results */
    pst_arena *scratch; /* left as it was found */
} pst_cipher_work;

/* Sets out[row] for each of the rows; out may be in. tweaks, also by row, may be NULL. */
void pst_scramble(const pst_scrambler *scrambler, const pst_cipher_work *work, const pst_string *in,
                  const uint64_t *tweaks, pst_selection rows, pst_string *out);

static inline pst_string pst_without_trailing_blanks(pst_string text)
{
    while (text.length > 0 && text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}
