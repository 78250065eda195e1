/* Dead letters in a Kafka topic, with the headers that Kafka Connect gives them. */
#pragma once

#include "runtime/run/pending.h"

#define KS_LETTER_HEADER "__connect.errors."
#define KS_LETTER_SENDER "kspec" /* in the header class.name */

struct ks_letter_topic {
    struct ks_kafka kafka; /* first, for the callbacks */
    const struct ks_run *run;
    int worker;
    rd_kafka_resp_err_t failure; /* the first since the last flush */
};

/* Creates errors.topic if it does not exist, so that it keeps its letters for ever. */
enum ks_status ks_letter_topic_open(struct ks_letter_topic *letters, const struct ks_run *run,
                                    int worker, struct ks_error *error);

/* Sends a letter of the topic again, to the end of its partition, as this pipeline's. */
enum ks_status ks_letter_topic_forward(struct ks_letter_topic *letters,
                                       const struct ks_message *letter, struct ks_error *error);

/* Waits until the brokers have all that was forwarded. */
enum ks_status ks_letter_topic_flush(struct ks_letter_topic *letters, struct ks_error *error);

/* Sends the batch's bad records, and waits until the brokers have them all. */
enum ks_status ks_letter_topic_send(struct ks_letter_topic *letters, struct ks_pending *pending,
                                    struct ks_error *error);
