/* address.h - what the URL of WebHDFS or of HiveServer2 says, and a libcurl handle that is set up for it.
 *
 * No message here repeats a part of the URL that may be secret. An address lives in the arena.
 */
#pragma once

#include "base/buffer.h"

#include <curl/curl.h>
#include <stdbool.h>

/* A text that the URL leaves out is empty. */
typedef struct {
    pst_text_list origins; /* http://HOST:PORT or https://HOST:PORT; at least one */
    const char *user;      /* by default the one who runs the process */
    const char *password;
    const char *path; /* HDFS: where relative paths start. Hive: a slash and the database */
    const char *token;
    const char *authority_file;
    const char *http_path;
    const char *staging;    /* Hive: the WebHDFS URL of a folder */
    const char *filesystem; /* Hive: its own name for that file system */
    bool uses_tls;
    bool uses_kerberos;
    bool uses_http; /* Hive: in place of the binary transport */
    long timeout;   /* in seconds */
    long retries;
} pst_hadoop_address;

PST_MUST_USE pst_status pst_hadoop_address_read(const char *url, pst_arena *arena, pst_hadoop_address *address,
                                                pst_error *error);

CURL *pst_curl_new(void);
/* Resets the handle, which keeps its connections, and sets the limits and the rules for TLS. */
void pst_curl_prepare(CURL *curl, const pst_hadoop_address *address, const char *url);
void pst_curl_authenticate(CURL *curl, const pst_hadoop_address *address);

/* Takes a reply's body, and breaks the transfer off when that is longer than the limit. */
typedef struct {
    pst_buffer *bytes;
    size_t limit;
} pst_curl_sink;

void pst_curl_collect(CURL *curl, pst_curl_sink *sink);
