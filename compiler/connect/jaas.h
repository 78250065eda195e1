/* A line of Java's login configuration: Module required name="value" ...; */
#pragma once

#include <stdbool.h>

#include "runtime/base/arena.h"

struct jaas_option {
    const char *name, *value;
};

struct jaas_options {
    struct jaas_option *items;
    size_t count, capacity;
};

/* Returns whether the text is one such module. */
bool jaas_parse(struct ks_arena *arena, const char *text, struct jaas_options *out);
