/* Checksums, Base64 and hex. What they give for a string depends on the bytes in which it is spelt. */
#include "base/code_page.h"
#include "base/memory.h"
#include "expr/characters.h"
#include "expr/functions/families.h"
#include "expr/md5.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdatomic.h>
#include <zlib.h>

typedef struct {
    const pst_code_page *page; /* NULL while the service names none */
    const char *warning;
    void (*warn)(void *warn_self, const char *message);
    void *warn_self;
    atomic_bool has_warned;
} spelling;

static void warn_once(spelling *self)
{
    if (!atomic_exchange(&self->has_warned, true) && self->warn)
        self->warn(self->warn_self, self->warning);
}

static void keep_utf8(pst_call *call)
{
    spelling *self = call->expr->data;
    bool is_ascii = true;
    PST_EACH_ROW (row, call->rows) {
        call->result.strings[row] = pst_string_at(call->operands[0], row);
        is_ascii = is_ascii && pst_is_ascii(call->result.strings[row]);
    }
    if (!is_ascii)
        warn_once(self);
}

static void spell_in_code_page(pst_call *call)
{
    spelling *self = call->expr->data;
    pst_converter *converter = pst_converter_open(self->page);
    pst_buffer bytes = {0};
    PST_EACH_ROW (row, call->rows) {
        bytes.length = 0;
        if (pst_converter_encode(converter, pst_string_at(call->operands[0], row), &bytes))
            warn_once(self);
        pst_call_set_bytes(call, row, bytes.bytes, bytes.length);
    }
    pst_buffer_free(&bytes);
    pst_converter_close(converter);
}

static pst_status bind_spelling(pst_compiler *compiler, pst_expr *call)
{
    if (call->arguments[0]->type.kind == PST_BINARY || !compiler->rules->is_unicode)
        return PST_OK;
    const char *page_name = compiler->rules->hash_code_page;
    spelling *self = PST_NEW(compiler->arena, spelling);
    self->warn = compiler->host->warn;
    self->warn_self = compiler->host->warn_self;
    if (page_name) {
        PST_TRY(pst_code_page_find(page_name, compiler->arena, &self->page, compiler->error));
        self->warning = pst_arena_format(compiler->arena,
                                         "%s met a character that code page %s lacks, and used its "
                                         "substitute",
                                         call->name, page_name);
    } else {
        self->warning = pst_arena_format(
            compiler->arena,
            "%s met text beyond ASCII and took its bytes in UTF-8; "
            "PowerCenter may have used another code page, such as UTF-16LE: set hash_code_page in penstock.yaml",
            call->name);
    }
    pst_kernel *kernel = page_name ? spell_in_code_page : keep_utf8;
    pst_expr *step = pst_new_step(compiler, kernel, pst_widest_type(PST_BINARY), call->arguments[0]);
    step->data = self;
    call->arguments[0] = pst_finish_call(compiler, step);
    return PST_OK;
}

static void hash_md5(pst_call *call)
{
    char *digits = pst_arena_take(call->evaluation->memory, call->rows.count * PST_MD5_DIGITS);
    for (size_t done = 0; done < call->rows.count; done += PST_MD5_LANES) {
        pst_string texts[PST_MD5_LANES];
        size_t count = 0;
        for (; count < PST_MD5_LANES && done + count < call->rows.count; count++) {
            size_t row = call->rows.rows[done + count];
            texts[count] = pst_string_at(call->operands[0], row);
            call->result.strings[row] = (pst_string){digits + (done + count) * PST_MD5_DIGITS, PST_MD5_DIGITS};
        }
        pst_md5_hex(pst_best_vectors(), texts, count, digits + done * PST_MD5_DIGITS);
    }
}

static pst_status bind_md5(pst_compiler *compiler, pst_expr *call)
{
    call->type.precision = PST_MD5_DIGITS;
    return bind_spelling(compiler, call);
}

static void hash_sha256(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        unsigned char *digest = (unsigned char *)pst_call_reserve(call, SHA256_DIGEST_LENGTH);
        if (SHA256((const unsigned char *)bytes.bytes, bytes.length, digest))
            pst_call_commit(call, row, SHA256_DIGEST_LENGTH);
        else
            pst_call_fail(call, row, "OpenSSL does not offer this digest");
    }
}

static void hash_crc32(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        call->result.integers[row] = (int64_t)crc32_z(0, (const Bytef *)bytes.bytes, bytes.length);
    }
}

static void encode_base64(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        if (bytes.length / 3 * 4 > PST_MOST_RESULT_BYTES) {
            pst_call_fail_too_long(call, row);
            continue;
        }
        unsigned char *text = (unsigned char *)pst_call_reserve(call, (bytes.length + 2) / 3 * 4 + 1);
        pst_call_commit(call, row,
                        (size_t)EVP_EncodeBlock(text, (const unsigned char *)bytes.bytes, (int)bytes.length));
    }
}

static void decode_base64(pst_call *call)
{
    EVP_ENCODE_CTX *decoder = EVP_ENCODE_CTX_new();
    if (!decoder)
        pst_out_of_memory();
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_string_at(call->operands[0], row);
        unsigned char *bytes = (unsigned char *)pst_call_reserve(call, text.length);
        int length = 0;
        int last_length = 0;
        EVP_DecodeInit(decoder);
        /* OpenSSL would take a hyphen for the end of the data. */
        if (memchr(text.bytes, '-', text.length) ||
            EVP_DecodeUpdate(decoder, bytes, &length, (const unsigned char *)text.bytes, (int)text.length) < 0 ||
            EVP_DecodeFinal(decoder, bytes + length, &last_length) < 0)
            pst_call_fail(call, row, "the text is not Base64");
        else
            pst_call_commit(call, row, (size_t)length + (size_t)last_length);
    }
    EVP_ENCODE_CTX_free(decoder);
}

static void encode_hex(pst_call *call)
{
    static const char digits[] = "0123456789ABCDEF";
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        if (2 * bytes.length > PST_MOST_RESULT_BYTES) {
            pst_call_fail_too_long(call, row);
            continue;
        }
        char *text = pst_call_reserve(call, 2 * bytes.length);
        for (size_t i = 0; i < bytes.length; i++) {
            text[2 * i] = digits[(unsigned char)bytes.bytes[i] / 16];
            text[2 * i + 1] = digits[(unsigned char)bytes.bytes[i] % 16];
        }
        pst_call_commit(call, row, 2 * bytes.length);
    }
}

static bool read_hex(pst_string text, char *bytes)
{
    for (size_t i = 0; i + 1 < text.length; i += 2) {
        int high = OPENSSL_hexchar2int((unsigned char)text.bytes[i]);
        int low = OPENSSL_hexchar2int((unsigned char)text.bytes[i + 1]);
        if (high < 0 || low < 0)
            return false;
        bytes[i / 2] = (char)(high * 16 + low);
    }
    return text.length % 2 == 0;
}

static void decode_hex(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string text = pst_string_at(call->operands[0], row);
        if (read_hex(text, pst_call_reserve(call, text.length / 2)))
            pst_call_commit(call, row, text.length / 2);
        else
            pst_call_fail(call, row, "the text is not pairs of hex digits");
    }
}

const pst_function pst_encoding_functions[] = {
    {"MD5", "bytes", PST_STRING, hash_md5, .bind = bind_md5},
    {"SHA256", "bytes", PST_BINARY, hash_sha256, .bind = bind_spelling},
    {"CRC32", "bytes", PST_BIGINT, hash_crc32, .bind = bind_spelling},
    {"ENC_BASE64", "bytes", PST_STRING, encode_base64, .bind = bind_spelling},
    {"DEC_BASE64", "string", PST_BINARY, .kernel = decode_base64},
    {"ENC_HEX", "bytes", PST_STRING, encode_hex, .bind = bind_spelling},
    {"DEC_HEX", "string", PST_BINARY, .kernel = decode_hex},
    {0},
};
