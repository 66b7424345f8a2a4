/* forms.h - the packed forms of the parts of a batch, for recording and playing. Internal to the exchange.
 *
 * A record is one batch of the source: its row count, its origins, its reader's errors, and a body. A body is the
 * lane's cuts, then what each recorded step ran into, then for each step that emits a list of batches, each with its
 * lane, its parent rows and a body. What is taken lives in the arena, or is a view of the packed bytes.
 */
#pragma once

#include "engine/exchange/tape.h"

enum {
    PST_END_OF_BATCHES /* in the place of a lane: no step emits into the first */
};

void pst_put_origins(pst_buffer *buffer, const pst_batch *batch);
void pst_take_origins(pst_packed *packed, pst_batch *batch);
/* Empties the list. */
void pst_put_errors(pst_buffer *buffer, pst_row_errors *errors);
void pst_take_errors(pst_packed *packed, pst_row_errors *errors, pst_arena *arena);
void pst_put_cut(pst_buffer *buffer, const pst_cut *cut, const pst_batch *batch, pst_arena *arena);
void pst_take_cut(pst_packed *packed, const pst_cut *cut, pst_batch *batch, pst_arena *arena);
