/* Reads back the rows that runtime/targets/kafka/abi.h writes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/abi/program.h"
#include "runtime/targets/kafka/abi.h"

enum {
    KS_KAFKA_PREFIX = 5 /* before an Avro body: a zero, and the schema's id */
};

/* The first columns of every write; the headers' follow. */
enum ks_kafka_part {
    KS_KAFKA_TIMESTAMP,
    KS_KAFKA_KEY,
    KS_KAFKA_VALUE,
    KS_KAFKA_HEADERS,
};

#define KS_FRAMED_KEY_HELP \
    "set `key: avro` in both source and sink, or `key: bytes` in both to copy it all the same"

struct ks_kafka_row {
    int64_t timestamp; /* negative when there is none */
    struct ks_value key, value;
    struct ks_cursor headers;
};

struct ks_kafka_row ks_kafka_row(const ks_u8 *bytes, size_t size);

/* Returns false after the last. */
bool ks_kafka_next_header(struct ks_kafka_row *row, struct ks_header *out);

static inline const struct ks_column *ks_kafka_column(const struct ks_write *write,
                                                      enum ks_kafka_part part)
{
    return &write->table->columns[write->columns[part]];
}
