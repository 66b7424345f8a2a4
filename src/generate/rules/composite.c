/* Rules that read other columns or hold other rules: expressions, cases, mixtures and concatenations. */
#include "generate/rules/maker.h"
#include "mask/values.h"

#include <math.h>

typedef struct {
    const pst_maker *maker;
    const pst_expr *expr;
    pst_made_columns inputs;
} formula;

static pst_status find_port(void *self, const char *name, size_t *slot, pst_type *type, pst_error *error)
{
    formula *within = self;
    pst_made_column *column = NULL;
    PST_TRY(pst_maker_find_column(within->maker, name, &column, error));
    *slot = within->inputs.count;
    *type = column->maker->type;
    *PST_APPEND(within->maker->arena, within->inputs) = column;
    return PST_OK;
}

static pst_status compile_formula(const pst_maker *maker, const char *text, bool is_condition, formula *self,
                                  pst_error *error)
{
    const pst_expr_host host = {
        .rules = maker->making->rules, .functions = pst_standard_functions(), .self = self, .find_port = find_port};
    const pst_syntax *syntax = NULL;
    self->maker = maker;
    PST_TRY(pst_expr_parse(text, &host, maker->arena, &syntax, error));
    if (is_condition)
        return pst_expr_compile_condition(syntax, &host, maker->arena, &self->expr, error);
    return pst_expr_compile_as(syntax, maker->type, &host, maker->arena, &self->expr, error);
}

static pst_status read_inputs(const formula *self, pst_wanted_rows wanted, pst_vector *columns, pst_error *error)
{
    PST_EACH (input, self->inputs) {
        const char **texts = NULL;
        pst_type type = (*input)->maker->type;
        PST_TRY(pst_make_column(*input, wanted, &texts, error));
        *columns = pst_vector_new(wanted.arena, type.kind, wanted.count);
        for (size_t i = 0; i < wanted.count; i++) {
            pst_value value;
            if (!texts[i] || !pst_mask_value_read(pst_string_of(texts[i]), type, PST_HOLDS_ITS_TYPE, &value))
                value = (pst_value){.is_null = true};
            pst_vector_set(*columns, type.kind, i, value);
        }
        columns++;
    }
    return PST_OK;
}

/* Fills values for an expression, or chosen for a condition. */
static pst_status evaluate(const formula *self, pst_wanted_rows wanted, pst_vector *values, pst_selection *chosen,
                           pst_error *error)
{
    pst_vector *columns = PST_NEW_ARRAY(wanted.arena, pst_vector, self->inputs.count);
    PST_TRY(read_inputs(self, wanted, columns, error));
    pst_arena scratch = {0};
    pst_row_errors errors = {0};
    pst_evaluation evaluation = {wanted.arena, &scratch, wanted.count, columns, .errors = &errors};
    pst_selection rows = pst_select_all(wanted.arena, wanted.count);
    if (values)
        *values = pst_expr_evaluate(self->expr, &evaluation, &rows);
    else
        *chosen = pst_expr_select(self->expr, &evaluation, &rows);
    pst_arena_free(&scratch);
    return errors.count ? pst_fail(error, PST_INVALID, "%s", errors.items[0].message) : PST_OK;
}

static pst_status expression_compile(pst_maker *maker, pst_error *error)
{
    maker->self = PST_NEW(maker->arena, formula);
    return compile_formula(maker, pst_rule_text(maker->rule, "expression"), false, maker->self, error);
}

static pst_status expression_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    pst_kind kind = maker->type.kind;
    pst_vector results;
    PST_TRY(evaluate(maker->self, wanted, &results, NULL, error));
    for (size_t i = 0; i < wanted.count; i++) {
        values[i] = NULL;
        if (results.nulls[i] && maker->column->shape->is_not_null)
            return pst_fail(error, PST_INVALID, "the expression gives NULL, and the column is NOT NULL");
        if (results.nulls[i])
            continue;
        pst_string text = pst_mask_value_text(kind, pst_vector_get(results, kind, i), wanted.arena);
        values[i] = kind == PST_DATE ? pst_maker_date_text(maker, results.dates[i], wanted.arena)
                                     : pst_arena_text_of_length(wanted.arena, text.bytes, text.length);
    }
    return PST_OK;
}

static const pst_option expression_options[] = {{"expression", PST_OPTION_EXPRESSION, .is_required = true}, {0}};

const pst_maker_kind pst_expression_maker = {
    .form = {"expression", NULL, expression_options},
    .compile = expression_compile,
    .make_all = expression_make,
};

typedef struct {
    pst_maker *maker;
    formula condition;
    double share_end;
} part;

typedef PST_LIST(part *) part_list;

static pst_status compile_parts(pst_maker *maker, const char *role, pst_error *error)
{
    part_list *parts = maker->self = PST_NEW(maker->arena, part_list);
    PST_EACH (rule, maker->rule->parts) {
        if (strcmp((*rule)->role, role) != 0)
            continue;
        part *added = *PST_APPEND(maker->arena, *parts) = PST_NEW(maker->arena, part);
        PST_TRY(pst_in_context(pst_maker_new(maker->making, maker->column, maker, *rule, &added->maker, error), error,
                               "%s", role));
        maker->longest = added->maker->longest > maker->longest ? added->maker->longest : maker->longest;
    }
    return PST_OK;
}

static pst_status conditional_compile(pst_maker *maker, pst_error *error)
{
    PST_TRY(compile_parts(maker, "cases", error));
    const part_list *cases = maker->self;
    PST_EACH (each, *cases) {
        const char *text = pst_rule_text((*each)->maker->rule, "when");
        if ((each + 1 == cases->items + cases->count) == (text != NULL))
            return pst_fail(error, PST_INVALID,
                            "each case needs 'when' but the last, which takes the rows that are left");
        PST_TRY(compile_formula(maker, text ? text : "TRUE", true, &(*each)->condition, error));
    }
    return PST_OK;
}

static pst_status conditional_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values,
                                   pst_error *error)
{
    const part_list *cases = maker->self;
    bool *is_taken = PST_NEW_ARRAY(wanted.arena, bool, wanted.count);
    PST_EACH (each, *cases) {
        pst_selection chosen;
        bool *is_chosen = PST_NEW_ARRAY(wanted.arena, bool, wanted.count);
        PST_TRY(evaluate(&(*each)->condition, wanted, NULL, &chosen, error));
        PST_EACH_ROW (row, chosen) {
            is_chosen[row] = !is_taken[row];
            is_taken[row] = true;
        }
        PST_TRY(pst_maker_run_some((*each)->maker, wanted, is_chosen, values, error));
    }
    return PST_OK;
}

static const pst_option conditional_options[] = {{"cases", PST_OPTION_RULES, .is_required = true}, {0}};

const pst_maker_kind pst_conditional_maker = {
    .form = {"conditional", NULL, conditional_options},
    .compile = conditional_compile,
    .make_all = conditional_make,
};

static pst_status mix_compile(pst_maker *maker, pst_error *error)
{
    PST_TRY(compile_parts(maker, "choices", error));
    double total = 0;
    PST_EACH (each, *(const part_list *)maker->self) {
        total += pst_rule_amount((*each)->maker->rule, "share", 0);
        (*each)->share_end = total;
    }
    return fabs(total - 100) < 0.001 ? PST_OK
                                     : pst_fail(error, PST_INVALID, "the choices need shares that come to 100");
}

static pst_status mix_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    const uint64_t grades = 10000;
    const pst_block *draws = pst_draw_blocks(maker->making, maker->column->table, maker->dimension.salt, wanted);
    bool *is_chosen = PST_NEW_ARRAY(wanted.arena, bool, wanted.count);
    double start = 0;
    PST_EACH (each, *(const part_list *)maker->self) {
        for (size_t i = 0; i < wanted.count; i++) {
            double percent = ((double)pst_bits_below(draws[i].low, grades) + 0.5) / 100;
            is_chosen[i] = percent >= start && percent < (*each)->share_end;
        }
        PST_TRY(pst_maker_run_some((*each)->maker, wanted, is_chosen, values, error));
        start = (*each)->share_end;
    }
    return PST_OK;
}

static const pst_option mix_options[] = {{"choices", PST_OPTION_RULES, .is_required = true}, {0}};

const pst_maker_kind pst_mix_maker = {
    .form = {"mix", NULL, mix_options},
    .compile = mix_compile,
    .make_all = mix_make,
};

static pst_status concatenation_compile(pst_maker *maker, pst_error *error)
{
    PST_TRY(pst_maker_require_text(maker, 0, error));
    PST_TRY(compile_parts(maker, "parts", error));
    maker->longest = 0;
    PST_EACH (each, *(const part_list *)maker->self) {
        maker->longest += (*each)->maker->longest;
        maker->is_unique_by_row |= (*each)->maker->is_unique_by_row && (*each)->maker->kind != &pst_null_maker;
    }
    return pst_maker_require_text(maker, maker->longest, error);
}

static pst_status concatenation_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values,
                                     pst_error *error)
{
    const char **pieces = PST_NEW_ARRAY(wanted.arena, const char *, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        values[i] = "";
    PST_EACH (each, *(const part_list *)maker->self) {
        PST_TRY(pst_maker_run((*each)->maker, wanted, pieces, error));
        for (size_t i = 0; i < wanted.count; i++) {
            values[i] = pst_arena_format(wanted.arena, "%s%s", values[i], pieces[i] ? pieces[i] : "");
            if (!pst_maker_fits(maker, values[i]))
                return pst_fail(error, PST_INVALID, "the parts are longer together than the column");
        }
    }
    return PST_OK;
}

static const pst_option concatenation_options[] = {{"parts", PST_OPTION_RULES, .is_required = true}, {0}};

const pst_maker_kind pst_concatenation_maker = {
    .form = {"concat", "|advanced|", concatenation_options},
    .compile = concatenation_compile,
    .make_all = concatenation_make,
};
