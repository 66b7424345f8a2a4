#include "session/connection_uses.h"

#include "session/error_log/error_log.h"
#include "session/settings_internal.h"
#include "transform/procedure/procedure.h"
#include "transform/types.h"

static bool has_database_endpoint(const pst_node *node)
{
    return node->endpoint.connector && node->endpoint.connector->uses_database;
}

/* NULL for a node that opens no connection, or learns its name only from the rows. */
static const char *find_role(const pst_blueprint *blueprint, const pst_node *node, const char **text)
{
    *text = "";
    if (!node->properties)
        return NULL;
    if (node->type == &pst_target_type && has_database_endpoint(node))
        return "target";
    if (node->type == &pst_qualifier_type && pst_job_table_of(blueprint->settings, node->instance))
        return "source";
    if (node->type == &pst_sql_type && pst_property_is(node->properties, "Connection_Type", "0"))
        return "sql";
    if (node->type == &pst_lookup_type && has_database_endpoint(node)) {
        *text = pst_property_text(node->properties, "Connection Information");
        return "lookup";
    }
    if (node->type == &pst_procedure_type) {
        *text = pst_procedure_connection(node->properties);
        return "procedure";
    }
    return NULL;
}

static pst_connection_route keep_route(pst_connection_route route, pst_arena *arena)
{
    pst_connection_route kept = {.vendor = pst_arena_text(arena, route.vendor), .ends_in_url = route.ends_in_url};
    PST_EACH (name, route.names) {
        const char *copy = pst_arena_text(arena, *name);
        *PST_APPEND(arena, kept.names) = copy;
    }
    return kept;
}

static void add_hdfs_use(const pst_node *node, pst_arena *arena, pst_connection_uses *uses)
{
    static const char scheme[] = "hdfs://";
    const char *path = node->endpoint.spec.path;
    if (!path || strncmp(path, scheme, strlen(scheme)) != 0)
        return;
    const char *name = path + strlen(scheme);
    const char *reader = node->type == &pst_lookup_type ? "lookup" : "source";
    pst_connection_use use = {{.vendor = "HDFS"}, node->type == &pst_target_type ? "target" : reader};
    const char *kept = pst_arena_text_of_length(arena, name, strcspn(name, "/"));
    *PST_APPEND(arena, use.route.names) = kept;
    *PST_APPEND(arena, *uses) = use;
}

static void add_uses(pst_blueprint *blueprint, pst_arena *arena, pst_connection_uses *uses)
{
    /* The nodes are there even if some are at fault, as a target without a URL is. */
    pst_blueprint_build_graph(blueprint);
    PST_EACH (node, blueprint->binder.nodes) {
        add_hdfs_use(*node, arena, uses);
        const char *text;
        const char *role = find_role(blueprint, *node, &text);
        if (!role)
            continue;
        pst_connection_route route =
            pst_route_connection(blueprint->settings, blueprint->properties, (*node)->instance, text);
        pst_connection_use use = {keep_route(route, arena), role};
        *PST_APPEND(arena, *uses) = use;
    }
    if (pst_property_is(blueprint->properties, "Error Log Type", "Relational Database")) {
        const char *text = pst_property_text(blueprint->properties, "Error Log DB Connection");
        pst_connection_route route =
            pst_route_connection(blueprint->settings, blueprint->properties, &pst_error_log_instance, text);
        pst_connection_use use = {keep_route(route, arena), "error log"};
        *PST_APPEND(arena, *uses) = use;
    }
}

static pst_status list_uses(const pst_job *job, const pst_options *options, bool for_run, pst_arena *arena,
                            pst_connection_uses *uses, pst_error *error)
{
    pst_arena plan_arena = {0};
    pst_findings findings = {0};
    pst_blueprint blueprint = {
        .job = job,
        .options = options,
        .is_for_run = for_run,
        .arena = &plan_arena,
        .findings = &findings,
    };
    pst_status status = PST_OK;
    if (pst_blueprint_read_settings(&blueprint)) {
        add_uses(&blueprint, arena, uses);
    } else {
        const pst_finding *last = &findings.items[findings.count - 1];
        status = pst_fail(error, last->status, "%s", last->message);
    }
    pst_arena_free(&plan_arena);
    return status;
}

pst_status pst_list_connection_uses(const pst_job *job, const pst_options *options, pst_arena *arena,
                                    pst_connection_uses *uses, pst_error *error)
{
    if (list_uses(job, options, true, arena, uses, error) == PST_OK)
        return PST_OK;
    return list_uses(job, options, false, arena, uses, error);
}
