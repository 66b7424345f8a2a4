/* keys.h - a keyed permutation of the values of each type, on which a key and its foreign keys agree.
 *
 * A number's mask does not depend on its type: 42, 42.00 and the text "42" all get the same digits. It has the sign and
 * the digit count of the number, and fits every integer type that the number fits. Zero stays zero.
 */
#pragma once

#include "mask/cipher/scramble.h"

/* Sets the value in out for each of the rows, which must not be NULL. standard is the standard scrambler. */
void pst_permute_values(const pst_scrambler *standard, const pst_cipher_work *work, pst_kind kind, pst_vector in,
                        pst_selection rows, pst_vector out);

/* A leap year stays one, a month keeps its length, and the parts of a time that are zero stay so. */
void pst_permute_dates(const pst_cipher_work *work, const pst_date *in, pst_selection rows, pst_date *out);
