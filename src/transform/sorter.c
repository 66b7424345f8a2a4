/* The Sorter transformation: keeps every row, and starts a new pipeline with them in key order. It is stable. */
#include "engine/rows/keys.h"
#include "engine/rows/replay.h"
#include "engine/rows/sort.h"
#include "engine/spill/intake.h"
#include "engine/spill/playback.h"
#include "transform/binder.h"
#include "transform/common/transactions.h"
#include "transform/types.h"

typedef struct {
    const char *name;
    size_t input_edge;
    pst_key_layout key;
    pst_row_layout row;
    bool is_distinct;

    pst_budget budget;
    pst_row_store store;
    pst_id_list ids;
    size_t next;
    pst_intake intake;
    pst_playback disk;
    pst_last_key last_played;
} sorter;

static void sort_on_disk(void *self, pst_run *run, const pst_record *records, size_t count, pst_arena *scratch)
{
    (void)scratch;
    sorter *step = self;
    if (!pst_disk_sort_is_open(&step->disk.sort))
        pst_disk_sort_open(&step->disk.sort, run, step->name);
    for (size_t i = 0; i < count; i++)
        pst_disk_sort_add(&step->disk.sort, records[i]);
}

static pst_status sorter_open(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    sorter *step = self;
    step->budget = pst_budget_share(&run->budget, step->name, NULL);
    pst_row_store_open(&step->store, &step->budget);
    step->intake = (pst_intake){
        .store = &step->store,
        .ids = &step->ids,
        .layout = &step->row,
        .later_bytes = PST_SORT_BYTES_PER_RECORD,
        .owner = step,
        .divert = sort_on_disk,
    };
    return PST_OK;
}

static void sorter_keep(void *self, pst_frame *frame)
{
    sorter *step = self;
    pst_selection rows = frame->batch.edges[step->input_edge].rows;
    pst_intake_keep(&step->intake, frame, pst_keys_encode(&step->key, frame->batch.columns, rows, frame->memory), rows);
}

static pst_status sorter_admit(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    pst_intake_admit(&((sorter *)self)->intake, frame);
    return PST_OK;
}

static void drop_repeats(sorter *step)
{
    pst_record_id *ids = step->ids.items;
    size_t kept = 0;
    for (size_t i = 0; i < step->ids.count; i++) {
        pst_string key = pst_record_key(&step->store, ids[i]);
        if (kept == 0 || !pst_string_equals(key, pst_record_key(&step->store, ids[kept - 1])))
            ids[kept++] = ids[i];
    }
    step->ids.count = kept;
}

/* Not left until the rows are wanted, since others may have taken the memory for it by then. */
static pst_status sorter_finish(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    sorter *step = self;
    if (step->intake.is_diverted)
        pst_disk_sort_seal(&step->disk.sort);
    pst_sort_records(&step->store, &step->ids, run->threads);
    if (step->is_distinct)
        drop_repeats(step);
    return PST_OK;
}

static bool sorter_claim(void *self, pst_morsel *morsel)
{
    sorter *step = self;
    return step->intake.is_diverted ? !step->disk.has_ended : pst_replay_claim(&step->ids, &step->next, morsel);
}

static void play_from_disk(sorter *step, pst_morsel *morsel)
{
    pst_played_rows played;
    if (!pst_playback_enter(&step->disk, morsel, &played))
        return;
    pst_disk_sort *sort = &step->disk.sort;
    for (const pst_record *record; (record = pst_disk_sort_peek(sort)); pst_disk_sort_advance(sort)) {
        if (pst_played_is_full(&played, morsel))
            break;
        if (!step->is_distinct || pst_last_key_changes(&step->last_played, record->key))
            pst_played_add(&played, record->row, morsel->memory);
    }
    pst_morsel_emit(morsel, pst_playback_leave(&step->disk, morsel, &played, &step->row), true);
}

static pst_status sorter_read(void *self, pst_morsel *morsel, pst_error *error)
{
    (void)error;
    sorter *step = self;
    if (step->intake.is_diverted)
        play_from_disk(step, morsel);
    else
        pst_morsel_emit(morsel, pst_replay_batch(&step->store, &step->ids, &step->row, morsel), true);
    return PST_OK;
}

static void sorter_close(void *self)
{
    sorter *step = self;
    pst_id_list_free(&step->ids);
    pst_row_store_free(&step->store);
    pst_disk_sort_free(&step->disk.sort);
    pst_last_key_free(&step->last_played);
}

static pst_spread sorter_spread(void *self, pst_arena *arena)
{
    const sorter *step = self;
    return pst_spread_keeping(PST_BY_KEY, step->input_edge, &step->row, &step->key, arena);
}

static const pst_operator keeping = {
    .open = sorter_open,
    .run = sorter_keep,
    .deliver = sorter_admit,
    .finish = sorter_finish,
    .spread = sorter_spread,
};
static const pst_source_methods playing = {
    .claim = sorter_claim,
    .read = sorter_read,
    .close = sorter_close,
};

static pst_status sorter_prepare(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)binder;
    bool is_distinct = pst_property_flag(node->properties, "Distinct");
    bool has_key = false;
    PST_EACH (port, node->ports) {
        bool is_key = is_distinct || pst_port_is(port, PST_PORT_SORT_KEY);
        port->is_read = is_key || port->is_wanted;
        has_key = has_key || is_key;
    }
    return has_key ? PST_OK : pst_fail(error, PST_INVALID, "it has no sort key");
}

static pst_status sorter_bind(pst_binder *binder, pst_node *node, pst_error *error)
{
    (void)error;
    pst_flow input = node->inputs[0];
    pst_flow output = pst_new_stream(binder);
    sorter *step = PST_NEW(binder->arena, sorter);
    step->name = node->name;
    step->disk.turn = pst_plan_add_turn(binder->plan);
    step->input_edge = input.edge;
    step->is_distinct = pst_property_flag(node->properties, "Distinct");
    step->key.collation = binder->rules->collation;
    step->key.is_unicode = binder->rules->is_unicode;
    pst_keep_transactions(binder, node, input, &step->key, &step->row, &output);
    pst_keep_row_types(binder, node, input, &step->row, &output);
    PST_EACH (port, node->ports) {
        port->flow = output;
        if (!step->is_distinct && !pst_port_is(port, PST_PORT_SORT_KEY))
            continue;
        *PST_APPEND(binder->arena, step->key.parts) = (pst_key_part){
            .column = port->inner_column,
            .kind = port->type.kind,
            .is_descending = pst_port_is(port, PST_PORT_DESCENDING),
            .null_is_low = pst_property_flag(node->properties, "Null Treated Low"),
            .ignores_case = !pst_property_flag(node->properties, "Case Sensitive"),
        };
    }
    pst_layout_carry_origin(binder, &step->row);
    pst_layout_carry_outputs(binder, &step->row, node, 0, output.stream);
    pst_add_blocking_step(binder, node, input.stream, &keeping, (pst_source){&playing, step}, output.stream);
    return PST_OK;
}

const pst_transform_type pst_sorter_type = {
    .name = "Sorter",
    .owners = PST_OF_SORTER,
    .prepare = sorter_prepare,
    .bind = sorter_bind,
};
