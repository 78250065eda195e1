/* --input: records from JSON Lines or an Avro container file. */
#pragma once

#include "compiler/driver/job.h"
#include "runtime/source/source.h"

/* Comes before job_compile, which has to know a container's schema; records can be read after it.
 * NULL when it fails, which the job then knows. */
struct ks_input *input_open(struct job *job, const char *path);
void input_close(struct ks_input *base);
