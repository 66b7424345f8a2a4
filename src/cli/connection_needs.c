#include "cli/connection_needs.h"

#include "connect/database/database.h"
#include "connect/hdfs/hdfs.h"
#include "session/connection_uses.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_same_object(const char *name, const pst_folder *folder, const pst_entry *entry)
{
    return pst_same_name(name, entry->name) && pst_same_name(folder->name, entry->folder->name);
}

/* Whether one of the sessions runs the entry's session or mapping, or a copy of it from another file. */
static bool is_covered(const pst_repository *repository, const pst_entries *sessions, const pst_entry *entry)
{
    PST_EACH (other, *sessions) {
        pst_job job;
        pst_error ignored;
        if (!other->session)
            continue;
        if (entry->session &&
            (other->session == entry->session || is_same_object(other->session->name, other->session->folder, entry)))
            return true;
        if (!entry->session && pst_entry_job(repository, other, &job, &ignored) == PST_OK &&
            is_same_object(job.mapping->name, job.mapping->folder, entry))
            return true;
    }
    return false;
}

/* A session counts as its workflows run it, and a mapping by itself only if no session runs it. */
static pst_entries list_all_jobs(const pst_repository *repository, const char *folder, pst_arena *arena)
{
    static const pst_object_kind kinds[] = {PST_OBJECT_WORKFLOW, PST_OBJECT_SESSION, PST_OBJECT_MAPPING};
    pst_entries all = pst_catalog_list(repository, arena);
    pst_entries jobs = {0};
    for (size_t i = 0; i < PST_COUNT_OF(kinds); i++) {
        pst_entries wider = jobs;
        PST_EACH (entry, all) {
            if (entry->kind != kinds[i] || (folder && !pst_same_name(folder, entry->folder->name)) ||
                is_covered(repository, &wider, entry))
                continue;
            pst_entries parts = pst_entry_parts(repository, entry, arena);
            PST_EACH (part, parts)
                *PST_APPEND(arena, jobs) = *part;
        }
    }
    return jobs;
}

static pst_status list_jobs(const pst_repository *repository, pst_arguments *arguments, pst_entries *jobs,
                            pst_error *error)
{
    const pst_request *request = &arguments->request;
    if (request->workflow || request->session || request->mapping) {
        pst_entry chosen;
        pst_entries choices;
        PST_TRY(pst_catalog_choose(repository, request, &arguments->arena, &chosen, &choices, error));
        *jobs = pst_entry_parts(repository, &chosen, &arguments->arena);
        return PST_OK;
    }
    *jobs = list_all_jobs(repository, request->folder, &arguments->arena);
    if (request->folder && jobs->count == 0)
        return pst_fail(error, PST_INVALID, "there is no job in a folder named %s", request->folder);
    return PST_OK;
}

static void add_once(pst_text_list *list, const char *text, pst_arena *arena)
{
    PST_EACH (known, *list) {
        if (pst_same_name(*known, text))
            return;
    }
    if (*text)
        *PST_APPEND(arena, *list) = text;
}

static pst_connection_need *find_need(pst_connection_needs *needs, const pst_connection_route *route,
                                      pst_arguments *arguments)
{
    pst_connection_need found = {.state = PST_NEED_MISSING};
    pst_error error;
    if (pst_choose_connection(&arguments->options, route, &arguments->arena, &found.connection, &error) != PST_OK)
        found = (pst_connection_need){
            .connection = {.name = pst_route_name(route)},
            .state = PST_NEED_FAILED,
            .reason = pst_arena_text(&arguments->arena, error.message),
        };
    PST_EACH (need, *needs) {
        if (pst_same_name(need->connection.name, found.connection.name) && need->state == found.state)
            return need;
    }
    pst_connection_need *need = PST_APPEND(&arguments->arena, *needs);
    *need = found;
    return need;
}

static pst_status add_needs(const pst_repository *repository, const pst_entry *entry, pst_arguments *arguments,
                            pst_connection_needs *needs, pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    pst_job job;
    pst_connection_uses uses = {0};
    PST_TRY(pst_entry_job(repository, entry, &job, error));
    PST_TRY(pst_list_connection_uses(&job, &arguments->options, arena, &uses, error));
    PST_EACH (use, uses) {
        pst_connection_need *need = find_need(needs, &use->route, arguments);
        PST_EACH (name, use->route.names) {
            if (!pst_same_name(*name, need->connection.name))
                add_once(&need->aliases, *name, arena);
        }
        add_once(&need->vendors, use->route.vendor, arena);
        add_once(&need->roles, use->role, arena);
        add_once(&need->jobs, entry->name, arena);
    }
    return PST_OK;
}

static int compare_names(const void *left, const void *right)
{
    return strcasecmp(((const pst_connection_need *)left)->connection.name,
                      ((const pst_connection_need *)right)->connection.name);
}

pst_status pst_gather_connection_needs(const pst_repository *repository, pst_arguments *arguments,
                                       pst_connection_needs *needs, pst_text_list *problems, pst_error *error)
{
    pst_arena *arena = &arguments->arena;
    pst_entries jobs = {0};
    PST_TRY(list_jobs(repository, arguments, &jobs, error));
    PST_EACH (job, jobs) {
        if (add_needs(repository, job, arguments, needs, error) != PST_OK)
            add_once(problems,
                     pst_arena_format(arena, "%s: the connections of %s %s are not known: %s", job->folder->file,
                                      pst_object_kind_name(job->kind), job->name, error->message),
                     arena);
    }
    if (needs->count > 0)
        qsort(needs->items, needs->count, sizeof *needs->items, compare_names);
    return PST_OK;
}

static pst_status ask_hdfs(const pst_connection *connection, const char **server, pst_error *error)
{
    pst_hdfs *client;
    pst_hdfs_file root;
    *server = "HDFS";
    PST_TRY(pst_hdfs_open(connection, &client, error));
    pst_status status = pst_hdfs_look(client, "/", &root, error);
    pst_hdfs_close(client);
    return status;
}

static pst_status connect_once(const pst_connection *connection, bool is_unicode, const char **server, pst_error *error)
{
    if (pst_url_scheme(connection->url) == PST_SCHEME_WEBHDFS)
        return ask_hdfs(connection, server, error);
    pst_rules rules = {.is_unicode = is_unicode};
    pst_database_spec spec = {connection, PST_DATABASE_READ, &rules, P_tmpdir};
    pst_database *database;
    PST_TRY(pst_database_open(&spec, &database, error));
    *server = pst_database_dialect(database)->name;
    pst_status status = pst_database_begin(database, error);
    pst_database_close(database);
    return status;
}

void pst_try_connection(const pst_connection_needs *needs, pst_connection_need *need, pst_arguments *arguments)
{
    if (!need->connection.url)
        return;
    for (const pst_connection_need *earlier = needs->items; earlier < need; earlier++) {
        if (earlier->connection.url && pst_connections_are_alike(&earlier->connection, &need->connection)) {
            need->state = earlier->state;
            need->server = earlier->server;
            need->reason = earlier->reason;
            return;
        }
    }
    pst_error error;
    pst_status status = connect_once(&need->connection, arguments->options.is_unicode, &need->server, &error);
    need->state = status == PST_OK ? PST_NEED_CONNECTED : PST_NEED_FAILED;
    need->reason = status == PST_OK ? NULL : pst_arena_text(&arguments->arena, error.message);
}
