#include "compiler/plan/clock.h"

#include <string.h>

#include "compiler/expr/loop.h"

struct survey {
    struct compilation *c;
    struct ks_map verdicts; /* for each node */
};

static bool reads_clock(struct survey *s, const struct expr *value)
{
    static const bool verdicts[] = {false, true};
    if (!value || !value->args.count)
        return value && value->kind == EXPR_CALL && strcmp(value->name, "ks_now") == 0;
    const bool *known = ks_map_get(&s->verdicts, (const void *)&value, sizeof(void *));
    if (known)
        return *known;
    bool reads = false;
    ks_each(argument, &value->args)
        reads |= reads_clock(s, *argument);
    ks_map_put(&s->verdicts, &s->c->arena, (const void *)&value, sizeof(void *), &verdicts[reads]);
    return reads;
}

/* `is_timed` says that the clock decides whether the step is taken. */
static void mark_step(struct survey *s, const struct step *step, bool is_timed)
{
    for (; step->kind == STEP_IF; step = step->otherwise) {
        is_timed |= reads_clock(s, step->condition);
        mark_step(s, step->then, is_timed);
    }
    is_timed |= step->kind == STEP_EACH && reads_clock(s, step->loop->collection);
    ks_each(part, &step->all)
        mark_step(s, *part, is_timed);
    if (step->kind != STEP_WRITE)
        return;
    step->write->table->follows_clock |= is_timed || reads_clock(s, step->write->topic);
    ks_each(cell, &step->write->cells)
        if (reads_clock(s, cell->value))
            cell->column->flags |= KS_COLUMN_CLOCK;
}

void clock_mark(struct compilation *c, const struct plan *plan)
{
    struct survey survey = {.c = c};
    ks_each(stream, &plan->streams) {
        ks_each(version, &(*stream)->values)
            mark_step(&survey, version->step, false);
        mark_step(&survey, (*stream)->tombstone, false);
    }
}
