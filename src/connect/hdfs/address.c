#include "connect/hdfs/address.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    USUAL_TIMEOUT = 120,
    USUAL_RETRIES = 5,
    LARGEST_NUMBER = 86400,
    LARGEST_PORT = 65535,
    HIVE_PORT = 10000,
    HIVE_HTTP_PORT = 10001,
    WEBHDFS_PORT = 9870,
    SECURE_WEBHDFS_PORT = 9871,
};

static const char *decoded(const char *text, pst_arena *arena)
{
    char *plain = curl_easy_unescape(NULL, text, 0, NULL);
    if (!plain)
        pst_out_of_memory();
    const char *kept = pst_arena_text(arena, plain);
    curl_free(plain);
    return kept;
}

/* Ends the text at the sign, and gives what followed it. */
static char *cut(char *text, char sign)
{
    char *found = strchr(text, sign);
    if (!found)
        return text + strlen(text);
    *found = '\0';
    return found + 1;
}

static bool read_number(const char *text, long least, long most, long *number)
{
    char *end;
    *number = strtol(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *number >= least && *number <= most;
}

static bool read_switch(const char *text, const char *off, const char *on, bool *is_on)
{
    *is_on = pst_same_name(text, on);
    return *is_on || pst_same_name(text, off);
}

static bool read_option(pst_hadoop_address *address, bool is_hive, const char *name, const char *value)
{
    if (pst_same_name(name, "timeout"))
        return read_number(value, 1, LARGEST_NUMBER, &address->timeout);
    if (pst_same_name(name, "auth"))
        return read_switch(value, "simple", "kerberos", &address->uses_kerberos);
    if (!is_hive && pst_same_name(name, "retries"))
        return read_number(value, 0, LARGEST_NUMBER, &address->retries);
    if (is_hive && pst_same_name(name, "tls"))
        return read_switch(value, "no", "yes", &address->uses_tls);
    if (is_hive && pst_same_name(name, "transport"))
        return read_switch(value, "binary", "http", &address->uses_http);
    if (pst_same_name(name, "ca"))
        address->authority_file = value;
    else if (pst_same_name(name, "http_path"))
        address->http_path = value + (*value == '/');
    else if (!is_hive && pst_same_name(name, "token"))
        address->token = value;
    else if (is_hive && pst_same_name(name, "filesystem"))
        address->filesystem = value;
    else
        return false;
    return true;
}

static pst_status read_options(pst_hadoop_address *address, bool is_hive, char *options, pst_arena *arena,
                               pst_error *error)
{
    static const char staging[] = "staging=";
    for (size_t number = 1; *options; number++) {
        /* It takes the rest, so that its own options need no escaping. */
        if (is_hive && strncmp(options, staging, strlen(staging)) == 0) {
            address->staging = options + strlen(staging);
            break;
        }
        char *name = options;
        options = cut(name, '&');
        const char *value = decoded(cut(name, '='), arena);
        if (!read_option(address, is_hive, name, value))
            return pst_fail(error, PST_INVALID,
                            "option %zu of the URL is not one of auth=simple|kerberos, ca=FILE, timeout=SECONDS, "
                            "http_path=PATH, %s",
                            number,
                            is_hive ? "tls=no|yes, transport=binary|http, filesystem=URI and staging=URL"
                                    : "retries=COUNT and token=TOKEN");
    }
    return PST_OK;
}

static bool add_origin(pst_hadoop_address *address, char *host, long port, pst_arena *arena)
{
    char *bracket = *host == '[' ? strchr(host, ']') : NULL;
    const char *port_text = cut(bracket ? bracket : host, ':');
    if (!*host || (*port_text && !read_number(port_text, 1, LARGEST_PORT, &port)))
        return false;
    for (const char *next = host; *next; next++) {
        if (!isalnum((unsigned char)*next) && !strchr(bracket ? "[]:." : ".-_", *next))
            return false;
    }
    *PST_APPEND(arena, address->origins) =
        pst_arena_format(arena, "%s://%s:%ld", address->uses_tls ? "https" : "http", host, port);
    return true;
}

static bool add_origins(pst_hadoop_address *address, bool is_hive, char *hosts, pst_arena *arena)
{
    long hive_port = address->uses_http ? HIVE_HTTP_PORT : HIVE_PORT;
    long hdfs_port = address->uses_tls ? SECURE_WEBHDFS_PORT : WEBHDFS_PORT;
    do {
        char *host = hosts;
        hosts = cut(host, ',');
        if (!add_origin(address, host, is_hive ? hive_port : hdfs_port, arena))
            return false;
    } while (*hosts);
    return !is_hive || address->origins.count == 1;
}

static const char *own_user(pst_arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char space[4096];
    getpwuid_r(geteuid(), &entry, space, sizeof space, &found);
    return found ? pst_arena_text(arena, found->pw_name) : "penstock";
}

static pst_status refuse_form(bool is_hive, pst_error *error)
{
    return pst_fail(error, PST_INVALID,
                    "the URL is not of the form %s; in a name or a password, write @ as %%40, / as %%2F, ? as %%3F "
                    "and %% as %%25",
                    is_hive ? "hive://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE"
                            : "webhdfs://USER@HOST:PORT/FOLDER?OPTION=VALUE");
}

pst_status pst_hadoop_address_read(const char *url, pst_arena *arena, pst_hadoop_address *address, pst_error *error)
{
    bool is_hive = strncmp(url, "hive:", strlen("hive:")) == 0;
    *address = (pst_hadoop_address){.password = "", .token = "", .authority_file = "", .staging = "", .filesystem = ""};
    address->http_path = is_hive ? "cliservice" : "webhdfs/v1";
    address->uses_tls = *url == 's';
    address->timeout = USUAL_TIMEOUT;
    address->retries = USUAL_RETRIES;
    const char *slashes = strstr(url, "://");
    if (!slashes)
        return refuse_form(is_hive, error);
    char *hosts = pst_arena_text(arena, slashes + strlen("://"));
    char *options = cut(hosts, '?');
    const char *path = cut(hosts, '/');
    /* A stray @ most likely ends a password, whose parts would otherwise be shown as a host and a path. */
    if (strchr(path, '@'))
        return refuse_form(is_hive, error);
    address->path = *path ? pst_arena_format(arena, "/%s", decoded(path, arena)) : "";
    char *user = strchr(hosts, '@') ? hosts : NULL;
    if (user) {
        hosts = cut(user, '@');
        address->password = decoded(cut(user, ':'), arena);
    }
    address->user = user && *user ? decoded(user, arena) : own_user(arena);
    PST_TRY(read_options(address, is_hive, options, arena, error));
    if (!add_origins(address, is_hive, hosts, arena))
        return refuse_form(is_hive, error);
    if (*address->authority_file && !address->uses_tls)
        return pst_fail(error, PST_INVALID, "ca= needs TLS, which is %s", is_hive ? "tls=yes" : "swebhdfs://");
    if (address->uses_kerberos && is_hive && !address->uses_http)
        return pst_fail(error, PST_UNSUPPORTED,
                        "Kerberos on Hive's binary transport is not supported; it needs transport=http");
    if (address->uses_kerberos && !(curl_version_info(CURLVERSION_NOW)->features & CURL_VERSION_SPNEGO))
        return pst_fail(error, PST_UNSUPPORTED, "auth=kerberos needs a libcurl that was built with SPNEGO");
    return PST_OK;
}

CURL *pst_curl_new(void)
{
    CURL *curl = curl_easy_init();
    if (!curl)
        pst_out_of_memory();
    return curl;
}

void pst_curl_prepare(CURL *curl, const pst_hadoop_address *address, const char *url)
{
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, address->uses_tls ? "https" : "http,https");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, address->timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, address->timeout);
    if (*address->authority_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, address->authority_file);
}

void pst_curl_authenticate(CURL *curl, const pst_hadoop_address *address)
{
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, address->uses_kerberos ? CURLAUTH_NEGOTIATE : CURLAUTH_BASIC);
    curl_easy_setopt(curl, CURLOPT_USERNAME, address->uses_kerberos ? "" : address->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, address->uses_kerberos ? "" : address->password);
}

static size_t collect(const char *bytes, size_t size, size_t count, void *context)
{
    pst_curl_sink *sink = context;
    size_t length = size * count;
    if (length == 0 || length > sink->limit - sink->bytes->length)
        return 0;
    pst_buffer_add(sink->bytes, bytes, length);
    return length;
}

void pst_curl_collect(CURL *curl, pst_curl_sink *sink)
{
    sink->bytes->length = 0;
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, sink);
}
