/* flows.h - a flow's start and end in a file. */
#pragma once

#include "testdata/files/files.h"
#include "testdata/job/flow.h"

/* Any table of a file, for a database or a flat file. Only the subset's rows go on. */
PST_MUST_USE pst_status pst_flow_read_file(pst_test_flow *flow, pst_error *error);
PST_MUST_USE pst_status pst_flow_write_flat_file(pst_test_flow *flow, pst_error *error);
/* These two are whole mappings, for a holder and its members. */
PST_MUST_USE pst_status pst_flow_copy_records(pst_test_flow *flow, pst_error *error);
PST_MUST_USE pst_status pst_flow_copy_document(pst_test_flow *flow, pst_error *error);

/* What the kinds of file share. */
PST_MUST_USE pst_status pst_flow_read_flat_file(pst_test_flow *flow, pst_error *error);
PST_MUST_USE pst_status pst_flow_read_records(pst_test_flow *flow, pst_error *error);
void pst_flow_read_view(pst_test_flow *flow);
pst_strand *pst_flow_add_column(pst_test_flow *flow, const pst_test_column *column, const char *name, pst_type type);
/* Keeps the rows whose numbers are among those chosen for these tables, or that meet the condition, which may be NULL.
 */
PST_MUST_USE pst_status pst_flow_keep_chosen(pst_test_flow *flow, const pst_test_tables *tables, const char *condition,
                                             pst_error *error);
void pst_flow_name_source(const pst_test_flow *flow, pst_definition *source);
/* Adds a file to those that the session makes, and returns the path under which it is written. */
const char *pst_flow_add_output(const pst_test_flow *flow, const char *path);
void pst_flow_name_target(const pst_test_flow *flow, pst_definition *target, const char *path);
