/* The second stage of a blueprint: instances become nodes with typed ports and settings, and links join them. */
#include "session/plan/graph.h"

#include "connect/cobol/cobol.h"
#include "connect/xml/xml.h"
#include "model/limits.h"
#include "session/plan/endpoint.h"
#include "session/plan/partitions.h"
#include "transform/types.h"

#include <stdlib.h>

static pst_status add_port(pst_blueprint *blueprint, pst_node *node, const pst_port *definition, pst_error *error)
{
    pst_node_port *port = pst_add_node_port(node, definition, blueprint->arena);
    if (!pst_type_from_name(definition->datatype, definition->precision, definition->scale,
                            blueprint->rules.high_precision, &port->type))
        return pst_fail(error, PST_UNSUPPORTED, "port %s: the datatype \"%s\" is not supported", port->name,
                        definition->datatype);
    if (definition->precision < 0 || abs(definition->scale) > PST_MOST_SCALE)
        return pst_fail(error, PST_INVALID, "port %s: precision %d with scale %d is out of range", port->name,
                        definition->precision, definition->scale);
    return PST_OK;
}

static pst_status add_field_ports(pst_blueprint *blueprint, pst_node *node, const pst_fields *fields, pst_error *error)
{
    PST_TRY(pst_check_port_count(node->ports.count + fields->count, error));
    PST_EACH (field, *fields) {
        if (field->children.count > 0 && node->endpoint.connector == &pst_cobol_reader_connector) {
            PST_TRY(add_field_ports(blueprint, node, &field->children, error));
            continue;
        }
        pst_port *port = PST_NEW(blueprint->arena, pst_port);
        *port = (pst_port){
            .name = field->name,
            .datatype = field->datatype,
            .precision = field->precision,
            .scale = field->scale,
            .flags = node->instance->kind == PST_INSTANCE_SOURCE ? PST_PORT_OUTPUT : PST_PORT_INPUT,
            .expression = "",
            .default_value = "",
            .group = field->group,
        };
        PST_TRY(add_port(blueprint, node, port, error));
    }
    return PST_OK;
}

static pst_status require_object(const pst_blueprint *blueprint, const pst_node *node, const pst_object **object,
                                 pst_error *error)
{
    const pst_job *job = blueprint->job;
    const pst_folder *folder = pst_instance_home(job->mapping, node->instance)->folder;
    return pst_require(job->repository, folder, pst_instance_reference(node->instance), object, error);
}

static pst_status define_source_or_target(pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    const pst_object *object = NULL;
    PST_TRY(require_object(blueprint, node, &object, error));
    const pst_definition *definition = object->definition;
    node->type = node->instance->kind == PST_INSTANCE_TARGET ? &pst_target_type : NULL;
    PST_TRY(pst_connect_definition(blueprint, node, definition, error));
    return add_field_ports(blueprint, node, &node->endpoint.spec.definition->fields, error);
}

static const pst_transform_type *find_type(const char *name)
{
    for (const pst_transform_type *const *type = pst_standard_transform_types; *type; type++) {
        if (pst_same_name((*type)->name, name))
            return *type;
    }
    return NULL;
}

static pst_status define_transformation(pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    const pst_job *job = blueprint->job;
    node->transformation = pst_find_transformation(job->repository, job->mapping, node->instance);
    if (!node->transformation || node->transformation->is_reusable) {
        const pst_object *object = NULL;
        PST_TRY(require_object(blueprint, node, &object, error));
        node->transformation = object->transformation;
    }
    bool calls_hub = pst_hub_call_name(node->transformation) != NULL;
    node->type = calls_hub ? blueprint->options->hub_calls : find_type(node->transformation->type);
    if (!node->type && calls_hub)
        return pst_fail(error, PST_UNSUPPORTED, "%s works only in a workflow that 'penstock hub' runs",
                        pst_hub_call_name(node->transformation));
    if (!node->type)
        return pst_fail(error, PST_UNSUPPORTED, "the transformation type %s is not supported",
                        node->transformation->type);
    PST_TRY(pst_check_port_count(node->transformation->ports.count, error));
    if (node->type->accept)
        PST_TRY(node->type->accept(node->transformation, error));
    PST_EACH (port, node->transformation->ports)
        PST_TRY(add_port(blueprint, node, port, error));
    if (node->type == &pst_lookup_type)
        return pst_connect_lookup(blueprint, node, error);
    pst_settings settings = {0};
    PST_EACH (setting, node->transformation->settings)
        *PST_APPEND(blueprint->arena, settings) = *setting;
    PST_EACH (extension, node->transformation->extensions) {
        if (node->type->has_settings_in_extensions)
            *PST_APPEND(blueprint->arena, settings) = *extension;
    }
    pst_resolve_properties(blueprint, node, &settings, node->type->owners);
    return PST_OK;
}

pst_status pst_define_node(pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    if (node->partition == 0 && pst_find_node(&blueprint->binder.nodes, node->name) != node)
        return pst_fail(error, PST_INVALID, "the mapping has two instances of this name");
    return node->instance->kind == PST_INSTANCE_TRANSFORMATION ? define_transformation(blueprint, node, error)
                                                               : define_source_or_target(blueprint, node, error);
}

typedef struct {
    const pst_nodes *nodes;
    pst_name_index names;
} named_nodes;

static pst_status find_end(const named_nodes *all, const char *instance, const char *name, pst_port_flag side,
                           pst_node_port **port, pst_error *error)
{
    size_t position = pst_name_index_find(&all->names, instance);
    if (position == PST_NO_NAME)
        return pst_fail(error, PST_INVALID, "the mapping has no instance named %s", instance);
    const pst_node *node = all->nodes->items[position];
    *port = pst_find_port(node, name);
    if (!*port)
        return pst_fail(error, PST_INVALID, "%s has no port named %s", node->name, name);
    if (!pst_port_is(*port, side))
        return pst_fail(error, PST_INVALID, "%s is not an %s port", name, side == PST_PORT_INPUT ? "input" : "output");
    return PST_OK;
}

static pst_status check_qualifier(const pst_node *source, const pst_node *node, pst_error *error)
{
    const pst_connector *connector = source->endpoint.connector;
    if (connector == &pst_cobol_reader_connector)
        return pst_is_vsam_normalizer(node)
                   ? PST_OK
                   : pst_fail(error, PST_INVALID, "a COBOL source can be linked only to a VSAM Normalizer");
    if (connector == &pst_xml_reader_connector)
        return node->type == &pst_xml_qualifier_type
                   ? PST_OK
                   : pst_fail(error, PST_INVALID, "an XML source can be linked only to an XML Source Qualifier");
    if (node->type == &pst_qualifier_type ||
        (node->type == &pst_application_qualifier_type && !connector->uses_database))
        return PST_OK;
    return pst_fail(error, PST_INVALID, "a source can be linked only to a Source Qualifier");
}

static pst_status add_link(const named_nodes *all, const pst_link *link, pst_error *error)
{
    pst_node_port *from = NULL;
    pst_node_port *to = NULL;
    PST_TRY(find_end(all, link->from_instance, link->from_port, PST_PORT_OUTPUT, &from, error));
    PST_TRY(find_end(all, link->to_instance, link->to_port, PST_PORT_INPUT, &to, error));
    if (to->upstream && to->upstream != from)
        return pst_fail(error, PST_INVALID, "%s.%s is linked to that port already", to->upstream->node->name,
                        to->upstream->name);
    if (!from->node->type)
        PST_TRY(check_qualifier(from->node, to->node, error));
    to->upstream = from;
    return PST_OK;
}

static bool add_links(pst_blueprint *blueprint)
{
    named_nodes all = {.nodes = &blueprint->binder.nodes};
    PST_EACH (node, *all.nodes)
        pst_name_index_add(&all.names, (*node)->name, blueprint->arena);
    bool are_sound = true;
    PST_EACH (link, blueprint->job->mapping->links) {
        pst_error error;
        pst_status status = pst_in_context(add_link(&all, link, &error), &error, "link from %s.%s to %s.%s",
                                           link->from_instance, link->from_port, link->to_instance, link->to_port);
        are_sound &= pst_blueprint_accept(blueprint, NULL, status, &error);
    }
    return are_sound;
}

pst_node *pst_add_bare_node(pst_blueprint *blueprint, const pst_instance *instance)
{
    pst_node *node = PST_NEW(blueprint->arena, pst_node);
    *node = (pst_node){
        .name = instance->name,
        .instance = instance,
        .tally = {.name = instance->name, .role = PST_ROLE_TRANSFORMATION},
        .position = blueprint->binder.nodes.count,
        .partition = instance->partition,
        .partition_count = 1,
        .first_partition = node,
        .input_count = 1,
    };
    *PST_APPEND(blueprint->arena, blueprint->binder.nodes) = node;
    return node;
}

bool pst_blueprint_build_graph(pst_blueprint *blueprint)
{
    const pst_mapping *mapping = blueprint->job->mapping;
    bool are_defined = true;
    size_t port_count = 0;
    PST_EACH (instance, mapping->instances) {
        pst_node *node = pst_add_bare_node(blueprint, instance);
        pst_error error;
        are_defined &= pst_blueprint_accept(blueprint, node->name, pst_define_node(blueprint, node, &error), &error);
        port_count += node->ports.count;
        pst_status status = pst_check_mapping_size(mapping->instances.count, port_count, &error);
        if (!pst_blueprint_accept(blueprint, NULL, status, &error))
            return false;
    }
    return are_defined && add_links(blueprint) && pst_blueprint_add_partitions(blueprint);
}
