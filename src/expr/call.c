#include "expr/call.h"

#include "base/buffer.h"
#include "base/utf8.h"
#include "expr/function.h"

#include <ctype.h>
#include <math.h>

enum {
    ROOM_STEP_BYTES = 16 << 10,
    SHOWN_CHARACTERS = 80,
    SHOWN_ARGUMENTS = 8,
};

void pst_call_grow_room(pst_call *call, size_t size)
{
    size_t for_all_rows = size * call->rows.count;
    size_t step = for_all_rows < ROOM_STEP_BYTES ? for_all_rows : ROOM_STEP_BYTES;
    call->room_size = (step > size ? step : size) + 1;
    call->room = pst_arena_take(call->evaluation->memory, call->room_size);
}

void pst_call_set_bytes(pst_call *call, size_t row, const char *bytes, size_t length)
{
    if (length > PST_MOST_RESULT_BYTES) {
        pst_call_fail_too_long(call, row);
        return;
    }
    char *copy = pst_call_reserve(call, length);
    if (length)
        memcpy(copy, bytes, length);
    pst_call_commit(call, row, length);
}

void pst_call_set_double(const pst_call *call, size_t row, double number)
{
    call->result.doubles[row] = number + 0.0; /* no negative zero */
    if (!isfinite(number))
        pst_call_fail(call, row, isnan(number) ? "there is no such number" : "the result is too large");
}

static void show_string(pst_buffer *message, pst_string text)
{
    pst_string shown = pst_utf8_cut(text, SHOWN_CHARACTERS);
    pst_buffer_add_byte(message, '\'');
    for (size_t i = 0; i < shown.length; i++) {
        if ((unsigned char)shown.bytes[i] < ' ')
            pst_buffer_add_format(message, "\\x%02X", shown.bytes[i]);
        else
            pst_buffer_add_byte(message, shown.bytes[i]);
    }
    pst_buffer_add_text(message, shown.length < text.length ? "...'" : "'");
}

static void show_argument(pst_buffer *message, const pst_call *call, size_t index, size_t row)
{
    pst_type type = call->expr->arguments[index]->type;
    pst_value value = pst_value_at(call->operands[index], type.kind, row);
    if (value.is_null)
        pst_buffer_add_text(message, "NULL");
    else if (call->expr->rules->is_confidential)
        pst_buffer_add_text(message, PST_WITHHELD);
    else if (type.kind == PST_BINARY)
        pst_buffer_add_format(message, "%zu bytes", value.string.length);
    else if (type.kind == PST_STRING)
        show_string(message, value.string);
    else
        pst_buffer_add_text(message, pst_parameter_value_write(value, type, call->evaluation->memory));
}

static void show_call(pst_buffer *message, const pst_call *call, size_t row)
{
    const pst_expr *expr = call->expr;
    if (!expr->name) {
        show_argument(message, call, 0, row);
    } else if (expr->traits & PST_TAKES_SECRETS) {
        pst_buffer_add_text(message, expr->name);
    } else {
        bool is_infix = !isalpha(expr->name[0]);
        const char *separator = is_infix ? pst_arena_format(call->evaluation->memory, " %s ", expr->name) : ", ";
        if (!is_infix)
            pst_buffer_add_format(message, "%s(", expr->name);
        for (size_t i = 0; i < expr->argument_count && i < SHOWN_ARGUMENTS; i++) {
            pst_buffer_add_text(message, i ? separator : "");
            show_argument(message, call, i, row);
        }
        pst_buffer_add_text(message, is_infix ? "" : ")");
    }
}

void pst_call_fail(const pst_call *call, size_t row, const char *format, ...)
{
    pst_arena *memory = call->evaluation->memory;
    pst_buffer message = {0};
    show_call(&message, call, row);
    va_list arguments;
    va_start(arguments, format);
    pst_buffer_add_format(&message, ": %s", pst_arena_format_list(memory, format, arguments));
    va_end(arguments);
    pst_row_error error = {.row = (pst_row)row, .message = pst_buffer_finish(&message, memory)};
    *PST_APPEND(memory, *call->evaluation->errors) = error;
}

void pst_call_fail_too_long(const pst_call *call, size_t row)
{
    pst_call_fail(call, row, "the result is longer than the limit of %d characters", PST_LONGEST_RESULT);
}
