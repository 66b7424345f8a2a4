#include "format/job/wiring.h"

#include "base/text.h"
#include "expr/call.h"
#include "model/mapplets.h"

static void add_fields(pst_outline_of_step *step, const pst_definition *definition, const pst_fields *fields,
                       pst_arena *arena)
{
    unsigned flags = step->instance->kind == PST_INSTANCE_SOURCE ? PST_PORT_OUTPUT : PST_PORT_INPUT;
    PST_EACH (field, *fields) {
        pst_stated_type type = pst_port_type_of(PST_STATED_TYPE(field), definition->database_type);
        if (field->children.count > 0 && pst_same_name(definition->database_type, "VSAM"))
            add_fields(step, definition, &field->children, arena);
        else
            *PST_APPEND(arena, step->ports) = pst_plain_port(field->name, type, flags);
    }
}

const pst_transformation *pst_mapplet_face(const pst_mapping *mapplet)
{
    PST_EACH (transformation, mapplet->transformations) {
        if (pst_same_name((*transformation)->type, "Mapplet"))
            return *transformation;
    }
    return NULL;
}

static const pst_transformation *find_ports(const pst_repository *repository, const pst_mapping *mapping,
                                            const pst_instance *instance)
{
    if (instance->kind != PST_INSTANCE_MAPPLET)
        return pst_find_transformation(repository, mapping, instance);
    const pst_object *object = pst_resolve(repository, mapping->folder, pst_instance_reference(instance)).object;
    return object ? pst_mapplet_face(object->mapping) : NULL;
}

pst_outline_of_step pst_outline_step(const pst_repository *repository, const pst_mapping *mapping,
                                     const pst_instance *instance, pst_arena *arena)
{
    const pst_definition *definition = pst_find_definition(repository, mapping, instance);
    const pst_transformation *transformation = find_ports(repository, mapping, instance);
    pst_outline_of_step step = {.instance = instance, .is_known = definition || transformation};
    if (definition)
        add_fields(&step, definition, &definition->fields, arena);
    if (transformation) {
        step.is_router = pst_same_name(transformation->type, "Router");
        step.ports = (pst_ports){transformation->ports.items, transformation->ports.count, transformation->ports.count};
    }
    PST_EACH (port, step.ports) {
        pst_name_index_add(&step.port_names, port->name, arena);
        pst_name_index_add(&step.output_names, pst_output_name(&step, port), arena);
    }
    return step;
}

const char *pst_output_name(const pst_outline_of_step *step, const pst_port *port)
{
    return step->is_router ? port->referenced_port : port->name;
}

static bool is_output_of(pst_feeder feeder, const pst_port *port)
{
    return (port->flags & PST_PORT_OUTPUT) && pst_is_wanted_name(feeder.group, port->group);
}

const pst_port *pst_find_output(pst_feeder feeder, const char *name)
{
    const pst_port *found = NULL;
    PST_EACH_NAMESAKE (position, &feeder.step->output_names, name) {
        const pst_port *port = &feeder.step->ports.items[position];
        if (is_output_of(feeder, port) && (!found || strcmp(pst_output_name(feeder.step, port), name) == 0))
            found = port;
    }
    return found;
}

const pst_port *pst_find_step_port(const pst_outline_of_step *step, const char *name)
{
    size_t position = pst_name_index_find(&step->port_names, name);
    return position == PST_NO_NAME ? NULL : &step->ports.items[position];
}

const pst_port *pst_find_named_port(const pst_ports *ports, const char *name)
{
    const pst_port *found = NULL;
    PST_EACH (port, *ports) {
        if (pst_same_name(port->name, name) && (!found || strcmp(port->name, name) == 0))
            found = port;
    }
    return found;
}

size_t pst_find_outputs(const pst_feeders *feeders, const char *name, pst_feeder *feeder, const pst_port **port)
{
    size_t count = 0;
    PST_EACH (each, *feeders) {
        const pst_port *found = pst_find_output(*each, name);
        if (!found)
            continue;
        *feeder = *each;
        *port = found;
        count++;
    }
    return count;
}

unsigned pst_usual_direction(const char *step_type, unsigned flags, bool has_expression)
{
    static const char *const only_giving[] = {"Input Transformation", "Sequence", "Union Transformation"};
    static const char *const only_taking[] = {"Output Transformation", "Router"};
    const unsigned made = PST_PORT_LOOKUP | PST_PORT_RANK_INDEX | PST_PORT_GENERATED_KEY |
                          PST_PORT_GENERATED_COLUMN_ID | PST_PORT_NEW_LOOKUP_ROW;
    if (has_expression || (flags & made) || pst_is_one_of(step_type, only_giving, PST_COUNT_OF(only_giving)))
        return PST_PORT_OUTPUT;
    if (pst_is_one_of(step_type, only_taking, PST_COUNT_OF(only_taking)))
        return PST_PORT_INPUT;
    return PST_PORT_INPUT | PST_PORT_OUTPUT;
}

pst_ports pst_implied_ports(const char *step_type, const pst_feeders *feeders, pst_arena *arena)
{
    pst_ports ports = {0};
    unsigned direction = pst_usual_direction(step_type, 0, false);
    if (pst_same_name(step_type, "Sequence")) {
        *PST_APPEND(arena, ports) = pst_plain_port("NEXTVAL", pst_usual_type("bigint"), direction);
        *PST_APPEND(arena, ports) = pst_plain_port("CURRVAL", pst_usual_type("bigint"), direction);
    }
    pst_name_index names = {0};
    PST_EACH (port, ports)
        pst_name_index_add(&names, port->name, arena);
    PST_EACH (feeder, *feeders) {
        PST_EACH (port, feeder->step->ports) {
            const char *name = pst_output_name(feeder->step, port);
            if (!is_output_of(*feeder, port) || pst_name_index_find(&names, name) != PST_NO_NAME)
                continue;
            pst_name_index_add(&names, name, arena);
            *PST_APPEND(arena, ports) = pst_plain_port(name, PST_STATED_TYPE(port), direction);
        }
    }
    return ports;
}

static const pst_transformation *own_transformation(const pst_mapping *mapping, const pst_instance *instance)
{
    PST_EACH (transformation, mapping->transformations) {
        if (!instance->is_reusable && pst_same_name((*transformation)->name, instance->definition_name))
            return *transformation;
    }
    return NULL;
}

pst_ports pst_implied_mapplet_ports(const pst_mapping *mapplet, pst_arena *arena)
{
    pst_ports ports = {0};
    PST_EACH (instance, mapplet->instances) {
        bool is_input = pst_same_name(instance->type, "Input Transformation");
        const pst_transformation *boundary = own_transformation(mapplet, instance);
        if (!boundary || (!is_input && !pst_same_name(instance->type, "Output Transformation")))
            continue;
        PST_EACH (inner, boundary->ports) {
            pst_port port =
                pst_plain_port(inner->name, PST_STATED_TYPE(inner), is_input ? PST_PORT_INPUT : PST_PORT_OUTPUT);
            for (int number = 1; pst_find_named_port(&ports, port.name); number++)
                port.name = pst_arena_format(arena, "%s%d", inner->name, number);
            port.referenced_port = inner->name;
            pst_settings_put(&port.settings, "MAPPLETGROUP", instance->name, arena);
            *PST_APPEND(arena, ports) = port;
        }
    }
    return ports;
}

int pst_implied_length(const pst_field *field)
{
    return field->precision < PST_LONGEST_STRING ? field->precision : 0;
}

int pst_next_offset(const pst_field *field)
{
    int64_t end = (int64_t)field->physical_offset + field->physical_length;
    return end > INT32_MIN && end < INT32_MAX ? (int)end : 0;
}

const pst_instance *pst_find_step(const pst_mapping *mapping, const char *name, const char *type)
{
    const pst_instance *found = NULL;
    PST_EACH (instance, mapping->instances) {
        if (pst_same_name(instance->name, name) && (!found || pst_same_name(instance->type, type)))
            found = instance;
    }
    return found;
}

const char *pst_connector_beneath(const pst_repository *repository, const pst_mapping *mapping,
                                  const pst_instance *instance, const pst_session_layer *base)
{
    const pst_definition *definition = instance ? pst_find_definition(repository, mapping, instance) : NULL;
    if (!definition)
        return "";
    const char *connector = pst_default_connector(definition, instance->kind == PST_INSTANCE_SOURCE);
    for (size_t i = 0; base && i < base->extensions.count; i++) {
        if (pst_same_name(base->extensions.items[i].instance, instance->name))
            connector = base->extensions.items[i].subtype;
    }
    return connector;
}

const pst_mapping *pst_mapping_of_session(const pst_repository *repository, const pst_session *session,
                                          pst_arena *arena)
{
    const pst_mapping *mapping;
    pst_error ignored;
    if (pst_require_mapping(repository, session, &mapping, &ignored) != PST_OK ||
        pst_expand_mapplets(repository, mapping, arena, &mapping, &ignored) != PST_OK)
        return NULL;
    return mapping;
}

bool pst_has_implied_groups(const pst_transformation *transformation)
{
    bool is_union = pst_same_name(transformation->type, "Union Transformation");
    PST_EACH (port, transformation->ports) {
        if (port->flags & (is_union ? PST_PORT_INPUT : PST_PORT_OUTPUT))
            return false;
    }
    return is_union || pst_same_name(transformation->type, "Router");
}
