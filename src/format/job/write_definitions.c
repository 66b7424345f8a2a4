/* Sources and targets, and the columns, ports and variables that are declared on a line. */
#include "base/text.h"
#include "format/job/writer.h"

/* The line alone, unless there are details. */
static pst_yaml declared_node(pst_job_writer *writer, const pst_declaration *declaration, const pst_trait *traits,
                              bool names_datatype, const pst_yaml *details)
{
    const char *line = pst_declaration_text(declaration, traits, writer->arena);
    if (!names_datatype && details->children.count == 0)
        return pst_yaml_scalar(line);
    pst_yaml node = PST_YAML_NEW_MAPPING;
    node.is_inline = !pst_yaml_find(details, "columns");
    pst_yaml_add_text(&node, "type", line, writer->arena);
    if (names_datatype)
        pst_yaml_add(&node, "datatype", pst_yaml_scalar(declaration->type.datatype), writer->arena);
    PST_EACH (detail, details->children)
        pst_yaml_add(&node, detail->key, *detail, writer->arena);
    return node;
}

static void put_number(pst_job_writer *writer, pst_yaml *node, const char *key, int number, int usual)
{
    if (number != usual)
        pst_yaml_add_text(node, key, pst_arena_format(writer->arena, "%d", number), writer->arena);
}

static pst_yaml fields_from(pst_job_writer *writer, const pst_fields *fields, const char *database_type,
                            bool has_offsets, int offset)
{
    pst_yaml node = PST_YAML_NEW_MAPPING;
    PST_EACH (field, *fields) {
        pst_yaml details = PST_YAML_NEW_MAPPING;
        pst_job_put_members(writer, &details, &pst_field_shape, field);
        put_number(writer, &details, "offset", field->physical_offset, has_offsets ? offset : 0);
        put_number(writer, &details, "length", field->physical_length, has_offsets ? pst_implied_length(field) : 0);
        pst_yaml_add_filled(&details, "columns",
                            fields_from(writer, &field->children, database_type, has_offsets, field->physical_offset),
                            writer->arena);
        pst_declaration declaration = {
            .type = PST_STATED_TYPE(field),
            .traits = field->is_primary_key * PST_FIELD_KEY | field->is_not_null * PST_FIELD_NOT_NULL |
                      field->is_file_name * PST_FIELD_FILE_NAME,
        };
        bool names_datatype = !pst_datatype_is_known(field->datatype) ||
                              (pst_is_floating_number(field->datatype, database_type) && field->scale != 0);
        pst_job_put_named(writer, &node, field->name,
                          declared_node(writer, &declaration, pst_field_traits, names_datatype, &details));
        offset = pst_next_offset(field);
    }
    return node;
}

pst_yaml pst_job_fields_node(pst_job_writer *writer, const pst_fields *fields, const char *database_type,
                             bool has_offsets)
{
    return fields_from(writer, fields, database_type, has_offsets, 0);
}

pst_yaml pst_job_groups_node(pst_job_writer *writer, const pst_groups *groups)
{
    static const char *const words[] = {
        [PST_GROUP_INPUT] = "in", [PST_GROUP_OUTPUT] = "out", [PST_GROUP_DEFAULT] = "default"};
    pst_yaml node = PST_YAML_NEW_MAPPING;
    PST_EACH (group, *groups) {
        const char *condition = group->kind == PST_GROUP_OUTPUT ? pst_tidy_code(group->condition, writer->arena) : "";
        pst_yaml_add_text(&node, group->name, *condition ? condition : words[group->kind], writer->arena);
    }
    return node;
}

pst_yaml pst_job_definition_node(pst_job_writer *writer, const pst_definition *definition, bool is_source)
{
    pst_yaml node = PST_YAML_NEW_MAPPING;
    pst_job_put_members(writer, &node, &pst_definition_shape, definition);
    pst_settings beneath = {0};
    if (!pst_same_name(definition->database_type, "Flat File"))
        pst_settings_put(&beneath, "DELIMITED", PST_ANOTHER_VALUE, writer->arena);
    PST_EACH (field, definition->fields) {
        if (pst_same_name(field->name, "CurrentlyProcessedFileName"))
            pst_settings_put(&beneath, "Add Currently Processed Flat File Name Port", PST_ANOTHER_VALUE, writer->arena);
    }
    unsigned owners = pst_connector_owners(pst_default_connector(definition, is_source), is_source);
    pst_job_put_settings(writer, &node, &definition->settings,
                         (pst_settings_place){owners, &beneath, .shapes = {&pst_definition_shape}});
    pst_yaml_add_filled(&node, "groups", pst_job_groups_node(writer, &definition->groups), writer->arena);
    pst_yaml_add_filled(&node, "columns",
                        pst_job_fields_node(writer, &definition->fields, definition->database_type, is_source),
                        writer->arena);
    return node;
}

pst_yaml pst_job_port_node(pst_job_writer *writer, const pst_port *port, const char *step_type,
                           const pst_stated_type *implied)
{
    const char *expression = pst_tidy_expression(port, writer->arena);
    pst_declaration declaration = {PST_STATED_TYPE(port), port->flags, *expression ? expression : NULL};
    unsigned direction = port->flags & PST_PORT_DIRECTIONS;
    if (direction == pst_usual_direction(step_type, port->flags, *expression != '\0'))
        declaration.traits &= ~direction;
    else if (direction == 0)
        declaration.traits |= PST_PORT_HIDDEN;
    bool is_implied = implied && pst_stated_types_match(*implied, declaration.type);
    if (is_implied)
        declaration.type = pst_usual_type("");
    pst_port rest = *port;
    rest.expression = "";
    rest.default_value = pst_tidy_default(port, writer->arena);
    pst_yaml details = PST_YAML_NEW_MAPPING;
    pst_job_put_members(writer, &details, &pst_port_shape, &rest);
    return declared_node(writer, &declaration, pst_port_traits, !is_implied && !pst_datatype_is_known(port->datatype),
                         &details);
}

static pst_yaml variable_node(pst_job_writer *writer, const pst_variable *variable)
{
    const char *value = variable->initial_value;
    bool fits_line = *value && strcmp(value, pst_trimmed(value, writer->arena)) == 0;
    pst_declaration declaration = {
        .type = PST_STATED_TYPE(variable),
        .traits = pst_same_name(variable->aggregation, "MAX") * PST_VARIABLE_MAX |
                  pst_same_name(variable->aggregation, "MIN") * PST_VARIABLE_MIN |
                  pst_same_name(variable->aggregation, "COUNT") * PST_VARIABLE_COUNT |
                  variable->is_expression * PST_VARIABLE_EXPRESSION |
                  variable->is_persistent * PST_VARIABLE_PERSISTENT | variable->starts_null * PST_VARIABLE_NULL,
        .value = fits_line ? value : NULL,
    };
    /* A workflow's variables state no size. */
    if (variable->precision == 0)
        declaration.type = pst_usual_type(variable->datatype);
    pst_variable rest = *variable;
    rest.initial_value = fits_line ? "" : value;
    pst_yaml details = PST_YAML_NEW_MAPPING;
    pst_job_put_members(writer, &details, &pst_variable_shape, &rest);
    return declared_node(writer, &declaration, pst_variable_traits, !pst_datatype_is_known(variable->datatype),
                         &details);
}

void pst_job_put_variables(pst_job_writer *writer, pst_yaml *node, const pst_variables *variables)
{
    pst_yaml parameters = PST_YAML_NEW_MAPPING;
    pst_yaml changing = PST_YAML_NEW_MAPPING;
    PST_EACH (variable, *variables)
        pst_job_put_named(writer, variable->is_parameter ? &parameters : &changing, variable->name,
                          variable_node(writer, variable));
    pst_yaml_add_filled(node, "parameters", parameters, writer->arena);
    pst_yaml_add_filled(node, "variables", changing, writer->arena);
}
