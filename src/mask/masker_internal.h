/* masker_internal.h - a masker's state, for the files that compile and run it. */
#pragma once

#include "mask/technique.h"

typedef struct {
    const char *name;
    size_t column; /* whose rule may read it */
} pst_mask_variable;

typedef struct {
    pst_mask *mask; /* NULL until it is compiled, and without a rule */
    bool is_being_compiled;
    bool is_read;
} pst_masker_column;

/* The slots of a batch are the real columns, the masked columns, the value in hand, and the variables. */
struct pst_masker {
    pst_masker_spec spec;
    pst_arena *arena;
    bool is_alone; /* one rule is only being fitted, so names of other columns are not followed */
    pst_masker_column *columns;
    PST_LIST(pst_mask *) masks; /* of the columns, each after those whose masks it reads */
    PST_LIST(pst_mask *) all_masks;
    PST_LIST(pst_mask_variable) variables;
    pst_scrambler standard;
    bool is_ordered;
};

static inline size_t pst_masker_value_slot(const pst_masker *masker)
{
    return 2 * masker->spec.column_count;
}

/* Does nothing for a column that has no rule or is compiled already. */
PST_MUST_USE pst_status pst_masker_compile_column(pst_masker *masker, size_t column, pst_error *error);
/* Compiles the one column of the spec by itself. */
PST_MUST_USE pst_status pst_masker_try_alone(const pst_masker_spec *spec, pst_arena *arena, pst_error *error);
