#include "compiler/spec/encoding.h"

#include <iconv.h>
#include <string.h>

#include "runtime/codecs/utf8.h"

static bool starts_with(const struct source *source, const char *mark, size_t size)
{
    return source->size >= size && memcmp(source->text, mark, size) == 0;
}

const char *encoding_marked(const struct source *source)
{
    if (starts_with(source, "\xff\xfe\0\0", 4) || starts_with(source, "\0\0\xfe\xff", 4))
        return "UTF-32";
    return starts_with(source, "\xff\xfe", 2) || starts_with(source, "\xfe\xff", 2) ? "UTF-16"
                                                                                    : NULL;
}

const struct source *encoding_convert(struct ks_arena *arena, const struct source *source,
                                      const char *from)
{
    if (!from)
        return source;
    iconv_t converter = iconv_open("UTF-8", from);
    if ((intptr_t)converter == -1)
        return source;

    size_t left = source->size, room = 2 * source->size; /* enough for Latin-1, UTF-16 and UTF-32 */
    char *in = (char *)source->text, *text = ks_alloc(arena, room + 1), *out = text;
    iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    *out = '\0';
    struct source copy = {source->path, text, (size_t)(out - text)};
    return left ? source : ks_copy(arena, &copy, sizeof copy);
}

bool encoding_check(struct compilation *c, const struct source *source)
{
    size_t at = strnlen(source->text, ks_utf8_prefix(source->text, source->size));
    if (at == source->size)
        return true;

    const char *marked = encoding_marked(source);
    const char *seeming = marked             ? ks_format(&c->arena, "damaged %s", marked)
                          : source->text[at] ? "Latin-1 or Windows-1252"
                                             : "UTF-16 without a byte order mark";
    diag_error(c, (struct span){source, at, at + 1}, DIAG_ENCODING,
               "the file is not UTF-8 text: it has the byte 0x%02x here, as in %s",
               (ks_u8)source->text[at], seeming)
        ->help = "save it again, with UTF-8 as the encoding";
    return false;
}
