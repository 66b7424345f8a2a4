/* Numbers and dates that count on from row to row, and dates that follow those of another column. */
#include "connect/database/cell.h"
#include "generate/rules/maker.h"
#include "mask/ranges.h"
#include "mask/values.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    __int128 start;
    __int128 step;
    int scale;
    pst_date first_date;
    const char *unit; /* NULL for numbers */
} counting;

static const char *text_or(const pst_maker *maker, const char *option, const char *otherwise)
{
    return pst_rule_text(maker->rule, option) ? pst_rule_text(maker->rule, option) : otherwise;
}

static const char *sequence_make(const pst_maker *maker, pst_lot *lot)
{
    const counting *self = maker->self;
    const pst_made_table *table = maker->column->table;
    uint64_t count = lot->row;
    if (maker->column->counts_within_parent)
        count -= table->first_children[pst_parent_row_of(table, lot->row)];
    if (!self->unit)
        return pst_units_text(self->start + self->step * count, self->scale, lot->arena);
    return pst_maker_date_text(maker, pst_date_moved(self->first_date, self->unit, (int64_t)(self->step * count)),
                               lot->arena);
}

static pst_status compile_dates(pst_maker *maker, counting *self, uint64_t count, pst_error *error)
{
    self->unit = text_or(maker, "unit", "day");
    if (!pst_iso_date_read(pst_string_of(text_or(maker, "start", "2020-01-01")), &self->first_date) ||
        self->scale > 0 || self->step != (int32_t)self->step)
        return pst_fail(error, PST_INVALID, "start must be a date, such as 2024-01-31, and step a whole number");
    if (maker->column->shape->family == PST_FAMILY_DATE && pst_date_step(self->unit) == 1)
        return pst_fail(error, PST_INVALID, "the column holds days, so it cannot count by the %s", self->unit);
    pst_date last = pst_date_moved(self->first_date, self->unit, (int64_t)self->step * (int64_t)count);
    int year = pst_date_to_parts(last).year;
    if (year == 1 || year == 9999)
        return pst_fail(error, PST_INVALID, "the sequence leaves the calendar within %" PRIu64 " rows", count);
    maker->longest = strlen(pst_date_step(self->unit) == 1 ? "YYYY-MM-DD HH:MM:SS" : "YYYY-MM-DD");
    return maker->type.kind == PST_DATE ? PST_OK : pst_maker_require_text(maker, maker->longest, error);
}

static pst_status sequence_compile(pst_maker *maker, pst_error *error)
{
    const pst_made_column *column = maker->column;
    counting *self = maker->self = PST_NEW(maker->arena, counting);
    uint64_t count = column->counts_within_parent ? column->table->most_children : column->table->row_count;
    pst_decimal step;
    pst_decimal start;
    if (!pst_mask_read_number(pst_string_of(text_or(maker, "step", "1")), &step) ||
        pst_decimal_coefficient(step) == 0 || fabs(pst_decimal_to_double(step)) > 1e18 ||
        pst_decimal_scale(step) > PST_DOUBLE_DIGITS / 2)
        return pst_fail(error, PST_INVALID, "step must be a number other than 0");
    self->step = pst_decimal_coefficient(step);
    self->scale = pst_decimal_scale(step);
    if (maker->type.kind == PST_DATE || pst_rule_text(maker->rule, "unit"))
        return compile_dates(maker, self, count, error);
    if (!pst_mask_read_number(pst_string_of(text_or(maker, "start", "1")), &start))
        return pst_fail(error, PST_INVALID, "start must be a number; a sequence of dates needs a unit");
    self->scale = pst_decimal_scale(start) > self->scale ? pst_decimal_scale(start) : self->scale;
    __int128 largest = 0;
    bool fits = pst_units_of(start, self->scale, &self->start) && pst_units_of(step, self->scale, &self->step) &&
                pst_units_of(pst_decimal_make(column->largest, 0), self->scale, &largest);
    if (column->largest > 0 && self->step > 0 && self->start <= largest && !column->counts_within_parent)
        self->start = largest + self->step;
    const char *first = pst_units_text(self->start, self->scale, maker->arena);
    const char *last = pst_units_text(self->start + self->step * (count - (count > 0)), self->scale, maker->arena);
    maker->longest = strlen(strlen(first) > strlen(last) ? first : last);
    bool is_rounded = maker->type.kind == PST_DECIMAL && maker->type.precision > 0 && self->scale > maker->type.scale;
    if (!fits || is_rounded || (self->scale > 0 && pst_kind_is_integer(maker->type.kind)) ||
        !pst_maker_fits(maker, first) || !pst_maker_fits(maker, last))
        return pst_fail(error, PST_INVALID, "the sequence runs from %s to %s, which its type %s does not hold", first,
                        last, column->shape->declared_type);
    return PST_OK;
}

static const pst_option sequence_options[] = {
    {"start", .kind = PST_OPTION_TEXT},
    {"step", .kind = PST_OPTION_TEXT},
    {"unit", PST_OPTION_CHOICE, .choices = "|" PST_DATE_UNITS},
    {0},
};

const pst_maker_kind pst_sequence_maker = {
    .form = {"sequence", NULL, sequence_options},
    .is_unique_by_row = true,
    .compile = sequence_compile,
    .make_one = sequence_make,
};

static pst_status after_compile(pst_maker *maker, pst_error *error)
{
    pst_made_column *start = NULL;
    PST_TRY(pst_maker_find_column(maker, pst_rule_text(maker->rule, "column"), &start, error));
    maker->self = start;
    if (pst_kind_is_number(maker->type.kind) || pst_kind_is_number(start->shape->type.kind))
        return pst_fail(error, PST_INVALID, "the rule after is for two columns of dates");
    if (pst_rule_count(maker->rule, "min", 1) > pst_rule_count(maker->rule, "max", 365))
        return pst_fail(error, PST_INVALID, "min is above max");
    return PST_OK;
}

static pst_status after_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    const char **starts = NULL;
    PST_TRY(pst_make_column(maker->self, wanted, &starts, error));
    pst_block *draws = pst_draw_blocks(maker->making, maker->column->table, maker->dimension.salt, wanted);
    const char *unit = text_or(maker, "unit", "day");
    uint64_t least = pst_rule_count(maker->rule, "min", 1);
    uint64_t most = pst_rule_count(maker->rule, "max", 365);
    for (size_t i = 0; i < wanted.count; i++) {
        pst_date date = {0};
        values[i] = NULL;
        if (starts[i] ? !pst_iso_date_read(pst_string_of(starts[i]), &date) : maker->column->shape->is_not_null)
            return pst_fail(error, PST_INVALID, "%s does not always hold a date", pst_rule_text(maker->rule, "column"));
        if (starts[i])
            values[i] = pst_maker_date_text(
                maker, pst_date_moved(date, unit, (int64_t)pst_draw_between(&draws[i], least, most)), wanted.arena);
    }
    return PST_OK;
}

static const pst_option after_options[] = {
    {"column", PST_OPTION_COLUMN, .is_required = true},
    {"min", .kind = PST_OPTION_COUNT},
    {"max", .kind = PST_OPTION_COUNT},
    {"unit", PST_OPTION_CHOICE, .choices = "|" PST_DATE_UNITS},
    {0},
};

const pst_maker_kind pst_after_maker = {
    .form = {"after", "|effective_dates|", after_options},
    .compile = after_compile,
    .make_all = after_make,
};
