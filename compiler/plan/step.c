/* Building steps. */
#include "compiler/plan/lowering.h"

static const struct step *step_new(struct compilation *c, struct step step)
{
    return ks_copy(&c->arena, &step, sizeof step);
}

const struct step *step_if(struct compilation *c, struct span span, const struct expr *condition,
                           const struct step *then, const struct step *otherwise)
{
    if (expr_is_true(condition))
        return then;
    if (expr_is_never_true(condition))
        return otherwise;
    return step_new(c, (struct step){.kind = STEP_IF,
                                     .span = span,
                                     .condition = condition,
                                     .then = then,
                                     .otherwise = otherwise});
}

const struct step *step_write(struct compilation *c, struct write *write)
{
    return step_new(c, (struct step){.kind = STEP_WRITE, .write = write});
}

const struct step *step_all(struct compilation *c, struct steps steps)
{
    return steps.count == 1 ? steps.items[0]
                            : step_new(c, (struct step){.kind = STEP_ALL, .all = steps});
}

const struct step *step_each(struct compilation *c, const struct loop *loop,
                             const struct step *body)
{
    struct steps all = {0};
    ks_push(&c->arena, &all, body);
    return step_new(c, (struct step){.kind = STEP_EACH, .loop = loop, .all = all});
}

const struct step *step_skip(struct compilation *c, enum ks_skip why)
{
    return step_new(c, (struct step){.kind = STEP_SKIP, .why = why});
}

const struct step *step_note(struct compilation *c)
{
    return step_new(c, (struct step){.kind = STEP_NOTE});
}

const struct step *step_refuse(struct compilation *c, const char *field, const char *cause)
{
    return step_new(c, (struct step){.kind = STEP_REFUSE, .field = field, .cause = cause});
}
