#include "generate/values.h"

#include "base/utf8.h"
#include "connect/database/cell.h"
#include "generate/rules/making.h"
#include "value/date_format.h"

#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

enum {
    LONGEST_VALUE = 4000,
    ONE_NULL_IN = 3,
    RULED_CANDIDATES = 3 * PST_KEY_COUNT,
};

typedef PST_LIST(pst_wish) wish_list;

/* The columns of one name. */
struct pst_domain {
    const char *name;
    pst_domain *leader; /* whose values it shares, or NULL */
    bool is_key;
    wish_list wishes;
    bool has_asked_rules;
    const char **ruled; /* by key, or NULL */
};

static pst_domain *find_domain(pst_generator *generator, const char *name)
{
    PST_EACH (known, generator->domains) {
        if (!pst_same_name((*known)->name, name))
            continue;
        pst_domain *domain = *known;
        while (domain->leader)
            domain = domain->leader;
        return domain;
    }
    pst_domain *added = PST_NEW(generator->arena, pst_domain);
    added->name = pst_arena_text(generator->arena, name);
    *PST_APPEND(generator->arena, generator->domains) = added;
    return added;
}

void pst_wish_for(pst_generator *generator, const char *column, pst_wish wish)
{
    pst_domain *domain = find_domain(generator, column);
    PST_EACH (known, domain->wishes) {
        if (known->kind == wish.kind && known->offset == wish.offset && strcmp(known->text, wish.text) == 0)
            return;
    }
    wish.text = pst_arena_text(generator->arena, wish.text);
    *PST_APPEND(generator->arena, domain->wishes) = wish;
}

void pst_wish_alike(pst_generator *generator, const char *left, const char *right)
{
    pst_domain *leader = find_domain(generator, left);
    pst_domain *follower = find_domain(generator, right);
    leader->is_key = true;
    if (leader == follower)
        return;
    follower->leader = leader;
    PST_EACH (wish, follower->wishes)
        pst_wish_for(generator, left, *wish);
}

bool pst_is_wished_as_date(pst_generator *generator, const char *column)
{
    const pst_domain *domain = find_domain(generator, column);
    PST_EACH (wish, domain->wishes) {
        if (wish->kind == PST_WISH_DATE)
            return true;
    }
    return false;
}

size_t pst_made_up_row_count(bool is_source)
{
    return is_source ? PST_SOURCE_ROW_COUNT : PST_LOOKED_UP_KEY_COUNT;
}

pst_made_up_row pst_made_up_row_at(bool is_source, size_t position)
{
    size_t rows_for_a_key = is_source ? PST_ROWS_FOR_A_KEY : 1;
    return (pst_made_up_row){position / rows_for_a_key + 1, position % rows_for_a_key > 0};
}

/* One value in the making. */
typedef struct {
    pst_generator *generator;
    const pst_domain *domain;
    pst_type type;
    pst_made_up_row row;
    uint64_t chance;
} cell;

static const char *spell_date(pst_date date, const char *format_text, pst_arena *arena)
{
    const pst_date_format *format;
    pst_error ignored;
    if (pst_date_format_compile(pst_string_of(format_text), PST_DATE_WRITE, 0, arena, &format, &ignored) != PST_OK)
        return "";
    char *text = pst_arena_take_zeroed(arena, pst_date_format_capacity(format) + 1);
    pst_date_write(format, date, text);
    return text;
}

static const char *date_text(const cell *self, const char *format_text)
{
    pst_date date;
    pst_date_parts parts = {.year = PST_MADE_UP_YEAR, .month = PST_MADE_UP_MONTH, .day = (int)self->row.key};
    return pst_date_from_parts(&parts, &date) ? spell_date(date, format_text, self->generator->arena) : "";
}

static bool fits(pst_type type, const char *text)
{
    if (!pst_kind_is_number(type.kind))
        return strlen(text) <= (size_t)type.precision;
    if (!*text || text[strspn(text, "-.0123456789")])
        return false;
    char *end;
    double number = strtod(text, &end);
    if (*end || (pst_kind_is_integer(type.kind) && (strchr(text, '.') || fabs(number) > INT16_MAX * 1e14)))
        return false;
    if (pst_kind_is_integer(type.kind) && !pst_integer_fits(type.kind, (int64_t)number))
        return false;
    return fabs(number) < pow(10, type.precision - type.scale) && strlen(text) <= (size_t)type.precision;
}

/* The first row of each key takes the choices in turn, so that conditions on several columns hold together. */
static const pst_wish *choose(const cell *self, bool is_part, size_t offset)
{
    wish_list choices = {0};
    PST_EACH (wish, self->domain->wishes) {
        bool is_usable = wish->kind == PST_WISH_NULL || (wish->kind == PST_WISH_LITERAL &&
                                                         self->type.kind != PST_DATE && fits(self->type, wish->text));
        if (is_usable && wish->is_part == is_part && wish->offset == offset)
            *PST_APPEND(self->generator->arena, choices) = *wish;
    }
    size_t turn = self->row.key - 1;
    if (choices.count == 0)
        return NULL;
    if (self->domain->is_key)
        return turn < choices.count ? &choices.items[turn] : NULL;
    if (!self->row.is_repeat)
        return &choices.items[turn % choices.count];
    return self->chance % 2 ? &choices.items[self->chance / 2 % choices.count] : NULL;
}

static const char *plain_text(const cell *self)
{
    pst_arena *arena = self->generator->arena;
    pst_type type = self->type;
    if (pst_kind_is_number(type.kind) && type.scale > 0 && type.precision <= type.scale)
        return pst_arena_format(arena, ".%zu", self->row.key);
    bool has_fraction = pst_kind_is_number(type.kind) && type.scale > 0 && type.precision > 2 && !self->domain->is_key;
    return pst_arena_format(arena, "%zu%s", self->row.key, has_fraction && self->row.is_repeat ? ".5" : "");
}

/* A gap before the part is filled with the key. */
static const char *overlay(const cell *self, const char *text, size_t offset, const char *part)
{
    size_t end = offset + strlen(part);
    size_t length = strlen(text);
    if (end > LONGEST_VALUE)
        return text;
    char *result = pst_arena_take_zeroed(self->generator->arena, (end > length ? end : length) + 1);
    memset(result, (int)('0' + self->row.key), end);
    memcpy(result, text, length * sizeof *text);
    memcpy(result + offset, part, end - offset);
    return result;
}

static const char *date_part(const cell *self, const pst_wish *wish)
{
    const char *text = date_text(self, wish->text);
    if (wish->length == 0)
        return text;
    text += strnlen(text, wish->skipped);
    return pst_arena_text_of_length(self->generator->arena, text, strnlen(text, wish->length));
}

/* Where wishes disagree, the first wins. */
static const char *composed_text(const cell *self)
{
    const char *text = plain_text(self);
    const wish_list *wishes = &self->domain->wishes;
    for (size_t i = wishes->count; i-- > 0;) {
        const pst_wish *wish = &wishes->items[i];
        if (wish->kind == PST_WISH_DATE)
            text = overlay(self, wish->is_part ? text : "", wish->offset, date_part(self, wish));
        const pst_wish *part =
            wish->kind == PST_WISH_LITERAL && wish->is_part ? choose(self, true, wish->offset) : NULL;
        if (part)
            text = overlay(self, text, part->offset, part->text);
    }
    if (self->type.kind == PST_STRING && self->type.precision > 0)
        text = pst_arena_text_of_length(self->generator->arena, text, strnlen(text, (size_t)self->type.precision));
    return fits(self->type, text) && pst_utf8_is_valid(pst_string_of(text)) ? text : plain_text(self);
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int compare_numbers(const void *left, const void *right)
{
    double difference = strtod(*(const char *const *)left, NULL) - strtod(*(const char *const *)right, NULL);
    return (difference > 0) - (difference < 0);
}

/* Other characters might be missing from a file's code page, or end its field. */
static bool suits(pst_type type, const char *text)
{
    static const char harmless[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 .-@:/";
    pst_date date;
    if (type.kind == PST_DATE)
        return pst_iso_date_read(pst_string_of(text), &date);
    return !text[strspn(text, harmless)] && fits(type, text);
}

/* One for each key and in order, or NULL. */
static const char **ask_rules(pst_generator *generator, const char *name, pst_type type)
{
    if (!generator->making) {
        generator->making = PST_NEW(generator->arena, pst_making);
        *generator->making = (pst_making){generator->arena, .seed = generator->seed};
    }
    const char **values = pst_make_by_name(generator->making, name, type, RULED_CANDIDATES);
    size_t count = 0;
    for (size_t i = 0; values && i < RULED_CANDIDATES && count < PST_KEY_COUNT; i++) {
        if (suits(type, values[i]))
            values[count++] = values[i];
    }
    if (count < PST_KEY_COUNT)
        return NULL;
    qsort(values, count, sizeof *values, pst_kind_is_number(type.kind) ? compare_numbers : compare_texts);
    return values;
}

/* NULL where the key must stand. */
static const char *ruled_text(const cell *self, pst_domain *domain, const char *date_format)
{
    if (domain->is_key || domain->wishes.count > 0 || self->type.kind == PST_BINARY)
        return NULL;
    if (!domain->has_asked_rules)
        domain->ruled = ask_rules(self->generator, domain->name, self->type);
    domain->has_asked_rules = true;
    for (size_t i = 0; i < PST_KEY_COUNT; i++) {
        if (!domain->ruled || !suits(self->type, domain->ruled[i]))
            return NULL;
    }
    const char *text = domain->ruled[self->row.key - 1];
    pst_date date;
    bool is_date = self->type.kind == PST_DATE && pst_iso_date_read(pst_string_of(text), &date);
    return is_date ? spell_date(date, date_format, self->generator->arena) : text;
}

const char *pst_make_up(pst_generator *generator, const pst_made_up_column *column, pst_made_up_row row,
                        const char *date_format)
{
    pst_domain *domain = find_domain(generator, column->name);
    uint64_t chance = XXH3_64bits_withSeed(domain->name, strlen(domain->name), generator->seed);
    cell self = {generator, domain, column->type, row, XXH3_64bits_withSeed(&row.key, sizeof row.key, chance)};
    /* Only in the last row, where it leaves the order as it is, and a job that stops at it has had the others. */
    bool is_last = row.key == PST_KEY_COUNT && row.is_repeat;
    const pst_wish *chosen = choose(&self, false, 0);
    if (!column->is_not_null && ((chosen && chosen->kind == PST_WISH_NULL) || (is_last && chance % ONE_NULL_IN == 0)))
        return NULL;
    date_format = date_format ? date_format : "YYYY-MM-DD HH24:MI:SS";
    const char *ruled = ruled_text(&self, domain, date_format);
    if (ruled)
        return ruled;
    if (column->type.kind == PST_DATE)
        return date_text(&self, date_format);
    return chosen && chosen->kind == PST_WISH_LITERAL ? chosen->text : composed_text(&self);
}
