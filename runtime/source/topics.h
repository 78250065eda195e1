/* The topics that a pipeline reads: source.topics, or all that match source.topics_regex. */
#pragma once

#include "runtime/base/settings.h"
#include "runtime/source/kafka.h"

struct ks_topics {
    struct ks_strings names;
    void *regex;
    const char *except; /* the dead-letter topic, which a regex must not feed back in */

    /* Debezium's transaction topic, or NULL. A regex passes over it, and it need not exist yet. */
    const char *transactions;
    bool with_transactions; /* it is described, after the others */
};

/* A failure is left in `settings`. */
void ks_topics_open(struct ks_topics *topics, struct ks_settings *settings);
void ks_topics_close(struct ks_topics *topics);

/* A regex has to match the whole name, as in Kafka Connect, and passes over internal topics. */
bool ks_topics_match(const struct ks_topics *topics, const char *name);

/* Appends their names, sorted if they come from the brokers. */
enum ks_status ks_topics_list(const struct ks_topics *topics, struct ks_kafka *kafka,
                              struct ks_arena *arena, struct ks_strings *out,
                              struct ks_error *error);

struct ks_topic {
    const char *name;
    const char *id; /* NULL where the broker gives none */
    int partitions;
    const bool *leaderless; /* by partition */
};

struct ks_cluster {
    const char *id; /* likewise */
    KS_LIST(struct ks_topic) topics;
};

/* Describes them as they are now. A listed topic that does not exist is a fault. */
enum ks_status ks_topics_describe(const struct ks_topics *topics, struct ks_kafka *kafka,
                                  struct ks_arena *arena, struct ks_cluster *out,
                                  struct ks_error *error);
