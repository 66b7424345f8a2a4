/* narrowing.h - columns of a target that hold less than the source's, where a server would round without a word.
 *
 * Between servers the types show it. SQLite's types bind no value, so there each value is looked at as it is read.
 */
#pragma once

#include "testdata/test_plan.h"

void pst_warn_of_narrowing(pst_test_plan *plan, const pst_test_column *column);
/* sql selects the column from its source. The result, in the plan's arena, fails the query at a value that would
 * change. */
const char *pst_guard_against_narrowing(const pst_test_plan *plan, const pst_test_column *column, const char *sql);
