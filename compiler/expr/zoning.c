#include "compiler/expr/zoning.h"

#include <string.h>

static const struct expr *unit_of(struct compilation *c, const struct expr *at)
{
    return expr_unit(c, at->type->unit);
}

static const struct expr *labelled(struct compilation *c, const struct expr *at, enum zoning zoning)
{
    return expr_retype(c, at, type_timestamp(c, at->type->unit, zoning));
}

static const struct expr *table_of(struct compilation *c, const struct zone *zone)
{
    return expr_literal(c, type_of(TYPE_BYTES), zone->table);
}

static bool is_utc(const struct zone *zone)
{
    return zone->is_fixed && !zone->offset;
}

static const struct expr *is_instant(struct compilation *c, const struct expr *at, struct span span)
{
    if (at->type->zoning != ZONING_EITHER)
        return expr_boolean(c, at->type->zoning == ZONING_INSTANT);
    return expr_call(c, span, type_of(TYPE_BOOLEAN), "ks_timestamp_is_instant", at);
}

const struct expr *zoning_to_instant(struct compilation *c, const struct expr *at,
                                     const struct zone *zone, struct span span)
{
    const struct type *instant = type_timestamp(c, at->type->unit, ZONING_INSTANT);
    if (at->type->zoning == ZONING_INSTANT)
        return at;
    if (zone ? is_utc(zone) : at->kind == EXPR_LITERAL || at->kind == EXPR_NULL)
        return labelled(c, at, ZONING_INSTANT);
    if (!zone && at->type->zoning == ZONING_LOCAL)
        return NULL;
    if (!zone)
        return expr_call(c, span, instant, "ks_instant_only", at, unit_of(c, at));
    return expr_if(
        c, is_instant(c, at, span), labelled(c, at, ZONING_INSTANT),
        expr_call(c, span, instant, "ks_local_to_instant", at, table_of(c, zone), unit_of(c, at)));
}

const struct expr *zoning_convert(struct compilation *c, const struct expr *at,
                                  const struct zone *zone, struct span span)
{
    enum ks_unit unit = at->type->unit;
    if (at->kind == EXPR_LITERAL && at->type->zoning == ZONING_EITHER)
        at = expr_literal(
            c, type_timestamp(c, unit, at->literal.scale ? ZONING_LOCAL : ZONING_INSTANT),
            (struct ks_value){.i = at->literal.i});

    const struct type *either = type_timestamp(c, unit, ZONING_EITHER);
    const struct type *type = at->type->zoning == ZONING_LOCAL ? type_instant(c, unit)
                              : at->type->zoning == ZONING_INSTANT
                                  ? type_timestamp(c, unit, ZONING_LOCAL)
                                  : either;
    return expr_call(c, span, type, "ks_at_time_zone", zoning_widen(c, at, either),
                     table_of(c, zone), expr_string(c, zone->name), unit_of(c, at),
                     expr_immediate(c, false));
}

/* If AT TIME ZONE makes the value, the same with its `distinct` set. */
static const struct expr *kept_distinct(struct compilation *c, const struct expr *at)
{
    const struct expr *call = expr_unguarded(at);
    if (call->kind != EXPR_CALL || strcmp(call->name, "ks_at_time_zone") != 0)
        return at;
    const struct expr *const *args = call->args.items;
    return expr_if(c, expr_is_null(c, at), expr_null(c, call->type),
                   expr_call(c, call->span, call->type, call->name, args[0], args[1], args[2],
                             args[3], expr_immediate(c, true)));
}

const struct expr *zoning_to_local(struct compilation *c, const struct expr *at,
                                   const struct zone *zone, bool distinct, struct span span)
{
    if (distinct)
        at = kept_distinct(c, at);
    if (!zone || is_utc(zone))
        return at;
    const struct expr *shown =
        expr_call(c, span, type_timestamp(c, at->type->unit, ZONING_LOCAL), "ks_instant_to_local",
                  at, table_of(c, zone), unit_of(c, at), expr_immediate(c, distinct));
    return expr_if(c, is_instant(c, at, span), shown, labelled(c, at, ZONING_LOCAL));
}

const struct expr *zoning_ask(struct compilation *c, struct diagnostic *error)
{
    diag_help(c, error,
              "under sink, name the zone that it is in, such as `time_zone: UTC` or Europe/Oslo");
    return expr_error(c);
}

const struct expr *zoning_for_epoch(struct compilation *c, const struct expr *value,
                                    struct span span)
{
    bool is_placed = c->time_zone && value->type->kind == TYPE_TIMESTAMP;
    return is_placed ? zoning_to_instant(c, value, c->time_zone, span) : value;
}

const struct expr *zoning_for_text(struct compilation *c, const struct expr *value)
{
    const struct type *type = value->type;
    if (!c->time_zone || is_utc(c->time_zone) || type->kind != TYPE_TIMESTAMP ||
        type->zoning == ZONING_LOCAL)
        return NULL;
    return zoning_widen(c, value, type_timestamp(c, type->unit, ZONING_EITHER));
}

/* Two local times are compared as they are, so that no hour is in doubt without need. */
static const struct expr *facing(struct compilation *c, const struct expr *at,
                                 const struct expr *other, struct span span)
{
    if (at->type->zoning == ZONING_INSTANT || other->type->zoning == ZONING_LOCAL)
        return at;

    const struct expr *instant = zoning_to_instant(c, at, c->time_zone, span);
    if (!instant)
        return zoning_ask(
            c, diag_error(c, span, DIAG_ZONE_UNSAID, "this compares a local time with an instant"));
    return expr_if(c, is_instant(c, other, span), instant, labelled(c, at, ZONING_INSTANT));
}

static bool is_surely_instant(const struct expr *at)
{
    return at->type->zoning == ZONING_INSTANT && at->kind != EXPR_LITERAL;
}

/* Without a zone, only what is sure to be an instant asks the same of the other side. */
void zoning_align(struct compilation *c, const struct expr **a, const struct expr **b,
                  struct span span)
{
    const struct expr *first = *a, *second = *b;
    if (!c->time_zone && !is_surely_instant(first) && !is_surely_instant(second))
        return;
    *a = facing(c, first, second, span);
    *b = facing(c, second, first, span);
}

const struct expr *zoning_widen(struct compilation *c, const struct expr *value,
                                const struct type *type)
{
    if (value->type->kind != TYPE_TIMESTAMP || value->type->zoning == type->zoning)
        return value;
    return expr_call(c, value->span, type_timestamp_like(c, type, value->type->unit),
                     "ks_timestamp_mark", value,
                     expr_immediate(c, value->type->zoning == ZONING_LOCAL));
}

static bool adapts(struct compilation *c, const struct expr *at)
{
    return at->kind == EXPR_NULL || (at->kind == EXPR_LITERAL && !c->time_zone);
}

static const struct expr *like(struct compilation *c, const struct expr *at,
                               const struct type *type)
{
    return expr_retype(c, at, type_timestamp_like(c, type, at->type->unit));
}

void zoning_unify(struct compilation *c, const struct expr **a, const struct expr **b)
{
    if ((*a)->type->zoning == (*b)->type->zoning)
        return;
    if (adapts(c, *a))
        *a = like(c, *a, (*b)->type);
    else if (adapts(c, *b))
        *b = like(c, *b, (*a)->type);

    const struct type *both = type_join(c, (*a)->type, (*b)->type);
    *a = zoning_widen(c, *a, both);
    *b = zoning_widen(c, *b, both);
}

const struct expr *zoning_of_constant(struct compilation *c, const struct expr *at,
                                      const struct type *to)
{
    if (at->kind != EXPR_LITERAL)
        return at;

    struct type *type = type_copy(c, type_timestamp_like(c, to, to->unit));
    if (c->time_zone && at->type->zoning == ZONING_EITHER)
        type->zoning = at->literal.scale ? ZONING_LOCAL : ZONING_INSTANT;
    else if (c->time_zone)
        type->zoning = at->type->zoning;
    else if (to->zoning == ZONING_INSTANT && !to->says_instant)
        type->zoning = ZONING_EITHER; /* so that what is computed from it asks for no zone */

    /* Generated code drops this mark. Only AT TIME ZONE reads it. */
    bool is_local = at->type->zoning == ZONING_LOCAL || at->literal.scale;
    return expr_literal(
        c, type,
        (struct ks_value){.i = at->literal.i, .scale = is_local && type->zoning == ZONING_EITHER});
}
