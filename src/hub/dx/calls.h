/* calls.h - the DX_ transformations, by which a custom workflow speaks to the hub.
 *
 * Sessions run in processes of their own, so each call is written to a journal, and takes effect in the transaction
 * that ends the event. All lives in the hub's arena.
 */
#pragma once

#include "hub/internal.h"

typedef struct {
    const char *publication;
    pst_settings parameters;
} pst_dx_start;

/* What the workflows of one event have asked for. */
typedef struct {
    const pst_event *event;
    const char *status;
    const char *message;
    bool notifies;
    bool can_start; /* a workflow has DX_Start_Publication */
    pst_settings attributes;
    PST_LIST(pst_dx_start) starts;
} pst_dx_calls;

#define PST_NO_DX_CALLS                                                                                                \
    {                                                                                                                  \
        .status = PST_COMPLETE, .message = "", .notifies = true                                                        \
    }

PST_MUST_USE pst_status pst_dx_check_job(pst_hub *hub, pst_hub_job *job, pst_error *error);
/* batch is the one that the job writes, or NULL. */
PST_MUST_USE pst_status pst_dx_run_job(pst_hub *hub, pst_hub_job *job, const pst_event *event,
                                       const pst_hub_batch *batch, pst_dx_calls *calls, pst_hub_counts *counts,
                                       pst_error *error);
/* In a transaction: stores the attributes. */
void pst_dx_record(pst_hub *hub, const pst_dx_calls *calls);
/* Removes the first start of the event's own publication, and gives its parameters. False if there is none. */
bool pst_dx_take_start(pst_dx_calls *calls, const pst_event *event, pst_settings *parameters);
/* Runs those that are left. */
PST_MUST_USE pst_status pst_dx_start_publications(pst_hub *hub, const pst_dx_calls *calls, pst_error *error);
