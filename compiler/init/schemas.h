/* Finds the schemas of a topic's keys or values, and the subjects that hold them. Each function
 * returns false when the setup's job has failed. */
#pragma once

#include "compiler/init/setup.h"
#include "runtime/source/source.h"

/* For a part that seems to have this framing. Sets its format if the registry knows its ids;
 * if not, the job's error holds the last refusal. */
bool schemas_of_framed(struct setup *setup, const struct ks_messages *sample, const char *framing,
                       struct part_findings *part);

/* For one of which there is no record: goes by the topic's usual subject. */
bool schemas_of_subject(struct setup *setup, const char *framing, struct part_findings *part);

/* For connect_json. */
bool schemas_of_envelopes(struct setup *setup, const struct ks_messages *sample,
                          struct part_findings *part);
