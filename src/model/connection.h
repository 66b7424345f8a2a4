/* connection.h - where a connection name leads. Exports carry only the name; the rest comes from the user.
 *
 * url may hold a password: show name instead, in every message and log.
 */
#pragma once

#include "base/code_page.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *url;                 /* sqlite:PATH, postgresql://... or odbc:CONNECTION-STRING */
    const char *connection_sql;      /* run once after connecting; may be empty */
    const char *transaction_sql;     /* run at the start of each transaction; may be empty */
    const pst_code_page *code_page;  /* of the database, for validation alone; may be NULL */
    bool is_read_only;               /* the database itself is told to refuse every change */
    bool may_create;                 /* a SQLite file, even for reading; a read-only one is only taken for empty */
    const struct pst_shadow *shadow; /* takes all that would be changed; may be NULL */
} pst_connection;

typedef PST_LIST(pst_connection) pst_connections;

/* The last of that name, or NULL. */
const pst_connection *pst_connections_find(const pst_connections *connections, const char *name);
/* Whether they differ in nothing but their names. */
bool pst_connections_are_alike(const pst_connection *left, const pst_connection *right);
