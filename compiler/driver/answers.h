/* What the compiler has to ask of the outside. Under --offline the lock answers; otherwise the
 * services do, and job->lock gathers what they said. Each returns false when the job has failed. */
#pragma once

#include "compiler/driver/job.h"

/* A topic's or subject's name, with its variables resolved. When that is not `needed`, *out may be
 * NULL instead. */
bool answer_name(struct job *job, const struct text *written, const char *option, bool needed,
                 const char **out);

/* The topics that match topics_regex, sorted. */
bool answer_matches(struct job *job, struct ks_strings *out);

bool answer_subjects(struct job *job, struct ks_strings *out);

/* From `min_version` on, oldest first; none when there is no such subject. */
bool answer_versions(struct job *job, const char *subject, int min_version, struct ks_schemas *out);

/* The schemas that the topic's latest records embed. */
bool answer_samples(struct job *job, const char *topic, bool is_key, struct ks_schemas *out);

/* Reports that the lock has no answer about `what`, and returns false. */
bool answer_not_locked(struct job *job, struct span span, const char *what);
