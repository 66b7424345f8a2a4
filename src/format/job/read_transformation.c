/* A transformation, with the ports that its groups imply. */
#include "base/text.h"
#include "format/job/reader.h"

static void read_ports(pst_job_reader *reader, const pst_yaml *node, const pst_feeders *feeders,
                       pst_transformation *transformation)
{
    const pst_yaml *all = pst_yaml_find(node, "ports");
    const pst_yaml *more = pst_yaml_find(node, "with");
    if (all && more)
        pst_job_fault(reader, more, "ports lists every port and with adds to the implied ones, so a step has only one");
    pst_ports ports = all ? (pst_ports){0} : pst_implied_ports(transformation->type, feeders, reader->arena);
    const pst_yaml *entries = pst_job_entries(reader, all ? all : more);
    pst_name_index implied_names = {0};
    PST_EACH (port, ports)
        pst_name_index_add(&implied_names, port->name, reader->arena);
    PST_EACH (entry, entries->children) {
        pst_port port = pst_job_read_port(reader, entry, transformation->type);
        size_t position = pst_name_index_find(&implied_names, port.name);
        pst_port *implied = position == PST_NO_NAME ? NULL : &ports.items[position];
        if (implied && !*port.datatype)
            PST_STATE_TYPE(&port, PST_STATED_TYPE(implied));
        *(implied ? implied : PST_APPEND(reader->arena, ports)) = port;
    }
    PST_EACH (port, ports)
        *PST_APPEND(reader->arena, transformation->ports) = *port;
}

/* Its output group, and a group for each of its feeders unless it names its groups. */
static void read_union_groups(pst_job_reader *reader, const pst_yaml *node, pst_transformation *transformation)
{
    if (transformation->groups.count > 0)
        return;
    pst_text_list feeders = pst_job_names(reader, pst_yaml_find(node, "from"));
    PST_EACH (name, feeders)
        *PST_APPEND(reader->arena, transformation->groups) = (pst_group){*name, PST_GROUP_INPUT, ""};
}

static void add_own_defaults(pst_job_reader *reader, pst_transformation *transformation)
{
    unsigned owners = pst_step_owners(transformation->type);
    const char *source = pst_settings_find(&transformation->settings, "Source Type");
    if ((owners & PST_OF_LOOKUP) && !(source && pst_same_name(source, "Flat File")))
        owners = PST_OF_LOOKUP;
    pst_add_own_defaults(&transformation->settings, owners, reader->arena);
}

pst_transformation *pst_job_read_transformation(pst_job_reader *reader, const pst_yaml *node,
                                                const pst_feeders *feeders, pst_instance *instance)
{
    pst_transformation *made = PST_NEW(reader->arena, pst_transformation);
    const char *type = pst_job_type(reader, node, pst_step_words);
    *made = (pst_transformation){
        .folder = reader->folder,
        .name = pst_job_name(reader, node),
        .type = type ? type : "",
        .is_reusable = !instance,
    };
    const pst_part parts[] = {
        {&pst_transformation_shape, made},
        {instance ? &pst_feed_shape : NULL, NULL},
        {&pst_instance_shape, instance},
        {0},
    };
    pst_job_fill(reader, node, parts, type ? pst_step_owners(type) : PST_OF_ANYTHING, &made->settings);
    if (!type)
        pst_job_fault(reader, node, "%s needs a type, such as expression or filter%s", made->name,
                      instance ? ", or else a source, target, transformation or mapplet" : "");
    if (reader->has_own_defaults)
        add_own_defaults(reader, made);
    made->fields = pst_job_read_fields(reader, pst_yaml_find(node, "columns"), true);
    made->groups = pst_job_read_plain_groups(reader, pst_yaml_find(node, "groups"));
    if (pst_same_name(made->type, "Union Transformation"))
        read_union_groups(reader, node, made);
    const pst_yaml *pairs = pst_job_entries(reader, pst_yaml_find(node, "pairs"));
    PST_EACH (pair, pairs->children)
        *PST_APPEND(reader->arena, made->port_pairs) = (pst_port_pair){pair->key, pst_job_text(reader, pair, "")};
    read_ports(reader, node, feeders, made);
    size_t copies = pst_has_implied_groups(made) ? made->groups.count : 0;
    pst_job_check_ports(reader, node, made->ports.count * (1 + copies));
    return made;
}

static void add_group_ports(pst_job_reader *reader, pst_transformation *transformation, const pst_group *group,
                            size_t count)
{
    bool is_input = group->kind == PST_GROUP_INPUT;
    for (size_t i = 0; i < count; i++) {
        const pst_port *model = &transformation->ports.items[i];
        const char *name = pst_arena_format(reader->arena, "%s.%s", group->name, model->name);
        pst_port port = pst_plain_port(name, PST_STATED_TYPE(model), is_input ? PST_PORT_INPUT : PST_PORT_OUTPUT);
        port.group = group->name;
        if (is_input)
            *PST_APPEND(reader->arena, transformation->port_pairs) = (pst_port_pair){name, model->name};
        else
            port.referenced_port = model->name;
        *PST_APPEND(reader->arena, transformation->ports) = port;
    }
}

void pst_job_finish_ports(pst_job_reader *reader, const pst_yaml *node, pst_transformation *transformation)
{
    const pst_yaml *listed = pst_yaml_find(node, "ports");
    listed = listed ? listed : pst_yaml_find(node, "with");
    PST_EACH (port, transformation->ports) {
        const pst_yaml *entry = listed ? pst_yaml_find(listed, port->name) : NULL;
        if (!*port->datatype && !(entry && pst_yaml_find(entry, "datatype")))
            pst_job_fault(reader, entry ? entry : node,
                          "the port %s needs a type, such as string or decimal(10,2), since nothing is linked to it",
                          port->name);
    }
    if (reader->status != PST_OK || !pst_has_implied_groups(transformation))
        return;
    bool is_union = pst_same_name(transformation->type, "Union Transformation");
    size_t count = transformation->ports.count;
    PST_EACH (group, transformation->groups) {
        if ((group->kind == PST_GROUP_INPUT) == is_union)
            add_group_ports(reader, transformation, group, count);
    }
}
