/* Rules made of rules: steps that follow one another, and cases of which the first that holds is taken. */
#include "mask/techniques/techniques.h"

typedef struct {
    pst_mask *mask;
    size_t variable_slot;      /* of a step with "as"; else 0 */
    const pst_expr *condition; /* of a case but the last */
} part;

typedef PST_LIST(part) part_list;

static pst_status advanced_compile(pst_mask *mask, pst_error *error)
{
    part_list *steps = PST_NEW(mask->arena, part_list);
    mask->self = steps;
    const char *variable = NULL;
    PST_EACH (rule, mask->rule->parts) {
        variable = pst_rule_text(*rule, "as");
        pst_mask_target target = mask->target;
        target.is_unique &= !variable && !pst_rule_flag(mask->rule, "unique", false);
        target.is_not_null &= !variable;
        part *step = PST_APPEND(mask->arena, *steps);
        PST_TRY(pst_mask_compile_part(mask, *rule, target, &step->mask, error));
        step->variable_slot = variable ? pst_mask_add_variable(mask, variable) : 0;
    }
    return variable ? pst_fail(error, PST_INVALID, "the last step gives the result, so it cannot have 'as'") : PST_OK;
}

static void advanced_apply(pst_mask_call *call)
{
    pst_vector value = call->in;
    PST_EACH (step, *(const part_list *)call->mask->self) {
        pst_vector result = pst_mask_apply(step->mask, call->batch, value, call->rows);
        if (step->variable_slot)
            call->batch->columns[step->variable_slot] = result;
        else
            value = result;
    }
    pst_vector_copy(call->out, value, call->mask->target.type.kind, call->rows);
}

static const pst_option advanced_options[] = {{"steps", PST_OPTION_RULES, .is_required = true}, {0}};

/* Each step answers for uniqueness itself. */
const pst_technique pst_advanced_technique = {
    .form = {"advanced", "|chain|", advanced_options},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .is_wrapper = true,
    .compile = advanced_compile,
    .apply = advanced_apply,
};

static pst_status conditional_compile(pst_mask *mask, pst_error *error)
{
    part_list *cases = PST_NEW(mask->arena, part_list);
    mask->self = cases;
    pst_mask_target target = mask->target;
    target.is_unique = false;
    PST_EACH (rule, mask->rule->parts) {
        part *added = PST_APPEND(mask->arena, *cases);
        if ((cases->count == mask->rule->parts.count) == (pst_rule_text(*rule, "when") != NULL))
            return pst_fail(error, PST_INVALID,
                            "each case needs 'when' but the last, which has none and takes the rows that are left");
        PST_TRY(pst_mask_compile_expression(mask, *rule, "when", &added->condition, error));
        PST_TRY(pst_mask_compile_part(mask, *rule, target, &added->mask, error));
    }
    return PST_OK;
}

static void conditional_apply(pst_mask_call *call)
{
    pst_selection left = call->rows;
    PST_EACH (each, *(const part_list *)call->mask->self) {
        pst_selection chosen = each->condition ? pst_mask_select(call, each->condition, &left) : left;
        pst_vector result = pst_mask_apply(each->mask, call->batch, call->in, chosen);
        pst_vector_copy(call->out, result, call->mask->target.type.kind, chosen);
        left = pst_selection_subtract(call->work.scratch, left, chosen);
    }
}

static const pst_option conditional_options[] = {{"cases", PST_OPTION_RULES, .is_required = true}, {0}};

const pst_technique pst_conditional_technique = {
    .form = {"conditional", NULL, conditional_options},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_UNIQUE_ON_REQUEST,
    .is_wrapper = true,
    .compile = conditional_compile,
    .apply = conditional_apply,
};
