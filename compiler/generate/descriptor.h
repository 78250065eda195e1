/* The constant data of a generated program. Each function that returns a name emits that thing
 * the first time that it is asked for it. */
#pragma once

#include "compiler/emit/emit.h"
#include "compiler/plan/plan.h"

const char *emit_table(struct emitter *e, const struct table *table);
const char *emit_write(struct emitter *e, const struct write *write);
const char *emit_schema(struct emitter *e, const struct ks_schema *schema);

/* A long text as adjacent string literals, one on each line. */
const char *c_long_string(struct emitter *e, const char *text, int margin);
