/* schema.h - a database's catalog as plain data: tables, columns, keys, indexes and checks.
 *
 * Names are exact and without quotes. Text is never NULL; what does not apply is empty. SQL is in the schema's dialect.
 * Everything lives in the caller's arena, and outlasts the database. ddl.h makes tables from it.
 */
#pragma once

#include "connect/database/database.h"

/* Tables whose names start like this are Penstock's own, and are listed apart. */
#define PST_OWN_TABLE_PREFIX "penstock_work"

typedef enum {
    PST_FAMILY_TEXT,
    PST_FAMILY_INTEGER,
    PST_FAMILY_DECIMAL, /* a precision of 0 is unconstrained */
    PST_FAMILY_FLOAT,
    PST_FAMILY_BOOLEAN,
    PST_FAMILY_DATE,
    PST_FAMILY_TIME,
    PST_FAMILY_TIMESTAMP,
    PST_FAMILY_ZONED_TIMESTAMP,
    PST_FAMILY_BINARY,
    PST_FAMILY_UUID,
    PST_FAMILY_OTHER,   /* an enum, an array, JSON and the like, which have a text form */
    PST_FAMILY_UNTYPED, /* SQLite's column without a type */
} pst_type_family;

typedef struct {
    const char *name;
    const char *declared_type;
    pst_type_family family; /* of a domain, that of its base */
    pst_type type;          /* the nearest of the engine's; a decimal may have more digits than a port can */
    bool is_not_null;
    bool is_generated; /* the database computes it, and takes no value for it */
    bool is_counter;   /* it numbers new rows: serial, identity, AUTO_INCREMENT or SQLite's INTEGER PRIMARY KEY */
    bool is_always_identity;
    const char *default_sql;
    const char *generated_sql;
    const char *identity_sql;  /* GENERATED ... AS IDENTITY */
    const char *collation_sql; /* the name, unless it is the type's own */
    const char *sequence_sql;  /* the name of the sequence in its default */
    bool owns_sequence;
    pst_text_list labels; /* of an enum */
} pst_schema_column;

typedef enum {
    PST_INDEX_PLAIN,
    PST_INDEX_UNIQUE,
    PST_INDEX_PRIMARY,
} pst_index_kind;

typedef struct {
    const char *name;
    pst_index_kind kind;
    pst_text_list columns;  /* with is_special, all those that it mentions */
    bool is_constraint;     /* and not made by CREATE INDEX */
    bool is_special;        /* it is partial, on expressions, or no tree */
    const char *definition; /* what follows the table's name, or the constraint's; empty when the columns say it all */
    const char *statement;  /* SQLite's own, which counts while its table has a definition; may be NULL */
} pst_schema_index;

typedef struct {
    const char *name;
    pst_text_list columns;
    const char *parent_schema;
    const char *parent_table;
    pst_text_list parent_columns;
    const char *options; /* such as " ON UPDATE CASCADE" */
} pst_schema_foreign_key;

typedef struct {
    const char *name;
    const char *definition; /* of a check, CHECK (...); of SQLite's trigger, its statement; else what enables it */
} pst_schema_clause;

/* A type, a sequence, a function or an extension that a PostgreSQL table cannot be made without. */
typedef struct {
    const char *kind;
    const char *schema;
    const char *name;
    const char *definition; /* what follows the name */
} pst_schema_need;

typedef struct pst_schema_table pst_schema_table;
struct pst_schema_table {
    const char *schema;
    const char *name;
    PST_LIST(pst_schema_column) columns;
    PST_LIST(pst_schema_index) indexes; /* with the primary and the unique keys */
    PST_LIST(pst_schema_foreign_key) foreign_keys;
    PST_LIST(pst_schema_clause) checks;
    PST_LIST(pst_schema_clause) triggers;
    PST_LIST(pst_schema_clause) rules;
    PST_LIST(pst_schema_need) needs;
    const char *definition; /* SQLite's own CREATE TABLE; empty it after any change to the table */
    const char *row_id;     /* ctid, rowid or ROWID, where the table has one */
    const char *partition_key;
    const char *partition_bound; /* unless it is empty, the table is a partition of its only ancestor */
    PST_LIST(const pst_schema_table *) ancestors;
};

typedef PST_LIST(pst_schema_table *) pst_schema_tables;

typedef struct {
    const pst_dialect *dialect;
    const char *home; /* the schema whose objects the SQL here names without a prefix */
    pst_schema_tables tables;
    pst_schema_tables own_tables;
    pst_text_list derived; /* virtual tables and materialized views, which hold copies of other tables' values */
} pst_schema;

/* home is empty for the connection's own schema. PostgreSQL gives the tables of all schemas, the others only those of
 * home. Views are left out. */
PST_MUST_USE pst_status pst_schema_read(pst_database *database, const char *home, pst_arena *arena, pst_schema *schema,
                                        pst_error *error);

/* One table or view of a server, which fails if the catalog does not show it. */
PST_MUST_USE pst_status pst_schema_read_table(pst_database *database, const char *owner, const char *name,
                                              pst_arena *arena, pst_schema_table **table, pst_error *error);

/* An exact name wins over one in another case. NULL when there is none. schema_name is NULL for any. */
pst_schema_table *pst_schema_find_table(const pst_schema *schema, const char *schema_name, const char *name);
pst_schema_column *pst_schema_find_column(const pst_schema_table *table, const char *name);
const pst_schema_index *pst_schema_primary_key(const pst_schema_table *table);
bool pst_schema_lists(const pst_text_list *names, const char *name);

/* For tables that are described by hand. Both borrow the names. A column's address lasts until the next is added. */
pst_schema_table *pst_schema_new_table(const char *schema_name, const char *name, pst_arena *arena);
/* declared_type is any vendor's spelling, such as decimal(10,2). An unknown one gives PST_FAMILY_OTHER. */
pst_schema_column *pst_schema_add_column(pst_schema_table *table, const char *name, const char *declared_type,
                                         pst_arena *arena);
