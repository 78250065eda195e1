#include "runtime/base/printable.h"

#include <stdbool.h>
#include <string.h>

#include "runtime/base/buffer.h"

size_t ks_character(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const ks_u8 *bytes = (const ks_u8 *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;

    size_t length = (size_t)__builtin_clz(~(*code << 24));
    if (length < 2 || length > 4 || length > size)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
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
