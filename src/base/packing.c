#include "base/packing.h"

#include <assert.h>
#include <xxhash.h>

void pst_put_number(pst_buffer *buffer, uint64_t number)
{
    pst_buffer_add(buffer, &number, sizeof number);
}

void pst_put_bytes(pst_buffer *buffer, const void *bytes, size_t size)
{
    pst_put_number(buffer, size);
    if (size > 0)
        pst_buffer_add(buffer, bytes, size);
}

void pst_put_text(pst_buffer *buffer, const char *text)
{
    pst_put_bytes(buffer, text, text ? strlen(text) + 1 : 0);
}

static pst_string take(pst_packed *packed, size_t size)
{
    assert(size <= packed->length);
    pst_string taken = {packed->bytes, size};
    *packed = (pst_packed){packed->bytes + size, packed->length - size};
    return taken;
}

uint64_t pst_take_number(pst_packed *packed)
{
    uint64_t number;
    memcpy(&number, take(packed, sizeof number).bytes, sizeof number);
    return number;
}

pst_string pst_take_bytes(pst_packed *packed)
{
    size_t size = pst_take_number(packed);
    return take(packed, size);
}

const char *pst_take_text(pst_packed *packed)
{
    pst_string text = pst_take_bytes(packed);
    return text.length > 0 ? text.bytes : NULL;
}

void pst_take_into(pst_packed *packed, void *value, size_t size)
{
    pst_string taken = pst_take_bytes(packed);
    assert(taken.length == size);
    if (size > 0)
        memcpy(value, taken.bytes, size);
}

void *pst_take_copy(pst_packed *packed, pst_arena *arena)
{
    pst_string taken = pst_take_bytes(packed);
    return pst_arena_copy(arena, taken.bytes, taken.length);
}

uint64_t pst_checksum(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}
