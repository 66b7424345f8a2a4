#include "cluster/cluster.h"

#include "base/leftovers.h"
#include "cluster/briefing.h"
#include "cluster/dispatch.h"
#include "engine/exchange/blocks.h"

pst_status pst_cluster_check(pst_error *error)
{
    pst_arena arena = {0};
    const char *path;
    pst_status status = pst_spark_find(&arena, &path, error);
    pst_arena_free(&arena);
    return status;
}

pst_text_list pst_cluster_explain(const pst_blueprint *blueprint)
{
    pst_fragments fragments = pst_plan_fragments(blueprint);
    return pst_explain_fragments(&fragments, blueprint->arena);
}

static void add_broadcasters(const pst_dispatcher *self)
{
    pst_plan *plan = &self->blueprint->plan;
    pst_text_list paths = {0};
    PST_EACH (fragment, self->fragments) {
        for (size_t i = 0; fragment->has_tasks && i < fragment->broadcasts.count; i++) {
            const pst_placed_step *keeper = &fragment->broadcasts.items[i];
            const char *path = pst_broadcast_path(self->folder, plan, keeper);
            if (pst_is_one_of(path, paths.items, paths.count))
                continue;
            *PST_APPEND(plan->arena, paths) = path;
            pst_stream_add_step(plan, keeper->stream, pst_broadcaster_new(keeper->spread, path, plan->arena));
        }
    }
}

static void release(void *dispatcher)
{
    pst_dispatcher *self = dispatcher;
    pst_spark_stop(&self->spark);
}

static pst_status start_spark(const pst_cluster *cluster, pst_dispatcher *self, pst_error *error)
{
    const pst_blueprint *blueprint = self->blueprint;
    pst_path log = {0};
    const char *log_name = pst_arena_format(blueprint->arena, "%s.spark.txt", blueprint->job->name);
    PST_TRY(pst_job_path(blueprint->settings, "$PMSessionLogDir", log_name, PST_PATH_OTHER, "SessLogs", &log, error));
    PST_TRY(pst_make_folders(pst_path_folder(blueprint->arena, log.path), error));
    self->spark = (pst_spark){blueprint->arena, cluster->master, blueprint->job->name, log.path,
                              .stop_requested = blueprint->options->stop_requested};
    pst_buffer briefing = {0};
    pst_write_briefing(cluster, blueprint, self->folder, &briefing);
    pst_status status = pst_spark_start(&self->spark, &briefing, error);
    pst_buffer_free(&briefing);
    PST_TRY(status);
    /* A task that only builds the plan, so that a host which cannot is found before a target is touched. */
    PST_TRY(pst_write_orders(self->folder, "trial", &(pst_orders){0}, blueprint->arena, error));
    return pst_spark_run(&self->spark, (pst_spark_stage){.name = "trial", .task_count = 1}, error);
}

static pst_status take_over(void *cluster, pst_blueprint *blueprint, pst_error *error)
{
    pst_arena *arena = blueprint->arena;
    pst_dispatcher *self = PST_NEW(arena, pst_dispatcher);
    *self = (pst_dispatcher){.blueprint = blueprint, .fragments = pst_plan_fragments(blueprint)};
    pst_text_list lines = pst_explain_fragments(&self->fragments, arena);
    PST_EACH (line, lines)
        pst_run_log(blueprint->run, PST_SPARK_THREAD, "%s", *line);
    bool has_tasks = false;
    PST_EACH (fragment, self->fragments)
        has_tasks = has_tasks || fragment->has_tasks;
    if (!has_tasks)
        return PST_OK;
    PST_TRY(pst_make_folders(blueprint->run->scratch_folder, error));
    PST_TRY(pst_make_scratch_folder(blueprint->run->scratch_folder, "spark", arena, &self->folder, error));
    pst_arena_defer(arena, release, self);
    PST_TRY(start_spark(cluster, self, error));
    add_broadcasters(self);
    self->shuffled = PST_NEW_ARRAY(arena, pst_shuffled_rows, self->fragments.count);
    self->runner = (pst_pipeline_runner){self, pst_dispatch_pipeline};
    blueprint->plan.runner = &self->runner;
    return PST_OK;
}

void pst_cluster_attach(pst_cluster *cluster, pst_options *options)
{
    cluster->stamp = pst_stamp_files(cluster, &options->service);
    cluster->delegate = (pst_delegate){cluster, take_over};
    options->delegate = &cluster->delegate;
}
