/* Turns generated C, which includes "kspec.h", into something that runs. */
#pragma once

#include <stdbool.h>

#include "compiler/backend/architecture.h"
#include "runtime/abi/program.h"
#include "runtime/base/status.h"

/* Code loaded into this process. */
struct module {
    const struct ks_program *program;
    void (*unload)(struct module *module);
};

/* With libtcc, touching no file. NULL on failure. Safe on any thread. */
struct module *backend_jit(const char *code, struct ks_error *error);

/* With the system's C compiler, optimised as a built binary is. NULL on failure. */
struct module *backend_native(const char *code, struct ks_error *error);

struct link_job {
    const char *code;
    const char *main; /* from templates/main.c; includes "kspec.h" and "kspec_main.h" */
    const struct handler_source *handler; /* or NULL */
    const struct architecture *foreign;   /* or NULL */
    const char *output;
    bool dynamic;
};

/* "kspec_main.h" is runtime/run/host.h, flattened. Unused parts of the archives stay out, so a
 * `main` that does not name the compiler gets none. */
bool backend_link(const struct link_job *job, struct ks_error *error);
