/* IIF, DECODE, AND and OR, which evaluate an argument only for the rows that reach it, and ERROR and ABORT. */
#include "expr/functions/families.h"

/* Rows are dealt to two lists without a branch. The rows being dealt may be the list of others itself. */
typedef struct {
    pst_row *chosen;
    pst_row *others;
    size_t chosen_count;
    size_t other_count;
} split;

static split new_split(const pst_call *call)
{
    pst_row *rows = PST_TAKE_ARRAY(call->evaluation->scratch, pst_row, 2 * call->rows.count);
    return (split){.chosen = rows, .others = rows + call->rows.count};
}

static inline void deal(split *rows, size_t row, bool is_chosen)
{
    rows->chosen[rows->chosen_count] = (pst_row)row;
    rows->others[rows->other_count] = (pst_row)row;
    rows->chosen_count += is_chosen;
    rows->other_count += !is_chosen;
}

/* Gives the chosen rows the value of that argument, and leaves the others in call->rows. */
static void take_branch(pst_call *call, size_t index, split rows)
{
    pst_selection chosen = {rows.chosen, rows.chosen_count};
    pst_evaluate_branch(call->expr->arguments[index], call->evaluation, &chosen, call->result);
    call->rows = (pst_selection){rows.others, rows.other_count};
}

static void take_last_branch(pst_call *call)
{
    const pst_expr *last = call->expr->arguments[call->expr->argument_count - 1];
    pst_evaluate_branch(last, call->evaluation, &call->rows, call->result);
}

static void choose_by_condition(pst_call *call)
{
    split rows = new_split(call);
    pst_arena_mark mark = pst_arena_position(call->evaluation->scratch);
    pst_operand condition = pst_evaluate_operand(call->expr->arguments[0], call->evaluation, &call->rows);
    PST_EACH_ROW (row, call->rows)
        deal(&rows, row, pst_is_true_at(condition, row));
    pst_arena_rewind(call->evaluation->scratch, mark);
    take_branch(call, 1, rows);
    take_last_branch(call);
}

/* 0, the empty string or NULL, by the type of the branch that was written. */
static const pst_expr *missing_branch(pst_compiler *compiler, const pst_expr *written)
{
    if (written->is_untyped && written->form == PST_EXPR_CONSTANT)
        return written;
    pst_value value = pst_value_zero(written->type.kind);
    value.is_null = written->type.kind == PST_DATE;
    pst_expr *branch = pst_new_constant(compiler, written->type.kind, value);
    branch->is_untyped = written->is_untyped;
    return branch;
}

static pst_status bind_iif(pst_compiler *compiler, pst_expr *call)
{
    if (call->argument_count == 2)
        pst_add_argument(compiler, call, missing_branch(compiler, call->arguments[1]));
    call->first_branch = 1;
    return pst_unify_results(compiler, call, call->first_branch);
}

static inline __attribute__((always_inline)) split deal_by_match(const pst_call *call, split rows, pst_operand value,
                                                                 pst_operand search, pst_kind kind)
{
    PST_EACH_ROW (row, call->rows) {
        int null_count = pst_is_null_at(value, row) + pst_is_null_at(search, row);
        deal(&rows, row, null_count ? null_count == 2 : pst_equal_at(value, search, kind, row));
    }
    return rows;
}

static void choose_by_match(pst_call *call)
{
    const pst_expr *expr = call->expr;
    pst_kind kind = expr->arguments[0]->type.kind;
    split empty = new_split(call);
    pst_operand value = pst_evaluate_operand(expr->arguments[0], call->evaluation, &call->rows);
    pst_arena_mark mark = pst_arena_position(call->evaluation->scratch);
    for (size_t i = 1; i < expr->first_branch && call->rows.count; i++) {
        pst_operand search = pst_evaluate_operand(expr->arguments[i], call->evaluation, &call->rows);
        split rows = pst_kind_is_integer(kind) ? deal_by_match(call, empty, value, search, PST_BIGINT)
                                               : deal_by_match(call, empty, value, search, kind);
        pst_arena_rewind(call->evaluation->scratch, mark);
        take_branch(call, expr->first_branch + i - 1, rows);
    }
    take_last_branch(call);
}

static bool mixes_strings_with_numbers(const pst_expr *call)
{
    bool has_string = false;
    bool has_number = false;
    for (size_t i = call->first_branch; i < call->argument_count; i++) {
        const pst_expr *result = call->arguments[i];
        has_string |= result->type.kind == PST_STRING && !result->is_untyped;
        has_number |= pst_kind_is_number(result->type.kind);
    }
    return has_string && has_number;
}

/* Puts the arguments in the order: value, searches, results, default. */
static pst_status bind_decode(pst_compiler *compiler, pst_expr *call)
{
    size_t pairs = (call->argument_count - 1) / 2;
    size_t count = 2 * pairs + 2;
    const pst_expr **sorted = PST_NEW_ARRAY(compiler->arena, const pst_expr *, count);
    sorted[0] = call->arguments[0];
    for (size_t i = 0; i < pairs; i++) {
        sorted[1 + i] = call->arguments[1 + 2 * i];
        sorted[1 + pairs + i] = call->arguments[2 + 2 * i];
    }
    sorted[count - 1] = call->argument_count == count ? call->arguments[count - 1] : pst_new_null(compiler);
    call->arguments = sorted;
    call->argument_count = count;
    call->first_branch = 1 + pairs;
    PST_TRY(pst_unify_compared(compiler, sorted, call->first_branch));
    if (mixes_strings_with_numbers(call))
        return pst_compile_fail(compiler, PST_INVALID, "the results of DECODE cannot be both strings and numbers");
    return pst_unify_results(compiler, call, call->first_branch);
}

/* The option is the truth value that settles the result: 0 for AND, 1 for OR. */
static void connect_conditions(pst_call *call)
{
    bool decisive = call->expr->option;
    pst_vector result = call->result;
    pst_row *open_rows = PST_TAKE_ARRAY(call->evaluation->scratch, pst_row, call->rows.count);
    pst_arena_mark mark = pst_arena_position(call->evaluation->scratch);
    for (size_t i = 0; i < call->expr->argument_count && call->rows.count; i++) {
        pst_operand truth = pst_evaluate_operand(call->expr->arguments[i], call->evaluation, &call->rows);
        size_t count = 0;
        PST_EACH_ROW (row, call->rows) {
            bool is_null = pst_is_null_at(truth, row);
            bool settles = !is_null && (pst_integer_at(truth, row) != 0) == decisive;
            bool met_null = is_null || (i > 0 && result.nulls[row]);
            result.nulls[row] = met_null && !settles;
            result.integers[row] = settles == decisive;
            open_rows[count] = (pst_row)row;
            count += !settles;
        }
        call->rows = (pst_selection){open_rows, count};
        pst_arena_rewind(call->evaluation->scratch, mark);
    }
}

/* The option says whether the session ends. */
static void raise_error(pst_call *call)
{
    pst_arena *memory = call->evaluation->memory;
    PST_EACH_ROW (row, call->rows) {
        pst_row_error error = {.row = (pst_row)row, .is_abort = call->expr->option};
        pst_value text = pst_value_at(call->operands[0], PST_STRING, row);
        if (text.is_null || text.string.length == 0)
            error.message = pst_arena_format(memory, "%s was called with no message", call->expr->name);
        else if (call->expr->rules->is_confidential && call->expr->arguments[0]->form != PST_EXPR_CONSTANT)
            error.message = pst_arena_format(memory, "%s was called: " PST_WITHHELD, call->expr->name);
        else
            error.message = pst_arena_text_of_length(memory, text.string.bytes, text.string.length);
        *PST_APPEND(memory, *call->evaluation->errors) = error;
    }
}

static pst_status bind_raise(pst_compiler *compiler, pst_expr *call)
{
    (void)compiler;
    call->is_untyped = true;
    call->can_abort = call->option;
    return PST_OK;
}

const pst_function pst_choice_functions[] = {
    {"IIF", "condition any any?", .kernel = choose_by_condition, bind_iif, PST_IS_LAZY},
    {"DECODE", "any any any any*", .kernel = choose_by_match, bind_decode, PST_IS_LAZY},
    {"AND", "condition condition*", PST_INTEGER, connect_conditions, .traits = PST_IS_LAZY, .option = false},
    {"OR", "condition condition*", PST_INTEGER, connect_conditions, .traits = PST_IS_LAZY, .option = true},
    {"ERROR", "string", PST_STRING, raise_error, bind_raise, PST_SEES_NULLS | PST_RAISES, .option = false},
    {"ABORT", "string", PST_STRING, raise_error, bind_raise, PST_SEES_NULLS | PST_RAISES, .option = true},
    {"LOOKUP", .signature = "any*"}, /* the compiler turns it into a call of the host */
    {0},
};
