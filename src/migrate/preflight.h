/* preflight.h - checks jobs against the files, scripts and databases of this machine, and changes none of them.
 *
 * It first surveys all the jobs, to learn what they make themselves, which need not be there yet.
 */
#pragma once

#include "migrate/database_work.h"
#include "workflow/check.h"

/* All that it keeps is in the arena of its prober. */
typedef struct {
    pst_prober prober;
    pst_text_list made_files;
    pst_text_list made_tables;
    bool runs_commands;
    bool is_surveying;
    pst_text_list warnings; /* of the job that is being checked */
} pst_preflight;

/* Those of the entries that can be started: workflows, and the sessions and mappings that are in no other. */
pst_entries pst_startable_entries(const pst_repository *repository, const pst_entries *entries, pst_arena *arena);

/* As pst_check_entries, but for a run. */
const pst_entry_verdict *pst_preflight_entries(const pst_repository *repository, const pst_entries *entries,
                                               const pst_options *options, pst_arena *arena);

/* For this folder's own use. */
void pst_preflight_warn(pst_preflight *preflight, const pst_blueprint *blueprint, const char *format, ...)
    PST_PRINTF(3, 4);
void pst_preflight_files(pst_preflight *preflight, pst_blueprint *blueprint);
PST_MUST_USE pst_status pst_preflight_command(void *preflight, const pst_command *command, pst_error *error);
void pst_preflight_databases(pst_preflight *preflight, pst_blueprint *blueprint);
