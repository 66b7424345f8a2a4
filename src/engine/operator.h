/* operator.h - what a step of a stream does to each batch.
 *
 * A batch passes the steps of its stream three times. First every step runs: it adds columns or edges, and row errors.
 * Then the steps that start another stream emit their batches, which go through the same three passes at once. Last,
 * one morsel at a time and in row order, the errors are counted and the steps deliver: only this pass may write to a
 * target, because only now is it known at which row an ABORT or an error threshold ends the session.
 *
 * run and emit are called on many threads at once. A step that depends on earlier rows takes a turn.
 */
#pragma once

#include "engine/source.h"

typedef struct pst_stream pst_stream;

/* One batch on its way through a stream. */
typedef struct {
    pst_batch batch;
    pst_morsel *morsel;
    pst_run *run;
    pst_arena *memory;  /* lasts as long as the batch */
    pst_arena *scratch; /* rewind it after use */
    void **kept;        /* *kept is the running step's own, from one pass to the next */
    size_t row_limit;   /* deliver only the rows before this position */
} pst_frame;

/* Every call is optional. */
typedef struct {
    pst_status (*open)(void *self, pst_run *run, pst_error *error);
    void (*run)(void *self, pst_frame *frame);
    void (*emit)(void *self, pst_frame *frame);
    /* Comes before deliver, for a step that learns only by acting whether a row fails. It acts on the rows before end,
     * and is called again after each row error has been counted. On failure it lowers the frame's row limit. */
    pst_status (*apply)(void *self, pst_frame *frame, size_t end, pst_error *error);
    pst_status (*deliver)(void *self, pst_frame *frame, pst_error *error);
    /* After the last batch of the stream. */
    pst_status (*finish)(void *self, pst_run *run, pst_error *error);
    /* When the session ends, however it ends, and also when open was never reached. */
    void (*close)(void *self);
    /* Whether it can run in the tasks of a cluster: see engine/spread.h. */
    struct pst_spread (*spread)(void *self, pst_arena *arena);
} pst_operator;

/* False when the pipeline has stopped: return at once, and the batch is dropped. */
PST_MUST_USE bool pst_frame_enter_turn(pst_frame *frame, pst_turn turn);
/* The turn stays taken while the morsel may bring more batches. */
void pst_frame_leave_turn(pst_frame *frame, pst_turn turn);

void pst_frame_add_error(pst_frame *frame, pst_row_error error);

/* For emit: a batch of another stream, whose row i comes from row parent_rows[i] of an edge of this one. parent_rows
 * must not descend, and is borrowed. Origins and row types are filled in; memory taken after this call is released by
 * pst_frame_emit. */
pst_frame *pst_frame_new_child(pst_frame *parent, size_t edge, pst_stream *stream, const pst_row *parent_rows,
                               size_t row_count);
/* Gives the child the marks of that edge which lie before its last row; if is_last, all that are left. *passed_count
 * starts at 0 for each parent. While marks are left, a child must be emitted even if it has no rows. */
void pst_frame_pass_marks(pst_frame *child, size_t edge, size_t *passed_count, bool is_last);
/* False when the pipeline has stopped. */
bool pst_frame_emit(pst_frame *child, bool is_last);
