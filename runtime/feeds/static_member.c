#include "runtime/feeds/static_member.h"

bool ks_member_is_static(const struct ks_consumer *consumer)
{
    size_t size = 0;
    rd_kafka_conf_get(rd_kafka_conf(consumer->kafka.rk), "group.instance.id", NULL, &size);
    return size > 1;
}

static size_t count_known(const rd_kafka_topic_partition_list_t *list,
                          const struct ks_partitions *now)
{
    size_t count = 0;
    for (int i = 0; list && i < list->cnt; i++)
        count += ks_partitions_find(now, list->elems[i].topic, list->elems[i].partition) != NULL;
    return count;
}

static rd_kafka_event_t *describe(rd_kafka_t *rk, const char *group, rd_kafka_queue_t *queue)
{
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(rk, RD_KAFKA_ADMIN_OP_DESCRIBECONSUMERGROUPS);
    rd_kafka_AdminOptions_set_request_timeout(options, KS_KAFKA_TIMEOUT, NULL, 0);
    rd_kafka_DescribeConsumerGroups(rk, &group, 1, options, queue);
    rd_kafka_AdminOptions_destroy(options);
    return rd_kafka_queue_poll(queue, -1);
}

/* How many of `now` some member has. */
static size_t count_assigned(rd_kafka_t *rk, const char *group, const struct ks_partitions *now)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_new(rk);
    rd_kafka_event_t *answer = describe(rk, group, queue);
    size_t groups = 0, count = 0;
    const rd_kafka_ConsumerGroupDescription_t **found =
        rd_kafka_event_error(answer)
            ? NULL
            : rd_kafka_DescribeConsumerGroups_result_groups(
                  rd_kafka_event_DescribeConsumerGroups_result(answer), &groups);
    for (size_t i = 0; groups && i < rd_kafka_ConsumerGroupDescription_member_count(*found); i++) {
        const rd_kafka_MemberAssignment_t *assignment = rd_kafka_MemberDescription_assignment(
            rd_kafka_ConsumerGroupDescription_member(*found, i));
        count += count_known(rd_kafka_MemberAssignment_partitions(assignment), now);
    }
    rd_kafka_event_destroy(answer);
    rd_kafka_queue_destroy(queue);
    return count;
}

bool ks_assignment_is_outdated(struct ks_consumer *consumer, const char *group,
                               const struct ks_partitions *now)
{
    size_t own = count_known(consumer->changing, now);
    return own < (size_t)consumer->changing->cnt ||
           (own < now->count && count_assigned(consumer->kafka.rk, group, now) < now->count);
}
