/* Functions of binary values: their parts, compression, and EBCDIC text. */
#include "base/code_page.h"
#include "base/memory.h"
#include "expr/characters.h"
#include "expr/functions/families.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    INFLATE_STEP_BYTES = 16 << 10
};

static void measure(pst_call *call)
{
    PST_EACH_ROW (row, call->rows)
        call->result.integers[row] = (int64_t)pst_string_at(call->operands[0], row).length;
}

static void take_sections(pst_call *call)
{
    const pst_operand *operands = call->operands;
    PST_EACH_ROW (row, call->rows) {
        int64_t length = pst_integer_at(operands[2], row);
        if (length <= 0)
            pst_call_fail(call, row, "the length must be above 0");
        else
            call->result.strings[row] =
                pst_substring(pst_string_at(operands[0], row), pst_integer_at(operands[1], row), length, false);
    }
}

static void compress_values(pst_call *call)
{
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        uLongf length = compressBound(bytes.length);
        if (compress((Bytef *)pst_call_reserve(call, length), &length, (const Bytef *)bytes.bytes, bytes.length) !=
            Z_OK)
            pst_out_of_memory();
        pst_call_commit(call, row, length);
    }
}

static bool inflate_all(pst_string compressed, pst_buffer *output)
{
    z_stream stream = {.next_in = (const Bytef *)compressed.bytes, .avail_in = (uInt)compressed.length};
    int status = inflateInit(&stream);
    while (status == Z_OK && output->length <= PST_LONGEST_RESULT) {
        stream.next_out = (Bytef *)pst_buffer_reserve(output, INFLATE_STEP_BYTES);
        stream.avail_out = INFLATE_STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        output->length += INFLATE_STEP_BYTES - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

/* The second argument only tells PowerCenter how much room to make. */
static void decompress_values(pst_call *call)
{
    pst_buffer output = {0};
    PST_EACH_ROW (row, call->rows) {
        output.length = 0;
        if (inflate_all(pst_string_at(call->operands[0], row), &output))
            pst_call_set_bytes(call, row, output.bytes, output.length);
        else
            pst_call_fail(call, row, "the value is not zlib data that fits a binary port");
    }
    pst_buffer_free(&output);
}

/* The data holds the Latin-1 code of each EBCDIC byte. */
static void decode_ebcdic(pst_call *call)
{
    const unsigned char *codes = call->expr->data;
    PST_EACH_ROW (row, call->rows) {
        pst_string bytes = pst_string_at(call->operands[0], row);
        char *text = pst_call_reserve(call, 2 * bytes.length + PST_UTF8_MOST_BYTES);
        size_t length = 0;
        for (size_t i = 0; i < bytes.length; i++) {
            unsigned char code = codes[(unsigned char)bytes.bytes[i]];
            if (call->expr->rules->is_unicode)
                length += pst_utf8_encode(code, text + length);
            else
                text[length++] = (char)code;
        }
        pst_call_commit(call, row, length);
    }
}

static pst_status bind_ebcdic(pst_compiler *compiler, pst_expr *call)
{
    const pst_code_page *page;
    PST_TRY(pst_code_page_find("IBM037", compiler->arena, &page, compiler->error));
    unsigned char *codes = PST_TAKE_ARRAY(compiler->arena, unsigned char, UINT8_MAX + 1);
    pst_converter *converter = pst_converter_open(page);
    pst_buffer text = {0};
    for (size_t byte = 0; byte <= UINT8_MAX; byte++) {
        text.length = 0;
        pst_converter_decode(converter, (pst_string){&(char){(char)byte}, 1}, true, &text);
        codes[byte] = (unsigned char)pst_utf8_decode((pst_string){text.bytes, text.length}, &(size_t){0});
    }
    pst_buffer_free(&text);
    pst_converter_close(converter);
    call->data = codes;
    return PST_OK;
}

const pst_function pst_binary_functions[] = {
    {"BINARY_CONCAT", "binary binary binary*", PST_BINARY, pst_concatenate, .traits = PST_SEES_NULLS},
    {"BINARY_LENGTH", "binary", PST_INTEGER, .kernel = measure},
    {"BINARY_SECTION", "binary integer integer=2147483647", PST_BINARY, .kernel = take_sections},
    {"COMPRESS", "bytes", PST_BINARY, .kernel = compress_values},
    {"DECOMPRESS", "binary integer?", PST_BINARY, .kernel = decompress_values},
    {"EBCDIC_ISO88591", "binary", PST_STRING, decode_ebcdic, .bind = bind_ebcdic},
    {0},
};
