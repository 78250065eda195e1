/* Reading Avro's binary encoding. Nothing here reads past the end of its input. */
#pragma once

#include "runtime/abi/record.h"

/* Calls take this and not the record: under libtcc, each argument costs as much as a check. */
struct ks_avro {
    const ks_u8 *at, *end;
    struct ks_record *rec;
    ks_i64 empty_items;     /* those that take no bytes, which only a limit can bound */
    struct ks_value unread; /* receives the values that nothing needs */
};

/* Whether a value is in a union with null. Each is the byte that then stands before a value. */
enum ks_avro_null {
    KS_NOT_NULL = -1,
    KS_NULL_SECOND = 0,
    KS_NULL_FIRST = 2,
};

struct ks_symbol {
    const char *name;
    ks_size size;
};

/* Macros, since a call would cost more than they do. Closing refuses bytes that are left over. */
#define ks_avro_open(in, record, bytes)                                             \
    ((in).rec = (record), (in).at = (bytes).p, (in).end = (bytes).p + (bytes).size, \
     (in).empty_items = 0)
#define ks_avro_close(in) ((in).at == (in).end || ks_avro_left_over(&(in)))

KS_API int ks_avro_left_over(const struct ks_avro *in) __attribute__((cold));

/* Each reads one value, with the union around it. */
#define KS_AVRO_VALUE struct ks_avro *in, struct ks_value *out, enum ks_avro_null null

KS_API int ks_avro_boolean(KS_AVRO_VALUE);
KS_API int ks_avro_int(KS_AVRO_VALUE);
KS_API int ks_avro_small_int(KS_AVRO_VALUE, int bits);
KS_API int ks_avro_long(KS_AVRO_VALUE);
KS_API int ks_avro_time(KS_AVRO_VALUE, enum ks_unit unit);
KS_API int ks_avro_timestamp(KS_AVRO_VALUE);
KS_API int ks_avro_float(KS_AVRO_VALUE);
KS_API int ks_avro_double(KS_AVRO_VALUE);
KS_API int ks_avro_bytes(KS_AVRO_VALUE); /* or a string */
KS_API int ks_avro_fixed(KS_AVRO_VALUE, ks_size size);
KS_API int ks_avro_decimal(KS_AVRO_VALUE, int scale);
KS_API int ks_avro_fixed_decimal(KS_AVRO_VALUE, ks_size size, int scale);
KS_API int ks_avro_enum(KS_AVRO_VALUE, const struct ks_symbol *symbols, int count);

/* Around a record, array or map: says whether it is null, and then which bytes it took. */
KS_API int ks_avro_start(KS_AVRO_VALUE);
KS_API void ks_avro_end(const struct ks_avro *in, struct ks_value *out);

/* Faster forms of the commonest: with KS_NOT_NULL, and with KS_NULL_FIRST. */
KS_API int ks_avro_required_long(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_required_double(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_required_bytes(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_optional_long(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_optional_double(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_optional_bytes(struct ks_avro *in, struct ks_value *out);
KS_API int ks_avro_required_bytes_each(struct ks_avro *in, KS_VALUES(struct ks_value));
KS_API int ks_avro_optional_bytes_each(struct ks_avro *in, KS_VALUES(struct ks_value));

#define ks_avro_required_start(in, out) ((out)->p = (in)->at, (out)->null = 0, 1)
#define ks_avro_optional_start(in, out)                      \
    (((in)->at != (in)->end && *(in)->at == KS_NULL_FIRST && \
      ((out)->null = 0, (out)->p = ++(in)->at)) ||           \
     ks_avro_start(in, out, KS_NULL_FIRST))

/* Reads a union's index. out->i counts the branches besides null, and is -1 for that one. */
KS_API int ks_avro_branch(struct ks_avro *in, struct ks_value *out, int count, int null_index);

/* Starts a block of an array or map. *count is 0 after the last. */
KS_API int ks_avro_block(struct ks_avro *in, ks_i64 *count);
KS_API int ks_avro_block_of_empty(struct ks_avro *in, ks_i64 *count);

/* Logical types, from their stored bytes. A duration becomes ISO 8601 text. */
KS_API int ks_avro_duration(struct ks_record *rec, struct ks_value *out,
                            const struct ks_value *bytes);
KS_API int ks_avro_big_decimal(struct ks_record *rec, struct ks_value *out,
                               const struct ks_value *bytes);
