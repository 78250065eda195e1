#include "runtime/source/record_batch.h"

#include "runtime/formats/varint.h"

enum {
    MOST_HEADERS = 100000, /* as librdkafka has it */
    LONGEST_VARINT = 10,
};

struct span {
    const ks_u8 *at, *end;
};

/* A zigzag varint. */
static inline bool read_number(struct span *in, int64_t *number)
{
    uint64_t bits;
    const ks_u8 *after = ks_varint(in->at, in->end, &bits);
    if (!after)
        return false;
    in->at = after;
    *number = ks_unzigzag(bits);
    return true;
}

/* A size, which is -1 for null, and that many bytes. */
static inline bool read_bytes(struct span *in, struct ks_value *value)
{
    int64_t size;
    if (!read_number(in, &size) || size < -1 || size > in->end - in->at)
        return false;
    *value = size < 0 ? (struct ks_value){.null = KS_NULL}
                      : (struct ks_value){.p = in->at, .size = (ks_size)size};
    in->at += value->size;
    return true;
}

static bool read_headers(struct span in, struct ks_message *message, struct ks_arena *arena)
{
    int64_t count = 0;
    if (in.at < in.end && !read_number(&in, &count))
        return false;
    if (count <= 0 || count > MOST_HEADERS)
        return count <= 0;

    ks_arena_reset(arena);
    while (count--) {
        struct ks_value name, value;
        if (!read_bytes(&in, &name) || name.null || !read_bytes(&in, &value))
            return false;
        if (!value.null)
            value.p = (const ks_u8 *)ks_strndup(arena, value.p, value.size);
        ks_push(arena, &message->headers,
                {.name = ks_strndup(arena, name.p, name.size), .value = value});
    }
    return true;
}

bool ks_record_batch_next(struct ks_record_batch *batch, struct ks_message *message,
                          struct ks_arena *arena)
{
    struct span rest = {batch->at, batch->end};
    struct ks_value record;
    if (!read_bytes(&rest, &record) || !record.size)
        return false;

    struct span in = {record.p + 1, rest.at}; /* past its attributes, which mean nothing yet */
    int64_t later, further;
    if (!read_number(&in, &later) || !read_number(&in, &further) || further < 0 ||
        further > batch->last_offset - batch->first_offset || !read_bytes(&in, &message->key) ||
        !read_bytes(&in, &message->value))
        return false;
    batch->at = rest.at;
    message->offset = batch->first_offset + further;
    ks_message_stamp(message, batch->stamped_by_broker
                                  ? batch->timestamp
                                  : (int64_t)((uint64_t)batch->timestamp + (uint64_t)later));

    message->headers = (__typeof__(message->headers)){0};
    message->bad_cause = read_headers(in, message, arena) ? NULL : KS_MALFORMED_HEADERS;
    if (message->bad_cause)
        message->headers.count = 0;
    return true;
}

bool ks_record_batch_is_cut_short(const struct ks_record_batch *batch)
{
    struct span rest = {batch->at, batch->end};
    int64_t size;
    if (!read_number(&rest, &size))
        return batch->end - batch->at < LONGEST_VARINT;
    return size > rest.end - rest.at && size <= INT32_MAX;
}
