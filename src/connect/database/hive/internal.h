/* internal.h - what the parts of the Hive driver share. */
#pragma once

#include "connect/database/driver.h"
#include "connect/database/hive/hive.h"
#include "connect/database/hive/thrift.h"
#include "connect/database/hive/transport.h"
#include "connect/hdfs/hdfs.h"

/* The rows that wait for one table: a line for each, with a field for each of the table's columns. */
typedef struct {
    const char *table;
    pst_hive_columns columns;
    pst_file rows;
    uint64_t size;
    uint64_t saved_size; /* at the savepoint */
    bool replaces;
} pst_hive_stage;

typedef struct {
    pst_database base;
    pst_hadoop_address address;
    pst_hive_transport transport;
    pst_buffer message;
    pst_buffer reply;
    const char *method; /* of the call that is being written */
    int32_t sequence;
    pst_thrift session;
    PST_LIST(pst_hive_stage *) stages;
    pst_hdfs *staging;
    const char *staging_folder;
    bool has_changed; /* the open transaction has run a statement that cannot be undone */
} pst_hive;

typedef struct {
    pst_statement base;
    pst_hive_stage *stage; /* NULL until it inserts */
    size_t *markers;       /* for each column of the table; SIZE_MAX where it gets NULL */
} pst_hive_statement;

typedef struct {
    pst_thrift_list values;
    pst_string nulls; /* a bit for each row; bytes at the end are left out if they are 0 */
} pst_hive_result_column;

typedef struct {
    pst_cursor base;
    pst_thrift operation;
    pst_buffer page;
    pst_hive_result_column *columns;
    pst_cell *cells;
    size_t row_count; /* of the page */
    size_t next_row;
} pst_hive_cursor;

/* Gives the message, for the fields of the request. */
pst_buffer *pst_hive_begin_call(pst_hive *hive, const char *method);
/* The response is a view of the reply. Fails unless its status is good. */
PST_MUST_USE pst_status pst_hive_call(pst_hive *hive, pst_buffer *reply, pst_thrift *response, pst_error *error);
/* With the words of a TStatus or of an operation's status, which number their fields alike. */
PST_MUST_USE pst_status pst_hive_fail(const pst_hive *hive, pst_thrift status, pst_error *error);
/* Runs a statement to its end. */
PST_MUST_USE pst_status pst_hive_run(pst_hive *hive, const char *sql, pst_error *error);

PST_MUST_USE pst_status pst_hive_start(pst_cursor *base, pst_statement *statement, const pst_vector *columns,
                                       size_t row, pst_error *error);
PST_MUST_USE pst_status pst_hive_next(pst_cursor *base, const pst_cell **cells, pst_error *error);
void pst_hive_finish(pst_cursor *base);

/* The SQL with a literal for each marker. Without columns, each is NULL. */
PST_MUST_USE pst_status pst_hive_bind(const pst_statement *statement, const pst_vector *columns, size_t row,
                                      pst_arena *arena, const char **sql, pst_error *error);
/* Adds a value to a staged line. Returns NULL, or why the column cannot hold it. */
const char *pst_hive_add_field(const pst_hive_column *column, pst_type type, pst_value value, const pst_rules *rules,
                               pst_buffer *line);
/* Adds the SQL that turns such a field back into the column's value. */
void pst_hive_add_decoding(const pst_hive_column *column, size_t field, pst_buffer *sql);
bool pst_hive_can_stage(const pst_hive_column *column);

PST_MUST_USE pst_status pst_hive_insert(pst_statement *base, const pst_vector *columns, pst_selection rows,
                                        uint64_t *affected, pst_error *error);
PST_MUST_USE pst_status pst_hive_load_stages(pst_hive *hive, pst_error *error);
