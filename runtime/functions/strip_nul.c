/* sink.strip_nul. Most text has no NUL, and is passed on as it is. */
#include "runtime/abi/transform.h"
#include "runtime/functions/result.h"

static const char ESCAPED_NUL[] = "\\u0000";

int ks_strip_nul(struct ks_record *rec, struct ks_value *out, const struct ks_value *text)
{
    if (!text->size || !memchr(text->p, 0, text->size))
        return ks_give_span(out, text->p, text->size);
    ks_u8 *kept = ks_scratch(rec, text->size);
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++)
        if (text->p[i])
            kept[size++] = text->p[i];
    return ks_give_span(out, kept, size);
}

int ks_strip_escaped_nul(struct ks_record *rec, struct ks_value *out, const struct ks_value *json)
{
    const size_t length = strlen(ESCAPED_NUL);
    if (!json->size || !memmem(json->p, json->size, ESCAPED_NUL, length))
        return ks_give_span(out, json->p, json->size);
    ks_u8 *kept = ks_scratch(rec, json->size);
    size_t size = 0;
    for (size_t i = 0; i < json->size;) {
        if (json->size - i >= length && memcmp(json->p + i, ESCAPED_NUL, length) == 0) {
            i += length;
            continue;
        }
        /* An escaped backslash starts no escape. */
        if (json->p[i] == '\\' && i + 1 < json->size)
            kept[size++] = json->p[i++];
        kept[size++] = json->p[i++];
    }
    return ks_give_span(out, kept, size);
}
