/* file_set.h - the files that one target writes: usually one, or with a FileName column one for each transaction.
 *
 * Order: start and write any number of times, finish, publish, close; close may come at any point. All the files stay
 * hidden until they are published together.
 */
#pragma once

#include "connect/flat_file/output.h"
#include "engine/connector.h"

typedef struct {
    const char *path;
    pst_output output;
    bool has_rows;
} pst_set_member;

typedef struct {
    const pst_connector_spec *spec;
    pst_run *run;
    pst_string header;
    PST_LIST(pst_set_member *) members;
    pst_set_member *current; /* NULL before the first file, and between transactions */
    bool lacks_header;
    bool has_one_header; /* rows that are appended get none */
    bool may_be_compressed;
    bool is_temporary; /* its rows go only into a merge file */
} pst_file_set;

/* Goes on in the spec's own file. */
PST_MUST_USE pst_status pst_file_set_start(pst_file_set *set, pst_error *error);
/* Goes on in a file whose name comes from a row. Fails unless that lies in the folder of the spec's file. */
PST_MUST_USE pst_status pst_file_set_start_named(pst_file_set *set, pst_value name, pst_error *error);
PST_MUST_USE pst_status pst_file_set_write(pst_file_set *set, pst_string rows, pst_error *error);
PST_MUST_USE pst_status pst_file_set_finish(pst_file_set *set, pst_error *error);
PST_MUST_USE pst_status pst_file_set_publish(pst_file_set *set, pst_error *error);
/* Returns the name of the last partial file that it left, or NULL. */
const char *pst_file_set_close(pst_file_set *set);
