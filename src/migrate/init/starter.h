/* starter.h - a first job for a data file or a table, from what can be seen of it. All of it lives in the arena. */
#pragma once

#include "model/connection.h"
#include "model/model.h"

typedef struct {
    const char *name;
    const char *type;
    const char *heading; /* these three may be NULL */
    const char *format;
    const char *doubt; /* what the user must decide */
} pst_starter_column;

typedef struct {
    const char *name;   /* for the job and its output */
    const char *origin; /* what the job reads, as it is written there */
    const char *summary;
    pst_settings settings; /* of the read step, by their YAML names */
    PST_LIST(pst_starter_column) columns;
    pst_text_list doubts; /* of the whole */
} pst_starter;

/* The caller may then change origin, which is the path as given. */
PST_MUST_USE pst_status pst_starter_of_file(const char *path, pst_arena *arena, pst_starter *starter, pst_error *error);
/* table may be NULL if the database has only one. written is how the job names the connection; it loses any password.
 */
PST_MUST_USE pst_status pst_starter_of_table(const pst_connection *connection, const char *written, const char *table,
                                             pst_arena *arena, pst_starter *starter, pst_error *error);

const char *pst_starter_text(const pst_starter *starter, pst_arena *arena);
