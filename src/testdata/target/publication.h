/* publication.h - how the rows of a plan become one database's, all or none.
 *
 * The job loads work tables beside the target's own. One transaction then switches off what is in the way, empties,
 * fills and completes the tables, and switches it on again, so that no failure and no kill can be seen in them. A
 * SQLite file that is not there yet needs none of that: it is built under a hidden name.
 *
 * Order: prepare, open, run the job, close, commit; then clean up, which is also all that is left after any failure.
 */
#pragma once

#include "connect/database/schema/ddl.h"
#include "testdata/test_plan.h"

#define PST_COPY_PREFIX PST_OWN_TABLE_PREFIX "_copy_"
#define PST_MASK_PREFIX PST_OWN_TABLE_PREFIX "_mask_"
#define PST_ROW_ID_PREFIX "penstock_id_"

typedef struct {
    pst_test_plan *plan;
    pst_place *place;
    pst_test_tables tables; /* parents first, as far as cycles allow */
    bool has_work_tables;
    bool may_alter; /* false with work_tables: false, and on Hive, where a session loads all its rows or none */

    pst_ddl opening;
    pst_ddl closing;
    pst_settings checks; /* for each foreign key that the database does not check: its name, and a count of orphans */
    pst_ddl undoing;     /* what a rollback does not undo */
    pst_text_list dropped_keys; /* the statements that restore them, where DDL commits */
    bool is_open;
    bool is_committed;
} pst_publication;

typedef PST_LIST(pst_publication *) pst_publications;

/* One for each database that is written. With is_direct the job writes the tables themselves. */
PST_MUST_USE pst_status pst_prepare_publications(pst_test_plan *plan, bool is_direct, pst_publications *publications,
                                                 pst_error *error);
/* After the rows are chosen. It touches no database. */
PST_MUST_USE pst_status pst_write_statements(pst_publication *self, pst_error *error);
PST_MUST_USE pst_status pst_publication_open(pst_publication *self, pst_error *error);
/* Leaves its transaction open. */
PST_MUST_USE pst_status pst_publication_close(pst_publication *self, pst_error *error);
PST_MUST_USE pst_status pst_publication_commit(pst_publication *self, pst_error *error);
void pst_publication_clean_up(pst_publication *self);

/* Connects, with foreign keys unchecked where the publication checks them itself. */
PST_MUST_USE pst_status pst_publication_connect(pst_publication *self, pst_error *error);
/* Those of a copy or of masking in place, whichever this is, also if an earlier run has left them. */
PST_MUST_USE pst_status pst_drop_work_tables(pst_publication *self, pst_error *error);
/* Whether its work table is to become the table itself. */
bool pst_work_table_is_renamed(const pst_test_table *table);

/* switches.c: each adds to off what takes something out of the way of the load, and to on what restores it. */
void pst_switch_triggers(const pst_publication *self, const pst_test_table *table, pst_ddl *off, pst_ddl *on);
/* Refuses a table whose triggers are to be off, where they cannot be. */
PST_MUST_USE pst_status pst_check_triggers(const pst_publication *self, const pst_test_table *table, pst_error *error);
void pst_switch_indexes(const pst_publication *self, const pst_test_table *table, pst_ddl *off, pst_ddl *on);
PST_MUST_USE pst_status pst_switch_foreign_keys(pst_publication *self, pst_ddl *off, pst_ddl *on, pst_error *error);
/* The publication's table that has this target, or a partition of it; or NULL. */
pst_test_table *pst_table_with_target(const pst_publication *self, const char *schema, const char *name);
bool pst_table_is_emptied(const pst_test_table *table);

/* moves.c: the statements that empty a table, and that take rows to it from its work table. */
void pst_add_emptying(pst_ddl *ddl, const pst_test_table *table);
void pst_add_move(pst_ddl *ddl, const pst_test_table *table);
/* condition, which may be empty, is about the work table as w. */
void pst_add_update(pst_ddl *ddl, const pst_test_table *table, const char *condition);
