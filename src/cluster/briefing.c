/* The driver's side of a briefing. */
#include "cluster/briefing_form.h"
#include "connect/database/url.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* The vendor decides where a Lookup's cache has its NULLs. A saved cache names its SQLite file, which is no secret. */
static const char *vendor_alone(const char *url, size_t number, pst_arena *arena)
{
    if (pst_url_scheme(url) == PST_SCHEME_SQLITE)
        return url;
    if (pst_url_scheme(url) != PST_SCHEME_ODBC)
        return pst_arena_format(arena, "%.*s://withheld%zu", (int)strcspn(url, ":"), url, number);
    const char *driver = "";
    pst_odbc_attributes attributes = pst_url_attributes(url, arena);
    PST_EACH (attribute, attributes) {
        if (pst_same_name(attribute->key, "Driver"))
            driver = pst_replace_all(attribute->value, "}", "}}", arena);
    }
    return pst_arena_format(arena, "odbc:Driver={%s};Withheld=%zu", driver, number);
}

/* Equal URLs stay equal, since what is shared on one database shapes the plan. */
static pst_connections without_addresses(const pst_connections *connections, pst_text_list *urls, pst_arena *arena)
{
    pst_connections bare = {0};
    PST_EACH (connection, *connections) {
        const char *url = connection->url;
        pst_error unset;
        if (pst_service_expand(connection->url, arena, &url, &unset) != PST_OK)
            url = connection->url;
        size_t number = 0;
        while (number < urls->count && strcmp(urls->items[number], url) != 0)
            number++;
        if (number == urls->count)
            *PST_APPEND(arena, *urls) = url;
        pst_connection *added = PST_APPEND(arena, bare);
        *added = *connection;
        added->url = *url ? vendor_alone(url, number, arena) : "";
    }
    return bare;
}

void pst_write_briefing(const pst_cluster *cluster, const pst_blueprint *blueprint, const char *work_folder,
                        pst_buffer *briefing)
{
    pst_arena *arena = blueprint->arena;
    const pst_job *job = blueprint->job;
    pst_briefed_session *session = PST_NEW(arena, pst_briefed_session);
    session->options = *blueprint->options;
    session->options.clock = blueprint->rules.clock;
    pst_text_list urls = {0};
    session->options.connections = without_addresses(&blueprint->options->connections, &urls, arena);
    session->options.service.connections = without_addresses(&blueprint->options->service.connections, &urls, arena);
    session->job = *job;
    session->parent = job->parent ? *job->parent : session->parent;
    pst_job_hold_files(blueprint->settings, &session->held);
    PST_EACH (parameter, blueprint->parameters)
        pst_settings_put(&session->held.start_texts, (*parameter)->name, (*parameter)->text, arena);
    session->held.session_start = blueprint->rules.session_start;
    session->work_folder = work_folder;
    session->run.scratch_folder = blueprint->run->scratch_folder;
    session->run.batch_rows = blueprint->run->batch_rows;
    session->run.source_row_type = blueprint->run->source_row_type;

    char folder[PATH_MAX];
    pst_briefing_rest rest = {.folder = getcwd(folder, sizeof folder) ? folder : "/",
                              .has_parent = job->parent != NULL};
    for (size_t i = 0; i < PST_BRIEFED_VARIABLE_COUNT; i++)
        rest.values[i] = getenv(pst_briefed_variables[i]);
    rest.job_identity = pst_job_identity(job, arena);
    rest.plan_shape = pst_plan_shape(blueprint);
    PST_EACH (pipeline, blueprint->plan.pipelines) {
        if (pst_source_address(*pipeline))
            *PST_APPEND(arena, rest.addresses) = *pst_source_address(*pipeline);
    }
    pst_pack_briefing(cluster, session, &rest, briefing);
}
