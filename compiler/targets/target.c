/* The table of targets. */
#include "compiler/targets/target.h"

#include <string.h>

extern const struct target postgres_target, oracle_target, netezza_target;
extern const struct target tile38_target, handler_target, kafka_target;

static const struct target *const targets[] = {
    &postgres_target, &oracle_target,  &netezza_target,
    &tile38_target,   &handler_target, &kafka_target,
};

const struct target *target_find(const char *name)
{
    for (size_t i = 0; i < KS_COUNT(targets); i++)
        if (strcmp(targets[i]->name, name) == 0)
            return targets[i];
    return NULL;
}

struct ks_strings target_names(struct compilation *c)
{
    struct ks_strings names = {0};
    for (size_t i = 0; i < KS_COUNT(targets); i++)
        ks_push(&c->arena, &names, targets[i]->name);
    return names;
}
