/* commands.h - a job's shell commands: from their text in the export to a command that can run here. */
#pragma once

#include "base/shell.h"
#include "session/log.h"
#include "session/settings.h"

/* Applies the service file's replacement for the text or its label, pastes parameters and mends paths. Fails for a
 * command of cmd.exe, unless commands are left out. *command is in the arena of the settings, or NULL for blank text.
 */
PST_MUST_USE pst_status pst_prepare_command(const pst_job_settings *settings, const char *label, const char *text,
                                            const pst_command **command, pst_error *error);

/* The same for the command of a source or a target, which cannot be left out: a shadow run must allow it. */
PST_MUST_USE pst_status pst_prepare_file_command(const pst_job_settings *settings, const char *label, const char *text,
                                                 const pst_command **command, pst_error *error);
/* In a shadow run a command starts in the shadow folder. A source's reads real files, and so starts at the root. */
const pst_command *pst_command_at_root(const pst_job_settings *settings, const pst_command *command);

PST_MUST_USE pst_status pst_check_commands(const pst_job_settings *settings, const pst_value_pairs *commands,
                                           pst_error *error);

typedef struct {
    bool stops_at_failure;
    const atomic_bool *stop_requested; /* may be NULL */
    pst_log *log;
    pst_text_list warnings; /* results, in the arena of the settings */
    const char *failure;    /* of the last command that failed, or NULL */
    int wait_status;        /* likewise */
} pst_command_series;

/* It only logs those that --no-commands or a shadow run leave out.
 * Fails only with stops_at_failure, or when it is stopped. */
PST_MUST_USE pst_status pst_run_commands(const pst_job_settings *settings, const pst_value_pairs *commands,
                                         pst_command_series *series, pst_error *error);
