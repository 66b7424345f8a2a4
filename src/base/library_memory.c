/* A library that finds no memory ends the process as Penstock itself does (memory.h).
 *
 * Left to themselves, libraries then crash, wait for ever or give a wrong result, and libpq and the ODBC drivers take
 * no allocator. So the programs define these three, which the loader puts before the C library's. A sanitizer has its
 * own, and its build leaves this file out.
 */
#include "base/memory.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

static void *(*next_malloc)(size_t size);
static void *(*next_calloc)(size_t count, size_t size);
static void *(*next_realloc)(void *memory, size_t size);

/* The first allocation comes before any thread. An older dlsym allocates, and copes with getting nothing. */
static bool find_allocator(void)
{
    static volatile bool has_begun;
    if (!has_begun) {
        has_begun = true;
        next_malloc = dlsym(RTLD_NEXT, "malloc");
        next_calloc = dlsym(RTLD_NEXT, "calloc");
        next_realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return next_realloc != NULL;
}

static void *checked(void *memory, bool is_empty)
{
    if (!memory && !is_empty)
        pst_out_of_memory();
    return memory;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones

void *malloc(size_t size)
{
    return find_allocator() ? checked(next_malloc(size), size == 0) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return find_allocator() ? checked(next_calloc(count, size), count == 0 || size == 0) : NULL;
}

void *realloc(void *memory, size_t size)
{
    return find_allocator() ? checked(next_realloc(memory, size), size == 0) : NULL;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
