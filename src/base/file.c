#include "base/file.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

pst_status pst_file_open(pst_file *file, const char *path, int flags, pst_error *error)
{
    *file = (pst_file){.path = path, .descriptor = open(path, flags | O_CLOEXEC, 0666)};
    if (file->descriptor < 0)
        return pst_fail_system(error, "cannot open %s", path);
    file->is_open = true;
    return PST_OK;
}

pst_status pst_file_open_scratch(pst_file *file, const char *folder, pst_error *error)
{
    PST_TRY(pst_make_folders(folder, error));
    pst_arena arena = {0};
    char *name = pst_arena_format(&arena, "%s/file-XXXXXX." PST_SCRATCH_ENDING, folder);
    *file = (pst_file){.path = folder, .descriptor = mkostemps(name, strlen("." PST_SCRATCH_ENDING), O_CLOEXEC)};
    file->is_open = file->descriptor >= 0;
    pst_status status = PST_OK;
    if (file->is_open)
        unlink(name);
    else
        status = pst_fail_system(error, "cannot make a scratch file in %s", folder);
    pst_arena_free(&arena);
    return status;
}

pst_status pst_file_open_in_memory(pst_file *file, pst_error *error)
{
    *file = (pst_file){.path = "a file in memory", .descriptor = memfd_create("penstock", MFD_CLOEXEC)};
    file->is_open = file->descriptor >= 0;
    return file->is_open ? PST_OK : pst_fail_system(error, "cannot make %s", file->path);
}

pst_status pst_file_read(const pst_file *file, int64_t offset, void *bytes, size_t size, size_t *got, pst_error *error)
{
    *got = 0;
    while (*got < size) {
        char *next = (char *)bytes + *got;
        ssize_t count = offset == PST_NEXT_BYTES ? read(file->descriptor, next, size - *got)
                                                 : pread(file->descriptor, next, size - *got, offset + (off_t)*got);
        if (count == 0)
            break;
        if (count > 0)
            *got += (size_t)count;
        else if (errno != EINTR)
            return pst_fail_system(error, "cannot read %s", file->path);
    }
    return PST_OK;
}

pst_status pst_file_write(const pst_file *file, int64_t offset, const void *bytes, size_t size, pst_error *error)
{
    size_t done = 0;
    while (done < size) {
        const char *next = (const char *)bytes + done;
        ssize_t count = offset == PST_NEXT_BYTES ? write(file->descriptor, next, size - done)
                                                 : pwrite(file->descriptor, next, size - done, offset + (off_t)done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return pst_fail_system(error, "cannot write %s", file->path);
    }
    return PST_OK;
}

pst_status pst_file_copy(const pst_file *from, uint64_t offset, uint64_t size, const pst_file *to, pst_error *error)
{
    const size_t step = 256 << 10;
    char *bytes = pst_allocate(step);
    pst_status status = PST_OK;
    size_t got = step;
    for (uint64_t done = 0; status == PST_OK && got == step; done += got) {
        status =
            pst_file_read(from, (int64_t)(offset + done), bytes, size - done < step ? size - done : step, &got, error);
        if (status == PST_OK)
            status = pst_file_write(to, PST_NEXT_BYTES, bytes, got, error);
    }
    pst_free(bytes);
    return status;
}

pst_status pst_file_sync(const pst_file *file, pst_error *error)
{
    if (fdatasync(file->descriptor) != 0)
        return pst_fail_system(error, "cannot write %s to disk", file->path);
    return PST_OK;
}

pst_status pst_file_finish(pst_file *file, pst_error *error)
{
    bool was_open = file->is_open;
    file->is_open = false;
    if (was_open && close(file->descriptor) != 0)
        return pst_fail_system(error, "cannot write %s", file->path);
    return PST_OK;
}

void pst_file_close(pst_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    file->is_open = false;
}

static pst_status refuse_size(const pst_file *file, size_t megabytes, const char *kind, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "%s reaches the limit of %zu MB for %s", file->path, megabytes, kind);
}

static pst_status load_stream(const pst_file *file, size_t megabytes, const char *kind, pst_arena *arena,
                              pst_string *content, pst_error *error)
{
    const size_t step = 256 << 10;
    pst_buffer buffer = {0};
    pst_status status = PST_OK;
    size_t got = step;
    while (status == PST_OK && got == step) {
        status = pst_file_read(file, PST_NEXT_BYTES, pst_buffer_reserve(&buffer, step), step, &got, error);
        buffer.length += got;
        if (buffer.length >= megabytes << 20)
            status = refuse_size(file, megabytes, kind, error);
    }
    if (status == PST_OK)
        *content = (pst_string){pst_arena_text_of_length(arena, buffer.bytes, buffer.length), buffer.length};
    pst_buffer_free(&buffer);
    return status;
}

/* Only reading tells the size of a pipe, a device or a file in /proc, so they have a limit that is soon reached. */
static pst_status load(const pst_file *file, size_t megabytes, const char *kind, pst_arena *arena, pst_string *content,
                       pst_error *error)
{
    const size_t most_streamed = 512;
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return pst_fail_system(error, "cannot read %s", file->path);
    if (S_ISREG(facts.st_mode) && facts.st_size > 0)
        return (size_t)facts.st_size < megabytes << 20 ? pst_file_read_whole(file, arena, content, error)
                                                       : refuse_size(file, megabytes, kind, error);
    if (megabytes > most_streamed)
        return load_stream(file, most_streamed, "a pipe or a device that is read whole", arena, content, error);
    return load_stream(file, megabytes, kind, arena, content, error);
}

pst_status pst_file_load_within(const char *path, size_t megabytes, const char *kind, pst_arena *arena,
                                pst_string *content, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    pst_status status = load(&file, megabytes, kind, arena, content, error);
    pst_file_close(&file);
    return status;
}

pst_status pst_file_load(const char *path, pst_arena *arena, pst_string *content, pst_error *error)
{
    return pst_file_load_within(path, PST_MOST_LOADED_MEGABYTES, "a file that is read whole", arena, content, error);
}

pst_status pst_file_read_whole(const pst_file *file, pst_arena *arena, pst_string *content, pst_error *error)
{
    struct stat facts;
    if (fstat(file->descriptor, &facts) != 0)
        return pst_fail_system(error, "cannot read %s", file->path);
    char *bytes = pst_arena_take_zeroed(arena, (size_t)facts.st_size + 1);
    content->bytes = bytes;
    return pst_file_read(file, 0, bytes, (size_t)facts.st_size, &content->length, error);
}

pst_status pst_file_rename(const char *from, const char *to, pst_error *error)
{
    if (rename(from, to) != 0)
        return pst_fail_system(error, "cannot rename %s to %s", from, to);
    return PST_OK;
}

pst_status pst_make_folders(const char *folder, pst_error *error)
{
    pst_arena arena = {0};
    char *path = pst_arena_format(&arena, "%s/", folder);
    pst_status status = PST_OK;
    for (char *slash = strchr(path + 1, '/'); slash && status == PST_OK; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            status = pst_fail_system(error, "cannot make the folder %s", path);
        *slash = '/';
    }
    pst_arena_free(&arena);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void pst_remove_folder(const char *folder)
{
    const int most_open_folders = 16;
    nftw(folder, remove_entry, most_open_folders, FTW_DEPTH | FTW_PHYS);
}

bool pst_path_is_hdfs(const char *path)
{
    static const char *const schemes[] = {"hdfs://", "webhdfs://", "swebhdfs://"};
    for (size_t i = 0; i < PST_COUNT_OF(schemes); i++) {
        if (strncmp(path, schemes[i], strlen(schemes[i])) == 0)
            return true;
    }
    return false;
}

const char *pst_path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *pst_path_folder(pst_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : pst_arena_text_of_length(arena, path, (size_t)(slash - path));
}

const char *pst_path_join(pst_arena *arena, const char *folder, const char *name)
{
    if (name[0] == '/' || folder[0] == '\0' || pst_path_is_hdfs(name))
        return pst_arena_text(arena, name);
    bool has_slash = folder[strlen(folder) - 1] == '/';
    return pst_arena_format(arena, "%s%s%s", folder, has_slash ? "" : "/", name);
}

const char *pst_path_whole(pst_arena *arena, const char *path)
{
    char whole[PATH_MAX];
    return realpath(*path ? path : ".", whole) ? pst_arena_text(arena, whole) : path;
}

bool pst_is_same_file(const char *left, const char *right)
{
    struct stat one;
    struct stat other;
    return stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
