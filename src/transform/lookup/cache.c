#include "transform/lookup/cache.h"

#include "engine/spill/intake.h"
#include "transform/lookup/paged_cache.h"

#include <stdlib.h>

enum {
    ROWS_AT_ONCE = 1024
};

typedef struct {
    pst_string order; /* the member's place in cache order, as a key that starts with the inequalities' ports */
    pst_record_id id;
    size_t arrival;
    /* Of the second inequality's port: the value most likely to satisfy it up to this member of the group, and from it
     * on. Both change one way only, so a date range is found by halving, like the first inequality. */
    const char *best_so_far;
    const char *best_from_here;
} sorted_member;

typedef struct {
    const char *name;
    const char *const *failure;
    bool is_grouped;
    size_t source_edge;
    const char *pinned_as;
    pst_cache_layout layout;

    pst_budget budget;
    pst_intake intake;
    bool is_paged; /* the rows are in paged, and index is empty */
    pst_paged_cache paged;
    pst_row_index index;
    sorted_member *sorted; /* beside index.members; NULL where keys are distinct and there is no inequality */
    pst_arena order_keys;
    size_t order_key_bytes; /* as counted in the budget */
} pst_cache;

static void page_rows(void *self, pst_run *run, const pst_record *records, size_t count, pst_arena *scratch)
{
    pst_paged_cache_add(&((pst_cache *)self)->paged, run, records, count, scratch);
}

static pst_status cache_open(void *self, pst_run *run, pst_error *error)
{
    (void)error;
    pst_cache *cache = self;
    cache->budget = pst_budget_share(&run->budget, cache->name, cache->pinned_as);
    cache->paged = (pst_paged_cache){.name = cache->name, .layout = &cache->layout};
    pst_row_index_open(&cache->index, &cache->budget);
    cache->intake = (pst_intake){
        .store = &cache->index.store,
        .ids = &cache->index.arrivals,
        .layout = &cache->layout.record,
        .later_bytes = PST_INDEX_BYTES_PER_ROW,
        .owner = cache,
        .divert = page_rows,
    };
    return PST_OK;
}

static void cache_keep(void *self, pst_frame *frame)
{
    pst_cache *cache = self;
    const pst_vector *columns = frame->batch.columns;
    pst_selection rows = frame->batch.edges[cache->source_edge].rows;
    const pst_string *keys = pst_keys_encode(&cache->layout.source_key, columns, rows, frame->memory);
    pst_intake_keep(&cache->intake, frame, keys, rows);
}

static pst_status cache_admit(void *self, pst_frame *frame, pst_error *error)
{
    (void)error;
    pst_intake_admit(&((pst_cache *)self)->intake, frame);
    return PST_OK;
}

static void make_order_keys(pst_cache *cache, size_t first, size_t count, pst_arena *scratch)
{
    const pst_record_id *ids = cache->index.members + first;
    pst_selection rows = pst_select_all(scratch, count);
    pst_vector *columns = PST_NEW_ARRAY(scratch, pst_vector, cache->layout.record.count);
    pst_row_store_read(&cache->index.store, ids, &cache->layout.record, rows, count, columns, scratch);
    const pst_string *keys = pst_keys_encode(&cache->layout.order, columns, rows, scratch);
    for (size_t i = 0; i < count; i++) {
        pst_string key = {pst_arena_copy(&cache->order_keys, keys[i].bytes, keys[i].length), keys[i].length};
        cache->sorted[first + i] = (sorted_member){.order = key, .id = ids[i], .arrival = first + i};
    }
}

/* Members that differ in letter case alone keep their order of arrival. */
static int compare_members(const void *left_item, const void *right_item)
{
    const sorted_member *left = left_item;
    const sorted_member *right = right_item;
    int order = pst_string_compare(left->order, right->order);
    return order ? order : (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

static const char *better_of(const pst_cache *cache, const char *best, const sorted_member *member)
{
    return pst_better_bound(&cache->layout, best, pst_next_bound(&cache->layout, 0, member->order.bytes));
}

static void sort_group(const pst_cache *cache, sorted_member *members, size_t count)
{
    if (count > 1)
        qsort(members, count, sizeof *members, compare_members);
    const char *so_far = NULL;
    const char *from_here = NULL;
    for (size_t i = 0; cache->layout.relations.count > 1 && i < count; i++) {
        so_far = better_of(cache, so_far, &members[i]);
        members[i].best_so_far = so_far;
        from_here = better_of(cache, from_here, &members[count - 1 - i]);
        members[count - 1 - i].best_from_here = from_here;
    }
}

static bool keys_come_together(const pst_row_index *index)
{
    size_t run_count = 0;
    for (size_t i = 0; i < index->arrivals.count; i++)
        run_count += i == 0 || index->arrival_groups[i] != index->arrival_groups[i - 1];
    return run_count == index->table.count;
}

static void free_members(pst_cache *cache)
{
    pst_budget_give_back(&cache->budget, cache->sorted, cache->index.arrivals.count * sizeof *cache->sorted);
    cache->sorted = NULL;
    pst_arena_free(&cache->order_keys);
    pst_budget_recount(&cache->budget, &cache->order_key_bytes, 0);
}

/* False when memory has no room for it. */
static bool sort_members(pst_cache *cache)
{
    pst_row_index *index = &cache->index;
    size_t count = index->arrivals.count;
    pst_row_index_list_members(index);
    if (count > 0 && pst_budget_is_crowded(&cache->budget, count * sizeof *cache->sorted))
        return false;
    cache->sorted = pst_budget_take(&cache->budget, count * sizeof *cache->sorted);
    pst_arena scratch = {0};
    bool has_room = true;
    for (size_t first = 0; first < count && has_room; first += ROWS_AT_ONCE) {
        pst_arena_reset(&scratch);
        make_order_keys(cache, first, count - first < ROWS_AT_ONCE ? count - first : ROWS_AT_ONCE, &scratch);
        pst_budget_recount(&cache->budget, &cache->order_key_bytes, cache->order_keys.held);
        has_room = !pst_budget_is_crowded(&cache->budget, 0);
    }
    pst_arena_free(&scratch);
    for (uint32_t group = 0; has_room && group < index->table.slot_count; group++)
        sort_group(cache, cache->sorted + index->starts[group], pst_row_index_group_size(index, group));
    return has_room;
}

static pst_status refuse_scattered_keys(const pst_cache *cache, pst_error *error)
{
    return pst_fail(error, PST_FAILED, "%s: Sorted Input is set, but the rows of a key are not together in its source",
                    cache->name);
}

static pst_status seal_on_disk(pst_cache *cache, pst_run *run, pst_error *error)
{
    cache->is_paged = true;
    PST_TRY(pst_paged_cache_seal(&cache->paged, run, error));
    bool is_scattered = cache->paged.run_count != cache->paged.key_count;
    return cache->is_grouped && is_scattered ? refuse_scattered_keys(cache, error) : PST_OK;
}

static pst_status cache_seal(void *self, pst_run *run, pst_error *error)
{
    pst_cache *cache = self;
    if (cache->intake.is_diverted)
        return seal_on_disk(cache, run, error);
    pst_row_index *index = &cache->index;
    PST_TRY(pst_in_context(pst_row_index_seal(index, error), error, "%s", cache->name));
    if (cache->is_grouped && !keys_come_together(index))
        return refuse_scattered_keys(cache, error);
    if ((!index->starts && cache->layout.relations.count == 0) || sort_members(cache))
        return PST_OK;
    free_members(cache);
    pst_row_index_unseal(index);
    pst_intake_divert(&cache->intake, run);
    return seal_on_disk(cache, run, error);
}

static void cache_close(void *self)
{
    pst_cache *cache = self;
    free_members(cache);
    pst_row_index_free(&cache->index);
    pst_paged_cache_free(&cache->paged);
}

static pst_spread cache_spread(void *self, pst_arena *arena)
{
    const pst_cache *cache = self;
    if (cache->pinned_as)
        return (pst_spread){0};
    pst_spread spread =
        pst_spread_keeping(PST_BROADCAST, cache->source_edge, &cache->layout.record, &cache->layout.source_key, arena);
    spread.failure = cache->failure;
    return spread;
}

static const pst_operator caching = {
    .open = cache_open,
    .run = cache_keep,
    .deliver = cache_admit,
    .finish = cache_seal,
    .close = cache_close,
    .spread = cache_spread,
};

typedef enum {
    FIRST_PORT,
    BEST_SO_FAR,
    BEST_FROM_HERE,
} member_value;

/* The first of the matches at which that value satisfies its inequality, or fails to, as wanted. So must all after it.
 */
static uint32_t find_boundary(const pst_cache *cache, const pst_matches *matches, member_value value, bool wanted)
{
    size_t inequality = value == FIRST_PORT ? 0 : 1;
    const char *bound = inequality == 0 ? matches->bounds : pst_next_bound(&cache->layout, 0, matches->bounds);
    uint32_t low = matches->next;
    uint32_t high = matches->end;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const sorted_member *member = &cache->sorted[middle];
        const char *values[] = {member->order.bytes, member->best_so_far, member->best_from_here};
        if (pst_inequality_holds(&cache->layout, inequality, values[value], bound) == wanted)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void narrow(const pst_cache *cache, pst_matches *matches)
{
    const pst_comparator *relations = cache->layout.relations.items;
    if (pst_wants_low_values(relations[0]))
        matches->end = find_boundary(cache, matches, FIRST_PORT, false);
    else if (relations[0] != PST_NOT_EQUAL)
        matches->next = find_boundary(cache, matches, FIRST_PORT, true);
    if (!pst_has_second_limit(&cache->layout))
        return;
    matches->next = find_boundary(cache, matches, BEST_SO_FAR, true);
    matches->end = find_boundary(cache, matches, BEST_FROM_HERE, false);
}

static pst_matches *find_matches(const pst_cache *cache, const pst_vector *operands, pst_selection rows,
                                 pst_arena *arena)
{
    const pst_row_index *index = &cache->index;
    const pst_string *keys = pst_keys_encode(&cache->layout.probe_key, operands, rows, arena);
    const uint32_t *groups = pst_row_index_search(index, keys, rows.count, arena);
    pst_matches *matches = PST_TAKE_ARRAY(arena, pst_matches, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t first = cache->sorted ? index->starts[groups[i]] : 0;
        uint32_t size = (uint32_t)pst_row_index_group_size(index, groups[i]);
        matches[i] = (pst_matches){.group = groups[i], .next = first, .end = first + size};
    }
    if (!cache->sorted || cache->layout.relations.count == 0)
        return matches;
    const pst_string *bounds = pst_keys_encode(&cache->layout.probe_bounds, operands, rows, arena);
    for (size_t i = 0; i < rows.count; i++) {
        matches[i].bounds = bounds[i].bytes;
        narrow(cache, &matches[i]);
    }
    return matches;
}

static pst_matches *cache_search(void *self, pst_evaluation *evaluation, const pst_vector *operands,
                                 pst_selection *rows, pst_arena *arena)
{
    const pst_cache *cache = self;
    if (cache->failure && *cache->failure && rows->count > 0) {
        pst_row_error fault = {.row = rows->rows[0], .is_abort = true, .message = *cache->failure};
        *PST_APPEND(evaluation->memory, *evaluation->errors) = fault;
        rows->count = 0;
    }
    if (cache->is_paged)
        return pst_paged_cache_search(&cache->paged, operands, *rows, arena);
    return find_matches(cache, operands, *rows, arena);
}

/* The member's id if it satisfies every inequality, and otherwise 0. */
static pst_record_id try_member(const pst_cache *cache, const pst_matches *matches, uint32_t position)
{
    if (!cache->sorted)
        return pst_row_index_member(&cache->index, matches->group, 0);
    const sorted_member *member = &cache->sorted[position];
    return pst_inequalities_hold(&cache->layout, member->order.bytes, matches->bounds) ? member->id : 0;
}

static pst_record_id cache_take_first(const void *self, pst_matches *matches)
{
    const pst_cache *cache = self;
    if (cache->is_paged)
        return pst_paged_cache_take(&cache->paged, matches, false);
    pst_record_id id = 0;
    while (!id && matches->next < matches->end)
        id = try_member(cache, matches, matches->next++);
    return id;
}

static pst_record_id cache_take_last(const void *self, pst_matches *matches)
{
    const pst_cache *cache = self;
    if (cache->is_paged)
        return pst_paged_cache_take(&cache->paged, matches, true);
    pst_record_id id = 0;
    while (!id && matches->next < matches->end)
        id = try_member(cache, matches, --matches->end);
    return id;
}

static pst_vector *cache_read(const void *self, const pst_record_id *ids, pst_selection rows, size_t row_count,
                              pst_arena *arena)
{
    const pst_cache *cache = self;
    pst_vector *columns = PST_NEW_ARRAY(arena, pst_vector, cache->layout.outputs.count);
    if (cache->is_paged)
        pst_paged_read(&cache->paged.rows, ids, &cache->layout.outputs, rows, row_count, columns, arena);
    else
        pst_row_store_read(&cache->index.store, ids, &cache->layout.outputs, rows, row_count, columns, arena);
    return columns;
}

static bool cache_is_paged(const void *self)
{
    return ((const pst_cache *)self)->is_paged;
}

static const pst_finder_methods searching = {
    .search = cache_search,
    .take_first = cache_take_first,
    .take_last = cache_take_last,
    .read = cache_read,
    .reads_into_arena = cache_is_paged,
};

static void add_term(pst_cache *cache, pst_cache_term term, size_t operand, pst_arena *arena)
{
    pst_key_part probe = term.part;
    probe.column = operand;
    if (term.relation == PST_EQUAL) {
        *PST_APPEND(arena, cache->layout.source_key.parts) = term.part;
        *PST_APPEND(arena, cache->layout.probe_key.parts) = probe;
        return;
    }
    pst_coded_column coded = {.from = term.part.column, .to = cache->layout.record.count, .kind = term.part.kind};
    term.part.column = coded.to;
    *PST_APPEND(arena, cache->layout.record) = coded;
    *PST_APPEND(arena, cache->layout.order.parts) = term.part;
    *PST_APPEND(arena, cache->layout.probe_bounds.parts) = probe;
    *PST_APPEND(arena, cache->layout.relations) = term.relation;
}

pst_finder pst_add_cache(pst_binder *binder, pst_node *node, const pst_cache_spec *spec, pst_flow source)
{
    pst_cache *cache = PST_NEW(binder->arena, pst_cache);
    pst_key_layout empty = {.is_unicode = spec->rules->is_unicode};
    pst_key_layout ordered = {.is_unicode = spec->rules->is_unicode, .collation = spec->rules->collation};
    *cache = (pst_cache){
        .name = spec->name,
        .failure = spec->failure,
        .is_grouped = spec->is_grouped,
        .source_edge = source.edge,
        .pinned_as = spec->is_dynamic ? "a dynamic cache" : NULL,
        .layout = {.source_key = empty, .probe_key = empty, .probe_bounds = ordered, .order = ordered},
    };
    cache->layout.outputs = spec->outputs;
    PST_EACH (coded, spec->outputs)
        *PST_APPEND(binder->arena, cache->layout.record) = *coded;
    for (size_t i = 0; i < spec->terms.count; i++)
        add_term(cache, spec->terms.items[i], i, binder->arena);
    for (size_t i = 0; i < spec->outputs.count && !spec->keeps_arrival; i++) {
        const pst_coded_column *coded = &spec->outputs.items[i];
        pst_key_part *part = PST_APPEND(binder->arena, cache->layout.order.parts);
        *part = spec->ordering;
        part->column = coded->to;
        part->kind = coded->kind;
    }
    pst_add_step(binder, node, source.stream, &caching, cache);
    return (pst_finder){&searching, cache};
}

const pst_row_index *pst_cache_index(pst_finder finder)
{
    return &((const pst_cache *)finder.self)->index;
}

const pst_key_layout *pst_cache_key(pst_finder finder)
{
    return &((const pst_cache *)finder.self)->layout.probe_key;
}
