#include "hub/serve/http.h"

#include "base/threads.h"

#include <openssl/crypto.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LARGEST_BODY = 16 << 20,
    IDLE_SECONDS = 10,
    SECONDS_FOR_HEADERS = 10,
    SECONDS_FOR_BODY = 120,
    MILLISECONDS_PER_TURN = 200,
};

#define JSON_TYPE "application/json"

json_t *pst_http_failure(const char *reason)
{
    return json_pack("{s:s, s:o}", "responseCode", "FAILED", "message", pst_json_text(reason));
}

static struct MHD_Response *new_response(unsigned status, const char *type, const char *text)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Content-Security-Policy",
                            "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Basic realm=\"Penstock hub\"");
    return response;
}

static enum MHD_Result refuse(pst_http *http, unsigned status, const char *reason)
{
    json_t *body = pst_http_failure(reason);
    char *text = json_dumps(body, JSON_COMPACT);
    http->status = status;
    http->response = new_response(status, JSON_TYPE, text ? text : "");
    free(text);
    json_decref(body);
    return MHD_queue_response(http->connection, status, http->response);
}

static const char *header(const pst_http *http, const char *name)
{
    return MHD_lookup_connection_value(http->connection, MHD_HEADER_KIND, name);
}

static bool is_token(const pst_http *http, const char *text)
{
    const char *token = http->service->token;
    return text && strlen(text) == strlen(token) && CRYPTO_memcmp(text, token, strlen(token)) == 0;
}

static bool has_token(const pst_http *http)
{
    static const char bearer[] = "Bearer ";
    const char *given = header(http, MHD_HTTP_HEADER_AUTHORIZATION);
    if (given && strncasecmp(given, bearer, strlen(bearer)) == 0)
        return is_token(http, given + strlen(bearer));
    char *password = NULL;
    MHD_free(MHD_basic_auth_get_username_password(http->connection, &password));
    bool is_right = is_token(http, password);
    MHD_free(password);
    return is_right;
}

/* A browser that has shown the page would add the token to a call from any other page. */
static bool is_from_other_site(const pst_http *http)
{
    const char *origin = header(http, "Origin");
    const char *host = header(http, MHD_HTTP_HEADER_HOST);
    const char *name = origin ? strstr(origin, "://") : NULL;
    return origin && !(name && host && pst_same_name(name + strlen("://"), host));
}

static enum MHD_Result check_headers(pst_http *http)
{
    const char *length = header(http, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!has_token(http))
        return refuse(http, MHD_HTTP_UNAUTHORIZED,
                      "the call needs the hub's token, as a bearer token or as the password");
    if (is_from_other_site(http))
        return refuse(http, MHD_HTTP_FORBIDDEN, "a page of another site cannot call the hub");
    if (length && strtoull(length, NULL, 10) > LARGEST_BODY)
        return refuse(http, MHD_HTTP_CONTENT_TOO_LARGE, "a body can have at most 16 MB");
    return MHD_YES;
}

/* It is called for the headers, for each part of the body, at the end of the body, and again once there is a reply. */
static enum MHD_Result take_part(void *self, struct MHD_Connection *connection, const char *path, const char *method,
                                 const char *version, const char *part, size_t *length, void **state)
{
    (void)version;
    (void)state;
    pst_http *http = self;
    if (!http->connection) {
        http->connection = connection;
        http->method = method;
        http->path = path;
        return check_headers(http);
    }
    if (http->response)
        return MHD_queue_response(connection, http->status, http->response);
    if (*length > LARGEST_BODY - http->body.length)
        return MHD_NO;
    http->is_received = *length == 0;
    if (http->is_received)
        MHD_suspend_connection(connection);
    else
        pst_buffer_add(&http->body, part, *length);
    *length = 0;
    return MHD_YES;
}

static void note_end(void *self, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode code)
{
    (void)connection;
    (void)state;
    pst_http *http = self;
    http->is_sent = code == MHD_REQUEST_TERMINATED_COMPLETED_OK;
    http->is_closed = true;
}

static struct MHD_Daemon *start_daemon(pst_http *http)
{
    const pst_hub_service *service = http->service;
    struct MHD_OptionItem secrets[] = {
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)service->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)service->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags =
        MHD_USE_NO_LISTEN_SOCKET | MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (service->key ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, take_part, http, MHD_OPTION_CONNECTION_TIMEOUT,
                            (unsigned)IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED, note_end, http, MHD_OPTION_ARRAY,
                            service->key ? secrets : secrets + PST_COUNT_OF(secrets) - 1, MHD_OPTION_END);
}

pst_status pst_http_try(const pst_hub_service *service, pst_error *error)
{
    pst_http http = {.service = service};
    http.daemon = start_daemon(&http);
    bool works = http.daemon != NULL;
    pst_http_close(&http);
    return works ? PST_OK
                 : pst_fail(error, PST_INVALID,
                            "the certificate and the key must be a pair, in PEM, without a passphrase");
}

static bool go_on(pst_http *http, double deadline)
{
    return MHD_run_wait(http->daemon, MILLISECONDS_PER_TURN) == MHD_YES && !http->is_closed &&
           pst_seconds_now() < deadline &&
           MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections > 0;
}

bool pst_http_receive(pst_http *http, const pst_hub_service *service, int socket)
{
    *http = (pst_http){.service = service};
    http->daemon = start_daemon(http);
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    if (!http->daemon || getpeername(socket, (struct sockaddr *)&peer, &length) != 0) {
        close(socket);
        return false;
    }
    if (MHD_add_connection(http->daemon, socket, (struct sockaddr *)&peer, length) != MHD_YES)
        return false;
    double start = pst_seconds_now();
    while (go_on(http, start + (http->connection && !http->response ? SECONDS_FOR_BODY : SECONDS_FOR_HEADERS)) &&
           !http->is_received)
        continue;
    return http->is_received;
}

bool pst_http_reply(pst_http *http, unsigned status, const char *type, const char *text)
{
    if (http->response || !http->is_received)
        return false;
    http->status = status;
    http->response = new_response(status, type, text);
    MHD_resume_connection(http->connection);
    double deadline = pst_seconds_now() + SECONDS_FOR_BODY;
    while (go_on(http, deadline))
        continue;
    MHD_stop_daemon(http->daemon);
    http->daemon = NULL;
    return http->is_sent;
}

bool pst_http_reply_json(pst_http *http, unsigned status, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    bool is_sent = text && pst_http_reply(http, status, JSON_TYPE, text);
    free(text);
    return is_sent;
}

void pst_http_close(pst_http *http)
{
    pst_http_reply(http, MHD_HTTP_INTERNAL_SERVER_ERROR, JSON_TYPE, "{}");
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    if (http->response)
        MHD_destroy_response(http->response);
    pst_buffer_free(&http->body);
}
