/* The runs of a subscription, from taking its lock to its post-process. */
#include "hub/dx/calls.h"
#include "hub/internal.h"

/* A workflow's own SQL may read any row of a topic, so views of the same names stand in for its tables. Where a
 * connection cannot have views of its own, only the workflow's filter keeps those batches out. */
static pst_status hide_unfinished_batches(pst_hub *hub, const pst_party *party, pst_hub_job *job, pst_error *error)
{
    pst_vendor vendor = hub->book.dialect->vendor;
    bool is_sqlite = vendor == PST_VENDOR_SQLITE;
    pst_text_list views = {0};
    PST_EACH (topic, party->topics) {
        const char *ids = pst_arena_format(hub->arena, "$$%s__PublicationInstanceIDs", (*topic)->name);
        if (!is_sqlite && vendor != PST_VENDOR_POSTGRESQL && !pst_hub_declared(job, ids))
            return pst_fail(error, PST_INVALID,
                            "on %s the workflow must filter by %s, or it could read unfinished batches",
                            hub->book.dialect->name, ids);
        PST_EACH (table, (*topic)->tables) {
            const char *name = pst_book_name(&hub->book, table->name);
            *PST_APPEND(hub->arena, views) = pst_arena_format(
                hub->arena,
                "CREATE TEMPORARY VIEW %s%s AS SELECT * FROM %s%s WHERE " PST_BATCH_ID_COLUMN " NOT IN "
                "(SELECT id FROM penstock_hub_batches WHERE batch_state IN (" PST_BATCH_OPEN ", " PST_BATCH_DOOMED "))",
                is_sqlite ? "IF NOT EXISTS " : "", name, is_sqlite ? "main." : "", name);
        }
    }
    if (is_sqlite || vendor == PST_VENDOR_POSTGRESQL)
        job->staging_sql = pst_join_texts(&views, ";\n", hub->arena);
    return PST_OK;
}

static pst_status run_workflow(pst_hub *hub, pst_hub_run *run, const pst_hub_workflow *workflow, pst_dx_calls *calls,
                               pst_hub_counts *counts, pst_error *error)
{
    pst_hub_job job = {.parameters = pst_hub_parameters(hub, run->party, run->request, run->root.id)};
    pst_add_batch_parameters(hub->book.dialect, &run->party->topics, &run->batches, &job.parameters, hub->arena);
    pst_status status = pst_hub_load_job(workflow, &job, error);
    if (status == PST_OK && workflow == &run->party->workflow) {
        status = hide_unfinished_batches(hub, run->party, &job, error);
        pst_hub_lend_staging(hub, &job, "$Source");
    }
    if (status == PST_OK)
        status = pst_dx_run_job(hub, &job, &run->root, NULL, calls, counts, error);
    pst_arena_free(&job.repository.arena);
    return status;
}

static void set_counts(pst_event *event, const pst_hub_counts *counts)
{
    event->rows_read = counts->rows_read;
    event->rows_written = counts->rows_written;
    event->rows_failed = counts->rows_failed;
}

static void end_event(pst_hub *hub, const pst_hub_run *run, pst_event *event, const char *status, const char *message)
{
    const pst_party *party = run->party;
    if (strcmp(status, PST_IN_ERROR) == 0 && run->request->is_scheduled && event->attempt < (int64_t)party->retries)
        event->retry_at = pst_book_now(&hub->book) + party->seconds_between_retries * 1000;
    pst_event_move(&hub->book, event, status, message);
}

/* failure is NULL after success. */
static pst_status record_end(pst_hub *hub, pst_hub_run *run, const pst_dx_calls *calls, const char *failure,
                             pst_error *error)
{
    const char *status = failure ? PST_IN_ERROR : calls->status;
    const char *message = failure ? failure : calls->message;
    pst_book_begin(&hub->book);
    pst_hub_confirm(hub, &run->root);
    pst_dx_record(hub, calls);
    set_counts(&run->root, &run->counts);
    end_event(hub, run, &run->root, status, message);
    PST_EACH (delivery, run->deliveries)
        end_event(hub, run, delivery, status, message);
    PST_TRY(pst_book_end(&hub->book, error));
    pst_hub_tell(hub, &run->root);
    return pst_event_is(&run->root, PST_IN_ERROR) ? pst_fail(error, PST_FAILED, "%s", run->root.message) : PST_OK;
}

/* The rows have been delivered whatever becomes of it, so it has an event of its own. */
static pst_status post_process(pst_hub *hub, const pst_hub_run *delivered, pst_error *error)
{
    pst_event event = pst_hub_event(hub, delivered->party, PST_POST_PROCESS_EVENT, PST_POST_PROCESSING);
    event.parent = delivered->root.id;
    pst_hub_run run = {.party = delivered->party,
                       .request = &(pst_hub_request){.parameters = delivered->request->parameters},
                       .batches = delivered->batches};
    pst_book_begin(&hub->book);
    run.root = pst_event_add(&hub->book, event);
    PST_TRY(pst_book_end(&hub->book, error));
    pst_dx_calls calls = PST_NO_DX_CALLS;
    pst_error fault;
    pst_status status = run_workflow(hub, &run, &run.party->side_workflow, &calls, &run.counts, &fault);
    PST_TRY(pst_in_context(record_end(hub, &run, &calls, status == PST_OK ? NULL : fault.message, error), error,
                           "post-process"));
    return pst_dx_start_publications(hub, &calls, error);
}

static pst_status run_once(pst_hub *hub, pst_hub_run *run, pst_error *error)
{
    pst_hub_tell(hub, &run->root);
    pst_dx_calls calls = PST_NO_DX_CALLS;
    pst_error fault;
    pst_status status = pst_party_is_custom(run->party)
                            ? run_workflow(hub, run, &run->party->workflow, &calls, &run->counts, &fault)
                            : pst_hub_deliver_automatically(hub, run, &fault);
    pst_status recorded = record_end(hub, run, &calls, status == PST_OK ? NULL : fault.message, error);
    PST_TRY(status == PST_OK || recorded == PST_OK ? recorded : status);
    bool has_post_process = run->party->side_workflow.paths.count > 0 && pst_event_is(&run->root, PST_COMPLETE);
    PST_TRY(has_post_process ? post_process(hub, run, error) : PST_OK);
    return pst_dx_start_publications(hub, &calls, error);
}

static pst_status run_all(pst_hub *hub, const pst_party *party, const pst_hub_request *request, size_t *runs,
                          pst_error *error)
{
    PST_TRY(pst_hub_read_receipts(hub, party, error));
    if (request->repeats) {
        pst_event old = pst_event_get(&hub->book, request->repeats);
        PST_TRY(pst_book_end(&hub->book, error));
        if (!pst_event_is(&old, request->repeated_status))
            return pst_fail(error, PST_INVALID, "event %" PRId64 " is %s: %s", old.id, old.status, old.message);
    }
    for (*runs = 0; !pst_hub_is_stopping(); (*runs)++) {
        pst_hub_run run = {.party = party, .request = request};
        pst_book_begin(&hub->book);
        bool has_work = (request->is_forced || !pst_hub_is_paused(hub, party)) && pst_hub_choose(hub, &run, *runs == 0);
        PST_TRY(pst_book_end(&hub->book, error));
        if (!has_work)
            break;
        PST_TRY(run_once(hub, &run, error));
    }
    return PST_OK;
}

pst_status pst_hub_consume(pst_hub *hub, const pst_party *subscription, const pst_hub_request *request, size_t *runs,
                           pst_error *error)
{
    *runs = 0;
    if (pst_party_uses_rest(subscription))
        return pst_fail(error, PST_INVALID, "%s has no target, files or workflow; its rows are fetched by REST",
                        subscription->name);
    pst_hub_lock lock;
    pst_status status = pst_hub_claim(hub, subscription, request->is_forced, &lock, error);
    if (status == PST_OK)
        status = pst_in_context(run_all(hub, subscription, request, runs, error), error, "subscription %s",
                                subscription->name);
    pst_hub_lock_release(&lock);
    return status;
}
