/* A key or value without its framing. */
#pragma once

#include "runtime/abi/program.h"

enum {
    KS_MAX_PART_SIZE = 64 << 20 /* of a key or value, also once it is inflated */
};

struct ks_frame {
    /* Null for JSON's null, which Connect reads as no key or value. It may lie in the framing's own
     * memory, which its next record takes over. */
    struct ks_value body;

    /* NULL when the part has one schema only: a format without any, or a local file. The same
     * id gives the same address until the cache is cleared. */
    const struct ks_schema *schema;
};
