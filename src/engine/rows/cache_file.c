#include "engine/rows/cache_file.h"

#include "engine/rows/codec.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    VERSION = 1,
    FULL_BLOCK_BYTES = 128 << 10,
};

_Static_assert(PST_ROW_CODEC_VERSION == 1, "records hold coded rows, so a new codec needs a new version of the file");

typedef struct {
    char signature[16];
    uint64_t version;
} preamble;

static const preamble ours = {"Penstock cache\n", VERSION};

static void add_record(pst_cache_writer *writer, pst_string record)
{
    uint32_t length = (uint32_t)record.length;
    pst_buffer_add(&writer->block, &length, sizeof length);
    pst_buffer_add(&writer->block, record.bytes, record.length);
}

static void start_block(pst_cache_writer *writer)
{
    uint64_t length = 0;
    writer->block.length = 0;
    pst_buffer_add(&writer->block, &length, sizeof length);
}

static pst_status write_block(pst_cache_writer *writer, pst_error *error)
{
    pst_buffer *block = &writer->block;
    uint64_t length = block->length - sizeof length;
    memcpy(block->bytes, &length, sizeof length);
    writer->checksum = XXH3_64bits_withSeed(block->bytes + sizeof length, length, writer->checksum);
    pst_buffer_add(block, &writer->checksum, sizeof writer->checksum);
    PST_TRY(pst_file_write(writer->file, PST_NEXT_BYTES, block->bytes, block->length, error));
    start_block(writer);
    return PST_OK;
}

pst_status pst_cache_writer_start(pst_cache_writer *writer, const pst_file *file, const pst_settings *heading,
                                  pst_error *error)
{
    *writer = (pst_cache_writer){.file = file};
    PST_TRY(pst_file_write(file, PST_NEXT_BYTES, &ours, sizeof ours, error));
    start_block(writer);
    PST_EACH (setting, *heading) {
        add_record(writer, pst_string_of(setting->name));
        add_record(writer, pst_string_of(setting->value));
    }
    return write_block(writer, error);
}

pst_status pst_cache_writer_add(pst_cache_writer *writer, const pst_string *records, size_t count, pst_error *error)
{
    for (size_t i = 0; i < count; i++) {
        add_record(writer, records[i]);
        if (writer->block.length >= FULL_BLOCK_BYTES)
            PST_TRY(write_block(writer, error));
    }
    return PST_OK;
}

pst_status pst_cache_writer_finish(pst_cache_writer *writer, pst_error *error)
{
    if (writer->block.length > sizeof(uint64_t))
        PST_TRY(write_block(writer, error));
    PST_TRY(write_block(writer, error));
    return pst_file_sync(writer->file, error);
}

void pst_cache_writer_free(pst_cache_writer *writer)
{
    pst_buffer_free(&writer->block);
}

static pst_status refuse(const pst_cache_reader *reader, const char *fault, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "%s, offset %" PRId64 ": %s", reader->file->path, reader->offset, fault);
}

pst_status pst_cache_reader_refuse_record(const pst_cache_reader *reader, pst_error *error)
{
    return refuse(reader, "the cache file is damaged: a record of the block that ends here does not fit the heading",
                  error);
}

static pst_status read_part(const pst_cache_reader *reader, size_t skipped, void *bytes, size_t size, pst_error *error)
{
    size_t got = 0;
    PST_TRY(pst_file_read(reader->file, reader->offset + (int64_t)skipped, bytes, size, &got, error));
    return got == size ? PST_OK : refuse(reader, "the cache file is cut short", error);
}

static bool split_block(pst_string block, pst_arena *arena, pst_cache_records *records)
{
    for (size_t next = 0; next < block.length;) {
        uint32_t length;
        if (block.length - next < sizeof length)
            return false;
        memcpy(&length, block.bytes + next, sizeof length);
        next += sizeof length;
        if (block.length - next < length)
            return false;
        *PST_APPEND(arena, *records) = (pst_string){block.bytes + next, length};
        next += length;
    }
    return true;
}

pst_status pst_cache_reader_next(pst_cache_reader *reader, pst_arena *arena, pst_cache_records *records,
                                 pst_error *error)
{
    *records = (pst_cache_records){0};
    uint64_t length = 0;
    uint64_t checksum = 0;
    PST_TRY(read_part(reader, 0, &length, sizeof length, error));
    if (length > (uint64_t)(reader->size - reader->offset))
        return refuse(reader, "the cache file is cut short or damaged", error);
    char *bytes = pst_arena_take(arena, length + sizeof checksum);
    PST_TRY(read_part(reader, sizeof length, bytes, length + sizeof checksum, error));
    memcpy(&checksum, bytes + length, sizeof checksum);
    if (checksum != XXH3_64bits_withSeed(bytes, length, reader->checksum) ||
        !split_block((pst_string){bytes, length}, arena, records))
        return refuse(reader, "the cache file is damaged: the block that starts here fails its checksum", error);
    reader->checksum = checksum;
    reader->offset += (int64_t)(sizeof length + length + sizeof checksum);
    if (length == 0 && reader->offset < reader->size)
        return refuse(reader, "the cache file is damaged: bytes follow its end", error);
    return PST_OK;
}

static pst_status check_preamble(pst_cache_reader *reader, pst_error *error)
{
    preamble found = {0};
    size_t got = 0;
    PST_TRY(pst_file_read(reader->file, 0, &found, sizeof found, &got, error));
    if (memcmp(found.signature, ours.signature, sizeof ours.signature) != 0)
        return refuse(reader, "this is not a cache file of Penstock, which cannot read PowerCenter's", error);
    reader->offset = sizeof ours.signature;
    if (got < sizeof found)
        return refuse(reader, "the cache file is cut short", error);
    if (found.version != VERSION)
        return refuse(reader, "the cache file has a version that this Penstock cannot read", error);
    reader->offset = sizeof ours;
    return PST_OK;
}

pst_status pst_cache_reader_start(pst_cache_reader *reader, const pst_file *file, pst_arena *arena,
                                  pst_settings *heading, pst_error *error)
{
    struct stat found;
    if (fstat(file->descriptor, &found) != 0)
        return pst_fail_system(error, "cannot read %s", file->path);
    *reader = (pst_cache_reader){.file = file, .size = found.st_size};
    PST_TRY(check_preamble(reader, error));
    pst_cache_records texts;
    PST_TRY(pst_cache_reader_next(reader, arena, &texts, error));
    *heading = (pst_settings){0};
    for (size_t i = 0; i + 1 < texts.count; i += 2) {
        *PST_APPEND(arena, *heading) = (pst_setting){
            pst_arena_text_of_length(arena, texts.items[i].bytes, texts.items[i].length),
            pst_arena_text_of_length(arena, texts.items[i + 1].bytes, texts.items[i + 1].length),
        };
    }
    return PST_OK;
}

pst_status pst_cache_file_checksum(const char *path, uint64_t *checksum, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    off_t size = lseek(file.descriptor, 0, SEEK_END);
    pst_cache_reader reader = {.file = &file,
                               .offset = size > (off_t)sizeof *checksum ? size - (off_t)sizeof *checksum : 0};
    pst_status status = read_part(&reader, 0, checksum, sizeof *checksum, error);
    pst_file_close(&file);
    return status;
}
