#include "transform/normalizer/shape.h"

#include "base/text.h"

enum {
    MOST_ELEMENTS = 1 << 20
};

static pst_status add_items(pst_record_shape *shape, pst_shape_item *parent, const pst_fields *fields, pst_arena *arena,
                            pst_error *error)
{
    PST_EACH (field, *fields) {
        pst_shape_item *item = PST_NEW(arena, pst_shape_item);
        *item = (pst_shape_item){.field = field, .parent = parent};
        item->occurs = field->occurs > 1 ? (size_t)field->occurs : 1;
        item->element_count = parent->element_count * item->occurs;
        if (field->occurs < 0 || item->element_count > MOST_ELEMENTS)
            return pst_fail(error, PST_INVALID, "field %s: OCCURS %d is out of range", field->name, field->occurs);
        *PST_APPEND(arena, parent->children) = item;
        *PST_APPEND(arena, shape->items) = item;
        PST_TRY(add_items(shape, item, &field->children, arena, error));
    }
    return PST_OK;
}

pst_status pst_shape_make(const pst_fields *fields, pst_arena *arena, pst_record_shape **shape, pst_error *error)
{
    *shape = PST_NEW(arena, pst_record_shape);
    (*shape)->record = (pst_shape_item){.occurs = 1, .element_count = 1};
    return add_items(*shape, &(*shape)->record, fields, arena, error);
}

pst_shape_item *pst_shape_find(const pst_record_shape *shape, const char *name)
{
    PST_EACH (item, shape->items) {
        if (pst_same_name((*item)->field->name, name))
            return *item;
    }
    return NULL;
}

void pst_shape_mark_used(pst_shape_item *item)
{
    for (; item; item = item->parent)
        item->is_used = true;
}

static void count_rows(pst_shape_item *item)
{
    item->row_count = 1;
    PST_EACH (child, item->children) {
        count_rows(*child);
        size_t row_count = (*child)->occurs * (*child)->row_count;
        if ((*child)->is_used && row_count > item->row_count)
            item->row_count = row_count;
    }
}

size_t pst_shape_arrange(pst_record_shape *shape)
{
    count_rows(&shape->record);
    return shape->record.row_count;
}

/* *row comes back counted from the start of the item's occurrence. */
static size_t locate(const pst_shape_item *item, size_t *row)
{
    if (!item->parent)
        return 0;
    size_t outer = locate(item->parent, row);
    if (outer == PST_ABSENT || item->occurs == 1)
        return outer;
    size_t occurrence = *row / item->row_count;
    *row %= item->row_count;
    return occurrence < item->occurs ? outer * item->occurs + occurrence : PST_ABSENT;
}

size_t pst_shape_element(const pst_shape_item *item, size_t row)
{
    return locate(item, &row);
}
