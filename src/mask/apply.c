/* A mask on its way over a column: what is done before and after the technique, and with the values that are unfit. */
#include "mask/cipher/keys.h"
#include "mask/masker_internal.h"
#include "mask/values.h"

static void fail_row(pst_mask_call *call, size_t row, bool is_abort, const char *message)
{
    pst_mask_batch *batch = call->batch;
    call->out.nulls[row] = true;
    if (batch->has_failed[row])
        return;
    batch->has_failed[row] = true;
    batch->failure_count++;
    const char *column = call->mask->masker->spec.columns[call->mask->column].name;
    *PST_APPEND(call->work.memory, *batch->evaluation.errors) =
        (pst_row_error){.row = (pst_row)row, .is_abort = is_abort, .port = column, .message = message};
}

void pst_mask_abort(pst_mask_call *call, size_t row, const char *message)
{
    fail_row(call, row, true, pst_arena_text(call->work.memory, message));
}

/* An expression's own messages quote the values that it met, so they go no further. */
static pst_evaluation quiet_evaluation(pst_mask_call *call, pst_vector in, pst_row_errors *errors)
{
    call->batch->columns[pst_masker_value_slot(call->mask->masker)] = in;
    pst_evaluation evaluation = call->batch->evaluation;
    evaluation.errors = errors;
    return evaluation;
}

static void reject_failures(pst_mask_call *call, const pst_row_errors *errors)
{
    PST_EACH (error, *errors) {
        if (error->is_abort)
            pst_mask_abort(call, error->row, "an expression of the masking rule called ABORT");
        else
            pst_mask_reject(call, error->row);
    }
}

pst_vector pst_mask_evaluate(pst_mask_call *call, const pst_expr *expr, pst_vector in, pst_selection *rows)
{
    pst_row_errors errors = {0};
    pst_evaluation evaluation = quiet_evaluation(call, in, &errors);
    pst_vector result = pst_expr_evaluate(expr, &evaluation, rows);
    reject_failures(call, &errors);
    return result;
}

pst_selection pst_mask_select(pst_mask_call *call, const pst_expr *condition, pst_selection *rows)
{
    pst_row_errors errors = {0};
    pst_evaluation evaluation = quiet_evaluation(call, call->in, &errors);
    pst_selection chosen = pst_expr_select(condition, &evaluation, rows);
    reject_failures(call, &errors);
    return chosen;
}

static uint64_t identity_of(const pst_mask_call *call, size_t row)
{
    const pst_mask *mask = call->mask;
    uint64_t identity = mask->row_key.count ? 0 : (uint64_t)call->batch->row_numbers[row];
    PST_EACH (column, mask->row_key) {
        pst_kind kind = mask->masker->spec.columns[*column].type.kind;
        pst_block digest = pst_mask_digest(kind, pst_vector_get(call->batch->columns[*column], kind, row), false);
        identity = pst_mix(pst_mix(identity, digest.low), digest.high);
    }
    /* Two columns with equal values and equal rules must not move in step. */
    return pst_mix(pst_mix(0, identity), mask->column + 1);
}

void pst_mask_draw_from(pst_mask_call *call, pst_block *digests)
{
    for (size_t i = 0; i < call->rows.count && !call->mask->is_repeatable; i++)
        digests[i].high ^= identity_of(call, call->rows.rows[i]);
    pst_aes_encrypt(call->work.aes, digests, call->rows.count);
}

pst_block *pst_mask_draw(pst_mask_call *call, bool ignores_case)
{
    pst_kind kind = call->mask->target.type.kind;
    pst_block *draws = PST_TAKE_ARRAY(call->work.scratch, pst_block, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++)
        draws[i] = pst_mask_digest(kind, pst_vector_get(call->in, kind, call->rows.rows[i]), ignores_case);
    pst_mask_draw_from(call, draws);
    return draws;
}

static pst_vector copy_of(pst_mask_call *call, pst_vector from, pst_selection rows)
{
    pst_kind kind = call->mask->target.type.kind;
    pst_vector copy = pst_vector_new(call->work.memory, kind, call->batch->evaluation.row_count);
    pst_vector_copy(copy, from, kind, rows);
    return copy;
}

static void trim(pst_mask_call *call)
{
    call->in = copy_of(call, call->in, call->rows);
    PST_EACH_ROW (row, call->rows) {
        if (call->in.nulls[row])
            continue;
        pst_string text = pst_without_trailing_blanks(call->in.strings[row]);
        while (text.length > 0 && *text.bytes == ' ')
            text = (pst_string){text.bytes + 1, text.length - 1};
        call->in.strings[row] = text;
    }
}

/* Text that stands for no particular number or date is as good as NULL. */
static bool is_blank(const pst_mask_target *target, pst_string text)
{
    static const char *const words[] = {"infinity", "-infinity", "NaN", "0000-00-00", "0000-00-00 00:00:00"};
    bool has_words = target->content == PST_HOLDS_NUMBER_TEXT || target->content == PST_HOLDS_DATE_TEXT;
    for (size_t i = 0; has_words && i < PST_COUNT_OF(words); i++) {
        if (text.length == strlen(words[i]) && strncasecmp(text.bytes, words[i], text.length) == 0)
            return true;
    }
    return pst_without_trailing_blanks(text).length == 0;
}

static void settle_null(pst_mask_call *call, size_t row, pst_mask_policy policy)
{
    pst_kind kind = call->mask->target.type.kind;
    if (policy == PST_SKIP_ROW || policy == PST_FAIL_SESSION)
        fail_row(call, row, policy == PST_FAIL_SESSION, "the value to be masked is NULL or blank");
    else if (policy == PST_USE_DEFAULT)
        pst_vector_set(call->out, kind, row, call->mask->default_value);
    else
        pst_vector_set(call->out, kind, row, pst_vector_get(call->in, kind, row));
}

static void fill_nulls(pst_mask_call *call)
{
    pst_kind kind = call->mask->target.type.kind;
    call->in = copy_of(call, call->in, call->rows);
    PST_EACH_ROW (row, call->rows) {
        if (call->in.nulls[row])
            pst_vector_set(call->in, kind, row, pst_value_zero(kind));
    }
}

/* Leaves in the call's rows those that the technique is to see. */
static void set_nulls_aside(pst_mask_call *call, pst_mask_policy policy)
{
    const pst_mask *mask = call->mask;
    pst_kind kind = mask->target.type.kind;
    pst_row *rows = PST_TAKE_ARRAY(call->work.scratch, pst_row, call->rows.count);
    size_t count = 0;
    if (policy == PST_MASK_IT && !mask->technique->is_wrapper && !mask->technique->observe)
        fill_nulls(call);
    const pst_vector in = call->in;
    const pst_mask_target target = mask->target;
    bool *out_nulls = call->out.nulls;
    PST_EACH_ROW (row, call->rows) {
        out_nulls[row] = false;
        if (policy != PST_MASK_IT && (in.nulls[row] || (kind == PST_STRING && is_blank(&target, in.strings[row]))))
            settle_null(call, row, policy);
        else
            rows[count++] = (pst_row)row;
    }
    call->rows = (pst_selection){rows, count};
}

static pst_selection rows_where(pst_mask_call *call, pst_selection among, bool are_unfit)
{
    pst_row *rows = PST_TAKE_ARRAY(call->work.scratch, pst_row, among.count);
    size_t count = 0;
    PST_EACH_ROW (row, among) {
        if (call->is_unfit[row] == are_unfit)
            rows[count++] = (pst_row)row;
    }
    return (pst_selection){rows, count};
}

/* Text that comes out fit is scrambled again: it might be the mask of a value that is. */
static void scramble_unfit(pst_mask_call *call, pst_vector from, pst_selection rows)
{
    const pst_mask *mask = call->mask;
    pst_kind kind = mask->target.type.kind;
    pst_row *left = PST_TAKE_ARRAY(call->work.scratch, pst_row, rows.count);
    size_t count = 0;
    PST_EACH_ROW (row, rows) {
        call->out.nulls[row] = from.nulls[row];
        if (!from.nulls[row])
            left[count++] = (pst_row)row;
    }
    for (bool checks = mask->technique->accepts && !mask->before && !mask->after; count > 0; from = call->out) {
        pst_selection again = {left, count};
        pst_permute_values(pst_mask_standard_scrambler(mask), &call->work, kind, from, again, call->out);
        count = 0;
        PST_EACH_ROW (row, again) {
            if (checks && mask->technique->accepts(call->out.strings[row]))
                left[count++] = (pst_row)row;
        }
    }
}

static void settle_unfit(pst_mask_call *call, pst_vector original, pst_selection rows)
{
    const pst_mask *mask = call->mask;
    if (mask->on_unfit == PST_SCRAMBLE_IT) {
        scramble_unfit(call, original, rows);
    } else if (mask->on_unfit == PST_USE_DEFAULT || mask->on_unfit == PST_USE_NULL) {
        pst_value value = mask->on_unfit == PST_USE_NULL ? (pst_value){.is_null = true} : mask->default_value;
        pst_vector_fill(call->out, mask->target.type.kind, rows, value);
    } else {
        const char *message = pst_arena_format(
            call->work.memory, "the value is unfit for the masking rule %s, whose option unfit can say what to do then",
            mask->technique->form.name);
        PST_EACH_ROW (row, rows)
            fail_row(call, row, mask->on_unfit == PST_FAIL_SESSION, message);
    }
}

static pst_mask_call start_call(const pst_mask *mask, pst_mask_batch *batch, pst_vector in, pst_selection rows)
{
    const pst_evaluation *evaluation = &batch->evaluation;
    pst_mask_call call = {
        .mask = mask,
        .batch = batch,
        .work = {pst_aes_open(&mask->key), evaluation->memory, evaluation->scratch},
        .in = in,
        .out = pst_vector_new(evaluation->memory, mask->target.type.kind, evaluation->row_count),
        .rows = rows,
        .is_unfit = PST_NEW_ARRAY(evaluation->scratch, bool, evaluation->row_count),
    };
    if (mask->trims)
        trim(&call);
    return call;
}

static void run_technique(pst_mask_call *call)
{
    const pst_mask *mask = call->mask;
    if (mask->before) {
        call->in = pst_mask_evaluate(call, mask->before, call->in, &call->rows);
        set_nulls_aside(call, mask->on_null);
    }
    if (mask->technique->accepts) {
        PST_EACH_ROW (row, call->rows) {
            if (!mask->technique->accepts(call->in.strings[row]))
                pst_mask_reject(call, row);
        }
        call->rows = call->has_unfit ? rows_where(call, call->rows, false) : call->rows;
    }
    pst_selection rows = call->rows;
    if (rows.count > 0)
        mask->technique->apply(call);
    if (!mask->after)
        return;
    rows = rows_where(call, rows, false);
    pst_vector result = pst_mask_evaluate(call, mask->after, call->out, &rows);
    if (result.values != call->out.values)
        pst_vector_copy(call->out, result, mask->target.type.kind, rows);
}

pst_vector pst_mask_apply(const pst_mask *mask, pst_mask_batch *batch, pst_vector in, pst_selection rows)
{
    pst_arena_mark mark = pst_arena_position(batch->evaluation.scratch);
    pst_mask_call call = start_call(mask, batch, in, rows);
    set_nulls_aside(&call, mask->on_null);
    pst_vector original = call.in;
    run_technique(&call);
    if (call.has_unfit)
        settle_unfit(&call, original, rows_where(&call, rows, true));
    pst_aes_close(call.work.aes);
    pst_arena_rewind(batch->evaluation.scratch, mark);
    return call.out;
}

void pst_mask_observe(const pst_mask *mask, pst_mask_batch *batch, pst_vector in, pst_selection rows)
{
    pst_mask_call call = start_call(mask, batch, in, rows);
    set_nulls_aside(&call, mask->on_null == PST_MASK_IT ? PST_MASK_IT : PST_KEEP_IT);
    mask->technique->observe(&call);
    pst_aes_close(call.work.aes);
}
