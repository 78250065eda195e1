/* One well-formed JSON value as a value of a declared type. Nothing is coerced: a number is not a
 * string, nor a string an integer. */
#pragma once

#include <stddef.h>

#include "runtime/abi/json_read.h"

/* `value` spans the text, which is not `null`, and becomes the result. That may point into the
 * text, or into the record's scratch memory. The place is of any type but json. */
int ks_json_convert(struct ks_record *rec, const struct ks_json_place *place,
                    struct ks_value *value);

/* The text of a string token, which has its quotes. */
int ks_json_string_text(struct ks_record *rec, const ks_u8 *token, size_t size,
                        struct ks_value *out);
