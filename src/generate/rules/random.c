/* Random numbers, dates and letters from a range. */
#include "connect/database/cell.h"
#include "generate/rules/maker.h"
#include "mask/ranges.h"
#include "mask/values.h"

enum {
    DAYS_IN_A_WEEK = 7,
    LONGEST_RANDOM_TEXT = 1 << 20,
    LETTER_COUNT = 26,
    MOST_COUNTED_LETTERS = 12,
};

typedef struct {
    enum {
        NUMBERS,
        DATES,
        LENGTHS
    } kind;
    pst_number_range range;
    int64_t first_day;
    int64_t first_second;          /* of the open days */
    int64_t step;                  /* between dates */
    int open_days[DAYS_IN_A_WEEK]; /* those of the first week that are not skipped, counted from the first day */
    int open_count;
} random_range;

static pst_status read_skipped_days(const pst_maker *maker, int64_t first_day, random_range *self, pst_error *error)
{
    static const char *const names[] = {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
    pst_settings given = pst_rule_items(maker->rule, "skip_days", maker->arena);
    pst_text_list skipped = {0};
    PST_EACH (day, given) {
        if (!pst_is_one_of(day->value, names, DAYS_IN_A_WEEK))
            return pst_fail(error, PST_INVALID, "skip_days takes the names of weekdays, such as [saturday, sunday]");
        *PST_APPEND(maker->arena, skipped) = day->value;
    }
    for (int day = 0; day < DAYS_IN_A_WEEK; day++) {
        if (!pst_schema_lists(&skipped, names[(first_day + day) % DAYS_IN_A_WEEK]))
            self->open_days[self->open_count++] = day;
    }
    return PST_OK;
}

static pst_status compile_dates(pst_maker *maker, random_range *self, const char *const texts[2], pst_error *error)
{
    pst_date dates[2];
    if (!pst_iso_date_read(pst_string_of(texts[0]), &dates[0]) ||
        !pst_iso_date_read(pst_string_of(texts[1]), &dates[1]))
        return pst_fail(error, PST_INVALID, "min and max must be dates, such as 2024-01-31 or 2024-01-31 18:00:00");
    bool has_time = (strchr(texts[0], ':') || strchr(texts[1], ':')) && maker->column->shape->family != PST_FAMILY_DATE;
    int64_t first_day = dates[0].seconds / PST_SECONDS_PER_DAY;
    self->kind = DATES;
    self->step = has_time ? 1 : PST_SECONDS_PER_DAY;
    PST_TRY(read_skipped_days(maker, first_day, self, error));
    /* Steps are counted from the first day's midnight, over the open days alone. */
    int64_t counts[2] = {0, 0};
    for (size_t end = 0; end < 2; end++) {
        int64_t seconds =
            dates[end].seconds / self->step * self->step + (end ? self->step : 0) - first_day * PST_SECONDS_PER_DAY;
        int64_t week = (int64_t)DAYS_IN_A_WEEK * PST_SECONDS_PER_DAY;
        counts[end] = seconds / week * self->open_count * PST_SECONDS_PER_DAY;
        for (int i = 0; i < self->open_count; i++) {
            int64_t part = seconds % week - (int64_t)self->open_days[i] * PST_SECONDS_PER_DAY;
            counts[end] += part < 0 ? 0 : part < PST_SECONDS_PER_DAY ? part : PST_SECONDS_PER_DAY;
        }
    }
    if (counts[1] <= counts[0])
        return pst_fail(error, PST_INVALID, "no day lies between min and max");
    self->first_day = first_day;
    self->first_second = counts[0];
    maker->dimension.size = (uint64_t)((counts[1] - counts[0]) / self->step);
    maker->longest = strlen(has_time ? "YYYY-MM-DD HH:MM:SS" : "YYYY-MM-DD");
    return maker->type.kind == PST_DATE ? PST_OK : pst_maker_require_text(maker, maker->longest, error);
}

static pst_status compile_numbers(pst_maker *maker, random_range *self, const char *const texts[2], pst_error *error)
{
    pst_decimal least;
    pst_decimal most;
    if (!pst_mask_read_number(pst_string_of(texts[0]), &least) || !pst_mask_read_number(pst_string_of(texts[1]), &most))
        return pst_fail(error, PST_INVALID, "the bounds of the range must be numbers");
    int scale = pst_decimal_scale(least) > pst_decimal_scale(most) ? pst_decimal_scale(least) : pst_decimal_scale(most);
    pst_number_range all = pst_range_of_type(maker->type, scale);
    pst_number_range *range = &self->range;
    range->scale = all.scale;
    if (!pst_units_of(least, all.scale, &range->least) || !pst_units_of(most, all.scale, &range->most) ||
        range->least < all.least || range->most > all.most)
        return pst_fail(error, PST_INVALID, "the range does not fit the column's type");
    if (range->least > range->most)
        return pst_fail(error, PST_INVALID, "the range ends before it starts");
    __int128 count = range->most - range->least + 1;
    maker->dimension.size = count < INT64_MAX ? (uint64_t)count : INT64_MAX;
    size_t lengths[] = {strlen(pst_units_text(range->least, range->scale, maker->arena)),
                        strlen(pst_units_text(range->most, range->scale, maker->arena))};
    maker->longest = lengths[lengths[1] > lengths[0]];
    return pst_kind_is_number(maker->type.kind) ? PST_OK : pst_maker_require_text(maker, maker->longest, error);
}

static pst_status compile_lengths(pst_maker *maker, random_range *self, pst_error *error)
{
    uint64_t most = pst_rule_count(maker->rule, "max_length", pst_rule_count(maker->rule, "min_length", 1));
    uint64_t least = pst_rule_count(maker->rule, "min_length", 1);
    if (least > most || most > LONGEST_RANDOM_TEXT)
        return pst_fail(error, PST_INVALID, "min_length must not pass max_length, nor that %d", LONGEST_RANDOM_TEXT);
    *self = (random_range){.kind = LENGTHS, .range = {.least = least, .most = most}};
    maker->longest = most;
    maker->dimension.size = 1;
    for (uint64_t i = 0; i < least && i < MOST_COUNTED_LETTERS; i++)
        maker->dimension.size *= LETTER_COUNT;
    return pst_maker_require_text(maker, most, error);
}

static pst_status random_compile(pst_maker *maker, pst_error *error)
{
    random_range *self = maker->self = PST_NEW(maker->arena, random_range);
    const char *const texts[2] = {pst_rule_text(maker->rule, "min"), pst_rule_text(maker->rule, "max")};
    bool has_lengths = pst_rule_text(maker->rule, "min_length") || pst_rule_text(maker->rule, "max_length");
    if (has_lengths ? texts[0] || texts[1] : !texts[0] || !texts[1])
        return pst_fail(error, PST_INVALID, "the rule random needs min and max, or for text min_length and max_length");
    if (has_lengths)
        return compile_lengths(maker, self, error);
    pst_date date;
    if (maker->type.kind == PST_DATE || pst_iso_date_read(pst_string_of(texts[0]), &date))
        return compile_dates(maker, self, texts, error);
    return compile_numbers(maker, self, texts, error);
}

static const char *random_letters(const random_range *self, pst_lot *lot)
{
    size_t length = (size_t)pst_draw_between(&lot->draw, self->range.least, self->range.most);
    char *text = pst_arena_take_zeroed(lot->arena, length + 1);
    for (size_t i = 0; i < length; i++, lot->index /= LETTER_COUNT) {
        bool is_counted = i < (size_t)self->range.least && i < MOST_COUNTED_LETTERS;
        text[i] = (char)('a' + (is_counted ? lot->index % LETTER_COUNT : pst_draw_below(&lot->draw, LETTER_COUNT)));
    }
    return text;
}

static const char *random_make(const pst_maker *maker, pst_lot *lot)
{
    const random_range *self = maker->self;
    if (self->kind == LENGTHS)
        return random_letters(self, lot);
    if (self->kind == NUMBERS)
        return pst_units_text(self->range.least + lot->index, self->range.scale, lot->arena);
    int64_t seconds = self->first_second + (int64_t)lot->index * self->step;
    int64_t open_day = seconds / PST_SECONDS_PER_DAY;
    int64_t day =
        self->first_day + open_day / self->open_count * DAYS_IN_A_WEEK + self->open_days[open_day % self->open_count];
    return pst_maker_date_text(maker, (pst_date){day * PST_SECONDS_PER_DAY + seconds % PST_SECONDS_PER_DAY, 0},
                               lot->arena);
}

static const pst_option random_options[] = {
    {"min", .kind = PST_OPTION_TEXT},         {"max", .kind = PST_OPTION_TEXT},
    {"min_length", .kind = PST_OPTION_COUNT}, {"max_length", .kind = PST_OPTION_COUNT},
    {"skip_days", .kind = PST_OPTION_LIST},   {0},
};

const pst_maker_kind pst_random_maker = {
    .form = {"random", NULL, random_options},
    .compile = random_compile,
    .make_one = random_make,
};
