#include "engine/spread.h"

pst_spread pst_spread_anywhere(void *self, pst_arena *arena)
{
    (void)self;
    (void)arena;
    return (pst_spread){.kind = PST_ANYWHERE};
}

pst_spread pst_spread_unless_ordered(bool is_ordered)
{
    if (is_ordered)
        return (pst_spread){.obstacle = "an expression needs every earlier row, or sets a variable"};
    return (pst_spread){.kind = PST_ANYWHERE};
}

void pst_layout_include(pst_row_layout *layout, size_t column, pst_kind kind, pst_arena *arena)
{
    PST_EACH (coded, *layout) {
        if (coded->from == column)
            return;
    }
    *PST_APPEND(arena, *layout) = (pst_coded_column){column, column, kind};
}

pst_spread pst_spread_keeping(pst_spread_kind kind, size_t edge, const pst_row_layout *record,
                              const pst_key_layout *key, pst_arena *arena)
{
    pst_spread spread = {.kind = kind, .edge = edge, .key = *key};
    PST_EACH (coded, *record)
        pst_layout_include(&spread.columns, coded->from, coded->kind, arena);
    PST_EACH (part, key->parts)
        pst_layout_include(&spread.columns, part->column, part->kind, arena);
    return spread;
}
