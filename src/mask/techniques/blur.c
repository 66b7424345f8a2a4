/* Blurring: a number or a date moves within bounds around itself, and stays in the column's range. */
#include "connect/database/cell.h"
#include "mask/ranges.h"
#include "mask/techniques/techniques.h"
#include "mask/values.h"

#include <math.h>

enum {
    USUAL_PERCENT = 10,
    USUAL_DAYS = 30,
};

/* More than any type holds, and less than an __int128 does. */
#define LARGEST_SHIFT 1e30

typedef struct {
    double low;
    double high;
    const char *date_unit; /* NULL unless it can blur dates */
    double date_low;
    double date_high;
    bool takes_numbers;
    bool is_percent;
    pst_number_range range;
    pst_value bounds[2];
} blurring;

static pst_status read_bounds(pst_mask *mask, blurring *self, pst_error *error)
{
    static const char *const names[] = {"min", "max"};
    for (size_t i = 0; i < PST_COUNT_OF(names); i++) {
        const char *text = pst_rule_text(mask->rule, names[i]);
        self->bounds[i].is_null = !text;
        if (text && (!self->takes_numbers || !pst_mask_read_number(pst_string_of(text), &self->bounds[i].decimal)))
            return pst_fail(error, PST_INVALID, "%s must be a number, and is for columns of numbers", names[i]);
    }
    if (!self->bounds[0].is_null && !self->bounds[1].is_null &&
        pst_decimal_compare(self->bounds[0].decimal, self->bounds[1].decimal) > 0)
        return pst_fail(error, PST_INVALID, "min is above max");
    return PST_OK;
}

static pst_status read_amounts(const pst_rule *rule, blurring *self, pst_error *error)
{
    bool has_percent = pst_rule_text(rule, "percent") != NULL;
    bool has_days = pst_rule_text(rule, "days") != NULL;
    bool has_amount = pst_rule_text(rule, "amount") || pst_rule_text(rule, "low") || pst_rule_text(rule, "high");
    const char *unit = pst_rule_text(rule, "unit");
    if (has_percent + has_days + has_amount > 1 || (unit && !has_amount))
        return pst_fail(error, PST_INVALID, "give percent, or days, or a unit with amount or with low and high");
    unit = has_percent ? "percent" : has_days ? "day" : unit;
    bool is_bare = !unit && !has_amount;
    double both = pst_rule_amount(rule, has_percent ? "percent" : has_days ? "days" : "amount", 0);
    self->low = is_bare ? USUAL_PERCENT : pst_rule_amount(rule, "low", both);
    self->high = is_bare ? USUAL_PERCENT : pst_rule_amount(rule, "high", both);
    self->date_low = fmin(is_bare ? USUAL_DAYS : self->low, INT32_MAX);
    self->date_high = fmin(is_bare ? USUAL_DAYS : self->high, INT32_MAX);
    self->is_percent = is_bare || (unit && strcmp(unit, "percent") == 0);
    self->takes_numbers = !unit || self->is_percent || strcmp(unit, "fixed") == 0;
    if (!unit || !self->takes_numbers)
        self->date_unit = unit ? unit : is_bare ? "day" : "year";
    if (self->low == 0 && self->high == 0)
        return pst_fail(error, PST_INVALID, "a blur of 0 would leave every value as it is");
    return PST_OK;
}

static pst_status blur_compile(pst_mask *mask, pst_error *error)
{
    blurring *self = PST_NEW(mask->arena, blurring);
    const pst_mask_target *target = &mask->target;
    mask->self = self;
    PST_TRY(read_amounts(mask->rule, self, error));
    bool holds_dates = target->type.kind == PST_DATE || target->content == PST_HOLDS_DATE_TEXT;
    if (holds_dates && !self->date_unit)
        return pst_fail(error, PST_INVALID, "a date is blurred by days, or by a unit from year to second");
    if (holds_dates && floor(self->date_low) + floor(self->date_high) == 0)
        return pst_fail(error, PST_INVALID, "a date is blurred by whole units; take a smaller unit");
    if ((pst_kind_is_number(target->type.kind) || target->content == PST_HOLDS_NUMBER_TEXT) && !self->takes_numbers)
        return pst_fail(error, PST_INVALID, "a number is blurred by percent, or by a fixed amount");
    self->takes_numbers &= !holds_dates;
    self->range = pst_range_of_type(target->type, 0);
    return read_bounds(mask, self, error);
}

/* It passes over the value itself, unless that is the only choice. */
static __int128 draw_other(pst_block *draw, __int128 value, __int128 least, __int128 most)
{
    if (value < least || value > most || least == most)
        return pst_draw_between(draw, least, most);
    __int128 drawn = pst_draw_between(draw, least, most - 1);
    return drawn + (drawn >= value);
}

static __int128 within(__int128 value, __int128 least, __int128 most)
{
    return value < least ? least : value > most ? most : value;
}

static __int128 shift_in_units(const blurring *self, double amount, __int128 units, int scale)
{
    double size = fabs(units == (int64_t)units ? (double)(int64_t)units : (double)units);
    double shift = self->is_percent ? size * amount / 100 : round(amount * pow(10, scale + 3)) / 1000;
    return shift < (double)INT64_MAX ? (int64_t)shift : (__int128)fmin(shift, LARGEST_SHIFT);
}

static bool blur_number(const pst_mask_call *call, pst_decimal number, pst_block *draw, pst_value *result)
{
    const blurring *self = call->mask->self;
    pst_kind kind = call->mask->target.type.kind;
    pst_number_range range = self->range;
    range.scale = range.has_fixed_scale ? range.scale : pst_decimal_scale(number);
    /* A double such as 2 or 0.5 has no last digit of its own, and would have nowhere to go. */
    for (__int128 digits = pst_decimal_coefficient(number);
         kind == PST_DOUBLE && !range.has_fixed_scale && digits != 0 && digits > -100 && digits < 100; digits *= 10)
        range.scale++;
    __int128 units = 0;
    __int128 bound = 0;
    if (!pst_units_of(number, range.scale, &units))
        return false;
    if (!self->bounds[0].is_null && pst_units_of(self->bounds[0].decimal, range.scale, &bound))
        range.least = within(bound, range.least, range.most);
    if (!self->bounds[1].is_null && pst_units_of(self->bounds[1].decimal, range.scale, &bound))
        range.most = within(bound, range.least, range.most);
    bool is_mirrored = self->is_percent && units < 0;
    __int128 least = units - shift_in_units(self, is_mirrored ? self->high : self->low, units, range.scale);
    __int128 most = units + shift_in_units(self, is_mirrored ? self->low : self->high, units, range.scale);
    units = draw_other(draw, units, within(least, range.least, range.most), within(most, range.least, range.most));
    *result = pst_value_of_units(kind, units, range.scale, call->work.memory);
    return true;
}

static pst_date blur_date(const blurring *self, pst_date date, pst_block *draw)
{
    int64_t step = pst_date_step(self->date_unit);
    int64_t least = pst_date_moved(date, self->date_unit, -(int64_t)self->date_low).seconds - date.seconds;
    int64_t most = pst_date_moved(date, self->date_unit, (int64_t)self->date_high).seconds - date.seconds;
    date.seconds += (int64_t)draw_other(draw, 0, least / step, most / step) * step;
    return date;
}

/* The bits for text come from the number or the date that it spells, so that it agrees with a column of those. */
static bool read_text(const pst_mask_call *call, pst_string text, pst_kind *kind, pst_value *value)
{
    const blurring *self = call->mask->self;
    *kind = self->date_unit && pst_iso_date_read(text, &value->date) ? PST_DATE : PST_DECIMAL;
    return *kind == PST_DATE || (self->takes_numbers && pst_mask_read_number(text, &value->decimal));
}

static void blur_texts(pst_mask_call *call)
{
    pst_block *draws = PST_NEW_ARRAY(call->work.scratch, pst_block, call->rows.count);
    pst_kind *kinds = PST_NEW_ARRAY(call->work.scratch, pst_kind, call->rows.count);
    pst_value *values = PST_NEW_ARRAY(call->work.scratch, pst_value, call->rows.count);
    for (size_t i = 0; i < call->rows.count; i++) {
        if (read_text(call, call->in.strings[call->rows.rows[i]], &kinds[i], &values[i]))
            draws[i] = pst_mask_digest(kinds[i], values[i], false);
        else
            pst_mask_reject(call, call->rows.rows[i]);
    }
    pst_mask_draw_from(call, draws);
    for (size_t i = 0; i < call->rows.count; i++) {
        size_t row = call->rows.rows[i];
        pst_value result = {0};
        if (call->is_unfit[row])
            continue;
        if (kinds[i] == PST_DATE)
            result.string = pst_mask_rewrite_date(
                call->in.strings[row], blur_date(call->mask->self, values[i].date, &draws[i]), call->work.memory);
        else if (!blur_number(call, values[i].decimal, &draws[i], &result) ||
                 result.string.length > (size_t)call->mask->target.type.precision)
            pst_mask_reject(call, row);
        call->out.strings[row] = result.string;
    }
}

static void blur_apply(pst_mask_call *call)
{
    pst_kind kind = call->mask->target.type.kind;
    if (kind == PST_STRING) {
        blur_texts(call);
        return;
    }
    pst_block *draw = pst_mask_draw(call, false);
    PST_EACH_ROW (row, call->rows) {
        pst_value value = pst_vector_get(call->in, kind, row);
        pst_decimal number = pst_kind_is_integer(kind) ? pst_decimal_make(value.integer, 0) : value.decimal;
        if (kind == PST_DATE)
            value.date = blur_date(call->mask->self, value.date, draw);
        else if ((kind == PST_DOUBLE && !pst_decimal_from_double(value.number, &number)) ||
                 !blur_number(call, number, draw, &value))
            pst_mask_reject(call, row);
        pst_vector_set(call->out, kind, row, value);
        draw++;
    }
}

static const pst_option blur_options[] = {
    {"percent", .kind = PST_OPTION_AMOUNT},
    {"days", .kind = PST_OPTION_COUNT},
    {"amount", .kind = PST_OPTION_AMOUNT},
    {"low", .kind = PST_OPTION_AMOUNT},
    {"high", .kind = PST_OPTION_AMOUNT},
    {"unit", PST_OPTION_CHOICE, .choices = "|fixed|percent|" PST_DATE_UNITS},
    {"min", .kind = PST_OPTION_TEXT},
    {"max", .kind = PST_OPTION_TEXT},
    {0},
};

const pst_technique pst_blur_technique = {
    .form = {"blur", "|blurring|", blur_options},
    .kinds = PST_TAKES_PLAIN_VALUES,
    .contents = PST_HOLDING(PST_HOLDS_NUMBER_TEXT) | PST_HOLDING(PST_HOLDS_DATE_TEXT),
    .compile = blur_compile,
    .apply = blur_apply,
};
