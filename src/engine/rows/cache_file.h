/* cache_file.h - the stored form of a cache that outlives its session: a heading, and then records.
 *
 * After a signature and a version come blocks, each a length, records and a checksum that also covers the blocks before
 * it. The first block is the heading and an empty one ends the file. Where blocks end depends on the records alone.
 */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "model/model.h"

typedef PST_LIST(pst_string) pst_cache_records;

/* Borrows the file. A zeroed writer may be freed. */
typedef struct {
    const pst_file *file;
    pst_buffer block;
    uint64_t checksum;
} pst_cache_writer;

PST_MUST_USE pst_status pst_cache_writer_start(pst_cache_writer *writer, const pst_file *file,
                                               const pst_settings *heading, pst_error *error);
PST_MUST_USE pst_status pst_cache_writer_add(pst_cache_writer *writer, const pst_string *records, size_t count,
                                             pst_error *error);
/* Returns when all of it is on the disk. */
PST_MUST_USE pst_status pst_cache_writer_finish(pst_cache_writer *writer, pst_error *error);
void pst_cache_writer_free(pst_cache_writer *writer);

/* Borrows the file, which several readers may share. Each failure names the file and the offset. */
typedef struct {
    const pst_file *file;
    int64_t size;
    int64_t offset;
    uint64_t checksum;
} pst_cache_reader;

PST_MUST_USE pst_status pst_cache_reader_start(pst_cache_reader *reader, const pst_file *file, pst_arena *arena,
                                               pst_settings *heading, pst_error *error);
/* For a record that has passed its checksum and yet is not what the heading promises. Yields PST_FAILED. */
PST_MUST_USE pst_status pst_cache_reader_refuse_record(const pst_cache_reader *reader, pst_error *error);
/* The records of the next block, in the arena. There are none at the end. */
PST_MUST_USE pst_status pst_cache_reader_next(pst_cache_reader *reader, pst_arena *arena, pst_cache_records *records,
                                              pst_error *error);

/* The checksum with which a finished file ends, and which its writer had last. */
PST_MUST_USE pst_status pst_cache_file_checksum(const char *path, uint64_t *checksum, pst_error *error);
