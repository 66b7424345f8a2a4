/* ddl.h - the statements that make a table, in the dialect that it was read in or in another.
 *
 * A table is made in steps, so that a load can come before its indexes: needs, create, then complete, then the foreign
 * keys, each step for all tables before the next. Results live in the arena.
 */
#pragma once

#include "connect/database/schema/schema.h"

/* A copy of the table for a database of the dialect to, which may be changed without harm to the original. from is NULL
 * for a table that was described by hand. What has no counterpart there is left out, and named in notes. */
pst_schema_table *pst_schema_translate(const pst_schema_table *table, const pst_dialect *from, const pst_dialect *to,
                                       pst_arena *arena, pst_text_list *notes);

typedef struct {
    const pst_dialect *dialect;
    pst_arena *arena;
    pst_text_list statements;
} pst_ddl;

void pst_ddl_add(pst_ddl *ddl, const char *format, ...) PST_PRINTF(2, 3);
const char *pst_ddl_table_name(const pst_ddl *ddl, const pst_schema_table *table);

/* Its schema, types, sequences and functions, unless they are there. */
void pst_ddl_add_needs(pst_ddl *ddl, const pst_schema_table *table);
/* With only those constraints that the vendor cannot add later: on SQLite all, and on PostgreSQL none. */
void pst_ddl_create_table(pst_ddl *ddl, const pst_schema_table *table);
/* What ends that statement; it may be empty. */
const char *pst_table_storage_sql(const pst_dialect *dialect);
void pst_ddl_complete_table(pst_ddl *ddl, const pst_schema_table *table);
/* Also makes it inherit from its ancestors. */
void pst_ddl_add_foreign_keys(pst_ddl *ddl, const pst_schema_table *table);
/* Moves the table's sequences past its largest values. Only PostgreSQL needs that. */
void pst_ddl_advance_sequences(pst_ddl *ddl, const pst_schema_table *table);

void pst_ddl_add_index(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_index *index);
void pst_ddl_drop_index(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_index *index);
/* Neither does anything on SQLite. */
void pst_ddl_add_foreign_key(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_foreign_key *key);
void pst_ddl_drop_foreign_key(pst_ddl *ddl, const pst_schema_table *table, const pst_schema_foreign_key *key);
