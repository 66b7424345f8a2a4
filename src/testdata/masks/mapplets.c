/* Rules that are mapplets from an export. */
#include "base/file.h"
#include "base/spelling.h"
#include "format/export.h"
#include "testdata/masks/masks.h"
#include "testdata/tables.h"

#include <assert.h>

typedef PST_LIST(const pst_mapping *) mapplet_list;

static mapplet_list mapplets_in(const pst_test_plan *plan, const char *path)
{
    mapplet_list mapplets = {0};
    PST_EACH (folder, plan->repository->folders) {
        PST_EACH (object, (*folder)->objects) {
            if (object->identity.kind == PST_OBJECT_MAPPLET && !object->shortcut && strcmp((*folder)->file, path) == 0)
                *PST_APPEND(plan->arena, mapplets) = object->mapping;
        }
    }
    return mapplets;
}

static void free_export(void *export)
{
    pst_arena_free(&((pst_repository *)export)->arena);
}

/* Reading rewinds its arena, which the plan's, having cleanups, does not allow. */
static pst_status load_export(const pst_test_plan *plan, const char *path, pst_error *error)
{
    pst_repository *export = PST_NEW(plan->arena, pst_repository);
    pst_arena_defer(plan->arena, free_export, export);
    PST_TRY(pst_export_load(export, path, error));
    PST_EACH (folder, export->folders)
        *PST_APPEND(plan->arena, plan->repository->folders) = *folder;
    return PST_OK;
}

static pst_status find_mapplet(pst_test_plan *plan, const pst_yaml *node, const pst_mapping **mapplet, pst_error *error)
{
    const char *file = NULL;
    const char *name = NULL;
    PST_TRY(pst_yaml_text(pst_yaml_find(node, "export"), &file, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(node, "name"), &name, error));
    if (!file)
        return pst_yaml_fail(node, error, "a mapplet rule needs export, the file that holds the mapplet");
    const char *path = pst_path_join(plan->arena, pst_path_folder(plan->arena, node->path), file);
    if (mapplets_in(plan, path).count == 0)
        PST_TRY(load_export(plan, path, error));
    mapplet_list mapplets = mapplets_in(plan, path);
    pst_text_list names = {0};
    PST_EACH (each, mapplets) {
        *PST_APPEND(plan->arena, names) = (*each)->name;
        if (name ? pst_same_name((*each)->name, name) : mapplets.count == 1)
            *mapplet = *each;
    }
    if (!*mapplet)
        return pst_yaml_fail(node, error, "name must be one of the mapplets in %s, which has %s", file,
                             names.count ? pst_join_texts(&names, ", ", plan->arena) : "none");
    return PST_OK;
}

/* One that drops, adds or reorders rows would part a row from its other columns. */
static pst_status require_passive(const pst_yaml *node, const pst_mapping *mapplet, pst_error *error)
{
    static const char *const passive[] = {"Mapplet",          "Input Transformation",  "Output Transformation",
                                          "Expression",       "Lookup Procedure",      "Sequence",
                                          "Stored Procedure", "Custom Transformation", PST_DATA_MASKING};
    PST_EACH (instance, mapplet->instances) {
        if (!pst_is_one_of(instance->type, passive, PST_COUNT_OF(passive)))
            return pst_yaml_fail(node, error,
                                 "the mapplet %s holds the %s %s, but a rule can have only passive transformations",
                                 mapplet->name, instance->type, instance->name);
    }
    return PST_OK;
}

static pst_text_list ports_of(const pst_mapping *mapplet, unsigned flag, pst_arena *arena)
{
    pst_text_list names = {0};
    PST_EACH (view, mapplet->transformations) {
        PST_EACH (port, (*view)->ports) {
            if (pst_same_name((*view)->type, "Mapplet") && (port->flags & flag))
                *PST_APPEND(arena, names) = port->name;
        }
    }
    return names;
}

/* Without the section, the mapplet's only port of that kind is bound to the column. */
static pst_status bind_ports(const pst_test_plan *plan, const pst_yaml *rule, const char *key,
                             const pst_text_list *ports, const pst_test_column *column, pst_settings *bindings,
                             pst_error *error)
{
    const pst_yaml *section = pst_yaml_find(rule, key);
    if (!section && ports->count != 1)
        return pst_yaml_fail(rule, error, "%s must bind the mapplet's ports (%s) to columns", key,
                             pst_join_texts(ports, ", ", plan->arena));
    if (!section) {
        pst_settings_put(bindings, ports->items[0], column->shape->name, plan->arena);
        return PST_OK;
    }
    PST_TRY(pst_yaml_check_keys(section, NULL, plan->arena, error));
    PST_EACH (binding, section->children) {
        const char *name = "";
        pst_test_column *bound = NULL;
        if (!pst_schema_lists(ports, binding->key))
            return pst_yaml_fail(binding, error, "%s is not among the mapplet's %s%s", binding->key, key,
                                 pst_suggestion(binding->key, ports, plan->arena));
        PST_TRY(pst_yaml_text(binding, &name, error));
        PST_TRY(pst_require_own_column(plan, binding, column->table, name, &bound, error));
        pst_settings_put(bindings, binding->key, bound->shape->name, plan->arena);
    }
    return bindings->count > 0 ? PST_OK : pst_yaml_fail(section, error, "%s binds no port", key);
}

pst_status pst_assign_mapplet(pst_test_plan *plan, const pst_yaml *node, pst_test_column *column, pst_error *error)
{
    static const char *const keys[] = {"rule", "export", "name", "inputs", "outputs", NULL};
    pst_mapplet_use use = {0};
    PST_TRY(find_mapplet(plan, node, &use.mapplet, error));
    assert(use.mapplet);
    PST_TRY(pst_yaml_check_keys(node, keys, plan->arena, error));
    PST_TRY(require_passive(node, use.mapplet, error));
    pst_text_list inputs = ports_of(use.mapplet, PST_PORT_INPUT, plan->arena);
    pst_text_list outputs = ports_of(use.mapplet, PST_PORT_OUTPUT, plan->arena);
    PST_TRY(bind_ports(plan, node, "inputs", &inputs, column, &use.inputs, error));
    PST_TRY(bind_ports(plan, node, "outputs", &outputs, column, &use.outputs, error));
    PST_EACH (input, use.inputs)
        pst_column_named(column->table, input->value)->is_read_by_rule = true;
    PST_EACH (output, use.outputs) {
        pst_test_column *filled = pst_column_named(column->table, output->value);
        if (filled != column && filled->rule_node)
            return pst_yaml_fail(node, error, "%s has a rule on line %zu already", pst_column_title(plan, filled),
                                 filled->rule_node->line);
        filled->rule_node = column->rule_node;
        filled->rule_origin = column->rule_origin;
        filled->rule_text = pst_arena_format(plan->arena, "mapplet %s.%s", use.mapplet->name, output->name);
        filled->is_masked = true;
    }
    if (!column->is_masked)
        return pst_yaml_fail(node, error, "outputs must bind a port to %s", column->shape->name);
    *PST_APPEND(plan->arena, column->table->mapplets) = use;
    return PST_OK;
}
