/* hub.h - the publish/subscribe hub: a hub file together with its repository, and all that can be done with them.
 *
 * Order: load, then apply or open, then any of the rest, then close. What the calls give lives in the hub's arena.
 * PST_INVALID means that a request was refused, and PST_FAILED that a run went wrong; its event then says so too.
 */
#pragma once

#include "format/json_text.h"
#include "hub/book/events.h"
#include "hub/plan.h"
#include "workflow/launch.h"

/* Each call may be NULL. */
typedef struct {
    void *self;
    void (*note)(void *self, const char *message); /* what was done, beyond what events say */
    void (*warn)(void *self, const char *message);
    void (*started)(void *self, const pst_event *event); /* it is recorded, and its work is about to begin */
    void (*ended)(void *self, const pst_event *event);
} pst_hub_listener;

typedef struct {
    pst_hub_plan plan;
    pst_options options;
    pst_hub_listener listener;
    pst_arena *arena;
    pst_book book;
    const char *id;
    size_t depth; /* of publications that workflows have started */
} pst_hub;

/* The caller has filled all but the book and the id. The hub must not move afterwards. It touches no database. */
PST_MUST_USE pst_status pst_hub_prepare(pst_hub *hub, pst_error *error);
/* Makes the repository match the file. It refuses, before any change, one that would lose data. */
PST_MUST_USE pst_status pst_hub_apply(pst_hub *hub, pst_error *error);
/* Fails unless the file has been applied. Events that have lost their process become errors. */
PST_MUST_USE pst_status pst_hub_open(pst_hub *hub, pst_error *error);
void pst_hub_close(pst_hub *hub);

typedef struct {
    bool is_scheduled;           /* so the retry policy applies, and errors wait for it */
    bool is_forced;              /* it runs although it is paused or disabled */
    int64_t repeats;             /* the event to reprocess or to consume again, which is then all that runs; or 0 */
    const char *repeated_status; /* which that event must still have */
    bool is_pre_processed;
    pst_settings parameters;
    const pst_hub_ends *ends; /* files that stand in for those of a publication, or NULL */
} pst_hub_request;

PST_MUST_USE pst_status pst_hub_publish(pst_hub *hub, const pst_party *publication, const pst_hub_request *request,
                                        pst_error *error);
/* Delivers all that waits, and stops at the first failure. runs may be 0. */
PST_MUST_USE pst_status pst_hub_consume(pst_hub *hub, const pst_party *subscription, const pst_hub_request *request,
                                        size_t *runs, pst_error *error);

/* A call for the rows of a subscription that has no target. */
typedef struct {
    bool is_aggregated;
    int64_t most_rows;
    int64_t offset;  /* below 0 to go on where the last page ended */
    int64_t repeats; /* as in pst_hub_request */
    const char *repeated_status;
    void *self;
    bool (*send)(void *self, const json_t *page); /* false if it did not all leave */
} pst_hub_fetching;

/* Sends one page. Its batches are consumed once their last page has been sent. */
PST_MUST_USE pst_status pst_hub_fetch(pst_hub *hub, const pst_party *subscription, const pst_hub_fetching *fetching,
                                      pst_error *error);

/* Runs an event again, which must have the status: PST_IN_ERROR to reprocess it, or PST_COMPLETE to consume it again.
 */
PST_MUST_USE pst_status pst_hub_repeat(pst_hub *hub, int64_t event, const char *status, pst_error *error);
PST_MUST_USE pst_status pst_hub_discard(pst_hub *hub, int64_t event, pst_error *error);
PST_MUST_USE pst_status pst_hub_pause(pst_hub *hub, const pst_party *party, bool is_paused, pst_error *error);
/* Owes the subscription each retained batch from that id on that it has never been owed. */
PST_MUST_USE pst_status pst_hub_backfill(pst_hub *hub, const pst_party *subscription, int64_t first_batch,
                                         pst_error *error);
/* Deletes the batches whose time is up, and what failed publications left. */
PST_MUST_USE pst_status pst_hub_clean(pst_hub *hub, pst_error *error);

typedef struct {
    const pst_party *party;
    const char *state; /* enabled, paused or disabled */
    int64_t waiting;   /* batches, as the next two */
    int64_t running;
    int64_t failed;
    int64_t waiting_rows;
    int64_t waiting_since; /* 0 when nothing waits */
} pst_backlog;

/* These two leave a failure in the book. */
pst_backlog pst_hub_backlog(pst_hub *hub, const pst_party *subscription);
void pst_hub_measure_topic(pst_hub *hub, const pst_topic *topic, int64_t *batches, int64_t *rows);

/* The caller owns it. It leaves a failure in the book. */
json_t *pst_hub_event_json(pst_hub *hub, const pst_event *event, bool with_history);

/* The topic's source and target definitions, as an export or as a YAML job. */
PST_MUST_USE pst_status pst_hub_definitions(pst_hub *hub, const pst_topic *topic, bool as_yaml, const char **text,
                                            pst_error *error);
