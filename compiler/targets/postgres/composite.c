/* The server reads each field of (1.239,2024-06-01 12:00) as it would read a literal: it rounds to
 * the field's modifier, and takes zones and the order of a date's parts from the session. So the
 * text is taken apart, each field is held to the rules of a column of its type, and it is put
 * together again. A check that has nothing to do returns the very text that it was given. */
#include "compiler/targets/postgres/composite.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/zoning.h"
#include "compiler/targets/postgres/by_text.h"

enum {
    MOST_PARTS = 1600,
    MOST_LEVELS = 32,
};

struct checker {
    struct compilation *c;
    const struct column *column;
    const char *at; /* in the column's parts */
    int level;
};

/* A line of runtime/targets/postgres/parts.h. */
struct part {
    char kind;
    long count;
    struct ks_pg_type type;
};

#define as_text(k, ...) expr_call((k)->c, (k)->column->span, type_of(TYPE_STRING), __VA_ARGS__)

/* A lock may have been edited, so the end of the text is a line too. */
static struct part next_part(struct checker *k)
{
    struct part part = {.kind = *k->at};
    char *name;
    part.count = strtol(k->at + (part.kind != '\0'), &name, 10);
    size_t size = strcspn(name, "\n");
    k->at = name + size + (name[size] != '\0');
    if (ks_pg_type_parse(&k->c->arena, ks_strndup(&k->c->arena, name, size), &part.type))
        ks_pg_type_parse(&k->c->arena, "text", &part.type);
    return part;
}

static const struct expr *as(const struct checker *k, const struct expr *value,
                             const struct type *type)
{
    return cast_to(k->c, value, type, k->column->span);
}

static const struct expr *through(const struct checker *k, const struct expr *text,
                                  const struct type *type)
{
    return as(k, as(k, text, type), type_of(TYPE_STRING));
}

static const struct expr *checked_time(const struct checker *k, const struct ks_pg_type *type,
                                       const struct expr *text)
{
    struct compilation *c = k->c;
    struct span span = k->column->span;
    const struct expr *step = expr_immediate(c, by_text_step(type));
    if (type->wire == KS_PG_TIME)
        return as_text(k, "ks_pg_time_text", as(k, text, type_of(TYPE_TIME)), step);

    bool has_zone = type->wire == KS_PG_TIMESTAMPTZ;
    const struct expr *at = as(k, text, type_of(TYPE_TIMESTAMP));
    at = has_zone ? zoning_to_instant(c, at, c->time_zone, span)
                  : zoning_to_local(c, at, c->time_zone, false, span);
    return as_text(k, "ks_pg_timestamp_text", at, step, expr_immediate(c, has_zone));
}

static const struct expr *checked_scalar(const struct checker *k, const struct ks_pg_type *type,
                                         const struct expr *text)
{
    struct compilation *c = k->c;
    switch (type->wire) {
    case KS_PG_FLOAT4:
        return through(k, text, type_of(TYPE_FLOAT32));
    case KS_PG_NUMERIC:
        return type->precision < 0
                   ? text
                   : through(k, text, type_decimal(c, type->precision, type->scale));
    case KS_PG_VARCHAR:
    case KS_PG_BPCHAR:
        return type->precision < 0
                   ? text
                   : as_text(k, "ks_pg_within_length", text, expr_immediate(c, type->precision));
    case KS_PG_DATE:
        return through(k, text, type_of(TYPE_DATE));
    case KS_PG_TIME:
    case KS_PG_TIMESTAMP:
    case KS_PG_TIMESTAMPTZ:
        return checked_time(k, type, text);
    default:
        return by_text_checked(c, type, text, k->column->span);
    }
}

static const struct expr *refuse(const struct checker *k, const struct part *part)
{
    struct compilation *c = k->c;
    diag_help(c,
              diag_error(c, k->column->span, DIAG_UNCHECKED_TYPE,
                         "column \"%s\" holds %s, whose values the server may round or misread, "
                         "and kspec cannot check them there",
                         k->column->name, part->type.name),
              "change the column's type to text, or exclude the field with `replace_field`");
    return expr_error(c);
}

static const struct expr *checked(struct checker *k, const struct expr *text);

static const struct expr *checked_fields(struct checker *k, long count, const struct expr *text)
{
    struct compilation *c = k->c;
    const struct type *string = type_of(TYPE_STRING);
    const struct expr *whole = expr_string(c, ""), *present = expr_present(c, text);
    bool has_checks = false;

    for (long i = 0; i < count; i++) {
        const struct expr *place = expr_immediate(c, i), *places = expr_immediate(c, count);
        const struct expr *field = expr_call(c, k->column->span, type_nullable(c, string, true),
                                             "ks_pg_record_field", present, place, places);
        const struct expr *safe = checked(k, field);
        has_checks |= safe != field;
        whole = expr_call_on_null(c, k->column->span, string, "ks_pg_record_append", whole, safe,
                                  place, places);
    }
    if (!has_checks)
        return text;
    return expr_if(c, expr_is_null(c, text), expr_null(c, string), whole);
}

static const char *range_over(int wire)
{
    return wire == KS_PG_DATE          ? "daterange"
           : wire == KS_PG_TIMESTAMP   ? "tsrange"
           : wire == KS_PG_TIMESTAMPTZ ? "tstzrange"
                                       : NULL;
}

/* An array or a range within is not taken apart. It passes if its items need no check, or if it is
 * a range that reads as one of PostgreSQL's own. */
static const struct expr *checked_items(struct checker *k, const struct part *part,
                                        const struct expr *text)
{
    struct checker ahead = *k;
    struct ks_pg_type item = next_part(&ahead).type;
    if (checked(k, text) == text)
        return text;
    if (part->kind == 'a' || item.precision >= 0 || !range_over(item.wire))
        return refuse(k, part);
    ks_pg_type_parse(&k->c->arena, range_over(item.wire), &item);
    return by_text_checked(k->c, &item, text, k->column->span);
}

static const struct expr *checked(struct checker *k, const struct expr *text)
{
    struct part part = next_part(k);
    if (part.count <= 0 || text->type->kind == TYPE_ERROR)
        return checked_scalar(k, &part.type, text);
    if (part.count > MOST_PARTS || k->level == MOST_LEVELS)
        return refuse(k, &part);

    k->level++;
    text = part.kind == 'c' ? checked_fields(k, part.count, text) : checked_items(k, &part, text);
    k->level--;
    return text;
}

const struct expr *composite_checked(struct compilation *c, const struct column *column,
                                     const struct expr *text)
{
    return checked(&(struct checker){c, column, column->live->parts, 0}, text);
}
