/* aes.h - AES over many blocks at once, and the keys that masks derive from the secret.
 *
 * A cipher belongs to one thread at a time. Give it whole columns: the processor overlaps the blocks of one call.
 */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef struct {
    uint64_t low;
    uint64_t high;
} pst_block;

typedef struct {
    uint8_t bytes[32];
    size_t length; /* 16, 24 or 32 */
} pst_aes_key;

/* Keys for different purposes or seeds are unrelated. */
pst_aes_key pst_aes_derive_key(const char *secret, const char *purpose, uint64_t seed);

typedef struct evp_cipher_ctx_st pst_aes;

pst_aes *pst_aes_open(const pst_aes_key *key) __attribute__((returns_nonnull));
/* In place. */
void pst_aes_encrypt(pst_aes *aes, pst_block *blocks, size_t count);
void pst_aes_close(pst_aes *aes);

/* Scales 64 random bits to a number below limit. */
static inline uint64_t pst_bits_below(uint64_t bits, uint64_t limit)
{
    return (uint64_t)((unsigned __int128)bits * limit >> 64);
}

/* Folds a word into a running hash, which is no secret: it only tells inputs apart before AES sees them. */
static inline uint64_t pst_mix(uint64_t hash, uint64_t word)
{
    uint64_t product = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return product ^ product >> 29;
}

/* Takes an encrypted block as the state of xoroshiro128**, for a value that needs more than one draw. */
static inline uint64_t pst_draw_below(pst_block *state, uint64_t limit)
{
    uint64_t scaled = state->low * 5;
    uint64_t bits = (scaled << 7 | scaled >> 57) * 9;
    uint64_t mixed = state->low ^ state->high;
    state->low = (state->low << 24 | state->low >> 40) ^ mixed ^ mixed << 16;
    state->high = mixed << 37 | mixed >> 27;
    return pst_bits_below(bits, limit);
}
