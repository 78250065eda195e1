/* Finds the fields that mask_field and replace_field's `exclude` name. A miss would store a secret,
 * so this is stricter than edit_find, and it reaches into structs. */
#pragma once

#include "compiler/transforms/edit.h"

/* Replaces each field by what `mask` makes of it, or drops it if `mask` is NULL, and notes it in
 * the rewrite's `concealed`. */
void edit_hide(struct edit *edit, const struct texts *names, const void *options,
               edit_function *mask);
