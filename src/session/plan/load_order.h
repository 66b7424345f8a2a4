/* load_order.h - which nodes take part in a run, in what order, and in which target load order group.
 *
 * A node takes part if links lead from it to a target. A group is all that links join, not counting those from
 * Sequence Generators, which have no rows.
 */
#pragma once

#include "transform/node.h"

typedef struct {
    pst_nodes nodes;            /* each after all that it takes from */
    PST_LIST(pst_nodes) groups; /* in load order; the nodes of each in the mapping's order, without sequences */
} pst_load_order;

/* Sets is_linked_onward on the ports. Fails on a cycle, and when no target has a link. */
PST_MUST_USE pst_status pst_find_load_order(const pst_nodes *nodes, bool is_one_group, pst_arena *arena,
                                            pst_load_order *order, pst_error *error);
