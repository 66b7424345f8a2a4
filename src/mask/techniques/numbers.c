/* Phone, card, Social Security and Social Insurance numbers: the digits change, and the layout stays. */
#include "mask/techniques/numbers.h"

#include "base/utf8.h"
#include "mask/cipher/cycle.h"
#include "mask/techniques/techniques.h"
#include "value/digits.h"

#include <ctype.h>

enum {
    MOST_PHONE_LETTERS = 4, /* as in "ext" or "Tel"; more could be a name */
    LEAST_CARD_DIGITS = 13,
    ISSUER_DIGITS = 6,
    USUAL_CARD_DIGITS = 16,
    IDENTITY_DIGITS = 9,
    SSN_GROUPS = 99,
    SSN_SERIALS = 9999,
};

/* Most numbers have no byte past '?', and so no letter, which a look at eight bytes at a time shows. */
static bool is_plain_phone(pst_string text)
{
    if (text.length < sizeof(uint64_t))
        return false;
    uint64_t all_bits = pst_load_word(text.bytes + text.length - sizeof(uint64_t));
    for (size_t i = 0; i + sizeof(uint64_t) < text.length; i += sizeof(uint64_t))
        all_bits |= pst_load_word(text.bytes + i);
    return !(all_bits & PST_EVERY_BYTE(0xC0)) && pst_is_digit(text.bytes[text.length - 1]);
}

static bool phone_accepts(pst_string text)
{
    if (is_plain_phone(text))
        return true;
    size_t digit_count = 0;
    size_t letter_count = 0;
    for (size_t i = 0; i < text.length; i++) {
        digit_count += pst_is_digit(text.bytes[i]);
        letter_count += isalpha((uint8_t)text.bytes[i]) != 0;
    }
    return digit_count > letter_count && letter_count <= MOST_PHONE_LETTERS && pst_is_ascii(text);
}

static pst_letter classify_in_phone(const void *self, pst_string text, size_t position, uint32_t character)
{
    (void)self;
    (void)text;
    (void)position;
    return pst_is_digit((char)character) ? pst_letter_of(character) : pst_letter_kept(character);
}

static pst_status phone_compile(pst_mask *mask, pst_error *error)
{
    (void)error;
    pst_scrambler *scrambler = PST_NEW(mask->arena, pst_scrambler);
    *scrambler = (pst_scrambler){.classify = classify_in_phone, .ignores_layout = true};
    pst_scrambler_tabulate(scrambler, mask->arena);
    mask->self = scrambler;
    return PST_OK;
}

static void phone_apply(pst_mask_call *call)
{
    pst_scramble(call->mask->self, &call->work, call->in.strings, NULL, call->rows, call->out.strings);
}

const pst_technique pst_phone_technique = {
    .form = {"phone", "|phone_number|fax|", NULL},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = phone_compile,
    .accepts = phone_accepts,
    .apply = phone_apply,
};

/* It has no digits where the text has too many, or anything but digits, blanks and punctuation. */
static pst_digit_string digits_of(pst_string text)
{
    pst_digit_string number = {0};
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.bytes[i];
        if (isdigit(byte) && number.count < PST_MOST_CARD_DIGITS)
            number.digits[number.count++] = (char)byte;
        else if (byte != ' ' && !ispunct(byte))
            return (pst_digit_string){0};
    }
    return number;
}

static pst_string in_layout(pst_string layout, const pst_digit_string *number, pst_arena *arena)
{
    char *text = pst_arena_copy(arena, layout.bytes, layout.length);
    for (size_t i = 0, next = 0; i < layout.length; i++) {
        if (pst_is_digit(text[i]))
            text[i] = number->digits[next++];
    }
    return (pst_string){text, layout.length};
}

static uint64_t read_digits(const pst_digit_string *number, size_t start, size_t end)
{
    uint64_t value = 0;
    for (size_t i = start; i < end; i++)
        value = value * 10 + (uint64_t)(number->digits[i] - '0');
    return value;
}

static void write_digits(pst_digit_string *number, size_t start, size_t end, uint64_t value)
{
    for (size_t i = end; i-- > start; value /= 10)
        number->digits[i] = (char)('0' + value % 10);
}

/* The last digit that makes the Luhn sum valid. */
static char check_digit(const pst_digit_string *number)
{
    int sum = 0;
    for (size_t i = 0; i + 1 < number->count; i++) {
        int digit = (number->digits[i] - '0') * ((number->count - i) % 2 ? 1 : 2);
        sum += digit / 10 + digit % 10;
    }
    return (char)('0' + (10 - sum % 10) % 10);
}

/* How the digits that change are read as one number, and written back. */
typedef struct {
    pst_cycle_place (*read)(const pst_digit_string *number);
    void (*write)(pst_digit_string *number, uint64_t value, const pst_mask *mask);
} number_form;

static void permute_digits(pst_mask_call *call, number_form form)
{
    pst_digit_string *numbers = PST_TAKE_ARRAY(call->work.scratch, pst_digit_string, call->rows.count);
    pst_cycle_place *places = PST_TAKE_ARRAY(call->work.scratch, pst_cycle_place, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++) {
        numbers[i] = digits_of(call->in.strings[call->rows.rows[i]]);
        places[i] = form.read(&numbers[i]);
    }
    pst_cycle_advance(call->work.aes, places, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++) {
        size_t row = call->rows.rows[i];
        form.write(&numbers[i], places[i].value, call->mask);
        call->out.strings[row] = in_layout(call->in.strings[row], &numbers[i], call->work.memory);
    }
}

bool pst_is_card_number(pst_string text)
{
    pst_digit_string number = digits_of(text);
    return number.count >= LEAST_CARD_DIGITS && number.digits[number.count - 1] == check_digit(&number);
}

static pst_cycle_place read_card(const pst_digit_string *number)
{
    return (pst_cycle_place){read_digits(number, ISSUER_DIGITS, number->count - 1),
                             pst_powers_of_ten[number->count - 1 - ISSUER_DIGITS],
                             read_digits(number, 0, ISSUER_DIGITS)};
}

static void write_card(pst_digit_string *number, uint64_t value, const pst_mask *mask)
{
    (void)mask;
    write_digits(number, ISSUER_DIGITS, number->count - 1, value);
    number->digits[number->count - 1] = check_digit(number);
}

pst_digit_string pst_draw_card_number(const char *issuer, uint64_t account, pst_block *draw)
{
    static const struct {
        const char *name;
        uint64_t first_prefix; /* of four digits */
        uint64_t prefix_count;
        size_t length;
    } issuers[] = {
        {"visa", 4000, 1000, 16},  {"mastercard", 5100, 500, 16}, {"amex", 3700, 100, 15},
        {"discover", 6011, 1, 16}, {"jcb", 3528, 62, 16},
    };
    const size_t prefix_digits = 4;
    size_t chosen = pst_draw_below(draw, PST_COUNT_OF(issuers));
    for (size_t i = 0; i < PST_COUNT_OF(issuers); i++)
        chosen = strcmp(issuers[i].name, issuer) == 0 ? i : chosen;
    pst_digit_string number = {.count = issuers[chosen].length};
    write_digits(&number, 0, prefix_digits,
                 issuers[chosen].first_prefix + pst_draw_below(draw, issuers[chosen].prefix_count));
    write_digits(&number, prefix_digits, number.count - 1, pst_draw_below(draw, 10) * PST_CARD_ACCOUNTS + account);
    number.digits[number.count - 1] = check_digit(&number);
    return number;
}

static const char *new_issuer(const pst_mask *mask)
{
    return pst_rule_is(mask->rule, "issuer", "keep") ? NULL : pst_rule_text(mask->rule, "issuer");
}

static pst_status card_compile(pst_mask *mask, pst_error *error)
{
    if (!new_issuer(mask))
        return PST_OK;
    PST_TRY(pst_mask_require_length(mask, USUAL_CARD_DIGITS, error));
    return pst_mask_refuse_if_unique(mask, "another issuer", error);
}

static void card_apply(pst_mask_call *call)
{
    const char *issuer = new_issuer(call->mask);
    if (!issuer) {
        permute_digits(call, (number_form){read_card, write_card});
        return;
    }
    pst_block *draw = pst_mask_draw(call, false);
    PST_EACH_ROW (row, call->rows) {
        uint64_t account = pst_draw_below(draw, PST_CARD_ACCOUNTS);
        pst_digit_string number = pst_draw_card_number(issuer, account, draw++);
        pst_string layout = call->in.strings[row];
        if (digits_of(layout).count != number.count)
            layout = (pst_string){number.digits, number.count};
        call->out.strings[row] = in_layout(layout, &number, call->work.memory);
    }
}

static const pst_option card_options[] = {{"issuer", PST_OPTION_CHOICE, .choices = "|keep|" PST_CARD_ISSUERS}, {0}};

const pst_technique pst_credit_card_technique = {
    .form = {"credit_card", "|card|", card_options},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = card_compile,
    .accepts = pst_is_card_number,
    .apply = card_apply,
};

/* Three digits of area, two of group and four of serial. Neither of the last two is ever zero. */
static bool ssn_accepts(pst_string text)
{
    pst_digit_string number = digits_of(text);
    return number.count == IDENTITY_DIGITS && read_digits(&number, 3, 5) > 0 && read_digits(&number, 5, 9) > 0;
}

static pst_cycle_place read_ssn(const pst_digit_string *number)
{
    return (pst_cycle_place){(read_digits(number, 3, 5) - 1) * SSN_SERIALS + read_digits(number, 5, 9) - 1,
                             SSN_GROUPS * SSN_SERIALS, read_digits(number, 0, 3)};
}

static void write_ssn(pst_digit_string *number, uint64_t value, const pst_mask *mask)
{
    (void)mask;
    write_digits(number, 3, 5, value / SSN_SERIALS + 1);
    write_digits(number, 5, 9, value % SSN_SERIALS + 1);
}

static void ssn_apply(pst_mask_call *call)
{
    permute_digits(call, (number_form){read_ssn, write_ssn});
}

const pst_technique pst_ssn_technique = {
    .form = {"ssn", NULL, NULL},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .accepts = ssn_accepts,
    .apply = ssn_apply,
};

static bool sin_accepts(pst_string text)
{
    pst_digit_string number = digits_of(text);
    return number.count == IDENTITY_DIGITS && number.digits[IDENTITY_DIGITS - 1] == check_digit(&number);
}

static pst_status sin_compile(pst_mask *mask, pst_error *error)
{
    mask->self = (void *)pst_rule_text(mask->rule, "start_digit");
    return mask->self ? pst_mask_refuse_if_unique(mask, "start_digit", error) : PST_OK;
}

static pst_cycle_place read_sin(const pst_digit_string *number)
{
    return (pst_cycle_place){read_digits(number, 0, IDENTITY_DIGITS - 1), pst_powers_of_ten[IDENTITY_DIGITS - 1], 0};
}

static void write_sin(pst_digit_string *number, uint64_t value, const pst_mask *mask)
{
    write_digits(number, 0, IDENTITY_DIGITS - 1, value);
    if (mask->self)
        number->digits[0] = *(const char *)mask->self;
    number->digits[IDENTITY_DIGITS - 1] = check_digit(number);
}

static void sin_apply(pst_mask_call *call)
{
    permute_digits(call, (number_form){read_sin, write_sin});
}

static const pst_option sin_options[] = {{"start_digit", PST_OPTION_CHOICE, .choices = "|0|1|2|3|4|5|6|7|8|9|"}, {0}};

const pst_technique pst_sin_technique = {
    .form = {"sin", NULL, sin_options},
    .kinds = PST_TAKES_TEXT,
    .uniqueness = PST_ALWAYS_UNIQUE,
    .compile = sin_compile,
    .accepts = sin_accepts,
    .apply = sin_apply,
};
