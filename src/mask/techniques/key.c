/* Key masking: a permutation of the values, so that a key stays unique and its foreign keys follow. */
#include "connect/database/cell.h"
#include "mask/cipher/keys.h"
#include "mask/techniques/layout.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

static pst_status key_compile(pst_mask *mask, pst_error *error)
{
    const pst_mask_layout *layout = NULL;
    PST_TRY(pst_mask_layout_read(mask, &layout, error));
    mask->self = (void *)layout;
    /* A replacement may be a character that is kept elsewhere. */
    if (pst_rule_text(mask->rule, "mask_only") || pst_rule_text(mask->rule, "mask_except"))
        return pst_rule_flag(mask->rule, "unique", false)
                   ? PST_OK
                   : pst_mask_refuse_if_unique(mask, "a set of source characters, unless unique: true vouches for it,",
                                               error);
    return PST_OK;
}

static void apply_layout(pst_mask_call *call, const pst_mask_layout *layout)
{
    pst_scrambler scrambler = {.classify = pst_mask_layout_classify, .self = layout, .may_grow = true};
    pst_scramble(&scrambler, &call->work, call->in.strings, NULL, call->rows, call->out.strings);
    PST_EACH_ROW (row, call->rows) {
        if (call->mask->target.is_unique && !pst_mask_layout_holds(layout, call->in.strings[row]))
            pst_mask_reject(call, row);
    }
}

static void apply_to_date_texts(pst_mask_call *call)
{
    pst_date *dates = PST_NEW_ARRAY(call->work.scratch, pst_date, call->batch->evaluation.row_count);
    PST_EACH_ROW (row, call->rows) {
        if (!pst_iso_date_read(call->in.strings[row], &dates[row]))
            pst_mask_reject(call, row);
    }
    pst_permute_dates(&call->work, dates, call->rows, dates);
    PST_EACH_ROW (row, call->rows) {
        if (!call->is_unfit[row])
            call->out.strings[row] = pst_mask_rewrite_date(call->in.strings[row], dates[row], call->work.memory);
    }
}

static void key_apply(pst_mask_call *call)
{
    const pst_mask *mask = call->mask;
    if (mask->self)
        apply_layout(call, mask->self);
    else if (mask->target.content == PST_HOLDS_DATE_TEXT)
        apply_to_date_texts(call);
    else
        pst_permute_values(pst_mask_standard_scrambler(mask), &call->work, mask->target.type.kind, call->in, call->rows,
                           call->out);
}

static const pst_option key_options[] = {PST_LAYOUT_OPTIONS, {"case_insensitive", .kind = PST_OPTION_FLAG}, {0}};

const pst_technique pst_key_technique = {
    .form = {"key", "|scramble|", key_options},
    .kinds = PST_TAKES_PLAIN_VALUES,
    .contents = ~PST_HOLDING(PST_HOLDS_OPAQUE_TEXT),
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = key_compile,
    .apply = key_apply,
};

/* A postal code has too many forms for a dictionary, so it keeps the one that it has. */
const pst_technique pst_zip_technique = {
    .form = {"zip", "|zip_code|postal_code|postcode|", NULL},
    .kinds = PST_TAKES_NUMBERS | PST_TAKES_TEXT,
    .contents = PST_HOLDING(PST_HOLDS_NUMBER_TEXT),
    .uniqueness = PST_ALWAYS_UNIQUE,
    .apply = key_apply,
};
