/* The built-in dictionaries: lists of words as they are, or two lists in combination. */
#include "base/spelling.h"
#include "connect/database/texts.h"
#include "mask/dictionary/dictionary.h"
#include "mask/dictionary/lists.h"

enum {
    COMBINED_ROWS = 20000,
    HOUSE_NUMBERS = 997,
};

typedef PST_LIST(pst_string) word_list;

static word_list words_of(const char *list, pst_arena *arena)
{
    word_list words = {0};
    for (const char *end; (end = strchr(list, '|')); list = end + 1)
        *PST_APPEND(arena, words) = (pst_string){list, (size_t)(end - list)};
    return words;
}

static void add_cell(pst_dictionary *dictionary, pst_string cell, pst_arena *arena)
{
    *PST_APPEND(arena, dictionary->cells) = cell;
}

static pst_string joined(pst_string left, pst_string right, pst_arena *arena)
{
    char *text = pst_arena_take(arena, left.length + 1 + right.length);
    memcpy(text, left.bytes, left.length);
    text[left.length] = ' ';
    memcpy(text + left.length + 1, right.bytes, right.length);
    return (pst_string){text, left.length + 1 + right.length};
}

static void add_names(pst_dictionary *dictionary, const char *list, const char *gender, pst_arena *arena)
{
    word_list names = words_of(list, arena);
    PST_EACH (name, names) {
        add_cell(dictionary, *name, arena);
        add_cell(dictionary, pst_string_of(gender), arena);
    }
}

static void make_first_names(pst_dictionary *dictionary, pst_arena *arena)
{
    add_names(dictionary, pst_female_names, "F", arena);
    add_names(dictionary, pst_male_names, "M", arena);
}

/* Each round through the first names starts at another last name, so no pair comes twice. */
static void make_full_names(pst_dictionary *dictionary, pst_arena *arena)
{
    pst_dictionary firsts = {0};
    make_first_names(&firsts, arena);
    word_list lasts = words_of(pst_last_names, arena);
    size_t first_count = firsts.cells.count / 2;
    for (size_t row = 0; row < COMBINED_ROWS && first_count > 0 && lasts.count > 0; row++) {
        const pst_string *first = &firsts.cells.items[row % first_count * 2];
        pst_string last = lasts.items[(row % first_count * 101 + row / first_count * 19) % lasts.count];
        add_cell(dictionary, joined(first[0], last, arena), arena);
        add_cell(dictionary, first[0], arena);
        add_cell(dictionary, last, arena);
        add_cell(dictionary, first[1], arena);
    }
}

static void add_pairs(pst_dictionary *dictionary, const char *left_list, const char *right_list, pst_arena *arena)
{
    word_list lefts = words_of(left_list, arena);
    word_list rights = words_of(right_list, arena);
    PST_EACH (left, lefts) {
        PST_EACH (right, rights)
            add_cell(dictionary, joined(*left, *right, arena), arena);
    }
}

static void make_streets(pst_dictionary *dictionary, pst_arena *arena)
{
    pst_dictionary names = {0};
    add_pairs(&names, pst_street_names, pst_street_kinds, arena);
    for (size_t row = 0; row < COMBINED_ROWS && names.cells.count > 0; row++) {
        char number[PST_NUMBER_TEXT_CAPACITY];
        size_t length = pst_integer_write((int64_t)(row * 31 % HOUSE_NUMBERS + 1), number);
        add_cell(dictionary, joined((pst_string){number, length}, names.cells.items[row % names.cells.count], arena),
                 arena);
    }
}

static void make_cities(pst_dictionary *dictionary, pst_arena *arena)
{
    word_list cities = words_of(pst_cities, arena);
    word_list states = words_of(pst_states, arena);
    for (size_t city = 0; city + 2 < cities.count; city += 3) {
        add_cell(dictionary, cities.items[city], arena);
        for (size_t state = 0; state + 1 < states.count; state += 2) {
            if (pst_string_equals(states.items[state + 1], cities.items[city + 1]))
                add_cell(dictionary, states.items[state], arena);
        }
        add_cell(dictionary, cities.items[city + 1], arena);
        add_cell(dictionary, cities.items[city + 2], arena);
    }
}

static void make_companies(pst_dictionary *dictionary, pst_arena *arena)
{
    add_pairs(dictionary, pst_street_names, pst_trades, arena);
    add_pairs(dictionary, pst_last_names, pst_trades, arena);
}

static void make_job_titles(pst_dictionary *dictionary, pst_arena *arena)
{
    add_pairs(dictionary, pst_job_fields, pst_job_roles, arena);
}

static const struct {
    const char *name;
    const char *columns;
    const char *list; /* its cells, or NULL */
    void (*make)(pst_dictionary *dictionary, pst_arena *arena);
} dictionaries[] = {
    {"first_names", "name,gender", NULL, make_first_names},
    {"female_first_names", "name", pst_female_names, NULL},
    {"male_first_names", "name", pst_male_names, NULL},
    {"last_names", "name", pst_last_names, NULL},
    {"full_names", "name,first_name,last_name,gender", NULL, make_full_names},
    {"streets", "street", NULL, make_streets},
    {"cities", "city,state,state_code,zip", NULL, make_cities},
    {"states", "state,state_code", pst_states, NULL},
    {"countries", "country,country_code", pst_countries, NULL},
    {"companies", "company", NULL, make_companies},
    {"job_titles", "title", NULL, make_job_titles},
    {"domains", "domain", "example.com|example.net|example.org|", NULL},
    {"words", "word", pst_words, NULL},
};

pst_status pst_dictionary_built_in(const char *name, pst_arena *arena, pst_dictionary *dictionary, pst_error *error)
{
    pst_text_list known = {0};
    for (size_t i = 0; i < PST_COUNT_OF(dictionaries); i++) {
        *PST_APPEND(arena, known) = dictionaries[i].name;
        if (!pst_same_name(dictionaries[i].name, name))
            continue;
        *dictionary = (pst_dictionary){.name = dictionaries[i].name,
                                       .columns = pst_split_text(dictionaries[i].columns, ',', arena),
                                       .is_built_in = true};
        word_list cells = words_of(dictionaries[i].list ? dictionaries[i].list : "", arena);
        PST_EACH (cell, cells)
            add_cell(dictionary, *cell, arena);
        if (dictionaries[i].make)
            dictionaries[i].make(dictionary, arena);
        dictionary->row_count = dictionary->cells.count / dictionary->columns.count;
        return PST_OK;
    }
    const char *suggestion = pst_suggestion(name, &known, arena);
    return pst_fail(error, PST_INVALID, "no dictionary named %s is built in%s%s", name,
                    *suggestion ? suggestion : "; there are ", *suggestion ? "" : pst_join_texts(&known, ", ", arena));
}
