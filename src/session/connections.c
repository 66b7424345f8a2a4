#include "session/connections.h"

#include "base/spelling.h"
#include "connect/database/url.h"
#include "connect/hdfs/address.h"
#include "connect/hdfs/hdfs.h"
#include "session/settings_internal.h"

static const pst_instance *find_instance(const pst_mapping *mapping, const char *name)
{
    PST_EACH (instance, mapping->instances) {
        if (instance->kind != PST_INSTANCE_TARGET && pst_same_name(instance->name, name))
            return instance;
    }
    return NULL;
}

static size_t port_position(const pst_transformation *transformation, const char *name)
{
    for (size_t i = 0; transformation && i < transformation->ports.count; i++) {
        if (pst_same_name(transformation->ports.items[i].name, name))
            return transformation->ports.items[i].flags & PST_PORT_MASTER ? SIZE_MAX : i;
    }
    return 0;
}

/* Where the rows of the instance's first linked port come from; for a Joiner, its detail rows. NULL when nothing is
 * linked to it. */
static const pst_instance *find_feeder(const pst_job *job, const pst_instance *instance)
{
    const pst_transformation *transformation = pst_find_transformation(job->repository, job->mapping, instance);
    const pst_instance *first = NULL;
    size_t first_position = SIZE_MAX;
    PST_EACH (link, job->mapping->links) {
        size_t position =
            pst_same_name(link->to_instance, instance->name) ? port_position(transformation, link->to_port) : SIZE_MAX;
        const pst_instance *feeder =
            position < first_position ? find_instance(job->mapping, link->from_instance) : NULL;
        if (feeder && !pst_same_name(feeder->type, "Sequence")) {
            first = feeder;
            first_position = position;
        }
    }
    return first;
}

static bool is_qualifier(const pst_instance *instance)
{
    return pst_same_name(instance->type, "Source Qualifier");
}

const pst_definition *pst_job_table_of(const pst_job_settings *settings, const pst_instance *instance)
{
    const pst_job *job = settings->job;
    const pst_instance *owner = is_qualifier(instance) ? find_feeder(job, instance) : instance;
    if (!owner || instance->kind == PST_INSTANCE_SOURCE)
        return NULL;
    const pst_definition *definition = pst_find_definition(job->repository, job->mapping, owner);
    const char *connector = definition ? pst_job_connector_name(settings, owner, definition) : "";
    return strcasestr(connector, "Relational") || strcasestr(connector, "Bulk") ? definition : NULL;
}

static const char *own_reference(const pst_job_settings *settings, const pst_instance *instance)
{
    const pst_connection_reference *reference = pst_job_connection_reference(settings, instance);
    if (reference)
        return *reference->variable ? reference->variable : reference->name;
    const pst_definition *table = pst_job_table_of(settings, instance);
    if (is_qualifier(instance))
        return table && *table->database_name ? table->database_name : "$Source";
    return "$Target";
}

/* Empty unless all the mapping's qualifiers, or all its targets, agree. */
static const char *only_reference(const pst_job_settings *settings, const char *variable, bool is_source)
{
    const char *only = "";
    PST_EACH (instance, settings->job->mapping->instances) {
        if (is_qualifier(instance) != is_source || !pst_job_table_of(settings, instance))
            continue;
        const char *reference = own_reference(settings, instance);
        if (pst_same_name(reference, variable))
            continue;
        if (*only && !pst_same_name(pst_job_paste(settings, only), pst_job_paste(settings, reference)))
            return "";
        only = reference;
    }
    return only;
}

static const char *upstream_reference(const pst_job_settings *settings, const pst_instance *instance)
{
    /* The count ends the walk in a mapping that runs in a circle. */
    for (size_t left = settings->job->mapping->instances.count; instance && left > 0; left--) {
        if (is_qualifier(instance))
            return pst_job_table_of(settings, instance) ? own_reference(settings, instance) : "";
        instance = find_feeder(settings->job, instance);
    }
    return "";
}

/* What a name stands for. Empty at the end of the route. */
static const char *follow(const pst_job_settings *settings, const pst_properties *session, const pst_instance *instance,
                          const char *name)
{
    const char *pasted = pst_job_paste(settings, name);
    if (strcmp(pasted, name) != 0)
        return pasted;
    bool is_source = pst_same_name(name, "$Source");
    if (!is_source && !pst_same_name(name, "$Target"))
        return "";
    const char *value = pst_property_text(session, is_source ? "$Source connection value" : "$Target connection value");
    if (pst_text_is_blank(value))
        value = only_reference(settings, name, is_source);
    return is_source && !*value ? upstream_reference(settings, instance) : value;
}

static const char *bare_name(const char *text, pst_arena *arena)
{
    static const char *const prefixes[] = {"Relational:", "Variable:", "Application:"};
    text += strspn(text, " \t");
    for (size_t i = 0; i < PST_COUNT_OF(prefixes); i++) {
        if (strncasecmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            text += strlen(prefixes[i]);
    }
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\n", text[length - 1]))
        length--;
    return pst_arena_text_of_length(arena, text, length);
}

static bool has_name(const pst_connection_route *route, const char *name)
{
    PST_EACH (earlier, route->names) {
        if (pst_same_name(*earlier, name))
            return true;
    }
    return false;
}

pst_connection_route pst_route_connection(const pst_job_settings *settings, const pst_properties *session,
                                          const pst_instance *instance, const char *text)
{
    const pst_connection_reference *reference = pst_job_connection_reference(settings, instance);
    const pst_definition *table = pst_job_table_of(settings, instance);
    pst_connection_route route = {.vendor = table ? table->database_type : ""};
    if (reference && *reference->subtype)
        route.vendor = reference->subtype;
    const char *name = bare_name(text, settings->arena);
    if (!*name)
        name = own_reference(settings, instance);
    do {
        /* Names are shown, and a URL may hold a password. */
        if (pst_url_scheme(name) != PST_SCHEME_UNKNOWN) {
            route.ends_in_url = true;
            name = route.names.count > 0 ? pst_route_name(&route) : instance->name;
        }
        *PST_APPEND(settings->arena, route.names) = name;
        name = bare_name(follow(settings, session, instance, name), settings->arena);
    } while (*name && !route.ends_in_url && !has_name(&route, name));
    return route;
}

const char *pst_route_name(const pst_connection_route *route)
{
    return route->names.items[route->names.count - 1];
}

static const pst_connection *find_any(const pst_connections *connections, const pst_text_list *names)
{
    PST_EACH (name, *names) {
        const pst_connection *connection = pst_connections_find(connections, *name);
        if (connection && *connection->url)
            return connection;
    }
    return NULL;
}

static pst_status choose(const pst_options *options, const pst_text_list *names, pst_arena *arena,
                         pst_connection *connection, pst_error *error)
{
    const pst_connection *given = find_any(&options->connections, names);
    const pst_connection *written = find_any(&options->service.connections, names);
    if (given)
        *connection = *given;
    if (given || !written)
        return PST_OK;
    pst_status status = pst_service_connection(&options->service, written, arena, connection, error);
    if (status == PST_OK)
        status = pst_url_check(connection->url, error);
    return pst_in_context(status, error, "%s: connection %s", options->service.path, written->name);
}

pst_status pst_choose_connection(const pst_options *options, const pst_connection_route *route, pst_arena *arena,
                                 pst_connection *connection, pst_error *error)
{
    *connection = (pst_connection){0};
    if (route->ends_in_url)
        return pst_fail(error, PST_INVALID, "%s holds a URL where the name of a connection belongs; use --connection",
                        pst_route_name(route));
    PST_TRY(choose(options, &route->names, arena, connection, error));
    if (connection->url)
        return PST_OK;
    const char *any = "*";
    PST_TRY(choose(options, &(pst_text_list){.items = &any, .count = 1}, arena, connection, error));
    connection->name = pst_route_name(route);
    return PST_OK;
}

static void add_names(const pst_connections *connections, pst_arena *arena, pst_text_list *names)
{
    PST_EACH (connection, *connections) {
        if (*connection->url)
            *PST_APPEND(arena, *names) = connection->name;
    }
}

pst_status pst_refuse_connection(const pst_options *options, const pst_connection_route *route, pst_arena *arena,
                                 pst_error *error)
{
    const char *name = pst_route_name(route);
    pst_text_list known = {0};
    add_names(&options->connections, arena, &known);
    add_names(&options->service.connections, arena, &known);
    return pst_fail(error, PST_INVALID,
                    "the connection %s has no URL%s\n"
                    "Give one with --connection '%s=URL', or in %s:\n  connections:\n    %s",
                    name, pst_suggestion(name, &known, arena), name,
                    options->service.path ? options->service.path : PST_SERVICE_FILE_NAME,
                    pst_service_connection_line(name, "postgresql://USER:${PASSWORD}@HOST/DATABASE", arena));
}

pst_status pst_check_hdfs_path(const char *path, pst_error *error)
{
    const char *server = strchr(path, '/') + 2;
    const char *sign = strrchr(server, '@');
    if ((sign && memchr(server, ':', (size_t)(sign - server))) || strchr(path, '?'))
        return pst_fail(error, PST_INVALID,
                        "a path on HDFS takes no password and no options; put them in a connection, and write "
                        "hdfs://CONNECTION/PATH");
    return PST_OK;
}

pst_status pst_choose_hdfs(const pst_options *options, const char **path, pst_arena *arena,
                           const pst_connection **connection, pst_error *error)
{
    PST_TRY(pst_check_hdfs_path(*path, error));
    const char *server = strchr(*path, '/') + 2;
    const char *name = pst_arena_text_of_length(arena, server, strcspn(server, "/"));
    const char *cluster = pst_arena_text_of_length(arena, *path, (size_t)(server - *path) + strlen(name));
    pst_connection chosen = {.name = name, .url = cluster};
    if (pst_url_scheme(cluster) != PST_SCHEME_WEBHDFS)
        PST_TRY(pst_choose_connection(options, &(pst_connection_route){.names = {.items = &name, .count = 1}}, arena,
                                      &chosen, error));
    if (!chosen.url || pst_url_scheme(chosen.url) != PST_SCHEME_WEBHDFS)
        return pst_fail(
            error, PST_INVALID,
            "the connection %s has no URL of HDFS\nGive one with --connection, or in %s:\n  connections:\n    %s", name,
            PST_SERVICE_FILE_NAME, pst_service_connection_line(name, "webhdfs://USER@HOST:9870", arena));
    pst_hadoop_address address;
    PST_TRY(pst_in_context(pst_hadoop_address_read(chosen.url, arena, &address, error), error, "connection %s", name));
    const char *inner = pst_hdfs_inner_path(*path);
    if (strncmp(inner, "/~/", strlen("/~/")) == 0) {
        const char *home = *address.path ? address.path : pst_path_join(arena, "/user", address.user);
        *path = pst_arena_format(arena, "%s%s", cluster, pst_path_join(arena, home, inner + strlen("/~/")));
    }
    *connection = pst_arena_copy(arena, &chosen, sizeof chosen);
    return PST_OK;
}
