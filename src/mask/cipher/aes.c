#include "mask/cipher/aes.h"

#include "base/memory.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

enum {
    DERIVED_KEY_BYTES = 16,
    MOST_BLOCKS_AT_ONCE = 1 << 20, /* OpenSSL counts bytes in an int */
};

/* With these fixed algorithms, OpenSSL fails only for want of memory. */
static void require(bool has_worked)
{
    if (!has_worked)
        pst_out_of_memory();
}

pst_aes_key pst_aes_derive_key(const char *secret, const char *purpose, uint64_t seed)
{
    char label[128];
    snprintf(label, sizeof label, "penstock mask 1/%" PRIu64 "/%s", seed, purpose);
    pst_aes_key key = {.length = DERIVED_KEY_BYTES};
    require(HMAC(EVP_sha256(), secret, (int)strlen(secret), (const uint8_t *)label, strlen(label), key.bytes, NULL));
    return key;
}

pst_aes *pst_aes_open(const pst_aes_key *key)
{
    const EVP_CIPHER *cipher = EVP_aes_128_ecb();
    if (key->length > DERIVED_KEY_BYTES)
        cipher = key->length == sizeof key->bytes ? EVP_aes_256_ecb() : EVP_aes_192_ecb();
    pst_aes *aes = EVP_CIPHER_CTX_new();
    require(aes && EVP_EncryptInit_ex(aes, cipher, NULL, key->bytes, NULL));
    return aes;
}

void pst_aes_encrypt(pst_aes *aes, pst_block *blocks, size_t count)
{
    for (size_t done = 0; done < count; done += MOST_BLOCKS_AT_ONCE) {
        size_t part = count - done < MOST_BLOCKS_AT_ONCE ? count - done : MOST_BLOCKS_AT_ONCE;
        uint8_t *bytes = (uint8_t *)(blocks + done);
        int written;
        require(EVP_EncryptUpdate(aes, bytes, &written, bytes, (int)(part * sizeof *blocks)));
    }
}

void pst_aes_close(pst_aes *aes)
{
    EVP_CIPHER_CTX_free(aes);
}
