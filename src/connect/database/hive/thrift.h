/* thrift.h - Thrift's binary protocol, as far as HiveServer2 needs it.
 *
 * A value is a view of a reply's bytes. No length or count in a reply is believed beyond the bytes that are there, and
 * nothing is allocated for one. A value that is absent, or of another type, reads as 0 or as empty.
 */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

#include <stdint.h>

typedef enum {
    PST_THRIFT_ABSENT = 0, /* on the wire, it ends a struct */
    PST_THRIFT_BOOL = 2,
    PST_THRIFT_BYTE = 3,
    PST_THRIFT_DOUBLE = 4,
    PST_THRIFT_I16 = 6,
    PST_THRIFT_I32 = 8,
    PST_THRIFT_I64 = 10,
    PST_THRIFT_STRING = 11,
    PST_THRIFT_STRUCT = 12,
    PST_THRIFT_MAP = 13,
    PST_THRIFT_SET = 14,
    PST_THRIFT_LIST = 15,
} pst_thrift_type;

typedef struct {
    pst_thrift_type type;
    pst_string bytes;
} pst_thrift;

/* What is left of a list. */
typedef struct {
    pst_thrift_type type;
    size_t count;
    pst_string bytes;
} pst_thrift_list;

/* Gives the method's result, which is a struct. Fails for a malformed message, another call's, or an exception. */
PST_MUST_USE pst_status pst_thrift_read_reply(pst_string message, const char *method, int32_t sequence,
                                              pst_thrift *result, pst_error *error);
pst_thrift pst_thrift_field(pst_thrift parent, int number);
int64_t pst_thrift_integer(pst_thrift value);
double pst_thrift_double(pst_thrift value);
pst_string pst_thrift_string(pst_thrift value);
pst_thrift_list pst_thrift_items(pst_thrift value);
pst_thrift pst_thrift_next(pst_thrift_list *list);

/* Most significant byte first. */
void pst_thrift_add_number(pst_buffer *message, uint64_t number, size_t width);
uint64_t pst_thrift_number(const char *bytes, size_t width);

/* Starts the call of a method whose one argument is a struct. That struct's fields follow, and then the end. */
void pst_thrift_begin_call(pst_buffer *message, const char *method, int32_t sequence);
void pst_thrift_end_call(pst_buffer *message);
void pst_thrift_add_integer(pst_buffer *message, int number, pst_thrift_type type, int64_t value);
void pst_thrift_add_text(pst_buffer *message, int number, const char *text);
/* A value of an earlier reply, such as a handle. */
void pst_thrift_add_value(pst_buffer *message, int number, pst_thrift value);
