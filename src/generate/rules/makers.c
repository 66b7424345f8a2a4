/* The table of rules, and what they all share: NULLs and invalid values in given shares. */
#include "base/utf8.h"
#include "connect/database/cell.h"
#include "generate/rules/maker.h"
#include "mask/values.h"

enum {
    HUNDREDTHS_OF_PERCENT = 10000,
};

static const pst_rule_form *const forms[] = {
    &pst_random_maker.form,
    &pst_sequence_maker.form,
    &pst_dictionary_makers[0].form,
    &pst_dictionary_makers[1].form,
    &pst_dictionary_makers[2].form,
    &pst_dictionary_makers[3].form,
    &pst_dictionary_makers[4].form,
    &pst_dictionary_makers[5].form,
    &pst_dictionary_makers[6].form,
    &pst_dictionary_makers[7].form,
    &pst_dictionary_makers[8].form,
    &pst_dictionary_makers[9].form,
    &pst_dependent_maker.form,
    &pst_pattern_makers[0].form,
    &pst_pattern_makers[1].form,
    &pst_pattern_makers[2].form,
    &pst_pattern_makers[3].form,
    &pst_pattern_makers[4].form,
    &pst_pattern_makers[5].form,
    &pst_email_maker.form,
    &pst_text_maker.form,
    &pst_uuid_maker.form,
    &pst_card_maker.form,
    &pst_constant_maker.form,
    &pst_null_maker.form,
    &pst_after_maker.form,
    &pst_expression_maker.form,
    &pst_conditional_maker.form,
    &pst_mix_maker.form,
    &pst_concatenation_maker.form,
    &pst_parent_maker.form,
    NULL,
};

static const pst_option shared_options[] = {
    {"unique", .kind = PST_OPTION_FLAG},       {"nulls", .kind = PST_OPTION_AMOUNT},
    {"null_rule", .kind = PST_OPTION_RULE},    {"invalid", .kind = PST_OPTION_AMOUNT},
    {"invalid_rule", .kind = PST_OPTION_RULE}, {"when", .kind = PST_OPTION_EXPRESSION},
    {"share", .kind = PST_OPTION_AMOUNT},      {0},
};

const pst_rule_language pst_generation_language = {forms, shared_options};

bool pst_maker_fits(const pst_maker *maker, const char *text)
{
    pst_value value;
    return pst_mask_value_read(pst_string_of(text), maker->type, PST_HOLDS_ITS_TYPE, &value);
}

pst_status pst_maker_require_text(const pst_maker *maker, size_t longest, pst_error *error)
{
    const char *name = maker->kind->form.name;
    if (!pst_kind_has_bytes(maker->type.kind))
        return pst_fail(error, PST_INVALID, "the rule %s gives text, and the column's type is %s", name,
                        maker->column->shape->declared_type);
    if (longest > (size_t)maker->type.precision)
        return pst_fail(error, PST_INVALID, "the rule %s gives up to %zu characters, and the column's length is %d",
                        name, longest, maker->type.precision);
    return PST_OK;
}

const char *pst_maker_date_text(const pst_maker *maker, pst_date date, pst_arena *arena)
{
    char text[PST_SQL_TEXT_CAPACITY];
    size_t length = pst_iso_date_write(date, text);
    bool is_day = maker->column->shape->family == PST_FAMILY_DATE ||
                  (maker->type.kind == PST_STRING && date.seconds % PST_SECONDS_PER_DAY == 0);
    return pst_arena_text_of_length(arena, text, is_day ? strlen("YYYY-MM-DD") : length);
}

static pst_status add_replacement(pst_maker *maker, const char *role, pst_maker **replacement, pst_error *error)
{
    const pst_rule *rule = pst_rule_part(maker->rule, role);
    return rule ? pst_maker_new(maker->making, maker->column, maker, rule, replacement, error) : PST_OK;
}

static pst_status read_shares(pst_maker *maker, pst_error *error)
{
    const pst_made_column *column = maker->column;
    const char *role = maker->rule->role ? maker->rule->role : "";
    maker->null_percent = pst_rule_amount(maker->rule, "nulls", 0);
    maker->invalid_percent = pst_rule_amount(maker->rule, "invalid", 0);
    PST_TRY(add_replacement(maker, "null_rule", &maker->null_maker, error));
    PST_TRY(add_replacement(maker, "invalid_rule", &maker->invalid_maker, error));
    if (maker->null_percent + maker->invalid_percent > 100)
        return pst_fail(error, PST_INVALID, "nulls and invalid are percentages, and come to more than 100");
    if (maker->null_percent > 0 && !maker->null_maker && column->shape->is_not_null)
        return pst_fail(error, PST_INVALID, "the column is NOT NULL, so it can have no nulls");
    if ((column->is_in_key || column->link) && (maker->invalid_percent > 0 || maker->null_maker))
        return pst_fail(error, PST_INVALID, "the column is part of a key, so it can have no invalid values");
    if (pst_rule_text(maker->rule, "when") && strcmp(role, "cases") != 0)
        return pst_fail(error, PST_INVALID, "'when' belongs in the cases of {rule: conditional}");
    if (pst_rule_text(maker->rule, "share") && strcmp(role, "choices") != 0)
        return pst_fail(error, PST_INVALID, "'share' belongs in the choices of {rule: mix}");
    if (pst_rule_text(maker->rule, "unique") && *role)
        return pst_fail(error, PST_INVALID, "'unique' belongs to the column's own rule");
    return PST_OK;
}

pst_status pst_maker_new(pst_making *making, pst_made_column *column, const pst_maker *whole, const pst_rule *rule,
                         pst_maker **maker, pst_error *error)
{
    pst_maker *made = *maker = PST_NEW(making->arena, pst_maker);
    *made = (pst_maker){(const pst_maker_kind *)rule->form, rule, making, making->arena, column,
                        .type = pst_made_type(column)};
    made->dimension.salt = pst_salt_of(column->shape->name, pst_salt_of(column->table->name, 0));
    if (made->type.kind == PST_DECIMAL && made->type.precision > PST_DECIMAL_DIGITS)
        made->type.precision = PST_ANY_DIGITS;
    if (column->shape->family == PST_FAMILY_BOOLEAN || column->shape->family == PST_FAMILY_TIME)
        made->type = (pst_type){PST_STRING, PST_UNLIMITED, 0};
    for (size_t i = 0; whole && i < whole->rule->parts.count; i++) {
        if (whole->rule->parts.items[i] == rule)
            made->dimension.salt = pst_mix(whole->dimension.salt, i + 2);
    }
    if (whole)
        made->type = whole->type;
    made->is_unique_by_row = made->kind->is_unique_by_row;
    PST_TRY(read_shares(made, error));
    return made->kind->compile(made, error);
}

pst_status pst_maker_run_some(const pst_maker *maker, pst_wanted_rows wanted, const bool *is_chosen,
                              const char **values, pst_error *error)
{
    uint64_t *rows = PST_TAKE_ARRAY(wanted.arena, uint64_t, wanted.count);
    const char **made = PST_NEW_ARRAY(wanted.arena, const char *, wanted.count);
    size_t count = 0;
    for (size_t i = 0; i < wanted.count; i++) {
        if (is_chosen[i])
            rows[count++] = wanted.rows[i];
    }
    PST_TRY(pst_maker_run(maker, (pst_wanted_rows){rows, count, wanted.arena}, made, error));
    for (size_t i = 0; i < wanted.count; i++)
        values[i] = is_chosen[i] ? *made++ : values[i];
    return PST_OK;
}

/* It fits the column, and no rule would give it. */
static const char *usual_invalid_value(const pst_maker *maker, pst_arena *arena)
{
    if (pst_kind_is_number(maker->type.kind))
        return pst_maker_fits(maker, "-1") ? "-1" : "0";
    if (maker->type.kind == PST_DATE)
        return "1900-01-01";
    pst_string text = pst_utf8_cut(pst_string_of("#INVALID#"), (size_t)maker->type.precision);
    return pst_arena_text_of_length(arena, text.bytes, text.length);
}

static pst_status replace_shares(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    const pst_block *draws = pst_draw_blocks(maker->making, maker->column->table, ~maker->dimension.salt, wanted);
    bool *is_null = PST_NEW_ARRAY(wanted.arena, bool, wanted.count);
    bool *is_invalid = PST_NEW_ARRAY(wanted.arena, bool, wanted.count);
    const char *invalid = usual_invalid_value(maker, wanted.arena);
    for (size_t i = 0; i < wanted.count; i++) {
        double percent = ((double)pst_bits_below(draws[i].low, HUNDREDTHS_OF_PERCENT) + 0.5) / 100;
        is_null[i] = percent < maker->null_percent;
        is_invalid[i] = !is_null[i] && percent < maker->null_percent + maker->invalid_percent;
        values[i] = is_null[i] ? NULL : is_invalid[i] ? invalid : values[i];
    }
    if (maker->null_maker)
        PST_TRY(pst_maker_run_some(maker->null_maker, wanted, is_null, values, error));
    return maker->invalid_maker ? pst_maker_run_some(maker->invalid_maker, wanted, is_invalid, values, error) : PST_OK;
}

pst_status pst_maker_run(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    if (wanted.count == 0)
        return PST_OK;
    if (maker->kind->make_all) {
        PST_TRY(maker->kind->make_all(maker, wanted, values, error));
    } else {
        pst_lot *lots = pst_draw_lots(maker->making, maker->column->table, &maker->dimension, wanted);
        for (size_t i = 0; i < wanted.count; i++)
            values[i] = maker->kind->make_one(maker, &lots[i]);
    }
    return maker->null_percent + maker->invalid_percent > 0 ? replace_shares(maker, wanted, values, error) : PST_OK;
}
