/* matching.h - where each table of a plan goes: to a table that is there, to one that is to be made, or to a file. */
#pragma once

#include "testdata/test_plan.h"

/* After the masks are assigned. It reads the targets' catalogs, and changes nothing. */
PST_MUST_USE pst_status pst_match_targets(pst_test_plan *plan, pst_error *error);
/* Whether rows update those of the target that have their keys. */
bool pst_table_is_updated(const pst_test_table *table);
/* The target's primary key, or else the one that the source or the plan has. NULL when there is none. */
const pst_schema_index *pst_update_key(const pst_test_table *table);

/* new_tables.c. The first describes a table and its partitions for the target; the second, after that has been done for
 * all, leads their foreign keys and their ancestors to the target's tables. */
void pst_describe_new_table(pst_test_plan *plan, pst_test_table *table, const char *schema, const char *name);
void pst_relate_new_table(pst_test_plan *plan, pst_test_table *table);
