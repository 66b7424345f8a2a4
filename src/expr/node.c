/* Builds the nodes of compiled expressions, and folds constants. */
#include "expr/function.h"

pst_kind pst_fraction_kind(const pst_rules *rules)
{
    return rules->high_precision ? PST_DECIMAL : PST_DOUBLE;
}

pst_expr *pst_copy_expr(pst_compiler *compiler, const pst_expr *expr)
{
    return pst_arena_copy(compiler->arena, expr, sizeof *expr);
}

pst_expr *pst_new_constant(pst_compiler *compiler, pst_kind kind, pst_value value)
{
    pst_expr *constant = PST_NEW(compiler->arena, pst_expr);
    *constant = (pst_expr){.form = PST_EXPR_CONSTANT, .type = pst_widest_type(kind), .value = value};
    if (value.is_null)
        constant->value = (pst_value){.date = {0, 0}, .is_null = true};
    if (pst_kind_has_bytes(kind))
        constant->type.precision = (int32_t)constant->value.string.length;
    return constant;
}

pst_expr *pst_new_null(pst_compiler *compiler)
{
    pst_expr *null = pst_new_constant(compiler, PST_STRING, (pst_value){.is_null = true});
    null->is_untyped = true;
    return null;
}

pst_expr *pst_new_column(pst_compiler *compiler, size_t column, pst_type type)
{
    return pst_copy_expr(compiler, &(pst_expr){.form = PST_EXPR_COLUMN, .type = type, .column = column});
}

void pst_add_argument(pst_compiler *compiler, pst_expr *call, const pst_expr *argument)
{
    const pst_expr **arguments = PST_TAKE_ARRAY(compiler->arena, const pst_expr *, call->argument_count + 1);
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = call->arguments[i];
    arguments[call->argument_count++] = argument;
    call->arguments = arguments;
}

pst_expr *pst_new_step(pst_compiler *compiler, pst_kernel *kernel, pst_type type, const pst_expr *argument)
{
    pst_expr *step = PST_NEW(compiler->arena, pst_expr);
    *step = (pst_expr){.form = PST_EXPR_CALL, .type = type, .kernel = kernel, .rules = compiler->rules};
    pst_add_argument(compiler, step, argument);
    return step;
}

/* A call that fails stays a call, so that its error waits for a row that reaches it. */
static const pst_expr *fold(pst_compiler *compiler, const pst_expr *call)
{
    pst_arena scratch = {0};
    pst_row_errors errors = {0};
    pst_evaluation evaluation = {.memory = compiler->arena, .scratch = &scratch, .row_count = 1, .errors = &errors};
    pst_selection rows = {&(pst_row){0}, 1};
    pst_value value = {.date = {0, 0}};
    pst_expr_evaluate_into(call, &evaluation, &rows, (pst_vector){.values = &value, .nulls = &value.is_null});
    pst_arena_free(&scratch);
    return rows.count ? pst_new_constant(compiler, call->type.kind, value) : call;
}

const pst_expr *pst_finish_call(pst_compiler *compiler, pst_expr *call)
{
    if (call->form != PST_EXPR_CALL)
        return call;
    call->effect_count = (call->traits & PST_HAS_EFFECTS) != 0;
    call->is_ordered = call->traits & (PST_IS_ORDERED | PST_HAS_EFFECTS);
    bool is_constant = !call->is_ordered && !call->is_untyped && !(call->traits & (PST_VARIES | PST_RAISES));
    for (size_t i = 0; i < call->argument_count; i++) {
        const pst_expr *argument = call->arguments[i];
        call->effect_count += argument->effect_count;
        call->is_ordered |= argument->is_ordered;
        call->can_abort |= argument->can_abort;
        is_constant &= argument->form == PST_EXPR_CONSTANT;
    }
    return is_constant ? fold(compiler, call) : call;
}

pst_type pst_expr_type(const pst_expr *expr)
{
    return expr->type;
}

bool pst_expr_is_ordered(const pst_expr *expr)
{
    return expr->is_ordered;
}
