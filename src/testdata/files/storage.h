/* storage.h - what a plan does with data files itself, on this machine or on HDFS. Its sessions read and write the
 * rows.
 *
 * Results live in the plan's arena.
 */
#pragma once

#include "testdata/test_plan.h"

/* The files that a table is read from: that at the path, or those that it lists or, on HDFS, holds. At least one. */
PST_MUST_USE pst_status pst_list_source_files(const pst_test_plan *plan, const pst_level *level, const char *path,
                                              pst_text_list *paths, pst_error *error);
/* The paths whose last part fits that of the pattern, in order. */
PST_MUST_USE pst_status pst_match_stored_files(const pst_test_plan *plan, const char *pattern, pst_text_list *paths,
                                               pst_error *error);
/* Adds at most size bytes. */
PST_MUST_USE pst_status pst_read_stored_start(const pst_test_plan *plan, const char *path, size_t size,
                                              pst_buffer *start, pst_error *error);
/* Text that is the same for all the names of one file, and NULL if there is none. */
PST_MUST_USE pst_status pst_identify_stored_file(const pst_test_plan *plan, const char *path, const char **identity,
                                                 pst_error *error);
/* Both lie in one folder. */
PST_MUST_USE pst_status pst_rename_stored_file(const pst_test_plan *plan, const char *from, const char *to,
                                               pst_error *error);
void pst_remove_stored_file(const pst_test_plan *plan, const char *path);
