/* file.h - the one place that reads, writes and renames data files.
 *
 * Every failure names the path and the system's reason. A file borrows its path; a zeroed file is closed.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"

#include <stdint.h>

/* By this pst_clear_scratch knows a scratch file that was yet to lose its name. */
#define PST_SCRATCH_ENDING "penstock-scratch"

typedef struct {
    const char *path;
    int descriptor;
    bool is_open;
} pst_file;

/* flags are those of open(2). */
PST_MUST_USE pst_status pst_file_open(pst_file *file, const char *path, int flags, pst_error *error);
/* A file without a name in folder, which vanishes however the process ends. */
PST_MUST_USE pst_status pst_file_open_scratch(pst_file *file, const char *folder, pst_error *error);
/* The same in memory, for what a child process has to say. */
PST_MUST_USE pst_status pst_file_open_in_memory(pst_file *file, pst_error *error);

/* For offset: go on from where the last call ended, which is all that a pipe can do. */
#define PST_NEXT_BYTES ((int64_t)-1)

/* *got is less than size only at the end of the file. */
PST_MUST_USE pst_status pst_file_read(const pst_file *file, int64_t offset, void *bytes, size_t size, size_t *got,
                                      pst_error *error);
PST_MUST_USE pst_status pst_file_write(const pst_file *file, int64_t offset, const void *bytes, size_t size,
                                       pst_error *error);
/* Writes size bytes of from, or all up to its end, where the last write of to ended. */
PST_MUST_USE pst_status pst_file_copy(const pst_file *from, uint64_t offset, uint64_t size, const pst_file *to,
                                      pst_error *error);
PST_MUST_USE pst_status pst_file_sync(const pst_file *file, pst_error *error);
/* For a file that was written: some file systems report a full disk only here. */
PST_MUST_USE pst_status pst_file_finish(pst_file *file, pst_error *error);
void pst_file_close(pst_file *file);

enum {
    PST_MOST_LOADED_MEGABYTES = 2048 /* libxml2 counts bytes in an int */
};

/* The content lives in the arena, and a NUL follows it. The first has a limit of its own, for such as "an export". */
PST_MUST_USE pst_status pst_file_load_within(const char *path, size_t megabytes, const char *kind, pst_arena *arena,
                                             pst_string *content, pst_error *error);
PST_MUST_USE pst_status pst_file_load(const char *path, pst_arena *arena, pst_string *content, pst_error *error);
/* The same for a scratch file that is open, from its start. */
PST_MUST_USE pst_status pst_file_read_whole(const pst_file *file, pst_arena *arena, pst_string *content,
                                            pst_error *error);
PST_MUST_USE pst_status pst_file_rename(const char *from, const char *to, pst_error *error);
/* Makes the folder and any missing ones above it. */
PST_MUST_USE pst_status pst_make_folders(const char *folder, pst_error *error);
/* With all that is in it, as far as that can be removed. */
void pst_remove_folder(const char *folder);

/* Whether it starts with hdfs://, webhdfs:// or swebhdfs://. The calls above cannot reach such a file. */
bool pst_path_is_hdfs(const char *path);
/* Whether both exist, and are one file or folder. */
bool pst_is_same_file(const char *left, const char *right);
const char *pst_path_base_name(const char *path);
const char *pst_path_folder(pst_arena *arena, const char *path);
/* Absolute and without links, if the file is there; else as it was given. */
const char *pst_path_whole(pst_arena *arena, const char *path);
/* An absolute name, or an empty folder, gives the name alone. */
const char *pst_path_join(pst_arena *arena, const char *folder, const char *name);
