/* What the compiler has to ask the brokers. It joins no group. */
#pragma once

#include "compiler/cli/job.h"

/* The topics that match topics_regex, sorted. */
bool survey_topics(struct job *job, struct ks_strings *out);

/* The schemas embedded in the topic's latest records. */
bool survey_schemas(struct job *job, const char *topic, bool is_key, struct ks_schemas *out);
