#include "compiler/targets/targets.h"

#include <string.h>

#define TARGET(x) extern const struct target x##_target;
#include "compiler/targets/targets.def"
#undef TARGET

const struct target *const all_targets[] = {
#define TARGET(x) &x##_target,
#include "compiler/targets/targets.def"
#undef TARGET
    NULL,
};

const struct target *target_find(const char *name)
{
    for (const struct target *const *target = all_targets; *target; target++)
        if (strcmp((*target)->name, name) == 0)
            return *target;
    return NULL;
}

struct ks_strings target_names(struct compilation *c)
{
    struct ks_strings names = {0};
    for (const struct target *const *target = all_targets; *target; target++)
        ks_push(&c->arena, &names, (*target)->name);
    return names;
}
