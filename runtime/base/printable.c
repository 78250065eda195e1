#include "runtime/base/printable.h"

#include <stdbool.h>
#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/character.h"

size_t ks_character(const char *text, size_t size, uint32_t *code)
{
    const ks_u8 *bytes = (const ks_u8 *)text;
    size_t length = ks_utf8_character(bytes, bytes + size);
    *code = length ? ks_utf8_decode(bytes, length) : *bytes;
    return length;
}

/* Line separators and changes of direction count: they too rearrange what is shown. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void put_control(struct ks_buffer *out, uint32_t code)
{
    static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (code < sizeof letters && letters[code])
        ks_printf(out, "\\%c", letters[code]);
    else
        ks_printf(out, "\\u%04x", code);
}

void ks_put_printable(struct ks_buffer *out, const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        uint32_t code;
        size_t length = ks_character(text, (size_t)(end - text), &code);
        if (!length)
            ks_printf(out, "\\x%02x", (ks_u8)*text);
        else if (is_control(code))
            put_control(out, code);
        else
            ks_put(out, text, length);
        text += length ? length : 1;
    }
}

const char *ks_printable(struct ks_arena *arena, const char *text)
{
    struct ks_buffer out = {0};
    ks_put_printable(&out, text, strlen(text));
    return ks_buffer_finish(&out, arena);
}

void ks_put_printable_json(struct ks_buffer *out, const char *text)
{
    ks_putc(out, '"');
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code;
        size_t length = ks_character(text, (size_t)(end - text), &code);
        if (!length)
            ks_puts(out, "\\ufffd");
        else if (is_control(code))
            put_control(out, code);
        else if (code == '"' || code == '\\')
            ks_printf(out, "\\%c", *text);
        else
            ks_put(out, text, length);
        text += length ? length : 1;
    }
    ks_putc(out, '"');
}
