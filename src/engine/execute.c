#include "engine/execute.h"

#include "base/threads.h"
#include "engine/worker.h"

pst_status pst_plan_open_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error)
{
    PST_EACH (pipeline, plan->pipelines) {
        pst_source source = (*pipeline)->source;
        pst_cost_work_for((*pipeline)->cost);
        if ((*pipeline)->stream->group == group && source.methods->open)
            PST_TRY(source.methods->open(source.self, run, error));
    }
    PST_EACH (pipeline, plan->pipelines) {
        pst_source source = (*pipeline)->source;
        if ((*pipeline)->stream->group == group && source.methods->check)
            PST_TRY(source.methods->check(source.self, run, error));
    }
    PST_EACH (stream, plan->streams) {
        PST_EACH (step, (*stream)->steps) {
            pst_cost_work_for(step->tally ? &step->tally->cost : NULL);
            if ((*stream)->group == group && step->methods->open)
                PST_TRY(step->methods->open(step->self, run, error));
        }
    }
    return PST_OK;
}

static bool all_have_run(const pst_pipelines *pipelines)
{
    PST_EACH (pipeline, *pipelines) {
        if (!(*pipeline)->has_run)
            return false;
    }
    return true;
}

/* Lookup caches come first, so that none sees a row that its own group has written. */
static pst_pipeline *next_pipeline(const pst_plan *plan, size_t group)
{
    pst_pipeline *first = NULL;
    PST_EACH (item, plan->pipelines) {
        pst_pipeline *pipeline = *item;
        if (pipeline->stream->group != group || pipeline->has_run || !all_have_run(&pipeline->waits_for))
            continue;
        if (pipeline->tally && pipeline->tally->role == PST_ROLE_LOOKUP_READER)
            return pipeline;
        first = first ? first : pipeline;
    }
    return first;
}

typedef struct {
    pst_pipelines pipelines;
    const pst_run *run;
} hastening;

static void hasten_one(void *context, size_t piece)
{
    const hastening *some = context;
    pst_source source = some->pipelines.items[piece]->source;
    source.methods->hasten(source.self, some->run);
}

/* The databases work on the queries of the next few caches at once. Their rows are then read in the usual order. */
static void hasten_next_caches(const pst_plan *plan, size_t group, const pst_run *run)
{
    hastening some = {.run = run};
    PST_EACH (item, plan->pipelines) {
        pst_pipeline *pipeline = *item;
        if (pipeline->stream->group != group || !pipeline->is_pre_built || some.pipelines.count == plan->most_hastened)
            continue;
        pipeline->is_pre_built = false;
        *PST_APPEND(plan->arena, some.pipelines) = pipeline;
    }
    pst_parallel_for(some.pipelines.count, some.pipelines.count, hasten_one, &some);
}

static bool was_last_feeder(const pst_stream *stream, const pst_pipeline *pipeline)
{
    PST_EACH (feeder, stream->feeders) {
        if (*feeder == pipeline)
            return all_have_run(&stream->feeders);
    }
    return false;
}

static pst_status noted_failure(const pst_run *run, pst_error *error)
{
    return run->has_failed ? pst_fail(error, PST_FAILED, "%s", run->failure.message) : PST_OK;
}

static pst_status finish_streams(const pst_plan *plan, const pst_pipeline *pipeline, pst_run *run, pst_error *error)
{
    PST_TRY(noted_failure(run, error));
    PST_EACH (stream, plan->streams) {
        if (!was_last_feeder(*stream, pipeline))
            continue;
        PST_EACH (step, (*stream)->steps) {
            pst_cost_work_for(step->tally ? &step->tally->cost : NULL);
            if (step->methods->finish)
                PST_TRY(step->methods->finish(step->self, run, error));
            PST_TRY(noted_failure(run, error));
        }
    }
    return PST_OK;
}

static void close_source(pst_pipeline *pipeline)
{
    if (pipeline->source.methods->close)
        pipeline->source.methods->close(pipeline->source.self);
}

static pst_end run_pipeline(const pst_plan *plan, pst_pipeline *pipeline, pst_run *run, pst_error *error)
{
    const pst_pipeline_runner *runner = plan->runner;
    return runner ? runner->run(runner->self, pipeline, error) : pst_pipeline_run(plan, pipeline, run, error);
}

pst_end pst_plan_run_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error)
{
    pst_end end = PST_END_OF_INPUT;
    for (pst_pipeline *pipeline = next_pipeline(plan, group); pipeline; pipeline = next_pipeline(plan, group)) {
        /* Once reading has stopped no other reader starts, but kept rows still move on. */
        bool is_skipped = end != PST_END_OF_INPUT && pipeline->tally;
        if (pipeline->is_pre_built && !is_skipped)
            hasten_next_caches(plan, group, run);
        pst_end pipeline_end = is_skipped ? PST_END_OF_INPUT : run_pipeline(plan, pipeline, run, error);
        pipeline->has_run = true;
        close_source(pipeline);
        if (pipeline_end != PST_END_OF_INPUT)
            end = pipeline_end;
        /* A total or a sort of half the input would be wrong rows to a session that is to resume. */
        if (end == PST_END_FAILURE || (end != PST_END_OF_INPUT && run->statements))
            return end;
        if (finish_streams(plan, pipeline, run, error) != PST_OK)
            return PST_END_FAILURE;
    }
    return end;
}

pst_status pst_plan_conclude_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error)
{
    PST_EACH (pipeline, plan->pipelines) {
        pst_source source = (*pipeline)->source;
        if ((*pipeline)->stream->group == group && source.methods->conclude)
            PST_TRY(source.methods->conclude(source.self, run, error));
    }
    return PST_OK;
}

pst_status pst_plan_reopen_group(pst_plan *plan, size_t group, pst_run *run, pst_error *error)
{
    PST_EACH (pipeline, plan->pipelines) {
        pst_source source = (*pipeline)->source;
        if ((*pipeline)->stream->group == group && source.methods->conclude && source.methods->open)
            PST_TRY(source.methods->open(source.self, run, error));
    }
    return PST_OK;
}

void pst_plan_close(pst_plan *plan)
{
    pst_cost_work_for(NULL);
    PST_EACH (pipeline, plan->pipelines) {
        if (!(*pipeline)->has_run)
            close_source(*pipeline);
    }
    PST_EACH (stream, plan->streams) {
        PST_EACH (step, (*stream)->steps) {
            if (step->methods->close)
                step->methods->close(step->self);
        }
    }
}
