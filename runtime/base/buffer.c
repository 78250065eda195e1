#include "runtime/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/arena.h"

enum {
    SMALLEST_BUFFER = 256
};

void ks_buffer_grow(struct ks_buffer *buffer, ks_size size)
{
    size_t used = ks_buffer_size(buffer);
    size_t capacity = 2 * used + size + SMALLEST_BUFFER;
    if (capacity <= (size_t)(buffer->end - buffer->start))
        return;
    buffer->start = ks_resize(buffer->start, capacity);
    buffer->at = buffer->start + used;
    buffer->end = buffer->start + capacity;
}

void ks_put(struct ks_buffer *buffer, const void *bytes, size_t size)
{
    if (!size)
        return;
    memcpy(ks_buffer_room(buffer, size), bytes, size);
    buffer->at += size;
}

void ks_putc(struct ks_buffer *buffer, int byte)
{
    *ks_buffer_room(buffer, 1) = (ks_u8)byte;
    buffer->at++;
}

void ks_puts(struct ks_buffer *buffer, const char *text)
{
    ks_put(buffer, text, strlen(text));
}

void ks_vprintf(struct ks_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf((char *)ks_buffer_room(buffer, size + 1), size + 1, format, again);
    buffer->at += size;
    va_end(again);
}

void ks_printf(struct ks_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ks_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *ks_buffer_text(struct ks_buffer *buffer)
{
    *ks_buffer_room(buffer, 1) = '\0';
    return (const char *)buffer->start;
}

char *ks_buffer_finish(struct ks_buffer *buffer, struct ks_arena *arena)
{
    char *text = ks_strndup(arena, buffer->start, ks_buffer_size(buffer));
    ks_buffer_free(buffer);
    return text;
}

void ks_buffer_truncate(struct ks_buffer *buffer, size_t size)
{
    if (size < ks_buffer_size(buffer))
        buffer->at = buffer->start + size;
}

void ks_buffer_free(struct ks_buffer *buffer)
{
    free(buffer->start);
    *buffer = (struct ks_buffer){0};
}
