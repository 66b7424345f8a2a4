#include "testdata/named_rules.h"

static const char *technique_of(const pst_yaml *node)
{
    const pst_yaml *name = node->kind == PST_YAML_MAPPING ? pst_yaml_find(node, "rule") : node;
    return name && name->kind == PST_YAML_TEXT ? name->text : "";
}

const pst_yaml *pst_with_named_rule(const pst_yaml *node, const pst_yaml *rules, pst_arena *arena)
{
    const pst_yaml *named = rules ? pst_yaml_find(rules, technique_of(node)) : NULL;
    if (!named)
        return node;
    pst_yaml *merged = PST_NEW(arena, pst_yaml);
    *merged = (pst_yaml){.kind = PST_YAML_MAPPING, .key = node->key, .path = named->path, .line = named->line};
    if (named->kind == PST_YAML_TEXT) {
        *PST_APPEND(arena, merged->children) = *named;
        merged->children.items[0].key = "rule";
    }
    PST_EACH (option, named->children) {
        if (option->key && (pst_same_name(option->key, "rule") || !pst_yaml_find(node, option->key)))
            *PST_APPEND(arena, merged->children) = *option;
    }
    PST_EACH (option, node->children) {
        if (!pst_same_name(option->key, "rule"))
            *PST_APPEND(arena, merged->children) = *option;
    }
    return merged;
}

bool pst_rule_is_mapplet(const pst_yaml *node)
{
    return pst_same_name(technique_of(node), "mapplet");
}
