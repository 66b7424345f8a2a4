/* lock.h - says that a publication or a subscription is running, to every machine that uses the repository.
 *
 * The kernel or the database releases it when its process ends, however that happens. So an event that is in progress
 * while its lock is free has lost its process. A zeroed lock is not held.
 */
#pragma once

#include "base/file.h"
#include "hub/book/book.h"

typedef struct {
    pst_file file; /* beside a SQLite repository */
    pst_book own;  /* elsewhere: a connection that does nothing else */
} pst_hub_lock;

/* Waits a moment if asked to, for a holder that is just ending. Release the lock also when it was not taken. */
PST_MUST_USE pst_status pst_hub_lock_take(pst_hub_lock *lock, const pst_book *book, const char *party, bool waits,
                                          bool *is_taken, pst_error *error);
void pst_hub_lock_release(pst_hub_lock *lock);
