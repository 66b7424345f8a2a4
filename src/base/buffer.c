#include "base/buffer.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

char *pst_buffer_reserve(pst_buffer *buffer, size_t size)
{
    if (!buffer->bytes || buffer->capacity - buffer->length < size) {
        size_t doubled = buffer->capacity * 2 + 64;
        size_t needed = buffer->length + size;
        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->bytes = pst_reallocate(buffer->bytes, buffer->capacity);
    }
    return buffer->bytes + buffer->length;
}

void pst_buffer_add(pst_buffer *buffer, const void *bytes, size_t size)
{
    char *end = pst_buffer_reserve(buffer, size);
    if (size)
        memcpy(end, bytes, size);
    buffer->length += size;
}

void pst_buffer_add_byte(pst_buffer *buffer, char byte)
{
    pst_buffer_add(buffer, &byte, 1);
}

void pst_buffer_add_text(pst_buffer *buffer, const char *text)
{
    pst_buffer_add(buffer, text, strlen(text));
}

void pst_buffer_add_format_list(pst_buffer *buffer, const char *format, va_list arguments)
{
    const size_t usual_size = 256;
    va_list again;
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(pst_buffer_reserve(buffer, usual_size), usual_size, format, arguments);
    if (length >= usual_size)
        vsnprintf(pst_buffer_reserve(buffer, length + 1), length + 1, format, again);
    va_end(again);
    buffer->length += length;
}

void pst_buffer_add_format(pst_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pst_buffer_add_format_list(buffer, format, arguments);
    va_end(arguments);
}

char *pst_buffer_finish(pst_buffer *buffer, pst_arena *arena)
{
    char *text = pst_arena_text_of_length(arena, buffer->bytes, buffer->length);
    pst_buffer_free(buffer);
    return text;
}

void pst_buffer_free(pst_buffer *buffer)
{
    pst_free(buffer->bytes);
    *buffer = (pst_buffer){0};
}

const char *pst_replace_all(const char *text, const char *old_text, const char *new_text, pst_arena *arena)
{
    pst_buffer result = {0};
    for (const char *found = strstr(text, old_text); found && *old_text; found = strstr(text, old_text)) {
        pst_buffer_add(&result, text, (size_t)(found - text));
        pst_buffer_add_text(&result, new_text);
        text = found + strlen(old_text);
    }
    pst_buffer_add_text(&result, text);
    return pst_buffer_finish(&result, arena);
}

const char *pst_trimmed_of_length(const char *text, size_t length, pst_arena *arena)
{
    pst_string trimmed = pst_string_trim((pst_string){text, length}, " \t\r\n");
    return pst_arena_text_of_length(arena, trimmed.bytes, trimmed.length);
}

const char *pst_trimmed(const char *text, pst_arena *arena)
{
    return pst_trimmed_of_length(text, strlen(text), arena);
}
