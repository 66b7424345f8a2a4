#include "base/compression.h"

#include "base/memory.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    BUFFER_BYTES = 128 << 10,
    MOST_STEP_BYTES = 1 << 30, /* zlib counts in 32 bits */
    GZIP_WINDOW = 16 + MAX_WBITS,
    GZIP_MEMORY_LEVEL = 8,
};

struct pst_codec {
    pst_compression compression;
    bool compresses;
    z_stream gzip;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    bool is_whole; /* the bytes so far end a member or a frame */
    ZSTD_inBuffer unread;
    char buffer[BUFFER_BYTES];
};

pst_compression pst_compression_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && pst_same_name(dot, ".gz"))
        return PST_GZIP;
    return dot && pst_same_name(dot, ".zst") ? PST_ZSTANDARD : PST_UNCOMPRESSED;
}

/* Where memory is short here, the first step fails. */
static pst_codec *new_codec(pst_compression compression, bool compresses)
{
    pst_codec *codec = pst_allocate_zeroed(1, sizeof *codec);
    codec->compression = compression;
    codec->compresses = compresses;
    if (compression == PST_GZIP && compresses)
        deflateInit2(&codec->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY);
    else if (compression == PST_GZIP)
        inflateInit2(&codec->gzip, GZIP_WINDOW);
    else if (compresses)
        codec->packer = ZSTD_createCCtx();
    else
        codec->unpacker = ZSTD_createDCtx();
    if (codec->packer)
        ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, true);
    return codec;
}

pst_codec *pst_decompressor_new(pst_compression compression)
{
    return new_codec(compression, false);
}

pst_codec *pst_compressor_new(pst_compression compression)
{
    return new_codec(compression, true);
}

void pst_codec_free(pst_codec **codec)
{
    if (!*codec)
        return;
    if ((*codec)->compression == PST_GZIP)
        ((*codec)->compresses ? deflateEnd : inflateEnd)(&(*codec)->gzip);
    ZSTD_freeCCtx((*codec)->packer);
    ZSTD_freeDCtx((*codec)->unpacker);
    pst_free(*codec);
    *codec = NULL;
}

static const char *step_gzip(pst_codec *codec, ZSTD_inBuffer *from, ZSTD_outBuffer *to, bool ends)
{
    z_stream *stream = &codec->gzip;
    if (codec->is_whole)
        inflateReset(stream);
    stream->next_in = (const Bytef *)from->src + from->pos;
    stream->avail_in = (uInt)(from->size - from->pos < MOST_STEP_BYTES ? from->size - from->pos : MOST_STEP_BYTES);
    stream->next_out = (Bytef *)to->dst + to->pos;
    stream->avail_out = (uInt)(to->size - to->pos);
    int result = codec->compresses ? deflate(stream, ends ? Z_FINISH : Z_NO_FLUSH) : inflate(stream, Z_NO_FLUSH);
    from->pos = (size_t)(stream->next_in - (const Bytef *)from->src);
    to->pos = to->size - stream->avail_out;
    codec->is_whole = result == Z_STREAM_END;
    if (result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR)
        return NULL;
    return stream->msg ? stream->msg : zError(result);
}

/* Returns NULL, or the library's complaint. Both libraries' buffers are described in Zstandard's way. */
static const char *step(pst_codec *codec, ZSTD_inBuffer *from, ZSTD_outBuffer *to, bool ends)
{
    if (codec->compression == PST_GZIP)
        return step_gzip(codec, from, to, ends);
    if (!codec->packer && !codec->unpacker)
        return "out of memory";
    size_t left = codec->packer ? ZSTD_compressStream2(codec->packer, to, from, ends ? ZSTD_e_end : ZSTD_e_continue)
                                : ZSTD_decompressStream(codec->unpacker, to, from);
    codec->is_whole = left == 0 && (ends || !codec->compresses);
    return ZSTD_isError(left) ? ZSTD_getErrorName(left) : NULL;
}

pst_status pst_codec_read(pst_codec *codec, const pst_file *file, void *bytes, size_t size, size_t *got,
                          pst_error *error)
{
    const char *name = codec->compression == PST_GZIP ? "gzip" : "Zstandard";
    ZSTD_outBuffer to = {bytes, size, 0};
    ZSTD_inBuffer *from = &codec->unread;
    while (to.pos < to.size) {
        if (from->pos == from->size) {
            *from = (ZSTD_inBuffer){codec->buffer, 0, 0};
            PST_TRY(pst_file_read(file, PST_NEXT_BYTES, codec->buffer, BUFFER_BYTES, &from->size, error));
        }
        if (from->size == 0 && codec->is_whole)
            break;
        size_t before = to.pos;
        const char *complaint = step(codec, from, &to, false);
        if (complaint)
            return pst_fail(error, PST_FAILED, "%s is damaged, or is not in the %s format that its name says: %s",
                            file->path, name, complaint);
        if (from->size == 0 && to.pos == before)
            return pst_fail(error, PST_FAILED, "%s ends in the middle of its %s data", file->path, name);
    }
    *got = to.pos;
    return PST_OK;
}

static pst_status write_step(pst_codec *codec, const pst_file *file, ZSTD_inBuffer *from, bool ends, pst_error *error)
{
    ZSTD_outBuffer to = {codec->buffer, BUFFER_BYTES, 0};
    const char *complaint = step(codec, from, &to, ends);
    if (complaint)
        return pst_fail(error, PST_FAILED, "cannot compress %s: %s", file->path, complaint);
    return to.pos ? pst_file_write(file, PST_NEXT_BYTES, codec->buffer, to.pos, error) : PST_OK;
}

pst_status pst_codec_write(pst_codec *codec, const pst_file *file, pst_string bytes, pst_error *error)
{
    ZSTD_inBuffer from = {bytes.bytes, bytes.length, 0};
    while (from.pos < from.size)
        PST_TRY(write_step(codec, file, &from, false, error));
    return PST_OK;
}

pst_status pst_codec_finish(pst_codec *codec, const pst_file *file, pst_error *error)
{
    ZSTD_inBuffer nothing = {"", 0, 0};
    while (!codec->is_whole)
        PST_TRY(write_step(codec, file, &nothing, true, error));
    return PST_OK;
}
