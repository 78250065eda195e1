/* Writes JSON into rec->text. */
#pragma once

#include "runtime/abi/record.h"

/* `out` becomes the JSON written between these two, which nest. */
KS_API void ks_json_begin(struct ks_record *rec, struct ks_value *out);
KS_API void ks_json_end(struct ks_record *rec, struct ks_value *out);

KS_API void ks_json_raw(struct ks_record *rec, const char *text, ks_size size);

/* Writes the bracket, in place of a trailing comma if there is one. */
KS_API void ks_json_close(struct ks_record *rec, int bracket);

/* Each writes a value or `null`, and refuses KS_UNCHANGED. NaN and the infinities are strings,
 * decimals numbers with every digit, bytes base64, and times ISO 8601. */
KS_API int ks_json_null(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_boolean(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_integer(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_float32(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_float64(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_decimal(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_string(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_bytes(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_date(struct ks_record *rec, const struct ks_value *value);
KS_API int ks_json_time(struct ks_record *rec, const struct ks_value *value, enum ks_unit unit);
KS_API int ks_json_timestamp(struct ks_record *rec, const struct ks_value *value,
                             enum ks_unit unit);
KS_API int ks_json_marked_timestamp(struct ks_record *rec, const struct ks_value *value,
                                    enum ks_unit unit); /* see runtime/abi/zone.h */
KS_API int ks_json_uuid(struct ks_record *rec, const struct ks_value *value);

/* A json value, as it stands. */
KS_API int ks_json_text(struct ks_record *rec, const struct ks_value *value);

/* A list of these ends with a null text. */
struct ks_json_word {
    const char *text;
    ks_size size;
    int is_hidden; /* so it stands for its other spellings too, as ssn does for SSN */
};

/* Adds the members of `object`, unless it is null, to the object that is being written: all but
 * the declared. `prefix`, a JSON string, goes in front of each name. */
KS_API int ks_json_rest(struct ks_record *rec, const struct ks_value *object,
                        const struct ks_json_word *declared, const char *prefix);

/* Refuses an object that has such a member, for an output that has no place for it. */
KS_API int ks_json_no_rest(struct ks_record *rec, const struct ks_value *object,
                           const struct ks_json_word *declared);
