#include "format/service_file.h"

#include "base/buffer.h"
#include "base/file.h"
#include "format/yaml_tree.h"
#include "model/custom_property.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static pst_status read_code_page(const pst_yaml *node, pst_arena *arena, const pst_code_page **page, pst_error *error)
{
    const char *name = NULL;
    PST_TRY(pst_yaml_text(node, &name, error));
    if (name && pst_code_page_find(name, arena, page, error) != PST_OK)
        return pst_yaml_fail(node, error, "the code page is not known; its name is one such as MS1252 or UTF-8");
    return PST_OK;
}

static pst_status read_code_pages(const pst_yaml *top, pst_arena *arena, pst_service *service, pst_error *error)
{
    bool validates = !service->relaxes_code_pages;
    PST_TRY(pst_yaml_flag(pst_yaml_find(top, "validate_code_pages"), &validates, error));
    service->relaxes_code_pages = !validates;
    PST_TRY(read_code_page(pst_yaml_find(top, "hash_code_page"), arena, &service->hash_code_page, error));
    PST_TRY(read_code_page(pst_yaml_find(top, "code_page"), arena, &service->code_page, error));
    pst_buffer letter = {0};
    pst_buffer_add_byte(&letter, 'A');
    pst_code_page_encode(service->code_page, &letter);
    bool keeps_ascii = letter.length == 1 && letter.bytes[0] == 'A';
    pst_buffer_free(&letter);
    if (!keeps_ascii)
        return pst_yaml_fail(pst_yaml_find(top, "code_page"), error,
                             "the service's code page cannot be UTF-16 or EBCDIC");
    return PST_OK;
}

static pst_status read_connection_parts(const pst_yaml *entry, pst_arena *arena, pst_connection *connection,
                                        pst_error *error)
{
    static const char *const keys[] = {"url", "connection_sql", "transaction_sql", "code_page", NULL};
    PST_TRY(pst_yaml_check_keys(entry, keys, arena, error));
    PST_TRY(read_code_page(pst_yaml_find(entry, "code_page"), arena, &connection->code_page, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(entry, "url"), &connection->url, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(entry, "connection_sql"), &connection->connection_sql, error));
    return pst_yaml_text(pst_yaml_find(entry, "transaction_sql"), &connection->transaction_sql, error);
}

/* A name without a URL is a line of the template that has not been filled in. */
static pst_status read_connections(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        pst_connection connection = {.name = entry->key, .url = "", .connection_sql = "", .transaction_sql = ""};
        if (entry->kind == PST_YAML_MAPPING)
            PST_TRY(read_connection_parts(entry, arena, &connection, error));
        else
            PST_TRY(pst_yaml_text(entry, &connection.url, error));
        pst_connection *place = NULL;
        PST_EACH (earlier, service->connections)
            place = pst_same_name(earlier->name, connection.name) ? earlier : place;
        *(place ? place : PST_APPEND(arena, service->connections)) = connection;
    }
    return PST_OK;
}

static pst_status read_variables(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        const char *value = "";
        PST_TRY(pst_yaml_text(entry, &value, error));
        if (entry->key[0] != '$')
            return pst_yaml_fail(entry, error, "the name of a variable starts with $, as in $PMSourceFileDir");
        pst_settings_put(&service->variables, entry->key, value, arena);
    }
    return PST_OK;
}

static pst_status read_custom_properties(const pst_yaml *section, pst_arena *arena, pst_service *service,
                                         pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        const char *value = "";
        PST_TRY(pst_yaml_text(entry, &value, error));
        if (strpbrk(entry->key, ";=") || strchr(value, ';'))
            return pst_yaml_fail(entry, error,
                                 "a custom property cannot hold a semicolon, nor its name an equals sign");
        const pst_property *property = pst_custom_property_find(entry->key);
        pst_error fault;
        if (property && pst_custom_property_check(property, value, arena, &fault) == PST_INVALID)
            return pst_yaml_fail(entry, error, "%s", fault.message);
        pst_settings_put(&service->custom_properties, entry->key, value, arena);
    }
    return PST_OK;
}

/* The C library takes a zone that it does not know for UTC, without a word. */
static pst_status read_time_zone(const pst_yaml *node, pst_arena *arena, pst_service *service, pst_error *error)
{
    PST_TRY(pst_yaml_text(node, &service->time_zone, error));
    if (!service->time_zone)
        return PST_OK;
    pst_string rules;
    const char *path = pst_arena_format(arena, "/usr/share/zoneinfo/%s", service->time_zone);
    if (pst_file_load(path, arena, &rules, error) != PST_OK || strncmp(rules.bytes, "TZif", strlen("TZif")) != 0)
        return pst_yaml_fail(node, error,
                             "the time zone is not in /usr/share/zoneinfo; its name is one such as America/New_York");
    return PST_OK;
}

static pst_status read_mail(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    static const char *const keys[] = {"url", "from", "domain", "user", "password", "tls", NULL};
    pst_mail_server *mail = &service->mail;
    const char **texts[] = {&mail->url, &mail->sender, &mail->domain, &mail->user, &mail->password};
    PST_TRY(pst_yaml_check_keys(section, keys, arena, error));
    for (size_t i = 0; i < PST_COUNT_OF(texts); i++)
        PST_TRY(pst_yaml_text(pst_yaml_find(section, keys[i]), texts[i], error));
    if (strncmp(mail->url, "smtp://", strlen("smtp://")) != 0 &&
        strncmp(mail->url, "smtps://", strlen("smtps://")) != 0)
        return pst_yaml_fail(section, error, "mail needs a url such as smtp://mail.example.com:25");
    /* A password does not travel in the clear unless the file says so. */
    mail->needs_tls = *mail->user;
    return pst_yaml_flag(pst_yaml_find(section, "tls"), &mail->needs_tls, error);
}

static pst_status read_paths(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    PST_TRY(pst_yaml_check_keys(section, NULL, arena, error));
    PST_EACH (entry, section->children) {
        char *old_prefix = pst_arena_text(arena, entry->key);
        for (size_t length = strlen(old_prefix); length > 0 && strchr("/\\", old_prefix[length - 1]); length--)
            old_prefix[length - 1] = '\0';
        pst_moved_folder moved = {old_prefix, ""};
        PST_TRY(pst_yaml_text(entry, &moved.new_prefix, error));
        if (!*old_prefix || moved.new_prefix[0] != '/')
            return pst_yaml_fail(entry, error, "expected a folder of the old machine, and its whole path on this one");
        *PST_APPEND(arena, service->path_rules.moved) = moved;
    }
    return PST_OK;
}

static pst_status read_pmcmd(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    static const char *const keys[] = {"real", "migrated", NULL};
    PST_TRY(pst_yaml_check_keys(section, keys, arena, error));
    PST_TRY(pst_yaml_text(pst_yaml_find(section, "real"), &service->real_pmcmd, error));
    const pst_yaml *migrated = pst_yaml_find(section, "migrated");
    if (!service->real_pmcmd || !migrated || (migrated->kind != PST_YAML_SEQUENCE && migrated->kind != PST_YAML_EMPTY))
        return pst_yaml_fail(section, error,
                             "pmcmd needs real, the path of PowerCenter's, and migrated, a list of workflows");
    PST_EACH (entry, migrated->children) {
        const char *name = "";
        PST_TRY(pst_yaml_text(entry, &name, error));
        *PST_APPEND(arena, service->migrated) = name;
    }
    return PST_OK;
}

static pst_status read_overrides(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    return pst_read_service_overrides(section, arena, &service->overrides, error);
}

static pst_status read_shadow(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error)
{
    return pst_read_service_shadow(section, arena, &service->shadow, error);
}

static pst_status read_scalars(const pst_yaml *section, pst_service *service, pst_error *error)
{
    PST_TRY(pst_yaml_text(pst_yaml_find(section, "mode"), &service->mode, error));
    if (service->mode && !pst_same_name(service->mode, "ascii") && !pst_same_name(service->mode, "unicode"))
        return pst_yaml_fail(pst_yaml_find(section, "mode"), error, "the mode is neither ascii nor unicode");
    PST_TRY(pst_yaml_text(pst_yaml_find(section, "shell"), &service->shell, error));
    PST_TRY(pst_yaml_count(pst_yaml_find(section, "parallel_sessions"), &service->parallel_sessions, error));
    PST_TRY(pst_yaml_count(pst_yaml_find(section, "abort_seconds"), &service->abort_seconds, error));
    return pst_yaml_flag(pst_yaml_find(section, "ignore_path_case"), &service->path_rules.ignores_case, error);
}

/* The top of the file, or the section of one service. */
static pst_status read_section(const pst_yaml *section, bool is_top, pst_arena *arena, pst_service *service,
                               pst_error *error)
{
    /* Only the top has the first two. */
    static const char *const keys[] = {
        "version",
        "services",
        "connections",
        "variables",
        "mail",
        "paths",
        "pmcmd",
        "overrides",
        "mode",
        "shell",
        "parallel_sessions",
        "abort_seconds",
        "ignore_path_case",
        "code_page",
        "validate_code_pages",
        "hash_code_page",
        "data_maps",
        "custom_properties",
        "time_zone",
        "shadow",
        NULL,
    };
    static const struct {
        const char *key;
        pst_status (*read)(const pst_yaml *section, pst_arena *arena, pst_service *service, pst_error *error);
    } parts[] = {
        {"connections", read_connections},
        {"variables", read_variables},
        {"mail", read_mail},
        {"paths", read_paths},
        {"pmcmd", read_pmcmd},
        {"overrides", read_overrides},
        {"custom_properties", read_custom_properties},
        {"time_zone", read_time_zone},
        {"shadow", read_shadow},
    };
    PST_TRY(pst_yaml_check_keys(section, is_top ? keys : keys + 2, arena, error));
    for (size_t i = 0; i < PST_COUNT_OF(parts); i++) {
        const pst_yaml *part = pst_yaml_find(section, parts[i].key);
        if (part)
            PST_TRY(parts[i].read(part, arena, service, error));
    }
    PST_TRY(read_code_pages(section, arena, service, error));
    PST_TRY(pst_read_data_maps(pst_yaml_find(section, "data_maps"), arena, &service->data_maps, error));
    return read_scalars(section, service, error);
}

static pst_status read_service(const pst_yaml *top, pst_arena *arena, pst_service *service, pst_error *error)
{
    const char *version = "1";
    PST_TRY(pst_yaml_text(pst_yaml_find(top, "version"), &version, error));
    if (strcmp(version, "1") != 0)
        return pst_yaml_fail(pst_yaml_find(top, "version"), error, "this Penstock reads only version 1 of the file");
    PST_TRY(read_section(top, true, arena, service, error));
    const pst_yaml *services = pst_yaml_find(top, "services");
    if (!services || !service->name)
        return PST_OK;
    PST_TRY(pst_yaml_check_keys(services, NULL, arena, error));
    const pst_yaml *own = pst_yaml_find(services, service->name);
    service->lacks_section = !own;
    return own ? read_section(own, false, arena, service, error) : PST_OK;
}

pst_status pst_service_load(const char *root, const char *name, pst_arena *arena, pst_service *service,
                            pst_error *error)
{
    const size_t powercenters_abort_seconds = 60;
    *service = (pst_service){
        .path = pst_path_join(arena, strcmp(root, ".") == 0 ? "" : root, PST_SERVICE_FILE_NAME),
        .name = name,
        .shell = "/bin/sh",
        .abort_seconds = powercenters_abort_seconds,
        .mail = {.url = "", .sender = "penstock@localhost", .domain = "", .user = "", .password = ""},
    };
    if (access(service->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return PST_OK;
    pst_yaml top;
    PST_TRY(pst_yaml_load(service->path, arena, &top, error));
    return read_service(&top, arena, service, error);
}

static pst_status expand(const char *text, pst_arena *arena, pst_buffer *result, pst_error *error)
{
    static const char name_letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    for (const char *start = strstr(text, "${"); start; start = strstr(text, "${")) {
        size_t length = strspn(start + 2, name_letters);
        if (length == 0 || start[2 + length] != '}')
            return pst_fail(error, PST_INVALID, "${ in it must be followed by a variable's name and }");
        const char *name = pst_arena_text_of_length(arena, start + 2, length);
        const char *value = getenv(name);
        if (!value)
            return pst_fail(error, PST_INVALID, "it needs the environment variable %s, which is not set", name);
        pst_buffer_add(result, text, (size_t)(start - text));
        pst_buffer_add_text(result, value);
        text = start + length + strlen("${}");
    }
    pst_buffer_add_text(result, text);
    return PST_OK;
}

pst_status pst_service_expand(const char *text, pst_arena *arena, const char **expanded, pst_error *error)
{
    pst_buffer result = {0};
    pst_status status = expand(text, arena, &result, error);
    *expanded = pst_buffer_finish(&result, arena);
    return status;
}

pst_status pst_service_connection(const pst_service *service, const pst_connection *written, pst_arena *arena,
                                  pst_connection *connection, pst_error *error)
{
    static const char sqlite[] = "sqlite:";
    *connection = *written;
    PST_TRY(pst_service_expand(written->url, arena, &connection->url, error));
    if (strncmp(connection->url, sqlite, strlen(sqlite)) != 0)
        return PST_OK;
    const char *path = connection->url + strlen(sqlite);
    path += strncmp(path, "//", 2) == 0 ? 2 : 0;
    if (!pst_text_is_blank(path) && strcmp(path, ":memory:") != 0)
        path = pst_path_join(arena, pst_path_folder(arena, service->path), path);
    connection->url = pst_arena_format(arena, "%s%s", sqlite, path);
    return PST_OK;
}

const char *pst_service_connection_line(const char *name, const char *url, pst_arena *arena)
{
    return pst_arena_format(arena, "%s:%s%s", pst_yaml_quote(name, arena), *url ? " " : "", url);
}
