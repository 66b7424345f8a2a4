/* playback.h - the part of a source that hands out the records of a disk sort.
 *
 * The sort can be read by one morsel at a time, so each takes a turn to copy its rows out, and decodes them afterwards.
 * Nobody knows beforehand how many morsels there will be: the last few claimed may find nothing.
 */
#pragma once

#include "engine/source.h"
#include "engine/spill/disk_sort.h"

typedef struct {
    pst_disk_sort sort;
    pst_turn turn;
    atomic_bool has_ended;
} pst_playback;

/* Encoded rows in the morsel's memory. */
typedef struct {
    const char **rows;
    size_t count;
    size_t size;
} pst_played_rows;

/* Takes the turn, and makes room for a batch. False when there is nothing to play. */
PST_MUST_USE bool pst_playback_enter(pst_playback *playback, pst_morsel *morsel, pst_played_rows *played);
/* Leaves the turn, and decodes the rows. Their origins are 0 unless the layout has them. */
pst_batch *pst_playback_leave(pst_playback *playback, pst_morsel *morsel, pst_played_rows *played,
                              const pst_row_layout *layout);

static inline void pst_played_add(pst_played_rows *played, pst_string row, pst_arena *memory)
{
    played->rows[played->count++] = pst_arena_copy(memory, row.bytes, row.length);
    played->size += row.length;
}

static inline bool pst_played_is_full(const pst_played_rows *played, const pst_morsel *morsel)
{
    const size_t most_bytes = 4 << 20;
    return played->count == morsel->batch_rows || played->size >= most_bytes;
}
