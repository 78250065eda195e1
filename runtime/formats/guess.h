/* Tells a user who declared the wrong format which one the bytes look like. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/record.h"

/* The end of a message, such as "; the bytes look like JSON: set source.value to json". Empty when
 * they look like nothing known. */
const char *ks_guess_format(const struct ks_value *bytes, bool is_key);

/* Do they start with a registry's schema id or GUID? No text and no JSON does. */
bool ks_looks_framed(const struct ks_value *bytes);

/* Do they start with the UUID of AWS Glue, or with Apicurio's id of eight bytes? */
bool ks_looks_like_glue(const struct ks_value *bytes);
bool ks_looks_like_apicurio(const struct ks_value *bytes);

bool ks_looks_like_text(const struct ks_value *bytes);

/* Like ks_guess_format, for a key that may end with a window. */
const char *ks_guess_window(const struct ks_value *key);
