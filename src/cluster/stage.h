/* stage.h - the files by which the driver and the tasks of one stage talk, in the session's work folder.
 *
 * A stage is one pass of the tasks over a fragment. Its orders are the note of a tape that has no records, and each
 * task leaves a tape whose note is its receipt.
 */
#pragma once

#include "cluster/fragments.h"

/* A task's share of the input. */
typedef struct {
    pst_string part;          /* of a source that is split */
    pst_tape_records records; /* of one that is relayed */
    uint64_t checksum;        /* of the blocks that were shuffled to it */
    uint64_t first_draw;
} pst_assignment;

typedef struct {
    size_t fragment; /* its number; 0 for a trial, which only builds the plan */
    bool is_survey;  /* it only counts draws and samples keys */
    pst_fragment_input input;
    PST_LIST(pst_assignment) assignments; /* by task */
    size_t range_count;                   /* of each shuffle */
    PST_LIST(pst_parts) bounds;           /* by shuffle; empty in a survey */
    pst_string sequence_start;
} pst_orders;

typedef struct {
    PST_LIST(uint64_t) checksums; /* of the blocks that were sent, by range */
    pst_parts samples;
} pst_shuffle_receipt;

typedef struct {
    uint64_t reader_errors;
    uint64_t draws;
    uint64_t bytes_spilled;
    PST_LIST(pst_shuffle_receipt) shuffles;
    pst_string findings;
    pst_text_list warnings;
} pst_receipt;

/* What these read lives in the arena. */
PST_MUST_USE pst_status pst_write_orders(const char *folder, const char *stage, const pst_orders *orders,
                                         pst_arena *arena, pst_error *error);
PST_MUST_USE pst_status pst_read_orders(const char *folder, const char *stage, pst_arena *arena, pst_orders *orders,
                                        pst_error *error);
void pst_put_receipt(pst_buffer *note, const pst_receipt *receipt);
pst_receipt pst_take_receipt(pst_packed note, pst_arena *arena);

const char *pst_tape_path(const char *folder, const char *stage, size_t task, pst_arena *arena);
const char *pst_broadcast_path(const char *folder, const pst_plan *plan, const pst_placed_step *keeper);
