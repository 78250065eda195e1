/* Compiles a user's C handler. Unlike generated code, it may use libc. */
#pragma once

#include "compiler/backend/cc.h"
#include "runtime/run/host.h"

struct handler_source {
    const char *path;
    const char *code;   /* with the header included first */
    const char *folder; /* where its own includes are */
    const char *header_name, *header;
};

struct loaded_handler {
    struct ks_handler functions; /* without the shape */
    void *tcc, *library;
};

/* With libtcc, or else the system's compiler. Unload it whatever happens. */
bool handler_load(const struct handler_source *source, bool with_tcc, struct loaded_handler *out,
                  struct ks_error *error);
void handler_unload(struct loaded_handler *handler);

/* Lets a compilation find the handler's includes. */
bool handler_add_includes(struct cc *cc, const struct handler_source *source);
