/* blueprint.h - one session turned into a plan, with all that running it needs. Layers above only read it.
 *
 * It is built in stages, each of which adds findings for what it cannot accept. The plan may run only if there are
 * none. Everything lives in the arena.
 */
#pragma once

#include "session/plan/row_views.h"
#include "session/settings.h"
#include "state/store.h"
#include "transform/binder.h"

typedef struct pst_journal pst_journal;
typedef struct pst_error_log pst_error_log;

typedef struct pst_blueprint {
    const pst_job *job;
    const pst_options *options;
    bool is_for_run;
    bool uses_state; /* false while only checking */
    pst_arena *arena;
    pst_findings *findings;

    pst_job_settings *settings;
    pst_store *store;     /* NULL until it is needed; the owner of the blueprint closes it */
    pst_journal *journal; /* NULL unless the session loads tables or is to be resumed */
    const pst_properties *properties;
    pst_rules rules;
    PST_LIST(pst_parameter *) parameters;
    PST_LIST(const pst_connection *) connections;
    pst_text_list notes;     /* for the log: where each parameter's value came from */
    pst_text_list warnings;  /* from compiling */
    const pst_node *binding; /* the node that a warning is about */
    pst_run *run;            /* takes the warnings once it is set */

    pst_plan plan;
    pst_binder binder;
    size_t group_count;
    pst_row_views views;
    PST_LIST(const pst_node *) terse_nodes;
    pst_error_log *error_log; /* may be NULL */
} pst_blueprint;

/* The first group of fields must be filled in. The stages, in order; each returns whether the next can follow. */
bool pst_blueprint_read_settings(pst_blueprint *blueprint);
bool pst_blueprint_build_graph(pst_blueprint *blueprint);
bool pst_blueprint_bind(pst_blueprint *blueprint);
/* All the stages. */
void pst_blueprint_build(pst_blueprint *blueprint);

/* Adds a finding about an instance, or about the session when that is NULL, unless status is PST_OK. Returns whether
 * it was. */
bool pst_blueprint_accept(pst_blueprint *blueprint, const char *instance, pst_status status, const pst_error *error);

PST_MUST_USE pst_status pst_blueprint_open_store(pst_blueprint *blueprint, pst_error *error);
