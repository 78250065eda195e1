#include "runtime/source/topic_policy.h"

#include <stdlib.h>
#include <string.h>

static rd_kafka_event_t *ask_for_settings(struct ks_kafka *kafka, const char *topic)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    rd_kafka_ConfigResource_t *resource =
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic);
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(kafka->rk, RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS);
    rd_kafka_AdminOptions_set_request_timeout(options, KS_KAFKA_TIMEOUT, NULL, 0);
    rd_kafka_AdminOptions_set_broker(options, kafka->broker, NULL, 0);
    rd_kafka_DescribeConfigs(kafka->rk, &resource, 1, options, queue);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_ConfigResource_destroy(resource);
    rd_kafka_queue_destroy(queue);
    return answer;
}

static struct ks_topic_policy policy_of(const rd_kafka_ConfigResource_t *resource)
{
    struct ks_topic_policy policy = {0};
    size_t count;
    const rd_kafka_ConfigEntry_t **entries = rd_kafka_ConfigResource_configs(resource, &count);
    for (size_t i = 0; i < count; i++) {
        const char *value = rd_kafka_ConfigEntry_value(entries[i]);
        const char *name = rd_kafka_ConfigEntry_name(entries[i]);
        if (value && strcmp(name, "cleanup.policy") == 0)
            policy.cleanup = strstr(value, "compact") ? KS_CLEANUP_COMPACT : KS_CLEANUP_DELETE;
        if (value && strcmp(name, "max.message.bytes") == 0)
            policy.largest_set = strtoul(value, NULL, 10);
    }
    return policy;
}

enum ks_status ks_topic_policy(struct ks_kafka *kafka, const char *topic,
                               struct ks_topic_policy *out, struct ks_error *error)
{
    rd_kafka_event_t *answer = ask_for_settings(kafka, topic);
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    *out = (struct ks_topic_policy){0};
    if (!code) {
        size_t count;
        const rd_kafka_ConfigResource_t **resources = rd_kafka_DescribeConfigs_result_resources(
            rd_kafka_event_DescribeConfigs_result(answer), &count);
        if (count)
            *out = policy_of(resources[0]);
    }
    rd_kafka_event_destroy(answer);
    if (!code || code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE)
        return KS_OK;
    return ks_kafka_fail(kafka, code, error, "read the settings of topic %s", topic);
}

enum ks_status ks_topic_cleanup(struct ks_kafka *kafka, const char *topic, enum ks_cleanup *out,
                                struct ks_error *error)
{
    struct ks_topic_policy policy;
    enum ks_status status = ks_topic_policy(kafka, topic, &policy, error);
    *out = policy.cleanup;
    return status;
}
