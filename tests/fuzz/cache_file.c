/* A byte that chooses a job, a byte that says whether to mend the checksums, and the job's saved cache. Without the
 * mending, hardly any input would get as far as the records. */
#include "jobs.h"

#include <xxhash.h>

enum {
    PREAMBLE_BYTES = 24
};

static void mend_checksums(char *file, size_t size)
{
    uint64_t checksum = 0;
    uint64_t length;
    const size_t framing = sizeof length + sizeof checksum;
    for (size_t offset = PREAMBLE_BYTES; offset + framing <= size; offset += framing + length) {
        memcpy(&length, file + offset, sizeof length);
        if (length > size - offset - framing)
            return;
        checksum = XXH3_64bits_withSeed(file + offset + sizeof length, length, checksum);
        memcpy(file + offset + sizeof length + length, &checksum, sizeof checksum);
    }
}

void fuzz_cache_file(pst_string input, pst_arena *arena)
{
    const fuzz_job *job = fuzz_take_job(&input);
    bool mends = fuzz_take_byte(&input) != 0;
    char *file = pst_arena_copy(arena, input.bytes, input.length);
    if (mends)
        mend_checksums(file, input.length);
    fuzz_run_job(job, (pst_string){file, input.length}, 0, arena);
}
