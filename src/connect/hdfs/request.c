#include "connect/hdfs/request.h"

#include "base/memory.h"
#include "connect/database/url.h"

#include <ctype.h>
#include <jansson.h>
#include <unistd.h>

enum {
    LONGEST_REPLY = 256 << 20, /* a listing of a million files */
    LONGEST_COMPLAINT = 1 << 20,
    FIRST_PAUSE_MILLISECONDS = 100,
    MOST_DOUBLINGS = 6,
    MOST_REDIRECTIONS = 3,
    HTTP_REDIRECT = 300,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
};

typedef struct {
    pst_hdfs *client;
    pst_hdfs_request *request;
    pst_arena arena;
    const char *url;
    bool is_redirected;
    bool is_passing; /* the fault may be gone at the next attempt */
    int64_t sent;
    pst_error read_fault; /* of the file that is uploaded */
} attempt;

pst_status pst_hdfs_open(const pst_connection *connection, pst_hdfs **client, pst_error *error)
{
    *client = NULL;
    if (pst_url_scheme(connection->url) != PST_SCHEME_WEBHDFS)
        return pst_fail(error, PST_INVALID,
                        "connection %s must lead to HDFS, with a URL that starts with webhdfs:// or swebhdfs://",
                        connection->name);
    pst_hdfs *opened = pst_allocate_zeroed(1, sizeof *opened);
    opened->curl = pst_curl_new();
    pst_status status = pst_hadoop_address_read(connection->url, &opened->arena, &opened->address, error);
    if (status == PST_OK)
        *client = opened;
    else
        pst_hdfs_close(opened);
    return pst_in_context(status, error, "connection %s", connection->name);
}

void pst_hdfs_close(pst_hdfs *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    pst_buffer_free(&client->reply);
    pst_arena_free(&client->arena);
    pst_free(client);
}

const char *pst_hdfs_inner_path(const char *path)
{
    const char *slashes = strstr(path, "://");
    const char *inner = slashes ? strchr(slashes + strlen("://"), '/') : path;
    return inner ? inner : "/";
}

const char *pst_hdfs_escaped(const char *text, pst_arena *arena)
{
    pst_buffer escaped = {0};
    for (; *text; text++) {
        if (isalnum((unsigned char)*text) || strchr("/-._", *text))
            pst_buffer_add_byte(&escaped, *text);
        else
            pst_buffer_add_format(&escaped, "%%%02X", (unsigned char)*text);
    }
    return pst_buffer_finish(&escaped, arena);
}

static const char *first_url(attempt *self, const char *excluded_host)
{
    const pst_hadoop_address *address = &self->client->address;
    pst_arena *arena = &self->arena;
    pst_buffer url = {0};
    pst_buffer_add_format(&url, "%s/%s%s?op=%s", address->origins.items[self->client->name_node], address->http_path,
                          pst_hdfs_escaped(pst_hdfs_inner_path(self->request->path), arena), self->request->operation);
    if (*address->token)
        pst_buffer_add_format(&url, "&delegation=%s", pst_hdfs_escaped(address->token, arena));
    else if (!address->uses_kerberos && !*address->password)
        pst_buffer_add_format(&url, "&user.name=%s", pst_hdfs_escaped(address->user, arena));
    if (excluded_host)
        pst_buffer_add_format(&url, "&excludedatanodes=%s", pst_hdfs_escaped(excluded_host, arena));
    return pst_buffer_finish(&url, arena);
}

static const char *url_part(const char *url, CURLUPart part, pst_arena *arena)
{
    CURLU *parsed = curl_url();
    char *text = NULL;
    if (parsed && curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parsed, part, &text, CURLU_DEFAULT_PORT);
    const char *kept = pst_arena_text(arena, text ? text : "");
    curl_free(text);
    curl_url_cleanup(parsed);
    return kept;
}

static const char *server_of(const char *url, pst_arena *arena)
{
    return pst_arena_format(arena, "%s:%s", url_part(url, CURLUPART_HOST, arena), url_part(url, CURLUPART_PORT, arena));
}

static size_t give_bytes(char *bytes, size_t size, size_t count, void *context)
{
    attempt *self = context;
    size_t got = 0;
    if (self->is_redirected &&
        pst_file_read(self->request->upload, self->sent, bytes, size * count, &got, &self->read_fault) != PST_OK)
        return CURL_READFUNC_ABORT;
    self->sent += (int64_t)got;
    return got;
}

static int rewind_upload(void *context, curl_off_t offset, int origin)
{
    ((attempt *)context)->sent = offset;
    return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static bool is_cancelled(const pst_hdfs *client)
{
    return client->is_cancelled && *client->is_cancelled;
}

static int watch(void *client, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
    (void)to_get;
    (void)got;
    (void)to_send;
    (void)sent;
    return is_cancelled(client);
}

/* The NameNode gets no data: it only says where to send it. Credentials go to no other server than the one named. */
static CURLcode transfer(attempt *self)
{
    pst_hdfs *client = self->client;
    const pst_hdfs_request *request = self->request;
    const pst_hadoop_address *address = &client->address;
    CURL *curl = client->curl;
    pst_curl_prepare(curl, address, self->url);
    const char *named = server_of(address->origins.items[client->name_node], &self->arena);
    if ((address->uses_kerberos || *address->password) && pst_same_name(named, server_of(self->url, &self->arena)))
        pst_curl_authenticate(curl, address);
    bool is_range = request->size && !request->upload;
    pst_curl_sink sink = {&client->reply, is_range ? request->size + LONGEST_COMPLAINT : LONGEST_REPLY};
    pst_curl_collect(curl, &sink);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, watch);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, client);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    struct curl_slist *headers = curl_slist_append(NULL, "X-XSRF-HEADER: penstock");
    if (request->upload) {
        self->sent = 0;
        headers = curl_slist_append(headers, "Content-Type: application/octet-stream");
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)(self->is_redirected ? request->size : 0));
        curl_easy_setopt(curl, CURLOPT_READFUNCTION, give_bytes);
        curl_easy_setopt(curl, CURLOPT_READDATA, self);
        curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, rewind_upload);
        curl_easy_setopt(curl, CURLOPT_SEEKDATA, self);
    } else if (strcmp(request->method, "GET") != 0) {
        headers = curl_slist_append(headers, "Content-Length: 0");
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    return code;
}

static const char *without_secrets(const pst_hadoop_address *address, const char *words, pst_arena *arena)
{
    words = pst_arena_text_of_length(arena, words, strcspn(words, "\r\n"));
    return pst_replace_all(pst_replace_all(words, address->token, "***", arena), address->password, "***", arena);
}

static pst_status read_refusal(attempt *self, long code, pst_error *error)
{
    static const char *const passing[] = {
        "StandbyException", "RetriableException",           "SafeModeException",
        "IOException",      "AlreadyBeingCreatedException", "RecoveryInProgressException",
        "ConnectException", "BlockMissingException"};
    const pst_buffer *reply = &self->client->reply;
    json_t *body = reply->length ? json_loadb(reply->bytes, reply->length, 0, NULL) : NULL;
    const char *kind = "";
    const char *words = "";
    json_unpack(body, "{s:{s:s,s?s}}", "RemoteException", "exception", &kind, "message", &words);
    self->request->is_missing = strcmp(kind, "FileNotFoundException") == 0;
    self->request->is_denied = strcmp(kind, "AccessControlException") == 0;
    self->is_passing = code >= HTTP_SERVER_ERROR || code == HTTP_TOO_MANY_REQUESTS ||
                       pst_is_one_of(kind, passing, PST_COUNT_OF(passing)) ||
                       (self->request->upload && strcmp(kind, "FileAlreadyExistsException") == 0);
    if (*kind)
        pst_error_set(error, "%s (%s)", without_secrets(&self->client->address, words, &self->arena), kind);
    else if (code == HTTP_UNAUTHORIZED)
        pst_error_set(error, "it does not accept the credentials (HTTP 401); for Kerberos, run kinit and add "
                             "auth=kerberos to the URL");
    else
        pst_error_set(error, "it answered HTTP %ld", code);
    json_decref(body);
    return PST_FAILED;
}

static pst_status fail_transfer(attempt *self, CURLcode code, pst_error *error)
{
    self->is_passing = code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE &&
                       code != CURLE_UNSUPPORTED_PROTOCOL && code != CURLE_WRITE_ERROR &&
                       code != CURLE_ABORTED_BY_CALLBACK;
    if (self->request->upload && self->is_redirected && code != CURLE_COULDNT_CONNECT)
        self->client->has_broken_upload = true;
    if (*self->read_fault.message)
        return pst_fail(error, PST_FAILED, "%s", self->read_fault.message);
    if (code == CURLE_WRITE_ERROR)
        return pst_fail(error, PST_FAILED, "its reply is too long");
    if (code == CURLE_UNSUPPORTED_PROTOCOL && self->is_redirected)
        return pst_fail(error, PST_FAILED, "the redirection leads away from %s",
                        self->client->address.uses_tls ? "TLS" : "HTTP");
    return pst_fail(error, PST_FAILED, "%s%s", curl_easy_strerror(code),
                    code == CURLE_PEER_FAILED_VERIFICATION ? "; name its authority's certificate with ca=FILE" : "");
}

static pst_status check_reply(attempt *self, pst_error *error)
{
    const pst_hdfs_request *request = self->request;
    if (request->upload && !self->is_redirected)
        return pst_fail(error, PST_FAILED, "it named no DataNode for the data");
    size_t length = self->client->reply.length;
    if (request->upload || request->size == 0 || length == request->size)
        return PST_OK;
    self->is_passing = true;
    return pst_fail(error, PST_FAILED, "it sent %zu bytes where %zu were due", length, (size_t)request->size);
}

static pst_status follow(attempt *self, pst_error *error)
{
    for (int count = 0; count <= MOST_REDIRECTIONS; count++) {
        CURLcode outcome = transfer(self);
        if (outcome != CURLE_OK)
            return fail_transfer(self, outcome, error);
        long code = 0;
        const char *location = NULL;
        curl_easy_getinfo(self->client->curl, CURLINFO_RESPONSE_CODE, &code);
        curl_easy_getinfo(self->client->curl, CURLINFO_REDIRECT_URL, &location);
        if (code < HTTP_REDIRECT)
            return check_reply(self, error);
        if (code >= HTTP_BAD_REQUEST || !location)
            return read_refusal(self, code, error);
        self->url = pst_arena_text(&self->arena, location);
        self->is_redirected = true;
    }
    return pst_fail(error, PST_FAILED, "it keeps redirecting");
}

/* The NameNode takes minutes to miss a DataNode, so it is told to choose another. If it has none, the fault of the
 * DataNode is still the one to report. */
static pst_status try_once(attempt *self, const char **failed_host, pst_error *error)
{
    const char *excluded = *failed_host;
    self->url = first_url(self, excluded);
    self->is_redirected = false;
    self->is_passing = false;
    pst_error fault;
    if (follow(self, &fault) == PST_OK)
        return PST_OK;
    *failed_host = self->is_redirected ? url_part(self->url, CURLUPART_HOST, &self->arena) : NULL;
    if (excluded && !self->is_redirected) {
        self->is_passing = true;
        return PST_FAILED;
    }
    if (!self->is_redirected && self->is_passing)
        self->client->name_node = (self->client->name_node + 1) % self->client->address.origins.count;
    return pst_fail(error, PST_FAILED, "the %s %s: %s", self->is_redirected ? "DataNode" : "NameNode",
                    server_of(self->url, &self->arena), fault.message);
}

pst_status pst_hdfs_send(pst_hdfs *client, pst_hdfs_request *request, pst_error *error)
{
    attempt self = {.client = client, .request = request};
    const char *failed_host = NULL;
    long retries = client->address.retries + (long)client->address.origins.count - 1;
    pst_status status = try_once(&self, &failed_host, error);
    long count = 0;
    for (; status != PST_OK && self.is_passing && count < retries && !is_cancelled(client); count++) {
        usleep((FIRST_PAUSE_MILLISECONDS * 1000U) << (count < MOST_DOUBLINGS ? count : MOST_DOUBLINGS));
        request->was_repeated = true;
        if (request->upload && self.is_redirected)
            pst_hdfs_remove(client, request->path);
        status = try_once(&self, &failed_host, error);
    }
    const char *attempts = count ? pst_arena_format(&self.arena, " in %ld attempts", count + 1) : "";
    status = pst_in_context(status, error, "cannot %s %s%s", request->action, request->path, attempts);
    pst_arena_free(&self.arena);
    return status;
}
