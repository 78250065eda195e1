#include "runtime/catalogue/quote.h"

#include <string.h>

const char *ks_sql_quote(struct ks_arena *arena, const char *text, const char *special)
{
    char *quoted = ks_alloc(arena, 2 * strlen(text) + sizeof "''"), *at = quoted;
    *at++ = special[0];
    for (; *text; text++) {
        if (strchr(special, *text))
            *at++ = *text;
        *at++ = *text;
    }
    *at = special[0];
    return quoted;
}

const char *ks_sql_name(struct ks_arena *arena, const char *name)
{
    return ks_sql_quote(arena, name, "\"");
}

const char *ks_sql_table(struct ks_arena *arena, const char *schema, const char *name)
{
    name = ks_sql_name(arena, name);
    return schema ? ks_format(arena, "%s.%s", ks_sql_name(arena, schema), name) : name;
}
