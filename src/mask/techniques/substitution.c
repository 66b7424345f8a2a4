/* Substitution: a value's secret digest picks a row of a dictionary. */
#include "mask/techniques/substitution.h"

#include "mask/techniques/techniques.h"
#include "mask/values.h"

#include <ctype.h>
#include <inttypes.h>

static void substitution_apply(pst_mask_call *call);

pst_substitution *pst_substitution_of(const pst_mask *mask)
{
    return mask->technique->apply == substitution_apply ? mask->self : NULL;
}

const char *pst_storage_connection(const pst_rule *rule)
{
    const char *name = pst_rule_text(rule, "storage");
    if (!name || pst_same_name(name, "false") || pst_same_name(name, "no"))
        return NULL;
    return pst_same_name(name, "true") || pst_same_name(name, "yes") ? PST_STORAGE_CONNECTION : name;
}

bool pst_allots_dictionary_rows(const pst_rule *rule)
{
    return pst_technique_of(rule)->apply == substitution_apply &&
           (pst_rule_flag(rule, "unique", false) || pst_rule_flag(rule, "spread", false));
}

static pst_status read_dictionary(pst_mask *mask, pst_substitution *self, pst_error *error)
{
    const pst_dictionary *dictionary = &self->choices.dictionary;
    const char *name = pst_rule_text(mask->rule, "column");
    size_t column = 0;
    PST_TRY(pst_dictionary_read(&self->source, mask->arena, &self->choices.dictionary, error));
    PST_TRY(pst_dictionary_find_column(dictionary, name, mask->target.type.precision, mask->arena, &column, error));
    PST_TRY(pst_choices_list(&self->choices, mask, column, error));
    uint64_t row_count = mask->target.is_unique ? pst_rule_count(mask->rule, "target_rows", 0) : 0;
    size_t distinct_count = row_count ? pst_choices_distinct_count(&self->choices, mask->arena) : 0;
    if (row_count > distinct_count)
        return pst_fail(error, PST_INVALID,
                        "the column is UNIQUE and has %" PRIu64
                        " rows, but only %zu values of the dictionary %s fit it",
                        row_count, distinct_count, dictionary->name);
    return PST_OK;
}

static pst_status substitution_compile(pst_mask *mask, pst_error *error)
{
    pst_substitution *self = PST_NEW(mask->arena, pst_substitution);
    const pst_rule *rule = mask->rule;
    const char *storage = pst_storage_connection(rule);
    mask->self = self;
    self->source = (pst_dictionary_source){rule, mask->technique->dictionary, .rules = mask->rules};
    self->allots = pst_allots_dictionary_rows(rule);
    PST_TRY(pst_dictionary_check(&self->source, error));
    PST_TRY(pst_choices_read_conditions(&self->choices, mask, error));
    if ((self->allots || storage) && !mask->is_repeatable)
        return pst_fail(error, PST_INVALID, "unique, spread and storage are for repeatable substitutions");
    if (self->allots || storage)
        pst_mask_require_order(mask);
    if (storage)
        PST_TRY(pst_mask_find_connection(mask, storage, &self->storage, error));
    if (pst_rule_text(rule, "table"))
        PST_TRY(pst_mask_find_connection(mask, pst_dictionary_connection(rule), &self->source.connection, error));
    return pst_dictionary_is_outside(rule) ? PST_OK : read_dictionary(mask, self, error);
}

/* Another secret, seed, dictionary or column of it has another ledger. */
static const char *ledger_name(const pst_mask *mask, const pst_substitution *self)
{
    const char *column = pst_rule_text(mask->rule, "column");
    const char *parts = pst_arena_format(mask->arena, "%s/%s/%d", self->choices.dictionary.name, column ? column : "",
                                         mask->target.is_unique);
    pst_block digest = pst_mask_digest(PST_STRING, (pst_value){.string = pst_string_of(parts)}, true);
    pst_aes *aes = pst_aes_open(&mask->key);
    pst_aes_encrypt(aes, &digest, 1);
    pst_aes_close(aes);
    return pst_arena_format(mask->arena, "%016" PRIx64, digest.low);
}

static pst_status substitution_open(pst_mask *mask, const pst_mask_environment *environment, pst_error *error)
{
    pst_substitution *self = mask->self;
    self->source.scratch_folder = environment->scratch_folder;
    if (pst_dictionary_is_outside(mask->rule))
        PST_TRY(read_dictionary(mask, self, error));
    if (!self->allots && !self->storage)
        return PST_OK;
    pst_mask_ledger_spec spec = {{self->storage, PST_DATABASE_WRITE, mask->rules, environment->scratch_folder},
                                 ledger_name(mask, self),
                                 environment->budget};
    return pst_mask_ledger_open(&spec, &self->ledger, error);
}

static void substitution_close(pst_mask *mask)
{
    pst_substitution *self = mask->self;
    pst_mask_ledger_close(self->ledger);
    self->ledger = NULL;
}

pst_choice_range pst_substitution_choices(pst_mask_call *call, size_t row)
{
    const pst_substitution *self = call->mask->self;
    pst_choice_range range = pst_choices_for(&self->choices, call, row);
    if (range.count > 0)
        return range;
    if (call->mask->on_unfit == PST_SCRAMBLE_IT)
        return self->choices.all;
    pst_mask_reject(call, row);
    return range;
}

const pst_choice *pst_pick_choice(pst_choice_range range, pst_block draw, uint64_t digest)
{
    size_t picked = pst_bits_below(draw.low, range.count);
    if (range.items[picked].digest == digest)
        picked = pst_bits_below(draw.high, range.count);
    for (size_t tries = 1; range.items[picked].digest == digest && tries < range.count; tries++)
        picked = (picked + 1) % range.count;
    return &range.items[picked];
}

/* Capitals for capitals. */
static pst_string in_case_of(const pst_mask_call *call, pst_string real, pst_string mask)
{
    size_t capital_count = 0;
    for (size_t i = 0; i < real.length; i++) {
        if ((uint8_t)(real.bytes[i] - 'a') < 26)
            return mask;
        capital_count += (uint8_t)(real.bytes[i] - 'A') < 26;
    }
    if (capital_count < 2)
        return mask;
    char *capitals = pst_arena_take(call->work.memory, mask.length);
    for (size_t i = 0; i < mask.length; i++)
        capitals[i] = (char)toupper((uint8_t)mask.bytes[i]);
    return (pst_string){capitals, mask.length};
}

static void pick_by_digest(pst_mask_call *call, uint32_t *picks)
{
    const pst_substitution *self = call->mask->self;
    pst_kind kind = call->mask->target.type.kind;
    bool follows_case = kind == PST_STRING && self->choices.dictionary.is_built_in;
    pst_block *digests = PST_TAKE_ARRAY(call->work.scratch, pst_block, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++)
        digests[i] = pst_mask_digest(kind, pst_vector_get(call->in, kind, call->rows.rows[i]), true);
    pst_block *draws = pst_arena_copy(call->work.scratch, digests, call->rows.count * sizeof *digests);
    pst_mask_draw_from(call, draws);
    for (size_t i = 0; i < call->rows.count; i++) {
        size_t row = call->rows.rows[i];
        pst_choice_range range =
            self->choices.conditions.count ? pst_substitution_choices(call, row) : self->choices.all;
        if (range.count == 0)
            continue;
        const pst_choice *choice = pst_pick_choice(range, draws[i], digests[i].low);
        picks[row] = choice->row;
        pst_vector_set(call->out, kind, row, choice->value);
        if (follows_case)
            call->out.strings[row] = in_case_of(call, call->in.strings[row], choice->text);
    }
}

static void substitution_apply(pst_mask_call *call)
{
    const pst_substitution *self = call->mask->self;
    size_t row_count = call->batch->evaluation.row_count;
    uint32_t *picks = PST_TAKE_ARRAY(call->work.memory, uint32_t, row_count);
    memset(picks, UINT8_MAX, row_count * sizeof *picks);
    if (!call->mask->whole)
        call->batch->picks[call->mask->column] = picks;
    if (self->ledger)
        pst_allot_choices(call, picks);
    else
        pick_by_digest(call, picks);
}

static const pst_option options[] = {
    PST_DICTIONARY_OPTIONS,
    {"lookup", .kind = PST_OPTION_MAP},
    {"spread", .kind = PST_OPTION_FLAG},
    {"storage", .kind = PST_OPTION_TEXT},
    {0},
};

#define SUBSTITUTION(rule_name, other_names, built_in, taken_kinds, taken_contents)                                    \
    {                                                                                                                  \
        .form = {(rule_name), (other_names), options}, .kinds = (taken_kinds), .contents = (taken_contents),           \
        .uniqueness = PST_UNIQUE_ON_REQUEST, .dictionary = (built_in), .compile = substitution_compile,                \
        .open = substitution_open, .apply = substitution_apply, .close = substitution_close,                           \
    }
#define NAMED_AFTER(rule_name, other_names, built_in) SUBSTITUTION(rule_name, other_names, built_in, PST_TAKES_TEXT, 0)

const pst_technique pst_substitution_techniques[] = {
    SUBSTITUTION("substitution", "|substitute|dictionary|", NULL, PST_TAKES_PLAIN_VALUES, PST_HOLDING_ANYTHING),
    NAMED_AFTER("first_name", "|firstname|given_name|", "first_names"),
    NAMED_AFTER("last_name", "|lastname|surname|", "last_names"),
    NAMED_AFTER("full_name", "|name|", "full_names"),
    NAMED_AFTER("street", "|address|", "streets"),
    NAMED_AFTER("city", "|town|", "cities"),
    NAMED_AFTER("state", NULL, "states"),
    NAMED_AFTER("country", NULL, "countries"),
    NAMED_AFTER("company", NULL, "companies"),
    NAMED_AFTER("job_title", "|job|", "job_titles"),
};
