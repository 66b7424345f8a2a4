/* Which columns are sensitive, by their names or their values, and the rule for each. */
#include "base/memory.h"
#include "mask/dictionary/dictionary.h"
#include "mask/meaning.h"
#include "mask/techniques/numbers.h"
#include "testdata/discover/survey.h"

#include <regex.h>

enum {
    LEAST_NAME_VALUES = 5,
    NAME_PERCENT = 40,   /* the lists hold only common names */
    MENTION_PERCENT = 2, /* of free text that has an address or a number in it */
};

#define EMAIL "[^@[:space:]]+@[^@[:space:]]+\\.[[:alpha:]]{2,}"
#define SSN "[0-9]{3}-[0-9]{2}-[0-9]{4}"
#define OCTET "(25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"

static const struct {
    const char *meaning;
    const char *noun;
    const char *pattern;
} value_patterns[] = {
    {"email", "email addresses", "^" EMAIL "$"},
    {"ssn", "Social Security numbers", "^" SSN "$"},
    {"ip", "IP addresses", "^(" OCTET "(\\." OCTET "){3}|[0-9a-f]{4}:[0-9a-f]{0,4}:[0-9a-f:]{3,}[0-9a-f])(/[0-9]+)?$"},
    {"credit_card", "card numbers", "^[2-6][0-9 -]{12,22}$"},
    {"phone", "phone numbers",
     "^(\\+[1-9][0-9 ()-]{7,}|(1[ -])?\\([0-9]{2,4}\\)[0-9 .-]{6,}|(1[ -])?[0-9]{3}[ .-][0-9]{3}[ .-][0-9]{4})$"},
    {"identifier", "bank account numbers", "^[A-Z]{2}[0-9]{2} ?[A-Z0-9]{4} ?[0-9]{4}[A-Z0-9 ]{3,27}$"},
    {"street", "street addresses",
     "^[0-9]+ [[:alnum:] .]+ (St|Street|Ave|Avenue|Rd|Road|Lane|Ln|Drive|Dr|Way|Blvd|Boulevard|Court|Place)([ "
     ".,].*)?$"},
    {"remark", NULL, EMAIL "|(^|[^0-9-])" SSN "($|[^0-9-])"},
};

/* A meaning that is not listed is the name of its rule. */
static const struct {
    const char *meaning;
    const char *rule; /* NULL when it is not sensitive */
} rules[] = {
    {"secret", "key"},
    {"identifier", "key"},
    {"login", "key"},
    {"birth_date", "{rule: blur, days: 180}"},
    {"income", "{rule: blur, percent: 20}"},
    {"position", "{rule: blur, amount: 0.1}"},
    {"remark", "text"},
    {"state", NULL},
    {"country", NULL},
    {"job_title", NULL},
};

struct pst_domains {
    const pst_meanings *meanings;
    regex_t compiled[PST_COUNT_OF(value_patterns)];
    pst_dictionary first_names;
    pst_dictionary last_names;
};

static void free_domains(void *domains)
{
    for (size_t i = 0; i < PST_COUNT_OF(value_patterns); i++)
        regfree(&((pst_domains *)domains)->compiled[i]);
}

const pst_domains *pst_domains_new(pst_arena *arena)
{
    pst_domains *domains = PST_NEW(arena, pst_domains);
    pst_error error;
    domains->meanings = pst_meanings_new(arena);
    for (size_t i = 0; i < PST_COUNT_OF(value_patterns); i++) {
        if (regcomp(&domains->compiled[i], value_patterns[i].pattern, REG_EXTENDED | REG_NOSUB) != 0)
            pst_out_of_memory();
    }
    pst_arena_defer(arena, free_domains, domains);
    if (pst_dictionary_built_in("first_names", arena, &domains->first_names, &error) != PST_OK ||
        pst_dictionary_built_in("last_names", arena, &domains->last_names, &error) != PST_OK)
        pst_out_of_memory();
    return domains;
}

static unsigned percent_matching(const pst_domains *domains, size_t pattern, const pst_text_list *values)
{
    bool is_card = strcmp(value_patterns[pattern].meaning, "credit_card") == 0;
    size_t count = 0;
    PST_EACH (value, *values)
        count += regexec(&domains->compiled[pattern], *value, 0, NULL, 0) == 0 &&
                 (!is_card || pst_is_card_number(pst_string_of(*value)));
    return values->count ? (unsigned)(count * 100 / values->count) : 0;
}

static bool is_listed(const pst_dictionary *names, const char *word, size_t length)
{
    for (size_t row = 0; row < names->row_count; row++) {
        pst_string name = pst_dictionary_cell(names, row, 0);
        if (name.length == length && strncasecmp(name.bytes, word, length) == 0)
            return true;
    }
    return false;
}

/* A few values that repeat, such as colours or months, are no names however many of them are listed. */
static const char *meaning_as_names(const pst_domains *domains, const pst_found_column *column,
                                    const pst_text_list *values)
{
    static const char *const meanings[] = {"first_name", "last_name", "full_name"};
    size_t counts[PST_COUNT_OF(meanings)] = {0};
    PST_EACH (value, *values) {
        size_t length = strcspn(*value, " ");
        const char *last = strrchr(*value, ' ');
        bool is_first = is_listed(&domains->first_names, *value, length);
        counts[0] += !last && is_first;
        counts[1] += !last && is_listed(&domains->last_names, *value, length);
        counts[2] += last && is_first && strlen(*value) < 40;
    }
    size_t best = counts[1] > counts[0];
    best = counts[2] > counts[best] ? 2 : best;
    bool is_varied = column->hashes.count >= LEAST_NAME_VALUES &&
                     (column->hashes.count > 20 || column->hashes.count * 2 > values->count);
    return is_varied && counts[best] * 100 >= values->count * NAME_PERCENT ? meanings[best] : NULL;
}

static const char *meaning_by_values(const pst_domains *domains, const pst_survey *survey, pst_found_column *column,
                                     const pst_text_list *values)
{
    for (size_t i = 0; i < PST_COUNT_OF(value_patterns); i++) {
        const char *noun = value_patterns[i].noun;
        unsigned percent = percent_matching(domains, i, values);
        if (percent < (noun ? survey->request->conformance : MENTION_PERCENT) || (!noun && column->evidence))
            continue;
        column->evidence = pst_arena_format(survey->arena, "%u%% of its values %s %s", percent, noun ? "are" : "hold",
                                            noun ? noun : "an email address or a Social Security number");
        return value_patterns[i].meaning;
    }
    const char *meaning = column->evidence ? NULL : meaning_as_names(domains, column, values);
    if (meaning)
        column->evidence = "its values are like people's names";
    return meaning;
}

/* A flag, or the number of a row elsewhere, may be named after what it is about. */
static bool suits_type(const char *meaning, const pst_found_column *column)
{
    pst_type_family family = column->shape->family;
    bool is_number = pst_kind_is_number(column->shape->type.kind);
    bool is_date = column->shape->type.kind == PST_DATE;
    if (family == PST_FAMILY_BOOLEAN || family == PST_FAMILY_TIME)
        return false;
    if (strcmp(meaning, "birth_date") == 0)
        return !is_number;
    if (strcmp(meaning, "income") == 0 || strcmp(meaning, "position") == 0)
        return !is_date;
    static const char *const numbered[] = {"phone", "ssn", "sin", "credit_card", "identifier", "zip", "secret"};
    return !is_date && (!is_number || pst_is_one_of(meaning, numbered, PST_COUNT_OF(numbered)));
}

void pst_find_domain(const pst_domains *domains, const pst_survey *survey, pst_found_column *column,
                     const pst_text_list *values)
{
    const char *meaning = pst_meaning_of(domains->meanings, column->table->words, column->words);
    meaning = meaning && suits_type(meaning, column) ? meaning : NULL;
    /* A table of cities is a list of places, and says nothing of anyone. */
    if (meaning && strcmp(meaning, "city") == 0 && strncmp(column->table->words, "cit", strlen("cit")) == 0)
        return;
    if (column->shape->family == PST_FAMILY_BINARY &&
        (strstr(column->words, "photo") || strstr(column->words, "picture") || strstr(column->words, "signature")))
        meaning = "nullify";
    column->evidence = meaning ? "its name" : NULL;
    const char *by_values =
        column->shape->type.kind == PST_STRING ? meaning_by_values(domains, survey, column, values) : NULL;
    column->rule = by_values ? by_values : meaning;
    for (size_t i = 0; column->rule && i < PST_COUNT_OF(rules); i++) {
        if (strcmp(rules[i].meaning, column->rule) == 0) {
            column->rule = rules[i].rule;
            return;
        }
    }
}
