#include "base/library_memory.h"

#include "base/memory.h"

#include <jansson.h>
#include <libxml/xmlmemory.h>
#include <openssl/crypto.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uclean.h>

static sqlite3_mem_methods sqlite_own;

/* Only this calls reallocarray, by which the tests tell the libraries' allocations from Penstock's. */
static void *resize(void *memory, size_t size)
{
    return pst_must_have(reallocarray(memory, 1, size ? size : 1));
}

static void *allocate(size_t size)
{
    return resize(NULL, size);
}

static char *duplicate(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocate(size), text, size);
}

static void *resize_for_openssl(void *memory, size_t size, const char *file, int line)
{
    (void)file;
    (void)line;
    return resize(memory, size);
}

static void *allocate_for_openssl(size_t size, const char *file, int line)
{
    return resize_for_openssl(NULL, size, file, line);
}

static void *resize_for_icu(const void *context, void *memory, size_t size)
{
    (void)context;
    return resize(memory, size);
}

static void *allocate_for_icu(const void *context, size_t size)
{
    return resize_for_icu(context, NULL, size);
}

static void free_for_icu(const void *context, void *memory)
{
    (void)context;
    free(memory);
}

static void *allocate_for_sqlite(int size)
{
    return pst_must_have(sqlite_own.xMalloc(size));
}

static void *resize_for_sqlite(void *memory, int size)
{
    return pst_must_have(sqlite_own.xRealloc(memory, size));
}

static void guard_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own);
    sqlite3_mem_methods guarded = sqlite_own;
    guarded.xMalloc = allocate_for_sqlite;
    guarded.xRealloc = resize_for_sqlite;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &guarded);
}

void pst_guard_library_memory(void)
{
    guard_sqlite();
    UErrorCode ignored = U_ZERO_ERROR;
    CRYPTO_set_mem_functions(allocate_for_openssl, resize_for_openssl, NULL);
    xmlMemSetup(free, allocate, resize, duplicate);
    u_setMemoryFunctions(NULL, allocate_for_icu, resize_for_icu, free_for_icu, &ignored);
    json_set_alloc_funcs(allocate, free);
}
