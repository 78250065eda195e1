#include "runtime/source/groups.h"

/* A request's timeout runs while it waits its turn, so a long queue of them would never finish. */
enum {
    MAX_IN_FLIGHT = 32
};

/* A cluster that cannot or will not answer, ever, has no groups to tell of. */
static enum ks_status judge(const struct ks_kafka *kafka, rd_kafka_resp_err_t code,
                            struct ks_error *error)
{
    if (!code || code == RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE)
        return KS_OK;
    enum ks_status status = ks_kafka_fail(kafka, code, error, "look at the other groups");
    return status == KS_OUTAGE ? status : KS_OK;
}

static rd_kafka_AdminOptions_t *options_for(struct ks_kafka *kafka, rd_kafka_admin_op_t op)
{
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(kafka->rk, op);
    rd_kafka_AdminOptions_set_request_timeout(options, KS_KAFKA_TIMEOUT, NULL, 0);
    return options;
}

/* A broker that fails to answer has lost its groups to those that do, or soon will. */
static enum ks_status list_groups(struct ks_kafka *kafka, rd_kafka_queue_t *queue,
                                  struct ks_arena *arena, struct ks_strings *names,
                                  struct ks_error *error)
{
    rd_kafka_AdminOptions_t *options = options_for(kafka, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPS);
    rd_kafka_ListConsumerGroups(kafka->rk, options, queue);
    rd_kafka_AdminOptions_destroy(options);
    rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);
    rd_kafka_resp_err_t code = rd_kafka_event_error(answer);
    size_t count = 0;
    const rd_kafka_ConsumerGroupListing_t **groups =
        code ? NULL
             : rd_kafka_ListConsumerGroups_result_valid(
                   rd_kafka_event_ListConsumerGroups_result(answer), &count);
    for (size_t i = 0; i < count; i++)
        ks_push(arena, names, ks_strdup(arena, rd_kafka_ConsumerGroupListing_group_id(groups[i])));
    rd_kafka_event_destroy(answer);
    return judge(kafka, code, error);
}

static void ask_for_offsets(struct ks_kafka *kafka, const char *group, rd_kafka_queue_t *queue)
{
    rd_kafka_AdminOptions_t *options =
        options_for(kafka, RD_KAFKA_ADMIN_OP_LISTCONSUMERGROUPOFFSETS);
    rd_kafka_ListConsumerGroupOffsets_t *request =
        rd_kafka_ListConsumerGroupOffsets_new(group, NULL);
    rd_kafka_ListConsumerGroupOffsets(kafka->rk, &request, 1, options, queue);
    rd_kafka_ListConsumerGroupOffsets_destroy(request);
    rd_kafka_AdminOptions_destroy(options);
}

static void take_offsets(rd_kafka_event_t *answer, struct ks_arena *arena,
                         struct ks_group_offsets *out)
{
    size_t count;
    const rd_kafka_group_result_t **groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
        rd_kafka_event_ListConsumerGroupOffsets_result(answer), &count);
    const rd_kafka_topic_partition_list_t *list =
        count ? rd_kafka_group_result_partitions(groups[0]) : NULL;
    for (int i = 0; list && i < list->cnt; i++) {
        struct ks_noted noted = ks_noted(arena, &list->elems[i]);
        if (noted.note)
            ks_push(arena, out,
                    {ks_strdup(arena, rd_kafka_group_result_name(groups[0])),
                     ks_strdup(arena, list->elems[i].topic), noted});
    }
}

/* A request takes only one group, so several are sent before an answer is awaited. */
enum ks_status ks_groups_read(struct ks_kafka *kafka, struct ks_arena *arena,
                              struct ks_group_offsets *out, struct ks_error *error)
{
    rd_kafka_queue_t *queue = rd_kafka_queue_new(kafka->rk);
    struct ks_strings names = {0};
    enum ks_status status = list_groups(kafka, queue, arena, &names, error);
    for (size_t asked = 0, answered = 0;; answered++) {
        while (status == KS_OK && asked < names.count && asked - answered < MAX_IN_FLIGHT)
            ask_for_offsets(kafka, names.items[asked++], queue);
        if (answered == asked)
            break;
        rd_kafka_event_t *answer = rd_kafka_queue_poll(queue, -1);
        if (!rd_kafka_event_error(answer))
            take_offsets(answer, arena, out);
        else if (status == KS_OK)
            status = judge(kafka, rd_kafka_event_error(answer), error);
        rd_kafka_event_destroy(answer);
    }
    rd_kafka_queue_destroy(queue);
    return status;
}
