/* What the sink's role must be allowed to do. The database is asked what the role lacks, whatever
 * the plan, so that the answer can be locked and judged against a later spec or schema. */
#pragma once

#include "compiler/driver/job.h"
#include "runtime/sink/sink.h"

/* Each does nothing for a target without `access`. The first puts its answers in the job's lock,
 * and the others need a bound plan. */
bool access_ask(struct job *job, struct ks_sink *sink);
void access_check(struct job *job);
void access_print(struct job *job);
