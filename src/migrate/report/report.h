/* report.h - one HTML page about a repository: what is ready, what to supply, diagrams, lineage and recent runs.
 *
 * The page holds its data as JSON, its style and its script, and loads nothing. The script alone turns data into
 * elements, and gives all that came from an export to the browser as text.
 */
#pragma once

#include "workflow/catalog.h"

typedef struct {
    const pst_repository *repository;
    const pst_entries *entries;
    const pst_options *options;
    const pst_text_list *problems; /* why files could not be read */
} pst_report_request;

typedef struct {
    size_t mappings;
    size_t ready_mappings;
} pst_report_totals;

/* The file takes the place of an older one only when it is complete. */
PST_MUST_USE pst_status pst_write_report(const pst_report_request *request, const char *path, pst_report_totals *totals,
                                         pst_error *error);
