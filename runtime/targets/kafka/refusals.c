#include "runtime/targets/kafka/refusals.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    PIECES = 16 /* each costs a round trip, and each attempt a new producer */
};

/* In bytes. */
enum {
    SET_HEADER = 61,
    FIXED_FIELDS = 3,      /* of a set's only message: attributes, and two deltas of 0 */
    ASSUMED_OVERHEAD = 36, /* by librdkafka, beside the key, the value and the headers */
};

static struct ks_kafka_row message_of(const struct ks_sieve *sieve, size_t row)
{
    const struct ks_batch_row *at = &sieve->batch->rows.items[row];
    return ks_kafka_row(sieve->batch->bytes + at->start, at->size);
}

static const char *topic_of(const struct ks_sieve *sieve, size_t row)
{
    return sieve->batch->rows.items[row].target->table;
}

static size_t header_bytes(struct ks_kafka_row message)
{
    size_t size = 0;
    for (struct ks_header header; ks_kafka_next_header(&message, &header);)
        size += 1 + strlen(header.name) + header.value.size;
    return size;
}

/* Less than it takes in a set, and never 0. */
static size_t size_of(struct ks_kafka_row message)
{
    return 1 + message.key.size + message.value.size + header_bytes(message);
}

bool ks_sieve_leave_out(struct ks_sieve *sieve, size_t row, const char *cause)
{
    struct ks_batch *batch = sieve->batch;
    uint32_t record = batch->rows.items[row].record;
    if (sieve->left_out[row])
        return true;
    for (size_t i = ks_batch_record_end(batch, row); i-- && batch->rows.items[i].record == record;)
        sieve->left_out[i] = true;
    return ks_batch_refuse_row(batch, row, cause);
}

static enum ks_status word(const struct ks_sieve *sieve, size_t row, enum ks_objection objection,
                           struct ks_error *error)
{
    static const char *const reasons[] = {
        [KS_TOO_LARGE] = "it is larger than the topic's max.message.bytes",
        [KS_UNTIMELY] = "its timestamp is too far from the broker's clock",
        [KS_INVALID] = "it is invalid there, as one without a key is in a compacted topic",
    };
    return ks_fail(error, KS_REFUSED, "topic %s refuses the message: %s", topic_of(sieve, row),
                   reasons[objection]);
}

static bool blame(struct ks_sieve *sieve, size_t row, enum ks_objection objection)
{
    struct ks_error cause;
    word(sieve, row, objection, &cause);
    return ks_sieve_leave_out(sieve, row, cause.text);
}

/* Of a length or a count, which is a zigzag varint. A null's -1 takes one byte, as 0 does. */
static size_t varint_size(size_t number)
{
    size_t size = 1;
    for (number >>= 6; number; number >>= 7)
        size++;
    return size;
}

static size_t with_length(size_t size)
{
    return varint_size(size) + size;
}

enum ks_status ks_sieve_foresee(const struct ks_sieve *sieve, size_t row,
                                const struct ks_producer *producer,
                                const struct ks_topic_policy *policy, struct ks_error *error)
{
    struct ks_kafka_row message = message_of(sieve, row);
    size_t key = message.key.size, value = message.value.size, headers = 0, count = 0;
    for (struct ks_header header; ks_kafka_next_header(&message, &header); count++)
        headers += with_length(strlen(header.name)) + with_length(header.value.size);
    size_t alone = SET_HEADER + with_length(FIXED_FIELDS + with_length(key) + with_length(value) +
                                            varint_size(count) + headers);

    if (ASSUMED_OVERHEAD + key + value + headers > producer->largest_message)
        return ks_producer_refuse_size(topic_of(sieve, row), error);
    if (policy->largest_set && alone > policy->largest_set && !producer->compresses)
        return word(sieve, row, KS_TOO_LARGE, error);
    if (policy->cleanup == KS_CLEANUP_COMPACT && message.key.null)
        return word(sieve, row, KS_INVALID, error);
    return KS_OK;
}

/* Must a topic that refuses `bad` refuse `other` too? */
static bool is_as_bad(struct ks_kafka_row other, struct ks_kafka_row bad,
                      enum ks_objection objection)
{
    if (objection == KS_TOO_LARGE)
        return other.value.size >= bad.value.size && other.key.size >= bad.key.size &&
               header_bytes(other) >= header_bytes(bad);
    if (objection == KS_INVALID)
        return bad.key.null && other.key.null;
    if (other.timestamp <= 0 || bad.timestamp <= 0) /* it gets the time of writing */
        return false;
    return bad.timestamp / 1000 > time(NULL) ? other.timestamp >= bad.timestamp
                                             : other.timestamp <= bad.timestamp;
}

/* Each would otherwise cost attempts of its own. */
static void blame_alike(struct ks_sieve *sieve, const struct ks_refusal *refusal)
{
    struct ks_kafka_row bad = message_of(sieve, refusal->row);
    for (size_t row = refusal->row + 1; row < sieve->batch->rows.count; row++)
        if (is_as_bad(message_of(sieve, row), bad, refusal->objection) &&
            strcmp(topic_of(sieve, row), topic_of(sieve, refusal->row)) == 0)
            blame(sieve, row, refusal->objection);
}

static bool convict(struct ks_sieve *sieve, const struct ks_producer *producer,
                    const struct ks_refusal *refusal)
{
    if (!blame(sieve, refusal->row, refusal->objection))
        return false;
    if (refusal->objection != KS_TOO_LARGE || !producer->compresses)
        blame_alike(sieve, refusal);
    memset(sieve->cut, 0, refusal->row * sizeof *sieve->cut);
    return true;
}

bool ks_sieve_judge(struct ks_sieve *sieve, const struct ks_producer *producer, size_t *set_bytes)
{
    size_t count = producer->refusals.count, stride = count / PIECES + 1, oversized_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ks_refusal *refusal = &producer->refusals.items[i];
        bool by_size = refusal->objection == KS_TOO_LARGE;
        size_t size = size_of(message_of(sieve, refusal->row));
        bool was_alone = count == 1 || size >= producer->set_bytes;
        if (was_alone && !convict(sieve, producer, refusal))
            return false;
        if (!was_alone && by_size)
            oversized_bytes += size;
        sieve->cut[refusal->row] |= !was_alone && !by_size && i % stride == 0;
    }
    if (oversized_bytes)
        *set_bytes = (MIN(oversized_bytes, producer->set_bytes) + 1) / 2;
    return true;
}
