/* The rules that need no key: keep, nullify, constant and expression. */
#include "mask/techniques/techniques.h"
#include "mask/values.h"

static void keep_apply(pst_mask_call *call)
{
    pst_vector_copy(call->out, call->in, call->mask->target.type.kind, call->rows);
}

const pst_technique pst_keep_technique = {
    .form = {"keep", "|safe|no_masking|", NULL},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .apply = keep_apply,
};

static pst_status nullify_compile(pst_mask *mask, pst_error *error)
{
    if (mask->target.is_not_null)
        return pst_fail(error, PST_INVALID, "the column is NOT NULL, so it cannot be nullified; try constant");
    return PST_OK;
}

static void nullify_apply(pst_mask_call *call)
{
    pst_vector_fill(call->out, call->mask->target.type.kind, call->rows, (pst_value){.is_null = true});
}

/* UNIQUE allows any number of NULLs. */
const pst_technique pst_nullify_technique = {
    .form = {"nullify", "|null|nullification|", NULL},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .is_wrapper = true,
    .compile = nullify_compile,
    .apply = nullify_apply,
};

static pst_status constant_compile(pst_mask *mask, pst_error *error)
{
    pst_string text = pst_string_of(pst_rule_text(mask->rule, "value"));
    mask->self = PST_NEW(mask->arena, pst_value);
    if (!pst_mask_value_read(text, mask->target.type, mask->target.content, mask->self))
        return pst_fail(error, PST_INVALID, "the constant does not fit the column's type or length");
    return PST_OK;
}

static void constant_apply(pst_mask_call *call)
{
    pst_vector_fill(call->out, call->mask->target.type.kind, call->rows, *(const pst_value *)call->mask->self);
}

static const pst_option constant_options[] = {{"value", PST_OPTION_TEXT, .is_required = true}, {0}};

const pst_technique pst_constant_technique = {
    .form = {"constant", NULL, constant_options},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .compile = constant_compile,
    .apply = constant_apply,
};

static pst_status expression_compile(pst_mask *mask, pst_error *error)
{
    const pst_expr **expr = PST_NEW(mask->arena, const pst_expr *);
    mask->self = (void *)expr;
    return pst_mask_compile_expression(mask, mask->rule, "expression", expr, error);
}

static void expression_apply(pst_mask_call *call)
{
    pst_selection rows = call->rows;
    pst_vector result = pst_mask_evaluate(call, *(const pst_expr **)call->mask->self, call->in, &rows);
    pst_vector_copy(call->out, result, call->mask->target.type.kind, rows);
    PST_EACH_ROW (row, rows) {
        if (call->out.nulls[row] && call->mask->target.is_not_null)
            pst_mask_reject(call, row);
    }
}

static const pst_option expression_options[] = {{"expression", PST_OPTION_EXPRESSION, .is_required = true}, {0}};

const pst_technique pst_expression_technique = {
    .form = {"expression", NULL, expression_options},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_UNIQUE_ON_REQUEST,
    .compile = expression_compile,
    .apply = expression_apply,
};
