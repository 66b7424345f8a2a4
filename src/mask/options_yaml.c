/* A rule as a plan writes it, flattened into settings. */
#include "base/file.h"
#include "expr/expr.h"
#include "mask/options.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    const pst_rule_language *language;
    pst_arena *arena;
    pst_settings *settings;
} flattening;

static pst_status at_line(pst_status status, const pst_yaml *node, pst_error *error)
{
    return pst_in_context(status, error, "%s, line %zu", node->path, node->line);
}

static void add(const flattening *self, const char *name, const char *value)
{
    *PST_APPEND(self->arena, *self->settings) = (pst_setting){name, value};
}

static const char *absolute_path(const flattening *self, const pst_yaml *node)
{
    char real[PATH_MAX];
    const char *folder = pst_path_folder(self->arena, node->path);
    return pst_path_join(self->arena, realpath(*folder ? folder : ".", real) ? real : folder, node->text);
}

static pst_status add_value(const flattening *self, const pst_option *option, const pst_yaml *node, const char *name,
                            pst_error *error)
{
    if (node->kind != PST_YAML_TEXT)
        return pst_yaml_fail(node, error, "%s needs one value", option->name);
    const char *value = option->kind == PST_OPTION_PATH ? absolute_path(self, node) : node->text;
    PST_TRY(at_line(pst_option_check(option, &value, self->arena, error), node, error));
    const pst_expr_host host = {.functions = pst_standard_functions()};
    const pst_syntax *syntax = NULL;
    if (option->kind == PST_OPTION_EXPRESSION)
        PST_TRY(at_line(pst_expr_parse(value, &host, self->arena, &syntax, error), node, error));
    add(self, name, value);
    return PST_OK;
}

static pst_status add_rule(const flattening *self, const pst_yaml *node, const char *prefix, pst_error *error);

static pst_status add_items(const flattening *self, const pst_option *option, const pst_yaml *node, const char *name,
                            pst_error *error)
{
    bool is_map = option->kind == PST_OPTION_MAP;
    if (node->kind != (is_map ? PST_YAML_MAPPING : PST_YAML_SEQUENCE) || node->children.count == 0)
        return pst_yaml_fail(node, error, "%s must be %s", option->name,
                             is_map ? "of the form {name: value}" : "a list, such as [a, b]");
    size_t number = 0;
    PST_EACH (item, node->children) {
        const char *place = is_map ? pst_arena_format(self->arena, "%s.%s", name, item->key)
                                   : pst_arena_format(self->arena, "%s.%zu", name, ++number);
        if (option->kind == PST_OPTION_RULES)
            PST_TRY(add_rule(self, item, pst_arena_format(self->arena, "%s.", place), error));
        else
            PST_TRY(add_value(self, option, item, place, error));
    }
    return PST_OK;
}

static pst_status add_option(const flattening *self, const pst_rule_form *form, const pst_yaml *node,
                             const char *prefix, pst_error *error)
{
    /* A dictionary whose name is that of a file is one. */
    bool names_file = pst_same_name(node->key, "dictionary") && node->text && strpbrk(node->text, "./");
    const pst_option *option = NULL;
    pst_status status =
        pst_rule_find_option(self->language, form, names_file ? "file" : node->key, self->arena, &option, error);
    PST_TRY(at_line(status, node, error));
    const char *name = pst_arena_format(self->arena, "%s%s", prefix, option->name);
    if (option->kind == PST_OPTION_RULE)
        return add_rule(self, node, pst_arena_format(self->arena, "%s.", name), error);
    if (option->kind >= PST_OPTION_LIST)
        return add_items(self, option, node, name, error);
    return add_value(self, option, node, name, error);
}

static pst_status add_rule(const flattening *self, const pst_yaml *node, const char *prefix, pst_error *error)
{
    const pst_yaml *name = node->kind == PST_YAML_MAPPING ? pst_yaml_find(node, "rule") : node;
    if (!name || name->kind != PST_YAML_TEXT)
        return pst_yaml_fail(node, error, "%s needs a rule: its name, or {rule: NAME, ...} with its options",
                             node->key ? node->key : "this");
    const pst_rule_form *form = NULL;
    PST_TRY(at_line(pst_rule_find_form(self->language, name->text, self->arena, &form, error), name, error));
    add(self, pst_arena_format(self->arena, "%srule", prefix), form->name);
    PST_EACH (entry, node->children) {
        if (entry != name)
            PST_TRY(add_option(self, form, entry, prefix, error));
    }
    return PST_OK;
}

pst_status pst_rule_settings_from_yaml(const pst_rule_language *language, const pst_yaml *node, pst_arena *arena,
                                       pst_settings *settings, pst_error *error)
{
    *settings = (pst_settings){0};
    PST_TRY(add_rule(&(flattening){language, arena, settings}, node, "", error));
    const pst_rule *rule = NULL;
    return at_line(pst_rule_from_settings(language, settings, arena, &rule, error), node, error);
}
