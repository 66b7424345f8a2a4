/* buffer.h - bytes that grow at the end.
 *
 * A zeroed buffer is empty. It owns its bytes, which move as it grows, until pst_buffer_free.
 */
#pragma once

#include "base/arena.h"

typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} pst_buffer;

/* Makes room for size more bytes and returns where they start. The caller adds what it used to length. */
char *pst_buffer_reserve(pst_buffer *buffer, size_t size) __attribute__((returns_nonnull));
void pst_buffer_add(pst_buffer *buffer, const void *bytes, size_t size);
void pst_buffer_add_byte(pst_buffer *buffer, char byte);
void pst_buffer_add_text(pst_buffer *buffer, const char *text);
void pst_buffer_add_format(pst_buffer *buffer, const char *format, ...) PST_PRINTF(2, 3);
void pst_buffer_add_format_list(pst_buffer *buffer, const char *format, va_list arguments) PST_PRINTF(2, 0);
/* Moves the content into the arena as NUL-terminated text, and frees the buffer. */
char *pst_buffer_finish(pst_buffer *buffer, pst_arena *arena);
void pst_buffer_free(pst_buffer *buffer);

/* These give text in the arena. Empty old text is found nowhere. */
const char *pst_replace_all(const char *text, const char *old_text, const char *new_text, pst_arena *arena);
const char *pst_trimmed(const char *text, pst_arena *arena);
const char *pst_trimmed_of_length(const char *text, size_t length, pst_arena *arena);
