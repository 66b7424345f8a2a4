/* unit.h - rows that wait for the database, in source order across the tables of a load. A unit owns its values. */
#pragma once

#include "connect/database/writer/table.h"

typedef PST_LIST(pst_table *) pst_tables;

/* A row of a batch, borrowed. */
typedef struct {
    const pst_vector *columns;
    pst_row row;
    pst_row_type type;
    int64_t origin;
    const pst_rejection *misfit; /* NULL unless a value is too large for its column */
} pst_offered_row;

typedef struct {
    pst_table *table;
    const pst_rejection *rejection; /* NULL unless the writer or the database has refused it */
    int64_t origin;
    uint64_t affected; /* by the last attempt */
    pst_row slot;      /* its position in the table's columns */
    uint8_t type;      /* pst_row_type */
    uint8_t action;    /* pst_action */
    uint8_t outcome;   /* pst_action: the statement that the last attempt ended with */
    bool is_reported;  /* its rejection has been counted and written */
} pst_unit_row;

typedef struct {
    pst_vector *columns; /* by position in the spec */
    size_t count;
} pst_unit_part;

typedef struct {
    pst_arena arena;
    pst_arena_mark empty;
    pst_unit_row *rows;
    size_t count;
    pst_unit_part *parts; /* by the table's position */
    size_t part_count;
    pst_selection ahead; /* the slots of its first rows that are inserts, as far as they have been sent ahead */
    size_t bytes;        /* roughly what its rows take */
} pst_unit;

enum {
    PST_UNIT_BYTES = 32 << 20
};

/* How many rows of these tables make a unit, if every value were as long as its column allows. Long values of columns
 * without a limit may end it sooner. */
size_t pst_unit_rows_for(const pst_tables *tables);
pst_unit *pst_unit_new(const pst_tables *tables, size_t capacity);
pst_unit_row *pst_unit_add(pst_unit *unit, pst_table *table, const pst_offered_row *offered);
/* Copies the rejection, for this row. */
void pst_unit_reject(pst_unit *unit, pst_unit_row *row, pst_rejection rejection);
void pst_unit_clear(pst_unit *unit);
void pst_unit_free(pst_unit *unit);

static inline const pst_vector *pst_unit_columns(const pst_unit *unit, const pst_table *table)
{
    return unit->parts[table->position].columns;
}
