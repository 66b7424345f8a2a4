#include "testdata/run.h"

#include "base/file.h"
#include "testdata/alm/results.h"
#include "testdata/files/storage.h"
#include "testdata/generation/generation.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/target/in_place.h"

#include <inttypes.h>
#include <signal.h>

static pst_status run_source_scripts(pst_test_plan *plan, const char *key, pst_error *error)
{
    for (size_t i = 0; i < plan->places.count; i++) {
        pst_place *place = plan->places.items[i];
        pst_test_tables tables = {0};
        pst_text_list statements = {0};
        PST_EACH (table, plan->tables) {
            if ((*table)->from == place && (*table)->catalog && place != plan->scratch)
                *PST_APPEND(plan->arena, tables) = *table;
        }
        PST_TRY(pst_gather_scripts(plan, &tables, key, &statements, error));
        if (statements.count == 0)
            continue;
        PST_TRY(pst_place_open(plan, place, error));
        PST_TRY(pst_in_context(pst_database_execute_all(place->database, &statements, error), error, "%s", key));
    }
    return PST_OK;
}

static pst_status get_ready(pst_plan_run *run, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    PST_TRY(pst_plan_resolve(run, PST_FOR_LOADING, error));
    PST_TRY(pst_check_attachments(plan, true, error));
    if (pst_plan_has_masks(plan))
        PST_TRY(pst_mask_require_secret(error));
    PST_EACH (publication, run->publications) {
        if (!(*publication)->place->is_target)
            PST_TRY(pst_in_place_find_progress(*publication, error));
        run->was_resumed |= (*publication)->is_committed;
    }
    /* Everything else was published before the first batch. */
    if (run->was_resumed)
        return PST_OK;
    PST_TRY(run_source_scripts(plan, "pre_sql", error));
    PST_TRY(pst_generate_tables(plan, true, error));
    PST_TRY(pst_plan_choose(run, false, error));
    PST_TRY(pst_plan_compile(run, error));
    if (run->cluster.master) {
        run->cluster.job_name = run->job.workflow->folder->file;
        PST_TRY(pst_write_plan_job(run, &run->cluster.job_text, error));
        pst_cluster_attach(&run->cluster, &run->launch.options);
    }
    return pst_launch_admit(&run->launch, error);
}

static pst_status open_targets(const pst_plan_run *run, pst_error *error)
{
    PST_EACH (publication, run->publications) {
        PST_TRY(pst_publication_open(*publication, error));
        if (!(*publication)->place->is_target)
            PST_TRY(pst_in_place_lock(*publication, error));
    }
    PST_EACH (load, run->job.loads) {
        PST_EACH (output, (*load)->outputs) {
            if (!pst_path_is_hdfs(output->name))
                PST_TRY(pst_make_folders(pst_path_folder(run->plan->arena, output->name), error));
        }
    }
    return PST_OK;
}

static pst_status take_result(const pst_plan_run *run, const pst_session_result *session, pst_error *error)
{
    PST_EACH (load, run->job.loads) {
        pst_test_table *table = (*load)->table;
        if (strcmp((*load)->session->name, session->name) != 0)
            continue;
        PST_EACH (warning, session->warnings)
            pst_test_plan_warn(run->plan, "%s: %s", table->name, *warning);
        table->rows_written += session->rows_written;
        if (session->outcome != PST_SUCCEEDED)
            return pst_fail(error, PST_FAILED, "%s: %s: %s", run->plan->file->path, table->name,
                            session->failure ? session->failure : pst_task_status_name(session->outcome));
    }
    return PST_OK;
}

/* Where the source has no snapshot to share, a subset's rows may have changed since they were chosen. */
static pst_status check_counts(const pst_test_plan *plan, pst_error *error)
{
    PST_EACH (item, plan->tables) {
        const pst_test_table *table = *item;
        const pst_row_set *rows = table->rows;
        if (table->to && table->catalog && rows && rows->is_exact && !rows->is_whole &&
            rows->members.count != table->rows_written)
            return pst_fail(error, PST_FAILED,
                            "%s: %zu rows were chosen and %" PRIu64 " were read; the source has changed meanwhile",
                            table->name, rows->members.count, table->rows_written);
    }
    return PST_OK;
}

static pst_status run_job(pst_plan_run *run, pst_error *error)
{
    pst_launch_run(&run->launch, &run->result);
    /* What follows is transactional, so a signal may end it at once. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    pst_status status = PST_OK;
    pst_error later_fault;
    PST_EACH (session, run->result.sessions) {
        pst_status own = take_result(run, *session, status == PST_OK ? error : &later_fault);
        status = status == PST_OK ? own : status;
    }
    if (status == PST_OK && run->result.outcome != PST_SUCCEEDED)
        return pst_fail(error, PST_FAILED, "%s: %s", run->plan->file->path,
                        run->result.failure ? run->result.failure : pst_task_status_name(run->result.outcome));
    return status == PST_OK ? check_counts(run->plan, error) : status;
}

/* A snapshot would hold up a target in the same database, and Post SQL. */
static void release_sources(const pst_test_plan *plan)
{
    PST_EACH (place, plan->places) {
        bool is_written = false;
        PST_EACH (table, plan->tables)
            is_written |= (*table)->to == *place;
        if (!is_written)
            pst_place_close(*place);
    }
}

/* No target commits until all are ready to, and masking in place starts last. */
static pst_status publish(pst_plan_run *run, pst_error *error)
{
    PST_EACH (publication, run->publications) {
        PST_TRY(pst_publication_close(*publication, error));
        if (!(*publication)->place->is_target)
            PST_TRY(pst_in_place_start_progress(*publication, error));
    }
    PST_EACH (publication, run->publications) {
        if ((*publication)->place->is_target)
            PST_TRY(pst_publication_commit(*publication, error));
        if ((*publication)->is_committed)
            run->aftermath = "some targets have the new rows, and the others are as they were";
    }
    PST_EACH (load, run->job.loads) {
        PST_EACH (output, (*load)->outputs) {
            PST_TRY(pst_rename_stored_file(run->plan, output->value, output->name, error));
            run->aftermath = "some targets have the new rows, and the others are as they were";
        }
    }
    PST_EACH (publication, run->publications) {
        if (!(*publication)->place->is_target)
            PST_TRY(pst_publication_commit(*publication, error));
    }
    return PST_OK;
}

static void clean_up(const pst_plan_run *run)
{
    PST_EACH (publication, run->publications)
        pst_publication_clean_up(*publication);
    PST_EACH (load, run->job.loads) {
        PST_EACH (output, (*load)->outputs) {
            pst_remove_stored_file(run->plan, output->value);
            pst_remove_stored_file(run->plan, pst_arena_format(run->plan->arena, "%s.partial", output->value));
        }
    }
}

static pst_status load_targets(pst_plan_run *run, pst_error *error)
{
    run->aftermath = "no target has been changed";
    PST_EACH (publication, run->publications) {
        if (pst_place_is((*publication)->place, PST_VENDOR_HIVE))
            run->aftermath = "Hive has no transactions, so the tables that were loaded keep their new rows";
        else if (!(*publication)->may_alter)
            run->aftermath = "without work tables, the target keeps what was committed, and is incomplete";
    }
    pst_status status = open_targets(run, error);
    if (status == PST_OK)
        status = run_job(run, error);
    release_sources(run->plan);
    if (status == PST_OK)
        status = publish(run, error);
    clean_up(run);
    return status;
}

/* The record of masking in place outlasts a kill in Post SQL, but not a failure: a job that restores the real rows each
 * night would find it, and mask nothing. */
static pst_status conclude(pst_plan_run *run, pst_error *error)
{
    run->aftermath = "the targets are complete";
    pst_status status = run_source_scripts(run->plan, "post_sql", error);
    if (status == PST_OK)
        status = pst_attach_results(run->plan, error);
    PST_EACH (publication, run->publications) {
        if ((*publication)->place->is_target)
            continue;
        pst_error later_fault;
        pst_status own = pst_in_place_end_progress(*publication, status == PST_OK ? error : &later_fault);
        status = status == PST_OK ? own : status;
        run->aftermath = own == PST_OK ? "the masking is complete, and another run would mask it all again"
                                       : "the masking is complete, and another run will only finish this one";
    }
    return status;
}

pst_status pst_run_plan(pst_plan_run *run, pst_error *error)
{
    pst_status status = get_ready(run, error);
    run->has_started = status == PST_OK;
    if (status == PST_OK && !run->was_resumed)
        status = load_targets(run, error);
    pst_launch_close(&run->launch);
    PST_TRY(status);
    run->aftermath = NULL;
    PST_EACH (publication, run->publications) {
        if ((*publication)->place->is_target)
            continue;
        if (!(*publication)->is_committed)
            return pst_fail(error, PST_FAILED,
                            "the connection %s has not been masked, since another was unfinished; run its source in a "
                            "plan of its own",
                            (*publication)->place->connection.name);
        PST_TRY(pst_in_place_finish(*publication, error));
    }
    return conclude(run, error);
}
