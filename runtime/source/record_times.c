#include "runtime/source/record_times.h"

#include <fnmatch.h>

enum ks_status ks_first_record_time(struct ks_kafka *kafka, rd_kafka_topic_partition_list_t *list,
                                    int64_t *time, struct ks_error *error)
{
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset = 0; /* a time; the answer about the log's start has no timestamp */
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    rd_kafka_AdminOptions_t *options =
        rd_kafka_AdminOptions_new(kafka->rk, RD_KAFKA_ADMIN_OP_LISTOFFSETS);
    rd_kafka_AdminOptions_set_request_timeout(options, KS_KAFKA_TIMEOUT, NULL, 0);
    rd_kafka_ListOffsets(kafka->rk, list, options, queue);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);

    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    size_t count = 0;
    const rd_kafka_ListOffsetsResultInfo_t **infos =
        code ? NULL
             : rd_kafka_ListOffsets_result_infos(rd_kafka_event_ListOffsets_result(answer), &count);
    *time = INT64_MAX;
    for (size_t i = 0; i < count && !code; i++) {
        int64_t first = rd_kafka_ListOffsetsResultInfo_timestamp(infos[i]);
        code = rd_kafka_ListOffsetsResultInfo_topic_partition(infos[i])->err;
        if (first < *time)
            *time = first < 0 ? 0 : first;
    }
    rd_kafka_event_destroy(answer);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_queue_destroy(queue);
    return code ? ks_kafka_fail(kafka, code, error, "look up the first records") : KS_OK;
}

enum ks_status ks_has_record_since(struct ks_kafka *kafka, const char *pattern, int64_t time,
                                   bool *found, struct ks_error *error)
{
    const struct rd_kafka_metadata *metadata;
    rd_kafka_resp_err_t code = rd_kafka_metadata(kafka->rk, 1, NULL, &metadata, KS_KAFKA_TIMEOUT);
    if (code)
        return ks_kafka_fail(kafka, code, error, "list the topics");
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(0);
    for (const rd_kafka_metadata_topic_t *topic = metadata->topics;
         topic < metadata->topics + metadata->topic_cnt; topic++) {
        if (fnmatch(pattern, topic->topic, 0) != 0)
            continue;
        for (int i = 0; i < topic->partition_cnt; i++)
            rd_kafka_topic_partition_list_add(list, topic->topic, i)->offset = time;
    }
    rd_kafka_metadata_destroy(metadata);

    enum ks_status status = ks_kafka_look_up(kafka, list, error);
    *found = false;
    for (int i = 0; i < list->cnt; i++)
        *found |= list->elems[i].offset >= 0;
    rd_kafka_topic_partition_list_destroy(list);
    return status;
}
