/* The feed for Debezium's change events. It is Kafka's, put in the source's order if the spec asks
 * for whole transactions or the tables have foreign keys. */
#pragma once

#include "runtime/feeds/feed.h"

/* As ks_kafka_feed_open. */
enum ks_status ks_replica_feed_open(struct ks_run *run, int wake, struct ks_feed **feed,
                                    struct ks_error *error);
