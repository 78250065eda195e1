/* Text with ${NAME} in it, as a value. The compiler never knows what it stands for: the program
 * lists each such text, resolves it at the start, and generated code looks it up. */
#pragma once

#include "compiler/expr/expr.h"

/* A string. Without variables in `text` it is a literal, in which $${ has become ${. After a
 * diagnostic at `span` it is an error. */
const struct expr *variable_text(struct compilation *c, const char *text, struct span span);

/* The text as it was written, if the value is one with variables; otherwise NULL. */
const char *variable_written(const struct expr *value);

/* The same of the first such text that the value is made from. Conditions do not count. */
const char *variable_within(struct compilation *c, const struct expr *value);

/* Text that the compiler needs, with $${ as ${. NULL, after a diagnostic, if it has a variable. */
const char *variable_refuse(struct compilation *c, const char *text, struct span span,
                            const char *what);

/* For messages at run time: "orders.yaml:7:14". */
const char *variable_place(struct compilation *c, struct span span);
