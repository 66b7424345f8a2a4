/* A batch's row errors: gathered, put in row order, and counted. */
#include "engine/passage.h"

#include <inttypes.h>
#include <stdlib.h>

void pst_faults_collect(pst_passage *passage, pst_tally *tally)
{
    pst_row_errors *errors = &passage->frame.batch.errors;
    PST_EACH (error, *errors) {
        pst_fault fault = {.error = *error, .tally = tally, .arrival = passage->faults.count};
        *PST_APPEND(passage->frame.memory, passage->faults) = fault;
    }
    errors->count = 0;
}

static int compare_faults(const void *left_item, const void *right_item)
{
    const pst_fault *left = left_item;
    const pst_fault *right = right_item;
    if (left->error.row != right->error.row)
        return left->error.row < right->error.row ? -1 : 1;
    return left->arrival < right->arrival ? -1 : 1;
}

void pst_faults_sort(pst_passage *passage)
{
    if (passage->faults.count > 1)
        qsort(passage->faults.items, passage->faults.count, sizeof(pst_fault), compare_faults);
}

/* A row is skipped once, however many of its fields are bad. Returns the skipped rows. */
static pst_selection keep_first_fault_of_each_row(pst_passage *passage)
{
    pst_row *rows = PST_TAKE_ARRAY(passage->frame.memory, pst_row, passage->faults.count);
    size_t count = 0;
    PST_EACH (fault, passage->faults) {
        if (count > 0 && rows[count - 1] == fault->error.row)
            continue;
        rows[count] = fault->error.row;
        passage->faults.items[count] = *fault;
        passage->faults.items[count].arrival = count;
        count++;
    }
    passage->faults.count = count;
    return (pst_selection){rows, count};
}

void pst_faults_apply_reader_errors(pst_passage *passage, pst_tally *reader)
{
    pst_frame *frame = &passage->frame;
    pst_selection *rows = &frame->batch.edges[0].rows;
    pst_faults_collect(passage, reader);
    pst_faults_sort(passage);
    pst_selection skipped = keep_first_fault_of_each_row(passage);
    *rows = pst_selection_subtract(frame->memory, *rows, skipped);

    /* The rows before the threshold still reach their targets, so no operator may keep a later one. */
    uint64_t threshold = frame->run->error_threshold;
    if (threshold == 0 || skipped.count == 0 || !pst_worker_take_delivery(passage->worker))
        return;
    uint64_t allowance = threshold - reader->errors;
    if (skipped.count >= allowance) {
        *rows = pst_selection_before(*rows, skipped.rows[allowance - 1]);
        pst_turns_stop_after(&passage->worker->crew->turns, frame->morsel->sequence);
    }
}

static void end_at(pst_passage *passage, const pst_fault *fault, int64_t origin)
{
    pst_frame *frame = &passage->frame;
    const pst_row_error *error = &fault->error;
    const char *reason = pst_run_describe_row_error(frame->run, fault->tally, origin, error, frame->scratch);
    pst_end end = PST_END_FAILURE;
    if (!error->is_abort) {
        end = fault->tally->role == PST_ROLE_READER ? PST_END_READER_THRESHOLD : PST_END_FAILURE;
        reason = pst_arena_format(frame->scratch, "the error threshold (Stop on errors = %" PRIu64 ") was reached: %s",
                                  frame->run->error_threshold, reason);
    }
    frame->run->was_ended_by_row = true;
    pst_worker_end_pipeline(passage->worker, end, reason);
    pst_passage_cut_at(passage, error->row);
}

static pst_row_place place_in(const pst_passage *passage, pst_row row)
{
    const pst_batch *batch = &passage->frame.batch;
    return (pst_row_place){passage->stream, batch->columns, batch->edges, row,
                           passage->stream->rows_delivered + row + 1};
}

static pst_row_place place_in_source(const pst_passage *passage, pst_row row)
{
    return passage->parent ? place_in_source(passage->parent, passage->parent_rows[row]) : place_in(passage, row);
}

/* Returns whether the fault ends the pipeline. */
static bool record(pst_passage *passage, const pst_fault *fault)
{
    pst_frame *frame = &passage->frame;
    int64_t origin = frame->batch.columns[PST_ORIGIN_COLUMN].integers[fault->error.row];
    pst_error_place place = {origin, place_in(passage, fault->error.row), place_in_source(passage, fault->error.row)};
    pst_run_report_row_error(frame->run, fault->tally, &place, &fault->error);
    if (fault->error.is_intended) {
        fault->tally->dropped++;
        return false;
    }
    if (!fault->error.is_abort && ++fault->tally->errors != frame->run->error_threshold)
        return false;
    end_at(passage, fault, origin);
    return true;
}

static bool settle_before(pst_passage *passage, size_t end);

/* Settles the parent's errors as far as the rows before end came from it. Returns whether one ended the pipeline. */
static bool settle_parent(pst_passage *passage, size_t end)
{
    if (!passage->parent || end == 0 || !settle_before(passage->parent, (size_t)passage->parent_rows[end - 1] + 1))
        return false;
    size_t limit = 0;
    while (limit < end && passage->parent_rows[limit] < passage->parent->frame.row_limit)
        limit++;
    passage->frame.row_limit = limit;
    return true;
}

static bool settle_before(pst_passage *passage, size_t end)
{
    while (passage->settled_count < passage->faults.count) {
        const pst_fault *fault = &passage->faults.items[passage->settled_count];
        if (fault->error.row >= end)
            break;
        passage->settled_count++;
        if (settle_parent(passage, (size_t)fault->error.row + 1) ||
            !pst_passage_apply_before(passage, fault->error.row) || record(passage, fault))
            return true;
    }
    return settle_parent(passage, end);
}

void pst_faults_settle(pst_passage *passage, size_t end)
{
    if (!passage->worker->has_ended_pipeline)
        settle_before(passage, end);
}

size_t pst_faults_next_row(const pst_passage *passage)
{
    size_t high = passage->frame.batch.row_count;
    if (passage->settled_count < passage->faults.count)
        high = passage->faults.items[passage->settled_count].error.row;
    if (!passage->parent)
        return high;
    size_t parent_row = pst_faults_next_row(passage->parent);
    for (size_t low = 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (passage->parent_rows[middle] < parent_row)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}
