/* name_index.h - finds the positions of a name in a list that may be long, whatever the case of its letters.
 *
 * A zeroed index is empty. It lives in its arena, and borrows the names. Each has the position at which it was added.
 */
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define PST_NO_NAME SIZE_MAX

/* Of names with one hash. These numbers and the successors are a position plus one, or 0 for none. */
typedef struct {
    uint32_t first;
    uint32_t last;
} pst_name_chain;

typedef struct {
    pst_text_list names;
    pst_name_chain *chains;
    uint32_t *successors;
} pst_name_index;

void pst_name_index_add(pst_name_index *index, const char *name, pst_arena *arena);
/* The first position that has the name in the same case, or else the first in any case, or else PST_NO_NAME. */
size_t pst_name_index_find(const pst_name_index *index, const char *name);

/* Loops with position at each that has the name, in ascending order. */
#define PST_EACH_NAMESAKE(position, index, name)                                                                       \
    for (size_t position = PST_NO_NAME; ((position) = pst_name_index_next((index), (name), (position))) != PST_NO_NAME;)

size_t pst_name_index_next(const pst_name_index *index, const char *name, size_t after);
