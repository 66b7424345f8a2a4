/* masks.h - which column gets which rule.
 *
 * Order: assign, which also cascades; then, once the targets are matched, close the gaps; then, once the rows are
 * chosen, fit. Columns that must agree form a class, which has one rule, fitted to the narrowest of them.
 */
#pragma once

#include "mask/rule.h"
#include "testdata/test_plan.h"

/* From the mask and policies sections. */
PST_MUST_USE pst_status pst_assign_masks(pst_test_plan *plan, pst_error *error);
/* Along the relations and the cascade section. */
PST_MUST_USE pst_status pst_cascade_masks(pst_test_plan *plan, pst_error *error);
/* Deals with columns that are computed from masked ones, and with strict. */
PST_MUST_USE pst_status pst_close_gaps(pst_test_plan *plan, pst_error *error);
PST_MUST_USE pst_status pst_fit_masks(pst_test_plan *plan, pst_error *error);

/* The masking type, narrowed to what the target takes. */
pst_type pst_fitting_type(const pst_test_column *column);
bool pst_table_has_masks(const pst_test_table *table);
/* A plan that generates has none, though the columns that its mapplets fill count as masked. */
bool pst_plan_has_masks(const pst_test_plan *plan);
bool pst_column_is_by_mapplet(const pst_test_column *column);
/* Those of all the table's rules together. */
pst_mask_traits pst_table_traits(const pst_test_plan *plan, const pst_test_table *table);
/* The connections that the job's sessions use. */
pst_connections pst_test_connections(const pst_test_plan *plan);

/* mapplets.c. node is a rule whose technique is mapplet. */
PST_MUST_USE pst_status pst_assign_mapplet(pst_test_plan *plan, const pst_yaml *node, pst_test_column *column,
                                           pst_error *error);
