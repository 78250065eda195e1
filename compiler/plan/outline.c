#include "compiler/plan/outline.h"

#include <string.h>

static bool is_check(const struct step *branch)
{
    return branch->kind == STEP_REFUSE || branch->kind == STEP_NOTE;
}

static void add_steps(struct compilation *c, const struct step *step, struct outline *outline)
{
    for (; step->kind == STEP_IF; step = step->otherwise) {
        if (!is_check(step->then) && !is_check(step->otherwise))
            ks_push(&c->arena, &outline->conditions, step->condition);
        add_steps(c, step->then, outline);
    }
    if (step->kind == STEP_WRITE)
        ks_push(&c->arena, &outline->writes, step->write);
    ks_each(part, &step->all)
        add_steps(c, *part, outline);
}

struct outline outline_of(struct compilation *c, const struct step *step)
{
    struct outline outline = {0};
    add_steps(c, step, &outline);
    return outline;
}

struct exprs write_identity(struct lowering *l, const struct write *write)
{
    const struct target *target = l->plan->target;
    size_t first = target->key_start;
    size_t count = target->key_count ? target->key_count : write->key_count;
    struct exprs values = {0};
    for (size_t i = first; i < first + count && i < write->cells.count; i++)
        ks_push(&l->c->arena, &values, write->cells.items[i].value);
    return values;
}

bool write_goes_by_topic(const struct write *write)
{
    const struct table *table = write->table;
    return strstr(table->name, "${topic}") || (table->schema && strstr(table->schema, "${topic}"));
}
