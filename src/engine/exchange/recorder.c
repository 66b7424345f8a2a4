/* Recording a tape: steps around those of each lane, and a wrapper around each that is recorded. */
#include "engine/exchange/forms.h"
#include "engine/passage.h"

typedef struct {
    const pst_lane *lane;
    size_t position;
    pst_tape_writer *writer;
    pst_buffer outcomes; /* of the steps that have run on the batch; they follow its cuts */
} lane_recorder;

typedef struct {
    pst_step step;
    const pst_spread *spread;
    lane_recorder *lane;
} step_recorder;

static void begin_record(pst_tape_writer *writer, pst_passage *passage)
{
    pst_frame *frame = &passage->frame;
    pst_put_number(&writer->record, frame->batch.row_count);
    pst_put_origins(&writer->record, &frame->batch);
    PST_EACH (fault, passage->faults)
        pst_frame_add_error(frame, fault->error);
    writer->reader_errors += passage->faults.count;
    passage->faults.count = 0;
    pst_put_errors(&writer->record, &frame->batch.errors);
}

static void begin_batch(void *self, pst_frame *frame)
{
    const lane_recorder *recorder = self;
    pst_passage *passage = (pst_passage *)frame;
    pst_buffer *record = &recorder->writer->record;
    if (!passage->parent) {
        begin_record(recorder->writer, passage);
        return;
    }
    pst_put_number(record, recorder->position);
    pst_put_number(record, passage->is_last);
    pst_put_number(record, frame->batch.row_count);
    pst_put_bytes(record, passage->parent_rows, frame->batch.row_count * sizeof(pst_row));
}

static void put_body(void *self, pst_frame *frame)
{
    lane_recorder *recorder = self;
    pst_buffer *record = &recorder->writer->record;
    PST_EACH (cut, recorder->lane->cuts)
        pst_put_cut(record, cut, &frame->batch, frame->memory);
    if (recorder->outcomes.length > 0)
        pst_buffer_add(record, recorder->outcomes.bytes, recorder->outcomes.length);
    recorder->outcomes.length = 0;
}

static pst_status end_batch(void *self, pst_frame *frame, pst_error *error)
{
    const lane_recorder *recorder = self;
    return ((pst_passage *)frame)->parent ? PST_OK : pst_tape_end_record(recorder->writer, error);
}

static void put_staged(const step_recorder *recorder, pst_frame *frame)
{
    const pst_spread *spread = recorder->spread;
    pst_buffer *outcomes = &recorder->lane->outcomes;
    size_t start = outcomes->length;
    pst_put_number(outcomes, true);
    pst_put_cut(outcomes, &(pst_cut){.edge = spread->edge}, &frame->batch, frame->memory);
    if (frame->batch.errors.count == 0 && spread->pack(recorder->step.self, frame, outcomes))
        return;
    outcomes->length = start;
    pst_put_number(outcomes, false);
    pst_put_cut(outcomes, &(pst_cut){spread->edge, spread->columns}, &frame->batch, frame->memory);
}

static void record_run(void *self, pst_frame *frame)
{
    const step_recorder *recorder = self;
    if (recorder->step.methods->run)
        recorder->step.methods->run(recorder->step.self, frame);
    if (recorder->spread->kind == PST_STAGED)
        put_staged(recorder, frame);
    else if (recorder->spread->kind != PST_COUNTED)
        pst_put_errors(&recorder->lane->outcomes, &frame->batch.errors);
    frame->batch.errors.count = 0;
}

static void record_emit(void *self, pst_frame *frame)
{
    const step_recorder *recorder = self;
    recorder->step.methods->emit(recorder->step.self, frame);
    pst_put_number(&recorder->lane->writer->record, PST_END_OF_BATCHES);
}

static void free_outcomes(void *outcomes)
{
    pst_buffer_free(outcomes);
}

static void record_lane(lane_recorder *recorder, pst_arena *arena)
{
    static const pst_operator beginning = {.run = begin_batch};
    static const pst_operator running = {.run = record_run};
    static const pst_operator emitting = {.run = record_run, .emit = record_emit};
    static const pst_operator ending = {.run = put_body, .deliver = end_batch};
    const pst_lane *lane = recorder->lane;
    pst_stream made = {0};
    *PST_APPEND(arena, made.steps) = (pst_step){.methods = &beginning, .self = recorder};
    for (size_t i = 0; i < lane->spreads.count; i++) {
        if (lane->spreads.items[i].kind == PST_IN_DRIVER)
            continue;
        step_recorder *wrapper = PST_NEW(arena, step_recorder);
        *wrapper = (step_recorder){lane->stream->steps.items[i], &lane->spreads.items[i], recorder};
        const pst_operator *methods = wrapper->step.methods->emit ? &emitting : &running;
        *PST_APPEND(arena, made.steps) = (pst_step){.methods = methods, .self = wrapper};
    }
    *PST_APPEND(arena, made.steps) = (pst_step){.methods = &ending, .self = recorder};
    lane->stream->steps = made.steps;
}

void pst_tape_record_lanes(const pst_lanes *lanes, pst_tape_writer *writer, pst_arena *arena)
{
    for (size_t i = 0; i < lanes->count; i++) {
        lane_recorder *recorder = PST_NEW(arena, lane_recorder);
        *recorder = (lane_recorder){.lane = &lanes->items[i], .position = i, .writer = writer};
        pst_arena_defer(arena, free_outcomes, &recorder->outcomes);
        record_lane(recorder, arena);
    }
}
