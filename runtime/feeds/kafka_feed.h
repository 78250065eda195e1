/* The feed from Kafka, as far as a feed that is built on it has to know. */
#pragma once

#include "runtime/feeds/feed.h"
#include "runtime/source/consumer.h"

/* What ks_kafka_feed_open gives. */
struct ks_kafka_feed {
    struct ks_feed feed;
    struct ks_consumer *consumer;

    /* One member of the group reads every partition, and the others none: see sole_reader.h. */
    bool has_sole_reader;
    unsigned claims;  /* each begins afresh at the written offsets, with new partitions */
    bool only_audits; /* that is all that `attend` last wanted `resume` for */

    bool wants_rebalance; /* for the other feed to set, before a rewind */
};
