/* What MySQL's types hold, and how each grows. */
#include "compiler/targets/mysql/mysql.h"

#include <sys/param.h>

/* The most characters with a length of one byte in any character set, and in a row at all. */
enum {
    SHORT_TEXT = 255,
    LONGEST_VARCHAR = 16383
};

struct capacity mysql_capacity(struct compilation *c, const char *sql_type)
{
    struct ks_mysql_type type;
    ks_mysql_type_parse(&c->arena, sql_type, &type);
    int size = (int)type.size;

    switch (type.wire) {
    case KS_MYSQL_INTEGER:
    case KS_MYSQL_UNSIGNED:
        if (type.base->modifier != KS_MYSQL_WIDTH || !size) /* BIT and YEAR */
            break;
        return (struct capacity){CAPACITY_INTEGER, .bits = size, .is_unsigned = type.is_unsigned};
    case KS_MYSQL_FLOAT:
    case KS_MYSQL_DOUBLE:
        if (size)
            break;
        return (struct capacity){CAPACITY_FLOAT, .bits = type.wire == KS_MYSQL_FLOAT ? 32 : 64};
    case KS_MYSQL_DECIMAL:
        return (struct capacity){CAPACITY_DECIMAL, .precision = size, .scale = type.scale};
    case KS_MYSQL_TEXT: /* From MEDIUMTEXT on, a packet is the limit. */
        if (type.members.count || ks_mysql_type_is(&type, "uuid"))
            break;
        if (ks_mysql_is_large(&type))
            size = size > UINT16_MAX ? 0 : size / 4;
        return (struct capacity){CAPACITY_TEXT, .length = size};
    case KS_MYSQL_TIME:
    case KS_MYSQL_DATETIME:
        return (struct capacity){CAPACITY_CLOCK, .scale = size};
    default:
        break;
    }
    return (struct capacity){0};
}

/* A VARCHAR stays one for as long as an index can take it. */
static const char *text_type(struct compilation *c, const struct ks_mysql_type *from, int length)
{
    if (!length && from->size < MYSQL_LONGEST_KEY)
        length = from->size < SHORT_TEXT ? SHORT_TEXT : MYSQL_LONGEST_KEY;
    if (length && length <= LONGEST_VARCHAR && !ks_mysql_is_large(from))
        return ks_format(&c->arena, "varchar(%d)", length);
    return from->charset ? ks_format(&c->arena, "longtext character set %s", from->charset)
                         : "longtext";
}

static const char *decimal_type(struct compilation *c, const struct ks_mysql_type *from,
                                struct capacity wanted)
{
    int whole_now = from->wire == KS_MYSQL_DECIMAL ? (int)from->size - from->scale : 0;
    int scale = wanted.precision ? MIN(wanted.scale, MYSQL_MOST_SCALE) : MYSQL_MOST_SCALE;
    int whole = wanted.precision ? wanted.precision - wanted.scale : MYSQL_MOST_PRECISION - scale;
    if (whole + scale > MYSQL_MOST_PRECISION || whole < whole_now || scale < from->scale)
        return NULL;
    return ks_format(&c->arena, "decimal(%d,%d)", whole + scale, scale);
}

static const char *type_for(struct compilation *c, const struct ks_mysql_type *from,
                            struct capacity wanted)
{
    const char *integer = wanted.bits <= 16 ? "smallint" : wanted.bits <= 32 ? "int" : "bigint";
    switch (wanted.kind) {
    case CAPACITY_INTEGER:
        return ks_format(&c->arena, "%s%s", integer, wanted.is_unsigned ? " unsigned" : "");
    case CAPACITY_FLOAT:
        return "double";
    case CAPACITY_DECIMAL:
        return decimal_type(c, from, wanted);
    case CAPACITY_TEXT:
        return text_type(c, from, wanted.length);
    default:
        return ks_format(&c->arena, "%s(%d)", from->base->name, MIN(wanted.scale, 6));
    }
}

/* Only a VARCHAR can grow in place, and only while its length takes as many bytes as before. */
struct widening mysql_widen(struct compilation *c, const char *sql_type, struct capacity wanted)
{
    struct ks_mysql_type from, to;
    ks_mysql_type_parse(&c->arena, sql_type, &from);
    const char *name = type_for(c, &from, wanted);
    if (!name || ks_mysql_type_parse(&c->arena, name, &to))
        return (struct widening){0};
    bool is_in_place = ks_mysql_type_is(&from, "varchar") && ks_mysql_type_is(&to, "varchar") &&
                       (from.size > SHORT_TEXT || to.size <= SHORT_TEXT / 4);
    return (struct widening){to.name, .rewrites = !is_in_place};
}
