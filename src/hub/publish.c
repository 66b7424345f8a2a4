/* A run of a publication. Its rows are committed as they come, but no subscriber looks for them until one transaction
 * has completed the batch and owed it to all of them. */
#include "hub/dx/calls.h"
#include "hub/internal.h"

#include <sys/stat.h>
#include <unistd.h>

#define FILES_ATTRIBUTE "Files to delete"

typedef struct {
    pst_hub *hub;
    const pst_party *party;
    const pst_hub_request *request;
    const pst_hub_ends *ends;
    pst_event event;
    pst_hub_batch batch;
    pst_hub_counts counts;
    pst_dx_calls calls;
    pst_settings parameters;
    const char *files; /* their signature before they were read, if they are to be deleted */
} publishing;

/* The form that its declaration can take: a date, an expression, or the guide's text. */
static const char *date_parameter(const publishing *self, pst_hub_job *job)
{
    const pst_variable *declared = pst_hub_declared(job, "$$publicationInstanceDate");
    const char *date = self->batch.date;
    pst_type type = {.kind = PST_STRING};
    if (declared)
        pst_type_from_name(declared->datatype, 1, 0, false, &type);
    if (type.kind == PST_DATE)
        return pst_arena_format(self->hub->arena, "%.2s/%.2s/%.4s%s", date + strlen("YYYY-"), date + strlen("YYYY-MM-"),
                                date, date + strlen("YYYY-MM-DD"));
    return declared && declared->is_expression
               ? pst_arena_format(self->hub->arena, "TO_DATE('%s', 'YYYY-MM-DD HH24:MI:SS')", date)
               : date;
}

static pst_status run_workflow(publishing *self, const pst_hub_workflow *workflow, pst_hub_job *job, pst_error *error)
{
    pst_hub *hub = self->hub;
    PST_TRY(pst_hub_load_job(workflow, job, error));
    pst_settings_put(&job->parameters, "$$publicationInstanceID",
                     pst_arena_format(hub->arena, "%" PRId64, self->batch.id), hub->arena);
    pst_settings_put(&job->parameters, "$$publicationInstanceDate", date_parameter(self, job), hub->arena);
    if (workflow != &self->party->workflow)
        return pst_dx_run_job(hub, job, &self->event, NULL, &self->calls, &(pst_hub_counts){0}, error);
    pst_hub_lend_staging(hub, job, "$Target");
    return pst_dx_run_job(hub, job, &self->event, &self->batch, &self->calls, &self->counts, error);
}

static pst_status run_automatic(publishing *self, pst_hub_job *job, pst_error *error)
{
    if (self->party->database)
        PST_TRY(pst_hub_connection(self->hub, self->party->database, PST_FAR_CONNECTION(self->party),
                                   PST_APPEND(self->hub->arena, job->connections), error));
    if (self->party->deletes_files)
        self->files = pst_hub_files_signature(self->party, self->hub->arena);
    pst_hub_build_publication(self->hub, self->party, self->ends, &self->batch, job);
    return pst_hub_run_job(self->hub, job, &self->counts, error);
}

/* workflow is NULL for the automatic mapping. */
static pst_status run_stage(publishing *self, const pst_hub_workflow *workflow, pst_error *error)
{
    pst_hub_job job = {.parameters = pst_hub_parameters(self->hub, self->party, self->request, self->event.id)};
    PST_EACH (parameter, self->parameters)
        pst_settings_put(&job.parameters, parameter->name, parameter->value, self->hub->arena);
    pst_status status = workflow ? run_workflow(self, workflow, &job, error) : run_automatic(self, &job, error);
    pst_arena_free(&job.repository.arena);
    return status;
}

/* A workflow that leaves out the id, or writes another, would publish a batch that nobody finds. */
static pst_status check_stamps(const publishing *self, pst_error *error)
{
    pst_book *book = &self->hub->book;
    pst_text_list ids = {&(const char *){pst_arena_format(book->arena, "%" PRId64, self->batch.id)}, 1, 1};
    int64_t stamped = 0;
    PST_EACH (table, self->party->topics.items[0]->tables)
        stamped +=
            pst_book_number(book, "SELECT COUNT(*) FROM %s WHERE %s AND " PST_BATCH_DATE_COLUMN " = %s",
                            pst_book_name(book, table->name), pst_in_list(PST_BATCH_ID_COLUMN, &ids, book->arena),
                            pst_date_literal(book->dialect, self->batch.date, book->arena));
    PST_TRY(pst_book_end(book, error));
    if (stamped == 0 && self->counts.rows_into_topics + self->counts.rows_failed > 0)
        return pst_fail(error, PST_FAILED,
                        "no row reached the topic with the id and the date of the batch; the workflow must write "
                        "$$publicationInstanceID to " PST_BATCH_ID_COLUMN
                        " and $$publicationInstanceDate to " PST_BATCH_DATE_COLUMN);
    return PST_OK;
}

/* A pre-process that can start publications decides whether this one runs. */
static pst_status pre_process(publishing *self, pst_error *error)
{
    PST_TRY(pst_in_context(run_stage(self, &self->party->side_workflow, error), error, "pre-process"));
    if (strcmp(self->calls.status, PST_COMPLETE) != 0)
        return PST_OK;
    if (self->calls.can_start && !pst_dx_take_start(&self->calls, &self->event, &self->parameters)) {
        self->calls.status = PST_DISCARDED;
        self->calls.message = "the pre-process did not start it";
        return PST_OK;
    }
    pst_book_begin(&self->hub->book);
    pst_hub_confirm(self->hub, &self->event);
    pst_event_move(&self->hub->book, &self->event, PST_PROCESSING, "");
    return pst_book_end(&self->hub->book, error);
}

static pst_status work(publishing *self, pst_error *error)
{
    if (pst_event_is(&self->event, PST_PRE_PROCESSING))
        PST_TRY(pre_process(self, error));
    if (!pst_event_is(&self->event, PST_PROCESSING))
        return PST_OK;
    if (!pst_party_is_custom(self->party))
        return run_stage(self, NULL, error);
    PST_TRY(run_stage(self, &self->party->workflow, error));
    return strcmp(self->calls.status, PST_COMPLETE) == 0 ? check_stamps(self, error) : PST_OK;
}

static pst_status begin(publishing *self, pst_error *error)
{
    pst_hub *hub = self->hub;
    pst_book *book = &hub->book;
    bool has_pre_process = self->party->side_workflow.paths.count > 0 && !self->request->is_pre_processed;
    pst_book_begin(book);
    if (pst_book_number(book, "SELECT COUNT(*) FROM penstock_hub WHERE digest = '%s'", pst_hub_digest(hub)) == 0)
        pst_book_fail(book, PST_INVALID, "another hub file has been applied meanwhile");
    pst_event old =
        self->request->repeats ? pst_event_get(book, self->request->repeats) : (pst_event){.status = PST_IN_ERROR};
    if (!pst_event_is(&old, PST_IN_ERROR))
        pst_book_fail(book, PST_INVALID, "event %" PRId64 " has become %s meanwhile", old.id, old.status);
    pst_event event =
        pst_hub_event(hub, self->party, PST_PUBLICATION_EVENT, has_pre_process ? PST_PRE_PROCESSING : PST_PROCESSING);
    event.batch = pst_book_number(book, "SELECT last_id + 1 FROM penstock_hub");
    self->event = pst_event_add(book, event);
    if (old.id)
        pst_event_move(book, &old, PST_REPROCESSED,
                       pst_arena_format(hub->arena, "as event %" PRId64 ", after: %s", self->event.id, old.message));
    self->batch = pst_hub_open_batch(hub, self->party->topics.items[0], self->event.id);
    return pst_book_end(book, error);
}

static void owe_to_subscribers(const publishing *self)
{
    pst_book *book = &self->hub->book;
    pst_text_rows subscribers =
        pst_book_rows(book, 2, "SELECT party, party_name FROM penstock_hub_subscribers WHERE topic = %s ORDER BY party",
                      pst_book_text(book, self->batch.topic));
    PST_EACH (row, subscribers)
        pst_event_add(book, (pst_event){.type = PST_SUBSCRIPTION_EVENT,
                                        .party = (*row)[0],
                                        .name = (*row)[1],
                                        .topic = self->batch.topic,
                                        .status = PST_DELAYED,
                                        .parent = self->event.id,
                                        .batch = self->batch.id});
}

static void add_file_events(const publishing *self)
{
    for (size_t i = 0; self->party->has_files && self->ends->count > 1 && i < self->ends->count; i++) {
        pst_event file = pst_hub_event(self->hub, self->party, PST_FILE_EVENT, PST_COMPLETE);
        file.parent = self->event.id;
        file.message = self->ends->items[i].place;
        pst_event_add(&self->hub->book, file);
    }
}

/* failure is NULL after success. */
static pst_status finish(publishing *self, const char *failure, pst_error *error)
{
    pst_book *book = &self->hub->book;
    const char *status = failure ? PST_IN_ERROR : self->calls.status;
    bool is_complete = strcmp(status, PST_COMPLETE) == 0;
    pst_book_begin(book);
    pst_hub_confirm(self->hub, &self->event);
    pst_dx_record(self->hub, &self->calls);
    self->event.rows_read = self->counts.rows_read;
    self->event.rows_written = is_complete ? self->counts.rows_into_topics : 0;
    self->event.rows_failed = self->counts.rows_failed;
    pst_event_move(book, &self->event, status, failure ? failure : self->calls.message);
    pst_book_do(book, "UPDATE penstock_hub_batches SET batch_state = %s WHERE id = %" PRId64,
                is_complete ? PST_BATCH_COMPLETE : PST_BATCH_DOOMED, self->batch.id);
    if (is_complete)
        add_file_events(self);
    if (is_complete && self->calls.notifies)
        owe_to_subscribers(self);
    if (is_complete && self->files)
        pst_event_set_attribute(book, self->event.id, FILES_ATTRIBUTE, self->files);
    PST_TRY(pst_book_end(book, error));
    pst_hub_tell(self->hub, &self->event);
    return is_complete ? PST_OK : pst_hub_delete_doomed(self->hub, error);
}

const char *pst_hub_files_signature(const pst_party *party, pst_arena *arena)
{
    pst_buffer signature = {0};
    PST_EACH (end, party->ends) {
        struct stat facts;
        if (stat(end->place, &facts) == 0)
            pst_buffer_add_format(&signature, "%jx.%jx.%jx.%lx ", (uintmax_t)facts.st_ino, (uintmax_t)facts.st_size,
                                  (uintmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
        else
            pst_buffer_add_text(&signature, "- ");
    }
    return pst_buffer_finish(&signature, arena);
}

/* Only the files that a batch was read from are deleted, also when a crash came between that batch and this. Returns
 * whether there was any. */
static bool delete_published_files(pst_hub *hub, const pst_party *party)
{
    int64_t last = pst_book_number(&hub->book,
                                   "SELECT MAX(id) FROM penstock_hub_events WHERE event_status = 'Complete' AND party "
                                   "= %s AND event_type = 'Publication'",
                                   pst_hub_key(hub, party));
    const char *signature = pst_event_attribute(&hub->book, last, FILES_ATTRIBUTE);
    pst_text_list published = pst_split_text(signature ? signature : "", ' ', hub->arena);
    pst_text_list present = pst_split_text(pst_hub_files_signature(party, hub->arena), ' ', hub->arena);
    bool has_any = false;
    for (size_t i = 0; i < party->ends.count && i < published.count; i++) {
        if (strcmp(present.items[i], "-") == 0 || strcmp(published.items[i], present.items[i]) != 0)
            continue;
        has_any = true;
        if (unlink(party->ends.items[i].place) != 0)
            pst_book_fail(&hub->book, PST_FAILED, "%s is published, but cannot be deleted", party->ends.items[i].place);
    }
    return has_any;
}

static pst_status publish(publishing *self, pst_error *error)
{
    bool was_published = self->party->deletes_files && delete_published_files(self->hub, self->party);
    PST_TRY(pst_book_end(&self->hub->book, error));
    if (was_published) {
        pst_hub_note(self->hub, "The files of %s had been published already, and are now deleted", self->party->name);
        return PST_OK;
    }
    PST_TRY(begin(self, error));
    pst_hub_tell(self->hub, &self->event);
    pst_error fault;
    pst_status status = work(self, &fault);
    PST_TRY(finish(self, status == PST_OK ? NULL : fault.message, error));
    if (pst_event_is(&self->event, PST_IN_ERROR))
        return pst_fail(error, status == PST_OK ? PST_FAILED : status, "%s", self->event.message);
    if (self->files)
        delete_published_files(self->hub, self->party);
    return pst_book_end(&self->hub->book, error);
}

pst_status pst_hub_publish(pst_hub *hub, const pst_party *publication, const pst_hub_request *request, pst_error *error)
{
    if (pst_party_uses_rest(publication) && !request->ends)
        return pst_fail(error, PST_INVALID, "%s has no files, source or workflow; its rows come by REST",
                        publication->name);
    publishing self = {hub, publication, request, request->ends ? request->ends : &publication->ends,
                       .calls = PST_NO_DX_CALLS};
    pst_hub_lock lock;
    pst_status status = pst_hub_claim(hub, publication, request->is_forced, &lock, error);
    if (status == PST_OK)
        status = pst_in_context(publish(&self, error), error, "publication %s", publication->name);
    pst_hub_lock_release(&lock);
    PST_TRY(status);
    return pst_dx_start_publications(hub, &self.calls, error);
}
