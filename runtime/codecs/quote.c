/* Escapes text for JSON. */
#include "runtime/codecs/quote.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/binary.h"
#include "runtime/codecs/number.h"
#include "runtime/codecs/utf8.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static bool is_plain(ks_u8 byte)
{
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
}

/* Subtracting sets the top bit of a byte that is too small. */
static bool is_plain_word(uint64_t word)
{
    uint64_t control = word - EACH_BYTE(' ');
    uint64_t quote = (word ^ EACH_BYTE('"')) - EACH_BYTE(1);
    uint64_t backslash = (word ^ EACH_BYTE('\\')) - EACH_BYTE(1);

    return !((word | control | quote | backslash) & EACH_BYTE(0x80));
}

/* Copies the leading bytes that need no thought, and returns how many. */
static size_t copy_plain(ks_u8 *to, const ks_u8 *from, size_t size)
{
    size_t done = 0;

    for (uint64_t word; size - done >= sizeof word; done += sizeof word) {
        memcpy(&word, from + done, sizeof word);
        if (!is_plain_word(word))
            break;
        memcpy(to + done, &word, sizeof word);
    }
    for (; done < size && is_plain(from[done]); done++)
        to[done] = from[done];
    return done;
}

static void put_escape(struct ks_buffer *out, ks_u8 byte)
{
    static const char letters[0x80] = {
        ['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
        ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't',
    };

    if (letters[byte])
        ks_put(out, (char[]){'\\', letters[byte]}, 2);
    else
        ks_printf(out, "\\u%04x", byte);
}

bool ks_json_quote(struct ks_buffer *out, const void *bytes, size_t size)
{
    const ks_u8 *text = bytes;
    bool valid = true;

    *ks_buffer_room(out, 2) = '"';
    out->at++;
    for (size_t done = 0, step; done < size; done += step) {
        ks_u8 *to = ks_buffer_room(out, size - done + 1);
        if ((step = copy_plain(to, text + done, size - done))) {
            out->at += step;
        } else if (text[done] < 0x80) {
            put_escape(out, text[done]);
            step = 1;
        } else if ((step = ks_utf8_character(text + done, text + size))) {
            out->at = mempcpy(to, text + done, step);
        } else {
            ks_puts(out, "\\ufffd");
            valid = false;
            step = 1;
        }
    }
    *ks_buffer_room(out, 1) = '"';
    out->at++;
    return valid;
}

const char *ks_json_quoted(struct ks_arena *arena, const char *text)
{
    struct ks_buffer out = {0};
    ks_json_quote(&out, text, strlen(text));
    return ks_buffer_finish(&out, arena);
}

void ks_json_quote_base64(struct ks_buffer *out, const void *bytes, size_t size)
{
    ks_putc(out, '"');
    ks_base64_encode(out, bytes, size);
    ks_putc(out, '"');
}

/* Outside a string a line break is only spacing, and within one it is escaped. */
void ks_json_put_line(struct ks_buffer *out, const void *json, size_t size)
{
    for (const ks_u8 *at = json; size--; at++)
        ks_putc(out, *at == '\n' || *at == '\r' ? ' ' : *at);
}

int ks_refuse_text(struct ks_record *rec, const void *text, size_t size, const char *why)
{
    enum {
        CHARACTERS = 48,
        ROOM = 120
    };
    struct ks_buffer quoted = {0};
    size_t shown;

    for (size_t count = CHARACTERS;; count /= 2) {
        shown = ks_utf8_skip(text, size < 4 * count ? size : 4 * count, count);
        ks_json_quote(&quoted, text, shown);
        if (ks_buffer_size(&quoted) <= ROOM)
            break;
        ks_buffer_truncate(&quoted, 0);
    }
    ks_puts(&quoted, shown < size ? "..." : "");
    ks_refuse(rec, "%.*s %s", (int)ks_buffer_size(&quoted), ks_buffer_text(&quoted), why);
    ks_buffer_free(&quoted);
    return 0;
}

int ks_refuse_float(struct ks_record *rec, double number, const char *why)
{
    char text[KS_NUMBER_TEXT];
    return ks_refuse(rec, "%.*s %s", (int)ks_print_float64(text, number), text, why);
}
