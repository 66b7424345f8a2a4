#include "session/targets.h"

#include "connect/database/hive/hive.h"
#include "connect/database/writer/checkpoint.h"
#include "session/resume/resume.h"
#include "session/sequences.h"
#include "transform/target/target.h"

pst_load_list pst_loads_of(const pst_blueprint *blueprint, size_t group)
{
    pst_load_list loads = {0};
    PST_EACH (load, blueprint->binder.loads) {
        if ((*load)->group == group)
            *PST_APPEND(blueprint->arena, loads) = *load;
    }
    return loads;
}

static pst_status for_each_load(pst_load_list loads, pst_status (*action)(pst_load *load, pst_error *error),
                                pst_error *error)
{
    PST_EACH (load, loads) {
        pst_cost_work_for(&(*load)->tables.items[0]->tally->cost);
        PST_TRY(action(*load, error));
    }
    return PST_OK;
}

static pst_status for_each_target(const pst_blueprint *blueprint, size_t group,
                                  pst_status (*action)(pst_target *target, pst_error *error), pst_error *error)
{
    PST_EACH (target, blueprint->binder.targets) {
        pst_cost_work_for(&(*target)->node->endpoint.tally.cost);
        if ((*target)->group == group)
            PST_TRY(action(*target, error));
    }
    return PST_OK;
}

static bool may_make_tables(const pst_node *node)
{
    if (!node->type)
        return false;
    if (pst_property_find("Pre SQL", node->type->owners))
        return *pst_property_text(node->properties, "Pre SQL") || *pst_property_text(node->properties, "Post SQL");
    return pst_same_name(node->type->name, "Stored Procedure") || strcasestr(node->type->name, "SQL");
}

pst_status pst_try_later_targets(const pst_blueprint *blueprint, pst_error *error)
{
    bool are_tables_fixed = true;
    PST_EACH (node, blueprint->binder.nodes)
        are_tables_fixed = are_tables_fixed && !may_make_tables(*node);
    PST_EACH (load, blueprint->binder.loads) {
        if ((*load)->group == 0)
            continue;
        PST_TRY(pst_load_connect(*load, blueprint->run, error));
        if (are_tables_fixed)
            PST_TRY(pst_load_verify(*load, error));
        pst_load_close(*load);
    }
    return PST_OK;
}

/* The rejects go first, since a session that resumes does not meet the committed ones again. */
static pst_status before_commit(void *session, pst_error *error)
{
    const pst_blueprint *blueprint = session;
    PST_EACH (target, blueprint->binder.targets) {
        if ((*target)->table && (*target)->is_open)
            PST_TRY(pst_target_flush_rejects(*target, error));
    }
    return pst_store_drawn_sequences(blueprint, error);
}

pst_status pst_start_targets(pst_blueprint *blueprint, size_t group, pst_error *error)
{
    pst_load_list loads = pst_loads_of(blueprint, group);
    PST_EACH (load, loads) {
        (*load)->session = blueprint;
        (*load)->before_commit = before_commit;
        for (size_t i = 0; (*load)->token && i < loads.count; i++)
            *PST_APPEND(blueprint->arena, (*load)->peers) = loads.items[i];
        PST_TRY(pst_load_connect(*load, blueprint->run, error));
    }
    PST_EACH (load, loads)
        PST_TRY(pst_load_run_script(*load, "Pre SQL", error));
    if (pst_group_is_loaded(blueprint))
        return PST_OK;
    PST_TRY(for_each_load(loads, pst_load_verify, error));
    if (pst_group_is_prepared(blueprint))
        return PST_OK;
    PST_TRY(pst_resume_create_checkpoints(blueprint, loads, error));
    PST_TRY(for_each_load(loads, pst_load_truncate, error));
    return pst_resume_note_prepared(blueprint, error);
}

/* Nothing could take a part of a load out of Hive again. */
static pst_status keep_rows_so_far(pst_load *load, pst_error *error)
{
    return pst_connection_is_hive(load->spec->connection) ? PST_OK : pst_load_finish(load, error);
}

pst_status pst_complete_targets(pst_blueprint *blueprint, size_t group, pst_error *error)
{
    pst_load_list loads = pst_loads_of(blueprint, group);
    PST_EACH (load, loads)
        PST_TRY(pst_checkpoint_verify(*load, true, error));
    PST_TRY(for_each_load(loads, pst_load_flush, error));
    PST_TRY(for_each_target(blueprint, group, pst_target_finish, error));
    PST_TRY(for_each_load(loads, pst_load_finish, error));
    return for_each_target(blueprint, group, pst_target_publish, error);
}

pst_status pst_conclude_targets(pst_blueprint *blueprint, size_t group, pst_error *error)
{
    pst_load_list loads = pst_loads_of(blueprint, group);
    PST_EACH (load, loads) {
        PST_TRY(pst_load_run_script(*load, "Post SQL", error));
        pst_load_close(*load);
    }
    return PST_OK;
}

/* Half a transaction must not be committed if the rest of it, after resuming, could roll it back. */
static bool would_spoil_checkpoints(pst_load_list loads)
{
    PST_EACH (load, loads) {
        if ((*load)->token &&
            ((*load)->has_rollback_marks || (*load)->rolls_back_on_errors || pst_checkpoint_is_ahead(*load)))
            return true;
    }
    return false;
}

void pst_wind_up_targets(pst_blueprint *blueprint, size_t group, pst_end end, pst_error *error)
{
    pst_load_list loads = pst_loads_of(blueprint, group);
    pst_error fault;
    /* Rows that will be rolled back are sent too, so that the refused ones among them are reported. */
    pst_status status = for_each_load(loads, pst_load_flush, &fault);
    bool keeps_rows =
        end != PST_END_FAILURE && !pst_property_flag(blueprint->binder.session_properties, "Commit Only On Success");
    if (status == PST_OK && keeps_rows && !would_spoil_checkpoints(loads))
        status = for_each_load(loads, keep_rows_so_far, &fault);
    if (status == PST_OK)
        return;
    pst_error first = *error;
    pst_error_set(error, "%s; then %s", first.message, fault.message);
}

void pst_close_targets(pst_blueprint *blueprint)
{
    PST_EACH (load, blueprint->binder.loads)
        pst_load_close(*load);
    PST_EACH (target, blueprint->binder.targets) {
        pst_error error;
        if ((*target)->is_open && pst_target_flush_rejects(*target, &error) != PST_OK)
            pst_run_warn(blueprint->run, "%s", error.message);
        const pst_reject_file *rejects = &(*target)->rejects;
        if (rejects->lost_characters)
            pst_run_warn(blueprint->run, "the service's code page %s lacks %zu of the characters in the reject file %s",
                         blueprint->rules.service_code_page->name, rejects->lost_characters, rejects->path);
        pst_target_close(*target);
    }
}
