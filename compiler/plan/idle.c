/* Transforms that do nothing, or that let nothing through, in every version of every topic.
 * Most are only clutter. But a `when` that never holds leaves a field unmasked, a router that
 * matches nothing fills the wrong table, and a filter that nothing passes skips a whole topic. */
#include "compiler/plan/lowering.h"

#include <string.h>

#include "runtime/base/variable.h"

/* Otherwise a later run may read topics for which the transform is meant. */
static bool topics_are_fixed(const struct spec *spec)
{
    ks_each(topic, &spec->source.topics)
        if (ks_has_variables(topic->value))
            return false;
    return spec->source.topics.count > 0;
}

static bool names_a_table_by_topic(const struct spec *spec)
{
    ks_each(route, &spec->route_list)
        if (!route->drop.value && route->table.value && strstr(route->table.value, "${topic}"))
            return true;
    return false;
}

static void check(struct lowering *l, const struct transform *transform, enum reach reach,
                  bool had_effect)
{
    struct compilation *c = l->c;
    const char *name = transform->kind->name;
    bool is_sure = topics_are_fixed(l->plan->spec);

    if (is_sure && reach == REACH_FILTERS_ALL && !transform->when)
        diag_error(c, transform->span, DIAG_NOTHING_PASSES, "no record can pass this `%s`", name)
            ->help = "correct the condition; $topic is the name after any router";
    else if (had_effect)
        return;
    else if (is_sure && reach == REACH_WHEN_FAILS)
        diag_error(c, transform->span, DIAG_NO_EFFECT, "`%s` never applies", name)->help =
            "correct its `when`, in which $topic is the name after any router; or remove the "
            "transform";
    else if (is_sure && reach == REACH_RUNS && transform->kind == &regex_router_transform &&
             names_a_table_by_topic(l->plan->spec))
        diag_error(c, transform->span, DIAG_NO_EFFECT, "`%s` renames no topic", name)->help =
            "the regex has to match a topic's whole name, as in 'shop\\.(.*)'; or remove the "
            "transform";
    else
        diag_warning(c, transform->span, DIAG_NO_EFFECT, "`%s` changes nothing in any version",
                     name)
            ->help = "remove it, or check its options and its place in the list";
}

void idle_check(struct lowering *l)
{
    for (size_t i = 0; i < l->transforms.count; i++)
        check(l, &l->transforms.items[i], l->reach[i], l->had_effect[i]);
}
