/* One session with an ALM server. libcurl keeps its cookies, and always sends the newest. */
#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "testdata/alm/alm.h"

#include <curl/curl.h>

enum {
    CONNECT_SECONDS = 20,
    STALLED_SECONDS = 120,
    LONGEST_ANSWER = 4096,
    HTTP_OK = 200,
    HTTP_REDIRECTION = 300,
    HTTP_UNAUTHORIZED = 401,
    HTTP_NOT_FOUND = 404,
};

typedef struct {
    const pst_alm_destination *to;
    pst_arena arena;
    CURL *transfer;
    pst_buffer answer;
    long code;
    char cause[CURL_ERROR_SIZE];
} session;

static size_t keep_answer(char *bytes, size_t size, size_t count, void *answer)
{
    if (((pst_buffer *)answer)->length < LONGEST_ANSWER)
        pst_buffer_add(answer, bytes, size * count);
    return size * count;
}

/* A cookie is listed as fields between tabs, of which its name and its value are the last. */
static const char *token_header(session *self)
{
    static const char name[] = "\tXSRF-TOKEN\t";
    struct curl_slist *cookies = NULL;
    const char *header = NULL;
    curl_easy_getinfo(self->transfer, CURLINFO_COOKIELIST, &cookies);
    for (const struct curl_slist *cookie = cookies; cookie; cookie = cookie->next) {
        const char *found = strstr(cookie->data, name);
        if (found)
            header = pst_arena_format(&self->arena, "X-XSRF-TOKEN: %s", found + strlen(name));
    }
    curl_slist_free_all(cookies);
    return header;
}

/* Redirections are not followed, so the password and the files go to the named server alone. */
static void set_up(session *self)
{
    CURL *transfer = self->transfer;
    curl_easy_setopt(transfer, CURLOPT_COOKIEFILE, "");
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, keep_answer);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &self->answer);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(transfer, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, self->cause);
}

/* A body may be set between this and sending. */
static void start_request(session *self, const char *method, const char *path)
{
    curl_easy_setopt(self->transfer, CURLOPT_URL, pst_arena_format(&self->arena, "%s/%s", self->to->url, path));
    curl_easy_setopt(self->transfer, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(self->transfer, CURLOPT_CUSTOMREQUEST, method);
}

/* ALM explains a refusal in the Title of its answer. */
static const char *explanation(session *self)
{
    const char *answer =
        pst_arena_text_of_length(&self->arena, self->answer.length ? self->answer.bytes : "", self->answer.length);
    const char *title = strstr(answer, "<Title>");
    if (!title)
        return self->code == HTTP_UNAUTHORIZED ? ": check the user and the password" : "";
    title += strlen("<Title>");
    const char *text = pst_arena_format(&self->arena, ": %.*s", (int)strcspn(title, "<\r\n\033"), title);
    return pst_replace_all(text, self->to->password, "***", &self->arena);
}

static pst_status send_request(session *self, const char *content_header, pst_error *error)
{
    const char *const texts[] = {"Accept: application/xml", "Expect:", token_header(self), content_header};
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < PST_COUNT_OF(texts); i++)
        headers = texts[i] ? curl_slist_append(headers, texts[i]) : headers;
    curl_easy_setopt(self->transfer, CURLOPT_HTTPHEADER, headers);
    self->answer.length = 0;
    self->code = 0;
    CURLcode result = curl_easy_perform(self->transfer);
    curl_easy_getinfo(self->transfer, CURLINFO_RESPONSE_CODE, &self->code);
    curl_slist_free_all(headers);
    if (result != CURLE_OK)
        return pst_fail(error, PST_FAILED, "%s", *self->cause ? self->cause : curl_easy_strerror(result));
    if (self->code < HTTP_OK || self->code >= HTTP_REDIRECTION)
        return pst_fail(error, PST_FAILED, "the server answered %ld%s", self->code, explanation(self));
    return PST_OK;
}

static pst_status post(session *self, const char *path, const char *document, pst_error *error)
{
    start_request(self, "POST", path);
    curl_easy_setopt(self->transfer, CURLOPT_POSTFIELDS, document);
    return send_request(self, "Content-Type: application/xml", error);
}

static const char *as_xml(session *self, const char *text)
{
    text = pst_replace_all(text, "&", "&amp;", &self->arena);
    return pst_replace_all(pst_replace_all(text, "<", "&lt;", &self->arena), ">", "&gt;", &self->arena);
}

/* Older servers lack the first way. */
static pst_status sign_in(session *self, pst_error *error)
{
    start_request(self, "POST", "api/authentication/sign-in");
    curl_easy_setopt(self->transfer, CURLOPT_USERNAME, self->to->user);
    curl_easy_setopt(self->transfer, CURLOPT_PASSWORD, self->to->password);
    curl_easy_setopt(self->transfer, CURLOPT_POSTFIELDS, "");
    pst_status status = send_request(self, NULL, error);
    curl_easy_setopt(self->transfer, CURLOPT_USERNAME, NULL);
    curl_easy_setopt(self->transfer, CURLOPT_PASSWORD, NULL);
    if (self->code != HTTP_NOT_FOUND)
        return status;
    const char *document = pst_arena_format(
        &self->arena, "<alm-authentication><user>%s</user><password>%s</password></alm-authentication>",
        as_xml(self, self->to->user), as_xml(self, self->to->password));
    PST_TRY(post(self, "authentication-point/alm-authenticate", document, error));
    return post(self, "rest/site-session", "", error);
}

/* The files are attached by now, and a session that is left open ends by itself. */
static void sign_out(session *self)
{
    pst_error ignored;
    start_request(self, "DELETE", "rest/site-session");
    send_request(self, NULL, &ignored);
    start_request(self, "GET", "api/authentication/sign-out");
    send_request(self, NULL, &ignored);
}

static const char *in_path(session *self, const char *name)
{
    char *escaped = curl_easy_escape(self->transfer, name, 0);
    if (!escaped)
        pst_out_of_memory();
    const char *kept = pst_arena_text(&self->arena, escaped);
    curl_free(escaped);
    return kept;
}

static void add_field(curl_mime *form, const char *name, const char *value)
{
    curl_mimepart *part = curl_mime_addpart(form);
    curl_mime_name(part, name);
    curl_mime_data(part, value, CURL_ZERO_TERMINATED);
}

static pst_status upload(session *self, const char *path, pst_error *error)
{
    const pst_alm_destination *to = self->to;
    start_request(self, "POST",
                  pst_arena_format(&self->arena, "rest/domains/%s/projects/%s/%s/%s/attachments",
                                   in_path(self, to->domain), in_path(self, to->project), to->collection,
                                   to->entity_id));
    curl_mime *form = curl_mime_init(self->transfer);
    add_field(form, "filename", pst_path_base_name(path));
    if (*to->description)
        add_field(form, "description", to->description);
    add_field(form, "override-existing-attachment", "y");
    curl_mimepart *content = curl_mime_addpart(form);
    curl_mime_name(content, "file");
    curl_mime_filedata(content, path);
    curl_mime_type(content, "application/octet-stream");
    curl_easy_setopt(self->transfer, CURLOPT_MIMEPOST, form);
    pst_status status = send_request(self, NULL, error);
    curl_easy_setopt(self->transfer, CURLOPT_MIMEPOST, NULL);
    curl_mime_free(form);
    return pst_in_context(status, error, "attaching %s", pst_path_base_name(path));
}

pst_status pst_alm_attach(const pst_alm_destination *destination, const pst_text_list *paths, pst_error *error)
{
    session self = {.to = destination, .transfer = curl_easy_init()};
    if (!self.transfer)
        pst_out_of_memory();
    set_up(&self);
    pst_status status = pst_in_context(sign_in(&self, error), error, "signing in");
    if (status == PST_OK) {
        for (size_t i = 0; i < paths->count && status == PST_OK; i++)
            status = upload(&self, paths->items[i], error);
        sign_out(&self);
    }
    curl_easy_cleanup(self.transfer);
    pst_buffer_free(&self.answer);
    pst_arena_free(&self.arena);
    return pst_in_context(status, error, "ALM project %s at %s", destination->project, destination->url);
}
