/* Java's .properties format. */
#include <ctype.h>
#include <string.h>

#include "compiler/connect/syntax.h"
#include "runtime/base/buffer.h"
#include "runtime/codecs/json_scan.h"

#define BLANKS " \t\f"
#define LINE_ENDS "\r\n"

enum {
    UNICODE_ESCAPE = sizeof "\\u0000" - 1
};

static bool is_continuation(const char *at)
{
    return at[0] == '\\' && strchr(LINE_ENDS, at[1]);
}

static const char *skip_continuation(const char *at)
{
    at++;
    at += *at == '\r';
    at += *at == '\n';
    return at + strspn(at, BLANKS);
}

static const char *skip_blanks(const char *at)
{
    at += strspn(at, BLANKS);
    while (is_continuation(at))
        at = skip_continuation(at);
    return at;
}

/* A run of \uXXXX means what it means in JSON. Returns its end, or NULL when it is not text. */
static const char *read_unicode(const char *at, struct ks_buffer *out)
{
    const char *end = at;
    while (config_after(end, "\\u") && strspn(end + 2, "0123456789abcdefABCDEF") >= 4)
        end += UNICODE_ESCAPE;
    size_t size = (size_t)(end - at);
    struct ks_json_fault fault;
    ks_u8 *text = ks_buffer_room(out, size);
    const ks_u8 *text_end = ks_json_unescape((const ks_u8 *)at, size, text, &fault);
    if (!size || !text_end || memchr(text, '\0', (size_t)(text_end - text)))
        return NULL;
    out->at += text_end - text;
    return end;
}

static const char *read_escape(const char *at, struct ks_buffer *out)
{
    static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
    if (is_continuation(at))
        return skip_continuation(at);
    if (at[1] == 'u')
        return read_unicode(at, out);
    const char *letter = strchr(letters, at[1]);
    ks_putc(out, letter ? meanings[letter - letters] : at[1]);
    return at + 2;
}

/* Reads up to one of `stops`, and moves *at there. NULL after a diagnostic. */
static const char *read_text(struct config_file *file, const char **at, const char *stops,
                             struct span *span)
{
    struct ks_buffer out = {0};
    const char *start = *at, *next = start;
    while (next && !strchr(stops, *next)) {
        *at = next;
        if (*next == '\\')
            next = read_escape(next, &out);
        else
            ks_putc(&out, *next++);
    }
    const char *text = ks_buffer_finish(&out, &file->c->arena);
    if (!next) {
        syntax_error(file, *at, "\\u is not followed by the four hex digits of a character",
                     "for a backslash itself, write \\\\");
        return NULL;
    }
    *at = next;
    *span = syntax_span(file, start, next);
    return text;
}

static bool is_name(const char *name)
{
    return isalnum((unsigned char)*name) && !strpbrk(name, "\"'{},");
}

static bool read_option(struct config_table *table, const char **at)
{
    struct config_file *file = table->file;
    struct entry entry = {0};
    const char *start = *at;
    entry.name = read_text(file, at, "=:" BLANKS LINE_ENDS, &entry.name_span);
    if (!entry.name)
        return false;
    if (!is_name(entry.name))
        return syntax_error(file, start, "this is not name=value",
                            "a config is JSON with no comment before it, properties, a Kubernetes "
                            "resource, a script with curl, or CREATE SINK CONNECTOR");
    *at = skip_blanks(*at);
    if (**at == '=' || **at == ':')
        *at = skip_blanks(*at + 1);
    entry.value = read_text(file, at, LINE_ENDS, &entry.value_span);
    if (entry.value && strcmp(entry.name, "connector.class") == 0 && strpbrk(entry.value, "\"'"))
        return syntax_error(file, file->text + entry.value_span.start,
                            "in properties, quotes are part of the value",
                            "remove them, here and around the other values");
    return entry.value && syntax_add(table, entry);
}

bool syntax_read_properties(struct config_file *file)
{
    struct config_table *table = syntax_begin(file, file->text);
    for (const char *at = file->text; *(at += strspn(at, BLANKS LINE_ENDS));) {
        if (*at == '#' || *at == '!')
            at += strcspn(at, LINE_ENDS);
        else if (!read_option(table, &at))
            return false;
    }
    return true;
}
