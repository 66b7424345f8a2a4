/* Sources and targets, and the columns, ports and variables that are declared on a line. */
#include "base/text.h"
#include "format/job/reader.h"

/* The entry is the line itself, or a mapping that has it under type. */
static pst_declaration read_declaration(pst_job_reader *reader, const pst_yaml *entry, const pst_trait *traits,
                                        pst_part part)
{
    bool is_line = entry->kind == PST_YAML_TEXT;
    pst_job_fill(reader, is_line ? NULL : entry, PST_PARTS(part), 0, NULL);
    const char *text = is_line ? entry->text : pst_job_text_at(reader, entry, "type", "");
    pst_declaration declaration;
    pst_error error;
    if (pst_declaration_read(text, traits, pst_job_text_at(reader, entry, "datatype", NULL), reader->arena,
                             &declaration, &error) == PST_OK)
        return declaration;
    pst_job_fault(reader, entry, "%s: %s", entry->key, error.message);
    return (pst_declaration){.type = pst_usual_type("string")};
}

static pst_fields read_fields_from(pst_job_reader *reader, const pst_yaml *node, bool has_offsets, int offset);

static pst_field read_field(pst_job_reader *reader, const pst_yaml *entry, bool has_offsets, int offset)
{
    pst_field field = {.name = pst_job_name(reader, entry)};
    pst_declaration declaration =
        read_declaration(reader, entry, pst_field_traits, (pst_part){&pst_field_shape, &field});
    const pst_yaml *children = pst_yaml_find(entry, "columns");
    if (declaration.value || (!*declaration.type.datatype && !children && !pst_yaml_find(entry, "datatype")))
        pst_job_fault(reader, entry, "the column %s needs a type such as string or decimal(10,2), and no more",
                      entry->key);
    PST_STATE_TYPE(&field, declaration.type);
    field.is_primary_key = declaration.traits & PST_FIELD_KEY;
    field.is_not_null = declaration.traits & PST_FIELD_NOT_NULL;
    field.is_file_name = declaration.traits & PST_FIELD_FILE_NAME;
    field.physical_offset = pst_job_number_at(reader, entry, "offset", has_offsets ? offset : 0);
    field.physical_length = pst_job_number_at(reader, entry, "length", has_offsets ? pst_implied_length(&field) : 0);
    field.children = read_fields_from(reader, children, has_offsets, field.physical_offset);
    return field;
}

static pst_fields read_fields_from(pst_job_reader *reader, const pst_yaml *node, bool has_offsets, int offset)
{
    pst_fields fields = {0};
    const pst_yaml *entries = pst_job_entries(reader, node);
    pst_job_check_ports(reader, entries, entries->children.count);
    PST_EACH (entry, entries->children) {
        pst_field field = read_field(reader, entry, has_offsets, offset);
        offset = pst_next_offset(&field);
        *PST_APPEND(reader->arena, fields) = field;
    }
    return fields;
}

pst_fields pst_job_read_fields(pst_job_reader *reader, const pst_yaml *node, bool has_offsets)
{
    return read_fields_from(reader, node, has_offsets, 0);
}

pst_definition *pst_job_read_definition(pst_job_reader *reader, const pst_yaml *node, bool is_source)
{
    pst_definition *definition = PST_NEW(reader->arena, pst_definition);
    definition->folder = reader->folder;
    definition->name = pst_job_name(reader, node);
    definition->database_type = pst_job_text_at(reader, node, "type", "Flat File");
    unsigned owners = pst_connector_owners(pst_default_connector(definition, is_source), is_source);
    pst_job_fill(reader, node, PST_PARTS({&pst_definition_shape, definition}), owners, &definition->settings);
    if (reader->has_own_defaults && !pst_same_name(definition->database_type, "VSAM"))
        pst_add_own_defaults(&definition->settings, owners, reader->arena);
    definition->fields = pst_job_read_fields(reader, pst_yaml_find(node, "columns"), is_source);
    definition->groups = pst_job_read_plain_groups(reader, pst_yaml_find(node, "groups"));
    return definition;
}

pst_groups pst_job_read_plain_groups(pst_job_reader *reader, const pst_yaml *node)
{
    pst_groups groups = {0};
    const pst_yaml *entries = pst_job_entries(reader, node);
    PST_EACH (entry, entries->children) {
        const char *text = entry->kind == PST_YAML_MAPPING ? "in" : pst_job_text(reader, entry, "");
        pst_group group = {entry->key, PST_GROUP_OUTPUT, ""};
        if (strcmp(text, "in") == 0)
            group.kind = PST_GROUP_INPUT;
        else if (strcmp(text, "default") == 0)
            group.kind = PST_GROUP_DEFAULT;
        else if (strcmp(text, "out") != 0)
            group.condition = text;
        *PST_APPEND(reader->arena, groups) = group;
    }
    return groups;
}

pst_port pst_job_read_port(pst_job_reader *reader, const pst_yaml *node, const char *step_type)
{
    pst_port port = {.name = pst_job_name(reader, node)};
    pst_declaration declaration = read_declaration(reader, node, pst_port_traits, (pst_part){&pst_port_shape, &port});
    PST_STATE_TYPE(&port, declaration.type);
    if (declaration.value)
        port.expression = declaration.value;
    port.flags = declaration.traits & ~(unsigned)PST_PORT_HIDDEN;
    if (!(declaration.traits & (PST_PORT_DIRECTIONS | PST_PORT_HIDDEN)))
        port.flags |= pst_usual_direction(step_type, port.flags, *port.expression != '\0');
    if ((port.flags & PST_PORT_INPUT) && *port.expression && !(port.flags & PST_PORT_LOOKUP))
        pst_job_fault(reader, node, "%s is an input, which can have no expression; compute a port of another name",
                      port.name);
    return port;
}

static pst_variable read_variable(pst_job_reader *reader, const pst_yaml *entry, bool is_parameter)
{
    const int usual_string_precision = 4000;
    pst_variable variable = {.name = pst_job_name(reader, entry), .is_parameter = is_parameter, .aggregation = ""};
    pst_declaration declaration =
        read_declaration(reader, entry, pst_variable_traits, (pst_part){&pst_variable_shape, &variable});
    if (!strchr(variable.name, '$'))
        variable.name = pst_arena_format(reader->arena, "$$%s", variable.name);
    if (!*declaration.type.datatype && !pst_yaml_find(entry, "datatype"))
        pst_job_fault(reader, entry, "%s needs a type, as in 'string = EU'", entry->key);
    PST_STATE_TYPE(&variable, declaration.type);
    if (variable.precision == pst_usual_type("string").precision)
        variable.precision = usual_string_precision;
    if (declaration.value)
        variable.initial_value = declaration.value;
    if (declaration.traits & (PST_VARIABLE_MIN | PST_VARIABLE_COUNT))
        variable.aggregation = declaration.traits & PST_VARIABLE_MIN ? "MIN" : "COUNT";
    else if (declaration.traits & PST_VARIABLE_MAX)
        variable.aggregation = "MAX";
    variable.is_expression = declaration.traits & PST_VARIABLE_EXPRESSION;
    variable.is_persistent = declaration.traits & PST_VARIABLE_PERSISTENT;
    variable.starts_null = declaration.traits & PST_VARIABLE_NULL;
    return variable;
}

pst_variables pst_job_read_variables(pst_job_reader *reader, const pst_yaml *owner)
{
    pst_variables variables = {0};
    const pst_yaml *parameters = pst_job_entries(reader, pst_yaml_find(owner, "parameters"));
    PST_EACH (entry, parameters->children)
        *PST_APPEND(reader->arena, variables) = read_variable(reader, entry, true);
    const pst_yaml *changing = pst_job_entries(reader, pst_yaml_find(owner, "variables"));
    PST_EACH (entry, changing->children)
        *PST_APPEND(reader->arena, variables) = read_variable(reader, entry, false);
    return variables;
}
