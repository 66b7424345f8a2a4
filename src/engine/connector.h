/* connector.h - what a reader and a writer must offer, and what the engine offers them.
 *
 * A connector is bound while the plan is built, which checks its settings and touches no data. It is opened when its
 * load order group starts. Everything that it binds lives in the plan's arena; close releases the rest.
 */
#pragma once

#include "base/packing.h"
#include "base/path_rules.h"
#include "base/shell.h"
#include "engine/source.h"
#include "model/connection.h"
#include "model/property.h"
#include "value/rules.h"

/* One field of the file or table. Specs list every field, in order. */
typedef struct {
    const pst_field *field;
    pst_type type;  /* of the values exchanged; a reader's is the qualifier port's, where that is of the same family */
    bool is_used;   /* a reader fills only these columns; a writer gets only these, the others being unlinked */
    size_t element; /* of a COBOL field that occurs several times: which, from 0 */
} pst_column;

/* Each may be NULL. */
typedef struct {
    const pst_command *rows; /* prints a source's rows or its file list, or reads a target's rows */
    const pst_command *header;
    const pst_command *footer;
} pst_file_commands;

typedef struct {
    const char *instance;
    const pst_definition *definition; /* for a Lookup, one made from its ports */
    const pst_column *columns;
    size_t column_count;
    const pst_properties *properties;
    const pst_properties *session;
    const pst_rules *rules;
    /* Of a database. NULL while a job is only checked, if the user has not configured it. */
    const pst_connection *connection;
    const char *path;           /* the file, after parameters and redirection; NULL for a database */
    const pst_connection *hdfs; /* where the path is on HDFS; NULL otherwise, and as the connection above may be */
    bool is_redirected;         /* --source-dir or --target-dir chose its folder, and so chooses that of listed files */
    bool is_file_list;          /* readers: path lists the files to read */
    bool creates_folder;        /* writers: make the file's folder when it is missing */
    struct pst_merge *merge;    /* writers: shared by the partitions of a target that has a merge file */
    pst_file_commands commands; /* with one for the rows, path is only the place for a list or a scratch file */
    const pst_path_rules *path_rules; /* for the names in a file list */
    size_t partition;
    pst_plan *plan;          /* for pst_plan_add_turn */
    pst_text_list *warnings; /* to add to while binding */
    pst_arena *arena;
} pst_connector_spec;

/* Why a writer will not take a row. */
typedef struct {
    pst_row row;
    size_t column;
    char indicator; /* for the reject file: 'O' overflow, 'T' truncated, 'N' NULL; 0 when no column is at fault */
    const char *message;
} pst_rejection;

/* The rows of one batch on their way to a target. */
typedef struct {
    pst_arena *memory;         /* lasts until the rows have been written */
    const pst_vector *columns; /* by position in the spec */
    pst_selection rows;        /* prepare takes out the ones that it rejects */
    pst_edge edge;             /* for the row types and the marks; on writing, only the marks that count are left */
    PST_LIST(pst_rejection) rejections;
    void *prepared; /* the writer's own */
} pst_write_batch;

typedef struct {
    /* Leaves the target's content as it is. */
    pst_status (*open)(void *self, pst_run *run, pst_error *error);
    /* Formats the rows. Runs on many threads at once, in any order. */
    void (*prepare)(void *self, pst_write_batch *batch);
    /* Writes the first row_count of batch->rows. Runs for one batch at a time, in row order. */
    pst_status (*write)(void *self, const pst_write_batch *batch, size_t row_count, pst_error *error);
    /* Does all that can still fail for lack of space. Every writer of a group finishes before any publishes. */
    pst_status (*finish)(void *self, pst_error *error);
    /* Makes the rows the target's content. */
    pst_status (*publish)(void *self, pst_error *error);
    /* Follows any call of open. Unless the rows were published, the target keeps its old content; the result is then
     * the name of the file that holds the rows written so far, if there is one, and otherwise NULL. */
    const char *(*close)(void *self);
    /* Optional, for a cluster. pack puts what prepare has made, or returns false when write needs the columns too.
     * unpack takes the place of prepare, in another process. */
    bool (*pack)(void *self, const pst_write_batch *batch, pst_buffer *buffer);
    void (*unpack)(void *self, pst_write_batch *batch, pst_packed *packed);
} pst_writer_methods;

typedef struct {
    const pst_writer_methods *methods;
    void *self;
} pst_writer;

/* What became of the inserts, the updates or the deletes that a target was given. */
typedef struct {
    uint64_t requested;
    uint64_t applied; /* and committed */
    uint64_t rejected;
    uint64_t affected; /* rows of the table */
} pst_write_counts;

/* Tables share connections and transactions, so they are not written through pst_writer_methods. */
typedef struct pst_table pst_table;

/* One kind of reader or writer, under the SUBTYPE that sessions give it. It has one of the bind calls. A reader's
 * batches have the spec's columns from PST_FIRST_DATA_COLUMN on. */
typedef struct {
    const char *name;
    unsigned owners;    /* pst_property_owner: whose settings it reads */
    bool uses_database; /* it gets a connection in place of a file */
    pst_status (*bind_reader)(const pst_connector_spec *spec, pst_source *source, pst_error *error);
    pst_status (*bind_writer)(const pst_connector_spec *spec, pst_writer *writer, pst_error *error);
    pst_status (*bind_table)(const pst_connector_spec *spec, pst_table **table, pst_error *error);
} pst_connector;
