#include "runtime/dialects/identifier.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "runtime/base/buffer.h"

/* Where snake_case starts a word: orderId, HTTPServer, utf8Text. */
static bool starts_word(const char *start, const char *at)
{
    if (at == start || !isupper((unsigned char)*at))
        return false;
    unsigned char before = (unsigned char)at[-1], after = (unsigned char)at[1];
    return islower(before) || isdigit(before) || (isupper(before) && islower(after));
}

char *ks_respell(struct ks_arena *arena, const char *style, const char *name)
{
    if (!style || strcmp(style, "keep") == 0)
        return ks_strdup(arena, name);

    bool upper = strcmp(style, "upper") == 0, snake = strcmp(style, "snake_case") == 0;
    struct ks_buffer out = {0};
    for (const char *at = name; *at; at++) {
        int byte = snake && strchr(" .-", *at) ? '_' : (unsigned char)*at;
        if (snake && starts_word(name, at))
            ks_putc(&out, '_');
        ks_putc(&out, upper ? toupper(byte) : tolower(byte));
    }
    return ks_buffer_finish(&out, arena);
}

const char *ks_resolve_name(struct ks_settings *settings, const char *path, const char *name,
                            const char *topic)
{
    if (!name)
        return NULL;
    const char *resolved = ks_setting_expand(settings, path, name, topic);
    const char *style = ks_setting_text(settings, "sink.identifiers");
    return settings->status == KS_OK ? ks_respell(settings->arena, style, resolved) : resolved;
}
