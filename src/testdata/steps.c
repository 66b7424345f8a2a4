/* From a plan that was read to a job that is checked, and the two uses of that which write to no target. */
#include "format/job/job.h"
#include "testdata/alm/results.h"
#include "testdata/generation/generation.h"
#include "testdata/masks/masks.h"
#include "testdata/places.h"
#include "testdata/run.h"
#include "testdata/tables.h"
#include "testdata/target/in_place.h"
#include "testdata/target/matching.h"
#include "workflow/check.h"

pst_status pst_plan_resolve(pst_plan_run *run, pst_job_purpose purpose, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    run->job = (pst_test_job){plan, purpose, &run->criteria, .publications = &run->publications};
    PST_TRY(pst_admit_generation(plan, error));
    PST_TRY(pst_list_tables(plan, error));
    PST_TRY(pst_list_relations(plan, error));
    PST_TRY(pst_read_criteria(plan, &run->criteria, error));
    PST_TRY(pst_assign_masks(plan, error));
    PST_TRY(pst_match_targets(plan, error));
    PST_TRY(pst_close_gaps(plan, error));
    bool has_work = false;
    PST_EACH (table, plan->tables)
        has_work |= (*table)->to != NULL;
    if (!has_work)
        return pst_refuse_setting(plan, &plan->file->level, "in_place", error,
                                  "the plan is in place and masks nothing");
    return pst_prepare_publications(plan, purpose == PST_FOR_EMITTING, &run->publications, error);
}

static bool is_only_read(const pst_test_plan *plan, const pst_place *place)
{
    bool is_read = false;
    PST_EACH (table, plan->tables) {
        if ((*table)->to == place)
            return false;
        is_read |= (*table)->from == place;
    }
    return is_read && !place->folder && place != plan->scratch;
}

pst_status pst_plan_choose(pst_plan_run *run, bool stages_files, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    PST_EACH (place, plan->places) {
        if (is_only_read(plan, *place))
            PST_TRY(pst_place_take_snapshot(plan, *place, error));
    }
    if (stages_files || run->criteria.count > 0)
        PST_TRY(pst_stage_files(plan, error));
    if (run->criteria.count > 0)
        PST_TRY(pst_choose_rows(plan, &run->criteria, error));
    return pst_fit_masks(plan, error);
}

pst_status pst_plan_compile(pst_plan_run *run, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    PST_EACH (publication, run->publications) {
        PST_TRY(pst_write_statements(*publication, error));
        if (!(*publication)->place->is_target)
            pst_in_place_add_opening(*publication);
    }
    PST_TRY(pst_build_test_job(&run->job, error));
    const pst_workflow *workflow = run->job.workflow;
    pst_entry entry = {PST_OBJECT_WORKFLOW, workflow->name, workflow->folder, .workflow = workflow};
    run->launch = (pst_launch){plan->repository, entry, plan->options, .arena = plan->arena};
    run->launch.options.connections = pst_test_connections(plan);
    size_t most_sessions = pst_level_count(&plan->file->level, "max_parallel_sessions");
    if (most_sessions > 0)
        run->launch.options.parallel_sessions = most_sessions;
    pst_findings findings = {0};
    pst_error no_secret;
    /* Only a run needs the secret, and has asked for it. */
    bool is_for_run = run->job.purpose == PST_FOR_LOADING && pst_mask_require_secret(&no_secret) == PST_OK;
    if (is_for_run || !pst_plan_has_masks(plan))
        PST_TRY(pst_launch_check(&run->launch, &findings, error));
    else
        pst_entry_check(plan->repository, &entry, &run->launch.options, false, plan->arena, &findings,
                        &(pst_text_list){0});
    return findings.count == 0 ? PST_OK
                               : pst_fail(error, PST_INVALID, "%s: %s", plan->file->path, findings.items[0].message);
}

pst_status pst_preview_plan(pst_plan_run *run, pst_sample_list *samples, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    PST_TRY(pst_plan_resolve(run, PST_FOR_LOADING, error));
    PST_TRY(pst_check_attachments(plan, false, error));
    PST_TRY(pst_generate_tables(plan, false, error));
    PST_TRY(pst_plan_choose(run, true, error));
    PST_TRY(pst_plan_compile(run, error));
    PST_EACH (table, plan->tables) {
        if ((*table)->to)
            PST_TRY(pst_count_rows(plan, *table, &(*table)->rows_written, error));
        (*table)->rows_written += (*table)->rows_generated;
        if (*pst_level_text((*table)->level, "pre_sql") && (*table)->catalog)
            pst_test_plan_warn(plan, "a preview does not run pre_sql");
    }
    pst_error no_secret;
    if (!pst_plan_has_masks(plan))
        return PST_OK;
    if (pst_mask_require_secret(&no_secret) == PST_OK)
        return pst_take_samples(plan, samples, error);
    pst_test_plan_warn(plan, "there are no samples: %s", no_secret.message);
    return PST_OK;
}

pst_status pst_emit_plan(pst_plan_run *run, const char **text, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    if (plan->file->generate)
        return pst_yaml_fail(plan->file->generate, error, "a job cannot generate rows, so this plan cannot be emitted");
    PST_TRY(pst_plan_resolve(run, PST_FOR_EMITTING, error));
    PST_TRY(pst_plan_choose(run, false, error));
    PST_TRY(pst_plan_compile(run, error));
    PST_EACH (table, plan->tables) {
        if (*pst_level_text((*table)->level, "pre_sql") || *pst_level_text((*table)->level, "post_sql"))
            pst_test_plan_warn(plan, "the job does not have the plan's pre_sql and post_sql; run those around it");
    }
    return pst_write_plan_job(run, text, error);
}

pst_status pst_write_plan_job(pst_plan_run *run, const char **text, pst_error *error)
{
    pst_test_plan *plan = run->plan;
    PST_LIST(const pst_folder *) folders = {0};
    PST_EACH (folder, plan->repository->folders) {
        if (*folder == run->job.builder.folder || (*folder)->file != plan->file->path)
            *PST_APPEND(plan->arena, folders) = *folder;
    }
    pst_text_list omissions = {0};
    PST_TRY(pst_job_file_write(plan->repository, folders.items, folders.count, plan->arena, text, &omissions, error));
    PST_EACH (omission, omissions)
        pst_test_plan_warn(plan, "%s", *omission);
    return PST_OK;
}
