/* Reads the files that a spec extends. */
#pragma once

#include "compiler/spec/node.h"

/* Fills in c->bases: each file once, after all that it extends itself. Returns false after a
 * diagnostic. */
bool extends_read(struct compilation *c, const struct source *spec);

/* The paths that are specs. The others are extended by one of them, and lack something that a spec
 * needs. */
struct ks_strings extends_only_specs(struct ks_arena *arena, const struct ks_strings *paths);
