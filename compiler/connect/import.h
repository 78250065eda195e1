/* Turns the configs of Kafka Connect's sinks into specs. */
#pragma once

#include "compiler/diag/compilation.h"

struct sources {
    const struct source **items;
    size_t count, capacity;
};

struct imported_file {
    const char *name; /* in one folder with the others */
    const char *yaml;
};

struct imported {
    KS_LIST(struct imported_file) files; /* the specs, and last any file that they extend */
    size_t sink_count;                   /* with those of which no spec could be made */
};

/* Reports as an error whatever it had to leave out. `worker` may be NULL. Neither a spec nor a
 * diagnostic shows a secret. */
struct imported connect_import(struct compilation *c, const struct sources *configs,
                               const struct source *worker);
