/* + - * / % and MOD. The option of each is its symbol. */
#include "expr/functions/families.h"

#include <math.h>

static const char *const division_by_zero = "division by zero";
static const char *const too_large = "the result is too large";

/* Returns what went wrong, or NULL. */
static inline const char *compute_integer(int symbol, int64_t left, int64_t right, int64_t *result)
{
    if (symbol == '+')
        return __builtin_add_overflow(left, right, result) ? too_large : NULL;
    if (symbol == '-')
        return __builtin_sub_overflow(left, right, result) ? too_large : NULL;
    if (symbol == '*')
        return __builtin_mul_overflow(left, right, result) ? too_large : NULL;
    if (right == 0)
        return division_by_zero;
    *result = right == -1 ? 0 : left % right;
    return NULL;
}

static void compute_integers(pst_call *call)
{
    pst_operand left = call->operands[0];
    pst_operand right = call->operands[1];
    int symbol = call->expr->option;
    int64_t *results = call->result.integers;
    PST_EACH_ROW (row, call->rows) {
        const char *fault =
            compute_integer(symbol, pst_integer_at(left, row), pst_integer_at(right, row), &results[row]);
        if (fault)
            pst_call_fail(call, row, "%s", fault);
    }
}

static inline bool is_exact_integer(double number)
{
    return fabs(number) < 0x1p53 && number == (double)(int64_t)number;
}

static inline double compute_double(int symbol, double left, double right)
{
    if (symbol == '+')
        return left + right;
    if (symbol == '-')
        return left - right;
    if (symbol == '*')
        return left * right;
    if (symbol == '/')
        return left / right;
    /* fmod takes a step for each bit of the quotient. */
    if (right != 0 && is_exact_integer(left) && is_exact_integer(right))
        return (double)((int64_t)left % (int64_t)right);
    return fmod(left, right);
}

static void compute_doubles(pst_call *call)
{
    pst_operand left = call->operands[0];
    pst_operand right = call->operands[1];
    int symbol = call->expr->option;
    double *results = call->result.doubles;
    PST_EACH_ROW (row, call->rows) {
        double result = compute_double(symbol, pst_double_at(left, row), pst_double_at(right, row));
        results[row] = result + 0.0; /* no negative zero */
        if (!isfinite(result))
            pst_call_fail(call, row, "%s", pst_double_at(right, row) == 0 ? division_by_zero : too_large);
    }
}

static const char *compute_decimal(int symbol, pst_decimal left, pst_decimal right, pst_decimal *result)
{
    if (symbol == '+' || symbol == '-')
        return pst_decimal_add(left, symbol == '+' ? right : pst_decimal_negate(right), result) ? NULL : too_large;
    if (symbol == '*')
        return pst_decimal_multiply(left, right, result) ? NULL : too_large;
    if (pst_decimal_coefficient(right) == 0)
        return division_by_zero;
    if (symbol == '/')
        return pst_decimal_divide(left, right, PST_HALF_AWAY_FROM_ZERO, result) ? NULL : too_large;
    *result = pst_decimal_remainder(left, right);
    return NULL;
}

static void compute_decimals(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        const char *fault = compute_decimal(call->expr->option, pst_decimal_at(call->operands[0], row),
                                            pst_decimal_at(call->operands[1], row), &call->result.decimals[row]);
        if (fault)
            pst_call_fail(call, row, "%s", fault);
    }
}

pst_status pst_convert_for_arithmetic(pst_compiler *compiler, bool divides, const pst_expr **number)
{
    if (!pst_kind_is_integer((*number)->type.kind))
        return PST_OK;
    bool stays_whole = !divides && !compiler->rules->high_precision;
    return pst_convert(compiler, stays_whole ? PST_BIGINT : pst_fraction_kind(compiler->rules), number);
}

/* With high precision on, PowerCenter multiplies by the reciprocal of a constant divisor, cut off and not rounded:
 * its manual has TRUNC(QTY / 15) give 999999 for 15000000. */
static void multiply_by_reciprocal(pst_compiler *compiler, pst_expr *call)
{
    const pst_expr *divisor = call->arguments[1];
    pst_value reciprocal = {.is_null = false};
    if (call->arguments[0]->form == PST_EXPR_CONSTANT || divisor->form != PST_EXPR_CONSTANT || divisor->value.is_null ||
        pst_decimal_coefficient(divisor->value.decimal) == 0 ||
        !pst_decimal_divide(pst_decimal_make(1, 0), divisor->value.decimal, PST_TOWARD_ZERO, &reciprocal.decimal))
        return;
    call->name = "*";
    call->option = '*';
    call->arguments[1] = pst_new_constant(compiler, PST_DECIMAL, reciprocal);
}

static pst_status bind_arithmetic(pst_compiler *compiler, pst_expr *call)
{
    static pst_kernel *const kernels[] = {
        [PST_BIGINT] = compute_integers, [PST_DOUBLE] = compute_doubles, [PST_DECIMAL] = compute_decimals};
    for (size_t i = 0; i < call->argument_count; i++)
        PST_TRY(pst_convert_for_arithmetic(compiler, call->option == '/', &call->arguments[i]));
    PST_TRY(pst_unify_results(compiler, call, 0));
    call->kernel = kernels[call->type.kind];
    if (call->option == '/' && call->type.kind == PST_DECIMAL && !compiler->rules->divides_exactly)
        multiply_by_reciprocal(compiler, call);
    return PST_OK;
}

static pst_status bind_negation(pst_compiler *compiler, pst_expr *call)
{
    call->name = "-";
    pst_add_argument(compiler, call, call->arguments[0]);
    call->arguments[0] = pst_new_constant(compiler, PST_INTEGER, (pst_value){.integer = 0});
    return bind_arithmetic(compiler, call);
}

static pst_status bind_unchanged(pst_compiler *compiler, pst_expr *call)
{
    (void)compiler;
    *call = *call->arguments[0];
    return PST_OK;
}

const pst_function pst_arithmetic_functions[] = {
    {"+", "number number", .bind = bind_arithmetic, .option = '+'},
    {"-", "number number", .bind = bind_arithmetic, .option = '-'},
    {"*", "number number", .bind = bind_arithmetic, .option = '*'},
    {"/", "number number", .bind = bind_arithmetic, .option = '/'},
    {"%", "number number", .bind = bind_arithmetic, .option = '%'},
    {"MOD", "number number", .bind = bind_arithmetic, .option = '%'},
    {"unary -", "number", .bind = bind_negation, .option = '-'},
    {"unary +", "number", .bind = bind_unchanged},
    {0},
};
