/* The rule for a column that has none: by its keys, its CHECK constraints, its name and its type. */
#include "connect/database/texts.h"
#include "generate/rules/maker.h"

typedef struct {
    pst_rule_candidates candidates;
    pst_arena *arena;
} proposals;

/* The text is the rule's name, and then NAME=VALUE for each option, between bars. */
static void propose(proposals *self, const char *text)
{
    pst_text_list parts = pst_split_text(text, '|', self->arena);
    pst_settings *settings = PST_APPEND(self->arena, self->candidates);
    pst_settings_put(settings, "rule", parts.items[0], self->arena);
    for (size_t i = 1; i < parts.count; i++) {
        size_t length = strcspn(parts.items[i], "=");
        pst_settings_put(settings, pst_arena_text_of_length(self->arena, parts.items[i], length),
                         parts.items[i] + length + 1, self->arena);
    }
}

static void propose_by_name(proposals *self, const pst_making *making, const pst_made_column *column)
{
    /* A meaning that is not listed is the name of its rule, or of none. */
    static const pst_setting rules[] = {
        {"birth_date", "random|min=1950-01-01|max=2005-12-31"},
        {"income", "random|min=20000|max=120000"},
        {"position", "random|min=-80.0000|max=80.0000"},
        {"login", "pattern|pattern=[a-z]{6}\\d\\d"},
        {"secret", "pattern|pattern=\\w{16}"},
        {"identifier", "pattern|pattern=[1-9]\\d{8}"},
    };
    const char *words = pst_name_words(column->shape->name, self->arena);
    const char *meaning =
        pst_meaning_of(making->meanings, pst_name_words(column->table->shape->name, self->arena), words);
    const char *last_word = strrchr(words, '_') ? strrchr(words, '_') + 1 : words;
    for (size_t i = 0; meaning && i < PST_COUNT_OF(rules); i++)
        meaning = strcmp(rules[i].name, meaning) == 0 ? rules[i].value : meaning;
    if (meaning)
        propose(self, meaning);
    if (strcmp(last_word, "year") == 0)
        propose(self, "random|min=1990|max=2025");
    if (strcmp(last_word, "date") == 0 || strcmp(last_word, "at") == 0)
        propose(self, "random|min=2020-01-01|max=2025-12-31");
    if (strcmp(last_word, "active") == 0 || strcmp(last_word, "flag") == 0 || strncmp(words, "is_", strlen("is_")) == 0)
        propose(self, "values|values.1=0|values.2=1");
}

static void propose_for_other_type(proposals *self, const pst_made_column *column)
{
    static const pst_setting rules[] = {
        {"[]", "constant|value={}"},
        {"json", "constant|value={}"},
        {"tsvector", "text"},
        {"citext", "text"},
        {"inet", "ip"},
        {"cidr", "ip"},
        {"interval", "pattern|pattern=[1-9] days"},
        {"xml", "constant|value=<empty/>"},
        {"money", "random|min=1|max=1000"},
    };
    for (size_t i = 0; i < PST_COUNT_OF(rules); i++) {
        if (strcasestr(column->shape->declared_type, rules[i].name))
            propose(self, rules[i].value);
    }
    propose(self, "null");
}

static void propose_by_type(proposals *self, const pst_made_column *column)
{
    const pst_schema_column *shape = column->shape;
    int length = shape->type.precision < 10 ? shape->type.precision : 10;
    if (shape->family == PST_FAMILY_OTHER) {
        propose_for_other_type(self, column);
    } else if (shape->family == PST_FAMILY_UUID) {
        propose(self, "uuid");
    } else if (shape->family == PST_FAMILY_BOOLEAN) {
        propose(self, "values|values.1=0|values.2=1");
    } else if (shape->family == PST_FAMILY_TIME) {
        propose(self, "pattern|pattern=[01]\\d:[0-5]\\d:[0-5]\\d");
    } else if (pst_made_type(column).kind == PST_DATE) {
        propose(self, "random|min=2020-01-01 00:00:00|max=2025-12-31 23:59:59");
        propose(self, "sequence|start=1900-01-01");
    } else if (pst_kind_is_number(shape->type.kind)) {
        propose(self, pst_kind_is_integer(shape->type.kind) ? "random|min=1|max=100" : "random|min=1.00|max=100.00");
        propose(self, "random|min=1|max=9");
        propose(self, "random|min=0|max=0.09");
        propose(self, "sequence");
    } else {
        if (!column->is_in_key)
            propose(self, "text");
        propose(self, pst_arena_format(self->arena, "pattern|pattern=[A-Z]{%d}", length));
        propose(self, pst_arena_format(self->arena, "pattern|pattern=[A-Z0-9]{%d}", length));
    }
}

pst_rule_candidates pst_default_rules(const pst_making *making, const pst_made_column *column)
{
    const pst_schema_column *shape = column->shape;
    proposals self = {.arena = making->arena};
    if (column->link) {
        propose(&self, "parent");
        return self.candidates;
    }
    pst_settings checked = pst_rule_from_checks(column, self.arena);
    bool counts = pst_kind_is_number(shape->type.kind) && shape->family != PST_FAMILY_BOOLEAN &&
                  (column->must_be_unique || column->counts_within_parent || shape->is_counter);
    const char *least = pst_settings_find(&checked, "min");
    if (counts && !pst_settings_find(&checked, "values.1"))
        propose(&self, pst_arena_format(self.arena, "sequence|start=%s", least ? least : "1"));
    bool takes_labels = checked.count == 0;
    for (size_t i = 0; takes_labels && i < shape->labels.count; i++) {
        pst_settings_put(&checked, "rule", "values", self.arena);
        pst_settings_put(&checked, pst_arena_format(self.arena, "values.%zu", i + 1), shape->labels.items[i],
                         self.arena);
    }
    if (checked.count > 0) {
        *PST_APPEND(self.arena, self.candidates) = checked;
        if (pst_settings_find(&checked, "values.1"))
            return self.candidates;
    }
    if (shape->family == PST_FAMILY_TEXT || shape->family == PST_FAMILY_UNTYPED ||
        pst_made_type(column).kind == PST_DATE ||
        (pst_kind_is_number(shape->type.kind) && shape->family != PST_FAMILY_BOOLEAN))
        propose_by_name(&self, making, column);
    propose_by_type(&self, column);
    return self.candidates;
}

pst_rule_candidates pst_rules_by_name(const pst_making *making, const pst_made_column *column)
{
    proposals self = {.arena = making->arena};
    propose_by_name(&self, making, column);
    return self.candidates;
}
