#include "runtime/source/probe.h"

#include "runtime/base/thread.h"

enum {
    TIMEOUT = 4000
};

/* Any other error is an answer of sorts, such as that the topic has been deleted. */
static bool is_silence(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR__TIMED_OUT || code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE ||
           code == RD_KAFKA_RESP_ERR__TRANSPORT || code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ||
           code == RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
}

/* A broker answers a connection's requests in order, so the question may wait behind a fetch. */
static void *ask(void *argument)
{
    struct ks_probe *probe = argument;
    rd_kafka_t *rk = probe->kafka->rk;
    int timeout = TIMEOUT + (int)ks_kafka_number(rd_kafka_conf(rk), "fetch.wait.max.ms");
    if (!is_silence(rd_kafka_offsets_for_times(rk, probe->partitions, timeout)))
        ks_wait_end(&probe->wait);
    probe->is_asking = false;
    return NULL;
}

static void join(struct ks_probe *probe)
{
    if (!probe->partitions)
        return;
    pthread_join(probe->thread, NULL);
    rd_kafka_topic_partition_list_destroy(probe->partitions);
    probe->partitions = NULL;
}

void ks_probe_start(struct ks_probe *probe, const struct ks_kafka *kafka,
                    rd_kafka_topic_partition_list_t *partitions)
{
    join(probe);
    for (int i = 0; i < partitions->cnt; i++)
        partitions->elems[i].offset = RD_KAFKA_OFFSET_END;
    ks_wait_note(&probe->wait, KS_WAIT_KAFKA,
                 "Kafka at %s: a partition's leader does not answer%s%s", kafka->brokers,
                 *kafka->problem ? ": " : "", kafka->problem);
    probe->kafka = kafka;
    probe->partitions = partitions;
    probe->is_asking = true;
    ks_thread_start(&probe->thread, "kspec-probe", ask, probe);
}

void ks_probe_end(struct ks_probe *probe)
{
    join(probe);
    ks_wait_end(&probe->wait);
}
