#include "cluster/dispatch.h"

#include "engine/exchange/blocks.h"

#include <unistd.h>

enum {
    TASKS_FOR_CORE = 2
};

/* One fragment on its way. */
typedef struct {
    pst_dispatcher *whole;
    const pst_fragment *fragment;
    pst_arena *arena;
    pst_run *run;
    pst_orders orders;
    pst_tape_records relayed;
    pst_end source_end; /* of a source that was relayed */
    pst_error source_fault;
    const char *stage;
    PST_LIST(pst_receipt) receipts; /* by task, of the last stage */
    pst_tape_records records;
} dispatch;

/* Plays the records in the place of the pipeline's source, and leaves its streams as they were. */
static pst_end play(const dispatch *self, const pst_lanes *lanes, const pst_tape_records *records, pst_error *error)
{
    pst_stream *originals = PST_NEW_ARRAY(self->arena, pst_stream, lanes->count);
    for (size_t i = 0; i < lanes->count; i++)
        originals[i] = *lanes->items[i].stream;
    pst_pipeline playing = *self->fragment->pipeline;
    playing.source = pst_tape_play_lanes(lanes, records, self->arena);
    pst_end end = pst_pipeline_run(&self->whole->blueprint->plan, &playing, self->run, error);
    for (size_t i = 0; i < lanes->count; i++)
        lanes->items[i].stream->steps = originals[i].steps;
    return end;
}

static pst_end run_in_driver(const dispatch *self, const char *reason, pst_error *error)
{
    if (reason)
        pst_run_log(self->run, PST_SPARK_THREAD, "Fragment [%zu] runs as one task, in the driver: %s.",
                    self->fragment->number, reason);
    if (self->orders.input != PST_RELAYED || self->orders.assignments.count == 0)
        return pst_pipeline_run(&self->whole->blueprint->plan, self->fragment->pipeline, self->run, error);
    pst_lanes lanes = pst_relay_lanes(self->fragment, self->arena);
    pst_end end = play(self, &lanes, &self->relayed, error);
    if (end != PST_END_OF_INPUT || self->source_end == PST_END_OF_INPUT)
        return end;
    *error = self->source_fault;
    return self->source_end;
}

/* The rows are counted when they come back, so here they are not, and no threshold applies. */
static pst_status record_source(dispatch *self, pst_tape_writer *tape, pst_error *error)
{
    pst_run *run = self->run;
    pst_pipeline reading = *self->fragment->pipeline;
    pst_tally uncounted = {.name = reading.tally->name, .role = PST_ROLE_READER};
    reading.tally = &uncounted;
    pst_stream original = *reading.stream;
    size_t threads = run->threads;
    uint64_t threshold = run->error_threshold;
    run->threads = 1;
    run->error_threshold = 0;
    pst_lanes lanes = pst_relay_lanes(self->fragment, self->arena);
    pst_tape_record_lanes(&lanes, tape, self->arena);
    self->source_end = pst_pipeline_run(&self->whole->blueprint->plan, &reading, run, &self->source_fault);
    *reading.stream = original;
    run->threads = threads;
    run->error_threshold = threshold;
    return pst_tape_finish(tape, &(pst_buffer){0}, error);
}

static pst_status relay_source(dispatch *self, size_t task_count, pst_error *error)
{
    const char *path = pst_tape_path(self->whole->folder, "relay", self->fragment->number, self->arena);
    pst_tape_writer tape;
    pst_status status = pst_tape_open(&tape, path, self->arena, error);
    if (status == PST_OK)
        status = record_source(self, &tape, error);
    pst_tape_close(&tape);
    PST_TRY(status);
    PST_TRY(pst_tape_list(path, self->arena, &self->relayed, &(pst_packed){0}, error));
    self->orders.input = PST_RELAYED;
    size_t total = self->relayed.count;
    task_count = total < task_count ? total + (total == 0) : task_count;
    for (size_t i = 0; i < total; i++) {
        if (self->orders.assignments.count <= i * task_count / total)
            PST_APPEND(self->arena, self->orders.assignments)->records.items = &self->relayed.items[i];
        self->orders.assignments.items[self->orders.assignments.count - 1].records.count++;
    }
    if (total == 0)
        *PST_APPEND(self->arena, self->orders.assignments) = (pst_assignment){0};
    return PST_OK;
}

/* Leaves no assignment when the tasks cannot take this input. */
static pst_status assign(dispatch *self, pst_error *error)
{
    const pst_fragment *fragment = self->fragment;
    size_t task_count = TASKS_FOR_CORE * self->whole->spark.cores;
    pst_source source = fragment->pipeline->source;
    pst_parts parts = {0};
    self->orders = (pst_orders){.fragment = fragment->number, .input = fragment->input};
    if (fragment->input == PST_SHUFFLED) {
        const pst_shuffled_rows *rows = &self->whole->shuffled[fragment->number - 1];
        for (size_t range = 0; range < rows->range_count; range++)
            *PST_APPEND(self->arena, self->orders.assignments) = (pst_assignment){.checksum = rows->checksums[range]};
    } else if (fragment->input == PST_SPLIT &&
               source.methods->splitter->split(source.self, task_count, self->arena, &parts)) {
        PST_EACH (part, parts)
            PST_APPEND(self->arena, self->orders.assignments)->part = *part;
    } else if (fragment->pipeline->columns.count > 0 && pst_fragment_has_work(fragment)) {
        PST_TRY(relay_source(self, task_count, error));
    }
    self->orders.range_count =
        self->orders.assignments.count > task_count ? self->orders.assignments.count : task_count;
    return PST_OK;
}

static pst_status run_stage(dispatch *self, pst_error *error)
{
    pst_dispatcher *whole = self->whole;
    const pst_orders *orders = &self->orders;
    const pst_shuffled_rows *input = &whole->shuffled[self->fragment->number - 1];
    self->stage = pst_arena_format(self->arena, "%s%zu", orders->is_survey ? "survey" : "fragment", orders->fragment);
    PST_TRY(pst_write_orders(whole->folder, self->stage, orders, self->arena, error));
    pst_spark_stage stage = {self->stage, orders->assignments.count, input->stage, input->first_partition,
                             orders->bounds.count * orders->range_count};
    PST_TRY(pst_spark_run(&whole->spark, stage, error));
    self->receipts.count = self->records.count = 0;
    for (size_t task = 0; task < stage.task_count; task++) {
        pst_packed note;
        const char *path = pst_tape_path(whole->folder, self->stage, task, self->arena);
        PST_TRY(pst_tape_list(path, self->arena, &self->records, &note, error));
        *PST_APPEND(self->arena, self->receipts) = pst_take_receipt(note, self->arena);
    }
    return PST_OK;
}

/* Gives each task its range of the sequence, and each shuffle its ranges of keys. */
static pst_status survey(dispatch *self, pst_error *error)
{
    pst_orders *orders = &self->orders;
    const pst_spread *counted = self->fragment->counted.spread;
    if (counted)
        orders->sequence_start = (pst_string){counted->start, counted->start_size};
    orders->is_survey = true;
    PST_TRY(run_stage(self, error));
    orders->is_survey = false;
    uint64_t next_draw = counted ? *counted->count : 0;
    for (size_t task = 0; task < self->receipts.count; task++) {
        orders->assignments.items[task].first_draw = next_draw;
        next_draw += self->receipts.items[task].draws;
    }
    for (size_t i = 0; i < self->fragment->shuffles.count; i++) {
        pst_parts samples = {0};
        PST_EACH (receipt, self->receipts) {
            PST_EACH (sample, receipt->shuffles.items[i].samples)
                *PST_APPEND(self->arena, samples) = *sample;
        }
        *PST_APPEND(self->arena, orders->bounds) = pst_choose_bounds(&samples, orders->range_count, self->arena);
    }
    return PST_OK;
}

/* Rows that depend on RAND or on the clock differ from one pass over them to the next. */
static pst_status check_receipts(const dispatch *self, pst_error *error)
{
    bool draws_agree = true;
    for (size_t task = 0; task < self->receipts.count; task++) {
        const pst_assignment *own = &self->orders.assignments.items[task];
        const pst_receipt *receipt = &self->receipts.items[task];
        draws_agree &= task + 1 == self->receipts.count || own->first_draw + receipt->draws == own[1].first_draw;
    }
    if (!draws_agree)
        return pst_fail(error, PST_FAILED,
                        "%s: the tasks counted other rows than they then gave values to; where RAND or the clock "
                        "decides which rows draw from a sequence, run the session without --spark",
                        self->fragment->counted.node->name);
    return PST_OK;
}

/* The rows before the threshold go on to their targets, and a shuffle has the later ones too. */
static bool reaches_reader_threshold(const dispatch *self)
{
    uint64_t errors = 0;
    PST_EACH (receipt, self->receipts)
        errors += receipt->reader_errors;
    return self->run->error_threshold > 0 && errors >= self->run->error_threshold;
}

static void take_over_results(const dispatch *self)
{
    pst_source source = self->fragment->pipeline->source;
    PST_EACH (receipt, self->receipts) {
        self->run->bytes_spilled += receipt->bytes_spilled;
        PST_EACH (warning, receipt->warnings)
            pst_run_warn(self->run, "%s", *warning);
        if (self->orders.input == PST_SPLIT && source.methods->splitter->merge_findings)
            source.methods->splitter->merge_findings(source.self, receipt->findings);
    }
}

static void note_shuffles(const dispatch *self)
{
    size_t range_count = self->orders.range_count;
    for (size_t i = 0; i < self->fragment->shuffles.count; i++) {
        pst_shuffled_rows *rows = &self->whole->shuffled[self->fragment->shuffles.items[i]->number - 1];
        *rows = (pst_shuffled_rows){self->stage, i * range_count, range_count,
                                    PST_NEW_ARRAY(self->arena, uint64_t, range_count)};
        PST_EACH (receipt, self->receipts) {
            for (size_t range = 0; range < range_count; range++)
                rows->checksums[range] += receipt->shuffles.items[i].checksums.items[range];
        }
    }
}

static pst_end play_results(const dispatch *self, pst_error *error)
{
    pst_run_log(self->run, PST_SPARK_THREAD, "Fragment [%zu] ran as [%zu] tasks%s.", self->fragment->number,
                self->receipts.count, self->orders.input == PST_RELAYED ? ", on rows that the driver read" : "");
    take_over_results(self);
    pst_end end = play(self, &self->fragment->lanes, &self->records, error);
    for (size_t task = 0; task < self->receipts.count; task++)
        unlink(pst_tape_path(self->whole->folder, self->stage, task, self->arena));
    if (end != PST_END_OF_INPUT)
        return end;
    note_shuffles(self);
    pst_source source = self->fragment->pipeline->source;
    if (self->orders.input == PST_SPLIT && source.methods->finish)
        source.methods->finish(source.self, self->run);
    return end;
}

/* Also of the fragments that it shuffles to, which cannot go back to the driver once they have their rows. */
static bool lacks_broadcast(const pst_fragment *fragment)
{
    PST_EACH (keeper, fragment->broadcasts) {
        if (keeper->spread->failure && *keeper->spread->failure)
            return true;
    }
    PST_EACH (shuffle, fragment->shuffles) {
        if (lacks_broadcast(*shuffle))
            return true;
    }
    return false;
}

static bool is_stopping(const pst_run *run)
{
    return run->stop_requested && *run->stop_requested;
}

static pst_end run_in_tasks(dispatch *self, pst_error *error)
{
    const pst_fragment *fragment = self->fragment;
    pst_status status = assign(self, error);
    if (status == PST_OK && self->orders.assignments.count == 0)
        return run_in_driver(self, "its source cannot be split", error);
    if (status == PST_OK && self->source_end != PST_END_OF_INPUT)
        return run_in_driver(self, "its source was not read to the end", error);
    if (status == PST_OK && (fragment->counted.spread || fragment->shuffles.count > 0))
        status = survey(self, error);
    if (status == PST_OK)
        status = run_stage(self, error);
    if (status == PST_OK)
        status = check_receipts(self, error);
    if (status != PST_OK)
        return is_stopping(self->run) ? PST_END_STOP_REQUEST : PST_END_FAILURE;
    if (reaches_reader_threshold(self))
        return run_in_driver(self, "its reader reaches the error threshold", error);
    return play_results(self, error);
}

pst_end pst_dispatch_pipeline(void *dispatcher, pst_pipeline *pipeline, pst_error *error)
{
    pst_dispatcher *whole = dispatcher;
    const pst_fragment *fragment = whole->fragments.items;
    while (fragment->pipeline != pipeline)
        fragment++;
    dispatch self = {whole, fragment, whole->blueprint->arena, .run = whole->blueprint->run};
    bool lacks_rows = fragment->input == PST_SHUFFLED && !whole->shuffled[fragment->number - 1].stage;
    if (!fragment->has_tasks || lacks_rows)
        return run_in_driver(&self, NULL, error);
    if (fragment->input != PST_SHUFFLED && lacks_broadcast(fragment))
        return run_in_driver(&self, "the query of a Lookup has failed", error);
    return run_in_tasks(&self, error);
}
