/* places.h - from the text of a connection to a database or a folder, and the plan's own use of a database. */
#pragma once

#include "testdata/test_plan.h"

/* The setting's value is a URL, file:FOLDER or csv:FOLDER, a name in the service file, or a parameter for one of these.
 * Each place is made once as a source and once as a target. *place is NULL when the setting is empty. */
PST_MUST_USE pst_status pst_find_place(pst_test_plan *plan, const pst_level *level, const char *key, pst_place **place,
                                       pst_error *error);
/* The database of PST_SCRATCH_URL, open. */
PST_MUST_USE pst_status pst_scratch_place(pst_test_plan *plan, pst_place **place, pst_error *error);

PST_MUST_USE pst_status pst_place_open(const pst_test_plan *plan, pst_place *place, pst_error *error);
void pst_place_close(pst_place *place);
/* Read once for each home. A target that is not there yet has an empty one, and is not made. */
PST_MUST_USE pst_status pst_place_catalog(pst_test_plan *plan, pst_place *place, const char *home,
                                          const pst_schema **schema, pst_error *error);
PST_MUST_USE pst_status pst_places_are_one(pst_test_plan *plan, pst_place *source, pst_place *target, bool *are_one,
                                           pst_error *error);

/* From here on the plan and its sessions see a SQLite or PostgreSQL source as it is now. */
PST_MUST_USE pst_status pst_place_take_snapshot(const pst_test_plan *plan, pst_place *place, pst_error *error);
/* Adds statements that each session runs when it has connected. */
void pst_place_add_session_sql(const pst_test_plan *plan, pst_place *place, const char *sql);
/* The statement after which a connection checks no foreign key, on SQLite and MySQL; otherwise NULL. */
const char *pst_unchecking_sql(const pst_place *place);
/* For FROM, UPDATE and DELETE: without the rows of tables that inherit from it. */
const char *pst_own_rows_name(const pst_dialect *dialect, const char *schema, const pst_schema_table *table,
                              pst_arena *arena);
