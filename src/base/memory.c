#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

static int exit_status = EXIT_FAILURE;

void pst_set_out_of_memory_status(int status)
{
    exit_status = status;
}

void pst_out_of_memory(void)
{
    fputs("penstock: out of memory; the targets being written keep their old content\n", stderr);
    _exit(exit_status);
}

void *pst_must_have(void *memory)
{
    if (!memory)
        pst_out_of_memory();
    return memory;
}

void *pst_allocate(size_t size)
{
    return pst_must_have(malloc(size ? size : 1));
}

void *pst_allocate_zeroed(size_t count, size_t size)
{
    return pst_must_have(calloc(count ? count : 1, size ? size : 1));
}

void *pst_reallocate(void *memory, size_t size)
{
    return pst_must_have(realloc(memory, size ? size : 1));
}

void pst_free(void *memory)
{
    free(memory);
}

static size_t whole_huge_pages(size_t size)
{
    return (size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
}

void *pst_allocate_large(size_t size)
{
    if (size < HUGE_PAGE_BYTES)
        return pst_allocate_zeroed(1, size);

    /* The kernel gives huge pages to aligned ranges only, so map one too many and trim both ends. */
    size_t wanted = whole_huge_pages(size);
    char *mapped = mmap(NULL, wanted + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        pst_out_of_memory();
    size_t lead = whole_huge_pages((size_t)mapped) - (size_t)mapped;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + wanted, HUGE_PAGE_BYTES - lead);
    madvise(mapped + lead, wanted, MADV_HUGEPAGE);
    return mapped + lead;
}

void pst_free_large(void *memory, size_t size)
{
    if (size < HUGE_PAGE_BYTES)
        free(memory);
    else if (memory)
        munmap(memory, whole_huge_pages(size));
}
