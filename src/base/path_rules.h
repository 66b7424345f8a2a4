/* path_rules.h - how a path of the machine that a job came from leads to one here. Results live in the arena. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *old_prefix;
    const char *new_prefix;
} pst_moved_folder;

/* Zeroed rules change nothing. */
typedef struct {
    PST_LIST(pst_moved_folder) moved;
    bool ignores_case;
    const char *shadow_folder; /* these two are NULL, or else resolved: see shadow_paths.h */
    const char *real_root;
} pst_path_rules;

bool pst_is_windows_path(const char *path);
/* The longest old prefix that the text starts with, whatever its case and its kind of slashes, or NULL. */
const pst_moved_folder *pst_find_moved_folder(const pst_path_rules *rules, const char *text);
const char *pst_path_moved(const pst_path_rules *rules, const char *path, pst_arena *arena);
/* With ignores_case, a name that does not exist gives way to the only one that differs from it by case alone. */
const char *pst_path_as_on_disk(const pst_path_rules *rules, const char *path, pst_arena *arena);
