/* Compiles a stream again while the program runs, for a new schema or a live table, under the same
 * checks as `kspec check`. These are what struct ks_host's `specialise` can be. */
#pragma once

#include "compiler/backend/backend.h"
#include "runtime/run/host.h"

/* For --version: the libraries that the compiler brings into a binary. */
void specialise_print_libraries(void);

struct ks_compiled *specialise_with(struct module *(*backend)(const char *code,
                                                              struct ks_error *error),
                                    const struct ks_host *host, const struct ks_request *request,
                                    struct ks_buffer *diagnostics);

struct ks_compiled *specialise_with_jit(const struct ks_host *host,
                                        const struct ks_request *request,
                                        struct ks_buffer *diagnostics);
