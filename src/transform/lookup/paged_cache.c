#include "transform/lookup/paged_cache.h"

#include <inttypes.h>

/* Nothing is read until the first match is wanted, so that one block serves both to find and to fetch it. */
typedef struct pst_paged_probe {
    pst_paged_reader *reader;
    pst_string key; /* the bounds follow its bytes */
    bool is_located;
} paged_probe;

static pst_string joined(pst_string left, pst_string right, pst_arena *arena)
{
    char *bytes = pst_arena_take(arena, left.length + right.length);
    memcpy(mempcpy(bytes, left.bytes, left.length), right.bytes, right.length);
    return (pst_string){bytes, left.length + right.length};
}

void pst_paged_cache_add(pst_paged_cache *cache, pst_run *run, const pst_record *records, size_t count,
                         pst_arena *scratch)
{
    if (!pst_disk_sort_is_open(&cache->sort))
        pst_disk_sort_open(&cache->sort, run, cache->name);
    pst_selection rows = pst_select_all(scratch, count);
    const char **cursors = PST_TAKE_ARRAY(scratch, const char *, count);
    for (size_t i = 0; i < count; i++)
        cursors[i] = records[i].row.bytes;
    pst_vector *columns = PST_NEW_ARRAY(scratch, pst_vector, cache->layout->record.count);
    pst_rows_decode(&cache->layout->record, cursors, rows, count, columns, scratch);
    const pst_string *orders = pst_keys_encode(&cache->layout->order, columns, rows, scratch);
    for (size_t i = 0; i < count; i++) {
        cache->run_count += pst_last_key_changes(&cache->last_key, records[i].key);
        pst_disk_sort_add(&cache->sort, (pst_record){joined(records[i].key, orders[i], scratch), records[i].row});
    }
}

static size_t length_of_parts(const pst_key_layout *layout, const char *bytes)
{
    size_t length = 0;
    PST_EACH (part, layout->parts)
        length += pst_key_part_length(part, bytes + length);
    return length;
}

static void write_rows(pst_paged_cache *cache)
{
    pst_disk_sort *sort = &cache->sort;
    pst_last_key_free(&cache->last_key);
    for (const pst_record *record; (record = pst_disk_sort_peek(sort)); pst_disk_sort_advance(sort)) {
        pst_string key = {record->key.bytes, length_of_parts(&cache->layout->source_key, record->key.bytes)};
        cache->key_count += pst_last_key_changes(&cache->last_key, key);
        key.length += length_of_parts(&cache->layout->probe_bounds, key.bytes + key.length);
        pst_paged_add(&cache->rows, (pst_record){key, record->row});
    }
    pst_disk_sort_free(sort);
    pst_paged_seal(&cache->rows);
}

static const char *best_of_block(pst_paged_cache *cache, pst_paged_reader *reader, const pst_paged_block *block)
{
    const pst_cache_layout *layout = cache->layout;
    const char *best = NULL;
    pst_record record;
    for (uint64_t row = block->first; row < block[1].first && pst_paged_get(reader, row, &record); row++) {
        const char *bounds = record.key.bytes + length_of_parts(&layout->source_key, record.key.bytes);
        best = pst_better_bound(layout, best, pst_next_bound(layout, 0, bounds));
    }
    return best ? pst_arena_copy(&cache->arena, best, pst_bound_at(layout, 1, best).length) : NULL;
}

static void grow_tree(pst_paged_cache *cache)
{
    size_t block_count = cache->rows.blocks.count - 1;
    for (cache->leaf_count = 1; cache->leaf_count < block_count;)
        cache->leaf_count *= 2;
    cache->best = PST_NEW_ARRAY(&cache->arena, const char *, 2 * cache->leaf_count);
    pst_paged_reader reader = pst_paged_reader_new(&cache->rows, &cache->arena);
    for (size_t block = 0; block < block_count; block++)
        cache->best[cache->leaf_count + block] = best_of_block(cache, &reader, &cache->rows.blocks.items[block]);
    for (size_t node = cache->leaf_count - 1; node > 0; node--)
        cache->best[node] = pst_better_bound(cache->layout, cache->best[2 * node], cache->best[2 * node + 1]);
    pst_budget_recount(&cache->rows.budget, &cache->rows.counted_bytes, cache->rows.arena.held + cache->arena.held);
}

pst_status pst_paged_cache_seal(pst_paged_cache *cache, pst_run *run, pst_error *error)
{
    if (cache->sort.record_count > UINT32_MAX)
        return pst_fail(error, PST_FAILED, "%s: its cache has %" PRIu64 " rows, and the limit is %" PRIu32, cache->name,
                        cache->sort.record_count, UINT32_MAX);
    pst_disk_sort_seal(&cache->sort);
    pst_paged_open(&cache->rows, run, cache->name, pst_paged_block_size(&cache->sort));
    write_rows(cache);
    if (pst_has_second_limit(cache->layout))
        grow_tree(cache);
    return run->has_failed ? pst_fail(error, PST_FAILED, "%s", run->failure.message) : PST_OK;
}

void pst_paged_cache_free(pst_paged_cache *cache)
{
    pst_disk_sort_free(&cache->sort);
    pst_last_key_free(&cache->last_key);
    pst_paged_free(&cache->rows);
    pst_arena_free(&cache->arena);
}

pst_matches *pst_paged_cache_search(const pst_paged_cache *cache, const pst_vector *operands, pst_selection rows,
                                    pst_arena *arena)
{
    const pst_string *keys = pst_keys_encode(&cache->layout->probe_key, operands, rows, arena);
    const pst_string *bounds = pst_keys_encode(&cache->layout->probe_bounds, operands, rows, arena);
    pst_paged_reader *reader = PST_NEW(arena, pst_paged_reader);
    *reader = pst_paged_reader_new(&cache->rows, arena);
    paged_probe *probes = PST_TAKE_ARRAY(arena, paged_probe, rows.count);
    pst_matches *matches = PST_TAKE_ARRAY(arena, pst_matches, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        probes[i] = (paged_probe){.reader = reader, .key = {joined(keys[i], bounds[i], arena).bytes, keys[i].length}};
        matches[i] = (pst_matches){.paged = &probes[i]};
    }
    return matches;
}

/* Finds the rows with the key that satisfy the first inequality, unless that is a "not equal". */
static void locate(const pst_cache_layout *layout, pst_matches *matches)
{
    paged_probe *probe = matches->paged;
    pst_comparator relation = layout->relations.count ? layout->relations.items[0] : PST_NOT_EQUAL;
    pst_string limited = probe->key;
    if (relation != PST_NOT_EQUAL)
        limited.length += pst_bound_at(layout, 0, limited.bytes + limited.length).length;
    bool limits_end = pst_wants_low_values(relation);
    matches->next = (uint32_t)pst_paged_seek(probe->reader, limits_end ? probe->key : limited, relation == PST_GREATER);
    matches->end = (uint32_t)pst_paged_seek(probe->reader, limits_end ? limited : probe->key, relation != PST_LESS);
    probe->is_located = true;
}

static bool may_hold(const pst_paged_cache *cache, size_t node, const char *bound)
{
    return cache->best[node] && pst_inequality_holds(cache->layout, 1, cache->best[node], bound);
}

/* The nearest block after this one, or before it, that may satisfy the second inequality; NULL if there is none. */
static const pst_paged_block *promising_block(const pst_paged_cache *cache, size_t block, const char *bound,
                                              bool goes_back)
{
    size_t near_side = goes_back ? 1 : 0;
    size_t node = cache->leaf_count + block;
    while (node > 1 && !(node % 2 == near_side && may_hold(cache, node ^ 1, bound)))
        node /= 2;
    if (node == 1)
        return NULL;
    for (node ^= 1; node < cache->leaf_count;) {
        node = 2 * node + near_side;
        node ^= !may_hold(cache, node, bound);
    }
    return &cache->rows.blocks.items[node - cache->leaf_count];
}

static void skip_hopeless_blocks(const pst_paged_cache *cache, pst_matches *matches, bool takes_last)
{
    const paged_probe *probe = matches->paged;
    const char *bound = pst_next_bound(cache->layout, 0, probe->key.bytes + probe->key.length);
    size_t block = pst_paged_block_of(probe->reader, takes_last ? matches->end - 1 : matches->next);
    if (may_hold(cache, cache->leaf_count + block, bound))
        return;
    const pst_paged_block *promising = promising_block(cache, block, bound, takes_last);
    if (!promising)
        matches->next = matches->end;
    else if (takes_last)
        matches->end = (uint32_t)promising[1].first;
    else
        matches->next = (uint32_t)promising->first;
}

pst_record_id pst_paged_cache_take(const pst_paged_cache *cache, pst_matches *matches, bool takes_last)
{
    const paged_probe *probe = matches->paged;
    if (!probe->is_located)
        locate(cache->layout, matches);
    while (matches->next < matches->end) {
        if (cache->best)
            skip_hopeless_blocks(cache, matches, takes_last);
        if (matches->next >= matches->end)
            break;
        uint32_t position = takes_last ? --matches->end : matches->next++;
        pst_record record;
        if (!pst_paged_get(probe->reader, position, &record))
            break;
        size_t length = probe->key.length;
        if (pst_inequalities_hold(cache->layout, record.key.bytes + length, probe->key.bytes + length))
            return pst_paged_id(probe->reader, position);
    }
    return 0;
}
