/* connections.h - from what an export says about a connection to the URL that the user gave for it.
 *
 * A reference may lead through several names: $Target, then $DBConnectionDW, then DW. The user may configure any of
 * them. Results live in the arena of the settings.
 */
#pragma once

#include "session/settings.h"

typedef struct {
    pst_text_list names; /* at least one, in the order in which they lead to each other */
    const char *vendor;  /* the export's word for the database; may be empty */
    bool ends_in_url;    /* by mistake; it is not among the names */
} pst_connection_route;

/* text is a value of Connection Information. When it is empty, the session's reference for the instance counts, else a
 * qualifier's DBDNAME, else $Target. session holds the session's settings. */
pst_connection_route pst_route_connection(const pst_job_settings *settings, const pst_properties *session,
                                          const pst_instance *instance, const char *text);
/* The name to configure: the last. */
const char *pst_route_name(const pst_connection_route *route);

/* A flag for one of the names wins, then the service file, then * in the same order. The URL stays NULL when nothing
 * serves the route. */
PST_MUST_USE pst_status pst_choose_connection(const pst_options *options, const pst_connection_route *route,
                                              pst_arena *arena, pst_connection *connection, pst_error *error);
/* Says how to configure the route, and yields PST_INVALID. */
PST_MUST_USE pst_status pst_refuse_connection(const pst_options *options, const pst_connection_route *route,
                                              pst_arena *arena, pst_error *error);

/* Fails if a path on HDFS holds what may be a secret, since paths are shown. */
PST_MUST_USE pst_status pst_check_hdfs_path(const char *path, pst_error *error);
/* For hdfs://NAME/PATH, the connection of that name; for webhdfs://USER@HOST/PATH, one that is made from it. A path
 * that starts with /~/ is replaced by one in the URL's folder, or else in the user's home. */
PST_MUST_USE pst_status pst_choose_hdfs(const pst_options *options, const char **path, pst_arena *arena,
                                        const pst_connection **connection, pst_error *error);
