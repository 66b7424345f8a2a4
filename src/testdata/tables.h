/* tables.h - the tables of a plan's sources, their relations, and finding them by the names that a plan uses. */
#pragma once

#include "testdata/test_plan.h"

PST_MUST_USE pst_status pst_list_tables(pst_test_plan *plan, pst_error *error);
/* The foreign keys, the nesting in files, and the plan's own. */
PST_MUST_USE pst_status pst_list_relations(pst_test_plan *plan, pst_error *error);

/* Borrows the shape, whose columns must be complete. */
pst_test_table *pst_add_test_table(pst_test_plan *plan, pst_level *level, const char *name, pst_schema_table *shape,
                                   pst_place *from);
/* A level for a table that the file does not name. */
pst_level *pst_implied_level(pst_test_plan *plan, const pst_level *source, const char *name);
/* Lays a table's columns, key and unique sections over the shape. Only a file may have columns that the shape lacks. */
PST_MUST_USE pst_status pst_read_declarations(pst_test_plan *plan, const pst_level *level, pst_schema_table *shape,
                                              bool adds_columns, pst_error *error);

/* A table is TABLE, SCHEMA.TABLE or SOURCE.TABLE, and a column follows it after a dot. node is for the message. */
PST_MUST_USE pst_status pst_require_table(const pst_test_plan *plan, const pst_yaml *node, const char *name,
                                          pst_test_table **table, pst_error *error);
PST_MUST_USE pst_status pst_require_column(const pst_test_plan *plan, const pst_yaml *node, const char *name,
                                           pst_test_column **column, pst_error *error);
PST_MUST_USE pst_status pst_require_own_column(const pst_test_plan *plan, const pst_yaml *node,
                                               const pst_test_table *table, const char *name, pst_test_column **column,
                                               pst_error *error);
/* These two give NULL when there is none. A partition counts as its whole. */
pst_test_column *pst_column_named(const pst_test_table *table, const char *name);
pst_test_table *pst_table_of_shape(const pst_test_plan *plan, const pst_schema_table *shape);
const pst_schema_table *pst_partition_root(const pst_schema_table *shape);
const char *pst_column_title(const pst_test_plan *plan, const pst_test_column *column);
