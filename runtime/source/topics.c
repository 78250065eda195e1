#include "runtime/source/topics.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

void ks_topics_open(struct ks_topics *topics, struct ks_settings *settings)
{
    *topics =
        (struct ks_topics){.names = ks_setting_list(settings, "source.topics"),
                           .transactions = ks_setting_text(settings, "debezium.transactions")};
    const char *pattern = ks_setting_text(settings, "source.topics_regex");
    if (!pattern || settings->status != KS_OK)
        return;
    topics->except = ks_setting_text(settings, "errors.topic");

    int code;
    size_t place;
    topics->regex = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                  PCRE2_ANCHORED | PCRE2_ENDANCHORED, &code, &place, NULL);
    if (!topics->regex) {
        PCRE2_UCHAR why[256];
        pcre2_get_error_message(code, why, sizeof why);
        settings->status = ks_fail(settings->error, KS_FAULT,
                                   "source.topics_regex: %s, at character %zu", why, place + 1);
    }
}

void ks_topics_close(struct ks_topics *topics)
{
    pcre2_code_free(topics->regex);
    topics->regex = NULL;
}

static bool is_named(const char *name, const char *other)
{
    return other && strcmp(name, other) == 0;
}

static bool regex_matches(const struct ks_topics *topics, const char *name)
{
    if (strncmp(name, "__", 2) == 0 || is_named(name, topics->except) ||
        is_named(name, topics->transactions))
        return false;
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int found = pcre2_match(topics->regex, (PCRE2_SPTR)name, strlen(name), 0, 0, match, NULL);
    pcre2_match_data_free(match);
    return found >= 0;
}

bool ks_topics_match(const struct ks_topics *topics, const char *name)
{
    ks_each(listed, &topics->names)
        if (strcmp(*listed, name) == 0)
            return true;
    return topics->regex && regex_matches(topics, name);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

enum ks_status ks_topics_list(const struct ks_topics *topics, struct ks_kafka *kafka,
                              struct ks_arena *arena, struct ks_strings *out,
                              struct ks_error *error)
{
    ks_each(name, &topics->names)
        ks_push(arena, out, *name);
    if (!topics->regex)
        return KS_OK;

    const struct rd_kafka_metadata *metadata;
    rd_kafka_resp_err_t code = rd_kafka_metadata(kafka->rk, 1, NULL, &metadata, KS_KAFKA_TIMEOUT);
    if (code)
        return ks_kafka_fail(kafka, code, error, "list the topics");
    for (int i = 0; i < metadata->topic_cnt; i++)
        if (regex_matches(topics, metadata->topics[i].topic))
            ks_push(arena, out, ks_strdup(arena, metadata->topics[i].topic));
    rd_kafka_metadata_destroy(metadata);
    if (out->count)
        qsort((void *)out->items, out->count, sizeof *out->items, by_name);
    return KS_OK;
}

static const char *topic_id(struct ks_arena *arena, const rd_kafka_TopicDescription_t *topic)
{
    const rd_kafka_Uuid_t *id = rd_kafka_TopicDescription_topic_id(topic);
    if (!rd_kafka_Uuid_most_significant_bits(id) && !rd_kafka_Uuid_least_significant_bits(id))
        return NULL;

    /* Spelled as Kafka's own tools do. */
    char *text = ks_strdup(arena, rd_kafka_Uuid_base64str(id));
    for (char *at = text; (at = strpbrk(at, "+/")); at++)
        *at = *at == '+' ? '-' : '_';
    return text;
}

static enum ks_status add_topic(const struct ks_topics *topics, const struct ks_kafka *kafka,
                                const rd_kafka_TopicDescription_t *topic, struct ks_arena *arena,
                                struct ks_cluster *out, struct ks_error *error)
{
    const char *name = rd_kafka_TopicDescription_name(topic);
    rd_kafka_resp_err_t code = rd_kafka_error_code(rd_kafka_TopicDescription_error(topic));
    if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART)
        return topics->regex || is_named(name, topics->transactions)
                   ? KS_OK
                   : ks_fail(error, KS_FAULT, "Kafka at %s has no topic %s", kafka->brokers, name);
    if (code)
        return ks_kafka_fail(kafka, code, error, "describe topic %s", name);

    size_t count;
    const rd_kafka_TopicPartitionInfo_t **partitions =
        rd_kafka_TopicDescription_partitions(topic, &count);
    bool *leaderless = ks_new_array(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        const rd_kafka_Node_t *leader = rd_kafka_TopicPartitionInfo_leader(partitions[i]);
        size_t number = (size_t)rd_kafka_TopicPartitionInfo_partition(partitions[i]);
        if (number < count)
            leaderless[number] = !leader || rd_kafka_Node_id(leader) < 0;
    }
    ks_push(arena, &out->topics,
            {ks_strdup(arena, name), topic_id(arena, topic), (int)count, leaderless});
    return KS_OK;
}

static rd_kafka_event_t *ask_for_topics(struct ks_kafka *kafka, const struct ks_strings *names)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    rd_kafka_TopicCollection_t *collection =
        rd_kafka_TopicCollection_of_topic_names(names->items, names->count);
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(kafka->rk, RD_KAFKA_ADMIN_OP_DESCRIBETOPICS);
    rd_kafka_AdminOptions_set_request_timeout(options, KS_KAFKA_TIMEOUT, NULL, 0);
    /* Left to itself it waits for a controller, which not every cluster names. */
    rd_kafka_AdminOptions_set_broker(options, kafka->broker, NULL, 0);
    rd_kafka_DescribeTopics(kafka->rk, collection, options, queue);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_TopicCollection_destroy(collection);
    rd_kafka_queue_destroy(queue);
    return answer;
}

enum ks_status ks_topics_describe(const struct ks_topics *topics, struct ks_kafka *kafka,
                                  struct ks_arena *arena, struct ks_cluster *out,
                                  struct ks_error *error)
{
    *out = (struct ks_cluster){0};
    struct ks_strings names = {0};
    KS_TRY(ks_kafka_reach(kafka, error));
    KS_TRY(ks_topics_list(topics, kafka, arena, &names, error));
    if (topics->with_transactions && !ks_topics_match(topics, topics->transactions))
        ks_push(arena, &names, topics->transactions);
    if (!names.count)
        return KS_OK;

    enum ks_status status = KS_OK;
    size_t count = 0;
    const rd_kafka_TopicDescription_t **described = NULL;
    rd_kafka_event_t *answer = ask_for_topics(kafka, &names);
    if (rd_kafka_event_error(answer))
        status = ks_kafka_fail(kafka, rd_kafka_event_error(answer), error, "describe the topics");
    else
        described = rd_kafka_DescribeTopics_result_topics(
            rd_kafka_event_DescribeTopics_result(answer), &count);
    for (size_t i = 0; i < count && status == KS_OK; i++)
        status = add_topic(topics, kafka, described[i], arena, out, error);
    rd_kafka_event_destroy(answer);

    char *id = rd_kafka_clusterid(kafka->rk, 0);
    out->id = id ? ks_strdup(arena, id) : NULL;
    rd_kafka_mem_free(kafka->rk, id);
    return status;
}
