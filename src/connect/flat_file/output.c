#include "connect/flat_file/output.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40,
    MOST_WRITERS = 1000,
    COPY_BYTES = 256 << 10,
};

/* Such as /dev/stdout: whatever file it leads to, somebody else has opened it and expects the bytes there. */
static bool names_a_descriptor(const char *link, pst_arena *arena)
{
    struct statfs facts;
    return statfs(pst_path_folder(arena, link), &facts) == 0 && facts.f_type == PROC_SUPER_MAGIC;
}

/* Stops at a link that names a descriptor. Unlike realpath, it also follows a link to a file that is yet to be made. */
static const char *follow_links(const char *path, pst_arena *arena)
{
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0 || names_a_descriptor(path, arena))
            break;
        target[length] = '\0';
        path = pst_path_join(arena, pst_path_folder(arena, path), target);
    }
    return path;
}

static const char *hidden_path(const pst_output *output, unsigned number)
{
    return pst_arena_format(output->arena, "%s/.%.200s.penstock-%u", pst_path_folder(output->arena, output->path),
                            pst_path_base_name(output->path), number);
}

static const char *partial_path(const pst_output *output)
{
    if (output->rivals)
        return pst_arena_format(output->arena, "%s.%u.partial", output->path, output->rivals + 1);
    return pst_arena_format(output->arena, "%s.partial", output->path);
}

/* The name is checked after locking, since another run may have removed the file in between. */
static bool take_lock(const pst_file *file)
{
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return false;
    struct stat held;
    struct stat named;
    return fstat(file->descriptor, &held) == 0 && lstat(file->path, &named) == 0 && held.st_ino == named.st_ino;
}

/* False when there is no such file. */
static bool remove_if_abandoned(const char *path)
{
    pst_file file;
    pst_error ignored;
    if (pst_file_open(&file, path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, &ignored) != PST_OK)
        return false;
    if (take_lock(&file))
        unlink(path);
    pst_file_close(&file);
    return true;
}

static pst_status create_hidden_file(pst_output *output, pst_error *error)
{
    for (unsigned number = 0; remove_if_abandoned(hidden_path(output, number)) || number == 0;)
        number++;
    for (; output->rivals < MOST_WRITERS; output->rivals++) {
        const char *path = hidden_path(output, output->rivals);
        if (pst_file_open(&output->lock, path, O_RDWR | O_CREAT | O_EXCL, error) != PST_OK && errno != EEXIST)
            return pst_fail_system(error, "cannot create %s", output->path);
        if (output->lock.is_open && take_lock(&output->lock)) {
            output->hidden_path = path;
            /* A second descriptor, because closing reports late faults and must come before the lock is given up. */
            PST_TRY(pst_file_open(&output->file, path, O_WRONLY | O_NOFOLLOW, error));
            output->file.path = output->path;
            return PST_OK;
        }
        pst_file_close(&output->lock);
    }
    return pst_fail(error, PST_FAILED, "cannot create %s: too many others are writing it", output->path);
}

/* Only some users may give a file away, and only some file systems have modes; the rows matter more than either. */
static void inherit_access(const pst_file *file, const struct stat *old)
{
    if (fchown(file->descriptor, old->st_uid, old->st_gid) != 0)
        (void)!fchown(file->descriptor, (uid_t)-1, old->st_gid);
    fchmod(file->descriptor, old->st_mode & ACCESSPERMS);
}

pst_status pst_output_open(pst_output *output, const char *path, bool appends, pst_arena *arena, pst_error *error)
{
    *output = (pst_output){.arena = arena, .path = follow_links(path, arena), .appends = appends};
    struct stat old;
    bool exists = lstat(output->path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return pst_file_open(&output->file, path, O_WRONLY | O_APPEND, error);
    if (exists ? access(output->path, W_OK) != 0 : errno != ENOENT)
        return pst_fail_system(error, "cannot write %s", path);
    PST_TRY(create_hidden_file(output, error));
    if (exists)
        inherit_access(&output->file, &old);
    return PST_OK;
}

pst_status pst_output_open_on_hdfs(pst_output *output, const pst_connection *connection, const char *path, bool appends,
                                   const char *scratch_folder, pst_arena *arena, pst_error *error)
{
    *output = (pst_output){.arena = arena, .path = path, .appends = appends};
    PST_TRY(pst_hdfs_open(connection, &output->hdfs, error));
    PST_TRY(pst_hdfs_check_writable(output->hdfs, path, error));
    output->hidden_path =
        pst_arena_format(arena, "%s/.penstock-%s", pst_path_folder(arena, path), pst_hdfs_unique_word(arena));
    return pst_file_open_scratch(&output->file, scratch_folder, error);
}

pst_status pst_output_has_content(const pst_output *output, bool *has_content, pst_error *error)
{
    struct stat old;
    pst_hdfs_file remote = {0};
    if (output->hdfs)
        PST_TRY(pst_hdfs_look(output->hdfs, output->path, &remote, error));
    *has_content = output->hdfs ? remote.size > 0 : stat(output->path, &old) == 0 && old.st_size > 0;
    return PST_OK;
}

pst_status pst_output_write(pst_output *output, pst_string bytes, pst_error *error)
{
    output->size += bytes.length;
    if (output->codec)
        return pst_codec_write(output->codec, &output->file, bytes, error);
    return pst_file_write(&output->file, PST_NEXT_BYTES, bytes.bytes, bytes.length, error);
}

/* Where the file system can, takes the space now that publishing will need. The target's length does not change. */
static pst_status reserve_appended_space(const pst_output *output, pst_error *error)
{
    struct stat old;
    if (stat(output->path, &old) != 0)
        return PST_OK;
    pst_file target;
    PST_TRY(pst_file_open(&target, output->path, O_WRONLY, error));
    pst_status status = PST_OK;
    if (fallocate(target.descriptor, FALLOC_FL_KEEP_SIZE, old.st_size, (off_t)output->size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        status = pst_fail_system(error, "cannot append to %s", output->path);
    pst_file_close(&target);
    return status;
}

static pst_status upload(pst_output *output, pst_error *error)
{
    pst_hdfs_file old;
    PST_TRY(pst_hdfs_look(output->hdfs, output->path, &old, error));
    output->may_be_uploaded = true;
    PST_TRY(pst_in_context(pst_hdfs_upload(output->hdfs, &output->file, output->hidden_path, &old, error), error,
                           "%s is unchanged", output->path));
    pst_file_close(&output->file);
    return PST_OK;
}

pst_status pst_output_finish(pst_output *output, pst_error *error)
{
    if (output->codec)
        PST_TRY(pst_codec_finish(output->codec, &output->file, error));
    pst_codec_free(&output->codec);
    if (output->hdfs)
        return upload(output, error);
    PST_TRY(pst_file_finish(&output->file, error));
    return output->hidden_path && output->appends ? reserve_appended_space(output, error) : PST_OK;
}

static pst_status copy_to_end(const pst_output *output, int64_t offset, const pst_file *target, pst_error *error)
{
    char *bytes = pst_allocate(COPY_BYTES);
    pst_status status = PST_OK;
    size_t got = COPY_BYTES;
    for (; status == PST_OK && got == COPY_BYTES; offset += COPY_BYTES) {
        status = pst_file_read(&output->lock, offset, bytes, COPY_BYTES, &got, error);
        if (status == PST_OK)
            status = pst_file_write(target, PST_NEXT_BYTES, bytes, got, error);
    }
    pst_free(bytes);
    return status;
}

pst_status pst_output_copy(const pst_output *from, uint64_t offset, pst_output *to, pst_error *error)
{
    to->size += from->size - offset;
    return copy_to_end(from, (int64_t)offset, &to->file, error);
}

/* The lock keeps two runs from mixing their rows, and makes it safe to cut a failed append off again. */
static pst_status append(const pst_output *output, pst_error *error)
{
    if (link(output->hidden_path, output->path) == 0)
        return PST_OK;
    pst_file target;
    PST_TRY(pst_file_open(&target, output->path, O_WRONLY | O_APPEND | O_CREAT, error));
    flock(target.descriptor, LOCK_EX);
    off_t old_size = lseek(target.descriptor, 0, SEEK_END);
    pst_status status = copy_to_end(output, 0, &target, error);
    if (status == PST_OK)
        return pst_file_finish(&target, error);
    if (ftruncate(target.descriptor, old_size) != 0)
        status = pst_in_context(status, error, "only the first %lld bytes are the old content", (long long)old_size);
    pst_file_close(&target);
    return status;
}

pst_status pst_output_publish(pst_output *output, pst_error *error)
{
    if (!output->hidden_path)
        return PST_OK;
    if (output->hdfs) {
        PST_TRY(pst_hdfs_publish(output->hdfs, output->hidden_path, output->path, output->appends, error));
        output->hidden_path = NULL;
        return PST_OK;
    }
    if (output->appends) {
        PST_TRY(append(output, error));
        unlink(output->hidden_path);
    } else {
        PST_TRY(pst_file_rename(output->hidden_path, output->path, error));
    }
    output->hidden_path = NULL;
    pst_file_close(&output->lock);
    unlink(partial_path(output));
    return PST_OK;
}

const char *pst_output_close(pst_output *output, bool keeps_partial)
{
    if (output->hdfs) {
        if (output->hidden_path && output->may_be_uploaded)
            pst_hdfs_remove(output->hdfs, output->hidden_path);
        pst_hdfs_close(output->hdfs);
        output->hidden_path = NULL;
    }
    const char *partial = output->hidden_path && keeps_partial ? partial_path(output) : NULL;
    pst_error ignored;
    if (partial && output->codec && pst_codec_finish(output->codec, &output->file, &ignored) != PST_OK)
        partial = NULL;
    pst_codec_free(&output->codec);
    if (partial && pst_file_rename(output->hidden_path, partial, &ignored) != PST_OK)
        partial = NULL;
    if (output->hidden_path && !partial)
        unlink(output->hidden_path);
    pst_file_close(&output->file);
    pst_file_close(&output->lock);
    *output = (pst_output){0};
    return partial;
}
