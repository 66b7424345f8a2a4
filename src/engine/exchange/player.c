/* Playing a tape: a source of its records, and a stand-in for each step that was recorded. */
#include "engine/exchange/forms.h"

typedef struct {
    pst_lanes lanes;
    pst_tape_records records;
    size_t next;
} player;

/* A morsel's. Its batches and steps take from it in the order in which they were recorded. */
typedef struct {
    const pst_tape_record *record;
    pst_packed rest;
} playhead;

typedef struct {
    pst_step step;
    const pst_spread *spread;
    const player *whole;
} stand_in;

static pst_packed *rest_of(const pst_frame *frame)
{
    return &((playhead *)frame->morsel->claimed)->rest;
}

static void take_cuts(pst_packed *packed, const pst_lane *lane, pst_batch *batch, pst_arena *memory)
{
    PST_EACH (cut, lane->cuts)
        pst_take_cut(packed, cut, batch, memory);
}

static bool claim_record(void *self, pst_morsel *morsel)
{
    player *whole = self;
    if (whole->next == whole->records.count)
        return false;
    playhead *head = PST_NEW(morsel->memory, playhead);
    head->record = &whole->records.items[whole->next++];
    morsel->claimed = head;
    return true;
}

static pst_status play_record(void *self, pst_morsel *morsel, pst_error *error)
{
    const player *whole = self;
    playhead *head = morsel->claimed;
    PST_TRY(pst_tape_read(head->record, morsel->memory, &head->rest, error));
    pst_batch *batch = pst_morsel_new_batch(morsel, pst_take_number(&head->rest));
    pst_take_origins(&head->rest, batch);
    pst_take_errors(&head->rest, &batch->errors, morsel->memory);
    take_cuts(&head->rest, &whole->lanes.items[0], batch, morsel->memory);
    pst_morsel_emit(morsel, batch, true);
    return PST_OK;
}

static void play_errors(void *self, pst_frame *frame)
{
    (void)self;
    pst_take_errors(rest_of(frame), &frame->batch.errors, frame->memory);
}

static void play_batches(void *self, pst_frame *frame)
{
    const pst_lanes *lanes = &((const stand_in *)self)->whole->lanes;
    pst_packed *packed = rest_of(frame);
    for (size_t lane = pst_take_number(packed); lane != PST_END_OF_BATCHES; lane = pst_take_number(packed)) {
        bool is_last = pst_take_number(packed);
        size_t row_count = pst_take_number(packed);
        const pst_row *parent_rows = pst_take_copy(packed, frame->memory);
        pst_frame *child = pst_frame_new_child(frame, 0, lanes->items[lane].stream, parent_rows, row_count);
        take_cuts(packed, &lanes->items[lane], &child->batch, child->memory);
        if (!pst_frame_emit(child, is_last))
            return;
    }
}

static void play_staged(void *self, pst_frame *frame)
{
    const stand_in *actor = self;
    const pst_spread *spread = actor->spread;
    pst_packed *packed = rest_of(frame);
    bool was_packed = pst_take_number(packed);
    pst_cut cut = {spread->edge, was_packed ? (pst_row_layout){0} : spread->columns};
    pst_take_cut(packed, &cut, &frame->batch, frame->memory);
    if (was_packed)
        spread->unpack(actor->step.self, frame, packed);
    else
        actor->step.methods->run(actor->step.self, frame);
}

static pst_status deliver_staged(void *self, pst_frame *frame, pst_error *error)
{
    const pst_step *step = &((const stand_in *)self)->step;
    return step->methods->deliver(step->self, frame, error);
}

static void replace_step(const player *whole, pst_step *step, const pst_spread *spread, pst_arena *arena)
{
    static const pst_operator running = {.run = play_errors};
    static const pst_operator emitting = {.run = play_errors, .emit = play_batches};
    static const pst_operator delivering = {.run = play_staged, .deliver = deliver_staged};
    if (spread->kind == PST_IN_DRIVER || spread->kind == PST_COUNTED)
        return;
    stand_in *actor = PST_NEW(arena, stand_in);
    *actor = (stand_in){*step, spread, whole};
    step->self = actor;
    if (spread->kind == PST_STAGED)
        step->methods = &delivering;
    else
        step->methods = step->methods->emit ? &emitting : &running;
}

pst_source pst_tape_play_lanes(const pst_lanes *lanes, const pst_tape_records *records, pst_arena *arena)
{
    static const pst_source_methods playing = {.claim = claim_record, .read = play_record};
    player *whole = PST_NEW(arena, player);
    *whole = (player){.lanes = *lanes, .records = *records};
    PST_EACH (lane, *lanes) {
        if (lane->spreads.count == 0)
            continue;
        pst_stream *stream = lane->stream;
        stream->steps.items = pst_arena_copy(arena, stream->steps.items, stream->steps.count * sizeof(pst_step));
        stream->steps.capacity = stream->steps.count;
        for (size_t i = 0; i < lane->spreads.count; i++)
            replace_step(whole, &stream->steps.items[i], &lane->spreads.items[i], arena);
    }
    return (pst_source){&playing, whole};
}
