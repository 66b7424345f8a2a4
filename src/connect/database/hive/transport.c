#include "connect/database/hive/transport.h"

#include "connect/database/hive/thrift.h"

#include <errno.h>
#include <poll.h>

enum {
    LONGEST_REPLY = 512 << 20,
    LONGEST_GREETING = 4096,
    STEP_BYTES = 256 << 10,
    SASL_START = 1,
    SASL_OK = 2,
    SASL_BAD = 3,
    SASL_ERROR = 4,
    SASL_COMPLETE = 5,
    HTTP_OK = 200,
    HTTP_UNAUTHORIZED = 401,
};

static pst_status fail_transfer(CURLcode code, pst_error *error)
{
    if (code == CURLE_WRITE_ERROR)
        return pst_fail(error, PST_FAILED, "its reply is longer than %d MB", LONGEST_REPLY >> 20);
    return pst_fail(error, PST_FAILED, "%s%s", curl_easy_strerror(code),
                    code == CURLE_PEER_FAILED_VERIFICATION ? "; name its authority's certificate with ca=FILE" : "");
}

static pst_status await(const pst_hive_transport *self, short events, pst_error *error)
{
    struct pollfd watched = {.events = events};
    curl_easy_getinfo(self->curl, CURLINFO_ACTIVESOCKET, &watched.fd);
    int count = poll(&watched, 1, (int)self->address->timeout * 1000);
    if (count < 0 && errno != EINTR)
        return pst_fail_system(error, "cannot wait for it");
    return count ? PST_OK
                 : pst_fail(error, PST_FAILED, "it was silent for %ld s; timeout=SECONDS allows more",
                            self->address->timeout);
}

static pst_status send_all(const pst_hive_transport *self, const pst_buffer *bytes, pst_error *error)
{
    for (size_t done = 0; done < bytes->length;) {
        size_t count = 0;
        CURLcode code = curl_easy_send(self->curl, bytes->bytes + done, bytes->length - done, &count);
        if (code == CURLE_AGAIN)
            PST_TRY(await(self, POLLOUT, error));
        else if (code != CURLE_OK)
            return fail_transfer(code, error);
        done += count;
    }
    return PST_OK;
}

/* The buffer grows with what arrives, not with what was announced. */
static pst_status receive(const pst_hive_transport *self, size_t size, pst_buffer *bytes, pst_error *error)
{
    bytes->length = 0;
    while (bytes->length < size) {
        size_t step = size - bytes->length < STEP_BYTES ? size - bytes->length : STEP_BYTES;
        size_t count = 0;
        CURLcode code = curl_easy_recv(self->curl, pst_buffer_reserve(bytes, step), step, &count);
        if (code == CURLE_AGAIN)
            PST_TRY(await(self, POLLIN, error));
        else if (code != CURLE_OK)
            return fail_transfer(code, error);
        else if (count == 0)
            return pst_fail(error, PST_FAILED, "it closed the connection");
        bytes->length += count;
    }
    return PST_OK;
}

static pst_status receive_frame(const pst_hive_transport *self, size_t limit, pst_buffer *frame, pst_error *error)
{
    PST_TRY(receive(self, 4, frame, error));
    size_t size = pst_thrift_number(frame->bytes, 4);
    if (size > limit)
        return pst_fail(error, PST_FAILED, "it announced a reply of %zu bytes, and the limit is %zu", size, limit);
    return receive(self, size, frame, error);
}

/* Servers refuse an empty password, even where they check none. */
static const char *password_of(const pst_hadoop_address *address)
{
    return *address->password ? address->password : "anonymous";
}

static pst_status greet(const pst_hive_transport *self, pst_buffer *bytes, pst_error *error)
{
    const char *user = self->address->user;
    const char *password = password_of(self->address);
    pst_buffer_add_byte(bytes, SASL_START);
    pst_thrift_add_number(bytes, strlen("PLAIN"), 4);
    pst_buffer_add_text(bytes, "PLAIN");
    pst_buffer_add_byte(bytes, SASL_OK);
    pst_thrift_add_number(bytes, 2 + strlen(user) + strlen(password), 4);
    pst_buffer_add_byte(bytes, '\0');
    pst_buffer_add(bytes, user, strlen(user) + 1);
    pst_buffer_add_text(bytes, password);
    PST_TRY(send_all(self, bytes, error));
    PST_TRY(pst_in_context(receive(self, 1, bytes, error), error, "no answer to the login; check tls= and transport="));
    char outcome = bytes->bytes[0];
    if (outcome != SASL_COMPLETE && outcome != SASL_BAD && outcome != SASL_ERROR)
        return pst_fail(error, PST_FAILED, "it does not speak SASL; check the port, tls= and transport=");
    PST_TRY(receive_frame(self, LONGEST_GREETING, bytes, error));
    if (outcome != SASL_COMPLETE)
        return pst_fail(error, PST_FAILED, "it refused the login of %s: %.*s", user, (int)bytes->length, bytes->bytes);
    return PST_OK;
}

static pst_status in_context_of_server(pst_hive_transport *self, pst_status status, pst_error *error)
{
    self->is_broken = status != PST_OK;
    return pst_in_context(status, error, "HiveServer2 at %s", strrchr(self->address->origins.items[0], '/') + 1);
}

pst_status pst_hive_connect(pst_hive_transport *transport, const pst_hadoop_address *address, pst_arena *arena,
                            pst_error *error)
{
    *transport = (pst_hive_transport){.address = address, .curl = pst_curl_new()};
    transport->url = pst_arena_format(arena, "%s/%s", address->origins.items[0], address->http_path);
    pst_curl_prepare(transport->curl, address, transport->url);
    curl_easy_setopt(transport->curl, CURLOPT_COOKIEFILE, ""); /* a cookie spares the server a login for each post */
    if (address->uses_http)
        return PST_OK;
    curl_easy_setopt(transport->curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(transport->curl, CURLOPT_SSL_ENABLE_ALPN, 0L);
    curl_easy_setopt(transport->curl, CURLOPT_PROXY, ""); /* one for HTTP would not carry this */
    CURLcode code = curl_easy_perform(transport->curl);
    pst_buffer bytes = {0};
    pst_status status = code == CURLE_OK ? greet(transport, &bytes, error) : fail_transfer(code, error);
    pst_buffer_free(&bytes);
    return in_context_of_server(transport, status, error);
}

static pst_status post(const pst_hive_transport *self, const pst_buffer *message, pst_buffer *reply, pst_error *error)
{
    CURL *curl = self->curl;
    pst_hadoop_address login = *self->address;
    login.password = password_of(self->address);
    pst_curl_authenticate(curl, &login);
    pst_curl_sink sink = {reply, LONGEST_REPLY};
    pst_curl_collect(curl, &sink);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/x-thrift");
    headers = curl_slist_append(headers, "X-XSRF-HEADER: penstock");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)message->length);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, message->bytes);
    CURLcode outcome = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    if (outcome != CURLE_OK)
        return fail_transfer(outcome, error);
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
    if (code == HTTP_UNAUTHORIZED)
        return pst_fail(error, PST_FAILED, "it refused the login (HTTP 401)");
    return code == HTTP_OK ? PST_OK : pst_fail(error, PST_FAILED, "it answered HTTP %ld; check http_path=", code);
}

static pst_status exchange_frames(const pst_hive_transport *self, const pst_buffer *message, pst_buffer *reply,
                                  pst_error *error)
{
    reply->length = 0;
    pst_thrift_add_number(reply, message->length, 4);
    pst_buffer_add(reply, message->bytes, message->length);
    PST_TRY(send_all(self, reply, error));
    return receive_frame(self, LONGEST_REPLY, reply, error);
}

pst_status pst_hive_exchange(pst_hive_transport *transport, const pst_buffer *message, pst_buffer *reply,
                             pst_error *error)
{
    if (transport->is_broken)
        return pst_fail(error, PST_FAILED, "the connection to HiveServer2 was lost");
    pst_status status = transport->address->uses_http ? post(transport, message, reply, error)
                                                      : exchange_frames(transport, message, reply, error);
    return in_context_of_server(transport, status, error);
}

void pst_hive_disconnect(pst_hive_transport *transport)
{
    curl_easy_cleanup(transport->curl);
    *transport = (pst_hive_transport){0};
}
