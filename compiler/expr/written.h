/* Values that a record writes more widely than their type can hold: a time with digits past the
 * microsecond, and a time of day that is really a duration. Reading one makes its record bad, so
 * what can do better goes back to the value as it was written. Each returns NULL for any other. */
#pragma once

#include "compiler/expr/expr.h"

/* A time or timestamp that was read from text, without its digits past the microsecond. */
const struct expr *written_cut(struct compilation *c, const struct expr *value, struct span span);

/* `printed`, which is the text of written_cut's result, with those digits put back. */
const struct expr *written_restore(struct compilation *c, const struct expr *value,
                                   const struct expr *printed, struct span span);

/* One of Debezium's times as a count of its unit. MySQL's go up to 838 hours, either way. */
const struct expr *written_ticks(struct compilation *c, const struct expr *value);
