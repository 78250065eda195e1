/* Debezium's types that stand for one of PostgreSQL's, and how each becomes that type's text. */
#include "compiler/targets/postgres/by_text.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/written.h"
#include "compiler/schema/kind_set.h"
#include "compiler/schema/logical.h"

#define GEOMETRY DEBEZIUM_DATA "geometry."
#define TIMETZ "time with time zone"

struct conversion {
    struct compilation *c;
    struct span span;
    const struct ks_pg_type *type;
    const struct expr *value;
    const char *pattern;
};

#define as_text(to, ...) expr_call((to)->c, (to)->span, type_of(TYPE_STRING), __VA_ARGS__)

/* NULL unless the struct has such a member: a schema can give any type one of these names. */
static const struct expr *member(const struct conversion *to, const struct expr *parent,
                                 const char *name, unsigned kinds)
{
    const struct expr *found = parent ? expr_field(to->c, parent, name) : NULL;
    return found && kinds >> found->type->kind & 1 ? found : NULL;
}

static const struct expr *from_micros(const struct conversion *to)
{
    return as_text(to, "ks_pg_duration", to->value, expr_unit(to->c, KS_MICROS));
}

static const struct expr *from_nanos(const struct conversion *to)
{
    return as_text(to, "ks_pg_duration", to->value, expr_unit(to->c, KS_NANOS));
}

/* The bytes do not say how many bits there are, so the column has to. */
static const struct expr *from_bits(const struct conversion *to)
{
    if (to->type->precision < 1)
        return NULL;
    return as_text(to, "ks_pg_bits", to->value, expr_immediate(to->c, to->type->precision));
}

static const struct expr *from_wkb(const struct conversion *to)
{
    const struct expr *wkb = member(to, to->value, "wkb", KIND(BYTES));
    const struct expr *srid = member(to, to->value, "srid", INTEGERS);
    if (!wkb || !srid)
        return NULL;
    return expr_lift(
        to->c, to->value,
        expr_call_on_null(to->c, to->span, type_of(TYPE_STRING), "ks_pg_geometry", wkb, srid));
}

static const struct expr *from_sparse(const struct conversion *to)
{
    const struct expr *items = member(to, to->value, "vector", KIND(MAP));
    const struct expr *dimensions = member(to, to->value, "dimensions", INTEGERS);
    if (!items || !dimensions)
        return NULL;
    return as_text(to, "ks_pg_sparse_vector", expr_json(to->c, items), dimensions);
}

/* In a pattern, a word is the member of that name, or of the member `center`. */
static const struct expr *from_pattern(const struct conversion *to)
{
    static const char punctuation[] = "(){}<>,";
    struct compilation *c = to->c;
    const struct expr *center = member(to, to->value, "center", KIND(STRUCT));
    const struct expr *text = NULL;

    for (const char *at = to->pattern; *at;) {
        size_t marks = strspn(at, punctuation), size = marks ? marks : strcspn(at, punctuation);
        const char *word = ks_strndup(&c->arena, at, size);
        const struct expr *piece =
            marks ? expr_string(c, word) : member(to, to->value, word, NUMBERS);
        piece = piece ? piece : member(to, center, word, NUMBERS);
        if (!piece)
            return NULL;
        piece = cast_to(c, piece, type_of(TYPE_STRING), to->span);
        text = text ? as_text(to, "ks_text_append", text, piece) : piece;
        at += size;
    }
    return text;
}

static const struct counterpart {
    const char *logical, *column;
    enum type_kind kind;
    bool is_default; /* the others need an extension or a length, or would drop an SRID */
    const struct expr *(*convert)(const struct conversion *to); /* NULL: it is that text already */
    const char *pattern;
} counterparts[] = {
    {DEBEZIUM_TIME "ZonedTime", TIMETZ, TYPE_STRING, .is_default = true},
    {DEBEZIUM_TIME "StructuredZonedTime", TIMETZ, TYPE_STRING, .is_default = true},
    {DEBEZIUM_TIME "Interval", "interval", TYPE_STRING, .is_default = true},
    {DEBEZIUM_TIME "StructuredDuration", "interval", TYPE_STRING, .is_default = true},
    {DEBEZIUM_TIME "MicroDuration", "interval", TYPE_INT64, true, .convert = from_micros},
    {DEBEZIUM_TIME "NanoDuration", "interval", TYPE_INT64, true, .convert = from_nanos},
    {DEBEZIUM_DATA "Bits", "\"bit\"", TYPE_BYTES, .convert = from_bits},
    {DEBEZIUM_DATA "SparseDoubleVector", "sparsevec", TYPE_STRUCT, .convert = from_sparse},
    {GEOMETRY "Geometry", "geometry", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Geometry", "geography", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Geography", "geometry", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Geography", "geography", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Point", "geometry", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Point", "geography", TYPE_STRUCT, .convert = from_wkb},
    {GEOMETRY "Point", "point", TYPE_STRUCT, .convert = from_pattern, "(x,y)"},
    {GEOMETRY "Circle", "circle", TYPE_STRUCT, .convert = from_pattern, "<(x,y),radius>"},
    {GEOMETRY "Line", "line", TYPE_STRUCT, .convert = from_pattern, "{a,b,c}"},
};

static bool stands_for(const struct counterpart *counterpart, const struct type *type)
{
    return type->kind == counterpart->kind && type->name &&
           strcmp(type->name, counterpart->logical) == 0;
}

const char *debezium_default_type(const struct type *type)
{
    for (size_t i = 0; i < KS_COUNT(counterparts); i++)
        if (counterparts[i].is_default && stands_for(&counterparts[i], type))
            return counterparts[i].column;
    return NULL;
}

const struct expr *debezium_as_text(struct compilation *c, const struct ks_pg_type *type,
                                    const struct expr *value, struct span span)
{
    /* It has no name of its own: Debezium sends it as JSON, or as a map. */
    bool is_object = value->type->kind == TYPE_MAP || value->type->kind == TYPE_JSON;
    if (is_object && by_text_is(type, "hstore"))
        return expr_call(c, span, type_of(TYPE_STRING), "ks_pg_hstore", expr_json(c, value));
    const struct expr *ticks = by_text_is(type, "interval") ? written_ticks(c, value) : NULL;
    if (ticks)
        return expr_call(c, span, type_of(TYPE_STRING), "ks_pg_duration", ticks,
                         expr_unit(c, value->type->unit));

    for (size_t i = 0; i < KS_COUNT(counterparts); i++) {
        const struct counterpart *each = &counterparts[i];
        if (each->convert && stands_for(each, value->type) && by_text_is(type, each->column))
            return each->convert(&(struct conversion){c, span, type, value, each->pattern});
    }
    return NULL;
}
