/* Substitution with a ledger: a value keeps the mask that it got first, and a new one gets a mask that is free. */
#include "mask/techniques/substitution.h"
#include "mask/values.h"

/* Random tries come before a search, so that taken rows do not pile up. */
static const pst_choice *find_free(const pst_mask_ledger *ledger, pst_choice_range range, pst_block draw,
                                   uint64_t digest)
{
    const size_t random_tries = 32;
    const pst_choice *own = NULL;
    for (size_t tries = 0, place = 0; tries < random_tries + range.count; tries++) {
        place = tries < random_tries ? pst_draw_below(&draw, range.count) : (place + 1) % range.count;
        const pst_choice *choice = &range.items[place];
        if (pst_mask_ledger_has_given(ledger, choice->text))
            continue;
        if (choice->digest != digest)
            return choice;
        own = choice;
    }
    return own;
}

static void allot(pst_mask_call *call, size_t row, pst_block draw)
{
    const pst_mask *mask = call->mask;
    pst_substitution *self = mask->self;
    pst_kind kind = mask->target.type.kind;
    pst_choice_range range = pst_substitution_choices(call, row);
    uint64_t digest = pst_mask_digest(kind, pst_vector_get(call->in, kind, row), true).low;
    if (range.count == 0)
        return;
    const pst_choice *choice = self->allots ? find_free(self->ledger, range, draw, digest) : NULL;
    if (!choice && mask->target.is_unique) {
        pst_mask_abort(call, row, "the dictionary has fewer values than the column has distinct ones");
        return;
    }
    /* Once the whole dictionary is spread, searching it again would find nothing. */
    self->allots = choice || mask->target.is_unique || (self->allots && range.count < self->choices.all.count);
    pst_mask_ledger_add(self->ledger, draw, (choice ? choice : pst_pick_choice(range, draw, digest))->text);
}

static pst_status allot_new(pst_mask_call *call, const pst_block *draws, pst_error *error)
{
    pst_mask_ledger *ledger = ((const pst_substitution *)call->mask->self)->ledger;
    pst_string known;
    size_t first = 0;
    while (first < call->rows.count && pst_mask_ledger_find(ledger, draws[first], &known))
        first++;
    if (first == call->rows.count)
        return PST_OK;
    PST_TRY(pst_mask_ledger_begin(ledger, error));
    for (size_t i = first; i < call->rows.count; i++) {
        if (!pst_mask_ledger_find(ledger, draws[i], &known))
            allot(call, call->rows.rows[i], draws[i]);
    }
    return pst_mask_ledger_end(ledger, error);
}

/* A mask that the dictionary has lost has no row. */
static uint32_t row_of(pst_choice_range range, pst_string mask)
{
    for (size_t i = 0; i < range.count; i++) {
        if (pst_string_equals(range.items[i].text, mask))
            return range.items[i].row;
    }
    return PST_NO_PICK;
}

void pst_allot_choices(pst_mask_call *call, uint32_t *picks)
{
    const pst_mask *mask = call->mask;
    const pst_substitution *self = mask->self;
    const pst_block *draws = pst_mask_draw(call, !mask->target.is_unique);
    pst_error error;
    if (allot_new(call, draws, &error) != PST_OK)
        pst_mask_abort(call, call->rows.rows[0], error.message);
    for (size_t i = 0; i < call->rows.count; i++) {
        size_t row = call->rows.rows[i];
        pst_string text;
        pst_value value = {.is_null = true};
        bool is_found = pst_mask_ledger_find(self->ledger, draws[i], &text);
        if (is_found && !pst_mask_value_read(text, mask->target.type, mask->target.content, &value))
            pst_mask_abort(call, row, "the stored mask does not fit this column");
        else if (is_found && self->has_dependents)
            picks[row] = row_of(pst_choices_for(&self->choices, call, row), text);
        pst_vector_set(call->out, mask->target.type.kind, row, value);
    }
}
