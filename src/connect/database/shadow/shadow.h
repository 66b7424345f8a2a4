/* shadow.h - a database that is read for real, while what a job would change happens to copies.
 *
 * A connection with a shadow is opened and used like any other. Behind it stand two: the real one, which is read-only,
 * and one to the store of the copies, which is a SQLite file in the shadow's folder or a connection that the user
 * named. A statement runs in the store if it changes a table or reads a copy, and the other tables that it names are
 * brought there first, as mirrors. Copies last from run to run; a mirror is made anew by each run that needs it.
 */
#pragma once

#include "connect/database/database.h"
#include "model/model.h"

/* Only borrows. */
typedef struct pst_shadow {
    const char *folder;      /* of the SQLite stores, and of the ledger that says which tables have copies */
    int64_t start;           /* of the run, in microseconds */
    pst_connections stores;  /* each under the name of the real connection that it serves */
    pst_settings procedures; /* "skip" or "read", by name */
    /* Unless NULL, this shadow is a trial of that one: its tables stay empty, and named stores are only looked at. */
    const struct pst_shadow *tried;
} pst_shadow;

bool pst_database_is_shadowed(const pst_database *database);
/* Makes the table's copy unless there is one. The name is SQL. */
PST_MUST_USE pst_status pst_shadow_take(pst_database *database, const char *table, pst_error *error);

/* These two need no connection. They fail with PST_UNSUPPORTED for what no shadow can run. */
PST_MUST_USE pst_status pst_shadow_admit_sql(const char *sql, pst_error *error);
PST_MUST_USE pst_status pst_shadow_admit_procedure(const pst_shadow *shadow, const char *name, pst_error *error);

/* For a trial. Fails if the statement could not be isolated, and runs nothing but what sets up the connection. Adds
 * what the user should know of it to remarks. */
PST_MUST_USE pst_status pst_shadow_try(pst_database *database, const char *sql, pst_arena *arena,
                                       pst_text_list *remarks, pst_error *error);
