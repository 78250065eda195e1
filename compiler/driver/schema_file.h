/* A local schema file, with the files that it imports as its references. */
#pragma once

#include "compiler/driver/job.h"

/* The schema that `file` holds, with its fingerprint. An import is looked for beside the file, then
 * in each folder above it up to that of the file that names it; one that is not there is left to
 * the format. */
const struct ks_schema *schema_file_resolve(struct job *job, const struct spec_part *part,
                                            const struct source *file);
