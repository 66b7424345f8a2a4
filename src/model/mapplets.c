#include "model/mapplets.h"

#include "base/text.h"
#include "model/limits.h"

typedef struct {
    const pst_repository *repository;
    const pst_mapping *original;
    pst_mapping *result;
    pst_arena *arena;
} expansion;

const char *pst_instance_own_name(const pst_instance *instance)
{
    return instance->mapplet ? strrchr(instance->name, '.') + 1 : instance->name;
}

const char *pst_neighbour_name(const pst_instance *instance, const char *name, pst_arena *arena)
{
    int prefix_length = (int)(pst_instance_own_name(instance) - instance->name);
    return pst_arena_format(arena, "%.*s%s", prefix_length, instance->name, name);
}

const char *pst_scoped_parameter_name(const pst_mapping *mapplet, const char *name, pst_arena *arena)
{
    bool is_scoped = mapplet && strncmp(name, "$$", 2) == 0 && name[2] != '$';
    return is_scoped ? pst_arena_format(arena, "%s.%s", mapplet->name, name) : name;
}

static const char *inner_name(const expansion *self, const char *outer, const char *inner)
{
    return pst_arena_format(self->arena, "%s.%s", outer, inner);
}

static bool is_boundary(const pst_transformation *transformation)
{
    return pst_same_name(transformation->type, "Input Transformation") ||
           pst_same_name(transformation->type, "Output Transformation");
}

static pst_transformation *as_expression(const expansion *self, const pst_transformation *boundary)
{
    pst_transformation *copy = pst_arena_copy(self->arena, boundary, sizeof *boundary);
    copy->type = "Expression";
    memset(&copy->ports, 0, sizeof copy->ports);
    PST_EACH (original, boundary->ports) {
        pst_port *port = PST_APPEND(self->arena, copy->ports);
        *port = *original;
        port->flags = PST_PORT_INPUT | PST_PORT_OUTPUT;
        port->expression = "";
    }
    return copy;
}

static const pst_mapping *open_boundaries(const expansion *self, const pst_mapping *mapplet)
{
    pst_mapping *copy = pst_arena_copy(self->arena, mapplet, sizeof *mapplet);
    memset(&copy->transformations, 0, sizeof copy->transformations);
    PST_EACH (inner, mapplet->transformations) {
        if (!pst_same_name((*inner)->type, "Mapplet"))
            *PST_APPEND(self->arena, copy->transformations) =
                is_boundary(*inner) ? as_expression(self, *inner) : *inner;
    }
    return copy;
}

/* All the instances of a mapplet share its variables. */
static void add_variables(const expansion *self, const pst_mapping *mapplet)
{
    PST_EACH (declared, mapplet->variables) {
        pst_variable variable = *declared;
        variable.name = pst_scoped_parameter_name(mapplet, declared->name, self->arena);
        bool is_new = true;
        PST_EACH (known, self->result->variables)
            is_new = is_new && !pst_same_name(known->name, variable.name);
        if (is_new)
            *PST_APPEND(self->arena, self->result->variables) = variable;
    }
}

static pst_status add_inner_instance(const expansion *self, const pst_instance *outer, const pst_mapping *mapplet,
                                     const pst_instance *inner, pst_error *error)
{
    /* A mapplet lists itself among its instances. */
    if (inner->kind == PST_INSTANCE_MAPPLET && pst_same_name(inner->definition_name, mapplet->name))
        return PST_OK;
    if (inner->kind == PST_INSTANCE_MAPPLET || inner->kind == PST_INSTANCE_TARGET)
        return pst_fail(error, PST_INVALID, "mapplet %s holds %s, but a mapplet can hold no target and no mapplet",
                        mapplet->name, inner->name);
    pst_instance added = *inner;
    added.name = inner_name(self, outer->name, inner->name);
    added.mapplet = mapplet;
    added.associated_sources = (pst_text_list){0};
    PST_EACH (source, inner->associated_sources)
        *PST_APPEND(self->arena, added.associated_sources) = inner_name(self, outer->name, *source);
    *PST_APPEND(self->arena, self->result->instances) = added;
    return PST_OK;
}

static pst_status require_mapplet(const expansion *self, const pst_instance *instance, const pst_mapping **mapplet,
                                  pst_error *error)
{
    const pst_object *object = NULL;
    PST_TRY(pst_require(self->repository, self->original->folder, pst_instance_reference(instance), &object, error));
    *mapplet = object->mapping;
    return PST_OK;
}

static pst_status add_content(const expansion *self, const pst_instance *outer, pst_error *error)
{
    const pst_mapping *mapplet = NULL;
    PST_TRY(require_mapplet(self, outer, &mapplet, error));
    mapplet = open_boundaries(self, mapplet);
    PST_EACH (inner, mapplet->instances)
        PST_TRY(add_inner_instance(self, outer, mapplet, inner, error));
    /* Each link ends at a port of its own. */
    PST_TRY(pst_check_mapping_size(self->result->instances.count, self->result->links.count, error));
    PST_EACH (inner, mapplet->links) {
        pst_link *link = PST_APPEND(self->arena, self->result->links);
        *link = *inner;
        link->from_instance = inner_name(self, outer->name, inner->from_instance);
        link->to_instance = inner_name(self, outer->name, inner->to_instance);
    }
    PST_EACH (setting, mapplet->settings)
        *PST_APPEND(self->arena, self->result->settings) = *setting;
    add_variables(self, mapplet);
    return PST_OK;
}

static const pst_port *find_outer_port(const pst_mapping *mapplet, const char *name)
{
    PST_EACH (view, mapplet->transformations) {
        PST_EACH (port, (*view)->ports) {
            if (pst_same_name((*view)->type, "Mapplet") && pst_same_name(port->name, name))
                return port;
        }
    }
    return NULL;
}

static pst_status lead_inside(const expansion *self, const char **instance, const char **port_name, pst_error *error)
{
    PST_EACH (outer, self->original->instances) {
        if (outer->kind != PST_INSTANCE_MAPPLET || !pst_same_name(outer->name, *instance))
            continue;
        const pst_mapping *mapplet = NULL;
        PST_TRY(require_mapplet(self, outer, &mapplet, error));
        const pst_port *port = find_outer_port(mapplet, *port_name);
        const char *group = port ? pst_settings_find(&port->settings, "MAPPLETGROUP") : NULL;
        if (!group)
            return pst_fail(error, PST_INVALID, "%s: mapplet %s has no port named %s", outer->name, mapplet->name,
                            *port_name);
        *instance = inner_name(self, outer->name, group);
        *port_name = *port->referenced_port ? port->referenced_port : port->name;
        break;
    }
    return PST_OK;
}

static pst_status fill(const expansion *self, pst_error *error)
{
    PST_EACH (variable, self->original->variables)
        *PST_APPEND(self->arena, self->result->variables) = *variable;
    PST_EACH (setting, self->original->settings)
        *PST_APPEND(self->arena, self->result->settings) = *setting;
    PST_EACH (instance, self->original->instances) {
        if (instance->kind == PST_INSTANCE_MAPPLET)
            PST_TRY(pst_in_context(add_content(self, instance, error), error, "%s", instance->name));
        else
            *PST_APPEND(self->arena, self->result->instances) = *instance;
    }
    PST_EACH (outer, self->original->links) {
        pst_link link = *outer;
        PST_TRY(lead_inside(self, &link.from_instance, &link.from_port, error));
        PST_TRY(lead_inside(self, &link.to_instance, &link.to_port, error));
        *PST_APPEND(self->arena, self->result->links) = link;
    }
    return PST_OK;
}

pst_status pst_expand_mapplets(const pst_repository *repository, const pst_mapping *mapping, pst_arena *arena,
                               const pst_mapping **expanded, pst_error *error)
{
    *expanded = mapping;
    bool has_mapplets = false;
    PST_EACH (instance, mapping->instances)
        has_mapplets = has_mapplets || instance->kind == PST_INSTANCE_MAPPLET;
    if (!has_mapplets)
        return PST_OK;
    pst_mapping *result = PST_NEW(arena, pst_mapping);
    *result = (pst_mapping){
        .folder = mapping->folder,
        .name = mapping->name,
        .description = mapping->description,
        .is_valid = mapping->is_valid,
        .transformations = mapping->transformations,
    };
    PST_TRY(fill(&(expansion){repository, mapping, result, arena}, error));
    *expanded = result;
    return PST_OK;
}
