#include "compiler/check/spec_writes.h"

#include <string.h>

#include "compiler/plan/target.h"
#include "compiler/spec/pattern.h"
#include "runtime/base/quantity.h"

enum {
    MOST_LISTED = 256 /* names, each of which has code of its own */
};

static void check_delete_when(struct compilation *c, const struct spec *spec,
                              const struct spec_route *route)
{
    enum keys_from from = (enum keys_from)spec->sink.keys_from.value;
    bool has_keys = route->delete_keys.count || from == KEYS_FROM_KEY ||
                    (from == KEYS_FROM_VALUE && route->keys.count);
    struct span span = route->delete_when->span;
    if (route->drop.value)
        diag_error(c, span, DIAG_OPTION_CONFLICT, "a route that drops its records deletes nothing")
            ->help = "remove `drop` or `delete_when`";
    else if (spec->target->has_tables && !has_keys)
        diag_error(c, span, DIAG_MISSING_OPTION, "deleting needs keys, to find the record's row")
            ->help = "add `keys: [id]`";
    else if (route->for_each && route->delete_keys.count && !route->replaces_children)
        diag_help(c,
                  diag_error(
                      c, span, DIAG_OPTION_CONFLICT,
                      "a delete without items would leave its parent's rows in this route's table"),
                  "give the route `mode: upsert`, or `delete_when: false`%s to keep its rows",
                  route->tombstones == TOMBSTONES_DELETE ? "" : " and no `delete_keys`");
}

static bool names_topic(struct text name)
{
    return name.value && strstr(name.value, "${topic}");
}

static void check_route_by(struct compilation *c, const struct spec *spec,
                           const struct spec_route *route)
{
    const struct spec_route_by *given = &route->route_by;
    struct span span = spec_route_span(spec, route, "route_by");
    if (!given->one_of.count == !given->pattern.value)
        diag_error(c, span, DIAG_MISSING_OPTION,
                   "route_by needs either a list or a pattern of the names that a record may give")
            ->help = "give it `one_of: [a, b]` or `pattern: '[a-z]+'`";
    if (given->one_of.count > MOST_LISTED)
        diag_help(
            c, diag_error(c, span, DIAG_OPTION_VALUE, "route_by lists over %d names", MOST_LISTED),
            "give it a `pattern` in their place");
    if (given->pattern.value)
        pattern_check(c, given->pattern);
    ks_each(name, &given->one_of)
        if (!spec->target->has_tables)
            spec_check_topic(c, *name);
    if (!names_topic(route->table) && !names_topic(route->schema))
        diag_help(c,
                  diag_error(c, span, DIAG_OPTION_CONFLICT,
                             "every record goes to \"%s\", whatever name route_by finds",
                             route->table.value),
                  "write ${topic} where that name belongs in it");
}

static bool is_flag(const char *text)
{
    int64_t unused;
    return ks_quantity_parse(&ks_flag, text, &unused);
}

static void check_sink_options(struct compilation *c, const struct spec *spec)
{
    const struct spec_sink *sink = &spec->sink;
    bool replaces = false, deletes = false, inherits = false;
    ks_each(route, &spec->route_list) {
        if (route->drop.value)
            continue;
        replaces |= route->mode.value == KS_UPSERT || route->mode.value == KS_UPDATE;
        deletes |= route->delete_when || route->tombstones == TOMBSTONES_DELETE;
        inherits |= route->delete_when == sink->delete_when;
    }
    if (sink->delete_when && !inherits)
        spec_refuse(c, spec, "sink.delete_when", DIAG_OPTION_CONFLICT,
                    "every route has its own delete_when, or its own mode that only inserts",
                    "move this to the routes that it is for");
    if (!spec->target->has_tables)
        return;

    if (sink->partial.value && spec_has_changes(spec))
        spec_refuse(c, spec, "sink.partial", DIAG_OPTION_CONFLICT,
                    "a change event says itself which columns it leaves alone", "remove `partial`");
    else if (sink->partial.value && !replaces)
        spec_refuse(c, spec, "sink.partial", DIAG_OPTION_CONFLICT,
                    "partial keeps stored values, which this mode never replaces",
                    "set `mode: upsert` or `mode: update`, or remove `partial`");

    if (sink->soft_delete.column.value && is_flag(sink->soft_delete.column.value))
        spec_refuse(c, spec, "sink.soft_delete", DIAG_OPTION_VALUE,
                    "soft_delete is the name of a column, and no flag",
                    "write `soft_delete: deleted`; or remove it, for rows to be deleted");
    else if (sink->soft_delete.column.value && spec_has_changes(spec))
        spec_refuse(c, spec, "sink.soft_delete", DIAG_OPTION_CONFLICT,
                    "`debezium` says what becomes of deleted rows",
                    "remove `soft_delete`, and set `debezium: {deletes: rewrite}`");
    else if (sink->soft_delete.column.value && !deletes)
        spec_refuse(c, spec, "sink.soft_delete", DIAG_OPTION_CONFLICT,
                    "no record would delete a row, so none would mark one",
                    "add `tombstones: delete`, or a `delete_when`");
}

void spec_check_writes(struct compilation *c, const struct spec *spec)
{
    ks_each(route, &spec->route_list) {
        if (route->delete_when)
            check_delete_when(c, spec, route);
        if (route->route_by.name && !route->drop.value)
            check_route_by(c, spec, route);
    }
    check_sink_options(c, spec);
}
