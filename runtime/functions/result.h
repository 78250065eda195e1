/* Handing a computed value back to generated code. Each returns 1, or 0 after a refusal. */
#pragma once

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/quote.h"

static inline int ks_give_integer(struct ks_value *out, ks_i64 number)
{
    out->i = number;
    return 1;
}

static inline int ks_give_float(struct ks_value *out, double number)
{
    out->f = number;
    return 1;
}

/* Bytes that last as long as the record. */
static inline int ks_give_span(struct ks_value *out, const void *bytes, size_t size)
{
    out->p = bytes;
    out->size = size;
    return 1;
}

static inline int ks_give_copy(struct ks_record *rec, struct ks_value *out, const void *bytes,
                               size_t size)
{
    return ks_give_span(out, size ? memcpy(ks_scratch(rec, size), bytes, size) : "", size);
}

/* Text of unknown size is built at the end of rec->text, from the mark on. */
static inline size_t ks_text_mark(struct ks_record *rec)
{
    ks_buffer_room(&rec->text, 1);
    return ks_buffer_size(&rec->text);
}

static inline int ks_give_text(struct ks_record *rec, struct ks_value *out, size_t mark)
{
    ks_give_copy(rec, out, rec->text.start + mark, ks_buffer_size(&rec->text) - mark);
    ks_buffer_truncate(&rec->text, mark);
    return 1;
}

/* The outcome of parsing `text`: `why` is NULL when it went well. */
static inline int ks_give_parsed(struct ks_record *rec, const struct ks_value *text,
                                 const char *why)
{
    return !why || ks_refuse_text(rec, text->p, text->size, why);
}
