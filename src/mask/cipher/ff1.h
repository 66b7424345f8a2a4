/* ff1.h - format-preserving encryption by FF1, of NIST SP 800-38G.
 *
 * Each numeral has a radix of its own. Where they are all equal this is FF1 exactly; otherwise it is the same network
 * over a mixed radix, which lets a letter stay a letter beside a digit that stays a digit.
 */
#pragma once

#include "base/arena.h"
#include "mask/cipher/aes.h"

typedef struct {
    uint32_t value;
    uint32_t radix; /* from 1 to 65536 */
} pst_ff1_numeral;

/* Both work in place, and leave the scratch arena as they found it. */
void pst_ff1_encrypt(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, pst_arena *scratch);
void pst_ff1_decrypt(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, pst_arena *scratch);
