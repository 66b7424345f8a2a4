/* book.h - the hub's own tables in its repository: which batches there are, and what became of them.
 *
 * Every change happens in a transaction that first takes the one row of penstock_hub, so changes never overlap, on any
 * database. The first failure sticks: later calls do nothing and give empty results, and pst_book_end reports it.
 * A book connects when it is used. Close it before a fork or a job. What it gives lives in its arena.
 */
#pragma once

#include "connect/database/texts.h"

enum {
    PST_BOOK_VERSION = 1
};

typedef struct {
    pst_connection connection;
    const pst_clock *clock;
    pst_arena *arena;

    pst_rules rules;
    pst_database *database;
    const pst_dialect *dialect; /* once it has connected */
    pst_status status;
    pst_error error;
} pst_book;

void pst_book_connect(pst_book *book);
void pst_book_close(pst_book *book);

void pst_book_begin(pst_book *book);
/* Commits, or rolls back after a failure, which it then forgets. Also ends reading that had no transaction. */
PST_MUST_USE pst_status pst_book_end(pst_book *book, pst_error *error);
void pst_book_fail(pst_book *book, pst_status status, const char *format, ...) PST_PRINTF(3, 4);

void pst_book_do(pst_book *book, const char *format, ...) PST_PRINTF(2, 3);
/* Outside a transaction: whether the statement works. Its failure does not stick. */
bool pst_book_try(pst_book *book, const char *format, ...) PST_PRINTF(2, 3);
pst_text_rows pst_book_rows(pst_book *book, size_t columns, const char *format, ...) PST_PRINTF(3, 4);
/* The first value, or 0. */
int64_t pst_book_number(pst_book *book, const char *format, ...) PST_PRINTF(2, 3);
/* A literal, of at most 1,000 bytes. */
const char *pst_book_text(pst_book *book, const char *text);
/* A name as the engine writes it. */
const char *pst_book_name(pst_book *book, const char *name);
/* Outside a transaction: whether the table is there with these columns, which are SQL. */
bool pst_book_has(pst_book *book, const char *table, const char *columns);

/* In milliseconds since 1970. */
int64_t pst_book_now(const pst_book *book);
int64_t pst_whole_number(const char *text);
