/* shape.h - which occurrence of each field stands in each of the rows that one record becomes.
 *
 * Every record gives the same rows. Fields that occur side by side advance together, and one that has run out is
 * absent. Only fields that are marked as used add rows. Order: make, mark, arrange. All lives in the arena.
 */
#pragma once

#include "model/model.h"

#include <stdint.h>

#define PST_ABSENT SIZE_MAX

typedef struct pst_shape_item pst_shape_item;
struct pst_shape_item {
    const pst_field *field; /* NULL for the record itself */
    pst_shape_item *parent;
    PST_LIST(pst_shape_item *) children;
    size_t occurs;        /* at least 1 */
    size_t element_count; /* in a record: its own occurrences times those of the groups around it */
    bool is_used;
    size_t row_count; /* that one occurrence gives */
};

typedef struct {
    pst_shape_item record;
    PST_LIST(pst_shape_item *) items;
} pst_record_shape;

PST_MUST_USE pst_status pst_shape_make(const pst_fields *fields, pst_arena *arena, pst_record_shape **shape,
                                       pst_error *error);
/* NULL for an unknown name. */
pst_shape_item *pst_shape_find(const pst_record_shape *shape, const char *name);
void pst_shape_mark_used(pst_shape_item *item);
/* Returns the number of rows for each record. */
size_t pst_shape_arrange(pst_record_shape *shape);
/* Which of the item's elements, from 0, the row has; or PST_ABSENT. */
size_t pst_shape_element(const pst_shape_item *item, size_t row);
