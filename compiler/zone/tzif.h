/* Time zones, from the files of the IANA database (TZif, RFC 9636). */
#pragma once

#include <stdint.h>

#include "compiler/diag/compilation.h"

struct zone {
    const char *name;
    const char *file;      /* in base64, for a program to carry; empty for UTC */
    struct ks_value table; /* as runtime/abi/zone.h describes it */
    bool is_fixed;         /* its offset never changes */
    int64_t offset;        /* if so, in seconds east of UTC */
};

/* NULL unless `file` is a zone's. */
const struct zone *zone_read(struct compilation *c, const char *name, const char *file);
