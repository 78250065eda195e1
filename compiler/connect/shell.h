/* Reads a shell script into its commands' words. Nothing is run. */
#pragma once

#include <stddef.h>

#include "runtime/base/arena.h"

/* Without its quotes. What only a run could tell stands in it as ${shell:NAME} if it has one value
 * throughout, and otherwise as ${script:NAME}. */
struct shell_word {
    const char *text;
    const char *at; /* in the script */
};

/* A whole pipeline. A here-document is one of its words. */
struct shell_command {
    struct shell_word *items;
    size_t count, capacity;
};

struct shell_script {
    KS_LIST(struct shell_command) commands;
    const char *fault, *fault_at; /* NULL when it is well-formed */
};

struct shell_script shell_read(struct ks_arena *arena, const char *text);
