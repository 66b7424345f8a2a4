/* blocks.h - the rows for a step that keeps them, on their way to the tasks that run it.
 *
 * A block is its size as a uint32_t, and then rows, each after its size and its row type. Blocks follow each other in a
 * file that every task reads, or pass through the cluster's shuffle, which sees only their bytes.
 */
#pragma once

#include "base/file.h"
#include "engine/plan.h"
#include "engine/spread.h"

/* A step for the end of a stream that writes the rows of a broadcast step. It borrows the spread and the path. */
pst_step pst_broadcaster_new(const pst_spread *spread, const char *path, pst_arena *arena);

/* Deals rows to ranges of keys. The ranges' outputs, one after another, are in the order of one whole run. */
typedef struct {
    pst_step keeper;
    const pst_spread *spread;
    bool only_samples;
    bool stops_when_sampled;
    pst_parts keys;           /* the samples, or the ascending bounds between the ranges */
    uint32_t first_partition; /* the number that the first range has in the shuffle */
    const pst_file *output;   /* gets each block after its partition, a uint32_t */
    uint64_t *checksums;      /* by range, the sum of those of its blocks; the caller gives zeros */
    pst_arena *arena;
    pst_buffer *blocks;
} pst_key_dealer;

/* The step that takes the keeper's place, for a pipeline on one thread. All but the last fields must be set. */
pst_step pst_key_dealer_step(pst_key_dealer *dealer);
/* After the last batch. It reports a failure with pst_run_fail. */
void pst_key_dealer_flush(pst_key_dealer *dealer, pst_run *run);
/* Sorts the samples, and returns the bounds of count ranges, or none when there is no sample. */
pst_parts pst_choose_bounds(pst_parts *samples, size_t count, pst_arena *arena);

/* Opens a step of the stream, gives it all the blocks of the file on one thread, and finishes it. */
PST_MUST_USE pst_status pst_feed_blocks(const pst_plan *plan, const pst_stream *stream, pst_step keeper,
                                        const pst_spread *spread, const pst_file *input, pst_run *run,
                                        uint64_t *checksum, pst_error *error);
