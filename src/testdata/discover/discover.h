/* discover.h - proposes a plan for a database, from the names of its columns and a sample of their values.
 *
 * It only reads the database. The plan holds names, rules and shares, and never a value or a password.
 */
#pragma once

#include "base/arena.h"
#include "model/connection.h"

typedef struct {
    const pst_connection *connection;
    const char *source; /* how the plan is to name it */
    const char *schema; /* empty for all */
    size_t sample_rows; /* of each table */
    bool samples_at_random;
    unsigned conformance; /* the least percentage of values that must bear a finding out */
} pst_discovery_request;

/* The text of the plan lives in the arena. */
PST_MUST_USE pst_status pst_discover(const pst_discovery_request *request, pst_arena *arena, const char **plan,
                                     pst_error *error);
