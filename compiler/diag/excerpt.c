#include "compiler/diag/excerpt.h"

#include <string.h>

#include "compiler/diag/password.h"
#include "runtime/base/bom.h"
#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"

#define ELLIPSIS "..."
#define TAB "    "

enum {
    LONGEST_LINE = 160, /* in bytes, as is the next */
    KEPT_BEFORE = 60,
};

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static bool ends_line(const struct source *source, size_t at)
{
    const char *text = source->text;
    return text[at] == '\n' ||
           (text[at] == '\r' && (at + 1 == source->size || text[at + 1] != '\n'));
}

static size_t start_of(struct span span)
{
    return span.start < span.source->size ? span.start : span.source->size;
}

static size_t line_start(struct span span)
{
    size_t at = start_of(span);
    while (at && !ends_line(span.source, at - 1))
        at--;
    return at ? at : ks_bom_size(span.source->text, start_of(span));
}

void span_position(struct span span, int *line, int *column)
{
    *line = *column = 1;
    if (!span.source)
        return;
    size_t first = line_start(span);
    for (size_t at = 0; at < first; at++)
        *line += ends_line(span.source, at);
    for (size_t at = first; at < start_of(span); at++)
        *column += !is_continuation(span.source->text[at]);
}

/* wcwidth would need a locale, which a static binary in an empty image does not have. */
static size_t cells_of(uint32_t code)
{
    static const struct {
        uint32_t first, last, cells;
    } ranges[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},   {0xfe30, 0xfe6f, 2},
        {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
    };
    for (size_t i = 0; i < KS_COUNT(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].cells;
    return 1;
}

/* Appends bytes [from, to) of the line, and returns the cells that they take. */
static size_t show(struct ks_buffer *out, const char *line, size_t from, size_t to)
{
    size_t cells = 0;
    while (from < to) {
        uint32_t code;
        size_t length = ks_character(line + from, to - from, &code);
        size_t taken = length ? length : 1;
        size_t before = ks_buffer_size(out);
        if (code == '\t')
            ks_puts(out, TAB);
        else
            ks_put_printable(out, line + from, taken);
        size_t written = ks_buffer_size(out) - before;
        cells += written == length ? cells_of(code) : written;
        from += taken;
    }
    return cells;
}

/* Of a variable, only the default is secret. */
static void hide_passwords(char *line)
{
    for (size_t start, end = 0; password_find(line, &start, &end);) {
        size_t last = end;
        if (strncmp(line + start, "${", 2) == 0) {
            const char *fallback = memmem(line + start, end - start, ":-", 2);
            start = fallback ? (size_t)(fallback + 2 - line) : end;
            last -= line[last - 1] == '}';
        }
        if (start < last)
            memset(line + start, '*', last - start);
    }
}

static size_t character_start(const char *line, size_t at)
{
    while (at && is_continuation(line[at]))
        at--;
    return at;
}

struct excerpt excerpt_of(struct ks_arena *arena, struct span span)
{
    const struct source *source = span.source;
    size_t first = line_start(span), last = first;
    while (last < source->size && source->text[last] != '\n' && source->text[last] != '\r')
        last++;
    char *line = ks_strndup(arena, source->text + first, last - first);
    hide_passwords(line);

    size_t size = last - first;
    size_t start = (span.start < last ? span.start : last) - first;
    size_t from = 0, to = size;
    if (size > LONGEST_LINE && start > KEPT_BEFORE)
        from = character_start(line, start - KEPT_BEFORE);
    if (size - from > LONGEST_LINE)
        to = character_start(line, from + LONGEST_LINE);
    size_t end = span.end > first + start ? span.end - first : start;
    end = end < to ? end : to;

    struct ks_buffer out = {0};
    struct excerpt excerpt = {0};
    ks_puts(&out, from ? ELLIPSIS : "");
    excerpt.indent = ks_buffer_size(&out);
    excerpt.indent += show(&out, line, from, start);
    excerpt.width = show(&out, line, start, end);
    show(&out, line, end, to);
    ks_puts(&out, to < size ? ELLIPSIS : "");
    excerpt.text = ks_buffer_finish(&out, arena);
    return excerpt;
}
