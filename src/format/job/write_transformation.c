/* A transformation, without the ports that its feeders and its groups imply. */
#include "base/text.h"
#include "format/job/writer.h"

static bool is_union(const pst_transformation *transformation)
{
    return pst_same_name(transformation->type, "Union Transformation");
}

static pst_ports ports_of(const pst_transformation *transformation)
{
    return (pst_ports){transformation->ports.items, transformation->ports.count, transformation->ports.count};
}

const pst_port *pst_job_union_output(const pst_transformation *transformation, const pst_port *input)
{
    pst_ports ports = ports_of(transformation);
    PST_EACH (pair, transformation->port_pairs) {
        if (pst_same_name(pair->input, input->name))
            return pst_find_named_port(&ports, pair->output);
    }
    return NULL;
}

/* Each group must repeat the leading ports, one for one. */
static bool repeats_ports(const pst_transformation *transformation, const pst_group *group, unsigned leading)
{
    pst_ports ports = ports_of(transformation);
    const pst_port *next = ports.items;
    const pst_port *end = ports.items + ports.count;
    PST_EACH (port, ports) {
        if ((port->flags & leading) || !pst_same_name(port->group, group->name))
            continue;
        while (next < end && !(next->flags & leading))
            next++;
        const pst_port *repeated = is_union(transformation) ? pst_job_union_output(transformation, port)
                                                            : pst_find_named_port(&ports, port->referenced_port);
        if (next == end || repeated != next++ || (is_union(transformation) && *port->default_value))
            return false;
    }
    while (next < end && !(next->flags & leading))
        next++;
    return next == end;
}

bool pst_job_groups_are_regular(const pst_transformation *transformation)
{
    if (transformation->is_reusable || (!is_union(transformation) && !pst_same_name(transformation->type, "Router")))
        return false;
    unsigned leading = is_union(transformation) ? PST_PORT_OUTPUT : PST_PORT_INPUT;
    PST_EACH (group, transformation->groups) {
        bool is_repeating = (group->kind == PST_GROUP_INPUT) == is_union(transformation);
        if (is_repeating && !repeats_ports(transformation, group, leading))
            return false;
    }
    return true;
}

static bool starts_with(const pst_ports *ports, const pst_ports *implied)
{
    for (size_t i = 0; i < ports->count; i++) {
        const char *name = ports->items[i].name;
        if (i < implied->count ? strcmp(name, implied->items[i].name) != 0 : pst_find_named_port(implied, name) != NULL)
            return false;
    }
    return ports->count >= implied->count && implied->count > 0;
}

static void put_ports(pst_job_writer *writer, pst_yaml *node, const pst_transformation *transformation,
                      const pst_job_inputs *inputs)
{
    bool is_regular = pst_job_groups_are_regular(transformation);
    unsigned leading = is_union(transformation) ? PST_PORT_OUTPUT : PST_PORT_INPUT;
    pst_ports ports = {0};
    PST_LIST(const pst_port *) sources = {0};
    for (size_t i = 0; i < transformation->ports.count; i++) {
        pst_port port = transformation->ports.items[i];
        port.group = is_regular ? "" : port.group;
        if (is_regular && !(port.flags & leading))
            continue;
        *PST_APPEND(writer->arena, ports) = port;
        *PST_APPEND(writer->arena, sources) = inputs->sources ? inputs->sources[i] : NULL;
    }
    pst_ports implied = pst_implied_ports(transformation->type, &inputs->feeders, writer->arena);
    bool adds = starts_with(&ports, &implied);
    pst_yaml entries = PST_YAML_NEW_MAPPING;
    for (size_t i = 0; i < ports.count; i++) {
        bool is_implied = adds && i < implied.count;
        const pst_port *model = is_implied ? &implied.items[i] : sources.items[i];
        pst_yaml entry =
            pst_job_port_node(writer, &ports.items[i], transformation->type, model ? &PST_STATED_TYPE(model) : NULL);
        bool says_nothing = entry.kind == PST_YAML_TEXT && !*entry.text;
        if (!says_nothing || !is_implied)
            pst_job_put_named(writer, &entries, ports.items[i].name, says_nothing ? pst_yaml_scalar("same") : entry);
    }
    if (adds)
        pst_yaml_add_filled(node, "with", entries, writer->arena);
    else
        pst_yaml_add(node, "ports", entries, writer->arena);
}

/* The groups of a regular Union are written with their links. */
static void put_groups(pst_job_writer *writer, pst_yaml *node, const pst_transformation *transformation)
{
    bool is_regular = pst_job_groups_are_regular(transformation);
    pst_groups groups = {0};
    PST_EACH (group, transformation->groups) {
        if (!is_regular || (!is_union(transformation) && group->kind != PST_GROUP_INPUT))
            *PST_APPEND(writer->arena, groups) = *group;
    }
    pst_yaml_add_filled(node, "groups", pst_job_groups_node(writer, &groups), writer->arena);
    pst_yaml pairs = PST_YAML_NEW_MAPPING;
    PST_EACH (pair, transformation->port_pairs) {
        if (!is_regular && !pst_yaml_find(&pairs, pair->input))
            pst_yaml_add_text(&pairs, pair->input, pair->output, writer->arena);
    }
    pst_yaml_add_filled(node, "pairs", pairs, writer->arena);
}

void pst_job_put_transformation(pst_job_writer *writer, pst_yaml *node, const pst_transformation *transformation,
                                const pst_settings *changes, const pst_job_inputs *inputs)
{
    unsigned owners = pst_step_owners(transformation->type);
    pst_transformation rest = *transformation;
    pst_settings settings = {0};
    pst_job_lay(writer, &settings, &transformation->settings, owners);
    if (owners & PST_OF_SQL) {
        pst_job_lay(writer, &settings, &transformation->extensions, owners);
        rest.extensions.count = 0;
    }
    if (changes)
        pst_job_lay(writer, &settings, changes, owners);
    pst_job_put_members(writer, node, &pst_transformation_shape, &rest);
    pst_job_put_settings(
        writer, node, &settings,
        (pst_settings_place){owners, &(pst_settings){0}, .shapes = {&pst_transformation_shape, &pst_feed_shape}});
    put_groups(writer, node, transformation);
    pst_yaml_add_filled(node, "columns", pst_job_fields_node(writer, &transformation->fields, "", true), writer->arena);
    put_ports(writer, node, transformation, inputs);
}
