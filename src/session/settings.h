/* settings.h - a job's settings, parameters and paths, layered as PowerCenter layers them.
 *
 * Later layers win: definition, mapping instance, configuration object, session, task instance, --set. Everything
 * here lives in the arena given to pst_job_settings_new, and borrows the job and the options.
 */
#pragma once

#include "model/property.h"
#include "session/session.h"

typedef struct pst_job_settings pst_job_settings;

/* Comes before the message of a fault in the file that a job names. */
#define PST_PARAMETER_FILE_CONTEXT "'Parameter Filename' (which --param-file replaces)"

/* With for_run it reads the job's parameter file. Without, only one named in the options, and parameters that have no
 * value are let through, since they may come with the run. A job without a mapping stands for its workflow if
 * its name is empty, and for a worklet if that is the worklet's path and a dot. */
PST_MUST_USE pst_status pst_job_settings_new(const pst_job *job, const pst_options *options, bool for_run,
                                             pst_arena *arena, pst_job_settings **settings, pst_error *error);
/* For a task of that workflow or worklet. It shares the parameters that were read for the parent. */
pst_job_settings *pst_job_settings_of_task(const pst_job_settings *parent, const pst_job *task);
/* Fills the values that came from parameter files. */
void pst_job_hold_files(const pst_job_settings *settings, pst_held_values *held);
/* Gives $PMWorkflowRunId the id that the job has now. */
void pst_job_note_run(pst_job_settings *settings);

/* The value from --param or the parameter file, or of a service variable or a built-in. NULL when there is none. */
const char *pst_job_parameter(const pst_job_settings *settings, const char *name);
/* Gives a $$ name its start value, for pasting into the settings that are resolved afterwards. */
void pst_job_define(pst_job_settings *settings, const char *name, const char *value);
/* Values that each name the next one twice would take for ever to paste. Call it after adding any. */
PST_MUST_USE pst_status pst_job_check_values(const pst_job_settings *settings, pst_error *error);
/* The text with every parameter that has a value replaced by it. */
const char *pst_job_paste(const pst_job_settings *settings, const char *text);
/* The first name in text that PowerCenter takes for a parameter, or NULL. Use it on text that has been pasted. */
const char *pst_job_unset_parameter(const pst_job_settings *settings, const char *text);
/* Adds what the user should know of a job that can run, such as the ignored lines of its parameter file. */
void pst_job_list_warnings(pst_job_settings *settings, pst_text_list *warnings);

/* Does nothing when status is PST_OK. */
void pst_findings_add(pst_findings *findings, pst_status status, const pst_error *error, pst_arena *arena);

/* These two add a finding for each setting that is unknown, malformed or refused, and give it its default. The caller
 * puts the instance's name before the message. definition holds the settings of the source, target or transformation;
 * owners is a set of pst_property_owner. */
const pst_properties *pst_session_properties(pst_job_settings *settings, pst_findings *findings);
const pst_properties *pst_instance_properties(pst_job_settings *settings, const pst_instance *instance,
                                              const pst_settings *definition, unsigned owners, pst_findings *findings);

const pst_properties *pst_workflow_properties(pst_job_settings *settings, pst_findings *findings);
/* For a task that is no session, or a session's command or mail. changes lie over the definition's settings. */
const pst_properties *pst_task_properties(const pst_job_settings *settings, const pst_settings *definition,
                                          const pst_settings *changes, pst_findings *findings);

/* What the session says of the instance, if it lists partitions for it; otherwise NULL. */
const pst_instance_changes *pst_job_partitioning(const pst_job_settings *settings, const pst_instance *instance);

/* The SUBTYPE of the instance's reader or writer: from --set Reader or Writer, the session, or the database type. */
const char *pst_job_connector_name(const pst_job_settings *settings, const pst_instance *instance,
                                   const pst_definition *definition);

/* Adds a finding for a configuration that is missing, and for an object of which two versions were given. */
void pst_job_check_references(const pst_job_settings *settings, pst_findings *findings);

typedef enum {
    PST_PATH_INPUT,  /* --source-dir takes these */
    PST_PATH_OUTPUT, /* --target-dir takes these */
    PST_PATH_OTHER,  /* of any other file that is written */
    PST_PATH_OTHER_INPUT,
} pst_path_use;

typedef struct {
    const char *path;
    bool is_redirected;
    bool is_in_own_folder; /* under the root or a redirected folder, so that missing folders may be made */
} pst_path;

/* Joins the values of a directory and a file name setting. Backslashes become slashes, and a relative path starts at
 * the root. With for_run, a drive letter, a UNC path or a parameter without a value is PST_INVALID unless redirection
 * does away with it; for PST_PATH_OTHER such a directory gives way to fallback_directory, such as $PMBadFileDir.
 * In a shadow run, a path to write leads into the shadow; one to read is the real one, for pst_path_to_read. */
PST_MUST_USE pst_status pst_job_path(const pst_job_settings *settings, const char *directory, const char *name,
                                     pst_path_use use, const char *fallback_directory, pst_path *path,
                                     pst_error *error);
/* The file to read for a name that a row gives, which is no setting and has no parameters. Any thread may ask. */
const char *pst_job_path_from_row(const pst_job_settings *settings, const char *name, pst_arena *arena);
/* As pst_job_path outside any job, with the service's variables alone. */
PST_MUST_USE pst_status pst_service_path(const pst_options *options, const char *directory, const char *name,
                                         pst_arena *arena, const char **path, pst_error *error);
/* The state file. No parameter file moves it, since jobs that share a sequence must find one value. */
PST_MUST_USE pst_status pst_state_path(const pst_options *options, pst_arena *arena, const char **path,
                                       pst_error *error);
