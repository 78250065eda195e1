#include "compiler/connect/jaas.h"

#include <string.h>

#include "runtime/base/buffer.h"

#define SPACE " \t\r\n"

struct reader {
    struct ks_arena *arena;
    const char *at;
};

static bool take(struct reader *r, char mark)
{
    r->at += strspn(r->at, SPACE);
    bool found = *r->at == mark;
    r->at += found;
    return found;
}

/* These return NULL when there is none. */
static const char *word(struct reader *r)
{
    r->at += strspn(r->at, SPACE);
    size_t size = strcspn(r->at, SPACE "=;\"'");
    r->at += size;
    return size ? ks_strndup(r->arena, r->at - size, size) : NULL;
}

static const char *rest_of_string(struct reader *r, char quote)
{
    struct ks_buffer text = {0};
    for (; *r->at && *r->at != quote; r->at++) {
        r->at += r->at[0] == '\\' && r->at[1];
        ks_putc(&text, *r->at);
    }
    const char *string = ks_buffer_finish(&text, r->arena);
    return take(r, quote) ? string : NULL;
}

static const char *value(struct reader *r)
{
    if (take(r, '"'))
        return rest_of_string(r, '"');
    return take(r, '\'') ? rest_of_string(r, '\'') : word(r);
}

bool jaas_parse(struct ks_arena *arena, const char *text, struct jaas_options *out)
{
    struct reader r = {arena, text};
    const char *module = word(&r), *flag = word(&r);
    if (!module || !flag)
        return false;
    while (!take(&r, ';')) {
        const char *name = word(&r);
        const char *given = name && take(&r, '=') ? value(&r) : NULL;
        if (!given)
            return false;
        ks_push(arena, out, {name, given});
    }
    return !r.at[strspn(r.at, SPACE)];
}
