/* Sorts a record into the first route that takes it. What a record's name or a spelled-out topic
 * decides costs nothing at run time. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/loop.h"
#include "compiler/expr/unreliable.h"
#include "compiler/expr/variable.h"
#include "compiler/plan/delete_when.h"
#include "compiler/plan/fan_out.h"
#include "compiler/plan/for_each.h"
#include "compiler/plan/hiding.h"
#include "compiler/plan/outline.h"
#include "compiler/plan/route_by.h"
#include "compiler/plan/unchanged.h"
#include "compiler/sql/sql.h"
#include "runtime/base/variable.h"

struct routes routes_read(struct compilation *c, const struct spec *spec)
{
    struct routes routes = {0};
    ks_each(given, &spec->route_list) {
        struct route route = {.spec = given};
        route.label = given->name.value ? ks_format(&c->arena, "route \"%s\"", given->name.value)
                                        : ks_format(&c->arena, "route %zu", routes.count + 1);
        if (given->when)
            route.when = sql_parse(c, given->when);
        if (given->for_each) {
            route.for_each = sql_parse_levels(c, given->for_each);
            route.when = sql_split_condition(c, route.when, &route.item_tests);
        }
        if (given->delete_when)
            route.delete_when = sql_parse(c, given->delete_when);
        if (given->route_by.name)
            route.route_by = sql_parse(c, given->route_by.name);
        if (given->extract)
            ks_each(pair, &given->extract->pairs)
                ks_push(&c->arena, &route.extracts,
                        {variable_refuse(c, pair->key->text, pair->key->span, "a column's name"),
                         sql_parse(c, pair->value), pair->value->span});
        ks_push(&c->arena, &routes, route);
    }
    return routes;
}

const struct expr *lower_topic_is(struct lowering *l, const struct text *wanted,
                                  const struct expr *topic)
{
    struct compilation *c = l->c;
    const char *literal = topic->kind == EXPR_LITERAL
                              ? ks_strndup(&c->arena, topic->literal.p, topic->literal.size)
                              : NULL;
    if (ks_has_variables(wanted->value)) {
        const struct stream *stream = l->stream;
        bool is_own = topic->kind == EXPR_METADATA ||
                      (literal && stream->name && strcmp(literal, stream->name) == 0);
        const struct text *listed = l->plan->spec->source.topics.items;
        return expr_boolean(c, is_own && stream->topic >= 0 &&
                                   strcmp(listed[stream->topic].value, wanted->value) == 0);
    }
    if (literal)
        return expr_boolean(c, strcmp(literal, wanted->value) == 0);
    return expr_call_on_null(c, wanted->node->span, type_of(TYPE_BOOLEAN), "ks_is_text", topic,
                             expr_string(c, wanted->value));
}

static const struct expr *topic_holds(struct lowering *l, const struct route *route,
                                      const struct record *record)
{
    const struct expr *yes = expr_boolean(l->c, true), *holds = NULL;
    ks_each(wanted, &route->spec->topic) {
        const struct expr *is = lower_topic_is(l, wanted, record->topic);
        bool alone = !holds || expr_is_never_true(holds);
        holds = alone ? is : expr_if(l->c, is, yes, holds);
    }
    return holds ? holds : yes;
}

static bool record_holds(const struct route *route, const struct type *type)
{
    ks_each(wanted, &route->spec->record)
        if (type_is_called(type->name, wanted->value))
            return true;
    return !route->spec->record.count;
}

const struct expr *route_holds(struct lowering *l, const struct route *route,
                               const struct record *record)
{
    const struct expr *no = expr_boolean(l->c, false);
    const struct expr *topic = topic_holds(l, route, record);
    if (!record_holds(route, record->value->type) || expr_is_never_true(topic))
        return no;
    if (!route->when)
        return topic;
    const struct expr *when = sql_condition(l->c, route->when, record);
    return expr_is_never_true(when) ? no : expr_if(l->c, topic, when, no);
}

static const struct expr *extracted(struct lowering *l, const struct route *route,
                                    const struct record *record)
{
    struct fields fields = {0};
    ks_each(extract, &route->extracts) {
        const struct expr *value = sql_value(l->c, extract->sql, record);
        if (value->type->kind == TYPE_JSON && value->type->open)
            value = cast_to(l->c, value, type_of(TYPE_STRING), extract->span);
        ks_push(&l->c->arena, &fields, {extract->name, value});
    }
    return expr_struct(l->c, NULL, &fields);
}

static const struct step *lower_fields(struct lowering *l, struct record record)
{
    const struct record arrived = record;
    const struct route *route = l->route;
    const struct expr *own = record.loop && record.loop->layout ? record.loop->item : record.value;
    l->forks = 0;
    l->decoded = route->spec->extract && !record.is_tombstone ? own : NULL;
    record.value = l->decoded ? extracted(l, route, &record) : own;
    if (l->decoded)
        hiding_note_extract(l, &record);
    return route->route_by ? lower_route_by(l, &arrived, record) : lower_transforms(l, record);
}

/* Children that are replaced go all at once: see for_each.c. */
const struct step *lower_extract(struct lowering *l, struct record record)
{
    const struct spec_route *route = l->route->spec;
    if (!route->delete_when || route->replaces_children || record.is_removal)
        return lower_fields(l, record);
    const struct expr *deletes = delete_when_holds(l, &record);
    const struct step *row = expr_is_true(deletes) ? NULL : lower_fields(l, record);
    struct record removal = delete_when_removal(record);
    const struct step *delete = expr_is_never_true(deletes) ? NULL : lower_fields(l, removal);
    record.is_patch = false; /* one that lacks the flag is no delete */
    return refuse_unchanged(l->c, &record, deletes,
                            step_if(l->c, route->delete_when->span, deletes, delete, row));
}

struct taking route_take(struct lowering *l, struct route *route, struct record record)
{
    route->taken |= !record.is_removal || record.is_mark;
    if (route->spec->drop.value)
        return (struct taking){.rows = step_skip(l->c, KS_SKIP_FILTERED)};
    /* That also keeps a history from following delete events. */
    if (record.is_removal && !record.is_mark && route->spec->own_tombstones.node &&
        route->spec->tombstones == TOMBSTONES_SKIP)
        return (struct taking){.rows = step_skip(l->c, KS_SKIP_TOMBSTONE)};

    l->route = route;
    struct taking taking = route->for_each.count
                               ? lower_for_each(l, record)
                               : (struct taking){.rows = lower_extract(l, record)};
    route->writes |=
        (!record.is_removal || record.is_mark) && outline_of(l->c, taking.rows).writes.count;
    return taking;
}

static const struct step *take(struct lowering *l, struct route *route, struct record record)
{
    struct taking taking = route_take(l, route, record);
    if (!taking.clear)
        return taking.rows;
    struct steps both = {0};
    ks_push(&l->c->arena, &both, taking.clear);
    ks_push(&l->c->arena, &both, taking.rows);
    return step_all(l->c, both);
}

static void report_untaken(struct lowering *l, const struct type *type)
{
    const char *name = type->name;
    struct diagnostic *error =
        diag_error(l->c, spec_span(l->plan->spec, "routes"), DIAG_NO_ROUTE, "no route takes %s%s",
                   name ? "the record type " : "these records", name ? name : "");
    if (name)
        diag_help(l->c, error, "add a route for it; to discard it, `- {record: %s, drop: true}`",
                  name);
    else
        diag_help(l->c, error, "add a route for them; to discard the rest, `- {drop: true}`");
}

static const struct step *from_route(struct lowering *l, size_t index, const struct record *record,
                                     bool may_be_taken)
{
    if (index == l->routes.count) {
        if (!may_be_taken)
            report_untaken(l, record->value->type);
        return step_refuse(l->c, "$value", "no route takes it");
    }
    struct route *route = &l->routes.items[index];
    const struct expr *holds = route_holds(l, route, record);
    if (expr_is_never_true(holds) && holds->type->kind != TYPE_ERROR)
        return from_route(l, index + 1, record, may_be_taken);

    if (route->spec->continues.value)
        return lower_fan_out(l, route, record);

    const struct step *taken = take(l, route, *record);
    if (expr_is_true(holds))
        return taken;
    struct span span = route->spec->when ? route->spec->when->span : route->spec->node->span;
    return refuse_unchanged(
        l->c, record, holds,
        step_if(l->c, span, holds, taken, from_route(l, index + 1, record, true)));
}

static bool same_names(const struct texts *a, const struct texts *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (strcmp(a->items[i].value, b->items[i].value) != 0)
            return false;
    return a->count == b->count;
}

static bool same_delete_keys(const struct spec_route *a, const struct spec_route *b)
{
    return same_names(a->delete_keys.count ? &a->delete_keys : &a->keys,
                      b->delete_keys.count ? &b->delete_keys : &b->keys);
}

static bool deletes_alike(const struct spec_route *a, const struct spec_route *b)
{
    return strcmp(a->table.value, b->table.value) == 0 && a->route_by.name == b->route_by.name &&
           same_delete_keys(a, b);
}

/* Whether the route may have taken the rows that a removal removes; or, unless `lenient`, must. */
static const struct expr *took_rows(struct lowering *l, const struct route *route,
                                    const struct record *record, bool lenient)
{
    const struct expr *no = expr_boolean(l->c, false);
    const struct expr *topic = topic_holds(l, route, record);
    if (record->is_tombstone)
        return lenient || (!route->when && !route->spec->record.count) ? topic : no;
    if (!record_holds(route, record->value->type) || expr_is_never_true(topic))
        return no;
    if (!route->when)
        return topic;
    return expr_if(l->c, topic, sql_removal_condition(l->c, route->when, record, lenient), no);
}

/* A removal goes to the table of each route that may have its rows. */
static const struct step *to_every_route(struct lowering *l, const struct record *record)
{
    struct compilation *c = l->c;
    const struct expr *yes = expr_boolean(c, true), *no = expr_boolean(c, false);
    const struct expr *gets_here = yes, *is_taken = no;
    struct route_steps steps = {0};
    KS_LIST(const struct spec_route *) certain = {0};
    ks_each(route, &l->routes) {
        if (expr_is_never_true(gets_here))
            break;
        const struct expr *holds = expr_if(c, gets_here, took_rows(l, route, record, true), no);
        if (!route->spec->continues.value)
            gets_here = expr_if(c, took_rows(l, route, record, false), no, gets_here);
        bool needless = route->spec->drop.value || expr_is_never_true(holds);
        ks_each(earlier, &certain)
            needless |=
                (!record->is_tombstone || (*earlier)->tombstones == route->spec->tombstones) &&
                (!lower_removes(route, record) || deletes_alike(*earlier, route->spec));
        if (needless)
            continue;
        ks_push(&c->arena, &steps,
                {route, step_if(c, (struct span){0}, holds, take(l, route, *record),
                                step_all(c, (struct steps){0}))});
        is_taken = expr_if(c, holds, yes, is_taken);
        if (expr_is_true(holds))
            ks_push(&c->arena, &certain, route->spec);
    }
    return step_if(c, (struct span){0}, is_taken, children_first(l, &steps),
                   step_skip(c, record->is_tombstone ? KS_SKIP_TOMBSTONE : KS_SKIP_FILTERED));
}

static bool share_delete_keys(const struct routes *routes)
{
    const struct spec_route *first = NULL;
    ks_each(route, routes) {
        if (route->spec->drop.value)
            continue;
        first = first ? first : route->spec;
        if (!same_delete_keys(first, route->spec))
            return false;
    }
    return true;
}

bool routes_need_old_row(struct lowering *l, const struct record *removal)
{
    if (share_delete_keys(&l->routes))
        return false;
    ks_each(route, &l->routes)
        if (expr_is_unreliable(l->c, removal, route_holds(l, route, removal)))
            return true;
    return false;
}

const struct step *lower_routes(struct lowering *l, struct record record)
{
    if (record.is_removal)
        return to_every_route(l, &record);
    const char *name = record.value->type->name;
    ks_each(known, &l->record_names)
        if (name && strcmp(*known, name) == 0)
            name = NULL;
    if (name)
        ks_push(&l->c->arena, &l->record_names, name);
    record.is_patch = l->plan->spec->sink.partial.value;
    return delete_when_refuse_unrouted(l, &record, from_route(l, 0, &record, false));
}
