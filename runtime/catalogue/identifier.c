#include "runtime/catalogue/identifier.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/buffer.h"
#include "runtime/catalogue/quote.h"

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

/* Without the quotes of "sales"."orders". */
static const char *bare(struct ks_arena *arena, const char *name, size_t size)
{
    bool is_quoted = size > 1 && name[0] == '"' && name[size - 1] == '"';
    return is_quoted ? ks_strndup(arena, name + 1, size - 2) : ks_strndup(arena, name, size);
}

const char *ks_name_qualifier(struct ks_arena *arena, const char *name, const char *schema)
{
    size_t size = strcspn(name, ".");
    const char *qualifier = bare(arena, name, size);
    if (!name[size] || !*qualifier || strstr(qualifier, "${"))
        return NULL;
    return !schema || strcasecmp(schema, qualifier) == 0 ? qualifier : NULL;
}

const char *ks_resolve_qualifier(struct ks_settings *settings, const char *unquoted,
                                 const char *schema, const char **name)
{
    if (!unquoted)
        return NULL;
    *name = ks_setting_expand(settings, "sink.table", unquoted, "${topic}");
    const char *style = ks_setting_text(settings, "sink.identifiers");
    const char *qualifier =
        settings->status == KS_OK ? ks_name_qualifier(settings->arena, *name, schema) : NULL;
    return qualifier ? ks_respell(settings->arena, style, qualifier) : NULL;
}

const char *ks_qualified_name_help(struct ks_arena *arena, const char *name)
{
    size_t size = strcspn(name, ".");
    const char *rest = name + size + 1;
    return ks_format(arena,
                     "write `schema: %s` and `table: %s`; or, if the name is meant, quote it: "
                     "`table: '%s'`",
                     bare(arena, name, size), bare(arena, rest, strlen(rest)),
                     ks_sql_name(arena, name));
}
