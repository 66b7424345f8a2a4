/* techniques.h - the masking techniques. Each has one line in the table of techniques.c. */
#pragma once

#include "mask/technique.h"

extern const pst_technique pst_advanced_technique;
extern const pst_technique pst_blur_technique;
extern const pst_technique pst_conditional_technique;
extern const pst_technique pst_constant_technique;
extern const pst_technique pst_credit_card_technique;
extern const pst_technique pst_dependent_technique;
extern const pst_technique pst_email_technique;
extern const pst_technique pst_encrypt_technique;
extern const pst_technique pst_expression_technique;
extern const pst_technique pst_fpe_technique;
extern const pst_technique pst_ip_technique;
extern const pst_technique pst_keep_technique;
extern const pst_technique pst_key_technique;
extern const pst_technique pst_nullify_technique;
extern const pst_technique pst_phone_technique;
extern const pst_technique pst_random_technique;
extern const pst_technique pst_shuffle_technique;
extern const pst_technique pst_sin_technique;
extern const pst_technique pst_ssn_technique;
extern const pst_technique pst_text_technique;
extern const pst_technique pst_url_technique;
extern const pst_technique pst_zip_technique;

/* Substitution itself, and the rules that are named after a built-in dictionary. */
extern const pst_technique pst_substitution_techniques[];

/* As the option "holds" spells it. name may be NULL. */
const char *pst_mask_content_name(pst_mask_content content);
pst_mask_content pst_mask_content_named(const char *name, pst_mask_content otherwise);

/* The value of the environment variable that "key_variable" names; NULL without that option. */
PST_MUST_USE pst_status pst_mask_own_secret(const pst_mask *mask, const char **secret, pst_error *error);
pst_string pst_in_base64(const void *bytes, size_t size, pst_arena *arena);

/* Whether a substitution hands out the rows of its dictionary in the order in which values come. */
bool pst_allots_dictionary_rows(const pst_rule *rule);
/* NULL unless it keeps them in a database. */
const char *pst_storage_connection(const pst_rule *rule);
