/* Format-preserving encryption by FF1, which the same rule undoes with "mode: decrypt". */
#include "base/utf8.h"
#include "mask/cipher/ff1.h"
#include "mask/techniques/techniques.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

enum {
    MOST_TWEAK_BYTES = 64,
    BYTE_VALUES = 256,
};

typedef struct {
    pst_letter ascii[PST_ASCII_SIZE];
    bool has_own_alphabet;
    bool changes_length;
    bool decrypts;
    uint8_t tweak[MOST_TWEAK_BYTES];
    size_t tweak_length;
} encryption;

/* Numerals count in the order of the members. */
static bool add_alphabet(encryption *self, const char *members, const char *exempt, pst_arena *arena)
{
    uint32_t *kept = PST_TAKE_ARRAY(arena, uint32_t, strlen(members));
    uint32_t count = 0;
    for (const char *member = members; *member; member++) {
        if ((uint8_t)*member >= PST_ASCII_SIZE || strchr(member + 1, *member))
            return false;
        if (!strchr(exempt, *member))
            kept[count++] = (uint8_t)*member;
    }
    for (uint32_t i = 0; i < count; i++)
        self->ascii[kept[i]] = (pst_letter){.index = i, .size = count, .members = kept};
    return true;
}

static void add_class(encryption *self, int (*is_member)(int), const char *exempt, pst_arena *arena)
{
    char members[PST_ASCII_SIZE] = {0};
    size_t count = 0;
    for (int character = 1; character < PST_ASCII_SIZE; character++) {
        if (is_member(character))
            members[count++] = (char)character;
    }
    add_alphabet(self, members, exempt, arena);
}

static pst_status fpe_compile(pst_mask *mask, pst_error *error)
{
    const pst_rule *rule = mask->rule;
    encryption *self = PST_NEW(mask->arena, encryption);
    const char *alphabet = pst_rule_text(rule, "alphabet");
    const char *tweak = pst_rule_text(rule, "tweak");
    const char *exempt = pst_rule_text(rule, "except") ? pst_rule_text(rule, "except") : "";
    mask->self = self;
    self->has_own_alphabet = alphabet != NULL;
    self->changes_length = pst_rule_is(rule, "preserve", "nothing");
    self->decrypts = pst_rule_is(rule, "mode", "decrypt");
    for (uint32_t character = 0; character < PST_ASCII_SIZE; character++)
        self->ascii[character] = pst_letter_kept(character);
    if (tweak && *tweak && !OPENSSL_hexstr2buf_ex(self->tweak, sizeof self->tweak, &self->tweak_length, tweak, '\0'))
        return pst_fail(error, PST_INVALID, "tweak must be up to %d bytes in hexadecimal", MOST_TWEAK_BYTES);
    if (!pst_is_ascii(pst_string_of(exempt)) || (self->changes_length && *exempt))
        return pst_fail(error, PST_INVALID, "except takes ASCII characters, and needs the length to be preserved");
    if (alphabet &&
        (pst_rule_text(rule, "preserve") || strlen(alphabet) < 2 || !add_alphabet(self, alphabet, exempt, mask->arena)))
        return pst_fail(error, PST_INVALID, "alphabet takes two or more different ASCII characters, and no preserve");
    static int (*const classes[])(int) = {isupper, islower, isdigit, ispunct};
    for (size_t i = 0; i < PST_COUNT_OF(classes) && !alphabet; i++)
        add_class(self, pst_rule_is(rule, "preserve", "length") ? isgraph : classes[i], exempt, mask->arena);
    return PST_OK;
}

static pst_status fpe_open(pst_mask *mask, const pst_mask_environment *environment, pst_error *error)
{
    (void)environment;
    const char *secret = NULL;
    PST_TRY(pst_mask_own_secret(mask, &secret, error));
    if (!secret)
        return PST_OK;
    pst_aes_key *key = &mask->key;
    bool is_hexadecimal = OPENSSL_hexstr2buf_ex(key->bytes, sizeof key->bytes, &key->length, secret, '\0');
    if (!is_hexadecimal || key->length < sizeof(pst_block) || key->length % sizeof(uint64_t) != 0)
        *key = pst_aes_derive_key(secret, mask->technique->form.name, pst_rule_count(mask->rule, "seed", 1));
    return PST_OK;
}

static void run_cipher(const pst_mask_call *call, pst_ff1_numeral *numerals, size_t count)
{
    const encryption *self = call->mask->self;
    pst_string tweak = {(const char *)self->tweak, self->tweak_length};
    (self->decrypts ? pst_ff1_decrypt : pst_ff1_encrypt)(call->work.aes, tweak, numerals, count, call->work.scratch);
}

/* With an alphabet of the user's, a letter or a digit outside it would pass unmasked. */
static bool in_same_format(const pst_mask_call *call, pst_string text, pst_string *result)
{
    const encryption *self = call->mask->self;
    if (!pst_utf8_is_valid(text))
        return false;
    pst_letter *letters = PST_TAKE_ARRAY(call->work.scratch, pst_letter, text.length);
    pst_ff1_numeral *numerals = PST_TAKE_ARRAY(call->work.scratch, pst_ff1_numeral, text.length);
    const char *exempt = pst_rule_text(call->mask->rule, "except");
    size_t length = 0;
    size_t count = 0;
    for (size_t offset = 0; offset < text.length; length++) {
        uint32_t character = pst_utf8_decode(text, &offset);
        letters[length] = character < PST_ASCII_SIZE ? self->ascii[character] : pst_letter_of(character);
        if (self->has_own_alphabet && !letters[length].members && pst_letter_of(character).size > 1 &&
            !(exempt && character < PST_ASCII_SIZE && strchr(exempt, (int)character)))
            return false;
        if (letters[length].size > 1)
            numerals[count++] = (pst_ff1_numeral){letters[length].index, letters[length].size};
    }
    run_cipher(call, numerals, count);
    char *bytes = pst_arena_take(call->work.memory, text.length + PST_UTF8_MOST_BYTES);
    *result = (pst_string){bytes, 0};
    for (size_t i = 0; i < length; i++) {
        uint32_t index = letters[i].size > 1 ? (numerals++)->value : 0;
        result->length += pst_utf8_encode(pst_letter_character(&letters[i], index), bytes + result->length);
    }
    return true;
}

static bool decode_base64(pst_string *text, pst_arena *arena)
{
    uint8_t *bytes = pst_arena_take(arena, text->length);
    int length = EVP_DecodeBlock(bytes, (const uint8_t *)text->bytes, (int)text->length);
    for (size_t end = text->length; end > 0 && text->bytes[end - 1] == '='; end--)
        length--;
    *text = (pst_string){(const char *)bytes, (size_t)length};
    return length >= 0;
}

static bool in_other_format(const pst_mask_call *call, pst_string text, pst_string *result)
{
    const encryption *self = call->mask->self;
    if (self->decrypts && !decode_base64(&text, call->work.scratch))
        return false;
    pst_ff1_numeral *numerals = PST_TAKE_ARRAY(call->work.scratch, pst_ff1_numeral, text.length);
    for (size_t i = 0; i < text.length; i++)
        numerals[i] = (pst_ff1_numeral){(uint8_t)text.bytes[i], BYTE_VALUES};
    run_cipher(call, numerals, text.length);
    char *bytes = pst_arena_take(call->work.memory, text.length);
    for (size_t i = 0; i < text.length; i++)
        bytes[i] = (char)numerals[i].value;
    *result = self->decrypts ? (pst_string){bytes, text.length} : pst_in_base64(bytes, text.length, call->work.memory);
    return pst_utf8_is_valid(*result) && pst_utf8_units(*result) <= (size_t)call->mask->target.type.precision;
}

static void fpe_apply(pst_mask_call *call)
{
    const encryption *self = call->mask->self;
    PST_EACH_ROW (row, call->rows) {
        pst_arena_mark mark = pst_arena_position(call->work.scratch);
        if (!(self->changes_length ? in_other_format : in_same_format)(call, call->in.strings[row],
                                                                       &call->out.strings[row]))
            pst_mask_reject(call, row);
        pst_arena_rewind(call->work.scratch, mark);
    }
}

static const pst_option fpe_options[] = {
    {"mode", PST_OPTION_CHOICE, .choices = "|encrypt|decrypt|"},
    {"preserve", PST_OPTION_CHOICE, .choices = "|format|length|nothing|"},
    {"except", .kind = PST_OPTION_TEXT},
    {"alphabet", .kind = PST_OPTION_TEXT},
    {"tweak", .kind = PST_OPTION_TEXT},
    {"key_variable", .kind = PST_OPTION_TEXT},
    {0},
};

const pst_technique pst_fpe_technique = {
    .form = {"fpe", "|ff1|format_preserving|format_preserving_encryption|", fpe_options},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .fails_when_unfit = true,
    .compile = fpe_compile,
    .open = fpe_open,
    .apply = fpe_apply,
};
