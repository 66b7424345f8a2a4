#include "connect/database/writer/seen_keys.h"

void pst_seen_keys_open(pst_seen_keys *seen, pst_budget *budget)
{
    pst_row_store_open(&seen->store, budget);
    pst_key_table_open(&seen->table, &seen->store, 0);
}

bool pst_seen_keys_add(pst_seen_keys *seen, const pst_vector *columns, pst_row row)
{
    pst_arena_reset(&seen->scratch);
    const pst_string *key = pst_keys_encode(&seen->layout, columns, (pst_selection){&row, 1}, &seen->scratch);
    uint64_t hash = *pst_keys_hash(key, 1, &seen->scratch);
    pst_key_table_make_room(&seen->table, 1);
    size_t slot = pst_key_table_search(&seen->table, hash, *key);
    if (pst_key_table_record(&seen->table, slot))
        return false;
    pst_record_id id = pst_row_store_reserve(&seen->store, pst_record_key_size(*key));
    pst_put_counted(pst_record_bytes(&seen->store, id), *key);
    pst_key_table_put(&seen->table, slot, hash, id);
    return true;
}

void pst_seen_keys_free(pst_seen_keys *seen)
{
    pst_key_table_free(&seen->table);
    pst_row_store_free(&seen->store);
    pst_arena_free(&seen->scratch);
}
