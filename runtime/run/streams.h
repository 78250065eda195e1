/* The program's streams, indexed: it may have thousands, one for each topic that it was built for.
 */
#pragma once

#include "runtime/abi/program.h"
#include "runtime/base/map.h"

struct ks_streams {
    struct ks_map by_topic;

    /* Under topics_regex any stream may come to serve any topic. These are their outputs, each
     * once. */
    KS_LIST(const struct ks_output *) shared_outputs;
};

/* `listed` is source.topics. */
struct ks_streams ks_streams_index(const struct ks_program *program,
                                   const struct ks_strings *listed, struct ks_arena *arena);
