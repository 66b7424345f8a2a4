/* The nine samples that NIST publishes for FF1. */
#include "mask/cipher/ff1.h"

#include "seeded.h"

#include <criterion/criterion.h>
#include <openssl/crypto.h>

#define KEY_128 "2B7E151628AED2A6ABF7158809CF4F3C"
#define KEY_192 KEY_128 "EF4359D8D580AA4F"
#define KEY_256 KEY_192 "7F036D6F04FC6A94"
#define DIGIT_TWEAK "39383736353433323130"
#define LETTER_TWEAK "3737373770717273373737"

static const char alphabet[] = "0123456789abcdefghijklmnopqrstuvwxyz";

static const struct {
    const char *key;
    const char *tweak;
    uint32_t radix;
    const char *plain;
    const char *encrypted;
} samples[] = {
    {KEY_128, "", 10, "0123456789", "2433477484"},
    {KEY_128, DIGIT_TWEAK, 10, "0123456789", "6124200773"},
    {KEY_128, LETTER_TWEAK, 36, "0123456789abcdefghi", "a9tv40mll9kdu509eum"},
    {KEY_192, "", 10, "0123456789", "2830668132"},
    {KEY_192, DIGIT_TWEAK, 10, "0123456789", "2496655549"},
    {KEY_192, LETTER_TWEAK, 36, "0123456789abcdefghi", "xbj3kv35jrawxv32ysr"},
    {KEY_256, "", 10, "0123456789", "6657667009"},
    {KEY_256, DIGIT_TWEAK, 10, "0123456789", "1001623463"},
    {KEY_256, LETTER_TWEAK, 36, "0123456789abcdefghi", "xs8a0azh2avyalyzuwd"},
};

static void expect_text(const pst_ff1_numeral *numerals, const char *wanted)
{
    for (size_t i = 0; wanted[i]; i++)
        cr_assert_eq(alphabet[numerals[i].value], wanted[i], "%s at %zu", wanted, i);
}

Test(ff1, gives_and_undoes_the_published_samples)
{
    pst_arena scratch = {0};
    for (size_t i = 0; i < PST_COUNT_OF(samples); i++) {
        pst_aes_key key;
        uint8_t bytes[16];
        pst_string tweak = {(const char *)bytes, 0};
        cr_assert(OPENSSL_hexstr2buf_ex(key.bytes, sizeof key.bytes, &key.length, samples[i].key, '\0'));
        cr_assert(OPENSSL_hexstr2buf_ex(bytes, sizeof bytes, &tweak.length, samples[i].tweak, '\0'));
        pst_ff1_numeral numerals[32];
        size_t count = strlen(samples[i].plain);
        for (size_t place = 0; place < count; place++)
            numerals[place] = (pst_ff1_numeral){strchr(alphabet, samples[i].plain[place]) - alphabet, samples[i].radix};
        pst_aes *aes = pst_aes_open(&key);
        pst_ff1_encrypt(aes, tweak, numerals, count, &scratch);
        expect_text(numerals, samples[i].encrypted);
        pst_ff1_decrypt(aes, tweak, numerals, count, &scratch);
        expect_text(numerals, samples[i].plain);
        pst_aes_close(aes);
    }
    pst_arena_free(&scratch);
}

Test(ff1, undoes_any_length_in_mixed_radixes)
{
    pst_arena scratch = {0};
    pst_aes_key key = pst_aes_derive_key("secret", "test", 1);
    pst_aes *aes = pst_aes_open(&key);
    uint64_t seed = 1;
    for (size_t count = 1; count <= 100; count++) {
        pst_ff1_numeral plain[100];
        pst_ff1_numeral numerals[100];
        for (size_t i = 0; i < count; i++) {
            plain[i].radix = 2 + seeded_below(&seed, count % 2 ? 30 : 65535);
            plain[i].value = seeded_below(&seed, plain[i].radix);
            numerals[i] = plain[i];
        }
        pst_ff1_encrypt(aes, pst_string_of("tweak"), numerals, count, &scratch);
        for (size_t i = 0; i < count; i++)
            cr_assert_lt(numerals[i].value, plain[i].radix);
        cr_assert(count < 10 || memcmp(numerals, plain, count * sizeof *plain) != 0);
        pst_ff1_decrypt(aes, pst_string_of("tweak"), numerals, count, &scratch);
        cr_assert_arr_eq(numerals, plain, count * sizeof *plain);
    }
    pst_aes_close(aes);
    pst_arena_free(&scratch);
}
