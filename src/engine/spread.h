/* spread.h - what a step says about running in the tasks of a cluster, each of which sees only some of the rows.
 *
 * A step that says nothing runs in the driver, which sees every row in order. That is always right.
 */
#pragma once

#include "base/packing.h"
#include "engine/operator.h"
#include "engine/rows/codec.h"
#include "engine/rows/keys.h"

typedef enum {
    PST_IN_DRIVER,
    PST_ANYWHERE,  /* each row for itself: it has no deliver, and gives only columns, edges, row errors and batches */
    PST_BROADCAST, /* it keeps rows for other steps to search, so every task needs them all */
    PST_BY_KEY,    /* it keeps rows, and gives them back in key order; rows with other keys do not concern each other */
    PST_COUNTED,   /* of the earlier rows it needs only a count; it runs in the tasks and again in the driver */
    PST_STAGED,    /* it runs in the tasks, and delivers in the driver */
} pst_spread_kind;

typedef struct pst_spread {
    pst_spread_kind kind;
    const char *obstacle; /* why it is in the driver; may be NULL */

    /* All that a step reads which is broadcast, by key or staged. Each column is read into its own place. */
    size_t edge;
    pst_row_layout columns;

    const char *const *failure; /* broadcast: may be NULL; points to a message once the rows could not be read */

    pst_key_layout key;
    /* By key, optional: adds the row errors that run would, and returns the rows that are left. */
    pst_selection (*screen)(void *self, pst_frame *frame);

    /* Counted. */
    PST_LIST(size_t) edges; /* that it reads */
    atomic_uint_fast64_t *count;
    void *start; /* plain data that the session sets before the run */
    size_t start_size;

    /* Staged. pack follows run. When it returns false it has put nothing, and the driver runs the step itself. */
    bool (*pack)(void *self, pst_frame *frame, pst_buffer *buffer);
    void (*unpack)(void *self, pst_frame *frame, pst_packed *packed);
} pst_spread;

/* For the table of an operator. */
pst_spread pst_spread_anywhere(void *self, pst_arena *arena);
pst_spread pst_spread_unless_ordered(bool is_ordered);
/* For a step that keeps a record and a key of each row of the edge. */
pst_spread pst_spread_keeping(pst_spread_kind kind, size_t edge, const pst_row_layout *record,
                              const pst_key_layout *key, pst_arena *arena);
/* Adds a column that is read into its own place, unless the layout has it. */
void pst_layout_include(pst_row_layout *layout, size_t column, pst_kind kind, pst_arena *arena);
