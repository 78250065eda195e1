/* The files that a local schema imports, as its references. */
#pragma once

#include "compiler/cli/job.h"

/* The schema that `file` holds, with its fingerprint. An import is looked for beside the file, then
 * in each folder above it up to the spec's; one that is not there is left to the format. */
const struct ks_schema *imports_resolve(struct job *job, const char *format,
                                        const struct source *file);
