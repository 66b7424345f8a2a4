/* Values from a list, a dictionary or a reference table, and further cells of the row that another column got. */
#include "base/utf8.h"
#include "generate/rules/maker.h"
#include "mask/dictionary/dictionary.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *text;
    size_t row;
} entry;

typedef struct {
    pst_dictionary dictionary;
    PST_LIST(entry) entries;
    PST_LIST(double) share_ends; /* empty when all are equally likely */
} listing;

static int compare_entries(const void *left_item, const void *right_item)
{
    const entry *left = left_item;
    const entry *right = right_item;
    int order = strcasecmp(left->text, right->text);
    return order ? order : (left->row > right->row) - (left->row < right->row);
}

static void drop_repeats(listing *self)
{
    qsort(self->entries.items, self->entries.count, sizeof(entry), compare_entries);
    size_t count = 1;
    for (size_t i = 1; i < self->entries.count; i++) {
        if (!pst_same_name(self->entries.items[count - 1].text, self->entries.items[i].text))
            self->entries.items[count++] = self->entries.items[i];
    }
    self->entries.count = count;
}

static pst_status read_shares(const pst_maker *maker, listing *self, pst_error *error)
{
    static const pst_option share_option = {"each of shares", .kind = PST_OPTION_AMOUNT};
    pst_settings shares = pst_rule_items(maker->rule, "shares", maker->arena);
    double total = 0;
    PST_EACH (share, shares) {
        PST_TRY(pst_option_check(&share_option, &share->value, maker->arena, error));
        total += strtod(share->value, NULL);
        *PST_APPEND(maker->arena, self->share_ends) = total;
    }
    if (shares.count > 0 && (shares.count != self->entries.count || fabs(total - 100) > 0.001))
        return pst_fail(error, PST_INVALID, "shares needs a percentage for each value, and they must come to 100");
    return PST_OK;
}

static pst_status read_dictionary(pst_maker *maker, pst_dictionary *dictionary, pst_error *error)
{
    pst_making *making = maker->making;
    pst_dictionary_source source = {maker->rule, maker->kind->preset, NULL, making->rules, making->scratch_folder};
    PST_TRY(pst_dictionary_check(&source, error));
    if (pst_rule_text(maker->rule, "table"))
        PST_TRY(making->find_connection(making->self, maker->column->table, pst_dictionary_connection(maker->rule),
                                        &source.connection, error));
    return pst_dictionary_read(&source, maker->arena, dictionary, error);
}

static pst_status list_compile(pst_maker *maker, pst_error *error)
{
    listing *self = maker->self = PST_NEW(maker->arena, listing);
    const pst_dictionary *dictionary = &self->dictionary;
    size_t column = 0;
    PST_TRY(read_dictionary(maker, &self->dictionary, error));
    PST_TRY(pst_dictionary_find_column(dictionary, pst_rule_text(maker->rule, "column"), maker->type.precision,
                                       maker->arena, &column, error));
    for (size_t row = 0; row < dictionary->row_count; row++) {
        pst_string cell = pst_dictionary_cell(dictionary, row, column);
        const char *text = pst_arena_text_of_length(maker->arena, cell.bytes, cell.length);
        bool is_listed = pst_rule_text(maker->rule, "values.1") != NULL;
        if (pst_maker_fits(maker, text) && (*text || is_listed)) {
            *PST_APPEND(maker->arena, self->entries) = (entry){text, row};
            maker->longest = pst_utf8_units(cell) > maker->longest ? pst_utf8_units(cell) : maker->longest;
        } else if (is_listed) {
            return pst_fail(error, PST_INVALID, "the value %s does not fit the column's type or length", text);
        }
    }
    if (self->entries.count == 0)
        return pst_fail(error, PST_INVALID, "no value of the dictionary %s fits the column's type and length",
                        dictionary->name);
    PST_TRY(read_shares(maker, self, error));
    if (self->share_ends.count == 0 && (maker->column->is_in_key || maker->column->must_be_unique))
        drop_repeats(self);
    maker->dimension.size = self->share_ends.count > 0 ? 0 : self->entries.count;
    return PST_OK;
}

static const entry *pick(const listing *self, pst_lot *lot)
{
    if (self->share_ends.count == 0)
        return &self->entries.items[lot->index];
    double percent = (double)pst_draw_below(&lot->draw, UINT32_MAX) / UINT32_MAX * 100;
    size_t place = 0;
    while (place + 1 < self->share_ends.count && self->share_ends.items[place] <= percent)
        place++;
    return &self->entries.items[place];
}

static const char *list_make(const pst_maker *maker, pst_lot *lot)
{
    return pick(maker->self, lot)->text;
}

static const pst_option list_options[] = {PST_DICTIONARY_OPTIONS, {"shares", .kind = PST_OPTION_LIST}, {0}};

#define LIST(name, aliases, dictionary)                                                                                \
    {                                                                                                                  \
        .form = {(name), (aliases), list_options}, .preset = (dictionary), .compile = list_compile,                    \
        .make_one = list_make                                                                                          \
    }

const pst_maker_kind pst_dictionary_makers[] = {
    LIST("values", "|dictionary|set|set_of_values|lookup|reference_lookup|", NULL),
    LIST("first_name", NULL, "first_names"),
    LIST("last_name", NULL, "last_names"),
    LIST("full_name", "|name|", "full_names"),
    LIST("street", "|address|", "streets"),
    LIST("city", NULL, "cities"),
    LIST("state", NULL, "states"),
    LIST("country", NULL, "countries"),
    LIST("company", NULL, "companies"),
    LIST("job_title", NULL, "job_titles"),
};

typedef struct {
    const pst_maker *leader;
    const char **cells; /* by row of the dictionary */
} dependence;

static pst_status dependent_compile(pst_maker *maker, pst_error *error)
{
    dependence *self = maker->self = PST_NEW(maker->arena, dependence);
    const char *name = pst_rule_text(maker->rule, "column");
    pst_made_column *leader = NULL;
    PST_TRY(pst_maker_find_column(maker, pst_rule_text(maker->rule, "on"), &leader, error));
    self->leader = leader->maker;
    if (self->leader->kind->make_one != list_make)
        return pst_fail(error, PST_INVALID, "it depends on %s, whose rule must take values from a dictionary",
                        leader->shape->name);
    const listing *list = self->leader->self;
    size_t column = 0;
    PST_TRY(pst_dictionary_find_column(&list->dictionary, name, maker->type.precision, maker->arena, &column, error));
    self->cells = PST_NEW_ARRAY(maker->arena, const char *, list->dictionary.row_count);
    PST_EACH (each, list->entries) {
        pst_string cell = pst_dictionary_cell(&list->dictionary, each->row, column);
        self->cells[each->row] = cell.length ? pst_arena_text_of_length(maker->arena, cell.bytes, cell.length) : NULL;
        if (cell.length ? !pst_maker_fits(maker, self->cells[each->row]) : maker->column->shape->is_not_null)
            return pst_fail(error, PST_INVALID, "a value of %s in the dictionary %s does not fit the column", name,
                            list->dictionary.name);
    }
    return PST_OK;
}

static pst_status dependent_make(const pst_maker *maker, pst_wanted_rows wanted, const char **values, pst_error *error)
{
    (void)error;
    const dependence *self = maker->self;
    pst_lot *lots = pst_draw_lots(maker->making, maker->column->table, &self->leader->dimension, wanted);
    for (size_t i = 0; i < wanted.count; i++)
        values[i] = self->cells[pick(self->leader->self, &lots[i])->row];
    return PST_OK;
}

static const pst_option dependent_options[] = {
    {"on", PST_OPTION_COLUMN, .is_required = true},
    {"column", PST_OPTION_TEXT, .is_required = true},
    {0},
};

const pst_maker_kind pst_dependent_maker = {
    .form = {"dependent", NULL, dependent_options},
    .compile = dependent_compile,
    .make_all = dependent_make,
};
