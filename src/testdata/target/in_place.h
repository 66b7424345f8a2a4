/* in_place.h - masking a database where it lies.
 *
 * The job reads real values and writes their masks to work tables. Only when all are there does the database change:
 * one transaction replaces the tables whose keys are masked and starts a record of progress, and each batch of the
 * other tables moves that record on in its own transaction. A run that finds the record goes on from there and masks
 * nothing, so no row is masked twice.
 */
#pragma once

#include "testdata/target/publication.h"

/* The publication counts as committed when there is a record. Fails when that is another plan's. */
PST_MUST_USE pst_status pst_in_place_find_progress(pst_publication *self, pst_error *error);
/* Adds the statement that makes the record's table to the opening. */
void pst_in_place_add_opening(pst_publication *self);
/* After the publication is opened. On PostgreSQL it keeps writers out until the first commit. */
PST_MUST_USE pst_status pst_in_place_lock(pst_publication *self, pst_error *error);
/* In the publication's transaction. */
PST_MUST_USE pst_status pst_in_place_start_progress(pst_publication *self, pst_error *error);
/* Applies the batches that are left, clears the real values out of the database's free space, and drops the work
 * tables. */
PST_MUST_USE pst_status pst_in_place_finish(pst_publication *self, pst_error *error);
/* The last step of all, since a run that finds no record masks every row. */
PST_MUST_USE pst_status pst_in_place_end_progress(const pst_publication *self, pst_error *error);
