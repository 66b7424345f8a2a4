#include "base/name_index.h"

#include "base/text.h"

/* Names such as c1, c2 and c3 have hashes in a row, which the multiplication scatters. */
static pst_name_chain *chain_of(const pst_name_index *index, const char *name)
{
    return &index->chains[(pst_name_hash(name) * UINT64_C(0x9E3779B97F4A7C15) >> 32) % index->names.capacity];
}

static void link_up(pst_name_index *index, size_t position)
{
    pst_name_chain *chain = chain_of(index, index->names.items[position]);
    uint32_t *end = chain->last ? &index->successors[chain->last - 1] : &chain->first;
    *end = chain->last = (uint32_t)position + 1;
}

void pst_name_index_add(pst_name_index *index, const char *name, pst_arena *arena)
{
    size_t linked = index->names.count;
    bool is_full = linked == index->names.capacity;
    *PST_APPEND(arena, index->names) = name;
    if (is_full) {
        index->chains = PST_NEW_ARRAY(arena, pst_name_chain, index->names.capacity);
        index->successors = PST_NEW_ARRAY(arena, uint32_t, index->names.capacity);
        linked = 0;
    }
    while (linked < index->names.count)
        link_up(index, linked++);
}

size_t pst_name_index_next(const pst_name_index *index, const char *name, size_t after)
{
    if (index->names.count == 0)
        return PST_NO_NAME;
    uint32_t link = after == PST_NO_NAME ? chain_of(index, name)->first : index->successors[after];
    while (link && !pst_same_name(index->names.items[link - 1], name))
        link = index->successors[link - 1];
    return link ? link - 1 : PST_NO_NAME;
}

size_t pst_name_index_find(const pst_name_index *index, const char *name)
{
    size_t first = PST_NO_NAME;
    PST_EACH_NAMESAKE (position, index, name) {
        if (strcmp(index->names.items[position], name) == 0)
            return position;
        if (first == PST_NO_NAME)
            first = position;
    }
    return first;
}
