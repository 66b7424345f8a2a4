/* scratch.h - a file without a name that holds rows for which memory has no room, and their form in it.
 *
 * A read or a write that fails is noted with pst_run_fail, which ends the session before another batch is delivered.
 * So callers need only stop, and what they make from then on need not be right. A zeroed file may be closed.
 */
#pragma once

#include "base/buffer.h"
#include "base/file.h"
#include "engine/rows/codec.h"
#include "engine/run.h"

typedef struct {
    pst_run *run;
    const char *owner; /* the transformation, for messages */
    pst_file file;
    atomic_int_fast64_t size;
} pst_scratch;

void pst_scratch_open(pst_scratch *scratch, pst_run *run, const char *owner);
/* Returns the offset of the bytes. Any number of threads may append and read at once. */
int64_t pst_scratch_append(pst_scratch *scratch, const void *bytes, size_t size);
PST_MUST_USE bool pst_scratch_read(const pst_scratch *scratch, int64_t offset, void *bytes, size_t size);
void pst_scratch_close(pst_scratch *scratch);

/* Stored as the key and then the row, each after its length. No file outlives its process, so there is no version. */
typedef struct {
    pst_string key;
    pst_string row;
} pst_record;

static inline size_t pst_record_size(pst_record record)
{
    return 2 * sizeof(uint32_t) + record.key.length + record.row.length;
}

static inline void pst_record_put(char *bytes, pst_record record)
{
    pst_put_counted(pst_put_counted(bytes, record.key), record.row);
}

static inline void pst_record_append(pst_buffer *buffer, pst_record record)
{
    pst_record_put(pst_buffer_reserve(buffer, pst_record_size(record)), record);
    buffer->length += pst_record_size(record);
}

static inline pst_record pst_record_at(const char *bytes)
{
    pst_string key = pst_counted_at(bytes);
    return (pst_record){key, pst_counted_at(key.bytes + key.length)};
}

/* A key that has to outlast its record, for comparison with the next. */
typedef struct {
    pst_buffer bytes;
    bool is_set;
} pst_last_key;

/* Remembers the key, and returns whether it is the first or differs from the one before. */
bool pst_last_key_changes(pst_last_key *last, pst_string key);
void pst_last_key_free(pst_last_key *last);
