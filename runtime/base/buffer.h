/* Appending to a struct ks_buffer. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi/record.h"

static inline size_t ks_buffer_size(const struct ks_buffer *buffer)
{
    return (size_t)(buffer->at - buffer->start);
}

/* A few bytes of a row can print as a long name or number, again and again. So its printers stop
 * short once this holds, and their callers then give the text up. */
static inline bool ks_buffer_is_overlong(const struct ks_buffer *buffer)
{
    return ks_buffer_size(buffer) > (size_t)KS_MAX_WRITTEN_MIB << 20;
}

/* Returns buffer->at, with at least `size` bytes free there. */
static inline ks_u8 *ks_buffer_room(struct ks_buffer *buffer, size_t size)
{
    if ((size_t)(buffer->end - buffer->at) <= size)
        ks_buffer_grow(buffer, size);
    return buffer->at;
}

void ks_put(struct ks_buffer *buffer, const void *bytes, size_t size);
void ks_putc(struct ks_buffer *buffer, int byte);
void ks_puts(struct ks_buffer *buffer, const char *text);
void ks_printf(struct ks_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void ks_vprintf(struct ks_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The contents as a C string, valid until the next change. */
const char *ks_buffer_text(struct ks_buffer *buffer);

/* Moves the contents into the arena as a C string, and frees the buffer. */
char *ks_buffer_finish(struct ks_buffer *buffer, struct ks_arena *arena);

void ks_buffer_truncate(struct ks_buffer *buffer, size_t size);
void ks_buffer_free(struct ks_buffer *buffer);
