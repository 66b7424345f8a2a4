#include "hub/book/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    TRIES = 20,
    MICROSECONDS_BETWEEN_TRIES = 50000,
};

static int64_t number_of(const char *text)
{
    return (int64_t)(XXH3_64bits(text, strlen(text)) >> 2);
}

static pst_status try_file(pst_hub_lock *lock, const pst_book *book, const char *party, bool *is_taken,
                           pst_error *error)
{
    if (!lock->file.is_open)
        PST_TRY(pst_file_open(
            &lock->file, pst_arena_format(book->arena, "%s.lock", pst_url_real_path(book->connection.url, book->arena)),
            O_RDWR | O_CREAT, error));
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number_of(party), .l_len = 1};
    *is_taken = fcntl(lock->file.descriptor, F_OFD_SETLK, &byte) == 0;
    return *is_taken || errno == EAGAIN || errno == EACCES ? PST_OK
                                                           : pst_fail_system(error, "cannot lock %s", lock->file.path);
}

/* Where a session has no locks of its own, an open transaction holds a row. */
static bool try_row(pst_book *own, const char *party)
{
    if (own->status == PST_OK)
        own->status = pst_database_begin(own->database, &own->error);
    const char *key = pst_book_text(own, party);
    if (own->dialect->vendor == PST_VENDOR_ORACLE)
        return pst_book_rows(own, 1, "SELECT party FROM penstock_hub_locks WHERE party = %s FOR UPDATE SKIP LOCKED",
                             key)
                   .count > 0;
    return pst_book_rows(own, 1,
                         "SELECT party FROM penstock_hub_locks WITH (UPDLOCK, ROWLOCK, READPAST) WHERE party = %s", key)
               .count > 0;
}

static pst_status try_database(pst_book *own, const char *party, bool *is_taken, pst_error *error)
{
    /* Several hubs may share a server. */
    pst_text_rows hub = pst_book_rows(own, 1, "SELECT hub_id FROM penstock_hub");
    int64_t number = number_of(pst_arena_format(own->arena, "%s %s", hub.count ? hub.items[0][0] : "", party));
    if (own->dialect->vendor == PST_VENDOR_POSTGRESQL)
        *is_taken = pst_book_number(own, "SELECT CAST(pg_try_advisory_lock(%" PRId64 ") AS integer)", number) == 1;
    else if (own->dialect->vendor == PST_VENDOR_MYSQL)
        *is_taken = pst_book_number(own, "SELECT GET_LOCK('penstock %" PRId64 "', 0)", number) == 1;
    else
        *is_taken = try_row(own, party);
    return own->status == PST_OK ? PST_OK : pst_book_end(own, error);
}

pst_status pst_hub_lock_take(pst_hub_lock *lock, const pst_book *book, const char *party, bool waits, bool *is_taken,
                             pst_error *error)
{
    *lock = (pst_hub_lock){.own = {.connection = book->connection, .clock = book->clock, .arena = book->arena}};
    bool is_file = pst_url_scheme(book->connection.url) == PST_SCHEME_SQLITE;
    for (int tries = 1;; tries++) {
        PST_TRY(is_file ? try_file(lock, book, party, is_taken, error)
                        : try_database(&lock->own, party, is_taken, error));
        if (*is_taken || !waits || tries == TRIES)
            return PST_OK;
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
}

void pst_hub_lock_release(pst_hub_lock *lock)
{
    pst_file_close(&lock->file);
    pst_book_close(&lock->own);
}
