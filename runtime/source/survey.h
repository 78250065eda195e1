/* What the compiler asks the brokers, from a spec's settings. No call joins a group. */
#pragma once

#include "runtime/source/source.h"
#include "runtime/source/topic_policy.h"

/* Appends the topics that the spec reads; those that match topics_regex come sorted. */
enum ks_status ks_survey_topics(const struct ks_setting *settings, struct ks_arena *arena,
                                struct ks_strings *out, struct ks_error *error);

/* Appends the records among the last `count` offsets of each of the topic's partitions, each
 * partition's oldest first; none if there is no such topic. */
enum ks_status ks_survey_messages(const struct ks_setting *settings, const char *topic, int count,
                                  struct ks_arena *arena, struct ks_messages *out,
                                  struct ks_error *error);

struct ks_topic_sample {
    struct ks_messages messages; /* each partition's in their order */
    bool is_whole;               /* no record was left out */
    enum ks_cleanup cleanup;
};

/* Reads about `most` records, or fewer if they are large: half from the start of each partition,
 * where a new pipeline begins, and half from its end. A topic that does not exist is a fault. */
enum ks_status ks_survey_sample(const struct ks_setting *settings, const char *topic, int most,
                                struct ks_arena *arena, struct ks_topic_sample *out,
                                struct ks_error *error);
