/* shadow_paths.h - where a shadow run keeps the files that it writes, and which of two versions it reads.
 *
 * A file under the root has the same place under the shadow folder; any other lies below Elsewhere there, by its whole
 * path. Without a shadow folder, or with NULL for the rules, each call gives back the path. Results live in the arena.
 */
#pragma once

#include "base/path_rules.h"

/* Absolute, and without links, . and .., even if its end does not exist. */
const char *pst_path_resolved(const char *path, pst_arena *arena);
bool pst_path_is_within(const char *path, const char *folder);

/* These two take a real path. */
const char *pst_path_to_write(const pst_path_rules *rules, const char *path, pst_arena *arena);
const char *pst_path_to_read(const pst_path_rules *rules, const char *path, pst_arena *arena);

/* These two take a path to write. The first gives the real file for as long as the shadow has none. */
const char *pst_path_newest(const pst_path_rules *rules, const char *path, pst_arena *arena);
/* Before appending: starts the shadow's file with the content of the real one. */
PST_MUST_USE pst_status pst_path_seed(const pst_path_rules *rules, const char *path, pst_arena *arena,
                                      pst_error *error);
