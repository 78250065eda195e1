#include "compiler/generate/outputs.h"

#include <string.h>

#include "compiler/plan/target.h"

/* What the routers make of the topic, as steps of struct ks_routing. */
struct routing {
    struct emitter *e;
    struct exprs nodes; /* of each step */
    struct ks_strings steps;
};

static const char *c_literal(struct emitter *e, const struct expr *value)
{
    return c_string(e, ks_strndup(&e->c->arena, value->literal.p, value->literal.size));
}

static bool calls(const struct expr *value, const char *function)
{
    return value->kind == EXPR_CALL && strcmp(value->name, function) == 0;
}

static size_t add_step(struct routing *r, const struct expr *topic);

static const char *step_of_two(struct routing *r, const char *op, const struct expr *const *args)
{
    size_t first = add_step(r, args[0]);
    size_t second = add_step(r, args[1]);
    return ks_format(&r->e->c->arena, "{%s, %zu, %zu, 0, 0}", op, first, second);
}

static const char *step_of(struct routing *r, const struct expr *topic)
{
    struct emitter *e = r->e;
    const struct expr *const *args = topic->args.items;
    if (topic->kind == EXPR_METADATA)
        return "{KS_ROUTING_TOPIC, 0, 0, 0, 0}";
    if (topic->kind == EXPR_IF)
        return step_of_two(r, "KS_ROUTING_EITHER", args + 1);
    if (calls(topic, "ks_extend_topic"))
        return step_of_two(r, "KS_ROUTING_JOIN", args);
    if (calls(topic, "ks_reroute"))
        return ks_format(&e->c->arena, "{KS_ROUTING_REROUTE, %zu, 0, %s, %s}", add_step(r, args[0]),
                         c_literal(e, args[1]), c_literal(e, args[2]));
    return ks_format(&e->c->arena, "{KS_ROUTING_TEXT, 0, 0, %s, 0}",
                     topic->kind == EXPR_LITERAL ? c_literal(e, topic) : "\"*\"");
}

/* Returns its index. */
static size_t add_step(struct routing *r, const struct expr *topic)
{
    for (size_t i = 0; i < r->nodes.count; i++)
        if (r->nodes.items[i] == topic)
            return i;
    struct ks_arena *arena = &r->e->c->arena;
    const char *step = step_of(r, topic);
    ks_push(arena, &r->steps, step);
    ks_push(arena, &r->nodes, topic);
    return r->steps.count - 1;
}

static const char *routing_of(struct emitter *e, const struct write *write)
{
    if (write->table->fixed_topic)
        return "0";
    struct routing routing = {.e = e};
    add_step(&routing, write->topic);
    return ks_format(&e->c->arena, "(const struct ks_routing[]){\n        %s,\n        {0}}",
                     ks_join(&e->c->arena, &routing.steps, ",\n        "));
}

static const char *entry_of(struct emitter *e, const struct plan *plan, const struct write *write)
{
    struct ks_arena *arena = &e->c->arena;
    if (plan->target->destination)
        return ks_format(arena, "{%s, 0, 0}", c_string(e, plan->target->destination(plan, write)));
    const struct table *table = write->table;
    return ks_format(arena, "{%s, %s, %s}", c_string(e, table->name),
                     table->schema ? c_string(e, table->schema) : "0", routing_of(e, write));
}

static void add_writes(struct emitter *e, const struct plan *plan, const struct step *step,
                       struct ks_strings *entries)
{
    for (; step->kind == STEP_IF; step = step->otherwise)
        add_writes(e, plan, step->then, entries);
    ks_each(part, &step->all)
        add_writes(e, plan, *part, entries);
    if (step->kind != STEP_WRITE)
        return;
    const char *entry = entry_of(e, plan, step->write);
    ks_each(known, entries)
        if (strcmp(*known, entry) == 0)
            return;
    ks_push(&e->c->arena, entries, entry);
}

struct ks_strings output_entries(struct emitter *e, const struct plan *plan,
                                 const struct stream *stream)
{
    struct ks_strings entries = {0};
    ks_each(version, &stream->values)
        add_writes(e, plan, version->step, &entries);
    add_writes(e, plan, stream->tombstone, &entries);
    return entries;
}
