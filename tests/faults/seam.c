/* seam.c - a library that the tests preload into the unchanged program, to fail its Nth call of one kind.
 *
 * It stands between the process and the C library, so it sees the calls of SQLite, libpq and the rest too. The file
 * that $FAULT_PLAN names holds a fault_plan, which forked processes share; tests/e2e/faults.py writes and reads it.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <unwind.h>

typedef enum {
    ALLOCATE,
    LIBRARY_ALLOCATE,
    OPEN,
    READ,
    WRITE,
    SYNC,
    RENAME,
    REMOVE,
    NETWORK, /* the connection breaks */
    FULL,    /* this write fails, and all that follow */
    KILL,    /* at a call that changes something */
    KIND_COUNT,
} fault_kind;

typedef struct {
    int64_t kind;
    int64_t nth; /* from 1 */
    _Atomic int64_t counts[KIND_COUNT];
    char victim[128]; /* the call that failed */
} fault_plan;

static fault_plan *plan;
static pid_t first_process;
static struct dl_find_object program;
static _Thread_local bool was_cut_short __attribute__((tls_model("initial-exec")));

/* The function that would have been called without this library. */
#define REAL(name)                                                                                                     \
    ({                                                                                                                 \
        static void *found;                                                                                            \
        found = found ? found : dlsym(RTLD_NEXT, #name);                                                               \
        (__typeof__(&(name)))found;                                                                                    \
    })

__attribute__((constructor)) static void read_plan(void)
{
    const char *path = getenv("FAULT_PLAN");
    int descriptor = path ? open(path, O_RDWR) : -1;
    void *shared = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (shared == MAP_FAILED || _dl_find_object((void *)getauxval(AT_ENTRY), &program) != 0) // NOLINT(*-int-to-ptr)
        abort();
    close(descriptor);
    /* A job's commands are not under test. */
    unsetenv("LD_PRELOAD");
    first_process = getpid();
    plan = shared;
}

static bool strikes(fault_kind kind, const char *call, const char *object)
{
    if (!plan)
        return false;
    int64_t number = ++plan->counts[kind];
    if (kind != plan->kind || number < plan->nth)
        return false;
    if (number == plan->nth)
        snprintf(plan->victim, sizeof plan->victim, "%s %s", call, object);
    return number == plan->nth || kind == FULL;
}

static int refuse(int cause)
{
    errno = cause;
    return -1;
}

static void die(void)
{
    kill(first_process, SIGKILL);
    raise(SIGKILL);
}

static bool change_fails(fault_kind kind, const char *call, const char *object)
{
    if (strikes(KILL, call, object))
        die();
    return strikes(kind, call, object);
}

static bool has_type(int descriptor, mode_t type)
{
    struct stat facts;
    return fstat(descriptor, &facts) == 0 && (facts.st_mode & S_IFMT) == type;
}

static bool is_in_program(uintptr_t address)
{
    return address >= (uintptr_t)program.dlfo_map_start && address < (uintptr_t)program.dlfo_map_end;
}

typedef struct {
    uintptr_t caller;
    bool is_past_caller;
    bool is_own;
} walk;

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    walk *self = context;
    if (self->is_past_caller) {
        self->is_own = is_in_program(_Unwind_GetIP(frame));
        return _URC_END_OF_STACK;
    }
    self->is_past_caller = _Unwind_GetIP(frame) == self->caller;
    return _URC_NO_REASON;
}

/* The libraries' allocations come through the program's own malloc, so the caller of the caller decides. */
static bool is_own(void *caller)
{
    walk self = {.caller = (uintptr_t)caller};
    if (is_in_program(self.caller))
        _Unwind_Backtrace(visit_frame, &self);
    return self.is_own;
}

static bool allocation_fails(const char *call, void *caller)
{
    if (!plan || !strikes(is_own(caller) ? ALLOCATE : LIBRARY_ALLOCATE, call, ""))
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones

void *malloc(size_t size)
{
    return allocation_fails("malloc", __builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails("calloc", __builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
    return size && allocation_fails("realloc", __builtin_return_address(0)) ? NULL : REAL(realloc)(memory, size);
}

void *mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    if (allocation_fails("mmap", __builtin_return_address(0)))
        return MAP_FAILED;
    return REAL(mmap)(address, size, access, flags, descriptor, offset);
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (flags & O_CREAT ? change_fails(OPEN, "create", path) : strikes(OPEN, "open", path))
        return refuse(EIO);
    return REAL(open)(path, flags, mode);
}

int mkostemps(char *pattern, int kept, int flags)
{
    return change_fails(OPEN, "create", pattern) ? refuse(EIO) : REAL(mkostemps)(pattern, kept, flags);
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && change_fails(OPEN, "mkdir", path) ? refuse(EIO) : REAL(mkdir)(path, mode);
}

ssize_t read(int descriptor, void *bytes, size_t size)
{
    if (has_type(descriptor, S_IFREG) && strikes(READ, "read", ""))
        return refuse(EIO);
    return REAL(read)(descriptor, bytes, size);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
    return strikes(READ, "pread", "") ? refuse(EIO) : REAL(pread)(descriptor, bytes, size, offset);
}

static ssize_t really_write(int descriptor, const void *bytes, size_t size, off_t offset)
{
    return offset < 0 ? REAL(write)(descriptor, bytes, size) : REAL(pwrite)(descriptor, bytes, size, offset);
}

/* As on a real disk, the call that meets the fault writes a part, and only the next one reports it. */
static ssize_t write_to_file(int descriptor, const void *bytes, size_t size, off_t offset)
{
    if (was_cut_short) {
        was_cut_short = false;
        return refuse(ENOSPC);
    }
    if (!has_type(descriptor, S_IFREG))
        return really_write(descriptor, bytes, size, offset);
    if (strikes(KILL, "write", "")) {
        really_write(descriptor, bytes, size / 2, offset);
        die();
    }
    if (strikes(FULL, "write", ""))
        return refuse(ENOSPC);
    if (!strikes(WRITE, "write", ""))
        return really_write(descriptor, bytes, size, offset);
    was_cut_short = size > 1;
    return was_cut_short ? really_write(descriptor, bytes, size / 2, offset) : refuse(ENOSPC);
}

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    return write_to_file(descriptor, bytes, size, -1);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    return write_to_file(descriptor, bytes, size, offset);
}

int fallocate(int descriptor, int mode, off_t offset, off_t size)
{
    return change_fails(WRITE, "fallocate", "") ? refuse(ENOSPC) : REAL(fallocate)(descriptor, mode, offset, size);
}

int ftruncate(int descriptor, off_t size)
{
    return change_fails(WRITE, "ftruncate", "") ? refuse(EIO) : REAL(ftruncate)(descriptor, size);
}

/* No test cuts the power, so none has to wait for the disk. */
int fsync(int descriptor)
{
    (void)descriptor;
    return strikes(SYNC, "sync", "") ? refuse(EIO) : 0;
}

/* NFS reports a failed write here. */
int close(int descriptor)
{
    bool was_written = has_type(descriptor, S_IFREG) && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
    int result = REAL(close)(descriptor);
    return was_written && change_fails(SYNC, "close", "") ? refuse(EIO) : result;
}

int rename(const char *from, const char *to)
{
    return change_fails(RENAME, "rename to", to) ? refuse(EIO) : REAL(rename)(from, to);
}

int link(const char *from, const char *to)
{
    return change_fails(RENAME, "link to", to) ? refuse(EIO) : REAL(link)(from, to);
}

int unlink(const char *path)
{
    return access(path, F_OK) == 0 && change_fails(REMOVE, "unlink", path) ? refuse(EIO) : REAL(unlink)(path);
}

/* Before the call the server has not got the request; after it, it acts on it but cannot answer. */
ssize_t send(int descriptor, const void *bytes, size_t size, int flags)
{
    int domain = AF_UNIX;
    getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    if (domain == AF_UNIX)
        return REAL(send)(descriptor, bytes, size, flags);
    if (change_fails(NETWORK, "before send", ""))
        shutdown(descriptor, SHUT_RDWR);
    ssize_t result = REAL(send)(descriptor, bytes, size, flags);
    int cause = errno;
    if (strikes(NETWORK, "after send", ""))
        shutdown(descriptor, SHUT_RDWR);
    errno = cause;
    return result;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

__typeof__(open) open64 __attribute__((alias("open")));
__typeof__(pread) pread64 __attribute__((alias("pread")));
__typeof__(pwrite) pwrite64 __attribute__((alias("pwrite")));
__typeof__(ftruncate) ftruncate64 __attribute__((alias("ftruncate")));
__typeof__(fsync) fdatasync __attribute__((alias("fsync")));
