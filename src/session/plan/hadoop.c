#include "session/plan/hadoop.h"

#include "base/file.h"
#include "connect/database/hive/hive.h"
#include "connect/database/texts.h"
#include "connect/database/writer/table.h"
#include "connect/flat_file/merge.h"
#include "model/custom_property.h"
#include "session/connections.h"
#include "session/plan/endpoint.h"
#include "session/settings_internal.h"
#include "transform/target/target.h"

/* A session may keep a source's connection with its qualifier. */
static const pst_instance *connection_holder(const pst_blueprint *blueprint, const pst_instance *instance)
{
    if (instance->kind != PST_INSTANCE_SOURCE || pst_job_connection_reference(blueprint->settings, instance))
        return instance;
    const pst_mapping *mapping = blueprint->job->mapping;
    PST_EACH (link, mapping->links) {
        PST_EACH (other, mapping->instances) {
            if (pst_same_name(link->from_instance, instance->name) && pst_same_name(link->to_instance, other->name) &&
                other->kind != PST_INSTANCE_SOURCE && other->kind != PST_INSTANCE_TARGET)
                return other;
        }
    }
    return instance;
}

pst_status pst_find_exported_hdfs_file(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    bool is_target = node->instance->kind == PST_INSTANCE_TARGET;
    const char *setting = is_target ? "Output File Path" : "File Path";
    const char *written = pst_property_text(node->properties, setting);
    node->endpoint.has_no_input = !is_target && node->partition > 0 && pst_text_is_blank(written);
    if (node->endpoint.has_no_input)
        return PST_OK;
    if (pst_text_is_blank(written))
        return pst_fail(error, PST_INVALID, "its '%s' is empty", setting);
    pst_connection_route route = pst_route_connection(blueprint->settings, blueprint->properties,
                                                      connection_holder(blueprint, node->instance), "");
    if (!pst_path_is_hdfs(written))
        written = pst_arena_format(blueprint->arena, "hdfs://%s/%s%s", pst_route_name(&route),
                                   *written == '/' ? "" : "~/", written);
    pst_path path = {0};
    PST_TRY(pst_job_path(blueprint->settings, "", written, is_target ? PST_PATH_OUTPUT : PST_PATH_INPUT, NULL, &path,
                         error));
    pst_connector_spec *spec = &node->endpoint.spec;
    spec->path = path.path;
    spec->is_redirected = path.is_redirected;
    spec->creates_folder = path.is_in_own_folder;
    spec->is_file_list = !is_target && pst_property_is(node->properties, "Source filetype", "Indirect");
    return PST_OK;
}

static const char *obstacle_of(const pst_blueprint *blueprint, const pst_node *node)
{
    const pst_connector_spec *spec = &node->endpoint.spec;
    if (node->instance->kind != PST_INSTANCE_TARGET)
        return spec->commands.rows ? "a command that lists files" : NULL;
    if (blueprint->options->shadow || blueprint->options->service.path_rules.shadow_folder)
        return "a target of a shadow run, which --target-dir can keep on this machine,";
    if (node->endpoint.connector->owners & PST_OF_SEQUENTIAL_FILE)
        return "a PowerExchange sequential target";
    if (spec->merge)
        return "a Merge Type";
    if (spec->commands.footer)
        return "a Footer Command";
    return pst_custom_property_is_on(spec->session, "CreateIndicatorFiles", spec->arena) ? "CreateIndicatorFiles"
                                                                                         : NULL;
}

pst_status pst_attach_hdfs(const pst_blueprint *blueprint, pst_node *node, pst_error *error)
{
    pst_connector_spec *spec = &node->endpoint.spec;
    if (!(spec->path && pst_path_is_hdfs(spec->path)) &&
        !(spec->merge && pst_path_is_hdfs(pst_merge_path(spec->merge))))
        return PST_OK;
    const char *obstacle = obstacle_of(blueprint, node);
    if (obstacle)
        return pst_fail(error, PST_UNSUPPORTED, "%s is not supported on HDFS", obstacle);
    pst_status status = pst_choose_hdfs(blueprint->options, &spec->path, blueprint->arena, &spec->hdfs, error);
    return blueprint->is_for_run ? status : PST_OK;
}

/* PowerCenter would show it an empty table, and here the old rows stay until the commit. */
static bool looks_up(pst_blueprint *blueprint, const pst_node *node, const pst_table *table)
{
    if (!node->type || !(node->type->owners & PST_OF_LOOKUP) || !node->properties ||
        pst_property_is(node->properties, "Source Type", "Flat File"))
        return false;
    const char *name = strrchr(table->name, '.') ? strrchr(table->name, '.') + 1 : table->name;
    const char *query = pst_property_text(node->properties, "Lookup Sql Override");
    if (!pst_sql_mentions(pst_text_is_blank(query) ? pst_property_text(node->properties, "Lookup table name") : query,
                          name))
        return false;
    const pst_connection *connection;
    pst_error ignored;
    return pst_find_connection(blueprint, node, pst_property_text(node->properties, "Connection Information"),
                               &connection, &ignored) == PST_OK &&
           pst_connection_is_hive(connection);
}

/* As far as the session, or an Update Strategy just before the target, tells in advance. */
static bool is_given(const pst_blueprint *blueprint, const pst_target *target, pst_row_type type, const char *word)
{
    pst_dispatch dispatch = target->table->dispatch[type];
    if (dispatch.refusal || dispatch.action == PST_ACTION_INSERT)
        return false;
    if (!blueprint->binder.is_data_driven)
        return pst_property_is(blueprint->properties, "Treat source rows as", word);
    PST_EACH (port, target->node->ports) {
        const pst_node *feeder = port->upstream ? port->upstream->node : NULL;
        if (feeder && feeder->type && feeder->type->owners & PST_OF_UPDATE_STRATEGY &&
            pst_sql_mentions(pst_property_text(feeder->properties, "Update Strategy Expression"),
                             pst_arena_format(blueprint->arena, "DD_%s", word)))
            return true;
    }
    return false;
}

static pst_status check_hive_target(pst_blueprint *blueprint, const pst_target *target, pst_error *error)
{
    const pst_table *table = target->table;
    const pst_properties *session = blueprint->properties;
    if (blueprint->options->shadow)
        return pst_fail(error, PST_UNSUPPORTED,
                        "a Hive target of a shadow run is not supported; give it another connection");
    if (is_given(blueprint, target, PST_ROW_UPDATE, "Update") || is_given(blueprint, target, PST_ROW_DELETE, "Delete"))
        return pst_fail(error, PST_UNSUPPORTED, "rows can be inserted into Hive, but not updated or deleted");
    if (pst_property_is(session, "Recovery Strategy", "Resume from last checkpoint"))
        return pst_fail(error, PST_UNSUPPORTED,
                        "Hive has no transactions, so the Recovery Strategy cannot be Resume from last checkpoint");
    PST_EACH (node, blueprint->binder.nodes) {
        if (table->truncates && looks_up(blueprint, *node, table))
            return pst_fail(error, PST_UNSUPPORTED,
                            "%s looks up the Hive table that this target truncates, and would see its old rows; "
                            "truncate it in Pre SQL instead",
                            (*node)->name);
    }
    return PST_OK;
}

void pst_check_hive_targets(pst_blueprint *blueprint)
{
    PST_EACH (target, blueprint->binder.targets) {
        const pst_table *table = (*target)->table;
        pst_error error;
        if (table && pst_connection_is_hive(table->spec->connection))
            pst_blueprint_accept(blueprint, (*target)->node->name, check_hive_target(blueprint, *target, &error),
                                 &error);
    }
}
