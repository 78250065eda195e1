/* Building and comparing types. */
#include "compiler/schema/type.h"

#include <string.h>

#include "runtime/base/map.h"

const struct type *type_of(enum type_kind kind)
{
#define PLAIN(k) [k] = {.kind = (k) }
    static const struct type types[] = {
        PLAIN(TYPE_ERROR),
        [TYPE_NULL] = {.kind = TYPE_NULL, .nullable = true},
        PLAIN(TYPE_BOOLEAN),
        PLAIN(TYPE_INT8),
        PLAIN(TYPE_INT16),
        PLAIN(TYPE_INT32),
        PLAIN(TYPE_INT64),
        PLAIN(TYPE_FLOAT32),
        PLAIN(TYPE_FLOAT64),
        [TYPE_DECIMAL] = {.kind = TYPE_DECIMAL, .any_scale = true},
        PLAIN(TYPE_STRING),
        PLAIN(TYPE_BYTES),
        PLAIN(TYPE_DATE),
        [TYPE_TIME] = {.kind = TYPE_TIME, .unit = KS_MICROS},
        [TYPE_TIMESTAMP] = {.kind = TYPE_TIMESTAMP, .unit = KS_MICROS},
        PLAIN(TYPE_UUID),
        PLAIN(TYPE_JSON),
    };
#undef PLAIN
    return &types[kind < KS_COUNT(types) ? kind : TYPE_ERROR];
}

const struct type type_untyped = {.kind = TYPE_JSON, .nullable = true, .open = true};

struct type *type_copy(struct compilation *c, const struct type *type)
{
    return ks_copy(&c->arena, type, sizeof *type);
}

const struct type *type_nullable(struct compilation *c, const struct type *type, bool nullable)
{
    if (type->nullable == nullable || type->kind == TYPE_NULL)
        return type;
    struct type *copy = type_copy(c, type);
    copy->nullable = nullable;
    return copy;
}

const struct type *type_decimal(struct compilation *c, int precision, int scale)
{
    return type_copy(c,
                     &(struct type){.kind = TYPE_DECIMAL, .precision = precision, .scale = scale});
}

const struct type *type_in_unit(struct compilation *c, enum type_kind kind, enum ks_unit unit)
{
    return type_copy(c, &(struct type){.kind = kind, .unit = unit});
}

const struct type *type_timestamp(struct compilation *c, enum ks_unit unit, enum zoning zoning)
{
    return type_copy(c, &(struct type){.kind = TYPE_TIMESTAMP, .unit = unit, .zoning = zoning});
}

const struct type *type_instant(struct compilation *c, enum ks_unit unit)
{
    return type_copy(c, &(struct type){.kind = TYPE_TIMESTAMP, .unit = unit, .says_instant = true});
}

const struct type *type_timestamp_like(struct compilation *c, const struct type *like,
                                       enum ks_unit unit)
{
    struct type *type = type_copy(c, type_timestamp(c, unit, like->zoning));
    type->says_instant = like->says_instant;
    return type;
}

const struct type *type_array(struct compilation *c, const struct type *item)
{
    return type_copy(c, &(struct type){.kind = TYPE_ARRAY, .item = item});
}

const struct type *type_map(struct compilation *c, const struct type *key, const struct type *item)
{
    return type_copy(c, &(struct type){.kind = TYPE_MAP, .key = key, .item = item});
}

struct type *type_struct(struct compilation *c, const char *name)
{
    struct members *members = ks_new(&c->arena, struct members);
    return type_copy(c, &(struct type){.kind = TYPE_STRUCT, .name = name, .members = members});
}

int type_member_index(const struct type *type, const char *name)
{
    for (size_t i = 0; type->members && i < type->members->count; i++)
        if (strcmp(type->members->items[i].name, name) == 0)
            return (int)i;
    return -1;
}

bool type_is_called(const char *name, const char *wanted)
{
    if (!name || strlen(name) < strlen(wanted))
        return false;
    const char *end = name + strlen(name) - strlen(wanted);
    return strcmp(end, wanted) == 0 && (end == name || end[-1] == '.');
}

bool type_is_integer(const struct type *type)
{
    return type->kind >= TYPE_INT8 && type->kind <= TYPE_INT64;
}

bool type_is_float(const struct type *type)
{
    return type->kind == TYPE_FLOAT32 || type->kind == TYPE_FLOAT64;
}

bool type_is_number(const struct type *type)
{
    return type_is_integer(type) || type_is_float(type) || type->kind == TYPE_DECIMAL;
}

bool type_is_temporal(const struct type *type)
{
    return type->kind == TYPE_DATE || type->kind == TYPE_TIME || type->kind == TYPE_TIMESTAMP;
}

bool type_is_scalar(const struct type *type)
{
    return type->kind <= TYPE_JSON;
}

bool type_is_string_map(const struct type *type)
{
    return type->kind == TYPE_MAP && type->key->kind == TYPE_STRING && !type->key->nullable;
}

/* What a walk has met already: structs, or pairs of them. */
struct visits {
    struct ks_arena arena;
    struct ks_map seen;
};

static bool is_revisit(struct visits *visits, const struct members *a, const struct members *b)
{
    const struct members *pair[] = {a, b};
    if (ks_map_get(&visits->seen, (const void *)pair, sizeof pair))
        return true;
    ks_map_put(&visits->seen, &visits->arena, (const void *)pair, sizeof pair, a);
    return false;
}

static bool contains(const struct type *type, const struct members *wanted, struct visits *visits)
{
    while (type->item)
        type = type->item;
    if (!type->members)
        return false;
    if (is_revisit(visits, type->members, NULL))
        return type->members == wanted;

    ks_each(member, type->members)
        if (contains(member->type, wanted, visits))
            return true;
    return false;
}

bool type_is_recursive(struct compilation *c, const struct type *type)
{
    (void)c;
    struct visits visits = {0};
    bool recurs = type->kind == TYPE_STRUCT && contains(type, type->members, &visits);
    ks_arena_free(&visits.arena);
    return recurs;
}

static bool equal(const struct type *a, const struct type *b, struct visits *visits);

/* A pair that was met before is equal unless found otherwise, which ends the whole comparison. */
static bool members_equal(const struct members *a, const struct members *b, struct visits *visits)
{
    if (a->count != b->count)
        return false;
    if (a == b || is_revisit(visits, a, b))
        return true;

    for (size_t i = 0; i < a->count; i++)
        if (strcmp(a->items[i].name, b->items[i].name) != 0 ||
            !equal(a->items[i].type, b->items[i].type, visits))
            return false;
    return true;
}

static bool equal(const struct type *a, const struct type *b, struct visits *visits)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case TYPE_DECIMAL:
        return a->precision == b->precision && a->scale == b->scale && a->any_scale == b->any_scale;
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
        return a->unit == b->unit;
    case TYPE_ARRAY:
        return equal(a->item, b->item, visits);
    case TYPE_MAP:
        return equal(a->key, b->key, visits) && equal(a->item, b->item, visits);
    case TYPE_STRUCT:
    case TYPE_UNION:
        return members_equal(a->members, b->members, visits);
    default:
        return true;
    }
}

bool type_equal(const struct type *a, const struct type *b)
{
    struct visits visits = {0};
    bool same = equal(a, b, &visits);
    ks_arena_free(&visits.arena);
    return same;
}

/* In these joins, a's kind is not after b's. */
static const struct type *join_numbers(struct compilation *c, const struct type *a,
                                       const struct type *b)
{
    if (b->kind == TYPE_DECIMAL) {
        bool alike = a->kind == TYPE_DECIMAL && a->scale == b->scale && !a->any_scale &&
                     !b->any_scale && a->precision && b->precision;
        if (!alike)
            return type_of(TYPE_DECIMAL);
        return type_decimal(c, a->precision > b->precision ? a->precision : b->precision, a->scale);
    }
    bool needs_more_digits = b->kind == TYPE_FLOAT32 && a->kind > TYPE_INT16;
    return type_of(needs_more_digits ? TYPE_FLOAT64 : b->kind);
}

static const struct type *join_unlike(struct compilation *c, const struct type *a,
                                      const struct type *b)
{
    if (type_is_number(a) && type_is_number(b))
        return join_numbers(c, a, b);
    if (a->kind == b->kind && (a->kind == TYPE_TIME || a->kind == TYPE_TIMESTAMP))
        return a->unit > b->unit ? a : b;
    if (a->kind == TYPE_DATE && b->kind == TYPE_TIMESTAMP)
        return b;
    if (a->kind == TYPE_STRING && b->kind == TYPE_UUID)
        return a;
    if (a->kind == TYPE_STRING && b->kind == TYPE_BYTES)
        return b;
    if (a->kind == TYPE_ARRAY && b->kind == TYPE_ARRAY) {
        const struct type *item = type_join(c, a->item, b->item);
        return item ? type_array(c, item) : NULL;
    }
    return a->kind >= TYPE_JSON || b->kind == TYPE_UNION ? type_of(TYPE_JSON) : NULL;
}

/* `a` may be a date, which names no zone. */
static const struct type *join_zonings(struct compilation *c, const struct type *joined,
                                       const struct type *a, const struct type *b)
{
    enum zoning first = a->kind == TYPE_DATE ? ZONING_LOCAL : a->zoning;
    struct type *type = type_copy(c, joined);
    type->zoning = first == b->zoning ? first : ZONING_EITHER;
    type->says_instant = (a->says_instant && (b->says_instant || b->zoning != ZONING_LOCAL)) ||
                         (b->says_instant && first != ZONING_LOCAL);
    return type;
}

const struct type *type_join(struct compilation *c, const struct type *a, const struct type *b)
{
    if (a->kind > b->kind)
        return type_join(c, b, a);
    if (a->kind == TYPE_ERROR)
        return a;

    bool alike = a->kind == TYPE_NULL || (a->kind != TYPE_ARRAY && type_equal(a, b));
    const struct type *joined = alike ? b : join_unlike(c, a, b);
    if (!joined)
        return NULL;
    if (joined->kind == TYPE_TIMESTAMP && a->kind != TYPE_NULL)
        joined = join_zonings(c, joined, a, b);

    /* A logical type's name says what the values mean, which has to be true of both. */
    bool same_name = a->name && joined->name && strcmp(a->name, joined->name) == 0;
    if (joined->name && !same_name && a->kind != TYPE_NULL && type_is_scalar(joined)) {
        struct type *plain = type_copy(c, joined);
        plain->name = NULL;
        joined = plain;
    }
    return type_nullable(c, joined, a->nullable || b->nullable);
}
