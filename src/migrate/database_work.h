/* database_work.h - all that a session's plan would ask of databases, for those who look at it before it runs.
 *
 * The list lives in the plan's arena. What one instance does stands together and in order, as on its one connection.
 */
#pragma once

#include "connect/database/database.h"
#include "connect/database/reader/query.h"
#include "connect/database/writer/table.h"
#include "session/plan/blueprint.h"

typedef enum {
    PST_WORK_STATEMENT,
    PST_WORK_QUERY,
    PST_WORK_TABLE,
    PST_WORK_PROCEDURE,
    PST_WORK_FROM_ROWS, /* SQL that is known only when the rows are */
} pst_work_kind;

typedef struct {
    pst_work_kind kind;
    const char *instance;
    const char *setting;              /* that holds it; may be empty */
    const pst_connection *connection; /* may be NULL */
    const char *text;                 /* a statement, or the name of a procedure */
    PST_LIST(pst_type) markers;
    const pst_query *query;
    const pst_table *table;
} pst_database_work;

typedef PST_LIST(pst_database_work) pst_database_works;

pst_database_works pst_list_database_work(pst_blueprint *blueprint);
/* For a table, a query of its linked columns that gives no row. */
PST_MUST_USE pst_status pst_work_sql(const pst_database_work *work, const pst_dialect *dialect,
                                     const pst_blueprint *blueprint, const char **sql, pst_error *error);

/* Keeps each URL that could not be opened, with the reason: repeating a wrong password can lock an account. */
typedef struct {
    pst_arena arena;
    pst_settings failures;
} pst_prober;

/* connect gets a copy of each connection to change. look gets NULL for work whose connection is not known. */
typedef struct {
    void *self;
    void (*connect)(void *self, pst_connection *connection);
    pst_status (*look)(void *self, pst_blueprint *blueprint, const pst_database_work *work, pst_database *database,
                       pst_error *error);
} pst_work_judge;

/* Adds a finding for each failure. */
void pst_probe_database_work(pst_prober *prober, pst_blueprint *blueprint, const pst_work_judge *judge);
