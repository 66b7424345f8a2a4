/* named_rules.h - the rules section of a plan, which masks and generation both draw on. */
#pragma once

#include "testdata/plan_file.h"

/* The named rule that the node uses, with the node's own options over it, in the arena; or the node itself. rules may
 * be NULL. */
const pst_yaml *pst_with_named_rule(const pst_yaml *node, const pst_yaml *rules, pst_arena *arena);
bool pst_rule_is_mapplet(const pst_yaml *node);
