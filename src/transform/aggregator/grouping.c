/* When memory is crowded the groups that are in it stay, and the rows of all others go to the overflow. Groups that go
 * on growing, as those of a MEDIAN do, are evicted to it as well. In the end all groups leave through it. */
#include "transform/aggregator/grouping.h"

#include "engine/rows/groups.h"
#include "engine/rows/replay.h"
#include "engine/rows/sort.h"
#include "transform/aggregator/history.h"
#include "transform/aggregator/overflow.h"
#include "transform/common/order_check.h"

enum {
    MOST_PARTITIONS = 16,
    PARTITION_HASH_SHIFT = 32, /* bits that the hash tables use neither for slots nor for tags */
    LATER_BYTES_PER_GROUP = PST_SORT_BYTES_PER_RECORD,
};

typedef struct {
    pst_turn turn;
    pst_group_table groups;
    pst_arena memory;
    size_t memory_bytes; /* as counted in the budget */
    bool is_evicted;
    char padding[64]; /* neighbours are in use by other threads */
} partition;

typedef struct {
    const char *name;
    const pst_node *node;
    const pst_grouping_spec *spec;
    pst_budget budget;
    size_t partition_count;
    partition partitions[MOST_PARTITIONS];
    pst_row_store store;
    pst_order_check order;
    pst_record_id current_group; /* with sorted input */
    pst_id_list ids;
    size_t next;

    atomic_size_t group_count;
    atomic_size_t most_bytes; /* 0 until memory is full; then the size beyond which the groups are evicted */
    atomic_bool must_evict;
    atomic_size_t evicted_count;
    bool has_overflowed;
    pst_turn overflow_turn;
    pst_overflow overflow;
} grouping;

/* The rows of a batch whose groups are not in memory. */
typedef struct {
    bool *has_position; /* NULL while there are none */
    const pst_record *records;
    size_t count;
} homeless_rows;

static size_t partition_of(const grouping *step, uint64_t hash)
{
    return hash >> PARTITION_HASH_SHIFT & (step->partition_count - 1);
}

static char *restore_group(void *self, pst_string key, uint64_t hash, pst_string first_row, pst_arena **memory)
{
    grouping *step = self;
    partition *part = &step->partitions[partition_of(step, hash)];
    pst_key_table *table = &part->groups.table;
    pst_key_table_make_room(table, 1);
    size_t slot = pst_key_table_search(table, hash, key);
    memcpy(pst_group_table_add(&part->groups, slot, hash, key, first_row.length), first_row.bytes, first_row.length);
    *memory = &part->memory;
    return pst_group_state(&part->groups, pst_key_table_record(table, slot));
}

static const char *why_pinned(const pst_grouping_spec *spec)
{
    if (spec->history)
        return "the groups of an incremental aggregation";
    return spec->has_sorted_input ? "the groups of sorted input with the Transformation Scope Transaction" : NULL;
}

static pst_status grouping_open(void *self, pst_run *run, pst_error *error)
{
    grouping *step = self;
    const pst_grouping_spec *spec = step->spec;
    bool can_spread = run->threads > 1 && spec->key.parts.count > 0 && !spec->has_sorted_input;
    step->partition_count = can_spread ? MOST_PARTITIONS : 1;
    step->budget = pst_budget_share(&run->budget, step->name, why_pinned(spec));
    pst_overflow_open(&step->overflow, step->name, spec, step->overflow_turn, run);
    pst_row_store_open(&step->store, &step->budget);
    for (size_t i = 0; i < step->partition_count; i++)
        pst_group_table_open(&step->partitions[i].groups, &step->store, spec->state_size);
    step->order.layout = &spec->key;
    step->order.directions = PST_NEW_ARRAY(&step->partitions[0].memory, int, spec->key.parts.count);
    return spec->history ? pst_history_open(spec, restore_group, step, run, error) : PST_OK;
}

static void add_group(const grouping *step, partition *part, pst_frame *frame, const pst_arrival *batch,
                      size_t position, size_t slot, uint64_t hash)
{
    pst_selection only = {&batch->rows.rows[position], 1};
    size_t size = 0;
    pst_rows_measure(&step->spec->first_row, frame->batch.columns, only, &size);
    char *row = pst_group_table_add(&part->groups, slot, hash, batch->keys[position], size);
    pst_rows_encode(&step->spec->first_row, frame->batch.columns, only, &row);
}

/* The check alone would let a group come back after a NULL. */
static bool keeps_order(grouping *step, pst_string key, pst_record_id group, bool is_new)
{
    if (group == step->current_group)
        return true;
    step->current_group = group;
    return is_new && pst_order_check_accept(&step->order, key);
}

static void find_states(grouping *step, partition *part, pst_frame *frame, const pst_arrival *batch,
                        const uint64_t *hashes, pst_selection positions)
{
    pst_key_table *table = &part->groups.table;
    size_t count_before = table->count;
    pst_key_table_make_room(table, positions.count);
    pst_key_table_prefetch(table, hashes, positions.rows, positions.count);
    PST_EACH_ROW (position, positions) {
        size_t slot = pst_key_table_search(table, hashes[position], batch->keys[position]);
        bool is_new = !table->slots[slot];
        if (is_new)
            add_group(step, part, frame, batch, position, slot, hashes[position]);
        pst_record_id group = pst_key_table_record(table, slot);
        char *state = pst_group_state(&part->groups, group);
        __builtin_prefetch(state, 1);
        batch->states[batch->rows.rows[position]] = state;
        if (step->spec->has_sorted_input && !keeps_order(step, batch->keys[position], group, is_new))
            pst_order_check_fail(frame, batch->rows.rows[position], "input");
    }
    if (table->count > count_before)
        step->group_count += table->count - count_before;
}

/* Adds no group. Returns the positions whose groups are in memory. */
static pst_selection find_resident_states(partition *part, pst_frame *frame, const pst_arrival *batch,
                                          const uint64_t *hashes, pst_selection positions, homeless_rows *homeless)
{
    const pst_key_table *table = &part->groups.table;
    if (!homeless->has_position)
        homeless->has_position = PST_NEW_ARRAY(frame->memory, bool, batch->rows.count);
    if (!part->is_evicted)
        pst_key_table_prefetch(table, hashes, positions.rows, positions.count);
    pst_row *found = PST_TAKE_ARRAY(frame->memory, pst_row, positions.count);
    size_t count = 0;
    PST_EACH_ROW (position, positions) {
        pst_record_id group = 0;
        if (!part->is_evicted)
            group = pst_key_table_record(table, pst_key_table_search(table, hashes[position], batch->keys[position]));
        homeless->has_position[position] = !group;
        if (!group)
            continue;
        char *state = pst_group_state(&part->groups, group);
        __builtin_prefetch(state, 1);
        batch->states[batch->rows.rows[position]] = state;
        found[count++] = (pst_row)position;
    }
    return (pst_selection){found, count};
}

static void free_partition(grouping *step, partition *part)
{
    pst_group_table_free(&part->groups);
    pst_arena_free(&part->memory);
    pst_budget_recount(&step->budget, &part->memory_bytes, 0);
}

static void evict(grouping *step, partition *part)
{
    if (part->is_evicted)
        return;
    pst_overflow_add_groups(&step->overflow, &step->store, &part->groups.ids);
    free_partition(step, part);
    part->is_evicted = true;
    if (++step->evicted_count == step->partition_count)
        pst_row_store_free(&step->store);
}

static bool keeps_all_values(const pst_grouping_spec *spec)
{
    PST_EACH (aggregate, spec->aggregates) {
        if (pst_aggregate_keeps_all_values(aggregate->call))
            return true;
    }
    return false;
}

static void watch_memory(grouping *step)
{
    size_t used = step->budget.used;
    if (step->most_bytes == 0 && pst_budget_is_crowded(&step->budget, step->group_count * LATER_BYTES_PER_GROUP))
        step->most_bytes = keeps_all_values(step->spec) ? 1 : used + pst_budget_allowance(&step->budget);
    if (step->most_bytes != 0 && used > step->most_bytes)
        step->must_evict = true;
}

static void update_partition(grouping *step, partition *part, pst_frame *frame, const pst_arrival *batch,
                             const uint64_t *hashes, pst_selection positions)
{
    if (step->must_evict)
        evict(step, part);
    if (step->most_bytes == 0)
        find_states(step, part, frame, batch, hashes, positions);
    else
        positions = find_resident_states(part, frame, batch, hashes, positions, *frame->kept);
    pst_update_states(step->spec, frame, batch, positions, &part->memory);
    pst_budget_recount(&step->budget, &part->memory_bytes, part->memory.held);
}

static void pack_homeless(const grouping *step, pst_frame *frame, const pst_arrival *batch, homeless_rows *homeless)
{
    pst_row *positions = PST_TAKE_ARRAY(frame->memory, pst_row, batch->rows.count);
    for (size_t position = 0; position < batch->rows.count; position++) {
        positions[homeless->count] = (pst_row)position;
        homeless->count += homeless->has_position[position];
    }
    homeless->records = pst_overflow_pack(&step->overflow, frame, batch, (pst_selection){positions, homeless->count});
}

/* The positions in the batch that belong to each partition. */
static void spread(const grouping *step, const uint64_t *hashes, size_t count, pst_arena *memory,
                   pst_selection *positions)
{
    size_t counts[MOST_PARTITIONS] = {0};
    for (size_t i = 0; i < count; i++)
        counts[partition_of(step, hashes[i])]++;
    pst_row *ends[MOST_PARTITIONS];
    for (size_t part = 0; part < MOST_PARTITIONS; part++) {
        ends[part] = PST_TAKE_ARRAY(memory, pst_row, counts[part]);
        positions[part] = (pst_selection){ends[part], counts[part]};
    }
    for (size_t i = 0; i < count; i++)
        *ends[partition_of(step, hashes[i])]++ = (pst_row)i;
}

static void grouping_run(void *self, pst_frame *frame)
{
    grouping *step = self;
    homeless_rows *homeless = PST_NEW(frame->memory, homeless_rows);
    *frame->kept = homeless;
    if (pst_has_ordered_argument(step->spec) && !pst_frame_enter_turn(frame, step->partitions[0].turn))
        return;
    pst_arrival batch = pst_prepare_arrival(step->spec, frame);
    const uint64_t *hashes = pst_keys_hash(batch.keys, batch.rows.count, frame->memory);
    pst_selection positions[MOST_PARTITIONS];
    spread(step, hashes, batch.rows.count, frame->memory, positions);
    for (size_t i = 0; i < step->partition_count; i++) {
        partition *part = &step->partitions[i];
        if (!pst_frame_enter_turn(frame, part->turn))
            return;
        update_partition(step, part, frame, &batch, hashes, positions[i]);
        pst_frame_leave_turn(frame, part->turn);
    }
    if (homeless->has_position)
        pack_homeless(step, frame, &batch, homeless);
}

static pst_status grouping_deliver(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    grouping *step = self;
    const homeless_rows *homeless = *frame->kept;
    if (homeless->count > 0) {
        step->has_overflowed = true;
        pst_overflow_add_rows(&step->overflow, homeless->records, homeless->count);
    }
    watch_memory(step);
    return PST_OK;
}

static pst_status grouping_finish(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    (void)error;
    grouping *step = self;
    step->has_overflowed = step->has_overflowed || step->must_evict;
    if (!step->has_overflowed)
        return PST_OK;
    for (size_t i = 0; i < step->partition_count; i++)
        evict(step, &step->partitions[i]);
    pst_overflow_seal(&step->overflow);
    return PST_OK;
}

static pst_status grouping_start(void *self, pst_run *run, pst_error *error)
{
    grouping *step = self;
    for (size_t i = 0; i < step->partition_count; i++) {
        pst_group_table *groups = &step->partitions[i].groups;
        pst_id_list_add(&step->ids, &step->budget, groups->ids.items, groups->ids.count);
        pst_group_table_free(groups);
    }
    if (!step->spec->has_sorted_input)
        pst_sort_records(&step->store, &step->ids, run->threads);
    return step->spec->history ? pst_history_save(step->spec, &step->store, &step->ids, error) : PST_OK;
}

static bool grouping_claim(void *self, pst_morsel *morsel)
{
    grouping *step = self;
    return step->has_overflowed ? !step->overflow.disk.has_ended : pst_replay_claim(&step->ids, &step->next, morsel);
}

static pst_status grouping_read(void *self, pst_morsel *morsel, pst_error *error)
{
    (void)error;
    grouping *step = self;
    if (step->has_overflowed) {
        pst_overflow_play(&step->overflow, morsel);
        return PST_OK;
    }
    pst_batch *batch = pst_replay_batch(&step->store, &step->ids, &step->spec->first_row, morsel);
    const int64_t *ids = pst_replay_column(&step->ids, morsel).integers;
    void **states = PST_TAKE_ARRAY(morsel->memory, void *, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        states[row] = pst_group_state(&step->partitions[0].groups, (pst_record_id)ids[row]);
    batch->columns[step->spec->state_column].values = (void *)states;
    pst_morsel_emit(morsel, batch, true);
    return PST_OK;
}

static void grouping_close(void *self)
{
    grouping *step = self;
    for (size_t i = 0; i < step->partition_count; i++)
        free_partition(step, &step->partitions[i]);
    pst_overflow_free(&step->overflow);
    pst_order_check_free(&step->order);
    pst_id_list_free(&step->ids);
    pst_row_store_free(&step->store);
}

static pst_selection grouping_screen(void *self, pst_frame *frame)
{
    return pst_rows_with_arguments(((const grouping *)self)->spec, frame);
}

static pst_spread grouping_spread(void *self, pst_arena *arena)
{
    const grouping *step = self;
    const pst_grouping_spec *spec = step->spec;
    if (spec->key.parts.count == 0)
        return (pst_spread){.obstacle = "without a group-by port all its rows are one group"};
    if (spec->history || spec->has_sorted_input || pst_has_ordered_argument(spec))
        return (pst_spread){.obstacle =
                                "it is incremental, has Sorted Input, or has an argument that needs every earlier row"};
    pst_spread spread = pst_spread_keeping(PST_BY_KEY, spec->input_edge, &spec->last_row, &spec->key, arena);
    PST_EACH (port, step->node->ports) {
        if (port->is_read)
            pst_layout_include(&spread.columns, port->inner_column, port->type.kind, arena);
    }
    spread.screen = grouping_screen;
    return spread;
}

static const pst_operator taking_in = {
    .open = grouping_open,
    .run = grouping_run,
    .deliver = grouping_deliver,
    .finish = grouping_finish,
    .spread = grouping_spread,
};
static const pst_source_methods playing = {
    .start = grouping_start,
    .claim = grouping_claim,
    .read = grouping_read,
    .close = grouping_close,
};

void pst_add_grouping(pst_binder *binder, pst_node *node, const pst_grouping_spec *spec, pst_stream *from,
                      pst_stream *to)
{
    grouping *step = PST_NEW(binder->arena, grouping);
    step->name = node->name;
    step->node = node;
    step->spec = spec;
    step->overflow_turn = pst_plan_add_turn(binder->plan);
    for (size_t i = 0; i < MOST_PARTITIONS; i++)
        step->partitions[i].turn = pst_plan_add_turn(binder->plan);
    pst_add_blocking_step(binder, node, from, &taking_in, (pst_source){&playing, step}, to);
}
