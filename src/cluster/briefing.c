#include "cluster/briefing.h"

#include "base/machine.h"
#include "connect/database/url.h"
#include "format/export.h"
#include "format/job/job.h"
#include "mask/rule.h"
#include "workflow/catalog.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The driver sends its own program to the tasks, so this differs only where something else was run by hand. */
static const char version[] = "penstock briefing 1";
static const char *const variables[] = {"TZ", PST_MASK_SECRET_VARIABLE};

/* Each exchange_ call puts its value when there is a buffer and takes it otherwise, so the two cannot disagree. */
typedef struct {
    pst_buffer *buffer;
    pst_packed packed;
    pst_arena *arena;
} channel;

static void exchange_bytes(channel *self, void *value, size_t size)
{
    if (self->buffer)
        pst_put_bytes(self->buffer, value, size);
    else
        pst_take_into(&self->packed, value, size);
}

static void exchange_text(channel *self, const char **text)
{
    if (self->buffer)
        pst_put_text(self->buffer, *text);
    else
        *text = pst_take_text(&self->packed);
}

#define EXCHANGE(self, value) exchange_bytes((self), &(value), sizeof(value))

static void *exchange_length(channel *self, void *items, size_t *count, size_t *capacity, size_t item_size)
{
    EXCHANGE(self, *count);
    *capacity = *count;
    return self->buffer ? items : pst_arena_take_zeroed(self->arena, *count * item_size);
}

/* Comes before the items of a list. */
#define EXCHANGE_LENGTH(self, list)                                                                                    \
    ((list).items = exchange_length((self), (list).items, &(list).count, &(list).capacity, sizeof *(list).items))

static void exchange_settings(channel *self, pst_settings *settings)
{
    EXCHANGE_LENGTH(self, *settings);
    PST_EACH (setting, *settings) {
        exchange_text(self, &setting->name);
        exchange_text(self, &setting->value);
    }
}

static void exchange_connections(channel *self, pst_connections *connections)
{
    EXCHANGE_LENGTH(self, *connections);
    PST_EACH (connection, *connections) {
        exchange_text(self, &connection->name);
        exchange_text(self, &connection->url);
        exchange_text(self, &connection->connection_sql);
        exchange_text(self, &connection->transaction_sql);
    }
}

static void exchange_options(channel *self, pst_options *options)
{
    exchange_text(self, &options->root);
    exchange_text(self, &options->source_dir);
    exchange_text(self, &options->target_dir);
    exchange_text(self, &options->service.name);
    exchange_settings(self, &options->parameters);
    exchange_connections(self, &options->connections);
    exchange_connections(self, &options->service.connections);
    EXCHANGE_LENGTH(self, options->overrides);
    PST_EACH (override, options->overrides) {
        exchange_text(self, &override->instance);
        exchange_text(self, &override->name);
        exchange_text(self, &override->value);
    }
    EXCHANGE(self, options->is_unicode);
    EXCHANGE(self, options->is_mode_chosen);
    EXCHANGE(self, options->no_commands);
    EXCHANGE(self, options->clock);
    EXCHANGE(self, options->memory_bytes);
}

/* What is neither in the session nor in the cluster. */
typedef struct {
    const char *folder;
    const char *values[PST_COUNT_OF(variables)];
    const char *job_identity;
    bool has_parent;
    uint64_t plan_shape;
    pst_text_list addresses; /* of the databases that tasks read, in the order of the pipelines */
} setting_out;

static void exchange_all(channel *self, pst_cluster *cluster, pst_briefed_session *session, setting_out *rest)
{
    EXCHANGE_LENGTH(self, cluster->files);
    PST_EACH (file, cluster->files)
        exchange_text(self, file);
    exchange_text(self, &cluster->only_workflow);
    exchange_text(self, &cluster->job_name);
    exchange_text(self, &cluster->job_text);
    EXCHANGE(self, cluster->stamp);
    exchange_options(self, &session->options);
    exchange_text(self, &session->job.name);
    EXCHANGE(self, session->job.workflow_start);
    EXCHANGE(self, session->job.run.id);
    exchange_text(self, &session->job.run.instance);
    EXCHANGE(self, session->job.is_resumed);
    exchange_settings(self, &session->parent);
    exchange_settings(self, &session->held.file_values);
    exchange_settings(self, &session->held.own_file_values);
    exchange_settings(self, &session->held.start_texts);
    EXCHANGE(self, session->held.session_start);
    exchange_text(self, &session->work_folder);
    exchange_text(self, &session->run.scratch_folder);
    EXCHANGE(self, session->run.batch_rows);
    EXCHANGE(self, session->run.source_row_type);
    exchange_text(self, &rest->folder);
    for (size_t i = 0; i < PST_COUNT_OF(variables); i++)
        exchange_text(self, &rest->values[i]);
    exchange_text(self, &rest->job_identity);
    EXCHANGE(self, rest->has_parent);
    EXCHANGE(self, rest->plan_shape);
    EXCHANGE_LENGTH(self, rest->addresses);
    PST_EACH (address, rest->addresses)
        exchange_text(self, address);
}

static uint64_t finish_checksum(pst_buffer *facts)
{
    uint64_t checksum = pst_checksum(facts->bytes, facts->length);
    pst_buffer_free(facts);
    return checksum;
}

static void put_stamp(pst_buffer *stamps, const char *path)
{
    struct stat facts;
    bool exists = path && stat(path, &facts) == 0;
    pst_put_number(stamps, exists ? (uint64_t)facts.st_size : 0);
    pst_put_number(stamps, exists ? (uint64_t)facts.st_mtime : 0);
}

uint64_t pst_stamp_files(const pst_cluster *cluster, const pst_service *service)
{
    pst_buffer stamps = {0};
    put_stamp(&stamps, service->path);
    PST_EACH (file, cluster->files)
        put_stamp(&stamps, *file);
    return finish_checksum(&stamps);
}

static uint64_t shape_of(const pst_blueprint *blueprint)
{
    pst_buffer facts = {0};
    PST_EACH (stream, blueprint->plan.streams) {
        pst_put_number(&facts, (*stream)->column_count);
        pst_put_number(&facts, (*stream)->edge_count);
        PST_EACH (step, (*stream)->steps)
            pst_put_text(&facts, step->tally ? step->tally->name : NULL);
    }
    PST_EACH (pipeline, blueprint->plan.pipelines)
        pst_put_number(&facts, (*pipeline)->is_row_by_row);
    PST_EACH (node, blueprint->binder.nodes) {
        PST_EACH (port, (*node)->ports) {
            pst_put_number(&facts, port->column);
            pst_put_number(&facts, port->type.kind);
        }
    }
    return finish_checksum(&facts);
}

static const char *identify(const pst_job *job, pst_arena *arena)
{
    const pst_folder *folder = job->session ? job->session->folder : job->mapping->folder;
    folder = job->workflow ? job->workflow->folder : folder;
    const pst_workflow *holder = job->session ? job->session->parent : NULL;
    return pst_arena_format(arena, "%s\n%s\n%s\n%s\n%s", folder->file, folder->name,
                            job->workflow ? job->workflow->name : "", holder ? holder->name : "",
                            job->session ? job->name : pst_arena_format(arena, "mapping %s", job->mapping->name));
}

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

/* NULL unless tasks read its source from a database. */
static const char **address_of(const pst_pipeline *pipeline)
{
    const pst_splitter *splitter = pipeline->source.methods->splitter;
    return splitter && splitter->address ? splitter->address(pipeline->source.self) : NULL;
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
    setting_out rest = {.folder = getcwd(folder, sizeof folder) ? folder : "/", .has_parent = job->parent != NULL};
    for (size_t i = 0; i < PST_COUNT_OF(variables); i++)
        rest.values[i] = getenv(variables[i]);
    rest.job_identity = identify(job, arena);
    rest.plan_shape = shape_of(blueprint);
    PST_EACH (pipeline, blueprint->plan.pipelines) {
        if (address_of(*pipeline))
            *PST_APPEND(arena, rest.addresses) = *address_of(*pipeline);
    }
    pst_cluster model = *cluster;
    pst_put_text(briefing, version);
    exchange_all(&(channel){.buffer = briefing}, &model, session, &rest);
}

static pst_status enter_surroundings(const setting_out *rest, pst_briefed_session *session, pst_error *error)
{
    if (chdir(rest->folder) != 0)
        return pst_fail_system(error, "every host must share the driver's folder, %s", rest->folder);
    for (size_t i = 0; i < PST_COUNT_OF(variables); i++) {
        if (rest->values[i])
            setenv(variables[i], rest->values[i], true);
        else
            unsetenv(variables[i]);
    }
    tzset();
    pst_options *options = &session->options;
    pst_connections connections = options->service.connections;
    PST_TRY(pst_service_load(options->root, options->service.name, &session->arena, &options->service, error));
    options->service.connections = connections;
    options->threads = 1;
    size_t share = pst_available_memory() / 2 / pst_usable_cores();
    options->memory_bytes = share < options->memory_bytes ? share : options->memory_bytes;
    return PST_OK;
}

static pst_status load_model(const pst_cluster *cluster, pst_briefed_session *session, pst_error *error)
{
    if (pst_stamp_files(cluster, &session->options.service) != cluster->stamp)
        return pst_fail(error, PST_FAILED,
                        "an export, a job or the service file has changed since the run began, or this host lacks it");
    pst_repository *repository = &session->repository;
    if (cluster->job_text)
        return pst_job_read(repository, cluster->job_name, cluster->job_text, error);
    pst_text_list exports = {0};
    pst_text_list jobs = {0};
    pst_text_list problems = {0};
    PST_EACH (file, cluster->files) {
        pst_text_list *kind = pst_job_has_extension(*file) ? &jobs : &exports;
        *PST_APPEND(&session->arena, *kind) = *file;
    }
    if (!cluster->only_workflow || jobs.count > 0 ||
        !pst_export_load_workflow(repository, &exports, cluster->only_workflow))
        pst_export_load_all(repository, &exports, 1, &session->arena, &problems);
    if (problems.count == 0)
        pst_job_files_load(repository, &jobs, &problems);
    return problems.count == 0 ? PST_OK : pst_fail(error, PST_FAILED, "%s", problems.items[0]);
}

static pst_status find_job(const char *identity, pst_briefed_session *session, pst_error *error)
{
    pst_entries entries = pst_catalog_list(&session->repository, &session->arena);
    PST_EACH (entry, entries) {
        pst_entries parts = pst_entry_parts(&session->repository, entry, &session->arena);
        PST_EACH (part, parts) {
            pst_job job = {&session->repository, part->mapping, part->session,
                           part->workflow,       part->task,    .name = part->name};
            if (strcmp(identify(&job, &session->arena), identity) != 0)
                continue;
            job.name = session->job.name;
            job.workflow_start = session->job.workflow_start;
            job.run = session->job.run;
            job.is_resumed = session->job.is_resumed;
            session->job = job;
            return job.session ? pst_require_mapping(job.repository, job.session, &session->job.mapping, error)
                               : PST_OK;
        }
    }
    return pst_fail(error, PST_FAILED, "the task cannot find %s in what it has loaded", session->job.name);
}

pst_status pst_follow_briefing(pst_packed briefing, pst_briefed_session *session, pst_error *error)
{
    if (briefing.length < sizeof(uint64_t) + sizeof version ||
        memcmp(briefing.bytes + sizeof(uint64_t), version, sizeof version) != 0)
        return pst_fail(error, PST_INVALID, "the input is no %s", version);
    pst_take_text(&briefing);
    pst_cluster cluster = {0};
    setting_out rest = {0};
    exchange_all(&(channel){.packed = briefing, .arena = &session->arena}, &cluster, session, &rest);
    PST_TRY(enter_surroundings(&rest, session, error));
    PST_TRY(load_model(&cluster, session, error));
    PST_TRY(find_job(rest.job_identity, session, error));
    session->job.parent = rest.has_parent ? &session->parent : NULL;
    session->job.held = &session->held;
    session->blueprint = (pst_blueprint){
        .job = &session->job,
        .options = &session->options,
        .is_for_run = true,
        .arena = &session->arena,
        .findings = &session->findings,
    };
    pst_blueprint_build(&session->blueprint);
    if (session->findings.count > 0)
        return pst_fail(error, PST_FAILED, "%s", session->findings.items[0].message);
    if (shape_of(&session->blueprint) != rest.plan_shape)
        return pst_fail(error, PST_FAILED,
                        "the task's plan differs from the driver's; run this session without --spark");
    PST_EACH (pipeline, session->blueprint.plan.pipelines) {
        if (address_of(*pipeline))
            *address_of(*pipeline) = *rest.addresses.items++;
    }
    return PST_OK;
}
