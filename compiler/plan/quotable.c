/* A refusal is blamed on the first field that the failing value reads, but may quote any other that
 * went into it. So a field is quotable if it is a plain value that the plan reads, and it takes the
 * blame for nothing that a secret has a part in. Whatever is not listed is not quoted. */
#include "compiler/plan/quotable.h"

#include <string.h>

#include "compiler/expr/loop.h"
#include "compiler/expr/provenance.h"

struct survey {
    struct compilation *c;
    const struct ks_strings *secrets;
    struct ks_map verdicts; /* for each node */
    struct ks_map blamed;   /* the fields that are not quotable */
    struct ks_strings read;
};

static bool is_secret(const struct survey *s, const struct expr *leaf)
{
    const char *place = place_of_leaf(s->c, leaf);
    ks_each(secret, s->secrets)
        if (place_holds(*secret, place) || place_holds(place, *secret))
            return true;
    return false;
}

static bool reads_secret(struct survey *s, const struct expr *value)
{
    struct ks_arena *arena = &s->c->arena;
    const bool *known = ks_map_get(&s->verdicts, (const void *)&value, sizeof(void *));
    if (known)
        return *known;

    bool reads = value->origin
                     ? is_secret(s, value)
                     : value->kind == EXPR_CALL && !strcmp(value->name, "ks_read_variable");
    ks_each(argument, &value->args)
        reads |= reads_secret(s, *argument);
    ks_each(rest, &value->rests)
        reads |= reads_secret(s, rest->object);
    const char *origin = reads ? expr_origin(value) : value->origin;
    if (origin && reads)
        ks_map_set(&s->blamed, arena, origin, origin);
    else if (origin && type_is_scalar(value->type) && value->type->kind != TYPE_JSON)
        ks_push(arena, &s->read, origin);
    ks_map_put(&s->verdicts, arena, (const void *)&value, sizeof(void *),
               ks_copy(arena, &reads, sizeof reads));
    return reads;
}

static void survey_step(struct survey *s, const struct step *step)
{
    for (; step->kind == STEP_IF; step = step->otherwise) {
        reads_secret(s, step->condition);
        survey_step(s, step->then);
    }
    if (step->kind == STEP_EACH)
        reads_secret(s, step->loop->collection);
    ks_each(part, &step->all)
        survey_step(s, *part);
    if (step->kind != STEP_WRITE)
        return;
    ks_each(cell, &step->write->cells)
        reads_secret(s, cell->value);
}

struct ks_strings quotable_fields(struct compilation *c, const struct plan *plan,
                                  const struct ks_strings *secrets)
{
    struct survey s = {.c = c, .secrets = secrets};
    ks_each(stream, &plan->streams) {
        ks_each(version, &(*stream)->values)
            survey_step(&s, version->step);
        survey_step(&s, (*stream)->tombstone);
    }
    struct ks_strings quotable = {0};
    ks_each(field, &s.read) {
        if (!ks_map_find(&s.blamed, *field))
            ks_push(&c->arena, &quotable, *field);
        ks_map_set(&s.blamed, &c->arena, *field, *field); /* so that it is listed once */
    }
    return quotable;
}
