#include "cluster/briefing_form.h"

#include "mask/rule.h"

#include <sys/stat.h>

/* The driver sends its own program to the tasks, so this differs only where something else was run by hand. */
static const char version[] = "penstock briefing 1";
const char *const pst_briefed_variables[] = {"TZ", PST_MASK_SECRET_VARIABLE};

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

static void exchange_all(channel *self, pst_cluster *cluster, pst_briefed_session *session, pst_briefing_rest *rest)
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
    for (size_t i = 0; i < PST_BRIEFED_VARIABLE_COUNT; i++)
        exchange_text(self, &rest->values[i]);
    exchange_text(self, &rest->job_identity);
    EXCHANGE(self, rest->has_parent);
    EXCHANGE(self, rest->plan_shape);
    EXCHANGE_LENGTH(self, rest->addresses);
    PST_EACH (address, rest->addresses)
        exchange_text(self, address);
}

void pst_pack_briefing(const pst_cluster *cluster, pst_briefed_session *session, pst_briefing_rest *rest,
                       pst_buffer *briefing)
{
    pst_cluster model = *cluster;
    pst_put_text(briefing, version);
    exchange_all(&(channel){.buffer = briefing}, &model, session, rest);
}

pst_status pst_unpack_briefing(pst_packed briefing, pst_cluster *cluster, pst_briefed_session *session,
                               pst_briefing_rest *rest, pst_error *error)
{
    if (briefing.length < sizeof(uint64_t) + sizeof version ||
        memcmp(briefing.bytes + sizeof(uint64_t), version, sizeof version) != 0)
        return pst_fail(error, PST_INVALID, "the input is no %s", version);
    pst_take_text(&briefing);
    exchange_all(&(channel){.packed = briefing, .arena = &session->arena}, cluster, session, rest);
    return PST_OK;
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

uint64_t pst_plan_shape(const pst_blueprint *blueprint)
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

const char *pst_job_identity(const pst_job *job, pst_arena *arena)
{
    const pst_folder *folder = job->session ? job->session->folder : job->mapping->folder;
    folder = job->workflow ? job->workflow->folder : folder;
    const pst_workflow *holder = job->session ? job->session->parent : NULL;
    return pst_arena_format(arena, "%s\n%s\n%s\n%s\n%s", folder->file, folder->name,
                            job->workflow ? job->workflow->name : "", holder ? holder->name : "",
                            job->session ? job->name : pst_arena_format(arena, "mapping %s", job->mapping->name));
}

const char **pst_source_address(const pst_pipeline *pipeline)
{
    const pst_splitter *splitter = pipeline->source.methods->splitter;
    return splitter && splitter->address ? splitter->address(pipeline->source.self) : NULL;
}
