#include "connect/database/writer/unit.h"

#include "base/memory.h"
#include "connect/database/writer/load.h"

#include <math.h>

enum {
    UNLIMITED_WIDTH = 64, /* what a column without a limit counts for */
    MOST_ROWS = 16384,
    FEWEST_ROWS = 64,
};

static size_t widest_row(const pst_table *table)
{
    size_t width = 0;
    PST_EACH (column, table->linked) {
        pst_type type = table->spec->columns[*column].type;
        size_t length = type.precision >= PST_UNLIMITED && pst_database_has_bulk_paths(table->load->database)
                            ? UNLIMITED_WIDTH
                            : (size_t)type.precision;
        width += pst_kind_width(type.kind) + (pst_kind_has_bytes(type.kind) ? length : 0);
    }
    return width;
}

size_t pst_unit_rows_for(const pst_tables *tables)
{
    size_t rows = MOST_ROWS;
    PST_EACH (table, *tables) {
        while (rows > FEWEST_ROWS && rows * widest_row(*table) > PST_UNIT_BYTES)
            rows /= 2;
    }
    return rows;
}

pst_unit *pst_unit_new(const pst_tables *tables, size_t capacity)
{
    pst_unit *unit = pst_allocate_zeroed(1, sizeof *unit);
    unit->rows = PST_TAKE_ARRAY(&unit->arena, pst_unit_row, capacity);
    unit->parts = PST_NEW_ARRAY(&unit->arena, pst_unit_part, tables->count);
    unit->ahead.rows = pst_select_all(&unit->arena, capacity).rows;
    unit->part_count = tables->count;
    PST_EACH (table, *tables) {
        const pst_connector_spec *spec = (*table)->spec;
        pst_vector *columns = PST_NEW_ARRAY(&unit->arena, pst_vector, spec->column_count);
        PST_EACH (column, (*table)->linked)
            columns[*column] = pst_vector_new(&unit->arena, spec->columns[*column].type.kind, capacity);
        unit->parts[(*table)->position].columns = columns;
    }
    unit->empty = pst_arena_position(&unit->arena);
    return unit;
}

static double stored_double(double number, const pst_column_storage *storage)
{
    bool is_whole = fabs(number) < 0x1p63 && (double)(int64_t)number == number;
    return storage->needs_rounding && !is_whole ? pst_double_round(number, storage->scale, PST_HALF_AWAY_FROM_ZERO)
                                                : number;
}

static pst_decimal stored_decimal(pst_decimal number, const pst_column_storage *storage)
{
    bool is_too_fine = storage->needs_rounding && pst_decimal_scale(number) > storage->scale;
    return is_too_fine ? pst_decimal_round(number, storage->scale, PST_HALF_AWAY_FROM_ZERO) : number;
}

/* Returns roughly the bytes that it takes. Going through a pst_value here would double the cost of a bulk load. */
static size_t copy_value(const pst_vector *from, size_t row, pst_kind kind, const pst_column_storage *storage,
                         const pst_vector *to, size_t slot, pst_arena *arena)
{
    to->nulls[slot] = from->nulls[row];
    if (from->nulls[row])
        return pst_kind_width(kind);
    if (pst_kind_has_bytes(kind)) {
        size_t length = from->strings[row].length;
        to->strings[slot].bytes = pst_arena_copy(arena, from->strings[row].bytes, length);
        to->strings[slot].length = length;
        return pst_kind_width(kind) + length;
    }
    if (kind == PST_DOUBLE)
        to->doubles[slot] = stored_double(from->doubles[row], storage);
    else if (kind == PST_DECIMAL)
        to->decimals[slot] = stored_decimal(from->decimals[row], storage);
    else if (kind == PST_DATE)
        to->dates[slot] = from->dates[row];
    else
        to->integers[slot] = from->integers[row];
    return pst_kind_width(kind);
}

pst_unit_row *pst_unit_add(pst_unit *unit, pst_table *table, const pst_offered_row *offered)
{
    pst_unit_part *part = &unit->parts[table->position];
    size_t slot = part->count++;
    size_t bytes = sizeof(pst_unit_row);
    PST_EACH (column, table->linked)
        bytes += copy_value(&offered->columns[*column], offered->row, table->spec->columns[*column].type.kind,
                            &table->storage[*column], &part->columns[*column], slot, &unit->arena);
    unit->bytes += bytes;
    pst_unit_row *row = &unit->rows[unit->count++];
    *row = (pst_unit_row){
        .table = table, .origin = offered->origin, .slot = (pst_row)slot, .type = (uint8_t)offered->type};
    return row;
}

void pst_unit_reject(pst_unit *unit, pst_unit_row *row, pst_rejection rejection)
{
    rejection.row = row->slot;
    rejection.message = pst_arena_text(&unit->arena, rejection.message);
    row->rejection = pst_arena_copy(&unit->arena, &rejection, sizeof rejection);
}

void pst_unit_clear(pst_unit *unit)
{
    pst_arena_rewind(&unit->arena, unit->empty);
    unit->count = 0;
    unit->ahead.count = 0;
    unit->bytes = 0;
    for (size_t i = 0; i < unit->part_count; i++)
        unit->parts[i].count = 0;
}

void pst_unit_free(pst_unit *unit)
{
    pst_arena_free(&unit->arena);
    pst_free(unit);
}
