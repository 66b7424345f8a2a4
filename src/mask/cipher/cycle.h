/* cycle.h - the keyed permutation behind every mask that is unique without storage.
 *
 * The key and a tweak put the numbers below a size on one secret cycle, and each number moves to the next. So distinct
 * numbers stay distinct, and unlike under a plain cipher none stays as it is. The cycle is P^-1(P(x) + 1), where P is
 * a Feistel network of five AES rounds; a result that lies past the size moves on until it does not.
 */
#pragma once

#include "mask/cipher/aes.h"

typedef struct {
    uint64_t value;
    uint64_t size; /* above value, and at most 2^63 */
    uint64_t tweak;
} pst_cycle_place;

/* Replaces each value. */
void pst_cycle_advance(pst_aes *aes, pst_cycle_place *places, size_t count);
