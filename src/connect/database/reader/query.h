/* query.h - the Relational Reader: the rows of one query as the source of a pipeline.
 *
 * The query is written when the database is known, since a data source name hides its vendor. The source lives in the
 * plan's arena, and borrows all that the query points to.
 */
#pragma once

#include "connect/database/reader/ranges.h"
#include "engine/connector.h"

/* It is bound by its qualifier, which may read several tables at once, and so has neither bind call. */
extern const pst_connector pst_relational_reader_connector;

typedef struct pst_query {
    const char *instance;
    const pst_connection *connection;
    const pst_rules *rules;
    PST_LIST(pst_type) types; /* column i is column PST_FIRST_DATA_COLUMN + i of the batches */

    const void *author;
    pst_status (*write_sql)(const void *author, const pst_dialect *dialect, pst_arena *arena, const char **sql,
                            pst_error *error);
    /* Sets, for each column, its position among the names of the result. */
    pst_status (*place_columns)(const void *author, const pst_text_list *names, size_t *positions, pst_error *error);
    bool places_by_name;
    /* Optional. The same query in pieces, if the tasks of a cluster may each read a range of its key. */
    pst_status (*write_keyed)(const void *author, const pst_dialect *dialect, pst_arena *arena, pst_keyed_query *query,
                              pst_error *error);

    bool is_tried_first; /* shown to the database before any target is opened */
    /* For a qualifier: the Pre SQL and Post SQL, and the session's settings. */
    const pst_properties *scripts;
    const pst_properties *session;
    /* For a Lookup: a query that cannot start gives no rows, and leaves its message here for the first row that asks.
     */
    const char **failure;
    bool is_only_tried; /* an uncached Lookup reads the rows itself */
} pst_query;

pst_source pst_query_source(const pst_query *query, pst_plan *plan);

PST_MUST_USE pst_status pst_query_connect(const pst_query *query, const pst_run *run, pst_database **database,
                                          pst_error *error);
/* Calls write_sql, and pastes $$$SessStartTime. */
PST_MUST_USE pst_status pst_query_write(const pst_query *query, const pst_database *database, pst_arena *arena,
                                        const char **sql, pst_error *error);
