/* output.h - a target file that changes all at once or not at all.
 *
 * Order: open, write, finish, publish, close; close may come at any point. Bytes go to a hidden file beside the
 * target, a draft of base/leftovers.h. Publishing renames it, or adds it to the target's end.
 * A pipe or a device is written directly. A zeroed output is closed.
 */
#pragma once

#include "base/compression.h"
#include "base/file.h"
#include "connect/hdfs/hdfs.h"

typedef struct {
    pst_arena *arena;
    const char *path; /* with links followed */
    bool appends;
    pst_file file;
    pst_file lock;           /* the hidden file, or on HDFS its note */
    pst_file target_lock;    /* open while appending */
    const char *hidden_path; /* NULL when writing directly, and once published */
    unsigned rivals;         /* other writers that had the same target open first */
    pst_hdfs *hdfs;          /* NULL for a local target */
    bool may_be_uploaded;
    uint64_t size;    /* once it is finished, after compression */
    pst_codec *codec; /* a caller may set it after opening; close frees it */
} pst_output;

/* Work on a local target that has its new rows. If it fails or is killed, they are taken back. */
typedef struct {
    pst_status (*take)(void *context, pst_error *error);
    void *context;
} pst_last_step;

/* Names are kept in the arena. */
PST_MUST_USE pst_status pst_output_open(pst_output *output, const char *path, bool appends, pst_arena *arena,
                                        pst_error *error);
/* Bytes go to a scratch file, which finishing copies to a hidden file on HDFS, so that a copy can be tried again. No
 * partial file is kept. */
PST_MUST_USE pst_status pst_output_open_on_hdfs(pst_output *output, const pst_connection *connection, const char *path,
                                                bool appends, const char *scratch_folder, pst_arena *arena,
                                                pst_error *error);
/* Whether the target holds any byte now. */
PST_MUST_USE pst_status pst_output_has_content(const pst_output *output, bool *has_content, pst_error *error);
PST_MUST_USE pst_status pst_output_write(pst_output *output, pst_string bytes, pst_error *error);
/* Writes what lies in the hidden file of from, past the offset. */
PST_MUST_USE pst_status pst_output_copy(const pst_output *from, uint64_t offset, pst_output *to, pst_error *error);
PST_MUST_USE pst_status pst_output_finish(pst_output *output, pst_error *error);
PST_MUST_USE pst_status pst_output_publish(pst_output *output, pst_error *error);
PST_MUST_USE pst_status pst_output_publish_with(pst_output *output, const pst_last_step *last, pst_error *error);
/* If keeps_partial, what was not published is left as NAME.partial, and that name is returned. Otherwise NULL. */
const char *pst_output_close(pst_output *output, bool keeps_partial);
