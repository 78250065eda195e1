/* One run of the system's C compiler, $CC or cc, over sources in a temporary folder. */
#pragma once

#include <stdbool.h>

#include "compiler/backend/architecture.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

struct cc {
    struct ks_arena arena;
    struct ks_strings command;
    const char *folder;
    const struct architecture *foreign; /* or NULL */
    struct ks_error *error;
};

/* Starts an optimising compilation of `code`, beside "kspec.h". Call cc_close whatever happens. */
bool cc_open(struct cc *cc, const char *code, struct ks_error *error);

/* The same for another architecture, with $CROSS_CC or its usual cross-compiler. */
bool cc_open_for(struct cc *cc, const struct architecture *foreign, const char *code,
                 struct ks_error *error);

/* Removes the folder and everything in it. */
void cc_close(struct cc *cc);

const char *cc_path(struct cc *cc, const char *name);
bool cc_add_header(struct cc *cc, const char *name, const char *text);
bool cc_add_source(struct cc *cc, const char *name, const char *text);
void cc_add_argument(struct cc *cc, const char *argument);

/* Adds each of the words as an argument. */
void cc_add_flags(struct cc *cc, const char *words);

/* What the compiler prints is shown only when it fails, as part of the error. */
bool cc_run(struct cc *cc, const char *output);
