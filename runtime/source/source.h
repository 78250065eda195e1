/* A record as it arrives, and the input that can stand in for Kafka. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/base/arena.h"
#include "runtime/base/status.h"

struct ks_message {
    const char *topic;
    int32_t partition;
    int64_t offset;
    struct ks_value timestamp; /* milliseconds */
    struct ks_value key, value;
    KS_LIST(struct ks_header) headers;

    /* Set by an input that knows the schema; that part then has no framing. A schema's address
     * stands for it, so it lives as long as the input. */
    const struct ks_schema *key_schema, *value_schema;

    /* Set by an input that could not encode the record, which is then a bad record. */
    const char *bad_field, *bad_cause;

    int64_t letter;        /* its row in the dead-letter table, when it was read from one */
    bool only_coordinates; /* a dead letter without its record's key, value and headers */
    const char *letter_stage, *letter_error; /* of a dead letter: where and why it was refused */
};

struct ks_messages {
    struct ks_message *items;
    size_t count, capacity;
};

/* Of a key, a value or a header's value. */
static inline size_t ks_part_size(const struct ks_value *part)
{
    return part->null ? 0 : part->size;
}

/* Kafka has -1 for no timestamp. */
static inline void ks_message_stamp(struct ks_message *message, int64_t millis)
{
    message->timestamp = (struct ks_value){.i = millis, .null = millis == -1 ? KS_NULL : 0};
}

/* What a dead letter holds under `errors.keep: coordinates`. */
static inline struct ks_message ks_message_coordinates(const struct ks_message *message)
{
    return (struct ks_message){.topic = message->topic,
                               .partition = message->partition,
                               .offset = message->offset,
                               .timestamp = message->timestamp,
                               .key.null = KS_NULL,
                               .value.null = KS_NULL,
                               .only_coordinates = true};
}

/* Roughly the memory that it takes. */
size_t ks_message_size(const struct ks_message *message);

/* The last header of that name, or NULL. */
const struct ks_header *ks_message_header(const struct ks_message *message, const void *name,
                                          size_t size);

/* Records from elsewhere than Kafka, read once, in order. */
struct ks_input {
    /* Sets *message, allocated in `arena`, or to NULL at the end. */
    enum ks_status (*next)(struct ks_input *input, struct ks_arena *arena,
                           struct ks_message **message, struct ks_error *error);

    /* Might `next` have to wait, as for a slow pipe? May be NULL. */
    bool (*may_wait)(struct ks_input *input);
};
