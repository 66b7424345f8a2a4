/* store.h - rows that an operator keeps, in pages drawn from the session's budget.
 *
 * A record is a key followed by a row, and is known by its page and offset. Threads may add records at the same time,
 * and records never move. A zeroed store or id list is empty, and may be freed.
 */
#pragma once

#include "base/budget.h"
#include "engine/rows/codec.h"

#include <pthread.h>

/* The page number above the offset, in PST_RECORD_ID_BITS bits. No record has the id 0. */
typedef uint64_t pst_record_id;

enum {
    PST_PAGE_OFFSET_BITS = 24,
    PST_RECORD_ID_BITS = 40,
};

typedef struct {
    char *bytes;
    size_t size;
} pst_page;

typedef struct {
    pst_budget *budget;
    pst_page *pages;
    pthread_mutex_t lock; /* over the rest */
    size_t last_page;
    size_t used; /* of the last page */
} pst_row_store;

void pst_row_store_open(pst_row_store *store, pst_budget *budget);
void pst_row_store_free(pst_row_store *store);

/* Zeroed bytes, aligned to 8. */
pst_record_id pst_row_store_reserve(pst_row_store *store, size_t size);
/* Adds a record for each row, and returns their ids in the arena. keys is by position in rows. */
pst_record_id *pst_row_store_add(pst_row_store *store, const pst_string *keys, const pst_row_layout *layout,
                                 const pst_vector *columns, pst_selection rows, pst_arena *arena);
/* Makes the layout's columns from the records, one for each of rows. The id 0 gives a row of NULLs. */
void pst_row_store_read(const pst_row_store *store, const pst_record_id *ids, const pst_row_layout *layout,
                        pst_selection rows, size_t row_count, pst_vector *columns, pst_arena *arena);

static inline char *pst_record_bytes(const pst_row_store *store, pst_record_id id)
{
    return store->pages[id >> PST_PAGE_OFFSET_BITS].bytes + (id & ((1U << PST_PAGE_OFFSET_BITS) - 1));
}

static inline pst_string pst_record_key(const pst_row_store *store, pst_record_id id)
{
    return pst_counted_at(pst_record_bytes(store, id));
}

static inline size_t pst_record_key_size(pst_string key)
{
    return sizeof(uint32_t) + key.length;
}

/* Ids in an order, in memory from the budget. One thread at a time. */
typedef struct {
    pst_budget *budget;
    pst_record_id *items;
    size_t count;
    size_t capacity;
} pst_id_list;

void pst_id_list_add(pst_id_list *list, pst_budget *budget, const pst_record_id *ids, size_t count);
void pst_id_list_free(pst_id_list *list);
