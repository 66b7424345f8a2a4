#include "engine/rows/codec.h"

/* A date's nanoseconds fit in the first four of their eight bytes. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the row codec cuts values at their high end");

enum {
    DATE_BYTES = 12
};

typedef uint32_t coded_length;

static size_t least_size(pst_kind kind)
{
    if (pst_kind_has_bytes(kind))
        return sizeof(coded_length);
    return 1 + (kind == PST_DATE ? DATE_BYTES : pst_kind_width(kind));
}

size_t pst_row_layout_least_size(const pst_row_layout *layout)
{
    size_t size = 0;
    PST_EACH (coded, *layout)
        size += least_size(coded->kind);
    return size;
}

size_t pst_row_length(const pst_row_layout *layout, const char *bytes)
{
    size_t size = 0;
    PST_EACH (coded, *layout) {
        coded_length length = 0;
        if (pst_kind_has_bytes(coded->kind))
            memcpy(&length, bytes + size, sizeof length);
        size += least_size(coded->kind) + length - (length > 0);
    }
    return size;
}

bool pst_row_is_sound(const pst_row_layout *layout, pst_string row)
{
    size_t done = 0;
    PST_EACH (coded, *layout) {
        size_t size = least_size(coded->kind);
        if (row.length < done + size)
            return false;
        coded_length length = 0;
        pst_value value = {.date = {0, 0}, .is_null = !row.bytes[done]};
        if (pst_kind_has_bytes(coded->kind))
            memcpy(&length, row.bytes + done, sizeof length);
        else
            memcpy(&value, row.bytes + done + 1, size - 1);
        if (!pst_value_is_sound(coded->kind, value))
            return false;
        done += size + length - (length > 0);
    }
    return done == row.length;
}

void pst_rows_measure(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows, size_t *sizes)
{
    size_t least = pst_row_layout_least_size(layout);
    for (size_t i = 0; i < rows.count; i++)
        sizes[i] += least;
    PST_EACH (coded, *layout) {
        pst_vector column = columns[coded->from];
        for (size_t i = 0; pst_kind_has_bytes(coded->kind) && i < rows.count; i++)
            sizes[i] += column.nulls[rows.rows[i]] ? 0 : column.strings[rows.rows[i]].length;
    }
}

/* width and coded_width are constants at each call, so the copies become plain moves. */
static inline void encode_fixed(pst_vector column, pst_selection rows, char **cursors, size_t width, size_t coded_width)
{
    static const char zeros[sizeof(pst_decimal)];
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.rows[i];
        char *cursor = cursors[i];
        cursor[0] = (char)!column.nulls[row];
        memcpy(cursor + 1, column.nulls[row] ? zeros : (const char *)column.values + row * width, coded_width);
        cursors[i] = cursor + 1 + coded_width;
    }
}

static void encode_strings(pst_vector column, pst_selection rows, char **cursors)
{
    for (size_t i = 0; i < rows.count; i++) {
        bool is_null = column.nulls[rows.rows[i]];
        pst_string text = is_null ? pst_string_of("") : column.strings[rows.rows[i]];
        coded_length length = is_null ? 0 : (coded_length)text.length + 1;
        memcpy(cursors[i], &length, sizeof length);
        cursors[i] = mempcpy(cursors[i] + sizeof length, text.bytes, text.length);
    }
}

void pst_rows_encode(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows, char **cursors)
{
    PST_EACH (coded, *layout) {
        pst_vector column = columns[coded->from];
        if (pst_kind_has_bytes(coded->kind))
            encode_strings(column, rows, cursors);
        else if (coded->kind == PST_DATE)
            encode_fixed(column, rows, cursors, sizeof(pst_date), DATE_BYTES);
        else if (coded->kind == PST_DECIMAL)
            encode_fixed(column, rows, cursors, sizeof(pst_decimal), sizeof(pst_decimal));
        else
            encode_fixed(column, rows, cursors, sizeof(int64_t), sizeof(int64_t));
    }
}

static inline void decode_fixed(const char **cursors, pst_selection rows, pst_vector column, size_t width,
                                size_t coded_width)
{
    for (size_t i = 0; i < rows.count; i++) {
        const char *cursor = cursors[i];
        char *value = (char *)column.values + rows.rows[i] * width;
        column.nulls[rows.rows[i]] = !cursor[0];
        memcpy(value, cursor + 1, coded_width);
        memset(value + coded_width, 0, width - coded_width);
        cursors[i] = cursor + 1 + coded_width;
    }
}

static void decode_strings(const char **cursors, pst_selection rows, pst_vector column)
{
    for (size_t i = 0; i < rows.count; i++) {
        coded_length length;
        memcpy(&length, cursors[i], sizeof length);
        pst_string text = {cursors[i] + sizeof length, length - (length > 0)};
        column.nulls[rows.rows[i]] = length == 0;
        column.strings[rows.rows[i]] = text;
        cursors[i] = text.bytes + text.length;
    }
}

static inline void decode_column(const char **cursors, pst_selection rows, pst_vector column, pst_kind kind)
{
    if (pst_kind_has_bytes(kind))
        decode_strings(cursors, rows, column);
    else if (kind == PST_DATE)
        decode_fixed(cursors, rows, column, sizeof(pst_date), DATE_BYTES);
    else if (kind == PST_DECIMAL)
        decode_fixed(cursors, rows, column, sizeof(pst_decimal), sizeof(pst_decimal));
    else
        decode_fixed(cursors, rows, column, sizeof(int64_t), sizeof(int64_t));
}

void pst_rows_decode(const pst_row_layout *layout, const char **cursors, pst_selection rows, size_t row_count,
                     pst_vector *columns, pst_arena *arena)
{
    PST_EACH (coded, *layout) {
        columns[coded->to] = pst_vector_new(arena, coded->kind, row_count);
        decode_column(cursors, rows, columns[coded->to], coded->kind);
    }
}

void pst_row_decode_into(const pst_row_layout *layout, const char *bytes, pst_row row, const pst_vector *columns)
{
    PST_EACH (coded, *layout)
        decode_column(&bytes, (pst_selection){&row, 1}, columns[coded->to], coded->kind);
}

pst_string *pst_rows_pack(const pst_row_layout *layout, const pst_vector *columns, pst_selection rows, pst_arena *arena)
{
    size_t *sizes = PST_NEW_ARRAY(arena, size_t, rows.count);
    pst_rows_measure(layout, columns, rows, sizes);
    size_t total = 0;
    for (size_t i = 0; i < rows.count; i++)
        total += sizes[i];

    pst_string *packed = PST_TAKE_ARRAY(arena, pst_string, rows.count);
    char **cursors = PST_TAKE_ARRAY(arena, char *, rows.count);
    char *next = pst_arena_take(arena, total);
    for (size_t i = 0; i < rows.count; i++) {
        packed[i] = (pst_string){next, sizes[i]};
        cursors[i] = next;
        next += sizes[i];
    }
    pst_rows_encode(layout, columns, rows, cursors);
    return packed;
}
