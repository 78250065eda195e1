#include "runtime/targets/mysql/types.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/catalogue/quote.h"

enum {
    LARGEST = 1 << 30, /* no packet is larger */
    MOST_SCALE = 38,   /* MariaDB's; MySQL stops at 30 */
};

const struct ks_mysql_base ks_mysql_bases[] = {
    {"tinyint", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 8, 255},
    {"smallint", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 16, 255},
    {"mediumint", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 24, 255},
    {"int", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 32, 255},
    {"bigint", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 64, 255},
    {"bit", KS_MYSQL_INTEGER, "integer", KS_MYSQL_LENGTH, 1, 64},
    {"year", KS_MYSQL_INTEGER, "integer", KS_MYSQL_WIDTH, 0, 4},
    {"decimal", KS_MYSQL_DECIMAL, "decimal", KS_MYSQL_DIGITS, 10, 65},
    {"float", KS_MYSQL_FLOAT, "float", KS_MYSQL_DIGITS, 0, 255},
    {"double", KS_MYSQL_DOUBLE, "float", KS_MYSQL_DIGITS, 0, 255},
    {"char", KS_MYSQL_TEXT, "char", KS_MYSQL_LENGTH, 1, 255},
    {"varchar", KS_MYSQL_TEXT, "varchar", KS_MYSQL_LENGTH, -1, 65535},
    {"tinytext", KS_MYSQL_TEXT, "text", KS_MYSQL_PLAIN, 0xff, 0},
    {"text", KS_MYSQL_TEXT, "text", KS_MYSQL_PLAIN, 0xffff, 0},
    {"mediumtext", KS_MYSQL_TEXT, "text", KS_MYSQL_PLAIN, 0xffffff, 0},
    {"longtext", KS_MYSQL_TEXT, "text", KS_MYSQL_PLAIN, LARGEST, 0},
    {"enum", KS_MYSQL_TEXT, "enum", KS_MYSQL_MEMBERS, -1, 0},
    {"set", KS_MYSQL_TEXT, "set", KS_MYSQL_MEMBERS, -1, 0},
    {"uuid", KS_MYSQL_TEXT, "text", KS_MYSQL_PLAIN, 36, 0},
    {"json", KS_MYSQL_JSON, "text", KS_MYSQL_PLAIN, LARGEST, 0},
    {"binary", KS_MYSQL_BYTES, "binary", KS_MYSQL_LENGTH, 1, 255},
    {"varbinary", KS_MYSQL_BYTES, "blob", KS_MYSQL_LENGTH, -1, 65535},
    {"tinyblob", KS_MYSQL_BYTES, "blob", KS_MYSQL_PLAIN, 0xff, 0},
    {"blob", KS_MYSQL_BYTES, "blob", KS_MYSQL_PLAIN, 0xffff, 0},
    {"mediumblob", KS_MYSQL_BYTES, "blob", KS_MYSQL_PLAIN, 0xffffff, 0},
    {"longblob", KS_MYSQL_BYTES, "blob", KS_MYSQL_PLAIN, LARGEST, 0},
    {"date", KS_MYSQL_DATE, "date", KS_MYSQL_PLAIN, 0, 0},
    {"time", KS_MYSQL_TIME, "time", KS_MYSQL_LENGTH, 0, 6},
    {"datetime", KS_MYSQL_DATETIME, "datetime", KS_MYSQL_LENGTH, 0, 6},
    {"timestamp", KS_MYSQL_DATETIME, "timestamp", KS_MYSQL_LENGTH, 0, 6},
    {0},
};

static const char *const aliases[][2] = {
    {"boolean", "tinyint(1)"}, {"bool", "tinyint(1)"},         {"integer", "int"},
    {"numeric", "decimal"},    {"double precision", "double"}, {"real", "double"},
};

const char *ks_mysql_string(struct ks_arena *arena, const char *text)
{
    return ks_sql_quote(arena, text, "'\\");
}

/* A word is taken only if it is whole, and in any letter case. */
static bool take(const char **at, const char *token)
{
    const char *start = *at + strspn(*at, " ");
    size_t size = strlen(token);
    bool found = strncasecmp(start, token, size) == 0 &&
                 !(isalpha((unsigned char)*token) && isalnum((unsigned char)start[size]));
    *at = found ? start + size : *at;
    return found;
}

static bool take_number(const char **at, int64_t most, int64_t *out)
{
    char *end;
    *out = strtol(*at, &end, 10);
    bool found = end != *at && *out >= 0 && *out <= most;
    *at = end;
    return found;
}

static bool take_member(struct ks_arena *arena, const char **at, struct ks_strings *members)
{
    if (!take(at, "'"))
        return false;
    struct ks_buffer member = {0};
    const char *in = *at;
    for (; *in && (*in != '\'' || *++in == '\''); in++) {
        bool is_escaped = *in == '\\' && in[1];
        in += is_escaped;
        ks_putc(&member, is_escaped && *in == 'n' ? '\n' : is_escaped && *in == 'r' ? '\r' : *in);
    }
    ks_push(arena, members, ks_buffer_finish(&member, arena));
    *at = in;
    return *in;
}

/* What is in the brackets, as the type's name has it; NULL if it is wrong. */
static const char *take_modifier(struct ks_arena *arena, const char **at,
                                 struct ks_mysql_type *type)
{
    const struct ks_mysql_base *base = type->base;
    struct ks_strings quoted = {0};
    int64_t size, scale = 0;
    if (base->modifier == KS_MYSQL_MEMBERS) {
        do {
            if (!take_member(arena, at, &type->members))
                return NULL;
            ks_push(arena, &quoted, ks_mysql_string(arena, type->members.items[quoted.count]));
        } while (take(at, ","));
        return ks_format(arena, "(%s)", ks_join(arena, &quoted, ","));
    }
    if (base->modifier == KS_MYSQL_PLAIN || !take_number(at, base->most, &size))
        return NULL;
    if (base->modifier == KS_MYSQL_WIDTH) /* tinyint(1) is how BOOLEAN is known */
        return size == 1 && base->size == 8 ? "(1)" : base->size || size == 4 ? "" : NULL;
    type->size = size;
    if (base->modifier == KS_MYSQL_LENGTH)
        return size || base->size ? ks_format(arena, "(%" PRId64 ")", size) : "";
    /* FLOAT(30) would be a double. */
    if (!size || (take(at, ",") ? !take_number(at, size < MOST_SCALE ? size : MOST_SCALE, &scale)
                                : base->wire != KS_MYSQL_DECIMAL))
        return NULL;
    type->scale = (int)scale;
    return ks_format(arena, "(%" PRId64 ",%d)", size, type->scale);
}

static const char *implied_modifier(const struct ks_mysql_base *base)
{
    if (base->size < 0)
        return NULL;
    if (base->wire == KS_MYSQL_DECIMAL)
        return "(10,0)";
    return base->modifier == KS_MYSQL_LENGTH && base->size ? "(1)" : "";
}

static const char *modifier_help(struct ks_arena *arena, const struct ks_mysql_base *base)
{
    switch (base->modifier) {
    case KS_MYSQL_PLAIN:
        return ks_format(arena, "%s takes nothing in brackets", base->name);
    case KS_MYSQL_MEMBERS:
        return ks_format(arena, "%s takes its members in brackets, as in ('a', 'b')", base->name);
    case KS_MYSQL_DIGITS:
        return ks_format(arena, "%s takes a precision of up to %d and a scale, as in (10,2)",
                         base->name, base->most);
    default:
        return ks_format(arena, "%s takes a size of up to %d in brackets", base->name, base->most);
    }
}

static const char *take_attributes(struct ks_arena *arena, const char **at,
                                   struct ks_mysql_type *type)
{
    if (type->base->modifier == KS_MYSQL_DIGITS ||
        (type->base->modifier == KS_MYSQL_WIDTH && type->size)) {
        type->is_unsigned = take(at, "unsigned");
        type->is_unsigned |= take(at, "zerofill");
        return type->is_unsigned ? " unsigned" : "";
    }
    if (type->wire != KS_MYSQL_TEXT || !ks_mysql_is_large(type) || !take(at, "character set"))
        return "";
    *at += strspn(*at, " ");
    type->charset = ks_strndup(arena, *at, strspn(*at, "abcdefghijklmnopqrstuvwxyz0123456789"));
    *at += strlen(type->charset);
    return ks_format(arena, " character set %s", type->charset);
}

static const char *parse(struct ks_arena *arena, const char *at, struct ks_mysql_type *type)
{
    for (size_t i = 0; i < KS_COUNT(aliases); i++)
        if (take(&at, aliases[i][0]))
            at = ks_format(arena, "%s%s", aliases[i][1], at);
    const struct ks_mysql_base *base = ks_mysql_bases;
    while (base->name && !take(&at, base->name))
        base++;
    if (!base->name)
        return "kspec does not know that type";

    *type = (struct ks_mysql_type){.base = base, .wire = base->wire, .size = base->size};
    bool has_brackets = take(&at, "(");
    const char *modifier = has_brackets ? take_modifier(arena, &at, type) : implied_modifier(base);
    if (!modifier || (has_brackets && !take(&at, ")")))
        return modifier_help(arena, base);
    type->name =
        ks_format(arena, "%s%s%s", base->name, modifier, take_attributes(arena, &at, type));
    type->is_unsigned |= ks_mysql_type_is(type, "bit");
    if (type->wire == KS_MYSQL_INTEGER && type->is_unsigned && type->size == 64)
        type->wire = KS_MYSQL_UNSIGNED;
    return at[strspn(at, " ")] ? "there is more than a type" : NULL;
}

const char *ks_mysql_type_parse(struct ks_arena *arena, const char *text, struct ks_mysql_type *out)
{
    static const struct ks_mysql_base unknown = {.name = ""};
    const char *why = parse(arena, text, out);
    if (why)
        *out = (struct ks_mysql_type){.name = text, .base = &unknown};
    return why;
}
