/* Reads lines such as: GRANT SELECT, UPDATE (`a`, `b`) ON `shop\_%`.* TO `kspec`@`%` */
#include "runtime/targets/mysql/grants.h"

#include <fnmatch.h>
#include <strings.h>

#include "runtime/targets/mysql/link.h"

const char *const ks_mysql_privilege_names[] = {"SELECT", "INSERT", "UPDATE",  "DELETE",
                                                "CREATE", "ALTER",  "TRIGGER", NULL};

struct ks_strings ks_mysql_read_grants(struct ks_sink *sink)
{
    struct ks_strings grants = {0};
    ks_mysql_query(sink, "SHOW GRANTS");
    while (ks_sql_fetch(sink))
        ks_push(&sink->arena, &grants, ks_sql_next_text(sink, &sink->arena));
    return grants;
}

static bool take(const char **at, const char *text)
{
    bool found = strncmp(*at, text, strlen(text)) == 0;
    *at += found ? strlen(text) : 0;
    return found;
}

/* NULL for the * that stands for any. */
static const char *take_name(struct ks_arena *arena, const char **at)
{
    if (take(at, "*"))
        return NULL;
    char *name = ks_alloc(arena, strlen(*at) + 1), *out = name;
    if (take(at, "`"))
        while (**at && (**at != '`' || *++*at == '`'))
            *out++ = *(*at)++;
    return name;
}

static int take_privilege(struct ks_arena *arena, const char **at, const char *column)
{
    const char *start = *at;
    while (**at && !strchr(",`", **at) && strncmp(*at, " (", 2) != 0 &&
           strncmp(*at, " ON ", 4) != 0)
        ++*at;
    const char *name = ks_strndup(arena, start, (size_t)(*at - start));
    bool applies = !take(at, " (");
    if (!applies) {
        do {
            const char *granted = take_name(arena, at);
            applies |= column && granted && strcasecmp(granted, column) == 0;
        } while (take(at, ", "));
        take(at, ")");
    }
    for (int bit = 0; applies && ks_mysql_privilege_names[bit]; bit++)
        if (strcmp(name, ks_mysql_privilege_names[bit]) == 0)
            return 1 << bit;
    return strcmp(name, "ALL PRIVILEGES") == 0 ? ~0 : 0;
}

/* As LIKE does it. */
static bool matches(struct ks_arena *arena, const char *pattern, const char *name)
{
    struct ks_buffer glob = {0};
    for (; *pattern; pattern++)
        if (*pattern == '%' || *pattern == '_')
            ks_putc(&glob, *pattern == '%' ? '*' : '?');
        else
            ks_printf(&glob, "\\%c", *pattern == '\\' && pattern[1] ? *++pattern : *pattern);
    return fnmatch(ks_buffer_finish(&glob, arena), name, 0) == 0;
}

/* A REVOKE takes one database out of a global grant, and comes before the narrower grants. */
int ks_mysql_privileges(struct ks_arena *arena, const struct ks_strings *grants, const char *schema,
                        const char *table, const char *column)
{
    int held = 0;
    ks_each(grant, grants) {
        const char *at = *grant;
        bool revokes = !take(&at, "GRANT ") && take(&at, "REVOKE ");
        int named = 0;
        do
            named |= take_privilege(arena, &at, column);
        while (take(&at, ", "));
        if (!take(&at, " ON "))
            continue;
        const char *of_schema = take_name(arena, &at);
        const char *of_table = take(&at, ".") ? take_name(arena, &at) : "";
        if (!of_schema || (of_table ? !strcmp(of_schema, schema) && !strcmp(of_table, table)
                                    : matches(arena, of_schema, schema)))
            held = revokes ? held & ~named : held | named;
    }
    return held;
}
