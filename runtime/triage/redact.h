/* Takes what a spec hides out of a record's JSON. */
#pragma once

#include <stdbool.h>

#include "runtime/abi/record.h"

/* In each of these, `secrets` are a view's, and `root` is "$key", "$value" or "$headers". */

/* Could bytes that cannot be decoded hold a hidden field? */
bool ks_may_hold_secret(const char *const *secrets, const char *root);

/* Appends well-formed JSON without its white space, and with KS_HIDDEN for each hidden value. */
void ks_redact(const char *const *secrets, const char *root, struct ks_value json,
               struct ks_buffer *out);
