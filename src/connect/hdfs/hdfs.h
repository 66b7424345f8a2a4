/* hdfs.h - files on HDFS, through WebHDFS.
 *
 * Paths are whole, as in hdfs://NAME/data/a.csv, and the connection decides which cluster is asked. A failure names the
 * path and the server at fault, and never a password or a token. A client belongs to one thread at a time.
 */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "model/connection.h"

#include <stdatomic.h>

typedef struct pst_hdfs pst_hdfs;

/* Reads the URL, and sends nothing yet. */
PST_MUST_USE pst_status pst_hdfs_open(const pst_connection *connection, pst_hdfs **client, pst_error *error);
void pst_hdfs_close(pst_hdfs *client); /* accepts NULL */

/* What follows the scheme and the cluster's name. */
const char *pst_hdfs_inner_path(const char *path);

typedef struct {
    const char *path;
    bool exists;
    bool is_folder;
    uint64_t size;
    int64_t identity;
    int64_t modified;
    int64_t block_size;
    int64_t replication;
    unsigned permission;
} pst_hdfs_file;

typedef PST_LIST(pst_hdfs_file) pst_hdfs_files;

/* A missing file is no failure. Borrows the path. */
PST_MUST_USE pst_status pst_hdfs_look(pst_hdfs *client, const char *path, pst_hdfs_file *file, pst_error *error);
/* These three add to files. A folder's files and folders by name, without those that start with . or _ */
PST_MUST_USE pst_status pst_hdfs_list(pst_hdfs *client, const char *folder, pst_arena *arena, pst_hdfs_files *files,
                                      pst_error *error);
/* The file itself, or a folder's files. */
PST_MUST_USE pst_status pst_hdfs_find(pst_hdfs *client, const char *path, pst_arena *arena, pst_hdfs_files *files,
                                      pst_error *error);
/* The same for each line of a file list, which names files and folders of its own cluster. */
PST_MUST_USE pst_status pst_hdfs_find_listed(pst_hdfs *client, const char *path, pst_arena *arena,
                                             pst_hdfs_files *files, pst_error *error);
/* Gives exactly size bytes, which last until the client's next call. */
PST_MUST_USE pst_status pst_hdfs_read(pst_hdfs *client, const char *path, uint64_t offset, size_t size,
                                      pst_string *bytes, pst_error *error);

/* Fails if the path is a folder, or if the user may not write where it lies. Changes nothing. */
PST_MUST_USE pst_status pst_hdfs_check_writable(pst_hdfs *client, const char *path, pst_error *error);
/* Copies a local file to a new path, and makes missing folders. If like exists, the copy gets its permission and its
 * blocks. */
PST_MUST_USE pst_status pst_hdfs_upload(pst_hdfs *client, const pst_file *from, const char *path,
                                        const pst_hdfs_file *like, pst_error *error);
/* In one step of the NameNode, from replaces to, or joins its end. Both lie in one folder. */
PST_MUST_USE pst_status pst_hdfs_publish(pst_hdfs *client, const char *from, const char *to, bool appends,
                                         pst_error *error);
/* With all that is in it, as far as that can be done. */
void pst_hdfs_remove(pst_hdfs *client, const char *path);
/* Sixteen random hexadecimal digits, for a name that no other run has. */
const char *pst_hdfs_unique_word(pst_arena *arena);
