#include "connect/flat_file/output.h"

#include "base/leftovers.h"
#include "connect/flat_file/placing.h"
#include "connect/hdfs/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40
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

static const char *partial_path(const pst_output *output)
{
    if (output->rivals)
        return pst_arena_format(output->arena, "%s.%u.partial", output->path, output->rivals + 1);
    return pst_arena_format(output->arena, "%s.partial", output->path);
}

static pst_status create_hidden_file(pst_output *output, pst_error *error)
{
    PST_TRY(pst_make_draft(output->path, output->arena, &output->lock, &output->rivals, error));
    output->hidden_path = output->lock.path;
    output->lock.path = output->path;
    /* A second descriptor, because closing reports late faults and must come before the lock is given up. */
    PST_TRY(pst_file_open(&output->file, output->hidden_path, O_WRONLY | O_NOFOLLOW, error));
    output->file.path = output->path;
    return PST_OK;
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
    PST_TRY(pst_mend_target(output->path, arena, error));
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
    PST_TRY(pst_hdfs_note_temporary((pst_hdfs_owner){output->hdfs, .connection_name = connection->name},
                                    output->hidden_path, scratch_folder, arena, &output->lock, error));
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
    if (!output->hidden_path)
        return PST_OK;
    struct stat written;
    if (fstat(output->lock.descriptor, &written) != 0)
        return pst_fail_system(error, "cannot write %s", output->path);
    output->size = (uint64_t)written.st_size;
    return output->appends ? reserve_appended_space(output, error) : PST_OK;
}

pst_status pst_output_copy(const pst_output *from, uint64_t offset, pst_output *to, pst_error *error)
{
    to->size += from->size - offset;
    return pst_file_copy(&from->lock, offset, from->size - offset, &to->file, error);
}

pst_status pst_output_publish_with(pst_output *output, const pst_last_step *last, pst_error *error)
{
    if (!output->hidden_path)
        return PST_OK;
    if (output->hdfs) {
        PST_TRY(pst_hdfs_publish(output->hdfs, output->hidden_path, output->path, output->appends, error));
        output->hidden_path = NULL;
        return PST_OK;
    }
    PST_TRY(pst_place_rows(output, last, error));
    output->hidden_path = NULL;
    pst_file_close(&output->lock);
    pst_file_close(&output->target_lock);
    unlink(partial_path(output));
    return PST_OK;
}

pst_status pst_output_publish(pst_output *output, pst_error *error)
{
    return pst_output_publish_with(output, NULL, error);
}

const char *pst_output_close(pst_output *output, bool keeps_partial)
{
    if (output->hdfs) {
        pst_hdfs_drop_temporary((pst_hdfs_owner){.client = output->hdfs},
                                output->may_be_uploaded ? output->hidden_path : NULL, &output->lock);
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
    pst_file_close(&output->target_lock);
    *output = (pst_output){0};
    return partial;
}
