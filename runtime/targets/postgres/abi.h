/* Writes a row into rec->out as a tuple of PostgreSQL's binary COPY. Each cell takes one call,
 * which also writes a null, and refuses whatever the server would round, cut or misread. */
#pragma once

#include "runtime/abi/record.h"

/* PostgreSQL counts from 2000. */
#define KS_PG_EPOCH_DAYS 10957L
#define KS_PG_EPOCH_MICROS (KS_PG_EPOCH_DAYS * 86400 * 1000000)

KS_API void ks_pg_row(struct ks_record *rec, int cell_count);

/* For a value that is null. */
KS_API int ks_pg_null(struct ks_record *rec, const struct ks_value *value);

KS_API int ks_pg_boolean(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_smallint(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_integer(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_bigint(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_real(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_double(struct ks_record *rec, const struct ks_value *value);

KS_API int ks_pg_numeric(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_fixed_numeric(struct ks_record *rec, const struct ks_value *value, int precision,
                               int scale);

KS_API int ks_pg_text(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_text_each(struct ks_record *rec, KS_VALUES(const struct ks_value));
KS_API int ks_pg_varchar(struct ks_record *rec, const struct ks_value *value, int length);
KS_API int ks_pg_bytea(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_uuid(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_jsonb(struct ks_record *rec, const struct ks_value *value);

KS_API int ks_pg_date(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_pg_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
KS_API int ks_pg_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);

/* Writes nothing. Refuses a time or timestamp with more than `digits` after the point. */
KS_API int ks_pg_check_fraction(struct ks_record *rec, const struct ks_value *value,
                                enum ks_unit unit, int digits);

/* Each makes the text of a value that the server parses. */
#define KS_PG_TEXT_OF struct ks_record *rec, struct ks_value *out, const struct ks_value *in

/* A step is the finest that a column keeps: so many microseconds, or one of these. */
enum {
    KS_PG_DAYS = -1,
    KS_PG_MONTHS = -2,
    KS_PG_YEARS = -3,
};

enum ks_pg_bounds {
    KS_PG_DATE_BOUNDS,
    KS_PG_LOCAL_BOUNDS,
    KS_PG_ZONED_BOUNDS,
};

/* From text. */
KS_API int ks_pg_within_size(KS_PG_TEXT_OF, int size);
KS_API int ks_pg_unsigned(KS_PG_TEXT_OF, int bits);
KS_API int ks_pg_zoned_time(KS_PG_TEXT_OF, ks_i64 step, ks_i64 fallback); /* an offset */
KS_API int ks_pg_interval(KS_PG_TEXT_OF, ks_i64 step);
KS_API int ks_pg_time_range(KS_PG_TEXT_OF, enum ks_pg_bounds bounds);
KS_API int ks_pg_vector(KS_PG_TEXT_OF, int bits);
KS_API int ks_pg_distinct_keys(KS_PG_TEXT_OF); /* of an hstore */
KS_API int ks_pg_on_the_globe(KS_PG_TEXT_OF);  /* a geography */

/* The field at `place` of a composite value with `count` fields; it may be null. */
KS_API int ks_pg_record_field(KS_PG_TEXT_OF, int place, int count);

/* Continues the text of the fields before it with `field`, which may be null. */
KS_API int ks_pg_record_append(KS_PG_TEXT_OF, const struct ks_value *field, int place, int count);

/* For such a field: from text, from a time, and from a timestamp, both in microseconds. */
KS_API int ks_pg_within_length(KS_PG_TEXT_OF, int length);
KS_API int ks_pg_time_text(KS_PG_TEXT_OF, ks_i64 step);
KS_API int ks_pg_timestamp_text(KS_PG_TEXT_OF, ks_i64 step, int is_instant);

/* From what Debezium makes of those types: a count, little-endian bytes, well-known binary with an
 * SRID that may be null, and the JSON of a map from index to number. */
KS_API int ks_pg_duration(KS_PG_TEXT_OF, enum ks_unit unit);
KS_API int ks_pg_bits(KS_PG_TEXT_OF, int length);
KS_API int ks_pg_geometry(KS_PG_TEXT_OF, const struct ks_value *srid);
KS_API int ks_pg_sparse_vector(KS_PG_TEXT_OF, const struct ks_value *dimensions);

/* From a JSON object whose members are scalars, or a JSON string that holds the text. */
KS_API int ks_pg_hstore(KS_PG_TEXT_OF);

/* The cells written between these two are an array's elements. The first returns the second's
 * `start`. */
KS_API ks_size ks_pg_array_begin(struct ks_record *rec, int element_oid);
KS_API int ks_pg_array_end(struct ks_record *rec, ks_size start);

/* What the helpers of abi_fast.h fall back on. */
void ks_pg_any_row(struct ks_record *rec, int cell_count);
int ks_pg_any_word(struct ks_record *rec, const struct ks_value *value);
int ks_pg_any_timestamp(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
int ks_pg_any_text(struct ks_record *rec, const struct ks_value *value);
