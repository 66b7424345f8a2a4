#include "model/builder.h"

#include "base/text.h"

static const char start_task[] = "Start";

pst_builder pst_build_folder(pst_repository *repository, const char *name, const char *file)
{
    pst_builder builder = {&repository->arena, PST_NEW(&repository->arena, pst_folder)};
    *builder.folder = (pst_folder){.name = name, .file = file, .repository_name = "", .code_page = ""};
    *PST_APPEND(builder.arena, repository->folders) = builder.folder;
    return builder;
}

void pst_build_set(const pst_builder *builder, pst_settings *settings, const char *name, const char *value)
{
    pst_settings_put(settings, name, value, builder->arena);
}

/* Fingerprints differ, so two objects of one name are refused as rivals. */
static pst_object *add_object(const pst_builder *builder, pst_object_kind kind, const char *name)
{
    pst_object *object = PST_APPEND(builder->arena, builder->folder->objects);
    *object = (pst_object){builder->folder, {kind, name, ""}, .fingerprint = builder->folder->objects.count};
    return object;
}

pst_definition *pst_build_definition(const pst_builder *builder, pst_object_kind kind, const char *name,
                                     const char *database_type)
{
    pst_definition *definition = PST_NEW(builder->arena, pst_definition);
    *definition = (pst_definition){
        .folder = builder->folder,
        .name = name,
        .description = "",
        .database_name = "",
        .database_type = database_type,
        .owner = "",
        .constraint = "",
        .table_options = "",
    };
    add_object(builder, kind, name)->definition = definition;
    return definition;
}

pst_field *pst_build_field(const pst_builder *builder, pst_definition *definition, const char *name, pst_type type)
{
    pst_field *field = PST_APPEND(builder->arena, definition->fields);
    *field = (pst_field){
        .name = name,
        .description = "",
        .datatype = pst_kind_name(type.kind),
        .precision = type.precision,
        .scale = type.scale,
        .referenced_table = "",
        .referenced_field = "",
        .picture = "",
        .group = "",
        .redefines = "",
        .usage = "",
        .usage_flags = "",
    };
    return field;
}

pst_mapping *pst_build_mapping(const pst_builder *builder, const char *name)
{
    pst_mapping *mapping = PST_NEW(builder->arena, pst_mapping);
    *mapping = (pst_mapping){.folder = builder->folder, .name = name, .description = "", .is_valid = true};
    add_object(builder, PST_OBJECT_MAPPING, name)->mapping = mapping;
    return mapping;
}

static pst_instance *add_instance(const pst_builder *builder, pst_mapping *mapping, pst_instance_kind kind,
                                  const char *type, const char *name)
{
    pst_instance *instance = PST_APPEND(builder->arena, mapping->instances);
    *instance = (pst_instance){
        .name = name,
        .kind = kind,
        .definition_name = name,
        .type = type,
        .database_name = "",
        .load_order = kind == PST_INSTANCE_TARGET,
    };
    return instance;
}

pst_transformation *pst_build_transformation(const pst_builder *builder, pst_mapping *mapping, const char *type,
                                             const char *name)
{
    pst_transformation *transformation = PST_NEW(builder->arena, pst_transformation);
    *transformation = (pst_transformation){.folder = builder->folder, .name = name, .description = "", .type = type};
    *PST_APPEND(builder->arena, mapping->transformations) = transformation;
    add_instance(builder, mapping, PST_INSTANCE_TRANSFORMATION, type, name);
    return transformation;
}

pst_port *pst_build_port(const pst_builder *builder, pst_transformation *transformation, const char *name,
                         pst_type type, unsigned flags)
{
    pst_port *port = PST_APPEND(builder->arena, transformation->ports);
    *port = pst_plain_port(name, (pst_stated_type){pst_kind_name(type.kind), type.precision, type.scale}, flags);
    return port;
}

static const char *qualifier_type(const pst_definition *source)
{
    if (pst_same_name(source->database_type, "XML"))
        return "XML Source Qualifier";
    return pst_same_name(source->database_type, "PWX_SEQ_NRDB2") ? "App Multi-Group Source Qualifier"
                                                                 : "Source Qualifier";
}

pst_transformation *pst_build_source(const pst_builder *builder, pst_mapping *mapping, const pst_definition *source,
                                     const char *qualifier_name)
{
    add_instance(builder, mapping, PST_INSTANCE_SOURCE, "Source Definition", source->name);
    pst_transformation *qualifier = pst_build_transformation(builder, mapping, qualifier_type(source), qualifier_name);
    *PST_APPEND(builder->arena, mapping->instances.items[mapping->instances.count - 1].associated_sources) =
        source->name;
    qualifier->groups = source->groups;
    PST_EACH (field, source->fields) {
        pst_type type = {PST_STRING, field->precision, field->scale};
        pst_type_from_name(field->datatype, field->precision, field->scale, true, &type);
        pst_build_port(builder, qualifier, field->name, type, PST_PORT_INPUT | PST_PORT_OUTPUT)->group = field->group;
        pst_build_link(builder, mapping, source->name, field->name, qualifier_name, field->name);
    }
    return qualifier;
}

pst_instance *pst_build_target(const pst_builder *builder, pst_mapping *mapping, const pst_definition *target)
{
    return add_instance(builder, mapping, PST_INSTANCE_TARGET, "Target Definition", target->name);
}

void pst_build_mapplet(const pst_builder *builder, pst_mapping *mapping, const pst_mapping *mapplet, const char *name)
{
    pst_instance *instance = add_instance(builder, mapping, PST_INSTANCE_MAPPLET, "Mapplet", name);
    instance->is_reusable = true;
    instance->definition_name = mapplet->name;
    bool is_known = false;
    PST_EACH (object, builder->folder->objects)
        is_known |= object->identity.kind == PST_OBJECT_MAPPLET && pst_same_name(object->identity.name, mapplet->name);
    if (is_known)
        return;
    pst_shortcut shortcut = {mapplet->folder->name, {PST_OBJECT_MAPPLET, mapplet->name, ""}};
    add_object(builder, PST_OBJECT_MAPPLET, mapplet->name)->shortcut =
        pst_arena_copy(builder->arena, &shortcut, sizeof shortcut);
}

static const char *type_of(const pst_mapping *mapping, const char *name)
{
    PST_EACH (instance, mapping->instances) {
        if (pst_same_name(instance->name, name))
            return instance->type;
    }
    return "";
}

void pst_build_link(const pst_builder *builder, pst_mapping *mapping, const char *from_instance, const char *from_port,
                    const char *to_instance, const char *to_port)
{
    *PST_APPEND(builder->arena, mapping->links) = (pst_link){
        from_instance, from_port, to_instance, to_port, type_of(mapping, from_instance), type_of(mapping, to_instance),
    };
}

static void add_task_instance(const pst_builder *builder, pst_workflow *workflow, const char *type, const char *name)
{
    bool is_session = type != start_task;
    *PST_APPEND(builder->arena, workflow->instances) = (pst_task_instance){
        .name = name,
        .description = "",
        .task_name = name,
        .type = type,
        .is_enabled = true,
        .needs_all_links = true,
        .fails_parent_on_failure = is_session,
        .fails_parent_when_not_run = is_session,
        .changes = {.config_name = ""},
    };
}

pst_workflow *pst_build_workflow(const pst_builder *builder, const char *name)
{
    pst_workflow *workflow = PST_NEW(builder->arena, pst_workflow);
    *workflow = (pst_workflow){
        .folder = builder->folder,
        .name = name,
        .description = "",
        .service_name = "",
        .scheduler_name = "",
        .is_valid = true,
        .is_enabled = true,
    };
    pst_task start = {.name = start_task, .description = "", .type = start_task};
    *PST_APPEND(builder->arena, workflow->tasks) = pst_arena_copy(builder->arena, &start, sizeof start);
    add_task_instance(builder, workflow, start_task, start_task);
    add_object(builder, PST_OBJECT_WORKFLOW, name)->workflow = workflow;
    return workflow;
}

pst_session *pst_build_session(const pst_builder *builder, pst_workflow *workflow, const char *name,
                               const pst_mapping *mapping)
{
    pst_session *session = PST_NEW(builder->arena, pst_session);
    *session = (pst_session){
        .folder = builder->folder,
        .parent = workflow,
        .name = name,
        .description = "",
        .mapping_name = mapping->name,
        .sort_order = "",
        .is_valid = true,
        .layer = {.config_name = ""},
    };
    *PST_APPEND(builder->arena, workflow->sessions) = session;
    add_task_instance(builder, workflow, "Session", name);
    *PST_APPEND(builder->arena, workflow->links) = (pst_task_link){start_task, name, ""};
    return session;
}

void pst_build_order(const pst_builder *builder, pst_workflow *workflow, const char *earlier, const char *later)
{
    pst_task_link order = {earlier, later, pst_arena_format(builder->arena, "$%s.Status = SUCCEEDED", earlier)};
    PST_EACH (link, workflow->links) {
        if (pst_same_name(link->to, later) && (link->from == start_task || pst_same_name(link->from, earlier))) {
            *link = order;
            return;
        }
    }
    *PST_APPEND(builder->arena, workflow->links) = order;
}

pst_settings *pst_build_changes(const pst_builder *builder, pst_session *session, const char *instance)
{
    PST_EACH (changes, session->layer.instances) {
        if (pst_same_name(changes->instance, instance))
            return &changes->settings;
    }
    pst_instance_changes *added = PST_APPEND(builder->arena, session->layer.instances);
    *added = (pst_instance_changes){.instance = instance, .instance_type = "", .partition_type = ""};
    return &added->settings;
}

void pst_build_connection(const pst_builder *builder, pst_session *session, const char *instance, bool is_target,
                          const char *connection)
{
    pst_session_extension *extension = PST_APPEND(builder->arena, session->layer.extensions);
    *extension = (pst_session_extension){
        .instance = instance,
        .instance_type = is_target ? "Target Definition" : "Source Qualifier",
        .type = is_target ? "WRITER" : "READER",
        .subtype = is_target ? "Relational Writer" : "Relational Reader",
        .qualifier = "",
    };
    *PST_APPEND(builder->arena, extension->connections) =
        (pst_connection_reference){"DB Connection", connection, "", "Relational", "", ""};
}
