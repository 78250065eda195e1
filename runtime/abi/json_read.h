/* Reads JSON records. Generated code describes the places that it wants in a constant table, and
 * one call checks the whole text and fills them. */
#pragma once

#include "runtime/abi/record.h"

enum ks_json_as {
    KS_JSON_AS_JSON,
    KS_JSON_AS_BOOLEAN,
    KS_JSON_AS_INTEGER, /* of `precision` bits */
    KS_JSON_AS_FLOAT,   /* likewise */
    KS_JSON_AS_DECIMAL,
    KS_JSON_AS_CONNECT_DECIMAL, /* whose string is the unscaled number in base64 */
    KS_JSON_AS_STRING,
    KS_JSON_AS_BYTES,
    KS_JSON_AS_DATE,
    KS_JSON_AS_TIME,
    KS_JSON_AS_TIMESTAMP,
    KS_JSON_AS_UUID,
    KS_JSON_AS_ARRAY,
    KS_JSON_AS_MAP,
    KS_JSON_AS_PAIRS, /* a map, as [[key, value], ...] */
    KS_JSON_AS_STRUCT,
};

/* The first in a table is the whole value. Place n fills *values[n], with KS_ABSENT when it is not
 * there; that of a struct, array or map spans its text. */
struct ks_json_place {
    const char *path; /* for messages */
    enum ks_json_as as;
    int required; /* neither null nor absent */
    int precision, scale;

    /* Of a member. */
    const char *name;
    ks_size name_size;
    int needs_escapes; /* in its name */

    /* Of an object: the members to read are `count` places from `first` on. */
    int first, count, required_count;
    const int *buckets; /* their numbers, hashed by name; 0 where empty */
    unsigned mask;      /* one less than the number of buckets */
    ks_u64 filter;      /* a bit for each name, which rules out most others unhashed */
};

/* The padding lets a short name be compared as one word. */
#define KS_JSON_NAME(text) .name = text "\0\0\0\0\0\0\0", .name_size = sizeof(text) - 1

/* Nothing but the spec says that a schemaless key or value is JSON, so the spec may be wrong. */
enum ks_json_origin {
    KS_JSON_FRAMED,
    KS_JSON_BARE_VALUE,
    KS_JSON_BARE_KEY,
};

struct ks_json_table {
    const struct ks_json_place *places;
    int count;

    enum ks_json_origin origin;
};

KS_API int ks_json_read(struct ks_record *rec, const struct ks_value *text,
                        const struct ks_json_table *table, struct ks_value *const *values);

/* A message as one array: as it is, or else made of the values that follow each other in it. */
KS_API int ks_json_batch(struct ks_record *rec, struct ks_value *out, const struct ks_value *text);

/* The value, if it is an array, and NULL for JSON's null. Anything else is refused. */
KS_API int ks_json_array(struct ks_record *rec, struct ks_value *out, const struct ks_value *json);

/* Walks an array or map that ks_json_read has accepted: while there is more, read one item or
 * entry. A table that is null skips its part. */
KS_API int ks_json_more(struct ks_cursor *in);
KS_API int ks_json_read_item(struct ks_record *rec, struct ks_cursor *in,
                             const struct ks_json_table *table, struct ks_value *const *values);
KS_API int ks_json_read_entry(struct ks_record *rec, struct ks_cursor *in,
                              const struct ks_json_table *key_table, struct ks_value *const *key,
                              const struct ks_json_table *table, struct ks_value *const *values);
