/* shape.h - a table's columns and indexes as its server describes them, and other questions to a catalogue.
 *
 * Answers live in the arena.
 */
#pragma once

#include "connect/database/database.h"

/* Each row has the same number of texts, in which NULL is empty. */
typedef PST_LIST(const char **) pst_text_rows;

/* values has a text for each marker, and ends in NULL. */
PST_MUST_USE pst_status pst_database_ask(pst_database *database, const char *sql, const char *const *values,
                                         size_t column_count, pst_arena *arena, pst_text_rows *rows, pst_error *error);

typedef struct {
    const char *name;
    pst_type type;           /* a decimal or a string of any size has the precision 0 */
    const char *declared;    /* the vendor's type, or NULL to take that of the dialect */
    const char *default_sql; /* may be empty */
    bool is_required;
    bool is_identity;
    bool is_padded;
    bool holds_days;
} pst_shape_column;

typedef struct {
    const char *name;
    bool is_primary;
    bool is_unique;
    pst_text_list columns;
} pst_shape_index;

typedef struct {
    PST_LIST(pst_shape_column) columns;
    PST_LIST(pst_shape_index) indexes; /* those on plain columns and over all rows */
} pst_shape;

/* For a server; SQLite has the statement that made the table. sql_name is what the owner and the name spell. */
PST_MUST_USE pst_status pst_database_shape(pst_database *database, const char *sql_name, const char *owner,
                                           const char *name, pst_arena *arena, pst_shape *shape, pst_error *error);

/* For the drivers. The columns of an index come one after another. */
void pst_shape_add_indexed(pst_shape *shape, pst_shape_index index, const char *column, pst_arena *arena);
PST_MUST_USE pst_status pst_odbc_shape(pst_database *database, const char *sql_name, const char *owner,
                                       const char *name, pst_arena *arena, pst_shape *shape, pst_error *error);
