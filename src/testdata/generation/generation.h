/* generation.h - the generate section of a plan.
 *
 * The rows are made in the scratch database, which then stands in for the source, so they are loaded as a copy is.
 * The calls do nothing for a plan without that section.
 */
#pragma once

#include "generate/rules/making.h"
#include "testdata/test_plan.h"

/* Before the tables are listed. Without a source, the target describes them. */
PST_MUST_USE pst_status pst_admit_generation(pst_test_plan *plan, pst_error *error);
bool pst_generates_in_own_schema(const pst_test_table *table);
/* After the targets are matched. It sets each table's rows_generated; for a preview it makes no rows. */
PST_MUST_USE pst_status pst_generate_tables(pst_test_plan *plan, bool makes_rows, pst_error *error);

/* entries.c. The making has a table for each of the plan's, in their order, and a column for each of theirs. */
PST_MUST_USE pst_status pst_read_generation(pst_test_plan *plan, pst_making *making, pst_error *error);
