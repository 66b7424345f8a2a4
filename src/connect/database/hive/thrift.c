#include "connect/database/hive/thrift.h"

enum {
    DEEPEST = 32,
    VERSION = 0x8001,
    CALL = 1,
    REPLY = 2,
    EXCEPTION = 3,
    LONGEST_COMPLAINT = 500,
};

/* 0 for a type whose values differ in length. */
static size_t width_of(pst_thrift_type type)
{
    switch (type) {
    case PST_THRIFT_BOOL:
    case PST_THRIFT_BYTE:
        return 1;
    case PST_THRIFT_I16:
        return 2;
    case PST_THRIFT_I32:
        return 4;
    case PST_THRIFT_I64:
    case PST_THRIFT_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

uint64_t pst_thrift_number(const char *bytes, size_t width)
{
    uint64_t number = 0;
    for (size_t i = 0; i < width; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static bool skip_bytes(pst_string *rest, uint64_t count)
{
    if (count > rest->length)
        return false;
    *rest = (pst_string){rest->bytes + count, rest->length - count};
    return true;
}

static bool take_number(pst_string *rest, size_t width, uint64_t *number)
{
    *number = rest->length < width ? 0 : pst_thrift_number(rest->bytes, width);
    return skip_bytes(rest, width);
}

static bool skip(pst_string *rest, uint64_t type, int depth);

static bool skip_fields(pst_string *rest, int depth)
{
    uint64_t type;
    while (take_number(rest, 1, &type)) {
        if (type == PST_THRIFT_ABSENT)
            return true;
        if (!skip_bytes(rest, 2) || !skip(rest, type, depth))
            return false;
    }
    return false;
}

/* Every item takes at least a byte, so a false count ends with the message. */
static bool skip_items(pst_string *rest, bool is_map, int depth)
{
    uint64_t key_type = 0;
    uint64_t type;
    uint64_t count;
    if ((is_map && !take_number(rest, 1, &key_type)) || !take_number(rest, 1, &type) || !take_number(rest, 4, &count))
        return false;
    if (!is_map && width_of((pst_thrift_type)type))
        return skip_bytes(rest, count * width_of((pst_thrift_type)type));
    for (; count > 0; count--) {
        if ((is_map && !skip(rest, key_type, depth)) || !skip(rest, type, depth))
            return false;
    }
    return true;
}

static bool skip(pst_string *rest, uint64_t type, int depth)
{
    uint64_t length = width_of((pst_thrift_type)type);
    if (length)
        return skip_bytes(rest, length);
    if (type == PST_THRIFT_STRING)
        return take_number(rest, 4, &length) && skip_bytes(rest, length);
    if (depth == DEEPEST || type < PST_THRIFT_STRUCT || type > PST_THRIFT_LIST)
        return false;
    return type == PST_THRIFT_STRUCT ? skip_fields(rest, depth + 1)
                                     : skip_items(rest, type == PST_THRIFT_MAP, depth + 1);
}

static pst_thrift take(pst_string *rest, uint64_t type)
{
    const char *start = rest->bytes;
    if (skip(rest, type, 0))
        return (pst_thrift){(pst_thrift_type)type, {start, (size_t)(rest->bytes - start)}};
    rest->length = 0;
    return (pst_thrift){0};
}

pst_thrift pst_thrift_field(pst_thrift parent, int number)
{
    pst_string rest = parent.bytes;
    uint64_t type;
    uint64_t found;
    while (parent.type == PST_THRIFT_STRUCT && take_number(&rest, 1, &type) && take_number(&rest, 2, &found)) {
        pst_thrift value = take(&rest, type);
        if (found == (uint64_t)number)
            return value;
    }
    return (pst_thrift){0};
}

int64_t pst_thrift_integer(pst_thrift value)
{
    size_t width = width_of(value.type);
    if (width == 0 || value.type == PST_THRIFT_DOUBLE)
        return 0;
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    return (int64_t)((pst_thrift_number(value.bytes.bytes, width) ^ sign) - sign);
}

double pst_thrift_double(pst_thrift value)
{
    uint64_t bits = value.type == PST_THRIFT_DOUBLE ? pst_thrift_number(value.bytes.bytes, sizeof bits) : 0;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

pst_string pst_thrift_string(pst_thrift value)
{
    return value.type == PST_THRIFT_STRING && skip_bytes(&value.bytes, 4) ? value.bytes : pst_string_of("");
}

pst_thrift_list pst_thrift_items(pst_thrift value)
{
    uint64_t type;
    uint64_t count;
    if (value.type != PST_THRIFT_LIST || !take_number(&value.bytes, 1, &type) || !take_number(&value.bytes, 4, &count))
        return (pst_thrift_list){0};
    return (pst_thrift_list){(pst_thrift_type)type, count, value.bytes};
}

pst_thrift pst_thrift_next(pst_thrift_list *list)
{
    if (list->count == 0)
        return (pst_thrift){0};
    list->count--;
    return take(&list->bytes, list->type);
}

pst_status pst_thrift_read_reply(pst_string message, const char *method, int32_t sequence, pst_thrift *result,
                                 pst_error *error)
{
    pst_thrift start = take(&message, PST_THRIFT_I32);
    pst_string name = pst_thrift_string(take(&message, PST_THRIFT_STRING));
    int64_t number = pst_thrift_integer(take(&message, PST_THRIFT_I32));
    pst_thrift body = take(&message, PST_THRIFT_STRUCT);
    if (!start.type || !body.type || message.length > 0 || pst_thrift_number(start.bytes.bytes, 2) != VERSION)
        return pst_fail(error, PST_FAILED, "the reply to %s is not a whole Thrift message", method);
    if (start.bytes.bytes[3] == EXCEPTION) {
        pst_string words = pst_thrift_string(pst_thrift_field(body, 1));
        return pst_fail(error, PST_FAILED, "the server refused %s: %.*s", method,
                        (int)(words.length < LONGEST_COMPLAINT ? words.length : LONGEST_COMPLAINT), words.bytes);
    }
    *result = pst_thrift_field(body, 0);
    if (start.bytes.bytes[3] != REPLY || !pst_string_equals(name, pst_string_of(method)) || number != sequence ||
        result->type != PST_THRIFT_STRUCT)
        return pst_fail(error, PST_FAILED, "the server's reply does not answer %s", method);
    return PST_OK;
}

void pst_thrift_add_number(pst_buffer *message, uint64_t number, size_t width)
{
    while (width-- > 0)
        pst_buffer_add_byte(message, (char)(number >> (8 * width)));
}

static void add_header(pst_buffer *message, int number, pst_thrift_type type)
{
    pst_thrift_add_number(message, type, 1);
    pst_thrift_add_number(message, (uint64_t)number, 2);
}

static void add_string(pst_buffer *message, const char *text)
{
    pst_thrift_add_number(message, strlen(text), 4);
    pst_buffer_add_text(message, text);
}

void pst_thrift_begin_call(pst_buffer *message, const char *method, int32_t sequence)
{
    pst_thrift_add_number(message, VERSION, 2);
    pst_thrift_add_number(message, CALL, 2);
    add_string(message, method);
    pst_thrift_add_number(message, (uint64_t)sequence, 4);
    add_header(message, 1, PST_THRIFT_STRUCT);
}

void pst_thrift_end_call(pst_buffer *message)
{
    pst_thrift_add_number(message, PST_THRIFT_ABSENT, 2);
}

void pst_thrift_add_integer(pst_buffer *message, int number, pst_thrift_type type, int64_t value)
{
    add_header(message, number, type);
    pst_thrift_add_number(message, (uint64_t)value, width_of(type));
}

void pst_thrift_add_text(pst_buffer *message, int number, const char *text)
{
    add_header(message, number, PST_THRIFT_STRING);
    add_string(message, text);
}

void pst_thrift_add_value(pst_buffer *message, int number, pst_thrift value)
{
    add_header(message, number, value.type);
    pst_buffer_add(message, value.bytes.bytes, value.bytes.length);
}
