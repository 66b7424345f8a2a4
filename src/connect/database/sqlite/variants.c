/* Any of SQLite's columns may hold any kind of value. These carry such values through the engine without loss,
 * or end a query where it cannot be done. */
#include "base/memory.h"
#include "connect/database/sqlite/sqlite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DOUBLE_TEXT_CAPACITY = 32,
    FEWEST_DIGITS = 15,
    MOST_DIGITS = 17,
};

static void give_packed(sqlite3_context *context, char letter, const void *bytes, size_t size)
{
    char *packed = pst_allocate(size + 1);
    packed[0] = letter;
    if (size > 0)
        memcpy(packed + 1, bytes, size);
    sqlite3_result_blob64(context, packed, size + 1, pst_free);
}

static void pack(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_value *value = arguments[0];
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER) {
        give_packed(context, 'i', &(int64_t){sqlite3_value_int64(value)}, sizeof(int64_t));
    } else if (type == SQLITE_FLOAT) {
        give_packed(context, 'r', &(double){sqlite3_value_double(value)}, sizeof(double));
    } else if (type != SQLITE_NULL) {
        const void *bytes = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
        give_packed(context, type == SQLITE_TEXT ? 't' : 'b', bytes, (size_t)sqlite3_value_bytes(value));
    }
}

/* A double gets as many digits as it takes to be read back, where a CAST would give it 15. */
static void spell(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) != SQLITE_FLOAT) {
        sqlite3_result_value(context, arguments[0]);
        return;
    }
    double number = sqlite3_value_double(arguments[0]);
    char text[DOUBLE_TEXT_CAPACITY];
    for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    sqlite3_result_text(context, text, -1, SQLITE_TRANSIENT);
}

static void fail(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *words = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_error(context, words ? words : "", -1);
}

int pst_sqlite_add_variants(sqlite3 *handle)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    int result = sqlite3_create_function(handle, "penstock_pack", 1, flags, NULL, pack, NULL, NULL);
    if (result == SQLITE_OK)
        result = sqlite3_create_function(handle, "penstock_text", 1, flags, NULL, spell, NULL, NULL);
    /* A deterministic function of a constant may be called ahead of its condition. */
    if (result == SQLITE_OK)
        result = sqlite3_create_function(handle, "penstock_fail", 1, SQLITE_UTF8, NULL, fail, NULL, NULL);
    return result;
}

/* SQLite would turn NaN into NULL, so that stays text. */
static int bind_digits(sqlite3_stmt *handle, int marker, pst_string digits)
{
    char text[DOUBLE_TEXT_CAPACITY];
    snprintf(text, sizeof text, "%.*s", (int)digits.length, digits.bytes);
    double number = strtod(text, NULL);
    return isnan(number) ? sqlite3_bind_text(handle, marker, text, -1, SQLITE_TRANSIENT)
                         : sqlite3_bind_double(handle, marker, number);
}

int pst_sqlite_bind_variant(sqlite3_stmt *handle, int marker, pst_string packed)
{
    if (packed.length == 0)
        return sqlite3_bind_zeroblob(handle, marker, 0);
    char letter = packed.bytes[0];
    pst_string rest = {packed.bytes + 1, packed.length - 1};
    if ((letter == 'i' || letter == 'r') && rest.length == sizeof(int64_t)) {
        int64_t integer;
        double number;
        memcpy(&integer, rest.bytes, sizeof integer);
        memcpy(&number, rest.bytes, sizeof number);
        return letter == 'i' ? sqlite3_bind_int64(handle, marker, integer)
                             : sqlite3_bind_double(handle, marker, number);
    }
    if (letter == 'n')
        return bind_digits(handle, marker, rest);
    if (letter == 't')
        return sqlite3_bind_text64(handle, marker, rest.bytes, rest.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    return sqlite3_bind_blob64(handle, marker, rest.bytes, rest.length, SQLITE_TRANSIENT);
}
