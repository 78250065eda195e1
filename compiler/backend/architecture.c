#include "compiler/backend/architecture.h"

#include <strings.h>

#include "runtime/base/arena.h"

static const struct architecture architectures[] = {
#ifdef __aarch64__
    {"arm64", "aarch64", NULL},
#else
    {"amd64", "x86_64", NULL},
    {"arm64", "aarch64", "aarch64-linux-gnu-gcc"},
#endif
};

const struct architecture *architecture_named(const char *name)
{
    for (size_t i = 0; i < KS_COUNT(architectures); i++)
        if (strcasecmp(name, architectures[i].name) == 0 ||
            strcasecmp(name, architectures[i].machine) == 0)
            return &architectures[i];
    return NULL;
}
