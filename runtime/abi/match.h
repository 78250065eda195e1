/* The tests that sort records into routes and kinds of change. A ks_is_ one is false for null. */
#pragma once

#include "runtime/abi/record.h"

KS_API int ks_is_text(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                      const struct ks_value *text);

/* Is it one of the letters, alone? */
KS_API int ks_is_letter(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                        const struct ks_value *letters);

/* Is it those bytes, as they are or in hexadecimal or either base64? */
KS_API int ks_is_placeholder(struct ks_record *rec, struct ks_value *out,
                             const struct ks_value *value, const struct ks_value *bytes);

KS_API int ks_is_zero(struct ks_record *rec, struct ks_value *out, const struct ks_value *integer);

/* Gives the value itself, which the compiler then does not take for a constant. */
KS_API int ks_as_it_is(struct ks_record *rec, struct ks_value *out, const struct ks_value *value);

KS_API int ks_is_branch(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                        int branch);

/* What `cast` makes of the value, or NULL where it would refuse the record. */
KS_API int
ks_cast_or_null(struct ks_record *rec, struct ks_value *out, const struct ks_value *value,
                int (*cast)(struct ks_record *, struct ks_value *, const struct ks_value *));

/* Is the JSON an object that has members, but none of these? Each name ends in a NUL. */
KS_API int ks_json_has_only_others(struct ks_record *rec, struct ks_value *out,
                                   const struct ks_value *json, const struct ks_value *names);

/* May the record's key, which has no format, have more than `count` fields? */
KS_API int ks_key_is_wider(struct ks_record *rec, struct ks_value *out,
                           const struct ks_value *count);

/* A delete event notes itself, which gives true. A tombstone asks whether such an event of its key
 * surely came just before it, or may have. Each takes the record's offset. */
KS_API int ks_note_delete(struct ks_record *rec, struct ks_value *out,
                          const struct ks_value *offset);
KS_API int ks_follows_delete(struct ks_record *rec, struct ks_value *out,
                             const struct ks_value *offset);
KS_API int ks_may_follow_delete(struct ks_record *rec, struct ks_value *out,
                                const struct ks_value *offset);
