#include "connect/database/snapshot.h"

#include "connect/database/driver.h"
#include "connect/database/texts.h"

pst_status pst_share_snapshot(pst_database *database, pst_arena *arena, const char **joining_sql, pst_error *error)
{
    static const char begin[] = "BEGIN ISOLATION LEVEL REPEATABLE READ";
    *joining_sql = "";
    if (database->dialect->vendor != PST_VENDOR_POSTGRESQL)
        return PST_OK;
    /* The ODBC driver sets a savepoint before each later statement, after which no snapshot can be shared. */
    bool is_odbc = pst_url_scheme(database->spec.connection->url) == PST_SCHEME_ODBC;
    if (!is_odbc)
        PST_TRY(pst_database_execute(database, begin, NULL, error));
    const char **row = NULL;
    const char *sql =
        pst_arena_format(arena, "%s%sSELECT pg_export_snapshot()", is_odbc ? begin : "", is_odbc ? "; " : "");
    PST_TRY(pst_database_first_row(database, sql, 1, arena, &row, error));
    *joining_sql = pst_arena_format(arena, "%s\\; SET TRANSACTION SNAPSHOT '%s'", begin, row[0]);
    return PST_OK;
}
