/* copy_loop BROKERS FROM TO COUNT: the least that copies a topic with librdkafka. It decodes
 * nothing, commits nothing, and has no transactions. */
#include <librdkafka/rdkafka.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHUNK = 512
};

/* As kspec has them; with librdkafka's own, a full queue stops the consumer for a second. */
static const char *const consumer_properties[][2] = {
    {"fetch.queue.backoff.ms", "5"}, {"fetch.wait.max.ms", "100"}, {"check.crcs", "true"}, {0}};
static const char *const producer_properties[][2] = {
    {"enable.idempotence", "true"}, {"partitioner", "murmur2_random"}, {0}};

static rd_kafka_t *client(rd_kafka_type_t type, const char *brokers,
                          const char *const (*properties)[2])
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", brokers, NULL, 0);
    rd_kafka_conf_set(conf, "socket.nagle.disable", "true", NULL, 0);
    for (; (*properties)[0]; properties++)
        rd_kafka_conf_set(conf, (*properties)[0], (*properties)[1], NULL, 0);
    return rd_kafka_new(type, conf, NULL, 0);
}

static void copy(rd_kafka_t *producer, rd_kafka_topic_t *to, rd_kafka_message_t *message)
{
    int64_t timestamp = rd_kafka_message_timestamp(message, NULL);
    while (rd_kafka_producev(producer, RD_KAFKA_V_RKT(to), RD_KAFKA_V_TIMESTAMP(timestamp),
                             RD_KAFKA_V_KEY(message->key, message->key_len),
                             RD_KAFKA_V_VALUE(message->payload, message->len),
                             RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
                             RD_KAFKA_V_END) == RD_KAFKA_RESP_ERR__QUEUE_FULL)
        rd_kafka_poll(producer, 1);
    rd_kafka_message_destroy(message);
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: copy_loop BROKERS FROM TO COUNT\n", stderr);
        return 2;
    }
    rd_kafka_t *consumer = client(RD_KAFKA_CONSUMER, argv[1], consumer_properties);
    rd_kafka_t *producer = client(RD_KAFKA_PRODUCER, argv[1], producer_properties);
    rd_kafka_topic_t *from = rd_kafka_topic_new(consumer, argv[2], NULL);
    rd_kafka_topic_t *to = rd_kafka_topic_new(producer, argv[3], NULL);
    rd_kafka_consume_start(from, 0, RD_KAFKA_OFFSET_BEGINNING);

    rd_kafka_message_t *chunk[CHUNK];
    for (long left = strtol(argv[4], NULL, 10); left > 0;) {
        ssize_t count = rd_kafka_consume_batch(from, 0, 100, chunk, left < CHUNK ? left : CHUNK);
        for (ssize_t i = 0; i < count; i++, left--)
            copy(producer, to, chunk[i]);
    }
    return rd_kafka_flush(producer, -1) != RD_KAFKA_RESP_ERR_NO_ERROR;
}
