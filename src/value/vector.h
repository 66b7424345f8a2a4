/* vector.h - one column of a batch, and the selection that says which of its rows count.
 *
 * A value stays at its row's position whatever is filtered out, so columns made on different branches line up.
 * Only selected rows hold anything: the others are not initialised, and the value of a NULL row means nothing.
 * Vectors and selections borrow their memory, usually from the arena of the batch.
 */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "value/date.h"
#include "value/decimal.h"
#include "value/type.h"

typedef uint32_t pst_row;

/* Row positions, ascending. */
typedef struct {
    const pst_row *rows;
    size_t count;
} pst_selection;

/* Loops with row at each selected position in turn. */
#define PST_EACH_ROW(row, selection)                                                                                   \
    for (size_t each_##row = 0, end_##row = (selection).count, (row) = 0;                                              \
         each_##row < end_##row && ((row) = (selection).rows[each_##row], true); each_##row++)

typedef struct {
    union {
        void *values;
        int64_t *integers;
        double *doubles;
        pst_decimal *decimals;
        pst_date *dates;
        pst_string *strings; /* also binary values */
    };
    bool *nulls;
} pst_vector;

/* One value outside a batch, such as a parameter or the content of a variable port. */
typedef struct {
    union {
        int64_t integer;
        double number;
        pst_decimal decimal;
        pst_date date;
        pst_string string;
    };
    bool is_null;
} pst_value;

/* What a row asks of its target. The numbers are PowerCenter's. */
typedef enum {
    PST_ROW_INSERT,
    PST_ROW_UPDATE,
    PST_ROW_DELETE,
    PST_ROW_REJECT,
} pst_row_type;

/* Room for row_count values and their NULL flags, none of them initialised. */
pst_vector pst_vector_new(pst_arena *arena, pst_kind kind, size_t row_count);
void pst_vector_fill(pst_vector vector, pst_kind kind, pst_selection rows, pst_value value);
/* Copies the selected rows to the same positions. Strings stay views of the same bytes. */
void pst_vector_copy(pst_vector to, pst_vector from, pst_kind kind, pst_selection rows);
/* A new vector whose row i is row positions[i] of from. Positions may repeat and come in any order. */
pst_vector pst_vector_gather(pst_arena *arena, pst_vector from, pst_kind kind, const pst_row *positions, size_t count);

static inline pst_value pst_vector_get(pst_vector vector, pst_kind kind, size_t row)
{
    pst_value value = {.is_null = vector.nulls[row]};
    if (pst_kind_width(kind) == sizeof(int64_t))
        memcpy(&value.integer, vector.integers + row, sizeof(int64_t));
    else
        memcpy(&value.date, vector.dates + row, sizeof(pst_date));
    return value;
}

static inline void pst_vector_set(pst_vector vector, pst_kind kind, size_t row, pst_value value)
{
    vector.nulls[row] = value.is_null;
    if (pst_kind_width(kind) == sizeof(int64_t))
        memcpy(vector.integers + row, &value.integer, sizeof(int64_t));
    else
        memcpy(vector.dates + row, &value.date, sizeof(pst_date));
}

/* Zero, the empty string or 0001-01-01: what a variable port starts with. */
pst_value pst_value_zero(pst_kind kind);
/* For bits from a file: whether they are a value of the kind. The bytes of a string are not looked at. */
bool pst_value_is_sound(pst_kind kind, pst_value value);
/* Orders two values that are not NULL. */
int pst_value_compare(pst_kind kind, pst_value left, pst_value right);

pst_selection pst_select_all(pst_arena *arena, size_t row_count);
pst_selection pst_selection_intersect(pst_arena *arena, pst_selection left, pst_selection right);
/* The rows of left that are not in right. */
pst_selection pst_selection_subtract(pst_arena *arena, pst_selection left, pst_selection right);
/* The rows before limit. */
pst_selection pst_selection_before(pst_selection rows, size_t limit);
