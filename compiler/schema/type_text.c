/* Types as a spec spells them. */
#include "compiler/schema/type.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/buffer.h"

enum {
    PRINTED_LEVELS = 2,
    MAX_LEVELS = 32,
    MAX_DIGITS = 1000
};

static const char *const names[] = {
    [TYPE_ERROR] = "error",     [TYPE_NULL] = "null",       [TYPE_BOOLEAN] = "boolean",
    [TYPE_INT8] = "int8",       [TYPE_INT16] = "int16",     [TYPE_INT32] = "int32",
    [TYPE_INT64] = "int64",     [TYPE_FLOAT32] = "float32", [TYPE_FLOAT64] = "float64",
    [TYPE_DECIMAL] = "decimal", [TYPE_STRING] = "string",   [TYPE_BYTES] = "bytes",
    [TYPE_DATE] = "date",       [TYPE_TIME] = "time",       [TYPE_TIMESTAMP] = "timestamp",
    [TYPE_UUID] = "uuid",       [TYPE_JSON] = "json",       [TYPE_ARRAY] = "array",
    [TYPE_MAP] = "map",         [TYPE_STRUCT] = "struct",   [TYPE_UNION] = "union",
};

static void print(struct ks_buffer *out, const struct type *type, int level)
{
    ks_puts(out, names[type->kind]);
    if (type->kind == TYPE_DECIMAL && type->precision && !type->any_scale)
        ks_printf(out, "(%d,%d)", type->precision, type->scale);
    if (type_is_scalar(type) || (type->members && level >= PRINTED_LEVELS))
        return;

    ks_putc(out, '<');
    if (type->item) {
        print(out, type->item, level);
    } else if (type->members) {
        ks_each(member, type->members) {
            if (member != type->members->items)
                ks_puts(out, ", ");
            if (type->kind == TYPE_STRUCT)
                ks_printf(out, "%s ", member->name);
            print(out, member->type, level + 1);
        }
    }
    ks_putc(out, '>');
}

const char *type_print(struct compilation *c, const struct type *type)
{
    struct ks_buffer out = {0};
    print(&out, type, 0);
    return ks_buffer_finish(&out, &c->arena);
}

struct parser {
    struct compilation *c;
    const char *at;
    const char *unknown; /* the word that is no type's name */
    int level;
};

static void skip_spaces(struct parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static bool accept(struct parser *p, char mark)
{
    skip_spaces(p);
    return *p->at == mark && p->at++;
}

static const char *parse_word(struct parser *p)
{
    skip_spaces(p);
    size_t size = strcspn(p->at, " \t\r\n<>(),");
    p->at += size;
    return ks_strndup(&p->c->arena, p->at - size, size);
}

/* -1 when there is none. */
static int parse_digit_count(struct parser *p)
{
    const char *word = parse_word(p);
    char *end;
    long count = strtol(word, &end, 10);
    return isdigit((unsigned char)*word) && !*end && count <= MAX_DIGITS ? (int)count : -1;
}

static const struct type *parse_decimal(struct parser *p)
{
    if (!accept(p, '('))
        return type_of(TYPE_DECIMAL);
    int precision = parse_digit_count(p);
    int scale = accept(p, ',') ? parse_digit_count(p) : 0;
    bool valid = precision > 0 && scale >= 0 && accept(p, ')');
    return valid ? type_decimal(p->c, precision, scale) : NULL;
}

static const struct type *parse(struct parser *p);

static const struct type *parse_members(struct parser *p)
{
    struct type *type = type_struct(p->c, NULL);
    do {
        const char *name = parse_word(p);
        const struct type *member = *name && type_member_index(type, name) < 0 ? parse(p) : NULL;
        if (!member)
            return NULL;
        ks_push(&p->c->arena, type->members, {name, .type = member});
    } while (accept(p, ','));
    return type;
}

static const struct type *parse_container(struct parser *p, enum type_kind kind)
{
    if (!accept(p, '<') || ++p->level > MAX_LEVELS)
        return NULL;
    const struct type *inner = kind == TYPE_STRUCT ? parse_members(p) : parse(p);
    p->level--;
    if (!inner || !accept(p, '>'))
        return NULL;
    if (kind == TYPE_STRUCT)
        return inner;
    return kind == TYPE_MAP ? type_map(p->c, type_of(TYPE_STRING), inner) : type_array(p->c, inner);
}

static const struct type *parse(struct parser *p)
{
    const char *word = parse_word(p);
    for (enum type_kind kind = TYPE_BOOLEAN; kind <= TYPE_STRUCT; kind++) {
        if (strcasecmp(word, names[kind]) != 0)
            continue;
        const struct type *type = kind == TYPE_DECIMAL ? parse_decimal(p)
                                  : kind > TYPE_JSON   ? parse_container(p, kind)
                                                       : type_of(kind);
        if (kind == TYPE_TIMESTAMP)
            type = type_timestamp(p->c, KS_MICROS, ZONING_EITHER);
        return type ? type_nullable(p->c, type, true) : NULL;
    }
    p->unknown = *word ? word : NULL;
    return NULL;
}

const struct type *type_parse(struct compilation *c, const char *text, struct span span)
{
    struct parser p = {.c = c, .at = text};
    const struct type *type = parse(&p);
    skip_spaces(&p);
    if (type && !*p.at)
        return type;

    if (p.unknown) {
        struct ks_strings choices = {.items = (const char **)&names[TYPE_BOOLEAN],
                                     .count = TYPE_STRUCT - TYPE_BOOLEAN + 1};
        diag_suggest(c, diag_error(c, span, DIAG_UNKNOWN_TYPE, "unknown type \"%s\"", p.unknown),
                     p.unknown, &choices);
    } else {
        diag_help(c, diag_error(c, span, DIAG_UNKNOWN_TYPE, "\"%s\" is not a whole type", text),
                  "write it like \"decimal(10,2)\", \"array<int64>\" or "
                  "\"struct<a int32, b string>\"; inside {} it needs the quotes");
    }
    return type_of(TYPE_ERROR);
}
