/* No input may start a command, reach a server or write outside the scratch folder. The targets ask for none of that,
 * so an attempt is a finding. The linker leads the product's calls here; fuzz.cmake lists them. */
#include "fuzz.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

_Noreturn void fuzz_forbidden_call(void);
int fenced_open(const char *path, int flags, mode_t mode) __asm__("__wrap_open");
int real_open(const char *path, int flags, mode_t mode) __asm__("__real_open");
int fenced_mkdir(const char *path, mode_t mode) __asm__("__wrap_mkdir");
int real_mkdir(const char *path, mode_t mode) __asm__("__real_mkdir");
int fenced_state_open(const char *path, sqlite3 **database) __asm__("__wrap_sqlite3_open");
int real_state_open(const char *path, sqlite3 **database) __asm__("__real_sqlite3_open");

void fuzz_forbidden_call(void)
{
    fputs("fuzzer: an input tried to start a process or to open a connection\n", stderr);
    abort();
}

static void require_scratch(const char *path)
{
    size_t length = strlen(fuzz_scratch);
    if (strncmp(path, fuzz_scratch, length) == 0 && path[length] == '/' && !strstr(path, "/../"))
        return;
    fprintf(stderr, "fuzzer: an input tried to write %s\n", path);
    abort();
}

int fenced_open(const char *path, int flags, mode_t mode)
{
    if ((flags & O_ACCMODE) != O_RDONLY || (flags & O_CREAT))
        require_scratch(path);
    return real_open(path, flags, mode);
}

int fenced_mkdir(const char *path, mode_t mode)
{
    if (access(path, F_OK) != 0)
        require_scratch(path);
    return real_mkdir(path, mode);
}

/* A session commits its saved caches through its state file. A job's own databases use sqlite3_open_v2. */
int fenced_state_open(const char *path, sqlite3 **database)
{
    require_scratch(path);
    return real_state_open(path, database);
}
