#include "mask/techniques/techniques.h"

static const pst_rule_form *const forms[] = {
    &pst_key_technique.form,
    &pst_random_technique.form,
    &pst_blur_technique.form,
    &pst_substitution_techniques[0].form,
    &pst_substitution_techniques[1].form,
    &pst_substitution_techniques[2].form,
    &pst_substitution_techniques[3].form,
    &pst_substitution_techniques[4].form,
    &pst_substitution_techniques[5].form,
    &pst_substitution_techniques[6].form,
    &pst_substitution_techniques[7].form,
    &pst_substitution_techniques[8].form,
    &pst_substitution_techniques[9].form,
    &pst_dependent_technique.form,
    &pst_zip_technique.form,
    &pst_text_technique.form,
    &pst_shuffle_technique.form,
    &pst_email_technique.form,
    &pst_phone_technique.form,
    &pst_credit_card_technique.form,
    &pst_ssn_technique.form,
    &pst_sin_technique.form,
    &pst_ip_technique.form,
    &pst_url_technique.form,
    &pst_encrypt_technique.form,
    &pst_fpe_technique.form,
    &pst_expression_technique.form,
    &pst_advanced_technique.form,
    &pst_conditional_technique.form,
    &pst_nullify_technique.form,
    &pst_constant_technique.form,
    &pst_keep_technique.form,
    NULL,
};

static const pst_option shared_options[] = {
    {"seed", .kind = PST_OPTION_COUNT},
    {"repeatable", .kind = PST_OPTION_FLAG},
    {"unique", .kind = PST_OPTION_FLAG},
    {"trim", .kind = PST_OPTION_FLAG},
    {"before", .kind = PST_OPTION_EXPRESSION},
    {"after", .kind = PST_OPTION_EXPRESSION},
    {"nulls", PST_OPTION_CHOICE, .choices = "|keep|mask|default|skip|fail|"},
    {"unfit", PST_OPTION_CHOICE, .choices = "|scramble|default|null|skip|fail|"},
    {"default", .kind = PST_OPTION_TEXT},
    {"holds", PST_OPTION_CHOICE, .choices = "|text|number|date|uuid|opaque|"},
    {"when", .kind = PST_OPTION_EXPRESSION},
    {"as", .kind = PST_OPTION_TEXT},
    {"row_key", .kind = PST_OPTION_LIST},
    {"target_length", .kind = PST_OPTION_COUNT},
    {"target_not_null", .kind = PST_OPTION_FLAG},
    {"target_unique", .kind = PST_OPTION_FLAG},
    {"target_rows", .kind = PST_OPTION_COUNT},
    {0},
};

const pst_rule_language pst_mask_language = {forms, shared_options};

static const char *const content_names[] = {
    [PST_HOLDS_ITS_TYPE] = "text", [PST_HOLDS_NUMBER_TEXT] = "number", [PST_HOLDS_DATE_TEXT] = "date",
    [PST_HOLDS_UUID] = "uuid",     [PST_HOLDS_OPAQUE_TEXT] = "opaque",
};

const char *pst_mask_content_name(pst_mask_content content)
{
    return content_names[content];
}

pst_mask_content pst_mask_content_named(const char *name, pst_mask_content otherwise)
{
    for (size_t i = 0; name && i < PST_COUNT_OF(content_names); i++) {
        if (strcmp(content_names[i], name) == 0)
            return (pst_mask_content)i;
    }
    return otherwise;
}
