#include "engine/exchange/forms.h"

/* Most batches are of lines that follow each other, and then the first is enough. */
void pst_put_origins(pst_buffer *buffer, const pst_batch *batch)
{
    const int64_t *origins = batch->columns[PST_ORIGIN_COLUMN].integers;
    bool follow = batch->row_count > 0;
    for (size_t row = 1; row < batch->row_count; row++)
        follow &= (uint64_t)origins[row] == (uint64_t)origins[0] + row;
    pst_put_bytes(buffer, origins, (follow ? 1 : batch->row_count) * sizeof *origins);
}

void pst_take_origins(pst_packed *packed, pst_batch *batch)
{
    int64_t *origins = batch->columns[PST_ORIGIN_COLUMN].integers;
    pst_string given = pst_take_bytes(packed);
    memcpy(origins, given.bytes, given.length);
    for (size_t row = given.length / sizeof *origins; row < batch->row_count; row++)
        origins[row] = (int64_t)((uint64_t)origins[0] + row);
}

void pst_put_errors(pst_buffer *buffer, pst_row_errors *errors)
{
    pst_put_number(buffer, errors->count);
    PST_EACH (error, *errors) {
        pst_put_number(buffer, error->row);
        pst_put_number(buffer, error->is_abort);
        pst_put_number(buffer, error->is_intended);
        pst_put_text(buffer, error->port);
        pst_put_text(buffer, error->message);
    }
    errors->count = 0;
}

void pst_take_errors(pst_packed *packed, pst_row_errors *errors, pst_arena *arena)
{
    for (uint64_t left = pst_take_number(packed); left > 0; left--) {
        pst_row_error *error = PST_APPEND(arena, *errors);
        error->row = (pst_row)pst_take_number(packed);
        error->is_abort = pst_take_number(packed);
        error->is_intended = pst_take_number(packed);
        error->port = pst_take_text(packed);
        error->message = pst_take_text(packed);
    }
}

static void put_edge(pst_buffer *buffer, const pst_edge *edge, size_t row_count)
{
    bool has_all = edge->rows.count == row_count;
    pst_put_number(buffer, edge->rows.count);
    if (!has_all)
        pst_put_bytes(buffer, edge->rows.rows, edge->rows.count * sizeof(pst_row));
    pst_put_number(buffer, edge->row_types ? edge->rows.count : 0);
    for (size_t i = 0; edge->row_types && i < edge->rows.count; i++)
        pst_buffer_add_byte(buffer, (char)edge->row_types[edge->rows.rows[i]]);
}

static pst_edge take_edge(pst_packed *packed, size_t row_count, pst_arena *arena)
{
    pst_edge edge = {.rows.count = pst_take_number(packed)};
    edge.rows.rows =
        edge.rows.count == row_count ? pst_select_all(arena, row_count).rows : pst_take_copy(packed, arena);
    pst_string given = pst_take_bytes(packed);
    int64_t *types = given.length > 0 ? PST_NEW_ARRAY(arena, int64_t, row_count) : NULL;
    for (size_t i = 0; i < given.length; i++)
        types[edge.rows.rows[i]] = (unsigned char)given.bytes[i];
    edge.row_types = types;
    return edge;
}

void pst_put_cut(pst_buffer *buffer, const pst_cut *cut, const pst_batch *batch, pst_arena *arena)
{
    pst_selection rows = batch->edges[cut->edge].rows;
    put_edge(buffer, &batch->edges[cut->edge], batch->row_count);
    if (cut->columns.count == 0 || rows.count == 0)
        return;
    const pst_string *packed = pst_rows_pack(&cut->columns, batch->columns, rows, arena);
    uint32_t *sizes = PST_TAKE_ARRAY(arena, uint32_t, rows.count);
    size_t total = 0;
    for (size_t i = 0; i < rows.count; i++) {
        sizes[i] = (uint32_t)packed[i].length;
        total += packed[i].length;
    }
    pst_put_bytes(buffer, sizes, rows.count * sizeof *sizes);
    pst_put_bytes(buffer, packed[0].bytes, total);
}

static const char **take_rows(pst_packed *packed, size_t count, pst_arena *arena)
{
    const uint32_t *sizes = pst_take_copy(packed, arena);
    const char *next = pst_take_bytes(packed).bytes;
    const char **cursors = PST_TAKE_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        cursors[i] = next;
        next += sizes[i];
    }
    return cursors;
}

void pst_take_cut(pst_packed *packed, const pst_cut *cut, pst_batch *batch, pst_arena *arena)
{
    batch->edges[cut->edge] = take_edge(packed, batch->row_count, arena);
    pst_selection rows = batch->edges[cut->edge].rows;
    const char **cursors = cut->columns.count > 0 && rows.count > 0 ? take_rows(packed, rows.count, arena) : NULL;
    PST_EACH (coded, cut->columns) {
        /* An earlier cut may have brought other rows of the column. */
        pst_vector earlier = batch->columns[coded->to];
        pst_rows_decode(&(pst_row_layout){.items = coded, .count = 1}, cursors, rows, batch->row_count, batch->columns,
                        arena);
        if (!earlier.nulls)
            continue;
        pst_vector_copy(earlier, batch->columns[coded->to], coded->kind, rows);
        batch->columns[coded->to] = earlier;
    }
}
