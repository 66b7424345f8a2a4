/* input.h - the files that a reader reads, handed out as pieces.
 *
 * Order: open, claim until there is no more, close. Pieces of regular files can be read at any time, on any thread.
 * A pipe or a device has no offsets, so its pieces must be read in the order of their claims. A zeroed input is closed.
 */
#pragma once

#include "base/compression.h"
#include "base/file.h"
#include "connect/hdfs/download.h"
#include "engine/connector.h"

#include <stdatomic.h>

typedef struct {
    const char *path;
    uint32_t number; /* for pst_origin */
    bool is_stream;
    uint64_t size;
    pst_file file;
    pst_compression compression;
    pst_codec *codec;           /* while a compressed file is read */
    const pst_connection *hdfs; /* NULL for a local file; one on HDFS is a stream */
    pst_hdfs_file remote;
    pst_download *download;
    atomic_bool has_ended;
} pst_input_file;

typedef struct {
    pst_arena arena;
    PST_LIST(pst_input_file *) files;
    size_t next_file;
    uint64_t next_offset;
    bool may_be_compressed; /* set it before opening */
} pst_input;

typedef struct {
    pst_input_file *file;
    uint64_t offset;
    size_t size; /* for a stream, this and is_last are settled by reading */
    bool is_last;
    const char *failure; /* why the file could not be opened */
} pst_piece;

/* Runs the spec's command, if it has one. Fails unless every file is there and can be read. */
PST_MUST_USE pst_status pst_input_open(pst_input *input, const pst_connector_spec *spec, pst_run *run,
                                       pst_error *error);
/* The next piece, of at most size bytes, or NULL. It lives in memory. */
pst_piece *pst_input_claim(pst_input *input, size_t size, pst_arena *memory);
PST_MUST_USE pst_status pst_piece_read(pst_piece *piece, char *bytes, pst_error *error);
void pst_input_close(pst_input *input);
