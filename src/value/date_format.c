#include "value/date_format.h"

#include "value/date_items.h"

#include <ctype.h>

const char *const pst_month_names[12] = {"January", "February", "March",     "April",   "May",      "June",
                                         "July",    "August",   "September", "October", "November", "December"};
const char *const pst_day_names[7] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};

/* What a token settles when text is read. Two tokens may not settle the same thing. */
enum {
    YEAR = 1 << 0,
    MONTH = 1 << 1,
    DAY = 1 << 2,
    DAY_NAME = 1 << 3,
    HOUR = 1 << 4,
    MERIDIAN = 1 << 5,
    MINUTE = 1 << 6,
    SECOND = 1 << 7,
    FRACTION = 1 << 8,
    WRITE_ONLY = 1 << 9,
    TIME = HOUR | MERIDIAN | MINUTE | SECOND | FRACTION,
};

typedef struct {
    const char *name;
    pst_date_item_kind kind;
    unsigned width;
    unsigned settles;
} token;

/* A token comes before any that it starts with. */
static const token tokens[] = {
    {"YYYY", PST_ITEM_YEAR, 4, YEAR},
    {"YYY", PST_ITEM_YEAR_END, 3, YEAR},
    {"YY", PST_ITEM_YEAR_END, 2, YEAR},
    {"Y", PST_ITEM_YEAR_END, 1, YEAR},
    {"RR", PST_ITEM_NEAR_YEAR, 2, YEAR},
    {"Q", PST_ITEM_QUARTER, 1, WRITE_ONLY},
    {"MONTH", PST_ITEM_MONTH_NAME, 9, MONTH},
    {"MON", PST_ITEM_MONTH_NAME, 3, MONTH},
    {"MM", PST_ITEM_MONTH, 2, MONTH},
    {"DDD", PST_ITEM_DAY_OF_YEAR, 3, MONTH | DAY},
    {"DD", PST_ITEM_DAY, 2, DAY},
    {"DAY", PST_ITEM_DAY_NAME, 9, DAY_NAME},
    {"DY", PST_ITEM_DAY_NAME, 3, DAY_NAME},
    {"D", PST_ITEM_WEEKDAY, 1, WRITE_ONLY},
    {"WW", PST_ITEM_WEEK_OF_YEAR, 2, WRITE_ONLY},
    {"W", PST_ITEM_WEEK_OF_MONTH, 1, WRITE_ONLY},
    {"J", PST_ITEM_JULIAN_DAY, 7, YEAR | MONTH | DAY},
    {"HH24", PST_ITEM_HOUR, 2, HOUR | MERIDIAN},
    {"HH12", PST_ITEM_HOUR_OF_12, 2, HOUR},
    {"HH", PST_ITEM_HOUR_OF_12, 2, HOUR},
    {"AM", PST_ITEM_MERIDIAN, 2, MERIDIAN},
    {"PM", PST_ITEM_MERIDIAN, 2, MERIDIAN},
    {"A.M.", PST_ITEM_MERIDIAN, 2, MERIDIAN},
    {"P.M.", PST_ITEM_MERIDIAN, 2, MERIDIAN},
    {"MI", PST_ITEM_MINUTE, 2, MINUTE},
    {"SSSSS", PST_ITEM_SECOND_OF_DAY, 5, HOUR | MERIDIAN | MINUTE | SECOND},
    {"SS", PST_ITEM_SECOND, 2, SECOND},
    {"MS", PST_ITEM_FRACTION, 3, FRACTION},
    {"US", PST_ITEM_FRACTION, 6, FRACTION},
    {"NS", PST_ITEM_FRACTION, 9, FRACTION},
};

typedef struct {
    pst_string text;
    size_t offset;
    pst_date_use use;
    pst_arena *arena;
    pst_date_format *format;
    unsigned settled;
    size_t after_date;     /* the number of items up to the last that is part of the date */
    size_t after_seconds;  /* and up to the last token that is not a fraction */
    bool has_time_in_date; /* part of the time comes before the date's end */
} compiler;

static const token *token_at(pst_string text, size_t offset)
{
    for (size_t i = 0; i < PST_COUNT_OF(tokens); i++) {
        size_t length = strlen(tokens[i].name);
        if (length <= text.length - offset && strncasecmp(text.bytes + offset, tokens[i].name, length) == 0)
            return &tokens[i];
    }
    return NULL;
}

static void add_literal(compiler *state)
{
    char literal = state->text.bytes[state->offset++];
    *PST_APPEND(state->arena, state->format->items) =
        (pst_date_item){.kind = PST_ITEM_LITERAL, .width = 1, .literal = literal};
}

static pst_status add_quoted_text(compiler *state, pst_error *error)
{
    state->offset++;
    while (state->offset < state->text.length && state->text.bytes[state->offset] != '"')
        add_literal(state);
    if (state->offset++ == state->text.length)
        return pst_fail(error, PST_INVALID, "a double quote is not closed");
    return PST_OK;
}

static pst_status add_token(compiler *state, const token *found, pst_error *error)
{
    if (state->use != PST_DATE_WRITE && found->settles == WRITE_ONLY)
        return pst_fail(error, PST_INVALID, "%s cannot be used to read a date", found->name);
    if (state->use != PST_DATE_WRITE && (state->settled & found->settles))
        return pst_fail(error, PST_INVALID, "%s conflicts with an earlier part", found->name);
    *PST_APPEND(state->arena, state->format->items) = (pst_date_item){.kind = found->kind, .width = found->width};
    if (!(found->settles & TIME)) {
        state->after_date = state->format->items.count;
        state->has_time_in_date = state->settled & TIME;
    }
    if (found->settles != FRACTION)
        state->after_seconds = state->format->items.count;
    state->settled |= found->settles;
    state->offset += strlen(found->name);
    return PST_OK;
}

static pst_status add_items(compiler *state, pst_error *error)
{
    if (state->text.length == 0)
        return pst_fail(error, PST_INVALID, "it is empty");
    while (state->offset < state->text.length) {
        const token *found = token_at(state->text, state->offset);
        unsigned char next = (unsigned char)state->text.bytes[state->offset];
        if (found)
            PST_TRY(add_token(state, found, error));
        else if (next == '"')
            PST_TRY(add_quoted_text(state, error));
        else if (isalpha(next))
            return pst_fail(error, PST_INVALID, "'%c' is no part of a date; put plain text in double quotes", next);
        else
            add_literal(state);
    }
    return PST_OK;
}

static bool is_number_at(const pst_date_format *format, size_t index)
{
    return index < format->items.count && format->items.items[index].kind < PST_ITEM_MONTH_NAME;
}

static void mark_leniency(const compiler *state)
{
    const pst_date_format *format = state->format;
    for (size_t i = 0; i < format->items.count; i++) {
        pst_date_item *item = &format->items.items[i];
        bool follows_number = i > 0 && is_number_at(format, i - 1) && item->kind != PST_ITEM_FRACTION;
        item->may_be_short = item->kind != PST_ITEM_YEAR && !follows_number && !is_number_at(format, i + 1);
        bool ends_date = i == state->after_date && !state->has_time_in_date;
        item->may_end_here = state->use == PST_DATE_READ_SESSION && i > 0 && (ends_date || i == state->after_seconds);
    }
}

static pst_date_layout lay_out(const pst_date_format *format)
{
    pst_date_layout layout = {0};
    for (size_t kind = 0; kind < PST_COUNT_OF(layout.offsets); kind++)
        layout.offsets[kind] = PST_LAYOUT_CAPACITY;
    PST_EACH (item, format->items) {
        bool is_literal = item->kind == PST_ITEM_LITERAL;
        bool has_place = item->kind <= PST_ITEM_FRACTION && layout.offsets[item->kind] == PST_LAYOUT_CAPACITY;
        if (!(is_literal || has_place) || layout.length + item->width > PST_LAYOUT_CAPACITY)
            return (pst_date_layout){0};
        if (has_place)
            layout.offsets[item->kind] = layout.length;
        layout.has_time |= has_place && item->kind >= PST_ITEM_HOUR;
        if (item->kind == PST_ITEM_FRACTION)
            layout.fraction_width = item->width;
        memset(layout.pattern + layout.length, is_literal ? item->literal : '0', item->width);
        memset(layout.headroom + layout.length, is_literal ? 127 : 127 - 9, item->width);
        layout.length += item->width;
    }
    for (size_t kind = PST_ITEM_YEAR; kind <= PST_ITEM_DAY; kind++) {
        if (layout.offsets[kind] == PST_LAYOUT_CAPACITY)
            return (pst_date_layout){0};
    }
    return layout;
}

pst_status pst_date_format_compile(pst_string text, pst_date_use use, int current_year, pst_arena *arena,
                                   const pst_date_format **format, pst_error *error)
{
    bool is_iso = pst_string_equals(text, pst_string_of(PST_ISO_DATE_FORMAT));
    if (is_iso)
        text = pst_string_of("YYYY-MM-DD HH24:MI:SS.NS");
    compiler state = {.text = text, .use = use, .arena = arena, .format = PST_NEW(arena, pst_date_format)};
    PST_TRY(
        pst_in_context(add_items(&state, error), error, "invalid date format '%.*s'", (int)text.length, text.bytes));
    mark_leniency(&state);
    state.format->is_iso = is_iso;
    state.format->current_year = current_year;
    state.format->layout = lay_out(state.format);
    PST_EACH (item, state.format->items)
        state.format->capacity += item->width;
    if (state.format->layout.length)
        state.format->capacity = PST_LAYOUT_CAPACITY;
    *format = state.format;
    return PST_OK;
}

size_t pst_date_format_capacity(const pst_date_format *format)
{
    return format->capacity;
}
