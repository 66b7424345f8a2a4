/* url.h - what a database's URL tells without connecting. No message here repeats a URL, which may hold a password. */
#pragma once

#include "base/arena.h"
#include "model/connection.h"

#include <stdbool.h>

/* A SQLite database without a name on disk. A process has one, for as long as any of its connections to it is open. */
#define PST_SCRATCH_URL "sqlite:/:scratch:"

typedef enum {
    PST_SCHEME_SQLITE,
    PST_SCHEME_POSTGRESQL,
    PST_SCHEME_ODBC,
    PST_SCHEME_HIVE,
    PST_SCHEME_WEBHDFS, /* a connection, but no database */
    PST_SCHEME_UNKNOWN,
} pst_scheme;

pst_scheme pst_url_scheme(const char *url);
/* What follows the scheme: a SQLite file's path, or an ODBC connection string. */
const char *pst_url_rest(const char *url);
/* Fails with PST_INVALID unless the URL has a database's scheme and something after it. */
PST_MUST_USE pst_status pst_url_check(const char *url, pst_error *error);

typedef struct {
    const char *key; /* empty for a piece without = */
    const char *value;
} pst_odbc_attribute;

typedef PST_LIST(pst_odbc_attribute) pst_odbc_attributes;

pst_odbc_attributes pst_url_attributes(const char *url, pst_arena *arena);
bool pst_odbc_is_secret(const pst_odbc_attribute *attribute);

#define PST_PASSWORD_VARIABLE "${DB_PASSWORD}"

/* For a file that Penstock writes: the variable above stands in place of any password. */
const char *pst_url_without_password(const char *url, pst_arena *arena);

/* The one name of a SQLite file, however its path is spelt and whether or not it exists yet. */
const char *pst_url_real_path(const char *url, pst_arena *arena);
/* Whether both lead to the same SQLite file, which takes one writing transaction at a time. */
bool pst_connections_are_one_file(const pst_connection *left, const pst_connection *right);
