/* What HiveServer2 answers while a session opens, describes a table and reads a query. The linker puts the calls below
 * in the transport's place. Each reply has a kind, two bytes of length, and its bytes. Kind 0 is a whole message; any
 * other is the body of one, and gets the heading that the call expects. */
#include "fuzz.h"

#include "base/memory.h"
#include "connect/database/hive/internal.h"

pst_status connect_nowhere(pst_hive_transport *transport, const pst_hadoop_address *address, pst_arena *arena,
                           pst_error *error) __asm__("__wrap_pst_hive_connect");
pst_status answer(pst_hive_transport *transport, const pst_buffer *message, pst_buffer *reply,
                  pst_error *error) __asm__("__wrap_pst_hive_exchange");
int skip_pause(unsigned microseconds) __asm__("__wrap_usleep");

static pst_string replies;

pst_status connect_nowhere(pst_hive_transport *transport, const pst_hadoop_address *address, pst_arena *arena,
                           pst_error *error)
{
    (void)arena, (void)error;
    *transport = (pst_hive_transport){.address = address};
    return PST_OK;
}

int skip_pause(unsigned microseconds)
{
    (void)microseconds;
    return 0;
}

pst_status answer(pst_hive_transport *transport, const pst_buffer *message, pst_buffer *reply, pst_error *error)
{
    (void)transport;
    if (replies.length == 0)
        return pst_fail(error, PST_FAILED, "it closed the connection");
    unsigned kind = fuzz_take_byte(&replies);
    size_t length = fuzz_take_byte(&replies) << 8;
    pst_string body = fuzz_take(&replies, length | fuzz_take_byte(&replies));
    size_t heading = kind ? 12 + pst_thrift_number(message->bytes + 4, 4) : 0;
    /* Of the exact size, so that a sanitizer sees any read beyond it. */
    pst_buffer_free(reply);
    reply->capacity = reply->length = heading + body.length;
    reply->bytes = pst_allocate(reply->length);
    memcpy(mempcpy(reply->bytes, message->bytes, heading), body.bytes, body.length);
    if (kind)
        reply->bytes[3] = (char)kind;
    return PST_OK;
}

static void read_query(pst_database *database, size_t first_type, pst_arena *arena)
{
    static const pst_type types[] = {{PST_STRING, 9, 0},   {PST_INTEGER, 10, 0}, {PST_DOUBLE, 15, 0},
                                     {PST_DECIMAL, 12, 2}, {PST_DATE, 29, 9},    {PST_BIGINT, 19, 0},
                                     {PST_BINARY, 4, 0},   {PST_SMALLINT, 5, 0}};
    first_type %= PST_COUNT_OF(types);
    pst_cursor *cursor;
    pst_error error;
    if (pst_database_query(database, "SELECT * FROM t", types + first_type, PST_COUNT_OF(types) - first_type, &cursor,
                           &error) != PST_OK)
        return;
    pst_fetched fetched;
    while (pst_cursor_fetch(cursor, 16, arena, &fetched, &error) == PST_OK && fetched.row_count > 0)
        assert(fetched.errors.count <= fetched.row_count);
    pst_cursor_close(cursor);
}

void fuzz_thrift(pst_string input, pst_arena *arena)
{
    unsigned bits = fuzz_take_byte(&input);
    replies = input;
    pst_connection connection = {
        .name = "Hive", .url = "hive://tester@127.0.0.1", .connection_sql = "", .transaction_sql = ""};
    pst_rules rules = {.is_unicode = !(bits & 8), .clock.is_pinned = true};
    pst_error error;
    fuzz_must(pst_rules_set_date_format(&rules, PST_DEFAULT_DATE_FORMAT, arena, &error), &error);
    pst_database *database;
    if (pst_database_open(&(pst_database_spec){&connection, PST_DATABASE_READ, &rules, fuzz_scratch}, &database,
                          &error) != PST_OK)
        return;
    pst_hive_columns columns;
    if (!(bits & 16))
        read_query(database, bits, arena);
    else if (pst_hive_describe(database, "t", arena, &columns, &error) == PST_OK)
        assert(columns.count > 0);
    pst_database_close(database);
}
