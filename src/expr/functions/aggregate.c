/* The aggregate functions. Each call is handed to the Aggregator, and stands in its expression as a column.
 *
 * Rows marked for reject take no part. A row marked for delete is taken out of SUM, AVG and COUNT, and is passed over
 * by the functions from which nothing can be taken out.
 */
#include "expr/aggregate.h"

#include "expr/functions/families.h"
#include "expr/total.h"

#include <math.h>
#include <stdlib.h>

enum {
    SUM,
    AVG,
    COUNT,
    COUNT_ROWS,
    MIN,
    MAX,
    FIRST,
    LAST,
    MEDIAN,
    PERCENTILE,
    VARIANCE,
    STDDEV,
};

static const char *const too_large = "the result is too large";

static inline void *state_at(const pst_aggregate_input *input, size_t row)
{
    return (char *)input->states[row] + input->state_offset;
}

/* 1 to add the row, -1 to take it out, 0 to pass it over. */
static inline int row_sign(const pst_aggregate_input *input, size_t row)
{
    if (!input->row_types)
        return 1;
    return input->row_types[row] == PST_ROW_DELETE ? -1 : input->row_types[row] != PST_ROW_REJECT;
}

static inline int value_sign(const pst_aggregate_input *input, size_t row)
{
    return input->values.nulls[row] ? 0 : row_sign(input, row);
}

static inline __attribute__((always_inline)) void update_totals_as(pst_aggregate_input input, pst_kind kind)
{
    PST_EACH_ROW (row, input.rows) {
        int sign = value_sign(&input, row);
        if (sign)
            pst_total_add(state_at(&input, row), kind, input.values, row, sign);
    }
}

static void update_totals(const pst_aggregate_call *call, const pst_aggregate_input *input)
{
    if (call->result_type.kind == PST_BIGINT)
        update_totals_as(*input, PST_BIGINT);
    else
        update_totals_as(*input, call->result_type.kind);
}

static const char *finish_sum(const pst_aggregate_call *call, void *state, pst_value *result)
{
    return pst_total_sum(state, call->result_type.kind, result) ? NULL : too_large;
}

static const char *finish_mean(const pst_aggregate_call *call, void *state, pst_value *result)
{
    return pst_total_mean(state, call->result_type.kind, result) ? NULL : too_large;
}

static void update_counts(const pst_aggregate_call *call, const pst_aggregate_input *input)
{
    pst_aggregate_input own = *input;
    bool counts_values = call->argument != NULL;
    PST_EACH_ROW (row, own.rows)
        *(int64_t *)state_at(&own, row) += counts_values ? value_sign(&own, row) : row_sign(&own, row);
}

static const char *finish_count(const pst_aggregate_call *call, void *state, pst_value *result)
{
    (void)call;
    *result = (pst_value){.integer = *(int64_t *)state};
    return NULL;
}

/* One kept value of any kind, in words so that it needs no more than their alignment. */
typedef struct {
    int64_t words[2];
    uint32_t capacity; /* of a string's bytes */
    bool has_value;
} kept_value;

static inline pst_value value_of(const kept_value *kept)
{
    pst_value value = {.is_null = !kept->has_value};
    memcpy(&value, kept->words, sizeof kept->words);
    return value;
}

static inline void keep(kept_value *kept, pst_kind kind, pst_value value, pst_arena *memory)
{
    if (pst_kind_has_bytes(kind)) {
        char *bytes = (char *)value_of(kept).string.bytes;
        if (!kept->has_value || value.string.length > kept->capacity) {
            kept->capacity = (uint32_t)(value.string.length + kept->capacity);
            bytes = pst_arena_take(memory, kept->capacity);
        }
        value.string.bytes = memcpy(bytes, value.string.bytes, value.string.length);
    }
    memcpy(kept->words, &value, sizeof kept->words);
    if (pst_kind_width(kind) < sizeof kept->words)
        kept->words[1] = 0;
    kept->has_value = true;
}

static inline bool displaces(const pst_aggregate_call *call, pst_kind kind, pst_value value, pst_value kept)
{
    int function = call->function;
    if (function == FIRST || function == LAST)
        return function == LAST;
    int order =
        kind == PST_DATE ? pst_date_compare(value.date, kept.date) : pst_rules_compare(call->rules, kind, value, kept);
    return function == MIN ? order < 0 : order > 0;
}

static void update_kept(const pst_aggregate_call *call, const pst_aggregate_input *input)
{
    pst_kind kind = call->result_type.kind;
    PST_EACH_ROW (row, input->rows) {
        if (value_sign(input, row) <= 0)
            continue;
        kept_value *kept = state_at(input, row);
        pst_value value = pst_vector_get(input->values, kind, row);
        if (!kept->has_value || displaces(call, kind, value, value_of(kept)))
            keep(kept, kind, value, input->memory);
    }
}

static const char *finish_kept(const pst_aggregate_call *call, void *state, pst_value *result)
{
    (void)call;
    *result = value_of(state);
    return NULL;
}

/* All the values of a group, as doubles or as decimals. A narrowed sample has no capacity, and of all its values only
 * the two that decide. */
typedef struct {
    void *items;
    size_t count;
    size_t capacity;
    double percent; /* NaN for NULL */
} sample;

static void update_sample(const pst_aggregate_call *call, const pst_aggregate_input *input)
{
    size_t width = pst_kind_width(call->result_type.kind);
    PST_EACH_ROW (row, input->rows) {
        if (value_sign(input, row) <= 0)
            continue;
        sample *self = state_at(input, row);
        self->items = pst_list_grow(input->memory, self->items, self->count, &self->capacity, width);
        memcpy((char *)self->items + self->count++ * width, (const char *)input->values.values + row * width, width);
        self->percent = 50;
        if (call->parameter)
            self->percent = input->parameters.nulls[row] ? NAN : input->parameters.doubles[row];
    }
}

static int compare_doubles(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static int compare_decimals(const void *left, const void *right)
{
    return pst_decimal_compare(*(const pst_decimal *)left, *(const pst_decimal *)right);
}

/* The value that lies hundredths of the way from the first of two to the second. */
static bool interpolate_decimals(const pst_decimal *pair, int hundredths, pst_decimal *result)
{
    pst_decimal step;
    return pst_decimal_add(pair[1], pst_decimal_negate(pair[0]), &step) &&
           pst_decimal_multiply(step, pst_decimal_make(hundredths, 2), &step) &&
           pst_decimal_add(pair[0], pst_decimal_reduce(step), result);
}

static bool interpolate_doubles(const double *pair, int hundredths, double *result)
{
    *result = pair[0] * ((100 - hundredths) / 100.0) + pair[1] * (hundredths / 100.0);
    if (pair[0] == pair[1])
        *result = pair[0];
    return isfinite(*result);
}

static bool is_narrowed(const sample *self)
{
    return self->capacity < self->count;
}

static bool has_valid_percent(const sample *self)
{
    return self->percent >= 0 && self->percent <= 100 && self->percent == floor(self->percent);
}

/* Among the sorted values: in hundredths, counted from 1. */
static size_t percentile_position(const sample *self)
{
    size_t position = (self->count + 1) * (size_t)self->percent;
    position = position < 100 ? 100 : position;
    return position > self->count * 100 ? self->count * 100 : position;
}

void pst_sample_add(const pst_aggregate_call *call, void *state, pst_string values, pst_arena *memory)
{
    sample *self = state;
    size_t width = pst_kind_width(call->result_type.kind);
    for (size_t done = 0; done < values.length; done += width) {
        self->items = pst_list_grow(memory, self->items, self->count, &self->capacity, width);
        memcpy((char *)self->items + self->count++ * width, values.bytes + done, width);
    }
}

void pst_sample_forget(void *state)
{
    ((sample *)state)->count = 0;
}

size_t pst_sample_narrow(void *state, size_t count, void *pair)
{
    sample *self = state;
    *self = (sample){.items = pair, .count = count, .percent = self->percent};
    return has_valid_percent(self) ? percentile_position(self) / 100 - 1 : 0;
}

/* The median is the 50th percentile. */
static const char *finish_percentile(const pst_aggregate_call *call, void *state, pst_value *result)
{
    sample *self = state;
    *result = (pst_value){.is_null = self->count == 0 || isnan(self->percent)};
    if (result->is_null)
        return NULL;
    if (!has_valid_percent(self))
        return "the percentile must be a whole number from 0 to 100";
    bool is_decimal = call->result_type.kind == PST_DECIMAL;
    size_t width = pst_kind_width(call->result_type.kind);
    size_t position = percentile_position(self);
    const void *pair = self->items;
    if (!is_narrowed(self)) {
        qsort(self->items, self->count, width, is_decimal ? compare_decimals : compare_doubles);
        pair = (const char *)self->items + (position / 100 - 1) * width;
    }
    int hundredths = (int)(position % 100);
    memcpy(result, pair, width);
    bool fits = hundredths == 0 || (is_decimal ? interpolate_decimals(pair, hundredths, &result->decimal)
                                               : interpolate_doubles(pair, hundredths, &result->number));
    return fits ? NULL : too_large;
}

/* Welford's method, which does not lose the spread of numbers that are large and close. */
typedef struct {
    double count;
    double mean;
    double squares;
} spread;

static void update_spread(const pst_aggregate_call *call, const pst_aggregate_input *input)
{
    (void)call;
    PST_EACH_ROW (row, input->rows) {
        if (value_sign(input, row) <= 0)
            continue;
        spread *self = state_at(input, row);
        double deviation = input->values.doubles[row] - self->mean;
        self->count++;
        self->mean += deviation / self->count;
        self->squares += deviation * (input->values.doubles[row] - self->mean);
    }
}

static const char *finish_spread(const pst_aggregate_call *call, void *state, pst_value *result)
{
    const spread *self = state;
    double variance = self->count > 1 ? self->squares / (self->count - 1) : 0;
    *result = (pst_value){.number = call->function == STDDEV ? sqrt(variance) : variance, .is_null = self->count == 0};
    return isfinite(variance) ? NULL : too_large;
}

static const pst_aggregate_call methods[] = {
    [SUM] = {.state_size = sizeof(pst_total), .update = update_totals, .finish = finish_sum},
    [AVG] = {.state_size = sizeof(pst_total), .update = update_totals, .finish = finish_mean},
    [COUNT] = {.state_size = sizeof(int64_t), .update = update_counts, .finish = finish_count},
    [COUNT_ROWS] = {.state_size = sizeof(int64_t), .update = update_counts, .finish = finish_count},
    [MIN] = {.state_size = sizeof(kept_value), .update = update_kept, .finish = finish_kept},
    [MAX] = {.state_size = sizeof(kept_value), .update = update_kept, .finish = finish_kept},
    [FIRST] = {.state_size = sizeof(kept_value), .update = update_kept, .finish = finish_kept},
    [LAST] = {.state_size = sizeof(kept_value), .update = update_kept, .finish = finish_kept},
    [MEDIAN] = {.state_size = sizeof(sample), .update = update_sample, .finish = finish_percentile},
    [PERCENTILE] = {.state_size = sizeof(sample), .update = update_sample, .finish = finish_percentile},
    [VARIANCE] = {.state_size = sizeof(spread), .update = update_spread, .finish = finish_spread},
    [STDDEV] = {.state_size = sizeof(spread), .update = update_spread, .finish = finish_spread},
};

bool pst_aggregate_keeps_all_values(const pst_aggregate_call *call)
{
    return call->update == update_sample;
}

static bool is_flag(const void *state, size_t offset)
{
    return ((const unsigned char *)state)[offset] <= 1;
}

/* Far from where more rows could make it overflow. */
static bool is_count(int64_t count)
{
    return count > INT64_MIN / 2 && count < INT64_MAX / 2;
}

static bool is_sound_total(const pst_total *total, pst_kind kind)
{
    if (!is_flag(total, offsetof(pst_total, has_values)) || !is_flag(total, offsetof(pst_total, has_overflowed)) ||
        !is_count(total->count))
        return false;
    if (kind == PST_DECIMAL)
        return total->has_overflowed || pst_decimal_is_sound(total->decimal);
    return kind == PST_DOUBLE || is_count((int64_t)(total->integer >> 64));
}

bool pst_aggregate_is_sound(const pst_aggregate_call *call, const void *state)
{
    pst_kind kind = call->result_type.kind;
    if (call->update == update_totals)
        return is_sound_total(state, kind);
    if (call->update == update_kept)
        return is_flag(state, offsetof(kept_value, has_value)) && pst_value_is_sound(kind, value_of(state));
    return call->update != update_counts || is_count(*(const int64_t *)state);
}

static bool keeps_bytes(const pst_aggregate_call *call, const kept_value *state)
{
    return call->update == update_kept && pst_kind_has_bytes(call->result_type.kind) && state->has_value;
}

pst_string pst_aggregate_outside(const pst_aggregate_call *call, const void *state)
{
    const sample *values = state;
    if (pst_aggregate_keeps_all_values(call) && values->count > 0)
        return (pst_string){values->items,
                            (is_narrowed(values) ? 2 : values->count) * pst_kind_width(call->result_type.kind)};
    return keeps_bytes(call, state) ? value_of(state).string : pst_string_of("");
}

void pst_aggregate_point_at(const pst_aggregate_call *call, void *state, void *bytes)
{
    if (pst_aggregate_keeps_all_values(call)) {
        sample *values = state;
        values->items = bytes;
        values->capacity = is_narrowed(values) ? 0 : values->count;
    } else if (keeps_bytes(call, state)) {
        kept_value *kept = state;
        pst_string text = {bytes, value_of(kept).string.length};
        memcpy(kept->words, &text, sizeof text);
        kept->capacity = (uint32_t)text.length;
    }
}

static void replace_nulls(pst_call *call)
{
    pst_kind kind = call->expr->type.kind;
    PST_EACH_ROW (row, call->rows) {
        pst_value value = pst_value_at(call->operands[0], kind, row);
        pst_vector_set(call->result, kind, row, value.is_null ? pst_value_zero(kind) : value);
    }
}

static pst_status bind_value(pst_compiler *compiler, int function, const pst_expr **value)
{
    if (function == SUM || function == AVG || function == MEDIAN || function == PERCENTILE)
        PST_TRY(pst_convert_for_arithmetic(compiler, function != SUM, value));
    if (compiler->rules->aggregates_null_as_zero && pst_kind_is_number((*value)->type.kind)) {
        pst_expr *step = pst_new_step(compiler, replace_nulls, (*value)->type, *value);
        step->traits = PST_SEES_NULLS;
        *value = pst_finish_call(compiler, step);
    }
    return PST_OK;
}

static pst_status bind_aggregate(pst_compiler *compiler, pst_expr *call)
{
    pst_aggregate_call *aggregate = pst_arena_copy(compiler->arena, &methods[call->option], sizeof *aggregate);
    aggregate->name = call->name;
    aggregate->function = call->option;
    aggregate->rules = compiler->rules;
    aggregate->result_type = pst_widest_type(PST_BIGINT);
    size_t used = 0;
    if (call->option != COUNT_ROWS) {
        aggregate->argument = call->arguments[used++];
        PST_TRY(bind_value(compiler, call->option, &aggregate->argument));
        if (call->option != COUNT)
            aggregate->result_type = aggregate->argument->type;
    }
    if (call->option == PERCENTILE)
        aggregate->parameter = call->arguments[used++];
    if (used < call->argument_count)
        aggregate->filter = call->arguments[used];
    size_t column = compiler->host->add_aggregate(compiler->host->self, aggregate);
    *call = *pst_new_column(compiler, column, aggregate->result_type);
    return PST_OK;
}

const pst_function pst_aggregate_functions[] = {
    {"SUM", "number condition?", .bind = bind_aggregate, PST_AGGREGATES, SUM},
    {"AVG", "number condition?", .bind = bind_aggregate, PST_AGGREGATES, AVG},
    {"COUNT", "any condition?", .bind = bind_aggregate, PST_AGGREGATES, COUNT},
    {"COUNT(*)", "condition?", .bind = bind_aggregate, PST_AGGREGATES, COUNT_ROWS},
    {"MIN", "any condition?", .bind = bind_aggregate, PST_AGGREGATES, MIN},
    {"MAX", "any condition?", .bind = bind_aggregate, PST_AGGREGATES, MAX},
    {"FIRST", "any condition?", .bind = bind_aggregate, PST_AGGREGATES, FIRST},
    {"LAST", "any condition?", .bind = bind_aggregate, PST_AGGREGATES, LAST},
    {"MEDIAN", "number condition?", .bind = bind_aggregate, PST_AGGREGATES, MEDIAN},
    {"PERCENTILE", "number double condition?", .bind = bind_aggregate, PST_AGGREGATES, PERCENTILE},
    {"VARIANCE", "double condition?", .bind = bind_aggregate, PST_AGGREGATES, VARIANCE},
    {"STDDEV", "double condition?", .bind = bind_aggregate, PST_AGGREGATES, STDDEV},
    {0},
};
