#include "engine/spool.h"

#include "engine/rows/store.h"
#include "engine/spill/scratch.h"

/* A batch's byte form: this header, the size of each row as a uint32_t, and the rows. */
typedef struct {
    uint32_t version;
    uint32_t row_count;
} block_header;

typedef struct {
    pst_record_id id; /* 0 when the block is in the file */
    int64_t offset;
    size_t size;
} block_place;

typedef struct {
    const char *owner;
    size_t edge;
    pst_row_layout layout;

    pst_arena arena;
    PST_LIST(block_place) blocks;
    pst_budget budget;
    pst_row_store store;
    pst_scratch file;
    size_t next_block;
} spool;

static pst_status spool_open(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    spool *kept = self;
    kept->budget = pst_budget_share(&run->budget, kept->owner, NULL);
    pst_row_store_open(&kept->store, &kept->budget);
    return PST_OK;
}

static void spool_pack(void *self, pst_frame *frame)
{
    const spool *kept = self;
    pst_selection rows = frame->batch.edges[kept->edge].rows;
    *frame->kept = pst_rows_pack(&kept->layout, frame->batch.columns, rows, frame->memory);
}

static pst_string make_block(const pst_string *rows, size_t row_count, pst_arena *arena)
{
    block_header header = {.version = PST_ROW_CODEC_VERSION, .row_count = (uint32_t)row_count};
    size_t row_bytes = (size_t)(rows[row_count - 1].bytes - rows[0].bytes) + rows[row_count - 1].length;
    size_t size = sizeof header + row_count * sizeof(uint32_t) + row_bytes;
    char *block = pst_arena_take(arena, size);
    uint32_t *sizes = mempcpy(block, &header, sizeof header);
    for (size_t i = 0; i < row_count; i++)
        sizes[i] = (uint32_t)rows[i].length;
    memcpy(sizes + row_count, rows[0].bytes, row_bytes);
    return (pst_string){block, size};
}

static pst_status spool_keep(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    spool *kept = self;
    size_t row_count = pst_selection_before(frame->batch.edges[kept->edge].rows, frame->row_limit).count;
    if (row_count == 0)
        return PST_OK;
    pst_string block = make_block(*frame->kept, row_count, frame->memory);
    block_place *place = PST_APPEND(&kept->arena, kept->blocks);
    *place = (block_place){.size = block.length};
    /* A spool is cheap to move, so it leaves room for the rows that are not. */
    if (!pst_budget_is_crowded(&kept->budget, kept->budget.used + block.length)) {
        place->id = pst_row_store_reserve(&kept->store, block.length);
        memcpy(pst_record_bytes(&kept->store, place->id), block.bytes, block.length);
        return PST_OK;
    }
    if (!kept->file.run)
        pst_scratch_open(&kept->file, frame->run, kept->owner);
    place->offset = pst_scratch_append(&kept->file, block.bytes, block.length);
    return PST_OK;
}

static bool spool_claim(void *self, pst_morsel *morsel)
{
    spool *kept = self;
    if (kept->next_block == kept->blocks.count)
        return false;
    morsel->claimed = &kept->blocks.items[kept->next_block++];
    return true;
}

/* NULL when it cannot be read. */
static const block_header *load_block(const spool *kept, pst_morsel *morsel)
{
    const block_place *place = morsel->claimed;
    if (place->id)
        return (const block_header *)pst_record_bytes(&kept->store, place->id);
    block_header *loaded = pst_arena_take(morsel->memory, place->size);
    return pst_scratch_read(&kept->file, place->offset, loaded, place->size) ? loaded : NULL;
}

static pst_status spool_play(void *self, pst_morsel *morsel, pst_error *error)
{
    (void)error;
    const spool *kept = self;
    const block_header *block = load_block(kept, morsel);
    if (!block)
        return PST_OK;
    const uint32_t *sizes = (const uint32_t *)(block + 1);
    const char *next = (const char *)(sizes + block->row_count);
    for (size_t left = block->row_count; left > 0;) {
        size_t count = left < morsel->batch_rows ? left : morsel->batch_rows;
        pst_batch *batch = pst_morsel_new_batch(morsel, count);
        const char **cursors = PST_TAKE_ARRAY(morsel->memory, const char *, count);
        for (size_t i = 0; i < count; i++) {
            cursors[i] = next;
            next += *sizes++;
        }
        pst_rows_decode(&kept->layout, cursors, batch->edges[0].rows, count, batch->columns, morsel->memory);
        left -= count;
        if (!pst_morsel_emit(morsel, batch, left == 0))
            break;
    }
    return PST_OK;
}

static void spool_close(void *self)
{
    spool *kept = self;
    pst_scratch_close(&kept->file);
    pst_row_store_free(&kept->store);
    pst_arena_free(&kept->arena);
}

static const pst_operator keeping = {.open = spool_open, .run = spool_pack, .deliver = spool_keep};
static const pst_source_methods playing = {.claim = spool_claim, .read = spool_play, .close = spool_close};

void pst_plan_add_spool(pst_plan *plan, pst_tally *owner, pst_stream *from, size_t edge, pst_row_layout layout,
                        pst_stream *to)
{
    spool *kept = PST_NEW(plan->arena, spool);
    kept->owner = owner->name;
    kept->edge = edge;
    kept->layout = layout;
    pst_stream_add_step(plan, from, (pst_step){.methods = &keeping, .self = kept, .tally = owner});
    pst_plan_add_pipeline(plan, to, (pst_source){&playing, kept}, NULL);
    pst_plan_order(plan, &from->feeders, &to->feeders);
}
