/* What the formats share when they encode plain JSON, for `--input` and a spec's tests. */
#pragma once

#include "compiler/schema/type.h"
#include "compiler/spec/node.h"

/* Reads a value of a scalar type that has no `stored`. Bytes are base64; a date, time or timestamp
 * is a number in its unit, or ISO 8601. Returns NULL, or why it cannot. */
const char *sample_scalar(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_value *out);

/* Respells a value of a logical type as one of the type it is stored as, so that a timestamp kept
 * as a number can be given as text. Any other value is returned as it is. */
const struct node *sample_stored(struct compilation *c, const struct type *type,
                                 const struct node *value);

/* Appends the value as JSON, with the logical types within `type` as they are stored. The type may
 * be NULL. */
void sample_put_json(struct compilation *c, struct ks_buffer *out, const struct type *type,
                     const struct node *value);

/* Says that `value` is not what was `wanted`, such as "an object". */
const char *sample_mismatch(struct compilation *c, const struct node *value, const char *wanted);

/* The path of a member of `parent`, which is NULL at the top. */
const char *sample_path(struct compilation *c, const char *parent, const char *name);

/* Checks that an object has only members of the struct, each once. If not, says why, and adds the
 * member to *path. */
const char *sample_check_members(struct compilation *c, const struct type *type,
                                 const struct node *object, const char **path);

/* A new scalar. */
struct node *sample_text(struct compilation *c, const char *text, bool quoted);
