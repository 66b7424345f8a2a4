/* Text that matches a regular expression: characters, classes, groups, alternatives and repetitions. */
#include "base/utf8.h"
#include "generate/rules/maker.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    OPEN_REPEATS = 8, /* the most for * and + */
    LONGEST_TEXT = 1 << 16,
    DEEPEST_NESTING = 32,
    WIDEST_RANGE = 1 << 16,
};

#define LARGEST_COUNT (UINT64_C(1) << 40)

typedef struct piece piece;
typedef PST_LIST(piece) sequence;

struct piece {
    PST_LIST(uint32_t) characters; /* one of these, */
    PST_LIST(sequence) choices;    /* or else one of these */
    size_t least;
    size_t most;
};

typedef struct {
    pst_string text;
    size_t at;
    pst_arena *arena;
    size_t depth;
    bool has_one_form; /* no alternative and no open count, so that different draws give different texts */
} parser;

static bool take(parser *self, char wanted)
{
    bool is_there = self->text.bytes[self->at] == wanted;
    self->at += is_there;
    return is_there;
}

static void add_range(parser *self, piece *set, uint32_t first, uint32_t last)
{
    for (uint32_t character = first; character <= last; character++) {
        bool is_known = false;
        for (size_t i = 0; i < set->characters.count && first + UINT8_MAX > last; i++)
            is_known = is_known || set->characters.items[i] == character;
        if (!is_known)
            *PST_APPEND(self->arena, set->characters) = character;
    }
}

static bool read_member(parser *self, piece *set, bool is_in_class)
{
    bool is_escaped = take(self, '\\');
    if (self->at == self->text.length)
        return false;
    uint32_t first = pst_utf8_decode(self->text, &self->at);
    uint32_t last = first;
    bool is_any = is_escaped ? first == 'w' : first == '.' && !is_in_class;
    if (is_any || (is_escaped && first == 'd')) {
        add_range(self, set, '0', '9');
        add_range(self, set, 'a', is_any ? 'z' : 0);
        return true;
    }
    if (is_escaped && first == 's')
        first = last = ' ';
    else if (is_escaped ? first < 128 && isalnum((int)first)
                        : !is_in_class && first < 128 && strchr("*+?{", (int)first))
        return false;
    if (is_in_class && self->at + 1 < self->text.length && self->text.bytes[self->at + 1] != ']' && take(self, '-'))
        last = pst_utf8_decode(self->text, &self->at);
    if (last < first || last - first > WIDEST_RANGE)
        return false;
    add_range(self, set, first, last);
    return true;
}

static bool read_repeats(parser *self, piece *item)
{
    char mark = self->text.bytes[self->at];
    item->least = mark != '?' && mark != '*';
    item->most = mark == '*' || mark == '+' ? OPEN_REPEATS : 1;
    self->at += mark && strchr("?*+", mark);
    if (take(self, '{')) {
        char *end;
        item->least = item->most = strtoul(self->text.bytes + self->at, &end, 10);
        if (*end == ',')
            item->most = isdigit((unsigned char)*++end) ? strtoul(end, &end, 10) : item->least + OPEN_REPEATS;
        self->at = (size_t)(end - self->text.bytes);
        if (!take(self, '}'))
            return false;
    }
    self->has_one_form &= item->least == item->most;
    return item->least <= item->most && item->most <= LONGEST_TEXT;
}

static bool read_choices(parser *self, piece *group);

static bool read_piece(parser *self, piece *item)
{
    if (take(self, '(')) {
        self->at += strncmp(self->text.bytes + self->at, "?:", 2) == 0 ? 2 : 0;
        return read_choices(self, item) && take(self, ')');
    }
    if (!take(self, '['))
        return read_member(self, item, false);
    bool is_sound = !take(self, '^');
    while (is_sound && !take(self, ']'))
        is_sound = read_member(self, item, true);
    return is_sound && item->characters.count > 0;
}

static bool read_choices(parser *self, piece *group)
{
    if (++self->depth > DEEPEST_NESTING)
        return false;
    do {
        sequence pieces = {0};
        while (!strchr("|)", self->text.bytes[self->at])) {
            piece item = {0};
            if (take(self, '^') || take(self, '$'))
                continue;
            if (!read_piece(self, &item) || !read_repeats(self, &item))
                return false;
            *PST_APPEND(self->arena, pieces) = item;
        }
        *PST_APPEND(self->arena, group->choices) = pieces;
    } while (take(self, '|'));
    self->has_one_form &= group->choices.count == 1;
    self->depth--;
    return true;
}

static size_t longest_of(const piece *item)
{
    size_t longest = item->characters.count > 0;
    PST_EACH (choice, item->choices) {
        size_t length = 0;
        PST_EACH (part, *choice)
            length += longest_of(part);
        longest = length > longest ? length : longest;
    }
    /* A group that is empty still takes time to repeat. */
    longest = (longest ? longest : 1) * item->most;
    return longest > LONGEST_TEXT ? LONGEST_TEXT + 1 : longest;
}

typedef struct {
    pst_lot *lot;
    uint64_t count; /* of the texts that the index has told apart so far */
    char *end;
} writer;

/* The index chooses for as long as it has bits, and the draw after that. */
static size_t choose(writer *self, size_t count)
{
    if (self->count > LARGEST_COUNT)
        return pst_draw_below(&self->lot->draw, count);
    size_t chosen = self->lot->index % count;
    self->lot->index /= count;
    self->count *= count;
    return chosen;
}

static void write_piece(writer *self, const piece *item)
{
    for (size_t left = item->least + choose(self, item->most - item->least + 1); left > 0; left--) {
        if (item->characters.count > 0) {
            self->end += pst_utf8_encode(item->characters.items[choose(self, item->characters.count)], self->end);
            continue;
        }
        const sequence *chosen = &item->choices.items[choose(self, item->choices.count)];
        PST_EACH (part, *chosen)
            write_piece(self, part);
    }
}

static const char *write_text(const pst_maker *maker, pst_lot *lot, uint64_t *count)
{
    char *text = pst_arena_take(lot->arena, maker->longest * PST_UTF8_MOST_BYTES + 1);
    writer self = {lot, *count, text};
    write_piece(&self, maker->self);
    *self.end = '\0';
    *count = self.count;
    return text;
}

static const char *pattern_make(const pst_maker *maker, pst_lot *lot)
{
    uint64_t count = maker->dimension.size > 0 ? 1 : UINT64_MAX;
    return write_text(maker, lot, &count);
}

static pst_status pattern_compile(pst_maker *maker, pst_error *error)
{
    const int trial_count = 100;
    const char *text = maker->kind->preset ? maker->kind->preset : pst_rule_text(maker->rule, "pattern");
    piece *whole = maker->self = PST_NEW(maker->arena, piece);
    parser self = {pst_string_of(text), .arena = maker->arena, .has_one_form = true};
    whole->least = whole->most = 1;
    if (!read_choices(&self, whole) || self.at < self.text.length)
        return pst_fail(
            error, PST_INVALID,
            "the pattern is faulty near character %zu; it may have [a-z], \\d, \\w, (a|b), ?, *, + and {2,5}", self.at);
    maker->longest = longest_of(whole);
    if (maker->longest > LONGEST_TEXT)
        return pst_fail(error, PST_INVALID, "the pattern gives more than %d characters", LONGEST_TEXT);
    pst_lot lot = {.draw = {1, maker->dimension.salt}, .arena = maker->arena};
    for (int i = 0; i < trial_count && !pst_kind_has_bytes(maker->type.kind); i++) {
        if (!pst_maker_fits(maker, pattern_make(maker, &lot)))
            return pst_fail(error, PST_INVALID, "the pattern gives values that the type %s does not hold",
                            maker->column->shape->declared_type);
    }
    maker->dimension.size = self.has_one_form;
    if (self.has_one_form)
        write_text(maker, &lot, &maker->dimension.size);
    return pst_kind_has_bytes(maker->type.kind) ? pst_maker_require_text(maker, maker->longest, error) : PST_OK;
}

static const pst_option pattern_options[] = {{"pattern", PST_OPTION_TEXT, .is_required = true}, {0}};

#define PATTERN(name, options, pattern)                                                                                \
    {                                                                                                                  \
        .form = {(name), NULL, (options)}, .preset = (pattern), .compile = pattern_compile, .make_one = pattern_make   \
    }

/* Where it can, each keeps to what is set aside for fiction or for private use. */
const pst_maker_kind pst_pattern_makers[] = {
    PATTERN("pattern", pattern_options, NULL),
    PATTERN("phone", NULL, "[2-9]\\d\\d-555-\\d{4}"),
    PATTERN("zip", NULL, "[1-9]\\d{4}"),
    PATTERN("ssn", NULL, "9\\d\\d-[1-4]\\d-[1-9]\\d{3}"),
    PATTERN("ip", NULL, "10\\.1\\d\\d\\.1\\d\\d\\.1\\d\\d"),
    PATTERN("url", NULL, "https://example\\.com/[a-z]{8}"),
};
