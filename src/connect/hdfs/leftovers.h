/* leftovers.h - temporary files and folders on HDFS that the next run clears if their own is killed.
 *
 * HDFS has no locks, so each has a note (base/leftovers.h) in the local scratch folder. A zeroed note may be dropped.
 */
#pragma once

#include "connect/hdfs/hdfs.h"

typedef struct {
    pst_hdfs *client;
    const char *connection_name;
    /* Optional. Removes what rests on the path, before that goes itself, and returns whether it could. */
    bool (*remove_dependent)(void *context, const char *path);
    void *context;
} pst_hdfs_owner;

/* Call it before path is made. It also removes what killed runs have left through a connection of that name. */
PST_MUST_USE pst_status pst_hdfs_note_temporary(pst_hdfs_owner owner, const char *path, const char *scratch_folder,
                                                pst_arena *arena, pst_file *note, pst_error *error);
/* Removes path, unless that is NULL. The note stays for the next run if the server cannot be reached, or if an upload
 * broke off. */
void pst_hdfs_drop_temporary(pst_hdfs_owner owner, const char *path, pst_file *note);
