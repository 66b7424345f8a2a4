#include "session/plan/blueprint.h"

#include "model/mapplets.h"
#include "session/cache_commit.h"
#include "session/components.h"
#include "session/plan/code_pages.h"
#include "session/plan/custom_properties.h"
#include "session/plan/endpoint.h"
#include "session/plan/parameters.h"
#include "session/resume/resume.h"

bool pst_blueprint_accept(pst_blueprint *blueprint, const char *instance, pst_status status, const pst_error *error)
{
    if (status == PST_OK)
        return true;
    const pst_node *node = instance ? pst_find_node(&blueprint->binder.nodes, instance) : NULL;
    if (node && node->instance->line && !node->instance->mapplet)
        instance = pst_arena_format(blueprint->arena, "%s, line %zu", instance, node->instance->line);
    const char *message = instance ? pst_arena_format(blueprint->arena, "%s: %s", instance, error->message)
                                   : pst_arena_text(blueprint->arena, error->message);
    *PST_APPEND(blueprint->arena, *blueprint->findings) = (pst_finding){status, message};
    return false;
}

static pst_status make_rules(pst_blueprint *blueprint, pst_error *error)
{
    const pst_properties *properties = blueprint->properties;
    pst_rules *rules = &blueprint->rules;
    rules->high_precision = pst_property_flag(properties, "Enable high precision");
    rules->divides_exactly = pst_property_flag(properties, "Exact Division");
    rules->drops_subseconds = pst_property_flag(properties, "Pre 85 Timestamp Compatibility");
    rules->is_confidential = pst_property_flag(properties, "Confidential");
    pst_read_custom_properties(blueprint);
    PST_TRY(pst_read_character_rules(blueprint, error));
    const char *format = pst_property_text(properties, "DateTime Format String");
    pst_status status = pst_rules_set_date_format(rules, format, blueprint->arena, error);
    return pst_in_context(status, error, "DateTime Format String");
}

/* A session that does not say how to treat rows obeys the mapping, as one that Workflow Manager has just made does. */
static bool is_data_driven(const pst_blueprint *blueprint)
{
    if (pst_property_is_set(blueprint->properties, "Treat source rows as"))
        return pst_property_is(blueprint->properties, "Treat source rows as", "Data driven");
    PST_EACH (instance, blueprint->job->mapping->instances) {
        if (pst_same_name(instance->type, "Update Strategy"))
            return true;
    }
    return false;
}

static void read_row_handling(pst_blueprint *blueprint)
{
    blueprint->binder.is_data_driven = is_data_driven(blueprint);
    if (pst_property_is(blueprint->properties, "Commit Type", "Source"))
        blueprint->binder.source_commit_interval =
            (uint64_t)pst_property_integer(blueprint->properties, "Commit Interval");
}

static pst_parameter *find_parameter(void *self, const char *name)
{
    return pst_blueprint_find_parameter(self, name);
}

static pst_status find_connection(void *self, const pst_node *node, const char *text, const pst_connection **connection,
                                  pst_error *error)
{
    return pst_find_connection(self, node, text, connection, error);
}

static pst_status find_cache_path(void *self, const char *directory, const char *name, const char **path,
                                  pst_error *error)
{
    const pst_blueprint *blueprint = self;
    pst_path found = {0};
    PST_TRY(pst_job_path(blueprint->settings, directory, name, PST_PATH_OTHER, "$PMCacheDir", &found, error));
    *path = found.path;
    return PST_OK;
}

static const char *find_script_path(void *self, const char *name, pst_arena *arena)
{
    return pst_job_path_from_row(((const pst_blueprint *)self)->settings, name, arena);
}

static const char *full_session_name(const pst_job *job, pst_arena *arena)
{
    const pst_session *session = job->session;
    if (!session)
        return pst_arena_format(arena, "%s/%s", pst_folder_name(job->mapping->folder), job->mapping->name);
    const char *folder = pst_folder_name(session->folder);
    if (!session->parent)
        return pst_arena_format(arena, "%s/%s", folder, session->name);
    return pst_arena_format(arena, "%s/%s/%s", folder, session->parent->name, session->name);
}

static void warn(void *self, const char *message)
{
    pst_blueprint *blueprint = self;
    if (blueprint->run) {
        pst_run_warn(blueprint->run, "%s", message);
        return;
    }
    const char *instance = blueprint->binding ? blueprint->binding->name : blueprint->job->name;
    const char *warning = pst_arena_format(blueprint->arena, "%s: %s", instance, message);
    *PST_APPEND(blueprint->arena, blueprint->warnings) = warning;
}

static void start(pst_blueprint *blueprint)
{
    pst_rules *rules = &blueprint->rules;
    rules->is_unicode = blueprint->options->is_unicode;
    rules->clock = blueprint->options->clock;
    rules->session_start = pst_clock_now(&rules->clock);
    rules->session_start.nanoseconds = 0;
    if (blueprint->job->held)
        rules->session_start = blueprint->job->held->session_start;
    rules->workflow_start = blueprint->job->workflow ? blueprint->job->workflow_start : rules->session_start;
    blueprint->plan.arena = blueprint->arena;
    blueprint->binder = (pst_binder){
        .arena = blueprint->arena,
        .plan = &blueprint->plan,
        .rules = rules,
        .functions = pst_standard_functions(),
        .repository = blueprint->job->repository,
        .session_name = full_session_name(blueprint->job, blueprint->arena),
        .uses_state = blueprint->uses_state || blueprint->job->held,
        .session = blueprint,
        .find_parameter = find_parameter,
        .find_connection = find_connection,
        .find_cache_path = find_cache_path,
        .settle_cache = pst_settle_earlier_cache,
        .find_script_path = find_script_path,
        .path_rules = &blueprint->options->service.path_rules,
        .warn = warn,
    };
}

static pst_status expand_mapplets(pst_blueprint *blueprint, pst_error *error)
{
    pst_job *job = pst_arena_copy(blueprint->arena, blueprint->job, sizeof *job);
    blueprint->job = job;
    return pst_expand_mapplets(job->repository, job->mapping, blueprint->arena, &job->mapping, error);
}

bool pst_blueprint_read_settings(pst_blueprint *blueprint)
{
    start(blueprint);
    pst_error error;
    if (!pst_blueprint_accept(blueprint, NULL, expand_mapplets(blueprint, &error), &error))
        return false;
    pst_status status = pst_job_settings_new(blueprint->job, blueprint->options, blueprint->is_for_run,
                                             blueprint->arena, &blueprint->settings, &error);
    if (status == PST_OK)
        status = pst_assign_before_session(blueprint->settings, &error);
    if (!pst_blueprint_accept(blueprint, NULL, status, &error))
        return false;
    /* Settings may name parameters, and the types of parameters depend on settings. So text first, and values last. */
    if (!pst_blueprint_accept(blueprint, NULL, pst_blueprint_declare_parameters(blueprint, &error), &error))
        return false;
    blueprint->properties = pst_session_properties(blueprint->settings, blueprint->findings);
    blueprint->binder.session_properties = blueprint->properties;
    pst_job_check_references(blueprint->settings, blueprint->findings);
    pst_check_components(blueprint);
    read_row_handling(blueprint);
    status = pst_resume_hold_clock(blueprint, &error);
    if (status == PST_OK)
        status = make_rules(blueprint, &error);
    if (status == PST_OK)
        status = pst_blueprint_type_parameters(blueprint, &error);
    return pst_blueprint_accept(blueprint, NULL, status, &error);
}

pst_status pst_blueprint_open_store(pst_blueprint *blueprint, pst_error *error)
{
    if (blueprint->store)
        return PST_OK;
    const char *path;
    PST_TRY(pst_state_path(blueprint->options, blueprint->arena, &path, error));
    return pst_store_open(path, &blueprint->store, error);
}
