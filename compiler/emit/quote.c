/* The only ways for text from a spec or schema to reach C: as a string, a comment or a name. */
#include "compiler/emit/function.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/buffer.h"

enum {
    LONGEST_NAME = 40,
    LONGEST_COMMENT = 120
};

static bool is_printable(unsigned char byte)
{
    return byte >= ' ' && byte <= '~';
}

const char *c_bytes(struct emitter *e, const void *bytes, size_t size)
{
    const unsigned char *text = bytes;
    struct ks_buffer out = {0};
    ks_putc(&out, '"');
    for (size_t i = 0; i < size; i++) {
        bool in_trigraph = text[i] == '?' && i > 0 && text[i - 1] == '?';
        if (text[i] == '"' || text[i] == '\\' || in_trigraph)
            ks_printf(&out, "\\%c", text[i]);
        else if (text[i] == '\n')
            ks_puts(&out, "\\n");
        else if (is_printable(text[i]))
            ks_putc(&out, text[i]);
        else
            ks_printf(&out, "\\%03o", text[i]); /* unlike hex, it cannot swallow a next digit */
    }
    ks_putc(&out, '"');
    return ks_buffer_finish(&out, &e->c->arena);
}

const char *c_string(struct emitter *e, const char *text)
{
    return text ? c_bytes(e, text, strlen(text)) : "0";
}

const char *c_comment(struct emitter *e, const char *text)
{
    struct ks_buffer out = {0};
    ks_puts(&out, "/* ");
    for (size_t i = 0; text[i] && i < LONGEST_COMMENT; i++) {
        const char pair[] = {(char)out.at[-1], text[i], '\0'};
        if (strcmp(pair, "*/") == 0 || strcmp(pair, "/*") == 0 || strcmp(pair, "??") == 0)
            ks_putc(&out, ' ');
        ks_putc(&out, is_printable((unsigned char)text[i]) && text[i] != '\\' ? text[i] : '.');
    }
    ks_puts(&out, " */");
    return ks_buffer_finish(&out, &e->c->arena);
}

/* C's words, what compilers predefine, and the fixed names of generated code. */
static bool is_reserved(struct emitter *e, const char *name)
{
    static const char words[] =
        " alignas alignof asm auto bool break case char const constexpr continue default defined do"
        " double else enum extern false float for goto if inline int long nullptr register restrict"
        " return short signed sizeof static static_assert struct switch thread_local true typedef"
        " typeof typeof_unqual union unsigned void volatile while i386 linux unix main alloca"
        " memcmp memcpy memmove memset rec in bytes depth slots settings streams files"
        " kspec_program ";
    return strstr(words, ks_format(&e->c->arena, " %s ", name)) != NULL;
}

static const char *identifier(struct emitter *e, const char *hint)
{
    struct ks_buffer out = {0};
    bool gap = false;
    for (const char *at = hint; *at && ks_buffer_size(&out) < LONGEST_NAME; at++) {
        unsigned char byte = (unsigned char)*at;
        if (!is_printable(byte) || !isalnum(byte)) {
            gap = ks_buffer_size(&out) > 0;
            continue;
        }
        if (gap || (isupper(byte) && at > hint && islower((unsigned char)at[-1])))
            ks_putc(&out, '_');
        ks_putc(&out, tolower(byte));
        gap = false;
    }
    const char *name = ks_buffer_finish(&out, &e->c->arena);
    if (!*name)
        return "unnamed";
    bool plain = islower((unsigned char)*name) && strncmp(name, "ks_", 3) != 0 &&
                 strcmp(name, "ks") != 0 && !is_reserved(e, name);
    return plain ? name : ks_format(&e->c->arena, "the_%s", name);
}

static bool is_taken(const struct emitter *e, const char *name)
{
    for (const struct function *f = e->function; f; f = f->outer)
        if (ks_map_find(&f->names, name))
            return true;
    return ks_map_find(&e->global_names, name) != NULL;
}

/* `names` holds the last number that each got as a stem, so that many alike do not count from 2. */
static const char *claim(struct emitter *e, struct ks_map *names, const char *hint)
{
    const char *stem = identifier(e, hint), *name = stem;
    int *last = ks_map_find(names, stem);
    int number = last ? *last : 1;
    while (is_taken(e, name))
        name = ks_format(&e->c->arena, "%s_%d", stem, ++number);
    ks_map_set(names, &e->c->arena, name, ks_copy(&e->c->arena, &(int){1}, sizeof(int)));
    ks_map_set(names, &e->c->arena, stem, ks_copy(&e->c->arena, &number, sizeof(int)));
    return name;
}

const char *c_local(struct emitter *e, const char *hint)
{
    return claim(e, &e->function->names, hint);
}

const char *c_global(struct emitter *e, const char *hint)
{
    return claim(e, &e->global_names, hint);
}
