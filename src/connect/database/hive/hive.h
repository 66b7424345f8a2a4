/* hive.h - what the rest of Penstock needs to know of Hive, beyond database.h.
 *
 * Hive has no transactions. Within one, the driver keeps inserted rows in a scratch file. The commit copies that to
 * HDFS and loads it with one statement for each table.
 */
#pragma once

#include "connect/database/database.h"

/* Of the folder and the table through which a load passes. */
#define PST_HIVE_STAGE_PREFIX "penstock_stage_"

static inline bool pst_connection_is_hive(const pst_connection *connection)
{
    return connection && pst_url_scheme(connection->url) == PST_SCHEME_HIVE;
}

/* Fails unless the user may write in the staging folder. */
PST_MUST_USE pst_status pst_hive_check_staging(pst_database *database, pst_error *error);
/* The next commit replaces the table's rows. Until then it keeps them. The name is SQL. */
PST_MUST_USE pst_status pst_hive_replace_rows(pst_database *database, const char *table, pst_error *error);

typedef struct {
    const char *name;
    const char *type; /* as Hive spells it */
    bool is_partition;
} pst_hive_column;

typedef PST_LIST(pst_hive_column) pst_hive_columns;

PST_MUST_USE pst_status pst_hive_describe(pst_database *database, const char *table, pst_arena *arena,
                                          pst_hive_columns *columns, pst_error *error);
