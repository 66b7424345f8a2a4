/* snapshot.h - one view of a database for several connections. Only PostgreSQL can share one. */
#pragma once

#include "connect/database/database.h"

/* Begins a transaction, which must stay open until the others have joined it. *joining_sql, which lives in the arena,
 * ends their connection environment SQL. It is empty, and nothing is begun, where the vendor shares no snapshots. */
PST_MUST_USE pst_status pst_share_snapshot(pst_database *database, pst_arena *arena, const char **joining_sql,
                                           pst_error *error);
