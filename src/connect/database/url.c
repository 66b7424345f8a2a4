#include "connect/database/url.h"

#include "base/buffer.h"
#include "base/file.h"

#include <limits.h>
#include <stdlib.h>

static const struct {
    const char *prefix;
    pst_scheme scheme;
} prefixes[] = {
    {"sqlite://", PST_SCHEME_SQLITE},
    {"sqlite:", PST_SCHEME_SQLITE},
    {"postgresql://", PST_SCHEME_POSTGRESQL},
    {"postgres://", PST_SCHEME_POSTGRESQL},
    {"odbc:", PST_SCHEME_ODBC},
    {"hive://", PST_SCHEME_HIVE},
    {"webhdfs://", PST_SCHEME_WEBHDFS},
    {"swebhdfs://", PST_SCHEME_WEBHDFS},
    {"", PST_SCHEME_UNKNOWN},
};

static size_t find_prefix(const char *url)
{
    size_t i = 0;
    while (strncmp(url, prefixes[i].prefix, strlen(prefixes[i].prefix)) != 0)
        i++;
    return i;
}

pst_scheme pst_url_scheme(const char *url)
{
    return prefixes[find_prefix(url)].scheme;
}

const char *pst_url_rest(const char *url)
{
    return url + strlen(prefixes[find_prefix(url)].prefix);
}

pst_status pst_url_check(const char *url, pst_error *error)
{
    pst_scheme scheme = pst_url_scheme(url);
    if (scheme == PST_SCHEME_UNKNOWN || (scheme != PST_SCHEME_POSTGRESQL && pst_text_is_blank(pst_url_rest(url))))
        return pst_fail(error, PST_INVALID,
                        "a database's URL is sqlite:PATH, postgresql://USER@HOST/DATABASE or odbc:CONNECTION-STRING; "
                        "on Hadoop, hive://HOST/DATABASE or webhdfs://HOST");
    return PST_OK;
}

/* Reads {a value}, in which }} stands for }, and returns its end. */
static const char *read_braced(const char *at, pst_arena *arena, const char **value)
{
    pst_buffer text = {0};
    for (at++; *at && (*at != '}' || at[1] == '}'); at += 1 + (*at == '}'))
        pst_buffer_add_byte(&text, *at);
    *value = pst_buffer_finish(&text, arena);
    return at;
}

pst_odbc_attributes pst_url_attributes(const char *url, pst_arena *arena)
{
    pst_odbc_attributes attributes = {0};
    const char *at = pst_url_rest(url);
    for (at += strspn(at, "; "); *at; at += strspn(at, "; ")) {
        pst_odbc_attribute attribute = {.key = ""};
        size_t length = strcspn(at, "=;");
        if (at[length] == '=') {
            attribute.key = pst_trimmed_of_length(at, length, arena);
            at += length + 1 + strspn(at + length + 1, " ");
        }
        if (*at == '{')
            at = read_braced(at, arena, &attribute.value);
        else
            attribute.value = pst_trimmed_of_length(at, strcspn(at, ";"), arena);
        at += strcspn(at, ";");
        *PST_APPEND(arena, attributes) = attribute;
    }
    return attributes;
}

const char *pst_url_real_path(const char *url, pst_arena *arena)
{
    const char *path = pst_url_rest(url);
    char real[PATH_MAX];
    if (realpath(path, real))
        return pst_arena_text(arena, real);
    if (realpath(pst_path_folder(arena, path), real))
        return pst_path_join(arena, pst_arena_text(arena, real), pst_path_base_name(path));
    return pst_arena_text(arena, path);
}

bool pst_connections_are_one_file(const pst_connection *left, const pst_connection *right)
{
    /* Their copies may share a file. */
    if (left->shadow && strcmp(left->url, right->url) == 0)
        return true;
    if (pst_url_scheme(left->url) != PST_SCHEME_SQLITE || pst_url_scheme(right->url) != PST_SCHEME_SQLITE)
        return false;
    pst_arena arena = {0};
    bool is_same = strcmp(pst_url_real_path(left->url, &arena), pst_url_real_path(right->url, &arena)) == 0;
    pst_arena_free(&arena);
    return is_same;
}

/* A piece without a key is most likely the rest of a password that holds a semicolon. */
bool pst_odbc_is_secret(const pst_odbc_attribute *attribute)
{
    static const char *const signs[] = {"pwd", "pass", "secret", "token"};
    bool is_secret = !*attribute->key;
    for (size_t i = 0; i < PST_COUNT_OF(signs); i++)
        is_secret = is_secret || strcasestr(attribute->key, signs[i]);
    return is_secret;
}

/* A staging folder's URL follows Hive's own, and may have secrets too. */
static void add_hadoop_url(const char *url, pst_buffer *safe)
{
    while (*url) {
        size_t length = strcspn(url, "/?&");
        const char *sign = memrchr(url, '@', length);
        const char *colon = sign ? memchr(url, ':', (size_t)(sign - url)) : NULL;
        if (strncasecmp(url, "token=", strlen("token=")) == 0) {
            pst_buffer_add_text(safe, "token=${HDFS_TOKEN}");
            url += strcspn(url, "&");
        } else if (colon) {
            pst_buffer_add_format(safe, "%.*s" PST_PASSWORD_VARIABLE, (int)(colon + 1 - url), url);
            url = sign;
        } else {
            length += url[length] != '\0';
            pst_buffer_add(safe, url, length);
            url += length;
        }
    }
}

static void add_without_password(const char *url, pst_arena *arena, pst_buffer *safe)
{
    if (pst_url_scheme(url) == PST_SCHEME_HIVE || pst_url_scheme(url) == PST_SCHEME_WEBHDFS) {
        add_hadoop_url(url, safe);
        return;
    }
    if (pst_url_scheme(url) == PST_SCHEME_ODBC) {
        pst_buffer_add_text(safe, "odbc:");
        pst_odbc_attributes attributes = pst_url_attributes(url, arena);
        PST_EACH (each, attributes) {
            bool is_secret = pst_odbc_is_secret(each);
            const char *value = strpbrk(each->value, ";{} ")
                                    ? pst_arena_format(arena, "{%s}", pst_replace_all(each->value, "}", "}}", arena))
                                    : each->value;
            pst_buffer_add_format(safe, "%s=%s;", each->key, is_secret ? PST_PASSWORD_VARIABLE : value);
        }
        return;
    }
    const char *user = pst_url_scheme(url) == PST_SCHEME_POSTGRESQL ? strstr(url, "//") : NULL;
    const char *sign = user ? memchr(user + 2, '@', strcspn(user + 2, "/")) : NULL;
    const char *colon = sign ? memchr(user, ':', (size_t)(sign - user)) : NULL;
    if (colon) {
        pst_buffer_add_format(safe, "%.*s" PST_PASSWORD_VARIABLE, (int)(colon + 1 - url), url);
        url = sign;
    }
    for (const char *option = user ? strstr(url, "password=") : NULL; option; option = strstr(url, "password=")) {
        pst_buffer_add_format(safe, "%.*spassword=" PST_PASSWORD_VARIABLE, (int)(option - url), url);
        url = option + strcspn(option, "&");
    }
    pst_buffer_add_text(safe, url);
}

const char *pst_url_without_password(const char *url, pst_arena *arena)
{
    pst_buffer safe = {0};
    add_without_password(url, arena, &safe);
    return pst_buffer_finish(&safe, arena);
}
