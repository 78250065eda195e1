/* Surveys many topics together, so that their tables are described in one go. */
#pragma once

#include "runtime/topics/cache.h"

/* Each may replace code, so no batch may point at a target. */

/* Those of source.topics. */
enum ks_status ks_survey_listed(struct ks_topic_cache *cache, struct ks_sink *sink,
                                struct ks_error *error);

/* Those that the worker has partitions of and the program has code for. A topic whose table does
 * not fit is passed over, and fails when it has a record. */
enum ks_status ks_survey_assigned(struct ks_topic_cache *cache, struct ks_sink *sink,
                                  struct ks_error *error);
