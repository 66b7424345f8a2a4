/* internal.h - what the files behind hub.h share. A call without a status leaves any failure in the book. */
#pragma once

#include "hub/book/lock.h"
#include "hub/hub.h"

#include <inttypes.h>

/* The states of a batch. Only a complete one is ever read. */
#define PST_BATCH_OPEN "'open'"
#define PST_BATCH_COMPLETE "'complete'"
#define PST_BATCH_DOOMED "'doomed'" /* it failed or expired, and its rows are yet to be deleted */
#define PST_BATCH_GONE "'gone'"

typedef struct {
    int64_t id;
    const char *topic;
    const char *date; /* YYYY-MM-DD HH24:MI:SS */
} pst_hub_batch;

enum {
    PST_BATCH_DAY_LENGTH = sizeof "YYYY-MM-DD" - 1,
};

typedef PST_LIST(pst_hub_batch) pst_hub_batches;

void pst_hub_note(const pst_hub *hub, const char *format, ...) PST_PRINTF(2, 3);
void pst_hub_warn(const pst_hub *hub, const char *format, ...) PST_PRINTF(2, 3);
void pst_hub_tell(const pst_hub *hub, const pst_event *event);
/* The party's key, as a literal. */
const char *pst_hub_key(pst_hub *hub, const pst_party *party);
/* A new event of the party, not yet added. */
pst_event pst_hub_event(pst_hub *hub, const pst_party *party, const char *type, const char *status);
/* text is a URL as a hub file has it, or a connection's name. The connection gets the name given. */
PST_MUST_USE pst_status pst_hub_connection(const pst_hub *hub, const char *text, const char *name,
                                           pst_connection *connection, pst_error *error);
/* Changes with whatever in the file the repository must know. */
const char *pst_hub_digest(const pst_hub *hub);
bool pst_hub_is_paused(pst_hub *hub, const pst_party *party);
/* Those of the hub file, the command line and the request, each above the one before, and the event's id. */
pst_settings pst_hub_parameters(pst_hub *hub, const pst_party *party, const pst_hub_request *request, int64_t event);
bool pst_hub_is_stopping(void);
/* publish.c. A word for each file, which changes with it, and is "-" while it is missing. */
const char *pst_hub_files_signature(const pst_party *party, pst_arena *arena);

/* recovery.c. Takes the party's lock, or refuses because it is running, paused or disabled. Release the lock anyway. */
PST_MUST_USE pst_status pst_hub_claim(pst_hub *hub, const pst_party *party, bool is_forced, pst_hub_lock *lock,
                                      pst_error *error);
PST_MUST_USE pst_status pst_hub_recover(pst_hub *hub, pst_error *error);
/* In a transaction: fails the book unless the stored event still has this one's status. */
void pst_hub_confirm(pst_hub *hub, const pst_event *event);

/* batches.c. condition is SQL; they come in the order of their ids. */
pst_hub_batches pst_hub_find_batches(pst_hub *hub, const char *condition, ...) PST_PRINTF(2, 3);
/* "column IN (...)" for these ids, in lists that any database takes. Without ids, it holds for no row. */
const char *pst_in_list(const char *column, const pst_text_list *ids, pst_arena *arena);
const char *pst_date_literal(const pst_dialect *dialect, const char *date, pst_arena *arena);
/* A condition for the rows of those batches that are of the topic. */
const char *pst_hub_batch_filter(const pst_hub *hub, const pst_hub_batches *batches, const pst_topic *topic);
/* The three parameters of each of the subscription's topics. */
void pst_add_batch_parameters(const pst_dialect *dialect, const pst_topics *topics, const pst_hub_batches *batches,
                              pst_settings *parameters, pst_arena *arena);
const char *pst_partition_name(const pst_topic_table *table, const char *date, pst_arena *arena);
/* In a transaction: records an open batch, and makes its partitions. */
pst_hub_batch pst_hub_open_batch(pst_hub *hub, const pst_topic *topic, int64_t id);

/* retention.c */
PST_MUST_USE pst_status pst_hub_delete_doomed(pst_hub *hub, pst_error *error);

/* What a job did. */
typedef struct {
    int64_t rows_read;
    int64_t rows_written;
    int64_t rows_failed;
    int64_t rows_into_topics;
} pst_hub_counts;

/* A job, and what it gets beside the hub's options. */
typedef struct {
    pst_repository repository; /* the caller frees its arena */
    pst_entry entry;
    pst_settings parameters;
    pst_connections connections;
    const char *staging_sql;                /* for each connection to the repository; may be NULL */
    const struct pst_transform_type *calls; /* may be NULL */
} pst_hub_job;

/* job.c */
PST_MUST_USE pst_status pst_hub_load_job(const pst_hub_workflow *workflow, pst_hub_job *job, pst_error *error);
/* A mapping that has no session names no connection, so the repository is its $Source or its $Target. */
void pst_hub_lend_staging(pst_hub *hub, pst_hub_job *job, const char *name);
/* Touches no data. With ids that a double cannot hold, each session must have high precision. */
PST_MUST_USE pst_status pst_hub_check_job(pst_hub *hub, pst_hub_job *job, int64_t largest_id, pst_error *error);
/* Fails when the job cannot run, or any of its sessions fails. */
PST_MUST_USE pst_status pst_hub_run_job(pst_hub *hub, pst_hub_job *job, pst_hub_counts *counts, pst_error *error);
/* The declaration of the parameter in the first of the job's mappings that has it, or NULL. */
const pst_variable *pst_hub_declared(pst_hub_job *job, const char *name);

/* automatic.c. Each fills the job's repository and entry. The other end's connection is called PST_FAR_CONNECTION. */
#define PST_FAR_CONNECTION(party) ((party)->name)
void pst_hub_build_publication(pst_hub *hub, const pst_party *party, const pst_hub_ends *ends,
                               const pst_hub_batch *batch, pst_hub_job *job);
void pst_hub_build_subscription(pst_hub *hub, const pst_party *party, const pst_hub_batches *batches, pst_hub_job *job);
/* False for the tables of an optional topic that has nothing to give. */
bool pst_hub_delivers(const pst_party *party, const pst_hub_end *end, const pst_hub_batches *batches);
/* The fields of the other end, under their names there. */
pst_fields pst_far_fields(const pst_hub_end *end, pst_arena *arena);
/* The query for the end's columns in these batches. With is_ordered, the rows of a batch come as they were published,
 * where the database can tell. */
const char *pst_hub_query(pst_hub *hub, const pst_hub_end *end, const pst_hub_batches *batches, bool is_ordered,
                          bool is_paged);

/* A run of a subscription: its event, and the deliveries that it makes. */
typedef struct {
    const pst_party *party;
    const pst_hub_request *request;
    pst_event root;        /* the only delivery itself, unless the run has an event of its own */
    pst_events deliveries; /* without the root */
    pst_hub_batches batches;
    pst_hub_counts counts;
} pst_hub_run;

/* choice.c. In a transaction: chooses what to deliver next, and marks it as in progress. False when there is nothing.
 */
bool pst_hub_choose(pst_hub *hub, pst_hub_run *run, bool is_first);
/* In a transaction: a new attempt at each delivery of that event. */
pst_events pst_hub_owe_run_again(pst_hub *hub, const pst_party *party, int64_t id);

/* deliver.c */
PST_MUST_USE pst_status pst_hub_deliver_automatically(pst_hub *hub, pst_hub_run *run, pst_error *error);
/* Completes the subscription's failed deliveries that its target turns out to have. */
PST_MUST_USE pst_status pst_hub_read_receipts(pst_hub *hub, const pst_party *party, pst_error *error);
