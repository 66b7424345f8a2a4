/* A rule becomes a mask: the options that all techniques share, and whether the result can fit the column. */
#include "mask/masker_internal.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

enum {
    LARGEST_SEED = 1000,
};

static const char *name_of(const pst_mask *mask)
{
    return mask->technique->form.name;
}

pst_status pst_mask_require_length(const pst_mask *mask, size_t length, pst_error *error)
{
    if (length <= (size_t)mask->target.type.precision)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "the rule %s gives up to %zu characters, and the column's length is %d",
                    name_of(mask), length, mask->target.type.precision);
}

pst_status pst_mask_refuse_if_unique(const pst_mask *mask, const char *what, pst_error *error)
{
    if (!mask->target.is_unique)
        return PST_OK;
    return pst_fail(error, PST_INVALID, "the column is UNIQUE or a key, and %s could give two values the same mask",
                    what);
}

static pst_status check_type(const pst_mask *mask, pst_error *error)
{
    static const char *const contents[] = {
        [PST_HOLDS_NUMBER_TEXT] = "numbers",
        [PST_HOLDS_DATE_TEXT] = "dates",
        [PST_HOLDS_UUID] = "UUIDs",
        [PST_HOLDS_OPAQUE_TEXT] = "a type that takes only certain texts",
    };
    const pst_mask_target *target = &mask->target;
    if (!(mask->technique->kinds & 1U << target->type.kind))
        return pst_fail(error, PST_INVALID, "the rule %s cannot mask a column of type %s; try %s", name_of(mask),
                        pst_kind_name(target->type.kind),
                        target->type.kind == PST_BINARY ? "nullify or constant" : "key, blur or random");
    if (target->content != PST_HOLDS_ITS_TYPE && !(mask->technique->contents & PST_HOLDING(target->content)))
        return pst_fail(error, PST_INVALID, "the rule %s cannot mask a column of %s; try %s", name_of(mask),
                        contents[target->content],
                        target->content == PST_HOLDS_OPAQUE_TEXT ? "nullify, constant or shuffle" : "key");
    return PST_OK;
}

static pst_status check_uniqueness(const pst_mask *mask, pst_error *error)
{
    bool is_requested = pst_rule_flag(mask->rule, "unique", false);
    if (!mask->target.is_unique)
        return PST_OK;
    if (mask->technique->uniqueness == PST_NEVER_UNIQUE)
        return pst_fail(error, PST_INVALID,
                        "the column is UNIQUE or a key, and the rule %s could give two values the same mask; try key",
                        name_of(mask));
    if (mask->technique->uniqueness == PST_UNIQUE_ON_REQUEST && !is_requested)
        return pst_fail(error, PST_INVALID,
                        "the column is UNIQUE or a key, and the rule %s could give two values the same mask; try key, "
                        "or add unique: true",
                        name_of(mask));
    if ((pst_rule_text(mask->rule, "before") || pst_rule_text(mask->rule, "after") || mask->trims) && !is_requested)
        return pst_mask_refuse_if_unique(mask, "before, after or trim, unless unique: true vouches for it,", error);
    if (mask->on_null == PST_USE_DEFAULT || mask->on_unfit == PST_USE_DEFAULT ||
        pst_rule_is(mask->rule, "nulls", "mask"))
        return pst_mask_refuse_if_unique(mask, "a replacement for NULL or for unfit values", error);
    return PST_OK;
}

static pst_mask_policy policy_of(const pst_rule *rule, const char *option, pst_mask_policy otherwise)
{
    static const char *const names[] = {
        [PST_KEEP_IT] = "keep",  [PST_MASK_IT] = "mask",  [PST_SCRAMBLE_IT] = "scramble", [PST_USE_DEFAULT] = "default",
        [PST_USE_NULL] = "null", [PST_SKIP_ROW] = "skip", [PST_FAIL_SESSION] = "fail",
    };
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        if (pst_rule_is(rule, option, names[i]))
            return (pst_mask_policy)i;
    }
    return otherwise;
}

static pst_status read_policies(pst_mask *mask, pst_error *error)
{
    const pst_mask_target *target = &mask->target;
    const char *text = pst_rule_text(mask->rule, "default");
    bool can_scramble = target->type.kind != PST_BINARY && target->content == PST_HOLDS_ITS_TYPE;
    pst_mask_policy usual = can_scramble && !mask->technique->fails_when_unfit ? PST_SCRAMBLE_IT : PST_FAIL_SESSION;
    mask->on_null = policy_of(mask->rule, "nulls", mask->technique->is_wrapper ? PST_MASK_IT : PST_KEEP_IT);
    mask->on_unfit = policy_of(mask->rule, "unfit", text ? PST_USE_DEFAULT : usual);
    if (mask->on_unfit == PST_SCRAMBLE_IT && target->type.kind == PST_BINARY)
        return pst_fail(error, PST_INVALID, "binary values cannot be scrambled");
    if (mask->on_unfit == PST_USE_NULL && target->is_not_null)
        return pst_fail(error, PST_INVALID, "the column is NOT NULL, so unfit cannot be null");
    if (!text && (mask->on_null == PST_USE_DEFAULT || mask->on_unfit == PST_USE_DEFAULT))
        return pst_fail(error, PST_INVALID, "the rule %s needs 'default' as well", name_of(mask));
    if (text && !pst_mask_value_read(pst_string_of(text), target->type, target->content, &mask->default_value))
        return pst_fail(error, PST_INVALID, "the default does not fit the column's type or length");
    return PST_OK;
}

static pst_status read_row_key(pst_mask *mask, pst_error *error)
{
    pst_settings names = pst_rule_items(mask->rule, "row_key", mask->arena);
    if (mask->whole && names.count == 0) {
        PST_EACH (column, mask->whole->row_key)
            *PST_APPEND(mask->arena, mask->row_key) = *column;
    }
    PST_EACH (name, names) {
        pst_mask_source source;
        PST_TRY(pst_mask_find_column(mask, name->value, false, &source, error));
        *PST_APPEND(mask->arena, mask->row_key) = source.slot;
    }
    return PST_OK;
}

static pst_status check_place(const pst_mask *mask, pst_error *error)
{
    const char *role = mask->rule->role ? mask->rule->role : "";
    uint64_t seed = pst_rule_count(mask->rule, "seed", 1);
    if (seed < 1 || seed > LARGEST_SEED)
        return pst_fail(error, PST_INVALID, "the seed must be from 1 to %d", LARGEST_SEED);
    if (pst_rule_text(mask->rule, "when") && strcmp(role, "cases") != 0)
        return pst_fail(error, PST_INVALID, "'when' belongs in the cases of {rule: conditional}");
    if (pst_rule_text(mask->rule, "as") && strcmp(role, "steps") != 0)
        return pst_fail(error, PST_INVALID, "'as' belongs in the steps of {rule: advanced}");
    if (mask->technique->observe && (mask->whole || pst_rule_text(mask->rule, "before")))
        return pst_fail(error, PST_UNSUPPORTED, "%s cannot stand inside another rule, or take 'before'", name_of(mask));
    return PST_OK;
}

static pst_status compile(pst_mask *mask, pst_error *error)
{
    const pst_rule *rule = mask->rule;
    mask->technique = pst_technique_of(rule);
    mask->arena = mask->masker->arena;
    mask->rules = mask->masker->spec.rules;
    mask->is_repeatable = pst_rule_flag(rule, "repeatable", !mask->technique->varies_by_row);
    mask->trims = pst_rule_flag(rule, "trim", false) && mask->target.type.kind == PST_STRING;
    mask->target.is_unique |= pst_rule_flag(rule, "unique", false);
    mask->target.content = pst_mask_content_named(pst_rule_text(rule, "holds"), mask->target.content);
    if (mask->target.type.kind != PST_STRING)
        mask->target.content = PST_HOLDS_ITS_TYPE;
    PST_TRY(check_place(mask, error));
    PST_TRY(check_type(mask, error));
    PST_TRY(read_policies(mask, error));
    PST_TRY(check_uniqueness(mask, error));
    PST_TRY(read_row_key(mask, error));
    PST_TRY(pst_mask_compile_expression(mask, rule, "before", &mask->before, error));
    if (mask->technique->compile)
        PST_TRY(mask->technique->compile(mask, error));
    *PST_APPEND(mask->arena, mask->masker->all_masks) = mask;
    return pst_mask_compile_expression(mask, rule, "after", &mask->after, error);
}

pst_status pst_mask_compile_part(pst_mask *whole, const pst_rule *rule, pst_mask_target target, pst_mask **part,
                                 pst_error *error)
{
    *part = PST_NEW(whole->arena, pst_mask);
    **part =
        (pst_mask){.rule = rule, .masker = whole->masker, .whole = whole, .column = whole->column, .target = target};
    return pst_in_context(compile(*part, error), error, "%s", rule->role);
}

static pst_mask_target target_of(const pst_rule *rule, pst_type type)
{
    uint64_t length = pst_rule_count(rule, "target_length", PST_UNLIMITED);
    if (pst_kind_has_bytes(type.kind) && type.precision <= 0)
        type.precision = PST_UNLIMITED;
    if (pst_kind_has_bytes(type.kind) && length < (uint64_t)type.precision)
        type.precision = (int32_t)length;
    return (pst_mask_target){.type = type,
                             .is_unique = pst_rule_flag(rule, "target_unique", false),
                             .is_not_null = pst_rule_flag(rule, "target_not_null", false)};
}

pst_status pst_masker_compile_column(pst_masker *masker, size_t column, pst_error *error)
{
    const pst_mask_column *given = &masker->spec.columns[column];
    pst_masker_column *state = &masker->columns[column];
    if (given->rule.count == 0 || state->mask)
        return PST_OK;
    if (state->is_being_compiled)
        return pst_fail(error, PST_INVALID, "the mask of %s depends on itself; real_%s is its value in the source",
                        given->name, given->name);
    state->is_being_compiled = true;
    state->is_read = true;
    pst_mask *mask = PST_NEW(masker->arena, pst_mask);
    *mask = (pst_mask){.masker = masker, .column = column};
    PST_TRY(pst_rule_from_settings(&pst_mask_language, &given->rule, masker->arena, &mask->rule, error));
    mask->target = target_of(mask->rule, given->type);
    PST_TRY(compile(mask, error));
    state->mask = mask;
    *PST_APPEND(masker->arena, masker->masks) = mask;
    return PST_OK;
}

pst_status pst_mask_find_connection(pst_mask *mask, const char *name, const pst_connection **connection,
                                    pst_error *error)
{
    const pst_masker_spec *spec = &mask->masker->spec;
    return mask->masker->is_alone ? PST_OK : spec->find_connection(spec->self, name, connection, error);
}

void pst_mask_require_order(pst_mask *mask)
{
    mask->masker->is_ordered = true;
}

const pst_scrambler *pst_mask_standard_scrambler(const pst_mask *mask)
{
    return &mask->masker->standard;
}
