/* Dependent masking: another cell of the dictionary row that another column's substitution has picked. */
#include "mask/techniques/substitution.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

typedef struct {
    const pst_mask *leader;
    pst_value *values; /* by row of the dictionary */
} dependence;

static pst_status dependent_compile(pst_mask *mask, pst_error *error)
{
    dependence *self = PST_NEW(mask->arena, dependence);
    const char *name = pst_rule_text(mask->rule, "on");
    pst_mask_source source;
    mask->self = self;
    PST_TRY(pst_mask_find_column(mask, name, true, &source, error));
    self->leader = source.mask;
    if (source.is_unknown)
        return PST_OK;
    if (!source.mask || !pst_substitution_of(source.mask))
        return pst_fail(error, PST_INVALID, "it depends on %s, whose rule must take values from a dictionary", name);
    pst_substitution_of(source.mask)->has_dependents = true;
    return PST_OK;
}

static pst_status dependent_open(pst_mask *mask, const pst_mask_environment *environment, pst_error *error)
{
    (void)environment;
    dependence *self = mask->self;
    const pst_choices *choices = &pst_substitution_of(self->leader)->choices;
    const pst_dictionary *dictionary = &choices->dictionary;
    const char *name = pst_rule_text(mask->rule, "column");
    size_t column = 0;
    PST_TRY(pst_dictionary_find_column(dictionary, name, 0, mask->arena, &column, error));
    self->values = PST_NEW_ARRAY(mask->arena, pst_value, dictionary->row_count);
    for (size_t i = 0; i < choices->all.count; i++) {
        uint32_t row = choices->all.items[i].row;
        pst_string cell = pst_dictionary_cell(dictionary, row, column);
        self->values[row].is_null = true;
        if (cell.length ? !pst_mask_value_read(cell, mask->target.type, mask->target.content, &self->values[row])
                        : mask->target.is_not_null)
            return pst_fail(error, PST_INVALID,
                            "a value of %s in the dictionary %s does not fit the column's type, length or NOT NULL",
                            name, dictionary->name);
    }
    return PST_OK;
}

/* Where the other column has no row, as when it is NULL, this column's own value picks one. */
static void dependent_apply(pst_mask_call *call)
{
    const dependence *self = call->mask->self;
    const pst_choices *choices = &pst_substitution_of(self->leader)->choices;
    const uint32_t *picks = call->batch->picks[self->leader->column];
    pst_kind kind = call->mask->target.type.kind;
    const pst_block *draw = pst_mask_draw(call, true);
    PST_EACH_ROW (row, call->rows) {
        uint32_t pick = picks ? picks[row] : PST_NO_PICK;
        pick = pick == PST_NO_PICK ? pst_pick_choice(choices->all, *draw, 0)->row : pick;
        pst_vector_set(call->out, kind, row, self->values[pick]);
        draw++;
    }
}

static const pst_option dependent_options[] = {
    {"on", PST_OPTION_COLUMN, .is_required = true},
    {"column", PST_OPTION_TEXT, .is_required = true},
    {0},
};

const pst_technique pst_dependent_technique = {
    .form = {"dependent", NULL, dependent_options},
    .kinds = PST_TAKES_PLAIN_VALUES,
    .contents = PST_HOLDING_ANYTHING,
    .compile = dependent_compile,
    .open = dependent_open,
    .apply = dependent_apply,
};
