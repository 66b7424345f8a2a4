/* Standard encryption: AES as AES_ENCRYPT applies it, in Base64; or a keyed MD5 or CRC, in hexadecimal. */
#include "base/memory.h"
#include "mask/techniques/techniques.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    MD5_BYTES = 16,
    CRC_BYTES = 4,
    ONE_BLOCK_IN_BASE64 = 24,
};

static size_t digest_bytes(const pst_mask *mask)
{
    return pst_rule_is(mask->rule, "method", "md5")   ? MD5_BYTES
           : pst_rule_is(mask->rule, "method", "crc") ? CRC_BYTES
                                                      : 0;
}

static pst_status encrypt_compile(pst_mask *mask, pst_error *error)
{
    size_t size = digest_bytes(mask);
    if (size == CRC_BYTES)
        PST_TRY(pst_mask_refuse_if_unique(mask, "a CRC", error));
    return pst_mask_require_length(mask, size ? 2 * size : ONE_BLOCK_IN_BASE64, error);
}

pst_status pst_mask_own_secret(const pst_mask *mask, const char **secret, pst_error *error)
{
    const char *variable = pst_rule_text(mask->rule, "key_variable");
    *secret = variable ? getenv(variable) : NULL;
    if (variable && (!*secret || !**secret))
        return pst_fail(error, PST_INVALID, "the environment variable that key_variable names is not set");
    return PST_OK;
}

static pst_status encrypt_open(pst_mask *mask, const pst_mask_environment *environment, pst_error *error)
{
    (void)environment;
    const char *secret = NULL;
    PST_TRY(pst_mask_own_secret(mask, &secret, error));
    if (!secret)
        return PST_OK;
    if (strlen(secret) > sizeof(pst_block))
        return pst_fail(error, PST_INVALID, "the key that key_variable names is longer than 16 bytes");
    mask->key = (pst_aes_key){.length = sizeof(pst_block)};
    memcpy(mask->key.bytes, secret, strlen(secret));
    return PST_OK;
}

pst_string pst_in_base64(const void *bytes, size_t size, pst_arena *arena)
{
    char *text = pst_arena_take(arena, (size + 2) / 3 * 4 + 1);
    return (pst_string){text, (size_t)EVP_EncodeBlock((uint8_t *)text, bytes, (int)size)};
}

static pst_string encrypted(const pst_mask_call *call, pst_string text)
{
    size_t count = (text.length + sizeof(pst_block) - 1) / sizeof(pst_block);
    pst_block *blocks = PST_NEW_ARRAY(call->work.scratch, pst_block, count);
    memcpy(blocks, text.bytes, text.length);
    pst_aes_encrypt(call->work.aes, blocks, count);
    return pst_in_base64(blocks, count * sizeof *blocks, call->work.memory);
}

/* A plain MD5 or CRC of a name is undone by trying names, so both start from an HMAC. */
static pst_string digested(const pst_mask_call *call, pst_string text, size_t size)
{
    const pst_aes_key *key = &call->mask->key;
    uint8_t digest[MD5_BYTES];
    if (!HMAC(EVP_md5(), key->bytes, (int)key->length, (const uint8_t *)text.bytes, text.length, digest, NULL))
        pst_out_of_memory();
    if (size == CRC_BYTES)
        return pst_string_of(pst_arena_format(call->work.memory, "%08lx", crc32(0, digest, sizeof digest)));
    char *hexadecimal = pst_arena_take(call->work.memory, 2 * size);
    for (size_t i = 0; i < 2 * size; i++)
        hexadecimal[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return (pst_string){hexadecimal, 2 * size};
}

static void encrypt_apply(pst_mask_call *call)
{
    size_t size = digest_bytes(call->mask);
    PST_EACH_ROW (row, call->rows) {
        pst_string text = call->in.strings[row];
        call->out.strings[row] = size ? digested(call, text, size) : encrypted(call, text);
        if (call->out.strings[row].length > (size_t)call->mask->target.type.precision)
            pst_mask_reject(call, row);
    }
}

static const pst_option encrypt_options[] = {
    {"method", PST_OPTION_CHOICE, .choices = "|aes|md5|crc|"},
    {"key_variable", .kind = PST_OPTION_TEXT},
    {0},
};

const pst_technique pst_encrypt_technique = {
    .form = {"encrypt", "|encryption|", encrypt_options},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .fails_when_unfit = true,
    .compile = encrypt_compile,
    .open = encrypt_open,
    .apply = encrypt_apply,
};
