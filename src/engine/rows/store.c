#include "engine/rows/store.h"

#include "base/memory.h"

/* Pages double from small, so that a small cache costs little, up to a size that is worth huge pages. */
enum {
    MOST_PAGES = 1 << (PST_RECORD_ID_BITS - PST_PAGE_OFFSET_BITS),
    FIRST_PAGE_BYTES = 64 << 10,
    FULL_PAGE_BYTES = 4 << 20,
    LONGEST_RUN_BYTES = 256 << 10,
    PREFETCH_DISTANCE = 16,
};

void pst_row_store_open(pst_row_store *store, pst_budget *budget)
{
    *store = (pst_row_store){.budget = budget, .pages = pst_allocate_zeroed(MOST_PAGES, sizeof(pst_page))};
    pthread_mutex_init(&store->lock, NULL);
}

void pst_row_store_free(pst_row_store *store)
{
    if (!store->pages)
        return;
    for (size_t page = 1; page <= store->last_page; page++)
        pst_budget_give_back(store->budget, store->pages[page].bytes, store->pages[page].size);
    pst_free(store->pages);
    pthread_mutex_destroy(&store->lock);
    *store = (pst_row_store){0};
}

static void add_page(pst_row_store *store, size_t least_size)
{
    size_t size = store->last_page ? store->pages[store->last_page].size * 2 : FIRST_PAGE_BYTES;
    if (size > FULL_PAGE_BYTES)
        size = FULL_PAGE_BYTES;
    if (size < least_size)
        size = least_size;
    if (++store->last_page == MOST_PAGES)
        pst_out_of_memory();
    store->pages[store->last_page] = (pst_page){pst_budget_take(store->budget, size), size};
    store->used = 0;
}

pst_record_id pst_row_store_reserve(pst_row_store *store, size_t size)
{
    size = (size + 7) / 8 * 8;
    pthread_mutex_lock(&store->lock);
    if (store->used + size >= store->pages[store->last_page].size)
        add_page(store, size);
    pst_record_id id = store->last_page << PST_PAGE_OFFSET_BITS | store->used;
    store->used += size;
    pthread_mutex_unlock(&store->lock);
    return id;
}

/* Reserves for many rows at once, but never so much that a page's end is wasted or an offset overflows. */
static void place_records(pst_row_store *store, const size_t *sizes, size_t count, pst_record_id *ids)
{
    for (size_t first = 0; first < count;) {
        size_t run_bytes = sizes[first];
        size_t end = first + 1;
        while (end < count && run_bytes + sizes[end] <= LONGEST_RUN_BYTES)
            run_bytes += sizes[end++];
        pst_record_id next = pst_row_store_reserve(store, run_bytes);
        for (; first < end; first++) {
            ids[first] = next;
            next += sizes[first];
        }
    }
}

pst_record_id *pst_row_store_add(pst_row_store *store, const pst_string *keys, const pst_row_layout *layout,
                                 const pst_vector *columns, pst_selection rows, pst_arena *arena)
{
    pst_record_id *ids = PST_TAKE_ARRAY(arena, pst_record_id, rows.count);
    size_t *sizes = PST_TAKE_ARRAY(arena, size_t, rows.count);
    char **cursors = PST_TAKE_ARRAY(arena, char *, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        sizes[i] = pst_record_key_size(keys[i]);
    pst_rows_measure(layout, columns, rows, sizes);
    place_records(store, sizes, rows.count, ids);
    for (size_t i = 0; i < rows.count; i++)
        cursors[i] = pst_put_counted(pst_record_bytes(store, ids[i]), keys[i]);
    pst_rows_encode(layout, columns, rows, cursors);
    return ids;
}

static void prefetch_record(const pst_row_store *store, pst_record_id id)
{
    if (!id)
        return;
    const char *bytes = pst_record_bytes(store, id);
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + 64);
}

void pst_row_store_read(const pst_row_store *store, const pst_record_id *ids, const pst_row_layout *layout,
                        pst_selection rows, size_t row_count, pst_vector *columns, pst_arena *arena)
{
    const char *nulls = pst_arena_take_zeroed(arena, pst_row_layout_least_size(layout));
    const char **cursors = PST_TAKE_ARRAY(arena, const char *, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        if (i + PREFETCH_DISTANCE < rows.count)
            prefetch_record(store, ids[i + PREFETCH_DISTANCE]);
        pst_string key = ids[i] ? pst_record_key(store, ids[i]) : (pst_string){nulls, 0};
        cursors[i] = key.bytes + key.length;
    }
    pst_rows_decode(layout, cursors, rows, row_count, columns, arena);
}

void pst_id_list_add(pst_id_list *list, pst_budget *budget, const pst_record_id *ids, size_t count)
{
    if (count == 0)
        return;
    if (list->count + count > list->capacity) {
        pst_id_list larger = {.budget = budget, .count = list->count, .capacity = 2 * (list->count + count)};
        larger.items = pst_budget_take(budget, larger.capacity * sizeof *ids);
        if (list->count)
            memcpy(larger.items, list->items, list->count * sizeof *ids);
        pst_id_list_free(list);
        *list = larger;
    }
    memcpy(list->items + list->count, ids, count * sizeof *ids);
    list->count += count;
}

void pst_id_list_free(pst_id_list *list)
{
    pst_budget_give_back(list->budget, list->items, list->capacity * sizeof *list->items);
    *list = (pst_id_list){0};
}
