/* What the names in a rule mean: other columns, the value in hand, and variables. */
#include "base/spelling.h"
#include "mask/masker_internal.h"

typedef struct {
    pst_mask *mask;
    bool sees_masks;
} scope;

static bool find_column(const pst_masker *masker, const char *name, size_t *column)
{
    for (*column = 0; *column < masker->spec.column_count; (*column)++) {
        if (pst_same_name(masker->spec.columns[*column].name, name))
            return true;
    }
    return false;
}

static pst_status refuse_name(const pst_masker *masker, const char *name, pst_error *error)
{
    pst_text_list known = {0};
    for (size_t i = 0; i < masker->spec.column_count; i++)
        *PST_APPEND(masker->arena, known) = masker->spec.columns[i].name;
    return pst_fail(error, PST_INVALID, "the table has no column %s%s", name,
                    pst_suggestion(name, &known, masker->arena));
}

pst_status pst_mask_find_column(pst_mask *mask, const char *name, bool is_masked, pst_mask_source *source,
                                pst_error *error)
{
    pst_masker *masker = mask->masker;
    size_t column = 0;
    *source = (pst_mask_source){.type = mask->target.type, .is_unknown = true};
    if (masker->is_alone)
        return PST_OK;
    if (!find_column(masker, name, &column))
        return refuse_name(masker, name, error);
    if (!is_masked && masker->spec.columns[column].is_by_mapplet)
        return pst_fail(error, PST_INVALID, "the real value of %s cannot be read, since a mapplet has masked it", name);
    masker->columns[column].is_read = true;
    *source = (pst_mask_source){.slot = column, .type = masker->spec.columns[column].type};
    if (!is_masked)
        return PST_OK;
    PST_TRY(pst_in_context(pst_masker_compile_column(masker, column, error), error, "column %s", name));
    source->mask = masker->columns[column].mask;
    source->slot += source->mask ? masker->spec.column_count : 0;
    return PST_OK;
}

size_t pst_mask_add_variable(pst_mask *mask, const char *name)
{
    pst_masker *masker = mask->masker;
    *PST_APPEND(masker->arena, masker->variables) = (pst_mask_variable){name, mask->column};
    return pst_masker_value_slot(masker) + masker->variables.count;
}

static bool find_own_value(const pst_mask *mask, const char *name, size_t *slot)
{
    const pst_masker *masker = mask->masker;
    for (size_t number = masker->variables.count; number > 0; number--) {
        const pst_mask_variable *variable = &masker->variables.items[number - 1];
        *slot = pst_masker_value_slot(masker) + number;
        if (variable->column == mask->column && pst_same_name(variable->name, name))
            return true;
    }
    *slot = pst_masker_value_slot(masker);
    return pst_same_name(name, "value") || pst_same_name(name, masker->spec.columns[mask->column].name);
}

static pst_status find_port(void *self, const char *name, size_t *slot, pst_type *type, pst_error *error)
{
    const scope *within = self;
    const pst_masker *masker = within->mask->masker;
    *type = masker->spec.columns[within->mask->column].type;
    if (find_own_value(within->mask, name, slot))
        return PST_OK;
    bool is_masked = within->sees_masks;
    size_t column = 0;
    bool has_prefix =
        strncasecmp(name, "real_", strlen("real_")) == 0 || strncasecmp(name, "out_", strlen("out_")) == 0;
    if (has_prefix && !find_column(masker, name, &column)) {
        is_masked = strncasecmp(name, "out_", strlen("out_")) == 0;
        name = strchr(name, '_') + 1;
    }
    pst_mask_source source;
    PST_TRY(pst_mask_find_column(within->mask, name, is_masked, &source, error));
    *slot = source.slot;
    *type = source.type;
    return PST_OK;
}

pst_status pst_mask_compile_expression(pst_mask *mask, const pst_rule *rule, const char *option, const pst_expr **expr,
                                       pst_error *error)
{
    const char *text = pst_rule_text(rule, option);
    *expr = NULL;
    if (!text || mask->masker->is_alone)
        return PST_OK;
    bool is_condition = strcmp(option, "when") == 0;
    scope within = {mask, !is_condition};
    const pst_expr_host host = {
        .rules = mask->rules, .functions = pst_standard_functions(), .self = &within, .find_port = find_port};
    const pst_syntax *syntax = NULL;
    pst_status status = pst_expr_parse(text, &host, mask->arena, &syntax, error);
    if (status == PST_OK && is_condition)
        status = pst_expr_compile_condition(syntax, &host, mask->arena, expr, error);
    else if (status == PST_OK)
        status = pst_expr_compile_as(syntax, mask->target.type, &host, mask->arena, expr, error);
    PST_TRY(pst_in_context(status, error, "%s", option));
    if (pst_expr_is_ordered(*expr))
        pst_mask_require_order(mask);
    return PST_OK;
}
