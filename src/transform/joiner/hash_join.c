#include "transform/joiner/hash_join.h"

#include "engine/rows/index.h"
#include "engine/rows/replay.h"
#include "engine/spill/intake.h"
#include "transform/common/order_check.h"
#include "transform/joiner/paged_master.h"

typedef struct {
    const char *name;
    pst_join_spec spec;
    pst_row_layout master_record; /* the master's outputs and then its origin, which only unmatched rows read */
    pst_turn master_turn;
    pst_turn detail_turn;

    pst_budget budget;
    pst_intake intake;
    bool is_paged; /* the master is in paged, and index is empty */
    pst_paged_master paged;
    size_t master_count;
    pst_row_index index;
    atomic_bool *is_matched; /* by group, when unmatched master rows are kept */
    pst_order_check master_order;
    pst_order_check detail_order;
    size_t masters_passed; /* the arrivals whose place in the output has gone by */
} hash_join;

/* What the detail rows of a batch found. The arrays go by position in the selection. */
typedef struct {
    const uint32_t *groups;
    bool *has_match;
    pst_master_reader *reader; /* these two stand in for groups where the master is paged */
    pst_master_group *paged_groups;
    size_t first_master;
    size_t *masters_passed; /* NULL unless unmatched master rows are merged in */
} matches;

/* Output rows that are waiting to become a batch. */
typedef struct {
    const hash_join *join;
    pst_frame *frame;
    pst_row *detail_rows;
    pst_record_id *masters;
    bool *lacks_detail;
    size_t count;
    size_t marks_passed;
    bool has_stopped;
} pairs;

static void page_master(void *self, pst_run *run, const pst_record *records, size_t count, pst_arena *scratch)
{
    pst_paged_master_add(&((hash_join *)self)->paged, run, records, count, scratch);
}

static pst_status master_open(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    hash_join *join = self;
    join->budget = pst_budget_share(&run->budget, join->name, NULL);
    join->paged = (pst_paged_master){.name = join->name, .keeps_unmatched = join->spec.master.keeps_unmatched};
    pst_row_index_open(&join->index, &join->budget);
    join->intake = (pst_intake){
        .store = &join->index.store,
        .ids = &join->index.arrivals,
        .layout = &join->master_record,
        .later_bytes = PST_INDEX_BYTES_PER_ROW,
        .owner = join,
        .divert = page_master,
    };
    return PST_OK;
}

static void master_keep(void *self, pst_frame *frame)
{
    hash_join *join = self;
    const pst_vector *columns = frame->batch.columns;
    pst_selection rows = frame->batch.edges[join->spec.master.flow.edge].rows;
    const pst_string *keys = pst_keys_encode(&join->spec.master.key, columns, rows, frame->memory);
    pst_intake_keep(&join->intake, frame, keys, rows);
    if (!join->spec.has_sorted_input || !pst_frame_enter_turn(frame, join->master_turn))
        return;
    for (size_t i = 0; i < rows.count; i++) {
        if (!pst_order_check_accept(&join->master_order, keys[i]))
            pst_order_check_fail(frame, rows.rows[i], "master");
    }
    pst_frame_leave_turn(frame, join->master_turn);
}

static pst_status master_admit(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    pst_intake_admit(&((hash_join *)self)->intake, frame);
    return PST_OK;
}

static pst_status master_finish(void *self, pst_run *run, pst_error *error)
{
    hash_join *join = self;
    join->is_paged = join->intake.is_diverted;
    join->master_count = join->is_paged ? join->paged.sort.record_count : join->index.arrivals.count;
    if (join->is_paged) {
        pst_paged_master_seal(&join->paged, run);
        return PST_OK;
    }
    PST_TRY(pst_in_context(pst_row_index_seal(&join->index, error), error, "%s", join->name));
    if (join->spec.master.keeps_unmatched)
        join->is_matched = pst_budget_take(&join->budget, join->index.table.slot_count);
    return PST_OK;
}

static void release(void *self)
{
    hash_join *join = self;
    pst_budget_give_back(join->index.store.budget, join->is_matched, join->index.table.slot_count);
    join->is_matched = NULL;
    pst_order_check_free(&join->master_order);
    pst_order_check_free(&join->detail_order);
    pst_row_index_free(&join->index);
    pst_paged_master_free(&join->paged);
}

/* NULL never joins, though its key is equal to itself. */
static bool *lack_nulls(const hash_join *join, const pst_frame *frame, pst_selection rows)
{
    bool *lacks_null = memset(pst_arena_take(frame->memory, rows.count), true, rows.count);
    PST_EACH (part, join->spec.detail.key.parts) {
        const bool *nulls = frame->batch.columns[part->column].nulls;
        for (size_t i = 0; i < rows.count; i++)
            lacks_null[i] &= !nulls[rows.rows[i]];
    }
    return lacks_null;
}

static void match_in_memory(hash_join *join, const pst_string *keys, size_t count, matches *found, pst_arena *memory)
{
    found->groups = pst_row_index_search(&join->index, keys, count, memory);
    for (size_t i = 0; i < count; i++)
        found->has_match[i] &= pst_row_index_group_size(&join->index, found->groups[i]) > 0;
    for (size_t i = 0; join->is_matched && i < count; i++) {
        if (found->has_match[i])
            atomic_store_explicit(&join->is_matched[found->groups[i]], true, memory_order_relaxed);
    }
}

static void match_on_disk(const hash_join *join, const pst_string *keys, size_t count, matches *found,
                          pst_arena *memory)
{
    found->reader = pst_master_reader_new(&join->paged, memory);
    found->paged_groups = PST_NEW_ARRAY(memory, pst_master_group, count);
    for (size_t i = 0; i < count; i++) {
        if (found->has_match[i])
            found->paged_groups[i] = pst_master_match(found->reader, keys[i]);
    }
}

static void pass_masters_before(hash_join *join, const matches *found, pst_string detail_key)
{
    for (; join->masters_passed < join->master_count; join->masters_passed++) {
        pst_string master_key;
        if (!join->is_paged)
            master_key = pst_record_key(&join->index.store, join->index.arrivals.items[join->masters_passed]);
        else if (!pst_master_key_at(found->reader, join->masters_passed, &master_key))
            break;
        if (!pst_order_check_precedes(&join->detail_order, master_key, detail_key))
            break;
    }
}

static void follow_sorted_detail(hash_join *join, pst_frame *frame, const pst_string *keys, matches *found)
{
    pst_selection rows = frame->batch.edges[join->spec.detail.flow.edge].rows;
    found->first_master = join->masters_passed;
    if (join->spec.master.keeps_unmatched)
        found->masters_passed = PST_TAKE_ARRAY(frame->memory, size_t, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        if (!pst_order_check_accept(&join->detail_order, keys[i]))
            pst_order_check_fail(frame, rows.rows[i], "detail");
        if (!found->masters_passed)
            continue;
        pass_masters_before(join, found, keys[i]);
        found->masters_passed[i] = join->masters_passed;
    }
}

static void detail_search(void *self, pst_frame *frame)
{
    hash_join *join = self;
    pst_selection rows = frame->batch.edges[join->spec.detail.flow.edge].rows;
    const pst_string *keys = pst_keys_encode(&join->spec.detail.key, frame->batch.columns, rows, frame->memory);
    matches *found = PST_NEW(frame->memory, matches);
    found->has_match = lack_nulls(join, frame, rows);
    if (join->is_paged)
        match_on_disk(join, keys, rows.count, found, frame->memory);
    else
        match_in_memory(join, keys, rows.count, found, frame->memory);
    *frame->kept = found;
    if (!join->spec.has_sorted_input || !pst_frame_enter_turn(frame, join->detail_turn))
        return;
    follow_sorted_detail(join, frame, keys, found);
    pst_frame_leave_turn(frame, join->detail_turn);
}

static void read_masters(const hash_join *join, const pst_record_id *ids, const pst_row_layout *layout,
                         pst_batch *batch, pst_arena *memory)
{
    pst_selection rows = batch->edges[0].rows;
    if (join->is_paged)
        pst_paged_read(&join->paged.rows, ids, layout, rows, batch->row_count, batch->columns, memory);
    else
        pst_row_store_read(&join->index.store, ids, layout, rows, batch->row_count, batch->columns, memory);
}

static void emit_pairs(pairs *waiting, bool is_last)
{
    const pst_join_spec *spec = &waiting->join->spec;
    pst_frame *child =
        pst_frame_new_child(waiting->frame, spec->detail.flow.edge, spec->output, waiting->detail_rows, waiting->count);
    pst_batch *batch = &child->batch;
    if (spec->passes_marks)
        pst_frame_pass_marks(child, spec->detail.flow.edge, &waiting->marks_passed, is_last);
    pst_carry_columns(&spec->detail.row, waiting->frame, waiting->detail_rows, child);
    read_masters(waiting->join, waiting->masters, &spec->master.row, batch, child->memory);
    for (size_t row = 0; spec->has_sorted_input && row < batch->row_count; row++) {
        PST_EACH (coded, spec->detail.row)
            batch->columns[coded->to].nulls[row] |= waiting->lacks_detail[row];
    }
    waiting->has_stopped = !pst_frame_emit(child, is_last);
    waiting->count = 0;
}

static inline void add_pair(pairs *waiting, pst_row detail_row, pst_record_id master, bool lacks_detail)
{
    if (waiting->count == waiting->frame->morsel->batch_rows && !waiting->has_stopped)
        emit_pairs(waiting, false);
    if (waiting->has_stopped)
        return;
    waiting->detail_rows[waiting->count] = detail_row;
    waiting->masters[waiting->count] = master;
    waiting->lacks_detail[waiting->count] = lacks_detail;
    waiting->count++;
}

/* The row's id, or 0 if it has been matched. reader is NULL unless the master is paged. */
static pst_record_id unmatched_at(const hash_join *join, pst_master_reader *reader, size_t arrival)
{
    if (reader)
        return pst_master_unmatched_at(reader, arrival);
    bool is_matched =
        atomic_load_explicit(&join->is_matched[join->index.arrival_groups[arrival]], memory_order_relaxed);
    return is_matched ? 0 : join->index.arrivals.items[arrival];
}

/* Returns their number. */
static inline size_t add_matches(pairs *waiting, const matches *found, size_t position, pst_row row)
{
    if (found->reader) {
        const pst_master_group *group = &found->paged_groups[position];
        for (size_t member = 0; member < group->count && !waiting->has_stopped; member++)
            add_pair(waiting, row, pst_master_member(found->reader, group, member), false);
        return group->count;
    }
    const pst_row_index *index = &waiting->join->index;
    size_t size = found->has_match[position] ? pst_row_index_group_size(index, found->groups[position]) : 0;
    for (size_t member = 0; member < size; member++)
        add_pair(waiting, row, pst_row_index_member(index, found->groups[position], member), false);
    return size;
}

static void detail_emit(void *self, pst_frame *frame)
{
    const hash_join *join = self;
    const matches *found = *frame->kept;
    pst_selection rows = frame->batch.edges[join->spec.detail.flow.edge].rows;
    pairs waiting = {
        .join = join,
        .frame = frame,
        .detail_rows = PST_TAKE_ARRAY(frame->memory, pst_row, frame->morsel->batch_rows),
        .masters = PST_TAKE_ARRAY(frame->memory, pst_record_id, frame->morsel->batch_rows),
        .lacks_detail = PST_TAKE_ARRAY(frame->memory, bool, frame->morsel->batch_rows),
    };
    size_t arrival = found->first_master;
    for (size_t i = 0; i < rows.count && !waiting.has_stopped; i++) {
        for (; found->masters_passed && arrival < found->masters_passed[i]; arrival++) {
            pst_record_id master = unmatched_at(join, found->reader, arrival);
            if (master)
                add_pair(&waiting, rows.rows[i], master, true);
        }
        if (add_matches(&waiting, found, i, rows.rows[i]) == 0 && join->spec.detail.keeps_unmatched)
            add_pair(&waiting, rows.rows[i], 0, false);
    }
    if (!waiting.has_stopped && (waiting.count > 0 || join->spec.passes_marks))
        emit_pairs(&waiting, true);
}

static pst_status detail_finish(void *self, pst_run *run, pst_error *error)
{
    (void)run;
    (void)error;
    hash_join *join = self;
    if (!join->spec.master.keeps_unmatched)
        release(join);
    return PST_OK;
}

static bool unmatched_claim(void *self, pst_morsel *morsel)
{
    hash_join *join = self;
    return pst_replay_claim(&(pst_id_list){.count = join->master_count}, &join->masters_passed, morsel);
}

static pst_status unmatched_read(void *self, pst_morsel *morsel, pst_error *error)
{
    (void)error;
    const hash_join *join = self;
    const pst_record_range *arrivals = morsel->claimed;
    pst_master_reader *reader = join->is_paged ? pst_master_reader_new(&join->paged, morsel->memory) : NULL;
    pst_record_id *ids = PST_TAKE_ARRAY(morsel->memory, pst_record_id, arrivals->count);
    size_t count = 0;
    for (size_t i = 0; i < arrivals->count; i++) {
        ids[count] = unmatched_at(join, reader, arrivals->first + i);
        count += ids[count] != 0;
    }
    if (count == 0)
        return PST_OK;
    pst_batch *batch = pst_morsel_new_batch(morsel, count);
    read_masters(join, ids, &join->master_record, batch, morsel->memory);
    PST_EACH (coded, join->spec.detail.row) {
        batch->columns[coded->to] = pst_vector_new(morsel->memory, coded->kind, batch->row_count);
        pst_vector_fill(batch->columns[coded->to], coded->kind, batch->edges[0].rows, (pst_value){.is_null = true});
    }
    pst_morsel_emit(morsel, batch, true);
    return PST_OK;
}

static pst_spread detail_spread(void *self, pst_arena *arena)
{
    const pst_join_spec *spec = &((const hash_join *)self)->spec;
    if (spec->has_sorted_input)
        return (pst_spread){.obstacle = "Sorted Input checks each row against the one before"};
    if (spec->master.keeps_unmatched)
        return (pst_spread){.obstacle = "only all the detail rows tell which master rows have no match"};
    return pst_spread_anywhere(self, arena);
}

static pst_spread master_spread(void *self, pst_arena *arena)
{
    const hash_join *join = self;
    if (detail_spread(self, arena).kind == PST_IN_DRIVER)
        return (pst_spread){.obstacle = "it keeps the master rows"};
    const pst_join_side *master = &join->spec.master;
    return pst_spread_keeping(PST_BROADCAST, master->flow.edge, &join->master_record, &master->key, arena);
}

static const pst_operator indexing = {
    .open = master_open,
    .run = master_keep,
    .deliver = master_admit,
    .finish = master_finish,
    .close = release,
    .spread = master_spread,
};
static const pst_operator probing = {
    .run = detail_search, .emit = detail_emit, .finish = detail_finish, .spread = detail_spread};
static const pst_source_methods playing_unmatched = {
    .claim = unmatched_claim, .read = unmatched_read, .close = release};

void pst_add_hash_join(pst_binder *binder, pst_node *node, const pst_join_spec *spec)
{
    hash_join *join = PST_NEW(binder->arena, hash_join);
    join->name = node->name;
    join->spec = *spec;
    join->master_turn = pst_plan_add_turn(binder->plan);
    join->detail_turn = pst_plan_add_turn(binder->plan);
    join->master_order.layout = &join->spec.master.key;
    join->master_order.directions = PST_NEW_ARRAY(binder->arena, int, spec->master.key.parts.count);
    join->detail_order = join->master_order;
    PST_EACH (coded, spec->master.row)
        *PST_APPEND(binder->arena, join->master_record) = *coded;
    pst_layout_carry_origin(binder, &join->master_record);

    pst_stream *detail = spec->detail.flow.stream;
    pst_add_step(binder, node, spec->master.flow.stream, &indexing, join);
    pst_add_step(binder, node, detail, &probing, join);
    pst_stream_feed(binder->plan, detail, spec->output);
    if (spec->master.keeps_unmatched) {
        pst_pipeline *tail =
            pst_plan_add_pipeline(binder->plan, spec->output, (pst_source){&playing_unmatched, join}, NULL);
        pst_plan_order(binder->plan, &detail->feeders, &(pst_pipelines){.items = &tail, .count = 1});
    }
}
