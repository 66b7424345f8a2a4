#include "mask/rule.h"

#include "base/buffer.h"
#include "mask/dictionary/dictionary.h"
#include "mask/masker_internal.h"
#include "mask/techniques/techniques.h"

#include <inttypes.h>
#include <stdlib.h>

pst_status pst_mask_rule_read(const pst_yaml *node, pst_arena *arena, pst_settings *rule, pst_error *error)
{
    return pst_rule_settings_from_yaml(&pst_mask_language, node, arena, rule, error);
}

static int compare_settings(const void *left, const void *right)
{
    return strverscmp(((const pst_setting *)left)->name, ((const pst_setting *)right)->name);
}

static bool is_added_by_fitting(const char *name)
{
    return strncmp(name, "target_", strlen("target_")) == 0 || strncmp(name, "row_key.", strlen("row_key.")) == 0;
}

const char *pst_mask_rule_text(const pst_settings *rule, pst_arena *arena)
{
    pst_settings options = {0};
    PST_EACH (setting, *rule) {
        bool is_usual = strcmp(setting->name, "seed") == 0 && strcmp(setting->value, "1") == 0;
        if (strcmp(setting->name, "rule") != 0 && !is_usual && !is_added_by_fitting(setting->name))
            *PST_APPEND(arena, options) = *setting;
    }
    const char *name = pst_settings_find(rule, "rule");
    if (options.count == 0)
        return name;
    qsort(options.items, options.count, sizeof *options.items, compare_settings);
    pst_buffer text = {0};
    pst_buffer_add_format(&text, "{rule: %s", name);
    PST_EACH (option, options)
        pst_buffer_add_format(&text, ", %s: %s", option->name, pst_yaml_quote(option->value, arena));
    pst_buffer_add_byte(&text, '}');
    return pst_buffer_finish(&text, arena);
}

typedef struct {
    pst_mask_traits traits;
    pst_text_list variables;
    pst_arena *arena;
} survey;

static void add_name(survey *self, pst_text_list *names, const char *name)
{
    if (!pst_is_one_of(name, names->items, names->count))
        *PST_APPEND(self->arena, *names) = name;
}

static void add_names_in(survey *self, const char *expression)
{
    const pst_expr_host host = {.functions = pst_standard_functions()};
    const pst_syntax *syntax = NULL;
    pst_text_list names = {0};
    pst_error ignored;
    if (pst_expr_parse(expression, &host, self->arena, &syntax, &ignored) == PST_OK)
        pst_syntax_list_ports(syntax, self->arena, &names);
    PST_EACH (name, names) {
        if (!pst_same_name(*name, "value") && !pst_is_one_of(*name, self->variables.items, self->variables.count))
            add_name(self, &self->traits.columns, *name);
    }
}

static void survey_options(survey *self, const pst_rule *rule, const pst_option *options)
{
    for (const pst_option *option = options; option && option->name; option++) {
        const char *text = pst_rule_text(rule, option->name);
        if (text && option->kind == PST_OPTION_COLUMN)
            add_name(self, &self->traits.columns, text);
        if (text && option->kind == PST_OPTION_EXPRESSION)
            add_names_in(self, text);
    }
    pst_settings conditions = pst_rule_items(rule, "lookup", self->arena);
    PST_EACH (condition, conditions)
        add_name(self, &self->traits.columns, condition->name);
}

static void survey_rule(survey *self, const pst_rule *rule)
{
    const pst_technique *technique = pst_technique_of(rule);
    pst_mask_traits *traits = &self->traits;
    survey_options(self, rule, rule->form->options);
    survey_options(self, rule, pst_mask_language.shared_options);
    traits->needs_whole_column |= technique->observe != NULL;
    traits->is_repeatable &= pst_rule_flag(rule, "repeatable", !technique->varies_by_row) && !technique->observe;
    if (pst_rule_text(rule, "table"))
        add_name(self, &traits->connections, pst_dictionary_connection(rule));
    if (pst_storage_connection(rule))
        add_name(self, &traits->connections, pst_storage_connection(rule));
    else if (pst_allots_dictionary_rows(rule))
        traits->is_repeatable = false;
    PST_EACH (part, rule->parts) {
        survey_rule(self, *part);
        if (pst_rule_text(*part, "as"))
            add_name(self, &self->variables, pst_rule_text(*part, "as"));
    }
}

pst_mask_traits pst_mask_rule_traits(const pst_settings *rule, pst_arena *arena)
{
    const pst_rule *tree = NULL;
    pst_error ignored;
    if (pst_rule_from_settings(&pst_mask_language, rule, arena, &tree, &ignored) != PST_OK)
        return (pst_mask_traits){0};
    pst_uniqueness uniqueness = pst_technique_of(tree)->uniqueness;
    survey self = {.traits = {.is_repeatable = true}, .arena = arena};
    survey_rule(&self, tree);
    self.traits.is_repeatable &= self.traits.columns.count == 0;
    self.traits.can_be_unique = uniqueness == PST_ALWAYS_UNIQUE ||
                                (uniqueness == PST_UNIQUE_ON_REQUEST && pst_rule_flag(tree, "unique", false));
    self.traits.keeps_values = pst_technique_of(tree) == &pst_keep_technique && !pst_rule_text(tree, "before") &&
                               !pst_rule_text(tree, "after");
    return self.traits;
}

pst_status pst_mask_fit(pst_mask_column *column, pst_arena *arena, pst_error *error)
{
    pst_mask_column fitted = *column;
    fitted.rule = pst_settings_copy(&column->rule, arena);
    int32_t length = column->type.precision;
    if (column->content != PST_HOLDS_ITS_TYPE && !pst_settings_find(&fitted.rule, "holds"))
        pst_settings_put(&fitted.rule, "holds", pst_mask_content_name(column->content), arena);
    if (pst_kind_has_bytes(column->type.kind) && length > 0 && length < PST_UNLIMITED)
        pst_settings_put(&fitted.rule, "target_length", pst_arena_format(arena, "%d", length), arena);
    if (column->is_not_null)
        pst_settings_put(&fitted.rule, "target_not_null", "true", arena);
    if (column->is_unique)
        pst_settings_put(&fitted.rule, "target_unique", "true", arena);
    if (column->is_unique && column->row_count > 0)
        pst_settings_put(&fitted.rule, "target_rows", pst_arena_format(arena, "%" PRIu64, column->row_count), arena);
    static const pst_rules rules = {.is_unicode = true, .high_precision = true};
    PST_TRY(
        pst_masker_try_alone(&(pst_masker_spec){.columns = &fitted, .column_count = 1, .rules = &rules}, arena, error));
    column->rule = fitted.rule;
    return PST_OK;
}

static void add_row_key(pst_mask_column *column, const pst_mask_column *columns, size_t count, pst_arena *arena)
{
    column->rule = pst_settings_copy(&column->rule, arena);
    size_t number = 0;
    for (size_t i = 0; i < count; i++) {
        if (columns[i].is_row_key)
            pst_settings_put(&column->rule, pst_arena_format(arena, "row_key.%zu", ++number), columns[i].name, arena);
    }
}

static pst_status find_connection(void *self, const char *name, const pst_connection **connection, pst_error *error)
{
    *connection = self ? pst_connections_find(self, name) : NULL;
    return *connection ? PST_OK
                       : pst_fail(error, PST_INVALID, "the rule needs the connection %s, which has no URL", name);
}

static pst_status try_masker(pst_masker_spec spec, pst_arena *arena, pst_error *error)
{
    pst_rules rules = {.is_unicode = true, .high_precision = true};
    PST_TRY(pst_rules_set_date_format(&rules, PST_DEFAULT_DATE_FORMAT, arena, error));
    spec.rules = &rules;
    pst_masker *masker = NULL;
    PST_TRY(pst_masker_new(&spec, arena, &masker, error));
    pst_status status = pst_masker_open(masker, &(pst_mask_environment){.secret = "", .scratch_folder = "."}, error);
    pst_masker_close(masker);
    return status;
}

pst_status pst_mask_try_table(pst_mask_column *columns, size_t count, const pst_connections *connections,
                              pst_arena *arena, pst_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (columns[i].rule.count > 0 && !pst_mask_rule_traits(&columns[i].rule, arena).is_repeatable)
            add_row_key(&columns[i], columns, count, arena);
    }
    pst_arena trial = {0};
    pst_masker_spec spec = {
        .columns = columns, .column_count = count, .self = (void *)connections, .find_connection = find_connection};
    pst_status status = try_masker(spec, &trial, error);
    pst_arena_free(&trial);
    return status;
}
