#include "mask/options.h"

#include "base/buffer.h"
#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_COUNT_DIGITS = 18,
    DEEPEST_NESTING = 32,
};

static bool is_between_bars(const char *names, const char *name, pst_arena *arena)
{
    return names && !strchr(name, '|') && strcasestr(names, pst_arena_format(arena, "|%s|", name));
}

/* "Last Name" and "last-name" are last_name. */
static const char *plain_spelling(const char *name, pst_arena *arena)
{
    char *plain = pst_arena_text(arena, pst_trimmed(name, arena));
    for (char *letter = plain; *letter; letter++)
        *letter = (char)(*letter == ' ' || *letter == '-' ? '_' : tolower((unsigned char)*letter));
    return plain;
}

pst_status pst_rule_find_form(const pst_rule_language *language, const char *name, pst_arena *arena,
                              const pst_rule_form **form, pst_error *error)
{
    const char *plain = plain_spelling(name, arena);
    pst_text_list known = {0};
    pst_buffer listing = {0};
    for (const pst_rule_form *const *each = language->forms; *each; each++) {
        *form = *each;
        if (strcmp((*each)->name, plain) == 0 || is_between_bars((*each)->aliases, plain, arena))
            return PST_OK;
        *PST_APPEND(arena, known) = (*each)->name;
    }
    PST_EACH (each, known)
        pst_buffer_add_format(&listing, "%s%s", listing.length ? ", " : "; the rules are ", *each);
    const char *all = pst_buffer_finish(&listing, arena);
    const char *suggestion = pst_suggestion(plain, &known, arena);
    return pst_fail(error, PST_INVALID, "the rule '%s' is unknown%s", name, *suggestion ? suggestion : all);
}

pst_status pst_rule_find_option(const pst_rule_language *language, const pst_rule_form *form, const char *name,
                                pst_arena *arena, const pst_option **option, pst_error *error)
{
    const pst_option *const tables[] = {form->options, language->shared_options};
    const char *plain = plain_spelling(name, arena);
    pst_text_list known = {0};
    for (size_t i = 0; i < PST_COUNT_OF(tables); i++) {
        for (*option = tables[i]; *option && (*option)->name; (*option)++) {
            if (strcmp((*option)->name, plain) == 0)
                return PST_OK;
            *PST_APPEND(arena, known) = (*option)->name;
        }
    }
    return pst_fail(error, PST_INVALID, "the rule %s has no option '%s'%s", form->name, name,
                    pst_suggestion(plain, &known, arena));
}

static pst_status check_choice(const pst_option *option, const char **value, pst_arena *arena, pst_error *error)
{
    *value = plain_spelling(*value, arena);
    if (is_between_bars(option->choices, *value, arena))
        return PST_OK;
    const char *inner = pst_arena_text_of_length(arena, option->choices + 1, strlen(option->choices) - 2);
    return pst_fail(error, PST_INVALID, "%s must be one of %s", option->name, pst_replace_all(inner, "|", ", ", arena));
}

pst_status pst_option_check(const pst_option *option, const char **value, pst_arena *arena, pst_error *error)
{
    const char *text = *value;
    char *end = NULL;
    switch (option->kind) {
    case PST_OPTION_FLAG:
        *value = is_between_bars("|true|yes|", text, arena) ? "true" : "false";
        if (!is_between_bars("|true|yes|false|no|", text, arena))
            return pst_fail(error, PST_INVALID, "%s must be true or false", option->name);
        return PST_OK;
    case PST_OPTION_COUNT:
        if (!pst_is_all_digits(text) || strlen(text) > MOST_COUNT_DIGITS)
            return pst_fail(error, PST_INVALID, "%s must be a whole number", option->name);
        return PST_OK;
    case PST_OPTION_AMOUNT:
        if (!isfinite(strtod(text, &end)) || end == text || *end || text[strspn(text, "0123456789.")])
            return pst_fail(error, PST_INVALID, "%s must be a number that is not negative, such as 10 or 2.5",
                            option->name);
        return PST_OK;
    case PST_OPTION_CHOICE:
        return check_choice(option, value, arena, error);
    default:
        return PST_OK;
    }
}

static pst_settings settings_under(const pst_settings *settings, const char *prefix, pst_arena *arena)
{
    pst_settings found = {0};
    size_t length = strlen(prefix);
    PST_EACH (setting, *settings) {
        if (strncasecmp(setting->name, prefix, length) == 0 && setting->name[length] == '.')
            *PST_APPEND(arena, found) = (pst_setting){setting->name + length + 1, setting->value};
    }
    return found;
}

typedef struct {
    const pst_rule_language *language;
    pst_arena *arena;
    size_t depth;
} reader;

static pst_status read_rule(reader self, const pst_settings *settings, pst_rule **rule, pst_error *error);

static pst_status read_parts(reader self, const pst_option *option, const pst_settings *settings, pst_rule *whole,
                             pst_error *error)
{
    pst_settings all = settings_under(settings, option->name, self.arena);
    size_t taken = 0;
    for (size_t number = 1; taken < all.count; number++) {
        pst_settings own = all;
        if (option->kind == PST_OPTION_RULES)
            own = settings_under(&all, pst_arena_format(self.arena, "%zu", number), self.arena);
        pst_rule *part = NULL;
        PST_TRY(pst_in_context(read_rule(self, &own, &part, error), error, "%s", option->name));
        part->role = option->name;
        *PST_APPEND(self.arena, whole->parts) = part;
        taken += own.count;
    }
    return PST_OK;
}

static pst_status read_setting(reader self, const pst_settings *settings, pst_setting setting, pst_rule *rule,
                               pst_error *error)
{
    size_t length = strcspn(setting.name, ".");
    const char *name = pst_arena_text_of_length(self.arena, setting.name, length);
    const pst_option *option = NULL;
    PST_TRY(pst_rule_find_option(self.language, rule->form, name, self.arena, &option, error));
    if ((option->kind >= PST_OPTION_LIST) != (setting.name[length] == '.'))
        return pst_fail(error, PST_INVALID, "the setting %s does not have the form that %s takes", setting.name, name);
    if (option->kind >= PST_OPTION_RULE)
        return pst_rule_part(rule, option->name) ? PST_OK : read_parts(self, option, settings, rule, error);
    PST_TRY(pst_option_check(option, &setting.value, self.arena, error));
    setting.name = pst_arena_format(self.arena, "%s%s", option->name, setting.name + length);
    *PST_APPEND(self.arena, rule->options) = setting;
    return PST_OK;
}

static pst_status read_rule(reader self, const pst_settings *settings, pst_rule **rule, pst_error *error)
{
    const char *name = pst_settings_find(settings, "rule");
    if (!name)
        return pst_fail(error, PST_INVALID, "'rule' is missing");
    if (++self.depth > DEEPEST_NESTING)
        return pst_fail(error, PST_INVALID, "the rules are nested too deeply");
    *rule = PST_NEW(self.arena, pst_rule);
    PST_TRY(pst_rule_find_form(self.language, name, self.arena, &(*rule)->form, error));
    PST_EACH (setting, *settings) {
        if (!pst_same_name(setting->name, "rule"))
            PST_TRY(read_setting(self, settings, *setting, *rule, error));
    }
    for (const pst_option *option = (*rule)->form->options; option && option->name; option++) {
        bool is_given = pst_rule_text(*rule, option->name) || settings_under(settings, option->name, self.arena).count;
        if (option->is_required && !is_given)
            return pst_fail(error, PST_INVALID, "the rule %s needs '%s'", (*rule)->form->name, option->name);
    }
    return PST_OK;
}

pst_status pst_rule_from_settings(const pst_rule_language *language, const pst_settings *settings, pst_arena *arena,
                                  const pst_rule **rule, pst_error *error)
{
    pst_rule *top = NULL;
    PST_TRY(read_rule((reader){language, arena, 0}, settings, &top, error));
    *rule = top;
    return PST_OK;
}

const char *pst_rule_text(const pst_rule *rule, const char *name)
{
    return pst_settings_find(&rule->options, name);
}

bool pst_rule_is(const pst_rule *rule, const char *name, const char *choice)
{
    const char *text = pst_rule_text(rule, name);
    return text && strcmp(text, choice) == 0;
}

bool pst_rule_flag(const pst_rule *rule, const char *name, bool otherwise)
{
    return pst_rule_text(rule, name) ? pst_rule_is(rule, name, "true") : otherwise;
}

uint64_t pst_rule_count(const pst_rule *rule, const char *name, uint64_t otherwise)
{
    const char *text = pst_rule_text(rule, name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

double pst_rule_amount(const pst_rule *rule, const char *name, double otherwise)
{
    const char *text = pst_rule_text(rule, name);
    return text ? strtod(text, NULL) : otherwise;
}

pst_settings pst_rule_items(const pst_rule *rule, const char *name, pst_arena *arena)
{
    return settings_under(&rule->options, name, arena);
}

const pst_rule *pst_rule_part(const pst_rule *rule, const char *role)
{
    PST_EACH (part, rule->parts) {
        if (strcmp((*part)->role, role) == 0)
            return *part;
    }
    return NULL;
}
