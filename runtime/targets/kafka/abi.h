/* Writes a Kafka message as a row: its timestamp, key and value, then any headers. */
#pragma once

#include "runtime/abi/avro.h"

/* A column's `wire`. The `type` of an Avro column is its schema. */
enum ks_kafka_wire {
    KS_KAFKA_AVRO,
    KS_KAFKA_JSON,
    KS_KAFKA_STRING,
    KS_KAFKA_BYTES,
    KS_KAFKA_KEPT,    /* the key, as it came */
    KS_KAFKA_DROPPED, /* a header that is not passed on */
};

KS_API void ks_kafka_timestamp(struct ks_record *rec, const struct ks_value *millis);

/* Each writes a key or a value, which may be null. */
KS_API void ks_kafka_bytes(struct ks_record *rec, const struct ks_value *bytes);
KS_API int ks_kafka_string(struct ks_record *rec, const struct ks_value *text);
KS_API void ks_kafka_keep_key(struct ks_record *rec);

/* Refuses a key that comes with a schema id. */
KS_API int ks_kafka_key_is_plain(struct ks_record *rec);

/* Around an Avro body. The sink fills in the schema's id, which only its registry knows. */
KS_API ks_size ks_kafka_avro_begin(struct ks_record *rec);
KS_API void ks_kafka_avro_end(struct ks_record *rec, ks_size start);

/* `dropped` ends with a null pointer. */
KS_API void ks_kafka_keep_headers(struct ks_record *rec, const char *const *dropped);
KS_API void ks_kafka_header(struct ks_record *rec, const char *name, const struct ks_value *value);

/* Each writes one Avro value, in a union after null if `null` is KS_NULL_FIRST. */
#define KS_PUT_AVRO struct ks_record *rec, const struct ks_value *value, enum ks_avro_null null

KS_API int ks_put_avro_int(KS_PUT_AVRO);
KS_API int ks_put_avro_long(KS_PUT_AVRO);
KS_API int ks_put_avro_timestamp(KS_PUT_AVRO);
KS_API int ks_put_avro_boolean(KS_PUT_AVRO);
KS_API int ks_put_avro_float(KS_PUT_AVRO);
KS_API int ks_put_avro_double(KS_PUT_AVRO);
KS_API int ks_put_avro_bytes(KS_PUT_AVRO);
KS_API int ks_put_avro_fixed(KS_PUT_AVRO);
KS_API int ks_put_avro_string(KS_PUT_AVRO);
KS_API int ks_put_avro_uuid(KS_PUT_AVRO);
KS_API int ks_put_avro_decimal(KS_PUT_AVRO, int precision, int scale);
KS_API int ks_put_avro_big_decimal(KS_PUT_AVRO);

/* `symbols` ends with a null pointer. */
KS_API int ks_put_avro_enum(KS_PUT_AVRO, const char *const *symbols);

KS_API void ks_put_avro_branch(struct ks_record *rec, int index);

/* Around the items of an array or map, which the caller counts. */
KS_API ks_size ks_put_avro_items_begin(struct ks_record *rec);
KS_API void ks_put_avro_items_end(struct ks_record *rec, ks_size start, ks_i64 count);
