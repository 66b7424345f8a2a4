/* check.h - whether a mapping, a session or a workflow can run. See pst_session_check; findings name their task. */
#pragma once

#include "workflow/catalog.h"
#include "workflow/graph.h"

/* A workflow does not repeat the warnings of its sessions. */
void pst_entry_check(const pst_repository *repository, const pst_entry *entry, const pst_options *options, bool for_run,
                     pst_arena *arena, pst_findings *findings, pst_text_list *warnings);
typedef struct {
    pst_findings findings;
    pst_text_list warnings;
} pst_entry_verdict;

/* Checks each, without a run's needs, on the threads of the options. The result has an item for each entry. */
const pst_entry_verdict *pst_check_entries(const pst_repository *repository, const pst_entries *entries,
                                           const pst_options *options, pst_arena *arena);
/* For a graph that was built. It passes over the tasks that are left out or have ended. */
void pst_graph_check(pst_graph *graph, pst_findings *findings);
/* Sets *task to NULL when the workflow has no suspension mail. */
PST_MUST_USE pst_status pst_find_suspension_mail(const pst_graph *graph, const pst_task **task, pst_error *error);
