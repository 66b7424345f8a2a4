#include "value/vector.h"

pst_vector pst_vector_new(pst_arena *arena, pst_kind kind, size_t row_count)
{
    size_t value_bytes = row_count * pst_kind_width(kind);
    char *memory = pst_arena_take(arena, value_bytes + row_count);
    return (pst_vector){.values = memory, .nulls = (bool *)(memory + value_bytes)};
}

void pst_vector_fill(pst_vector vector, pst_kind kind, pst_selection rows, pst_value value)
{
    PST_EACH_ROW (row, rows)
        pst_vector_set(vector, kind, row, value);
}

/* Called with a constant width, so that each caller gets a loop of plain moves. */
static inline void move_values(pst_vector to, const pst_row *to_rows, pst_vector from, pst_selection rows, size_t width)
{
    for (size_t i = 0; i < rows.count; i++) {
        size_t source = rows.rows[i];
        size_t destination = to_rows ? to_rows[i] : i;
        memcpy((char *)to.values + destination * width, (const char *)from.values + source * width, width);
        to.nulls[destination] = from.nulls[source];
    }
}

void pst_vector_copy(pst_vector to, pst_vector from, pst_kind kind, pst_selection rows)
{
    if (pst_kind_width(kind) == 8)
        move_values(to, rows.rows, from, rows, 8);
    else
        move_values(to, rows.rows, from, rows, 16);
}

pst_vector pst_vector_gather(pst_arena *arena, pst_vector from, pst_kind kind, const pst_row *positions, size_t count)
{
    pst_vector to = pst_vector_new(arena, kind, count);
    if (pst_kind_width(kind) == 8)
        move_values(to, NULL, from, (pst_selection){positions, count}, 8);
    else
        move_values(to, NULL, from, (pst_selection){positions, count}, 16);
    return to;
}

pst_value pst_value_zero(pst_kind kind)
{
    if (pst_kind_has_bytes(kind))
        return (pst_value){.string = pst_string_of("")};
    return (pst_value){.date = {0, 0}};
}

bool pst_value_is_sound(pst_kind kind, pst_value value)
{
    const uint64_t nanoseconds_in_second = 1000000000;
    if (value.is_null || pst_kind_has_bytes(kind))
        return true;
    if (kind == PST_DATE)
        return pst_date_is_in_range(value.date) && (uint64_t)value.date.nanoseconds < nanoseconds_in_second;
    return kind != PST_DECIMAL || pst_decimal_is_sound(value.decimal);
}

int pst_value_compare(pst_kind kind, pst_value left, pst_value right)
{
    switch (kind) {
    case PST_DOUBLE:
        return (left.number > right.number) - (left.number < right.number);
    case PST_DECIMAL:
        return pst_decimal_compare(left.decimal, right.decimal);
    case PST_DATE:
        return pst_date_compare(left.date, right.date);
    case PST_STRING:
    case PST_BINARY:
        return pst_string_compare(left.string, right.string);
    default:
        return (left.integer > right.integer) - (left.integer < right.integer);
    }
}

pst_selection pst_select_all(pst_arena *arena, size_t row_count)
{
    pst_row *rows = PST_TAKE_ARRAY(arena, pst_row, row_count);
    for (size_t row = 0; row < row_count; row++)
        rows[row] = (pst_row)row;
    return (pst_selection){rows, row_count};
}

static pst_selection keep_by_membership(pst_arena *arena, pst_selection left, pst_selection right, bool keep_members)
{
    pst_row *kept = PST_TAKE_ARRAY(arena, pst_row, left.count);
    size_t count = 0;
    size_t next = 0;
    PST_EACH_ROW (row, left) {
        while (next < right.count && right.rows[next] < row)
            next++;
        bool is_member = next < right.count && right.rows[next] == row;
        kept[count] = (pst_row)row;
        count += is_member == keep_members;
    }
    return (pst_selection){kept, count};
}

pst_selection pst_selection_intersect(pst_arena *arena, pst_selection left, pst_selection right)
{
    if (left.rows == right.rows && left.count == right.count)
        return left;
    return keep_by_membership(arena, left, right, true);
}

pst_selection pst_selection_subtract(pst_arena *arena, pst_selection left, pst_selection right)
{
    return right.count ? keep_by_membership(arena, left, right, false) : left;
}

pst_selection pst_selection_before(pst_selection rows, size_t limit)
{
    while (rows.count && rows.rows[rows.count - 1] >= limit)
        rows.count--;
    return rows;
}
