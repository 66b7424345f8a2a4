/* cache.h - the rows that a cached Lookup searches.
 *
 * Rows are hashed on the equalities of the condition. Those with one key are sorted into cache order: by the ports of
 * the inequalities and then by the outputs, which is what first and last mean. A NULL equals a NULL: PowerCenter's
 * rule, not SQL's. The cache fills while its own pipeline runs, and is read-only afterwards. One for which memory
 * has no room is searched on disk.
 */
#pragma once

#include "engine/rows/index.h"
#include "engine/rows/keys.h"
#include "transform/common/condition.h"
#include "transform/lookup/finder.h"

typedef struct {
    pst_comparator relation;
    pst_key_part part; /* its column is the lookup source's */
} pst_cache_term;

typedef struct {
    const char *name;
    PST_LIST(pst_cache_term) terms;
    pst_row_layout outputs; /* output i is read into column i */
    pst_key_part ordering;  /* how NULLs and letter case sort among the outputs */
    bool keeps_arrival;     /* the rows come in the order that is wanted, so the outputs have no say */
    bool is_grouped;        /* Sorted Input: the rows of a key must come together */
    bool is_dynamic;        /* it is read through pst_cache_index, so it cannot move to disk */
    const pst_rules *rules;
    const char *const *failure; /* may be NULL; once set, the first row that searches ends the session with it */
} pst_cache_spec;

/* Adds the step that fills the cache from the flow. */
pst_finder pst_add_cache(pst_binder *binder, pst_node *node, const pst_cache_spec *spec, pst_flow source);

/* Of a finder that pst_add_cache gave: its rows, and how operands become their keys. */
const pst_row_index *pst_cache_index(pst_finder finder);
const pst_key_layout *pst_cache_key(pst_finder finder);
