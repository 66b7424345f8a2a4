/* yaml_tree.h - a YAML file as a tree that knows its lines, for the files that users write by hand.
 *
 * The tree lives in the arena. Keys are compared without regard to case. Messages never repeat a value, which may be
 * a secret.
 */
#pragma once

#include "base/name_index.h"
#include "base/text.h"

typedef enum {
    PST_YAML_EMPTY,
    PST_YAML_TEXT,
    PST_YAML_MAPPING,
    PST_YAML_SEQUENCE,
} pst_yaml_kind;

typedef struct pst_yaml pst_yaml;
struct pst_yaml {
    pst_yaml_kind kind;
    const char *key; /* NULL unless it is an entry of a mapping */
    const char *text;
    PST_LIST(pst_yaml) children;
    const pst_name_index *keys; /* of a large mapping that was read; otherwise NULL */
    const char *path;
    size_t line;
    bool is_inline; /* for printing: on one line, if that is short */
};

/* Borrows path. A repeated key is an error. */
PST_MUST_USE pst_status pst_yaml_load(const char *path, pst_arena *arena, pst_yaml *top, pst_error *error);
/* The same from memory; path is only a name. */
PST_MUST_USE pst_status pst_yaml_read(const char *path, pst_string content, pst_arena *arena, pst_yaml *top,
                                      pst_error *error);

/* NULL when the node has no such entry. */
const pst_yaml *pst_yaml_find(const pst_yaml *node, const char *key);
/* The node must be empty or a mapping. keys lists what it may hold and ends in NULL; without a list any key will do. */
PST_MUST_USE pst_status pst_yaml_check_keys(const pst_yaml *node, const char *const *keys, pst_arena *arena,
                                            pst_error *error);
/* These three leave the result as it is when the node is NULL or empty. */
PST_MUST_USE pst_status pst_yaml_text(const pst_yaml *node, const char **text, pst_error *error);
PST_MUST_USE pst_status pst_yaml_flag(const pst_yaml *node, bool *flag, pst_error *error);
PST_MUST_USE pst_status pst_yaml_count(const pst_yaml *node, size_t *count, pst_error *error);
/* Puts file and line before the message, and yields PST_INVALID. */
PST_MUST_USE pst_status pst_yaml_fail(const pst_yaml *node, pst_error *error, const char *format, ...) PST_PRINTF(3, 4);

/* The text as a YAML scalar, in quotes unless it is a plain name. */
const char *pst_yaml_quote(const char *text, pst_arena *arena);
