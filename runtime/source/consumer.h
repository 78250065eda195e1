/* A member of the consumer group. Nothing here waits for records, and nothing happens behind the
 * caller's back: a rebalance is only noted, and takes effect when the caller answers it. */
#pragma once

#include "runtime/source/group_protocol.h"
#include "runtime/source/inbox.h"

enum ks_rebalance {
    KS_STEADY,
    KS_ASSIGNING,
    KS_REVOKING,
};

struct ks_consumer {
    struct ks_kafka kafka; /* first, for the callbacks */
    bool joined;
    bool id_is_held; /* by an earlier member, when it last asked to join */
    size_t prefetch; /* the most bytes for it, from the next start; 0 leaves it to the properties */

    struct ks_epoch_watch epoch;
    enum ks_rebalance rebalance;
    bool is_offered; /* the group awaits an answer to KS_ASSIGNING */
    bool is_whole;   /* what it offers replaces all that it has given before */
    rd_kafka_topic_partition_list_t *changing; /* the partitions of that rebalance */
    rd_kafka_topic_partition_list_t *assigned, *paused;

    /* Records have a queue of their own, so the group can be attended to without taking any. */
    struct ks_inbox inbox;
    rd_kafka_queue_t *group;
};

/* `wake` is an eventfd, signalled when there is something to take or to attend to. It is -1 for a
 * command's consumer, which is never the group's static member. */
enum ks_status ks_consumer_open(struct ks_consumer *consumer, const struct ks_setting *settings,
                                const char *group, int wake, struct ks_error *error);

/* Leaves the group. */
void ks_consumer_close(struct ks_consumer *consumer);

/* Joins the group, or changes the subscription. */
enum ks_status ks_consumer_subscribe(struct ks_consumer *consumer, const struct ks_strings *topics,
                                     struct ks_error *error);

/* Stands in for the group: starts a rebalance that assigns these partitions. Takes the list. */
void ks_consumer_offer(struct ks_consumer *consumer, rd_kafka_topic_partition_list_t *list);

/* Stands in for the group too: takes back all that was offered. */
void ks_consumer_withdraw(struct ks_consumer *consumer);

/* Keeps the membership alive, and notes a rebalance. */
enum ks_status ks_consumer_attend(struct ks_consumer *consumer, struct ks_error *error);

/* Answers KS_REVOKING. */
void ks_consumer_release(struct ks_consumer *consumer);

/* Answers KS_ASSIGNING, if need be, and reads every partition from its place in `list`. */
enum ks_status ks_consumer_start(struct ks_consumer *consumer,
                                 rd_kafka_topic_partition_list_t *list, struct ks_error *error);

/* Stops fetching a partition until the next start. */
void ks_consumer_pause(struct ks_consumer *consumer, const char *topic, int32_t partition);

/* Goes on after the last record that was taken into the inbox. */
void ks_consumer_resume(struct ks_consumer *consumer, const char *topic, int32_t partition);

/* Commits without waiting for the answer. */
void ks_consumer_commit_async(struct ks_consumer *consumer,
                              const rd_kafka_topic_partition_list_t *list);

/* Has the group given its partitions to others without asking? It can commit nothing then. */
bool ks_consumer_lost_assignment(const struct ks_consumer *consumer);

/* What a transaction needs in order to commit offsets as this member. The caller destroys it. */
rd_kafka_consumer_group_metadata_t *ks_consumer_membership(const struct ks_consumer *consumer);

/* How often the topics should be looked at again, in milliseconds. */
int64_t ks_consumer_refresh_interval(const struct ks_consumer *consumer);
