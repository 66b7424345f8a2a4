#include "engine/exchange/blocks.h"

#include "engine/worker.h"

#include <fcntl.h>
#include <stdlib.h>

enum {
    ROW_HEADER = sizeof(uint32_t) + 1,
    LARGEST_BLOCK = 512 << 10,
    ALL_BLOCKS = 64 << 20, /* what a dealer holds at most */
    SAMPLES_OF_TASK = 512,
    ROWS_FOR_SAMPLE = 16,
};

static void add_row(pst_buffer *block, pst_string row, pst_row_type type)
{
    uint32_t size = (uint32_t)row.length;
    char *next = mempcpy(pst_buffer_reserve(block, ROW_HEADER + row.length), &size, sizeof size);
    *next++ = (char)type;
    memcpy(next, row.bytes, row.length);
    block->length += ROW_HEADER + row.length;
}

/* Empties the block. */
static pst_status write_block(const pst_file *file, pst_buffer *block, pst_error *error)
{
    uint32_t size = (uint32_t)block->length;
    block->length = 0;
    PST_TRY(pst_file_write(file, PST_NEXT_BYTES, &size, sizeof size, error));
    return pst_file_write(file, PST_NEXT_BYTES, block->bytes, size, error);
}

typedef struct {
    const pst_spread *spread;
    const char *path;
    pst_file file;
    pst_buffer block;
} broadcaster;

static pst_status open_broadcast(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    broadcaster *step = self;
    return pst_file_open(&step->file, step->path, O_WRONLY | O_CREAT | O_TRUNC, error);
}

static void pack_broadcast(void *self, pst_frame *frame)
{
    const pst_spread *spread = ((const broadcaster *)self)->spread;
    pst_selection rows = frame->batch.edges[spread->edge].rows;
    *frame->kept = pst_rows_pack(&spread->columns, frame->batch.columns, rows, frame->memory);
}

static pst_status write_broadcast(void *self, pst_frame *frame, pst_error *error)
{
    broadcaster *step = self;
    const pst_string *rows = *frame->kept;
    size_t count = pst_selection_before(frame->batch.edges[step->spread->edge].rows, frame->row_limit).count;
    for (size_t i = 0; i < count; i++)
        add_row(&step->block, rows[i], PST_ROW_INSERT);
    return count > 0 ? write_block(&step->file, &step->block, error) : PST_OK;
}

static pst_status finish_broadcast(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    return pst_file_finish(&((broadcaster *)self)->file, error);
}

static void close_broadcast(void *self)
{
    broadcaster *step = self;
    pst_file_close(&step->file);
    pst_buffer_free(&step->block);
}

pst_step pst_broadcaster_new(const pst_spread *spread, const char *path, pst_arena *arena)
{
    static const pst_operator broadcasting = {
        .open = open_broadcast,
        .run = pack_broadcast,
        .deliver = write_broadcast,
        .finish = finish_broadcast,
        .close = close_broadcast,
    };
    broadcaster *step = PST_NEW(arena, broadcaster);
    *step = (broadcaster){.spread = spread, .path = path};
    return (pst_step){.methods = &broadcasting, .self = step};
}

static size_t range_of(const pst_parts *bounds, pst_string key)
{
    size_t low = 0;
    for (size_t high = bounds->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (pst_string_compare(bounds->items[middle], key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void send_block(pst_key_dealer *dealer, size_t range, pst_run *run)
{
    pst_buffer *block = &dealer->blocks[range];
    uint32_t partition = dealer->first_partition + (uint32_t)range;
    dealer->checksums[range] += pst_checksum(block->bytes, block->length);
    pst_error error;
    if (pst_file_write(dealer->output, PST_NEXT_BYTES, &partition, sizeof partition, &error) != PST_OK ||
        write_block(dealer->output, block, &error) != PST_OK)
        pst_run_fail(run, "%s", error.message);
}

static void take_samples(pst_key_dealer *dealer, pst_frame *frame, const pst_string *keys, size_t count)
{
    for (size_t i = 0; i < count && dealer->keys.count < SAMPLES_OF_TASK; i += ROWS_FOR_SAMPLE) {
        pst_string key = {pst_arena_copy(dealer->arena, keys[i].bytes, keys[i].length), keys[i].length};
        *PST_APPEND(dealer->arena, dealer->keys) = key;
    }
    if (dealer->stops_when_sampled && dealer->keys.count == SAMPLES_OF_TASK)
        pst_turns_stop_after(&((pst_worker *)frame->morsel)->crew->turns, frame->morsel->sequence);
}

static void deal_rows(void *self, pst_frame *frame)
{
    pst_key_dealer *dealer = self;
    const pst_spread *spread = dealer->spread;
    const pst_edge *edge = &frame->batch.edges[spread->edge];
    pst_selection rows = spread->screen ? spread->screen(dealer->keeper.self, frame) : edge->rows;
    const pst_string *keys = pst_keys_encode(&spread->key, frame->batch.columns, rows, frame->memory);
    if (dealer->only_samples) {
        take_samples(dealer, frame, keys, rows.count);
        return;
    }
    size_t share = ALL_BLOCKS / (dealer->keys.count + 1);
    size_t full = share < LARGEST_BLOCK ? share : LARGEST_BLOCK;
    const pst_string *packed = pst_rows_pack(&spread->columns, frame->batch.columns, rows, frame->memory);
    for (size_t i = 0; i < rows.count; i++) {
        size_t range = range_of(&dealer->keys, keys[i]);
        add_row(&dealer->blocks[range], packed[i], pst_edge_row_type(edge, rows.rows[i]));
        if (dealer->blocks[range].length >= full)
            send_block(dealer, range, frame->run);
    }
}

static void free_blocks(void *self)
{
    pst_key_dealer *dealer = self;
    for (size_t range = 0; range <= dealer->keys.count; range++)
        pst_buffer_free(&dealer->blocks[range]);
}

pst_step pst_key_dealer_step(pst_key_dealer *dealer)
{
    static const pst_operator dealing = {.run = deal_rows};
    if (!dealer->only_samples) {
        dealer->blocks = PST_NEW_ARRAY(dealer->arena, pst_buffer, dealer->keys.count + 1);
        pst_arena_defer(dealer->arena, free_blocks, dealer);
    }
    return (pst_step){.methods = &dealing, .self = dealer};
}

void pst_key_dealer_flush(pst_key_dealer *dealer, pst_run *run)
{
    for (size_t range = 0; !dealer->only_samples && range <= dealer->keys.count; range++) {
        if (dealer->blocks[range].length > 0)
            send_block(dealer, range, run);
    }
}

static int compare_samples(const void *left, const void *right)
{
    return pst_string_compare(*(const pst_string *)left, *(const pst_string *)right);
}

pst_parts pst_choose_bounds(pst_parts *samples, size_t count, pst_arena *arena)
{
    pst_parts bounds = {0};
    if (samples->count == 0)
        return bounds;
    qsort(samples->items, samples->count, sizeof(pst_string), compare_samples);
    for (size_t range = 1; range < count; range++)
        *PST_APPEND(arena, bounds) = samples->items[range * samples->count / count];
    return bounds;
}

typedef struct {
    const pst_spread *spread;
    const pst_file *input;
    bool has_ended;
    uint64_t checksum;
} block_reader;

static bool claim_block(void *self, pst_morsel *morsel)
{
    (void)morsel;
    return !((const block_reader *)self)->has_ended;
}

static bool emit_batch(const pst_spread *spread, pst_morsel *morsel, pst_string *block)
{
    const char **cursors = PST_TAKE_ARRAY(morsel->memory, const char *, morsel->batch_rows);
    int64_t *types = PST_TAKE_ARRAY(morsel->memory, int64_t, morsel->batch_rows);
    size_t count = 0;
    bool has_types = false;
    for (; count < morsel->batch_rows && block->length > 0; count++) {
        uint32_t size;
        memcpy(&size, block->bytes, sizeof size);
        types[count] = (unsigned char)block->bytes[sizeof size];
        has_types |= types[count] != PST_ROW_INSERT;
        cursors[count] = block->bytes + ROW_HEADER;
        *block = (pst_string){cursors[count] + size, block->length - ROW_HEADER - size};
    }
    pst_batch *batch = pst_morsel_new_batch(morsel, count);
    memset(batch->columns[PST_ORIGIN_COLUMN].integers, 0, count * sizeof(int64_t));
    pst_rows_decode(&spread->columns, cursors, batch->edges[0].rows, count, batch->columns, morsel->memory);
    batch->edges[spread->edge] = (pst_edge){.rows = batch->edges[0].rows, .row_types = has_types ? types : NULL};
    return pst_morsel_emit(morsel, batch, block->length == 0);
}

static pst_status read_block(void *self, pst_morsel *morsel, pst_error *error)
{
    block_reader *reader = self;
    uint32_t size = 0;
    size_t got = 0;
    PST_TRY(pst_file_read(reader->input, PST_NEXT_BYTES, &size, sizeof size, &got, error));
    reader->has_ended = got == 0;
    if (reader->has_ended)
        return PST_OK;
    char *bytes = pst_arena_take(morsel->memory, size);
    pst_string block = {bytes, 0};
    PST_TRY(pst_file_read(reader->input, PST_NEXT_BYTES, bytes, size, &block.length, error));
    if (got < sizeof size || block.length < size)
        return pst_fail(error, PST_FAILED, "%s ends within a block of rows", reader->input->path);
    reader->checksum += pst_checksum(bytes, size);
    for (bool goes_on = true; goes_on && block.length > 0;)
        goes_on = emit_batch(reader->spread, morsel, &block);
    return PST_OK;
}

pst_status pst_feed_blocks(const pst_plan *plan, const pst_stream *stream, pst_step keeper, const pst_spread *spread,
                           const pst_file *input, pst_run *run, uint64_t *checksum, pst_error *error)
{
    static const pst_source_methods reading = {.claim = claim_block, .read = read_block};
    block_reader reader = {.spread = spread, .input = input};
    pst_stream alone = {.column_count = stream->column_count, .edge_count = stream->edge_count};
    *PST_APPEND(plan->arena, alone.steps) = keeper;
    pst_pipeline pipeline = {.source = {&reading, &reader}, .stream = &alone};
    PST_TRY(keeper.methods->open(keeper.self, run, error));
    if (pst_pipeline_run(plan, &pipeline, run, error) != PST_END_OF_INPUT)
        return PST_FAILED;
    *checksum += reader.checksum;
    PST_TRY(keeper.methods->finish(keeper.self, run, error));
    if (keeper.tally->errors > 0)
        return pst_fail(error, PST_FAILED, "%s: an expression that varies failed for a row that it had let pass",
                        keeper.tally->name);
    return run->has_failed ? pst_fail(error, PST_FAILED, "%s", run->failure.message) : PST_OK;
}
