#include "runtime/source/group_protocol.h"

#include <string.h>
#include <strings.h>

#include "runtime/base/arena.h"
#include "runtime/base/clock.h"

enum {
    LOOK_INTERVAL = 200
};

bool ks_is_consumer_protocol(const char *value)
{
    return value && strcasecmp(value, "consumer") == 0;
}

bool ks_is_classic_property(const char *name)
{
    static const char *const names[] = {"session.timeout.ms", "heartbeat.interval.ms",
                                        "partition.assignment.strategy", "group.protocol.type"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Not positive while it is no member. */
static int32_t member_epoch(rd_kafka_t *rk)
{
    rd_kafka_consumer_group_metadata_t *membership = rd_kafka_consumer_group_metadata(rk);
    if (!membership)
        return 0;
    int32_t epoch = rd_kafka_consumer_group_metadata_generation_id(membership);
    rd_kafka_consumer_group_metadata_destroy(membership);
    return epoch;
}

void ks_epoch_heard(struct ks_epoch_watch *watch, rd_kafka_t *rk)
{
    watch->heard = member_epoch(rk);
}

bool ks_epoch_is_unheard(struct ks_epoch_watch *watch, rd_kafka_t *rk)
{
    int64_t now = ks_now_millis();
    if (now - watch->looked_at < LOOK_INTERVAL)
        return false;
    int32_t before = watch->seen;
    watch->seen = member_epoch(rk);
    watch->looked_at = now;
    return watch->seen > 0 && watch->seen == before && watch->seen != watch->heard;
}
