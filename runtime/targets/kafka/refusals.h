/* Finds the bad records among the messages that a broker has refused. A broker takes or refuses a
 * whole set of messages, and librdkafka never splits one. */
#pragma once

#include "runtime/source/topic_policy.h"
#include "runtime/targets/kafka/producer.h"

/* What has been learnt about one batch, over the attempts to write it. */
struct ks_sieve {
    struct ks_batch *batch;
    bool *left_out; /* by row */
    bool *cut;      /* likewise: it waits until those before it are delivered */
    bool is_torn;   /* the transaction holds a part of a record that has been left out */
};

/* Makes the row's record a bad one. Returns whether to go on without it. */
bool ks_sieve_leave_out(struct ks_sieve *sieve, size_t row, const char *cause);

/* Returns KS_REFUSED if the producer or the topic is sure to refuse the row's message. */
enum ks_status ks_sieve_foresee(const struct ks_sieve *sieve, size_t row,
                                const struct ks_producer *producer,
                                const struct ks_topic_policy *policy, struct ks_error *error);

/* Leaves out each message that was refused by itself. A set that was too large lowers *set_bytes,
 * and any other is cut into pieces. Returns whether to try again. */
bool ks_sieve_judge(struct ks_sieve *sieve, const struct ks_producer *producer, size_t *set_bytes);
