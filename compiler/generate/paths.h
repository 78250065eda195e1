/* Lists the JSON members that a version reads on the spec's word alone: see runtime/topics/paths.h.
 */
#pragma once

#include "compiler/emit/emit.h"

/* Declares the struct ks_path of each, among what the function being emitted has asked of `root`.
 * Returns the list's name, or NULL when there is none. */
const char *emit_paths(struct emitter *e, const struct slot *root);
