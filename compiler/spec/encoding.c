#include "compiler/spec/encoding.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"

static bool starts_with(const struct source *source, const char *mark)
{
    return source->size >= strlen(mark) && memcmp(source->text, mark, strlen(mark)) == 0;
}

static uint32_t unit_at(const struct source *source, size_t at)
{
    const ks_u8 *bytes = (const ks_u8 *)source->text;
    size_t high = bytes[0] == 0xff;
    return at + 1 < source->size ? (uint32_t)bytes[at + high] << 8 | bytes[at + !high] : 0;
}

/* What is not valid UTF-16 comes out as something that check_utf8 refuses. */
static const struct source *from_utf16(struct compilation *c, const struct source *source)
{
    struct ks_buffer out = {0};
    for (size_t at = 2; at < source->size; at += 2) {
        uint32_t code = unit_at(source, at), next = unit_at(source, at + 2);
        if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        }
        ks_u8 bytes[4];
        ks_put(&out, bytes, ks_utf8_encode(code, bytes));
    }
    struct source *copy = ks_new(&c->arena, struct source);
    copy->path = source->path;
    copy->size = ks_buffer_size(&out);
    copy->text = ks_buffer_finish(&out, &c->arena);
    return copy;
}

static bool check_utf8(struct compilation *c, const struct source *source)
{
    size_t at = strnlen(source->text, ks_utf8_prefix(source->text, source->size));
    if (at == source->size)
        return true;
    diag_error(c, (struct span){source, at, at + 1}, DIAG_ENCODING,
               "the file is not UTF-8 text: it has the byte 0x%02x here", (ks_u8)source->text[at])
        ->help = "save it again, with UTF-8 as the encoding";
    return false;
}

const struct source *encoding_to_utf8(struct compilation *c, const struct source *source)
{
    if (starts_with(source, "\xff\xfe") || starts_with(source, "\xfe\xff"))
        source = from_utf16(c, source);
    return check_utf8(c, source) ? source : NULL;
}
