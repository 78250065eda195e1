/* The envelope that Connect's JsonConverter writes: {"schema": ..., "payload": ...}. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/record.h"

struct ks_json_envelope {
    struct ks_value schema, payload; /* well-formed JSON */
};

/* False when the text is anything else. */
bool ks_json_envelope_split(const struct ks_value *text, struct ks_json_envelope *out);

/* Is the whole text JSON's null? */
bool ks_json_is_null(const struct ks_value *text);
