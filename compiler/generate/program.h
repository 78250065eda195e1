/* A bound plan as C. */
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/plan/plan.h"

/* The whole translation unit, the same for libtcc and cc. It exports `kspec_program`. */
const char *emit_program(struct compilation *c, const struct plan *plan);

/* The `main` that a built binary links beside it. `handler_shape` is for the C sink alone. */
const char *emit_main(struct compilation *c, const struct plan *plan, bool frozen,
                      const char *handler_shape);

/* Emits the call of ks_row, for a target's emit_one_pass. */
void emit_row_start(struct emitter *e, const struct write *write);
