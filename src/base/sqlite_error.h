/* sqlite_error.h - SQLite's words for its last failure, with the system's reason where there is one.
 *
 * Alone, SQLite calls a file malformed when the disk fails to read it, and an operator might throw a good one away.
 */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

pst_error pst_sqlite_error(sqlite3 *database);
