/* flood BROKERS TOPIC PARTITIONS SCHEMA_ID COUNT: produces the Avro records {id: long, note:
 * string}, numbered from 0, many times faster than Python could. */
#include <librdkafka/rdkafka.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RUN = 1000, /* records in a row for one partition */
    MAX_RECORD = 64,
};

static const char *const properties[][2] = {
    {"enable.idempotence", "true"},
    {"compression.type", "lz4"},
    {"delivery.report.only.error", "true"},
};

static uint8_t *put_long(uint8_t *at, uint64_t number)
{
    for (number *= 2; number >= 0x80; number >>= 7)
        *at++ = (uint8_t)(number | 0x80);
    *at++ = (uint8_t)number;
    return at;
}

static size_t encode(uint8_t *start, uint32_t schema_id, uint64_t id)
{
    static const char note[] = "a few words";
    uint8_t *at = start;
    *at++ = 0;
    for (int shift = 24; shift >= 0; shift -= 8)
        *at++ = (uint8_t)(schema_id >> shift);
    size_t size = id % sizeof note;
    at = mempcpy(put_long(put_long(at, id), size), note, size);
    return (size_t)(at - start);
}

static void give_up(rd_kafka_resp_err_t code)
{
    fprintf(stderr, "flood: %s\n", rd_kafka_err2str(code));
    exit(1);
}

static void on_failure(rd_kafka_t *rk, const rd_kafka_message_t *message, void *opaque)
{
    (void)rk, (void)opaque;
    give_up(message->err);
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("usage: flood BROKERS TOPIC PARTITIONS SCHEMA_ID COUNT\n", stderr);
        return 2;
    }
    uint64_t partitions = strtoull(argv[3], NULL, 10), count = strtoull(argv[5], NULL, 10);
    uint32_t schema_id = (uint32_t)strtoul(argv[4], NULL, 10);

    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "bootstrap.servers", argv[1], NULL, 0);
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        rd_kafka_conf_set(conf, properties[i][0], properties[i][1], NULL, 0);
    rd_kafka_conf_set_dr_msg_cb(conf, on_failure);
    rd_kafka_t *producer = rd_kafka_new(RD_KAFKA_PRODUCER, conf, NULL, 0);
    rd_kafka_topic_t *topic = rd_kafka_topic_new(producer, argv[2], NULL);

    for (uint64_t id = 0; id < count; id++) {
        uint8_t record[MAX_RECORD];
        size_t size = encode(record, schema_id, id);
        while (rd_kafka_produce(topic, (int32_t)(id / RUN % partitions), RD_KAFKA_MSG_F_COPY,
                                record, size, NULL, 0, NULL)) {
            if (rd_kafka_last_error() != RD_KAFKA_RESP_ERR__QUEUE_FULL)
                give_up(rd_kafka_last_error());
            rd_kafka_poll(producer, 1);
        }
    }
    return rd_kafka_flush(producer, -1) != RD_KAFKA_RESP_ERR_NO_ERROR;
}
