/* table.h - one relational target instance: its table, and what each row type does to it.
 *
 * Binding reads the settings and touches no database. A table is then given to a load, which writes it. It lives in the
 * plan's arena.
 */
#pragma once

#include "connect/database/postgresql/bulk.h"
#include "connect/database/writer/seen_keys.h"
#include "engine/connector.h"

typedef struct pst_load pst_load;

/* The first three are also row types. */
typedef enum {
    PST_ACTION_INSERT,
    PST_ACTION_UPDATE,
    PST_ACTION_DELETE,
    PST_ACTION_UPDATE_ELSE_INSERT,
} pst_action;

typedef struct {
    pst_action action;
    const char *refusal; /* why rows of this type are rejected, or NULL */
} pst_dispatch;

typedef enum {
    PST_DUPLICATES_PASS,
    PST_DUPLICATES_KEEP_FIRST,
    PST_DUPLICATES_KEEP_LAST,
} pst_duplicate_rule;

/* Positions among the spec's columns. */
typedef PST_LIST(size_t) pst_column_list;

typedef struct {
    pst_statement *prepared; /* NULL until a row needs it */
    pst_column_list values;  /* one for each marker */
} pst_table_statement;

/* A place in the rows that a table is given. */
typedef struct {
    uint64_t rows;
    uint64_t hash; /* of those rows, in their order */
} pst_position;

struct pst_table {
    const pst_connector_spec *spec;
    const char *name; /* with its prefix, not yet quoted */
    pst_column_list linked;
    pst_column_list keys;  /* the linked columns of the primary key */
    pst_column_list other; /* the rest of the linked ones */
    bool has_unlinked_key;
    const char *update_override; /* with ? for each port; NULL when there is none */
    pst_column_list override_values;
    pst_dispatch dispatch[PST_ROW_REJECT + 1];
    pst_duplicate_rule duplicates;
    bool creates;
    bool overrides_conflict_clauses;
    bool truncates;
    bool is_bulk;

    /* Set by the target before it joins a load. */
    pst_tally *tally;
    uint64_t commit_interval; /* 0 when marks, or only the end, commit its rows */
    void *target;
    void (*write_reject)(void *target, int row_indicator, const pst_vector *columns, const pst_rejection *rejection);

    /* The load's own. */
    pst_load *load;
    size_t position;       /* among the load's tables */
    size_t first_instance; /* the position of the first that has the same name */
    const char *sql_name;
    pst_table_statement statements[PST_ACTION_DELETE + 1];
    pst_column_storage *storage; /* by position in the spec */
    pst_bulk_table *bulk;        /* NULL unless the database has a quicker way for many rows */
    pst_seen_keys seen_keys;
    bool was_truncated;
    pst_position given; /* these two only in a load with checkpoints */
    pst_position committed;
    uint64_t open_rows; /* given since the transaction began */
    pst_write_counts open_counts[PST_ROW_REJECT];
    pst_write_counts counts[PST_ROW_REJECT]; /* of transactions that have ended, and of rejected rows */
};

extern const pst_connector pst_relational_writer_connector;
extern const pst_connector pst_netezza_writer_connector;
extern const pst_connector pst_teradata_writer_connector;

/* Whether a foreign key of child's definition leads to parent's. */
bool pst_table_refers_to(const pst_table *child, const pst_table *parent);
