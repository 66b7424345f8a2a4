/* ledger.h - which value has got which mask, for substitutions that must be unique or must outlast their dictionary.
 *
 * It knows a value only by a digest that the secret has keyed. With a connection it lives in the table penstock_masks,
 * which sessions share: between begin and end one session has it to itself. It belongs to one thread at a time.
 */
#pragma once

#include "base/budget.h"
#include "connect/database/database.h"
#include "mask/cipher/aes.h"

typedef struct pst_mask_ledger pst_mask_ledger;

typedef struct {
    pst_database_spec database; /* its connection is NULL for a ledger in memory alone */
    const char *name;           /* of this ledger among those of the table; at most 64 characters */
    pst_budget *budget;         /* NULL for one that will not be used, and so need not connect */
} pst_mask_ledger_spec;

/* Touches no table. */
PST_MUST_USE pst_status pst_mask_ledger_open(const pst_mask_ledger_spec *spec, pst_mask_ledger **ledger,
                                             pst_error *error);
void pst_mask_ledger_close(pst_mask_ledger *ledger); /* accepts NULL */

/* Masks last until close. False when the digest has none. */
bool pst_mask_ledger_find(const pst_mask_ledger *ledger, pst_block digest, pst_string *mask);
bool pst_mask_ledger_has_given(const pst_mask_ledger *ledger, pst_string mask);

/* Begin reads what other sessions have added, and end writes what this one has. */
PST_MUST_USE pst_status pst_mask_ledger_begin(pst_mask_ledger *ledger, pst_error *error);
void pst_mask_ledger_add(pst_mask_ledger *ledger, pst_block digest, pst_string mask);
PST_MUST_USE pst_status pst_mask_ledger_end(pst_mask_ledger *ledger, pst_error *error);
