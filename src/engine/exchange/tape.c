#include "engine/exchange/tape.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    TAPE_VERSION = 1
};

/* Ends the file. The size and the checksum are those of the note and the index, which stand before it. */
typedef struct {
    uint64_t size;
    uint64_t checksum;
    uint64_t version;
} tape_end;

pst_status pst_tape_open(pst_tape_writer *writer, const char *path, pst_arena *arena, pst_error *error)
{
    *writer = (pst_tape_writer){.arena = arena, .path = path};
    /* Other attempts at the same tape may be running, on any host. */
    uint64_t attempt;
    if (getrandom(&attempt, sizeof attempt, 0) < 0)
        return pst_fail_system(error, "cannot name %s", path);
    const char *hidden = pst_arena_format(arena, "%s.%" PRIx64, path, attempt);
    return pst_file_open(&writer->file, hidden, O_WRONLY | O_CREAT | O_EXCL, error);
}

pst_status pst_tape_end_record(pst_tape_writer *writer, pst_error *error)
{
    size_t size = writer->record.length;
    pst_put_number(&writer->index, size);
    pst_put_number(&writer->index, pst_checksum(writer->record.bytes, size));
    writer->record.length = 0;
    writer->size += size;
    return pst_file_write(&writer->file, PST_NEXT_BYTES, writer->record.bytes, size, error);
}

pst_status pst_tape_finish(pst_tape_writer *writer, const pst_buffer *note, pst_error *error)
{
    pst_buffer *tail = &writer->record;
    tail->length = 0;
    pst_put_bytes(tail, note->bytes, note->length);
    pst_put_bytes(tail, writer->index.bytes, writer->index.length);
    tape_end end = {tail->length, pst_checksum(tail->bytes, tail->length), TAPE_VERSION};
    pst_buffer_add(tail, &end, sizeof end);
    const char *hidden = writer->file.path;
    PST_TRY(pst_file_write(&writer->file, PST_NEXT_BYTES, tail->bytes, tail->length, error));
    PST_TRY(pst_file_finish(&writer->file, error));
    return pst_file_rename(hidden, writer->path, error);
}

void pst_tape_close(pst_tape_writer *writer)
{
    if (writer->file.is_open)
        unlink(writer->file.path);
    pst_file_close(&writer->file);
    pst_buffer_free(&writer->record);
    pst_buffer_free(&writer->index);
}

static pst_status refuse_damage(const char *path, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "%s is damaged, or was written again with other rows", path);
}

pst_status pst_tape_read(const pst_tape_record *record, pst_arena *arena, pst_packed *packed, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, record->path, O_RDONLY, error));
    char *bytes = pst_arena_take(arena, record->size);
    *packed = (pst_packed){bytes, 0};
    pst_status status = pst_file_read(&file, (int64_t)record->offset, bytes, record->size, &packed->length, error);
    pst_file_close(&file);
    PST_TRY(status);
    return pst_checksum(bytes, packed->length) == record->checksum ? PST_OK : refuse_damage(record->path, error);
}

static pst_status find_tail(const char *path, pst_tape_record *tail, pst_error *error)
{
    pst_file file;
    PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
    tape_end end = {0};
    size_t got = 0;
    int64_t offset = lseek(file.descriptor, -(off_t)sizeof end, SEEK_END);
    pst_status status = offset < 0 ? PST_OK : pst_file_read(&file, offset, &end, sizeof end, &got, error);
    pst_file_close(&file);
    PST_TRY(status);
    if (got < sizeof end || end.size > (uint64_t)offset)
        return refuse_damage(path, error);
    if (end.version != TAPE_VERSION)
        return pst_fail(error, PST_FAILED,
                        "%s has version %" PRIu64 " of its format, and this program reads version %d", path,
                        end.version, TAPE_VERSION);
    *tail = (pst_tape_record){path, (uint64_t)offset - end.size, end.size, end.checksum};
    return PST_OK;
}

pst_status pst_tape_list(const char *path, pst_arena *arena, pst_tape_records *records, pst_packed *note,
                         pst_error *error)
{
    pst_tape_record place;
    pst_packed tail;
    PST_TRY(find_tail(path, &place, error));
    PST_TRY(pst_tape_read(&place, arena, &tail, error));
    *note = pst_take_bytes(&tail);
    pst_packed index = pst_take_bytes(&tail);
    for (uint64_t offset = 0; index.length > 0;) {
        pst_tape_record record = {.path = path, .offset = offset};
        record.size = pst_take_number(&index);
        record.checksum = pst_take_number(&index);
        *PST_APPEND(arena, *records) = record;
        offset += record.size;
    }
    return PST_OK;
}
