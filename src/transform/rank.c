/* The Rank transformation: the best rows of each group, by group and then by rank.
 *
 * Each group holds a heap of its best rows so far, with the worst of them on top. A kept row's key is its group, its
 * rank value and its arrival number, so that of two equal rows the earlier one wins. When memory is crowded, the
 * rows of all heaps go to a sort on disk and the heaps start again; the best of each group are then picked from that.
 */
#include "engine/rows/groups.h"
#include "engine/rows/keys.h"
#include "engine/rows/replay.h"
#include "engine/rows/sort.h"
#include "engine/spill/playback.h"
#include "transform/common/ports.h"
#include "transform/common/transactions.h"
#include "transform/types.h"

#include <endian.h>

enum {
    LATER_BYTES_PER_CANDIDATE = PST_SORT_BYTES_PER_RECORD + 2 * sizeof(pst_record_id)
};

typedef struct {
    pst_record_id id;
    size_t capacity;
} candidate;

typedef PST_LIST(candidate) heap;

typedef struct {
    const char *name;
    size_t input_edge;
    pst_key_layout key; /* the group's parts, and the rank port last */
    pst_row_layout row;
    size_t index_column;
    size_t rank_count;

    pst_budget budget;
    pst_row_store store;
    pst_group_table groups;
    pst_arena heaps;
    size_t heap_bytes; /* as counted in the budget */
    size_t candidate_count;
    uint64_t arrivals;
    pst_id_list ids;
    pst_id_list indexes; /* the RANKINDEX of each of ids */
    size_t next;

    pst_playback disk;
    pst_last_key last_group;
    pst_last_key last_value;
    uint64_t place; /* of the last row in its group */
    uint64_t index;
} ranker;

typedef struct {
    const pst_string *keys;
    const pst_string *group_keys;
    const uint64_t *hashes;
    const pst_string *rows;
} contenders;

static pst_string group_of(const ranker *step, pst_string key)
{
    size_t length = 0;
    for (size_t part = 0; part + 1 < step->key.parts.count; part++)
        length += pst_key_part_length(&step->key.parts.items[part], key.bytes + length);
    return (pst_string){key.bytes, length};
}

static pst_string without_arrival(const ranker *step, pst_record_id id)
{
    pst_string key = pst_record_key(&step->store, id);
    key.length -= sizeof step->arrivals;
    return key;
}

static bool is_worse(const ranker *step, candidate left, candidate right)
{
    return pst_string_compare(pst_record_key(&step->store, left.id), pst_record_key(&step->store, right.id)) > 0;
}

static void sift_up(const ranker *step, heap *best, candidate moved)
{
    size_t place = best->count - 1;
    for (; place > 0 && is_worse(step, moved, best->items[(place - 1) / 2]); place = (place - 1) / 2)
        best->items[place] = best->items[(place - 1) / 2];
    best->items[place] = moved;
}

static void sift_down(const ranker *step, heap *best, candidate moved)
{
    size_t place = 0;
    for (size_t child = 1; child < best->count; child = 2 * place + 1) {
        child += child + 1 < best->count && is_worse(step, best->items[child + 1], best->items[child]);
        if (!is_worse(step, best->items[child], moved))
            break;
        best->items[place] = best->items[child];
        place = child;
    }
    best->items[place] = moved;
}

/* Reuses the record of the row that drops out, or input in rising order would keep every row. */
static candidate write_candidate(ranker *step, candidate reused, pst_string key, pst_string row)
{
    uint64_t arrival = htobe64(step->arrivals++);
    uint32_t key_length = (uint32_t)(key.length + sizeof arrival);
    size_t size = sizeof key_length + key_length + row.length;
    if (size > reused.capacity)
        reused = (candidate){.id = pst_row_store_reserve(&step->store, size), .capacity = size};
    char *next = mempcpy(pst_record_bytes(&step->store, reused.id), &key_length, sizeof key_length);
    next = mempcpy(next, key.bytes, key.length);
    next = mempcpy(next, &arrival, sizeof arrival);
    memcpy(next, row.bytes, row.length);
    return reused;
}

static void contend(ranker *step, heap *best, pst_string key, pst_string row)
{
    if (best->count < step->rank_count) {
        candidate *added = PST_APPEND(&step->heaps, *best);
        step->candidate_count++;
        sift_up(step, best, write_candidate(step, *added, key, row));
    } else if (pst_string_compare(key, without_arrival(step, best->items[0].id)) < 0) {
        sift_down(step, best, write_candidate(step, best->items[0], key, row));
    }
}

static void open_heaps(ranker *step)
{
    pst_row_store_open(&step->store, &step->budget);
    pst_group_table_open(&step->groups, &step->store, sizeof(heap));
}

static void free_heaps(ranker *step)
{
    pst_arena_free(&step->heaps);
    pst_budget_recount(&step->budget, &step->heap_bytes, 0);
    pst_group_table_free(&step->groups);
    pst_row_store_free(&step->store);
    step->candidate_count = 0;
}

static void move_heaps_to_disk(ranker *step, pst_run *run)
{
    if (!pst_disk_sort_is_open(&step->disk.sort))
        pst_disk_sort_open(&step->disk.sort, run, step->name);
    for (size_t group = 0; group < step->groups.ids.count; group++) {
        const heap *best = pst_group_state(&step->groups, step->groups.ids.items[group]);
        PST_EACH (kept, *best) {
            pst_string key = pst_record_key(&step->store, kept->id);
            const char *row = key.bytes + key.length;
            pst_disk_sort_add(&step->disk.sort, (pst_record){key, {row, pst_row_length(&step->row, row)}});
        }
    }
    free_heaps(step);
    pst_disk_sort_flush(&step->disk.sort);
}

static pst_status rank_open(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    ranker *step = self;
    step->budget = pst_budget_share(&run->budget, step->name, NULL);
    open_heaps(step);
    return PST_OK;
}

static void rank_encode(void *self, pst_frame *frame)
{
    const ranker *step = self;
    pst_selection rows = frame->batch.edges[step->input_edge].rows;
    contenders *batch = PST_NEW(frame->memory, contenders);
    pst_string *group_keys = PST_TAKE_ARRAY(frame->memory, pst_string, rows.count);
    batch->keys = pst_keys_encode(&step->key, frame->batch.columns, rows, frame->memory);
    for (size_t i = 0; i < rows.count; i++)
        group_keys[i] = group_of(step, batch->keys[i]);
    batch->group_keys = group_keys;
    batch->hashes = pst_keys_hash(group_keys, rows.count, frame->memory);
    batch->rows = pst_rows_pack(&step->row, frame->batch.columns, rows, frame->memory);
    *frame->kept = batch;
}

static pst_status rank_admit(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    ranker *step = self;
    const contenders *batch = *frame->kept;
    pst_key_table *table = &step->groups.table;
    size_t count = frame->batch.edges[step->input_edge].rows.count;
    pst_key_table_make_room(table, count);
    pst_key_table_prefetch(table, batch->hashes, NULL, count);
    for (size_t i = 0; i < count; i++) {
        size_t slot = pst_key_table_search(table, batch->hashes[i], batch->group_keys[i]);
        if (!table->slots[slot])
            pst_group_table_add(&step->groups, slot, batch->hashes[i], batch->group_keys[i], 0);
        heap *best = pst_group_state(&step->groups, pst_key_table_record(table, slot));
        contend(step, best, batch->keys[i], batch->rows[i]);
    }
    pst_budget_recount(&step->budget, &step->heap_bytes, step->heaps.held);
    if (pst_budget_is_crowded(&step->budget, step->candidate_count * LATER_BYTES_PER_CANDIDATE)) {
        move_heaps_to_disk(step, frame->run);
        open_heaps(step);
    }
    return PST_OK;
}

/* Takes the keys of the kept rows in order. Equal values share a number, and the numbers that they would have had are
 * skipped. Returns 0 for a row that is not among the best. */
static uint64_t next_rank_index(ranker *step, pst_string key)
{
    key.length -= sizeof step->arrivals;
    step->place = pst_last_key_changes(&step->last_group, group_of(step, key)) ? 1 : step->place + 1;
    if (pst_last_key_changes(&step->last_value, key))
        step->index = step->place;
    return step->place <= step->rank_count ? step->index : 0;
}

static pst_status rank_finish(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    ranker *step = self;
    if (pst_disk_sort_is_open(&step->disk.sort)) {
        move_heaps_to_disk(step, run);
        pst_disk_sort_seal(&step->disk.sort);
        return PST_OK;
    }
    for (size_t group = 0; group < step->groups.ids.count; group++) {
        const heap *best = pst_group_state(&step->groups, step->groups.ids.items[group]);
        PST_EACH (kept, *best)
            pst_id_list_add(&step->ids, &step->budget, &kept->id, 1);
    }
    pst_sort_records(&step->store, &step->ids, run->threads);
    for (size_t i = 0; i < step->ids.count; i++) {
        uint64_t index = next_rank_index(step, pst_record_key(&step->store, step->ids.items[i]));
        pst_id_list_add(&step->indexes, &step->budget, &index, 1);
    }
    return PST_OK;
}

static bool rank_claim(void *self, pst_morsel *morsel)
{
    ranker *step = self;
    if (pst_disk_sort_is_open(&step->disk.sort))
        return !step->disk.has_ended;
    return pst_replay_claim(&step->ids, &step->next, morsel);
}

static void play_from_disk(ranker *step, pst_morsel *morsel)
{
    pst_played_rows played;
    if (!pst_playback_enter(&step->disk, morsel, &played))
        return;
    pst_disk_sort *sort = &step->disk.sort;
    pst_vector indexes = pst_vector_new(morsel->memory, PST_INTEGER, morsel->batch_rows);
    for (const pst_record *record; (record = pst_disk_sort_peek(sort)); pst_disk_sort_advance(sort)) {
        if (pst_played_is_full(&played, morsel))
            break;
        uint64_t index = next_rank_index(step, record->key);
        if (index == 0)
            continue;
        pst_vector_set(indexes, PST_INTEGER, played.count, (pst_value){.integer = (int64_t)index});
        pst_played_add(&played, record->row, morsel->memory);
    }
    pst_batch *batch = pst_playback_leave(&step->disk, morsel, &played, &step->row);
    batch->columns[step->index_column] = indexes;
    pst_morsel_emit(morsel, batch, true);
}

static pst_status rank_read(void *self, pst_morsel *morsel, pst_error *error)
{
    (void)error;
    ranker *step = self;
    if (pst_disk_sort_is_open(&step->disk.sort)) {
        play_from_disk(step, morsel);
        return PST_OK;
    }
    pst_batch *batch = pst_replay_batch(&step->store, &step->ids, &step->row, morsel);
    batch->columns[step->index_column] = pst_replay_column(&step->indexes, morsel);
    pst_morsel_emit(morsel, batch, true);
    return PST_OK;
}

static void rank_close(void *self)
{
    ranker *step = self;
    pst_id_list_free(&step->ids);
    pst_id_list_free(&step->indexes);
    free_heaps(step);
    pst_disk_sort_free(&step->disk.sort);
    pst_last_key_free(&step->last_group);
    pst_last_key_free(&step->last_value);
}

static pst_spread rank_spread(void *self, pst_arena *arena)
{
    const ranker *step = self;
    if (step->key.parts.count == 1)
        return (pst_spread){.obstacle = "without a group-by port all its rows are one group"};
    pst_spread spread = pst_spread_keeping(PST_BY_KEY, step->input_edge, &step->row, &step->key, arena);
    spread.key.parts.count--;
    return spread;
}

static const pst_operator keeping = {
    .open = rank_open,
    .run = rank_encode,
    .deliver = rank_admit,
    .finish = rank_finish,
    .spread = rank_spread,
};
static const pst_source_methods playing = {
    .claim = rank_claim,
    .read = rank_read,
    .close = rank_close,
};

static pst_status make_key(pst_binder *binder, const pst_node *node, pst_key_layout *key, pst_error *error)
{
    key->collation = binder->rules->collation;
    key->is_unicode = binder->rules->is_unicode;
    PST_EACH (port, node->ports) {
        if (pst_port_is(port, PST_PORT_GROUP_BY))
            *PST_APPEND(binder->arena, key->parts) =
                (pst_key_part){.column = port->inner_column, .kind = port->type.kind};
    }
    size_t group_part_count = key->parts.count;
    PST_EACH (port, node->ports) {
        if (!pst_port_is(port, PST_PORT_RANK))
            continue;
        *PST_APPEND(binder->arena, key->parts) = (pst_key_part){
            .column = port->inner_column,
            .kind = port->type.kind,
            .is_descending = pst_property_is(node->properties, "Top/Bottom", "Top"),
            .ignores_case = !pst_property_flag(node->properties, "Case Sensitive String Comparison"),
        };
    }
    if (key->parts.count != group_part_count + 1)
        return pst_fail(error, PST_INVALID, "it must have exactly one rank port");
    return PST_OK;
}

static bool is_used(const pst_node_port *port)
{
    return port->is_wanted || pst_port_is(port, PST_PORT_GROUP_BY | PST_PORT_RANK);
}

static pst_status rank_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    int64_t rank_count = pst_property_integer(node->properties, "Number of Ranks");
    if (rank_count < 1)
        return pst_fail(error, PST_INVALID, "Number of Ranks must be at least 1");
    pst_flow input = node->inputs[0];
    PST_TRY(pst_bind_ports(binder, node, is_used, &input, error));

    pst_flow output = pst_new_stream(binder);
    ranker *step = PST_NEW(binder->arena, ranker);
    step->name = node->name;
    step->disk.turn = pst_plan_add_turn(binder->plan);
    step->input_edge = input.edge;
    step->rank_count = (size_t)rank_count;
    step->index_column = pst_stream_add_column(output.stream);
    pst_keep_transactions(binder, node, input, &step->key, &step->row, &output);
    pst_keep_row_types(binder, node, input, &step->row, &output);
    PST_TRY(make_key(binder, node, &step->key, error));
    pst_layout_carry_origin(binder, &step->row);
    PST_EACH (port, node->ports) {
        port->flow = output;
        if (pst_port_is(port, PST_PORT_RANK_INDEX)) {
            port->column = step->index_column;
            port->type = (pst_type){.kind = PST_INTEGER, .precision = 10};
        } else if (port->is_wanted) {
            port->column = pst_layout_carry(binder, &step->row, port->inner_column, port->type.kind, output.stream);
        }
    }
    pst_add_blocking_step(binder, node, input.stream, &keeping, (pst_source){&playing, step}, output.stream);
    return PST_OK;
}

const pst_transform_type pst_rank_type = {
    .name = "Rank",
    .owners = PST_OF_RANK,
    .prepare = pst_prepare_ports,
    .bind = rank_bind,
};
