#include "compiler/driver/misfits.h"

/* Lowering fills versions in, so each trial has its own. */
static struct versions copy_of(struct compilation *c, const struct versions *versions)
{
    struct versions copy = {0};
    ks_each(version, versions)
        ks_push(&c->arena, &copy, *version);
    return copy;
}

static bool fits(struct compilation *c, const struct spec *spec, struct stream stream)
{
    struct plan trial = {.spec = spec, .partial = true};
    stream.keys = copy_of(c, &stream.keys);
    stream.values = copy_of(c, &stream.values);
    ks_push(&c->arena, &trial.streams, ks_copy(&c->arena, &stream, sizeof stream));
    size_t diagnostics = c->diagnostics.count, lookups = c->lookups.count;
    bool is_planned = plan_lower(c, &trial) && plan_bind(c, &trial);
    c->diagnostics.count = diagnostics;
    c->lookups.count = lookups;
    return is_planned;
}

/* As a running program does: from the oldest on, each version stays if it fits beside those that
 * have. `kept` is one of the stream's lists. */
static void add_fitting(struct compilation *c, const struct spec *spec, struct stream *stream,
                        struct versions *kept, const struct versions *all)
{
    ks_each(version, all) {
        ks_push(&c->arena, kept, *version);
        if (!fits(c, spec, *stream))
            kept->count--;
    }
}

bool misfits_drop(struct compilation *c, struct plan *plan)
{
    bool has_dropped = false;
    ks_each(each, &plan->streams) {
        struct stream *stream = *each, whole = *stream;
        if (fits(c, plan->spec, whole))
            continue;
        struct versions first_key = copy_of(c, &whole.keys);
        first_key.count = first_key.count > 0;
        stream->keys = first_key;
        stream->values = (struct versions){0};
        add_fitting(c, plan->spec, stream, &stream->values, &whole.values);
        if (!stream->values.count) { /* then the spec is at fault, and lowering says how */
            *stream = whole;
            continue;
        }
        stream->keys.count = 0;
        add_fitting(c, plan->spec, stream, &stream->keys, &whole.keys);
        has_dropped = true;
    }
    return has_dropped;
}
