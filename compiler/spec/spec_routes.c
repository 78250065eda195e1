/* Reads `routes`, and settles where each one's rows go. */
#include "compiler/spec/spec.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/base/variable.h"

/* `keys: []` turns the sink's down. */
static bool has_list(const struct spec_route *route, const char *option)
{
    const struct node *list = node_get(route->node, option);
    return list && list->kind == NODE_LIST;
}

static void inherit(const struct spec_sink *sink, struct spec_route *route)
{
    /* A route that asks to insert keeps a history, in which a delete is one more event. */
    bool only_inserts = route->mode.node && route->mode.value < KS_UPSERT;
    if (!route->delete_when && !route->drop.value && !only_inserts)
        route->delete_when = sink->delete_when;
    if (route->delete_when && route->delete_when->kind == NODE_SCALAR &&
        strcasecmp(route->delete_when->text, "false") == 0)
        route->delete_when = NULL;
    if (!route->route_by.name && (!route->table.node || strstr(route->table.value, "${topic}") ||
                                  (sink->schema.value && strstr(sink->schema.value, "${topic}"))))
        route->route_by = sink->route_by;
    if (!route->table.node)
        route->table = sink->topic.node ? sink->topic : sink->table;
    if (!route->mode.node)
        route->mode = sink->mode;
    if (!route->keys.count && !has_list(route, "keys"))
        route->keys = sink->keys;
    if (!route->delete_keys.count && !has_list(route, "delete_keys"))
        route->delete_keys = sink->delete_keys;
    route->schema = sink->schema;
}

static bool makes_new_key(const struct spec *spec)
{
    if (spec->transforms)
        ks_each(transform, &spec->transforms->items)
            if (node_get(*transform, "value_to_key"))
                return true;
    return false;
}

/* A table that holds each key's last value must not keep a deleted one. Only where the record's
 * own key names the row is it sure which row a tombstone means. */
static enum tombstones tombstones_of(const struct spec *spec, const struct spec_route *route)
{
    bool replaces = route->mode.value == KS_UPSERT || route->mode.value == KS_UPDATE;
    if (route->own_tombstones.node)
        return (enum tombstones)route->own_tombstones.value;
    if (spec->sink.tombstones.node || !replaces)
        return (enum tombstones)spec->sink.tombstones.value;
    bool is_keyed = spec->sink.keys_from.value == KEYS_FROM_KEY && !makes_new_key(spec);
    return is_keyed ? TOMBSTONES_DELETE : TOMBSTONES_ERROR;
}

/* Rows that are deleted along with their source's are a copy of it, so they are updated too. */
static bool is_replica(const struct spec *spec, const struct spec_route *route)
{
    const struct node *list = spec->transforms;
    const struct node *first = list && list->items.count ? list->items.items[0] : list;
    const struct node *options = node_get(first, "debezium"),
                      *deletes = node_get(options, "deletes");
    if (!options && !(first && first->kind == NODE_SCALAR && strcmp(first->text, "debezium") == 0))
        return false;
    enum keys_from from = (enum keys_from)spec->sink.keys_from.value;
    return (!deletes ||
            (deletes->kind == NODE_SCALAR && strcasecmp(deletes->text, "delete") == 0)) &&
           (!route->delete_keys.count || route->for_each) &&
           (from == KEYS_FROM_KEY || (from == KEYS_FROM_VALUE && route->keys.count));
}

static void fill_in_name(struct compilation *c, const struct spec_route *route, struct text *text)
{
    if (!text->value || !strstr(text->value, "${route}"))
        return;
    if (!route->name.value) {
        diag_error(c, text->node->span, DIAG_MISSING_OPTION, "${route} needs routes with names")
            ->help = "give each route a `name`";
        return;
    }
    struct ks_buffer out = {0};
    struct ks_pieces pieces = ks_variable_split(&c->arena, text->value);
    ks_each(piece, &pieces) {
        if (piece->kind == KS_PIECE_ENVIRONMENT && strcmp(piece->text, "route") == 0)
            ks_puts(&out, route->name.node->text);
        else
            ks_put(&out, text->value + piece->start, piece->end - piece->start);
    }
    text->value = ks_buffer_finish(&out, &c->arena);
}

static bool is_source_topic(const struct spec *spec, const char *text)
{
    ks_each(topic, &spec->source.topics)
        if (strcmp(topic->value, text) == 0)
            return true;
    return false;
}

static void check_route(struct compilation *c, const struct spec *spec,
                        const struct spec_route *route)
{
    ks_each(topic, &route->topic)
        if (ks_has_variables(topic->value) && !is_source_topic(spec, topic->value))
            diag_error(c, topic->node->span, DIAG_OPTION_VALUE, "source.topics has no %s",
                       topic->value)
                ->help = "a route's topic with a variable is written exactly as it is there";
    ks_each(other, &spec->route_list)
        if (route->name.value && other->name.value &&
            strcmp(route->name.value, other->name.value) == 0)
            diag_error(c, route->name.node->span, DIAG_REPEATED, "two routes are named \"%s\"",
                       route->name.value)
                ->help = "rename one of the two";
    if (route->drop.value && route->extract)
        diag_error(c, node_label(route->extract), DIAG_OPTION_CONFLICT,
                   "a route that drops its records extracts nothing")
            ->help = "remove `extract` or `drop`";
    if (route->drop.value && (route->for_each || route->continues.value))
        diag_error(c, node_label(route->drop.node), DIAG_OPTION_CONFLICT,
                   "a route that drops its records neither passes them on nor makes rows of them")
            ->help = "remove `drop`, or else `continue` and `for_each`";
    if (route->extract && route->extract->kind != NODE_MAP)
        diag_error(c, route->extract->span, DIAG_OPTION_KIND, "extract takes a mapping, but has %s",
                   node_describe(route->extract))
            ->help = "write `extract: {column: path}`, or `extract: {}` for the payload alone";
}

static void add_route(struct compilation *c, struct spec *spec, const struct node *node)
{
    struct spec_route route = {.node = node};
    if (!options_read(c, route_options, node, "a route", &route))
        return;
    check_route(c, spec, &route);
    inherit(&spec->sink, &route);
    if (!route.mode.node && is_replica(spec, &route))
        route.mode.value = KS_UPSERT;
    route.tombstones = tombstones_of(spec, &route);
    route.replaces_children =
        route.for_each && route.mode.value == KS_UPSERT && route.delete_keys.count;
    if (!route.drop.value) {
        fill_in_name(c, &route, &route.table);
        fill_in_name(c, &route, &route.schema);
    }
    ks_push(&c->arena, &spec->route_list, route);
}

void spec_read_routes(struct compilation *c, struct spec *spec)
{
    if (spec->routes && spec->routes->kind == NODE_NULL)
        spec->routes = NULL;
    if (!spec->routes || spec->routes->kind != NODE_LIST) {
        add_route(c, spec, spec->routes);
        return;
    }
    if (!spec->routes->items.count)
        diag_error(c, spec->routes->span, DIAG_OPTION_KIND, "with no route, every record is bad")
            ->help = "add a route, or remove `routes`";
    ks_each(item, &spec->routes->items)
        add_route(c, spec, *item);
}

struct span spec_route_span(const struct spec *spec, const struct spec_route *route,
                            const char *option)
{
    const struct node *own = node_get(route->node, option);
    if (own)
        return own->kind == NODE_SCALAR ? own->span : node_label(own);
    const struct node *shared = node_get(node_get(spec->root, "sink"), option);
    if (!shared && route->node)
        return node_label(route->node);
    return shared && shared->kind == NODE_SCALAR ? shared->span
           : shared                              ? node_label(shared)
                                                 : spec_span(spec, "sink");
}
