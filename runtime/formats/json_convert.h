/* One well-formed JSON value as a value of a declared type. Nothing is coerced: a number is not a
 * string, nor a string an integer. */
#pragma once

#include <stddef.h>

#include "runtime/abi/json_read.h"

/* `text` is not `null`. The result may point into it, or into the record's scratch memory. */
int ks_json_convert(struct ks_record *rec, const struct ks_json_place *place, const ks_u8 *text,
                    size_t size, struct ks_value *out);

/* The text of a string token, which has its quotes. */
int ks_json_string_text(struct ks_record *rec, const ks_u8 *token, size_t size,
                        struct ks_value *out);
