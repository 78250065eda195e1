/* What kspec needs of librdkafka, and its recipe patches in. */
#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>
#include <poll.h>

#include "tests/unit/unit.h"

enum {
    PATIENCE = 60000
};

static rd_kafka_t *client(rd_kafka_type_t type, const char *const (*properties)[2])
{
    rd_kafka_conf_t *conf = rd_kafka_conf_new();
    rd_kafka_conf_set(conf, "log_level", "3", NULL, 0);
    for (; (*properties)[0]; properties++)
        rd_kafka_conf_set(conf, (*properties)[0], (*properties)[1], NULL, 0);
    return rd_kafka_new(type, conf, NULL, 0);
}

static rd_kafka_resp_err_t read_one(rd_kafka_t *consumer)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_get_consumer(consumer);
    rd_kafka_resp_err_t code = RD_KAFKA_RESP_ERR__TIMED_OUT;
    rd_kafka_message_t *message;
    if (rd_kafka_consume_batch_queue(queue, PATIENCE, &message, 1) == 1) {
        code = message->err;
        rd_kafka_message_destroy(message);
    }
    rd_kafka_queue_destroy(queue);
    return code;
}

/* A rebalance pauses a partition at this position, which is checked after a change of leader. */
TEST(the_end_of_a_partition_moves_no_position)
{
    const char *const mocking[][2] = {{"test.mock.num.brokers", "1"}, {NULL}};
    rd_kafka_t *producer = client(RD_KAFKA_PRODUCER, mocking);
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(producer);
    rd_kafka_mock_topic_create(cluster, "topic", 1, 1);
    rd_kafka_producev(producer, RD_KAFKA_V_TOPIC("topic"), RD_KAFKA_V_END);
    CHECK_INT(rd_kafka_flush(producer, PATIENCE), 0);

    const char *const reading[][2] = {
        {"bootstrap.servers", rd_kafka_mock_cluster_bootstraps(cluster)},
        {"group.id", "group"},
        {"enable.auto.commit", "false"},
        {"enable.partition.eof", "true"},
        {NULL},
    };
    rd_kafka_t *consumer = client(RD_KAFKA_CONSUMER, reading);
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, "topic", 0)->offset = 0;
    rd_kafka_assign(consumer, list);
    CHECK_INT(read_one(consumer), RD_KAFKA_RESP_ERR_NO_ERROR);
    CHECK_INT(read_one(consumer), RD_KAFKA_RESP_ERR__PARTITION_EOF);
    rd_kafka_position(consumer, list);
    CHECK_INT(list->elems[0].offset, 1);

    rd_kafka_topic_partition_list_destroy(list);
    rd_kafka_destroy(consumer);
    rd_kafka_destroy(producer);
}

static rd_kafka_resp_err_t take_code(rd_kafka_error_t *failure)
{
    rd_kafka_resp_err_t code = rd_kafka_error_code(failure);
    rd_kafka_error_destroy(failure);
    return code;
}

/* In a transaction, on a cluster whose second broker has nothing but the group. */
static rd_kafka_t *transactional_producer(void)
{
    const char *const mocking[][2] = {
        {"test.mock.num.brokers", "2"}, {"transactional.id", "writer"}, {"log_level", "0"}, {NULL}};
    rd_kafka_t *producer = client(RD_KAFKA_PRODUCER, mocking);
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(producer);
    rd_kafka_mock_topic_create(cluster, "topic", 1, 1);
    rd_kafka_mock_coordinator_set(cluster, "transaction", "writer", 1);
    rd_kafka_mock_coordinator_set(cluster, "group", "group", 2);
    CHECK_INT(take_code(rd_kafka_init_transactions(producer, PATIENCE)), 0);
    CHECK_INT(take_code(rd_kafka_begin_transaction(producer)), 0);
    return producer;
}

static rd_kafka_resp_err_t send_offsets(rd_kafka_t *producer, int timeout)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, "topic", 0)->offset = 1;
    rd_kafka_consumer_group_metadata_t *member = rd_kafka_consumer_group_metadata_new("group");
    rd_kafka_resp_err_t code =
        take_code(rd_kafka_send_offsets_to_transaction(producer, list, member, timeout));
    rd_kafka_consumer_group_metadata_destroy(member);
    rd_kafka_topic_partition_list_destroy(list);
    return code;
}

TEST(sending_offsets_times_out_while_the_coordinator_is_down)
{
    rd_kafka_t *producer = transactional_producer();
    rd_kafka_mock_broker_set_down(rd_kafka_handle_mock_cluster(producer), 2);
    CHECK_INT(send_offsets(producer, 500), RD_KAFKA_RESP_ERR__TIMED_OUT);
    rd_kafka_destroy(producer);
}

/* The client makes no attempt to reach a broker that is no longer listed, so none fails. */
TEST(sending_offsets_finds_the_successor_of_a_coordinator_that_has_left)
{
    rd_kafka_t *producer = transactional_producer();
    rd_kafka_mock_cluster_t *cluster = rd_kafka_handle_mock_cluster(producer);
    CHECK_INT(send_offsets(producer, PATIENCE), 0);
    rd_kafka_mock_coordinator_set(cluster, "group", "group", 1);
    rd_kafka_mock_broker_decommission(cluster, 2);
    const struct rd_kafka_metadata *metadata;
    while (rd_kafka_metadata(producer, 1, NULL, &metadata, 200)) /* it may have asked that one */
        continue;
    rd_kafka_metadata_destroy(metadata);
    poll(NULL, 0, 200);
    CHECK_INT(send_offsets(producer, PATIENCE), 0);
    rd_kafka_destroy(producer);
}
