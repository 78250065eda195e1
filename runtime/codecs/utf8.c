/* Checking, measuring and writing UTF-8. */
#include "runtime/codecs/utf8.h"

#include <string.h>

static bool is_ascii_word(const ks_u8 *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return !(word & 0x8080808080808080);
}

size_t ks_utf8_prefix(const void *bytes, size_t size)
{
    const ks_u8 *text = bytes;
    size_t done = 0;

    while (done < size) {
        if (size - done <= 8 && size >= 8 && is_ascii_word(text + size - 8))
            return size; /* the last word overlaps what has been checked */
        size_t step = size - done >= 8 && is_ascii_word(text + done)
                          ? 8
                          : ks_utf8_character(text + done, text + size);
        if (!step)
            break;
        done += step;
    }
    return done;
}

bool ks_utf8_valid(const void *bytes, size_t size)
{
    return ks_utf8_prefix(bytes, size) == size;
}

int ks_utf8_check(struct ks_record *rec, const struct ks_value *text)
{
    size_t good = ks_utf8_prefix(text->p, text->size);
    return good == text->size ||
           ks_refuse(rec, "the text is not UTF-8: byte %zu is %#x", good + 1, text->p[good]);
}

size_t ks_utf8_length(const void *bytes, size_t size)
{
    const ks_u8 *text = bytes;
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        count += !ks_utf8_continues(text[i]);
    return count;
}

size_t ks_utf8_skip(const void *bytes, size_t size, size_t count)
{
    const ks_u8 *text = bytes;

    for (size_t i = 0; i < size; i++)
        if (!ks_utf8_continues(text[i]) && count-- == 0)
            return i;
    return size;
}

size_t ks_utf8_encode(uint32_t code_point, ks_u8 *out)
{
    static const ks_u8 leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);

    for (size_t i = size - 1; i > 0; i--, code_point >>= 6)
        out[i] = 0x80 | (code_point & 0x3f);
    out[0] = (ks_u8)(leads[size] | code_point);
    return size;
}
