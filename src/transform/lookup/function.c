#include "transform/lookup/function.h"

#include "connect/database/reader/query.h"
#include "transform/types.h"

/* By the name of its instance, or else of its definition. */
static pst_node *find_target(const pst_binder *binder, const char *name)
{
    pst_node *found = NULL;
    PST_EACH (node, binder->nodes) {
        if ((*node)->instance->kind != PST_INSTANCE_TARGET)
            continue;
        if (pst_same_name((*node)->name, name))
            return *node;
        if (!found && pst_same_name((*node)->endpoint.spec.definition->name, name))
            found = *node;
    }
    return found;
}

static pst_status find_field(const pst_binder *binder, const char *column, const pst_node_port **field,
                             pst_error *error)
{
    const char *dot = strrchr(column, '.');
    if (!dot)
        return pst_fail(error, PST_INVALID, ":TD.%s must name a column, as in :TD.TABLE.COLUMN", column);
    const char *name = pst_arena_text_of_length(binder->arena, column, (size_t)(dot - column));
    const pst_node *target = find_target(binder, name);
    if (!target)
        return pst_fail(error, PST_INVALID, "the mapping has no target named %s", name);
    if (pst_same_name(target->endpoint.spec.definition->database_type, "Flat File"))
        return pst_fail(error, PST_INVALID, "LOOKUP reads tables, and %s is a flat file", name);
    *field = pst_find_port(target, dot + 1);
    return *field ? PST_OK : pst_fail(error, PST_INVALID, "%s has no column named %s", name, dot + 1);
}

static void add_port(pst_binder *binder, pst_node *node, const pst_node_port *field, const char *name, unsigned flags)
{
    if (pst_find_port(node, name))
        return;
    pst_port *definition = pst_arena_copy(binder->arena, field->definition, sizeof *definition);
    definition->name = name;
    definition->flags = flags;
    pst_add_node_port(node, definition, binder->arena)->type = field->type;
}

static const char *table_name(pst_binder *binder, const pst_node *target)
{
    const char *prefix = pst_property_text(target->properties, "Table Name Prefix");
    const char *name = pst_property_text(target->properties, "Target Table Name");
    return pst_arena_format(binder->arena, "%s%s%s", prefix, *prefix ? "." : "",
                            *name ? name : target->endpoint.spec.definition->name);
}

static pst_status set_properties(pst_binder *binder, pst_node *node, const pst_node *target, const char *condition,
                                 pst_error *error)
{
    const pst_setting settings[] = {
        {"Lookup table name", table_name(binder, target)},
        {"Lookup condition", condition},
        {"Lookup policy on multiple match", "Report Error"},
        {"Lookup caching enabled", pst_property_text(target->endpoint.spec.session, "Cache LOOKUP() function")},
    };
    pst_properties *properties = pst_properties_new(PST_OF_LOOKUP, binder->arena);
    for (size_t i = 0; i < PST_COUNT_OF(settings); i++)
        PST_TRY(pst_properties_set(properties, settings[i].name, settings[i].value, error));
    node->properties = properties;
    return PST_OK;
}

pst_status pst_bind_lookup_function(pst_binder *binder, pst_stream *caller, const pst_text_list *columns,
                                    const pst_callable **callable, pst_error *error)
{
    const pst_node_port *result = NULL;
    PST_TRY(find_field(binder, columns->items[0], &result, error));
    const pst_node *target = result->node;
    /* Its instance is the target's, and so is its connection. */
    pst_node *node = PST_NEW(binder->arena, pst_node);
    *node = (pst_node){.instance = target->instance, .type = &pst_lookup_type};
    node->name = pst_arena_format(binder->arena, "LOOKUP(:TD.%s)", columns->items[0]);
    node->tally = (pst_tally){.name = node->name, .role = PST_ROLE_TRANSFORMATION};
    node->endpoint.connector = &pst_relational_reader_connector;
    node->endpoint.spec.definition = target->endpoint.spec.definition;
    add_port(binder, node, result, result->name, PST_PORT_LOOKUP | PST_PORT_RETURN);

    const char *condition = "";
    for (size_t i = 1; i < columns->count; i++) {
        const pst_node_port *search = NULL;
        PST_TRY(find_field(binder, columns->items[i], &search, error));
        if (search->node != target)
            return pst_fail(error, PST_INVALID, "LOOKUP reads one table, but names %s and %s", target->name,
                            search->node->name);
        /* A value keeps all its characters, or it would match what it only starts like. */
        pst_node_port value = *search;
        if (pst_kind_has_bytes(value.type.kind))
            value.type.precision = PST_UNLIMITED;
        const char *input = pst_arena_format(binder->arena, ":%zu", i);
        add_port(binder, node, search, search->name, PST_PORT_LOOKUP);
        add_port(binder, node, &value, input, PST_PORT_INPUT);
        condition =
            pst_arena_format(binder->arena, "%s%s%s = %s", condition, i > 1 ? " AND " : "", search->name, input);
    }
    PST_TRY(set_properties(binder, node, target, condition, error));
    return pst_lookup_type.bind_call(binder, node, caller, callable, error);
}
