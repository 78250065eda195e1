/* What the compiler asks the brokers, from a spec's settings. Neither call joins a group. */
#pragma once

#include "runtime/source/source.h"

/* Appends the topics that the spec reads; those that match topics_regex come sorted. */
enum ks_status ks_survey_topics(const struct ks_setting *settings, struct ks_arena *arena,
                                struct ks_strings *out, struct ks_error *error);

/* Appends the records among the last `count` offsets of each of the topic's partitions, each
 * partition's oldest first; none if there is no such topic. */
enum ks_status ks_survey_messages(const struct ks_setting *settings, const char *topic, int count,
                                  struct ks_arena *arena, struct ks_messages *out,
                                  struct ks_error *error);
