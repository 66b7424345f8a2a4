/* plan.h - what a hub file says: topics, and who publishes to them and subscribes to them.
 *
 * It lives in the arena that it was read into, and is read-only. Paths are whole. Text is never NULL unless it says so.
 */
#pragma once

#include "format/yaml_tree.h"
#include "hub/schedule.h"
#include "model/model.h"
#include "value/type.h"

#define PST_BATCH_ID_COLUMN "DIH__PUBLICATION_INSTANCE_ID"
#define PST_BATCH_DATE_COLUMN "DIH__PUBLICATION_INSTANCE_DATE"
#define PST_STAGING_CONNECTION "DIH__STAGING"

typedef struct {
    const char *name;
    pst_fields fields; /* without the two of the batch */
} pst_topic_table;

typedef struct {
    const char *name;
    PST_LIST(pst_topic_table) tables;
    int64_t keeps_consumed_seconds;
    int64_t keeps_unconsumed_seconds; /* PST_FOR_EVER unless the file says */
} pst_topic;

#define PST_FOR_EVER INT64_C(-1)

typedef PST_LIST(const pst_topic *) pst_topics;

/* One table of a topic, and the file or table at the other end of an automatic publication or subscription. */
typedef struct {
    const pst_topic *topic;
    const pst_topic_table *table;
    const char *place;     /* the path, or the table with any schema */
    const char *filter;    /* SQL, on the table that is read */
    pst_settings columns;  /* each column of the topic that takes part, and its name at the other end */
    pst_settings settings; /* of a file's layout, or of the qualifier that reads a table */
} pst_hub_end;

typedef PST_LIST(pst_hub_end) pst_hub_ends;

/* An export or a YAML job. */
typedef struct {
    pst_text_list paths; /* none when there is no such workflow */
    const char *name;    /* NULL for the only one */
} pst_hub_workflow;

typedef enum {
    PST_DELIVER_EACH,
    PST_DELIVER_AGGREGATED,
    PST_DELIVER_LATEST,
    PST_DELIVER_UNBOUND,
} pst_delivery;

typedef enum {
    PST_APPEND_ROWS,
    PST_UPSERT_ROWS,
    PST_OVERWRITE_ROWS,
} pst_write_mode;

/* A publication or a subscription. It is custom if it has a workflow, and else automatic if it has files or a database.
 * With none of them, its rows come or go by REST. */
typedef struct {
    const char *name;
    bool is_publication;
    const char *application;
    bool is_enabled;
    pst_topics topics;
    pst_hub_schedule schedule;
    int64_t waits_seconds; /* for all its files or topics; PST_FOR_EVER unless the file says */

    pst_hub_workflow workflow;
    pst_hub_workflow side_workflow; /* a publication's pre-process, or a subscription's post-process */
    pst_settings parameters;
    const char *database; /* a URL as written, a connection's name, or NULL */
    bool has_files;
    pst_hub_ends ends;

    bool deletes_files; /* publications only */

    pst_text_list optional_topics; /* these are of subscriptions only */
    pst_delivery delivery;
    pst_write_mode mode;
    size_t retries;
    int64_t seconds_between_retries;
} pst_party;

typedef struct {
    const char *path;
    const char *repository; /* a URL as written, or a connection's name */
    bool is_partitioned;
    int64_t first_id;
    pst_topics topics;
    PST_LIST(const pst_party *) parties;
} pst_hub_plan;

PST_MUST_USE pst_status pst_hub_plan_load(const char *path, pst_arena *arena, pst_hub_plan *plan, pst_error *error);

/* These two give NULL for an unknown name. */
const pst_topic *pst_find_topic(const pst_topics *topics, const char *name);
const pst_party *pst_find_party(const pst_hub_plan *plan, bool is_publication, const char *name);
PST_MUST_USE pst_status pst_require_party(const pst_hub_plan *plan, bool is_publication, const char *name,
                                          pst_arena *arena, const pst_party **party, pst_error *error);

static inline const char *pst_party_kind(bool is_publication)
{
    return is_publication ? "publication" : "subscription";
}

static inline bool pst_party_is_custom(const pst_party *party)
{
    return party->workflow.paths.count > 0;
}

static inline bool pst_party_uses_rest(const pst_party *party)
{
    return !pst_party_is_custom(party) && !party->has_files && !party->database;
}

/* The table's fields, and then the two of the batch. */
pst_fields pst_stored_fields(const pst_topic_table *table, pst_arena *arena);
/* NULL for an unknown name. */
const pst_field *pst_find_field(const pst_fields *fields, const char *name);
