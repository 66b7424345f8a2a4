/* library_memory.h - a library that finds no memory ends the process as Penstock itself does (memory.h).
 *
 * Left to themselves, these crash then, or go on without the part that they could not make.
 */
#pragma once

/* Before the first use of SQLite, OpenSSL, libxml2, ICU or Jansson. */
void pst_guard_library_memory(void);
