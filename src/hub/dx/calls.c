#include "hub/dx/scene.h"

#include <fcntl.h>

enum {
    DEEPEST_START = 16,
};

pst_status pst_dx_check_job(pst_hub *hub, pst_hub_job *job, pst_error *error)
{
    pst_dx_scene scene = {.type = pst_dx_type, .hub = hub};
    job->calls = &scene.type;
    pst_status status = pst_hub_check_job(hub, job, 0, error);
    job->calls = NULL;
    return status;
}

pst_status pst_dx_run_job(pst_hub *hub, pst_hub_job *job, const pst_event *event, const pst_hub_batch *batch,
                          pst_dx_calls *calls, pst_hub_counts *counts, pst_error *error)
{
    pst_dx_scene scene = {.type = pst_dx_type, .hub = hub, .event = event, .batch = batch};
    PST_TRY(pst_file_open_in_memory(&scene.journal, error));
    fcntl(scene.journal.descriptor, F_SETFL, O_APPEND);
    job->calls = &scene.type;
    pst_status status = batch ? pst_hub_check_job(hub, job, batch->id, error) : PST_OK;
    if (status == PST_OK)
        status = pst_hub_run_job(hub, job, counts, error);
    job->calls = NULL;
    calls->event = event;
    calls->can_start = scene.can_start;
    /* A notification in a pre-process is not about the batch. */
    calls->notifies = true;
    pst_error fault;
    if (pst_dx_replay(&scene, hub->arena, calls, &fault) != PST_OK && status == PST_OK)
        status = pst_fail(error, PST_FAILED, "%s", fault.message);
    if (batch && !calls->notifies && !*calls->message)
        calls->message = "DX_Notification said not to notify subscribers";
    pst_file_close(&scene.journal);
    return status;
}

void pst_dx_record(pst_hub *hub, const pst_dx_calls *calls)
{
    PST_EACH (attribute, calls->attributes)
        pst_event_set_attribute(&hub->book, calls->event->id, attribute->name, attribute->value);
}

bool pst_dx_take_start(pst_dx_calls *calls, const pst_event *event, pst_settings *parameters)
{
    PST_EACH (start, calls->starts) {
        if (!pst_same_name(start->publication, event->name))
            continue;
        *parameters = start->parameters;
        calls->starts.count--;
        memmove(start, start + 1, (size_t)(calls->starts.items + calls->starts.count - start) * sizeof *start);
        return true;
    }
    return false;
}

pst_status pst_dx_start_publications(pst_hub *hub, const pst_dx_calls *calls, pst_error *error)
{
    if (calls->starts.count > 0 && hub->depth >= DEEPEST_START)
        return pst_fail(error, PST_FAILED, "publications have started each other %d deep, so %s is not started",
                        DEEPEST_START, calls->starts.items[0].publication);
    pst_status status = PST_OK;
    hub->depth++;
    PST_EACH (start, calls->starts) {
        pst_hub_request request = {
            .parameters = start->parameters,
            .is_pre_processed = strcmp(calls->event->type, PST_PUBLICATION_EVENT) == 0 &&
                                pst_same_name(start->publication, calls->event->name),
        };
        pst_error fault;
        if (pst_hub_publish(hub, pst_find_party(&hub->plan, true, start->publication), &request, &fault) != PST_OK &&
            status == PST_OK)
            status = pst_fail(error, PST_FAILED, "%s", fault.message);
    }
    hub->depth--;
    return status;
}
