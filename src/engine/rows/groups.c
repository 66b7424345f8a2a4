#include "engine/rows/groups.h"

/* Reserved at a time, so that the tables of one store seldom meet at its lock. */
enum {
    SPARE_BYTES = 8 << 10
};

void pst_group_table_open(pst_group_table *groups, pst_row_store *store, size_t state_size)
{
    *groups = (pst_group_table){.store = store, .state_size = state_size};
    pst_key_table_open(&groups->table, store, 0);
}

void pst_group_table_free(pst_group_table *groups)
{
    pst_key_table_free(&groups->table);
    pst_id_list_free(&groups->ids);
}

char *pst_group_table_add(pst_group_table *groups, size_t slot, uint64_t hash, pst_string key, size_t row_size)
{
    size_t size = (groups->state_size + pst_record_key_size(key) + row_size + 7) / 8 * 8;
    if (size > groups->spare_size) {
        groups->spare_size = size > SPARE_BYTES ? size : SPARE_BYTES;
        groups->spare = pst_row_store_reserve(groups->store, groups->spare_size);
    }
    pst_record_id id = groups->spare + groups->state_size;
    groups->spare += size;
    groups->spare_size -= size;
    pst_key_table_put(&groups->table, slot, hash, id);
    pst_id_list_add(&groups->ids, groups->store->budget, &id, 1);
    return pst_put_counted(pst_record_bytes(groups->store, id), key);
}
