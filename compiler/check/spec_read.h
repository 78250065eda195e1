/* Reads a spec and checks all that needs no schema: its options against each other, against the
 * formats and against the target. */
#pragma once

#include "compiler/spec/spec.h"

/* Reads it over c->bases, and reports every mistake that it can. Returns NULL when there
 * was one. */
const struct spec *spec_read(struct compilation *c, const struct source *file);
