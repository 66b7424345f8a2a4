/* Random masking: a value from a range, or text of random characters. Made-up prose is here too. */
#include "base/utf8.h"
#include "connect/database/cell.h"
#include "mask/dictionary/dictionary.h"
#include "mask/ranges.h"
#include "mask/techniques/layout.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

#include <ctype.h>

enum {
    LONGEST_RANDOM_TEXT = 1 << 20,
};

typedef enum {
    LIKE_THE_VALUE, /* no range is given */
    NUMBERS,
    DATES,
    LENGTHS,
} range_kind;

typedef struct {
    range_kind kind;
    pst_number_range range; /* of dates, in steps */
    int64_t step;
    const pst_mask_layout *layout;
} randomness;

static pst_status read_dates(const pst_mask *mask, randomness *self, const char *const texts[2], pst_error *error)
{
    pst_date dates[2];
    if (!pst_iso_date_read(pst_string_of(texts[0]), &dates[0]) ||
        !pst_iso_date_read(pst_string_of(texts[1]), &dates[1]))
        return pst_fail(error, PST_INVALID, "min and max must be dates, such as 2024-01-31 or 2024-01-31 18:00:00");
    self->kind = DATES;
    self->step = strchr(texts[0], ':') || strchr(texts[1], ':') ? 1 : PST_SECONDS_PER_DAY;
    self->range = (pst_number_range){.least = dates[0].seconds / self->step, .most = dates[1].seconds / self->step};
    if (mask->target.type.kind != PST_STRING)
        return PST_OK;
    return pst_mask_require_length(mask, strlen(self->step == 1 ? "YYYY-MM-DD HH:MM:SS" : "YYYY-MM-DD"), error);
}

static pst_status read_numbers(const pst_mask *mask, randomness *self, const char *const texts[2], pst_error *error)
{
    pst_type type = mask->target.type;
    pst_decimal least;
    pst_decimal most;
    if (!pst_mask_read_number(pst_string_of(texts[0]), &least) || !pst_mask_read_number(pst_string_of(texts[1]), &most))
        return pst_fail(error, PST_INVALID, "min and max must be numbers");
    int scale = pst_decimal_scale(least) > pst_decimal_scale(most) ? pst_decimal_scale(least) : pst_decimal_scale(most);
    pst_number_range all = pst_range_of_type(type, scale);
    self->kind = type.kind == PST_STRING && mask->target.content == PST_HOLDS_ITS_TYPE ? LENGTHS : NUMBERS;
    if (self->kind == LENGTHS)
        all = (pst_number_range){.most = type.precision < LONGEST_RANDOM_TEXT ? type.precision : LONGEST_RANDOM_TEXT};
    self->range.scale = all.scale;
    if (!pst_units_of(least, all.scale, &self->range.least) || !pst_units_of(most, all.scale, &self->range.most) ||
        self->range.least < all.least || self->range.most > all.most)
        return pst_fail(
            error, PST_INVALID, "%s",
            self->kind == LENGTHS
                ? "for text, min and max are lengths, which must fit the column; for numbers add holds: number"
                : "the range from min to max does not fit the column's type");
    return PST_OK;
}

static pst_status random_compile(pst_mask *mask, pst_error *error)
{
    randomness *self = PST_NEW(mask->arena, randomness);
    const pst_mask_target *target = &mask->target;
    const char *const texts[2] = {pst_rule_text(mask->rule, "min"), pst_rule_text(mask->rule, "max")};
    mask->self = self;
    PST_TRY(pst_mask_layout_read(mask, &self->layout, error));
    bool is_text = target->type.kind == PST_STRING && target->content == PST_HOLDS_ITS_TYPE;
    if (!texts[0] && !texts[1] && is_text)
        return PST_OK;
    if (!texts[0] || !texts[1])
        return pst_fail(error, PST_INVALID, "the rule random needs both min and max");
    pst_date date;
    bool holds_dates = target->type.kind == PST_DATE || target->content == PST_HOLDS_DATE_TEXT ||
                       (is_text && pst_iso_date_read(pst_string_of(texts[0]), &date));
    PST_TRY(holds_dates ? read_dates(mask, self, texts, error) : read_numbers(mask, self, texts, error));
    return self->range.least > self->range.most ? pst_fail(error, PST_INVALID, "min is above max") : PST_OK;
}

static pst_value draw_date(const pst_mask_call *call, pst_block *draw)
{
    const randomness *self = call->mask->self;
    pst_date date = {(int64_t)pst_draw_between(draw, self->range.least, self->range.most) * self->step, 0};
    if (call->mask->target.type.kind == PST_DATE)
        return (pst_value){.date = date};
    pst_string model = pst_string_of(self->step == 1 ? "0000-00-00 00:00:00" : "0000-00-00");
    return (pst_value){.string = pst_mask_rewrite_date(model, date, call->work.memory)};
}

/* Past the end of the value, it draws as if for a small letter. */
static pst_value draw_text(const pst_mask_call *call, pst_string value, pst_block *draw)
{
    const randomness *self = call->mask->self;
    bool has_length = self->kind == LENGTHS;
    size_t length = has_length ? (size_t)pst_draw_between(draw, self->range.least, self->range.most) : value.length;
    char *text = pst_arena_take(call->work.memory, length * PST_UTF8_MOST_BYTES);
    size_t used = 0;
    for (size_t position = 0, offset = 0; has_length ? position < length : offset < value.length; position++) {
        uint32_t character = offset < value.length ? pst_utf8_decode(value, &offset) : 'a';
        character = character == PST_REPLACEMENT_CHARACTER ? 'a' : character;
        pst_letter letter = self->layout ? pst_mask_layout_classify(self->layout, value, position, character)
                                         : pst_letter_of(has_length ? 'a' : character);
        used +=
            pst_utf8_encode(pst_letter_character(&letter, (uint32_t)pst_draw_below(draw, letter.size)), text + used);
    }
    return (pst_value){.string = {text, used}};
}

static void random_apply(pst_mask_call *call)
{
    const randomness *self = call->mask->self;
    pst_kind kind = call->mask->target.type.kind;
    pst_block *draw = pst_mask_draw(call, false);
    PST_EACH_ROW (row, call->rows) {
        pst_value value;
        if (self->kind == NUMBERS)
            value = pst_value_of_units(kind, pst_draw_between(draw, self->range.least, self->range.most),
                                       self->range.scale, call->work.memory);
        else
            value = self->kind == DATES ? draw_date(call, draw) : draw_text(call, call->in.strings[row], draw);
        pst_vector_set(call->out, kind, row, value);
        draw++;
    }
}

static const pst_option random_options[] = {
    {"min", .kind = PST_OPTION_TEXT},
    {"max", .kind = PST_OPTION_TEXT},
    PST_LAYOUT_OPTIONS,
    {0},
};

const pst_technique pst_random_technique = {
    .form = {"random", NULL, random_options},
    .kinds = PST_TAKES_PLAIN_VALUES,
    .contents = PST_HOLDING(PST_HOLDS_NUMBER_TEXT) | PST_HOLDING(PST_HOLDS_DATE_TEXT),
    .varies_by_row = true,
    .compile = random_compile,
    .apply = random_apply,
};

static pst_status text_compile(pst_mask *mask, pst_error *error)
{
    mask->self = PST_NEW(mask->arena, pst_dictionary);
    return pst_dictionary_built_in("words", mask->arena, mask->self, error);
}

/* As many characters as the value has, the last word being cut where need be. */
static void text_apply(pst_mask_call *call)
{
    const pst_dictionary *words = call->mask->self;
    pst_block *draw = pst_mask_draw(call, false);
    PST_EACH_ROW (row, call->rows) {
        size_t length = pst_utf8_units(pst_without_trailing_blanks(call->in.strings[row]));
        char *text = pst_arena_take(call->work.memory, length + 1);
        for (size_t used = 0; used < length;) {
            pst_string word = pst_dictionary_cell(words, pst_draw_below(draw, words->row_count), 0);
            size_t taken = word.length < length - used ? word.length : length - used;
            memcpy(text + used, word.bytes, taken);
            used += taken + 1;
            text[used - 1] = used == length ? '.' : ' ';
        }
        *text = (char)(length ? toupper((unsigned char)*text) : 0);
        call->out.strings[row] = (pst_string){text, length};
        draw++;
    }
}

const pst_technique pst_text_technique = {
    .form = {"text", "|free_text|", NULL},
    .kinds = PST_TAKES_TEXT,
    .compile = text_compile,
    .apply = text_apply,
};
