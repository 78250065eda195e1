/* A key or value without its framing. */
#pragma once

#include "runtime/abi/program.h"

struct ks_frame {
    struct ks_value body; /* null for JSON's null, which Connect reads as no key or value */

    /* NULL when the part has one schema only: a format without any, or a local file. The same
     * id gives the same address until the cache is cleared. */
    const struct ks_schema *schema;
};
