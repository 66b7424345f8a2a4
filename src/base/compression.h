/* compression.h - reading and writing a file through gzip or Zstandard.
 *
 * A codec serves one file in one direction, from its start. What it writes does not depend on how the bytes are handed
 * over. Failures name the file.
 */
#pragma once

#include "base/file.h"

typedef enum {
    PST_UNCOMPRESSED,
    PST_GZIP,
    PST_ZSTANDARD,
} pst_compression;

typedef struct pst_codec pst_codec;

/* By the end of the name: .gz or .zst. */
pst_compression pst_compression_of(const char *path);

pst_codec *pst_decompressor_new(pst_compression compression);
pst_codec *pst_compressor_new(pst_compression compression);
/* Sets *codec to NULL, and accepts that. */
void pst_codec_free(pst_codec **codec);

/* *got is less than size only at the end. A file that stops short is a failure. */
PST_MUST_USE pst_status pst_codec_read(pst_codec *codec, const pst_file *file, void *bytes, size_t size, size_t *got,
                                       pst_error *error);
PST_MUST_USE pst_status pst_codec_write(pst_codec *codec, const pst_file *file, pst_string bytes, pst_error *error);
PST_MUST_USE pst_status pst_codec_finish(pst_codec *codec, const pst_file *file, pst_error *error);
