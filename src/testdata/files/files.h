/* files.h - the tables that lie in files: flat files, COBOL records, IMS unloads and XML documents.
 *
 * A document has a table for its root and for each element that repeats, and an unload one for each segment. Those have
 * the columns PST_ROW_NUMBER and PST_OUTER_ROW_NUMBER, by which a row belongs to another.
 */
#pragma once

#include "testdata/test_plan.h"

PST_MUST_USE pst_status pst_list_file_tables(pst_test_plan *plan, pst_level *source, pst_place *place,
                                             pst_error *error);
/* For a table whose target is a folder. */
PST_MUST_USE pst_status pst_match_file(pst_test_plan *plan, pst_test_table *table, pst_error *error);
/* Whether its records or its document are written as such, and not as flat files or tables. */
bool pst_keeps_its_form(const pst_test_table *table);
/* NONE, SINGLE or DOUBLE. */
const char *pst_quotes_in(const pst_level *level, const pst_place *place);

/* Adds the two columns, with their keys, before any other. outer may be NULL. */
void pst_add_structure(pst_schema_table *shape, const pst_schema_table *outer, pst_arena *arena);
/* Adds a table whose columns lie as the fields say, which has none for the columns of its structure. */
pst_test_table *pst_add_file_table(pst_test_plan *plan, pst_level *level, pst_schema_table *shape,
                                   const pst_fields *fields, pst_place *place);

/* header.c */
PST_MUST_USE pst_status pst_describe_flat_file(pst_test_plan *plan, const pst_level *level, const pst_place *place,
                                               const char *path, pst_schema_table *shape, pst_error *error);
/* copybook.c. The fields are PowerExchange's, from the offset on. */
PST_MUST_USE pst_status pst_read_copybook(const char *path, size_t offset, pst_arena *arena, pst_schema_table *shape,
                                          pst_fields *fields, pst_error *error);
/* Whether two fields of a copybook share bytes. */
bool pst_fields_overlap(const pst_field *left, const pst_field *right);
/* xsd.c. The first table that it adds holds the others. */
PST_MUST_USE pst_status pst_add_document_tables(pst_test_plan *plan, pst_level *level, const char *xsd,
                                                pst_place *place, pst_error *error);
