/* One task. Standard input has the briefing after its size, and then the blocks that were shuffled to the task.
 * Standard output takes the blocks that it shuffles on, and gets none before the input has ended. */
#include "cluster/briefing.h"
#include "cluster/stage.h"
#include "engine/exchange/blocks.h"
#include "engine/execute.h"

#include <fcntl.h>
#include <unistd.h>

static const pst_file input = {"the task's input", STDIN_FILENO, true};
static const pst_file output = {"the task's output", STDOUT_FILENO, true};

typedef struct {
    pst_briefed_session session;
    pst_arena *arena;
    pst_run *run;
    pst_orders orders;
    const pst_assignment *assignment;
    const pst_fragment *fragment;
    pst_key_dealer *dealers; /* by shuffle */
    pst_tape_writer tape;
    pst_receipt receipt;
    pst_buffer findings;
} task;

static void keep_warning(void *context, const char *message)
{
    task *self = context;
    *PST_APPEND(self->arena, self->receipt.warnings) = pst_arena_text(self->arena, message);
}

/* The driver meets the same row errors on the tape, and says what there is to say of the steps. */
static void ignore_row_error(void *self, const pst_tally *tally, const pst_error_place *place,
                             const pst_row_error *error, const char *description)
{
    (void)self, (void)tally, (void)place, (void)error, (void)description;
}

static void ignore_message(void *self, const char *thread, const char *message)
{
    (void)self, (void)thread, (void)message;
}

static void ignore_progress(void *self)
{
    (void)self;
}

static pst_status read_briefing(task *self, pst_error *error)
{
    uint32_t size = 0;
    size_t got = 0;
    PST_TRY(pst_file_read(&input, PST_NEXT_BYTES, &size, sizeof size, &got, error));
    char *bytes = pst_arena_take(self->arena, size);
    PST_TRY(pst_file_read(&input, PST_NEXT_BYTES, bytes, size, &got, error));
    PST_TRY(pst_follow_briefing((pst_packed){bytes, got == size ? size : 0}, &self->session, error));
    self->run->threads = 1;
    self->run->budget.limit = self->session.options.memory_bytes;
    self->run->budget.spill_point = self->run->budget.limit;
    self->run->listener = (pst_listener){self, ignore_row_error, keep_warning, ignore_message, ignore_progress};
    self->session.blueprint.run = self->run;
    return PST_OK;
}

static pst_status feed(task *self, const pst_placed_step *keeper, const pst_file *blocks, uint64_t *checksum,
                       pst_error *error)
{
    return pst_feed_blocks(&self->session.blueprint.plan, keeper->stream, keeper->step, keeper->spread, blocks,
                           self->run, checksum, error);
}

static pst_status take_broadcasts(task *self, pst_error *error)
{
    PST_EACH (keeper, self->fragment->broadcasts) {
        pst_file file;
        const char *path = pst_broadcast_path(self->session.work_folder, &self->session.blueprint.plan, keeper);
        PST_TRY(pst_file_open(&file, path, O_RDONLY, error));
        pst_status status = feed(self, keeper, &file, &(uint64_t){0}, error);
        pst_file_close(&file);
        PST_TRY(status);
    }
    return PST_OK;
}

/* When Spark ends an attempt, its input simply stops. Its tape must not replace that of the attempt that had it all. */
static pst_status take_shuffled_rows(task *self, pst_error *error)
{
    uint64_t checksum = 0;
    PST_TRY(feed(self, &self->fragment->keeper, &input, &checksum, error));
    if (checksum != self->assignment->checksum)
        return pst_fail(error, PST_FAILED,
                        "%s: the rows that were shuffled are not those that were sent; a task that was run again "
                        "gave other rows, as it does with RAND or the clock",
                        self->fragment->keeper.node->name);
    return PST_OK;
}

static pst_status open_source(task *self, pst_source *source, pst_error *error)
{
    if (self->orders.input == PST_SHUFFLED)
        return take_shuffled_rows(self, error);
    if (self->orders.input == PST_SPLIT)
        return source->methods->splitter->open_part(source->self, self->assignment->part, self->run, error);
    pst_lanes lanes = pst_relay_lanes(self->fragment, self->arena);
    *source = pst_tape_play_lanes(&lanes, &self->assignment->records, self->arena);
    return PST_OK;
}

static pst_status open_steps(const task *self, pst_error *error)
{
    PST_EACH (lane, self->fragment->lanes) {
        for (size_t i = 0; i < lane->spreads.count; i++) {
            const pst_step *step = &lane->stream->steps.items[i];
            if (lane->spreads.items[i].kind == PST_ANYWHERE && step->methods->open)
                PST_TRY(step->methods->open(step->self, self->run, error));
        }
    }
    return PST_OK;
}

static void place_dealers(task *self)
{
    const pst_fragment *fragment = self->fragment;
    self->dealers = PST_NEW_ARRAY(self->arena, pst_key_dealer, fragment->shuffles.count);
    for (size_t i = 0; i < fragment->shuffles.count; i++) {
        const pst_placed_step *keeper = &fragment->shuffles.items[i]->keeper;
        self->dealers[i] = (pst_key_dealer){
            .keeper = keeper->step,
            .spread = keeper->spread,
            .only_samples = self->orders.is_survey,
            .stops_when_sampled = !fragment->counted.spread,
            .keys = self->orders.is_survey ? (pst_parts){0} : self->orders.bounds.items[i],
            .first_partition = (uint32_t)(i * self->orders.range_count),
            .output = &output,
            .checksums = PST_NEW_ARRAY(self->arena, uint64_t, self->orders.range_count),
            .arena = self->arena,
        };
        keeper->stream->steps.items[keeper->position] = pst_key_dealer_step(&self->dealers[i]);
    }
}

/* A survey records nothing, and formats nothing. */
static pst_lanes lanes_to_run(const task *self)
{
    pst_lanes lanes = self->fragment->lanes;
    for (size_t i = 0; self->orders.is_survey && i < lanes.count; i++) {
        lanes.items[i].cuts.count = 0;
        PST_EACH (spread, lanes.items[i].spreads)
            spread->kind = spread->kind == PST_STAGED ? PST_IN_DRIVER : spread->kind;
    }
    return lanes;
}

static pst_status run_steps(task *self, pst_source source, pst_error *error)
{
    const pst_spread *counted = self->fragment->counted.spread;
    if (counted) {
        memcpy(counted->start, self->orders.sequence_start.bytes, counted->start_size);
        *counted->count = self->assignment->first_draw;
    }
    pst_lanes lanes = lanes_to_run(self);
    pst_stream *originals = PST_NEW_ARRAY(self->arena, pst_stream, lanes.count);
    for (size_t i = 0; i < lanes.count; i++)
        originals[i] = *lanes.items[i].stream;
    place_dealers(self);
    pst_tape_record_lanes(&lanes, &self->tape, self->arena);
    /* What a reader reports at its end is the driver's to report, for all the tasks. */
    pst_source_methods methods = *source.methods;
    methods.finish = NULL;
    pst_pipeline pipeline = {.source = {&methods, source.self}, .stream = self->fragment->pipeline->stream};
    pst_end end = pst_pipeline_run(&self->session.blueprint.plan, &pipeline, self->run, error);
    for (size_t i = 0; i < lanes.count; i++)
        lanes.items[i].stream->steps = originals[i].steps;
    self->receipt.draws = counted ? *counted->count - self->assignment->first_draw : 0;
    return end == PST_END_OF_INPUT ? PST_OK : PST_FAILED;
}

static pst_status hand_in(task *self, pst_error *error)
{
    for (size_t i = 0; i < self->fragment->shuffles.count; i++) {
        pst_key_dealer *dealer = &self->dealers[i];
        pst_key_dealer_flush(dealer, self->run);
        pst_shuffle_receipt sent = {.checksums = {.items = dealer->checksums, .count = self->orders.range_count},
                                    .samples = dealer->only_samples ? dealer->keys : (pst_parts){0}};
        *PST_APPEND(self->arena, self->receipt.shuffles) = sent;
    }
    if (self->run->has_failed)
        return pst_fail(error, PST_FAILED, "%s", self->run->failure.message);
    pst_source source = self->fragment->pipeline->source;
    if (self->orders.input == PST_SPLIT && source.methods->splitter->pack_findings)
        source.methods->splitter->pack_findings(source.self, &self->findings);
    self->receipt.findings = (pst_string){self->findings.bytes, self->findings.length};
    self->receipt.reader_errors = self->tape.reader_errors;
    self->receipt.bytes_spilled = self->run->bytes_spilled;
    pst_buffer note = {0};
    pst_put_receipt(&note, &self->receipt);
    pst_status status = pst_tape_finish(&self->tape, &note, error);
    pst_buffer_free(&note);
    return status;
}

static pst_status run_task(task *self, const char *stage, size_t index, pst_error *error)
{
    PST_TRY(read_briefing(self, error));
    const char *folder = self->session.work_folder;
    PST_TRY(pst_read_orders(folder, stage, self->arena, &self->orders, error));
    if (self->orders.fragment == 0)
        return PST_OK;
    if (index >= self->orders.assignments.count)
        return pst_fail(error, PST_INVALID, "the stage %s has no task %zu", stage, index);
    self->assignment = &self->orders.assignments.items[index];
    self->fragment = &pst_plan_fragments(&self->session.blueprint).items[self->orders.fragment - 1];
    pst_source source = self->fragment->pipeline->source;
    PST_TRY(take_broadcasts(self, error));
    PST_TRY(open_source(self, &source, error));
    PST_TRY(open_steps(self, error));
    PST_TRY(pst_tape_open(&self->tape, pst_tape_path(folder, stage, index, self->arena), self->arena, error));
    PST_TRY(run_steps(self, source, error));
    return hand_in(self, error);
}

pst_status pst_cluster_run_task(const char *stage, size_t index, pst_error *error)
{
    task self = {0};
    self.arena = &self.session.arena;
    self.run = &self.session.run;
    pst_run_begin(self.run);
    pst_status status = run_task(&self, stage, index, error);
    pst_tape_close(&self.tape);
    pst_buffer_free(&self.findings);
    pst_plan_close(&self.session.blueprint.plan);
    pst_run_end(self.run);
    pst_arena_free(self.arena);
    pst_arena_free(&self.session.repository.arena);
    return status;
}
