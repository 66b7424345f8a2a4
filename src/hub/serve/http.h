/* http.h - one request on one connection, on libmicrohttpd, without threads.
 *
 * A request that lacks the token, comes from another site's page or is too large is answered here, before its body is
 * read. The exchange owns its socket and its body.
 */
#pragma once

#include "base/buffer.h"
#include "hub/serve/serve.h"

#include <microhttpd.h>

typedef struct {
    const pst_hub_service *service;
    struct MHD_Daemon *daemon;
    struct MHD_Connection *connection;
    const char *method; /* these two last until the reply */
    const char *path;
    pst_buffer body;
    struct MHD_Response *response;
    unsigned status;
    bool is_received;
    bool is_sent;
    bool is_closed;
} pst_http;

/* Fails when the certificate and the key do not work. */
PST_MUST_USE pst_status pst_http_try(const pst_hub_service *service, pst_error *error);
/* False when no request is left to answer. Close the exchange either way. */
bool pst_http_receive(pst_http *http, const pst_hub_service *service, int socket);
/* These two end the connection, and say whether the whole reply left. After the first reply they do nothing. */
bool pst_http_reply(pst_http *http, unsigned status, const char *type, const char *text);
bool pst_http_reply_json(pst_http *http, unsigned status, const json_t *value);
void pst_http_close(pst_http *http);
/* The body of a refusal, which the caller owns. */
json_t *pst_http_failure(const char *reason);
