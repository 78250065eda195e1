#include "compiler/targets/tile38/argument.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/lookup.h"
#include "runtime/targets/tile38/abi.h"

struct argument {
    struct compilation *c;
    const struct word *word;
    const struct expr *value;
};

/* After `flatten`, a dotted name is one field. */
static const struct expr *follow(struct compilation *c, const struct word *word,
                                 const struct expr *value)
{
    for (const char *step = word->path; value; step += strcspn(step, ".") + 1) {
        size_t size = type_member_index(value->type, step) >= 0 ? strlen(step) : strcspn(step, ".");
        size_t start = (size_t)(step - word->text);
        value = lookup_field(c, value, ks_strndup(&c->arena, step, size),
                             node_span_within(word->node, start, start + size));
        if (!step[size])
            break;
    }
    return value ? value : expr_null(c, type_of(TYPE_NULL));
}

const struct expr *argument_value(struct compilation *c, const struct word *word,
                                  const struct record *record)
{
    if (word->path)
        return follow(c, word, record->value);
    return word->sql ? sql_value(c, word->sql, record) : expr_string(c, word->text);
}

static const struct expr *mistyped(const struct argument *a, const char *wanted)
{
    diag_help(a->c,
              diag_error(a->c, a->word->node->span, DIAG_TEMPLATE_TYPE,
                         "%s is %s, where SET takes %s", a->word->text,
                         type_print(a->c, a->value->type), wanted),
              "name another field, or convert this one with `cast`");
    return expr_error(a->c);
}

/* A literal's check runs now, so that it fails in `check` and costs nothing later. */
static const struct expr *settled(const struct argument *a, const struct type *type,
                                  const struct ks_record *rec, const struct ks_value *result,
                                  bool valid)
{
    if (valid)
        return expr_literal(a->c, type, *result);
    diag_error(a->c, a->word->node->span, DIAG_TEMPLATE_TYPE, "%s", rec->cause)->help =
        a->word->role == ROLE_FIELD_NAME ? "give the field another name"
                                         : "a field of the record is written event.NAME";
    return expr_error(a->c);
}

#define checked(a, kind, function, value) checked_by((a), (kind), #function, function, (value))

static const struct expr *checked_by(const struct argument *a, enum type_kind kind,
                                     const char *name, int (*check)(KS_CAST),
                                     const struct expr *value)
{
    if (value->kind != EXPR_LITERAL)
        return expr_call(a->c, a->word->node->span, type_of(kind), name, value);
    struct ks_record rec = {.scratch = &a->c->arena};
    struct ks_value result = {0};
    return settled(a, type_of(kind), &rec, &result, check(&rec, &result, &value->literal));
}

static const struct expr *within(const struct argument *a, const struct expr *number,
                                 enum ks_tile38_range range)
{
    if (number->kind != EXPR_LITERAL)
        return expr_call(a->c, a->word->node->span, type_of(TYPE_FLOAT64), "ks_tile38_within",
                         number, expr_immediate(a->c, range));
    struct ks_record rec = {0};
    struct ks_value result = {0};
    return settled(a, number->type, &rec, &result,
                   ks_tile38_within(&rec, &result, &number->literal, range));
}

static const struct expr *as_text(const struct argument *a, const struct expr *value)
{
    return cast_to(a->c, value, type_of(TYPE_STRING), a->word->node->span);
}

static bool is_untyped(const struct argument *a)
{
    return a->value->type->kind == TYPE_JSON || (!a->word->path && !a->word->sql);
}

static const struct expr *as_number(const struct argument *a, enum ks_tile38_range range)
{
    if (type_is_float(a->value->type))
        return within(a, expr_retype(a->c, a->value, type_of(TYPE_FLOAT64)), range);
    if (!type_is_number(a->value->type) && !is_untyped(a))
        return mistyped(a, "a number");
    return within(a, checked(a, TYPE_FLOAT64, ks_tile38_number, as_text(a, a->value)), range);
}

static const struct expr *as_maximum(const struct argument *a, enum ks_tile38_range range,
                                     const struct record *record)
{
    const struct word *before = a->word - 2;
    struct argument least = {a->c, before, argument_value(a->c, before, record)};
    if (least.value->kind == EXPR_NULL)
        return least.value;
    return expr_call(a->c, a->word->node->span, type_of(TYPE_FLOAT64), "ks_tile38_not_below",
                     as_number(a, range), as_number(&least, range));
}

static const struct expr *as_field_value(const struct argument *a)
{
    const struct type *type = a->value->type;
    if (!a->word->path && !a->word->sql)
        return a->value; /* the template's own word, for the server to type */
    if (type_is_float(type))
        return as_text(a, expr_retype(a->c, as_number(a, KS_TILE38_FINITE), type));
    if (type_is_number(type) || type->kind == TYPE_BOOLEAN)
        return as_text(a, a->value);
    if (type->kind >= TYPE_JSON)
        return checked(a, TYPE_STRING, ks_tile38_field_json, expr_json(a->c, a->value));
    return checked(a, TYPE_STRING, ks_tile38_field_text, as_text(a, a->value));
}

static const struct expr *as_document(const struct argument *a)
{
    return as_text(a, type_is_scalar(a->value->type) ? a->value : expr_json(a->c, a->value));
}

static const struct expr *as_geojson(const struct argument *a)
{
    enum type_kind kind = a->value->type->kind;
    if (kind != TYPE_STRING && kind != TYPE_BYTES && (kind < TYPE_JSON || kind == TYPE_ARRAY))
        return mistyped(a, "GeoJSON, as a struct or as text");
    return checked(a, TYPE_STRING, ks_tile38_geojson, as_document(a));
}

const struct expr *argument_name(struct compilation *c, const struct word *word,
                                 const struct expr *value)
{
    struct argument a = {c, word, value};
    if (!type_is_scalar(value->type))
        return mistyped(&a, "a name");
    if (word->role == ROLE_FIELD_NAME)
        return checked(&a, TYPE_STRING, ks_tile38_field_name, as_text(&a, value));
    return checked(&a, TYPE_STRING, ks_tile38_name, as_text(&a, value));
}

const struct expr *argument_text(struct compilation *c, const struct word *word,
                                 const struct record *record)
{
    struct argument a = {c, word, argument_value(c, word, record)};
    if (a.value->kind == EXPR_NULL)
        return a.value;
    switch (word->role) {
    case ROLE_KEYWORD:
        return a.value;
    case ROLE_KEY:
    case ROLE_ID:
    case ROLE_FIELD_NAME:
        return argument_name(c, word, a.value);
    case ROLE_FIELD_VALUE:
        return as_field_value(&a);
    case ROLE_LIFETIME:
        return as_text(&a, as_number(&a, KS_TILE38_LIFETIME));
    case ROLE_LATITUDE:
        return as_text(&a, as_number(&a, KS_TILE38_LATITUDE));
    case ROLE_LONGITUDE:
        return as_text(&a, as_number(&a, KS_TILE38_LONGITUDE));
    case ROLE_ALTITUDE:
        return as_text(&a, as_number(&a, KS_TILE38_FINITE));
    case ROLE_MAX_LATITUDE:
        return as_text(&a, as_maximum(&a, KS_TILE38_LATITUDE, record));
    case ROLE_MAX_LONGITUDE:
        return as_text(&a, as_maximum(&a, KS_TILE38_LONGITUDE, record));
    case ROLE_GEOHASH:
        if (a.value->type->kind != TYPE_STRING && !is_untyped(&a))
            return mistyped(&a, "a geohash");
        return checked(&a, TYPE_STRING, ks_tile38_geohash, as_text(&a, a.value));
    case ROLE_GEOJSON:
        return as_geojson(&a);
    case ROLE_STRING:
        return as_document(&a);
    }
    return NULL;
}
