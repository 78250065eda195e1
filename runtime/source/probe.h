/* Asks the leaders of some partitions for a sign of life, on a thread of its own. A consumer that
 * cannot reach one says nothing, and looks just like one that has read everything. */
#pragma once

#include <stdatomic.h>

#include "runtime/base/wait.h"
#include "runtime/source/kafka.h"

/* Zeroed, it has asked nothing. */
struct ks_probe {
    struct ks_wait wait; /* from the first question that goes unanswered, until an answer */
    const struct ks_kafka *kafka;
    rd_kafka_topic_partition_list_t *partitions; /* NULL unless there is a thread to join */
    pthread_t thread;
    atomic_bool is_asking;
};

/* It must not be asking. Takes the list. */
void ks_probe_start(struct ks_probe *probe, const struct ks_kafka *kafka,
                    rd_kafka_topic_partition_list_t *partitions);

/* Waits until it is no longer asking, and ends its wait. */
void ks_probe_end(struct ks_probe *probe);
