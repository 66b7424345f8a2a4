#include "session/plan/endpoint.h"

#include "base/file.h"
#include "connect/cobol/cobol.h"
#include "connect/database/reader/query.h"
#include "connect/database/writer/table.h"
#include "connect/flat_file/flat_file.h"
#include "connect/flat_file/merge.h"
#include "connect/xml/xml.h"
#include "session/commands.h"
#include "session/connections.h"
#include "session/plan/hadoop.h"
#include "session/plan/sequential.h"

const pst_connector *const pst_standard_connectors[] = {
    &pst_file_reader_connector,
    &pst_file_writer_connector,
    &pst_relational_writer_connector,
    &pst_netezza_writer_connector,
    &pst_teradata_writer_connector,
    &pst_relational_reader_connector,
    &pst_sequential_reader_connector,
    &pst_sequential_writer_connector,
    &pst_xml_reader_connector,
    &pst_xml_writer_connector,
    NULL,
};

void pst_resolve_properties(pst_blueprint *blueprint, pst_node *node, const pst_settings *definition, unsigned owners)
{
    pst_findings *findings = blueprint->findings;
    size_t first = findings->count;
    node->properties = pst_instance_properties(blueprint->settings, node->instance, definition, owners, findings);
    for (size_t i = first; i < findings->count; i++)
        findings->items[i].message =
            pst_arena_format(blueprint->arena, "%s: %s", node->name, findings->items[i].message);
}

static void start_endpoint(pst_blueprint *blueprint, pst_node *node, const pst_connector *connector,
                           const pst_definition *definition)
{
    node->endpoint.connector = connector;
    node->endpoint.spec = (pst_connector_spec){
        .instance = node->name,
        .definition = definition,
        .properties = node->properties,
        .session = blueprint->properties,
        .rules = &blueprint->rules,
        .path_rules = &blueprint->options->service.path_rules,
        .partition = node->partition,
        .plan = &blueprint->plan,
        .warnings = &blueprint->warnings,
        .arena = blueprint->arena,
    };
}

pst_status pst_find_connection(pst_blueprint *blueprint, const pst_node *node, const char *text,
                               const pst_connection **connection, pst_error *error)
{
    *connection = NULL;
    pst_connection_route route = pst_route_connection(blueprint->settings, blueprint->properties, node->instance, text);
    pst_connection chosen;
    pst_status status = pst_choose_connection(blueprint->options, &route, blueprint->arena, &chosen, error);
    if (status == PST_OK && !chosen.url)
        status = pst_refuse_connection(blueprint->options, &route, blueprint->arena, error);
    if (status != PST_OK)
        return blueprint->is_for_run ? status : PST_OK;
    chosen.shadow = blueprint->options->shadow;
    PST_EACH (known, blueprint->connections) {
        if (pst_same_name((*known)->name, chosen.name))
            *connection = *known;
    }
    if (!*connection) {
        *connection = pst_arena_copy(blueprint->arena, &chosen, sizeof chosen);
        *PST_APPEND(blueprint->arena, blueprint->connections) = *connection;
    }
    return PST_OK;
}

/* PowerCenter joins the two settings, so the directory may hold the whole path while the name is cleared. */
static bool names_the_file(const pst_blueprint *blueprint, const char *directory_setting, const char *directory)
{
    const char *usual = pst_property_find(directory_setting, PST_OF_ANYTHING)->default_value;
    return *directory && !strchr("/\\", directory[strlen(directory) - 1]) && strcmp(directory, usual) != 0 &&
           strcmp(directory, pst_job_paste(blueprint->settings, usual)) != 0;
}

static pst_status find_path(const pst_blueprint *blueprint, const pst_node *node, const char *directory_setting,
                            const char *name_setting, pst_path_use use, pst_path *path, pst_error *error)
{
    const char *directory = pst_property_text(node->properties, directory_setting);
    const char *name = pst_property_text(node->properties, name_setting);
    if (pst_property_is_cleared(node->properties, name_setting) &&
        names_the_file(blueprint, directory_setting, directory))
        name = "";
    pst_status status = pst_job_path(blueprint->settings, directory, name, use, "$PMBadFileDir", path, error);
    return pst_in_context(status, error, "%s", name_setting);
}

static pst_status require_command(const pst_blueprint *blueprint, const pst_node *node, const char *setting,
                                  const pst_command **command, pst_error *error)
{
    PST_TRY(pst_prepare_file_command(blueprint->settings, setting, pst_property_text(node->properties, setting),
                                     command, error));
    return *command ? PST_OK : pst_fail(error, PST_INVALID, "its '%s' is empty", setting);
}

/* Other connectors than that of flat files may not have the setting. */
static bool is_command(const pst_blueprint *blueprint, const pst_node *node, const char *setting)
{
    return !blueprint->options->is_confined && pst_property_find(setting, node->endpoint.connector->owners) &&
           pst_property_is(node->properties, setting, "Command");
}

static pst_status find_source_command(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    pst_connector_spec *spec = &node->endpoint.spec;
    node->endpoint.has_no_input = node->partition > 0 && !*pst_property_text(node->properties, "Command");
    if (node->endpoint.has_no_input)
        return PST_OK;
    PST_TRY(require_command(blueprint, node, "Command", &spec->commands.rows, error));
    spec->commands.rows = pst_command_at_root(blueprint->settings, spec->commands.rows);
    spec->is_file_list = pst_property_is(node->properties, "Command Type", "Command Generating File List");
    const char *directory = spec->is_file_list ? pst_property_text(node->properties, "Source file directory") : "";
    pst_path path = {0};
    PST_TRY(pst_job_path(blueprint->settings, directory,
                         pst_arena_format(blueprint->arena, "%s.%zu", node->name, node->partition), PST_PATH_INPUT,
                         NULL, &path, error));
    spec->path = path.path;
    spec->is_redirected = path.is_redirected;
    return PST_OK;
}

static pst_status find_input(const pst_blueprint *blueprint, pst_node *node, const char *prefix, pst_error *error)
{
    pst_arena *arena = blueprint->arena;
    const char *name_setting = pst_arena_format(arena, "%s filename", prefix);
    node->endpoint.has_no_input = node->partition > 0 && !*pst_property_text(node->properties, name_setting);
    if (node->endpoint.has_no_input)
        return PST_OK;
    pst_path path = {0};
    PST_TRY(find_path(blueprint, node, pst_arena_format(arena, "%s file directory", prefix), name_setting,
                      PST_PATH_INPUT, &path, error));
    pst_connector_spec *spec = &node->endpoint.spec;
    spec->path = path.path;
    spec->is_redirected = path.is_redirected;
    spec->is_file_list = pst_property_is(node->properties, pst_arena_format(arena, "%s filetype", prefix), "Indirect");
    return PST_OK;
}

static pst_status find_target_command(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    pst_connector_spec *spec = &node->endpoint.spec;
    bool is_merged = !pst_property_is(node->properties, "Merge Type", "No Merge");
    if (pst_property_is(node->properties, "Merge Type", "File List"))
        return pst_fail(error, PST_INVALID, "a command makes no files, so its Merge Type cannot be File List");
    PST_TRY(require_command(blueprint, node, is_merged ? "Merge Command" : "Command", &spec->commands.rows, error));
    pst_path path = {0};
    PST_TRY(pst_job_path(blueprint->settings, "$PMTempDir", pst_arena_format(blueprint->arena, "%s.out", node->name),
                         PST_PATH_OTHER, "Temp", &path, error));
    spec->path = path.path;
    spec->creates_folder = true;
    return PST_OK;
}

static pst_status find_framing_commands(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    pst_file_commands *commands = &node->endpoint.spec.commands;
    if (blueprint->options->is_confined)
        return PST_OK;
    if (pst_property_is(node->properties, "Header Options", "Use header command output"))
        PST_TRY(require_command(blueprint, node, "Header Command", &commands->header, error));
    return pst_prepare_file_command(blueprint->settings, "Footer Command",
                                    pst_property_text(node->properties, "Footer Command"), &commands->footer, error);
}

static bool is_hdfs_connector(const char *name)
{
    return strncasecmp(name, PST_HDFS_READER, strlen(PST_HDFS_READER)) == 0 ||
           strncasecmp(name, PST_HDFS_WRITER, strlen(PST_HDFS_WRITER)) == 0;
}

static pst_status find_output_file(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    if (node->endpoint.connector == &pst_file_writer_connector) {
        PST_TRY(find_framing_commands(blueprint, node, error));
        if (is_command(blueprint, node, "Output Type"))
            return find_target_command(blueprint, node, error);
    }
    if (is_hdfs_connector(pst_job_connector_name(blueprint->settings, node->instance, node->endpoint.spec.definition)))
        return pst_find_exported_hdfs_file(blueprint, node, error);
    pst_path path = {0};
    PST_TRY(find_path(blueprint, node, "Output file directory", "Output filename", PST_PATH_OUTPUT, &path, error));
    pst_connector_spec *spec = &node->endpoint.spec;
    spec->path = path.path;
    spec->is_redirected = path.is_redirected;
    spec->creates_folder = path.is_in_own_folder || pst_property_flag(node->properties, "Create Target Directory") ||
                           pst_property_flag(node->properties, "Create Directory if Not Exists");
    return PST_OK;
}

/* Partitions that were given one name get their number into it: orders.out, orders2.out. */
static const char *own_path(const pst_blueprint *blueprint, const pst_node *node, const char *path, const char *first)
{
    if (node->partition == 0 || !path || !first || strcmp(path, first) != 0 ||
        strncmp(path, "/dev/", strlen("/dev/")) == 0)
        return path;
    const char *dot = strrchr(pst_path_base_name(path), '.');
    const char *extension = dot ? dot : path + strlen(path);
    return pst_arena_format(blueprint->arena, "%.*s%zu%s", (int)(extension - path), path, node->partition + 1,
                            extension);
}

static pst_status find_merge_file(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    pst_connector_spec *spec = &node->endpoint.spec;
    if (node->endpoint.connector != &pst_file_writer_connector)
        return PST_OK;
    spec->merge = node->first_partition->endpoint.spec.merge;
    if (node->partition > 0 || pst_property_is(node->properties, "Merge Type", "No Merge"))
        return PST_OK;
    pst_path path = {.path = spec->path};
    if (!spec->commands.rows)
        PST_TRY(find_path(blueprint, node, "Merge File Directory", "Merge File Name", PST_PATH_OUTPUT, &path, error));
    spec->merge = pst_merge_new(spec, path.path, spec->creates_folder || path.is_in_own_folder);
    return PST_OK;
}

static pst_status find_outputs(pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    if (node->endpoint.connector->uses_database)
        PST_TRY(pst_find_connection(blueprint, node, "", &node->endpoint.spec.connection, error));
    else if (node->endpoint.connector == &pst_sequential_writer_connector)
        PST_TRY(pst_find_sequential_file(blueprint, node, error));
    else
        PST_TRY(find_output_file(blueprint, node, error));
    pst_path path = {0};
    PST_TRY(find_path(blueprint, node, "Reject file directory", "Reject filename", PST_PATH_OTHER, &path, error));
    const pst_endpoint *first = &node->first_partition->endpoint;
    node->endpoint.reject_path = own_path(blueprint, node, path.path, first->reject_path);
    node->endpoint.spec.path = own_path(blueprint, node, node->endpoint.spec.path, first->spec.path);
    return find_merge_file(blueprint, node, error);
}

/* Some of PowerCenter's own names end in a space. */
static bool is_named(const pst_connector *connector, const char *name)
{
    size_t length = strlen(connector->name);
    return strncasecmp(connector->name, name, length) == 0 && pst_text_is_blank(name + length);
}

static const pst_connector *find_connector(const char *name, bool is_writer)
{
    if (is_hdfs_connector(name))
        return is_writer ? &pst_file_writer_connector : &pst_file_reader_connector;
    for (const pst_connector *const *each = pst_standard_connectors; *each; each++) {
        if (is_named(*each, name) && ((*each)->bind_writer || (*each)->bind_table) == is_writer)
            return *each;
    }
    return NULL;
}

pst_status pst_connect_definition(pst_blueprint *blueprint, pst_node *node, const pst_definition *definition,
                                  pst_error *error)
{
    bool is_target = node->instance->kind == PST_INSTANCE_TARGET;
    const char *name = pst_job_connector_name(blueprint->settings, node->instance, definition);
    const pst_connector *connector = find_connector(name, is_target);
    if (!connector)
        return pst_fail(error, PST_UNSUPPORTED, "the %s \"%s\" (for %s) is not supported",
                        is_target ? "writer" : "reader", name, definition->database_type);
    if (pst_same_name(definition->database_type, "VSAM") && connector != &pst_file_reader_connector)
        return pst_fail(error, PST_UNSUPPORTED, "a COBOL (VSAM) definition can only be a source with the File Reader");
    if (pst_same_name(definition->database_type, "VSAM"))
        connector = &pst_cobol_reader_connector;
    if (pst_same_name(definition->database_type, "XML"))
        definition = pst_xml_typed_definition(definition, connector == &pst_xml_writer_connector, blueprint->arena);
    else if (connector == &pst_xml_reader_connector || connector == &pst_xml_writer_connector)
        return pst_fail(error, PST_INVALID, "the %s needs an XML definition", connector->name);
    unsigned owners = connector->owners | (is_target ? PST_OF_TARGET : PST_OF_SOURCE);
    pst_settings settings = owners & PST_OF_SEQUENTIAL_FILE
                                ? pst_settings_with_data_map(blueprint, node, definition, owners)
                                : definition->settings;
    pst_resolve_properties(blueprint, node, &settings, owners);
    start_endpoint(blueprint, node, connector, definition);
    if (is_target)
        PST_TRY(find_outputs(blueprint, node, error));
    else if (connector == &pst_sequential_reader_connector)
        PST_TRY(pst_find_sequential_file(blueprint, node, error));
    else if (is_command(blueprint, node, "Input Type"))
        PST_TRY(find_source_command(blueprint, node, error));
    else if (is_hdfs_connector(name))
        PST_TRY(pst_find_exported_hdfs_file(blueprint, node, error));
    else if (!connector->uses_database)
        PST_TRY(find_input(blueprint, node, "Source", error));
    return pst_attach_hdfs(blueprint, node, error);
}

static const pst_definition *define_lookup_source(pst_blueprint *blueprint, const pst_node *node)
{
    pst_definition *definition = PST_NEW(blueprint->arena, pst_definition);
    *definition = (pst_definition){.name = node->name, .database_type = "Flat File", .database_name = "", .owner = ""};
    int offset = 0;
    PST_EACH (port, node->transformation->ports) {
        if (!(port->flags & PST_PORT_LOOKUP))
            continue;
        *PST_APPEND(blueprint->arena, definition->fields) = (pst_field){
            .name = port->name,
            .datatype = port->datatype,
            .precision = port->precision,
            .scale = port->scale,
            .picture = port->picture,
            .heading = pst_settings_find(&port->settings, "Heading"),
            .physical_offset = offset,
            .physical_length = port->precision,
        };
        offset += port->precision;
    }
    return definition;
}

pst_status pst_connect_lookup(pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    unsigned owners = PST_OF_LOOKUP | PST_OF_FILE_LOOKUP | PST_OF_FLAT_FILE;
    pst_resolve_properties(blueprint, node, &node->transformation->settings, owners);
    bool is_file = pst_property_is(node->properties, "Source Type", "Flat File");
    start_endpoint(blueprint, node, is_file ? &pst_file_reader_connector : &pst_relational_reader_connector,
                   define_lookup_source(blueprint, node));
    if (is_file)
        PST_TRY(find_input(blueprint, node, "Lookup source", error));
    return pst_attach_hdfs(blueprint, node, error);
}
