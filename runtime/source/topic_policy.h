/* How the brokers clean a topic's log, and what they let into it. */
#pragma once

#include "runtime/source/kafka.h"

enum ks_cleanup {
    KS_CLEANUP_UNKNOWN, /* the login may not read the topic's settings */
    KS_CLEANUP_DELETE,
    KS_CLEANUP_COMPACT, /* only the last message of each key is sure to stay */
};

/* Zeroed, nothing is known. */
struct ks_topic_policy {
    enum ks_cleanup cleanup;
    size_t largest_set; /* max.message.bytes */
};

enum ks_status ks_topic_policy(struct ks_kafka *kafka, const char *topic,
                               struct ks_topic_policy *out, struct ks_error *error);

enum ks_status ks_topic_cleanup(struct ks_kafka *kafka, const char *topic, enum ks_cleanup *out,
                                struct ks_error *error);
