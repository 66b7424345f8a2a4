/* The life cycle of a session: plan, log, state, each load order group in turn, and the summary. */
#include "session/session.h"

#include "base/leftovers.h"
#include "base/threads.h"
#include "engine/execute.h"
#include "session/cache_commit.h"
#include "session/commands.h"
#include "session/components.h"
#include "session/error_log/error_log.h"
#include "session/files.h"
#include "session/memory_settings.h"
#include "session/plan/hadoop.h"
#include "session/plan/parameters.h"
#include "session/plan/profile.h"
#include "session/report.h"
#include "session/resume/resume.h"
#include "session/sequences.h"
#include "session/targets.h"
#include "transform/common/saved_cache.h"
#include "transform/procedure/procedure.h"

void pst_blueprint_build(pst_blueprint *blueprint)
{
    if (!pst_blueprint_read_settings(blueprint) || pst_job_stand_in(blueprint->settings))
        return;
    if (!pst_blueprint_build_graph(blueprint) || !pst_blueprint_bind(blueprint))
        return;
    pst_check_target_paths(blueprint);
    pst_check_hive_targets(blueprint);
    pst_bind_error_log(blueprint);
}

void pst_session_check(const pst_job *job, const pst_options *options, bool for_run, pst_arena *arena,
                       pst_findings *findings, pst_text_list *warnings)
{
    pst_arena plan_arena = {0};
    pst_findings found = {0};
    pst_blueprint blueprint = {
        .job = job,
        .options = options,
        .is_for_run = for_run,
        .arena = &plan_arena,
        .findings = &found,
    };
    pst_blueprint_build(&blueprint);
    if (options->inspector && found.count == 0)
        options->inspector->look_at_session(options->inspector->self, &blueprint);
    PST_EACH (finding, found) {
        pst_finding kept = {finding->status, pst_arena_text(arena, finding->message)};
        *PST_APPEND(arena, *findings) = kept;
    }
    PST_EACH (warning, blueprint.warnings) {
        const char *kept = pst_arena_text(arena, *warning);
        *PST_APPEND(arena, *warnings) = kept;
    }
    pst_arena_free(&plan_arena);
}

static pst_status open_log(pst_blueprint *blueprint, pst_report *report, pst_error *error)
{
    PST_TRY(pst_log_open(&report->log, blueprint->settings, blueprint->properties, error));
    report->result->log_path = pst_arena_text(report->arena, report->log.path);
    pst_job_list_warnings(blueprint->settings, &blueprint->warnings);
    pst_log_opening(&report->log, blueprint->job, &blueprint->rules);
    PST_EACH (note, blueprint->notes)
        pst_log_line(&report->log, "DIRECTOR", "%s", *note);
    PST_EACH (warning, blueprint->warnings)
        pst_report_warning(report, *warning);
    pst_log_flush(&report->log);
    return PST_OK;
}

static pst_status configure_run(const pst_blueprint *blueprint, pst_run *run, pst_error *error)
{
    const pst_options *options = blueprint->options;
    int64_t threshold = pst_property_integer(blueprint->properties, "Stop on errors");
    run->threads = options->threads;
    run->error_threshold = threshold > 0 ? (uint64_t)threshold : 0;
    if (pst_property_is(blueprint->properties, "Treat source rows as", "Update"))
        run->source_row_type = PST_ROW_UPDATE;
    else if (pst_property_is(blueprint->properties, "Treat source rows as", "Delete"))
        run->source_row_type = PST_ROW_DELETE;
    run->is_test_load = pst_property_flag(blueprint->properties, "Enable Test Load");
    run->test_rows = (uint64_t)pst_property_integer(blueprint->properties, "Number of rows to test");
    run->stop_requested = options->stop_requested;
    pst_apply_memory_settings(blueprint, run);
    if (!pst_property_is(blueprint->properties, "Override tracing", "Terse"))
        run->commit_log_frequency =
            (uint64_t)pst_property_integer(blueprint->properties, "Writer Commit Statistics Log Frequency");
    run->commit_log_seconds =
        60.0 * (double)pst_property_integer(blueprint->properties, "Writer Commit Statistics Log Interval");
    pst_path path = {0};
    PST_TRY(pst_job_path(blueprint->settings, "$PMTempDir", "scratch", PST_PATH_OTHER, "Temp", &path, error));
    run->scratch_folder = pst_path_folder(blueprint->arena, path.path);
    pst_clear_scratch(run->scratch_folder);
    return PST_OK;
}

static void warn_of_settings(const pst_blueprint *blueprint, pst_run *run)
{
    if (!pst_same_name(pst_property_text(blueprint->properties, "Pushdown Optimization"), "None"))
        pst_run_warn(run, "the session is marked for pushdown, but runs in the engine: NULLs and strings sort and "
                          "compare by PowerCenter's rules, not by the database's NULL order and collation");
    if (!pst_same_name(pst_property_text(blueprint->properties, "Dynamic Partitioning"), "Disabled"))
        pst_run_warn(run, "the session asks for dynamic partitioning, but runs on all threads without it: a target "
                          "gets one file, not one for each partition");
    if (run->is_test_load)
        pst_run_warn(run, "this is a test load: tables are rolled back, and no target file is written");
}

static pst_status load_group(pst_blueprint *blueprint, size_t group, pst_error *error)
{
    PST_TRY(pst_plan_open_group(&blueprint->plan, group, blueprint->run, error));
    PST_TRY(pst_start_targets(blueprint, group, error));
    pst_end end = pst_plan_run_group(&blueprint->plan, group, blueprint->run, error);
    if (end != PST_END_OF_INPUT) {
        pst_wind_up_targets(blueprint, group, end, error);
        /* The rows of a failed run carry values too. */
        pst_error later_fault;
        if (pst_store_sequences(blueprint, &later_fault) != PST_OK)
            pst_run_warn(blueprint->run, "%s", later_fault.message);
        return PST_FAILED;
    }
    /* A value is stored before a row that carries it is published. */
    PST_TRY(pst_store_sequences(blueprint, error));
    PST_TRY(pst_complete_targets(blueprint, group, error));
    return pst_resume_note_loaded(blueprint, error);
}

static pst_status run_group(pst_blueprint *blueprint, size_t group, pst_error *error)
{
    if (pst_group_is_complete(blueprint, group))
        return PST_OK;
    if (pst_group_is_loaded(blueprint)) {
        PST_TRY(pst_plan_reopen_group(&blueprint->plan, group, blueprint->run, error));
        PST_TRY(pst_start_targets(blueprint, group, error));
    } else {
        PST_TRY(load_group(blueprint, group, error));
    }
    PST_TRY(pst_conclude_targets(blueprint, group, error));
    PST_TRY(pst_plan_conclude_group(&blueprint->plan, group, blueprint->run, error));
    return pst_resume_note_complete(blueprint, error);
}

static pst_status commit_state(pst_blueprint *blueprint, bool has_variables, pst_error *error)
{
    PST_TRY(pst_store_begin(blueprint->store, error));
    if (has_variables)
        PST_TRY(pst_blueprint_store_variables(blueprint, error));
    PST_TRY(pst_resume_note_success(blueprint, error));
    PST_TRY(pst_promise_caches(blueprint, error));
    return pst_store_commit(blueprint->store, error);
}

static pst_status store_state(pst_blueprint *blueprint, pst_error *error)
{
    if (pst_job_stand_in(blueprint->settings))
        return PST_OK;
    bool has_variables = pst_mapping_has_variables(blueprint->job->mapping) && !blueprint->run->is_test_load;
    if (!has_variables && !blueprint->journal && !pst_has_caches_to_commit(blueprint))
        return PST_OK;
    PST_TRY(pst_blueprint_open_store(blueprint, error));
    pst_status status = commit_state(blueprint, has_variables, error);
    if (status != PST_OK)
        pst_store_roll_back(blueprint->store);
    pst_settle_caches(blueprint, status == PST_OK);
    return status;
}

static pst_status call_procedures(const pst_blueprint *blueprint, pst_procedure_moment first,
                                  pst_procedure_moment second, pst_error *error)
{
    bool continues = pst_property_is(blueprint->properties, "On Stored Procedure error", "Continue");
    PST_TRY(pst_call_load_procedures(&blueprint->binder, first, continues, blueprint->run, error));
    return pst_call_load_procedures(&blueprint->binder, second, continues, blueprint->run, error);
}

static pst_status run_plan(pst_blueprint *blueprint, pst_error *error)
{
    warn_of_settings(blueprint, blueprint->run);
    PST_TRY(pst_check_saved_caches(&blueprint->binder, error));
    if (!pst_is_resuming(blueprint)) {
        PST_TRY(pst_check_input_files(blueprint, error));
        PST_TRY(pst_try_later_targets(blueprint, error));
    }
    const pst_delegate *delegate = blueprint->options->delegate;
    if (delegate)
        PST_TRY(delegate->take_over(delegate->self, blueprint, error));
    PST_TRY(pst_error_log_open(blueprint->error_log, error));
    if (pst_blueprint_stores_sequences(blueprint)) {
        PST_TRY(pst_blueprint_open_store(blueprint, error));
        PST_TRY(pst_load_sequences(blueprint, error));
    }
    PST_TRY(pst_resume_start(blueprint, error));
    if (!pst_is_resuming(blueprint))
        PST_TRY(call_procedures(blueprint, PST_SOURCE_PRE_LOAD, PST_TARGET_PRE_LOAD, error));
    for (size_t group = 0; group < blueprint->group_count; group++)
        PST_TRY(run_group(blueprint, group, error));
    if (pst_group_is_complete(blueprint, blueprint->group_count))
        return PST_OK;
    PST_TRY(call_procedures(blueprint, PST_SOURCE_POST_LOAD, PST_TARGET_POST_LOAD, error));
    return pst_resume_note_complete(blueprint, error);
}

static pst_status run_stand_in(const pst_blueprint *blueprint, pst_report *report, const char *text, pst_error *error)
{
    pst_value_pairs commands = {0};
    *PST_APPEND(blueprint->arena, commands) = (pst_value_pair){.name = "", .value = text};
    pst_command_series series = {
        .stops_at_failure = true, .stop_requested = blueprint->options->stop_requested, .log = &report->log};
    pst_status status = pst_run_commands(blueprint->settings, &commands, &series, error);
    PST_EACH (warning, series.warnings)
        pst_report_warning(report, *warning);
    return status;
}

static pst_status do_work(pst_blueprint *blueprint, pst_report *report, pst_error *error)
{
    pst_status status = blueprint->properties ? open_log(blueprint, report, error) : PST_OK;
    if (blueprint->findings->count > 0)
        return pst_fail(error, PST_INVALID, "%s", blueprint->findings->items[0].message);
    PST_TRY(status);
    const char *stand_in = pst_job_stand_in(blueprint->settings);
    if (!stand_in) {
        PST_TRY(configure_run(blueprint, blueprint->run, error));
        PST_TRY(pst_resume_begin(blueprint, error));
    }
    if (pst_resume_has_succeeded(blueprint))
        return PST_OK;
    if (!pst_is_resuming(blueprint))
        PST_TRY(pst_run_before_session(blueprint, report, error));
    return stand_in ? run_stand_in(blueprint, report, stand_in, error) : run_plan(blueprint, error);
}

/* The error log stands in for the reject files, so a session that could not write it has failed. */
static pst_status end_reports(const pst_blueprint *blueprint, pst_status status, pst_error *error)
{
    if (status == PST_OK)
        return pst_error_log_close(blueprint->error_log, error);
    pst_error later_fault;
    if (pst_error_log_close(blueprint->error_log, &later_fault) != PST_OK)
        pst_run_warn(blueprint->run, "%s", later_fault.message);
    return status;
}

static void conclude(pst_blueprint *blueprint, pst_report *report, pst_status status, pst_error *error)
{
    pst_session_result *result = report->result;
    const pst_options *options = blueprint->options;
    if (blueprint->properties)
        status = pst_run_after_session(blueprint, report, status, error);
    if (status == PST_OK && !pst_resume_has_succeeded(blueprint))
        status = store_state(blueprint, error);
    result->outcome = PST_SUCCEEDED;
    if (status != PST_OK) {
        result->outcome = options->stop_requested && *options->stop_requested ? PST_STOPPED : PST_RUN_FAILED;
        result->failure = pst_arena_text(report->arena, error->message);
    }
    result->bytes_spilled = report->run->bytes_spilled;
    result->end = pst_clock_now(&options->clock);
    result->seconds = pst_seconds_now() - report->started;
    if (blueprint->findings->count == 0)
        pst_assign_after_session(blueprint, report);
    pst_log_summary(&report->log, result);
    if (blueprint->properties)
        pst_mail_after_session(blueprint, report);
    pst_error log_fault;
    if (pst_log_close(&report->log, &log_fault) != PST_OK) {
        const char *warning = pst_arena_format(report->arena, "the session log is incomplete: %s", log_fault.message);
        *PST_APPEND(report->arena, result->warnings) = warning;
    }
    if (report->log.lost_characters)
        *PST_APPEND(report->arena, result->warnings) =
            pst_arena_format(report->arena, "the service's code page %s lacks %zu of the characters in the session log",
                             report->log.code_page->name, report->log.lost_characters);
    if (result->log_path)
        result->log_path = pst_arena_text(report->arena, report->log.path);
}

void pst_session_run(const pst_job *job, const pst_options *options, pst_arena *arena, pst_session_result *result)
{
    *result = (pst_session_result){
        .name = pst_arena_text(arena, job->name),
        .mapping = job->mapping->name,
        .was_resumed = job->is_resumed,
        .start = pst_clock_now(&options->clock),
    };
    pst_arena plan_arena = {0};
    pst_findings findings = {0};
    pst_blueprint blueprint = {
        .job = job,
        .options = options,
        .is_for_run = true,
        .uses_state = true,
        .arena = &plan_arena,
        .findings = &findings,
    };
    pst_run run = {0};
    pst_report report = {.blueprint = &blueprint, .run = &run, .result = result, .arena = arena};
    report.started = pst_seconds_now();
    report.last_progress = report.started;
    run.listener = pst_report_listener(&report);
    pst_run_begin(&run);
    if (options->profiles)
        pst_cost_start_measuring();

    pst_blueprint_build(&blueprint);
    blueprint.run = &run;
    pst_error error;
    pst_status status = do_work(&blueprint, &report, &error);
    pst_plan_close(&blueprint.plan);
    pst_close_targets(&blueprint);
    status = end_reports(&blueprint, status, &error);
    pst_report_counts(&report);
    pst_profile_report(&blueprint, arena, result);
    if (options->show_progress)
        options->show_progress(NULL);
    conclude(&blueprint, &report, status, &error);

    pst_store_close(blueprint.store);
    pst_run_end(&run);
    pst_arena_free(&plan_arena);
}

const char *pst_session_recovery_strategy(const pst_job *job, const pst_options *options, pst_arena *arena)
{
    pst_job_settings *settings;
    pst_findings known = {0};
    pst_error error;
    /* A missing parameter file is reported when the session is checked. */
    pst_findings_add(&known, pst_job_settings_new(job, options, true, arena, &settings, &error), &error, arena);
    return pst_property_text(pst_session_properties(settings, &known), "Recovery Strategy");
}
