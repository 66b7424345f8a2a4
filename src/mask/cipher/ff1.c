#include "mask/cipher/ff1.h"

enum {
    ROUNDS = 10,
    BLOCK_BYTES = sizeof(pst_block),
};

typedef struct {
    pst_ff1_numeral *numerals;
    size_t count;
} half;

typedef struct {
    pst_aes *aes;
    half halves[2];
    size_t number_bytes; /* the standard's b */
    size_t shift_bytes;  /* its d */
    pst_block header;    /* P, encrypted */
    pst_block *message;  /* Q */
    size_t message_blocks;
    pst_block *shift; /* S */
} network;

static void write_big_endian(uint64_t number, uint8_t *bytes, size_t size)
{
    for (size_t i = size; i-- > 0; number >>= 8)
        bytes[i] = (uint8_t)number;
}

/* Writes the number that the numerals spell or, if is_largest, the largest that they can. */
static void write_number(half from, bool is_largest, uint8_t *bytes, size_t size)
{
    memset(bytes, 0, size);
    for (size_t i = 0; i < from.count; i++) {
        uint32_t carry = is_largest ? from.numerals[i].radix - 1 : from.numerals[i].value;
        for (size_t byte = size; byte-- > 0; carry >>= 8) {
            carry += bytes[byte] * from.numerals[i].radix;
            bytes[byte] = (uint8_t)carry;
        }
    }
}

static size_t bytes_for(half numbers, pst_arena *scratch)
{
    size_t size = 2 * numbers.count;
    uint8_t *bytes = pst_arena_take(scratch, size);
    write_number(numbers, true, bytes, size);
    while (size > 0 && *bytes == 0) {
        bytes++;
        size--;
    }
    return size;
}

/* Divides in place, and returns the remainder. */
static uint32_t divide(uint8_t *bytes, size_t size, uint32_t divisor)
{
    uint32_t remainder = 0;
    for (size_t i = 0; i < size; i++) {
        uint32_t part = remainder << 8 | bytes[i];
        bytes[i] = (uint8_t)(part / divisor);
        remainder = part % divisor;
    }
    return remainder;
}

static network start(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, pst_arena *scratch)
{
    network self = {.aes = aes, .halves = {{numerals, count / 2}, {numerals + count / 2, count - count / 2}}};
    size_t left_bytes = bytes_for(self.halves[0], scratch);
    size_t right_bytes = bytes_for(self.halves[1], scratch);
    self.number_bytes = left_bytes > right_bytes ? left_bytes : right_bytes;
    self.shift_bytes = (self.number_bytes + 3) / 4 * 4 + 4;
    self.shift = PST_TAKE_ARRAY(scratch, pst_block, self.shift_bytes / BLOCK_BYTES + 1);
    self.message_blocks = (tweak.length + self.number_bytes + BLOCK_BYTES) / BLOCK_BYTES;
    self.message = PST_NEW_ARRAY(scratch, pst_block, self.message_blocks);
    memcpy(self.message, tweak.bytes, tweak.length);

    uint8_t header[BLOCK_BYTES] = {1, 2, 1, 0, 0, 0, ROUNDS, (uint8_t)(count / 2)};
    write_big_endian(numerals[0].radix, header + 3, 3);
    write_big_endian(count, header + 8, 4);
    write_big_endian(tweak.length, header + 12, 4);
    memcpy(&self.header, header, sizeof header);
    pst_aes_encrypt(aes, &self.header, 1);
    return self;
}

static void make_shift(network *self, size_t round)
{
    uint8_t *number = (uint8_t *)(self->message + self->message_blocks) - self->number_bytes;
    number[-1] = (uint8_t)round;
    write_number(self->halves[1 - round % 2], false, number, self->number_bytes);
    pst_block code = self->header;
    for (size_t i = 0; i < self->message_blocks; i++) {
        code = (pst_block){code.low ^ self->message[i].low, code.high ^ self->message[i].high};
        pst_aes_encrypt(self->aes, &code, 1);
    }
    size_t block_count = (self->shift_bytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
    for (size_t i = 0; i < block_count; i++)
        self->shift[i] = (pst_block){code.low, code.high ^ __builtin_bswap64(i)};
    pst_aes_encrypt(self->aes, self->shift + 1, block_count - 1);
}

/* sign is 1 to add the round's shift, and -1 to take it away. */
static void apply_round(network *self, size_t round, int sign)
{
    make_shift(self, round);
    half changed = self->halves[round % 2];
    int carry = 0;
    for (size_t i = changed.count; i-- > 0;) {
        int radix = (int)changed.numerals[i].radix;
        int digit = (int)divide((uint8_t *)self->shift, self->shift_bytes, (uint32_t)radix);
        int sum = (int)changed.numerals[i].value + sign * (digit + carry);
        carry = sum < 0 || sum >= radix;
        changed.numerals[i].value = (uint32_t)(sum - sign * carry * radix);
    }
}

static void run(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, int sign, pst_arena *scratch)
{
    if (count == 0)
        return;
    pst_arena_mark mark = pst_arena_position(scratch);
    network self = start(aes, tweak, numerals, count, scratch);
    for (size_t step = 0; step < ROUNDS; step++)
        apply_round(&self, sign > 0 ? step : ROUNDS - 1 - step, sign);
    pst_arena_rewind(scratch, mark);
}

void pst_ff1_encrypt(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, pst_arena *scratch)
{
    run(aes, tweak, numerals, count, 1, scratch);
}

void pst_ff1_decrypt(pst_aes *aes, pst_string tweak, pst_ff1_numeral *numerals, size_t count, pst_arena *scratch)
{
    run(aes, tweak, numerals, count, -1, scratch);
}
