#include "mask/masker_internal.h"

#include <stdlib.h>

pst_status pst_mask_secret(const char **secret, pst_error *error)
{
    *secret = getenv(PST_MASK_SECRET_VARIABLE);
    if (*secret && !pst_text_is_blank(*secret))
        return PST_OK;
    return pst_fail(error, PST_INVALID,
                    "masking needs a secret, and " PST_MASK_SECRET_VARIABLE " is not set\n"
                    "Set it to a long random text, such as `openssl rand -hex 32` gives, and keep that text: the same "
                    "secret gives the same masks.");
}

pst_status pst_mask_require_secret(pst_error *error)
{
    const char *secret = NULL;
    return pst_mask_secret(&secret, error);
}

static pst_masker *start(const pst_masker_spec *spec, pst_arena *arena)
{
    pst_masker *masker = PST_NEW(arena, pst_masker);
    masker->spec = *spec;
    masker->arena = arena;
    masker->columns = PST_NEW_ARRAY(arena, pst_masker_column, spec->column_count);
    masker->standard = pst_standard_scrambler(arena);
    return masker;
}

static pst_status in_column(pst_status status, const pst_masker *masker, size_t column, pst_error *error)
{
    return pst_in_context(status, error, "column %s", masker->spec.columns[column].name);
}

pst_status pst_masker_new(const pst_masker_spec *spec, pst_arena *arena, pst_masker **masker, pst_error *error)
{
    *masker = start(spec, arena);
    for (size_t i = 0; i < spec->column_count; i++)
        PST_TRY(in_column(pst_masker_compile_column(*masker, i, error), *masker, i, error));
    return PST_OK;
}

pst_status pst_masker_try_alone(const pst_masker_spec *spec, pst_arena *arena, pst_error *error)
{
    pst_masker *masker = start(spec, arena);
    masker->is_alone = true;
    return pst_masker_compile_column(masker, 0, error);
}

bool pst_masker_reads(const pst_masker *masker, size_t column)
{
    return masker->columns[column].is_read;
}

bool pst_masker_is_ordered(const pst_masker *masker)
{
    return masker->is_ordered;
}

bool pst_masker_needs_whole_column(const pst_masker *masker)
{
    PST_EACH (mask, masker->masks) {
        if ((*mask)->technique->observe)
            return true;
    }
    return false;
}

/* A nested rule has the seed of the rule around it, unless it has its own. */
static uint64_t seed_of(const pst_mask *mask)
{
    return pst_rule_count(mask->rule, "seed", mask->whole ? seed_of(mask->whole) : 1);
}

pst_status pst_masker_open(pst_masker *masker, const pst_mask_environment *environment, pst_error *error)
{
    PST_EACH (each, masker->all_masks) {
        pst_mask *mask = *each;
        mask->key = pst_aes_derive_key(environment->secret, mask->technique->form.name, seed_of(mask));
        if (mask->technique->open)
            PST_TRY(in_column(mask->technique->open(mask, environment, error), masker, mask->column, error));
    }
    return PST_OK;
}

static pst_mask_batch start_batch(const pst_masker *masker, const pst_masker_input *input)
{
    pst_arena *scratch = input->evaluation.scratch;
    size_t column_count = masker->spec.column_count;
    pst_mask_batch batch = {
        .evaluation = input->evaluation,
        .columns = PST_NEW_ARRAY(scratch, pst_vector, pst_masker_value_slot(masker) + 1 + masker->variables.count),
        .picks = PST_NEW_ARRAY(scratch, const uint32_t *, column_count),
        .row_numbers = input->row_numbers,
        .has_failed = PST_NEW_ARRAY(scratch, bool, input->evaluation.row_count),
    };
    memcpy(batch.columns, input->evaluation.columns, column_count * sizeof *batch.columns);
    batch.evaluation.columns = batch.columns;
    return batch;
}

void pst_masker_observe(pst_masker *masker, const pst_masker_input *input)
{
    pst_arena_mark mark = pst_arena_position(input->evaluation.scratch);
    pst_mask_batch batch = start_batch(masker, input);
    PST_EACH (mask, masker->masks) {
        if ((*mask)->technique->observe)
            pst_mask_observe(*mask, &batch, batch.columns[(*mask)->column], input->rows);
    }
    pst_arena_rewind(input->evaluation.scratch, mark);
}

void pst_masker_seal(pst_masker *masker)
{
    PST_EACH (mask, masker->masks) {
        if ((*mask)->technique->seal)
            (*mask)->technique->seal(*mask);
    }
}

static pst_selection rows_left(const pst_mask_batch *batch, pst_selection rows)
{
    if (batch->failure_count == 0)
        return rows;
    pst_row *left = PST_TAKE_ARRAY(batch->evaluation.memory, pst_row, rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, rows) {
        if (!batch->has_failed[row])
            left[count++] = (pst_row)row;
    }
    return (pst_selection){left, count};
}

pst_selection pst_masker_apply(pst_masker *masker, const pst_masker_input *input, pst_vector *out)
{
    pst_arena_mark mark = pst_arena_position(input->evaluation.scratch);
    pst_mask_batch batch = start_batch(masker, input);
    PST_EACH (mask, masker->masks) {
        size_t column = (*mask)->column;
        out[column] = pst_mask_apply(*mask, &batch, batch.columns[column], input->rows);
        batch.columns[masker->spec.column_count + column] = out[column];
    }
    pst_selection rows = rows_left(&batch, input->rows);
    pst_arena_rewind(input->evaluation.scratch, mark);
    return rows;
}

void pst_masker_close(pst_masker *masker)
{
    PST_EACH (mask, masker->all_masks) {
        if ((*mask)->technique->close)
            (*mask)->technique->close(*mask);
    }
}
