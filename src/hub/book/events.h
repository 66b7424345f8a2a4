/* events.h - the record of each run and of each delivery that is owed, with its history. Changes need a transaction. */
#pragma once

#include "hub/book/book.h"

#define PST_PUBLICATION_EVENT "Publication"
#define PST_SUBSCRIPTION_EVENT "Subscription" /* one batch for one subscriber */
#define PST_AGGREGATED_EVENT "Aggregated Subscription"
#define PST_COMPOUND_EVENT "Compound Subscription"
#define PST_UNBOUND_EVENT "Unbound Subscription"
#define PST_POST_PROCESS_EVENT "Post-process"
#define PST_FILE_EVENT "File"
#define PST_SYSTEM_EVENT "System"

#define PST_PRE_PROCESSING "Pre-processing"
#define PST_PROCESSING "Processing"
#define PST_POST_PROCESSING "Post-processing"
#define PST_DELAYED "Delayed"
#define PST_COMPLETE "Complete"
#define PST_IN_ERROR "Error"
#define PST_DISCARDED "Discarded"
#define PST_REPROCESSED "Reprocessed"

/* For conditions in SQL. */
#define PST_IS_RUNNING "event_status IN ('Pre-processing', 'Processing', 'Post-processing')"
#define PST_IS_OWED "event_status IN ('Delayed', 'Error') AND event_type = 'Subscription'"

/* A number that does not apply is 0. Times are in milliseconds since 1970. */
typedef struct {
    int64_t id; /* a publication's is also its batch's */
    const char *type;
    const char *party; /* "publication NAME" or "subscription NAME", in lower case */
    const char *name;
    const char *topic;
    const char *status;
    const char *message;
    int64_t parent;
    int64_t batch;
    int64_t origin; /* the first of the attempts at one delivery, under which a target records that it has it */
    int64_t run;    /* the aggregated or compound event that covers it */
    int64_t attempt;
    int64_t retry_at;
    int64_t started;
    int64_t ended;
    int64_t rows_read;
    int64_t rows_written;
    int64_t rows_failed;
} pst_event;

typedef PST_LIST(pst_event) pst_events;

/* Local, as YYYY-MM-DD HH24:MI:SS, and empty for 0. */
const char *pst_event_time(int64_t milliseconds, pst_arena *arena);
const char *pst_party_key(bool is_publication, const char *name, pst_arena *arena);
bool pst_event_is(const pst_event *event, const char *status);
bool pst_event_is_final(const pst_event *event);

/* Gives it its id, its start and, unless it has one, its origin. Texts that are NULL become empty. */
pst_event pst_event_add(pst_book *book, pst_event event);
/* Stores all that can change, and adds to the history. A final status sets the end. */
void pst_event_move(pst_book *book, pst_event *event, const char *status, const char *message);
/* condition is SQL. They come in the order of their origins, and then of their ids. */
pst_events pst_events_find(pst_book *book, const char *condition, ...) PST_PRINTF(2, 3);
/* The newest, oldest first. name is that of a publication, a subscription or a topic, or NULL. */
pst_events pst_events_latest(pst_book *book, const char *name, int64_t count);
/* For an unknown id the book fails with PST_INVALID, and the event's id is 0. */
pst_event pst_event_get(pst_book *book, int64_t id);

/* Each row has the time, the status and the comment. */
pst_text_rows pst_event_history(pst_book *book, int64_t id);
void pst_event_set_attribute(pst_book *book, int64_t id, const char *name, const char *value);
/* Each row has a name and a value. */
pst_text_rows pst_event_attributes(pst_book *book, int64_t id);
/* NULL when it has none of that name. */
const char *pst_event_attribute(pst_book *book, int64_t id, const char *name);
/* Of a publication: Processing, Error, Delayed or Final, as its deliveries stand. */
const char *pst_consumption_status(pst_book *book, int64_t id);
