/* cache_layout.h - how the rows of a Lookup's cache are keyed, ordered and compared, in memory and on disk alike.
 *
 * A row's order key, and the bounds of a probe, start with one part for each inequality of the condition.
 */
#pragma once

#include "engine/rows/codec.h"
#include "engine/rows/keys.h"
#include "transform/common/condition.h"

typedef struct {
    pst_key_layout source_key;
    pst_key_layout probe_key;
    pst_key_layout probe_bounds;
    PST_LIST(pst_comparator) relations; /* of the inequalities */
    pst_row_layout outputs;
    pst_row_layout record; /* the outputs, and then the inequalities' ports */
    pst_key_layout order;  /* over the columns that the record is read into */
} pst_cache_layout;

static inline const char *pst_next_bound(const pst_cache_layout *layout, size_t inequality, const char *part)
{
    return part + pst_key_part_length(&layout->order.parts.items[inequality], part);
}

static inline pst_string pst_bound_at(const pst_cache_layout *layout, size_t inequality, const char *part)
{
    return (pst_string){part, (size_t)(pst_next_bound(layout, inequality, part) - part)};
}

static inline int pst_compare_bounds(const pst_cache_layout *layout, size_t inequality, const char *left,
                                     const char *right)
{
    return pst_string_compare(pst_bound_at(layout, inequality, left), pst_bound_at(layout, inequality, right));
}

static inline bool pst_wants_low_values(pst_comparator relation)
{
    return relation == PST_LESS || relation == PST_LESS_OR_EQUAL;
}

/* Whether the second inequality sets a limit, so that rows can be ruled out by their best value for it. */
static inline bool pst_has_second_limit(const pst_cache_layout *layout)
{
    return layout->relations.count > 1 && layout->relations.items[1] != PST_NOT_EQUAL;
}

/* Of two values for the second inequality, the one more likely to satisfy it. Either may be NULL. */
static inline const char *pst_better_bound(const pst_cache_layout *layout, const char *best, const char *other)
{
    if (!best || !other)
        return best ? best : other;
    int order = pst_compare_bounds(layout, 1, other, best);
    return (pst_wants_low_values(layout->relations.items[1]) ? order < 0 : order > 0) ? other : best;
}

static inline bool pst_inequality_holds(const pst_cache_layout *layout, size_t inequality, const char *cached,
                                        const char *bound)
{
    int order = pst_compare_bounds(layout, inequality, cached, bound);
    switch (layout->relations.items[inequality]) {
    case PST_LESS:
        return order < 0;
    case PST_LESS_OR_EQUAL:
        return order <= 0;
    case PST_GREATER:
        return order > 0;
    case PST_GREATER_OR_EQUAL:
        return order >= 0;
    default:
        return order != 0;
    }
}

static inline bool pst_inequalities_hold(const pst_cache_layout *layout, const char *cached, const char *bounds)
{
    for (size_t inequality = 0; inequality < layout->relations.count; inequality++) {
        if (!pst_inequality_holds(layout, inequality, cached, bounds))
            return false;
        cached = pst_next_bound(layout, inequality, cached);
        bounds = pst_next_bound(layout, inequality, bounds);
    }
    return true;
}
