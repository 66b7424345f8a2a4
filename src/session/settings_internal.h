/* settings_internal.h - what the files behind settings.h share. */
#pragma once

#include "format/parameter_file.h"
#include "session/settings.h"

struct pst_job_settings {
    const pst_job *job;
    const pst_options *options;
    bool for_run;
    pst_arena *arena;
    const char *root;                           /* absolute */
    PST_LIST(const pst_session_layer *) layers; /* the session's, then the task instance's */
    pst_settings built_ins;
    pst_settings service_defaults;
    pst_parameters file;
    PST_LIST(const pst_service_override *) overrides; /* those that are for this job */
    pst_settings assigned;                            /* before the session */
    pst_settings start_values;                        /* from pst_job_define */
};

/* What their settings name, or NULL. */
const char *pst_workflow_parameter_file(const pst_job_settings *settings);
const char *pst_session_parameter_file(const pst_job_settings *settings);
/* Fills the root, the built-ins and the service variables. */
void pst_job_set_up_parameters(pst_job_settings *settings);
/* For the settings of an object inside a mapplet. */
const char *pst_job_paste_within(const pst_job_settings *settings, const pst_mapping *mapplet, const char *text);
/* For a shell: mends the backslashes of paths, and adds the values of parameters that are named like secrets. */
const char *pst_job_paste_command(const pst_job_settings *settings, const char *text, pst_text_list *secrets);
/* A variable of the job's workflow or worklet, as this job sees it, or NULL. */
const char *pst_job_parent_variable(const pst_job_settings *settings, const char *name);
/* The connection that the session gives the instance, or NULL. */
const pst_connection_reference *pst_job_connection_reference(const pst_job_settings *settings,
                                                             const pst_instance *instance);
/* The table that a target writes, or the first that a qualifier reads. NULL for a file and for other instances. */
const pst_definition *pst_job_table_of(const pst_job_settings *settings, const pst_instance *instance);
