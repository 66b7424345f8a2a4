#include "connect/flat_file/scan.h"

#include "value/digits.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

typedef signed char sixteen_bytes __attribute__((vector_size(16)));
typedef uint64_t two_words __attribute__((vector_size(16)));

/* Bit i of the result says whether byte i of the block is the wanted one. */
typedef uint64_t (*block_matcher)(const char *block, char wanted);
/* Writes base plus the number of each set bit, and may write more entries after them. */
typedef void (*bit_lister)(uint64_t bits, uint32_t base, uint32_t *positions);

/* What a block must know of the one before it. */
typedef struct {
    uint64_t is_quoted; /* all bits or none */
    uint64_t starts_field;
    uint64_t follows_quote;
    uint64_t follows_quote_and_return;
} carries;

/* Bit i becomes the parity of bits 0 to i. */
PST_ALWAYS_INLINE uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Marks the byte after each marked one. */
PST_ALWAYS_INLINE uint64_t following(uint64_t bits, uint64_t *carry)
{
    uint64_t moved = bits << 1 | *carry;
    *carry = bits >> 63;
    return moved;
}

/* Takes the quoted delimiters out of *ends, and returns the irregular bytes. */
PST_ALWAYS_INLINE uint64_t apply_quotes(uint64_t quotes, uint64_t row_ends, uint64_t returns, uint64_t *ends,
                                        carries *carry)
{
    uint64_t quoted = running_parity(quotes) ^ carry->is_quoted;
    carry->is_quoted = -(quoted >> 63);
    *ends &= ~quoted;
    uint64_t after_closing = following(quotes & ~quoted, &carry->follows_quote);
    uint64_t irregular = row_ends & quoted;
    irregular |= quotes & quoted & ~following(*ends, &carry->starts_field);
    irregular |= after_closing & ~(*ends | returns);
    return irregular | (following(after_closing & returns, &carry->follows_quote_and_return) & ~row_ends);
}

PST_ALWAYS_INLINE size_t scan_blocks(const pst_file_dialect *dialect, pst_string text, size_t start,
                                     uint32_t *positions, block_matcher match, bit_lister list)
{
    const char row_delimiter = dialect->row_delimiter;
    const char delimiter = dialect->delimiters.items[0].bytes[0];
    const char other_delimiter = dialect->delimiters.items[dialect->delimiters.count - 1].bytes[0];
    const char quote = dialect->quote;
    const bool has_escape = dialect->escape.length > 0;
    const char escape = (char)(has_escape ? dialect->escape.bytes[0] : 0);
    carries carry = {.starts_field = 1};
    size_t count = 0;
    for (size_t offset = start; offset < text.length; offset += PST_SCAN_BLOCK) {
        const char *block = text.bytes + offset;
        uint64_t row_ends = match(block, row_delimiter);
        uint64_t ends = row_ends | match(block, delimiter) | match(block, other_delimiter);
        uint64_t stops = has_escape ? match(block, escape) : 0;
        if (quote) {
            uint64_t returns = row_delimiter == '\n' ? match(block, '\r') : 0;
            stops |= apply_quotes(match(block, quote), row_ends, returns, &ends, &carry);
        }
        if (text.length - offset < PST_SCAN_BLOCK)
            stops |= UINT64_C(1) << (text.length - offset);
        ends &= (stops - 1) & ~stops;
        list(ends, (uint32_t)offset, positions + count);
        count += (size_t)__builtin_popcountll(ends);
        if (stops)
            break;
    }
    return count;
}

PST_ALWAYS_INLINE sixteen_bytes equal_bytes(const char *bytes, char wanted)
{
    sixteen_bytes loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded == (signed char)wanted;
}

PST_ALWAYS_INLINE uint64_t match_portably(const char *block, char wanted)
{
    const uint64_t bit_of_each_byte = 0x8040201008040201;
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < PST_SCAN_BLOCK; i += sizeof(sixteen_bytes)) {
        two_words words = (two_words)equal_bytes(block + i, wanted) & bit_of_each_byte;
        bits |= (words[0] * PST_EVERY_BYTE(1) >> 56 | words[1] * PST_EVERY_BYTE(1) >> 56 << 8) << i;
    }
    return bits;
}

/* Eight at a time, wanted or not, so that the loop's end is easy to predict. */
PST_ALWAYS_INLINE void list_portably(uint64_t bits, uint32_t base, uint32_t *positions)
{
    do {
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            *positions++ = base + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            bits &= bits - 1;
        }
    } while (bits);
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define WITH_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))

WITH_AVX2 static inline uint64_t match_with_avx2(const char *block, char wanted)
{
    __m256i pattern = _mm256_set1_epi8(wanted);
    __m256i low = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)block), pattern);
    __m256i high = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(block + 32)), pattern);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 static size_t scan_with_avx2(const pst_file_dialect *dialect, pst_string text, size_t start, uint32_t *ends)
{
    return scan_blocks(dialect, text, start, ends, match_with_avx2, list_portably);
}

WITH_AVX512 static inline uint64_t match_with_avx512(const char *block, char wanted)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(wanted));
}

WITH_AVX512 static inline void list_with_avx512(uint64_t bits, uint32_t base, uint32_t *positions)
{
    const __m512i byte_numbers =
        _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                         0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
    __m512i packed = _mm512_maskz_compress_epi8(bits, byte_numbers);
    int count = __builtin_popcountll(bits);
    int done = 0;
    do {
        __m512i sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
        _mm512_storeu_si512(positions + done, _mm512_add_epi32(sixteen, _mm512_set1_epi32((int)base)));
        packed = _mm512_alignr_epi32(packed, packed, 4);
        done += 16;
    } while (done < count);
}

WITH_AVX512 static size_t scan_with_avx512(const pst_file_dialect *dialect, pst_string text, size_t start,
                                           uint32_t *ends)
{
    return scan_blocks(dialect, text, start, ends, match_with_avx512, list_with_avx512);
}
#endif

bool pst_scan_serves(const pst_file_dialect *dialect)
{
    PST_EACH (delimiter, dialect->delimiters) {
        if (delimiter->length != 1)
            return false;
    }
    return dialect->delimiters.count <= 2 && !dialect->merges_delimiters;
}

size_t pst_scan(pst_vector_kind method, const pst_file_dialect *dialect, pst_string text, size_t start, uint32_t *ends)
{
    switch (method) {
#ifdef __x86_64__
    case PST_VECTORS_AVX512:
        return scan_with_avx512(dialect, text, start, ends);
    case PST_VECTORS_AVX2:
        return scan_with_avx2(dialect, text, start, ends);
#endif
    default:
        return scan_blocks(dialect, text, start, ends, match_portably, list_portably);
    }
}

size_t pst_count_byte(pst_string text, char byte)
{
    const size_t most_blocks = 31; /* each adds up to 4 to a signed byte */
    size_t count = 0;
    size_t offset = 0;
    while (offset + PST_SCAN_BLOCK <= text.length) {
        sixteen_bytes counts = {0};
        for (size_t i = 0; i < most_blocks && offset + PST_SCAN_BLOCK <= text.length; i++) {
            const char *block = text.bytes + offset;
            counts -= equal_bytes(block, byte) + equal_bytes(block + 16, byte) + equal_bytes(block + 32, byte) +
                      equal_bytes(block + 48, byte);
            offset += PST_SCAN_BLOCK;
        }
        for (size_t i = 0; i < sizeof counts; i++)
            count += (size_t)counts[i];
    }
    for (; offset < text.length; offset++)
        count += text.bytes[offset] == byte;
    return count;
}
