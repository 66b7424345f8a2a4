/* internal.h - the parts of a shadowed database. What they report lives in the arena of the database. */
#pragma once

#include "base/file.h"
#include "connect/database/driver.h"
#include "connect/database/outline.h"
#include "connect/database/schema/ddl.h"
#include "connect/database/shadow/shadow.h"
#include "connect/database/texts.h"

typedef enum {
    PST_KEPT_COPY,   /* the job has changed it, so it stands for the real table from now on */
    PST_KEPT_MIRROR, /* the real rows, or the real view over copies */
    PST_KEPT_VIEW,
} pst_kept_kind;

/* A line of the ledger. */
typedef struct {
    const char *server; /* a hash of what tells the real database from others */
    const char *store;  /* a file's name, or @ and the name of a connection with a named store */
    const char *key;
    const char *name; /* in the store */
    pst_kept_kind kind;
    int64_t time;
} pst_kept_table;

typedef struct {
    PST_LIST(pst_kept_table) tables;
    size_t bytes_read;
    size_t generation;
} pst_ledger;

/* What a name stands for in the real database. */
typedef struct {
    const char *written; /* as SQL */
    const char *key;     /* the same for every way to name it */
    const char *owner;
    const char *name;
    bool exists;
    bool has_rules;   /* triggers or foreign keys */
    const char *view; /* what follows its name in CREATE VIEW; NULL for a table */
} pst_real_table;

typedef struct {
    const char *name;
    pst_text_list bodies;
} pst_real_function;

typedef struct {
    pst_database base;
    const pst_shadow *shadow;
    pst_connection real_connection;
    pst_database *real;
    pst_connection store_connection;
    pst_database *store; /* NULL until a statement needs it */
    const char *store_name;
    const char *server;
    const char *usual_catalog;
    const char *usual_owner;
    pst_ledger ledger;
    pst_ledger tried_ledger;
    PST_LIST(const pst_real_table *) known_tables;
    PST_LIST(const pst_real_function *) known_functions;
    pst_text_list temporary_tables;
} pst_shadowed;

extern const pst_driver pst_shadow_driver;

/* ledger.c. It grows whenever this process adds a line. */
size_t pst_ledger_generation(void);
PST_MUST_USE pst_status pst_ledger_read(pst_ledger *ledger, const char *folder, pst_arena *arena, pst_error *error);
/* Keeps other threads and processes from making tables until the file is closed, and reads what they have added. */
PST_MUST_USE pst_status pst_ledger_lock(pst_shadowed *self, pst_file *file, pst_error *error);
PST_MUST_USE pst_status pst_ledger_add(pst_shadowed *self, const pst_file *file, pst_kept_table table,
                                       pst_error *error);
/* The newest line for the table, or with NULL for any table of the server; NULL if there is none. */
const pst_kept_table *pst_ledger_find(const pst_ledger *ledger, const char *server, const char *key);

/* real.c */
PST_MUST_USE pst_status pst_identify_server(pst_database *database, pst_arena *arena, const char *facts[3],
                                            pst_error *error);
PST_MUST_USE pst_status pst_find_real_table(pst_shadowed *self, const pst_outlined_name *name,
                                            const pst_real_table **table, pst_error *error);
/* The bodies of the user's functions of that name, where the vendor shows them. */
PST_MUST_USE pst_status pst_find_function_bodies(pst_shadowed *self, const char *name, const pst_text_list **bodies,
                                                 pst_error *error);

/* store.c */
PST_MUST_USE pst_status pst_choose_store(pst_shadowed *self, pst_error *error);
PST_MUST_USE pst_status pst_open_store(pst_shadowed *self, pst_error *error);
static inline bool pst_store_is_named(const pst_shadowed *self)
{
    return self->store_name[0] == '@';
}
/* Brings the table to the store for that role, unless it is there, and gives its name there as SQL. view is its
 * definition over the store's tables, or NULL to bring its rows. */
PST_MUST_USE pst_status pst_keep_table(pst_shadowed *self, const pst_real_table *table, pst_name_role role,
                                       const char *view, pst_arena *arena, const char **name, pst_error *error);

/* likeness.c: the statements that make a table in the store like the real one. name is exact, and not SQL. */
typedef struct {
    pst_ddl before; /* the rows */
    pst_ddl after;
    pst_text_list columns; /* those that take values */
    PST_LIST(pst_type) types;
} pst_likeness;

PST_MUST_USE pst_status pst_describe_likeness(pst_database *real, const pst_real_table *table,
                                              const pst_dialect *dialect, const char *name, pst_arena *arena,
                                              pst_likeness *likeness, pst_error *error);

/* copy.c */
PST_MUST_USE pst_status pst_copy_table(pst_database *real, const pst_real_table *table, pst_database *store,
                                       const char *name, bool has_rows, pst_error *error);

/* route.c */
typedef struct {
    pst_database *database; /* NULL: the statement is left out */
    const char *sql;
    bool sets_up;
} pst_shadow_route;

PST_MUST_USE pst_status pst_route_statement(pst_shadowed *self, const char *sql, pst_arena *arena,
                                            pst_shadow_route *route, pst_error *error);

/* driver.c */
PST_MUST_USE pst_status pst_shadow_call(pst_database *database, const char *name, pst_argument *arguments, size_t count,
                                        pst_arena *arena, pst_error *error);
