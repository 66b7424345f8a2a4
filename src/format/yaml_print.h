/* yaml_print.h - building a YAML tree, and its text. All of it lives in the arena, and borrows the texts given. */
#pragma once

#include "format/yaml_tree.h"

static inline pst_yaml pst_yaml_scalar(const char *text)
{
    return (pst_yaml){.kind = PST_YAML_TEXT, .text = text};
}

#define PST_YAML_NEW_MAPPING ((pst_yaml){.kind = PST_YAML_MAPPING})
#define PST_YAML_NEW_LIST ((pst_yaml){.kind = PST_YAML_SEQUENCE})

/* key is NULL for an item of a list. */
void pst_yaml_add(pst_yaml *parent, const char *key, pst_yaml child, pst_arena *arena);
/* These two leave out what is empty. */
void pst_yaml_add_filled(pst_yaml *parent, const char *key, pst_yaml child, pst_arena *arena);
void pst_yaml_add_text(pst_yaml *parent, const char *key, const char *text, pst_arena *arena);

/* Fails for text that is not UTF-8. */
PST_MUST_USE pst_status pst_yaml_print(const pst_yaml *top, pst_arena *arena, const char **text, pst_error *error);
