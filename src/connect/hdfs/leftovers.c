#include "connect/hdfs/leftovers.h"

#include "base/leftovers.h"
#include "connect/hdfs/request.h"

#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

static bool remove_surely(const pst_hdfs_owner *owner, const char *path)
{
    bool is_alone = !owner->remove_dependent || owner->remove_dependent(owner->context, path);
    pst_hdfs_remove(owner->client, path);
    pst_hdfs_file left;
    pst_error ignored;
    return is_alone && pst_hdfs_look(owner->client, path, &left, &ignored) == PST_OK && !left.exists;
}

/* A path that lacks its NUL was cut short, and might name a folder above. */
static bool remove_noted(void *owner, const pst_file *note, pst_arena *arena)
{
    pst_string path;
    pst_error ignored;
    if (pst_file_read_whole(note, arena, &path, &ignored) != PST_OK)
        return false;
    return path.length != strlen(path.bytes) + 1 || remove_surely(owner, path.bytes);
}

pst_status pst_hdfs_note_temporary(pst_hdfs_owner owner, const char *path, const char *scratch_folder, pst_arena *arena,
                                   pst_file *note, pst_error *error)
{
    uint64_t hash = XXH3_64bits(owner.connection_name, strlen(owner.connection_name));
    const char *ending = pst_arena_format(arena, "penstock-hdfs-%016" PRIx64, hash);
    PST_TRY(pst_make_folders(scratch_folder, error));
    pst_clear_notes(scratch_folder, ending, remove_noted, &owner);
    PST_TRY(pst_make_note(scratch_folder, "upload", ending, arena, note, error));
    return pst_file_write(note, 0, path, strlen(path) + 1, error);
}

void pst_hdfs_drop_temporary(pst_hdfs_owner owner, const char *path, pst_file *note)
{
    if (note->is_open && (!path || (remove_surely(&owner, path) && !owner.client->has_broken_upload)))
        unlink(note->path);
    pst_file_close(note);
}
