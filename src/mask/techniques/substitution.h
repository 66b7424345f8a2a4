/* substitution.h - the state of a substitution, which a dependent rule reads too. */
#pragma once

#include "mask/dictionary/choices.h"
#include "mask/dictionary/ledger.h"

#define PST_NO_PICK UINT32_MAX

typedef struct {
    pst_choices choices;
    pst_dictionary_source source;
    const pst_connection *storage;
    bool allots;
    bool has_dependents;
    pst_mask_ledger *ledger;
} pst_substitution;

/* NULL for a mask of another technique. */
pst_substitution *pst_substitution_of(const pst_mask *mask);
/* Those that a row may get. When it gives none, it has rejected the row. */
pst_choice_range pst_substitution_choices(pst_mask_call *call, size_t row);
/* The one that the draw points at, or the next that is not the value itself, which has this digest. */
const pst_choice *pst_pick_choice(pst_choice_range range, pst_block draw, uint64_t digest);

/* For a substitution with a ledger. Fills picks by row. */
void pst_allot_choices(pst_mask_call *call, uint32_t *picks);
