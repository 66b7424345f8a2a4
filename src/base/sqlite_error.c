#include "base/sqlite_error.h"

#include <errno.h>
#include <stddef.h>

/* which asks for the database's file, or for its journal. */
static int last_errno(sqlite3 *database, int which)
{
    sqlite3_file *file = NULL;
    int cause = 0;
    sqlite3_file_control(database, "main", which, &file);
    if (file && file->pMethods && file->pMethods->xFileControl)
        file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &cause);
    return cause;
}

static int system_cause(sqlite3 *database)
{
    switch (sqlite3_errcode(database)) {
    case SQLITE_CANTOPEN:
        return sqlite3_system_errno(database);
    case SQLITE_CORRUPT:
    case SQLITE_IOERR: {
        int cause = last_errno(database, SQLITE_FCNTL_FILE_POINTER);
        return cause ? cause : last_errno(database, SQLITE_FCNTL_JOURNAL_POINTER);
    }
    default:
        return 0;
    }
}

pst_error pst_sqlite_error(sqlite3 *database)
{
    pst_error words;
    pst_error_set(&words, "%s", sqlite3_errmsg(database));
    errno = system_cause(database);
    if (errno)
        pst_error_set_system(&words, "%s", sqlite3_errmsg(database));
    return words;
}
