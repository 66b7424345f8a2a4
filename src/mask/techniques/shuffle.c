/* Shuffling: the rows of a group stand in a ring, in a secret order, and each takes the value of the next.
 * A repeatable shuffle makes the ring of the distinct values instead. */
#include "base/memory.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

#include <stdlib.h>

typedef struct {
    pst_value value;
    uint64_t group;
    pst_block place;
    size_t ordinal;
} seat;

typedef struct {
    bool has_groups;
    pst_mask_source within;
    pst_budget *budget;
    size_t counted_bytes;
    pst_arena texts;
    seat *seats;
    size_t count;
    size_t capacity;
    size_t *seats_by_ordinal;
    size_t next_ordinal;
} ring;

static pst_status shuffle_compile(pst_mask *mask, pst_error *error)
{
    ring *self = PST_NEW(mask->arena, ring);
    const char *column = pst_rule_text(mask->rule, "within");
    mask->self = self;
    self->has_groups = column != NULL;
    if (!mask->is_repeatable)
        pst_mask_require_order(mask);
    return column ? pst_mask_find_column(mask, column, false, &self->within, error) : PST_OK;
}

static pst_status shuffle_open(pst_mask *mask, const pst_mask_environment *environment, pst_error *error)
{
    (void)error;
    ((ring *)mask->self)->budget = environment->budget;
    return PST_OK;
}

static uint64_t group_of(const pst_mask_call *call, size_t row)
{
    const ring *self = call->mask->self;
    if (!self->has_groups)
        return 0;
    pst_kind kind = self->within.type.kind;
    pst_block digest = pst_mask_digest(kind, pst_vector_get(call->batch->columns[self->within.slot], kind, row), false);
    return pst_mix(pst_mix(0, digest.low), digest.high);
}

static int compare_places(const seat *left, const seat *right)
{
    if (left->group != right->group)
        return left->group < right->group ? -1 : 1;
    return memcmp(&left->place, &right->place, sizeof left->place);
}

static int compare_seats(const void *left_item, const void *right_item)
{
    const seat *left = left_item;
    const seat *right = right_item;
    int order = compare_places(left, right);
    return order ? order : (left->ordinal > right->ordinal) - (left->ordinal < right->ordinal);
}

static void shuffle_observe(pst_mask_call *call)
{
    ring *self = call->mask->self;
    pst_kind kind = call->mask->target.type.kind;
    if (self->count + call->rows.count > self->capacity) {
        self->capacity = (self->count + call->rows.count) / 2 * 3 + 1;
        self->seats = pst_reallocate(self->seats, self->capacity * sizeof *self->seats);
    }
    const pst_block *place = pst_mask_draw(call, false);
    PST_EACH_ROW (row, call->rows) {
        pst_value value = pst_vector_get(call->in, kind, row);
        if (pst_kind_has_bytes(kind) && !value.is_null)
            value.string.bytes = pst_arena_copy(&self->texts, value.string.bytes, value.string.length);
        self->seats[self->count] = (seat){value, group_of(call, row), *place++, self->count};
        self->count++;
    }
    pst_budget_recount(self->budget, &self->counted_bytes,
                       self->texts.held + self->count * (sizeof(seat) + sizeof *self->seats_by_ordinal));
}

static void shuffle_seal(pst_mask *mask)
{
    ring *self = mask->self;
    if (self->count == 0)
        return;
    qsort(self->seats, self->count, sizeof *self->seats, compare_seats);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        if (!mask->is_repeatable || compare_places(&self->seats[kept - 1], &self->seats[i]) != 0)
            self->seats[kept++] = self->seats[i];
    }
    self->seats_by_ordinal = pst_allocate_zeroed(self->count, sizeof *self->seats_by_ordinal);
    self->count = kept;
    for (size_t i = 0; i < self->count; i++) {
        self->seats_by_ordinal[self->seats[i].ordinal] = i;
        if (i + 1 == self->count || self->seats[i + 1].group != self->seats[i].group)
            continue;
        /* The first value of the group is carried along to its last seat. */
        pst_value carried = self->seats[i].value;
        self->seats[i].value = self->seats[i + 1].value;
        self->seats[i + 1].value = carried;
    }
}

static int find_place(const void *wanted, const void *item)
{
    return compare_places(wanted, item);
}

static void shuffle_apply(pst_mask_call *call)
{
    ring *self = call->mask->self;
    const pst_block *place = call->mask->is_repeatable ? pst_mask_draw(call, false) : NULL;
    PST_EACH_ROW (row, call->rows) {
        const seat *found = place ? bsearch(&(seat){.group = group_of(call, row), .place = *place++}, self->seats,
                                            self->count, sizeof *self->seats, find_place)
                                  : &self->seats[self->seats_by_ordinal[self->next_ordinal++]];
        pst_vector_set(call->out, call->mask->target.type.kind, row, found->value);
    }
}

static void shuffle_close(pst_mask *mask)
{
    ring *self = mask->self;
    if (self->counted_bytes > 0)
        pst_budget_recount(self->budget, &self->counted_bytes, 0);
    pst_free(self->seats);
    pst_free(self->seats_by_ordinal);
    pst_arena_free(&self->texts);
    *self = (ring){0};
}

static const pst_option shuffle_options[] = {{"within", .kind = PST_OPTION_COLUMN}, {0}};

const pst_technique pst_shuffle_technique = {
    .form = {"shuffle", NULL, shuffle_options},
    .kinds = PST_TAKES_ANYTHING,
    .contents = PST_HOLDING_ANYTHING,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .varies_by_row = true,
    .compile = shuffle_compile,
    .open = shuffle_open,
    .observe = shuffle_observe,
    .seal = shuffle_seal,
    .apply = shuffle_apply,
    .close = shuffle_close,
};
