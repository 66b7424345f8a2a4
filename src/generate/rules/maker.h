/* maker.h - a rule of generation, compiled for one column, and what each kind of rule provides. */
#pragma once

#include "expr/expr.h"
#include "generate/rules/making.h"

/* What one value is made from. */
typedef struct {
    uint64_t row;
    uint64_t index; /* below the dimension's size, where it has one */
    pst_block draw;
    pst_arena *arena;
} pst_lot;

typedef struct {
    pst_rule_form form;
    const char *preset;    /* the dictionary or the pattern that the rule is named after */
    bool is_unique_by_row; /* whatever it draws */
    pst_status (*compile)(pst_maker *maker, pst_error *error);
    /* It has one of these two. The second is for a rule that reads other columns or holds other rules. */
    const char *(*make_one)(const pst_maker *maker, pst_lot *lot);
    pst_status (*make_all)(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error);
} pst_maker_kind;

struct pst_maker {
    const pst_maker_kind *kind;
    const pst_rule *rule;
    pst_making *making;
    pst_arena *arena;
    pst_made_column *column;
    pst_type type; /* of the column; a part of a text has that of text */
    pst_dimension dimension;
    bool is_unique_by_row;
    size_t longest; /* the most characters that it gives; 0 when that is not known */
    double null_percent;
    double invalid_percent;
    pst_maker *null_maker; /* both may be NULL */
    pst_maker *invalid_maker;
    void *self;
};

extern const pst_rule_language pst_generation_language;

extern const pst_maker_kind pst_random_maker;
extern const pst_maker_kind pst_sequence_maker;
extern const pst_maker_kind pst_dictionary_makers[];
extern const pst_maker_kind pst_dependent_maker;
extern const pst_maker_kind pst_pattern_makers[];
extern const pst_maker_kind pst_email_maker;
extern const pst_maker_kind pst_text_maker;
extern const pst_maker_kind pst_uuid_maker;
extern const pst_maker_kind pst_card_maker;
extern const pst_maker_kind pst_constant_maker;
extern const pst_maker_kind pst_null_maker;
extern const pst_maker_kind pst_after_maker;
extern const pst_maker_kind pst_expression_maker;
extern const pst_maker_kind pst_conditional_maker;
extern const pst_maker_kind pst_mix_maker;
extern const pst_maker_kind pst_concatenation_maker;
extern const pst_maker_kind pst_parent_maker;

/* makers.c. whole is NULL for the rule of the column itself. */
PST_MUST_USE pst_status pst_maker_new(pst_making *making, pst_made_column *column, const pst_maker *whole,
                                      const pst_rule *rule, pst_maker **maker, pst_error *error);
PST_MUST_USE pst_status pst_maker_run(const pst_maker *maker, pst_wanted_rows wanted, const char **values,
                                      pst_error *error);
/* Runs it for those of the rows that are chosen. */
PST_MUST_USE pst_status pst_maker_run_some(const pst_maker *maker, pst_wanted_rows wanted, const bool *is_chosen,
                                           const char **values, pst_error *error);
bool pst_maker_fits(const pst_maker *maker, const char *text);
PST_MUST_USE pst_status pst_maker_require_text(const pst_maker *maker, size_t longest, pst_error *error);
/* A date as the column takes it. */
const char *pst_maker_date_text(const pst_maker *maker, pst_date date, pst_arena *arena);

/* making.c */
PST_MUST_USE pst_status pst_compile_made_column(pst_making *making, pst_made_column *column, pst_error *error);
/* Another column of the same table, compiled. */
PST_MUST_USE pst_status pst_maker_find_column(const pst_maker *maker, const char *name, pst_made_column **column,
                                              pst_error *error);

/* defaults.c. The rules to try for a column that has none, the likeliest first. */
typedef PST_LIST(pst_settings) pst_rule_candidates;
pst_rule_candidates pst_default_rules(const pst_making *making, const pst_made_column *column);
/* Those of them that its name suggests. */
pst_rule_candidates pst_rules_by_name(const pst_making *making, const pst_made_column *column);
/* checks.c. What the table's CHECK constraints ask of the column; empty when they ask nothing that is understood. */
pst_settings pst_rule_from_checks(const pst_made_column *column, pst_arena *arena);

/* lots.c */
uint64_t pst_salt_of(const char *name, uint64_t more);
pst_block *pst_draw_blocks(const pst_making *making, const pst_made_table *table, uint64_t salt,
                           pst_wanted_rows wanted);
pst_lot *pst_draw_lots(const pst_making *making, const pst_made_table *table, const pst_dimension *dimension,
                       pst_wanted_rows wanted);
/* The row of the parent that a row of a table with "per" belongs to. */
uint64_t pst_parent_row_of(const pst_made_table *table, uint64_t row);
/* Sees to it that the rows differ in each of the table's keys. */
PST_MUST_USE pst_status pst_group_unique_keys(pst_making *making, pst_made_table *table, pst_error *error);
/* The table's unique keys, the narrowest first. */
typedef PST_LIST(pst_made_columns) pst_made_keys;
pst_made_keys pst_unique_keys_of(const pst_made_table *table, pst_arena *arena);
bool pst_key_holds(const pst_made_columns *key, const pst_made_columns *columns);
