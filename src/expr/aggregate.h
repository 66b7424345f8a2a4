/* aggregate.h - the aggregate functions, as the Aggregator drives them.
 *
 * The Aggregator keeps state_size zeroed bytes, aligned to 8, for each call in each group. It evaluates the arguments,
 * drops the rows that the filter refuses, and hands over the rest in row order. One group is never updated by two
 * threads at once. A call lives in the arena of its expression and is read-only.
 */
#pragma once

#include "expr/expr.h"

typedef struct {
    void *const *states; /* by row: the state block of the row's group */
    size_t state_offset; /* where this call's state lies in a block */
    pst_selection rows;
    pst_vector values;        /* the argument, where the call has one */
    pst_vector parameters;    /* likewise */
    const int64_t *row_types; /* as in pst_evaluation */
    pst_arena *memory;        /* lasts as long as the groups: for strings and lists that a state keeps */
} pst_aggregate_input;

struct pst_aggregate_call {
    const char *name;
    int function;              /* tells apart the functions that share update or finish */
    const pst_expr *argument;  /* NULL for COUNT(*) */
    const pst_expr *parameter; /* PERCENTILE's second argument; otherwise NULL */
    const pst_expr *filter;    /* a condition, or NULL */
    pst_type result_type;
    size_t state_size; /* a multiple of 8 */
    const pst_rules *rules;
    void (*update)(const pst_aggregate_call *call, const pst_aggregate_input *input);
    /* Returns NULL and sets *result, or says why the group has no result. Strings are views of the state's memory. */
    const char *(*finish)(const pst_aggregate_call *call, void *state, pst_value *result);
};

/* The bytes that a state keeps outside itself, such as the string of a MAX. */
pst_string pst_aggregate_outside(const pst_aggregate_call *call, const void *state);
/* Makes the state use a copy of those bytes. With NULL, the state can be stored, and must be given them again. */
void pst_aggregate_point_at(const pst_aggregate_call *call, void *state, void *bytes);
/* For a state from a file, before any other call gets it. */
bool pst_aggregate_is_sound(const pst_aggregate_call *call, const void *state);
/* Whether the state holds every value of its group, as for MEDIAN and PERCENTILE. */
bool pst_aggregate_keeps_all_values(const pst_aggregate_call *call);

/* These three are for such a state, when its values are held elsewhere. values is as pst_aggregate_outside gives it. */
void pst_sample_add(const pst_aggregate_call *call, void *state, pst_string values, pst_arena *memory);
void pst_sample_forget(void *state);
/* Makes the state stand for count values. Returns the place, in ascending order, of the first of the two that the
 * caller must put in pair before finish. The second may not exist. */
size_t pst_sample_narrow(void *state, size_t count, void *pair);
