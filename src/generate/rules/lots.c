/* What each row draws. The dimensions of a unique key spell one number, and a permutation gives each row its own. */
#include "generate/rules/maker.h"
#include "mask/cipher/cycle.h"
#include "mask/values.h"

#include <inttypes.h>

#define LARGEST_GROUP (UINT64_C(1) << 62)

struct pst_unique_group {
    uint64_t size;
    uint64_t salt;
    bool is_within_parent; /* the key holds the link that the rows are counted by, so only siblings must differ */
    bool has_links;        /* new rows have new parents, so they differ from those that the target has */
};

uint64_t pst_salt_of(const char *name, uint64_t more)
{
    return pst_mix(pst_mask_digest(PST_STRING, (pst_value){.string = pst_string_of(name)}, true).low, more);
}

pst_block *pst_draw_blocks(const pst_making *making, const pst_made_table *table, uint64_t salt, pst_wanted_rows wanted)
{
    pst_block *blocks = PST_TAKE_ARRAY(wanted.arena, pst_block, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        blocks[i] = (pst_block){table->existing_rows + wanted.rows[i], salt};
    pst_aes_encrypt(making->aes, blocks, wanted.count);
    return blocks;
}

uint64_t pst_parent_row_of(const pst_made_table *table, uint64_t row)
{
    uint64_t low = 0;
    for (uint64_t high = table->per->parent->row_count - 1; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (table->first_children[middle + 1] <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static pst_cycle_place place_of(const pst_made_table *table, const pst_unique_group *group, uint64_t row)
{
    if (!group->is_within_parent)
        return (pst_cycle_place){row + (group->has_links ? 0 : table->existing_rows), group->size, group->salt};
    uint64_t parent_row = pst_parent_row_of(table, row);
    return (pst_cycle_place){row - table->first_children[parent_row], group->size, pst_mix(group->salt, parent_row)};
}

pst_lot *pst_draw_lots(const pst_making *making, const pst_made_table *table, const pst_dimension *dimension,
                       pst_wanted_rows wanted)
{
    const pst_block *blocks = pst_draw_blocks(making, table, dimension->salt, wanted);
    pst_lot *lots = PST_TAKE_ARRAY(wanted.arena, pst_lot, wanted.count);
    for (size_t i = 0; i < wanted.count; i++) {
        lots[i] = (pst_lot){.row = wanted.rows[i], .draw = blocks[i], .arena = wanted.arena};
        lots[i].index = pst_draw_below(&lots[i].draw, dimension->size);
    }
    if (!dimension->group)
        return lots;
    pst_cycle_place *places = PST_TAKE_ARRAY(wanted.arena, pst_cycle_place, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        places[i] = place_of(table, dimension->group, wanted.rows[i]);
    pst_cycle_advance(making->aes, places, wanted.count);
    for (size_t i = 0; i < wanted.count; i++)
        lots[i].index = places[i].value / dimension->stride % dimension->group_size;
    return lots;
}

bool pst_key_holds(const pst_made_columns *key, const pst_made_columns *columns)
{
    size_t found_count = 0;
    PST_EACH (column, *columns) {
        PST_EACH (member, *key)
            found_count += *member == *column;
    }
    return found_count == columns->count;
}

pst_made_keys pst_unique_keys_of(const pst_made_table *table, pst_arena *arena)
{
    pst_made_keys all = {0};
    PST_EACH (index, table->shape->indexes) {
        pst_made_columns key = {0};
        for (size_t i = 0; index->kind != PST_INDEX_PLAIN && i < index->columns.count; i++) {
            pst_made_column *column = pst_made_column_named(table, index->columns.items[i]);
            if (column)
                *PST_APPEND(arena, key) = column;
        }
        if (key.count > 0)
            *PST_APPEND(arena, all) = key;
    }
    PST_EACH (column, table->columns) {
        if ((*column)->must_be_unique)
            *PST_APPEND(arena, all) = (pst_made_columns){.items = column, .count = 1};
    }
    pst_made_keys keys = {0};
    for (size_t width = 1; width <= table->columns.count; width++) {
        PST_EACH (key, all) {
            if (key->count == width)
                *PST_APPEND(arena, keys) = *key;
        }
    }
    return keys;
}

static void add_dimension(pst_unique_group *group, pst_dimension *dimension)
{
    uint64_t room = LARGEST_GROUP / group->size;
    if (dimension->group || dimension->size == 0)
        return;
    dimension->group = group;
    dimension->stride = group->size;
    dimension->group_size = dimension->size < room ? dimension->size : room;
    group->size *= dimension->group_size;
}

/* Whether the link gives all its columns their values. */
static bool stands_alone(const pst_made_link *link)
{
    PST_EACH (column, link->columns) {
        if ((*column)->link != link)
            return false;
    }
    return true;
}

static bool is_settled(const pst_made_columns *key, bool is_within_parent)
{
    PST_EACH (column, *key) {
        const pst_maker *maker = (*column)->maker;
        if (maker->is_unique_by_row && (!(*column)->counts_within_parent || is_within_parent))
            return true;
    }
    return false;
}

static pst_status refuse_key(const pst_made_table *table, const pst_made_columns *key, const pst_unique_group *group,
                             uint64_t needed, pst_error *error)
{
    const pst_yaml *node = table->node;
    pst_buffer names = {0};
    PST_EACH (column, *key) {
        pst_buffer_add_format(&names, "%s%s", names.length ? ", " : "", (*column)->shape->name);
        node = (*column)->node ? (*column)->node : node;
    }
    pst_status status = pst_yaml_fail(node, error,
                                      "%s needs %" PRIu64
                                      " different values of the key (%.*s)%s, and its rules can promise only %" PRIu64,
                                      table->name, needed, (int)names.length, names.bytes,
                                      group->is_within_parent ? " for one parent" : "", group->size);
    pst_buffer_free(&names);
    return status;
}

static pst_status group_key(pst_making *making, pst_made_table *table, const pst_made_columns *key, pst_error *error)
{
    pst_unique_group *group = PST_NEW(making->arena, pst_unique_group);
    *group = (pst_unique_group){.size = 1, .salt = key->items[0]->maker->dimension.salt};
    group->is_within_parent = table->per && pst_key_holds(key, &table->per->columns);
    if (is_settled(key, group->is_within_parent))
        return PST_OK;
    PST_EACH (link, table->links) {
        if (*link == table->per || !pst_key_holds(key, &(*link)->columns) || !stands_alone(*link))
            continue;
        add_dimension(group, &(*link)->dimension);
        group->has_links = true;
    }
    PST_EACH (column, *key) {
        if (!(*column)->link)
            add_dimension(group, &(*column)->maker->dimension);
    }
    uint64_t needed = table->row_count + (group->has_links ? 0 : table->existing_rows);
    needed = group->is_within_parent ? table->most_children : needed;
    if (needed <= group->size || table->row_count == 0)
        return PST_OK;
    if (!table->may_shrink || table->per || needed - group->size >= table->row_count || group->size == 1)
        return refuse_key(table, key, group, needed, error);
    table->row_count -= needed - group->size;
    return PST_OK;
}

pst_status pst_group_unique_keys(pst_making *making, pst_made_table *table, pst_error *error)
{
    PST_EACH (link, table->links) {
        (*link)->dimension = (pst_dimension){(*link)->parent->row_count,
                                             .salt = pst_mix((*link)->columns.items[0]->maker->dimension.salt, 1)};
    }
    PST_EACH (column, table->columns)
        (*column)->maker->dimension.group = NULL;
    pst_made_keys keys = pst_unique_keys_of(table, making->arena);
    PST_EACH (key, keys) {
        bool is_implied = false;
        for (const pst_made_columns *narrower = keys.items; narrower < key; narrower++)
            is_implied = is_implied || pst_key_holds(key, narrower);
        if (!is_implied)
            PST_TRY(group_key(making, table, key, error));
    }
    return PST_OK;
}
