/* memory.h - the one place that asks the system for memory.
 *
 * No call here returns NULL. When the system refuses, the process says so and exits with status 1: targets are
 * written under temporary names and state is transactional, so nothing is lost, and no caller needs a path for it.
 */
#pragma once

#include <stddef.h>

void *pst_allocate(size_t size) __attribute__((returns_nonnull));
void *pst_allocate_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *pst_reallocate(void *memory, size_t size) __attribute__((returns_nonnull));
/* Zeroed, and on huge pages where the size merits it. Free it with pst_free_large and the same size. */
void *pst_allocate_large(size_t size) __attribute__((returns_nonnull));
void pst_free(void *memory);
void pst_free_large(void *memory, size_t size);

/* For a child process, whose parent knows only how it ended. */
void pst_set_out_of_memory_status(int status);
/* For libraries that report a failed allocation of their own. */
_Noreturn void pst_out_of_memory(void);
/* Gives back what a library has made, for which NULL can only mean a lack of memory. */
void *pst_must_have(void *memory) __attribute__((returns_nonnull));
