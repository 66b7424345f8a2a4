#include "hub/book/book.h"

#include "base/utf8.h"

#include <stdlib.h>

enum {
    LONGEST_TEXT = 1000,
};

#define FORMATTED(book, format, result)                                                                                \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        (result) = pst_arena_format_list((book)->arena, (format), arguments);                                          \
        va_end(arguments);                                                                                             \
    } while (0)

void pst_book_connect(pst_book *book)
{
    if (book->database || book->status != PST_OK)
        return;
    book->rules = (pst_rules){.is_unicode = true, .high_precision = true};
    pst_database_spec spec = {.connection = &book->connection, .use = PST_DATABASE_READ, .rules = &book->rules};
    book->status = pst_database_open(&spec, &book->database, &book->error);
    if (book->status != PST_OK)
        book->database = NULL;
    book->dialect = book->database ? pst_database_dialect(book->database) : pst_dialect_guess(book->connection.url);
}

void pst_book_close(pst_book *book)
{
    pst_database_close(book->database);
    book->database = NULL;
}

static bool is_ready(pst_book *book)
{
    pst_book_connect(book);
    return book->status == PST_OK;
}

void pst_book_begin(pst_book *book)
{
    if (is_ready(book))
        book->status = pst_database_begin(book->database, &book->error);
    if (book->dialect && book->dialect->vendor != PST_VENDOR_SQLITE)
        pst_book_do(book, "UPDATE penstock_hub SET last_id = last_id");
}

pst_status pst_book_end(pst_book *book, pst_error *error)
{
    if (book->status == PST_OK && book->database)
        book->status = pst_database_commit(book->database, &book->error);
    pst_status status = book->status;
    if (status != PST_OK) {
        *error = book->error;
        pst_book_close(book);
    }
    book->status = PST_OK;
    return status;
}

void pst_book_fail(pst_book *book, pst_status status, const char *format, ...)
{
    const char *message;
    FORMATTED(book, format, message);
    if (book->status == PST_OK)
        book->status = pst_fail(&book->error, status, "%s", message);
}

void pst_book_do(pst_book *book, const char *format, ...)
{
    const char *sql;
    FORMATTED(book, format, sql);
    if (is_ready(book))
        book->status = pst_database_execute(book->database, sql, NULL, &book->error);
}

bool pst_book_try(pst_book *book, const char *format, ...)
{
    const char *sql;
    FORMATTED(book, format, sql);
    pst_error ignored;
    return is_ready(book) && pst_database_execute(book->database, sql, NULL, &ignored) == PST_OK;
}

pst_text_rows pst_book_rows(pst_book *book, size_t columns, const char *format, ...)
{
    const char *sql;
    FORMATTED(book, format, sql);
    pst_text_rows rows = {0};
    if (is_ready(book))
        book->status = pst_database_texts(book->database, sql, columns, book->arena, &rows, &book->error);
    return book->status == PST_OK ? rows : (pst_text_rows){0};
}

int64_t pst_whole_number(const char *text)
{
    return strtoll(text, NULL, 10);
}

int64_t pst_book_number(pst_book *book, const char *format, ...)
{
    const char *sql;
    FORMATTED(book, format, sql);
    pst_text_rows rows = pst_book_rows(book, 1, "%s", sql);
    return rows.count > 0 ? pst_whole_number(rows.items[0][0]) : 0;
}

const char *pst_book_text(pst_book *book, const char *text)
{
    if (!is_ready(book))
        return "";
    size_t length = pst_utf8_valid_prefix((pst_string){text, strnlen(text, LONGEST_TEXT)});
    return pst_sql_literal(book->dialect, pst_arena_text_of_length(book->arena, text, length), book->arena);
}

const char *pst_book_name(pst_book *book, const char *name)
{
    pst_buffer sql = {0};
    if (is_ready(book))
        pst_dialect_add_dotted_name(book->dialect, name, &sql);
    return pst_buffer_finish(&sql, book->arena);
}

bool pst_book_has(pst_book *book, const char *table, const char *columns)
{
    pst_text_rows rows = {0};
    pst_error ignored;
    const char *sql = pst_arena_format(book->arena, "SELECT %s FROM %s T WHERE 1 = 0", columns, table);
    return is_ready(book) && pst_database_texts(book->database, sql, 1, book->arena, &rows, &ignored) == PST_OK;
}

int64_t pst_book_now(const pst_book *book)
{
    pst_date now = pst_clock_now(book->clock);
    return pst_date_to_epoch(now) * 1000 + now.nanoseconds / 1000000;
}
