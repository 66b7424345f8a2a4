/* service_file.h - penstock.yaml, which holds what exports do not carry: connections and service settings.
 *
 * Everything lives in the arena. Messages name the file and the line, and never repeat a URL.
 */
#pragma once

#include "base/path_rules.h"
#include "format/service_data_maps.h"
#include "format/service_overrides.h"
#include "format/service_shadow.h"
#include "model/connection.h"
#include "model/model.h"

#define PST_SERVICE_FILE_NAME "penstock.yaml"

/* Each text may be empty. url and password are as written: see pst_service_expand. */
typedef struct {
    const char *url;
    const char *sender;
    const char *domain; /* for a recipient without one */
    const char *user;
    const char *password;
    bool needs_tls;
} pst_mail_server;

typedef struct {
    const char *path;
    const char *name;            /* of the service that was asked for, or NULL */
    bool lacks_section;          /* the file has sections for services, but none for that one */
    pst_connections connections; /* as written: see pst_service_connection */
    pst_settings variables;
    pst_settings custom_properties;
    const char *time_zone; /* may be NULL */
    pst_data_maps data_maps;
    const char *mode;                    /* ascii, unicode, or NULL */
    const pst_code_page *code_page;      /* of logs, reject files and parameter files; NULL for UTF-8 */
    const pst_code_page *hash_code_page; /* may be NULL */
    bool relaxes_code_pages;
    const char *shell;
    size_t parallel_sessions; /* 0 when it is not set */
    size_t abort_seconds;
    pst_mail_server mail;
    pst_path_rules path_rules;
    pst_service_overrides overrides;
    pst_service_shadow shadow;
    const char *real_pmcmd; /* gets the calls that are not about a migrated workflow; may be NULL */
    pst_text_list migrated; /* workflow or folder.workflow, where * stands for any text */
} pst_service;

/* A root without the file gives the defaults. name, which may be NULL, picks a section to lay over the rest. */
PST_MUST_USE pst_status pst_service_load(const char *root, const char *name, pst_arena *arena, pst_service *service,
                                         pst_error *error);

/* Each ${NAME} becomes the value of that environment variable. */
PST_MUST_USE pst_status pst_service_expand(const char *text, pst_arena *arena, const char **expanded, pst_error *error);
/* Makes one of the service's connections ready for use: each ${NAME} in its URL becomes the value of that environment
 * variable, and a relative SQLite path starts at the file's folder. The caller adds the context to a message. */
PST_MUST_USE pst_status pst_service_connection(const pst_service *service, const pst_connection *written,
                                               pst_arena *arena, pst_connection *connection, pst_error *error);
/* The line that defines a connection under `connections:`, without its indentation. */
const char *pst_service_connection_line(const char *name, const char *url, pst_arena *arena);
