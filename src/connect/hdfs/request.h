/* request.h - one operation of WebHDFS, with its redirection to a DataNode, its retries and its fail-over. */
#pragma once

#include "connect/hdfs/address.h"
#include "connect/hdfs/hdfs.h"

struct pst_hdfs {
    pst_arena arena;
    pst_hadoop_address address;
    CURL *curl;
    size_t name_node; /* which of the origins answered last */
    pst_buffer reply;
    const atomic_bool *is_cancelled; /* may be NULL */
    bool has_broken_upload;          /* its DataNode gave no answer, and may still make the file */
};

typedef struct {
    const char *method;
    const char *path;
    const char *operation; /* and its parameters, escaped */
    const char *action;    /* for a message: cannot ACTION PATH */
    const pst_file *upload;
    uint64_t size; /* of the upload; else, unless 0, what the reply must have */

    /* Set by a failure. */
    bool is_missing;
    bool is_denied;
    bool was_repeated;
} pst_hdfs_request;

/* Leaves the body in the client's reply. */
PST_MUST_USE pst_status pst_hdfs_send(pst_hdfs *client, pst_hdfs_request *request, pst_error *error);
/* For a URL. Slashes stay. */
const char *pst_hdfs_escaped(const char *text, pst_arena *arena);
