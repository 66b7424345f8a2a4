/* options.h - a rule's settings as a tree whose names and values have been checked, so that reading one cannot fail.
 *
 * A tree lives in its arena and borrows the text of its settings. The rules of generation use the same form.
 */
#pragma once

#include "format/yaml_tree.h"
#include "model/model.h"

#include <stdint.h>

typedef enum {
    PST_OPTION_TEXT,
    PST_OPTION_FLAG,
    PST_OPTION_COUNT,
    PST_OPTION_AMOUNT, /* a number that is not negative */
    PST_OPTION_CHOICE,
    PST_OPTION_PATH,
    PST_OPTION_COLUMN,
    PST_OPTION_EXPRESSION,
    PST_OPTION_LIST,  /* its settings are NAME.1, NAME.2 and so on */
    PST_OPTION_MAP,   /* NAME.KEY */
    PST_OPTION_RULE,  /* NAME.rule and so on */
    PST_OPTION_RULES, /* NAME.1.rule */
} pst_option_kind;

/* A table of these ends with an entry without a name. */
typedef struct {
    const char *name;
    pst_option_kind kind;
    bool is_required;
    const char *choices; /* each between bars */
} pst_option;

/* What every entry of a table of techniques starts with. */
typedef struct {
    const char *name;
    const char *aliases; /* each between bars; may be NULL */
    const pst_option *options;
} pst_rule_form;

typedef struct {
    const pst_rule_form *const *forms; /* ends with NULL */
    const pst_option *shared_options;
} pst_rule_language;

typedef struct pst_rule pst_rule;
typedef PST_LIST(const pst_rule *) pst_rule_list;

struct pst_rule {
    const pst_rule_form *form;
    const char *role; /* the option that holds it, for a nested rule */
    pst_settings options;
    pst_rule_list parts;
};

PST_MUST_USE pst_status pst_rule_from_settings(const pst_rule_language *language, const pst_settings *settings,
                                               pst_arena *arena, const pst_rule **rule, pst_error *error);
/* Gives settings for which the call above succeeds. Messages have file and line. */
PST_MUST_USE pst_status pst_rule_settings_from_yaml(const pst_rule_language *language, const pst_yaml *node,
                                                    pst_arena *arena, pst_settings *settings, pst_error *error);

/* For the two readers. */
PST_MUST_USE pst_status pst_rule_find_form(const pst_rule_language *language, const char *name, pst_arena *arena,
                                           const pst_rule_form **form, pst_error *error);
PST_MUST_USE pst_status pst_rule_find_option(const pst_rule_language *language, const pst_rule_form *form,
                                             const char *name, pst_arena *arena, const pst_option **option,
                                             pst_error *error);
/* Gives the value its one spelling. */
PST_MUST_USE pst_status pst_option_check(const pst_option *option, const char **value, pst_arena *arena,
                                         pst_error *error);

/* NULL for an option that is not given. */
const char *pst_rule_text(const pst_rule *rule, const char *name);
bool pst_rule_is(const pst_rule *rule, const char *name, const char *choice);
bool pst_rule_flag(const pst_rule *rule, const char *name, bool otherwise);
uint64_t pst_rule_count(const pst_rule *rule, const char *name, uint64_t otherwise);
double pst_rule_amount(const pst_rule *rule, const char *name, double otherwise);
/* The items of a list or a map, named by what follows the dot. */
pst_settings pst_rule_items(const pst_rule *rule, const char *name, pst_arena *arena);
/* The first nested rule in that role, or NULL. */
const pst_rule *pst_rule_part(const pst_rule *rule, const char *role);
