/* Email addresses, prose, UUIDs, card numbers, constants and NULL. */
#include "generate/rules/maker.h"
#include "mask/dictionary/dictionary.h"
#include "mask/techniques/numbers.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    USUAL_TEXT_LENGTH = 60,
    LONGEST_TEXT = 1 << 20,
    UUID_LENGTH = 36,
    USUAL_CARD_DIGITS = 16,
};

typedef struct {
    pst_dictionary names;
    const char *domain;
} addressing;

static pst_status email_compile(pst_maker *maker, pst_error *error)
{
    const pst_made_table *table = maker->column->table;
    addressing *self = maker->self = PST_NEW(maker->arena, addressing);
    self->domain = pst_rule_text(maker->rule, "domain") ? pst_rule_text(maker->rule, "domain") : "example.com";
    const char *shortest =
        pst_arena_format(maker->arena, "a%" PRIu64 "@%s", table->existing_rows + table->row_count, self->domain);
    PST_TRY(pst_maker_require_text(maker, strlen(shortest), error));
    return pst_dictionary_built_in("full_names", maker->arena, &self->names, error);
}

/* The row's number makes it unique. The name gives way where the column is short. */
static const char *email_make(const pst_maker *maker, pst_lot *lot)
{
    const addressing *self = maker->self;
    const char *end = pst_arena_format(lot->arena, "%" PRIu64 "@%s", maker->column->table->existing_rows + lot->row + 1,
                                       self->domain);
    pst_string name = pst_dictionary_cell(&self->names, pst_draw_below(&lot->draw, self->names.row_count), 0);
    size_t room = (size_t)maker->type.precision - strlen(end);
    size_t length = name.length < room ? name.length : room;
    char *text = pst_arena_format(lot->arena, "%.*s%s", (int)length, name.bytes, end);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(text[i] == ' ' ? '.' : tolower((unsigned char)text[i]));
    return text;
}

static const pst_option email_options[] = {{"domain", .kind = PST_OPTION_TEXT}, {0}};

const pst_maker_kind pst_email_maker = {
    .form = {"email", NULL, email_options},
    .is_unique_by_row = true,
    .compile = email_compile,
    .make_one = email_make,
};

static pst_status text_compile(pst_maker *maker, pst_error *error)
{
    size_t room = (size_t)maker->type.precision;
    maker->self = PST_NEW(maker->arena, pst_dictionary);
    maker->longest = pst_rule_count(maker->rule, "max_length", room < USUAL_TEXT_LENGTH ? room : USUAL_TEXT_LENGTH);
    if (maker->longest == 0 || maker->longest > LONGEST_TEXT)
        return pst_fail(error, PST_INVALID, "max_length must be from 1 to %d", LONGEST_TEXT);
    PST_TRY(pst_maker_require_text(maker, maker->longest, error));
    return pst_dictionary_built_in("words", maker->arena, maker->self, error);
}

/* Whole words, unless not even one fits. */
static const char *text_make(const pst_maker *maker, pst_lot *lot)
{
    const pst_dictionary *words = maker->self;
    size_t room = maker->longest - pst_draw_below(&lot->draw, maker->longest * 2 / 3);
    char *text = pst_arena_take_zeroed(lot->arena, room + 1);
    for (size_t length = 0; length < room;) {
        pst_string word = pst_dictionary_cell(words, pst_draw_below(&lot->draw, words->row_count), 0);
        if (length > 0 && length + 1 + word.length > room)
            break;
        text[length] = ' ';
        length += length > 0;
        word.length = word.length < room ? word.length : room;
        memcpy(text + length, word.bytes, word.length);
        length += word.length;
    }
    *text = (char)toupper((unsigned char)*text);
    return text;
}

static const pst_option text_options[] = {{"max_length", .kind = PST_OPTION_COUNT}, {0}};

const pst_maker_kind pst_text_maker = {
    .form = {"text", NULL, text_options},
    .compile = text_compile,
    .make_one = text_make,
};

static pst_status uuid_compile(pst_maker *maker, pst_error *error)
{
    maker->longest = UUID_LENGTH;
    return pst_maker_require_text(maker, UUID_LENGTH, error);
}

static const char *uuid_make(const pst_maker *maker, pst_lot *lot)
{
    (void)maker;
    uint64_t high = lot->draw.high;
    uint64_t low = lot->draw.low;
    return pst_arena_format(lot->arena, "%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
                            (unsigned)(high >> 16 & 0xFFFF), (unsigned)(high & 0xFFF), (unsigned)(low >> 50 | 0x8000),
                            low & UINT64_C(0xFFFFFFFFFFFF));
}

const pst_maker_kind pst_uuid_maker = {
    .form = {"uuid", NULL, NULL},
    .is_unique_by_row = true,
    .compile = uuid_compile,
    .make_one = uuid_make,
};

static pst_status card_compile(pst_maker *maker, pst_error *error)
{
    maker->longest = USUAL_CARD_DIGITS;
    maker->dimension.size = PST_CARD_ACCOUNTS;
    return pst_maker_fits(maker, "9999999999999999") ? PST_OK : pst_maker_require_text(maker, USUAL_CARD_DIGITS, error);
}

static const char *card_make(const pst_maker *maker, pst_lot *lot)
{
    const char *issuer = pst_rule_text(maker->rule, "issuer");
    pst_digit_string number = pst_draw_card_number(issuer ? issuer : "any", lot->index, &lot->draw);
    return pst_arena_text_of_length(lot->arena, number.digits, number.count);
}

static const pst_option card_options[] = {{"issuer", PST_OPTION_CHOICE, .choices = "|" PST_CARD_ISSUERS}, {0}};

const pst_maker_kind pst_card_maker = {
    .form = {"credit_card", "|card|", card_options},
    .compile = card_compile,
    .make_one = card_make,
};

static pst_status constant_compile(pst_maker *maker, pst_error *error)
{
    const char *value = pst_rule_text(maker->rule, "value");
    maker->self = (void *)value;
    maker->longest = value ? strlen(value) : 0;
    if (!value)
        return maker->column->shape->is_not_null ? pst_fail(error, PST_INVALID, "the column is NOT NULL") : PST_OK;
    return pst_maker_fits(maker, value)
               ? PST_OK
               : pst_fail(error, PST_INVALID, "the constant does not fit the column's type or length");
}

static const char *constant_make(const pst_maker *maker, pst_lot *lot)
{
    (void)lot;
    return maker->self;
}

static const pst_option constant_options[] = {{"value", PST_OPTION_TEXT, .is_required = true}, {0}};

const pst_maker_kind pst_constant_maker = {
    .form = {"constant", NULL, constant_options},
    .compile = constant_compile,
    .make_one = constant_make,
};

/* UNIQUE allows any number of NULLs. */
const pst_maker_kind pst_null_maker = {
    .form = {"null", "|nullify|", NULL},
    .is_unique_by_row = true,
    .compile = constant_compile,
    .make_one = constant_make,
};
