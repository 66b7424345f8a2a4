#include "connect/database/hive/thrift.h"

#include "seeded.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define BYTES(text) ((pst_string){(text), sizeof(text) - 1})
/* The seventh reply, to the method M, up to the fields of its result. */
#define START "\x80\x01\0\x02\0\0\0\x01M\0\0\0\x07\x0C\0\0"
#define END "\0\0"

/* 1: -2 as an i16; 2: a map of one byte to another; 3: a list of "x" and ""; 4: 1.5. */
static const char sound[] = START "\x06\0\x01\xFF\xFE"
                                  "\x0D\0\x02\x03\x03\0\0\0\x01kv"
                                  "\x0F\0\x03\x0B\0\0\0\x02\0\0\0\x01x\0\0\0\0"
                                  "\x04\0\x04\x3F\xF8\0\0\0\0\0\0" END;

/* On a copy of the exact size, so that a sanitizer sees any read beyond it. */
static bool is_accepted(pst_string message)
{
    char *copy = malloc(message.length ? message.length : 1);
    memcpy(copy, message.bytes, message.length);
    pst_thrift result;
    pst_error error;
    bool is_read = pst_thrift_read_reply((pst_string){copy, message.length}, "M", 7, &result, &error) == PST_OK;
    for (int number = 0; is_read && number < 5; number++) {
        pst_thrift_list items = pst_thrift_items(pst_thrift_field(result, number));
        cr_assert_leq(items.count, message.length);
        while (items.count > 0)
            cr_assert_leq(pst_thrift_string(pst_thrift_next(&items)).length, message.length);
    }
    free(copy);
    return is_read;
}

Test(thrift, fields_are_found_by_number)
{
    pst_thrift result;
    pst_error error;
    cr_assert_eq(pst_thrift_read_reply(BYTES(sound), "M", 7, &result, &error), PST_OK);
    cr_assert_eq(pst_thrift_integer(pst_thrift_field(result, 1)), -2);
    cr_assert_eq(pst_thrift_double(pst_thrift_field(result, 4)), 1.5);
    cr_assert_eq(pst_thrift_field(result, 5).type, PST_THRIFT_ABSENT);
    cr_assert_eq(pst_thrift_string(pst_thrift_field(result, 1)).length, 0);
    pst_thrift_list items = pst_thrift_items(pst_thrift_field(result, 3));
    cr_assert_eq(items.count, 2);
    cr_assert(pst_string_equals(pst_thrift_string(pst_thrift_next(&items)), BYTES("x")));
    cr_assert_neq(pst_thrift_read_reply(BYTES(sound), "M", 8, &result, &error), PST_OK);
    cr_assert_neq(pst_thrift_read_reply(BYTES(sound), "N", 7, &result, &error), PST_OK);
}

Test(thrift, false_lengths_and_counts_are_refused)
{
    for (size_t length = 0; length < sizeof sound - 1; length++)
        cr_assert_not(is_accepted((pst_string){sound, length}));
    cr_assert_not(is_accepted(BYTES(START "\x0B\0\x01\xFF\xFF\xFF\xFF" END)));
    cr_assert_not(is_accepted(BYTES(START "\x0F\0\x01\x0A\x20\0\0\0" END)));
    cr_assert_not(is_accepted(BYTES(START "\x0F\0\x01\x0C\x7F\xFF\xFF\xFF" END)));
    cr_assert_not(is_accepted(BYTES(START "\x0F\0\x01\0\x7F\xFF\xFF\xFF" END)));
    cr_assert_not(is_accepted(BYTES(START "\x0D\0\x01\x03\x03\x7F\xFF\xFF\xFF" END)));
}

Test(thrift, endless_nesting_is_refused)
{
    const int depth = 200000;
    pst_buffer message = {0};
    pst_buffer_add(&message, START, sizeof START - 1);
    for (int i = 0; i < depth; i++)
        pst_buffer_add(&message, "\x0C\0\x01", 3);
    for (int i = 0; i < depth + 2; i++)
        pst_buffer_add_byte(&message, '\0');
    cr_assert_not(is_accepted((pst_string){message.bytes, message.length}));
    pst_buffer_free(&message);
}

Test(thrift, damaged_replies_stay_within_their_bytes)
{
    uint64_t seed = 10;
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
        char damaged[sizeof sound];
        memcpy(damaged, sound, sizeof sound);
        damaged[seeded_below(&seed, sizeof sound)] = (char)seeded_below(&seed, round % 2 ? 16 : 256);
        accepted += is_accepted(BYTES(damaged));
    }
    cr_assert(accepted > 0 && accepted < 5000);
}
