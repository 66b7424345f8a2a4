/* tape.h - what some steps of a pipeline did to each batch, recorded in one process and played in another.
 *
 * A recording has each batch's row errors, the batches that came of it, and the columns that the other steps read.
 * On playing, each recorded step has a stand-in at its own place. So errors are counted, thresholds reached and rows
 * delivered by the same code and in the same order as when all steps run in one process.
 *
 * A tape is a file: its records, a note of its owner's, and an index. It appears under its name only when it is whole.
 */
#pragma once

#include "base/file.h"
#include "engine/plan.h"
#include "engine/spread.h"

/* An edge that unrecorded steps read, with the columns that they read on it. */
typedef struct {
    size_t edge;
    pst_row_layout columns;
} pst_cut;

/* One stream of the pipeline. */
typedef struct {
    pst_stream *stream;
    PST_LIST(pst_spread) spreads; /* by step; those in the driver, and those beyond the list, are not recorded */
    PST_LIST(pst_cut) cuts;
} pst_lane;

typedef PST_LIST(pst_lane) pst_lanes; /* the first is the pipeline's own stream */

typedef struct {
    const char *path;
    uint64_t offset;
    uint64_t size;
    uint64_t checksum;
} pst_tape_record;

typedef PST_LIST(pst_tape_record) pst_tape_records;

/* A zeroed writer may be closed. */
typedef struct {
    pst_arena *arena;
    const char *path;
    pst_file file;
    uint64_t size;
    pst_buffer record;
    pst_buffer index;
    uint64_t reader_errors;
} pst_tape_writer;

PST_MUST_USE pst_status pst_tape_open(pst_tape_writer *writer, const char *path, pst_arena *arena, pst_error *error);
/* Writes writer->record, and empties it. */
PST_MUST_USE pst_status pst_tape_end_record(pst_tape_writer *writer, pst_error *error);
/* Replaces any tape of that name, at once. */
PST_MUST_USE pst_status pst_tape_finish(pst_tape_writer *writer, const pst_buffer *note, pst_error *error);
void pst_tape_close(pst_tape_writer *writer);

/* Adds the tape's records to the list. All lives in the arena, and borrows the path. */
PST_MUST_USE pst_status pst_tape_list(const char *path, pst_arena *arena, pst_tape_records *records, pst_packed *note,
                                      pst_error *error);
PST_MUST_USE pst_status pst_tape_read(const pst_tape_record *record, pst_arena *arena, pst_packed *packed,
                                      pst_error *error);

/* These two give the lanes' streams new lists of steps, and leave the old lists as they were. */

/* Only the recorded steps are left. The pipeline must run on one thread; no row error ends it. */
void pst_tape_record_lanes(const pst_lanes *lanes, pst_tape_writer *writer, pst_arena *arena);
/* Returns the source that plays the records. It borrows them. */
pst_source pst_tape_play_lanes(const pst_lanes *lanes, const pst_tape_records *records, pst_arena *arena);
