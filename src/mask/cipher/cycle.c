#include "mask/cipher/cycle.h"

#include "value/digits.h"

enum {
    ROUNDS = 5,
    ROUND_SHIFT = 56,
    GROUP_SIZE = 256, /* keeps the halves and the blocks in the first cache */
};

/* Each number is split in two. The size of the low half is a power of two, so that no division is needed. */
typedef struct {
    size_t count;
    pst_cycle_place *places[GROUP_SIZE];
    uint64_t halves[2][GROUP_SIZE];
    uint64_t sizes[2][GROUP_SIZE];
    uint64_t tweaks[GROUP_SIZE];
    pst_block blocks[GROUP_SIZE];
} group;

static void split(group *self)
{
    for (size_t i = 0; i < self->count; i++) {
        const pst_cycle_place *place = self->places[i];
        int low_bits = (64 - __builtin_clzll((place->size - 1) | 1)) / 2;
        self->sizes[0][i] = UINT64_C(1) << low_bits;
        self->sizes[1][i] = ((place->size - 1) >> low_bits) + 1;
        self->halves[0][i] = place->value & (self->sizes[0][i] - 1);
        self->halves[1][i] = place->value >> low_bits;
        self->tweaks[i] = pst_mix(pst_mix(0, place->size), place->tweak);
    }
}

static void load_blocks(group *self, uint64_t round)
{
    const uint64_t *unchanged = self->halves[1 - round % 2];
    for (size_t i = 0, count = self->count; i < count; i++)
        self->blocks[i] = (pst_block){unchanged[i] | round << ROUND_SHIFT, self->tweaks[i]};
}

/* The half that a round changes is the one that the next reads, so each round leaves the next its blocks. */
PST_ALWAYS_INLINE void run_round(group *self, pst_aes *aes, uint64_t round, bool undoes)
{
    pst_aes_encrypt(aes, self->blocks, self->count);
    uint64_t *changed = self->halves[round % 2];
    const uint64_t *sizes = self->sizes[round % 2];
    uint64_t next_round = (undoes ? round - 1 : round + 1) << ROUND_SHIFT;
    for (size_t i = 0, count = self->count; i < count; i++) {
        uint64_t size = sizes[i];
        uint64_t shift = pst_bits_below(self->blocks[i].low, size);
        uint64_t sum = changed[i] + (undoes ? size - shift : shift);
        sum = sum - size < sum ? sum - size : sum;
        changed[i] = sum;
        self->blocks[i] = (pst_block){sum | next_round, self->tweaks[i]};
    }
}

/* It counts in the half that the last round read. In the other, that round and its undoing would cancel. */
static void add_one(group *self)
{
    const size_t first = ROUNDS % 2;
    for (size_t i = 0; i < self->count; i++) {
        if (++self->halves[first][i] < self->sizes[first][i])
            continue;
        self->halves[first][i] = 0;
        if (++self->halves[1 - first][i] == self->sizes[1 - first][i])
            self->halves[1 - first][i] = 0;
    }
}

/* Leaves in the group those that have yet to come back below their size. */
static void join(group *self)
{
    size_t outside_count = 0;
    for (size_t i = 0; i < self->count; i++) {
        pst_cycle_place *place = self->places[i];
        place->value = self->halves[1][i] * self->sizes[0][i] + self->halves[0][i];
        if (place->value >= place->size)
            self->places[outside_count++] = place;
    }
    self->count = outside_count;
}

void pst_cycle_advance(pst_aes *aes, pst_cycle_place *places, size_t count)
{
    group self;
    self.count = 0;
    for (size_t next = 0; next < count || self.count > 0;) {
        while (next < count && self.count < GROUP_SIZE)
            self.places[self.count++] = &places[next++];
        split(&self);
        load_blocks(&self, 0);
        for (uint64_t round = 0; round < ROUNDS; round++)
            run_round(&self, aes, round, false);
        add_one(&self);
        load_blocks(&self, ROUNDS - 1);
        for (uint64_t round = ROUNDS; round-- > 0;)
            run_round(&self, aes, round, true);
        join(&self);
    }
}
