/* plan.h - what the user sees of a test-data plan. */
#pragma once

#include "testdata/run.h"

#include <jansson.h>

/* A line for each table, with its rows and where they go. */
void pst_print_plan_tables(const pst_test_plan *plan, bool is_preview);
json_t *pst_plan_table_json(const pst_test_plan *plan, const pst_test_table *table);
void pst_print_plan_preview(const pst_test_plan *plan, const pst_sample_list *samples, bool as_json);
