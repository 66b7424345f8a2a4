/* What Designer makes: definitions, transformations, and the steps and links of a mapping. */
#include "migrate/convert/sketch.h"

#include "format/job/tidy.h"
#include "format/job/wiring.h"

void pst_sketch_line(pst_sketch *sketch, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = pst_arena_format_list(sketch->arena, format, arguments);
    va_end(arguments);
    *PST_APPEND(sketch->arena, sketch->lines) = line;
}

void pst_sketch_pairs(pst_sketch *sketch, const char *place, const pst_settings *pairs)
{
    PST_EACH (pair, *pairs) {
        if (*pair->value && pst_is_live_property(pair))
            pst_sketch_line(sketch, "%s: %s is %s", place, pair->name, pst_settings_find(pairs, pair->name));
    }
}

static void sketch_description(pst_sketch *sketch, const char *place, const char *description)
{
    if (!pst_text_is_blank(description))
        pst_sketch_line(sketch, "%s is described as %s", place, pst_tidy_prose(description, sketch->arena));
}

void pst_sketch_variables(pst_sketch *sketch, const char *place, const pst_variables *variables)
{
    PST_EACH (each, *variables) {
        pst_stated_type type = PST_STATED_TYPE(each);
        /* Only those of a mapping have a size, and its place is empty. */
        if (*place)
            type = pst_usual_type(type.datatype);
        pst_sketch_line(sketch, "%s%s is %s(%d,%d) '%s' %s %d%d%d%d", place, each->name, type.datatype, type.precision,
                        type.scale, each->initial_value, each->aggregation, each->is_parameter, each->is_expression,
                        each->is_persistent, each->starts_null);
        sketch_description(sketch, each->name, each->description);
    }
}

static const char *datatype_of(const char *datatype, const char *database_type)
{
    return pst_same_name(datatype, "number") && !pst_is_floating_number(datatype, database_type) ? "number(p,s)"
                                                                                                 : datatype;
}

static void sketch_fields(pst_sketch *sketch, const char *place, const pst_fields *fields, const char *database_type)
{
    PST_EACH (field, *fields) {
        const char *own =
            pst_arena_format(sketch->arena, "%s, column %td %s", place, field - fields->items + 1, field->name);
        pst_sketch_line(sketch, "%s is %s(%d,%d) %d%d%d %s.%s at %d+%d '%s' '%s' %s %d %d %s %s %s", own,
                        datatype_of(field->datatype, database_type), field->precision, field->scale, field->is_not_null,
                        field->is_primary_key, field->is_file_name, field->referenced_table, field->referenced_field,
                        field->physical_offset, field->physical_length, field->picture,
                        field->heading ? field->heading : "", field->group, field->level, field->occurs,
                        field->redefines, field->usage, field->usage_flags);
        sketch_description(sketch, own, field->description);
        pst_sketch_pairs(sketch, own, &field->settings);
        sketch_fields(sketch, own, &field->children, database_type);
    }
}

static void sketch_groups(pst_sketch *sketch, const char *place, const pst_groups *groups, pst_group_kind nameless)
{
    size_t number = 0;
    PST_EACH (group, *groups) {
        if (group->kind != nameless)
            pst_sketch_line(sketch, "%s, group %zu %s is %d %s", place, ++number, group->name, group->kind,
                            group->kind == PST_GROUP_OUTPUT ? pst_tidy_code(group->condition, sketch->arena) : "");
    }
}

#define NO_KIND ((pst_group_kind)-1)

void pst_sketch_definition(pst_sketch *sketch, const char *place, const pst_definition *definition)
{
    pst_sketch_line(sketch, "%s is %s %s.%s.%s %s %s", place, definition->database_type, definition->database_name,
                    definition->owner, definition->name, definition->constraint, definition->table_options);
    sketch_description(sketch, place, definition->description);
    sketch_fields(sketch, place, &definition->fields, definition->database_type);
    sketch_groups(sketch, place, &definition->groups, NO_KIND);
    pst_sketch_pairs(sketch, place, &definition->extensions);
    pst_sketch_pairs(sketch, place, &definition->documents);
}

/* A port that only repeats another for its group is known by that one. NULL for any other port. */
static const char *repeated_name(const pst_transformation *transformation, const pst_port *port)
{
    if (pst_same_name(transformation->type, "Router") && (port->flags & PST_PORT_OUTPUT))
        return port->referenced_port;
    PST_EACH (pair, transformation->port_pairs) {
        if (pst_same_name(transformation->type, "Union Transformation") && pst_same_name(pair->input, port->name))
            return pair->output;
    }
    return NULL;
}

static const char *port_title(pst_sketch *sketch, const pst_transformation *transformation, const char *name)
{
    pst_ports ports = {0};
    if (transformation)
        ports = (pst_ports){transformation->ports.items, transformation->ports.count, 0};
    const pst_port *port = pst_find_named_port(&ports, name);
    const char *repeated = transformation && port ? repeated_name(transformation, port) : NULL;
    if (!repeated)
        return port ? port->name : name;
    const pst_port *original = pst_find_named_port(&ports, repeated);
    return pst_arena_format(sketch->arena, "%s/%s", port->group, original ? original->name : repeated);
}

void pst_sketch_transformation(pst_sketch *sketch, const char *place, const pst_transformation *transformation)
{
    bool is_union = pst_same_name(transformation->type, "Union Transformation");
    bool is_grouped = is_union || pst_same_name(transformation->type, "Router");
    pst_sketch_line(sketch, "%s is a %s", place, transformation->type);
    sketch_description(sketch, place, transformation->description);
    size_t number = 0;
    PST_EACH (port, transformation->ports) {
        if (repeated_name(transformation, port)) {
            pst_sketch_line(sketch, "%s has %s", place, port_title(sketch, transformation, port->name));
            continue;
        }
        const char *own = pst_arena_format(sketch->arena, "%s, port %zu %s", place, ++number, port->name);
        pst_sketch_line(sketch, "%s is %s(%d,%d) %x '%s' '%s' '%s' %s %s", own, datatype_of(port->datatype, ""),
                        port->precision, port->scale, port->flags, pst_tidy_expression(port, sketch->arena),
                        pst_tidy_default(port, sketch->arena), port->picture, is_grouped ? "" : port->group,
                        port->referenced_port);
        sketch_description(sketch, own, port->description);
        pst_sketch_pairs(sketch, own, &port->settings);
    }
    sketch_groups(sketch, place, &transformation->groups,
                  is_grouped ? (is_union ? PST_GROUP_OUTPUT : PST_GROUP_INPUT) : NO_KIND);
    sketch_fields(sketch, place, &transformation->fields, "");
    pst_sketch_pairs(sketch, place, &transformation->documents);
}

static const char *end_title(pst_sketch *sketch, const pst_mapping *mapping, const char *instance_name,
                             const char *port)
{
    const pst_instance *instance = pst_find_step(mapping, instance_name, "");
    const pst_transformation *transformation =
        instance ? pst_find_transformation(sketch->repository, mapping, instance) : NULL;
    return pst_arena_format(sketch->arena, "%s.%s", instance ? instance->name : instance_name,
                            port_title(sketch, transformation, port));
}

static bool feeds(const pst_mapping *mapping, const char *from, const char *to)
{
    PST_EACH (link, mapping->links) {
        if (pst_same_name(link->from_instance, from) && pst_same_name(link->to_instance, to))
            return true;
    }
    return false;
}

/* Only where rows part, meet or go separate ways can the order of the instances break a tie. */
static bool has_ties(const pst_mapping *mapping)
{
    size_t starts = 0;
    PST_EACH (instance, mapping->instances) {
        size_t inward = 0;
        size_t outward = 0;
        PST_EACH (other, mapping->instances) {
            inward += feeds(mapping, other->name, instance->name);
            outward += feeds(mapping, instance->name, other->name);
        }
        starts += inward == 0;
        if (inward > 1 || outward > 1 || starts > 1)
            return true;
    }
    return false;
}

static void sketch_instance(pst_sketch *sketch, const pst_mapping *mapping, const pst_instance *instance, size_t number)
{
    pst_sketch_line(sketch, "%s is step %zu of kind %d, loaded %d", instance->name, number, instance->kind,
                    instance->load_order);
    PST_EACH (source, instance->associated_sources) {
        if (!feeds(mapping, *source, instance->name))
            pst_sketch_line(sketch, "%s also reads %s", instance->name, *source);
    }
    const pst_definition *definition = pst_find_definition(sketch->repository, mapping, instance);
    const pst_transformation *transformation = pst_find_transformation(sketch->repository, mapping, instance);
    if (definition)
        pst_sketch_definition(sketch, instance->name, definition);
    if (transformation)
        pst_sketch_transformation(sketch, instance->name, transformation);
    if (!transformation || transformation->is_reusable)
        pst_sketch_line(sketch, "%s stands for %s", instance->name, instance->definition_name);
}

void pst_sketch_mapping(pst_sketch *sketch, const pst_mapping *mapping)
{
    sketch_description(sketch, "it", mapping->description);
    pst_sketch_variables(sketch, "", &mapping->variables);
    pst_sketch_pairs(sketch, "it", &mapping->settings);
    pst_mapping steps = *mapping;
    steps.instances.items = NULL;
    steps.instances.count = steps.instances.capacity = 0;
    PST_EACH (instance, mapping->instances) {
        if (instance->kind != PST_INSTANCE_MAPPLET || !pst_mapplet_face(mapping))
            *PST_APPEND(sketch->arena, steps.instances) = *instance;
    }
    bool is_ordered = has_ties(&steps);
    PST_EACH (instance, steps.instances)
        sketch_instance(sketch, mapping, instance, is_ordered ? (size_t)(instance - steps.instances.items) : 0);
    PST_EACH (link, mapping->links)
        pst_sketch_line(sketch, "%s feeds %s", end_title(sketch, mapping, link->from_instance, link->from_port),
                        end_title(sketch, mapping, link->to_instance, link->to_port));
}
