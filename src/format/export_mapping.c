/* What Designer makes: sources, targets, transformations, mapplets and mappings. */
#include "format/export_objects.h"

static pst_fields read_fields(pst_xml_reader *reader, xmlNode *parent, const char *element);

static pst_field read_field(pst_xml_reader *reader, xmlNode *node)
{
    pst_field field = {
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .datatype = pst_xml_text(reader, node, "DATATYPE"),
        .precision = pst_xml_integer(reader, node, "PRECISION"),
        .scale = pst_xml_integer(reader, node, "SCALE"),
        .is_not_null = pst_same_name(pst_xml_text(reader, node, "NULLABLE"), "NOTNULL"),
        .is_primary_key = strcasestr(pst_xml_text(reader, node, "KEYTYPE"), "PRIMARY") != NULL,
        .referenced_table = pst_xml_text(reader, node, "REFERENCEDTABLE"),
        .referenced_field = pst_xml_text(reader, node, "REFERENCEDFIELD"),
        .physical_offset = pst_xml_integer(reader, node, "PHYSICALOFFSET"),
        .physical_length = pst_xml_integer(reader, node, "PHYSICALLENGTH"),
        .picture = pst_xml_text(reader, node, "PICTURETEXT"),
        .is_file_name = pst_xml_flag(reader, node, "ISFILENAMEFIELD", false),
        .group = pst_xml_text(reader, node, "GROUP"),
        .level = pst_xml_integer(reader, node, "LEVEL"),
        .occurs = pst_xml_integer(reader, node, "OCCURS"),
        .redefines = pst_xml_text(reader, node, "REDEFINES"),
        .usage = pst_xml_text(reader, node, "USAGE"),
        .usage_flags = pst_xml_text(reader, node, "USAGE_FLAGS"),
        .children = read_fields(reader, node, (const char *)node->name),
    };
    pst_xml_add_attribute(reader, node, "KEYTYPE", &field.settings);
    pst_xml_add_attribute(reader, node, "REFERENCEDDBD", &field.settings);
    pst_xml_add_attribute(reader, node, "FIELDPROPERTY", &field.settings);
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "FIELDATTRIBUTE"))
            pst_xml_add_setting(reader, child, &field.settings);
    }
    return field;
}

static pst_fields read_fields(pst_xml_reader *reader, xmlNode *parent, const char *element)
{
    pst_fields fields = {0};
    pst_xml_nodes nodes = pst_xml_ordered_children(reader, parent, element, "FIELDNUMBER");
    PST_EACH (node, nodes)
        *PST_APPEND(reader->arena, fields) = read_field(reader, *node);
    return fields;
}

static pst_group_kind group_kind(const char *type)
{
    if (strcasestr(type, "DEFAULT"))
        return PST_GROUP_DEFAULT;
    return strcasestr(type, "INPUT") ? PST_GROUP_INPUT : PST_GROUP_OUTPUT;
}

static pst_groups read_groups(pst_xml_reader *reader, xmlNode *parent)
{
    pst_groups groups = {0};
    pst_xml_nodes nodes = pst_xml_ordered_children(reader, parent, "GROUP", "ORDER");
    PST_EACH (node, nodes) {
        *PST_APPEND(reader->arena, groups) = (pst_group){
            .name = pst_xml_required(reader, *node, "NAME"),
            .kind = group_kind(pst_xml_text(reader, *node, "TYPE")),
            .condition = pst_xml_text(reader, *node, "EXPRESSION"),
        };
    }
    return groups;
}

static void read_documents(pst_xml_reader *reader, xmlNode *node, pst_settings *documents)
{
    PST_EACH_CHILD (child, node) {
        *PST_APPEND(reader->arena, *documents) =
            (pst_setting){pst_xml_text(reader, child, "TYPE"), pst_xml_text(reader, child, "TEXT")};
    }
}

/* A Custom Transformation has no XMLINFO, so its documents are known by their content. */
static void read_embedded_document(pst_xml_reader *reader, const xmlNode *node, pst_settings *documents)
{
    static const pst_setting kinds[] = {
        {"TABLE", "<METATABLE"}, {"ADAPTER", "<METASCHEMA"}, {"SCHEMA", "/2001/XMLSchema\""}};
    if (!pst_xml_is(node, "METADATAEXTENSION") && !pst_xml_is(node, "INITPROP"))
        return;
    const char *text = pst_xml_text(reader, node, "VALUE");
    for (size_t i = 0; i < PST_COUNT_OF(kinds); i++) {
        if (strstr(text, kinds[i].value)) {
            *PST_APPEND(reader->arena, *documents) = (pst_setting){kinds[i].name, text};
            return;
        }
    }
}

/* The children that definitions and transformations have in common. Their fields and groups are read apart. */
static void read_common_child(pst_xml_reader *reader, xmlNode *child, pst_settings *settings, pst_settings *extensions)
{
    if (pst_xml_is(child, "FLATFILE"))
        pst_xml_add_attributes(reader, child, settings);
    else if (pst_xml_is(child, "METADATAEXTENSION"))
        pst_xml_add_setting(reader, child, extensions);
    else if (!pst_xml_is(child, "SOURCEFIELD") && !pst_xml_is(child, "TARGETFIELD") && !pst_xml_is(child, "GROUP"))
        pst_xml_add_other(reader, child, settings);
}

pst_definition *pst_export_definition(pst_xml_reader *reader, xmlNode *node)
{
    pst_definition *definition = PST_NEW(reader->arena, pst_definition);
    *definition = (pst_definition){
        .folder = reader->folder,
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .database_name = pst_xml_text(reader, node, "DBDNAME"),
        .database_type = pst_xml_text(reader, node, "DATABASETYPE"),
        .owner = pst_xml_text(reader, node, "OWNERNAME"),
        .fields = read_fields(reader, node, pst_xml_is(node, "SOURCE") ? "SOURCEFIELD" : "TARGETFIELD"),
        .groups = read_groups(reader, node),
        .constraint = pst_xml_text(reader, node, "CONSTRAINT"),
        .table_options = pst_xml_text(reader, node, "TABLEOPTIONS"),
    };
    pst_xml_add_attribute(reader, node, "IBMCOMP", &definition->settings);
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "XMLINFO"))
            read_documents(reader, child, &definition->documents);
        else
            read_common_child(reader, child, &definition->settings, &definition->extensions);
    }
    return definition;
}

static unsigned read_port_flags(pst_xml_reader *reader, const xmlNode *node)
{
    static const struct {
        const char *attribute;
        const char *word;
        pst_port_flag flag;
    } marks[] = {
        {"PORTTYPE", "INPUT", PST_PORT_INPUT},
        {"PORTTYPE", "OUTPUT", PST_PORT_OUTPUT},
        {"PORTTYPE", "VARIABLE", PST_PORT_VARIABLE},
        {"PORTTYPE", "MASTER", PST_PORT_MASTER},
        {"PORTTYPE", "LOOKUP", PST_PORT_LOOKUP},
        {"PORTTYPE", "DYNLOOKUP", PST_PORT_NEW_LOOKUP_ROW},
        {"PORTTYPE", "RETURN", PST_PORT_RETURN},
        {"PORTTYPE", "GENERATED KEY", PST_PORT_GENERATED_KEY},
        {"PORTTYPE", "GENERATED COLUMN ID", PST_PORT_GENERATED_COLUMN_ID},
        {"EXPRESSIONTYPE", "GROUPBY", PST_PORT_GROUP_BY},
        {"EXPRESSIONTYPE", "RANKPORT", PST_PORT_RANK},
        {"EXPRESSIONTYPE", "RANKINDEX", PST_PORT_RANK_INDEX},
        {"ISSORTKEY", "YES", PST_PORT_SORT_KEY},
        {"SORTDIRECTION", "DESCENDING", PST_PORT_DESCENDING},
    };
    pst_arena_mark start = pst_arena_position(reader->arena);
    unsigned flags = 0;
    const char *value = "";
    for (size_t i = 0; i < PST_COUNT_OF(marks); i++) {
        if (i == 0 || strcmp(marks[i].attribute, marks[i - 1].attribute) != 0)
            value = pst_xml_text(reader, node, marks[i].attribute);
        if (*value && strcasestr(value, marks[i].word))
            flags |= marks[i].flag;
    }
    pst_arena_rewind(reader->arena, start);
    return flags & PST_PORT_NEW_LOOKUP_ROW ? flags & ~(unsigned)PST_PORT_LOOKUP : flags;
}

static pst_port read_port(pst_xml_reader *reader, xmlNode *node)
{
    static const char *const particular[] = {
        "REF_SOURCE_FIELD", "SEQUENCE_GENERATOR_VALUE", "MAPPLETGROUP",
        "REF_INSTANCETYPE", "IGNORE_NULL_INPUTS",       "IGNORE_IN_COMPARISON",
    };
    pst_port port = {
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .datatype = pst_xml_text(reader, node, "DATATYPE"),
        .precision = pst_xml_integer(reader, node, "PRECISION"),
        .scale = pst_xml_integer(reader, node, "SCALE"),
        .flags = read_port_flags(reader, node),
        .expression = pst_xml_text(reader, node, "EXPRESSION"),
        .default_value = pst_xml_text(reader, node, "DEFAULTVALUE"),
        .picture = pst_xml_text(reader, node, "PICTURETEXT"),
        .group = pst_xml_text(reader, node, "GROUP"),
        .referenced_port = pst_xml_text(reader, node, "REF_FIELD"),
    };
    if (!*port.group)
        port.group = pst_xml_text(reader, node, "OUTPUTGROUP");
    for (size_t i = 0; i < PST_COUNT_OF(particular); i++)
        pst_xml_add_attribute(reader, node, particular[i], &port.settings);
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "TRANSFORMFIELDATTR"))
            pst_xml_add_setting(reader, child, &port.settings);
    }
    return port;
}

pst_transformation *pst_export_transformation(pst_xml_reader *reader, xmlNode *node)
{
    pst_transformation *transformation = PST_NEW(reader->arena, pst_transformation);
    *transformation = (pst_transformation){
        .folder = reader->folder,
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .type = pst_xml_required(reader, node, "TYPE"),
        .is_reusable = pst_xml_is(node->parent, "FOLDER"),
        .groups = read_groups(reader, node),
        .fields = read_fields(reader, node, "SOURCEFIELD"),
    };
    const char *template_name = pst_xml_text(reader, node, "TEMPLATENAME");
    if (*template_name && pst_same_name(transformation->type, "Custom Transformation"))
        transformation->type = template_name;
    if (strcasestr(transformation->type, "XML Parser"))
        transformation->type = "XML Parser";
    if (strcasestr(transformation->type, "XML Generator"))
        transformation->type = "XML Generator";
    if (pst_xml_flag(reader, node, "ISVSAM_NORMALIZER", false)) {
        pst_xml_add_attribute(reader, node, "ISVSAM_NORMALIZER", &transformation->settings);
        pst_xml_add_attribute(reader, node, "REF_SOURCE_NAME", &transformation->settings);
        pst_xml_add_attribute(reader, node, "REF_DBD_NAME", &transformation->settings);
    }
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "TRANSFORMFIELD")) {
            *PST_APPEND(reader->arena, transformation->ports) = read_port(reader, child);
        } else if (pst_xml_is(child, "FIELDDEPENDENCY")) {
            *PST_APPEND(reader->arena, transformation->port_pairs) =
                (pst_port_pair){pst_xml_text(reader, child, "INPUTFIELD"), pst_xml_text(reader, child, "OUTPUTFIELD")};
        } else if (pst_xml_is(child, "XMLINFO")) {
            read_documents(reader, child, &transformation->documents);
        } else {
            read_common_child(reader, child, &transformation->settings, &transformation->extensions);
            read_embedded_document(reader, child, &transformation->documents);
        }
    }
    return transformation;
}

/* TYPE is optional, and the other attribute always tells. */
static pst_instance_kind instance_kind(const char *transformation_type)
{
    if (pst_same_name(transformation_type, "Source Definition"))
        return PST_INSTANCE_SOURCE;
    if (pst_same_name(transformation_type, "Target Definition"))
        return PST_INSTANCE_TARGET;
    return pst_same_name(transformation_type, "Mapplet") ? PST_INSTANCE_MAPPLET : PST_INSTANCE_TRANSFORMATION;
}

static pst_instance read_instance(pst_xml_reader *reader, xmlNode *node)
{
    pst_instance instance = {
        .name = pst_xml_required(reader, node, "NAME"),
        .definition_name = pst_xml_required(reader, node, "TRANSFORMATION_NAME"),
        .type = pst_xml_required(reader, node, "TRANSFORMATION_TYPE"),
        .database_name = pst_xml_text(reader, node, "DBDNAME"),
        .is_reusable = pst_xml_flag(reader, node, "REUSABLE", false),
    };
    instance.kind = instance_kind(instance.type);
    instance.load_order = instance.kind == PST_INSTANCE_TARGET;
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "ASSOCIATED_SOURCE_INSTANCE"))
            *PST_APPEND(reader->arena, instance.associated_sources) = pst_xml_required(reader, child, "NAME");
        else
            pst_xml_add_other(reader, child, &instance.settings);
    }
    return instance;
}

static pst_link read_link(pst_xml_reader *reader, const xmlNode *node)
{
    return (pst_link){
        .from_instance = pst_xml_required(reader, node, "FROMINSTANCE"),
        .from_port = pst_xml_required(reader, node, "FROMFIELD"),
        .to_instance = pst_xml_required(reader, node, "TOINSTANCE"),
        .to_port = pst_xml_required(reader, node, "TOFIELD"),
        .from_type = pst_xml_text(reader, node, "FROMINSTANCETYPE"),
        .to_type = pst_xml_text(reader, node, "TOINSTANCETYPE"),
    };
}

pst_variable pst_export_variable(pst_xml_reader *reader, const xmlNode *node)
{
    return (pst_variable){
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .datatype = pst_xml_text(reader, node, "DATATYPE"),
        .precision = pst_xml_integer(reader, node, "PRECISION"),
        .scale = pst_xml_integer(reader, node, "SCALE"),
        .initial_value = pst_xml_text(reader, node, "DEFAULTVALUE"),
        .aggregation = pst_xml_text(reader, node, "AGGFUNCTION"),
        .is_parameter = pst_xml_flag(reader, node, "ISPARAM", false),
        .is_expression = pst_xml_flag(reader, node, "ISEXPRESSIONVARIABLE", false),
        .is_persistent = pst_xml_flag(reader, node, "ISPERSISTENT", false),
        .starts_null = pst_xml_flag(reader, node, "ISNULL", false),
    };
}

static void read_load_order(pst_xml_reader *reader, const xmlNode *node, pst_mapping *mapping)
{
    const char *target = pst_xml_text(reader, node, "TARGETINSTANCE");
    PST_EACH (instance, mapping->instances) {
        if (instance->kind == PST_INSTANCE_TARGET && pst_same_name(instance->name, target))
            instance->load_order = pst_xml_integer(reader, node, "ORDER");
    }
}

pst_mapping *pst_export_mapping(pst_xml_reader *reader, xmlNode *node)
{
    pst_mapping *mapping = PST_NEW(reader->arena, pst_mapping);
    *mapping = (pst_mapping){
        .folder = reader->folder,
        .name = pst_xml_required(reader, node, "NAME"),
        .description = pst_xml_text(reader, node, "DESCRIPTION"),
        .is_valid = pst_xml_flag(reader, node, "ISVALID", true),
    };
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "TRANSFORMATION"))
            *PST_APPEND(reader->arena, mapping->transformations) = pst_export_transformation(reader, child);
        else if (pst_xml_is(child, "INSTANCE"))
            *PST_APPEND(reader->arena, mapping->instances) = read_instance(reader, child);
        else if (pst_xml_is(child, "CONNECTOR"))
            *PST_APPEND(reader->arena, mapping->links) = read_link(reader, child);
        else if (pst_xml_is(child, "MAPPINGVARIABLE"))
            *PST_APPEND(reader->arena, mapping->variables) = pst_export_variable(reader, child);
        else if (!pst_xml_is(child, "TARGETLOADORDER"))
            pst_xml_add_other(reader, child, &mapping->settings);
    }
    PST_EACH_CHILD (child, node) {
        if (pst_xml_is(child, "TARGETLOADORDER"))
            read_load_order(reader, child, mapping);
    }
    return mapping;
}
