#include "runtime/offsets/destination.h"

#include <fnmatch.h>
#include <string.h>

#include "runtime/catalogue/identifier.h"
#include "runtime/codecs/regex.h"
#include "runtime/sink/sink.h"

enum {
    MOST_ROUTED = 64, /* each router with a condition can double the names */
    MOST_SHOWN = 4,
};

bool ks_fills_tables(const struct ks_run *run)
{
    return run->host->sink->capabilities.has_tables;
}

static void add_name(struct ks_arena *arena, struct ks_strings *names, const char *name)
{
    ks_each(known, names)
        if (strcmp(*known, name) == 0)
            return;
    if (names->count < MOST_ROUTED)
        ks_push(arena, names, name);
}

static struct ks_value value_of(const char *text)
{
    return (struct ks_value){.p = (const ks_u8 *)text, .size = strlen(text)};
}

static const char *reroute(struct ks_arena *arena, const struct ks_routing *step, const char *name)
{
    struct ks_value pattern = value_of(step->text), replacement = value_of(step->replacement);
    struct ks_value from = value_of(name), to;
    struct ks_regex_fault fault;
    bool is_routed = ks_regex_route(&pattern, &replacement, &from, &to, &fault);
    return is_routed ? ks_strndup(arena, to.p, to.size) : name;
}

/* `earlier` has what each step before this one gave. */
static struct ks_strings take_step(struct ks_arena *arena, const struct ks_routing *step,
                                   const struct ks_strings *earlier, const char *topic)
{
    struct ks_strings names = {0};
    if (step->op == KS_ROUTING_TOPIC || step->op == KS_ROUTING_TEXT) {
        add_name(arena, &names, step->op == KS_ROUTING_TOPIC ? topic : step->text);
        return names;
    }
    ks_each(first, &earlier[step->first]) {
        if (step->op == KS_ROUTING_REROUTE) {
            add_name(arena, &names, reroute(arena, step, *first));
        } else if (step->op == KS_ROUTING_JOIN) {
            ks_each(second, &earlier[step->second])
                add_name(arena, &names, ks_format(arena, "%s%s", *first, *second));
        } else {
            add_name(arena, &names, *first);
        }
    }
    if (step->op == KS_ROUTING_EITHER)
        ks_each(second, &earlier[step->second])
            add_name(arena, &names, *second);
    return names;
}

/* Whatever ${topic} can stand for behind the routers. */
static struct ks_strings routed_topics(struct ks_arena *arena, const struct ks_routing *steps,
                                       const char *topic)
{
    static const struct ks_routing none[] = {{.op = KS_ROUTING_TOPIC}, {0}};
    steps = steps ? steps : none;
    size_t count = 0;
    while (steps[count].op)
        count++;
    struct ks_strings *results = ks_new_array(arena, struct ks_strings, count);
    for (size_t i = 0; i < count; i++)
        results[i] = take_step(arena, &steps[i], results, topic);
    return results[count - 1];
}

static void add_output(const struct ks_run *run, const struct ks_output *output, const char *topic,
                       struct ks_arena *arena, struct ks_destinations *out)
{
    bool has_variables = run->host->sink->capabilities.name_option;
    struct ks_strings topics = routed_topics(arena, output->routing, topic);
    ks_each(routed, &topics) {
        struct ks_error ignored;
        struct ks_settings settings = {.list = run->settings, .arena = arena, .error = &ignored};
        struct ks_destination destination = {.name = output->name};
        if (has_variables) {
            destination.schema = ks_resolve_name(&settings, "sink.schema", output->schema, *routed);
            destination.name = ks_resolve_name(&settings, "sink.table", output->name, *routed);
        }
        if (settings.status == KS_OK && !ks_destinations_have(out, destination))
            ks_push(arena, out, destination);
    }
}

struct ks_destinations ks_destinations_of(const struct ks_run *run, const char *topic,
                                          struct ks_arena *arena)
{
    struct ks_destinations all = {0};
    ks_each(output, &run->streams.shared_outputs)
        add_output(run, *output, topic, arena, &all);
    const struct ks_stream *stream = ks_map_find(&run->streams.by_topic, topic);
    if (stream && stream->topic >= 0)
        for (const struct ks_output *output = stream->outputs; output && output->name; output++)
            add_output(run, output, topic, arena, &all);
    return all;
}

static bool same_schema(struct ks_destination a, struct ks_destination b)
{
    return a.schema && b.schema ? strcmp(a.schema, b.schema) == 0 : a.schema == b.schema;
}

bool ks_destinations_have(const struct ks_destinations *list, struct ks_destination wanted)
{
    ks_each(item, list)
        if (strcmp(item->name, wanted.name) == 0 && same_schema(*item, wanted))
            return true;
    return false;
}

static bool matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || (strchr(pattern, '*') && fnmatch(pattern, name, 0) == 0);
}

bool ks_destination_covers(struct ks_destination pattern, struct ks_destination destination)
{
    return matches(pattern.name, destination.name) &&
           (pattern.schema && destination.schema ? matches(pattern.schema, destination.schema)
                                                 : pattern.schema == destination.schema);
}

const char *ks_destinations_label(const struct ks_run *run, const struct ks_destinations *list,
                                  struct ks_arena *arena)
{
    struct ks_strings names = {0};
    for (size_t i = 0; i < list->count && i < MOST_SHOWN; i++) {
        const struct ks_destination *item = &list->items[i];
        ks_push(arena, &names,
                item->schema ? ks_format(arena, "\"%s\".\"%s\"", item->schema, item->name)
                             : ks_format(arena, "\"%s\"", item->name));
    }
    return ks_format(arena, "%s%s %s%s", run->host->sink->capabilities.noun,
                     list->count > 1 ? "s" : "", ks_join(arena, &names, ", "),
                     list->count > MOST_SHOWN ? " and more" : "");
}

const char *ks_destination_label(const struct ks_run *run, struct ks_destination destination,
                                 struct ks_arena *arena)
{
    return ks_destinations_label(run, &(struct ks_destinations){&destination, 1, 1}, arena);
}
