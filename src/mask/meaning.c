#include "mask/meaning.h"

#include "base/memory.h"

#include <ctype.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* A pattern is for TABLE.COLUMN. These words end a column's name, but for a number. */
#define ENDS(words) "[._](" words ")(_[0-9]+)?$"
#define NUMBER "(_?(number|num|nbr|no|nr|id))?"
#define PEOPLE "customer|client|employee|emp|staff|person|people|user|member|patient|student|contact|guest|author|owner"

/* The first that matches wins. */
static const struct {
    const char *meaning;
    const char *pattern;
} patterns[] = {
    {NULL, "\\.(is|has|can|use|show|send)_|\\.[^.]*(file|host|table|column|domain|mac)_?(name|address)$"},
    {"email", ENDS("e_?mails?(_?addr(ess(es)?)?)?(_id)?|mail") "|\\.e_?mail_(home|work|personal|primary|secondary)$"},
    {"phone", ENDS("(tele|cell|home|work)?phone" NUMBER "|(mobile|cell|tel|fax)" NUMBER
                   "|msisdn|contact_(number|no)") "|\\.phone_(home|work|mobile)$"},
    {"ssn", ENDS("ssn" NUMBER "|social_?security" NUMBER)},
    {"sin", ENDS("sin|social_?insurance" NUMBER)},
    {"credit_card", ENDS("(credit|debit|payment)_?card" NUMBER "|(card|cc)_?(number|num|no)|pan|ccn")},
    {"ip", ENDS("ip(_?v_?[46])?(_?addr(ess)?)?|remote_addr")},
    {"url", ENDS("url|website|web_site|homepage|home_page")},
    {"secret", ENDS("pass(word|wd|phrase)(_hash|_salt)?|pwd|secret|token|api_key|salt|pin|cvv|cvc")},
    {"identifier",
     ENDS("iban|bban|passport" NUMBER "|(tax|national|vat)_?id|(tax|vat|nhs|medicare|insurance|routing|"
          "account|acct|licen[cs]e)_?(number|num|no)|drivers?_licen[cs]e|bank_account|tin|nino|aadhaar|cpf|mrn|imei|"
          "licen[cs]e_plate")},
    {"login", ENDS("user_?name|login(_name)?|nick_?name|screen_name")},
    {"first_name", ENDS("(first|given|middle|fore|christian)_?(name|nm)|f_?name|vorname|prenom")},
    {"last_name", ENDS("(last|family|sur|maiden)_?(name|nm)|l_?name|nachname")},
    {"full_name",
     ENDS("(full|display|holder|recipient|cust|" PEOPLE ")_?name|card_?holder") "|(^|_)(" PEOPLE ")s?\\.name$"},
    {"birth_date", ENDS("(date_?of_?)?birth(_?(date|day|dt))?|dob|born(_on)?")},
    {"street", ENDS("(street_?)?addr(ess)?(_?line)?|street(_name)?")},
    {"city", ENDS("city|town")},
    {"zip", ENDS("zip(_?code)?|post(al)?_?code")},
    {"state", "\\.((billing|shipping|home|address)_state|province)$|(address|addresses|" PEOPLE ")s?\\.state$"},
    {"country", ENDS("country")},
    {"company", ENDS("company(_name)?|employer(_name)?")},
    {"job_title", ENDS("job_?title|occupation") "|(employee|staff)s?\\.title$"},
    {"income", ENDS("salary|wages?|income|bonus|compensation")},
    {"position", ENDS("lat(itude)?|lng|lon(gitude)?")},
    {"remark", ENDS("notes?|comments?|remarks?|memo|bio|diagnosis")},
};

struct pst_meanings {
    regex_t compiled[PST_COUNT_OF(patterns)];
};

static void free_meanings(void *meanings)
{
    for (size_t i = 0; i < PST_COUNT_OF(patterns); i++)
        regfree(&((pst_meanings *)meanings)->compiled[i]);
}

const pst_meanings *pst_meanings_new(pst_arena *arena)
{
    pst_meanings *meanings = PST_NEW(arena, pst_meanings);
    for (size_t i = 0; i < PST_COUNT_OF(patterns); i++) {
        if (regcomp(&meanings->compiled[i], patterns[i].pattern, REG_EXTENDED | REG_NOSUB) != 0)
            pst_out_of_memory();
    }
    pst_arena_defer(arena, free_meanings, meanings);
    return meanings;
}

const char *pst_meaning_of(const pst_meanings *meanings, const char *table, const char *column)
{
    char name[1024];
    snprintf(name, sizeof name, "%s.%s", table, column);
    for (size_t i = 0; i < PST_COUNT_OF(patterns); i++) {
        if (regexec(&meanings->compiled[i], name, 0, NULL, 0) == 0)
            return patterns[i].meaning;
    }
    return NULL;
}

const char *pst_name_words(const char *name, pst_arena *arena)
{
    char *words = pst_arena_take_zeroed(arena, 2 * strlen(name) + 1);
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        bool follows_word = length > 0 && words[length - 1] != '_';
        bool starts_word = follows_word && ((isupper(*at) && (islower(at[-1]) || islower(at[1]))) ||
                                            (isdigit(*at) && !isdigit(at[-1])));
        if (starts_word || (follows_word && !isalnum(*at)))
            words[length++] = '_';
        if (isalnum(*at))
            words[length++] = (char)tolower(*at);
    }
    return words;
}
