/* choices.h - the rows of a dictionary that fit a column, grouped by the cells that a lookup condition compares.
 *
 * They live in the mask's arena, and are read-only.
 */
#pragma once

#include "mask/dictionary/dictionary.h"
#include "mask/technique.h"

typedef struct {
    pst_value value;
    pst_string text;
    uint64_t digest; /* of the value, whatever its case */
    uint64_t group;
    uint32_t row;
} pst_choice;

typedef struct {
    const pst_choice *items;
    size_t count;
} pst_choice_range;

typedef struct {
    pst_mask_source source;
    const char *name; /* of the dictionary's column */
    size_t column;
} pst_lookup_condition;

typedef struct {
    pst_dictionary dictionary;
    PST_LIST(pst_lookup_condition) conditions;
    pst_choice_range all; /* by group, and then by row */
} pst_choices;

/* Before the dictionary is read. */
PST_MUST_USE pst_status pst_choices_read_conditions(pst_choices *choices, pst_mask *mask, pst_error *error);
/* After it. Fails when no row fits. */
PST_MUST_USE pst_status pst_choices_list(pst_choices *choices, const pst_mask *mask, size_t column, pst_error *error);
/* Those that meet the conditions for a row of the batch; perhaps none. */
pst_choice_range pst_choices_for(const pst_choices *choices, const pst_mask_call *call, size_t row);
size_t pst_choices_distinct_count(const pst_choices *choices, pst_arena *arena);
